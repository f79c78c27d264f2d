//! Keeps the detail of a model that lies far from zero.

use glam::DVec3;

/// Models within this distance of zero are never far.
pub const ALWAYS_NEAR: f64 = 100.0;

/// A round point near a box that is so far off for its size that `f32` would visibly lose detail.
pub fn far_origin(bounds: [[f64; 3]; 2]) -> Option<[f64; 3]> {
    let [low, high] = bounds.map(DVec3::from);
    let (distance, extent) = (low.midpoint(high).abs().max_element(), (high - low).max_element());
    let is_far = distance > ALWAYS_NEAR.max(16.0 * extent) && (distance > 1e4 || distance > 1e4 * extent);
    is_far.then(|| low.midpoint(high).round().into())
}

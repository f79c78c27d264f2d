//! Values of up to four numbers, stored packed and worked on in one register, and the formulas for them.

use glam::Vec4;

use crate::rules::mask::Mask;

#[inline(always)]
pub(crate) fn load<const N: usize>(point: &[f32; N]) -> Vec4 {
    Vec4::from_array(std::array::from_fn(|lane| if lane < N { point[lane] } else { 0.0 }))
}

#[inline(always)]
pub(crate) fn store<const N: usize>(value: Vec4) -> [f32; N] {
    let lanes = value.to_array();
    std::array::from_fn(|lane| lanes[lane])
}

/// The point that a cubic B-spline's step puts between two.
#[inline(always)]
pub(crate) fn midpoint(a: Vec4, b: Vec4) -> Vec4 {
    (a + b) * 0.5
}

/// Where a cubic B-spline's step moves the middle point of three: `(a + 6b + c) / 8`.
#[inline(always)]
pub(crate) fn cubic(a: Vec4, b: Vec4, c: Vec4) -> Vec4 {
    (a + c) * 0.125 + b * 0.75
}

/// Loop's weight for each neighbour of a smooth vertex (Loop 1987).
#[inline]
pub(crate) fn loop_weight(valence: usize) -> f32 {
    if valence == 6 {
        return 1.0 / 16.0;
    }
    let n = valence as f64;
    ((0.625 - (0.375 + 0.25 * (std::f64::consts::TAU / n).cos()).powi(2)) / n) as f32
}

/// Blends the vertex rules. `neighbor` gives the next point along a spoke.
#[inline(always)]
pub(crate) fn move_vertex(
    mask: &Mask,
    point: Vec4,
    neighbor: impl Fn(u32) -> Vec4,
    smooth: impl FnOnce() -> Vec4,
) -> Vec4 {
    if mask.smooth() == 1.0 {
        return smooth();
    }
    let mut sum = point * mask.corner;
    if mask.crease > 0.0 {
        sum += cubic(neighbor(mask.spokes[0]), point, neighbor(mask.spokes[1])) * mask.crease;
    }
    if mask.smooth() > 0.0 {
        sum += smooth() * mask.smooth();
    }
    sum
}

/// Moves a smooth vertex (Catmull and Clark 1978): `((n - 2) P + (ΣE + ΣF) / n) / n`, where `E` are its
/// neighbours and `F` the new points of its faces.
#[inline(always)]
pub(crate) fn smooth_vertex(point: Vec4, neighbors_and_faces: Vec4, valence: usize) -> Vec4 {
    let share = 1.0 / valence as f32;
    point * (1.0 - 2.0 * share) + neighbors_and_faces * (share * share)
}

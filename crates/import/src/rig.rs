//! What the readers of rigs have in common.

use std::collections::HashSet;

use planish_mesh::{Asset, Clip, Error, Kind, Problem};

use crate::context::{Context, malformed};
use crate::polygons::Other;

/// Gives out names that differ.
#[derive(Default)]
pub(crate) struct Names(HashSet<String>);

impl Names {
    /// The name itself, or with a number if it is taken.
    pub(crate) fn take(&mut self, name: &str) -> String {
        let numbered = (self.0.len()..).map(|number| format!("{name}_{number}"));
        let free = std::iter::once(name.to_owned()).chain(numbered).find(|name| !self.0.contains(name));
        let free = free.unwrap_or_default();
        self.0.insert(free.clone());
        free
    }
}

/// Counts an attribute of a rig that is about to be made. It is copied when the mesh is welded, and when it is posed.
pub(crate) fn spend_on(vertices: usize, width: usize, context: &mut Context) -> Result<(), Problem> {
    context.spend((vertices as u64).saturating_mul(width as u64).saturating_mul(3 * size_of::<f32>() as u64))
}

/// The attribute of some weights, `joints` to a vertex. They are made to add up to one, and a vertex that has none
/// follows the joint `fallback`.
pub(crate) fn joint_weights(mut numbers: Vec<f32>, joints: usize, fallback: usize) -> Other {
    for weights in numbers.chunks_exact_mut(joints) {
        let sum: f32 = weights.iter().sum();
        if sum > 0.0 && sum.is_finite() {
            weights.iter_mut().for_each(|weight| *weight /= sum);
        } else {
            weights.fill(0.0);
            weights[fallback] = 1.0;
        }
    }
    Other { kind: Kind::joint_weights(), width: joints, numbers, indices: None }
}

/// FBX and USD let one slider pass through several shapes. This gives each shape's weight from the slider's `value`.
/// `stops` has the values at which the shapes are whole, in rising order. At zero none shows.
pub(crate) fn in_between(value: f32, stops: &[f32]) -> Vec<f32> {
    let mut points: Vec<(f32, Option<usize>)> = stops.iter().copied().zip((0..).map(Some)).collect();
    points.insert(stops.partition_point(|&stop| stop < 0.0), (0.0, None));
    let mut weights = vec![0.0; stops.len()];
    if stops.is_empty() {
        return weights;
    }
    let next = points.partition_point(|point| point.0 <= value).clamp(1, stops.len());
    let [(from, first), (to, second)] = [points[next - 1], points[next]];
    let share = if to > from { (value - from) / (to - from) } else { 1.0 };
    for (shape, weight) in [(first, 1.0 - share), (second, share)] {
        if let Some(shape) = shape {
            weights[shape] = weight;
        }
    }
    weights
}

pub(crate) fn bad_clip(clip: &str, error: Error) -> Problem {
    malformed(format!("the clip {clip:?} cannot be played: {error}"))
}

/// Gives an asset its clips. Each lasts at least as long as its tracks, and those at the end that have none are left out.
pub(crate) fn set_clips(asset: &mut Asset, mut clips: Vec<Clip>) {
    if clips.is_empty() {
        return;
    }
    let mut count = 0;
    for track in asset.tracks() {
        clips[track.clip()].seconds = clips[track.clip()].seconds.max(track.end());
        count = count.max(track.clip() + 1);
    }
    clips.truncate(count);
    asset.clips = clips;
}

#[test]
fn a_slider_passes_through_each_shape() {
    assert_eq!(in_between(0.25, &[0.5, 1.0]), [0.5, 0.0]);
    assert_eq!(in_between(0.75, &[0.5, 1.0]), [0.5, 0.5]);
    assert_eq!(in_between(1.5, &[0.5, 1.0]), [-1.0, 2.0]);
    assert_eq!(in_between(-0.5, &[1.0]), [-0.5]);
}

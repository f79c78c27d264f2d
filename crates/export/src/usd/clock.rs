//! A stage has one run of time, so an asset's clips follow each other in it.

use openusd::gf::vec2d;
use openusd::sdf::Value;
use planish_mesh::{Asset, Interpolation, Node, Parts, Track};

use super::layer::Layer;

/// The frames in a second that are tried. The first that all keys fall on is taken, or else 30.
const RATES: [f64; 4] = [24.0, 30.0, 25.0, 60.0];
/// A time that is within this many frames of a whole one is taken for that.
const NEAR_A_FRAME: f64 = 1e-3;
/// A curve is sampled at no more frames than this, beside its keys.
const MOST_FRAMES: f64 = 20_000.0;

pub(super) struct Clock {
    rate: f64,
    /// The first and the last time code of each clip.
    ranges: Vec<[f64; 2]>,
}

/// A time code, and the moment of a clip that it stands for.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub code: f64,
    clip: usize,
    time: f32,
}

impl Moment {
    /// A node's transform and weights.
    pub(super) fn of(self, node: &Node) -> (Parts, Vec<f32>) {
        let mut parts = node.parts();
        let mut weights = node.details().weights.clone();
        for track in node.details().tracks.iter().filter(|track| track.clip() == self.clip) {
            track.apply(self.time, &mut parts, &mut weights);
        }
        (parts, weights)
    }
}

fn frames(time: f32, rate: f64) -> f64 {
    let frames = f64::from(time) * rate;
    if (frames - frames.round()).abs() < NEAR_A_FRAME { frames.round() } else { frames }
}

impl Clock {
    pub(super) fn new(asset: &Asset) -> Self {
        let tracks = if asset.clips.is_empty() { Vec::new() } else { asset.tracks() };
        let fits = |&rate: &f64| {
            tracks.iter().flat_map(|track| track.times()).all(|&time| frames(time, rate).fract() == 0.0)
        };
        let rate = RATES.into_iter().find(fits).unwrap_or(RATES[1]);
        let mut start = 0.0;
        let mut ranges = Vec::new();
        for clip in &asset.clips {
            let end = start + frames(clip.seconds, rate).max(2.0 * NEAR_A_FRAME);
            ranges.push([start, end]);
            start = end.ceil() + 1.0;
        }
        Self { rate, ranges }
    }

    /// States the stage's time, and lists the clips on its root so that they can be told apart again.
    pub(super) fn describe(&self, asset: &Asset, layer: &mut Layer, root: &str) {
        let Some(&[_, end]) = self.ranges.last() else { return };
        for (field, value) in [
            ("startTimeCode", 0.0),
            ("endTimeCode", end),
            ("timeCodesPerSecond", self.rate),
            ("framesPerSecond", self.rate),
        ] {
            layer.set("/", field, value);
        }
        let names = asset.clips.iter().map(|clip| layer.text(&clip.name)).collect();
        layer.custom(root, "string[]", "planish:clipNames", Value::StringVec(names));
        let ranges = self.ranges.iter().map(|&[start, end]| vec2d(start, end)).collect();
        layer.custom(root, "double2[]", "planish:clipRanges", Value::Vec2dVec(ranges));
    }

    /// Where samples must be for straight lines between them to follow some tracks. With no tracks there are none.
    pub(super) fn moments<'a>(&self, tracks: impl Iterator<Item = &'a Track>) -> Vec<Moment> {
        let mut times: Vec<Vec<f32>> = vec![Vec::new(); self.ranges.len()];
        for track in tracks.filter(|track| track.clip() < self.ranges.len()) {
            let times = &mut times[track.clip()];
            times.extend(track.times());
            match track.interpolation() {
                Interpolation::Linear => {}
                Interpolation::Step => {
                    times.extend(track.times()[1..].iter().map(|time| time - (0.01 / self.rate) as f32))
                }
                Interpolation::Cubic => {
                    let count = frames(track.end(), self.rate).min(MOST_FRAMES) as u32;
                    times.extend((0..count).map(|frame| (f64::from(frame) / self.rate) as f32));
                }
            }
        }
        if times.iter().all(Vec::is_empty) {
            return Vec::new();
        }
        let mut moments = Vec::new();
        for (clip, (mut times, &[start, end])) in times.into_iter().zip(&self.ranges).enumerate() {
            times.extend([0.0, ((end - start) / self.rate) as f32]);
            // Of those that fall on one time code the latest counts, as it does at a key that jumps.
            times.sort_by(|a, b| b.total_cmp(a));
            times.dedup_by_key(|time| frames(time.max(0.0), self.rate));
            let moment =
                |time: f32| Moment { code: (start + frames(time.max(0.0), self.rate)).min(end), clip, time };
            moments.extend(times.into_iter().rev().map(moment));
        }
        moments.dedup_by_key(|moment| moment.code);
        moments
    }
}

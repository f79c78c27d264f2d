//! From USD's time codes to clips and tracks.

use anyhow::Result;
use glam::DAffine3;
use openusd::usd::Stage;
use planish_mesh::{Clip, Interpolation, Parts, Property, Track};

use super::values::Timed;
use crate::rig::{Names, bad_clip};

/// An attribute that changes is sampled at no more whole frames than this, beside its own samples.
const MOST_FRAMES: f64 = 20_000.0;

/// A stage has one run of time. Ours hold several clips in it, one after another, and list them on the default prim.
pub(super) struct Timeline {
    /// Time codes in a second.
    rate: f64,
    /// Each clip's name, and its first and last time code.
    clips: Vec<(String, [f64; 2])>,
    /// When things are at rest: at the start, or with `None` at the values that they have outside time.
    pub rest: Option<f64>,
}

/// The moments at which something is read for one clip.
pub(super) struct Moments {
    pub clip: usize,
    pub codes: Vec<f64>,
    pub seconds: Vec<f32>,
}

impl Timeline {
    pub(super) fn of(stage: &Stage) -> Result<Self> {
        let rate = Some(stage.time_codes_per_second())
            .filter(|rate| rate.is_normal() && *rate > 0.0)
            .unwrap_or(24.0);
        if let Some(name) = stage.default_prim().filter(|name| name.as_str() == "Model") {
            let root = Timed::new(stage.prim(format!("/{name}")), None);
            let mut names = Names::default();
            let listed = root.words("planish:clipNames")?.into_iter().map(|name| names.take(&name));
            let clips: Vec<_> = listed.zip(root.vectors("planish:clipRanges")?).collect();
            if !clips.is_empty() {
                return Ok(Self { rate, clips, rest: None });
            }
        }
        let start = stage.start_time_code();
        let end = if stage.has_authored_time_code_range() { stage.end_time_code() } else { f64::INFINITY };
        Ok(Self { rate, clips: vec![(String::new(), [start, end])], rest: Some(start) })
    }

    /// The stage's one run of time takes this `name`.
    pub(super) fn clips(&self, name: &str) -> Vec<Clip> {
        let clip = |(given, _): &(String, _)| Clip {
            name: if given.is_empty() { name } else { given }.to_owned(),
            seconds: 0.0,
        };
        self.clips.iter().map(clip).collect()
    }

    /// The moments for something that has samples at these time codes. `by_frames` adds each whole frame between them.
    pub(super) fn moments(&self, mut samples: Vec<f64>, by_frames: bool) -> Vec<Moments> {
        samples.retain(|code| code.is_finite());
        samples.sort_by(f64::total_cmp);
        samples.dedup();
        let &[first, .., last] = &samples[..] else { return Vec::new() };
        let of_clip = |(clip, &(_, [start, end])): (usize, &(String, [f64; 2]))| {
            let [from, to] = [first.max(start), last.min(end)];
            let mut codes = vec![from, to];
            codes.extend(
                samples[samples.partition_point(|&code| code < from)..].iter().take_while(|&&code| code < to),
            );
            if by_frames && to - from < MOST_FRAMES {
                codes.extend(
                    (0..(to - from).ceil() as u32)
                        .map(|frame| from.ceil() + f64::from(frame))
                        .filter(|&code| code < to),
                );
            }
            codes.sort_by(f64::total_cmp);
            codes.dedup();
            let seconds = codes.iter().map(|code| ((code - start) / self.rate) as f32).collect();
            (from < to).then_some(Moments { clip, codes, seconds })
        };
        self.clips.iter().enumerate().filter_map(of_clip).collect()
    }
}

impl Moments {
    /// `values` has one value after another. `None` if all are the one at rest.
    pub(super) fn track(&self, property: Property, values: Vec<f32>, rest: &[f32]) -> Result<Option<Track>> {
        const SLACK: f32 = 1e-6;
        if values
            .iter()
            .zip(rest.iter().cycle())
            .all(|(value, rest)| (value - rest).abs() <= SLACK * rest.abs().max(1.0))
        {
            return Ok(None);
        }
        let track = Track::new(self.clip, property, Interpolation::Linear, self.seconds.clone(), values);
        Ok(Some(track.map_err(|error| bad_clip("of this stage", error))?))
    }

    /// The tracks of a node that has these transforms at the moments.
    pub(super) fn tracks(&self, transforms: &[Parts], rest: Parts) -> Result<Vec<Track>> {
        let translation = |parts: &Parts| parts.translation.as_vec3().to_array().to_vec();
        let scale = |parts: &Parts| parts.scale.as_vec3().to_array().to_vec();
        let rotation = |parts: &Parts| parts.rotation.as_quat().to_array().to_vec();
        let values: [fn(&Parts) -> Vec<f32>; 3] = [translation, rotation, scale];
        let properties = [Property::Translation, Property::Rotation, Property::Scale].into_iter().zip(values);
        let mut tracks = Vec::new();
        for (property, value) in properties {
            tracks.extend(self.track(
                property,
                transforms.iter().flat_map(value).collect(),
                &value(&rest),
            )?);
        }
        Ok(tracks)
    }
}

/// Whether a matrix is more than a scale, a turn and a move.
pub(super) fn shears(matrix: DAffine3) -> bool {
    let parts = Parts::of(matrix);
    parts.scale.abs().min_element() > 0.0
        && !parts.matrix().abs_diff_eq(matrix, 1e-4 * parts.scale.abs().max_element())
}

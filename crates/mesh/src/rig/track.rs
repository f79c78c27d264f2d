//! How a node moves in time.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DQuat, DVec3, DVec4};

use crate::Error;

/// One animation, such as a walk. The nodes have its tracks.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    /// No other clip of its asset has this.
    pub name: String,
    /// It starts at zero, and ends here.
    pub seconds: f32,
}

/// A transform that scales, then turns, then moves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is named for what it is")]
pub struct Parts {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

/// What a track changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Property {
    /// Three numbers.
    Translation,
    /// A quaternion, with its real part last.
    Rotation,
    /// Three numbers.
    Scale,
    /// One number for each morph target of the node's mesh.
    Weights,
}

/// What a track does between two keys. These are glTF's three ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// It holds the first.
    Step,
    /// It goes at an even speed, and a rotation by the shorter arc.
    Linear,
    /// Each key has three values: the slope before it, its own, and the slope after it.
    Cubic,
}

/// The keys of one property of a node in one clip. It holds its first value before them, and its last one after.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    clip: usize,
    property: Property,
    interpolation: Interpolation,
    times: Arc<[f32]>,
    values: Arc<[f32]>,
}

impl Parts {
    /// Those of a matrix. Any shear is lost.
    pub fn of(matrix: DAffine3) -> Self {
        let lengths = DVec3::from([0, 1, 2].map(|axis| matrix.matrix3.col(axis).length()));
        let mirror = if matrix.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
        let scale = lengths * DVec3::new(mirror, 1.0, 1.0);
        let turn = DQuat::from_mat3(&(matrix.matrix3 * DMat3::from_diagonal(scale.recip())));
        Self { translation: matrix.translation, rotation: unit(turn.into()), scale }
    }

    /// The whole transform.
    pub fn matrix(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

fn unit(quaternion: DVec4) -> DQuat {
    quaternion.try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

impl Property {
    /// How many numbers a value has, if that is fixed.
    pub fn width(self) -> Option<usize> {
        match self {
            Self::Translation | Self::Scale => Some(3),
            Self::Rotation => Some(4),
            Self::Weights => None,
        }
    }
}

impl Interpolation {
    fn values_per_key(self) -> usize {
        if self == Self::Cubic { 3 } else { 1 }
    }
}

impl Track {
    /// `clip` is an index into the asset's clips, and `times` are in seconds. Keys at one time become a quick jump.
    pub fn new(
        clip: usize,
        property: Property,
        interpolation: Interpolation,
        mut times: Vec<f32>,
        values: Vec<f32>,
    ) -> Result<Self, Error> {
        let count = times.len() * interpolation.values_per_key();
        let width = property.width().or(values.len().checked_div(count)).unwrap_or(0);
        if values.is_empty() || values.len() != count * width {
            return Err(Error::BadTrack { cause: "its times and its values differ in number" });
        } else if !times.iter().chain(&values).all(|number| number.is_finite()) {
            return Err(Error::BadTrack { cause: "it has a number that is not finite" });
        } else if !times.is_sorted() {
            return Err(Error::BadTrack { cause: "its times run backward" });
        }
        let mut earliest = 0f32;
        for time in &mut times {
            *time = time.max(earliest);
            earliest = time.max(f32::MIN_POSITIVE).next_up();
        }
        Ok(Self { clip, property, interpolation, times: times.into(), values: values.into() })
    }

    /// The number of its clip.
    pub fn clip(&self) -> usize {
        self.clip
    }

    /// What it changes.
    pub fn property(&self) -> Property {
        self.property
    }

    /// What it does between keys.
    pub fn interpolation(&self) -> Interpolation {
        self.interpolation
    }

    /// Those of its keys, in seconds. There is at least one, and they rise.
    pub fn times(&self) -> &[f32] {
        &self.times
    }

    /// The time of its last key.
    pub fn end(&self) -> f32 {
        self.times[self.times.len() - 1]
    }

    /// The numbers of one value after another.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// How many numbers a value has.
    pub fn width(&self) -> usize {
        self.values.len() / (self.times.len() * self.interpolation.values_per_key())
    }

    /// Its value at any time.
    pub fn at(&self, time: f32) -> Vec<f64> {
        let width = self.width();
        let stored = |slot: usize| self.values[slot * width..][..width].iter().map(|&x| f64::from(x));
        let value =
            |key: usize| stored(if self.interpolation == Interpolation::Cubic { 3 * key + 1 } else { key });

        let next = self.times.partition_point(|&key| key <= time);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return value(next.saturating_sub(1)).collect();
        }
        let start = f64::from(self.times[next - 1]);
        let span = f64::from(self.times[next]) - start;
        let t = (f64::from(time) - start) / span;
        let ends = value(next - 1).zip(value(next));

        if self.interpolation == Interpolation::Cubic {
            let slopes = stored(3 * next - 1).zip(stored(3 * next));
            let hermite = |((from, to), (leaving, arriving)): ((f64, f64), (f64, f64))| {
                from + t * t * (3.0 - 2.0 * t) * (to - from)
                    + span * t * (1.0 - t) * ((1.0 - t) * leaving - t * arriving)
            };
            ends.zip(slopes).map(hermite).collect()
        } else if self.property == Property::Rotation {
            let [from, to] = [next - 1, next].map(|key| unit(DVec4::from_slice(&Vec::from_iter(value(key)))));
            from.slerp(to, t).to_array().to_vec()
        } else {
            ends.map(|(from, to)| from + t * (to - from)).collect()
        }
    }

    /// Sets its property to its value at some time.
    pub fn apply(&self, time: f32, parts: &mut Parts, weights: &mut Vec<f32>) {
        let value = self.at(time);
        match self.property {
            Property::Translation => parts.translation = DVec3::from_slice(&value),
            Property::Rotation => parts.rotation = unit(DVec4::from_slice(&value)),
            Property::Scale => parts.scale = DVec3::from_slice(&value),
            Property::Weights => *weights = value.into_iter().map(|weight| weight as f32).collect(),
        }
    }
}

/// A change of a node's transform that changes each of its parts on its own, and so can be made to tracks too.
pub(crate) struct Reframing {
    translation: DAffine3,
    /// The rotation goes between these.
    rotation: [DQuat; 2],
    scale: DMat3,
}

impl Reframing {
    /// For a transform that is followed by another, which has one scale along all axes.
    pub(crate) fn followed_by(matrix: DAffine3) -> Self {
        let scale = matrix.matrix3.determinant().cbrt();
        Self {
            translation: matrix,
            rotation: [DQuat::from_mat3(&(matrix.matrix3 / scale)), DQuat::IDENTITY],
            scale: DMat3::IDENTITY * scale,
        }
    }

    /// For the same transform where all axes have changed places, and all lengths are multiplied.
    pub(crate) fn in_other_axes(turn: DMat3, scale: f64) -> Self {
        let rotation = DQuat::from_mat3(&turn);
        Self {
            translation: DAffine3::from_mat3(turn * scale),
            rotation: [rotation, rotation.inverse()],
            scale: turn.abs(),
        }
    }

    pub(crate) fn parts(&self, parts: Parts) -> Parts {
        Parts {
            translation: self.translation.transform_point3(parts.translation),
            rotation: self.rotation[0] * parts.rotation * self.rotation[1],
            scale: self.scale * parts.scale,
        }
    }

    pub(crate) fn track(&self, track: &Track) -> Track {
        let mut values = track.values.to_vec();
        for (slot, value) in values.chunks_exact_mut(track.width()).enumerate() {
            let is_slope = track.interpolation == Interpolation::Cubic && slot % 3 != 1;
            let wide: Vec<f64> = value.iter().copied().map(f64::from).collect();
            let vector = || DVec3::from_slice(&wide);
            match track.property {
                Property::Translation if is_slope => {
                    self.translation.transform_vector3(vector()).as_vec3().write_to_slice(value);
                }
                Property::Translation => {
                    self.translation.transform_point3(vector()).as_vec3().write_to_slice(value)
                }
                Property::Rotation => {
                    (self.rotation[0] * DQuat::from_slice(&wide) * self.rotation[1])
                        .as_quat()
                        .write_to_slice(value);
                }
                Property::Scale => (self.scale * vector()).as_vec3().write_to_slice(value),
                Property::Weights => return track.clone(),
            }
        }
        Track { values: values.into(), ..track.clone() }
    }
}

//! A prim's transform, from its list of operations.

use anyhow::Result;
use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};

use super::values::Timed;

/// From a prim's space to its parent's.
#[derive(Default)]
pub(super) struct Transform {
    pub matrix: DAffine3,
    /// It goes straight to the world, whatever is above the prim.
    pub is_absolute: bool,

    /// A spline's value could not be worked out, and its operation was skipped.
    pub lacks_spline: bool,
    /// Its operations, as `xformOpOrder` lists them.
    entries: Vec<String>,
}

pub(super) fn affine(rows: [f64; 16]) -> DAffine3 {
    // USD multiplies a row by a matrix, so its rows are our columns.
    DAffine3::from_mat4(DMat4::from_cols_array(&rows))
}

pub(super) fn rotation(quaternion: [f64; 4]) -> DQuat {
    DVec4::from(quaternion).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

/// One operation, such as `rotateXYZ`, with its numbers.
fn operation(kind: &str, numbers: &[f64]) -> Option<DAffine3> {
    let verb = kind.trim_end_matches(['X', 'Y', 'Z']);
    let axes: Vec<usize> = kind[verb.len()..].bytes().map(|letter| usize::from(letter - b'X')).collect();
    // An operation along one axis has one number.
    let vector = |others: f64| match axes[..] {
        [axis] => {
            Some(DVec3::from_array(std::array::from_fn(
                |lane| if lane == axis { numbers[0] } else { others },
            )))
        }
        _ => numbers.first_chunk().copied().map(DVec3::from),
    };
    numbers.first()?;
    Some(match verb {
        "translate" => DAffine3::from_translation(vector(0.0)?),
        "scale" => DAffine3::from_scale(vector(1.0)?),
        "orient" => DAffine3::from_quat(rotation(*numbers.first_chunk()?)),
        "transform" => affine(*numbers.first_chunk()?),
        "rotate" => {
            // The axis that is named first is turned about first.
            let degrees = vector(0.0)?;
            let turn =
                |&axis: &usize| DAffine3::from_axis_angle(DVec3::AXES[axis], degrees[axis].to_radians());
            axes.iter().rev().map(turn).fold(DAffine3::IDENTITY, |all, turn| all * turn)
        }
        _ => return None,
    })
}

impl Transform {
    pub(super) fn of(prim: &Timed) -> Result<Self> {
        let mut transform = Self::default();
        let entries = prim.words("xformOpOrder")?;
        for entry in &entries {
            if entry == "!resetXformStack!" {
                transform = Self { is_absolute: true, ..Self::default() };
                continue;
            }
            let name = entry.trim_start_matches("!invert!");
            let mut numbers = prim.real_numbers(name)?;

            // A spline is one number.
            if let Some(value) = if numbers.len() <= 1 { prim.spline(name)? } else { None } {
                transform.lacks_spline |= value.is_none();
                numbers = value.map_or(numbers, |value| vec![value]);
            }
            let matrix = operation(name.split(':').nth(1).unwrap_or_default(), &numbers).unwrap_or_default();
            transform.matrix *= if name == entry { matrix } else { matrix.inverse() };
        }
        Ok(Self { entries, ..transform })
    }

    /// The time codes of the samples and knots of its operations.
    pub(super) fn sample_times(&self, prim: &Timed) -> Result<Vec<f64>> {
        let names = self
            .entries
            .iter()
            .map(|entry| entry.trim_start_matches("!invert!"))
            .filter(|name| !name.starts_with('!'));
        let mut times = prim.sample_times(names.clone())?;
        for name in
            names.filter(|name| name.split(':').nth(1).is_some_and(|kind| kind.ends_with(['X', 'Y', 'Z'])))
        {
            times.extend(prim.knot_times(name)?);
        }
        Ok(times)
    }
}

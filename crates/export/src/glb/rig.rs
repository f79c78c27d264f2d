//! Skins and animations in glTF's words.

use std::collections::HashMap;

use glam::{DAffine3, DMat4, Vec4};
use planish_mesh::{Clip, Interpolation, Mesh, Property, Skin, Track};
use serde_json::{Value, json};

use super::binary::{Binary, Numbers, Use};
use super::coding::Coding;
use super::list::List;

/// With compression, the bits that the keys of a track keep of their range.
const KEY_BITS: i32 = 16;

/// The skins so far. Meshes whose skins are equal share one, so that they come back as one armature.
#[derive(Default)]
pub(super) struct Skins {
    pub list: List,
    numbers: HashMap<(Vec<usize>, Vec<u32>), usize>,
}

impl Skins {
    /// `joints` has the number in the file of each of the skin's.
    pub(super) fn number(
        &mut self,
        skin: &Skin,
        joints: Vec<usize>,
        mesh: &Mesh,
        binary: &mut Binary,
    ) -> usize {
        let origin = DAffine3::from_translation(mesh.origin().into());
        let matrices: Vec<f32> = skin
            .inverse_binds
            .iter()
            .flat_map(|bind| DMat4::from(*bind * origin).as_mat4().to_cols_array())
            .collect();
        let bits = matrices.iter().map(|number| number.to_bits()).collect();
        *self.numbers.entry((joints.clone(), bits)).or_insert_with(|| {
            let matrices = binary.numbers(Numbers::new(matrices, 16, Coding::Exact), Use::Data);
            self.list.push(json!({ "joints": joints, "inverseBindMatrices": matrices }))
        })
    }
}

fn values(track: &Track) -> Numbers {
    let mut values = track.values().to_vec();
    let width = track.property().width().unwrap_or(1);
    let is_cubic = track.interpolation() == Interpolation::Cubic;
    if track.property() != Property::Rotation {
        let coding = Coding::keeping(KEY_BITS, &values, width, 0.0);
        return Numbers::new(values, width, coding);
    }
    // glTF asks for unit quaternions, which a slope is not.
    for turn in
        values.as_chunks_mut().0.iter_mut().skip(is_cubic.into()).step_by(if is_cubic { 3 } else { 1 })
    {
        if (Vec4::from(*turn).length() - 1.0).abs() > 1e-6 {
            *turn = Vec4::from(*turn).normalize_or(Vec4::W).into();
        }
    }
    Numbers::new(values, width, if is_cubic { Coding::Exact } else { Coding::Rotations })
}

/// Each of the `tracks` comes with the number of its node in the file.
pub(super) fn animations(clips: &[Clip], tracks: &[(usize, Track)], binary: &mut Binary) -> List {
    let mut inputs = HashMap::new();
    let mut parts: Vec<[Vec<Value>; 2]> = vec![Default::default(); clips.len()];
    for (node, track) in tracks {
        let Some([samplers, channels]) = parts.get_mut(track.clip()) else { continue };
        // A spline needs two keys.
        let is_lone_spline = track.interpolation() == Interpolation::Cubic && track.times().len() == 1;
        let mut output = values(track);
        if is_lone_spline {
            output.numbers = output.numbers[track.width()..2 * track.width()].to_vec();
        }
        let input = *inputs
            .entry(Vec::from_iter(track.times().iter().map(|time| time.to_bits())))
            .or_insert_with(|| {
                binary.numbers(
                    Numbers { has_bounds: true, ..Numbers::new(track.times().to_vec(), 1, Coding::Exact) },
                    Use::Data,
                )
            });
        let mut sampler = json!({ "input": input, "output": binary.numbers(output, Use::Data) });
        match track.interpolation() {
            Interpolation::Step => sampler["interpolation"] = json!("STEP"),
            Interpolation::Cubic if !is_lone_spline => sampler["interpolation"] = json!("CUBICSPLINE"),
            Interpolation::Cubic | Interpolation::Linear => {}
        }
        let path = match track.property() {
            Property::Translation => "translation",
            Property::Rotation => "rotation",
            Property::Scale => "scale",
            Property::Weights => "weights",
        };
        channels.push(json!({ "sampler": samplers.len(), "target": { "node": node, "path": path } }));
        samplers.push(sampler);
    }
    let played = clips.iter().zip(parts).filter(|(_, [samplers, _])| !samplers.is_empty());
    played.map(|(clip, [samplers, channels])| json!({ "name": clip.name, "samplers": samplers, "channels": channels })).collect()
}

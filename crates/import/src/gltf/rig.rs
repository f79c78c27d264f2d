//! glTF's joint weights, morph targets and animations.

use std::collections::HashMap;

use gltf::json::Index;
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use planish_mesh::{Clip, Code, Interpolation, Kind, Problem, Property, Track};
use serde_json::Value;

use super::data::{Data, item};
use super::{index, list};
use crate::context::{Context, malformed};
use crate::polygons::Other;
use crate::rig::{Names, bad_clip, joint_weights, spend_on};

/// How many morph targets a mesh has.
pub(super) fn target_count(mesh: &gltf::json::Mesh) -> usize {
    mesh.primitives.iter().filter_map(|primitive| primitive.targets.as_ref().map(Vec::len)).max().unwrap_or(0)
}

/// The accessors of a primitive's joints, each with that of their weights.
fn influences(primitive: &Primitive) -> impl Iterator<Item = [Index<gltf::json::Accessor>; 2]> {
    let accessor = |semantic| primitive.attributes.get(&Valid(semantic)).copied();
    (0..).map_while(move |set| Some([accessor(Semantic::Joints(set))?, accessor(Semantic::Weights(set))?]))
}

/// The accessors that bend a primitive. Primitives that share their positions share their vertices only if these agree.
pub(super) fn bending_accessors(primitive: &Primitive) -> Vec<Option<usize>> {
    let targets = primitive.targets.iter().flatten().flat_map(|target| [target.positions, target.normals]);
    influences(primitive)
        .flatten()
        .map(Some)
        .chain(targets)
        .map(|accessor| accessor.map(|index| index.value()))
        .collect()
}

/// Gathers the weights and offsets of one primitive's vertices after another's.
pub(super) struct Bending<'a> {
    /// For each joint that the skin lists, its number once those that come twice are one.
    slots: &'a [usize],
    joints: usize,
    vertices: usize,
    weights: Vec<f32>,
    /// For each target, the offsets of the positions, and those of the normals if it has any.
    targets: Vec<[Vec<[f32; 3]>; 2]>,
}

impl<'a> Bending<'a> {
    pub(super) fn new(mesh: &gltf::json::Mesh, slots: &'a [usize]) -> Self {
        let joints = slots.iter().max().map_or(0, |last| last + 1);
        Self {
            slots,
            joints,
            vertices: 0,
            weights: Vec::new(),
            targets: vec![Default::default(); target_count(mesh)],
        }
    }

    /// Adds a primitive's vertices, with which the mesh has come to so many.
    pub(super) fn add(
        &mut self,
        primitive: &Primitive,
        vertices: usize,
        data: &Data,
        context: &mut Context,
    ) -> Result<(), Problem> {
        let first = std::mem::replace(&mut self.vertices, vertices);
        if first == vertices {
            return Ok(());
        }
        spend_on(vertices - first, self.joints + 6 * self.targets.len(), context)?;
        self.weights.resize(vertices * self.joints, 0.0);
        for [joints, weights] in influences(primitive).filter(|_| self.joints > 0) {
            let joints = data.array(joints, context, |four: [f64; 4]| four.map(|joint| joint as usize))?;
            let weights = data.array(weights, context, |four: [f64; 4]| four.map(|weight| weight as f32))?;
            let rows = self.weights[first * self.joints..].chunks_exact_mut(self.joints);
            for (row, (joints, weights)) in rows.zip(joints.into_iter().zip(weights)) {
                for (joint, weight) in joints.into_iter().zip(weights).filter(|(_, weight)| *weight > 0.0) {
                    let absent = || {
                        let message = format!(
                            "a vertex follows joint {joint}, and its skin has only {}",
                            self.slots.len()
                        );
                        Problem::new(Code::BadIndex, message)
                    };
                    row[*self.slots.get(joint).ok_or_else(absent)?] += weight;
                }
            }
        }
        for (target, arrays) in primitive.targets.iter().flatten().zip(&mut self.targets) {
            for (accessor, offsets) in [target.positions, target.normals].into_iter().zip(arrays) {
                let Some(accessor) = accessor else { continue };
                offsets.resize(first, [0.0; 3]);
                offsets.extend(data.array(accessor, context, |offset: [f64; 3]| offset.map(|x| x as f32))?);
                if offsets.len() != vertices {
                    return Err(malformed("a morph target has not as many offsets as its mesh has vertices"));
                }
            }
        }
        Ok(())
    }

    /// `names` is the list of the targets' names that exporters put in a mesh's extras.
    pub(super) fn finish(self, names: &Value) -> Vec<Other> {
        let mut others = Vec::new();
        let mut taken = Names::default();
        for (number, [positions, normals]) in self.targets.into_iter().enumerate() {
            let name = taken.take(&names[number].as_str().map_or(format!("target{number}"), str::to_owned));
            let normals =
                Some((Kind::morph_normals(&name), normals)).filter(|(_, normals)| !normals.is_empty());
            for (kind, mut offsets) in [(Kind::morph(&name), positions)].into_iter().chain(normals) {
                offsets.resize(self.vertices, [0.0; 3]);
                others.push(Other { kind, width: 3, numbers: offsets.into_flattened(), indices: None });
            }
        }
        others.extend((self.joints > 0).then(|| joint_weights(self.weights, self.joints, 0)));
        others
    }
}

/// A file's clips, and their tracks by the numbers of the nodes.
#[derive(Default)]
pub(super) struct Animations {
    pub clips: Vec<Clip>,
    pub tracks: HashMap<usize, Vec<Track>>,
}

impl Animations {
    pub(super) fn read(
        animations: &[Value],
        nodes: &[Value],
        data: &Data,
        context: &mut Context,
    ) -> Result<Self, Problem> {
        let mut all = Self::default();
        let mut names = Names::default();
        for (clip, animation) in animations.iter().enumerate() {
            let name = animation["name"].as_str().filter(|name| !name.is_empty());
            let name = names.take(&name.map_or(format!("clip{clip}"), str::to_owned));
            for channel in list(&animation["channels"]) {
                let property = match channel["target"]["path"].as_str() {
                    Some("translation") => Property::Translation,
                    Some("rotation") => Property::Rotation,
                    Some("scale") => Property::Scale,
                    Some("weights") => Property::Weights,
                    _ => {
                        context.skip("changes in time of anything but transforms and morph weights", 1);
                        continue;
                    }
                };
                let Some(node) = index(&channel["target"]["node"]) else { continue };
                item("node", nodes, node)?;
                let sampler =
                    item("sampler", list(&animation["samplers"]), index(&channel["sampler"]).unwrap_or(0))?;
                let interpolation = match sampler["interpolation"].as_str() {
                    Some("STEP") => Interpolation::Step,
                    Some("CUBICSPLINE") => Interpolation::Cubic,
                    _ => Interpolation::Linear,
                };
                let mut numbers = |key: &str| {
                    let accessor = index(&sampler[key])
                        .ok_or_else(|| malformed(format!("a sampler of {name:?} has no {key}")))?;
                    data.numbers(Index::new(accessor as u32), context)
                };
                let track = Track::new(clip, property, interpolation, numbers("input")?, numbers("output")?);
                let tracks = all.tracks.entry(node).or_default();
                tracks.retain(|track| track.clip() != clip || track.property() != property);
                tracks.push(track.map_err(|error| bad_clip(&name, error))?);
            }
            all.clips.push(Clip { name, seconds: 0.0 });
        }
        Ok(all)
    }
}

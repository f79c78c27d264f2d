//! FBX's skins, blend shapes and takes.

use std::collections::HashMap;

use planish_mesh::{Clip, Interpolation, Kind, Problem, Property, Skin, Track};

use super::nodes::Tree;
use super::{affine, allowance, failure};
use crate::context::Context;
use crate::polygons::Other;
use crate::rig::{Names, bad_clip, in_between, joint_weights, spend_on};

/// FBX's sliders go to this.
const PERCENT: f64 = 100.0;
/// A curve that is not a straight line becomes so many keys in a second.
const KEYS_PER_SECOND: f64 = 30.0;

/// Each slider of a mesh.
fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}

/// The weight of each of a mesh's morph targets, from the value of each slider.
pub(super) fn target_weights(mesh: &ufbx::Mesh, value: impl Fn(&ufbx::BlendChannel) -> f64) -> Vec<f32> {
    let of_channel = |channel: &ufbx::BlendChannel| {
        in_between(
            value(channel) as f32,
            &Vec::from_iter(channel.keyframes.iter().map(|key| key.target_weight as f32)),
        )
    };
    channels(mesh).flat_map(of_channel).map(|weight| if weight.is_finite() { weight } else { 0.0 }).collect()
}

/// A morph target for each shape. The last of a slider has that one's name.
pub(super) fn morph_targets(mesh: &ufbx::Mesh, context: &mut Context) -> Result<Vec<Other>, Problem> {
    let mut targets = Vec::new();
    let mut names = Names::default();
    for channel in channels(mesh) {
        for (number, key) in channel.keyframes.iter().enumerate() {
            spend_on(mesh.num_vertices, 3, context)?;
            let mut offsets = vec![[0.0; 3]; mesh.num_vertices];
            for (&vertex, offset) in key.shape.offset_vertices.iter().zip(&key.shape.position_offsets) {
                if let Some(slot) = offsets.get_mut(vertex as usize) {
                    *slot = [offset.x, offset.y, offset.z].map(|x| x as f32);
                }
            }
            let is_last = number + 1 == channel.keyframes.len();
            let name = if is_last { &channel.element.name } else { &key.shape.element.name };
            // Maya puts the name of the deformer first.
            let name = name
                .rsplit_once('.')
                .filter(|(_, suffix)| **suffix == *key.shape.element.name)
                .map_or(&**name, |(_, suffix)| suffix);
            let kind = Kind::morph(&names.take(name));
            targets.push(Other { kind, width: 3, numbers: offsets.into_flattened(), indices: None });
        }
    }
    Ok(targets)
}

/// A mesh's skin and its weights, if it has any. Vertices that follow no bone follow a joint that stands as the mesh does.
pub(super) fn skin(
    mesh: &ufbx::Mesh,
    place: &planish_mesh::Node,
    tree: &Tree,
    context: &mut Context,
) -> Result<Option<(Skin, Other)>, Problem> {
    let Some(deformer) = mesh.skin_deformers.iter().next() else { return Ok(None) };
    let mut skin = Skin::default();
    let mut numbers = HashMap::new();
    let mut influences = Vec::new();
    for cluster in &deformer.clusters {
        let Some(joint) = cluster.bone_node.as_deref().and_then(|bone| tree.node(bone)) else { continue };
        let inverse_bind = affine(&cluster.geometry_to_bone);
        if !inverse_bind.is_finite() {
            continue;
        }
        let number = *numbers.entry(joint.id()).or_insert_with(|| {
            skin.joints.push(joint.clone());
            skin.inverse_binds.push(inverse_bind);
            skin.joints.len() - 1
        });
        let pairs = cluster
            .vertices
            .iter()
            .zip(&cluster.weights)
            .map(|(&vertex, &weight)| (vertex as usize, weight as f32));
        let usable = pairs.filter(|&(vertex, weight)| vertex < mesh.num_vertices && weight > 0.0);
        influences.extend(usable.map(|(vertex, weight)| (vertex, number, weight)));
    }
    if influences.is_empty() {
        return Ok(None);
    }

    let mut is_bound = vec![false; mesh.num_vertices];
    for &(vertex, ..) in &influences {
        is_bound[vertex] = true;
    }
    if mesh.vertex_indices.iter().any(|&vertex| is_bound.get(vertex as usize) == Some(&false)) {
        let details = planish_mesh::Details { is_joint: true, ..Default::default() };
        let name = format!("{}_rest", place.name());
        skin.joints.push(planish_mesh::Node::new(place.parent(), &name, place.local()).with_details(details));
        skin.inverse_binds.push(glam::DAffine3::IDENTITY);
    }
    let joints = skin.joints.len();
    spend_on(mesh.num_vertices, joints, context)?;
    let mut weights = vec![0.0; mesh.num_vertices * joints];
    for (vertex, joint, weight) in influences {
        weights[vertex * joints + joint] += weight;
    }
    Ok(Some((skin, joint_weights(weights, joints, joints - 1))))
}

/// A file's takes, and their tracks by the numbers of the nodes' elements.
#[derive(Default)]
pub(super) struct Takes {
    pub clips: Vec<Clip>,
    pub tracks: HashMap<u32, Vec<Track>>,
}

/// The value of some keys at a time, on the line between two of them.
fn value_at(keys: &[ufbx::BakedVec3], time: f64) -> Option<f64> {
    let next = keys.partition_point(|key| key.time <= time);
    let before = keys.get(next.saturating_sub(1))?;
    let after = keys.get(next).filter(|_| next > 0);
    let change = after
        .map(|after| (after.value.x - before.value.x) * (time - before.time) / (after.time - before.time));
    Some(before.value.x + change.unwrap_or(0.0))
}

impl Takes {
    pub(super) fn read(scene: &ufbx::Scene, context: &mut Context) -> Result<Self, Problem> {
        let mut takes = Self::default();
        let mut names = Names::default();
        for stack in scene.anim_stacks.iter().filter(|_| !scene.anim_curves.is_empty()) {
            let options = ufbx::BakeOpts {
                temp_allocator: allowance(context),
                result_allocator: allowance(context),
                trim_start_time: true,
                resample_rate: KEYS_PER_SECOND,
                key_reduction_enabled: true,
                ..Default::default()
            };
            let baked =
                ufbx::bake_anim(scene, &stack.anim, options).map_err(|error| failure(&error, context))?;
            context.spend(baked.metadata.result_memory_used as u64)?;
            let name = if stack.element.name.is_empty() { "take" } else { &stack.element.name };
            let tracks =
                tracks(scene, &baked, takes.clips.len(), context)?.map_err(|error| bad_clip(name, error))?;
            if tracks.is_empty() {
                continue;
            }
            takes.clips.push(Clip { name: names.take(name), seconds: 0.0 });
            for (node, track) in tracks {
                takes.tracks.entry(node).or_default().push(track);
            }
        }
        Ok(takes)
    }
}

type Tracks = Result<Vec<(u32, Track)>, planish_mesh::Error>;

/// Those of one take, each with the number of its node's element.
fn tracks(
    scene: &ufbx::Scene,
    baked: &ufbx::BakedAnim,
    clip: usize,
    context: &mut Context,
) -> Result<Tracks, Problem> {
    let mut all = Vec::new();
    let mut add = |node: u32, property, keys: Vec<(f64, Vec<f64>)>| {
        // Of the keys before the take's start, only the last counts.
        let keys = &keys[keys.partition_point(|key| key.0 <= 0.0).saturating_sub(1)..];
        let times = keys.iter().map(|key| key.0 as f32).collect();
        let values = keys.iter().flat_map(|key| &key.1).map(|&x| x as f32).collect();
        all.extend(
            (!keys.is_empty())
                .then(|| Ok((node, Track::new(clip, property, Interpolation::Linear, times, values)?))),
        );
    };
    for node in &baked.nodes {
        let vectors = |keys: &[ufbx::BakedVec3]| {
            keys.iter().map(|key| (key.time, vec![key.value.x, key.value.y, key.value.z])).collect()
        };
        let turns = node
            .rotation_keys
            .iter()
            .map(|key| (key.time, vec![key.value.x, key.value.y, key.value.z, key.value.w]));
        add(node.element_id, Property::Translation, vectors(&node.translation_keys));
        add(node.element_id, Property::Rotation, turns.collect());
        add(node.element_id, Property::Scale, vectors(&node.scale_keys));
    }

    let mut sliders: HashMap<u32, &[ufbx::BakedVec3]> = HashMap::new();
    for element in &baked.elements {
        let slider = element.props.iter().find(|property| &*property.name == "DeformPercent");
        sliders.extend(slider.map(|slider| (element.element_id, slider.keys.as_ref())));
    }
    let keys_of =
        |channel: &ufbx::BlendChannel| sliders.get(&channel.element.element_id).copied().unwrap_or_default();
    for (node, mesh) in scene.nodes.iter().filter_map(|node| Some((node, node.mesh.as_deref()?))) {
        let mut times: Vec<f64> = channels(mesh).flat_map(keys_of).map(|key| key.time).collect();
        // Where a slider passes from one shape to the next, the weights have a corner.
        for channel in channels(mesh).filter(|channel| channel.keyframes.len() > 1) {
            for (pair, key) in keys_of(channel)
                .windows(2)
                .flat_map(|pair| channel.keyframes.iter().map(move |key| (pair, key)))
            {
                let share =
                    (PERCENT * key.target_weight - pair[0].value.x) / (pair[1].value.x - pair[0].value.x);
                times.extend(
                    (share > 0.0 && share < 1.0)
                        .then_some(pair[0].time + share * (pair[1].time - pair[0].time)),
                );
            }
        }
        times.sort_by(f64::total_cmp);
        times.dedup();
        spend_on(times.len(), channels(mesh).map(|channel| channel.keyframes.len()).sum(), context)?;
        let key = |time: f64| {
            let value = |channel: &ufbx::BlendChannel| {
                value_at(keys_of(channel), time).map_or(channel.weight, |x| x / PERCENT)
            };
            (time, Vec::from_iter(target_weights(mesh, value).into_iter().map(f64::from)))
        };
        add(
            node.element.element_id,
            Property::Weights,
            times.into_iter().map(key).filter(|key| !key.1.is_empty()).collect(),
        );
    }
    Ok(all.into_iter().collect())
}

//! Skins and morph targets as `Skeleton`s and `BlendShape`s.
//!
//! USD keeps joints apart from the tree, in a prim that stands where their common parent does. Its animation has the
//! weights of the blend shapes too, so a mesh that has only those gets a skeleton with no joints.

use std::collections::{HashMap, HashSet};

use glam::DAffine3;
use openusd::gf::{f16, quatf, vec3h};
use openusd::sdf::Value;
use planish_mesh::{Asset, Kind, Node, NodeId, Parts, Property, Prototype, Skin};

use super::clock::{Clock, Moment};
use super::layer::{Layer, identifier, token};
use super::mesh::{integers, vectors};
use super::tree::{Tree, matrix};
use crate::influences::Influences;

#[derive(Default)]
struct Skeleton<'a> {
    /// The node that all its joints are under.
    top: Option<&'a Node>,
    /// Each comes after its parent.
    joints: Vec<&'a Node>,
    numbers: HashMap<NodeId, usize>,
    /// Where the joints that bend a mesh stood in the world when they were bound.
    binds: HashMap<NodeId, DAffine3>,
    /// The nodes of the meshes that have blend shapes, with a name for each of those that no other has.
    morphing: Vec<(&'a Node, Vec<String>)>,
    channels: HashSet<String>,
    path: Option<String>,
}

pub(super) struct Skeletons<'a> {
    all: Vec<Skeleton<'a>>,
    /// That of each skinned mesh, by its node.
    of_mesh: HashMap<NodeId, usize>,
    /// That of each joint.
    of_joint: HashMap<NodeId, usize>,
    /// That which has no joints.
    bare: Option<usize>,
}

/// The lowest node that is above all of a skin's joints, and is none itself.
fn top_of(skin: &Skin) -> Option<&Node> {
    let is_above_all = |top: &&Node| {
        skin.joints.iter().all(|joint| joint.lineage().skip(1).any(|above| above.id() == top.id()))
    };
    skin.joints.first()?.lineage().skip(1).filter(|node| !node.details().is_joint).find(is_above_all)
}

impl<'a> Skeleton<'a> {
    fn add_joint(&mut self, joint: &'a Node) {
        let is_new = |node: &&Node| {
            Some(node.id()) != self.top.map(Node::id) && !self.numbers.contains_key(&node.id())
        };
        for node in Vec::from_iter(joint.lineage().take_while(is_new)).into_iter().rev() {
            self.numbers.insert(node.id(), self.joints.len());
            self.joints.push(node);
        }
    }

    fn parent(&self, joint: &Node) -> Option<usize> {
        self.numbers.get(&joint.parent()?.id()).copied()
    }

    /// USD knows a joint by its path.
    fn paths(&self) -> Vec<String> {
        let mut paths: Vec<String> = Vec::new();
        let mut taken = HashSet::new();
        for joint in &self.joints {
            let above = self.parent(joint).map_or(String::new(), |parent| format!("{}/", paths[parent]));
            let mut path = above + &identifier(joint.name());
            if !taken.insert(path.clone()) {
                path += &format!("_{}", paths.len());
            }
            paths.push(path);
        }
        paths
    }

    fn write(&self, layer: &mut Layer, prim: &str, clock: &Clock, clip: &str) {
        let paths = Value::TokenVec(self.paths().iter().map(|path| path.as_str().into()).collect());
        layer.attribute(prim, "uniform token[]", "joints", paths.clone());
        let names: Vec<String> = self.joints.iter().map(|joint| layer.text(joint.name())).collect();
        if names.iter().collect::<HashSet<_>>().len() == names.len() {
            layer.attribute(
                prim,
                "uniform token[]",
                "jointNames",
                Value::TokenVec(names.iter().map(|name| name.as_str().into()).collect()),
            );
        }
        let mut binds: Vec<DAffine3> = Vec::new();
        for joint in &self.joints {
            let unbound = self.parent(joint).map_or(joint.world(), |parent| binds[parent] * joint.local());
            binds.push(self.binds.get(&joint.id()).copied().unwrap_or(if unbound.inverse().is_finite() {
                unbound
            } else {
                DAffine3::IDENTITY
            }));
        }
        layer.attribute(
            prim,
            "uniform matrix4d[]",
            "bindTransforms",
            Value::Matrix4dVec(binds.into_iter().map(matrix).collect()),
        );
        let rests = self.joints.iter().map(|joint| matrix(joint.local())).collect();
        layer.attribute(prim, "uniform matrix4d[]", "restTransforms", Value::Matrix4dVec(rests));

        let moving = self.joints.iter().flat_map(|joint| &joint.details().tracks);
        let moments = clock.moments(moving.filter(|track| track.property() != Property::Weights));
        if moments.is_empty() && self.morphing.is_empty() {
            return;
        }
        let animation = layer.prim(prim, clip, "SkelAnimation");
        layer.apply(prim, "SkelBindingAPI");
        layer.relate(prim, "skel:animationSource", [animation.clone()]);
        if !moments.is_empty() {
            layer.attribute(&animation, "uniform token[]", "joints", paths);
            self.write_transforms(layer, &animation, &moments);
        }
        if !self.morphing.is_empty() {
            self.write_weights(layer, &animation, clock);
        }
    }

    fn write_transforms(&self, layer: &mut Layer, animation: &str, moments: &[Moment]) {
        let rest: Vec<Parts> = self.joints.iter().map(|joint| joint.parts()).collect();
        let poses: Vec<Vec<Parts>> = moments
            .iter()
            .map(|moment| self.joints.iter().map(|joint| moment.of(joint).0).collect())
            .collect();
        let mut add = |kind: &str, name: &str, value: fn(&[Parts]) -> Value| {
            let samples =
                moments.iter().zip(&poses).map(|(moment, pose)| (moment.code, value(pose))).collect();
            layer.sampled(animation, kind, name, value(&rest), samples);
        };
        add("float3[]", "translations", |pose| {
            vectors(pose.iter().map(|parts| parts.translation.as_vec3().into()))
        });
        add("quatf[]", "rotations", |pose| {
            Value::QuatfVec(
                pose.iter()
                    .map(|parts| parts.rotation.as_quat())
                    .map(|turn| quatf(turn.w, turn.x, turn.y, turn.z))
                    .collect(),
            )
        });
        add("half3[]", "scales", |pose| {
            let halves = pose.iter().map(|parts| parts.scale.to_array().map(f16::from_f64));
            Value::Vec3hVec(halves.map(|[x, y, z]| vec3h(x, y, z)).collect())
        });
    }

    fn write_weights(&self, layer: &mut Layer, animation: &str, clock: &Clock) {
        let names =
            self.morphing.iter().flat_map(|(_, names)| names).map(|name| name.as_str().into()).collect();
        layer.attribute(animation, "uniform token[]", "blendShapes", Value::TokenVec(names));
        let weights = |moment: Option<Moment>| {
            let of_mesh = |(node, names): &(&Node, Vec<String>)| {
                let mut weights =
                    moment.map_or_else(|| node.details().weights.clone(), |moment| moment.of(node).1);
                weights.resize(names.len(), 0.0);
                weights
            };
            Value::FloatVec(self.morphing.iter().flat_map(of_mesh).collect())
        };
        let tracks = self.morphing.iter().flat_map(|(node, _)| &node.details().tracks);
        let moments = clock.moments(tracks.filter(|track| track.property() == Property::Weights));
        let samples = moments.into_iter().map(|moment| (moment.code, weights(Some(moment)))).collect();
        layer.sampled(animation, "float[]", "blendShapeWeights", weights(None), samples);
    }
}

/// Where a skin's joints stood in the world when they were bound, if its mesh stood where it does now.
fn binds<'a>(skin: &'a Skin, node: &Node) -> impl Iterator<Item = (&'a Node, DAffine3)> + use<'a> {
    let world = bind_place(node);
    skin.joints
        .iter()
        .zip(&skin.inverse_binds)
        .map(move |(joint, inverse)| (joint, world * inverse.inverse()))
}

fn bind_place(node: &Node) -> DAffine3 {
    if node.world().inverse().is_finite() { node.world() } else { DAffine3::IDENTITY }
}

impl<'a> Skeletons<'a> {
    /// Skins share a skeleton where they have one top, and agree on where their joints were bound.
    pub(super) fn new(asset: &'a Asset) -> Self {
        let mut skeletons =
            Self { all: Vec::new(), of_mesh: HashMap::new(), of_joint: HashMap::new(), bare: None };
        let mut by_top: HashMap<Option<NodeId>, Vec<usize>> = HashMap::new();
        for prototype in &asset.prototypes {
            let (Some(skin), Some(node)) = (&prototype.skin, prototype.instances.first()) else { continue };
            let top = top_of(skin);
            let agrees = |&number: &usize| {
                let is_near = |known: &DAffine3, bind: DAffine3| {
                    known.abs_diff_eq(bind, 1e-4 * (1.0 + bind.translation.length()))
                };
                binds(skin, node).all(|(joint, bind)| {
                    skeletons.all[number].binds.get(&joint.id()).is_none_or(|known| is_near(known, bind))
                })
            };
            let under_top = by_top.entry(top.map(Node::id)).or_default();
            let number = under_top.last().copied().filter(agrees).unwrap_or(skeletons.all.len());
            if number == skeletons.all.len() {
                skeletons.all.push(Skeleton { top, ..Skeleton::default() });
                under_top.push(number);
            }
            for (joint, bind) in binds(skin, node) {
                skeletons.all[number].add_joint(joint);
                skeletons.all[number].binds.entry(joint.id()).or_insert(bind);
            }
            skeletons.of_joint.extend(skeletons.all[number].joints.iter().map(|joint| (joint.id(), number)));
            skeletons.of_mesh.insert(node.id(), number);
        }
        // A joint that bends nothing, such as a finger's tip, stays with its parent.
        for joint in asset.markers.iter().filter(|marker| marker.details().is_joint) {
            let above = joint.parent().and_then(|parent| skeletons.of_joint.get(&parent.id())).copied();
            if let Some(number) = above.filter(|_| !skeletons.has(joint)) {
                skeletons.all[number].add_joint(joint);
                skeletons.of_joint.insert(joint.id(), number);
            }
        }
        skeletons
    }

    /// Whether a node is one of their joints.
    pub(super) fn has(&self, node: &Node) -> bool {
        self.of_joint.contains_key(&node.id())
    }

    /// Gives the prim of a mesh that can bend its skin and its blend shapes.
    pub(super) fn bind(
        &mut self,
        layer: &mut Layer,
        tree: &mut Tree,
        prim: &str,
        prototype: &Prototype,
        node: &'a Node,
    ) {
        let number = self.of_mesh.get(&node.id()).copied().unwrap_or_else(|| {
            *self.bare.get_or_insert_with(|| {
                self.all.push(Skeleton::default());
                self.all.len() - 1
            })
        });
        let skeleton = &mut self.all[number];
        let path = skeleton.path.get_or_insert_with(|| {
            tree.add_skeleton(layer, skeleton.top, |child| skeleton.numbers.contains_key(&child))
        });
        layer.apply(prim, "SkelBindingAPI");
        layer.relate(prim, "skel:skeleton", [path.clone()]);

        let mesh = &prototype.mesh;
        if let Some((skin, weights)) = prototype.skin.as_ref().zip(mesh.joint_weights()) {
            let Influences { width, joints, weights } = Influences::new(weights, 1);
            let joints =
                joints.into_iter().map(|joint| skeleton.numbers[&skin.joints[joint as usize].id()] as u32);
            for (kind, name, value) in [
                ("int[]", "jointIndices", integers(joints)),
                ("float[]", "jointWeights", Value::FloatVec(weights)),
            ] {
                let primvar = layer.attribute(prim, kind, &format!("primvars:skel:{name}"), value);
                primvar.add("interpolation", token("vertex"));
                primvar.add("elementSize", width as i32);
            }
            let to_bind = bind_place(node) * DAffine3::from_translation(mesh.origin().into());
            layer.attribute(prim, "matrix4d", "primvars:skel:geomBindTransform", matrix(to_bind));
        }

        let mut channels = Vec::new();
        let mut shapes = Vec::new();
        for (name, offsets) in mesh.morph_targets() {
            let moved: Vec<u32> =
                (0..offsets.len() as u32).filter(|&vertex| offsets[vertex as usize] != [0.0; 3]).collect();
            // With no indices, the offsets would have to be those of all vertices.
            let moved = if moved.is_empty() { vec![0] } else { moved };
            let shape = layer.prim(prim, name, "BlendShape");
            layer.attribute(
                &shape,
                "uniform vector3f[]",
                "offsets",
                vectors(moved.iter().map(|&vertex| offsets[vertex as usize])),
            );
            let normals =
                mesh.attribute(&Kind::morph_normals(name)).filter(|normals| normals.is_per_vertex());
            if let Some(normals) = normals.and_then(|normals| normals.of_width::<3>()) {
                let normals = moved.iter().map(|&vertex| normals.values()[vertex as usize]);
                layer.attribute(&shape, "uniform vector3f[]", "normalOffsets", vectors(normals));
            }
            layer.attribute(&shape, "uniform int[]", "pointIndices", integers(moved));
            let mut channel = shape.rsplit('/').next().unwrap_or_default().to_owned();
            while !skeleton.channels.insert(channel.clone()) {
                channel += &format!("_{}", skeleton.morphing.len());
            }
            channels.push(channel);
            shapes.push(shape);
        }
        if !shapes.is_empty() {
            layer.attribute(
                prim,
                "uniform token[]",
                "skel:blendShapes",
                Value::TokenVec(channels.iter().map(|name| name.as_str().into()).collect()),
            );
            layer.relate(prim, "skel:blendShapeTargets", shapes);
            skeleton.morphing.push((node, channels));
        }
    }

    /// Writes them, once all their meshes are bound.
    pub(super) fn finish(self, layer: &mut Layer, clock: &Clock, clip: &str) {
        for skeleton in &self.all {
            if let Some(path) = &skeleton.path {
                skeleton.write(layer, path, clock, clip);
            }
        }
    }
}

//! glTF's tree of nodes, and where each mesh stands in it.
//!
//! Nodes are read as plain JSON, since `gltf-json` would round their transforms to single precision.

use std::collections::{BTreeMap, HashMap, HashSet};

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};
use gltf::json::Index;
use planish_mesh::{Code, Details, Node, Parts, Problem, Property, Skin, Track, Visibility};
use serde_json::Value;

use super::data::{Data, item};
use super::rig::target_count;
use super::{details, index, list};
use crate::context::{Context, MAX_DEPTH, check_instance_count, malformed, too_deep};

/// The lists of a file that say what stands where.
pub(super) struct Tree {
    pub nodes: Vec<Value>,
    pub scenes: Vec<Value>,
    pub skins: Vec<Value>,
    pub cameras: Vec<Value>,
    pub lights: Vec<Value>,
}

/// A mesh's number, that of its node if the mesh bends there as nowhere else, and the bits of its morph weights. Nodes
/// that agree in these share one cage.
type Sharing = (usize, Option<usize>, Vec<u32>);

/// A mesh, and its places.
#[derive(Default)]
pub(super) struct Placed {
    pub mesh: usize,
    pub instances: Vec<Node>,
    pub skin: Option<Skin>,
    /// For each joint that the file lists, its number in that skin.
    pub slots: Vec<usize>,
}

fn indices(numbers: &Value) -> impl Iterator<Item = usize> {
    list(numbers).iter().filter_map(index)
}

fn numbers<const N: usize>(list: &Value) -> Option<[f64; N]> {
    list.as_array()?.iter().map(Value::as_f64).collect::<Option<Vec<f64>>>()?.try_into().ok()
}

fn parts(scale: Option<[f64; 3]>, rotation: Option<[f64; 4]>, translation: Option<[f64; 3]>) -> Parts {
    let rotation = rotation.and_then(|rotation| DVec4::from(rotation).try_normalize());
    Parts {
        translation: translation.unwrap_or_default().into(),
        rotation: rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        scale: scale.map_or(DVec3::ONE, DVec3::from),
    }
}

fn affine(columns: [f64; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(&columns))
}

impl Tree {
    fn without_parents(&self) -> Vec<usize> {
        let children: HashSet<usize> =
            self.nodes.iter().flat_map(|node| indices(&node["children"])).collect();
        (0..self.nodes.len()).filter(|node| !children.contains(node)).collect()
    }

    pub(super) fn scene(&self, data: &Data) -> Option<&Value> {
        self.scenes.get(data.root.scene.map_or(0, |scene| scene.value()))
    }

    /// The meshes of the chosen scene, or with no scenes of the whole file, and its other nodes.
    pub(super) fn placed(
        &self,
        tracks: HashMap<usize, Vec<Track>>,
        data: &Data,
        context: &mut Context,
    ) -> Result<(Vec<Placed>, Vec<Node>), Problem> {
        let mut walk = Walk {
            tree: self,
            data,
            context,
            tracks,
            joints: self.skins.iter().flat_map(|skin| indices(&skin["joints"])).collect(),
            made: vec![None; self.nodes.len()],
            order: Vec::new(),
            found: BTreeMap::new(),
            markers: Vec::new(),
        };
        let top = self
            .scene(data)
            .map_or_else(|| self.without_parents(), |scene| indices(&scene["nodes"]).collect());
        for node in top {
            walk.visit(node, None, 0, true)?;
        }
        let in_scene = std::mem::take(&mut walk.order);
        // A joint need not be in the scene.
        for node in self.without_parents() {
            walk.visit(node, None, 0, false)?;
        }
        if let Some(node) = walk.made.iter().position(Option::is_none) {
            return Err(malformed(format!(
                "node {node} lies in or under a cycle of nodes, which contains itself"
            )));
        }
        for (number, node) in in_scene {
            walk.place(number, node)?;
        }
        // A file with no nodes is a library of meshes.
        for mesh in (0..data.root.meshes.len()).filter(|_| self.nodes.is_empty()) {
            walk.found.insert(
                (mesh, None, Vec::new()),
                Placed { mesh, instances: vec![Node::default()], ..Placed::default() },
            );
        }
        Ok((walk.found.into_values().collect(), walk.markers))
    }
}

struct Walk<'a> {
    tree: &'a Tree,
    data: &'a Data<'a>,
    context: &'a mut Context,
    /// Those that no node has taken yet.
    tracks: HashMap<usize, Vec<Track>>,
    joints: HashSet<usize>,
    made: Vec<Option<Node>>,
    /// Each of those with its number, as they were made.
    order: Vec<(usize, Node)>,
    found: BTreeMap<Sharing, Placed>,
    markers: Vec<Node>,
}

/// What a mesh takes along when it stands under its node and not at it.
fn for_mesh_alone(details: &Details) -> Details {
    let tracks = details.tracks.iter().filter(|track| track.property() == Property::Weights);
    Details { weights: details.weights.clone(), tracks: tracks.cloned().collect(), ..Details::default() }
}

impl Walk<'_> {
    fn visit(
        &mut self,
        number: usize,
        parent: Option<&Node>,
        depth: usize,
        is_in_scene: bool,
    ) -> Result<(), Problem> {
        let node = item("node", &self.tree.nodes, number)?;
        if self.made[number].is_some() && !is_in_scene {
            return Ok(());
        } else if self.made[number].is_some() {
            return Err(malformed(format!("node {number} has two parents, or contains itself")));
        } else if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        let mesh = index(&node["mesh"]).map(|mesh| item("mesh", &self.data.root.meshes, mesh)).transpose()?;
        let name = node["name"].as_str().or(mesh.and_then(|mesh| mesh.name.as_deref()));
        let name = name.filter(|name| !name.is_empty()).map_or(format!("node{number}"), str::to_owned);
        let is_hidden = node["extensions"]["KHR_node_visibility"]["visible"] == false;
        let visibility =
            if is_hidden { Visibility::Hidden } else { parent.map(Node::visibility).unwrap_or_default() };

        let matrix = numbers(&node["matrix"]).map(affine);
        let stated =
            || parts(numbers(&node["scale"]), numbers(&node["rotation"]), numbers(&node["translation"]));
        let mut details = self.details(number, &name, mesh)?;
        if details.tracks.iter().any(|track| track.property() != Property::Weights) {
            details.parts = Some(matrix.map_or_else(stated, Parts::of));
        }
        let here = Node::new(parent, &name, matrix.unwrap_or_else(|| stated().matrix()));
        let here = self.context.node(here.with_visibility(visibility).with_details(details))?;
        self.made[number] = Some(here.clone());
        self.order.push((number, here.clone()));
        indices(&node["children"])
            .try_for_each(|child| self.visit(child, Some(&here), depth + 1, is_in_scene))
    }

    fn details(
        &mut self,
        number: usize,
        name: &str,
        mesh: Option<&gltf::json::Mesh>,
    ) -> Result<Details, Problem> {
        let node = &self.tree.nodes[number];
        let targets = mesh.map_or(0, target_count);
        let mut tracks = self.tracks.remove(&number).unwrap_or_default();
        tracks.retain(|track| targets > 0 || track.property() != Property::Weights);
        if let Some(track) =
            tracks.iter().find(|track| track.property() == Property::Weights && track.width() != targets)
        {
            let found = track.width();
            return Err(malformed(format!(
                "a clip gives {name} {found} weights, and it has {targets} morph targets"
            )));
        }
        let mut weights: Vec<f32> = match node["weights"].as_array() {
            Some(weights) => weights.iter().map(|weight| weight.as_f64().unwrap_or(0.0) as f32).collect(),
            None => mesh.and_then(|mesh| mesh.weights.clone()).unwrap_or_default(),
        };
        weights.resize(targets, 0.0);

        let camera = index(&node["camera"]).map(|camera| item("camera", &self.tree.cameras, camera));
        let light = index(&node["extensions"]["KHR_lights_punctual"]["light"])
            .map(|light| item("light", &self.tree.lights, light));
        Ok(Details {
            tracks,
            weights,
            is_joint: self.joints.contains(&number),
            camera: camera.transpose()?.map(details::camera),
            light: light.transpose()?.map(details::light),
            extras: details::extras(&node["extras"]),
            ..Details::default()
        })
    }

    fn place(&mut self, number: usize, here: Node) -> Result<(), Problem> {
        let node = &self.tree.nodes[number];
        let Some(mesh) = index(&node["mesh"]) else {
            self.markers.push(here);
            return Ok(());
        };
        let mut placed = Placed { mesh, ..Placed::default() };
        let copies = &node["extensions"]["EXT_mesh_gpu_instancing"];
        let is_leaf =
            list(&node["children"]).is_empty() && !here.details().is_joint && !here.is_moved_by_tracks();
        if let Some(skin) = index(&node["skin"]) {
            let skin = self.skin(skin, &mut placed.slots)?;
            placed.instances.push(where_joints_put(&here, &skin, is_leaf));
            placed.skin = Some(skin);
        } else if copies.is_object() {
            let is_replaced = is_leaf && !here.has_details();
            for (copy, number) in self.copies(&copies["attributes"])?.into_iter().zip(0..) {
                let name = format!("{}_{number}", here.name());
                let copy = if is_replaced {
                    Node::with_matrices(here.parent(), &name, here.local() * copy, here.world() * copy)
                } else {
                    Node::new(Some(&here), &name, copy).with_details(for_mesh_alone(here.details()))
                };
                placed.instances.push(self.context.node(copy.with_visibility(here.visibility()))?);
            }
        } else {
            placed.instances.push(here.clone());
        }
        for instance in &placed.instances {
            self.context.instance(instance)?;
        }

        let is_apart = placed.skin.is_some() || !for_mesh_alone(here.details()).tracks.is_empty();
        let weights = here.details().weights.iter().map(|weight| weight.to_bits()).collect();
        let mut instances = std::mem::take(&mut placed.instances);
        self.found
            .entry((mesh, is_apart.then_some(number), weights))
            .or_insert(placed)
            .instances
            .append(&mut instances);
        Ok(())
    }

    fn skin(&mut self, number: usize, slots: &mut Vec<usize>) -> Result<Skin, Problem> {
        let source = item("skin", &self.tree.skins, number)?;
        let inverse_binds = self.column::<16>(&source["inverseBindMatrices"])?;
        let mut skin = Skin::default();
        let mut known = HashMap::new();
        for (slot, node) in indices(&source["joints"]).enumerate() {
            let Some(Some(joint)) = self.made.get(node) else {
                let message = format!(
                    "skin {number} has node {node} for a joint, and there are only {} nodes",
                    self.made.len()
                );
                return Err(Problem::new(Code::BadIndex, message));
            };
            slots.push(*known.entry(node).or_insert_with(|| {
                skin.joints.push(joint.clone());
                skin.inverse_binds.push(inverse_binds.get(slot).copied().map_or(DAffine3::IDENTITY, affine));
                skin.joints.len() - 1
            }));
        }
        if skin.joints.is_empty() || !skin.inverse_binds.iter().all(DAffine3::is_finite) {
            return Err(malformed(format!("skin {number} has no joints, or a matrix that is not finite")));
        }
        self.context.spend(size_of_val(&skin.inverse_binds[..]) as u64 * 2)?;
        Ok(skin)
    }

    fn copies(&mut self, attributes: &Value) -> Result<Vec<DAffine3>, Problem> {
        let scales = self.column(&attributes["SCALE"])?;
        let rotations = self.column(&attributes["ROTATION"])?;
        let translations = self.column(&attributes["TRANSLATION"])?;
        let count = scales.len().max(rotations.len()).max(translations.len());
        check_instance_count(count as u64)?;
        self.context.spend(160 * count as u64)?;
        let copy = |i| {
            parts(scales.get(i).copied(), rotations.get(i).copied(), translations.get(i).copied()).matrix()
        };
        Ok((0..count).map(copy).collect())
    }

    fn column<const N: usize>(&mut self, accessor: &Value) -> Result<Vec<[f64; N]>, Problem> {
        let Some(accessor) = index(accessor) else { return Ok(Vec::new()) };
        self.data.array(Index::new(accessor as u32), self.context, |value| value)
    }
}

/// Only its joints move a skinned mesh. Its node must still say its size and its place, so that is as the first puts it.
fn where_joints_put(node: &Node, skin: &Skin, is_leaf: bool) -> Node {
    let first = skin.joints[0].world() * skin.inverse_binds[0];
    let is_in_bind_pose = |(joint, bind): (&Node, &DAffine3)| is_near(joint.world() * *bind, node.world());
    let world = if first.inverse().is_finite() { first } else { DAffine3::IDENTITY };
    if skin.joints.iter().zip(&skin.inverse_binds).any(is_in_bind_pose) {
        return node.clone();
    }
    let placed = if is_leaf {
        Node::in_world(node.parent(), node.name(), world).with_details(node.details().clone())
    } else {
        Node::in_world(Some(node), node.name(), world).with_details(for_mesh_alone(node.details()))
    };
    placed.with_visibility(node.visibility())
}

fn is_near(a: DAffine3, b: DAffine3) -> bool {
    (a.inverse() * b).abs_diff_eq(DAffine3::IDENTITY, 1e-4)
}

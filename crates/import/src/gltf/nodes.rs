//! glTF's tree of nodes: where each mesh stands, and in what pose.
//!
//! Nodes are read as plain JSON, since `gltf-json` would round their transforms to single precision.

use std::collections::{BTreeMap, HashSet};

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};
use gltf::json::Index;
use planish_mesh::{Node, Problem, Visibility};
use serde_json::Value;

use super::data::{Data, item, missing};
use super::mesh::Pose;
use crate::context::{Context, MAX_DEPTH, check_instance_count, too_deep};

/// The lists of a file that say what stands where.
pub(super) struct Tree {
    pub nodes: Vec<Value>,
    pub scenes: Vec<Value>,
    pub skins: Vec<Value>,
}

/// A mesh's number, that of its skin, and the bits of its morph weights. Nodes that agree in these share one cage.
type Posed = (usize, Option<usize>, Vec<u32>);

/// A mesh in one pose, and its places.
pub(super) struct Placed {
    pub mesh: usize,
    pub pose: Pose,
    pub instances: Vec<Node>,
}

fn index(value: &Value) -> Option<usize> {
    value.as_u64().map(|index| index as usize)
}

fn indices(list: &Value) -> impl Iterator<Item = usize> {
    list.as_array().into_iter().flatten().filter_map(index)
}

fn numbers<const N: usize>(list: &Value) -> Option<[f64; N]> {
    list.as_array()?.iter().map(Value::as_f64).collect::<Option<Vec<f64>>>()?.try_into().ok()
}

fn transform(scale: Option<[f64; 3]>, rotation: Option<[f64; 4]>, translation: Option<[f64; 3]>) -> DAffine3 {
    let rotation = rotation.and_then(|rotation| DVec4::from(rotation).try_normalize());
    DAffine3::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from),
        rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        translation.unwrap_or_default().into(),
    )
}

fn affine(columns: [f64; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(&columns))
}

fn local_transform(node: &Value) -> DAffine3 {
    match numbers(&node["matrix"]) {
        Some(columns) => affine(columns),
        None => transform(numbers(&node["scale"]), numbers(&node["rotation"]), numbers(&node["translation"])),
    }
}

impl Tree {
    fn node(&self, number: usize) -> Result<&Value, Problem> {
        self.nodes.get(number).ok_or_else(|| missing("node", number, self.nodes.len()))
    }

    fn without_parents(&self) -> Vec<usize> {
        let children: HashSet<usize> =
            self.nodes.iter().flat_map(|node| indices(&node["children"])).collect();
        (0..self.nodes.len()).filter(|node| !children.contains(node)).collect()
    }

    /// Each node's way to the world. A joint need not be in the scene.
    fn worlds(&self) -> Vec<Option<DAffine3>> {
        let mut worlds = vec![None; self.nodes.len()];
        let mut waiting =
            Vec::from_iter(self.without_parents().into_iter().map(|node| (node, DAffine3::IDENTITY)));
        while let Some((number, parent)) = waiting.pop() {
            let Some(slot @ None) = worlds.get_mut(number) else { continue };
            let world = *slot.insert(parent * local_transform(&self.nodes[number]));
            waiting.extend(indices(&self.nodes[number]["children"]).map(|child| (child, world)));
        }
        worlds
    }

    /// What the chosen scene has, or with no scenes what the whole file has, by the meshes' numbers.
    pub(super) fn placed(&self, data: &Data, context: &mut Context) -> Result<Vec<Placed>, Problem> {
        let top = match self.scenes.get(data.root.scene.map_or(0, |scene| scene.value())) {
            Some(scene) => indices(&scene["nodes"]).collect(),
            None => self.without_parents(),
        };
        let mut walk = Walk {
            tree: self,
            data,
            context,
            worlds: if self.skins.is_empty() { Vec::new() } else { self.worlds() },
            is_seen: vec![false; self.nodes.len()],
            found: BTreeMap::new(),
        };
        for node in top {
            walk.visit(node, None, 0)?;
        }
        // A file with no nodes is a library of meshes.
        for mesh in (0..data.root.meshes.len()).filter(|_| self.nodes.is_empty()) {
            walk.placed(mesh, &Value::Null)?.instances.push(Node::default());
        }
        Ok(walk.found.into_values().collect())
    }
}

struct Walk<'a> {
    tree: &'a Tree,
    data: &'a Data<'a>,
    context: &'a mut Context,
    worlds: Vec<Option<DAffine3>>,
    is_seen: Vec<bool>,
    found: BTreeMap<Posed, Placed>,
}

impl Walk<'_> {
    fn visit(&mut self, number: usize, parent: Option<&Node>, depth: usize) -> Result<(), Problem> {
        let node = self.tree.node(number)?;
        if depth > MAX_DEPTH || std::mem::replace(&mut self.is_seen[number], true) {
            return Err(too_deep());
        }
        let mesh = index(&node["mesh"]);
        let source = mesh.map(|mesh| item("mesh", &self.data.root.meshes, mesh)).transpose()?;
        let name = node["name"].as_str().or(source.and_then(|mesh| mesh.name.as_deref()));
        let name = name.filter(|name| !name.is_empty()).map_or(format!("node{number}"), str::to_owned);
        let is_hidden = node["extensions"]["KHR_node_visibility"]["visible"] == false;
        let visibility =
            if is_hidden { Visibility::Hidden } else { parent.map(Node::visibility).unwrap_or_default() };
        let here =
            self.context.node(Node::new(parent, &name, local_transform(node)).with_visibility(visibility))?;
        if let Some(mesh) = mesh {
            self.place(mesh, node, &here)?;
        }
        indices(&node["children"]).try_for_each(|child| self.visit(child, Some(&here), depth + 1))
    }

    fn place(&mut self, mesh: usize, node: &Value, here: &Node) -> Result<(), Problem> {
        let mut here = here.clone();
        let visibility = here.visibility();
        // Only its joints move a skinned mesh.
        if let Some(world) = self.placed(mesh, node)?.pose.base {
            here = Node::in_world(here.parent(), here.name(), world).with_visibility(visibility);
        }
        let copies = &node["extensions"]["EXT_mesh_gpu_instancing"];
        let mut instances = Vec::new();
        if copies.is_object() {
            for (copy, number) in self.copies(&copies["attributes"])?.into_iter().zip(0..) {
                let name = format!("{}_{number}", here.name());
                let copy =
                    Node::with_matrices(here.parent(), &name, here.local() * copy, here.world() * copy);
                let copy = self.context.node(copy.with_visibility(visibility))?;
                instances.push(self.context.instance(&copy)?);
            }
        } else {
            instances.push(self.context.instance(&here)?);
        }
        self.placed(mesh, node)?.instances.append(&mut instances);
        Ok(())
    }

    /// The mesh in a node's pose, which is worked out the first time.
    fn placed(&mut self, mesh: usize, node: &Value) -> Result<&mut Placed, Problem> {
        let weights: Vec<f32> = match node["weights"].as_array() {
            Some(weights) => weights.iter().map(|weight| weight.as_f64().unwrap_or(0.0) as f32).collect(),
            None => self.data.root.meshes[mesh].weights.clone().unwrap_or_default(),
        };
        let skin = index(&node["skin"]);
        let key = (mesh, skin, weights.iter().map(|weight| weight.to_bits()).collect());
        let joints = match skin.filter(|_| !self.found.contains_key(&key)) {
            Some(skin) => self.joints(skin)?,
            None => Vec::new(),
        };
        let placed = || Placed { mesh, pose: Pose::new(weights, joints), instances: Vec::new() };
        Ok(self.found.entry(key).or_insert_with(placed))
    }

    /// For each joint of a skin, the way from the mesh as it is stored to the world.
    fn joints(&mut self, skin: usize) -> Result<Vec<DAffine3>, Problem> {
        let skin = item("skin", &self.tree.skins, skin)?;
        let inverse_binds = self.column::<16>(&skin["inverseBindMatrices"])?;
        let joint = |(slot, node): (usize, usize)| {
            self.tree.node(node)?;
            let world = self.worlds[node].ok_or_else(too_deep)?;
            Ok(world * inverse_binds.get(slot).copied().map_or(DAffine3::IDENTITY, affine))
        };
        indices(&skin["joints"]).enumerate().map(joint).collect()
    }

    fn copies(&mut self, attributes: &Value) -> Result<Vec<DAffine3>, Problem> {
        let scales = self.column(&attributes["SCALE"])?;
        let rotations = self.column(&attributes["ROTATION"])?;
        let translations = self.column(&attributes["TRANSLATION"])?;
        let count = scales.len().max(rotations.len()).max(translations.len());
        check_instance_count(count as u64)?;
        self.context.spend(160 * count as u64)?;
        let copy =
            |i| transform(scales.get(i).copied(), rotations.get(i).copied(), translations.get(i).copied());
        Ok((0..count).map(copy).collect())
    }

    fn column<const N: usize>(&mut self, accessor: &Value) -> Result<Vec<[f64; N]>, Problem> {
        let Some(accessor) = index(accessor) else { return Ok(Vec::new()) };
        self.data.array(Index::new(accessor as u32), self.context, |value| value)
    }
}

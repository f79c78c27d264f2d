//! A model as bytes, for `pickle`: CBOR, with arrays as their little-endian bytes.
//!
//! People keep pickles, so the names of these fields, and of those in the types that they hold, never change. A new one
//! needs a default. `tests/stored` holds us to that.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use planish::{Model, Outside, Problem, Reading};
use planish_mesh::{
    Asset, Attribute, Clip, Code, Crease, Mesh, NodeId, Prototype, SharpVertex, Skin, Topology,
};
use serde::{Deserialize, Serialize};

use crate::stored::{Axis, Element, Instance, Kind, Material, Node, Part, Role, Rules};

#[derive(Serialize, Deserialize)]
struct Bytes<'a>(
    #[serde(serialize_with = "serde_bytes::serialize", deserialize_with = "owned")] Cow<'a, [u8]>,
);

fn owned<'a, 'de, D: serde::Deserializer<'de>>(from: D) -> Result<Cow<'a, [u8]>, D::Error> {
    serde_bytes::deserialize::<Vec<u8>, D>(from).map(Cow::Owned)
}

impl<'a> Bytes<'a> {
    fn of<T: Pod>(items: &'a [T]) -> Self {
        Self(cast_slice(items).into())
    }

    fn items<T: Pod>(self) -> Vec<T> {
        pod_collect_to_vec(&self.0)
    }
}

#[derive(Serialize, Deserialize)]
struct Values<'a> {
    values: Bytes<'a>,
    indices: Option<Bytes<'a>>,
}

impl<'a> Values<'a> {
    fn of(given: &'a planish_mesh::Values, topology: &'a Topology) -> Self {
        Self {
            values: Bytes::of(given.numbers()),
            indices: (!given.is_per_vertex()).then(|| Bytes::of(given.indices(topology))),
        }
    }

    fn attribute<const N: usize>(self) -> Result<Attribute<N>, planish_mesh::Error> {
        match self.indices {
            Some(indices) => Attribute::indexed(self.values.items(), indices.items()),
            None => Ok(Attribute::per_vertex(self.values.items())),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Cage<'a> {
    positions: Bytes<'a>,
    origin: [f64; 3],
    indices: Bytes<'a>,
    /// Runs of faces: their number of corners, and how many there are.
    sizes: Vec<(u32, u32)>,
    creases: Vec<([u32; 2], f32)>,
    corners: Vec<(u32, f32)>,
    holes: Vec<u32>,
    uvs: Option<Values<'a>>,
    normals: Option<Values<'a>>,
    colors: Option<Bytes<'a>>,
    parts: Vec<Part>,
    elements: Vec<Element>,
    materials: Vec<Material>,
    rules: Rules,
    /// The numbers of the nodes that it stands at.
    #[serde(default)]
    nodes: Vec<usize>,
    /// In place of those, in a pickle that has no tree.
    #[serde(default, skip_serializing)]
    instances: Vec<Instance>,
    /// The attributes beside those three, each with its width.
    #[serde(default)]
    others: Vec<(Kind, usize, Values<'a>)>,
    is_polygonal: bool,
    #[serde(default)]
    is_finished: bool,
    level: u32,
    #[serde(default)]
    name: Option<Arc<str>>,
    #[serde(default)]
    extras: Option<Arc<str>>,
    /// The number of each joint's node, and its inverse bind matrix.
    #[serde(default)]
    skin: Vec<(usize, [[f64; 3]; 4])>,
}

impl<'a> Cage<'a> {
    fn of(
        Prototype { mesh, instances, is_polygonal, is_finished, level, name, extras, skin, .. }: &'a Prototype,
        numbers: &HashMap<NodeId, usize>,
    ) -> Self {
        let topology = mesh.topology();
        Self {
            positions: Bytes::of(mesh.positions()),
            origin: mesh.origin(),
            indices: Bytes::of(topology.indices()),
            sizes: topology.face_sizes(),
            creases: topology.creases().iter().map(|crease| (crease.vertices, crease.sharpness)).collect(),
            corners: topology.sharp_vertices().iter().map(|sharp| (sharp.vertex, sharp.sharpness)).collect(),
            holes: topology.holes().to_vec(),
            uvs: mesh.uvs().map(|uvs| Values::of(uvs.as_ref(), topology)),
            normals: mesh.normals().map(|normals| Values::of(normals.as_ref(), topology)),
            colors: mesh.colors().map(Bytes::of),
            parts: mesh.parts().iter().map(Into::into).collect(),
            elements: mesh.elements().iter().map(Into::into).collect(),
            materials: mesh.materials().iter().map(Into::into).collect(),
            rules: mesh.rules().into(),
            nodes: instances.iter().map(|node| numbers[&node.id()]).collect(),
            instances: Vec::new(),
            others: mesh
                .attributes()
                .iter()
                .filter(|(kind, _)| !kind.is_common())
                .map(|(kind, values)| (kind.into(), values.width(), Values::of(values, topology)))
                .collect(),
            is_polygonal: *is_polygonal,
            is_finished: *is_finished,
            level: *level,
            name: name.clone(),
            extras: extras.clone(),
            skin: skin
                .iter()
                .flat_map(|skin| skin.joints.iter().zip(&skin.inverse_binds))
                .map(|(joint, bind)| (numbers[&joint.id()], bind.to_cols_array_2d()))
                .collect(),
        }
    }

    fn prototype(
        self,
        nodes: &[planish_mesh::Node],
        paths: &mut HashMap<String, planish_mesh::Node>,
    ) -> Result<Prototype, planish_mesh::Error> {
        let mut others = Vec::new();
        for (kind, width, Values { values, indices }) in self.others {
            others.push((
                kind.into(),
                planish_mesh::Values::new(width, values.items(), indices.map(Bytes::items))?,
            ));
        }
        let mut instances: Vec<_> =
            self.nodes.iter().filter_map(|&number| nodes.get(number).cloned()).collect();
        instances.extend(self.instances.into_iter().map(|instance| instance.into_node(paths)));
        let positions = self.positions.items();
        let indices = self.indices.items();
        let sizes =
            self.sizes.into_iter().flat_map(|(size, count)| std::iter::repeat_n(size, count as usize));
        let sizes = Vec::from_iter(sizes.take(indices.len()));
        let topology = Topology::new(positions.len(), indices, &sizes)?
            .with_creases(
                self.creases
                    .into_iter()
                    .map(|([from, to], sharpness)| Crease::new(from, to, sharpness))
                    .collect(),
            )?
            .with_sharp_vertices(
                self.corners
                    .into_iter()
                    .map(|(vertex, sharpness)| SharpVertex::new(vertex, sharpness))
                    .collect(),
            )?
            .with_holes(self.holes)?;
        let mesh = Mesh::new(positions, topology)?
            .with_origin(self.origin)
            .with_rules(self.rules.into())
            .with_uvs(self.uvs.map(Values::attribute).transpose()?)?
            .with_normals(self.normals.map(Values::attribute).transpose()?)?
            .with_colors(self.colors.map(Bytes::items))?
            .with_attributes(others)?
            .with_materials(self.materials.into_iter().map(Into::into).collect())?
            .with_parts(self.parts.into_iter().map(Into::into).collect())?
            .with_elements(self.elements.into_iter().map(Into::into).collect())?;
        let mut prototype = Prototype::new(mesh, instances);
        prototype.is_polygonal = self.is_polygonal;
        prototype.is_finished = self.is_finished;
        prototype.level = self.level;
        prototype.name = self.name;
        prototype.extras = self.extras;
        let joint = |(number, bind): &(usize, _)| {
            Some((nodes.get(*number)?.clone(), glam::DAffine3::from_cols_array_2d(bind)))
        };
        let (joints, inverse_binds): (Vec<_>, _) = self.skin.iter().filter_map(joint).unzip();
        prototype.skin = (!joints.is_empty()).then_some(Skin { joints, inverse_binds });
        Ok(prototype)
    }
}

#[derive(Serialize, Deserialize)]
struct State<'a> {
    name: String,
    cages: Vec<Cage<'a>>,
    #[serde(default)]
    nodes: Vec<Node>,
    up: Option<Axis>,
    meters_per_unit: Option<f64>,
    max_memory: Option<u64>,
    /// The files that it names and that no output may take in.
    #[serde(default)]
    outside: Vec<(std::path::PathBuf, Role)>,
    /// The numbers of those nodes.
    #[serde(default)]
    markers: Vec<usize>,
    /// The name of each, and its seconds.
    #[serde(default)]
    clips: Vec<(String, f32)>,
    #[serde(default)]
    variants: BTreeMap<String, BTreeSet<String>>,
    #[serde(default)]
    copyright: Option<Arc<str>>,
    #[serde(default)]
    extras: Option<Arc<str>>,
}

pub fn store(model: &Model) -> Result<Vec<u8>, Problem> {
    let asset = model.asset().clone().with_hidden_included();
    let nodes = asset.nodes();
    let numbers: HashMap<NodeId, usize> = nodes.iter().map(|node| node.id()).zip(0..).collect();
    let state = State {
        name: model.name(),
        cages: asset.prototypes.iter().map(|cage| Cage::of(cage, &numbers)).collect(),
        nodes: nodes
            .iter()
            .map(|node| Node::of(node, node.parent().map(|parent| numbers[&parent.id()])))
            .collect(),
        markers: asset.markers.iter().map(|marker| numbers[&marker.id()]).collect(),
        clips: asset.clips.iter().map(|clip| (clip.name.clone(), clip.seconds)).collect(),
        variants: asset.variants.clone(),
        copyright: asset.copyright.clone(),
        extras: asset.extras.clone(),
        up: asset.up.map(Into::into),
        meters_per_unit: asset.meters_per_unit,
        max_memory: model.reading().max_memory,
        outside: model.outside().iter().map(|file| (file.path.clone(), file.role.into())).collect(),
    };
    let mut bytes = Vec::new();
    ciborium::into_writer(&state, &mut bytes)
        .map_err(|error| Problem::new(Code::NotCarried, format!("cannot pickle this mesh: {error}")))?;
    Ok(bytes)
}

pub fn restore(bytes: &[u8]) -> Result<Model, Problem> {
    let state: State = ciborium::from_reader(bytes)
        .map_err(|error| Problem::new(Code::Malformed, format!("this is no pickled mesh: {error}")))?;
    let mut asset = Asset::default();
    let mut reading = Reading::default();
    let mut nodes = Vec::new();
    for node in state.nodes {
        nodes.push(node.into_node(&nodes)?);
    }
    asset.markers = state.markers.iter().filter_map(|&number| nodes.get(number).cloned()).collect();
    asset.clips = state.clips.into_iter().map(|(name, seconds)| Clip { name, seconds }).collect();
    asset.variants = state.variants;
    asset.copyright = state.copyright;
    asset.extras = state.extras;
    let mut paths = HashMap::new();
    for cage in state.cages {
        asset.prototypes.push(cage.prototype(&nodes, &mut paths)?);
    }
    asset.up = state.up.map(Into::into);
    asset.meters_per_unit = state.meters_per_unit;
    reading.max_memory = state.max_memory;
    let outside = state.outside.into_iter().map(|(path, role)| Outside { path, role: role.into() }).collect();
    Ok(Model::new(state.name, asset.with_hidden_apart(), &reading).with_outside(outside))
}

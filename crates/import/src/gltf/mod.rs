//! glTF 2.0, as JSON or binary.

mod data;
mod material;
mod mesh;

use std::collections::HashMap;

use glam::{DAffine3, DMat4, DQuat, DVec3};
use gltf::json::{Index, Node, Root};
use planish_mesh::{Assembly, Axis, Instance, Problem, Prototype};
use serde_json::Value;

use self::data::{Data, item};
use self::material::{Images, material};
use crate::context::{Context, MAX_DEPTH, malformed, too_deep};

const COMPRESSIONS: [(&str, &str); 3] = [
    ("KHR_draco_mesh_compression", "Draco"),
    ("EXT_meshopt_compression", "meshopt"),
    ("KHR_meshopt_compression", "meshopt"),
];
const INSTANCING: &str = "EXT_mesh_gpu_instancing";

pub(crate) fn parse(bytes: &[u8], context: &mut Context) -> Result<Assembly, Problem> {
    let damaged =
        |cause: &dyn std::fmt::Display| malformed(format!("this glTF file is damaged or cut off: {cause}"));
    let old = || Problem::new("not-obj", "this is glTF 1, and only glTF 2 is read");
    let glb = match bytes.strip_prefix(b"glTF") {
        Some([1, ..]) => return Err(old()),
        Some(_) => Some(gltf::Glb::from_slice(bytes).map_err(|error| damaged(&error))?),
        None => None,
    };
    let text = encoding_rs::UTF_8.decode(glb.as_ref().map_or(bytes, |glb| &glb.json)).0;
    // Each member of an object takes far more than its text.
    context.spend((4 * text.len() + 220 * text.matches(':').count()) as u64)?;
    let mut json: Value =
        serde_json::from_str(text.trim_end_matches('\0')).map_err(|error| damaged(&error))?;
    if !json["asset"].is_object() {
        return Err(Problem::new("not-obj", "this is JSON, but not glTF"));
    } else if json["meshes"].is_object() {
        return Err(old());
    }
    let required = json["extensionsRequired"].as_array().cloned().unwrap_or_default();
    if let Some((_, name)) = COMPRESSIONS.iter().find(|known| required.contains(&known.0.into())) {
        return Err(Problem::new(
            "unsupported",
            format!(
                "its meshes are compressed with {name}, which cannot be read; export it without compression"
            ),
        ));
    }
    let mut take = |key: &str| {
        json.as_object_mut()
            .and_then(|root| serde_json::from_value(root.remove(key)?).ok())
            .unwrap_or_default()
    };
    let [materials, scenes, skins, animations, cameras]: [Vec<Value>; 5] =
        ["materials", "scenes", "skins", "animations", "cameras"].map(&mut take);
    let lights = json["extensions"]["KHR_lights_punctual"]["lights"].as_array().map_or(0, Vec::len);
    let root: Root = serde_json::from_value(json).map_err(|error| damaged(&error))?;
    let morphs = root
        .meshes
        .iter()
        .flat_map(|mesh| &mesh.primitives)
        .filter(|primitive| primitive.targets.is_some())
        .count();
    for (kind, count) in [
        ("skins", skins.len()),
        ("animations", animations.len()),
        ("blend shapes", morphs),
        ("cameras", cameras.len()),
        ("lights", lights),
    ] {
        context.skip(kind, count);
    }

    let data =
        Data::new(&root, glb.as_ref().and_then(|glb| glb.bin.as_deref()).unwrap_or_default(), context)?;
    let mut images = Images { data: &data, loaded: HashMap::new() };
    let materials =
        materials.iter().enumerate().map(|(place, source)| material(source, place, &mut images, context));
    let materials: Vec<_> = materials.collect::<Result<_, _>>()?;
    let mut walk = Walk {
        data: &data,
        context,
        instances: vec![Vec::new(); root.meshes.len()],
        is_seen: vec![false; root.nodes.len()],
    };
    for node in top_nodes(&root, &scenes) {
        walk.visit(node, "", DAffine3::IDENTITY, 0)?;
    }
    let mut assembly = Assembly::default();
    (assembly.up, assembly.meters_per_unit) = (Some(Axis::Y), Some(1.0));
    for (source, mut instances) in root.meshes.iter().zip(walk.instances) {
        // A file with no nodes is a library of meshes.
        instances.extend(root.nodes.is_empty().then(Instance::default));
        let Some(first) = instances.first() else { continue };
        let mesh =
            mesh::mesh(source, source.name.as_deref().unwrap_or(&first.path), &data, &materials, context)?;
        assembly.prototypes.extend((!mesh.positions().is_empty()).then(|| Prototype::new(mesh, instances)));
    }
    Ok(assembly)
}

/// Those of the chosen scene, or with no scenes all that have no parent.
fn top_nodes(root: &Root, scenes: &[Value]) -> Vec<Index<Node>> {
    if let Some(scene) = scenes.get(root.scene.map_or(0, |scene| scene.value())) {
        return serde_json::from_value(scene["nodes"].clone()).unwrap_or_default();
    }
    let children: std::collections::HashSet<usize> =
        root.nodes.iter().flat_map(|node| node.children.iter().flatten()).map(Index::value).collect();
    (0..root.nodes.len())
        .filter(|node| !children.contains(node))
        .map(|node| Index::new(node as u32))
        .collect()
}

struct Walk<'a> {
    data: &'a Data<'a>,
    context: &'a mut Context,
    /// Of each mesh.
    instances: Vec<Vec<Instance>>,
    is_seen: Vec<bool>,
}

fn transform(scale: Option<[f64; 3]>, rotation: Option<[f64; 4]>, translation: Option<[f64; 3]>) -> DAffine3 {
    let rotation = rotation
        .and_then(|rotation| glam::DVec4::from(rotation).try_normalize())
        .map_or(DQuat::IDENTITY, DQuat::from_vec4);
    DAffine3::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from),
        rotation,
        translation.unwrap_or_default().into(),
    )
}

impl Walk<'_> {
    fn visit(
        &mut self,
        index: Index<Node>,
        above: &str,
        parent: DAffine3,
        depth: usize,
    ) -> Result<(), Problem> {
        let (root, node) = (self.data.root, item(&self.data.root.nodes, index)?);
        if depth > MAX_DEPTH || std::mem::replace(&mut self.is_seen[index.value()], true) {
            return Err(too_deep());
        }
        let mesh = node.mesh.map(|mesh| item(&root.meshes, mesh)).transpose()?;
        let name =
            node.name.clone().or(mesh.and_then(|mesh| mesh.name.clone())).filter(|name| !name.is_empty());
        let path = format!("{above}/{}", name.unwrap_or(format!("node{index}")));
        let wide = |values: [f32; 3]| values.map(f64::from);
        let parts = || {
            transform(
                node.scale.map(wide),
                node.rotation.map(|rotation| rotation.0.map(f64::from)),
                node.translation.map(wide),
            )
        };
        let world = parent
            * node.matrix.map_or_else(parts, |matrix| {
                DAffine3::from_mat4(DMat4::from_cols_array(&matrix.map(f64::from)))
            });
        if let Some(mesh) = node.mesh {
            let copies = node.extensions.as_ref().and_then(|extensions| extensions.others.get(INSTANCING));
            let places = match copies {
                Some(copies) => Vec::from_iter(
                    self.copies(&copies["attributes"])?
                        .into_iter()
                        .zip(0..)
                        .map(|(own, number)| (format!("{path}_{number}"), world * own)),
                ),
                None => vec![(path.clone(), world)],
            };
            for (path, matrix) in places {
                self.instances[mesh.value()].push(self.context.instance(path, matrix)?);
            }
        }
        node.children.iter().flatten().try_for_each(|&child| self.visit(child, &path, world, depth + 1))
    }

    fn copies(&mut self, attributes: &Value) -> Result<Vec<DAffine3>, Problem> {
        let (scales, rotations, translations) = (
            self.column(&attributes["SCALE"])?,
            self.column(&attributes["ROTATION"])?,
            self.column(&attributes["TRANSLATION"])?,
        );
        let count = scales.len().max(rotations.len()).max(translations.len());
        self.context.spend(160 * count as u64)?;
        Ok((0..count)
            .map(|i| {
                transform(scales.get(i).copied(), rotations.get(i).copied(), translations.get(i).copied())
            })
            .collect())
    }

    fn column<const N: usize>(&mut self, accessor: &Value) -> Result<Vec<[f64; N]>, Problem> {
        accessor.as_u64().map_or(Ok(Vec::new()), |index| {
            self.data.array(Index::new(index as u32), self.context, |value| value)
        })
    }
}

//! Binary glTF 2.0: a node for each object or instance, and in its mesh a primitive for each material.

mod binary;
mod list;
mod material;
mod primitives;

use std::io::Write;

use glam::{DAffine3, DQuat, DVec3};
use planish_mesh::{Assembly, Attribute, Instance, Material, Mesh, Prototype, is_closed};
use serde_json::{Value, json};

use self::binary::Binary;
use self::list::List;
use self::material::Materials;
use crate::error::{check_finite, check_limit};
use crate::{Error, Loss, loss};

/// The largest GLB file: its length is 32 bits.
pub const MAX_GLB_BYTES: u64 = u32::MAX as u64;

/// The most that [`write_glb`] holds at once for one mesh.
pub fn glb_bytes(mesh: &planish_mesh::Counts) -> u64 {
    /// Its vertex buffer, and the file's copy of that.
    const PER_CORNER: u64 = 24;
    mesh.corners.saturating_mul(PER_CORNER).saturating_add(planish_mesh::VertexBuffer::split_bytes(mesh))
}

/// What [`write_glb`] takes for names, materials and images, however fine the meshes are. `texture` is one that they
/// will get besides.
pub fn glb_label_bytes(cages: &Assembly, texture: Option<&planish_mesh::Texture>) -> u64 {
    const PRIMITIVE: u64 = 2000;
    const MATERIAL: u64 = 4500;
    const NODE: u64 = 1300;
    let of_mesh =
        |mesh: &Mesh| PRIMITIVE * mesh.labels().count() as u64 + MATERIAL * mesh.materials().len() as u64;
    let mut seen = std::collections::HashSet::new();
    let mut images = Vec::from_iter(texture.map(crate::Needs::of));
    for material in cages.prototypes.iter().flat_map(|cage| cage.mesh.materials()) {
        let recipes =
            crate::Map::ALL.into_iter().filter_map(|map| crate::Recipe::new(material, map, |_| true));
        images.extend(recipes.filter(|recipe| seen.insert(recipe.key())).map(|recipe| recipe.needs()));
    }
    cages.each_once(of_mesh) + cages.total(|_| NODE) + crate::Needs::total(&images, 1)
}

/// Writes GLB with normals, UVs, colours, lines, points, materials and embedded textures.
///
/// Each mesh is written once, with a node for each of its instances. Nothing is turned or scaled, and a far-off origin
/// goes in the nodes' translation. `tangents` is asked about each mesh that has a normal map.
pub fn write_glb(
    assembly: &Assembly,
    tangents: impl Fn(&Mesh) -> Option<Attribute<4>>,
    mut out: impl Write,
) -> Result<Vec<Loss>, Error> {
    write(assembly, &tangents, &mut out)
}

#[derive(Default)]
struct Document {
    binary: Binary,
    materials: Materials,
    meshes: List,
    nodes: List,
}

/// A node with a transform, unless that shears, which glTF forbids.
fn node(matrix: DAffine3) -> Result<Option<Value>, Error> {
    let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
    if !(scale.as_vec3().is_finite() && translation.as_vec3().is_finite()) {
        return Err(Error::Transform);
    }
    let rebuilt = DAffine3::from_scale_rotation_translation(scale, rotation.normalize(), translation);
    let mut node = json!({});
    if translation != DVec3::ZERO {
        node["translation"] = json!(translation.to_array());
    }
    if !rotation.abs_diff_eq(DQuat::IDENTITY, 1e-9) {
        node["rotation"] = json!(rotation.normalize().to_array());
    }
    if !scale.abs_diff_eq(DVec3::ONE, 1e-9) {
        node["scale"] = json!(scale.to_array());
    }
    Ok(rebuilt.matrix3.abs_diff_eq(matrix.matrix3, 1e-5 * scale.abs().max_element()).then_some(node))
}

impl Document {
    /// Adds a mesh at some nodes, each with its name if it has one.
    fn add(
        &mut self,
        mesh: &Mesh,
        nodes: &[(&str, Value)],
        tangents: &dyn Fn(&Mesh) -> Option<Attribute<4>>,
    ) -> Result<(), Error> {
        check_finite(mesh)?;
        let least_bytes =
            self.binary.length + 12 * (mesh.positions().len() + mesh.topology().triangle_count());
        check_limit("GLB", "bytes", least_bytes as u64, MAX_GLB_BYTES)?;
        let mut numbers = std::collections::HashMap::new();
        for used in mesh.labels().map(|labels| labels.material).chain(mesh.is_cloud().then_some(None)) {
            numbers.entry(used).or_insert_with(|| match used {
                Some(used) => self.materials.number(&mesh.materials()[used as usize], mesh.uvs().is_some()),
                None => self.materials.number(&plain_material(mesh), false),
            });
        }
        let has_normal_map = numbers.values().any(|&number| self.materials.have_normal_maps[number]);
        let tangents = (has_normal_map && mesh.normals().is_some()).then(|| tangents(mesh)).flatten();
        let name = nodes.first().map(|node| node.0).filter(|name| !name.is_empty());
        for (object, primitives) in
            primitives::objects(mesh, name, tangents.as_ref(), &numbers, &mut self.binary)
        {
            for (name, node) in nodes {
                let mut node = node.clone();
                (node["name"], node["mesh"]) =
                    (json!(if name.is_empty() { object } else { name }), json!(self.meshes.count));
                self.nodes.push(node);
            }
            self.meshes.push(format_args!(
                r#"{{"name":{},"primitives":[{}]}}"#,
                json!(object),
                primitives.text
            ));
        }
        Ok(())
    }
}

/// For faces that have none, since glTF's own default is one-sided metal.
fn plain_material(mesh: &Mesh) -> Material {
    let mut material = Material::new("plain");
    (material.diffuse, material.two_sided) =
        (mesh.colors().map(|_| [1.0; 3]), Some(!is_closed(mesh.topology())));
    material
}

fn write(
    assembly: &Assembly,
    tangents: &dyn Fn(&Mesh) -> Option<Attribute<4>>,
    out: &mut dyn Write,
) -> Result<Vec<Loss>, Error> {
    let (mut document, mut names, mut losses) =
        (Document::default(), assembly.names().into_iter(), Vec::new());
    for Prototype { mesh, instances, .. } in &assembly.prototypes {
        let mut nodes = Vec::new();
        for (instance, name) in instances.iter().zip(&mut names) {
            match node(instance.to_world(mesh))? {
                Some(node) => nodes.push((name, node)),
                None => {
                    let mut alone = Assembly::default();
                    alone.prototypes.push(Prototype::new(mesh.clone(), vec![instance.clone()]));
                    let sheared = alone.merged().map_err(std::io::Error::other)?;
                    document.add(
                        &sheared,
                        &Vec::from_iter(
                            node(Instance::default().to_world(&sheared))?.map(|node| (name, node)),
                        ),
                        tangents,
                    )?;
                }
            }
        }
        if !nodes.is_empty() {
            document.add(mesh, &nodes, tangents)?;
        }
        losses = if losses.is_empty() { loss::of(mesh, &[Loss::Tags]) } else { losses };
    }
    let Document { mut binary, materials, meshes, nodes } = document;
    if meshes.count == 0 {
        return Err(Error::Empty { format: "GLB", needs: "a face, a line or a point" });
    }
    let images = materials
        .images
        .into_iter()
        .map(|(file, kind)| json!({ "bufferView": binary.file(file), "mimeType": kind }));
    let lists: [(&str, List); 11] = [
        ("images", images.collect()),
        ("extensionsUsed", materials.extensions.into_iter().map(Value::from).collect()),
        ("scenes", List::from_iter([json!({ "nodes": Value::from_iter(0..nodes.count) })])),
        ("nodes", nodes),
        ("meshes", meshes),
        ("materials", materials.materials),
        ("textures", materials.textures),
        ("samplers", materials.samplers),
        ("accessors", std::mem::take(&mut binary.accessors)),
        ("bufferViews", std::mem::take(&mut binary.views)),
        ("buffers", List::from_iter([json!({ "byteLength": binary.length })])),
    ];
    let mut pieces = vec![r#"{"asset":{"version":"2.0","generator":"Planish"},"scene":0"#];
    // glTF forbids an empty list.
    lists
        .iter()
        .filter(|list| list.1.count > 0)
        .for_each(|(name, list)| pieces.extend([",\"", name, "\":[", &list.text, "]"]));
    binary.write(&[&pieces[..], &["}"]].concat(), out)?;
    Ok([losses, materials.losses].concat())
}

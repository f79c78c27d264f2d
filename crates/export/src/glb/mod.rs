//! Binary glTF 2.0: the tree of nodes, a mesh for each object, and in that a primitive for each material.

mod arrays;
mod binary;
mod list;
mod material;
mod primitives;
mod tree;

use std::io::Write;

use planish_mesh::{Asset, Attribute, Material, Mesh, Node, Prototype, is_closed};
use serde::Serialize;
use serde_json::{Value, json};

use self::binary::Binary;
use self::list::List;
use self::material::Materials;
use self::tree::{Entry, Place, Tree};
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
pub fn glb_label_bytes(cages: &Asset, texture: Option<&planish_mesh::Texture>) -> u64 {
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

/// Writes GLB with attributes, lines, points, materials and embedded textures.
///
/// Each mesh is written once, and stands at each of its nodes. Nothing is turned or scaled, and a far-off origin
/// goes in the nodes' translation. `tangents` is asked about each mesh that has a normal map.
pub fn write_glb(
    asset: &Asset,
    tangents: impl Fn(&Mesh) -> Option<Attribute<4>>,
    mut out: impl Write,
) -> Result<Vec<Loss>, Error> {
    write(asset, &tangents, &mut out)
}

struct Document {
    binary: Binary,
    materials: Materials,
    meshes: List,
    tree: Tree,
}

#[derive(Serialize)]
struct MeshEntry<'a> {
    name: &'a str,
    primitives: List,
}

/// The JSON of the file. glTF forbids an empty list.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Root {
    asset: Value,
    scene: usize,
    #[serde(skip_serializing_if = "List::is_empty")]
    images: List,
    #[serde(skip_serializing_if = "List::is_empty")]
    extensions_used: List,
    scenes: [Value; 1],
    nodes: Vec<Entry>,
    meshes: List,
    materials: List,
    #[serde(skip_serializing_if = "List::is_empty")]
    textures: List,
    #[serde(skip_serializing_if = "List::is_empty")]
    samplers: List,
    accessors: List,
    buffer_views: List,
    buffers: [Value; 1],
}

impl Document {
    /// Adds a mesh at some places, each with its name if it has one.
    fn add(
        &mut self,
        mesh: &Mesh,
        nodes: &[(&str, Place)],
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
            let number = self.meshes.push(MeshEntry { name: object, primitives });
            for &(name, place) in nodes {
                self.tree.add(place, if name.is_empty() { object } else { name }, number);
            }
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
    asset: &Asset,
    tangents: &dyn Fn(&Mesh) -> Option<Attribute<4>>,
    out: &mut dyn Write,
) -> Result<Vec<Loss>, Error> {
    let mut document = Document {
        binary: Binary::default(),
        materials: Materials::default(),
        meshes: List::default(),
        tree: Tree::new(asset),
    };
    let mut losses = Vec::new();
    for Prototype { mesh, instances, .. } in &asset.prototypes {
        let mut places = Vec::new();
        for node in instances {
            if let Some(place) = document.tree.place(node, mesh)? {
                places.push((node.name(), place));
                continue;
            }
            let mut alone = Asset::default();
            alone.prototypes.push(Prototype::new(mesh.clone(), vec![node.clone()]));
            let sheared = alone.merged().map_err(std::io::Error::other)?;
            let place = document.tree.place(&Node::default(), &sheared)?.ok_or(Error::Transform)?;
            document.add(&sheared, &[(node.name(), place)], tangents)?;
        }
        if !places.is_empty() {
            document.add(mesh, &places, tangents)?;
        }
        let lacks_place =
            mesh.attributes().iter().any(|(kind, values)| !kind.is_common() && !arrays::holds(kind, values));
        for loss in loss::of(mesh, &[Loss::Tags]).into_iter().chain(lacks_place.then_some(Loss::Attributes)) {
            if !losses.contains(&loss) {
                losses.push(loss);
            }
        }
    }
    let Document { mut binary, materials, meshes, tree } = document;
    if meshes.is_empty() {
        return Err(Error::Empty { format: "GLB", needs: "a face, a line or a point" });
    }
    let images = materials
        .images
        .into_iter()
        .map(|(file, kind)| json!({ "bufferView": binary.file(file), "mimeType": kind }));
    let root = Root {
        asset: json!({ "version": "2.0", "generator": "Planish" }),
        scene: 0,
        images: images.collect(),
        extensions_used: materials.extensions.into_iter().collect(),
        scenes: [json!({ "nodes": tree.roots })],
        nodes: tree.entries,
        meshes,
        materials: materials.materials,
        textures: materials.textures,
        samplers: materials.samplers,
        accessors: std::mem::take(&mut binary.accessors),
        buffer_views: std::mem::take(&mut binary.views),
        buffers: [json!({ "byteLength": binary.length })],
    };
    binary.write(serde_json::to_vec(&root).map_err(std::io::Error::from)?, out)?;
    Ok([losses, materials.losses].concat())
}

//! Binary glTF 2.0: the tree of nodes, a mesh for each object, and in that a primitive for each material.

mod arrays;
mod binary;
mod coding;
mod details;
mod list;
mod material;
mod primitives;
mod rig;
mod tree;
mod unchanged;

use std::io::Write;

use planish_mesh::{Asset, Attribute, Material, Mesh, Node, Prototype, Role, Visibility, is_closed};
use serde::Serialize;
use serde_json::{Value, json};

use self::binary::{Accessor, Binary, MESHOPT, ViewEntry};
use self::details::LIGHTS;
use self::list::List;
use self::material::{Materials, VARIANTS};
use self::primitives::Primitives;
use self::rig::Skins;
use self::tree::{Entry, Place, Tree};
use crate::error::{check_finite, check_limit};
use crate::{Error, Loss, loss};

/// The largest GLB file: its length is 32 bits.
pub const MAX_GLB_BYTES: u64 = u32::MAX as u64;

/// The most that [`write_glb`] holds at once for one mesh.
pub fn glb_bytes(mesh: &planish_mesh::Counts, packing: Packing) -> u64 {
    /// Its vertex buffer, and the file's copy of that.
    const PER_CORNER: u64 = 24;
    /// The same where vertices are repeated at seams.
    const PER_SEAMED_CORNER: u64 = 36;
    /// Positions, UVs and colours come to no more than this. What a mesh has beyond it is a rig, or attributes of its own.
    const PLAIN_PER_CORNER: u64 = 16;
    /// Morph targets get normals, and both are copied for the vertex buffer and for the file.
    const COPIES_OF_OTHERS: u64 = 5;
    /// They are copied into the order of their triangles, and then into views that grow.
    const COPIES_TO_COMPRESS: u64 = 3;
    let copies = COPIES_OF_OTHERS + if packing == Packing::Compressed { COPIES_TO_COMPRESS } else { 0 };
    let others = mesh.bytes.saturating_sub(mesh.corners.saturating_mul(PLAIN_PER_CORNER));
    let per_corner = if mesh.has_seams { PER_SEAMED_CORNER } else { PER_CORNER };
    let plain =
        mesh.corners.saturating_mul(per_corner).saturating_add(planish_mesh::VertexBuffer::split_bytes(mesh));
    plain.saturating_add(others.saturating_mul(copies))
}

/// What [`write_glb`] takes for names, materials and images, however fine the meshes are. `texture` is one that they
/// will get besides.
pub fn glb_label_bytes(cages: &Asset, texture: Option<&planish_mesh::Texture>) -> u64 {
    /// With the mesh and the node that it has if it is an object of its own.
    const PRIMITIVE: u64 = 2900;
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
    cages.each_once(of_mesh)
        + cages.total(|_| NODE)
        + NODE * cages.markers.len() as u64
        + crate::Needs::total(&images, 1)
}

/// How a file's arrays are laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Packing {
    /// Vertices and triangles keep their order.
    #[default]
    AsGiven,
    /// Triangles are put in an order that suits a GPU's cache of vertices, where that takes little time.
    ForCache,
    /// Numbers are rounded, and all is put in order and packed with meshopt.
    Compressed,
}

/// Writes GLB with attributes, lines, points, materials, embedded textures, cameras, lights and rigs.
///
/// Each mesh is written once, and stands at each of its nodes. One that has a rig must be [in its bind
/// pose](Asset::in_bind_pose). Nothing is turned or scaled, and a far-off origin goes in the nodes' translation.
/// `tangents` is asked about each mesh that has a normal map.
pub fn write_glb(
    asset: &Asset,
    packing: Packing,
    tangents: impl Fn(&Mesh) -> Option<Attribute<4>>,
    mut out: impl Write + Send,
) -> Result<Vec<Loss>, Error> {
    write(asset, packing, &tangents, &mut out)
}

struct Document<'a> {
    packing: Packing,
    tangents: &'a dyn Fn(&Mesh) -> Option<Attribute<4>>,
    binary: Binary,
    materials: Materials,
    meshes: List,
    skins: Skins,
    tree: Tree,
    losses: Vec<Loss>,
}

#[derive(Serialize)]
struct MeshEntry<'a> {
    name: &'a str,
    primitives: List,
    #[serde(skip_serializing_if = "<[f32]>::is_empty")]
    weights: &'a [f32],
    #[serde(skip_serializing_if = "Option::is_none")]
    extras: Option<&'a Value>,
}

/// The JSON of the file. glTF forbids an empty list.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Root {
    asset: Value,
    scene: usize,
    scenes: [Value; 1],
    nodes: Vec<Entry>,
    accessors: Vec<Accessor>,
    buffer_views: Vec<ViewEntry>,
    #[serde(skip_serializing_if = "serde_json::Map::is_empty")]
    extensions: serde_json::Map<String, Value>,
    #[serde(flatten)]
    lists: std::collections::BTreeMap<&'static str, List>,
}

impl Document<'_> {
    fn lose(&mut self, loss: Loss) {
        if !self.losses.contains(&loss) {
            self.losses.push(loss);
        }
    }

    fn add_prototype(&mut self, prototype: &Prototype) -> Result<(), Error> {
        let mesh = &prototype.mesh;
        let mut places = Vec::new();
        for node in &prototype.instances {
            // Where a skinned mesh's node stands counts for nothing.
            let anywhere = prototype.skin.as_ref().map(|_| Place::Under(None, Default::default()));
            if let Some(place) = self.tree.place(node, mesh)?.or(anywhere) {
                places.push((node, place));
                continue;
            }
            self.tree.has_lost_motion |= mesh.can_bend();
            let mut alone = Asset::default();
            alone.prototypes.push(Prototype::new(mesh.clone(), vec![node.clone()]));
            let sheared = Prototype::new(alone.merged().map_err(std::io::Error::other)?, Vec::new());
            let place = self.tree.place(&Node::default(), &sheared.mesh)?.ok_or(Error::Transform)?;
            self.add_mesh(&sheared, &[(&Node::new(None, node.name(), Default::default()), place)])?;
        }
        if !places.is_empty() {
            self.add_mesh(prototype, &places)?;
        }
        let lacks_place =
            mesh.attributes().iter().any(|(kind, values)| !kind.is_common() && !arrays::holds(kind, values));
        for loss in loss::of(mesh, &[Loss::Tags]).into_iter().chain(lacks_place.then_some(Loss::Attributes)) {
            self.lose(loss);
        }
        Ok(())
    }

    /// Adds a mesh at the places of some nodes.
    fn add_mesh(&mut self, prototype: &Prototype, nodes: &[(&Node, Place)]) -> Result<(), Error> {
        let mesh = &prototype.mesh;
        check_finite(mesh)?;
        let least_bytes =
            self.binary.length + 12 * mesh.positions().len() + 6 * mesh.topology().triangle_count();
        check_limit("GLB", "bytes", least_bytes as u64, MAX_GLB_BYTES)?;

        let uv_sets = arrays::uv_sets(mesh);
        let mut looks = rustc_hash::FxHashMap::default();
        for used in mesh.labels().map(|labels| labels.material).chain(mesh.is_cloud().then_some(None)) {
            looks.entry(used).or_insert_with(|| match used {
                Some(used) => self.materials.look(&mesh.materials()[used as usize], &uv_sets),
                None => self.materials.look(&plain_material(mesh), &[]),
            });
        }
        let needs_tangents = looks.values().any(|look| look.needs_tangents) && mesh.normals().is_some();
        let tangents = needs_tangents.then(|| (self.tangents)(mesh)).flatten();

        let mut skin = None;
        if let Some(source) = &prototype.skin {
            check_limit("GLB", "joints", source.joints.len() as u64, u16::MAX.into())?;
            let joints = source.joints.iter().map(|joint| self.tree.entry_of(joint).ok_or(Error::Sheared));
            skin = Some(self.skins.number(source, joints.collect::<Result<_, _>>()?, mesh, &mut self.binary));
        }
        let weights = prototype.target_weights(&Default::default());
        let extras = mesh_extras(prototype);
        let name = nodes.first().map(|(node, _)| node.name()).filter(|name| !name.is_empty());
        let mut primitives = Primitives { looks: &looks, packing: self.packing, binary: &mut self.binary };
        for (object, primitives) in primitives.objects(mesh, name, tangents.as_ref()) {
            let name = prototype.name.as_deref().unwrap_or(object);
            let number =
                self.meshes.push(MeshEntry { name, primitives, weights: &weights, extras: extras.as_ref() });
            for &(node, place) in nodes {
                self.tree.add(
                    place,
                    node,
                    if node.name().is_empty() { object } else { node.name() },
                    number,
                    skin,
                );
            }
        }
        Ok(())
    }

    fn root(mut self, asset: &Asset) -> Result<(Root, Binary, Vec<Loss>), Error> {
        let top = |joint: &Node| joint.lineage().last().map(Node::id);
        let mut skins = asset.prototypes.iter().flat_map(|prototype| &prototype.skin);
        if skins.any(|skin| skin.joints.iter().any(|joint| top(joint) != top(&skin.joints[0]))) {
            self.tree.join_roots();
        }
        if self.tree.has_lost_motion {
            self.lose(Loss::Motion);
        }
        let Self { mut binary, materials, meshes, skins, tree, losses, .. } = self;
        let animations = rig::animations(&asset.clips, &tree.tracks, &mut binary);
        let images = materials
            .images
            .into_iter()
            .map(|(file, kind)| json!({ "bufferView": binary.file(file), "mimeType": kind }));
        let images = images.collect();
        let (buffer_views, buffers) = binary.finish()?;

        let mut required = materials.required;
        if binary.is_compressed {
            required.extend([MESHOPT, "KHR_mesh_quantization"].map(str::to_owned));
        }
        let mut extensions = serde_json::Map::new();
        for (name, key, list) in
            [(LIGHTS, "lights", tree.lights.list), (VARIANTS, "variants", materials.variants.list)]
        {
            extensions.extend((!list.is_empty()).then(|| (name.to_owned(), json!({ key: list }))));
        }
        let mut used = materials.extensions;
        used.extend(required.iter().chain(extensions.keys()).cloned());

        let lists = [
            ("animations", animations),
            ("buffers", buffers),
            ("cameras", tree.cameras.list),
            ("extensionsRequired", required.into_iter().collect()),
            ("extensionsUsed", used.into_iter().collect()),
            ("images", images),
            ("materials", materials.materials),
            ("meshes", meshes),
            ("samplers", materials.samplers.list),
            ("skins", skins.list),
            ("textures", materials.textures.list),
        ];
        let mut root = Root {
            asset: json!({ "version": "2.0", "generator": "Planish" }),
            scene: 0,
            scenes: [json!({ "nodes": tree.roots })],
            nodes: tree.entries,
            accessors: std::mem::take(&mut binary.accessors),
            buffer_views,
            extensions,
            lists: lists.into_iter().filter(|(_, list)| !list.is_empty()).collect(),
        };
        if let Some(line) = &asset.copyright {
            root.asset["copyright"] = json!(line);
        }
        if let Some(extras) = details::extras(asset.extras.as_deref()) {
            root.scenes[0]["extras"] = extras;
        }
        Ok((root, binary, [losses, materials.losses].concat()))
    }
}

/// A mesh's own, with the names of its morph targets where exporters have agreed to put them.
fn mesh_extras(prototype: &Prototype) -> Option<Value> {
    let extras = details::extras(prototype.extras.as_deref());
    let names: Vec<&str> = prototype.mesh.morph_targets().map(|(name, _)| name).collect();
    if names.is_empty() {
        return extras;
    }
    let mut extras = extras.filter(Value::is_object).unwrap_or(json!({}));
    extras["targetNames"] = json!(names);
    Some(extras)
}

/// For faces that have none, since glTF's own default is one-sided metal.
fn plain_material(mesh: &Mesh) -> Material {
    let mut material = Material::new("plain");
    material.diffuse = mesh.colors().map(|_| [1.0; 3]);
    material.two_sided = Some(!is_closed(mesh.topology()));
    material.alpha = mesh
        .attributes()
        .iter()
        .any(|(kind, _)| kind.role == Role::Opacity)
        .then_some(planish_mesh::Alpha::Blend);
    material
}

fn write(
    asset: &Asset,
    packing: Packing,
    tangents: &dyn Fn(&Mesh) -> Option<Attribute<4>>,
    out: &mut (dyn Write + Send),
) -> Result<Vec<Loss>, Error> {
    let mut document = Document {
        packing,
        tangents,
        binary: Binary::new(packing == Packing::Compressed),
        materials: Materials::default(),
        meshes: List::default(),
        skins: Skins::default(),
        tree: Tree::new(asset),
        losses: Vec::new(),
    };
    for prototype in &asset.prototypes {
        document.add_prototype(prototype)?;
    }
    if document.meshes.is_empty() {
        return Err(Error::Empty { format: "GLB", needs: "a face, a line or a point" });
    }
    for marker in asset.markers.iter().filter(|marker| marker.visibility() == Visibility::Shown) {
        document.tree.entry_of(marker);
    }
    let (root, binary, losses) = document.root(asset)?;
    binary.write(serde_json::to_vec(&root).map_err(std::io::Error::from)?, out)?;
    Ok(losses)
}

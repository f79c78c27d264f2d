//! USD: cages with their creases and rules, their instances, their materials and their rigs.

mod array;
mod binary;
mod clock;
mod details;
mod elements;
mod layer;
mod material;
mod mesh;
mod skeleton;
mod specs;
mod text;
mod tree;

use std::io::{self, BufWriter, Cursor, Write};
use std::path::Path;

use openusd::sdf::{ListOp, Reference, Specifier, Value};
use openusd::usdz;
use planish_mesh::{Asset, Axis, CreaseMethod, Prototype};

use self::binary::write_binary;
use self::clock::Clock;
use self::details::add_extras;
use self::elements::Strands;
use self::layer::{Layer, token};
use self::material::Materials;
use self::mesh::add_mesh;
use self::skeleton::Skeletons;
use self::text::write_text;
use self::tree::{ROOT, Tree, name_of};
use crate::error::{check_finite, check_limit};
use crate::{Error, Loss, loss};

/// The form of a USD file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UsdForm<'a> {
    /// `.usda`, which will lie in this folder and name its textures from there.
    Text(&'a Path),
    /// `.usdc`, likewise.
    Binary(&'a Path),
    /// `.usdz`, which holds its textures.
    Archive,
}

/// The most that [`write_usd`] holds at once for one mesh.
pub fn usd_bytes(mesh: &planish_mesh::Counts, is_text: bool) -> u64 {
    const PER_CORNER: u64 = 24;
    /// The text of one array of points, which is held whole.
    const TEXT_PER_VERTEX: u64 = 80;
    // The layer has a copy of the arrays, and its encoding takes several more.
    let arrays = mesh.corners.saturating_mul(PER_CORNER).saturating_add(mesh.bytes.saturating_mul(4));
    arrays.saturating_add(if is_text { mesh.vertices.saturating_mul(TEXT_PER_VERTEX) } else { 0 })
}

/// What [`write_usd`] takes for names, materials and images, however fine the meshes are. `texture` is one that they
/// will get besides.
pub fn usd_label_bytes(cages: &Asset, texture: Option<&planish_mesh::Texture>, is_archive: bool) -> u64 {
    const SUBSET: u64 = 16_000;
    const MATERIAL: u64 = 25_000;
    /// A point of a line, with its colour, as text.
    const ON_STRAND: u64 = 200;
    const INSTANCE: u64 = 6200;
    /// Each property of a prim has the whole path to it, or in text is indented as far.
    const COPIES_OF_PATH: u64 = 110;
    let path_bytes =
        |node: &planish_mesh::Node| node.lineage().map(|step| step.name().len() as u64 + 4).sum::<u64>();
    let paths: u64 = cages.instances().map(|(_, node)| node).chain(&cages.markers).map(path_bytes).sum();
    let of_mesh = |mesh: &planish_mesh::Mesh| {
        let on_strands: usize = mesh.elements().iter().map(|element| element.vertices.len()).sum();
        let strands = mesh.elements().len().min(2 * mesh.materials().len() + 2);
        SUBSET * (mesh.parts().len() + strands) as u64
            + MATERIAL * mesh.materials().len() as u64
            + ON_STRAND * on_strands as u64
    };
    let materials = cages.prototypes.iter().flat_map(|cage| cage.mesh.materials());
    let textures = materials.flat_map(|material| material.textures.values()).chain(texture);
    let mut seen = std::collections::HashSet::new();
    let images: Vec<_> =
        textures.filter(|texture| seen.insert(&texture.path)).map(crate::Needs::of).collect();
    cages.each_once(of_mesh)
        + cages.total(|_| INSTANCE)
        + INSTANCE * cages.markers.len() as u64
        + COPIES_OF_PATH * paths
        + crate::Needs::total(&images, if is_archive { 3 } else { 0 })
}

/// Writes a USD stage. A mesh that has several instances is written once, and they refer to it.
///
/// It states that Y is up unless the asset says Z, and metres unless it has a unit. A mesh that has a rig must be
/// [in its bind pose](Asset::in_bind_pose).
pub fn write_usd(asset: &Asset, form: UsdForm, mut out: impl Write) -> Result<Vec<Loss>, Error> {
    write(asset, form, &mut out)
}

fn write(asset: &Asset, form: UsdForm, out: &mut dyn Write) -> Result<Vec<Loss>, Error> {
    let asset = &asset.clone().with_hidden_included();
    if asset.vertex_count() == 0 {
        return Err(Error::Empty { format: "USD", needs: "a vertex" });
    }
    let mut layer = Layer::new(matches!(form, UsdForm::Text(_)));
    layer.set("/", "defaultPrim", token(ROOT));
    layer.set("/", "metersPerUnit", asset.meters_per_unit.unwrap_or(1.0));
    layer.set("/", "upAxis", token(if asset.up == Some(Axis::Z) { "Z" } else { "Y" }));
    let can_bend = asset.prototypes.iter().any(|prototype| prototype.mesh.can_bend());
    let root = layer.prim("/", ROOT, if can_bend { "SkelRoot" } else { "Xform" });
    add_extras(&mut layer, &root, "planish:assetExtras", asset.extras.as_deref());
    if let Some(line) = asset.copyright.as_ref().map(|line| layer.text(line)) {
        layer.custom(&root, "string", "planish:copyright", line);
    }
    let clock = Clock::new(asset);
    clock.describe(asset, &mut layer, &root);
    let mut tree = Tree::new(asset, &root, &clock);
    let mut skeletons = Skeletons::new(asset);
    let mut class = None;
    let mut losses = Vec::new();
    let folder = if let UsdForm::Text(folder) | UsdForm::Binary(folder) = form { Some(folder) } else { None };
    let mut materials = Materials::new(&root, folder);
    for prototype @ Prototype { mesh, instances, is_polygonal, extras, .. } in &asset.prototypes {
        let topology = mesh.topology();
        check_finite(mesh)?;
        check_limit(
            "USD",
            "corners",
            topology.indices().len().max(topology.vertex_count()) as u64,
            i32::MAX as u64,
        )?;
        let is_chaikin = mesh.rules().crease_method == CreaseMethod::Chaikin
            && !is_polygonal
            && !topology.creases().is_empty();
        let has_faces = topology.face_count() > 0;
        let lost = loss::of(mesh, if has_faces { &[] } else { &[Loss::Uvs, Loss::Attributes] })
            .into_iter()
            .chain(
                mesh.attributes()
                    .iter()
                    .any(|(kind, values)| values.width() > 4 && !kind.role.is_of_rig())
                    .then_some(Loss::Attributes),
            )
            .chain(is_chaikin.then_some(Loss::Chaikin));
        losses.extend(Vec::from_iter(lost.filter(|loss| !losses.contains(loss))));
        let strands = Strands::of(mesh);
        let Some(first) = instances.first().filter(|_| has_faces || !strands.is_empty()) else { continue };
        if instances.len() == 1 || mesh.can_bend() {
            for instance in instances.iter().filter(|_| has_faces) {
                let prim = tree.add(&mut layer, instance, mesh, "Mesh");
                add_mesh(&mut layer, &prim, mesh, *is_polygonal, &mut materials);
                add_extras(&mut layer, &prim, "planish:meshExtras", extras.as_deref());
                if mesh.can_bend() {
                    skeletons.bind(&mut layer, &mut tree, &prim, prototype, instance);
                }
            }
            for (instance, strands) in
                instances.iter().flat_map(|node| strands.iter().map(move |some| (node, some)))
            {
                let prim = tree.add(&mut layer, instance, mesh, strands.kind());
                strands.add(&mut layer, &prim, mesh, &mut materials);
            }
            continue;
        }
        // What is under a class is not drawn where it stands.
        let class = class.get_or_insert_with(|| layer.prim(&root, "Prototypes", "Scope"));
        layer.set(class, "specifier", Specifier::Class);
        let shared = layer.prim(class, name_of(first), "Xform");
        if has_faces {
            let prim = layer.prim(&shared, "mesh", "Mesh");
            add_extras(&mut layer, &prim, "planish:meshExtras", extras.as_deref());
            add_mesh(&mut layer, &prim, mesh, *is_polygonal, &mut materials);
        }
        for strands in &strands {
            let prim = layer.prim(&shared, "strands", strands.kind());
            strands.add(&mut layer, &prim, mesh, &mut materials);
        }
        for instance in instances {
            let prim = tree.add(&mut layer, instance, mesh, "Xform");
            let reference = Reference { prim_path: shared.as_str().into(), ..Reference::default() };
            layer.set(&prim, "instanceable", true);
            layer.set(&prim, "references", Value::ReferenceListOp(ListOp::prepended([reference])));
        }
    }
    for marker in asset.markers.iter().filter(|marker| !skeletons.has(marker)) {
        tree.add_marker(&mut layer, marker);
    }
    skeletons.finish(&mut layer, &clock, asset.clips.first().map_or("Animation", |clip| &clip.name));

    let data = layer.finish();
    let mut out = BufWriter::new(out);
    match form {
        UsdForm::Text(_) => write_text(&data, &mut out)?,
        UsdForm::Binary(_) => write_binary(data, &mut out)?,
        UsdForm::Archive => {
            let mut archive = usdz::ArchiveWriter::new(Cursor::new(Vec::new()));
            let mut layer = Vec::new();
            write_binary(data, &mut layer)?;
            let files = materials.packed.iter().map(|(name, bytes)| (name.as_str(), &bytes[..]));
            [("model.usdc", &layer[..])]
                .into_iter()
                .chain(files)
                .try_for_each(|(name, bytes)| archive.add_layer(name, bytes))
                .map_err(io::Error::other)?;
            out.write_all(archive.finish().map_err(io::Error::other)?.get_ref())?;
        }
    }
    out.flush()?;
    Ok([losses, materials.losses].concat())
}

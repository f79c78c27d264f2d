//! USD: cages with their creases and rules, their instances and their materials.

mod bytes;
mod layer;
mod material;
mod mesh;
mod specs;

use std::io::{self, BufWriter, Cursor, Write};
use std::path::Path;

use glam::{DAffine3, DMat4};
use openusd::gf::Matrix4d;
use openusd::sdf::{ListOp, Reference, Specifier, Value};
use openusd::usdz;
use planish_mesh::{Assembly, Axis, CreaseMethod, Instance, Mesh, Prototype, Visibility};

use self::bytes::{binary, write_text};
use self::layer::{Layer, token};
use self::material::Materials;
use self::mesh::add_mesh;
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
    // The layer has a copy of the arrays, and its encoding takes several more.
    let copies = if is_text { 5 } else { 4 };
    mesh.corners.saturating_mul(PER_CORNER).saturating_add(mesh.bytes.saturating_mul(copies))
}

/// What [`write_usd`] takes for names, materials and images, however fine the meshes are. `texture` is one that they
/// will get besides.
pub fn usd_label_bytes(cages: &Assembly, texture: Option<&planish_mesh::Texture>, is_archive: bool) -> u64 {
    const SUBSET: u64 = 16_000;
    const MATERIAL: u64 = 25_000;
    const INSTANCE: u64 = 6200;
    let of_mesh = |mesh: &planish_mesh::Mesh| {
        SUBSET * mesh.labels().count() as u64 + MATERIAL * mesh.materials().len() as u64
    };
    let materials = cages.prototypes.iter().flat_map(|cage| cage.mesh.materials());
    let textures = materials.flat_map(|material| material.textures.values()).chain(texture);
    let mut seen = std::collections::HashSet::new();
    let images: Vec<_> =
        textures.filter(|texture| seen.insert(&texture.path)).map(crate::Needs::of).collect();
    cages.each_once(of_mesh)
        + cages.total(|_| INSTANCE)
        + crate::Needs::total(&images, if is_archive { 3 } else { 0 })
}

/// Writes a USD stage. A mesh that has several instances is written once, and they refer to it.
///
/// It states that Y is up unless the assembly says Z, and metres unless it has a unit.
pub fn write_usd(assembly: &Assembly, form: UsdForm, mut out: impl Write) -> Result<Vec<Loss>, Error> {
    write(assembly, form, &mut out)
}

fn place(layer: &mut Layer, prim: &str, instance: &Instance, mesh: &Mesh) {
    match instance.visibility {
        Visibility::Shown => {}
        Visibility::Hidden => drop(layer.attribute(prim, "token", "visibility", token("invisible"))),
        Visibility::Guide => drop(layer.attribute(prim, "uniform token", "purpose", token("guide"))),
        Visibility::Proxy => drop(layer.attribute(prim, "uniform token", "purpose", token("proxy"))),
    }
    let matrix = instance.to_world(mesh);
    if matrix != DAffine3::IDENTITY {
        layer.attribute(prim, "matrix4d", "xformOp:transform", Matrix4d(DMat4::from(matrix).to_cols_array()));
        layer.attribute(
            prim,
            "uniform token[]",
            "xformOpOrder",
            Value::TokenVec(vec!["xformOp:transform".into()]),
        );
    }
}

fn write(assembly: &Assembly, form: UsdForm, out: &mut dyn Write) -> Result<Vec<Loss>, Error> {
    let assembly = &assembly.clone().with_hidden_included();
    if assembly.total(|mesh| mesh.topology().face_count() as u64) == 0 {
        return Err(Error::Empty { format: "USD", needs: "a face" });
    }
    let mut layer = Layer::new(matches!(form, UsdForm::Text(_)));
    layer.set("/", "defaultPrim", token("Model"));
    layer.set("/", "metersPerUnit", assembly.meters_per_unit.unwrap_or(1.0));
    layer.set("/", "upAxis", token(if assembly.up == Some(Axis::Z) { "Z" } else { "Y" }));
    let (root, mut class, mut losses) = (layer.prim("/", "Model", "Xform"), None, Vec::new());
    let folder = if let UsdForm::Text(folder) | UsdForm::Binary(folder) = form { Some(folder) } else { None };
    let (mut materials, mut names) = (Materials::new(&root, folder), assembly.names().into_iter());
    for Prototype { mesh, instances, is_polygonal, .. } in &assembly.prototypes {
        let (topology, names) = (
            mesh.topology(),
            Vec::from_iter(
                names.by_ref().take(instances.len()).map(|name| if name.is_empty() { "mesh" } else { name }),
            ),
        );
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
        let own = loss::of(mesh, &[Loss::Elements])
            .into_iter()
            .chain(mesh.is_cloud().then_some(Loss::Elements))
            .chain(is_chaikin.then_some(Loss::Chaikin));
        losses.extend(Vec::from_iter(own.filter(|loss| !losses.contains(loss))));
        let (Some(first), 1..) = (instances.first(), topology.face_count()) else { continue };
        if instances.len() == 1 {
            let prim = layer.prim(&root, names[0], "Mesh");
            place(&mut layer, &prim, first, mesh);
            add_mesh(&mut layer, &prim, mesh, *is_polygonal, &mut materials);
            continue;
        }
        // What is under a class is not drawn where it stands.
        let class = class.get_or_insert_with(|| layer.prim(&root, "Prototypes", "Scope"));
        layer.set(class, "specifier", Specifier::Class);
        let shared = layer.prim(class, names[0], "Xform");
        let prim = layer.prim(&shared, "mesh", "Mesh");
        add_mesh(&mut layer, &prim, mesh, *is_polygonal, &mut materials);
        for (instance, name) in instances.iter().zip(names) {
            let (prim, reference) = (
                layer.prim(&root, name, "Xform"),
                Reference { prim_path: shared.as_str().into(), ..Reference::default() },
            );
            layer.set(&prim, "instanceable", true);
            layer.set(&prim, "references", Value::ReferenceListOp(ListOp::prepended([reference])));
            place(&mut layer, &prim, instance, mesh);
        }
    }
    let (data, mut out) = (layer.finish(), BufWriter::new(out));
    match form {
        UsdForm::Text(_) => write_text(&data, &mut out)?,
        UsdForm::Binary(_) => out.write_all(&binary(&data)?)?,
        UsdForm::Archive => {
            let (mut archive, layer) = (usdz::ArchiveWriter::new(Cursor::new(Vec::new())), binary(&data)?);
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

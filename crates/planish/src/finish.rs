//! What a smooth mesh needs before it is written: normals, a size, an up axis.

use std::path::Path;

use glam::{DAffine3, DVec3, Vec3};
use planish_mesh::{
    Asset, Axis, Blend, Code, Error, Material, Mesh, Problem, Prototype, Role, Texture, TextureSlot,
};
use planish_normals::Source;

use crate::journal::{Journal, Stage};
use crate::options::{Format, Normals};

/// A mesh with the normals that are asked for. `file` is what a warning is about.
pub fn with_normals(
    mesh: &Mesh,
    normals: &Normals,
    file: &Path,
    journal: &mut Journal,
) -> Result<Mesh, Problem> {
    if normals.source == Source::None {
        return Ok(mesh.clone().with_only(|kind| kind.blend != Blend::Never));
    }
    if normals.source.falls_back(mesh) {
        let cause = if mesh.topology().is_refined() {
            "its normals do not fit a subdivided mesh"
        } else {
            "it has no normals"
        };
        journal.warn(
            Problem::new(Code::NormalsGenerated, format!("{cause}, so they were generated")).in_file(file),
        );
    }
    let lit = journal.time(Stage::Normals, || normals.source.apply(mesh, &normals.generating()))?;
    // What a rig has of normals fits only those that it came with.
    let is_stale = mesh.can_bend() && lit.normals() != mesh.normals();
    Ok(lit.with_only(|kind| !(is_stale && matches!(kind.role, Role::MorphNormal | Role::PosedNormal))))
}

/// Whether a cage that is written unsmoothed has just the normals that it came with, if any. GLB always gets some.
pub(crate) fn keeps_normals(cage: &Mesh, format: Format, normals: &Normals) -> bool {
    normals.is_content_with_any() && format != Format::Glb && !cage.topology().is_refined()
}

/// Gives an image to the faces whose material names none.
pub(crate) fn with_texture(
    mesh: &Mesh,
    image: &Path,
    file: &Path,
    journal: &mut Journal,
) -> Result<Mesh, Problem> {
    let texture = Texture::new(image);
    if !texture.is_present() {
        return Err(
            Problem::new(Code::BadTexture, "cannot read this texture: there is no such file").in_file(image)
        );
    }
    if mesh.uvs().is_none() {
        journal.warn(Problem::new(Code::NoUvs, "it has no UVs, so the texture is not used").in_file(file));
        return Ok(mesh.clone());
    }
    let mut materials = mesh.materials().to_vec();
    let mut parts = mesh.parts().to_vec();
    if parts.iter().any(|part| part.labels.material.is_none()) {
        for part in &mut parts {
            part.labels.material.get_or_insert(materials.len() as u32);
        }
        materials.push(Material::new(image.file_stem().unwrap_or_default().to_string_lossy()));
    }
    for material in &mut materials {
        material.textures.entry(TextureSlot::Diffuse).or_insert(texture.clone());
    }
    Ok(mesh.clone().with_materials(materials)?.with_parts(parts)?)
}

/// Scales a model about the origin of its file, and turns it from one up axis to another. The meshes take that, and
/// their nodes stay as plain as they were.
pub(crate) fn transform(model: &mut Asset, scale: f64, [from, to]: [Axis; 2]) -> Result<(), Problem> {
    model.up = Some(to);
    if scale == 1.0 && from == to {
        return Ok(());
    }
    let turn = from.turn_onto(to);
    // Adding zero turns a negative zero into a plain one.
    let moved = |point: [f32; 3], scale: f64| {
        (turn * Vec3::from(point).as_dvec3() * scale + 0.0).as_vec3().to_array()
    };
    for Prototype { mesh, .. } in &mut model.prototypes {
        let old = mesh.positions();
        let positions =
            planish_parallel::filled(old.len(), |vertex| moved(old[vertex], scale)).map_err(Error::from)?;
        let vectors = mesh.attributes().iter().filter_map(|(kind, values)| {
            let scale = if kind.role == Role::Morph { scale } else { 1.0 };
            let turns = matches!(kind.role, Role::Normal | Role::Morph | Role::MorphNormal);
            Some((
                kind.clone(),
                values.of_width().filter(|_| turns)?.map(|vector| moved(vector, scale)).into(),
            ))
        });
        let vectors: Vec<_> = vectors.collect();
        let origin = turn * DVec3::from(mesh.origin()) * scale + 0.0;
        *mesh = mesh.clone().with_positions(positions)?.with_attributes(vectors)?.with_origin(origin.into());
        if mesh.first_non_finite().is_some() {
            return Err(Problem::new(Code::BadScale, "the scaled model is too large for 32-bit numbers"));
        }
    }
    *model = std::mem::take(model).with_nodes_in_other_axes(turn, scale);
    Ok(())
}

/// Meshes that may be in their bind pose, as they show.
pub(crate) fn at_rest(meshes: &Asset) -> Result<Asset, Problem> {
    Ok(meshes.posed(&planish_mesh::Pose::default())?)
}

/// Moves the middle of a model's bounds to the origin.
pub(crate) fn center(model: &mut Asset) -> Result<(), Problem> {
    let Some([low, high]) = at_rest(model)?.bounds() else { return Ok(()) };
    let middle = DVec3::from(low).midpoint(high.into());
    if model.has_rig()
        || !model.markers.is_empty()
        || model.instances().any(|(_, node)| node.world() != DAffine3::IDENTITY)
    {
        *model = std::mem::take(model).moved(DAffine3::from_translation(-middle));
        return Ok(());
    }
    // Meshes that stand as they are stored go on doing so.
    for Prototype { mesh, .. } in &mut model.prototypes {
        let moved = |vertex| (DVec3::from(mesh.world_position(vertex)) - middle).to_array();
        let points: Vec<[f64; 3]> = (0..mesh.positions().len()).map(moved).collect();
        *mesh = mesh.clone().with_exact_positions(&points)?;
    }
    Ok(())
}

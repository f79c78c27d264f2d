//! Gives a model's cages the chosen rules, creases and places for their vertices.

use glam::Vec3;
use planish_mesh::{
    Asset, Attribute, Blend, Code, Kind, Mesh, NO_INDEX, Problem, Role, Scheme, Values, is_mostly_paired,
    join_quads, join_quads_bytes, part_shells,
};
use planish_subdiv::Sharpen;
use planish_surface::{LimitSurface, surface_bytes};

use crate::advice;
use crate::journal::{Journal, Stage, grouped, rounded_up};
use crate::model::Model;
use crate::options::{Rules, TreatAs, Treatment};

/// Missing a vertex by more than this share of the cage's size is worth a warning.
const VISIBLE_MISS: f32 = 1e-4;

/// What [`prepare`] takes for one cage, with the edges that smoothing it will need.
pub(crate) fn preparing_bytes(cage: &Mesh, rules: &Rules, is_smoothed: bool) -> u64 {
    /// For each corner, to find which UVs are equal.
    const SHARING_UVS: u64 = 16;
    let is_sharpened = rules.sharpen().is_active();
    let mut bytes = cage.label_bytes();
    if is_smoothed || is_sharpened || rules.interpolate {
        bytes += cage.topology().adjacency_bytes();
    }
    if is_sharpened {
        bytes += Sharpen::peak_bytes(cage);
    }
    if rules.treat_as == Some(TreatAs::Cage) {
        bytes += cage.bytes() + join_quads_bytes(cage);
    }
    if cage.uvs().is_some() {
        bytes += SHARING_UVS * cage.topology().indices().len() as u64;
    }
    if rules.interpolate {
        bytes += surface_bytes(cage) + LimitSurface::interpolating_bytes(cage);
    }
    bytes
}

/// A file that gives every corner a UV of its own says nothing of seams, so there equal UVs are one.
fn with_shared_uvs(mesh: Mesh) -> Result<Mesh, Problem> {
    let topology = mesh.topology().clone();
    let shares_none = |kind: &Kind, values: &Values| {
        let mut is_used = vec![false; values.count()];
        let mut indices = values.indices(&topology).iter().filter(|&&index| index != NO_INDEX);
        kind.blend == Blend::AsUvs
            && indices.all(|&index| !std::mem::replace(&mut is_used[index as usize], true))
    };
    Ok(mesh.with_shared_values(shares_none)?)
}

/// A model's cages as they are subdivided. The meshes that are not are marked as polygonal, and those of them that are to
/// lose their facets as finished too.
pub fn prepare(model: &Model, rules: &Rules, journal: &mut Journal) -> Result<Asset, Problem> {
    let mut cages = model.asset.clone();
    // Quads are joined last, so that none is joined across a new crease.
    let mut wants_quads = Vec::new();
    for cage in &mut cages.prototypes {
        let treatment = rules.treatment(cage);
        let is_made_a_cage =
            rules.treat_as == Some(TreatAs::Cage) && rules.scheme.is_none() && cage.is_finished;
        let triangles = if rules.sharpen().is_active() { model.unjoined.undo(&cage.mesh)? } else { None };
        wants_quads.push(triangles.is_some() || is_made_a_cage && is_mostly_paired(&cage.mesh));
        let mesh =
            if is_made_a_cage { part_shells(&cage.mesh)? } else { triangles.unwrap_or(cage.mesh.clone()) };
        cage.is_polygonal = treatment != Treatment::Subdivide;
        cage.is_finished = treatment == Treatment::Unfacet;
        cage.mesh = with_shared_uvs(mesh.with_rules(rules.over(cage.mesh.rules())))?;
    }
    if rules.sharpen().is_active() {
        sharpen(model, &mut cages, &rules.sharpen(), journal)?;
    }
    for (cage, _) in cages.prototypes.iter_mut().zip(wants_quads).filter(|(_, wants_quads)| *wants_quads) {
        cage.mesh = join_quads(&cage.mesh)?;
    }
    if rules.interpolate {
        interpolate(model, &mut cages, journal)?;
    }
    // A frozen mesh's bind pose has done its work.
    for cage in cages.prototypes.iter_mut().filter(|cage| !cage.mesh.can_bend()) {
        cage.mesh = cage.mesh.clone().with_only(|kind| !kind.role.is_of_rig());
    }
    Ok(cages)
}

fn sharpen(model: &Model, cages: &mut Asset, rule: &Sharpen, journal: &mut Journal) -> Result<(), Problem> {
    let mut chosen = 0;
    let mut candidates = 0;
    for cage in cages.prototypes.iter_mut().filter(|cage| cage.is_finished || !cage.is_polygonal) {
        // Creases are those of the bind pose, or they would come and go as it moves.
        let bound = cage.mesh.in_bind_pose()?;
        let sharpened = journal.time(Stage::Subdivide, || rule.apply(&bound))?;
        chosen += sharpened.chosen as u64;
        candidates += sharpened.candidates as u64;
        cage.mesh = cage.mesh.clone().with_topology(sharpened.mesh.topology().clone())?;
    }
    let said = format!("creased {} of {} edges", grouped(chosen), grouped(candidates));
    if chosen == 0 {
        let message = format!("{said}, so the surface is as it would be without sharpening");
        journal.warn(Problem::new(Code::SharpenedNone, message).in_file(&model.path));
    } else if chosen == candidates {
        let message = format!("{said}, so no edge is left smooth");
        journal.warn(Problem::new(Code::SharpenedAll, message).in_file(&model.path));
    } else {
        journal.note(&model.path, said);
    }
    Ok(())
}

fn interpolate(model: &Model, cages: &mut Asset, journal: &mut Journal) -> Result<(), Problem> {
    let mut worst_miss = 0f64;
    for cage in cages.prototypes.iter_mut().filter(|cage| !cage.is_polygonal) {
        let surface = journal.time(Stage::Subdivide, || LimitSurface::new(&cage.mesh))?;
        let (positions, miss) = journal.time(Stage::Subdivide, || surface.interpolating())?;
        // That is linear, so offsets and other poses go the same way.
        let mut moved = Vec::new();
        for (kind, values) in cage
            .mesh
            .attributes()
            .iter()
            .filter(|(kind, _)| cage.mesh.can_bend() && matches!(kind.role, Role::Morph | Role::Posed))
        {
            let step = |points: &Attribute<3>| {
                surface
                    .with_positions(points.values().to_vec())?
                    .interpolating()
                    .map(|(points, _)| Attribute::per_vertex(points))
            };
            moved.push((kind.clone(), journal.time(Stage::Subdivide, || values.by_slices(step))?));
        }
        let [low, high] = cage.mesh.bounds().unwrap_or_default().map(Vec3::from);
        if miss > VISIBLE_MISS * low.distance(high) {
            worst_miss = worst_miss.max(f64::from(miss) * cage.stretch());
        }
        cage.mesh = cage
            .mesh
            .clone()
            .with_positions(positions)?
            .with_attributes(moved)?
            .with_only(|kind| kind.blend != Blend::Never);
    }
    if worst_miss > 0.0 {
        let message = format!(
            "no surface passes through all its vertices; the closest misses one by {}",
            rounded_up(worst_miss)
        );
        journal.warn(Problem::new(Code::NotInterpolated, message).in_file(&model.path));
    }
    Ok(())
}

fn say_what_was_chosen(model: &Model, cages: &Asset, journal: &mut Journal) {
    let has_finished = cages.prototypes.iter().any(|cage| cage.is_finished);
    let has_cages = cages.prototypes.iter().any(|cage| !cage.is_polygonal);
    let note = if has_finished && has_cages {
        "its meshes of triangles are taken for finished surfaces, and the others for cages; --as cage or --as surface takes all for one"
    } else if has_finished {
        "taken for a finished surface, so only its facets go; --as cage subdivides it"
    } else if has_cages && model.stamp.is_some() {
        "taken for a cage; --as surface keeps its size, flat faces and hard edges"
    } else {
        return;
    };
    journal.note(&model.path, note);
}

/// Says what a model's prepared cages were taken for, and what will keep them from smoothing as expected.
pub fn advise(model: &Model, cages: &Asset, rules: &Rules, journal: &mut Journal) {
    if rules.treat_as.unwrap_or(TreatAs::Auto) == TreatAs::Auto && rules.scheme.is_none() {
        say_what_was_chosen(model, cages, journal);
    }
    // A finished model is closed on its way, and has no need of quads.
    let mut cages = cages.clone();
    cages.prototypes.retain(|cage| !cage.is_finished);
    let cages = &cages;
    let meshes = |is_polygonal: bool| {
        cages.prototypes.iter().filter(move |cage| cage.is_polygonal == is_polygonal).map(|cage| &cage.mesh)
    };
    let left = meshes(true).filter(|mesh| mesh.topology().face_count() > 0).count() as u64;
    if left == 1 {
        let note =
            "a mesh has no subdivision scheme, and is left as it is; --scheme catmull-clark smooths it";
        journal.note(&model.path, note);
    } else if left > 1 {
        let note = "meshes have no subdivision scheme, and are left as they are; --scheme catmull-clark smooths them";
        journal.note(&model.path, format!("{} {note}", grouped(left)));
    }

    let wanting_quads = meshes(false).filter(|mesh| mesh.rules().scheme == Scheme::CatmullClark);
    let largest = wanting_quads.max_by_key(|mesh| mesh.topology().face_count());
    if !model.reading.quads && largest.is_some_and(is_mostly_paired) {
        journal.note(
            &model.path,
            "most of its faces are halves of quads; --quads joins them, and they smooth better",
        );
    }

    let warning = match advice::closing_distance(cages).filter(|_| left == 0) {
        Some(distance) => Some(Problem::new(
            Code::SplitVertices,
            format!(
                "it is open only because positions differ by rounding, so the surface will come apart there; --weld-distance {distance} closes it"
            ),
        )),
        None => advice::split_vertices(cages),
    };
    journal.warnings.extend(warning.map(|problem| problem.in_file(&model.path)));
}

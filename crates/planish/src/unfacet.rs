//! Finished models: which meshes are, and how they go to a level.

use glam::Vec3;
use planish_mesh::{Asset, Counts, Mesh, Problem, Prototype, close_gaps, part_shells, weld_bytes};
use planish_unfacet::{BYTES_PER_TRIANGLE, Shape, Target};

use crate::budget::Budget;
use crate::output::Output;

/// Whether a mesh is only triangles, and its file says nothing of subdividing it.
pub(crate) fn looks_finished(prototype: &Prototype) -> bool {
    let topology = prototype.mesh.topology();
    let has_only_triangles = topology.face_count() > 0 && topology.face_count() == topology.triangle_count();
    let has_rules = prototype.level > 0 || prototype.mesh.rules() != planish_mesh::Rules::default();
    has_only_triangles && !topology.has_tags() && (prototype.is_polygonal || !has_rules)
}

/// A finished model with each of its shells as one piece.
pub(crate) fn as_shells(model: &Mesh) -> Result<Mesh, Problem> {
    Ok(part_shells(&close_gaps(model)?)?)
}

pub(crate) fn shape_of(model: &Mesh) -> Result<Shape, Problem> {
    Ok(Shape::new(&as_shells(model)?)?)
}

/// What [`shape_of`] takes.
pub(crate) fn shape_bytes(model: &Mesh) -> u64 {
    Shape::peak_bytes(model).max(2 * model.bytes() + weld_bytes(model)) + 2 * model.label_bytes()
}

/// Loose faces get them when they are joined.
fn may_have_color_seams(mesh: &Mesh) -> bool {
    let is_loose = mesh.positions().len() > mesh.topology().triangle_count();
    mesh.corner_colors().is_some() || mesh.colors().is_some() && is_loose
}

/// What each triangle that comes from a mesh takes for a rig, for seams of colours, and for attributes that are not common.
pub(crate) fn further_bytes(mesh: &Mesh) -> u64 {
    /// Each number is made, kept, and copied for a file. A triangle has half a vertex.
    const PER_NUMBER: usize = 3 * size_of::<f32>() / 2;
    /// Each corner may have a colour of its own, and in a file a vertex of its own too.
    const COLOR_SEAMS: u64 = 200;
    let further = mesh.attributes().iter().filter(|(kind, _)| !kind.is_common());
    let for_colors = if may_have_color_seams(mesh) { COLOR_SEAMS } else { 0 };
    for_colors + further.map(|(_, values)| (PER_NUMBER * values.width()) as u64).sum::<u64>()
}

fn most_triangles(model: &Mesh, level: u32) -> u64 {
    (model.topology().triangle_count() as u64).saturating_mul(4u64.saturating_pow(level))
}

/// The most that taking a finished model to a level takes.
pub fn unfaceting_bytes(model: &Mesh, level: u32) -> u64 {
    if level == 0 {
        return 0;
    }
    most_triangles(model, level).saturating_mul(BYTES_PER_TRIANGLE).saturating_add(shape_bytes(model))
}

/// What a mesh of so many triangles takes, from its making to its file. It has `copies` in one merged mesh.
fn mesh_bytes(model: &Mesh, triangles: u64, copies: u64, output: Option<&Output>) -> u64 {
    /// The indices of its positions, normals and UVs, and half a vertex.
    const KEPT: u64 = 52;
    let triangles = triangles.min(1 << 40);
    let counts = Counts {
        vertices: triangles / 2,
        corners: 3 * triangles,
        bytes: (KEPT + further_bytes(model) / 3).saturating_mul(triangles),
        has_seams: true,
        is_flat: false,
    };
    let merged = Asset::merged_copy_bytes(counts.bytes, model).saturating_mul(copies);
    // A file may need a copy that is parted at those.
    let parted = if may_have_color_seams(model) { counts.bytes } else { 0 };
    let used =
        merged.saturating_add(parted).saturating_add(output.map_or(0, |output| output.mesh_bytes(&counts)));
    used.saturating_add(counts.bytes).max(BYTES_PER_TRIANGLE * triangles)
}

/// Takes the finished ones among some prepared meshes to a level, if all of them fit.
pub(crate) fn unfacet(
    meshes: &mut Asset,
    level: u32,
    budget: &Budget,
    output: Option<&Output>,
) -> Result<(), Problem> {
    let is_merged =
        !output.is_some_and(|output| output.format.has_instances()) && meshes.sole_mesh().is_none();
    let mut models: Vec<&mut Prototype> =
        meshes.prototypes.iter_mut().filter(|model| model.is_finished).collect();
    let for_shapes: u64 = models.iter().map(|model| shape_bytes(&model.mesh)).sum();
    let bytes_with = |triangles: &dyn Fn(usize) -> u64| {
        let of_model = |(number, model): (usize, &&mut Prototype)| {
            let copies = if is_merged { model.instances.len() as u64 } else { 0 };
            mesh_bytes(&model.mesh, triangles(number), copies, output)
        };
        let bytes = models.iter().enumerate().map(of_model).fold(for_shapes, u64::saturating_add);
        bytes.saturating_add(planish_parallel::buffer_bytes(bytes))
    };
    let job = format!("level {level}");
    // Until the shapes are known, every edge may be curved.
    if !budget.has(for_shapes) {
        budget.check(&job, bytes_with(&|number| most_triangles(&models[number].mesh, level)))?;
    }
    let shapes = models.iter().map(|model| shape_of(&model.mesh)).collect::<Result<Vec<_>, _>>()?;
    let bytes_at = |level: u32| bytes_with(&|number| shapes[number].about_triangles(Target::Level(level)));
    if !shapes.is_empty() && !budget.has(bytes_at(level)) {
        let lower = (1..level).rev().find(|&lower| budget.has(bytes_at(lower))).unwrap_or(0);
        return Err(budget.refusal(&job, bytes_at(level), &format!("level {lower} fits, or ")));
    }
    for (model, shape) in models.iter_mut().zip(shapes) {
        model.mesh = shape.at_level(level)?;
    }
    Ok(())
}

/// A finished model's shape as triangles so fine that they can stand for it in measuring.
pub(crate) fn finely(model: &Mesh, budget: &Budget) -> Result<Mesh, Problem> {
    /// As a share of its diagonal.
    const TOLERANCE: f32 = 1e-4;
    let [low, high] = model.bounds().unwrap_or_default().map(Vec3::from);
    let target = Target::Within { tolerance: TOLERANCE * low.distance(high), max_edge: None };
    budget.check("its surface", shape_bytes(model))?;
    let shape = shape_of(model)?;
    budget.check("its surface", shape_bytes(model) + BYTES_PER_TRIANGLE * shape.about_triangles(target))?;
    let mesh = shape.mesh(target)?;
    budget.check("its surface", mesh.bytes() + planish_surface::surface_bytes(&mesh))?;
    Ok(mesh)
}

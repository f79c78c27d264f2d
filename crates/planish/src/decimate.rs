//! Meets a budget of fewer triangles than a model has faces for, by collapsing edges with `meshopt`.

use planish_fit::Wedges;
use planish_mesh::{Asset, Blend, Code, Mesh, Problem};

use crate::borders::shared_sides;
use crate::budget::Budget;
use crate::reference::greatest_distance;
use crate::unfacet::{shape_bytes, shape_of};

/// No mesh is asked for fewer triangles than a tetrahedron has.
const FEWEST: usize = 4;

/// What decimating a mesh takes.
pub(crate) fn decimating_bytes(mesh: &Mesh) -> u64 {
    2 * mesh.bytes() + shape_bytes(mesh)
}

/// Each mesh that has faces, by its number.
fn wedges_of(meshes: &Asset) -> Vec<(usize, Wedges)> {
    let meshes = meshes.prototypes.iter().map(|prototype| &prototype.mesh).enumerate();
    meshes
        .filter(|(_, mesh)| mesh.topology().face_count() > 0)
        .map(|(number, mesh)| (number, Wedges::new(mesh)))
        .collect()
}

/// Wedges that keep the seams of colours and the borders between meshes, if those alone take at most so many triangles.
fn careful_wedges(
    meshes: &Asset,
    most: u64,
    budget: &Budget,
) -> Result<Option<Vec<(usize, Wedges)>>, Problem> {
    let shared = shared_sides(meshes, budget)?;
    if shared.is_empty() && meshes.prototypes.iter().all(|model| model.mesh.corner_colors().is_none()) {
        return Ok(None);
    }
    let mut is_locked =
        Vec::from_iter(meshes.prototypes.iter().map(|model| vec![false; model.mesh.positions().len()]));
    for side in shared.iter().flatten() {
        let topology = meshes.prototypes[side.prototype].mesh.topology();
        for corner in [side.corner, topology.layout().next(side.corner)] {
            is_locked[side.prototype][topology.indices()[corner] as usize] = true;
        }
    }
    let mut all = wedges_of(meshes);
    let mut fewest = 0;
    for (number, wedges) in &mut all {
        let model = &meshes.prototypes[*number];
        wedges.lock(&model.mesh, &is_locked[*number]);
        fewest += (model.instances.len() * wedges.simplified(f32::MAX, FEWEST).len()) as u64;
    }
    Ok((fewest <= most).then_some(all))
}

/// Some meshes with at most so many triangles in all, and the furthest that any of their vertices is from those.
/// `size` is their diagonal. Lengths are in the world's unit.
pub(crate) fn decimated(
    meshes: &Asset,
    most: u64,
    size: f64,
    budget: &Budget,
) -> Result<(Asset, f64), Problem> {
    const HALVINGS: usize = 12;
    let mut meshes = meshes.clone();
    for prototype in meshes.prototypes.iter_mut().filter(|model| model.mesh.topology().face_count() > 0) {
        // Normals would hold every edge of a flat-shaded model in place. They are found again.
        prototype.mesh = prototype.mesh.without_holes()?.with_only(|kind| kind.blend != Blend::Never);
    }
    // At least half of the budget must be left for the shape.
    let wedges = careful_wedges(&meshes, most / 2, budget)?.unwrap_or_else(|| {
        for prototype in &mut meshes.prototypes {
            prototype.mesh = prototype.mesh.clone().without_color_seams();
        }
        wedges_of(&meshes)
    });
    // One mesh stops at its count. Several share one error, which is searched for.
    let is_alone = wedges.len() == 1;
    let at = |error: f64| -> Result<(u64, Vec<_>), Problem> {
        let mut count = 0;
        let mut all = Vec::new();
        for (number, wedges) in &wedges {
            let prototype = &meshes.prototypes[*number];
            let copies = prototype.instances.len() as u64;
            let least = if is_alone { (most / copies.max(1)) as usize } else { 0 };
            let triangles = wedges.simplified((error / prototype.stretch()) as f32, least.max(FEWEST));
            count += copies * triangles.len() as u64;
            all.push(triangles);
        }
        Ok((count, all))
    };
    let (fewest, mut best) = at(size)?;
    if fewest > most || fewest == 0 {
        let fewest = if fewest == 0 { meshes.triangle_count() } else { fewest };
        let message = format!(
            "the coarsest mesh has {} triangles; --triangles {fewest} would do",
            crate::grouped(fewest)
        );
        return Err(Problem::new(Code::TooFew, message));
    }
    let mut too_fine = 1e-7 * size;
    let mut enough = size;
    for _ in 0..if is_alone { 0 } else { HALVINGS } {
        let error = (too_fine * enough).sqrt();
        let (count, all) = at(error)?;
        if count > most {
            too_fine = error;
        } else {
            enough = error;
            best = all;
        }
    }

    let mut greatest = 0f64;
    for ((number, wedges), triangles) in wedges.iter().zip(best) {
        let prototype = &mut meshes.prototypes[*number];
        let mesh = prototype.mesh.with_triangles(triangles)?.without_unused_vertices()?;
        if mesh.topology().face_count() > 0 {
            greatest =
                greatest.max(f64::from(greatest_distance(wedges.positions(), &mesh)?) * prototype.stretch());
        }
        prototype.mesh = shape_of(&mesh)?.at_level(0)?;
        prototype.is_polygonal = true;
    }
    Ok((meshes, greatest))
}

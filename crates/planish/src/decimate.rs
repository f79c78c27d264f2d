//! Meets a budget of fewer triangles than a model has faces for, by collapsing edges with `meshopt`.

use planish_fit::Wedges;
use planish_mesh::{Asset, Blend, Code, Mesh, Problem};

use crate::reference::greatest_distance;
use crate::unfacet::{shape_bytes, shape_of};

/// What decimating a mesh takes.
pub(crate) fn decimating_bytes(mesh: &Mesh) -> u64 {
    2 * mesh.bytes() + shape_bytes(mesh)
}

/// Some meshes with at most so many triangles in all, and the furthest that any of their vertices is from those.
/// `size` is their diagonal. Lengths are in the world's unit.
pub(crate) fn decimated(meshes: &Asset, most: u64, size: f64) -> Result<(Asset, f64), Problem> {
    /// No mesh is asked for fewer than a tetrahedron has.
    const FEWEST: usize = 4;
    const HALVINGS: usize = 12;
    let mut meshes = meshes.clone();
    let mut wedges = Vec::new();
    for (number, prototype) in meshes
        .prototypes
        .iter_mut()
        .enumerate()
        .filter(|(_, prototype)| prototype.mesh.topology().face_count() > 0)
    {
        // Normals would hold every edge of a flat-shaded model in place, as would a colour for each face. Normals are found again.
        prototype.mesh = prototype
            .mesh
            .without_holes()?
            .without_color_seams()
            .with_only(|kind| kind.blend != Blend::Never);
        wedges.push((number, Wedges::new(&prototype.mesh)));
    }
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

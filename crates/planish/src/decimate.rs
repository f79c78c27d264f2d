//! Meets a budget of fewer triangles than a model has faces for, by collapsing edges with `meshopt`.

use meshopt::{SimplifyOptions, VertexDataAdapter};
use planish_mesh::{Asset, Blend, Code, Mesh, Problem};
use rustc_hash::FxHashMap;

use crate::reference::greatest_distance;
use crate::unfacet::{shape_bytes, shape_of};

/// What decimating a mesh takes.
pub(crate) fn decimating_bytes(mesh: &Mesh) -> u64 {
    2 * mesh.bytes() + shape_bytes(mesh)
}

/// A mesh as `meshopt` wants it: a vertex is repeated at each seam, and at each border of its parts.
struct Wedges {
    positions: Vec<[f32; 3]>,
    /// One of the mesh's corners at each.
    corners: Vec<u32>,
    indices: Vec<u32>,
}

impl Wedges {
    fn new(mesh: &Mesh) -> Self {
        let topology = mesh.topology();
        // Each attribute in turn parts the corners that it tells apart.
        let mut kinds = topology.indices().to_vec();
        let mut part_by = |other: &dyn Fn(usize) -> u32| {
            let mut numbers = FxHashMap::default();
            for (corner, kind) in kinds.iter_mut().enumerate() {
                let count = numbers.len() as u32;
                *kind = *numbers.entry((*kind, other(corner))).or_insert(count);
            }
        };
        let part = |corner: usize| {
            mesh.parts().partition_point(|part| part.faces.end <= topology.layout().face_of(corner))
        };
        part_by(&|corner| part(corner) as u32);
        for (_, values) in mesh.attributes().iter().filter(|(_, values)| !values.is_per_vertex()) {
            let shared = values.shared(topology);
            part_by(&|corner| shared.indices(topology)[corner]);
        }
        let mut corners = Vec::new();
        for (&kind, corner) in kinds.iter().zip(0..) {
            if kind as usize == corners.len() {
                corners.push(corner);
            }
        }
        let position = |&corner: &u32| mesh.positions()[topology.indices()[corner as usize] as usize];
        let indices = mesh.triangles().as_flattened().iter().map(|&corner| kinds[corner as usize]).collect();
        Self { positions: corners.iter().map(position).collect(), corners, indices }
    }

    /// Triangles of the mesh's corners, as few as are within an error, but no fewer than `least`.
    fn simplified(&self, error: f32, least: usize) -> Result<Vec<[u32; 3]>, Problem> {
        let vertices =
            VertexDataAdapter::new(bytemuck::cast_slice(&self.positions), size_of::<[f32; 3]>(), 0)
                .map_err(|error| Problem::new(Code::Internal, error))?;
        let indices = meshopt::simplify(
            &self.indices,
            &vertices,
            3 * least,
            error,
            SimplifyOptions::ErrorAbsolute,
            None,
        );
        Ok(indices
            .as_chunks()
            .0
            .iter()
            .map(|triangle| triangle.map(|wedge| self.corners[wedge as usize]))
            .collect())
    }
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
        // Normals would hold every edge of a flat-shaded model in place. They are found again afterwards.
        prototype.mesh = prototype.mesh.without_holes()?.with_only(|kind| kind.blend != Blend::Never);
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
            let triangles = wedges.simplified((error / prototype.stretch()) as f32, least.max(FEWEST))?;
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
                greatest.max(f64::from(greatest_distance(&wedges.positions, &mesh)?) * prototype.stretch());
        }
        prototype.mesh = shape_of(&mesh)?.at_level(0)?;
        prototype.is_polygonal = true;
    }
    Ok((meshes, greatest))
}

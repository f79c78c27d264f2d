//! A mesh's area and volume, and whether it is closed. None of them needs its adjacency.

use glam::{DMat3, DVec3, Vec3};

use crate::polygon::vector_area;
use crate::{Mesh, Topology};
use planish_parallel::gathered;

/// A sum for each run of faces, worked out on all threads.
fn by_runs<T: Send + Copy>(topology: &Topology, sum: impl Fn(std::ops::Range<usize>) -> T + Sync) -> Vec<T> {
    const JOB: usize = 1 << 14;
    let count = topology.face_count();
    gathered((0..count).step_by(JOB), |first, sums| sums.push(sum(first..count.min(first + JOB))))
}

/// The area and the signed volume of a mesh after a linear map. A mirror leaves the volume's sign.
pub fn area_and_volume(mesh: &Mesh, linear: DMat3) -> [f64; 2] {
    let topology = mesh.topology();
    let point = |vertex: &u32| Vec3::from(mesh.positions()[*vertex as usize]).as_dvec3();
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = linear;
    let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let add = |[area, volume]: [f64; 2], face: &[u32]| {
        let vector = vector_area(mesh.positions(), face);
        let centre = face.iter().map(point).sum::<DVec3>() / face.len() as f64;
        [area + (cofactors * vector).length(), volume + centre.dot(vector)]
    };
    let sums = by_runs(topology, |faces| faces.map(|face| topology.face(face)).fold([0.0; 2], add));
    let [area, thrice_volume] =
        sums.into_iter().fold([0.0; 2], |sum, of_run| [sum[0] + of_run[0], sum[1] + of_run[1]]);
    [area, linear.determinant().abs() * thrice_volume / 3.0]
}

/// A number for a side that is the negative of that for its reverse, and otherwise as good as random.
#[inline]
pub fn signed_hash(from: u32, to: u32) -> u64 {
    let mixed = |vertex: u32| {
        let bits = (u64::from(vertex) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        bits ^ bits >> 29
    };
    mixed(from).wrapping_mul(to.into()).wrapping_sub(mixed(to).wrapping_mul(from.into()))
}

/// Whether there are faces, and each side has another that runs against it, so that their hashes cancel.
pub fn is_closed(topology: &Topology) -> bool {
    let add = |sum: u64, face: &[u32]| {
        let closing = signed_hash(face[face.len() - 1], face[0]).wrapping_add(sum);
        face.windows(2).fold(closing, |sum, side| sum.wrapping_add(signed_hash(side[0], side[1])))
    };
    if let Some(side) = topology.grid_side().filter(|_| topology.face_count() > 0) {
        // The sides inside a grid cancel.
        let border = |quads: &[[u32; 4]]| {
            let sides = (0..side)
                .flat_map(|k| [(k, 0), (k * side + side - 1, 1), (side * (side - 1) + k, 2), (k * side, 3)]);
            sides
                .map(|(quad, from)| signed_hash(quads[quad][from], quads[quad][(from + 1) % 4]))
                .fold(0, u64::wrapping_add)
        };
        return topology.indices().as_chunks().0.chunks(side * side).map(border).fold(0, u64::wrapping_add)
            == 0;
    }
    let sums = by_runs(topology, |faces| faces.map(|face| topology.face(face)).fold(0, add));
    !sums.is_empty() && sums.into_iter().fold(0, u64::wrapping_add) == 0
}

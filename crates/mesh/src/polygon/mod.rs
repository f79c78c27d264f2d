//! The geometry of one face: its area, and its triangles.

mod sweep;

use earcut::Earcut;
use glam::{DVec3, Vec3, Vec3A};

use crate::topology::Topology;

/// Cutting ears gives the better triangles, and forgives more, but its time can grow with the square of the corners.
/// So a sweep takes faces of more than the first of these, and has the last word on those of more than the second.
const MOST_EARS: [usize; 2] = [2048, 8192];

/// Newell's normal, as long as the polygon's area. It does not depend on any triangulation.
pub fn vector_area(positions: &[[f32; 3]], face: &[u32]) -> DVec3 {
    let point = |vertex: u32| Vec3::from(positions[vertex as usize]).as_dvec3();
    let first = point(face[0]);
    face[1..].windows(2).map(|side| (point(side[0]) - first).cross(point(side[1]) - first)).sum::<DVec3>()
        / 2.0
}

/// Whether a quad is cut from its second corner to its fourth, and not from its first to its third.
/// `indices.wgsl` has this rule's twin.
#[inline]
fn is_cut_across([p, q, r, s]: [Vec3A; 4]) -> bool {
    // The halves face opposite ways if the diagonal runs outside, or the quad is folded on it.
    let agreement = |a: Vec3A, b: Vec3A, c: Vec3A, d: Vec3A| (b - a).cross(c - a).dot((c - a).cross(d - a));
    let usual = agreement(p, q, r, s);
    usual < 0.0 && agreement(q, r, s, p) > usual
}

/// Cuts faces into triangles, reusing its memory from one to the next.
#[derive(Default)]
pub struct Triangulator {
    earcut: Earcut<f64>,
    flat: Vec<[f64; 2]>,
    ears: Vec<u32>,
}

impl Triangulator {
    /// The most that one holds while it cuts a topology's faces. That follows the largest of them.
    pub fn peak_bytes(topology: &Topology) -> u64 {
        const PER_CORNER: u64 = 300;
        match topology.layout() {
            crate::Faces::Triangles | crate::Faces::Quads => 0,
            crate::Faces::Mixed { .. } => {
                PER_CORNER * topology.faces().map(<[u32]>::len).max().unwrap_or(0) as u64
            }
        }
    }

    /// Gives `emit` the corners of `n - 2` triangles that cover a face of `n` corners.
    #[inline]
    pub fn split(
        &mut self,
        topology: &Topology,
        positions: &[[f32; 3]],
        face: usize,
        mut emit: impl FnMut([usize; 3]),
    ) {
        let corners = topology.face_corners(face);
        let c = corners.start;
        match topology.indices()[corners] {
            [_, _, _] => emit([c, c + 1, c + 2]),
            [p, q, r, s] => {
                if is_cut_across([p, q, r, s].map(|vertex| positions[vertex as usize].into())) {
                    emit([c + 1, c + 2, c + 3]);
                    emit([c + 1, c + 3, c]);
                } else {
                    emit([c, c + 1, c + 2]);
                    emit([c, c + 2, c + 3]);
                }
            }
            ref polygon => {
                self.cut_ears(positions, polygon);
                self.ears.chunks_exact(3).for_each(|ear| emit([0, 1, 2].map(|k| c + ear[k] as usize)));
            }
        }
    }

    fn cut_ears(&mut self, positions: &[[f32; 3]], polygon: &[u32]) {
        let n = polygon.len();
        self.ears.clear();
        if let Some(normal) = vector_area(positions, polygon).try_normalize() {
            let across = normal.any_orthonormal_vector();
            let up = normal.cross(across);
            let point = |vertex: u32| Vec3::from(positions[vertex as usize]).as_dvec3();
            let offsets = polygon.iter().map(|&vertex| point(vertex) - point(polygon[0]));
            self.flat.clear();
            self.flat.extend(offsets.map(|offset| [offset.dot(across), offset.dot(up)]));
            if !fans_out(&self.flat) {
                let is_done =
                    n > MOST_EARS[0] && (sweep::triangulate(&self.flat, &mut self.ears) || n > MOST_EARS[1]);
                if !is_done {
                    self.earcut.earcut(self.flat.iter().copied(), &[], &mut self.ears);
                }
                // Corners in ascending order go round the way that the polygon does.
                self.ears.chunks_exact_mut(3).for_each(<[u32]>::sort_unstable);
            }
        }
        if self.ears.is_empty() {
            self.ears.extend((1..n as u32 - 1).flat_map(|k| [0, k, k + 1]));
        }
        // Ear cutting skips corners that lie on a straight side. Empty triangles keep the count predictable.
        self.ears.resize(3 * (n - 2), 0);
    }
}

/// Whether a fan from the first corner covers the polygon once. Unlike ear cutting, this takes linear time.
fn fans_out(flat: &[[f64; 2]]) -> bool {
    flat[1..].windows(2).all(|side| side[0][0] * side[1][1] >= side[0][1] * side[1][0])
}

//! The general step: one level of Catmull-Clark on any polygons. This is the plain form of the rules.

use glam::Vec4;
use planish_mesh::Faces;
use planish_parallel::join;

use crate::rules::point::{edge_point, fill_points, load_at, midpoint, move_vertex, smooth_vertex};
use crate::rules::ruled_net::RuledNet;

/// Writes the new vertex, edge and face points, in that order.
pub(crate) fn step<const N: usize>(ruled: &RuledNet, old: &[[f32; N]], new: &mut [[f32; N]]) {
    match &ruled.net.faces {
        // A constant lets the compiler turn each walk round a face into bit arithmetic.
        Faces::Quads => step_over(ruled, || &Faces::Quads, old, new),
        faces @ (Faces::Triangles | Faces::Mixed { .. }) => step_over(ruled, || faces, old, new),
    }
}

fn step_over<'a, const N: usize>(
    ruled: &RuledNet,
    faces: impl Fn() -> &'a Faces + Sync,
    old: &[[f32; N]],
    new: &mut [[f32; N]],
) {
    let (new_vertices, rest) = new.split_at_mut(old.len());
    let (new_edges, new_faces) = rest.split_at_mut(ruled.net.edge_count());
    fill_points(new_faces, |face| face_point(ruled, faces(), old, face));
    let step = Step { ruled, old, new_faces };
    join(
        || fill_points(new_edges, |edge| step.edge(faces(), edge)),
        || fill_points(new_vertices, |vertex| step.vertex(faces(), vertex)),
    );
}

/// The mean of a face's points. `faces` are the net's, here and below.
#[inline(always)]
pub(crate) fn face_point<const N: usize>(
    ruled: &RuledNet,
    faces: &Faces,
    old: &[[f32; N]],
    face: usize,
) -> Vec4 {
    let corners = &ruled.net.indices[faces.corners(face)];
    let sum: Vec4 = corners.iter().map(|&vertex| load_at(old, vertex as usize)).sum();
    sum * (1.0 / corners.len() as f32)
}

/// A step whose face points have been made.
pub(crate) struct Step<'a, const N: usize> {
    pub ruled: &'a RuledNet,
    pub old: &'a [[f32; N]],
    pub new_faces: &'a [[f32; N]],
}

impl<const N: usize> Step<'_, N> {
    #[inline(always)]
    fn at(&self, corner: usize) -> Vec4 {
        load_at(self.old, self.ruled.net.indices[corner] as usize)
    }

    #[inline(always)]
    pub(crate) fn edge(&self, faces: &Faces, edge: usize) -> Vec4 {
        let ruled = self.ruled;
        let corner = ruled.net.adjacency.edges[edge] as usize;
        let twin = ruled.net.adjacency.twins[corner] as usize;
        let middle = midpoint(self.at(corner), self.at(faces.next(corner)));
        let mut pull = ruled.pull(faces, corner);
        if ruled.creases.of(edge) > 0.0 {
            pull *= 1.0 - ruled.creases.weight(edge, 0, 1);
        }
        let beside =
            [load_at(self.new_faces, faces.face_of(corner)), load_at(self.new_faces, faces.face_of(twin))];
        edge_point(middle, beside, pull)
    }

    #[inline(always)]
    pub(crate) fn vertex(&self, faces: &Faces, vertex: usize) -> Vec4 {
        let net = &self.ruled.net;
        let point = load_at(self.old, vertex);
        let neighbor = |spoke: u32| load_at(self.old, net.ends(spoke as usize / 2)[1 - spoke as usize % 2]);
        let ring = net.adjacency.rings.at(vertex);
        let smooth = match ring {
            // Spelled out so that the usual valence compiles with no loop and no division.
            ring @ [_, _, _, _] => self.smooth_vertex(faces, point, ring),
            ring => self.smooth_vertex(faces, point, ring),
        };
        move_vertex(self.ruled.masks.at(vertex, 0), point, neighbor, || smooth)
    }

    #[inline(always)]
    fn smooth_vertex(&self, faces: &Faces, point: Vec4, ring: &[u32]) -> Vec4 {
        let mut sum = Vec4::ZERO;
        for &corner in ring {
            sum += self.at(faces.next(corner as usize))
                + load_at(self.new_faces, faces.face_of(corner as usize));
        }
        smooth_vertex(point, sum, ring.len())
    }
}

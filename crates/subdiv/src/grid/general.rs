//! The general step: one level of Catmull-Clark on any polygons. This is the plain form of the rules.

use glam::Vec4;
use planish_mesh::Faces;
use planish_parallel::{fill, join};

use crate::rules::point::{edge_point, load, midpoint, move_vertex, smooth_vertex, store};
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
    let (indices, adjacency) = (&ruled.net.indices[..], &*ruled.net.adjacency);
    let (new_vertices, rest) = new.split_at_mut(old.len());
    let (new_edges, new_faces) = rest.split_at_mut(ruled.net.edge_count());
    let at = |corner: usize| load(&old[indices[corner] as usize]);

    fill(new_faces, |face| {
        let corners = &indices[faces().corners(face)];
        let sum: Vec4 = corners.iter().map(|&vertex| load(&old[vertex as usize])).sum();
        store(sum * (1.0 / corners.len() as f32))
    });
    let face_point = |corner: usize| load(&new_faces[faces().face_of(corner)]);

    let new_edge = |edge: usize| {
        let corner = adjacency.edges[edge] as usize;
        let middle = midpoint(at(corner), at(faces().next(corner)));
        let twin = adjacency.twins[corner] as usize;
        let mut pull = ruled.pull(faces(), corner);
        if ruled.creases.of(edge) > 0.0 {
            pull *= 1.0 - ruled.creases.weight(edge, 0, 1);
        }
        store(edge_point(middle, [face_point(corner), face_point(twin)], pull))
    };

    let vertex_point = |vertex: usize| {
        let point = load(&old[vertex]);
        let neighbor = |spoke: u32| load(&old[ruled.net.ends(spoke as usize / 2)[1 - spoke as usize % 2]]);
        store(move_vertex(ruled.masks.at(vertex, 0), point, neighbor, || {
            let ring = adjacency.rings.at(vertex);
            let share = |&corner: &u32| at(faces().next(corner as usize)) + face_point(corner as usize);
            smooth_vertex(point, ring.iter().map(share).sum(), ring.len())
        }))
    };
    join(|| fill(new_edges, new_edge), || fill(new_vertices, vertex_point));
}

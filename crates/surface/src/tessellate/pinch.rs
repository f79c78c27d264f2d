//! Where two faces could choose the same diagonal, which would pinch the mesh into an edge of four triangles.

use planish_subdiv::{Endless, Shape};

pub(super) struct Pinches {
    /// For each corner: another face has both its edges.
    pub corners: Vec<bool>,
    /// For each face: it has such a corner, or is a quad whose opposite corners are joined by something else too.
    pub faces: Vec<bool>,
}

impl Pinches {
    pub(super) fn of(rules: &Endless) -> Self {
        const NO_QUAD: usize = usize::MAX;
        let net = rules.net();
        let mut pinches =
            Self { corners: vec![false; net.indices.len()], faces: vec![false; net.face_count()] };
        let mut reached = Vec::new();
        let mut turns = Vec::new();
        for vertex in (0..net.vertex_count()).filter(|_| rules.shape == Shape::Quad) {
            reached.clear();
            turns.clear();
            for corner in net.adjacency.rings.at(vertex).iter().map(|&corner| corner as usize) {
                let next = net.faces.next(corner);
                let previous = net.faces.previous(corner);
                let face = net.faces.face_of(corner);
                reached.extend([next, previous].map(|other| (net.indices[other], NO_QUAD)));
                reached.extend(
                    (rules.domain_count(face) == 1).then(|| (net.indices[net.faces.next(next)], face)),
                );
                let [ahead, behind] = net.spokes_at(corner);
                turns.push(([ahead.min(behind), ahead.max(behind)], corner));
            }
            reached.retain(|far| far.0 as usize >= vertex);
            reached.sort_unstable();
            let twice = reached
                .chunk_by(|a, b| a.0 == b.0)
                .filter(|same| same.len() > 1 || same[0].0 as usize == vertex);
            twice.flatten().filter(|far| far.1 != NO_QUAD).for_each(|far| pinches.faces[far.1] = true);
            turns.sort_unstable();
            let twice = turns.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1);
            twice.flatten().for_each(|turn| {
                pinches.corners[turn.1] = true;
                pinches.faces[net.faces.face_of(turn.1)] = true;
            });
        }
        pinches
    }
}

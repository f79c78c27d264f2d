use planish_mesh::{Adjacency, EdgeKind, Faces};

use crate::topology::net::Net;

/// What lies round a vertex.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Neighborhood {
    /// One closed fan of faces.
    Interior,
    /// One open fan.
    Boundary,
    /// Sheets that meet along one line, which the vertex may slide along.
    Spine,
    /// No faces, or any other non-manifold join.
    Knot,
}

impl Neighborhood {
    #[inline(always)]
    pub(crate) fn of(net: &Net, vertex: usize) -> Self {
        let ring = net.adjacency.rings.at(vertex);
        if is_regular(net, ring) { Self::Interior } else { Self::of_ring(net, ring) }
    }

    fn of_ring(net: &Net, ring: &[u32]) -> Self {
        let kind = |spoke: u32| net.adjacency.kinds[spoke as usize / 2];
        let mut corners = ring.iter().map(|&corner| corner as usize);
        let is_one_fan = |first| net.fan(first, |_| false).count() == ring.len();
        let Some(first) = corners.find(|&corner| kind(net.adjacency.spokes[corner]) != EdgeKind::Interior)
        else {
            let is_closed = |first: usize| kind(net.spokes_at(first)[1]) == EdgeKind::Interior;
            let is_disc = !ring.is_empty() && is_one_fan(ring[0] as usize);
            if is_disc && ring.iter().all(|&corner| is_closed(corner as usize)) {
                return Self::Interior;
            }
            return Self::of_odd_vertex(net, ring);
        };
        let is_manifold = |spoke| matches!(kind(spoke), EdgeKind::Interior | EdgeKind::Boundary);
        if ring.iter().flat_map(|&corner| net.spokes_at(corner as usize)).all(is_manifold)
            && is_one_fan(first)
        {
            return Self::Boundary;
        }
        Self::of_odd_vertex(net, ring)
    }

    fn of_odd_vertex(net: &Net, ring: &[u32]) -> Self {
        let mut spokes: Vec<u32> = ring.iter().flat_map(|&corner| net.spokes_at(corner as usize)).collect();
        spokes.sort_unstable();
        spokes.dedup();
        let edges = spokes.iter().map(|&spoke| spoke as usize / 2);
        let sharp: Vec<usize> =
            edges.filter(|&edge| net.adjacency.kinds[edge] != EdgeKind::Interior).collect();
        let has_boundary = sharp.iter().any(|&edge| net.adjacency.sides(edge).nth(1).is_none());
        if sharp.len() == 2 && !has_boundary && ring.len() > spokes.len() { Self::Spine } else { Self::Knot }
    }
}

/// A shortcut for most of a large cage: four quads, which four turns round the vertex visit once each.
#[inline(always)]
fn is_regular(net: &Net, ring: &[u32]) -> bool {
    let (Faces::Quads, &[first, _, _, _]) = (&net.faces, ring) else { return false };
    let Adjacency { twins, spokes, kinds, .. } = &*net.adjacency;
    let mut corners = [first as usize; 5];
    let mut is_closed = true;
    for turn in 0..4 {
        let side = Faces::Quads.previous(corners[turn]);
        corners[turn + 1] = twins[side] as usize;
        is_closed &= kinds[spokes[side] as usize / 2] == EdgeKind::Interior;
    }
    is_closed && corners[4] == corners[0] && corners[2] != corners[0]
}

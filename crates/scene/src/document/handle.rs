//! The edges and vertices of the open cages, and the loops that they lie in.

use std::collections::HashSet;

use planish::{Site, site};
use planish_mesh::{Mesh, Topology};

use crate::ObjectId;

/// Names an edge or a vertex of an open cage, in all its instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Handle {
    /// The file.
    pub object: ObjectId,
    /// Which of the prototypes in its asset.
    pub cage: usize,
    /// An edge's ends with the lower first, or a vertex twice.
    pub vertices: [u32; 2],
}

impl Handle {
    /// The edge between two vertices, or a vertex if they are the same.
    pub fn new(object: ObjectId, cage: usize, vertices: [u32; 2]) -> Self {
        Self { object, cage, vertices: site(cage, vertices).1 }
    }

    /// Whether it is a vertex, and not an edge.
    pub fn is_vertex(&self) -> bool {
        self.vertices[0] == self.vertices[1]
    }

    pub(crate) fn site(&self) -> Site {
        site(self.cage, self.vertices)
    }
}

/// For each face at a vertex, the vertices before and after it there, and the face's number.
pub(crate) fn wedges(topology: &Topology, vertex: u32) -> Vec<([u32; 2], usize)> {
    let layout = topology.layout();
    let ring = topology.adjacency().map_or(&[][..], |adjacency| adjacency.rings.at(vertex as usize));
    let wedge = |corner: usize| {
        (
            [layout.previous(corner), layout.next(corner)].map(|beside| topology.indices()[beside]),
            layout.face_of(corner),
        )
    };
    ring.iter().map(|&corner| wedge(corner as usize)).collect()
}

/// The vertices that have an edge to one.
pub(crate) fn neighbours(topology: &Topology, vertex: u32) -> HashSet<u32> {
    wedges(topology, vertex).into_iter().flat_map(|wedge| wedge.0).collect()
}

/// Where a loop goes on from a vertex: straight over a regular one, or along a boundary or the rim of an n-gon.
fn onward(topology: &Topology, from: u32, at: u32) -> Option<u32> {
    let wedges = wedges(topology, at);
    let mut ahead = neighbours(topology, at);
    let beside = || wedges.iter().filter(|wedge| wedge.0.contains(&from));
    match (wedges.len(), ahead.len()) {
        (4, 4) | (2, 3) => {
            ahead.retain(|other| beside().all(|wedge| !wedge.0.contains(other)));
            ahead.iter().next().copied().filter(|_| ahead.len() == 1)
        }
        (3, 3) => beside()
            .find(|wedge| topology.face(wedge.1).len() > 4)?
            .0
            .into_iter()
            .find(|&other| other != from),
        _ => None,
    }
}

/// The edges of the loop through an edge, which ends at poles.
pub(crate) fn edge_loop(cage: &Mesh, [a, b]: [u32; 2]) -> HashSet<[u32; 2]> {
    let mut edges = HashSet::from([site(0, [a, b]).1]);
    for [mut from, mut at] in [[a, b], [b, a]].into_iter().filter(|_| a != b) {
        while let Some(next) =
            onward(cage.topology(), from, at).filter(|&next| edges.insert(site(0, [at, next]).1))
        {
            from = at;
            at = next;
        }
    }
    edges
}

#[test]
fn loops_go_round_rims_and_regular_vertices_and_stop_at_poles() {
    let cylinder = planish_cages::cylinder(7);
    assert_eq!(edge_loop(&cylinder, [0, 1]), (0..7).map(|i| site(0, [i, (i + 1) % 7]).1).collect());
    assert_eq!(edge_loop(&cylinder, [0, 7]).len(), 1);
    // A cube's level 1 has loops of eight round its middles, and its own edges in halves between its corners.
    let refined = planish_subdiv::subdivide(&planish_cages::cube(), 1).unwrap();
    for ends in refined.topology().edges().map(|edge| edge.vertices) {
        assert_eq!(edge_loop(&refined, ends).len(), if ends[0].min(ends[1]) < 8 { 2 } else { 8 });
    }
}

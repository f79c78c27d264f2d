//! Faces with explicit edges.
//!
//! Edges are found once, on the cage. Finding them again from refined faces would give other edges on a
//! degenerate cage, so a step hands them on by formula.

use std::sync::Arc;

use planish_mesh::{Adjacency, EdgeKind, Faces, Rings, Topology};
use planish_parallel::{OutOfMemory, filled, join};

/// Faces with explicit edges. A *spoke* is an edge with a direction: twice its number, plus one if reversed.
#[derive(Clone, Debug)]
pub struct Net {
    /// Which corners make each face.
    pub faces: Faces,
    /// The vertex at each corner.
    pub indices: Arc<Vec<u32>>,
    /// The edges. The corner that `edges` names runs along its edge, not against it.
    pub adjacency: Arc<Adjacency>,
}

impl Net {
    pub(crate) fn new(topology: &Topology) -> Result<Self, OutOfMemory> {
        Ok(Self {
            faces: topology.layout().clone(),
            indices: topology.shared_indices().clone(),
            adjacency: topology.adjacency()?.clone(),
        })
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.adjacency.rings.vertex_count()
    }

    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        self.adjacency.edges.len()
    }

    /// The number of faces.
    pub fn face_count(&self) -> usize {
        self.faces.count(self.indices.len())
    }

    /// The vertices that an edge runs from and to.
    #[inline]
    pub fn ends(&self, edge: usize) -> [usize; 2] {
        let corner = self.adjacency.edges[edge] as usize;
        [corner, self.faces.next(corner)].map(|corner| self.indices[corner] as usize)
    }

    /// The two spokes of a corner's face that leave its vertex: ahead, then behind.
    #[inline]
    pub fn spokes_at(&self, corner: usize) -> [u32; 2] {
        [self.adjacency.spokes[corner], self.adjacency.spokes[self.faces.previous(corner)] ^ 1]
    }

    /// The corners met by turning counter-clockwise round a vertex from `first`, as far as an edge that is
    /// not interior, or whose spoke `stops` the turn.
    #[inline]
    pub fn fan(
        &self,
        first: usize,
        stops: impl Fn(u32) -> bool + Clone,
    ) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(first), move |&corner| {
            let next = self.adjacency.across(self.faces.previous(corner))?;
            (next != first && !stops(self.adjacency.spokes[next])).then_some(next)
        })
    }

    /// Parts the corners into fans at the spokes that `stops(corner, spoke)`, and at edges that are not interior.
    /// `visit` gets each fan's first corner, whether it is open, and its corners. Open fans come first.
    pub fn each_fan(&self, stops: impl Fn(usize, u32) -> bool, mut visit: impl FnMut(usize, bool, &[usize])) {
        let opens = |&corner: &usize| {
            self.adjacency.across(corner).is_none() || stops(corner, self.adjacency.spokes[corner])
        };
        let mut is_done = vec![false; self.indices.len()];
        let mut corners = Vec::new();
        for first in (0..self.indices.len()).filter(opens).chain(0..self.indices.len()) {
            if !is_done[first] {
                corners.clear();
                corners.extend(self.fan(first, |spoke| stops(first, spoke)));
                corners.iter().for_each(|&corner| is_done[corner] = true);
                visit(first, opens(&first), &corners);
            }
        }
    }

    /// A number for each corner's fan, and how many there are. A vertex's first fan has the vertex's own number.
    /// `visit` gets each fan's number, its first corner, and whether it is open.
    pub fn number_fans(
        &self,
        stops: impl Fn(usize, u32) -> bool,
        mut visit: impl FnMut(usize, usize, bool),
    ) -> (Vec<u32>, usize) {
        let mut numbers = self.indices.to_vec();
        let mut count = self.vertex_count();
        let mut is_taken = vec![false; count];
        self.each_fan(stops, |first, is_open, corners| {
            let mut number = self.indices[first] as usize;
            if std::mem::replace(&mut is_taken[number], true) {
                number = count;
                count += 1;
                corners.iter().for_each(|&corner| numbers[corner] = number as u32);
            }
            visit(number, first, is_open);
        });
        (numbers, count)
    }

    /// Spokes and edges again, where each side but the first of an edge that `is_parted` is an edge of its own.
    pub fn number_sides(&self, is_parted: impl Fn(usize) -> bool) -> (Vec<u32>, Vec<u32>) {
        let mut spokes = self.adjacency.spokes.clone();
        let mut sides = self.adjacency.edges.clone();
        for corner in (0..self.edge_count())
            .filter(|&edge| is_parted(edge))
            .flat_map(|edge| self.adjacency.sides(edge).skip(1))
        {
            spokes[corner] = 2 * sides.len() as u32;
            sides.push(corner as u32);
        }
        (spokes, sides)
    }

    /// The net after one Catmull-Clark step.
    ///
    /// Its vertices are the old vertices, edges and faces, in that order. Corner `c` becomes quad `c`. Edge
    /// `e` becomes edges `2e` and `2e + 1` with its direction, and after those come the edges from the middle
    /// of each side to the middle of its face.
    pub(crate) fn refined(&self) -> Result<Self, OutOfMemory> {
        let Adjacency { spokes, twins, edges, kinds, .. } = &*self.adjacency;
        let faces = &self.faces;
        let corner_count = self.indices.len();
        let first_edge = self.vertex_count() as u32;
        let first_inner = 2 * self.edge_count();
        let first_face = first_edge + self.edge_count() as u32;
        let per_corner = |quad: &(dyn Fn(usize, usize) -> [u32; 4] + Sync)| {
            filled(corner_count, |corner| quad(corner, faces.previous(corner))).map(Vec::into_flattened)
        };
        let indices = per_corner(&|corner, previous| {
            let middle = |side: usize| first_edge + spokes[side] / 2;
            let face = first_face + faces.face_of(corner) as u32;
            [self.indices[corner], middle(corner), face, middle(previous)]
        })?;
        // The child corners on the first and second half of a side.
        let halves = |side: usize| [4 * side as u32, 4 * faces.next(side) as u32 + 3];
        let link = || -> Result<_, OutOfMemory> {
            let child_spokes = per_corner(&|corner, previous| {
                let half = |spoke: u32, second: u32| 2 * (spoke ^ second) + spoke % 2;
                let inner = |side: usize| 2 * (first_inner + side) as u32;
                [half(spokes[corner], 0), inner(corner), inner(previous) + 1, half(spokes[previous], 1)]
            })?;
            let child_twins = per_corner(&|corner, previous| {
                let twin = |side: usize, second: u32| {
                    let other = twins[side] as usize;
                    halves(other)[((spokes[side] ^ spokes[other]) ^ second) as usize]
                };
                [
                    twin(corner, 0),
                    4 * faces.next(corner) as u32 + 2,
                    4 * previous as u32 + 1,
                    twin(previous, 1),
                ]
            })?;
            let child_edges =
                filled(first_inner + corner_count, |edge| match edge.checked_sub(first_inner) {
                    None => halves(edges[edge / 2] as usize)[edge % 2],
                    Some(side) => 4 * side as u32 + 1,
                })?;
            Ok((child_spokes, child_twins, child_edges))
        };
        let (rings, links) = join(|| Rings::new(first_face as usize + self.face_count(), &indices), link);
        let (spokes, twins, edges) = links?;
        let inner_kinds = std::iter::repeat_n(EdgeKind::Interior, corner_count);
        let kinds = kinds.iter().flat_map(|&kind| [kind; 2]).chain(inner_kinds).collect();
        let adjacency = Arc::new(Adjacency { rings: rings?, spokes, twins, edges, kinds });
        Ok(Self { faces: Faces::Quads, indices: Arc::new(indices), adjacency })
    }
}

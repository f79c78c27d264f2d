//! Who touches whom, by counting sort.
//!
//! Each corner stands for the side of its face that leaves it. Sides between the same two vertices make one
//! edge, except that a self-loop, and a side that its face has had before, is an edge of its own.

mod edge_numbers;
mod rings;
mod twins;

use self::edge_numbers::{Numbered, number_edges};
pub use self::rings::Rings;
pub use self::twins::EdgeKind;
use self::twins::{match_odd_sides, ordinary_twins};
use crate::faces::Faces;
use planish_parallel::{OutOfMemory, join, stage, zeroed};

/// Edges, and the corners round each vertex.
#[derive(Clone, Debug)]
pub struct Adjacency {
    /// The corners at each vertex.
    pub rings: Rings,
    /// For each corner, twice its side's edge, plus one if the side runs against the edge.
    pub spokes: Vec<u32>,
    /// For each corner, the next corner on the same edge, in a circle.
    pub twins: Vec<u32>,
    /// For each edge, its lowest corner, which gives its direction.
    pub edges: Vec<u32>,
    /// For each edge, how its faces meet.
    pub kinds: Vec<EdgeKind>,
}

impl Adjacency {
    /// The most that making one takes for each corner.
    pub const BYTES_PER_CORNER: u64 = 26;

    pub(crate) fn new(vertex_count: usize, indices: &[u32], faces: &Faces) -> Result<Self, OutOfMemory> {
        stage(indices.len(), || Self::on_all_threads(vertex_count, indices, faces))
    }

    fn on_all_threads(vertex_count: usize, indices: &[u32], faces: &Faces) -> Result<Self, OutOfMemory> {
        // Sorting is on one thread, so another finds the memory for what follows.
        let arrays = || Ok::<_, OutOfMemory>((zeroed(indices.len())?, zeroed(indices.len())?));
        let (rings, arrays) = join(|| Rings::new(vertex_count, indices), arrays);
        let rings = rings?;
        let (twins, spokes) = arrays?;
        let mut twins = match faces {
            // A constant lets the compiler turn each walk round a face into bit arithmetic.
            Faces::Quads => ordinary_twins(indices, || &Faces::Quads, &rings, twins),
            Faces::Triangles | Faces::Mixed { .. } => ordinary_twins(indices, || faces, &rings, twins),
        };
        let odd_edges = match_odd_sides(indices, faces, &mut twins);
        let Numbered { spokes, edges, kinds } = number_edges(indices, &mut twins, &odd_edges, spokes)?;
        Ok(Self { rings, spokes, twins, edges, kinds })
    }

    /// The edge of the side that leaves a corner.
    #[inline]
    pub fn edge_of(&self, corner: usize) -> usize {
        self.spokes[corner] as usize / 2
    }

    /// The corner across an interior edge.
    #[inline]
    pub fn across(&self, corner: usize) -> Option<usize> {
        (self.kinds[self.edge_of(corner)] == EdgeKind::Interior).then(|| self.twins[corner] as usize)
    }

    /// The corners whose sides lie on an edge.
    pub fn sides(&self, edge: usize) -> impl Iterator<Item = usize> + Clone {
        let first = self.edges[edge] as usize;
        std::iter::successors(Some(first), move |&corner| {
            Some(self.twins[corner] as usize).filter(|&next| next != first)
        })
    }
}

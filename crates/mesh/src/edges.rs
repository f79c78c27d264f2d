//! The edge list: by formula for a refined mesh, and from adjacency for any other.

use std::ops::Range;

use crate::adjacency::{Adjacency, EdgeKind};
use crate::marks::{EdgeMarks, KnownSides};
use crate::topology::Topology;
use planish_parallel::OutOfMemory;

/// A polygon's edge. Diagonals from triangulation are never edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edge {
    /// Its two ends.
    pub vertices: [u32; 2],
    /// Whether it is part of an edge of the cage. Every edge of an unrefined mesh is.
    pub on_cage: bool,
    /// Whether it has only one face.
    pub boundary: bool,
}

impl Topology {
    /// See [`KnownSides::grid_side`].
    pub fn grid_side(&self) -> Option<usize> {
        self.known_sides.as_ref()?.grid_side()
    }

    /// Each edge once.
    ///
    /// A subdivided mesh knows its edges by formula. Any other builds its adjacency on the first call, and
    /// panics if there is no memory for that.
    pub fn edges(&self) -> impl Iterator<Item = Edge> {
        const BATCH: usize = 4096;
        let sides = self.sides().expect("out of memory");
        let count = self.indices().len();
        (0..count).step_by(BATCH).flat_map(move |first| {
            let marks = sides.marks(first..count.min(first + BATCH)).into_iter().zip(first..);
            marks.filter(|side| side.0.first).map(|(EdgeMarks { on_cage, boundary, .. }, corner)| {
                let vertices = [self.indices()[corner], self.indices()[self.layout().next(corner)]];
                Edge { vertices, on_cage, boundary }
            })
        })
    }

    /// What marks each corner's side.
    pub fn sides(&self) -> Result<&dyn KnownSides, OutOfMemory> {
        Ok(match &self.known_sides {
            Some(known) => &**known,
            None => &**self.adjacency()?,
        })
    }
}

impl dyn KnownSides + '_ {
    /// The marks of some corners.
    pub fn marks(&self, corners: Range<usize>) -> Vec<EdgeMarks> {
        let mut marks = vec![EdgeMarks::default(); corners.len()];
        self.mark(corners.start, &mut marks);
        marks
    }
}

impl KnownSides for Adjacency {
    fn mark(&self, first: usize, marks: &mut [EdgeMarks]) {
        for (marks, corner) in marks.iter_mut().zip(first..) {
            let edge = self.edge_of(corner);
            let boundary = self.kinds[edge] == EdgeKind::Boundary;
            *marks = EdgeMarks { first: self.edges[edge] as usize == corner, on_cage: true, boundary };
        }
    }
}

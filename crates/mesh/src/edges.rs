//! The edge list: by formula for a refined mesh, and from adjacency for any other.

use std::panic::UnwindSafe;
use std::sync::LazyLock;

use crate::adjacency::{Adjacency, EdgeKind};
use crate::memory::OutOfMemory;
use crate::topology::{Faces, Topology};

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

/// What is known of the side that leaves a corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EdgeMarks {
    /// Exactly one side of each edge has this.
    pub first: bool,
    /// See [`Edge::on_cage`].
    pub on_cage: bool,
    /// See [`Edge::boundary`].
    pub boundary: bool,
}

/// Says that the faces are a list of grids, each stored row by row.
///
/// A quad grid's face `(i, j)` starts at the point `(i, j)`. Row `j` of a triangle grid has `side - j` upright
/// triangles, each starting at `(i, j)`, with an inverted one between each two.
#[derive(Debug)]
pub struct Patches {
    /// The number of segments along each side of a grid is two to this power.
    pub depth: u32,
    /// The marks of each grid's own sides, which only drawing needs.
    pub marks: LazyLock<Vec<EdgeMarks>, Box<dyn FnOnce() -> Vec<EdgeMarks> + Send + UnwindSafe>>,
}

impl Patches {
    const INNER: EdgeMarks = EdgeMarks { first: true, on_cage: false, boundary: false };

    #[inline]
    fn quad_marks(&self, corner: usize) -> EdgeMarks {
        let (face, side, last) = (corner / 4, corner % 4, (1 << self.depth) - 1);
        let (i, j) = (face & last, face >> self.depth & last);
        if [j == 0, i == last, j == last, i == 0][side] {
            self.marks[4 * (face >> (2 * self.depth)) + side]
        } else {
            EdgeMarks { first: side == 0 || side == 3, ..Self::INNER }
        }
    }

    fn triangle_marks(&self, corner: usize) -> EdgeMarks {
        let (face, side, area) = (corner / 3, corner % 3, 1 << (2 * self.depth));
        // The rows from this one up hold `width²` triangles.
        let remaining: usize = area - face % area;
        let width = (remaining - 1).isqrt() + 1;
        let place = width * width - remaining;
        if place % 2 == 1 {
            EdgeMarks::default()
        } else if [width * width == area, place == 2 * width - 2, place == 0][side] {
            self.marks[3 * (face / area) + side]
        } else {
            Self::INNER
        }
    }
}

impl Topology {
    /// Each edge once.
    ///
    /// A subdivided mesh knows its edges by formula. Any other builds its adjacency on the first call, and
    /// panics if there is no memory for that.
    pub fn edges(&self) -> impl Iterator<Item = Edge> {
        let marks = self.edge_marks().expect("out of memory");
        (0..self.indices().len()).filter_map(move |corner| {
            let EdgeMarks { first, on_cage, boundary } = marks(corner);
            let vertices = [self.indices()[corner], self.indices()[self.layout().next(corner)]];
            first.then_some(Edge { vertices, on_cage, boundary })
        })
    }

    /// A function from a corner to the marks of its side.
    #[doc(hidden)]
    pub fn edge_marks(&self) -> Result<impl Fn(usize) -> EdgeMarks + Copy + Sync, OutOfMemory> {
        #[derive(Clone, Copy)]
        enum Source<'a> {
            Quads(&'a Patches),
            Triangles(&'a Patches),
            Cage(&'a Adjacency),
        }
        let source = match (&self.patches, self.layout()) {
            (Some(patches), Faces::Quads) => Source::Quads(patches),
            (Some(patches), _) => Source::Triangles(patches),
            (None, _) => Source::Cage(self.adjacency()?),
        };
        Ok(move |corner| match source {
            Source::Quads(patches) => patches.quad_marks(corner),
            Source::Triangles(patches) => patches.triangle_marks(corner),
            Source::Cage(adjacency) => {
                let edge = adjacency.edge_of(corner);
                let boundary = adjacency.kinds[edge] == EdgeKind::Boundary;
                EdgeMarks { first: adjacency.edges[edge] as usize == corner, on_cage: true, boundary }
            }
        })
    }
}

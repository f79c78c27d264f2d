//! Which side of each refined edge stands for it, and whether it lies on the cage or on a boundary, by formula.

use std::panic::UnwindSafe;
use std::sync::{Arc, LazyLock};

use planish_mesh::{EdgeKind, EdgeMarks, KnownSides};

use super::Plan;
use crate::topology::numbering::Shape;

impl Plan {
    /// The marks of each side of each visible grid.
    pub fn edge_marks(&self) -> Vec<EdgeMarks> {
        let channel = &self.0.channel;
        let is_visible = self.visibility();
        let adjacency = &channel.grids.net.adjacency;
        let sides = channel.shape.sides();
        let cage_edges = channel.cage().edge_count() << u32::from(channel.opening.is_some());
        let has_holes = self.0.grids.len() * sides < adjacency.spokes.len();
        let corners =
            self.0.grids.iter().flat_map(|&grid| grid as usize * sides..(grid as usize + 1) * sides);
        let marks = corners.map(|corner| {
            let edge = adjacency.edge_of(corner);
            let (first, boundary) = if has_holes {
                let mut visible = adjacency.sides(edge).filter(|&side| is_visible(side));
                (visible.next() == Some(corner), visible.next().is_none())
            } else {
                (adjacency.edges[edge] as usize == corner, adjacency.kinds[edge] == EdgeKind::Boundary)
            };
            EdgeMarks { first, on_cage: edge < cage_edges, boundary }
        });
        marks.collect()
    }

    /// The marks of every refined side. It holds on to the plan only until it is first asked.
    pub(crate) fn known_sides(&self) -> Arc<dyn KnownSides> {
        let plan = self.clone();
        let channel = self.channel();
        let marks = LazyLock::new(Box::new(move || plan.edge_marks()) as _);
        Arc::new(GridSides { depth: channel.depth, shape: channel.shape, marks })
    }
}

/// The sides of faces that are a list of grids, each stored row by row.
///
/// A quad grid's face `(i, j)` starts at the point `(i, j)`. Row `j` of a triangle grid has `side - j` upright
/// triangles, each starting at `(i, j)`, with an inverted one between each two.
#[derive(Debug)]
struct GridSides {
    /// The number of segments along each side of a grid is two to this power.
    depth: u32,
    shape: Shape,
    /// The marks of each grid's own sides, which only drawing needs.
    marks: LazyLock<Vec<EdgeMarks>, Box<dyn FnOnce() -> Vec<EdgeMarks> + Send + UnwindSafe>>,
}

impl GridSides {
    const INNER: EdgeMarks = EdgeMarks { first: true, on_cage: false, boundary: false };

    #[inline]
    fn quad_marks(&self, corner: usize) -> EdgeMarks {
        let face = corner / 4;
        let side = corner % 4;
        let last = (1 << self.depth) - 1;
        let i = face & last;
        let j = face >> self.depth & last;
        if [j == 0, i == last, j == last, i == 0][side] {
            self.marks[4 * (face >> (2 * self.depth)) + side]
        } else {
            EdgeMarks { first: side == 0 || side == 3, ..Self::INNER }
        }
    }

    fn triangle_marks(&self, corner: usize) -> EdgeMarks {
        let face = corner / 3;
        let side = corner % 3;
        let area = 1 << (2 * self.depth);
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

impl KnownSides for GridSides {
    fn grid_side(&self) -> Option<usize> {
        (self.shape == Shape::Quad).then_some(1 << self.depth)
    }

    fn mark(&self, first: usize, marks: &mut [EdgeMarks]) {
        let corners = marks.iter_mut().zip(first..);
        match self.shape {
            Shape::Quad => corners.for_each(|(marks, corner)| *marks = self.quad_marks(corner)),
            Shape::Triangle => corners.for_each(|(marks, corner)| *marks = self.triangle_marks(corner)),
        }
    }
}

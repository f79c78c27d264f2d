use std::fmt::Debug;
use std::panic::RefUnwindSafe;

/// What is known of the side that leaves a corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EdgeMarks {
    /// Exactly one side of each edge has this.
    pub first: bool,
    /// It is part of an edge of the cage.
    pub on_cage: bool,
    /// Its edge has no other side.
    pub boundary: bool,
}

/// Marks the sides of a mesh without its adjacency. Whoever made the faces by formula can do that.
pub trait KnownSides: Debug + Send + Sync + RefUnwindSafe {
    /// Writes the marks of the corners from `first` on.
    fn mark(&self, first: usize, marks: &mut [EdgeMarks]);

    /// If the faces are square grids of quads, how many each has on a side. A grid's faces then go row by row, and
    /// so do its inner vertices, which come after those on the border of any grid. Those inside a side count up or down.
    fn grid_side(&self) -> Option<usize> {
        None
    }
}

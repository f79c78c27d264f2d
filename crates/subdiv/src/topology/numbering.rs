//! Where each point of a refined mesh is stored.
//!
//! A face halved `depth` times is a grid with `n = 2^depth` segments on a side. Points come in three kinds, and
//! are stored in this order: the net's *vertices*, a *run* of `n - 1` points inside each edge, and a *block*
//! inside each face, row by row. Point `(i, j)` is `i` steps from a face's first corner toward its second,
//! and `j` steps toward its last.

use planish_mesh::Scheme;

/// The shape of a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Catmull-Clark's and bilinear's.
    Quad,
    /// Loop's.
    Triangle,
}

impl Shape {
    /// The shape that a scheme's faces have.
    pub fn of(scheme: Scheme) -> Self {
        match scheme {
            Scheme::Loop => Self::Triangle,
            Scheme::CatmullClark | Scheme::Bilinear => Self::Quad,
        }
    }

    /// The number of corners.
    #[inline]
    pub fn sides(self) -> usize {
        if self == Self::Quad { 4 } else { 3 }
    }

    /// The number of segments in row `j`.
    #[inline]
    pub fn row_length(self, n: usize, j: usize) -> usize {
        if self == Self::Quad { n } else { n - j }
    }

    /// How many points of a block lie below row `j`, for `j` from 1 to `n`.
    #[inline]
    pub fn points_below(self, n: usize, j: usize) -> usize {
        (j - 1) * (n - 1) - if self == Self::Quad { 0 } else { (j - 1) * j / 2 }
    }

    /// How many faces of a grid lie below row `j`, for `j` from 0 to `n`.
    #[inline]
    pub fn faces_below(self, n: usize, j: usize) -> usize {
        if self == Self::Quad { j * n } else { j * (2 * n - j) }
    }
}

/// The numbers of the points in one row of a grid. Those between its ends are evenly spaced.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// Point 0.
    pub first: u32,
    /// Point `i` between the ends is `base + i * step`, wrapping.
    pub base: u32,
    /// One, or minus one.
    pub step: u32,
    /// The last point.
    pub last: u32,
    /// The number of segments.
    pub length: usize,
}

impl Row {
    /// The number of a point that is at neither end.
    #[inline]
    pub fn inner(&self, i: usize) -> u32 {
        self.base.wrapping_add(self.step.wrapping_mul(i as u32))
    }

    /// The number of any point.
    #[inline]
    pub fn point(&self, i: usize) -> u32 {
        match i {
            0 => self.first,
            _ if i == self.length => self.last,
            _ => self.inner(i),
        }
    }
}

/// Numbers the points of grids. UVs and split normals differ from positions only in `vertices` and `spokes`.
#[derive(Clone, Copy, Debug)]
pub struct Numbering<'a> {
    /// The shape of each grid.
    pub shape: Shape,
    /// The number of segments on a side.
    pub n: usize,
    /// The vertex at each corner.
    pub vertices: &'a [u32],
    /// The spoke that leaves each corner.
    pub spokes: &'a [u32],
    /// The number of vertices.
    pub first_run: usize,
    /// The number of points in vertices and runs.
    pub first_block: usize,
}

impl<'a> Numbering<'a> {
    pub(crate) fn new(
        shape: Shape,
        depth: u32,
        vertices: &'a [u32],
        spokes: &'a [u32],
        [vertex_count, edge_count]: [usize; 2],
    ) -> Self {
        let n = 1 << depth;
        Self {
            shape,
            n,
            vertices,
            spokes,
            first_run: vertex_count,
            first_block: vertex_count + edge_count * (n - 1),
        }
    }

    /// The number of grids.
    #[inline]
    pub fn face_count(&self) -> usize {
        self.vertices.len() / self.shape.sides()
    }

    /// The first point of a face's block.
    #[inline]
    pub fn block(&self, face: usize) -> usize {
        self.first_block + face * self.shape.points_below(self.n, self.n)
    }

    /// The number of points.
    pub fn point_count(&self) -> usize {
        self.block(self.face_count())
    }

    /// The point `k` steps along a spoke, for `k` from 1 to `n - 1`.
    #[inline]
    pub fn along(&self, spoke: u32, k: usize) -> usize {
        let k = if spoke.is_multiple_of(2) { k } else { self.n - k };
        self.first_run + spoke as usize / 2 * (self.n - 1) + k - 1
    }

    /// Row `j` of a face's grid.
    #[inline(always)]
    pub fn row(&self, face: usize, j: usize) -> Row {
        let n = self.n;
        let sides = self.shape.sides();
        let vertices = &self.vertices[sides * face..][..sides];
        let spokes = &self.spokes[sides * face..][..sides];
        let length = self.shape.row_length(n, j);
        let side = |first: u32, spoke: u32, last: u32| {
            let run = (self.first_run + spoke as usize / 2 * (n - 1)) as u32;
            let (base, step) = if spoke.is_multiple_of(2) { (run, 1) } else { (run + n as u32, u32::MAX) };
            Row { first, base: base.wrapping_sub(1), step, last, length }
        };
        if j == 0 {
            side(vertices[0], spokes[0], vertices[1])
        } else if j == n {
            side(vertices[sides - 1], spokes[2] ^ 1, vertices[2])
        } else {
            let [first, last] = [spokes[sides - 1] ^ 1, spokes[1]].map(|spoke| self.along(spoke, j) as u32);
            Row {
                first,
                base: (self.block(face) + self.shape.points_below(n, j) - 1) as u32,
                step: 1,
                last,
                length,
            }
        }
    }

    /// The point `(i, j)` as seen from any corner of a face.
    #[inline]
    pub fn point(&self, corner: usize, i: usize, j: usize) -> usize {
        let n = self.n;
        let sides = self.shape.sides();
        let (i, j) = match (self.shape, corner % sides) {
            (_, 0) => (i, j),
            (Shape::Quad, 1) => (n - j, i),
            (Shape::Quad, 2) => (n - i, n - j),
            (Shape::Quad, _) => (j, n - i),
            (Shape::Triangle, 1) => (n - i - j, i),
            (Shape::Triangle, _) => (j, n - i - j),
        };
        self.row(corner / sides, j).point(i) as usize
    }
}

//! Applies the limit rules to the regular points, a row at a time.
//!
//! The rules are linear, so they take each number of a point alike, and a row is one flat array to them.

use fearless_simd::{Level, dispatch};
use glam::Vec3;
use planish_parallel::for_each;

use super::project::Refined;
use crate::grid::bands::{Band, bands};
use crate::rules::limit::{Regular, normal_or_nan};
use crate::rules::point::{Blend, load};
use crate::topology::numbering::{Numbering, Shape};

/// Rows are worked on in multiples of this many points, since the odd ones at the end would cost as much as the rest.
const LANES: usize = 8;

/// The points of the rows below, at and above some row.
pub(super) struct Rows<const N: usize>([Vec<[f32; N]>; 3]);

/// A point of the middle row. `at` takes a row, and a column counted from the one before the point's.
#[inline(always)]
fn regular<T: Blend>(shape: Shape, at: impl Fn(usize, usize) -> T) -> Regular<T> {
    let point = at(1, 1);
    let zero = T::default();
    let at = |row: usize, column: usize| at(row, column) - point;
    let beside = match shape {
        Shape::Quad => [[at(2, 0), at(2, 1), at(2, 2)], [at(0, 0), at(0, 1), at(0, 2)]],
        Shape::Triangle => [[at(2, 0), zero, at(2, 1)], [at(0, 1), zero, at(0, 2)]],
    };
    Regular { shape, point, own: [at(1, 0), at(1, 2)], beside }
}

impl<const N: usize> Rows<N> {
    /// Sets each of `out` from that number of the middle row's inner points.
    #[inline(always)]
    fn apply(&self, shape: Shape, out: &mut [f32], rule: impl Fn(Regular<f32>) -> f32) {
        let count = out.len();
        let columns = |row: usize| {
            let numbers = self.0[row].as_flattened();
            [&numbers[..count], &numbers[N..][..count], &numbers[2 * N..][..count]]
        };
        let rows = [columns(0), columns(1), columns(2)];
        // Spelled out by shape, so that each compiles to its own straight code.
        match shape {
            Shape::Quad => {
                for k in 0..count {
                    out[k] = rule(regular(
                        Shape::Quad,
                        #[inline(always)]
                        |row, column| rows[row][column][k],
                    ))
                }
            }
            Shape::Triangle => {
                for k in 0..count {
                    out[k] = rule(regular(
                        Shape::Triangle,
                        #[inline(always)]
                        |row, column| rows[row][column][k],
                    ))
                }
            }
        }
    }

    /// Point `k` of the middle row.
    #[inline(always)]
    pub(super) fn point(&self, shape: Shape, k: usize) -> Regular {
        regular(shape, |row, column| load(&self.0[row][k - 1 + column]))
    }

    fn new(n: usize) -> Self {
        Self(std::array::from_fn(|_| vec![[0.0; N]; n + 1 + LANES]))
    }
}

impl<const N: usize> Refined<'_, N> {
    /// Sets each item of `runs` from its place along a side, and the rows at and beside that. `sides` has each run's
    /// corner, whose face is on the left.
    pub(super) fn fill_runs<T: Send>(
        &self,
        runs: &mut [T],
        sides: &[u32],
        value: impl Fn(usize, usize, &Rows<N>) -> T + Sync,
    ) {
        let n = self.numbering.n;
        let adjacency = &self.channel.grids.net.adjacency;
        let together = (4096 / n).max(1);
        for_each(
            runs.chunks_mut((together * (n - 1)).max(1)).zip(sides.chunks(together)),
            |(runs, sides)| {
                let mut rows = Rows::new(n);
                for (run, corner) in runs.chunks_mut(n - 1).zip(sides.iter().map(|&corner| corner as usize)) {
                    self.copy_row(corner, 0, &mut rows.0[1]);
                    self.copy_row(corner, 1, &mut rows.0[2]);
                    // With no face on the right, the side is sharp and that row is not read.
                    if let Some(twin) = adjacency.across(corner) {
                        self.copy_row(twin, 1, &mut rows.0[0]);
                        rows.0[0][..=n].reverse();
                    }
                    run.iter_mut().zip(1..).for_each(|(out, k)| *out = value(corner, k, &rows));
                }
            },
        );
    }

    /// The jobs over an array of the points inside the grids.
    fn bands<'a>(&self, blocks: &'a mut [[f32; N]]) -> impl Iterator<Item = Band<'a, [f32; N]>> + Send {
        let Numbering { shape, n, .. } = self.numbering;
        bands(blocks, 1..n, move |j| shape.points_below(n, j))
    }

    /// Hands `fill` each row of a band, with the points round it.
    /// If its own points end where the blocks start, the band has the rest, and is changed in place.
    #[inline(always)]
    fn each_row(&self, band: Band<[f32; N]>, mut fill: impl FnMut(&Rows<N>, &mut [[f32; N]])) {
        let Numbering { shape, n, first_block, .. } = self.numbering;
        let is_in_place = self.points.len() == first_block;
        let range = band.rows.clone();
        let mut rows = Rows::new(n);
        for (face, mut out) in band.each() {
            fetch(out);
            if !is_in_place {
                fetch(
                    &self.points[first_block
                        + face * shape.points_below(n, n)
                        + shape.points_below(n, range.start)..][..out.len()],
                );
            }
            for j in range.start - 1..range.end + 1 {
                rows.0.rotate_left(1);
                let row = self.numbering.row(face, j);
                let points = &mut rows.0[2];
                points[0] = self.points[row.first as usize];
                points[row.length] = self.points[row.last as usize];
                match &mut points[1..row.length.max(1)] {
                    inner if is_in_place && 0 < j && j < n => {
                        // The row before is still to be written.
                        let start = if j > 1 { shape.row_length(n, j - 1) - 1 } else { 0 };
                        inner.copy_from_slice(&out[start..][..inner.len()]);
                    }
                    inner if row.step == 1 && row.length > 1 => {
                        inner.copy_from_slice(&self.points[row.inner(1) as usize..][..row.length - 1])
                    }
                    inner => inner
                        .iter_mut()
                        .zip(1..)
                        .for_each(|(point, i)| *point = self.points[row.inner(i) as usize]),
                }
                if j > range.start {
                    fill(&rows, out.split_off_mut(..shape.row_length(n, j - 1) - 1).unwrap_or_default());
                }
            }
        }
    }

    /// Writes the limit of each point inside a grid.
    pub(super) fn project_blocks(&self, blocks: &mut [[f32; N]]) {
        for_each(self.bands(blocks), |band| {
            let mut worker = Worker::new(&self.numbering);
            self.each_row(band, |rows, out| worker.limits(rows, out));
        });
    }
}

impl Refined<'_, 3> {
    /// Writes the surface's normal at each point inside a grid.
    pub(super) fn block_normals(&self, blocks: &mut [[f32; 3]]) {
        for_each(self.bands(blocks), |band| {
            let mut worker = Worker::new(&self.numbering);
            self.each_row(band, |rows, out| worker.normals(rows, out));
        });
    }

    /// Both of those at once, which reads each point only once.
    pub(super) fn project_blocks_with_normals(&self, blocks: &mut [[f32; 3]], normals: &mut [[f32; 3]]) {
        for_each(self.bands(blocks).zip(self.bands(normals)), |(band, Band { items: mut normals, .. })| {
            let mut worker = Worker::new(&self.numbering);
            fetch(normals);
            self.each_row(band, |rows, out| {
                worker.normals(rows, normals.split_off_mut(..out.len()).unwrap_or_default());
                worker.limits(rows, out);
            });
        });
    }
}

/// Brings some points into the cache. Read in one sweep they come several times sooner than row by row.
fn fetch<const N: usize>(points: &[[f32; N]]) {
    const IN_A_LINE: usize = 16;
    let numbers = points.as_flattened().iter().step_by(IN_A_LINE);
    std::hint::black_box(numbers.fold(0, |all, number| all ^ number.to_bits()));
}

/// Works out one row at a time, in arrays that are long enough for whole vectors.
struct Worker<const N: usize> {
    shape: Shape,
    simd: Level,
    found: Vec<[f32; N]>,
    spare: Vec<[f32; N]>,
}

impl<const N: usize> Worker<N> {
    fn new(numbering: &Numbering) -> Self {
        let row = vec![[0.0; N]; numbering.n + LANES];
        Self { shape: numbering.shape, simd: Level::new(), found: row.clone(), spare: row }
    }

    fn limits(&mut self, rows: &Rows<N>, out: &mut [[f32; N]]) {
        let shape = self.shape;
        let found = &mut self.found[..out.len().next_multiple_of(LANES)];
        dispatch!(self.simd, _ => rows.apply(shape, found.as_flattened_mut(), #[inline(always)] |regular| regular.smooth_limit()));
        out.copy_from_slice(&found[..out.len()]);
    }
}

impl Worker<3> {
    fn normals(&mut self, rows: &Rows<3>, out: &mut [[f32; 3]]) {
        let padded = out.len().next_multiple_of(LANES);
        dispatch!(self.simd, _ => row_normals(self.shape, rows, &mut self.found[..padded], &mut self.spare[..padded]));
        out.copy_from_slice(&self.found[..out.len()]);
    }
}

#[inline(always)]
fn row_normals(shape: Shape, rows: &Rows<3>, out: &mut [[f32; 3]], across: &mut [[f32; 3]]) {
    rows.apply(
        shape,
        out.as_flattened_mut(),
        #[inline(always)]
        |regular| regular.tangents(false)[0],
    );
    rows.apply(
        shape,
        across.as_flattened_mut(),
        #[inline(always)]
        |regular| regular.tangents(false)[1],
    );
    let mut has_failed = false;
    for (out, across) in out.iter_mut().zip(across) {
        *out = normal_or_nan(Vec3::from(*out), Vec3::from(*across)).into();
        has_failed |= out[0].is_nan();
    }
    for (i, out) in
        out.iter_mut().enumerate().take_while(|_| has_failed).filter(|(_, normal)| normal[0].is_nan())
    {
        *out = rows.point(shape, i + 1).normal(false);
    }
}

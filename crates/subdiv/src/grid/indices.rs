//! Writes the refined faces, which are a formula.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch, prelude::*, u32x4};
use planish_mesh::{Faces, Topology};
use planish_parallel::{OutOfMemory, for_each, zeroed};

use crate::grid::bands::{Band, bands};
use crate::topology::numbering::{Numbering, Row, Shape};
use crate::{Error, Plan};

impl Plan {
    /// Builds the refined faces, with the creases and sharp vertices that are still sharp.
    pub fn topology(&self) -> Result<Topology, Error> {
        if self.level() == 0 {
            return Ok(Topology::clone(self.cage()));
        }
        let indices = Arc::new(face_indices(&self.channel().numbering(), self.visible_grids())?);
        let faces = if self.channel().shape == Shape::Quad { Faces::Quads } else { Faces::Triangles };
        Ok(Topology::trusted(self.vertex_count(), indices, faces, Some(self.known_sides()))
            .with_creases(self.remaining_creases())?
            .with_sharp_vertices(self.remaining_sharp_vertices())?)
    }
}

/// The corners of the faces in each of `grids`, row by row.
pub(crate) fn face_indices(numbering: &Numbering, grids: &[u32]) -> Result<Vec<u32>, OutOfMemory> {
    let shape = numbering.shape;
    let n = numbering.n;
    let mut indices = zeroed(grids.len() * n * n * shape.sides())?;
    let simd = Level::new();
    for_each(bands(&mut indices, 0..n, |j| shape.faces_below(n, j) * shape.sides()), |band| {
        dispatch!(simd, simd => fill_band(simd, numbering, grids, band));
    });
    Ok(indices)
}

#[inline(always)]
fn fill_band<S: Simd>(simd: S, numbering: &Numbering, grids: &[u32], band: Band<u32>) {
    let shape = numbering.shape;
    let n = numbering.n;
    let rows = band.rows.clone();
    for (slot, out) in band.each() {
        let face = grids[slot] as usize;
        match (shape, n) {
            // Spelled out so that small grids compile without loops.
            (Shape::Quad, 1) => out.copy_from_slice(&numbering.vertices[4 * face..][..4]),
            (Shape::Quad, 2) => quads(simd, numbering, 2, face, 0..2, out),
            (Shape::Quad, 4) => quads(simd, numbering, 4, face, 0..4, out),
            (Shape::Quad, _) => quads(simd, numbering, n, face, rows.clone(), out),
            (Shape::Triangle, _) => triangles(numbering, face, rows.clone(), out),
        }
    }
}

#[inline(always)]
fn quads<S: Simd>(
    simd: S,
    numbering: &Numbering,
    n: usize,
    face: usize,
    rows: Range<usize>,
    out: &mut [u32],
) {
    let numbering = Numbering { shape: Shape::Quad, n, ..*numbering };
    let mut low = numbering.row(face, rows.start);
    for (j, out) in rows.zip(out.as_chunks_mut::<4>().0.chunks_exact_mut(n)) {
        let high = numbering.row(face, j + 1);
        let mut quad = u32x4::from_slice(simd, &[low.inner(0), low.inner(1), high.inner(1), high.inner(0)]);
        let step = u32x4::from_slice(simd, &[low.step, low.step, high.step, high.step]);
        for out in out.iter_mut() {
            quad.store_slice(out);
            quad += step;
        }
        [out[0][0], out[0][3], out[n - 1][1], out[n - 1][2]] = [low.first, high.first, low.last, high.last];
        low = high;
    }
}

fn triangles(numbering: &Numbering, face: usize, rows: Range<usize>, mut out: &mut [u32]) {
    let mut low: Row = numbering.row(face, rows.start);
    for j in rows {
        let high = numbering.row(face, j + 1);
        let (row, rest) = out.split_at_mut(6 * low.length - 3);
        let (pairs, last) = row.as_chunks_mut::<6>();
        let mut a = low.first;
        let mut c = high.first;
        for (pair, i) in pairs.iter_mut().zip(1..) {
            let b = low.inner(i);
            let d = if i == high.length { high.last } else { high.inner(i) };
            *pair = [a, b, c, b, d, c];
            a = b;
            c = d;
        }
        last.copy_from_slice(&[a, low.last, c]);
        out = rest;
        low = high;
    }
}

#[test]
fn every_vector_width_writes_each_quads_four_points() {
    let cube = planish_cages::cube();
    for level in 0..=5 {
        let plan = Plan::new(cube.topology(), &cube.rules(), level).unwrap();
        let numbering = plan.channel().numbering();
        let n = numbering.n;
        let point = |corner: usize| {
            let quad = corner / 4;
            let [right, up] = [[0, 0], [1, 0], [1, 1], [0, 1]][corner % 4];
            numbering.point(4 * (quad / (n * n)), quad % n + right, quad / n % n + up) as u32
        };
        let expected: Vec<u32> = (0..24 * n * n).map(point).collect();
        for simd in crate::grid::tests::vector_widths() {
            let mut indices = vec![0; expected.len()];
            let band = Band { grids: 0..6, rows: 0..n, items: &mut indices };
            dispatch!(simd, simd => fill_band(simd, &numbering, plan.visible_grids(), band));
            assert_eq!(indices, expected, "level {level}");
        }
    }
}

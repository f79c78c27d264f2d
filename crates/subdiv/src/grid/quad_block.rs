//! Inside a quad, Catmull-Clark is the uniform bicubic B-spline: one pass along the rows, a point at a time,
//! and one across them, which treats a row as plain numbers and so fills the widest vectors.
//!
//! No pass fuses a multiply with an add, so every vector width gives the same bits.

use std::ops::Range;

use fearless_simd::{f32x4, prelude::*};
use glam::Vec4;

use crate::grid::rows::Rows;
use crate::rules::point::{cubic, load, load_at, midpoint, store};
use crate::topology::numbering::{Numbering, Row, Shape};

/// Three widened rows, each with room for the last store to spill.
pub(crate) fn scratch_size(n: usize) -> usize {
    3 * (n + 4)
}

/// Writes the inner points of `rows` of the next level, each at its `place` in `out`.
#[inline(always)]
pub(crate) fn halve<S: Simd, const N: usize>(
    simd: S,
    coarse: &Rows<N>,
    rows: Range<usize>,
    out: &mut [[f32; N]],
    place: impl Fn(usize) -> usize,
    spare: &mut [[f32; N]],
) {
    let length = 2 * coarse.n - 1;
    let (mut a, rest) = spare.as_flattened_mut().split_at_mut((length + 4) * N);
    let (mut b, mut c) = rest.split_at_mut((length + 4) * N);
    for j in coarse.rows.clone() {
        (a, b, c) = (b, c, a);
        widen(coarse.row(j), c);
        if j > 1 && rows.contains(&(2 * j - 2)) {
            let out = out[place(2 * j - 2)..][..length].as_flattened_mut();
            across::<S, true>(simd, [a, b, c], out);
        }
        if j > 0 && rows.contains(&(2 * j - 1)) {
            let out = out[place(2 * j - 1)..][..length].as_flattened_mut();
            across::<S, false>(simd, [b, b, c], out);
        }
    }
}

/// One spline step along a row. Each store is four numbers wide, and the next overwrites what it spilled.
#[inline(always)]
fn widen<const N: usize>(row: &[[f32; N]], out: &mut [f32]) {
    let mut a = load(&row[0]);
    let mut b = load(&row[1]);
    midpoint(a, b).write_to_slice(out);
    for (k, c) in row[2..].iter().map(load).enumerate() {
        let pair = &mut out[(2 * k + 1) * N..][..N + 4];
        cubic(a, b, c).write_to_slice(pair);
        midpoint(b, c).write_to_slice(&mut pair[N..]);
        a = b;
        b = c;
    }
}

/// The spline's moved point of three rows if `MOVED`, or else the midpoint of the outer two.
#[inline(always)]
fn across<S: Simd, const MOVED: bool>(simd: S, rows: [&[f32]; 3], out: &mut [f32]) {
    if out.len() >= S::f32s::LEN {
        across_in::<S, S::f32s, MOVED>(simd, rows, out);
    } else if out.len() >= 4 {
        across_in::<S, f32x4<S>, MOVED>(simd, rows, out);
    } else {
        for (i, out) in out.iter_mut().enumerate() {
            let [a, b, c] = rows.map(|row| Vec4::splat(row[i]));
            *out = if MOVED { cubic(a, b, c).x } else { midpoint(a, c).x };
        }
    }
}

#[inline(always)]
fn across_in<S: Simd, V: SimdFloat<S, Element = f32>, const MOVED: bool>(
    simd: S,
    [a, b, c]: [&[f32]; 3],
    out: &mut [f32],
) {
    let a = &a[..out.len()];
    let b = &b[..out.len()];
    let c = &c[..out.len()];
    let last = out.len() - V::LEN;
    let mut next = 0;
    while next < out.len() {
        // The last vector overlaps the one before it.
        let start = next.min(last);
        let lanes = start..start + V::LEN;
        let outer = V::from_slice(simd, &a[lanes.clone()]) + V::from_slice(simd, &c[lanes.clone()]);
        let value =
            if MOVED { outer * 0.125 + V::from_slice(simd, &b[lanes.clone()]) * 0.75 } else { outer * 0.5 };
        value.store_slice(&mut out[lanes]);
        next += V::LEN;
    }
}

/// The nine points of a block at level 2, from the points of level 1.
#[inline(always)]
pub(crate) fn smallest<const N: usize>(
    level_1: &Numbering,
    points: &[[f32; N]],
    face: usize,
) -> [[f32; N]; 9] {
    let numbering = Numbering { shape: Shape::Quad, n: 2, ..*level_1 };
    let at = |point: u32| load_at(points, point as usize);
    let three = |row: Row| [at(row.first), at(row.inner(1)), at(row.last)];
    smallest_of([three(numbering.row(face, 0)), three(numbering.row(face, 1)), three(numbering.row(face, 2))])
}

/// The same from the three rows of its grid.
#[inline(always)]
pub(crate) fn smallest_of<const N: usize>([low, middle, high]: [[Vec4; 3]; 3]) -> [[f32; N]; 9] {
    let widened = |[a, b, c]: [Vec4; 3]| [midpoint(a, b), cubic(a, b, c), midpoint(b, c)];
    let [a, b, c] = [widened(low), widened(middle), widened(high)];
    let mut out = [[0.0; N]; 9];
    for i in 0..3 {
        out[i] = store(midpoint(a[i], b[i]));
        out[3 + i] = store(cubic(a[i], b[i], c[i]));
        out[6 + i] = store(midpoint(b[i], c[i]));
    }
    out
}

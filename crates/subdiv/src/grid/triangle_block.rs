//! Loop's rules on a regular grid of triangles (Loop 1987).
//!
//! Point `k` of the row beside another lies between that row's points `k` and `k + 1`.

use std::ops::Range;

use glam::Vec4;

use crate::grid::rows::Rows;
use crate::rules::point::{load, store};

/// The new inner points on an old `row`, from the sum of the two rows `beside` it.
#[inline(always)]
pub(crate) fn row_on<const N: usize>(
    out: &mut [[f32; N]],
    row: impl Fn(usize) -> Vec4,
    beside: impl Fn(usize) -> Vec4,
) {
    let (first, pairs) = out.split_at_mut(1);
    let mut a = row(0);
    let mut b = row(1);
    let mut behind = beside(0);
    first[0] = store((a + b) * 0.375 + behind * 0.125);
    for (pair, k) in pairs.as_chunks_mut::<2>().0.iter_mut().zip(1..) {
        let c = row(k + 1);
        let ahead = beside(k);
        *pair =
            [store(b * 0.625 + (a + c + behind + ahead) * 0.0625), store((b + c) * 0.375 + ahead * 0.125)];
        a = b;
        b = c;
        behind = ahead;
    }
}

/// The new inner points between an old `row` and the shorter one `beside` it.
#[inline(always)]
pub(crate) fn row_between<const N: usize>(
    out: &mut [[f32; N]],
    row: impl Fn(usize) -> Vec4,
    beside: impl Fn(usize) -> Vec4,
) {
    let mut a = row(0);
    let mut b = row(1);
    let mut behind = beside(0);
    for (pair, k) in out.as_chunks_mut::<2>().0.iter_mut().zip(1..) {
        let c = row(k + 1);
        let ahead = beside(k);
        *pair = [
            store((b + behind) * 0.375 + (a + ahead) * 0.125),
            store((b + ahead) * 0.375 + (c + behind) * 0.125),
        ];
        a = b;
        b = c;
        behind = ahead;
    }
}

/// Writes the inner points of `rows` of the next level, each at its `place` in `out`.
#[inline(always)]
pub(crate) fn halve<const N: usize>(
    coarse: &Rows<N>,
    rows: Range<usize>,
    out: &mut [[f32; N]],
    place: impl Fn(usize) -> usize,
) {
    for j in rows {
        let out = &mut out[place(j)..][..2 * coarse.n - j - 1];
        let row = coarse.row(j / 2);
        let above = coarse.row(j / 2 + 1);
        if j % 2 == 1 {
            row_between(out, |k| load(&row[k]), |k| load(&above[k]));
        } else {
            let below = coarse.row(j / 2 - 1);
            row_on(out, |k| load(&row[k]), |k| load(&above[k]) + load(&below[k + 1]));
        }
    }
}

//! Fills in the blocks. Each band of a face goes through all levels alone, in a worker's cache, and takes
//! its border at each level from the skeleton.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use planish_parallel::for_each_with;

use crate::grid::bands::{band_height, bands};
use crate::grid::rows::Rows;
use crate::grid::{quad_block, triangle_block};
use crate::plan::channel::Channel;
use crate::topology::numbering::Shape;

/// How many numbers of scratch a worker needs for values of `N` numbers.
pub(crate) fn scratch_size(channel: &Channel, width: usize) -> usize {
    (2 * grid_size(channel) + quad_block::scratch_size(1 << channel.depth)) * width
}

/// The most points that a band has one level above the last.
fn grid_size(channel: &Channel) -> usize {
    let n = 1 << channel.depth;
    (band_height(n - 1, channel.shape.points_below(n, n)) / 2 + 5) * (n / 2 + 1)
}

/// `skeletons[l - 1]` has the skeleton of level `l`, for each level but the last.
pub(crate) fn fill_blocks<const N: usize>(
    channel: &Channel,
    skeletons: &[Vec<f32>],
    blocks: &mut [[f32; N]],
    workers: &mut [Vec<f32>],
    simd: Level,
) {
    let shape = channel.shape;
    let n = 1 << channel.depth;
    for_each_with(bands(blocks, 1..n, |j| shape.points_below(n, j)), workers, |scratch, band| {
        let rows = band.rows.clone();
        if shape == Shape::Quad && n == 4 {
            let numbering = channel.numbering_at(1);
            let points = skeletons[0].as_chunks().0;
            return band.each().for_each(|(face, block)| {
                block.copy_from_slice(&quad_block::smallest(&numbering, points, face))
            });
        }
        let scratch = scratch.as_chunks_mut().0;
        for (face, out) in band.each() {
            dispatch!(simd, simd => fill_band(simd, channel, skeletons, face, rows.clone(), scratch, out));
        }
    });
}

#[inline(always)]
fn fill_band<S: Simd, const N: usize>(
    simd: S,
    channel: &Channel,
    skeletons: &[Vec<f32>],
    face: usize,
    last_rows: Range<usize>,
    scratch: &mut [[f32; N]],
    out: &mut [[f32; N]],
) {
    let shape = channel.shape;
    let depth = channel.depth;
    let mut needed = [const { 0..0 }; crate::MAX_LEVEL as usize + 1];
    needed[depth as usize] = last_rows;
    for level in (1..depth as usize).rev() {
        let finer = &needed[level + 1];
        needed[level] = (finer.start.max(1) - 1) / 2..((finer.end - 1) / 2 + 2).min((1 << level) + 1);
    }
    let (mut coarse, rest) = scratch.split_at_mut(grid_size(channel));
    let (mut fine, spare) = rest.split_at_mut(coarse.len());
    for level in 1..=depth {
        let n = 1usize << level;
        let rows = needed[level as usize].clone();
        if level > 1 {
            let from = Rows { n: n / 2, rows: needed[level as usize - 1].clone(), points: coarse };
            let to = if level == depth { &mut *out } else { &mut *fine };
            // The last level is packed, and the others leave room for their borders.
            let place = |j: usize| {
                if level == depth {
                    shape.points_below(n, j) - shape.points_below(n, rows.start)
                } else {
                    (j - rows.start) * (n + 1) + 1
                }
            };
            let inner = rows.start.max(1)..rows.end.min(n);
            match shape {
                Shape::Quad => quad_block::halve(simd, &from, inner, to, place, spare),
                Shape::Triangle => triangle_block::halve(&from, inner, to, place),
            }
        }
        if level < depth {
            let numbering = channel.numbering_at(level);
            let points = skeletons[level as usize - 1].as_chunks().0;
            for (j, to) in rows.zip(fine.chunks_exact_mut(n + 1)) {
                let row = numbering.row(face, j);
                to[0] = points[row.first as usize];
                to[row.length] = points[row.last as usize];
                if j == 0 || j == n || level == 1 {
                    (1..row.length).for_each(|i| to[i] = points[row.inner(i) as usize]);
                }
            }
            std::mem::swap(&mut coarse, &mut fine);
        }
    }
}

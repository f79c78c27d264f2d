//! Moves refined points onto the limit surface. Whatever is still sharp at the last level counts as infinitely sharp.

use glam::Vec4;
use planish_mesh::internal::{fill, for_each};

use crate::grid::bands::bands;
use crate::plan::channel::Channel;
use crate::rules::limit::{Regular, crease_limit, smooth_limit};
use crate::rules::point::{load, store};
use crate::topology::numbering::{Numbering, Shape};

/// Refined points, with the means to find each one's neighbours.
pub(crate) struct Refined<'a, const N: usize> {
    pub channel: &'a Channel,
    pub numbering: Numbering<'a>,
    pub points: &'a [[f32; N]],
}

impl<'a, const N: usize> Refined<'a, N> {
    pub(crate) fn new(channel: &'a Channel, points: &'a [[f32; N]]) -> Self {
        Self { channel, numbering: channel.numbering(), points }
    }

    /// The point `(i, j)` as seen from a corner.
    #[inline]
    pub(crate) fn at(&self, corner: usize, i: usize, j: usize) -> Vec4 {
        load(&self.points[self.numbering.point(corner, i, j)])
    }

    /// Point `k` along the side that leaves `corner`, whose face is on the left.
    pub(crate) fn on_side(&self, corner: usize, k: usize) -> Regular {
        let (shape, n, point) = (self.numbering.shape, self.numbering.n, self.at(corner, k, 0));
        let beside = |corner: usize, k: usize| {
            let at = |i: usize| self.at(corner, i, 1) - point;
            if shape == Shape::Quad { [at(k - 1), at(k), at(k + 1)] } else { [at(k - 1), Vec4::ZERO, at(k)] }
        };
        let across = self.channel.grids.net.adjacency.across(corner);
        let [ahead, level, behind] = across.map_or([Vec4::ZERO; 3], |twin| beside(twin, n - k));
        let own = [k - 1, k + 1].map(|i| self.at(corner, i, 0) - point);
        Regular { shape, point, own, beside: [beside(corner, k), [behind, level, ahead]] }
    }

    /// Sets each item of `blocks` to the `value` of its point.
    pub(crate) fn fill_blocks<T: Send>(&self, blocks: &mut [T], value: impl Fn(&Regular) -> T + Sync) {
        let (shape, n) = (self.numbering.shape, self.numbering.n);
        for_each(bands(blocks, 1..n, |j| shape.points_below(n, j)), |band| {
            let rows = band.rows.clone();
            for (face, out) in band.each() {
                let mut out = out.iter_mut();
                for j in rows.clone() {
                    let [below, own, above] = [j - 1, j, j + 1].map(|j| self.numbering.row(face, j));
                    for (i, out) in (1..own.length).zip(&mut out) {
                        let point = load(&self.points[own.inner(i) as usize]);
                        let at = |index: u32| load(&self.points[index as usize]) - point;
                        let (left, right) = (|i| at(above.point(i)), |i| at(below.point(i)));
                        let beside = match shape {
                            Shape::Quad => {
                                [[left(i - 1), left(i), left(i + 1)], [right(i - 1), right(i), right(i + 1)]]
                            }
                            Shape::Triangle => {
                                [[left(i - 1), Vec4::ZERO, left(i)], [right(i), Vec4::ZERO, right(i + 1)]]
                            }
                        };
                        *out = value(&Regular {
                            shape,
                            point,
                            own: [at(own.point(i - 1)), at(own.point(i + 1))],
                            beside,
                        });
                    }
                }
            }
        });
    }

    /// Writes the limit of every point.
    pub(crate) fn project(&self, out: &mut [[f32; N]]) {
        let (ruled, n) = (&self.channel.grids, self.numbering.n);
        let (skeleton, blocks) = out.split_at_mut(self.numbering.first_block);
        let (vertices, runs) = skeleton.split_at_mut(self.numbering.first_run);
        fill(vertices, |vertex| store(self.vertex_limit(vertex)));
        fill(runs, |slot| {
            let (edge, k) = (slot / (n - 1), slot % (n - 1) + 1);
            let regular = self.on_side(ruled.net.adjacency.edges[edge] as usize, k);
            store(match ruled.creases.passes_through(edge, self.channel.depth, k) {
                true => crease_limit(regular.point, regular.own),
                false => regular.smooth_limit(),
            })
        });
        self.fill_blocks(blocks, |regular| store(regular.smooth_limit()));
    }

    pub(crate) fn vertex_limit(&self, vertex: usize) -> Vec4 {
        let (ruled, point) = (&self.channel.grids, load(&self.points[vertex]));
        let (mask, ring) = (ruled.masks.at(vertex, self.channel.depth), ruled.net.adjacency.rings.at(vertex));
        if mask.corner > 0.0 {
            return point;
        }
        if mask.crease > 0.0 {
            let neighbor = |spoke: u32| {
                let corner = ruled.net.adjacency.edges[spoke as usize / 2] as usize;
                self.at(corner, if spoke.is_multiple_of(2) { 1 } else { self.numbering.n - 1 }, 0) - point
            };
            return crease_limit(point, mask.spokes.map(neighbor));
        }
        let sum = |j: usize| ring.iter().map(|&corner| self.at(corner as usize, 1, j) - point).sum::<Vec4>();
        match self.numbering.shape {
            // OpenSubdiv leaves a vertex of valence 2 where it is.
            Shape::Quad if ring.len() == 2 => point,
            Shape::Quad => smooth_limit(Shape::Quad, ring.len(), point, sum(0), sum(1)),
            Shape::Triangle => smooth_limit(Shape::Triangle, ring.len(), point, sum(0), Vec4::ZERO),
        }
    }
}

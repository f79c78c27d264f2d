//! Moves refined points onto the limit surface. Whatever is still sharp at the last level counts as infinitely sharp.

use glam::Vec4;
use planish_parallel::{OutOfMemory, fill, zeroed};

use crate::grid::bands::band_height;
use crate::plan::channel::Channel;
use crate::rules::limit::{crease_limit, smooth_limit};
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

    /// Copies row `j`, as seen from a corner.
    pub(crate) fn copy_row(&self, corner: usize, j: usize, out: &mut [[f32; N]]) {
        let number = |i: usize| self.numbering.point(corner, i, j);
        let last = self.numbering.shape.row_length(self.numbering.n, j);
        if self.numbering.shape == Shape::Triangle || last < 3 {
            (0..=last).for_each(|i| out[i] = self.points[number(i)]);
            return;
        }
        // Between its ends, a quad's row is evenly spaced from any side.
        let step = number(2).wrapping_sub(number(1));
        let mut point = number(1);
        for out in &mut out[1..last] {
            *out = self.points[point];
            point = point.wrapping_add(step);
        }
        out[0] = self.points[number(0)];
        out[last] = self.points[number(last)];
    }

    /// Writes the limit of every point.
    pub(crate) fn project(&self, out: &mut [[f32; N]]) {
        let (skeleton, blocks) = out.split_at_mut(self.numbering.first_block);
        self.project_skeleton(skeleton);
        self.project_blocks(blocks);
    }

    /// Writes those of the vertices and the runs.
    fn project_skeleton(&self, skeleton: &mut [[f32; N]]) {
        let ruled = &self.channel.grids;
        let (vertices, runs) = skeleton.split_at_mut(self.numbering.first_run);
        fill(vertices, |vertex| store(self.vertex_limit(vertex)));
        self.fill_runs(runs, &ruled.net.adjacency.edges, |corner, k, rows| {
            let edge = ruled.net.adjacency.edge_of(corner);
            let regular = rows.point(self.numbering.shape, k);
            store(if ruled.creases.passes_through(edge, self.channel.depth, k) {
                crease_limit(regular.point, regular.own)
            } else {
                regular.smooth_limit()
            })
        });
    }

    pub(crate) fn vertex_limit(&self, vertex: usize) -> Vec4 {
        let ruled = &self.channel.grids;
        let point = load(&self.points[vertex]);
        let mask = ruled.masks.at(vertex, self.channel.depth);
        let ring = ruled.net.adjacency.rings.at(vertex);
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

/// Whether each job has whole grids. A grid then needs nothing that another job changes.
pub(crate) fn can_move_in_place(channel: &Channel) -> bool {
    let Numbering { shape, n, .. } = channel.numbering();
    n >= 2 && band_height(n - 1, shape.points_below(n, n)) >= n - 1
}

/// Refined points, moved onto the limit surface.
pub(crate) fn projected<const N: usize>(
    channel: &Channel,
    mut points: Vec<[f32; N]>,
) -> Result<Vec<[f32; N]>, OutOfMemory> {
    if can_move_in_place(channel) {
        move_in_place(channel, &mut points, |skeleton, blocks| skeleton.project_blocks(blocks))?;
        return Ok(points);
    }
    let mut out = zeroed(points.len())?;
    Refined::new(channel, &points).project(&mut out);
    Ok(out)
}

/// Moves the vertices and the runs, and has `move_blocks` move the rest. That is given the former as they were.
pub(super) fn move_in_place<const N: usize>(
    channel: &Channel,
    points: &mut [[f32; N]],
    move_blocks: impl FnOnce(&Refined<N>, &mut [[f32; N]]),
) -> Result<(), OutOfMemory> {
    let mut limits = zeroed(channel.numbering().first_block)?;
    Refined::new(channel, points).project_skeleton(&mut limits);
    let (skeleton, blocks) = points.split_at_mut(limits.len());
    move_blocks(&Refined::new(channel, skeleton), blocks);
    skeleton.copy_from_slice(&limits);
    Ok(())
}

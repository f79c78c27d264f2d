//! Takes the vertices and runs down one level, without the blocks.
//!
//! A run needs only the row beside it in each of its faces, and the next level of that row needs only the run
//! and the row itself. A vertex likewise needs only its neighbours and the diagonal point of each quad. The
//! rules use nothing but the sums of those rows and diagonals, so the sums are all that is kept.

use glam::Vec4;
use planish_mesh::INFINITELY_SHARP;
use planish_parallel::{for_each, for_each_with, join};

use crate::grid::triangle_block::{row_between, row_on};
use crate::plan::channel::Channel;
use crate::rules::point::{cubic, load, load_at, loop_weight, midpoint, move_vertex, smooth_vertex, store};
use crate::topology::numbering::{Numbering, Shape};

/// About how many points one job makes.
const JOB: usize = 4096;

/// The vertices and runs of one level, and the sums beside them, both numbered by `numbering`.
pub(crate) struct Skeleton<'a, const N: usize> {
    pub channel: &'a Channel,
    pub level: u32,
    pub numbering: Numbering<'a>,
    /// At level 1 these include the centre of each quad, which stands in for the sums.
    pub points: &'a [[f32; N]],
    pub sums: &'a [[f32; N]],
}

impl<const N: usize> Skeleton<'_, N> {
    /// Writes the next level's vertices and runs, and its sums unless `sums` is empty.
    /// Each item of `rows` is one worker's scratch, of at least `2n + 2` values.
    pub(crate) fn step(&self, points: &mut [[f32; N]], sums: &mut [[f32; N]], rows: &mut [Vec<Vec4>]) {
        let n = self.numbering.n;
        let vertex_count = self.numbering.first_run;
        let (vertices, runs) = points.split_at_mut(vertex_count);
        let (diagonals, inner_rows) = sums.split_at_mut(vertex_count.min(sums.len()));
        let run = 2 * n - 1;
        let edges_in_job = JOB.div_ceil(2 * n);
        let step_vertices = || {
            for_each(jobs(vertices, diagonals, JOB), |(job, vertices, diagonals)| {
                for (slot, vertex) in vertices.iter_mut().enumerate() {
                    let (point, diagonal) = self.step_vertex(job * JOB + slot);
                    *vertex = store(point);
                    if let Some(sum) = diagonals.get_mut(slot) {
                        *sum = store(diagonal);
                    }
                }
            });
        };
        let step_runs = || {
            for_each_with(
                jobs(runs, inner_rows, edges_in_job * run),
                rows,
                |rows, (job, runs, inner_rows)| {
                    for (slot, points) in runs.chunks_exact_mut(run).enumerate() {
                        let edge = job * edges_in_job + slot;
                        let sums = inner_rows.get_mut(slot * run..(slot + 1) * run);
                        match (self.numbering.shape, n) {
                            // Spelled out so that short runs stay in registers.
                            (Shape::Quad, 2) => {
                                self.step_quad_run(edge, 2, &mut [Vec4::ZERO; 6], points, sums)
                            }
                            (Shape::Quad, 4) => {
                                self.step_quad_run(edge, 4, &mut [Vec4::ZERO; 10], points, sums)
                            }
                            (Shape::Quad, _) => self.step_quad_run(edge, n, rows, points, sums),
                            (Shape::Triangle, _) => self.step_triangle_run(edge, n, rows, points, sums),
                        }
                    }
                },
            );
        };
        join(step_runs, step_vertices);
    }

    /// The next point along a spoke.
    #[inline(always)]
    fn neighbor(&self, spoke: u32) -> Vec4 {
        let point = match self.level {
            0 => self.channel.grids.net.ends(spoke as usize / 2)[1 - spoke as usize % 2],
            _ => self.numbering.along(spoke, 1),
        };
        load_at(self.points, point)
    }

    #[inline(always)]
    fn centre(&self, corner: usize) -> Vec4 {
        load_at(self.points, self.numbering.first_block + corner / 4)
    }

    /// The moved vertex, and the sum of its quads' new diagonal points.
    #[inline(always)]
    pub(crate) fn step_vertex(&self, vertex: usize) -> (Vec4, Vec4) {
        let ruled = &self.channel.grids;
        let ring = ruled.net.adjacency.rings.at(vertex);
        let mask = ruled.masks.at(vertex, self.level);
        let point = load(&self.points[vertex]);
        let neighbors: Vec4 = ring.iter().map(|&c| self.neighbor(self.numbering.spokes[c as usize])).sum();
        let moved = |smooth: Vec4| move_vertex(mask, point, |spoke| self.neighbor(spoke), || smooth);
        if self.numbering.shape == Shape::Triangle {
            let weight = loop_weight(ring.len());
            return (moved(point * (1.0 - weight * ring.len() as f32) + neighbors * weight), Vec4::ZERO);
        }
        let diagonals = match self.level {
            1 => ring.iter().map(|&corner| self.centre(corner as usize)).sum(),
            _ => load(&self.sums[vertex]),
        };
        let faces = (point * ring.len() as f32 + neighbors * 2.0 + diagonals) * 0.25;
        (moved(smooth_vertex(point, neighbors + faces, ring.len())), faces)
    }

    /// An edge's three points at level 2 of a net of quads.
    pub(crate) fn shortest_run(&self, edge: usize) -> [[f32; N]; 3] {
        let mut points = [[0.0; N]; 3];
        self.step_quad_run(edge, 2, &mut [Vec4::ZERO; 6], &mut points, None);
        points
    }

    /// The sum of the two rows beside an edge at one end, where they meet the runs of the faces' other sides.
    #[inline(always)]
    fn wings(&self, behind: usize, ahead: usize, sides: usize) -> Vec4 {
        let spokes = self.numbering.spokes;
        self.neighbor(spokes[turned(behind, sides - 1, sides)] ^ 1)
            + self.neighbor(spokes[turned(ahead, 1, sides)])
    }

    /// Loads an edge's `n + 1` points and the summed rows beside them, whose last point is at `last`.
    /// Returns both, and whether the edge can ever be smooth: if not, the sums mean nothing.
    #[inline(always)]
    fn load_run<'r>(
        &self,
        edge: usize,
        [n, sides, last]: [usize; 3],
        rows: &'r mut [Vec4],
    ) -> (&'r [Vec4], &'r [Vec4], bool) {
        let ruled = &self.channel.grids;
        let Numbering { vertices, first_run, .. } = self.numbering;
        let (run, beside) = rows[..2 * n + 2].split_at_mut(n + 1);
        let corner = ruled.net.adjacency.edges[edge] as usize;

        run[0] = load_at(self.points, vertices[corner] as usize);
        run[n] = load_at(self.points, vertices[turned(corner, 1, sides)] as usize);
        let stored = first_run + edge * (n - 1);
        run[1..n].iter_mut().zip(&self.points[stored..][..n - 1]).for_each(|(to, from)| *to = load(from));
        if ruled.creases.of(edge) >= INFINITELY_SHARP {
            return (run, beside, false);
        }
        let twin = ruled.net.adjacency.twins[corner] as usize;
        beside[0] = self.wings(corner, twin, sides);
        beside[last] = self.wings(twin, corner, sides);
        if sides == 4 && n == 2 {
            beside[1] = self.centre(corner) + self.centre(twin);
        } else if last > 1 {
            beside[1..last]
                .iter_mut()
                .zip(&self.sums[stored..][..last - 1])
                .for_each(|(to, from)| *to = load(from));
        }
        (run, beside, true)
    }

    #[inline(always)]
    fn step_quad_run(
        &self,
        edge: usize,
        n: usize,
        rows: &mut [Vec4],
        points: &mut [[f32; N]],
        sums: Option<&mut [[f32; N]]>,
    ) {
        let (run, beside, can_smooth) = self.load_run(edge, [n, 4, n], rows);
        if !can_smooth {
            return spline(n, points, |k| run[k]);
        }
        spline(n, points, |k| run[k] * 0.75 + beside[k] * 0.125);
        self.blend_crease(edge, run, points);
        if let Some(sums) = sums {
            spline(n, sums, |k| run[k] + beside[k] * 0.5);
        }
    }

    fn step_triangle_run(
        &self,
        edge: usize,
        n: usize,
        rows: &mut [Vec4],
        points: &mut [[f32; N]],
        sums: Option<&mut [[f32; N]]>,
    ) {
        let (run, beside, can_smooth) = self.load_run(edge, [n, 3, n - 1], rows);
        if !can_smooth {
            return spline(n, points, |k| run[k]);
        }
        row_on(points, |k| run[k], |k| beside[k]);
        self.blend_crease(edge, run, points);
        if let Some(sums) = sums {
            row_between(&mut sums[..2 * n - 2], |k| run[k] * 2.0, |k| beside[k]);
        }
    }

    /// Pulls the smooth points of a semi-sharp edge toward the spline of the old run alone.
    #[inline(always)]
    fn blend_crease(&self, edge: usize, run: &[Vec4], points: &mut [[f32; N]]) {
        let creases = &self.channel.grids.creases;
        if creases.of(edge) == 0.0 {
            return;
        }
        for (point, k) in points.iter_mut().zip(1..) {
            let i = k / 2;
            let sharp =
                if k % 2 == 1 { midpoint(run[i], run[i + 1]) } else { cubic(run[i - 1], run[i], run[i + 1]) };
            let weight = creases.weight(edge, self.level, k);
            *point = store(sharp * weight + load(point) * (1.0 - weight));
        }
    }
}

/// The corner that is `by` further round the same face.
#[inline(always)]
fn turned(corner: usize, by: usize, sides: usize) -> usize {
    corner - corner % sides + (corner + by) % sides
}

/// One step of a cubic B-spline on `n + 1` points, without the two ends.
#[inline(always)]
pub(crate) fn spline<const N: usize>(n: usize, out: &mut [[f32; N]], point: impl Fn(usize) -> Vec4) {
    let (first, pairs) = out[..2 * n - 1].split_at_mut(1);
    let mut a = point(0);
    let mut b = point(1);
    first[0] = store(midpoint(a, b));
    for (pair, k) in pairs.as_chunks_mut::<2>().0.iter_mut().zip(2..) {
        let c = point(k);
        *pair = [store(cubic(a, b, c)), store(midpoint(b, c))];
        a = b;
        b = c;
    }
}

/// Numbered chunks of `points`, each with the same chunk of `sums`, which may be empty.
fn jobs<'a, T: Send>(
    points: &'a mut [T],
    sums: &'a mut [T],
    size: usize,
) -> impl Iterator<Item = (usize, &'a mut [T], &'a mut [T])> + Send {
    let mut sums = sums.chunks_mut(size);
    points
        .chunks_mut(size)
        .enumerate()
        .map(move |(job, points)| (job, points, sums.next().unwrap_or_default()))
}

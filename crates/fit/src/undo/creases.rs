//! Finds the creases and corners of a step, together with the vertices near them.
//!
//! A crease moves an edge's point along one line, from where the smooth rule puts it toward the edge's middle. So an edge that may be
//! creased still says where its vertices are, across that line, and its sharpness can then be read off along it. The same holds for a
//! vertex that may be a corner. Solving for the vertices and reading off the sharpness take turns, which is Gauss and Newton's method.
//!
//! A vertex's rule jumps when one of its edges becomes sharp at all. So a vertex's own equation counts only once it nearly holds.

use glam::Vec3A;
use planish_mesh::{INFINITELY_SHARP, NO_INDEX};
use planish_subdiv::Mask;

use super::rows::Rows;
use super::step::{Step, Tags};

const MOST_ROUNDS: usize = 40;
/// It gives up after so many rounds that do not help.
const PATIENCE: usize = 6;

/// The part of a step that does not fit as it is.
pub(super) struct Trouble<'a> {
    step: Step<'a>,
    fine: &'a [Vec3A],
    /// The tags that are known from the finer level.
    known: &'a Tags,
    /// The sharpness of what is wholly sharp in this step: infinite, if nothing is known of the next.
    full: f32,
    /// A smaller distance may be rounding.
    noise: f32,
    /// The vertices that may move.
    vertices: Vec<usize>,
    /// For each vertex, its place among those.
    places: Vec<u32>,
    /// The points that they count in, in order.
    points: Vec<usize>,
}

/// The simplest decimal within some slack of a share.
fn simplest(share: f32, slack: f32) -> f32 {
    let rounded = [1.0, 2.0, 10.0, 100.0, 1000.0].map(|steps| (share * steps).round() / steps);
    rounded.into_iter().find(|simple| (simple - share).abs() <= slack).unwrap_or(share)
}

/// How far along a line from `start` to `end` a point lies, and how long the line is.
fn along(point: Vec3A, start: Vec3A, end: Vec3A) -> (f32, f32) {
    let line = end - start;
    ((point - start).dot(line) / line.length_squared().max(f32::MIN_POSITIVE), line.length())
}

impl Step<'_> {
    /// Where the smooth rule and the sharp one put an edge's point.
    pub(super) fn edge_line(self, edge: usize, coarse: &[Vec3A]) -> [Vec3A; 2] {
        [0.0, 1.0].map(|crease| {
            let mut sum = Vec3A::ZERO;
            self.add_edge(edge, crease, &mut |(vertex, weight)| sum += coarse[vertex as usize] * weight);
            sum
        })
    }

    pub(super) fn moved_vertex(self, vertex: usize, mask: Mask, coarse: &[Vec3A]) -> Vec3A {
        let mut sum = Vec3A::ZERO;
        self.add_vertex(vertex, mask, &mut |(vertex, weight)| sum += coarse[vertex as usize] * weight);
        sum
    }

    /// Each vertex that shares a face with one of some.
    pub(super) fn widened(self, is_in: &[bool]) -> Vec<bool> {
        let mut wider = is_in.to_vec();
        for face in self.topology.faces().filter(|face| face.iter().any(|&vertex| is_in[vertex as usize])) {
            for &vertex in face {
                wider[vertex as usize] = true;
            }
        }
        wider
    }
}

impl<'a> Trouble<'a> {
    pub(super) fn new(
        step: Step<'a>,
        fine: &'a [Vec3A],
        known: &'a Tags,
        may_move: &[bool],
        full: f32,
        noise: f32,
    ) -> Self {
        let vertices: Vec<usize> = (0..may_move.len()).filter(|&vertex| may_move[vertex]).collect();
        let mut places = vec![NO_INDEX; may_move.len()];
        let mut is_touched = vec![false; fine.len()];
        let layout = step.topology.layout();
        for (&vertex, place) in vertices.iter().zip(0..) {
            places[vertex] = place;
            for face in step.ring(vertex).map(|corner| layout.face_of(corner)) {
                for corner in layout.corners(face) {
                    is_touched[step.topology.indices()[corner] as usize] = true;
                    is_touched[step.edge_point(step.adjacency.edge_of(corner))] = true;
                }
                if let Some(centre) = is_touched.get_mut(step.face_point(face)) {
                    *centre = true;
                }
            }
        }
        let points = (0..fine.len()).filter(|&point| is_touched[point]).collect();
        Self { step, fine, known, full, noise, vertices, places, points }
    }

    fn errors(&self, tags: &Tags, coarse: &[Vec3A]) -> Vec<Vec3A> {
        self.points.iter().map(|&point| self.fine[point] - self.step.point(point, tags, coarse)).collect()
    }

    /// Moves the vertices. Each point's error counts by its `weights`, and hardly at all along its `free` line.
    fn solve(&self, tags: &Tags, coarse: &mut [Vec3A], errors: &[Vec3A], weights: &[f32], free: &[Vec3A]) {
        let rows = Rows::new(self.points.len(), |row, terms| {
            self.step.add_point(self.points[row], tags, &mut |(vertex, weight)| {
                terms.extend(
                    Some((self.places[vertex as usize], weight)).filter(|&(place, _)| place != NO_INDEX),
                );
            });
        });
        let metric =
            |row: usize, error: Vec3A| weights[row] * (error - 0.999 * free[row] * free[row].dot(error));
        let largest =
            errors.iter().zip(weights).map(|(error, weight)| error.length() * weight).fold(0.0, f32::max);
        let slack = (1e-4 * largest).max(1e-3 * self.noise);
        for (&vertex, change) in
            self.vertices.iter().zip(rows.least_squares(self.vertices.len(), errors, metric, slack, 200))
        {
            coarse[vertex] += change;
        }
    }

    /// A share as a sharpness. It is zero if the distance that it stands for is under `least`.
    fn sharpness(&self, (share, length): (f32, f32), least: f32) -> f32 {
        if share.min(1.0) * length <= least {
            return 0.0;
        }
        let share = simplest(share.min(1.0), self.noise / length);
        if share == 1.0 { self.full } else { share }
    }

    fn vertex_miss(&self, vertex: usize, sharpness: f32, tags: &Tags, coarse: &[Vec3A]) -> f32 {
        self.fine[vertex].distance(self.step.moved_vertex(
            vertex,
            self.step.mask(vertex, sharpness, tags),
            coarse,
        ))
    }

    /// An edge that is wholly sharp in the last step may end with it, or go on. That shows only in the weight of a vertex whose
    /// rule changes, so each way is tried there.
    fn choose_endings(&self, vertex: usize, least: f32, tags: &mut Tags, coarse: &[Vec3A]) {
        const MOST_TRIED: usize = 5;
        let edges = self.step.edges_at(vertex);
        if !edges.clone().any(|edge| 0.0 < tags.edges[edge] && tags.edges[edge] < 1.0) {
            return;
        }
        let open: Vec<usize> = edges
            .filter(|&edge| tags.edges[edge] == INFINITELY_SHARP && self.known.edges[edge] == 0.0)
            .take(MOST_TRIED)
            .collect();
        let set = |tags: &mut Tags, choice: u32| {
            for (bit, &edge) in open.iter().enumerate() {
                tags.edges[edge] = if choice >> bit & 1 == 1 { 1.0 } else { INFINITELY_SHARP };
            }
        };
        let fits = |&choice: &u32| {
            set(tags, choice);
            self.vertex_miss(vertex, self.known.vertices[vertex], tags, coarse) <= least
        };
        let choice = (0..1 << open.len()).find(fits);
        set(tags, choice.unwrap_or(0));
    }

    /// Reads off the tags. For each point, it gives the line along which its sharpness is free to take it either way, or zero.
    fn read_tags(&self, least: f32, tags: &mut Tags, coarse: &[Vec3A]) -> Vec<Vec3A> {
        let step = self.step;
        let mut free = vec![Vec3A::ZERO; self.points.len()];
        for (row, &point) in self
            .points
            .iter()
            .enumerate()
            .filter(|&(_, point)| (step.edge_point(0)..step.face_point(0)).contains(point))
        {
            let edge = point - step.edge_point(0);
            if self.known.edges[edge] == 0.0 {
                let [smooth, sharp] = step.edge_line(edge, coarse);
                tags.edges[edge] = self.sharpness(along(self.fine[point], smooth, sharp), least);
                if 0.0 < tags.edges[edge] && tags.edges[edge] < 1.0 {
                    free[row] = (sharp - smooth).normalize_or_zero();
                }
            }
        }
        let vertices = self.points.iter().copied().take_while(|&point| point < step.edge_point(0));
        for vertex in vertices.clone() {
            self.choose_endings(vertex, least, tags, coarse);
        }
        for (row, vertex) in vertices.enumerate().filter(|&(_, vertex)| self.known.vertices[vertex] == 0.0) {
            let miss = |sharpness: f32| self.vertex_miss(vertex, sharpness, tags, coarse);
            let [barely, wholly] = [1e-6, 1.0]
                .map(|sharpness| step.moved_vertex(vertex, step.mask(vertex, sharpness, tags), coarse));
            let partly = self.sharpness(along(self.fine[vertex], barely, wholly), 0.0).min(1.0);
            // A later choice must be clearly better than an earlier one.
            let better = |best: f32, other: f32| if miss(other) + least < miss(best) { other } else { best };
            let sharpness = [self.full, partly].into_iter().fold(0.0, better);
            tags.vertices[vertex] = sharpness;
            if 0.0 < sharpness && sharpness < 1.0 {
                free[row] = (wholly - barely).normalize_or_zero();
            }
        }
        free
    }

    /// The best vertices with the tags that there are. Gives the greatest error that remains.
    pub(super) fn settle(&self, tags: &Tags, coarse: &mut [Vec3A]) -> f32 {
        let count = self.points.len();
        for _ in 0..2 {
            self.solve(
                tags,
                coarse,
                &self.errors(tags, coarse),
                &vec![1.0; count],
                &vec![Vec3A::ZERO; count],
            );
        }
        self.errors(tags, coarse).iter().map(|error| error.length()).fold(0.0, f32::max)
    }

    /// The best vertices and tags.
    pub(super) fn mend(&self, tags: &mut Tags, coarse: &mut [Vec3A]) {
        let vertex_rows = self.points.partition_point(|&point| point < self.step.edge_point(0));
        // How far off the edges and faces still are.
        let level = |errors: &[Vec3A]| {
            let others = &errors[vertex_rows..];
            (others.iter().map(|error| error.length_squared()).sum::<f32>() / others.len() as f32).sqrt()
        };
        let mut doubt = level(&self.errors(tags, coarse));
        let mut best = (0, f32::INFINITY);
        for round in 0..MOST_ROUNDS {
            let least = (0.5 * doubt).max(self.noise);
            let free = self.read_tags(least, tags, coarse);
            let errors = self.errors(tags, coarse);
            let worst = errors.iter().map(|error| error.length()).fold(0.0, f32::max);
            if worst < 0.8 * best.1 {
                best = (round, worst);
            }
            if worst <= 2.0 * self.noise && least == self.noise || round > best.0 + PATIENCE {
                break;
            }
            doubt = level(&errors);
            let trust = doubt.max(self.noise);
            let weight = |(row, error): (usize, &Vec3A)| {
                if row < vertex_rows { (trust / error.length()).powi(2).min(0.3) } else { 1.0 }
            };
            self.solve(tags, coarse, &errors, &Vec::from_iter(errors.iter().enumerate().map(weight)), &free);
        }
    }
}

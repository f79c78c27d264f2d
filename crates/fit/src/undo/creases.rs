//! Finds the creases and corners of a step, together with the vertices near them.
//!
//! A crease moves an edge's point along one line, from where the smooth rule puts it toward the edge's middle. So an edge that may be
//! creased still says where its vertices are, across that line, and its sharpness can then be read off along it. The same holds for a
//! vertex that may be a corner. Solving for the vertices and reading off the sharpness take turns, which is Gauss and Newton's method.
//!
//! A vertex's rule jumps when one of its edges becomes sharp at all. So a vertex's own equation counts only once it nearly holds.

use glam::Vec3A;
use planish_mesh::NO_INDEX;
use planish_subdiv::Mask;

use super::rows::Rows;
use super::step::{Step, Tags};

const MOST_ROUNDS: usize = 40;
/// It gives up after so many rounds that do not help.
const PATIENCE: usize = 4;
/// Up to so many vertices, a search that has failed starts again, so many times. Among more, some have plain rules that decide it.
const MOST_TO_START_AGAIN: usize = 100;
const MOST_STARTS: usize = 8;

/// The part of a step that does not fit as it is.
pub(super) struct Trouble<'a> {
    step: Step<'a>,
    fine: &'a [Vec3A],
    /// The tags that the finer level suggests. They may be wrong where they hardly show there.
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
        }
        for (face, vertices) in step.topology.faces().enumerate() {
            if !vertices.iter().any(|&vertex| may_move[vertex as usize]) {
                continue;
            }
            for corner in layout.corners(face) {
                is_touched[step.topology.indices()[corner] as usize] = true;
                is_touched[step.edge_point(step.adjacency.edge_of(corner))] = true;
            }
            if let Some(centre) = is_touched.get_mut(step.face_point(face)) {
                *centre = true;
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

    /// The sharpness that is wholly sharp in this step, given what the finer level suggests.
    fn full(&self, known: f32) -> f32 {
        if known > 0.0 { known } else { self.full }
    }

    /// An edge's sharpness by its own point. A distance under `least` does not count.
    fn edge_sharpness(&self, edge: usize, (share, length): (f32, f32), least: f32) -> f32 {
        let known = self.known.edges[edge];
        let may_be_smooth = share.min(1.0) * length <= least;
        let may_be_sharp = (1.0 - share) * length <= least;
        if may_be_smooth && !(may_be_sharp && known > 0.0) {
            0.0
        } else if may_be_sharp {
            self.full(known)
        } else {
            simplest(share, self.noise / length)
        }
    }

    fn vertex_miss(&self, vertex: usize, sharpness: f32, tags: &Tags, coarse: &[Vec3A]) -> f32 {
        self.fine[vertex].distance(self.step.moved_vertex(
            vertex,
            self.step.mask(vertex, sharpness, tags),
            coarse,
        ))
    }

    /// An edge's own point cannot tell whether it is sharp where the surface is flat across it, nor whether it stays sharp. Both show in
    /// the rules of its ends, so at a vertex that does not fit, each way is tried.
    fn choose_at(&self, vertex: usize, least: f32, tags: &mut Tags, coarse: &[Vec3A]) {
        const MOST_TRIED: usize = 4;
        let step = self.step;
        let miss = |vertex: usize, tags: &Tags| {
            self.vertex_miss(vertex, self.known.vertices[vertex], tags, coarse).max(least)
        };
        if miss(vertex, tags) <= least {
            return;
        }
        let choices_of = |edge: usize| {
            let [smooth, sharp] = step
                .edge_line(edge, coarse)
                .map(|point| point.distance(self.fine[step.edge_point(edge)]) <= least);
            let full = self.full(self.known.edges[edge]);
            let mut choices = vec![tags.edges[edge]];
            let others = [(0.0, smooth), (full, sharp), (1.0, sharp)]
                .into_iter()
                .filter(|&(sharpness, fits)| fits && sharpness != tags.edges[edge]);
            choices.extend(others.map(|(sharpness, _)| sharpness));
            choices.dedup();
            (edge, choices)
        };
        let inner = step.edges_at(vertex).filter(|&edge| step.is_inner(edge));
        let open: Vec<(usize, Vec<f32>)> =
            inner.map(choices_of).filter(|(_, choices)| choices.len() > 1).take(MOST_TRIED).collect();
        let set = |tags: &mut Tags, mut number: usize| {
            for (edge, choices) in &open {
                tags.edges[*edge] = choices[number % choices.len()];
                number /= choices.len();
            }
        };
        let mut best = (0, f32::INFINITY);
        for number in 0..open.iter().map(|(_, choices)| choices.len()).product() {
            set(tags, number);
            // The far ends may be put right in their turn.
            let far: f32 =
                open.iter().map(|&(edge, _)| miss(step.other_end(edge, vertex) as usize, tags)).sum();
            let cost = miss(vertex, tags) + 0.3 * far;
            if cost + 0.2 * least < best.1 {
                best = (number, cost);
            }
        }
        set(tags, best.0);
    }

    /// Reads off the tags. For each point, it gives the line along which its sharpness is free to take it either way, or zero.
    fn read_tags(&self, least: f32, tags: &mut Tags, coarse: &[Vec3A]) -> Vec<Vec3A> {
        let step = self.step;
        let is_partly = |sharpness: f32| 0.0 < sharpness && sharpness < 1.0;
        let mut free = vec![Vec3A::ZERO; self.points.len()];
        for (row, edge) in self.inner_edges() {
            let [smooth, sharp] = step.edge_line(edge, coarse);
            tags.edges[edge] =
                self.edge_sharpness(edge, along(self.fine[step.edge_point(edge)], smooth, sharp), least);
            if is_partly(tags.edges[edge]) {
                free[row] = (sharp - smooth).normalize_or_zero();
            }
        }
        let vertices = self.points.iter().copied().take_while(|&point| point < step.edge_point(0));
        for vertex in vertices.clone().chain(vertices.clone()) {
            self.choose_at(vertex, least, tags, coarse);
        }
        for (row, vertex) in vertices.enumerate() {
            let known = self.known.vertices[vertex];
            tags.vertices[vertex] = known;
            let miss = |sharpness: f32| self.vertex_miss(vertex, sharpness, tags, coarse);
            if miss(known) <= least {
                continue;
            }
            let [barely, wholly] = [1e-6, 1.0]
                .map(|sharpness| step.moved_vertex(vertex, step.mask(vertex, sharpness, tags), coarse));
            let (share, length) = along(self.fine[vertex], barely, wholly);
            // A later choice must be clearly better than an earlier one.
            let better = |best: f32, other: f32| {
                if miss(best) > (if best > 0.0 { 3.0 } else { 1.5 }) * least
                    && miss(other) + 0.5 * least < miss(best)
                {
                    other
                } else {
                    best
                }
            };
            tags.vertices[vertex] =
                [0.0, self.full(known), simplest(share.clamp(0.0, 1.0), self.noise / length)]
                    .into_iter()
                    .fold(known, better);
            if is_partly(tags.vertices[vertex]) {
                free[row] = (wholly - barely).normalize_or_zero();
            }
        }
        free
    }

    /// The edges that are on no boundary, each after its row.
    fn inner_edges(&self) -> impl Iterator<Item = (usize, usize)> {
        let step = self.step;
        let edge =
            move |point: usize| point.checked_sub(step.edge_point(0)).filter(|_| point < step.face_point(0));
        self.points
            .iter()
            .enumerate()
            .filter_map(move |(row, &point)| Some((row, edge(point).filter(|&edge| step.is_inner(edge))?)))
    }

    /// Solves as if any edge might be creased. Under Catmull-Clark the fine points give each edge's line, so that is nearly exact.
    fn loosen(&self, tags: &Tags, coarse: &mut [Vec3A]) {
        let step = self.step;
        let weights: Vec<f32> =
            self.points.iter().map(|&point| if point < step.edge_point(0) { 1e-3 } else { 1.0 }).collect();
        let mut free = vec![Vec3A::ZERO; self.points.len()];
        for (row, edge) in self.inner_edges() {
            let centre =
                |side: usize| self.fine.get(step.face_point(step.topology.layout().face_of(side))).copied();
            let line = match step.adjacency.sides(edge).map(centre).sum::<Option<Vec3A>>() {
                Some(centres) => self.fine[step.edge_point(edge)] - centres / 2.0,
                None => step
                    .edge_line(edge, coarse)
                    .into_iter()
                    .reduce(|smooth, sharp| sharp - smooth)
                    .unwrap_or_default(),
            };
            // A short line leaves little freedom.
            free[row] = line / line.length().hypot(4.0 * self.noise);
        }
        self.solve(tags, coarse, &self.errors(tags, coarse), &weights, &free);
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
    ///
    /// Moving every other vertex one way and the rest the opposite way shows in no edge or face. Among many creases, the vertices may
    /// fail to agree on how far that has happened. Then each of a few is trusted alone, in turn.
    pub(super) fn mend(&self, tags: &mut Tags, coarse: &mut [Vec3A]) {
        self.loosen(tags, coarse);
        if self.descend(tags, coarse) || self.vertex_rows() > MOST_TO_START_AGAIN {
            return;
        }
        let mut start_tags = tags.clone();
        let mut start = coarse.to_vec();
        for _ in 0..3 {
            self.trust_only(None, &mut start_tags, &mut start);
        }
        if self.errors(&start_tags, &start)[self.vertex_rows()..]
            .iter()
            .any(|error| error.length() > 100.0 * self.noise)
        {
            return;
        }
        for trusted in 0..self.vertex_rows().min(MOST_STARTS) {
            let mut other_tags = start_tags.clone();
            let mut other_coarse = start.clone();
            self.trust_only(Some(trusted), &mut other_tags, &mut other_coarse);
            if self.descend(&mut other_tags, &mut other_coarse) {
                *tags = other_tags;
                coarse.copy_from_slice(&other_coarse);
                return;
            }
        }
    }

    /// How many of the points are those of vertices. They come first.
    fn vertex_rows(&self) -> usize {
        self.points.partition_point(|&point| point < self.step.edge_point(0))
    }

    /// Solves for the edges, the faces and at most the vertex of one row, which is taken to be no new corner.
    fn trust_only(&self, trusted: Option<usize>, tags: &mut Tags, coarse: &mut [Vec3A]) {
        let mut weights = vec![1.0; self.points.len()];
        weights[..self.vertex_rows()].fill(0.0);
        let mut free = self.read_tags(2.0 * self.noise, tags, coarse);
        if let Some(row) = trusted {
            weights[row] = 1.0;
            free[row] = Vec3A::ZERO;
            tags.vertices[self.points[row]] = self.known.vertices[self.points[row]];
        }
        self.solve(tags, coarse, &self.errors(tags, coarse), &weights, &free);
    }

    /// Solves for the vertices and reads off the tags, in turn. Says whether all the points then fit.
    fn descend(&self, tags: &mut Tags, coarse: &mut [Vec3A]) -> bool {
        let vertex_rows = self.vertex_rows();
        // How far off the edges and faces still are.
        let level = |errors: &[Vec3A]| {
            let others = &errors[vertex_rows..];
            (others.iter().map(|error| error.length_squared()).sum::<f32>() / others.len() as f32).sqrt()
        };
        let mut doubt = 0.1 * level(&self.errors(tags, coarse));
        let mut best = (0, f32::INFINITY);
        for round in 0..MOST_ROUNDS {
            let least = (0.5 * doubt).max(2.0 * self.noise);
            let free = self.read_tags(least, tags, coarse);
            let errors = self.errors(tags, coarse);
            let worst = errors.iter().map(|error| error.length()).fold(0.0, f32::max);
            if worst < 0.8 * best.1 {
                best = (round, worst);
            }
            if worst <= 2.5 * self.noise && doubt <= 4.0 * self.noise {
                return true;
            } else if round > best.0 + PATIENCE {
                return worst <= 6.0 * self.noise;
            }
            doubt = level(&errors);
            // Some ways to move the vertices show in no edge or face, so the vertices must count even if they are all off.
            let mean: f32 =
                errors[..vertex_rows].iter().map(|error| error.length() / vertex_rows as f32).sum();
            let trust = doubt.max(self.noise).max(mean);
            let weight = |(row, error): (usize, &Vec3A)| {
                if row < vertex_rows { 0.1 * (trust / error.length()).powi(2).min(1.0) } else { 1.0 }
            };
            self.solve(tags, coarse, &errors, &Vec::from_iter(errors.iter().enumerate().map(weight)), &free);
        }
        false
    }
}

//! Moves a cage so that its surface passes through the places where its vertices were (Halstead and others 1993).
//!
//! Each vertex's limit is a weighted sum of its neighbours, so this is one sparse system. That can be singular, as it
//! is for a cube, so it is solved for least squares by conjugate gradients, which also gives the smallest move.

use glam::{DVec3, Vec3};
use planish_mesh::{Mesh, Topology};
use planish_parallel::gathered;

use crate::weights::{Term, limit_weights};
use crate::{Error, LimitSurface};

/// More steps than this only chase what is nearly singular, with moves far larger than what they mend.
const MOST_STEPS: usize = 200;
/// As a share of the cage's size.
const CLOSE_ENOUGH: f64 = 1e-7;
/// A miss that shrinks by less than this share of a move is one that no cage mends.
const WEAKEST: f64 = 1e-3;

/// A weight of the system: the vertex whose limit it is in, what it weighs, and how much.
type Entry = (u32, Term, f32);

/// The linear map from a cage's vertices to their limits.
struct Limits<'a> {
    topology: &'a Topology,
    entries: Vec<Entry>,
    /// The faces whose points are among the terms.
    large_faces: Vec<usize>,
}

impl Limits<'_> {
    /// For each large face, the mean of some values at its vertices.
    fn face_points(&self, values: &[DVec3]) -> Vec<DVec3> {
        let mut points = vec![DVec3::ZERO; self.large_faces.last().map_or(0, |last| last + 1)];
        for &face in &self.large_faces {
            let vertices = self.topology.face(face);
            points[face] =
                vertices.iter().map(|&vertex| values[vertex as usize]).sum::<DVec3>() / vertices.len() as f64;
        }
        points
    }

    /// The sum of each row, of its weights times `term(row, value)`.
    fn sums(&self, values: &[DVec3], term: impl Fn(usize, DVec3) -> DVec3) -> Vec<DVec3> {
        let face_points = self.face_points(values);
        let mut sums = vec![DVec3::ZERO; values.len()];
        for &(row, column, weight) in &self.entries {
            let value = match column {
                Term::Vertex(vertex) => values[vertex as usize],
                Term::FacePoint(face) => face_points[face as usize],
            };
            sums[row as usize] += f64::from(weight) * term(row as usize, value);
        }
        sums
    }

    fn transposed_times(&self, values: &[DVec3]) -> Vec<DVec3> {
        let mut sums = vec![DVec3::ZERO; values.len()];
        let mut face_sums = vec![DVec3::ZERO; self.large_faces.last().map_or(0, |last| last + 1)];
        for &(row, column, weight) in &self.entries {
            let sum = match column {
                Term::Vertex(vertex) => &mut sums[vertex as usize],
                Term::FacePoint(face) => &mut face_sums[face as usize],
            };
            *sum += f64::from(weight) * values[row as usize];
        }
        for &face in &self.large_faces {
            let vertices = self.topology.face(face);
            for &vertex in vertices {
                sums[vertex as usize] += face_sums[face] / vertices.len() as f64;
            }
        }
        sums
    }
}

fn square(values: &[DVec3]) -> f64 {
    values.iter().map(|value| value.length_squared()).sum()
}

fn longest(values: &[DVec3]) -> f64 {
    values.iter().map(|value| value.length()).fold(0.0, f64::max)
}

impl LimitSurface {
    /// The most that [`interpolating`](Self::interpolating) holds at once, beside the surface.
    pub fn interpolating_bytes(cage: &Mesh) -> u64 {
        let entries = (2 * cage.topology().indices().len() + cage.positions().len()) * size_of::<Entry>();
        let vectors = 6 * cage.positions().len() * size_of::<DVec3>();
        (entries + vectors) as u64
    }

    /// Positions for the cage whose surface passes through its present vertices, and the most that it misses one by.
    pub fn interpolating(&self) -> Result<(Vec<[f32; 3]>, f32), Error> {
        let limits = self.limits();
        let [low, high] = self.cage.bounds().unwrap_or_default().map(|corner| Vec3::from(corner).as_dvec3());
        let mut points: Vec<DVec3> =
            self.cage.positions().iter().map(|&point| Vec3::from(point).as_dvec3()).collect();
        let mut misses = limits.sums(&points, |row, point| points[row] - point);
        let mut direction = limits.transposed_times(&misses);
        let mut slope = square(&direction);
        for _ in 0..MOST_STEPS {
            if slope <= WEAKEST * WEAKEST * square(&misses)
                || longest(&misses) <= CLOSE_ENOUGH * low.distance(high)
            {
                break;
            }
            let change = limits.sums(&direction, |_, way| way);
            let step = slope / square(&change);
            for vertex in 0..points.len() {
                points[vertex] += step * direction[vertex];
                misses[vertex] -= step * change[vertex];
            }
            let downhill = limits.transposed_times(&misses);
            let kept = square(&downhill) / slope;
            slope = square(&downhill);
            for (way, downhill) in direction.iter_mut().zip(&downhill) {
                *way = downhill + kept * *way;
            }
        }
        Ok((points.into_iter().map(|point| point.as_vec3().into()).collect(), longest(&misses) as f32))
    }

    /// With a row for each vertex that is on the surface.
    fn limits(&self) -> Limits<'_> {
        const JOB: usize = 256;
        let rules = self.rules();
        let topology = &**self.cage.topology();
        let is_on_surface = |&vertex: &usize| {
            let mut corners = rules.net().adjacency.rings.at(vertex).iter();
            corners.any(|&corner| !rules.is_hole[topology.layout().face_of(corner as usize)])
        };
        let entries = gathered((0..topology.vertex_count()).step_by(JOB), |first, entries| {
            for vertex in (first..topology.vertex_count().min(first + JOB)).filter(is_on_surface) {
                let weights = limit_weights(rules, vertex).into_iter();
                entries.extend(weights.map(|(term, weight)| (vertex as u32, term, weight as f32)));
            }
        });
        let large_faces = (0..topology.face_count()).filter(|&face| topology.face(face).len() > 4).collect();
        Limits { topology, entries, large_faces }
    }
}

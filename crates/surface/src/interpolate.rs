//! Moves a cage so that its surface passes through the places where its vertices were (Halstead and others 1993).
//!
//! Each vertex's limit is a weighted sum of its neighbours, so this is one sparse system. That can be singular, as it
//! is for a cube, so it is solved for least squares by conjugate gradients, which also gives the smallest move.

use glam::{DVec3, Vec3};
use planish_mesh::internal::gathered;
use planish_subdiv::internal::Shape;

use crate::cell::corner_place;
use crate::{Error, LimitSurface, Place};

/// More steps than this only chase what is nearly singular, with moves far larger than what they mend.
const MOST_STEPS: usize = 200;
/// As a share of the cage's size.
const CLOSE_ENOUGH: f64 = 1e-7;
/// A miss that shrinks by less than this share of a move is one that no cage mends.
const WEAKEST: f64 = 1e-3;

/// A weight of the system: the vertex whose limit it is in, the vertex that it weighs, and how much.
type Entry = (u32, u32, f32);

impl LimitSurface {
    /// Positions for the cage whose surface passes through its present vertices, and the most that it misses one by.
    pub fn interpolating(&self) -> Result<(Vec<[f32; 3]>, f32), Error> {
        let (entries, count) = (self.limit_weights()?, self.cage.positions().len());
        let times = |values: &[DVec3], is_transposed: bool| {
            let mut sums = vec![DVec3::ZERO; count];
            for &(row, column, weight) in &entries {
                let (to, from) = if is_transposed { (column, row) } else { (row, column) };
                sums[to as usize] += f64::from(weight) * values[from as usize];
            }
            sums
        };
        let square = |values: &[DVec3]| values.iter().map(|value| value.length_squared()).sum::<f64>();
        let longest = |values: &[DVec3]| values.iter().map(|value| value.length()).fold(0.0, f64::max);
        let mut points: Vec<DVec3> =
            self.cage.positions().iter().map(|&point| Vec3::from(point).as_dvec3()).collect();
        let mut misses = vec![DVec3::ZERO; count];
        for &(row, column, weight) in &entries {
            misses[row as usize] += f64::from(weight) * (points[row as usize] - points[column as usize]);
        }
        let [low, high] = self.cage.bounds().unwrap_or_default().map(|corner| Vec3::from(corner).as_dvec3());
        let mut direction = times(&misses, true);
        let mut slope = square(&direction);
        for _ in 0..MOST_STEPS {
            if slope <= WEAKEST * WEAKEST * square(&misses)
                || longest(&misses) <= CLOSE_ENOUGH * low.distance(high)
            {
                break;
            }
            let change = times(&direction, false);
            let step = slope / square(&change);
            points.iter_mut().zip(&direction).for_each(|(point, way)| *point += step * way);
            misses.iter_mut().zip(&change).for_each(|(miss, change)| *miss -= step * change);
            let downhill = times(&misses, true);
            let kept = square(&downhill) / std::mem::replace(&mut slope, square(&downhill));
            direction.iter_mut().zip(&downhill).for_each(|(way, downhill)| *way = downhill + kept * *way);
        }
        Ok((points.into_iter().map(|point| point.as_vec3().into()).collect(), longest(&misses) as f32))
    }

    /// Of each vertex that is on the surface.
    fn limit_weights(&self) -> Result<Vec<Entry>, Error> {
        let (rules, topology) = (self.rules(), self.cage.topology());
        let mut places = vec![None; topology.vertex_count()];
        for (face, vertices) in topology.faces().enumerate().filter(|face| !rules.is_hole[face.0]) {
            for (corner, &vertex) in vertices.iter().enumerate() {
                places[vertex as usize].get_or_insert_with(|| {
                    match rules.shape == Shape::Triangle || vertices.len() == 4 {
                        true => Place::new(face as u32, 0, corner_place(rules.shape, corner).into()),
                        false => Place::new(face as u32, corner as u32, [0.0; 2]),
                    }
                });
            }
        }
        let rows = gathered(places.chunks(256).zip((0..).step_by(256)), |(places, first), rows| {
            rows.extend(
                places
                    .iter()
                    .zip(first..)
                    .filter_map(|(place, row)| Some((row, self.weights(place.as_ref()?)))),
            );
        });
        let mut entries = Vec::new();
        for (row, weights) in rows {
            entries.extend(
                weights?
                    .iter()
                    .filter(|weight| weight.position != 0.0)
                    .map(|weight| (row, weight.vertex, weight.position)),
            );
        }
        Ok(entries)
    }
}

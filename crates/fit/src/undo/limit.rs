//! Takes a level back off the limit surface.

use glam::Vec3A;
use planish_mesh::Scheme;
use planish_subdiv::{Shape, crease_limit, smooth_limit};

use super::level::Level;
use super::rows::{Rows, Term};
use super::step::{Step, Tags};
use crate::Error;

const MOST_SWEEPS: usize = 80;

/// What became of the smooth vertices that have only two quads, such as the one on the nose of Blender's monkey.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Folds {
    /// They are where the level had them, as OpenSubdiv's limit masks and ours leave them.
    Left,
    /// They are on the limit too, as Blender puts them.
    Moved,
}

pub(super) fn is_fold(step: Step, vertex: usize) -> bool {
    step.scheme == Scheme::CatmullClark
        && step.ring(vertex).len() == 2
        && step.edges_at(vertex).all(|edge| step.is_inner(edge))
}

/// The other vertices that pull on one's limit, by their offsets from it.
fn add_pulls(step: Step, vertex: usize, tags: &Tags, folds: Folds, terms: &mut Vec<Term>) {
    let mask = step.mask(vertex, tags.vertices[vertex], tags);
    let shape = Shape::of(step.scheme);
    let valence = step.ring(vertex).len();
    if mask.crease > 0.0 {
        terms.extend(
            mask.spokes.map(|edge| (step.other_end(edge as usize, vertex), crease_limit(0.0, [1.0, 0.0]))),
        );
    }
    if mask.smooth() < 1.0 || folds == Folds::Left && is_fold(step, vertex) {
        return;
    }
    let layout = step.topology.layout();
    for ahead in step.ring(vertex).map(|corner| layout.next(corner)) {
        terms.push((step.topology.indices()[ahead], smooth_limit(shape, valence, 0.0, 1.0, 0.0)));
        if shape == Shape::Quad {
            terms.push((
                step.topology.indices()[layout.next(ahead)],
                smooth_limit(shape, valence, 0.0, 0.0, 1.0),
            ));
        }
    }
}

/// The level that has some tags, and whose limit is these points. Gauss and Seidel's sweeps find it, to within a `slack`.
pub(super) fn off_limit(
    scheme: Scheme,
    limit: &Level,
    tags: Tags,
    folds: Folds,
    slack: f32,
) -> Result<Level, Error> {
    let step = Step::new(scheme, &limit.topology)?;
    let pulls = Rows::new(limit.points.len(), |vertex, terms| add_pulls(step, vertex, &tags, folds, terms));
    let mut points = limit.points.clone();
    // Most of a dense mesh is soon done, so each sweep takes only the vertices beside those that have moved.
    let mut is_due = vec![true; points.len()];
    for _ in 0..MOST_SWEEPS {
        for vertex in 0..points.len() {
            if !std::mem::take(&mut is_due[vertex]) {
                continue;
            }
            let row = pulls.row(vertex);
            let pull: Vec3A =
                row.iter().map(|&(other, weight)| (points[other as usize] - points[vertex]) * weight).sum();
            let weight_of_vertex = 1.0 - row.iter().map(|&(_, weight)| weight).sum::<f32>();
            let change = (limit.points[vertex] - points[vertex] - pull) / weight_of_vertex;
            points[vertex] += change;
            if change.abs().max_element() > slack {
                for &(other, _) in row {
                    is_due[other as usize] = true;
                }
                // A crease pulls on the vertices beside it, though they do not pull on that.
                for corner in step.ring(vertex).filter(|_| row.len() <= 2) {
                    for &other in step.topology.face(step.topology.layout().face_of(corner)) {
                        is_due[other as usize] = true;
                    }
                }
            }
        }
    }
    Ok(Level { points, tags, knows_tags: true, ..limit.clone() })
}

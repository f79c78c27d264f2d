//! Something to measure distances from: another version of a cage, or a scan.

use glam::{DVec3, Vec3A};
use planish_mesh::{Asset, Code, Mesh, Space};
use planish_surface::{Facets, LimitSurface};

use crate::one_cage::one_cage;
use crate::prepare::prepare;
use crate::{Journal, Model, Problem, Rules};

/// A file, ready to be asked for distances.
#[derive(Debug)]
pub struct Reference {
    origin: DVec3,
    shape: Shape,
}

#[derive(Debug)]
enum Shape {
    Smooth(Box<LimitSurface>),
    /// Faces, or points. The number is about how far apart those are.
    Scanned(Facets, f32),
}

impl Reference {
    /// It counts as its limit surface, at any level, unless it is points, or triangles where the model has polygons or
    /// far fewer. Distances are in `space`.
    pub fn new(
        other: &Model,
        model: &Asset,
        space: Space,
        rules: &Rules,
        journal: &mut Journal,
    ) -> Result<Self, Problem> {
        let faces = other.asset().face_count();
        let has_polygons = faces < other.asset().triangle_count();
        let is_like_model = model.face_count() == model.triangle_count() && faces <= 2 * model.face_count();
        let is_smooth = faces > 0 && (has_polygons || is_like_model);
        let mesh = if is_smooth {
            one_cage(other, &prepare(other, rules, &mut Journal::default())?.in_space(space))
        } else {
            other.merge(&other.asset().in_space(space))
        }?;
        planish_subdiv::check_finite(&mesh)?;
        let what = if is_smooth {
            "limit surface"
        } else if faces > 0 {
            "faces as they are"
        } else {
            "points"
        };
        journal.notes.push(format!("{}: distances are from its {what}", other.path().display()));
        let shape = if is_smooth {
            Shape::Smooth(LimitSurface::new(&mesh).map_err(Problem::from)?.into())
        } else {
            scanned(&mesh)?
        };
        Ok(Self { origin: mesh.origin().into(), shape })
    }

    /// For each point with its normal, the distance: above zero where the reference lies behind it.
    pub fn distances(&self, points: &[DVec3], normals: &[Vec3A]) -> Result<Vec<f32>, Problem> {
        let points = Vec::from_iter(points.iter().map(|point| (point - self.origin).as_vec3().to_array()));
        let signed = |number: usize, closest: Vec3A, spacing: f32| {
            let offset = Vec3A::from(points[number]) - closest;
            let normal = normals[number];
            // Between the points of a scan there is surface too.
            let along = offset.dot(normal);
            along.hypot((offset.distance(along * normal) - spacing).max(0.0)).copysign(along)
        };
        let distances = match &self.shape {
            Shape::Smooth(surface) => {
                let closest = surface
                    .closest(&points)
                    .and_then(|found| surface.points(&found.places))
                    .map_err(Problem::from)?;
                planish_parallel::filled(points.len(), |number| {
                    signed(number, closest.positions[number].into(), 0.0)
                })
            }
            Shape::Scanned(facets, spacing) => planish_parallel::filled(points.len(), |number| {
                signed(number, facets.closest(points[number].into()).1, *spacing)
            }),
        };
        Ok(distances.map_err(planish_mesh::Error::from)?)
    }
}

/// How far the furthest of some points is from a mesh's faces.
pub(crate) fn greatest_distance(points: &[[f32; 3]], mesh: &Mesh) -> Result<f32, Problem> {
    let reference = Reference { origin: DVec3::ZERO, shape: scanned(mesh)? };
    let points: Vec<DVec3> = points.iter().map(|&point| Vec3A::from(point).as_dvec3()).collect();
    let distances = reference.distances(&points, &vec![Vec3A::Z; points.len()])?;
    Ok(distances.into_iter().map(f32::abs).fold(0.0, f32::max))
}

fn scanned(mesh: &Mesh) -> Result<Shape, Problem> {
    let [low, high] =
        mesh.bounds().ok_or_else(|| Problem::new(Code::Empty, "it has no vertices"))?.map(Vec3A::from);
    if mesh.topology().face_count() > 0 {
        return Ok(Shape::Scanned(Facets::of(mesh), 0.0));
    }
    let points = Facets::new(mesh.positions().iter().map(|&point| [point.into(); 3]).collect());
    Ok(Shape::Scanned(points, 2.0 * low.distance(high) / (mesh.positions().len() as f32).sqrt()))
}

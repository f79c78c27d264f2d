//! The curvature or the distance at each vertex that is drawn, and the scale of their colours.

use glam::{DAffine3, Vec3, Vec3A};
use planish::Reference;
use planish_mesh::stretch;
use planish_mesh::{Mesh, Problem, Scheme};
use planish_normals::{Weight, vertex_normals};
use planish_surface::{Derivatives, LimitSurface, Place, level_places};

use crate::document::settings::Quantity;
use crate::view::curvature::{gaussian_curvature, mean_curvature};

/// A cage, and the level of it that is drawn.
pub(crate) struct Measured<'a> {
    pub cage: &'a Mesh,
    pub refined: &'a Mesh,
    pub level: u32,
    /// In its file's world.
    pub placement: DAffine3,
}

impl Quantity {
    /// The legend's title, and its unit if the file's is so many metres.
    pub(crate) fn title(self, meters_per_unit: Option<f64>) -> [&'static str; 2] {
        const UNITS: [(f64, [&str; 3]); 5] = [
            (1.0, ["1/m", "1/m²", "m"]),
            (0.01, ["1/cm", "1/cm²", "cm"]),
            (0.001, ["1/mm", "1/mm²", "mm"]),
            (0.0254, ["1/in", "1/in²", "in"]),
            (0.3048, ["1/ft", "1/ft²", "ft"]),
        ];
        let known = UNITS
            .iter()
            .find(|unit| meters_per_unit.is_some_and(|meters| (meters / unit.0 - 1.0).abs() < 1e-4));
        let [mean, gaussian, distance] = known.map_or(["1/unit", "1/unit²", "model units"], |unit| unit.1);
        match self {
            Self::Mean => ["Mean curvature", mean],
            Self::Gaussian => ["Gaussian curvature", gaussian],
            Self::Distance => ["Distance", distance],
        }
    }

    /// A round number for the top of the legend, in a scene of some size with these values.
    pub(crate) fn top(self, size: f64, values: impl Iterator<Item = f32>) -> f32 {
        let top = match self {
            // That of a ball about a sixteenth as wide as the scene.
            Self::Mean => 32.0 / size,
            Self::Gaussian => (24.0 / size).powi(2),
            Self::Distance => {
                let greatest = values
                    .filter(|value| value.is_finite())
                    .fold(1e-4 * size, |most, value| most.max(value.abs().into()));
                let decade = 10f64.powf(greatest.log10().floor());
                (greatest / decade).ceil() * decade
            }
        };
        format!("{top:.0e}").parse().unwrap_or(1.0)
    }
}

impl Measured<'_> {
    /// The limit surface and each vertex's place on it, unless the faces are the surface.
    fn exact(&self, inset: f32) -> Result<Option<(LimitSurface, Vec<Place>)>, planish_surface::Error> {
        if self.level == 0 || self.cage.rules().scheme == Scheme::Bilinear {
            return Ok(None);
        }
        let places = level_places(self.cage, self.refined.topology(), self.level, inset)?;
        let Some(&any) = places.iter().flatten().next() else { return Ok(None) };
        Ok(Some((
            LimitSurface::new(self.cage)?,
            places.into_iter().map(|place| place.unwrap_or(any)).collect(),
        )))
    }

    pub(crate) fn curvature(&self, is_gaussian: bool) -> Result<Vec<f32>, Problem> {
        // A pole has no curvature of its own, so it gets that of a place beside it.
        let Some((surface, places)) = self.exact(0.5).map_err(Problem::from)? else {
            let values =
                if is_gaussian { gaussian_curvature(self.refined) } else { mean_curvature(self.refined) }?;
            let scale = stretch(&self.placement).powi(if is_gaussian { -2 } else { -1 }) as f32;
            return Ok(values.into_iter().map(|value| value * scale).collect());
        };
        let axes = self.placement.matrix3;
        let mut values = Vec::with_capacity(places.len());
        for places in places.chunks(1 << 16) {
            let Derivatives { du, dv, duu, duv, dvv, .. } =
                surface.derivatives(places).map_err(Problem::from)?;
            values.extend((0..places.len()).map(|slot| {
                // The two fundamental forms (do Carmo 1976, section 3.3), with convex as positive.
                let [u, v, uu, uv, vv] =
                    [&du, &dv, &duu, &duv, &dvv].map(|all| axes * Vec3::from(all[slot]).as_dvec3());
                let inward = v.cross(u).normalize_or_zero() * axes.determinant().signum();
                let area = u.cross(v).length_squared();
                let [l, m, n] = [uu, uv, vv].map(|second| second.dot(inward));
                let above = if is_gaussian {
                    l * n - m * m
                } else {
                    (l * v.dot(v) - 2.0 * m * u.dot(v) + n * u.dot(u)) / 2.0
                };
                if area > 0.0 { (above / area) as f32 } else { 0.0 }
            }));
        }
        Ok(values)
    }

    pub(crate) fn distances(&self, reference: &Reference) -> Result<Vec<f32>, Problem> {
        let (positions, normals) = match self.exact(0.0).map_err(Problem::from)? {
            Some((surface, places)) => surface
                .points(&places)
                .map(|points| (points.positions, points.normals))
                .map_err(Problem::from)?,
            None => (self.refined.positions().to_vec(), vertex_normals(self.refined, Weight::Angle)?),
        };
        let turn = self.placement.matrix3.inverse().transpose();
        let turned =
            |&normal: &[f32; 3]| (turn * Vec3::from(normal).as_dvec3()).as_vec3a().normalize_or(Vec3A::Z);
        let points = Vec::from_iter(
            positions
                .iter()
                .map(|&point| self.placement.transform_point3(glam::Vec3::from(point).as_dvec3())),
        );
        let mut distances = reference.distances(&points, &Vec::from_iter(normals.iter().map(turned)))?;
        distances
            .iter_mut()
            .zip(self.refined.used_vertices())
            .filter(|marked| !marked.1)
            .for_each(|marked| *marked.0 = 0.0);
        Ok(distances)
    }
}

#[test]
fn a_barrel_has_the_curvature_of_its_b_spline() {
    // The middle ring of a tube round the unit octagon. A cubic B-spline bends there by 2 (1 - cos a) / sin² a.
    let angle = std::f32::consts::TAU / 8.0;
    let points = (0..56).map(|i| [(angle * i as f32).cos(), (angle * i as f32).sin(), (i / 8) as f32]);
    let cage = planish_cages::mesh(
        points.collect(),
        (0..48).map(|i| [i, i / 8 * 8 + (i + 1) % 8, i / 8 * 8 + (i + 1) % 8 + 8, i + 8]),
    );
    let refined = planish_subdiv::subdivide(&cage, 5).unwrap();
    let placement = DAffine3::from_scale([-2.0, 2.0, 5.0].into());
    let measured = Measured { cage: &cage, refined: &refined, level: 5, placement };
    let expected = 2.0 * (1.0 - angle.cos()) / angle.sin().powi(2) / 2.0 / 2.0;
    assert!((measured.curvature(false).unwrap()[24] / expected - 1.0).abs() < 0.01);
    assert!(measured.curvature(true).unwrap()[24].abs() < 1e-5);
}

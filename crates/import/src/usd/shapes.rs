//! USD's cubes, planes, spheres, cylinders, cones and capsules, as meshes.
//!
//! The flat ones are polygons. The round ones are cages, turned from a profile as on a lathe, so that they get smoother
//! with the level. A B-spline round a regular polygon lies a little inside it, so the cage is that much larger.

use std::f64::consts::{FRAC_PI_2, TAU};

use anyhow::Result;
use glam::{DVec2, DVec3};
use planish_mesh::{Crease, INFINITELY_SHARP, SharpVertex};

use super::values::Timed;
use crate::polygons::Polygons;

/// The faces round a whole turn.
const STEPS: u32 = 24;

/// A point of a profile: its distance from the axis, and its height.
struct Ring {
    place: DVec2,
    /// The normals of the faces below it and above it. They differ at a rim.
    normals: [DVec2; 2],
}

impl Ring {
    fn smooth(place: DVec2, normal: DVec2) -> Self {
        Self { place, normals: [normal; 2] }
    }
}

/// How much larger a cage of [`STEPS`] sides is than its limit.
fn swelling() -> f64 {
    3.0 / (2.0 + (TAU / f64::from(STEPS)).cos())
}

/// A quarter of a circle about a point of the axis, from the bottom if `first` is `-STEPS / 4`, or from the side if it is 0.
fn arc(first: i32, radius: f64, height: f64) -> impl Iterator<Item = Ring> {
    (first..=first + STEPS as i32 / 4).map(move |step| {
        let normal = DVec2::from_angle(FRAC_PI_2 * f64::from(step) / f64::from(STEPS / 4));
        let is_pole = step.unsigned_abs() == STEPS / 4;
        let normal = if is_pole { normal.with_x(0.0) } else { normal };
        Ring::smooth(normal * radius * swelling() + DVec2::Y * height, normal)
    })
}

fn capsule([bottom, top]: [f64; 2], height: f64) -> Vec<Ring> {
    let lower = arc(-(STEPS as i32) / 4, bottom, -height / 2.0);
    lower.chain(arc(0, top, height / 2.0).skip(usize::from(height == 0.0))).collect()
}

/// With a radius of zero at one end, it is a cone.
fn cylinder([bottom, top]: [f64; 2], height: f64) -> Vec<Ring> {
    let side = DVec2::new(height, bottom - top).normalize_or(DVec2::X);
    let [low, high] = [-height / 2.0, height / 2.0];
    let rings = [
        (bottom > 0.0).then(|| Ring::smooth(DVec2::Y * low, DVec2::NEG_Y)),
        Some(Ring { place: DVec2::new(bottom, low), normals: [DVec2::NEG_Y, side] }),
        Some(Ring { place: DVec2::new(top, high), normals: [side, DVec2::Y] }),
        (top > 0.0).then(|| Ring::smooth(DVec2::Y * high, DVec2::Y)),
    ];
    rings.into_iter().flatten().collect()
}

/// Turns a profile, which starts and ends on the axis, about Z. `turn` takes that to the shape's own axis.
fn lathe(profile: &[Ring], turn: fn(DVec3) -> DVec3) -> Polygons {
    let last = profile.len() - 1;
    let around = |flat: DVec2, step: u32| {
        turn((DVec2::from_angle(TAU * f64::from(step) / f64::from(STEPS)) * flat.x).extend(flat.y))
    };
    let vertex = |ring: usize, step: u32| match ring {
        0 => 0,
        _ => 1 + (ring as u32 - 1) * STEPS + if ring == last { 0 } else { step % STEPS },
    };
    let mut polygons = Polygons::default();
    let mut points = Vec::new();
    let mut normals = Vec::new();
    for (number, ring) in profile.iter().enumerate() {
        let is_pole = number == 0 || number == last;
        let swollen = ring.place * DVec2::new(swelling(), 1.0);
        points.extend((0..if is_pole { 1 } else { STEPS }).map(|step| around(swollen, step)));
        let is_sharp = ring.normals[0] != ring.normals[1];
        if is_sharp && is_pole {
            polygons.sharp_vertices.push(SharpVertex::new(vertex(number, 0), INFINITELY_SHARP));
        } else if is_sharp {
            let rim = (0..STEPS)
                .map(|step| Crease::new(vertex(number, step), vertex(number, step + 1), INFINITELY_SHARP));
            polygons.creases.extend(rim);
        }
    }
    for (lower, step) in (0..last).flat_map(|lower| (0..STEPS).map(move |step| (lower, step))) {
        let mut corners = vec![(lower, step), (lower, step + 1), (lower + 1, step + 1), (lower + 1, step)];
        corners.dedup_by_key(|&mut (ring, step)| vertex(ring, step));
        polygons.sizes.push(corners.len() as u32);
        for (ring, step) in corners {
            polygons.indices.push(vertex(ring, step));
            normals.push(around(profile[ring].normals[usize::from(ring == lower)], step).as_vec3().into());
        }
    }
    polygons.set_positions(points.into_iter());
    polygons.normals = Some((normals, (0..polygons.indices.len() as u32).collect()));
    polygons
}

/// Quads with flat shading.
fn flat(points: &[DVec3], faces: &[[u32; 4]]) -> Polygons {
    let mut polygons = Polygons {
        indices: faces.as_flattened().to_vec(),
        sizes: vec![4; faces.len()],
        ..Polygons::default()
    };
    polygons.set_positions(points.iter().copied());
    let normal = |face: &[u32; 4]| {
        let [a, b, c, _] = face.map(|vertex| points[vertex as usize]);
        (b - a).cross(c - a).normalize_or_zero().as_vec3().into()
    };
    polygons.normals = Some((
        faces.iter().map(normal).collect(),
        (0..faces.len() as u32).flat_map(|face| [face; 4]).collect(),
    ));
    polygons
}

pub(super) fn is_shape(kind: &str) -> bool {
    matches!(kind, "Cube" | "Plane" | "Sphere" | "Cylinder" | "Cylinder_1" | "Cone" | "Capsule" | "Capsule_1")
}

/// The faces of a prim that [`is_shape`], and whether they are polygons and no cage.
pub(super) fn shape(prim: &Timed, kind: &str) -> Result<(Polygons, bool)> {
    let size = |name: &str, usual: f64| anyhow::Ok(prim.number(name)?.unwrap_or(usual).abs());
    let turn: fn(DVec3) -> DVec3 = match &*prim.word("axis")? {
        "X" => |point| DVec3::new(point.z, point.x, point.y),
        "Y" => |point| DVec3::new(point.y, point.z, point.x),
        _ => |point| point,
    };
    let radii = |usual: f64| {
        let radius = size("radius", usual)?;
        anyhow::Ok([size("radiusBottom", radius)?, size("radiusTop", radius)?])
    };
    let profile = match kind {
        "Cube" => {
            let side = size("size", 2.0)?;
            let corner =
                |bits: u32| DVec3::from([0, 1, 2].map(|bit| side * (f64::from(bits >> bit & 1) - 0.5)));
            let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
            return Ok((flat(&Vec::from_iter((0..8).map(corner)), &faces), true));
        }
        "Plane" => {
            // The width is along X, or along Z if X is the plane's normal.
            let sides = DVec2::new(size("width", 2.0)?, size("length", 2.0)?) / 2.0;
            let sides = if turn(DVec3::Z) == DVec3::Z { sides } else { DVec2::new(sides.y, sides.x) };
            let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
            return Ok((
                flat(&corners.map(|corner| turn((DVec2::from(corner) * sides).extend(0.0))), &[[0, 1, 2, 3]]),
                true,
            ));
        }
        "Sphere" => capsule(radii(1.0)?, 0.0),
        "Capsule" | "Capsule_1" => capsule(radii(0.5)?, size("height", 1.0)?),
        "Cone" => cylinder([size("radius", 1.0)?, 0.0], size("height", 2.0)?),
        _ => cylinder(radii(1.0)?, size("height", 2.0)?),
    };
    Ok((lathe(&profile, turn), false))
}

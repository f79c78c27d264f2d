//! The closest point of some flat triangles.

use glam::Vec3A;
use planish_mesh::Mesh;

use crate::index::boxes::Boxes;

/// Triangles, found by their boxes. A point is a triangle with no size.
#[derive(Debug)]
pub struct Facets {
    triangles: Vec<[Vec3A; 3]>,
    boxes: Boxes,
}

fn closest_in_triangle(point: Vec3A, [a, b, c]: [Vec3A; 3]) -> Vec3A {
    let sides = [[a, b], [b, c], [c, a]];
    let normal = (b - a).cross(c - a).normalize_or_zero();
    if sides.iter().all(|&[from, to]| (to - from).cross(point - from).dot(normal) > 0.0) {
        return point - normal * (point - a).dot(normal);
    }
    let on = |[from, to]: [Vec3A; 2]| {
        let way = (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
        from.lerp(to, way.clamp(0.0, 1.0))
    };
    sides
        .map(on)
        .into_iter()
        .min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))
        .unwrap_or(a)
}

impl Facets {
    /// From the corners of each.
    pub fn new(triangles: Vec<[Vec3A; 3]>) -> Self {
        let boxed = |(&[a, b, c], number): (&[Vec3A; 3], u32)| ([a.min(b).min(c), a.max(b).max(c)], number);
        Self { boxes: Boxes::new(triangles.iter().zip(0..).map(boxed).collect()), triangles }
    }

    /// A mesh's [triangles](Mesh::triangles).
    pub fn of(mesh: &Mesh) -> Self {
        let point =
            |corner: u32| Vec3A::from(mesh.positions()[mesh.topology().indices()[corner as usize] as usize]);
        Self::new(mesh.triangles().into_iter().map(|corners| corners.map(point)).collect())
    }

    /// The corners of each.
    pub fn triangles(&self) -> &[[Vec3A; 3]] {
        &self.triangles
    }

    /// The number of the nearest triangle, and its closest point. With no triangles, that is not finite.
    pub fn closest(&self, point: Vec3A) -> (usize, Vec3A) {
        let mut best = (0, Vec3A::NAN);
        let mut least = f32::INFINITY;
        self.boxes.near(point, least, &mut Vec::with_capacity(32), |number| {
            let found = closest_in_triangle(point, self.triangles[number as usize]);
            if found.distance_squared(point) < least {
                least = found.distance_squared(point);
                best = (number as usize, found);
            }
            least.next_down()
        });
        best
    }
}

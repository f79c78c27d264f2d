use std::collections::HashMap;

use glam::{DVec3, I64Vec3, Vec3};
use planish_mesh::Mesh;

/// A mesh's triangles in a grid of cells, for measuring how far points are from it. It shares no code with the
/// surface that it is used to check.
pub struct Near {
    triangles: Vec<[DVec3; 3]>,
    cells: HashMap<I64Vec3, Vec<u32>>,
    side: f64,
    reach: f64,
}

impl Near {
    /// For distances of up to `reach`.
    pub fn new(mesh: &Mesh, reach: f32) -> Self {
        let point = |corner: u32| {
            Vec3::from(mesh.positions()[mesh.topology().indices()[corner as usize] as usize]).as_dvec3()
        };
        let triangles: Vec<[DVec3; 3]> =
            mesh.triangles().into_iter().map(|corners| corners.map(point)).collect();
        let [low, high] = mesh.bounds().unwrap_or_default();
        let reach = f64::from(reach);
        let side =
            (f64::from(crate::distance(low, high)) / (triangles.len() as f64).sqrt().clamp(1.0, 200.0) * 2.0)
                .max(reach);
        let mut cells: HashMap<I64Vec3, Vec<u32>> = HashMap::new();
        for (&[a, b, c], number) in triangles.iter().zip(0..) {
            let [low, high] = [a.min(b).min(c) - reach, a.max(b).max(c) + reach]
                .map(|corner| (corner / side).floor().as_i64vec3());
            let rows = (low.z..=high.z).flat_map(|z| (low.y..=high.y).map(move |y| (y, z)));
            rows.for_each(|(y, z)| {
                (low.x..=high.x).for_each(|x| cells.entry(I64Vec3::new(x, y, z)).or_default().push(number))
            });
        }
        Self { triangles, cells, side, reach }
    }

    /// Infinite if it is past the reach.
    pub fn distance(&self, point: [f32; 3]) -> f32 {
        let point = Vec3::from(point).as_dvec3();
        let near = self.cells.get(&(point / self.side).floor().as_i64vec3()).into_iter().flatten();
        let distances = near.map(|&number| to_triangle(point, self.triangles[number as usize]));
        distances.filter(|&distance| distance <= self.reach).fold(f64::INFINITY, f64::min) as f32
    }
}

fn to_triangle(point: DVec3, [a, b, c]: [DVec3; 3]) -> f64 {
    let normal = (b - a).cross(c - a);
    let sides = [[a, b], [b, c], [c, a]];
    if sides.iter().all(|&[from, to]| (to - from).cross(point - from).dot(normal) > 0.0) {
        return (point - a).dot(normal).abs() / normal.length();
    }
    let to_side = |[from, to]: [DVec3; 2]| {
        let way = (point - from).dot(to - from) / (to - from).length_squared().max(f64::MIN_POSITIVE);
        point.distance(from.lerp(to, way.clamp(0.0, 1.0)))
    };
    sides.map(to_side).into_iter().fold(f64::INFINITY, f64::min)
}

//! Points from all over a mesh, and from all over a cage's surface.

use glam::Vec3A;
use planish_mesh::Mesh;
use planish_surface::{Facets, Place};

pub(super) fn area([a, b, c]: [Vec3A; 3]) -> f32 {
    (b - a).cross(c - a).length() / 2.0
}

/// So many points, evenly by area. In each triangle they follow Roberts's sequence, which leaves no gaps.
pub(super) fn by_area(facets: &Facets, count: usize) -> Vec<[f32; 3]> {
    const STRIDES: [f64; 2] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];
    let share =
        facets.triangles().iter().map(|&triangle| f64::from(area(triangle))).sum::<f64>() / count as f64;
    let mut points = Vec::new();
    let mut passed = 0.0;
    for &triangle @ [a, b, c] in facets.triangles() {
        passed += f64::from(area(triangle));
        while (points.len() as f64 + 0.5) * share < passed {
            let [u, v] = STRIDES.map(|stride| (0.5 + stride * points.len() as f64).fract() as f32);
            let [u, v] = if u + v > 1.0 { [1.0 - u, 1.0 - v] } else { [u, v] };
            points.push((a + (b - a) * u + (c - a) * v).into());
        }
    }
    points
}

/// Points about a distance apart along some of a mesh's sides.
pub(super) fn along_sides(mesh: &Mesh, sides: &[usize], spacing: f32) -> Vec<[f32; 3]> {
    let topology = mesh.topology();
    let mut points = Vec::new();
    let mut passed = 0.0;
    for &side in sides {
        let [from, to] = [side, topology.layout().next(side)]
            .map(|end| Vec3A::from(mesh.positions()[topology.indices()[end] as usize]));
        let length = f64::from(from.distance(to));
        passed += length;
        while let beyond @ 0.0.. = passed - (points.len() as f64 + 0.5) * f64::from(spacing) {
            points.push(to.lerp(from, (beyond / length) as f32).into());
        }
    }
    points
}

/// In each of a cage's triangles, the places of a lattice with so many steps along a side.
pub(super) fn lattice(cage: &Mesh, steps: u32) -> Vec<Place> {
    let in_triangle =
        (0..=steps).flat_map(|j| (0..=steps - j).map(move |i| [i, j].map(|step| step as f32 / steps as f32)));
    (0..cage.topology().face_count() as u32)
        .flat_map(|face| in_triangle.clone().map(move |uv| Place::new(face, 0, uv)))
        .collect()
}

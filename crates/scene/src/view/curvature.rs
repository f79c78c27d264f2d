//! Mean curvature, as half the divergence of the unit normal. On a sphere it is one over the radius.

use glam::Vec3;
use planish_mesh::internal::vector_area;
use planish_mesh::{Error, Mesh};
use planish_normals::{Weight, vertex_normals};

/// At each vertex, the flux of the normal out of its faces over their area. Convex is positive.
pub(crate) fn mean_curvature(mesh: &Mesh) -> Result<Vec<f32>, Error> {
    let (positions, normals) = (mesh.positions(), vertex_normals(mesh, Weight::Max)?);
    let at = |values: &[[f32; 3]], vertex: u32| Vec3::from(values[vertex as usize]).as_dvec3();
    let mut sums = vec![[0.0; 2]; positions.len()];
    for face in mesh.topology().faces() {
        let area = vector_area(positions, face);
        let Some(up) = area.try_normalize() else { continue };
        let sides = face.iter().zip(face.iter().cycle().skip(1));
        let flux: f64 = sides
            .map(|(&a, &b)| {
                (at(positions, b) - at(positions, a)).cross(up).dot(at(&normals, a).midpoint(at(&normals, b)))
            })
            .sum();
        for &vertex in face {
            let [total_flux, total_area] = sums[vertex as usize];
            sums[vertex as usize] = [total_flux + flux, total_area + area.length()];
        }
    }
    Ok(sums
        .into_iter()
        .map(|[flux, area]| if area > 0.0 { (0.5 * flux / area) as f32 } else { 0.0 })
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sphere_of_radius_four_has_a_quarter() {
        let cube = planish_obj::parse(planish_assets::CUBE.as_bytes(), None).unwrap().mesh;
        let [low, high] = cube.bounds().unwrap().map(Vec3::from);
        let ball = planish_subdiv::subdivide(&cube, 4).unwrap();
        let on_sphere =
            ball.positions().iter().map(|&p| ((Vec3::from(p) - low.midpoint(high)).normalize() * 4.0).into());
        let sphere = ball.clone().with_positions(on_sphere.collect()).unwrap();
        let curvatures = mean_curvature(&sphere).unwrap();
        let errors = |vertices: &[f32]| {
            vertices.iter().map(|curvature| (curvature / 0.25 - 1.0).abs()).fold(0.0, f32::max)
        };
        assert!(errors(&curvatures[8..]) < 0.02, "{} {}", errors(&curvatures[8..]), errors(&curvatures[..8]));
        // The cube's corners have three faces, from whose corner triangles Max's weights give no exact normal.
        assert!(errors(&curvatures[..8]) < 0.05);
    }
}

//! The curvature of a mesh that stands for no smooth surface. On a sphere the mean is one over the radius, and the
//! Gaussian is the square of that.

use glam::Vec3;
use planish_mesh::{Error, Mesh, vector_area};
use planish_normals::{Weight, vertex_normals};

/// At each vertex, the flux of the normal out of its faces over their area. Convex is positive.
pub(crate) fn mean_curvature(mesh: &Mesh) -> Result<Vec<f32>, Error> {
    let positions = mesh.positions();
    let normals = vertex_normals(mesh, Weight::Max)?;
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

/// At each inner vertex, what its faces' angles lack of a whole turn, over its share of their area.
pub(crate) fn gaussian_curvature(mesh: &Mesh) -> Result<Vec<f32>, Error> {
    let positions = mesh.positions();
    let mut sums = vec![[std::f64::consts::TAU, 0.0]; mesh.positions().len()];
    for face in mesh.topology().faces() {
        let share = vector_area(positions, face).length() / face.len() as f64;
        for (slot, &vertex) in face.iter().enumerate() {
            let [here, next, previous] = [0, 1, face.len() - 1]
                .map(|step| Vec3::from(positions[face[(slot + step) % face.len()] as usize]).as_dvec3());
            let [lack, area] = sums[vertex as usize];
            sums[vertex as usize] = [
                lack - (next - here)
                    .cross(previous - here)
                    .length()
                    .atan2((next - here).dot(previous - here)),
                area + share,
            ];
        }
    }
    mesh.topology().adjacency()?;
    mesh.topology()
        .edges()
        .filter(|edge| edge.boundary)
        .flat_map(|edge| edge.vertices)
        .for_each(|vertex| sums[vertex as usize][0] = 0.0);
    Ok(sums.into_iter().map(|[lack, area]| if area > 0.0 { (lack / area) as f32 } else { 0.0 }).collect())
}

#[test]
fn a_cubes_corner_has_a_quarter_turn_over_an_eighth_of_its_area() {
    let expected = std::f32::consts::FRAC_PI_2 / 3.0;
    assert!(
        gaussian_curvature(&planish_cages::cube()).unwrap().iter().all(|own| (own - expected).abs() < 1e-6)
    );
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

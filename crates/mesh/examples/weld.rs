//! Joins two loose triangles into a square, and reports on both.

use planish_mesh::{Mesh, Report, Topology, weld};

fn main() -> Result<(), planish_mesh::Error> {
    let positions = vec![[0., 0., 0.], [1., 0., 0.], [1., 1., 0.], [0., 0., 0.], [1., 1., 0.], [0., 1., 0.]];
    let loose = Mesh::new(positions, Topology::from_triangles(6, vec![0, 1, 2, 3, 4, 5])?)?;
    for mesh in [&loose, &weld(&loose, 0.0)?.mesh] {
        let Report { components, boundary_edges, area, .. } = Report::new(mesh)?;
        println!("pieces: {components}, open edges: {boundary_edges}, area: {area}");
    }
    Ok(())
}

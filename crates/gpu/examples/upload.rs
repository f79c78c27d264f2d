//! Opens the fastest adapter, and copies a triangle to it.

use planish_gpu::{Edges, Gpu, GpuMesh};
use planish_mesh::{Mesh, Topology};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let corners = vec![[0., 0., 0.], [1., 0., 0.], [0., 1., 0.]];
    let mesh = Mesh::new(corners, Topology::from_triangles(3, vec![0, 1, 2])?)?;
    let gpu = Gpu::open()?;
    println!("{} bytes on {}", GpuMesh::upload(gpu.device(), &mesh, Edges::With)?.bytes(), gpu.name());
    Ok(())
}

//! Opens a GPU, and holds a mesh in its buffers.
//!
//! ```no_run
//! use planish_gpu::{Edges, Gpu, GpuMesh};
//! use planish_mesh::{Mesh, Topology};
//!
//! let corners = vec![[0., 0., 0.], [1., 0., 0.], [0., 1., 0.]];
//! let mesh = Mesh::new(corners, Topology::from_triangles(3, vec![0, 1, 2])?)?;
//! let gpu = Gpu::open()?;
//! let on_gpu = GpuMesh::upload(gpu.device(), &mesh, Edges::With)?;
//! println!("{} bytes on {}", on_gpu.bytes(), gpu.name());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Invariants
//!
//! - A [`GpuMesh`] of any size fits the device's limits, because it is a list of self-contained chunks.
//! - Everything but [`Gpu`] takes the caller's own [`wgpu::Device`], and needs no optional feature.

mod device;
mod error;
mod lines;
mod mesh;
mod upload;

pub use device::{Gpu, buffer_of, checked, configure, instance, read_buffer, submit, surviving, wait};
pub use error::Error;
pub use lines::SpacedEdge;
pub use mesh::{Buffers, Chunk, GpuMesh, PartRanges};
pub use upload::{Edges, mean_edge_length, refined_spacing};
pub use wgpu;

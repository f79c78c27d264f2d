//! Catmull-Clark subdivision as compute passes, straight into the buffers that the renderer draws.
//!
//! ```no_run
//! # use planish_mesh::{Mesh, Topology};
//! use planish_subdiv_gpu::{GpuEvaluator, Options};
//!
//! # let cage = Mesh::new(vec![[0.0; 3]; 3], Topology::from_triangles(3, vec![0, 1, 2])?)?;
//! # let gpu = planish_gpu::Gpu::open()?;
//! # let (device, queue) = (gpu.device(), gpu.queue());
//! let evaluator = GpuEvaluator::new(device, queue, &cage, 5, &Options::default())?;
//!
//! // Each frame: upload the cage, record the passes, and draw `evaluator.mesh()` after them.
//! evaluator.set_positions(queue, cage.positions())?;
//! let mut encoder = device.create_command_encoder(&Default::default());
//! evaluator.record(&mut encoder, None);
//! queue.submit([encoder.finish()]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A pose that is on the device already goes in by [`GpuEvaluator::copy_positions`]. The example `skinned_jug` skins,
//! subdivides and draws a cage in an engine's own pipelines.
//!
//! # Invariants
//!
//! - It runs the same [`Plan`](planish_subdiv::Plan) as the CPU, on any topology.
//! - Every pass gathers, with no atomics, within WebGPU's default limits and with no optional feature.
//! - The result is chunked to fit the device. The plan and the grids' borders must each fit one binding.
//!
//! # Inside
//!
//! The skeleton runs first, then tiles, then normals and indices, into the buffers that are drawn. UVs and colours go through
//! the same passes, as points.

mod error;
mod evaluator;
mod parameters;
mod passes;
mod skeleton;
mod table;
mod tiles;
mod transfer;
mod whole;

pub use error::Error;
pub use evaluator::{Cost, GpuEvaluator, Options};
pub use passes::Kernels;

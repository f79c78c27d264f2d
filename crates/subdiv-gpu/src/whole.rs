//! Subdivides a whole mesh on the GPU, with its UVs and colours, and brings it back.

use planish_mesh::Mesh;
use planish_subdiv::{Channel, Engine, Plan, subdivide_by};
use wgpu::Queue;

use crate::evaluator::check_supported;
use crate::transfer::read_all;
use crate::{Error, GpuEvaluator, Kernels, Options};

/// UVs and colours run through the passes that positions do, as points.
struct OnGpu<'a> {
    kernels: &'a Kernels,
    queue: &'a Queue,
    cage: &'a Mesh,
}

impl Engine for OnGpu<'_> {
    type Error = Error;

    fn run<const N: usize>(
        &mut self,
        plan: &Plan,
        channel: &Channel,
        cage: &[[f32; N]],
        out: &mut [[f32; N]],
    ) -> Result<(), Error> {
        let device = &self.kernels.device;
        let queue = self.queue;
        let numbering = channel.numbering();
        let evaluator = GpuEvaluator::of_plan(
            self.kernels,
            queue,
            plan.with_channel(channel),
            self.cage,
            &Options::default(),
        )?;
        let point = |value: &[f32; N]| std::array::from_fn(|axis| value.get(axis).copied().unwrap_or(0.0));
        evaluator.set_positions(queue, &Vec::from_iter(cage.iter().map(point)))?;
        evaluator.submit(device, queue)?;
        // A vertex of no face is in no tile, and stays where it is.
        out[..cage.len()].copy_from_slice(cage);
        for (tiles, chunk) in evaluator.tiles.iter().zip(&evaluator.mesh.chunks) {
            for ([grid, i, j], point) in
                tiles.vertices().zip(read_all::<[f32; 3]>(device, queue, &chunk.positions)?)
            {
                out[numbering.point(4 * grid, i, j)].copy_from_slice(&point[..N]);
            }
        }
        Ok(())
    }
}

impl Kernels {
    /// Like [`planish_subdiv::subdivide`], with every level worked out on the GPU. With `limit`, the CPU then moves
    /// the last one onto the surface.
    pub fn subdivide(&self, queue: &Queue, cage: &Mesh, level: u32, limit: bool) -> Result<Mesh, Error> {
        check_supported(cage, level)?;
        subdivide_by(OnGpu { kernels: self, queue, cage }, cage, level, limit)
    }
}

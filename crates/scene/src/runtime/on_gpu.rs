//! Subdivision on the GPU, waited for.

use planish::Subdivision;
use planish_gpu::Gpu;
use planish_mesh::{Mesh, Problem};
use planish_subdiv_gpu::{GpuEvaluator, Kernels, Options};

/// The refined mesh, brought back from the GPU.
pub(crate) fn refined(
    gpu: &Gpu,
    kernels: &Kernels,
    cage: &Mesh,
    subdivision: &Subdivision,
) -> Result<Mesh, Problem> {
    Ok(kernels.subdivide(gpu.queue(), cage, subdivision.level, subdivision.refining.limit)?)
}

/// Subdivides a cage on the GPU, and waits for the result.
pub(crate) fn evaluate(
    gpu: &Gpu,
    kernels: &Kernels,
    cage: &Mesh,
    level: u32,
    options: &Options,
) -> Result<GpuEvaluator, planish_subdiv_gpu::Error> {
    let evaluator = GpuEvaluator::with_kernels(kernels, gpu.queue(), cage, level, options)?;
    evaluator.submit(gpu.device(), gpu.queue())?;
    planish_gpu::wait(gpu.device())?;
    Ok(evaluator)
}

/// Refines on the backend that the settings name. It opens a device of its own when it first needs one.
pub fn on_backend() -> impl Fn(&Mesh, &Subdivision) -> Result<Mesh, Problem> {
    let device = std::cell::OnceCell::new();
    move |cage, subdivision| {
        if !subdivision.is_on_gpu() {
            return planish::on_cpu(cage, subdivision);
        }
        let open = || Gpu::open().map(|gpu| (Kernels::new(gpu.device()), gpu));
        let (kernels, gpu) = device.get_or_init(open).as_ref().map_err(Clone::clone)?;
        refined(gpu, kernels, cage, subdivision)
    }
}

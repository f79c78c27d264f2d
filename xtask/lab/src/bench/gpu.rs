//! Subdivision on the GPU.

use anyhow::Result;
use planish_gpu::{Gpu, read_buffer, wait};
use planish_subdiv_gpu::{GpuEvaluator, Options};
use serde_json::json;

use super::levels::{framed, highest_level};
use super::table::Table;
use super::{Bench, timing};

/// The time of the dispatches that make normals, or of the others: by timestamp queries if there are any.
fn pass_time(gpu: &Gpu, evaluator: &GpuEvaluator, are_normals: bool) -> Result<f64> {
    let device = gpu.device();
    let queue = gpu.queue();
    // Mesa's software driver takes the first timestamp after the first dispatch.
    let has_timestamps = gpu.is_hardware() && device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
    let queries = has_timestamps.then(|| {
        device.create_query_set(&wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: 2,
        })
    });
    let writes = queries.as_ref().map(|query_set| wgpu::ComputePassTimestampWrites {
        query_set,
        beginning_of_pass_write_index: Some(0),
        end_of_pass_write_index: Some(1),
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    evaluator.record_some(&mut encoder, writes, |makes_normals| makes_normals == are_normals);
    let wall_clock = timing::once(|| (queue.submit([encoder.finish()]), wait(device)));
    let Some(queries) = queries else { return Ok(wall_clock) };
    let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
    let resolved = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 16,
        usage,
        mapped_at_creation: false,
    });
    let ticks: Vec<u64> = read_buffer(device, queue, 16, |encoder, to| {
        encoder.resolve_query_set(&queries, 0..2, &resolved, 0);
        encoder.copy_buffer_to_buffer(&resolved, 0, to, 0, None);
    })?;
    Ok(ticks[1].saturating_sub(ticks[0]) as f64 * f64::from(queue.get_timestamp_period()) / 1e6)
}

pub fn table(bench: &Bench) -> Result<Table> {
    let cage = &bench.cages[0];
    let gpu = &bench.gpu;
    let mut table = Table::new(format!(
        "`{}` on {}. A moving frame uploads the cage, subdivides it and draws it solid.",
        cage.name,
        gpu.name()
    ));
    for level in 1..=highest_level(cage)? {
        let evaluator = GpuEvaluator::new(gpu.device(), gpu.queue(), &cage.mesh, level, &Options::default())?;
        let frame = timing::frame(gpu, &framed(&cage.mesh, evaluator.mesh()), |encoder| {
            evaluator.set_positions(gpu.queue(), cage.mesh.positions()).expect("the cage is the plan's own");
            evaluator.record(encoder, None);
        })?;
        let subdivide = timing::median(5, || pass_time(gpu, &evaluator, false))?;
        let normals = timing::median(5, || pass_time(gpu, &evaluator, true))?;
        let faces = evaluator.plan().face_count();
        let cost = evaluator.cost();
        table.add(json!({
            "level": level,
            "faces": faces,
            "subdivide ms": subdivide,
            "normals ms": normals,
            "M faces/s": faces as f64 / (subdivide + normals) / 1e3,
            "moving frame ms": frame,
            "dispatches": cost.dispatches,
            "bytes moved a face": cost.bytes_moved as f64 / faces as f64,
        }));
    }
    Ok(table)
}

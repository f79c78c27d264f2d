//! Deforms a cage every frame, subdivides it to level 5 on the GPU, and draws it with no read-back.
//! With a path as its argument, it saves the last frame there as PNG.

use std::time::Instant;

use planish_gpu::Gpu;
use planish_render::{Camera, Display, Frame, Object, Renderer};
use planish_subdiv_gpu::{GpuEvaluator, Options};

const FRAMES: u32 = 20;
const SIZE: [u32; 2] = [640, 640];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let cage = planish_obj::parse(planish_assets::JUG.as_bytes(), None)?.mesh;
    let gpu = Gpu::open()?;
    let device = gpu.device();
    let queue = gpu.queue();
    let evaluator = GpuEvaluator::new(device, queue, &cage, 5, &Options::default())?;
    let mut renderer = Renderer::new(device, queue);
    let target = renderer.target(SIZE)?;
    let camera = Camera::default().framing(cage.positions().iter().map(|p| p.map(f64::from)), 1.0);
    let mut frame = Frame::new(camera, Display::default());
    frame.objects.push(Object::new(evaluator.mesh()));

    let start = Instant::now();
    for time in (0..FRAMES).map(|frame| frame as f32 / 3.0) {
        let sway = |&[x, y, z]: &[f32; 3]| [x + 0.15 * (3.0 * y + time).sin(), y, z];
        evaluator.set_positions(queue, &cage.positions().iter().map(sway).collect::<Vec<_>>())?;
        let mut encoder = device.create_command_encoder(&Default::default());
        evaluator.record(&mut encoder, None);
        renderer.draw(&mut encoder, &target, &frame)?;
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely())?;
    }
    let faces = evaluator.plan().face_count();
    println!("{faces} faces in {:.1?} a frame on {}", start.elapsed() / FRAMES, gpu.name());

    if let Some(path) = std::env::args_os().nth(1) {
        let pixels = renderer.image(&frame, SIZE)?;
        image::save_buffer(path, pixels.as_flattened(), SIZE[0], SIZE[1], image::ColorType::Rgba8)?;
    }
    Ok(())
}

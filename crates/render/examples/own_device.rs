//! Draws into a texture of the caller's, on a device of the caller's, as an engine would.

use planish_gpu::{Edges, GpuMesh};
use planish_mesh::{Mesh, Topology};
use planish_render::{Camera, Display, Frame, Mode, Object, Renderer};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let target = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("the engine's frame"),
        size: wgpu::Extent3d { width: 640, height: 480, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Bgra8UnormSrgb,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });

    let corners = vec![[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [0., 0., 1.]];
    let mesh = Mesh::new(corners, Topology::from_faces(4, [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]])?)?;
    let on_gpu = GpuMesh::upload(&device, &mesh, Edges::With)?;
    let camera = Camera::default().framing(mesh.positions().iter().map(|p| p.map(f64::from)), 640.0 / 480.0);
    let mut frame = Frame::new(camera, Display::default());
    frame.display.mode = Mode::Line;
    frame.objects.push(Object::new(&on_gpu));

    let mut encoder = device.create_command_encoder(&Default::default());
    Renderer::new(&device, &queue).draw(&mut encoder, &target, &frame)?;
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    println!("drew {} by {} on {}", target.width(), target.height(), adapter.get_info().name);
    Ok(())
}

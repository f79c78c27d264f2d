//! Skins a cage, subdivides it and draws it, as an engine would: in its own pipelines, with no vertex on the CPU.
//! With a path as its argument, it saves the frame there as PNG.

use glam::camera::rh::{proj::directx, view::look_at_mat4};
use glam::{Mat4, Vec3};
use planish_gpu::Gpu;
use planish_subdiv_gpu::{GpuEvaluator, Options};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, Device, TextureFormat, TextureUsages};

const SIDE: u32 = 512;
type Failure = Box<dyn std::error::Error>;

fn bind(device: &Device, layout: &wgpu::BindGroupLayout, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
    let entries = buffers
        .iter()
        .zip(0..)
        .map(|(buffer, binding)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &Vec::from_iter(entries),
    })
}

fn pipelines(device: &Device) -> (wgpu::ComputePipeline, wgpu::RenderPipeline) {
    let module = &device.create_shader_module(wgpu::include_wgsl!("skinned_jug.wgsl"));
    let attributes = [wgpu::vertex_attr_array![0 => Float32x3], wgpu::vertex_attr_array![1 => Float32x3]];
    let buffers = attributes.each_ref().map(|attributes| {
        Some(wgpu::VertexBufferLayout { array_stride: 12, step_mode: Default::default(), attributes })
    });
    let skinning = wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    };
    let drawing = wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &buffers,
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(TextureFormat::Rgba8Unorm.into())],
        }),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: TextureFormat::Depth32Float,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        primitive: Default::default(),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    };
    (device.create_compute_pipeline(&skinning), device.create_render_pipeline(&drawing))
}

/// The pixels of the jug with its neck bent by so many radians.
fn frame(bend: f32) -> Result<Vec<u8>, Failure> {
    // Once.
    let cage = planish_obj::parse(planish_assets::JUG.as_bytes(), None)?.mesh;
    let gpu = Gpu::open()?;
    let device = gpu.device();
    let queue = gpu.queue();
    let evaluator = GpuEvaluator::new(device, queue, &cage, 3, &Options::default())?;
    let (skinning, drawing) = pipelines(device);
    let buffer = |contents: &[u8], usage| {
        device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    };
    let weighted = Vec::from_iter(
        cage.positions().iter().map(|&[x, y, z]| [x, y, z, ((y - 1.0) / 1.5).clamp(0.0, 1.0)]),
    );
    let rest = buffer(bytemuck::cast_slice(&weighted), BufferUsages::STORAGE);
    let pose = buffer(&vec![0; 12 * weighted.len()], BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let pixels =
        buffer(&vec![0; (4 * SIDE * SIDE) as usize], BufferUsages::COPY_DST | BufferUsages::MAP_READ);
    let [color, depth] = [TextureFormat::Rgba8Unorm, TextureFormat::Depth32Float].map(|format| {
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
            view_formats: &[],
        };
        device.create_texture(&descriptor).create_view(&Default::default())
    });

    // Each frame.
    let joint = Vec3::new(0.0, 1.4, 0.0);
    let to_clip =
        directx::perspective(0.5, 1.0, 1.0, 20.0) * look_at_mat4(joint + 8.0 * Vec3::Z, joint, Vec3::Y);
    let bone = Mat4::from_translation(joint) * Mat4::from_rotation_z(bend) * Mat4::from_translation(-joint);
    let uniforms = buffer(bytemuck::cast_slice(&[to_clip, bone]), BufferUsages::UNIFORM);
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&skinning);
    pass.set_bind_group(
        0,
        &bind(device, &skinning.get_bind_group_layout(0), &[&uniforms, &rest, &pose]),
        &[],
    );
    pass.dispatch_workgroups(weighted.len().div_ceil(64) as u32, 1, 1);
    drop(pass);

    evaluator.copy_positions(&mut encoder, &pose, 0)?;
    evaluator.record(&mut encoder, None);

    let far = wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Discard };
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &color,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &depth,
            depth_ops: Some(far),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    pass.set_pipeline(&drawing);
    pass.set_bind_group(0, &bind(device, &drawing.get_bind_group_layout(0), &[&uniforms]), &[]);
    for buffers in evaluator.mesh().buffers() {
        pass.set_vertex_buffer(0, buffers.positions.slice(..));
        pass.set_vertex_buffer(1, buffers.normals.slice(..));
        pass.set_index_buffer(buffers.indices.slice(..), wgpu::IndexFormat::Uint32);
        buffers.parts.into_iter().for_each(|(_, indices)| pass.draw_indexed(indices, 0, 0..1));
    }
    drop(pass);

    // An engine would present the frame here.
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIDE), ..Default::default() };
    encoder.copy_texture_to_buffer(
        color.texture().as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &pixels, layout },
        color.texture().size(),
    );
    queue.submit([encoder.finish()]);
    pixels.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(pixels.get_mapped_range(..)?.to_vec())
}

fn main() -> Result<(), Failure> {
    let pixels = frame(0.6)?;
    if let Some(path) = std::env::args_os().nth(1) {
        image::save_buffer(path, &pixels, SIDE, SIDE, image::ColorType::Rgba8)?;
    }
    Ok(())
}

#[test]
#[ignore = "needs an adapter"]
fn the_neck_follows_its_bone_and_the_foot_stays() {
    let [straight, bent] = [0.0, 0.6].map(|bend| frame(bend).unwrap());
    let middle = |pixels: &[u8], row: usize| {
        let covered = Vec::from_iter(
            (0..SIDE as usize).filter(|column| pixels[4 * (row * SIDE as usize + column) + 3] > 0),
        );
        covered.iter().sum::<usize>() / covered.len()
    };
    assert!(middle(&bent, 130) + 40 < middle(&straight, 130) && middle(&bent, 400) == middle(&straight, 400));
}

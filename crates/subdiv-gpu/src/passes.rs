//! A list of dispatches, each with its kernel, parameters and buffers, made once and recorded often.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use planish_gpu::{Error, buffer_of};
use wgpu::{BindGroup, BindGroupLayout, Buffer, BufferBindingType, ComputePipeline, Device};

use crate::parameters::Parameters;

const WORKGROUP: u32 = 64;
const UNIFORM: BufferBindingType = BufferBindingType::Uniform;
const READ: BufferBindingType = BufferBindingType::Storage { read_only: true };
const WRITE: BufferBindingType = BufferBindingType::Storage { read_only: false };

#[derive(Debug)]
pub(crate) struct Dispatch {
    pipeline: ComputePipeline,
    groups: [BindGroup; 2],
    workgroups: [u32; 2],
}

impl Dispatch {
    pub(crate) fn record(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.pipeline);
        self.groups.iter().zip(0..).for_each(|(group, index)| pass.set_bind_group(index, group, &[]));
        pass.dispatch_workgroups(self.workgroups[0], self.workgroups[1], 1);
    }
}

type Pipelines = HashMap<&'static str, (ComputePipeline, [BindGroupLayout; 2])>;

/// A device's compiled shaders. Each is compiled when it is first needed, and evaluators that share these never
/// wait for it again.
#[derive(Debug)]
pub struct Kernels {
    pub(crate) device: Device,
    module: OnceLock<wgpu::ShaderModule>,
    pipelines: Mutex<Pipelines>,
}

impl Kernels {
    /// None is compiled yet.
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), module: OnceLock::new(), pipelines: Mutex::default() }
    }

    fn module(&self) -> &wgpu::ShaderModule {
        self.module.get_or_init(|| {
            let source = wgpu::ShaderSource::Wgsl(planish_shaders::SUBDIVIDE.into());
            self.device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("subdivide"), source })
        })
    }
}

pub(crate) struct DispatchMaker<'a> {
    kernels: &'a Kernels,
    table: &'a Buffer,
    points: &'a Buffer,
}

impl<'a> DispatchMaker<'a> {
    pub(crate) fn new(kernels: &'a Kernels, table: &'a Buffer, points: &'a Buffer) -> Self {
        Self { kernels, table, points }
    }

    /// `buffers` are those of group 1, by binding. Only binding 0 is read-only.
    pub(crate) fn pass(
        &mut self,
        kernel: &'static str,
        params: Parameters,
        buffers: &[(u32, &Buffer)],
    ) -> Result<Dispatch, Error> {
        let device = &self.kernels.device;
        let parameters = buffer_of(device, &[params], wgpu::BufferUsages::UNIFORM)?;
        let bindings = [
            vec![(0, UNIFORM, &parameters), (1, READ, self.table), (2, WRITE, self.points)],
            buffers
                .iter()
                .map(|&(binding, buffer)| (binding, if binding == 0 { READ } else { WRITE }, buffer))
                .collect(),
        ];
        let mut pipelines = self.kernels.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        let (pipeline, layouts) = pipelines.entry(kernel).or_insert_with(|| {
            let layouts = bindings.each_ref().map(|bindings| {
                let entry = |&(binding, ty, _): &(u32, _, _)| wgpu::BindGroupLayoutEntry {
                    binding,
                    visibility: wgpu::ShaderStages::COMPUTE,
                    ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
                    count: None,
                };
                let entries: Vec<_> = bindings.iter().map(entry).collect();
                device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                    label: None,
                    entries: &entries,
                })
            });
            let bind_group_layouts = &layouts.each_ref().map(Some);
            let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts,
                ..Default::default()
            });
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(kernel),
                layout: Some(&layout),
                module: self.kernels.module(),
                entry_point: Some(kernel),
                compilation_options: Default::default(),
                cache: None,
            });
            (pipeline, layouts)
        });
        let groups = [0, 1].map(|group| {
            let entries = bindings[group].iter().map(|&(binding, _, buffer)| wgpu::BindGroupEntry {
                binding,
                resource: buffer.as_entire_binding(),
            });
            let entries: Vec<_> = entries.collect();
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &layouts[group],
                entries: &entries,
            })
        });
        let workgroups = params.count.div_ceil(WORKGROUP).max(1);
        let rows = workgroups.div_ceil(device.limits().max_compute_workgroups_per_dimension);
        Ok(Dispatch { pipeline: pipeline.clone(), groups, workgroups: [workgroups.div_ceil(rows), rows] })
    }
}

//! Makes each render pipeline when it is first needed.

use std::collections::HashMap;

use wgpu::{BindGroupLayout, BindingType, Device, RenderPipeline, ShaderStages, TextureFormat, VertexFormat};

use crate::{Segment, Style};

pub(crate) const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// The choices that are compiled into the surface shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub style: Style,
    pub lit_per_vertex: bool,
    pub faceted: bool,
    pub has_uvs: bool,
    pub has_colors: bool,
    /// Which of a look's maps it has.
    pub maps: [bool; 5],
    pub has_holes: bool,
    pub culled: Option<wgpu::Face>,
}

/// What a pass does with see-through surfaces. `peel.rs` explains them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Layer {
    /// Finds the depth of the next layer.
    Next,
    /// Shades the layer that was found.
    Found,
    /// Shades all that is behind it.
    Rest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Depth,
    Opaque(Variant),
    Clear(Variant, Layer),
    /// Lays the see-through layers over the solids.
    Cover,
    Ribbons,
    Hairlines,
    Segments,
    /// Where ribbons or segments are hidden.
    DashedRibbons,
    DashedSegments,
    Smooth,
    Legend,
    /// The depths from the sky, and what is made from those: see `sky.rs`.
    Atlas,
    Occlusion,
    Shadow,
    Ground,
}

/// What the pipelines of one pass share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pass {
    pub format: Option<TextureFormat>,
    pub samples: u32,
    /// By how many half pixels of their own slope triangles are pushed away, so that lines on them win.
    pub bias: u32,
}

#[derive(Debug)]
pub(crate) struct Pipelines {
    pub uniforms: BindGroupLayout,
    pub texture: BindGroupLayout,
    pub maps: BindGroupLayout,
    pub layers: BindGroupLayout,
    pub edges: BindGroupLayout,
    pub atlas: BindGroupLayout,
    modules: HashMap<&'static str, wgpu::ShaderModule>,
    made: HashMap<(Kind, Pass), RenderPipeline>,
}

impl Pipelines {
    pub(crate) fn new(device: &Device) -> Self {
        let layout = |visibility, types: &[BindingType]| {
            let entry = |(&ty, binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries: Vec<_> = types.iter().zip(0..).map(entry).collect();
            device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let buffer =
            |ty, has_dynamic_offset| BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
        let texture = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let image = [texture(Default::default()), BindingType::Sampler(wgpu::SamplerBindingType::Filtering)];
        let samples = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: true,
        };
        Self {
            uniforms: layout(
                ShaderStages::VERTEX_FRAGMENT,
                &[buffer(wgpu::BufferBindingType::Uniform, true)],
            ),
            texture: layout(ShaderStages::FRAGMENT, &image),
            maps: layout(ShaderStages::FRAGMENT, &[&[image[0]; 5][..], &image[1..]].concat()),
            layers: layout(ShaderStages::FRAGMENT, &[samples; 2]),
            edges: layout(
                ShaderStages::VERTEX,
                &[buffer(wgpu::BufferBindingType::Storage { read_only: true }, false); 3],
            ),
            atlas: layout(
                ShaderStages::FRAGMENT,
                &[
                    texture(wgpu::TextureSampleType::Depth),
                    BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
                ],
            ),
            modules: HashMap::new(),
            made: HashMap::new(),
        }
    }

    pub(crate) fn get(&mut self, device: &Device, kind: Kind, pass: Pass) -> RenderPipeline {
        if !self.made.contains_key(&(kind, pass)) {
            log::debug!("making the pipeline {kind:?} for {pass:?}");
            let pipeline = self.make(device, kind, pass);
            self.made.insert((kind, pass), pipeline);
        }
        self.made[&(kind, pass)].clone()
    }

    fn make(&mut self, device: &Device, kind: Kind, pass: Pass) -> RenderPipeline {
        use planish_shaders::{LINES, SKY, SMOOTH, SURFACE};
        let surface = if let Kind::Opaque(surface) | Kind::Clear(surface, _) = kind {
            surface
        } else {
            Variant::default()
        };
        let (source, [vertex, fragment], resources, arrays) = match kind {
            Kind::Depth => (SURFACE, ["depth"; 2], None, 1),
            Kind::Opaque(_) if Variant { culled: None, ..surface } == Variant::default() => {
                (SURFACE, ["plain"; 2], None, 2)
            }
            Kind::Opaque(_) => (SURFACE, ["full"; 2], Some(&self.maps), 4),
            Kind::Clear(_, Layer::Next) => (SURFACE, ["full", "next_layer"], Some(&self.maps), 4),
            Kind::Clear(_, Layer::Found) => (SURFACE, ["full", "layer"], Some(&self.maps), 4),
            Kind::Clear(_, Layer::Rest) => (SURFACE, ["full", "last_layers"], Some(&self.maps), 4),
            Kind::Cover => (SMOOTH, ["smooth", "cover"], Some(&self.texture), 0),
            Kind::Ribbons => (LINES, ["edge", "ribbon"], Some(&self.edges), 0),
            Kind::Hairlines => (LINES, ["hairline"; 2], None, 2),
            Kind::Segments => (LINES, ["segment", "ribbon"], None, 0),
            Kind::DashedRibbons => (LINES, ["edge", "dashes"], Some(&self.edges), 0),
            Kind::DashedSegments => (LINES, ["segment", "dashes"], None, 0),
            Kind::Legend => (SMOOTH, ["smooth", "label"], Some(&self.texture), 0),
            Kind::Atlas => (SKY, ["atlas"; 2], None, 1),
            Kind::Occlusion => (SKY, ["occlusion"; 2], Some(&self.atlas), 2),
            Kind::Shadow => (SKY, ["shadow"; 2], Some(&self.atlas), 0),
            Kind::Ground => (SKY, ["ground"; 2], Some(&self.texture), 0),
            Kind::Smooth => (SMOOTH, ["smooth"; 2], Some(&self.texture), 0),
        };
        let module = self.modules.entry(source).or_insert_with(|| {
            device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: None,
                source: wgpu::ShaderSource::Wgsl(source.into()),
            })
        });
        let is_peeled = matches!(kind, Kind::Clear(_, Layer::Next | Layer::Rest));
        let bind_group_layouts = &[Some(&self.uniforms), resources, is_peeled.then_some(&self.layers)];
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts,
            ..Default::default()
        });
        let constants = surface.constants();
        let options = wgpu::PipelineCompilationOptions {
            constants: if source == SURFACE { &constants } else { &[] },
            ..Default::default()
        };
        let is_solid = matches!(kind, Kind::Depth | Kind::Opaque(_) | Kind::Atlas);
        let target = pass.format.map(|format| wgpu::ColorTargetState {
            format,
            blend: match kind {
                Kind::Depth | Kind::Opaque(_) | Kind::Smooth | Kind::Atlas | Kind::Shadow => None,
                Kind::Occlusion => Some(wgpu::BlendState { color: TIMES, alpha: TIMES }),
                Kind::Clear(..) => Some(wgpu::BlendState { color: UNDER, alpha: UNDER }),
                Kind::Cover
                | Kind::Ribbons
                | Kind::Hairlines
                | Kind::Segments
                | Kind::DashedRibbons
                | Kind::DashedSegments
                | Kind::Legend
                | Kind::Ground => Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            },
            write_mask: if kind == Kind::Depth { wgpu::ColorWrites::empty() } else { wgpu::ColorWrites::ALL },
        });
        let targets = Vec::from_iter(target.map(Some));
        let fragment = format!("{fragment}_fragment");
        let finds_layer = matches!(kind, Kind::Clear(_, Layer::Next));
        let fragment = wgpu::FragmentState {
            module,
            entry_point: Some(&fragment),
            compilation_options: options.clone(),
            targets: &targets,
        };
        let layouts = surface.vertex_layouts();
        let bias = wgpu::DepthBiasState { constant: -16, slope_scale: -0.5 * pass.bias as f32, clamp: 0.0 };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(vertex),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(&format!("{vertex}_vertex")),
                compilation_options: options,
                buffers: if matches!(kind, Kind::Segments | Kind::DashedSegments) {
                    SEGMENT_LAYOUT
                } else {
                    &layouts[..arrays]
                },
            },
            primitive: wgpu::PrimitiveState {
                topology: if kind == Kind::Hairlines {
                    wgpu::PrimitiveTopology::LineList
                } else {
                    Default::default()
                },
                cull_mode: surface.culled,
                ..Default::default()
            },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(is_solid || finds_layer),
                depth_compare: Some(if matches!(kind, Kind::Clear(_, Layer::Found)) {
                    wgpu::CompareFunction::Equal
                } else if matches!(kind, Kind::DashedRibbons | Kind::DashedSegments) {
                    wgpu::CompareFunction::Less
                } else {
                    wgpu::CompareFunction::GreaterEqual
                }),
                stencil: Default::default(),
                bias: if (is_solid || kind == Kind::Occlusion) && pass.bias > 0 {
                    bias
                } else {
                    Default::default()
                },
            }),
            multisample: wgpu::MultisampleState { count: pass.samples, ..Default::default() },
            fragment: (pass.format.is_some() || finds_layer).then_some(fragment),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// Puts a colour behind what is there.
const UNDER: wgpu::BlendComponent = wgpu::BlendComponent {
    src_factor: wgpu::BlendFactor::OneMinusDstAlpha,
    dst_factor: wgpu::BlendFactor::One,
    operation: wgpu::BlendOperation::Add,
};

/// Multiplies what is there.
const TIMES: wgpu::BlendComponent =
    wgpu::BlendComponent { src_factor: wgpu::BlendFactor::Zero, dst_factor: wgpu::BlendFactor::Src, ..UNDER };

const SEGMENT_LAYOUT: &[Option<wgpu::VertexBufferLayout>] = &[Some(wgpu::VertexBufferLayout {
    array_stride: size_of::<Segment>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x4, 3 => Float32],
})];

impl Variant {
    fn constants(&self) -> [(&'static str, f64); 6] {
        [
            ("STYLE", f64::from(self.style as u8)),
            ("LIT_PER_VERTEX", self.lit_per_vertex.into()),
            ("FACETED", self.faceted.into()),
            ("MAPS", self.maps.iter().rev().fold(0.0, |bits, &has| 2.0 * bits + f64::from(has))),
            ("HAS_HOLES", self.has_holes.into()),
            ("COLORED", self.has_colors.into()),
        ]
    }

    /// Positions, normals, UVs and colours. An array that the mesh lacks is one value with no stride.
    fn vertex_layouts(&self) -> [Option<wgpu::VertexBufferLayout<'static>>; 4] {
        const fn attribute(format: VertexFormat, shader_location: u32) -> [wgpu::VertexAttribute; 1] {
            [wgpu::VertexAttribute { format, offset: 0, shader_location }]
        }
        static ATTRIBUTES: [[wgpu::VertexAttribute; 1]; 4] = [
            attribute(VertexFormat::Float32x3, 0),
            attribute(VertexFormat::Float32x3, 1),
            attribute(VertexFormat::Float32x2, 2),
            attribute(VertexFormat::Float32x3, 3),
        ];
        std::array::from_fn(|slot| {
            let attributes = &ATTRIBUTES[slot];
            let is_present = [true, true, self.has_uvs, self.has_colors][slot];
            let array_stride = u64::from(is_present) * attributes[0].format.size();
            Some(wgpu::VertexBufferLayout {
                array_stride,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes,
            })
        })
    }
}

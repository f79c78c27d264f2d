mod passes;
mod peel;
mod probe;
mod sky;

use planish_gpu::{Error, buffer_of, checked, read_buffer, submit};
use planish_mesh::linear_color;
use wgpu::{
    BindGroup, BindingResource, BufferUsages, Device, LoadOp, Queue, StoreOp, TextureFormat, TextureUsages,
    TextureView,
};

use self::passes::Workload;
use self::sky::Casters;
use crate::draw_list::DrawList;
use crate::frame::MOST_PER_SUBMISSION;
use crate::legend::Legend;
use crate::pipeline::{DEPTH_FORMAT, Kind, Pass, Pipelines};
use crate::uniforms::Uniforms;
use crate::{Frame, Mode, Texture};

pub(crate) const SAMPLES: u32 = 4;

#[derive(Clone, Copy)]
pub(crate) enum Attachment {
    Depth,
    /// Before antialiasing, with one sample or several.
    Color,

    /// The see-through layers, antialiased.
    Layers,
    LayerSamples,
    /// The depths of those, in turn.
    EvenLayer,
    OddLayer,
    /// For what goes over the finished picture.
    TopDepth,
    /// See `sky.rs`.
    Atlas,
    Shadow,
    ShadowDepth,
}

/// Draws [`Frame`]s. It keeps its pipelines, and its depth and multisampled images, from one to the next.
#[derive(Debug)]
pub struct Renderer {
    pub(crate) device: Device,
    pub(crate) queue: Queue,
    pub(crate) pipelines: Pipelines,
    /// By the ways in which they wrap along `u` and along `v`.
    pub(crate) samplers: [[wgpu::Sampler; 3]; 3],
    pub(crate) white: Option<Texture>,
    /// By [`Attachment`].
    pub(crate) attachments: [Option<TextureView>; 11],
    pub(crate) casters: Option<Casters>,
    pub(crate) legend: Option<(Legend, Texture)>,
    pub(crate) workload: Workload,
}

impl Renderer {
    pub(crate) fn sampler(&self, [along_u, along_v]: [planish_mesh::Wrap; 2]) -> &wgpu::Sampler {
        &self.samplers[along_u as usize][along_v as usize]
    }

    /// A renderer on the caller's device.
    pub fn new(device: &Device, queue: &Queue) -> Self {
        // In the order of `Wrap`.
        let modes =
            [wgpu::AddressMode::Repeat, wgpu::AddressMode::ClampToEdge, wgpu::AddressMode::MirrorRepeat];
        let sampler = |address_mode_u, address_mode_v| {
            device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u,
                address_mode_v,
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                ..Default::default()
            })
        };
        let samplers = modes.map(|along_u| modes.map(|along_v| sampler(along_u, along_v)));
        let pipelines = Pipelines::new(device);
        Self {
            device: device.clone(),
            queue: queue.clone(),
            pipelines,
            samplers,
            white: None,
            attachments: Default::default(),
            casters: None,
            legend: None,
            workload: Workload::default(),
        }
    }

    /// Records a frame that replaces all of `target`, which must be a colour attachment with one sample.
    /// Its alpha is premultiplied.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
        frame: &Frame,
    ) -> Result<(), Error> {
        self.workload = Workload { most: frame.most_per_submission, recorded: 0 };
        checked(&self.device.clone(), || self.record(encoder, target, frame))?
    }

    /// Draws a frame, waits, and returns its rows of sRGB pixels from the top, with straight alpha.
    pub fn image(&mut self, frame: &Frame, [width, height]: [u32; 2]) -> Result<Vec<[u8; 4]>, Error> {
        let device = self.device.clone();
        let queue = self.queue.clone();
        let target = self.target([width, height])?;
        let mut encoder = device.create_command_encoder(&Default::default());
        self.workload =
            Workload { most: frame.most_per_submission.or(Some(MOST_PER_SUBMISSION)), recorded: 0 };
        checked(&device, || self.record(&mut encoder, &target, frame))??;
        submit(&device, &queue, encoder)?;

        const ROWS_AT_ONCE: u32 = 1024;
        let stride = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let mut pixels = Vec::new();
        for y in (0..height).step_by(ROWS_AT_ONCE as usize) {
            let size =
                wgpu::Extent3d { width, height: ROWS_AT_ONCE.min(height - y), depth_or_array_layers: 1 };
            let rows: Vec<[u8; 4]> =
                read_buffer(&device, &queue, (stride * size.height).into(), |encoder, buffer| {
                    let layout =
                        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
                    let source = wgpu::TexelCopyTextureInfo {
                        origin: wgpu::Origin3d { x: 0, y, z: 0 },
                        ..target.as_image_copy()
                    };
                    encoder.copy_texture_to_buffer(
                        source,
                        wgpu::TexelCopyBufferInfo { buffer, layout },
                        size,
                    );
                })?;
            rows.chunks(stride as usize / 4).for_each(|row| pixels.extend_from_slice(&row[..width as usize]));
        }
        for [color @ .., alpha] in pixels.iter_mut().filter(|pixel| (1..255).contains(&pixel[3])) {
            *color = color.map(|channel| (255.0 * f32::from(channel) / f32::from(*alpha)).round() as u8);
        }
        Ok(pixels)
    }

    /// A new texture to [`draw`](Self::draw) into, which can be sampled and copied from.
    pub fn target(&self, size: [u32; 2]) -> Result<wgpu::Texture, Error> {
        let found = size[0].max(size[1]).into();
        let limit = self.device.limits().max_texture_dimension_2d.into();
        if found > limit {
            return Err(Error::PastLimit { what: "the picture's longer side", found, limit });
        }
        let usage = TextureUsages::COPY_SRC | TextureUsages::TEXTURE_BINDING;
        checked(&self.device, || self.new_texture(size, TextureFormat::Rgba8Unorm, 1, usage))
    }

    pub(crate) fn new_texture(
        &self,
        [width, height]: [u32; 2],
        format: TextureFormat,
        sample_count: u32,
        usage: TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        })
    }

    pub(crate) fn attachment(
        &mut self,
        slot: Attachment,
        size: [u32; 2],
        format: TextureFormat,
        samples: u32,
    ) -> TextureView {
        let fits = |view: &TextureView| {
            let old = view.texture();
            ([old.width(), old.height()], old.format(), old.sample_count()) == (size, format, samples)
        };
        let usage = if samples == 1 || format == DEPTH_FORMAT {
            TextureUsages::TEXTURE_BINDING
        } else {
            TextureUsages::empty()
        };
        let view = self.attachments[slot as usize].take().filter(fits);
        let view = view.unwrap_or_else(|| {
            self.new_texture(size, format, samples, usage).create_view(&Default::default())
        });
        self.attachments[slot as usize].insert(view).clone()
    }

    pub(crate) fn bind(&self, layout: &wgpu::BindGroupLayout, resources: &[BindingResource]) -> BindGroup {
        let entries: Vec<_> = resources
            .iter()
            .cloned()
            .zip(0..)
            .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    pub(crate) fn bind_image(&self, view: &TextureView) -> BindGroup {
        let sampler = BindingResource::Sampler(self.sampler([planish_mesh::Wrap::Clamp; 2]));
        self.bind(&self.pipelines.texture, &[BindingResource::TextureView(view), sampler])
    }

    pub(crate) fn bind_uniforms(&self, uniforms: &[Uniforms]) -> Result<BindGroup, Error> {
        // A frame with nothing in it still needs something to bind.
        let buffer = buffer_of(
            &self.device,
            &[uniforms, &[bytemuck::Zeroable::zeroed()]].concat(),
            BufferUsages::UNIFORM,
        )?;
        let binding = wgpu::BufferBinding {
            buffer: &buffer,
            offset: 0,
            size: wgpu::BufferSize::new(size_of::<Uniforms>() as u64),
        };
        Ok(self.bind(&self.pipelines.uniforms, &[BindingResource::Buffer(binding)]))
    }

    /// Makes the image of the frame's legend, and gives its size.
    fn prepare_legend(&mut self, frame: &Frame, picture_height: u32) -> Result<Option<[f32; 2]>, Error> {
        let Some(top) = frame.legend else { return Ok(None) };
        let legend = Legend {
            top,
            title: frame.legend_title.map(str::to_owned),
            picture_height,
            is_light: frame.display.is_light(),
        };
        if self.legend.as_ref().is_none_or(|old| old.0 != legend) {
            let (size, pixels) = legend.image();
            self.legend = Some((legend, Texture::new(&self.device, &self.queue, size, &pixels)?));
        }
        Ok(self
            .legend
            .as_ref()
            .map(|legend| legend.1.view.texture())
            .map(|image| [image.width() as f32, image.height() as f32]))
    }

    fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
        frame: &Frame,
    ) -> Result<(), Error> {
        let display = &frame.display;
        let format = target.format();
        let size = [target.width(), target.height()];
        let viewport = size.map(|side| side as f32);
        if self.white.is_none() {
            self.white = Some(Texture::new(&self.device, &self.queue, [1, 1], &[[255; 4]])?);
        }
        let legend = self.prepare_legend(frame, size[1])?;
        let is_software = self.device.adapter_info().device_type == wgpu::DeviceType::Cpu;
        let list = DrawList::new(frame, viewport, format.is_srgb(), is_software, legend);
        let uniforms = self.bind_uniforms(&list.uniforms)?;
        self.look_from_sky(encoder, &uniforms, &list)?;
        let groups = (&uniforms, None);

        let clear = LoadOp::Clear(0.0);
        let keep = StoreOp::Store;
        let discard = StoreOp::Discard;

        // Ribbons smooth their own edges.
        let is_rough = list.draws.first().is_some_and(|draw| draw.kind == Kind::Smooth);
        let samples = if display.mode == Mode::Solid && !is_rough { SAMPLES } else { 1 };
        let has_lines = display.shows_edges() || !frame.overlays.is_empty();
        let bias = if has_lines { display.line_width.ceil() as u32 + 1 } else { 0 };
        let settings = Pass { format: Some(format), samples, bias };
        let [color @ .., alpha] = display.background;
        let [r, g, b] = if format.is_srgb() { linear_color(color) } else { color }
            .map(|channel| f64::from(channel * alpha));
        let background = LoadOp::Clear(wgpu::Color { r, g, b, a: alpha.into() });
        let onto = |view, resolve_target: Option<_>| {
            let ops = wgpu::Operations {
                load: background,
                store: if resolve_target.is_some() { discard } else { keep },
            };
            Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops })
        };
        let view = target.create_view(&Default::default());
        let depth = self.attachment(Attachment::Depth, size, DEPTH_FORMAT, samples);
        let offscreen =
            (is_rough || samples > 1).then(|| self.attachment(Attachment::Color, size, format, samples));
        let last = match &offscreen {
            Some(rough) if is_rough => {
                self.pass(
                    encoder,
                    (onto(rough, None), &depth, clear, keep),
                    settings,
                    groups,
                    &list.solid_draws,
                )?;
                (onto(&view, None), &depth, LoadOp::Load, discard)
            }
            Some(multisampled) if !list.clear_draws.is_empty() => {
                self.pass(
                    encoder,
                    (onto(multisampled, None), &depth, clear, keep),
                    settings,
                    groups,
                    &list.solid_draws,
                )?;
                self.peel(encoder, &depth, &uniforms, &list.clear_draws, frame.ordered_layers)?;
                let mut again = onto(multisampled, Some(&view));
                again.iter_mut().for_each(|color| color.ops.load = LoadOp::Load);
                (again, &depth, LoadOp::Load, discard)
            }
            Some(multisampled) => (onto(multisampled, Some(&view)), &depth, clear, discard),
            None => (onto(&view, None), &depth, clear, discard),
        };
        self.pass(encoder, last, settings, groups, &list.draws)?;
        if !list.top_draws.is_empty() {
            let mut color = onto(&view, None);
            let depth = self.attachment(Attachment::TopDepth, size, DEPTH_FORMAT, 1);
            color.iter_mut().for_each(|color| color.ops.load = LoadOp::Load);
            self.pass(
                encoder,
                (color, &depth, clear, discard),
                Pass { samples: 1, ..settings },
                groups,
                &list.top_draws,
            )?;
        }
        Ok(())
    }
}

//! Records draws in render passes, and cuts long ones into submissions that a driver's watchdog allows.

use planish_gpu::{Error, submit, wait};
use wgpu::{BindGroup, BindingResource, LoadOp, RenderPassColorAttachment, StoreOp, TextureView};

use super::Attachment;
use super::sky::DIRECTIONS;
use crate::Renderer;
use crate::draw_list::{Draw, Primitives};
use crate::pipeline::{Kind, Pass};
use crate::uniforms::Uniforms;

/// The driver keeps some kilobytes for each draw until it has run, however little that draws.
const MOST_DRAWS: u64 = 2048;

/// What a pass draws into: colour if any, and depth, with how that starts and ends.
pub(crate) type Onto<'a> = (Option<RenderPassColorAttachment<'a>>, &'a TextureView, LoadOp<f32>, StoreOp);

/// How much the encoder may hold, and how much it does.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Workload {
    pub most: Option<u64>,
    pub recorded: u64,
}

fn repeats(draw: &Draw) -> u32 {
    if draw.kind == Kind::Atlas { DIRECTIONS } else { 1 }
}

fn weight(draw: &Draw) -> u64 {
    draw.range.len() as u64 * u64::from(repeats(draw))
}

impl Renderer {
    /// Records one pass, or several that come to the same. `groups` are the bind groups 0 and 2.
    pub(crate) fn pass(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        (mut color, depth, mut load, store): Onto,
        settings: Pass,
        (uniforms, layers): (&BindGroup, Option<&BindGroup>),
        draws: &[Draw],
    ) -> Result<(), Error> {
        let most = self.workload.most.unwrap_or(u64::MAX);
        let pieces = draws.iter().flat_map(|draw| {
            let step = u32::try_from(most / u64::from(repeats(draw))).unwrap_or(u32::MAX).max(1);
            let piece = move |start: u32| Draw {
                range: start..draw.range.end.min(start.saturating_add(step)),
                ..draw.clone()
            };
            draw.range.clone().step_by(step as usize).map(piece)
        });
        let mut pieces = pieces.peekable();
        loop {
            let mut batch = Vec::new();
            while let Some(draw) = pieces
                .next_if(|draw| self.workload.recorded == 0 || self.workload.recorded + weight(draw) <= most)
            {
                self.workload.recorded +=
                    most / MOST_DRAWS * u64::from(self.workload.most.is_some()) + weight(&draw);
                batch.push(draw);
            }
            let is_last = pieces.peek().is_none();
            let mut of_pass = color.clone();
            of_pass.iter_mut().filter(|_| !is_last).for_each(|attachment| {
                (attachment.resolve_target, attachment.ops.store) = (None, StoreOp::Store)
            });
            let mut pass =
                begin_pass(encoder, of_pass, depth, load, if is_last { store } else { StoreOp::Store });
            layers.into_iter().for_each(|layers| pass.set_bind_group(2, layers, &[]));
            self.run(&mut pass, settings, uniforms, &batch);
            drop(pass);
            if is_last {
                return Ok(());
            }
            submit(
                &self.device,
                &self.queue,
                std::mem::replace(encoder, self.device.create_command_encoder(&Default::default())),
            )?;
            wait(&self.device)?;
            self.workload.recorded = 0;
            load = LoadOp::Load;
            color.iter_mut().for_each(|color| color.ops.load = LoadOp::Load);
        }
    }

    fn run(&mut self, pass: &mut wgpu::RenderPass, settings: Pass, uniforms: &BindGroup, draws: &[Draw]) {
        let mut bound = None;
        let mut last_kind = None;
        let atlas = std::cell::OnceCell::new();
        for draw @ Draw { kind, uniforms: slot, geometry, range } in draws {
            let has_maps = matches!(kind, Kind::Opaque(_) | Kind::Clear(..));
            bound = bound.filter(|_| has_maps);
            if last_kind.replace(*kind) != Some(*kind) {
                pass.set_pipeline(&self.pipelines.get(&self.device, *kind, settings));
            }
            pass.set_bind_group(0, uniforms, &[(slot * size_of::<Uniforms>()) as u32]);
            let image = |slot: Attachment| self.attachments[slot as usize].as_ref();
            if let (Kind::Occlusion | Kind::Shadow, Some(view)) = (kind, image(Attachment::Atlas)) {
                pass.set_bind_group(1, atlas.get_or_init(|| self.bind_atlas(view)), &[]);
            }
            let times = |factor: u32| factor * range.start..factor * range.end;
            match *geometry {
                Primitives::Triangles(chunk, look) => {
                    let arrays = [
                        Some(&chunk.positions),
                        Some(&chunk.normals),
                        chunk.uvs.as_ref(),
                        chunk.colors.as_ref(),
                    ];
                    arrays.into_iter().zip(0..).for_each(|(array, slot)| {
                        pass.set_vertex_buffer(slot, array.unwrap_or(&chunk.normals).slice(..))
                    });
                    let maps = look.maps();
                    let sampler = BindingResource::Sampler(self.sampler(look.wrap));
                    let images = (maps.map(|map| map.map(|map| map.texture)), look.wrap);
                    if has_maps && bound.replace(images) != Some(images) {
                        let views = images
                            .0
                            .into_iter()
                            .filter_map(|image| image.or(self.white.as_ref()))
                            .map(|image| BindingResource::TextureView(&image.view));
                        pass.set_bind_group(
                            1,
                            &self.bind(&self.pipelines.maps, &Vec::from_iter(views.chain([sampler]))),
                            &[],
                        );
                    }
                    pass.set_index_buffer(chunk.triangles.slice(..), wgpu::IndexFormat::Uint32);
                    pass.draw_indexed(times(3), 0, 0..repeats(draw));
                }
                Primitives::Edges(chunk, edges) if *kind == Kind::Hairlines => {
                    pass.set_vertex_buffer(0, chunk.positions.slice(..));
                    pass.set_vertex_buffer(1, chunk.normals.slice(..));
                    pass.set_index_buffer(edges.slice(..), wgpu::IndexFormat::Uint32);
                    pass.draw_indexed(times(2), 0, 0..1);
                }
                Primitives::Edges(chunk, edges) => {
                    let buffers =
                        [edges, &chunk.positions, &chunk.normals].map(wgpu::Buffer::as_entire_binding);
                    pass.set_bind_group(1, &self.bind(&self.pipelines.edges, &buffers), &[]);
                    pass.draw(times(6), 0..1);
                }
                Primitives::Segments(buffer) => {
                    pass.set_vertex_buffer(0, buffer.slice(..));
                    pass.draw(0..6, times(1));
                }
                Primitives::Screen => {
                    let images = [
                        (Kind::Smooth, image(Attachment::Color)),
                        (Kind::Cover, image(Attachment::Layers)),
                        (Kind::Ground, image(Attachment::Shadow)),
                        (Kind::Legend, self.legend.as_ref().map(|legend| &legend.1.view)),
                    ];
                    if let Some(&(_, Some(view))) = images.iter().find(|bound| bound.0 == *kind) {
                        pass.set_bind_group(1, &self.bind_image(view), &[]);
                    }
                    pass.draw(times(3), 0..1);
                }
            }
        }
    }
}

fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color: Option<wgpu::RenderPassColorAttachment>,
    depth: &TextureView,
    load: LoadOp<f32>,
    store: StoreOp,
) -> wgpu::RenderPass<'a> {
    let depth_ops = Some(wgpu::Operations { load, store });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &Vec::from_iter(color.map(Some)),
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops,
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

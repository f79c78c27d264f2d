//! Draws see-through surfaces in their true order at every sample, by depth peeling (Everitt 2001).
//!
//! One pass finds the nearest depth behind the layer before, and another shades what lies at just that depth, behind
//! what has been shaded. So two depth images do for any number of layers, and nothing is ever sorted.

use wgpu::{BindGroup, BindingResource, LoadOp, StoreOp, TextureFormat, TextureView};

use super::{Attachment, SAMPLES};
use crate::Renderer;
use crate::draw_list::Draw;
use crate::pipeline::{DEPTH_FORMAT, Kind, Layer, Pass};

/// It has room for many faint layers, and alpha whatever the target has.
const FORMAT: TextureFormat = TextureFormat::Rgba16Float;

impl Renderer {
    /// Leaves up to `most` layers in order, and all behind those, in [`Attachment::Layers`].
    pub(crate) fn peel(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        solids: &TextureView,
        uniforms: &BindGroup,
        draws: &[Draw],
        most: usize,
    ) -> Result<(), planish_gpu::Error> {
        let size = [solids.texture().width(), solids.texture().height()];
        let mut depths = [Attachment::EvenLayer, Attachment::OddLayer]
            .map(|slot| self.attachment(slot, size, DEPTH_FORMAT, SAMPLES));
        let samples = self.attachment(Attachment::LayerSamples, size, FORMAT, SAMPLES);
        let result = self.attachment(Attachment::Layers, size, FORMAT, 1);
        let count = most.min(draws.iter().map(|draw| draw.range.len()).sum());
        let depth_only = Pass { format: None, samples: SAMPLES, bias: 0 };
        self.pass(
            encoder,
            (None, &depths[0], LoadOp::Clear(1.0), StoreOp::Store),
            depth_only,
            (uniforms, None),
            &[],
        )?;
        let mut load = LoadOp::Clear(wgpu::Color::TRANSPARENT);
        for layer in [Layer::Next, Layer::Found].repeat(count).into_iter().chain([Layer::Rest]) {
            let [before, current] = &depths;
            let color = (layer != Layer::Next).then(|| {
                let ops = wgpu::Operations {
                    load: std::mem::replace(&mut load, LoadOp::Load),
                    store: StoreOp::Store,
                };
                wgpu::RenderPassColorAttachment {
                    view: &samples,
                    depth_slice: None,
                    resolve_target: (layer == Layer::Rest).then_some(&result),
                    ops,
                }
            });
            let settings = Pass { format: color.as_ref().map(|_| FORMAT), ..depth_only };
            let onto = (
                color,
                current,
                if layer == Layer::Found { LoadOp::Load } else { LoadOp::Clear(0.0) },
                StoreOp::Store,
            );
            let layers =
                self.bind(&self.pipelines.layers, &[solids, before].map(BindingResource::TextureView));
            let for_layer = |draw: &Draw<'_>| {
                if let Kind::Clear(surface, _) = draw.kind { Kind::Clear(surface, layer) } else { draw.kind }
            };
            let draws =
                Vec::from_iter(draws.iter().map(|draw| Draw { kind: for_layer(draw), ..draw.clone() }));
            self.pass(encoder, onto, settings, (uniforms, Some(&layers)), &draws)?;
            if layer == Layer::Found {
                depths.swap(0, 1);
            }
        }
        Ok(())
    }
}

//! Ambient occlusion and the shadow on the ground, from the objects' depth as seen from all over the sky.
//!
//! One atlas holds a small depth image for each direction, and a point is as light as the share of them in which it is
//! seen (Landis 2002). Unlike a guess from the picture's own depth, that has no noise or halos, and does not change with
//! the camera, so the atlas is kept from frame to frame.

use std::ops::Range;

use wgpu::{BindGroup, BindingResource, LoadOp, StoreOp, TextureFormat, TextureView};

use super::Attachment;
use crate::Renderer;
use crate::draw_list::sky::SHADOW_SIDE;
use crate::draw_list::{Draw, DrawList, Primitives};
use crate::pipeline::{DEPTH_FORMAT, Pass};

/// `DIRECTIONS` in `sky.wgsl`.
pub(crate) const DIRECTIONS: u32 = 64;
const ATLAS_SIDE: u32 = 8 * 384;

/// What an atlas shows: some triangles, and where they were.
pub(crate) type Casters = Vec<(wgpu::Buffer, Range<u32>, glam::Mat4)>;

impl Renderer {
    /// Draws the atlas and the shadow's image, unless those of the last frame will do.
    pub(crate) fn look_from_sky(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        uniforms: &BindGroup,
        list: &DrawList,
    ) -> Result<(), planish_gpu::Error> {
        let Some((shadow, solids)) = list.sky_draws.split_last() else {
            self.casters = None;
            return Ok(());
        };
        let caster = |draw: &Draw| {
            let Primitives::Triangles(chunk, _) = draw.geometry else { return None };
            Some((chunk.triangles.clone(), draw.range.clone(), list.uniforms[draw.uniforms].model_view))
        };
        let casters = Some(solids.iter().filter_map(caster).collect());
        if std::mem::replace(&mut self.casters, casters) == self.casters && list.frame.is_rigid {
            return Ok(());
        }
        let side = ATLAS_SIDE.min(self.device.limits().max_texture_dimension_2d);
        let atlas = self.attachment(Attachment::Atlas, [side; 2], DEPTH_FORMAT, 1);
        let clear = LoadOp::Clear(0.0);
        self.pass(
            encoder,
            (None, &atlas, clear, StoreOp::Store),
            Pass { format: None, samples: 1, bias: 0 },
            (uniforms, None),
            solids,
        )?;
        let [view, depth] =
            [(Attachment::Shadow, TextureFormat::R16Float), (Attachment::ShadowDepth, DEPTH_FORMAT)]
                .map(|(slot, format)| self.attachment(slot, [SHADOW_SIDE; 2], format, 1));
        let color = wgpu::RenderPassColorAttachment {
            view: &view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let settings = Pass { format: Some(TextureFormat::R16Float), samples: 1, bias: 0 };
        self.pass(
            encoder,
            (Some(color), &depth, clear, StoreOp::Discard),
            settings,
            (uniforms, None),
            std::slice::from_ref(shadow),
        )
    }

    pub(crate) fn bind_atlas(&self, atlas: &TextureView) -> BindGroup {
        let linear = wgpu::FilterMode::Linear;
        let compare = Some(wgpu::CompareFunction::GreaterEqual);
        let sampler = self.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: linear,
            min_filter: linear,
            compare,
            ..Default::default()
        });
        self.bind(
            &self.pipelines.atlas,
            &[BindingResource::TextureView(atlas), BindingResource::Sampler(&sampler)],
        )
    }
}

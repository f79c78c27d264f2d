//! Ambient occlusion and the shadow on the ground, from the objects' depth as seen from all over the sky.
//!
//! One atlas holds a small depth image for each direction, and a point is as light as the share of them in which it is
//! seen (Landis 2002). Unlike a guess from the picture's own depth, that has no noise or halos, and does not change with
//! the camera, so the atlas is kept from frame to frame.

use std::ops::Range;

use glam::{DMat3, DMat4, DQuat, DVec3};
use wgpu::{BindGroup, BindingResource, LoadOp, StoreOp, TextureFormat, TextureView};

use crate::draw_list::{Draw, DrawList, Primitives, corners};
use crate::pipeline::{DEPTH_FORMAT, Kind, Pass};
use crate::renderer::Attachment;
use crate::uniforms::Uniforms;
use crate::{Mode, Renderer};

/// `DIRECTIONS` in `sky.wgsl`.
pub(crate) const DIRECTIONS: u32 = 64;
const ATLAS_SIDE: u32 = 8 * 384;
const SHADOW_SIDE: u32 = 256;

/// What an atlas shows: some triangles, and where they were.
pub(crate) type Casters = Vec<(wgpu::Buffer, Range<u32>, glam::Mat4)>;

impl DrawList<'_> {
    /// Adds what shades the solids, after those have been added.
    pub(crate) fn add_sky(&mut self) {
        let (frame, display) = (self.frame, self.frame.display);
        if display.mode != Mode::Solid || !display.ambient_occlusion && !display.shadow {
            return;
        }
        let upright = DMat3::from_cols_array_2d(&frame.camera.up.basis()).transpose();
        let points = frame
            .objects
            .iter()
            .flat_map(|object| corners(object.mesh.bounds, &object.placement))
            .map(|point| [upright * point; 2]);
        let Some([low, high]) = points.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]) else { return };
        let scale = 2.0 / low.distance(high).max(f64::MIN_POSITIVE);
        let to_sky = DMat4::from_scale_rotation_translation(
            DVec3::splat(scale),
            DQuat::IDENTITY,
            -scale * low.midpoint(high),
        ) * DMat4::from_mat3(upright);
        for object in &frame.objects {
            let (seen, in_sky) = (self.placed(&object.placement), self.placed_in(to_sky, &object.placement));
            let is_solid = |draw: &Draw| matches!(draw.kind, Kind::Opaque(own) if !own.has_holes);
            let mut draws = self.surfaces(object);
            draws.retain(|draw| is_solid(draw) && self.uniforms[draw.uniforms].color[3] >= 1.0);
            let uniforms = self.number(Uniforms { model_clip: seen.model_clip, ..in_sky });
            let as_kind = |kind| draws.iter().map(move |draw| Draw { kind, uniforms, ..draw.clone() });
            self.sky_draws.extend(as_kind(Kind::Atlas));
            self.draws.extend(as_kind(Kind::Occlusion).filter(|_| display.ambient_occlusion));
        }
        let model_clip = (self.base.model_clip.as_dmat4() * frame.view() * to_sky.inverse()).as_mat4();
        let spacing = (scale * (low.y - high.y) / 2.0) as f32 - 1e-3;
        let uniforms =
            self.number(Uniforms { model_clip, spacing, viewport: [SHADOW_SIDE as f32; 2], ..self.base });
        let screen = |kind, count| Draw { kind, uniforms, geometry: Primitives::Screen, range: 0..count };
        self.sky_draws.push(screen(Kind::Shadow, 1));
        self.draws.extend(display.shadow.then(|| screen(Kind::Ground, 2)));
    }
}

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
        let (atlas, clear) =
            (self.attachment(Attachment::Atlas, [side; 2], DEPTH_FORMAT, 1), LoadOp::Clear(0.0));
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
        let (linear, compare) = (wgpu::FilterMode::Linear, Some(wgpu::CompareFunction::GreaterEqual));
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

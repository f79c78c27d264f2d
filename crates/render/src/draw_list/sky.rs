//! The draws of ambient occlusion and the shadow. `renderer/sky.rs` explains them.

use glam::{DMat3, DMat4, DQuat, DVec3};

use super::{Draw, DrawList, Primitives, corners};
use crate::Mode;
use crate::pipeline::Kind;
use crate::uniforms::Uniforms;

pub(crate) const SHADOW_SIDE: u32 = 256;

impl DrawList<'_> {
    /// Adds what shades the solids, after those have been added.
    pub(crate) fn add_sky(&mut self) {
        let frame = self.frame;
        let display = self.frame.display;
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
            let seen = self.placed(&object.placement);
            let in_sky = self.placed_in(to_sky, &object.placement);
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

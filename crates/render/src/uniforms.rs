//! What the shaders know of each draw.

use bytemuck::{Pod, Zeroable};
use glam::Mat4;

use crate::Map;

pub(crate) const UNLIT: u32 = 1;
pub(crate) const TWO_SIDED_LINES: u32 = 2;
pub(crate) const ENCODE_SRGB: u32 = 4;
pub(crate) const MIRRORED: u32 = 8;
pub(crate) const BLENDS: u32 = 16;
pub(crate) const ONE_COLOR: u32 = 32;

/// `Draw` in `frame.wgsl`, padded to the alignment that any device accepts.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Uniforms {
    pub model_clip: Mat4,
    pub model_view: Mat4,
    pub normal_view: [[f32; 4]; 3],
    pub maps: [[[f32; 4]; 2]; 5],
    pub color: [f32; 4],
    pub emissive: [f32; 3],
    pub roughness: f32,
    pub viewport: [f32; 2],
    pub line_width: f32,
    pub spacing: f32,
    pub line_tone: [f32; 2],
    pub stripes: [f32; 2],
    pub corner: [f32; 2],
    pub metallic: f32,
    pub flags: u32,
    pub spacing_scale: f32,
    pub padding: [f32; 23],
}

impl Map<'_> {
    /// `Map` in `frame.wgsl`.
    pub(crate) fn packed(&self) -> [[f32; 4]; 2] {
        let [x, y] = self.scale;
        let (sin, cos) = self.rotation.sin_cos();
        [[cos * x, sin * x, -sin * y, cos * y], [self.offset[0], self.offset[1], self.strength, 0.0]]
    }
}

#[test]
fn the_shaders_lay_out_uniforms_as_rust_does() {
    planish_shaders::assert_mirrors!(
        planish_shaders::SURFACE,
        "Draw",
        Uniforms {
            model_clip,
            model_view,
            normal_view,
            maps,
            color,
            emissive,
            roughness,
            viewport,
            line_width,
            spacing,
            line_tone,
            stripes,
            corner,
            metallic,
            flags,
            spacing_scale
        }
    );
}

use glam::{DMat4, DVec3};
use planish_gpu::GpuMesh;

use crate::{Camera, Display, Segments, Texture};

/// Everything in one picture.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// Where it is seen from.
    pub camera: Camera,
    /// How it is drawn.
    pub display: Display,
    /// The meshes.
    pub objects: Vec<Object<'a>>,
    /// Lines and dots, drawn after the meshes and hidden by them.
    pub overlays: Vec<Overlay<'a>>,
    /// Draws the scale of [`curvature_color`](crate::curvature_color), with this value at its top.
    pub legend: Option<f32>,
    /// Multisampling makes small triangles five times as dear on a software driver, so there more than this many
    /// are antialiased afterwards.
    #[doc(hidden)]
    pub most_multisampled: usize,
}

impl Frame<'_> {
    /// An empty picture.
    pub fn new(camera: Camera, display: Display) -> Self {
        Self {
            camera,
            display,
            objects: Vec::new(),
            overlays: Vec::new(),
            legend: None,
            most_multisampled: 150_000,
        }
    }
}

/// Where something lies in the world: it is scaled, and then moved.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// Above zero.
    pub scale: f64,
    /// Where its origin goes.
    pub offset: [f64; 3],
}

impl Default for Placement {
    fn default() -> Self {
        Self::new(1.0, [0.0; 3])
    }
}

impl Placement {
    /// Scales, and then moves.
    pub fn new(scale: f64, offset: [f64; 3]) -> Self {
        Self { scale, offset }
    }

    /// Where a point goes.
    pub fn apply(&self, point: [f32; 3]) -> [f64; 3] {
        std::array::from_fn(|axis| f64::from(point[axis]) * self.scale + self.offset[axis])
    }

    #[doc(hidden)]
    pub fn matrix(&self) -> DMat4 {
        DMat4::from_translation(self.offset.into()) * DMat4::from_scale(DVec3::splat(self.scale))
    }
}

/// A mesh in a picture.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Object<'a> {
    /// Its shape.
    pub mesh: &'a GpuMesh,
    /// Its place.
    pub placement: Placement,
    /// The look of each of its parts, or `None` to hide one. Parts past the end have the default look.
    pub looks: Vec<Option<Look<'a>>>,
    /// Whether it gets directional light.
    pub lit: bool,
}

impl<'a> Object<'a> {
    /// A mesh where it is, with the default look.
    pub fn new(mesh: &'a GpuMesh) -> Self {
        Self { mesh, placement: Placement::default(), looks: Vec::new(), lit: true }
    }
}

/// How a surface takes light. Colours are linear.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Look<'a> {
    /// It multiplies the texture and the vertex colours.
    pub color: [f32; 3],
    /// From 0, unseen, to 1.
    pub opacity: f32,
    /// The light that it gives off.
    pub emissive: [f32; 3],
    /// From 0, a mirror, to 1.
    pub roughness: f32,
    /// From 0 to 1.
    pub metallic: f32,
    /// Where its alpha is under a half, the surface is cut out.
    pub texture: Option<&'a Texture>,
    /// Multiplies the UVs.
    pub uv_scale: [f32; 2],
    /// Is then added to them.
    pub uv_offset: [f32; 2],
    /// The texture does not repeat.
    pub clamp: bool,
}

impl Default for Look<'_> {
    /// Pale clay.
    fn default() -> Self {
        Self {
            color: [0.72, 0.69, 0.64],
            opacity: 1.0,
            emissive: [0.0; 3],
            roughness: 0.45,
            metallic: 0.0,
            texture: None,
            uv_scale: [1.0; 2],
            uv_offset: [0.0; 2],
            clamp: false,
        }
    }
}

/// Segments in a picture.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Overlay<'a> {
    /// What to draw.
    pub segments: &'a Segments,
    /// Where.
    pub placement: Placement,
}

impl<'a> Overlay<'a> {
    /// Segments at a place.
    pub fn new(segments: &'a Segments, placement: Placement) -> Self {
        Self { segments, placement }
    }
}

use glam::{DAffine3, DMat4, Mat4};
use planish_gpu::GpuMesh;
use planish_mesh::Wrap;

use crate::{Camera, Display, Segments, Texture};

/// In triangles. Drivers allow about two seconds, in which even a slow GPU draws ten times as many.
pub(crate) const MOST_PER_SUBMISSION: u64 = 1 << 24;

/// Everything in one picture.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// Where it is seen from.
    pub camera: Camera,
    /// An engine's own view and projection, in place of the camera's. Of the camera, only its up axis then counts.
    pub matrices: Option<Matrices>,
    /// How it is drawn.
    pub display: Display,
    /// The meshes.
    pub objects: Vec<Object<'a>>,
    /// Lines and dots, drawn after the meshes and hidden by them.
    pub overlays: Vec<Overlay<'a>>,
    /// Draws the scale of [`curvature_color`](crate::curvature_color), with this value at its top.
    pub legend: Option<f32>,
    /// What the legend measures, and in which unit.
    pub legend_title: [&'a str; 2],
    /// Whether the meshes' buffers hold what they did in the last frame, so that what was worked out from them can be kept.
    pub is_rigid: bool,
    /// Multisampling makes small triangles five times as dear on a software driver, so there more than this many
    /// are antialiased afterwards.
    pub most_multisampled: usize,
    /// There, too, the edges of more triangles than this are plain lines, which are not antialiased, if those are wide enough.
    pub most_with_ribbons: usize,
    /// How many see-through layers at a pixel are put in order. Any behind those are blended in the order of drawing.
    pub ordered_layers: usize,
    /// If the renderer may submit the caller's encoder and give it a new one: after how many triangles.
    pub most_per_submission: Option<u64>,
}

/// A view and a projection, each as four columns.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Matrices {
    /// From the world to a right-handed space in which the eye looks down -Z.
    pub view: [[f64; 4]; 4],
    /// From that to wgpu's clip space, in which depth runs from 0 to 1. Either of those may be the near end.
    pub projection: [[f64; 4]; 4],
}

impl Matrices {
    /// From an engine's own, in single or double precision.
    pub fn new<T: Into<f64>>(view: [[T; 4]; 4], projection: [[T; 4]; 4]) -> Self {
        let [view, projection] = [view, projection].map(|matrix| matrix.map(|column| column.map(Into::into)));
        Self { view, projection }
    }

    /// The projection with the near end at 1, as the renderer's depth has it.
    pub(crate) fn reversed(&self) -> Mat4 {
        let mut flipped = DMat4::from_cols_array_2d(&self.projection);
        // The sign of the derivative of depth by z.
        if flipped.z_axis.z * flipped.w_axis.w < flipped.w_axis.z * flipped.z_axis.w {
            (0..4)
                .for_each(|column| flipped.col_mut(column).z = flipped.col(column).w - flipped.col(column).z);
        }
        flipped.as_mat4()
    }
}

impl Frame<'_> {
    /// An empty picture.
    pub fn new(camera: Camera, display: Display) -> Self {
        Self {
            camera,
            matrices: None,
            display,
            objects: Vec::new(),
            overlays: Vec::new(),
            legend: None,
            legend_title: ["Curvature", ""],
            is_rigid: false,
            most_multisampled: 150_000,
            most_with_ribbons: usize::MAX,
            ordered_layers: 12,
            most_per_submission: None,
        }
    }

    /// Lets [`Renderer::draw`](crate::Renderer::draw) submit what its encoder has so far, and go on in a new one, when
    /// a frame is so heavy that a driver might reset the device over it.
    pub fn allow_submissions(&mut self) {
        self.most_per_submission = Some(MOST_PER_SUBMISSION);
    }

    pub(crate) fn view(&self) -> DMat4 {
        self.matrices.map_or_else(|| self.camera.view(), |matrices| DMat4::from_cols_array_2d(&matrices.view))
    }
}

/// A mesh in a picture.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Object<'a> {
    /// Its shape.
    pub mesh: &'a GpuMesh,
    /// Its place.
    pub placement: DAffine3,
    /// The look of each of its parts, or `None` to hide one. Parts past the end have the default look.
    pub looks: Vec<Option<Look<'a>>>,
    /// Whether it gets directional light.
    pub lit: bool,
}

impl<'a> Object<'a> {
    /// A mesh where it is, with the default look.
    pub fn new(mesh: &'a GpuMesh) -> Self {
        Self { mesh, placement: DAffine3::IDENTITY, looks: Vec::new(), lit: true }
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
    /// It multiplies the colour. Its alpha cuts the surface out at a half, or [`blends`](Self::blends).
    pub color_map: Option<Map<'a>>,
    /// What lies past the edges of all its maps, along `u` and along `v`.
    pub wrap: [Wrap; 2],
    /// It shows its colour as it is, whatever the light.
    pub is_unlit: bool,
    /// The texture's alpha multiplies the opacity.
    pub blends: bool,
    /// The backs of faces are not drawn.
    pub one_sided: bool,
    /// It multiplies the light that is given off.
    pub emissive_map: Option<Map<'a>>,
    /// Normals in the frame of the UVs, with green up the image.
    pub normal_map: Option<Map<'a>>,
    /// Green multiplies the roughness, and blue how metallic it is.
    pub finish_map: Option<Map<'a>>,
    /// Red is how much of the sky's light arrives.
    pub occlusion_map: Option<Map<'a>>,
}

/// An image, and how it lies on the UVs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Map<'a> {
    /// The image.
    pub texture: &'a Texture,
    /// Multiplies the UVs.
    pub scale: [f32; 2],
    /// Then turns them counter-clockwise, in radians.
    pub rotation: f32,
    /// Is then added to them.
    pub offset: [f32; 2],
    /// How strong a map of normals or of occlusion is.
    pub strength: f32,
}

impl<'a> Map<'a> {
    /// An image that covers the unit square once.
    pub fn new(texture: &'a Texture) -> Self {
        Self { texture, scale: [1.0; 2], rotation: 0.0, offset: [0.0; 2], strength: 1.0 }
    }
}

impl<'a> Look<'a> {
    /// In the order of the shader's bindings.
    pub(crate) fn maps(&self) -> [Option<Map<'a>>; 5] {
        [self.color_map, self.emissive_map, self.normal_map, self.finish_map, self.occlusion_map]
    }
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
            color_map: None,
            wrap: [Wrap::Repeat; 2],
            is_unlit: false,
            blends: false,
            one_sided: false,
            emissive_map: None,
            normal_map: None,
            finish_map: None,
            occlusion_map: None,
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
    pub placement: DAffine3,
    /// Whether they are lines of a surface, which are dashed where they are hidden if the display says so.
    pub can_be_dashed: bool,
    /// Whether they keep their colours whatever the display says.
    pub keeps_color: bool,
    /// The faces that they are edges of. Where only other surfaces hide them, they are still drawn faintly.
    pub body: Option<&'a GpuMesh>,
}

impl<'a> Overlay<'a> {
    /// Segments at a place.
    pub fn new(segments: &'a Segments, placement: DAffine3) -> Self {
        Self { segments, placement, can_be_dashed: false, keeps_color: false, body: None }
    }
}

use bytemuck::{Pod, Zeroable};
use planish_gpu::{Error, buffer_of};

/// A straight line with round ends. With both ends at one point it is a dot.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Segment {
    ends: [[f32; 3]; 2],
    color: [f32; 4],
    width: f32,
}

impl Segment {
    /// `color` is linear, with alpha, and `width` is a multiple of the display's line width.
    pub fn new(ends: [[f32; 3]; 2], color: [f32; 4], width: f32) -> Self {
        Self { ends, color, width }
    }
}

/// Segments in GPU buffers. A clone shares them.
#[derive(Clone, Debug)]
pub struct Segments {
    pub(crate) buffers: Vec<wgpu::Buffer>,
    pub(crate) bounds: [[f32; 3]; 2],
}

impl Segments {
    /// Uploads any number of segments.
    pub fn new(device: &wgpu::Device, segments: &[Segment]) -> Result<Self, Error> {
        let buffers =
            segments.chunks(1 << 20).map(|chunk| buffer_of(device, chunk, wgpu::BufferUsages::VERTEX));
        let ends = segments
            .iter()
            .flat_map(|segment| segment.ends)
            .map(glam::Vec3::from)
            .filter(|end| end.is_finite());
        let bounds = [ends.clone().reduce(glam::Vec3::min), ends.reduce(glam::Vec3::max)]
            .map(|end| end.unwrap_or_default().into());
        Ok(Self { buffers: buffers.collect::<Result<_, _>>()?, bounds })
    }
}

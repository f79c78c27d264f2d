use bytemuck::{Pod, Zeroable};

/// Where a point lies on the surface, in the coordinates of Ptex and OpenSubdiv.
///
/// A quad, or under Loop a triangle, is one *domain*. Its first corner is at `(0, 0)`, its second at `(1, 0)` and
/// its last at `(0, 1)`. Any other face has a domain at each corner, which reaches the middles of the two edges
/// there at `(1, 0)` and `(0, 1)`, and the face's centre at `(1, 1)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Place {
    /// The cage's face, counted from 0.
    pub face: u32,
    /// The corner of that face whose domain it is in, or 0 if the face is one domain.
    pub corner: u32,
    /// From 0 to 1. In a triangle their sum is at most 1.
    pub uv: [f32; 2],
}

impl Place {
    /// A place in a domain.
    pub fn new(face: u32, corner: u32, uv: [f32; 2]) -> Self {
        Self { face, corner, uv }
    }
}

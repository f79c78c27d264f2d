use std::ops::Range;

use wgpu::Buffer;

/// What one of a mesh's parts has in a chunk, counted in triangles and in edges.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PartRanges {
    /// The part's number.
    pub part: usize,
    /// Its triangles.
    pub triangles: Range<u32>,
    /// Its edges.
    pub edges: Range<u32>,
    /// Those of its edges that lie on the cage's.
    pub isolines: Range<u32>,
}

/// Some faces, with their own copy of every vertex that they use.
#[derive(Clone, Debug)]
pub struct Chunk {
    /// `[f32; 3]` for each vertex.
    pub positions: Buffer,
    /// `[f32; 3]` for each vertex, or zero for no directional light.
    pub normals: Buffer,
    /// `[f32; 2]` for each vertex.
    pub uvs: Option<Buffer>,
    /// Linear `[f32; 3]` for each vertex.
    pub colors: Option<Buffer>,
    /// `[u32; 3]` for each triangle.
    pub triangles: Buffer,
    /// `[u32; 2]` for each edge. One whose ends are the same vertex is not drawn.
    pub edges: Buffer,
    /// Likewise for the edges that lie on the cage's.
    pub isolines: Buffer,
    /// The parts, in order.
    pub parts: Vec<PartRanges>,
}

/// A mesh in GPU buffers, ready to draw. A clone shares them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GpuMesh {
    /// Its pieces, each of which fits the buffers of any device.
    pub chunks: Vec<Chunk>,
    /// The box round it, or round its cage.
    pub bounds: [[f32; 3]; 2],
    /// The typical distance between edges, and between isolines.
    pub spacing: [f32; 2],
    /// Each triangle is shaded with the normal of its first vertex.
    pub is_faceted: bool,
    /// If its edges have their own spacings: the number of pixels at which they vanish.
    pub closest_edges: Option<f32>,
}

/// Some of a [`GpuMesh`]'s faces, for a caller's own pipeline. Each attribute has a tightly packed vertex buffer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Buffers<'a> {
    /// `Float32x3`.
    pub positions: &'a Buffer,
    /// `Float32x3`.
    pub normals: &'a Buffer,
    /// `Float32x2`.
    pub uvs: Option<&'a Buffer>,
    /// `Float32x3`, linear.
    pub colors: Option<&'a Buffer>,
    /// `Uint32`, for a list of counter-clockwise triangles.
    pub indices: &'a Buffer,
    /// The indices to draw, each range with the number of its part. Those between them belong to holes.
    pub parts: Vec<(usize, Range<u32>)>,
}

impl GpuMesh {
    /// Its buffers, in as many sets as the device's limits make it take. They stay the same for as long as it lives.
    pub fn buffers(&self) -> impl ExactSizeIterator<Item = Buffers<'_>> {
        self.chunks.iter().map(|chunk| Buffers {
            positions: &chunk.positions,
            normals: &chunk.normals,
            uvs: chunk.uvs.as_ref(),
            colors: chunk.colors.as_ref(),
            indices: &chunk.triangles,
            parts: chunk
                .parts
                .iter()
                .map(|ranges| (ranges.part, 3 * ranges.triangles.start..3 * ranges.triangles.end))
                .collect(),
        })
    }

    /// The most that uploading a mesh holds at once. A software driver keeps the buffers in this memory, and twice.
    pub fn peak_bytes(mesh: &planish_mesh::Counts) -> u64 {
        const PER_CORNER: u64 = 36;
        /// With flat shading, each corner is a vertex of its own.
        const PER_FLAT_CORNER: u64 = 76;
        mesh.corners.saturating_mul(if mesh.is_flat { PER_FLAT_CORNER } else { PER_CORNER })
    }

    /// From buffers that are already on the device.
    pub fn from_chunks(chunks: Vec<Chunk>, bounds: [[f32; 3]; 2], spacing: [f32; 2]) -> Self {
        Self { chunks, bounds, spacing, is_faceted: false, closest_edges: None }
    }

    /// The GPU memory that it takes.
    pub fn bytes(&self) -> u64 {
        let buffers = self.chunks.iter().flat_map(|chunk| {
            let always = [&chunk.positions, &chunk.normals, &chunk.triangles, &chunk.edges];
            let isolines = Some(&chunk.isolines).filter(|&isolines| *isolines != chunk.edges);
            always.into_iter().chain(isolines).chain(&chunk.uvs).chain(&chunk.colors)
        });
        buffers.map(Buffer::size).sum()
    }
}

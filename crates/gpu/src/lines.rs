//! Edges that come apart from the triangles, each with its own spacing.

use std::ops::Range;

use wgpu::BufferUsages;

use crate::device::buffer_of;
use crate::mesh::{Chunk, PartRanges};
use crate::{Error, GpuMesh};

/// Their vertices must be counted in 24 bits.
const CHUNK_LINES: usize = 1 << 16;

/// One edge.
pub struct SpacedEdge {
    /// Its two points.
    pub ends: [[f32; 3]; 2],
    /// The normal at each.
    pub normals: [[f32; 3]; 2],
    /// How far off the next one is, by which it fades. An isoline has none.
    pub spacing: Option<f32>,
}

impl GpuMesh {
    /// Adds edges to a mesh that was uploaded without. `parts` has the numbers of each part's edges.
    pub fn add_edges(
        &mut self,
        device: &wgpu::Device,
        parts: &[Range<usize>],
        edge: impl Fn(usize) -> SpacedEdge,
    ) -> Result<(), Error> {
        let count = parts.last().map_or(0, |part| part.end);
        let size = CHUNK_LINES.min(device.limits().max_storage_buffer_binding_size as usize / 24);
        for (first, end) in (0..count).step_by(size).map(|first| (first, count.min(first + size))) {
            let mut positions = Vec::with_capacity(end - first);
            let mut normals = Vec::with_capacity(end - first);
            let mut edges = Vec::with_capacity(end - first);
            let mut isolines = Vec::new();
            let mut ranges = Vec::new();
            let later = parts.iter().enumerate().skip(parts.partition_point(|part| part.end <= first));
            for (part, lines_of_part) in later.take_while(|part| part.1.start < end) {
                let starts = [edges.len() as u32, isolines.len() as u32];
                for edge in (lines_of_part.start.max(first)..lines_of_part.end.min(end)).map(&edge) {
                    // The top bytes of the two indices are the upper half of the spacing's bits.
                    let vertex = 2 * positions.len() as u32;
                    let bits = edge.spacing.map_or(0, |spacing| spacing.to_bits().max(1 << 16));
                    let indices = [vertex | bits & 0xff00_0000, (vertex + 1) | bits << 8 & 0xff00_0000];
                    edges.push(indices);
                    isolines.extend(edge.spacing.is_none().then_some(indices));
                    positions.push(edge.ends);
                    normals.push(edge.normals);
                }
                let [edges, isolines] = [starts[0]..edges.len() as u32, starts[1]..isolines.len() as u32];
                ranges.push(PartRanges { part, triangles: 0..0, edges, isolines });
            }
            self.chunks.push(Chunk {
                positions: buffer_of(device, &positions, BufferUsages::STORAGE)?,
                normals: buffer_of(device, &normals, BufferUsages::STORAGE)?,
                uvs: None,
                colors: None,
                triangles: buffer_of::<u32>(device, &[], BufferUsages::INDEX)?,
                edges: buffer_of(device, &edges, BufferUsages::STORAGE)?,
                isolines: buffer_of(device, &isolines, BufferUsages::STORAGE)?,
                parts: ranges,
            });
        }
        Ok(())
    }
}

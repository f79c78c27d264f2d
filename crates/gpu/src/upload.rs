//! Cuts a mesh into chunks and copies them to the GPU.

use std::ops::Range;

use glam::Vec3;
use planish_mesh::{KnownSides, Mesh, NO_INDEX, Triangulator, linear_color};
use planish_parallel::pipeline;
use wgpu::BufferUsages;

use crate::device::buffer_of;
use crate::mesh::{Chunk, PartRanges};
use crate::{Error, GpuMesh};

/// Few enough faces for a chunk's table of vertices to stay in the cache.
const CHUNK_FACES: usize = 16 * 1024;

const RECENT: usize = CHUNK_FACES;

/// Whether a [`GpuMesh`] gets its edges, which only drawing lines needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edges {
    /// It can be drawn in any mode.
    With,
    /// It shows no lines, and is quicker to upload.
    Without,
}

/// Takes a face's number.
type Wanted<'a> = &'a (dyn Fn(usize) -> bool + Sync);

#[derive(Default)]
struct Arrays {
    /// Recent sets of position, normal, UV and colour, each with its vertex.
    recent: Vec<([u32; 4], u32)>,
    corners: Vec<u32>,
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    colors: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
    edges: Vec<[u32; 2]>,
    isolines: Vec<[u32; 2]>,
    parts: Vec<PartRanges>,
}

impl GpuMesh {
    /// Copies a mesh's faces, with its normals, UVs and colours. Without normals it gets no directional light.
    pub fn upload(device: &wgpu::Device, mesh: &Mesh, edges: Edges) -> Result<Self, Error> {
        Self::of_faces(device, mesh, edges, None)
    }

    /// The same with no edges, and only the faces that are `wanted`.
    pub fn upload_some(device: &wgpu::Device, mesh: &Mesh, wanted: Wanted) -> Result<Self, Error> {
        Self::of_faces(device, mesh, Edges::Without, Some(wanted))
    }

    fn of_faces(
        device: &wgpu::Device,
        mesh: &Mesh,
        edges: Edges,
        wanted: Option<Wanted>,
    ) -> Result<Self, Error> {
        let topology = mesh.topology();
        let mut chunks = Vec::new();
        let sides =
            (edges == Edges::With).then(|| topology.sides()).transpose().map_err(|_| Error::OutOfMemory)?;
        let size = CHUNK_FACES.min(device.limits().max_storage_buffer_binding_size as usize / 64).max(1);
        let jobs = (0..topology.face_count())
            .step_by(size)
            .map(|first| first..topology.face_count().min(first + size));
        let mut edge_count = 0;
        let mut isoline_count = 0;
        let upload = |arrays: &mut Arrays| {
            edge_count += arrays.edges.len();
            isoline_count += arrays.isolines.len();
            if !arrays.triangles.is_empty() {
                chunks.push(arrays.upload(device)?);
            }
            Ok::<_, Error>(())
        };
        pipeline(jobs, |faces, arrays: &mut Arrays| arrays.fill(mesh, faces, sides, wanted), upload)?;
        let spacing = mean_edge_length(mesh);
        let isoline_spacing =
            if isoline_count == 0 { spacing } else { spacing * edge_count as f32 / isoline_count as f32 };
        Ok(Self::from_chunks(chunks, mesh.bounds().unwrap_or_default(), [spacing, isoline_spacing]))
    }
}

/// The mean length of the sides of some faces from all over a mesh.
pub fn mean_edge_length(mesh: &Mesh) -> f32 {
    let topology = mesh.topology();
    let point = |vertex: u32| Vec3::from(mesh.positions()[vertex as usize]).as_dvec3();
    let faces = (0..topology.face_count())
        .step_by((topology.face_count() / 4096) | 1)
        .map(|face| topology.face(face));
    let lengths = faces.flat_map(|face| face.windows(2)).map(|side| point(side[0]).distance(point(side[1])));
    let (sum, count) = lengths
        .filter(|length| length.is_finite())
        .fold((0.0, 0), |(sum, count), length| (sum + length, count + 1));
    (sum / f64::from(count.max(1))) as f32
}

/// The typical distance between edges, and between isolines, of a cage at some level above 0.
pub fn refined_spacing(cage: &Mesh, level: u32) -> [f32; 2] {
    // Smoothing shrinks a cage by about this much.
    let isolines = 0.8 * mean_edge_length(cage);
    [isolines / (1 << level) as f32, isolines]
}

impl Arrays {
    fn fill(
        &mut self,
        mesh: &Mesh,
        faces: Range<usize>,
        sides: Option<&dyn KnownSides>,
        wanted: Option<Wanted>,
    ) {
        let topology = mesh.topology();
        let layout = mesh.topology().layout();
        let first_corner = layout.start(faces.start);
        let corners = first_corner..layout.start(faces.end);
        let is_wanted = Vec::from_iter(faces.clone().map(|face| wanted.is_none_or(|wanted| wanted(face))));
        if !is_wanted.contains(&true) {
            *self = Self::default();
            return;
        }
        self.clear_vertices(corners.len());
        let mut first = faces.start;
        for run in is_wanted.chunk_by(bool::eq) {
            let corners = layout.start(first)..layout.start(first + run.len());
            if run[0] {
                self.number_vertices(mesh, corners);
            } else {
                self.corners.resize(corners.end - first_corner, NO_INDEX);
            }
            first += run.len();
        }
        let marks = sides.map(|sides| sides.marks(corners));
        let Self { corners, triangles, edges, isolines, parts, .. } = self;
        parts.clear();
        triangles.clear();
        edges.clear();
        isolines.clear();
        let local = |corner: usize| corners[corner - first_corner];
        let mut triangulator = Triangulator::default();
        let first_part = mesh.parts().partition_point(|part| part.faces.end <= faces.start);
        for (part, number) in mesh.parts()[first_part..]
            .iter()
            .take_while(|part| part.faces.start < faces.end)
            .zip(first_part..)
        {
            let starts = [triangles.len(), edges.len(), isolines.len()];
            let in_chunk = part.faces.start.max(faces.start)..part.faces.end.min(faces.end);
            for face in in_chunk.filter(|face| is_wanted[face - faces.start]) {
                triangulator
                    .split(topology, mesh.positions(), face, |triangle| triangles.push(triangle.map(local)));
                let Some(marks) = &marks else { continue };
                for (corner, marks) in topology
                    .face_corners(face)
                    .map(|corner| (corner, marks[corner - first_corner]))
                    .filter(|side| side.1.first)
                {
                    let edge = [local(corner), local(layout.next(corner))];
                    edges.push(edge);
                    isolines.extend((marks.on_cage && topology.is_refined()).then_some(edge));
                }
            }
            let ends = [triangles.len(), edges.len(), isolines.len()];
            let [triangles, edges, isolines] = [0, 1, 2].map(|list| starts[list] as u32..ends[list] as u32);
            parts.push(PartRanges {
                part: number,
                triangles,
                isolines: if topology.is_refined() { isolines } else { edges.clone() },
                edges,
            });
        }
    }

    /// For a chunk of so many corners.
    fn clear_vertices(&mut self, corners: usize) {
        self.recent.clear();
        self.recent.resize(corners.next_power_of_two().min(RECENT), ([NO_INDEX; 4], 0));
        self.corners.clear();
        self.uvs.clear();
        self.positions.clear();
        self.normals.clear();
        self.colors.clear();
    }

    /// Makes a vertex for each set of position, normal, UV and colour that is not among the recent ones. A set
    /// that has been pushed out is only made twice, so this needs no hash map.
    fn number_vertices(&mut self, mesh: &Mesh, corners: Range<usize>) {
        let topology = mesh.topology();
        let slots = self.recent.len();
        let vertices = topology.indices();
        let normals = mesh.normals().map_or(vertices, |normals| normals.indices(topology));
        let uvs = mesh.uvs().map_or(vertices, |uvs| uvs.indices(topology));
        let colors = mesh.corner_colors().map_or(vertices, |colors| colors.indices(topology));
        let palette = mesh.corner_colors().map(|colors| colors.values()).or(mesh.colors());
        self.corners.extend(corners.map(|corner| {
            let key @ [vertex, normal, uv, color] =
                [vertices[corner], normals[corner], uvs[corner], colors[corner]];
            // Neighbours' indices mostly rise in step, which keeps their slots together.
            let offset = (normal.wrapping_sub(vertex) ^ uv.wrapping_sub(vertex).rotate_left(13))
                .wrapping_mul(0x9e37_79b9);
            let slot = &mut self.recent[vertex.wrapping_add(offset >> 16) as usize & (slots - 1)];
            if slot.0 != key {
                *slot = (key, self.positions.len() as u32);
                let normal =
                    mesh.normals().and_then(|normals| normals.values().get(normal as usize).copied());
                self.normals.push(Vec3::from(normal.unwrap_or_default()).normalize_or_zero().into());
                self.uvs
                    .extend(mesh.uvs().map(|uvs| uvs.values().get(uv as usize).copied().unwrap_or_default()));
                self.colors.extend(
                    palette
                        .map(|palette| palette.get(color as usize).copied().map_or([1.0; 3], linear_color)),
                );
                self.positions.push(mesh.positions()[vertex as usize]);
            }
            slot.1
        }));
    }

    fn upload(&mut self, device: &wgpu::Device) -> Result<Chunk, Error> {
        let limit = device.limits().max_storage_buffer_binding_size;
        if size_of_val(&self.positions[..]) as u64 > limit {
            return Err(Error::PastLimit {
                what: "the size of some faces",
                found: size_of_val(&self.positions[..]) as u64,
                limit,
            });
        }
        let [vertex, index] =
            [BufferUsages::VERTEX, BufferUsages::INDEX].map(|usage| usage | BufferUsages::STORAGE);
        let edges = buffer_of(device, &self.edges, index)?;
        // On a cage the isolines are the edges themselves.
        let is_cage = self.isolines.is_empty();
        Ok(Chunk {
            positions: buffer_of(device, &self.positions, vertex)?,
            normals: buffer_of(device, &self.normals, vertex)?,
            uvs: (!self.uvs.is_empty()).then(|| buffer_of(device, &self.uvs, vertex)).transpose()?,
            colors: (!self.colors.is_empty()).then(|| buffer_of(device, &self.colors, vertex)).transpose()?,
            triangles: buffer_of(device, &self.triangles, BufferUsages::INDEX)?,
            isolines: if is_cage { edges.clone() } else { buffer_of(device, &self.isolines, index)? },
            edges,
            parts: std::mem::take(&mut self.parts),
        })
    }
}

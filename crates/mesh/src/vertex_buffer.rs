use std::collections::HashMap;

use glam::Vec3;
use planish_parallel::{OutOfMemory, filled, for_each, gathered, join, zeroed};

use crate::{Attribute, Mesh, Topology, Triangulator};

/// How many corners one job takes.
const JOB: usize = 1 << 16;

/// A mesh as a GPU wants it: triangles, and one index for all of a vertex's attributes.
///
/// The mesh's vertices come first and keep their numbers. One is duplicated only where its corners differ.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct VertexBuffer {
    /// The mesh's vertex that each vertex here came from.
    pub sources: Vec<u32>,
    /// One for each vertex.
    pub positions: Vec<[f32; 3]>,
    /// Of unit length, and +Z where a corner has none. Empty if the mesh has none at all.
    pub normals: Vec<[f32; 3]>,
    /// Zero where a corner has none. Empty if the mesh has none at all.
    pub uvs: Vec<[f32; 2]>,
    /// Empty unless they were given.
    pub tangents: Vec<[f32; 4]>,
    /// `n - 2` for each face of `n` corners, in the faces' order.
    pub triangles: Vec<[u32; 3]>,
}

impl VertexBuffer {
    /// Takes the mesh's own normals and UVs.
    pub fn new(mesh: &Mesh) -> Self {
        Self::with_tangents(mesh, None)
    }

    /// Takes tangents too.
    pub fn with_tangents(mesh: &Mesh, tangents: Option<&Attribute<4>>) -> Self {
        join(|| Self::on_all_threads(mesh, tangents), || ()).0.unwrap_or_else(OutOfMemory::abort)
    }

    /// What one takes for the vertices that flat shading adds: each corner is then a vertex of its own.
    pub fn split_bytes(mesh: &crate::Counts) -> u64 {
        const PER_VERTEX: u64 = 48;
        if mesh.is_flat { mesh.corners.saturating_mul(PER_VERTEX) } else { 0 }
    }

    /// The triangles alone, of the mesh's own vertices.
    pub fn triangles_of(mesh: &Mesh) -> Result<Vec<[u32; 3]>, crate::Error> {
        Ok(triangles(mesh, &[])?)
    }

    fn on_all_threads(mesh: &Mesh, tangents: Option<&Attribute<4>>) -> Result<Self, OutOfMemory> {
        let (topology, count) = (mesh.topology(), mesh.topology().vertex_count());
        let normal =
            |corner| mesh.normals().and_then(|normals| normals.at(topology, corner)).unwrap_or_default();
        let uv = |corner| mesh.uvs().and_then(|uvs| uvs.at(topology, corner)).unwrap_or_default();
        let tangent =
            |corner| tangents.and_then(|all| all.at(topology, corner)).unwrap_or([1.0, 0.0, 0.0, 1.0]);
        // Adding zero turns -0 into 0.
        let key = |c| {
            (normal(c).map(|x| (x + 0.0).to_bits()), uv(c).map(f32::to_bits), tangent(c).map(f32::to_bits))
        };
        let own_indices = [
            mesh.normals().filter(|all| !all.is_per_vertex()).map(|all| all.indices(topology)),
            mesh.uvs().filter(|all| !all.is_per_vertex()).map(|all| all.indices(topology)),
            tangents.filter(|all| !all.is_per_vertex()).map(|all| all.indices(topology)),
        ];
        let own_indices: Vec<&[u32]> = own_indices.into_iter().flatten().collect();

        // Then each vertex has one normal and nothing else, as does one of no face, so its corners do not matter.
        let is_plain =
            own_indices.is_empty() && topology.is_refined() && mesh.uvs().is_none() && tangents.is_none();
        let firsts = if is_plain { Vec::new() } else { first_corners(topology)? };
        let find = |(job, vertices): (usize, &[u32]), found: &mut Vec<usize>| {
            for (&vertex, corner) in vertices.iter().zip(job * JOB..) {
                let first = !firsts[vertex as usize] as usize;
                if own_indices.iter().any(|indices| indices[first] != indices[corner])
                    && key(first) != key(corner)
                {
                    found.push(corner);
                }
            }
        };
        let jobs = topology.indices().chunks(JOB).enumerate().take(if own_indices.is_empty() {
            0
        } else {
            usize::MAX
        });
        // The first corner of each copy, and each corner that takes one, with its number.
        let (mut copies, mut numbers) = (Vec::new(), HashMap::new());
        let copy = |corner: usize| {
            let number = *numbers.entry((topology.indices()[corner], key(corner))).or_insert_with(|| {
                copies.push(corner);
                (count + copies.len() - 1) as u32
            });
            (corner, number)
        };
        let moved: Vec<(usize, u32)> = gathered(jobs, find).into_iter().map(copy).collect();

        let corner = |vertex: usize| {
            firsts.get(vertex).map_or_else(|| copies[vertex - count], |&first| !first as usize)
        };
        let source = |vertex: usize| {
            if vertex < count { vertex as u32 } else { topology.indices()[copies[vertex - count]] }
        };
        let plain = mesh.normals().filter(|_| is_plain).map(Attribute::values);
        let own_normal =
            |vertex: usize| plain.map_or_else(|| normal(corner(vertex)), |normals| normals[vertex]);
        let length = |is_present: bool| if is_present { count + copies.len() } else { 0 };
        Ok(Self {
            sources: filled(length(true), source)?,
            positions: filled(length(true), |vertex| mesh.positions()[source(vertex) as usize])?,
            normals: filled(length(mesh.normals().is_some()), |vertex| {
                Vec3::from(own_normal(vertex)).normalize_or(Vec3::Z).into()
            })?,
            uvs: filled(length(mesh.uvs().is_some()), |vertex| uv(corner(vertex)))?,
            tangents: filled(length(tangents.is_some()), |vertex| tangent(corner(vertex)))?,
            triangles: triangles(mesh, &moved)?,
        })
    }
}

/// The complement of each vertex's first corner. A vertex of no face has zero, which stands for no corner.
fn first_corners(topology: &Topology) -> Result<Vec<u32>, OutOfMemory> {
    let mut firsts = zeroed::<u32>(topology.vertex_count())?;
    // Going backward, the last to write is the first, and nothing need be read.
    for (corner, &vertex) in topology.indices().iter().enumerate().rev() {
        firsts[vertex as usize] = !(corner as u32);
    }
    Ok(firsts)
}

/// The faces as triangles of vertices. `moved` has the corners that take another vertex than their own, in order.
fn triangles(mesh: &Mesh, moved: &[(usize, u32)]) -> Result<Vec<[u32; 3]>, OutOfMemory> {
    let (topology, mut triangles) = (mesh.topology(), zeroed(mesh.topology().triangle_count())?);
    let (mut rest, start) = (&mut triangles[..], |face: usize| topology.layout().start(face));
    let jobs = (0..topology.face_count())
        .step_by(JOB / 8)
        .map(|first| first..topology.face_count().min(first + JOB / 8));
    let jobs = jobs.map(|faces| {
        let out = rest.split_off_mut(..start(faces.end) - start(faces.start) - 2 * faces.len());
        (faces, out.unwrap_or_default())
    });
    for_each(jobs, |(faces, out)| {
        let (first, end) = (start(faces.start), start(faces.end));
        let (mut vertices, mut triangulator, mut out) =
            (topology.indices()[first..end].to_vec(), Triangulator::default(), out.iter_mut());
        let own =
            moved[moved.partition_point(|moved| moved.0 < first)..].iter().take_while(|moved| moved.0 < end);
        own.for_each(|&(corner, number)| vertices[corner - first] = number);
        for face in faces {
            triangulator.split(topology, mesh.positions(), face, |[a, b, c]| {
                out.next()
                    .into_iter()
                    .for_each(|out| *out = [vertices[a - first], vertices[b - first], vertices[c - first]])
            });
        }
    });
    Ok(triangles)
}

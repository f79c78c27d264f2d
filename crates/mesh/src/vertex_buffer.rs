use std::collections::HashMap;

use glam::Vec3;

use crate::{Attribute, Mesh};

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
        const UNUSED: usize = usize::MAX;
        let topology = mesh.topology();
        let normal =
            |corner| mesh.normals().and_then(|normals| normals.at(topology, corner)).unwrap_or_default();
        let uv = |corner| mesh.uvs().and_then(|uvs| uvs.at(topology, corner)).unwrap_or_default();
        let tangent =
            |corner| tangents.and_then(|all| all.at(topology, corner)).unwrap_or([1.0, 0.0, 0.0, 1.0]);
        // Adding zero turns -0 into 0.
        let key = |c| {
            (normal(c).map(|x| (x + 0.0).to_bits()), uv(c).map(f32::to_bits), tangent(c).map(f32::to_bits))
        };

        let mut sources: Vec<u32> = (0..topology.vertex_count() as u32).collect();
        let (mut first_corners, mut copies) = (vec![UNUSED; sources.len()], HashMap::new());
        let mut indices = topology.indices().to_vec();
        for (corner, index) in indices.iter_mut().enumerate() {
            let first = first_corners[*index as usize];
            if first == UNUSED {
                first_corners[*index as usize] = corner;
            } else if key(first) != key(corner) {
                *index = *copies.entry((*index, key(corner))).or_insert_with(|| {
                    sources.push(*index);
                    first_corners.push(corner);
                    sources.len() as u32 - 1
                });
            }
        }
        let corners = |is_present: bool| first_corners.iter().copied().filter(move |_| is_present);
        let mut triangles = mesh.triangles();
        triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner = indices[*corner as usize]);
        Self {
            positions: sources.iter().map(|&vertex| mesh.positions()[vertex as usize]).collect(),
            normals: corners(mesh.normals().is_some())
                .map(|c| Vec3::from(normal(c)).normalize_or(Vec3::Z).into())
                .collect(),
            uvs: corners(mesh.uvs().is_some()).map(uv).collect(),
            tangents: corners(tangents.is_some()).map(tangent).collect(),
            sources,
            triangles,
        }
    }
}

//! Decimates a mesh with `meshopt`, and keeps its seams.

use meshopt::SimplifyOptions;
use planish_mesh::Mesh;
use rustc_hash::FxHashMap;

/// A mesh as `meshopt` wants it: a vertex is repeated at each seam, and at each border of its parts.
#[derive(Debug)]
pub struct Wedges {
    positions: Vec<[f32; 3]>,
    /// One of the mesh's corners at each.
    pub(crate) corners: Vec<u32>,
    /// Three for each triangle.
    pub(crate) indices: Vec<u32>,
    locked: Vec<bool>,
}

impl Wedges {
    /// Any attribute that has indices of its own makes seams.
    pub fn new(mesh: &Mesh) -> Self {
        let topology = mesh.topology();
        // Each attribute in turn parts the corners that it tells apart.
        let mut kinds = topology.indices().to_vec();
        let mut part_by = |other: &dyn Fn(usize) -> u32| {
            let mut numbers = FxHashMap::default();
            for (corner, kind) in kinds.iter_mut().enumerate() {
                let count = numbers.len() as u32;
                *kind = *numbers.entry((*kind, other(corner))).or_insert(count);
            }
        };
        let mut first_parts = FxHashMap::default();
        let labels: Vec<u32> = mesh
            .parts()
            .iter()
            .zip(0..)
            .map(|(part, number)| *first_parts.entry(&part.labels).or_insert(number))
            .collect();
        part_by(&|corner| {
            labels[mesh.parts().partition_point(|part| part.faces.end <= topology.layout().face_of(corner))]
        });
        for (_, values) in mesh.attributes().iter().filter(|(_, values)| !values.is_per_vertex()) {
            let shared = values.shared(topology);
            part_by(&|corner| shared.indices(topology)[corner]);
        }

        let mut corners = Vec::new();
        for (&kind, corner) in kinds.iter().zip(0..) {
            if kind as usize == corners.len() {
                corners.push(corner);
            }
        }
        let position = |&corner: &u32| mesh.positions()[topology.indices()[corner as usize] as usize];
        let indices = mesh.triangles().as_flattened().iter().map(|&corner| kinds[corner as usize]).collect();
        Self {
            positions: corners.iter().map(position).collect(),
            locked: vec![false; corners.len()],
            corners,
            indices,
        }
    }

    /// Where each is.
    pub fn positions(&self) -> &[[f32; 3]] {
        &self.positions
    }

    /// Keeps some of the mesh's vertices through any decimating.
    pub fn lock(&mut self, mesh: &Mesh, is_locked: &[bool]) {
        let vertex = |corner: u32| mesh.topology().indices()[corner as usize] as usize;
        self.locked = self.corners.iter().map(|&corner| is_locked[vertex(corner)]).collect();
    }

    /// Triangles of the mesh's corners, as few as are within an error, but no fewer than `least`.
    pub fn simplified(&self, error: f32, least: usize) -> Vec<[u32; 3]> {
        self.as_corners(&meshopt::simplify_with_locks_decoder(
            &self.indices,
            &self.positions,
            &self.locked,
            3 * least,
            error,
            SimplifyOptions::ErrorAbsolute,
            None,
        ))
    }

    /// Fewer of some triangles of wedges, of even shapes. Those wedges that are `locked` stay.
    pub(crate) fn regular(&self, indices: &[u32], most: usize, locked: &[bool]) -> Vec<u32> {
        let options = SimplifyOptions::RegularizeLight;
        meshopt::simplify_with_locks_decoder(
            indices,
            &self.positions,
            locked,
            3 * most,
            f32::MAX,
            options,
            None,
        )
    }

    pub(crate) fn as_corners(&self, indices: &[u32]) -> Vec<[u32; 3]> {
        indices
            .as_chunks()
            .0
            .iter()
            .map(|triangle| triangle.map(|wedge| self.corners[wedge as usize]))
            .collect()
    }
}

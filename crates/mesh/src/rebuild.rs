//! Makes a mesh of other faces from the corners of an old one.

use crate::remap::Remap;
use crate::{Crease, Element, Error, Mesh, Part, SharpVertex, Topology};

/// The faces that take the place of each old one.
#[derive(Default)]
pub(crate) struct NewFaces {
    /// Of the old mesh.
    corners: Vec<usize>,
    sizes: Vec<u32>,
    /// For each old face, how many new ones come before it.
    starts: Vec<usize>,
}

impl NewFaces {
    /// Replaces the next old face, or with fewer than three corners drops it.
    pub(crate) fn add(&mut self, corners: impl IntoIterator<Item = usize>) {
        let start = self.corners.len();
        self.starts.push(self.sizes.len());
        self.corners.extend(corners);
        match self.corners.len() - start {
            0..3 => self.corners.truncate(start),
            size => self.sizes.push(size as u32),
        }
    }

    /// `remap` numbers the vertices anew, in order of first appearance.
    pub(crate) fn rebuild(mut self, mesh: &Mesh, remap: &[u32]) -> Result<Mesh, Error> {
        self.starts.push(self.sizes.len());
        let old = mesh.topology();
        let starts = &self.starts;
        let new = |vertex: u32| remap[vertex as usize];
        // The first old vertex of each new one.
        let mut leaders = Vec::new();
        for (&number, vertex) in remap.iter().zip(0..) {
            if number as usize == leaders.len() {
                leaders.push(vertex);
            }
        }
        let positions: Vec<[f32; 3]> =
            leaders.iter().map(|&vertex| mesh.positions()[vertex as usize]).collect();
        let creases =
            old.creases().iter().map(|crease| Crease { vertices: crease.vertices.map(new), ..*crease });
        let sharp =
            old.sharp_vertices().iter().map(|sharp| SharpVertex::new(new(sharp.vertex), sharp.sharpness));
        let holes = old.holes().iter().flat_map(|&face| starts[face as usize]..starts[face as usize + 1]);
        let indices = self.corners.iter().map(|&corner| new(old.indices()[corner])).collect();
        let topology = Topology::new(positions.len(), indices, &self.sizes)?
            .with_creases(creases.collect())?
            .with_sharp_vertices(sharp.collect())?
            .with_holes(holes.map(|face| face as u32).collect())?;
        let part = |p: &Part| Part::new(starts[p.faces.start]..starts[p.faces.end], p.labels.clone());
        let element = |e: &Element| {
            Element::new(e.kind, e.vertices.iter().copied().map(new).collect(), e.labels.clone())
        };
        Mesh::new(positions, topology)?
            .with_origin(mesh.origin())
            .with_rules(mesh.rules())
            .with_attributes(
                Remap { vertices: &leaders, corners: &self.corners, is_excerpt: false }.attributes(mesh),
            )?
            .with_materials(mesh.materials().to_vec())?
            .with_parts(mesh.parts().iter().map(part).collect())?
            .with_elements(mesh.elements().iter().map(element).collect())
    }
}

impl Mesh {
    /// The mesh with its faces cut into [triangles](Self::triangles).
    pub fn triangulated(&self) -> Result<Self, Error> {
        if self.topology().triangle_count() == self.topology().face_count() {
            return Ok(self.clone());
        }
        self.with_triangles(self.triangles())
    }

    /// The mesh with other faces: triangles of its own corners, each with the labels of the face that has its first.
    /// Its vertices keep their numbers.
    pub fn with_triangles(&self, mut triangles: Vec<[u32; 3]>) -> Result<Self, Error> {
        let topology = self.topology();
        crate::error::check_indices(
            "corner",
            triangles.as_flattened().iter().copied().max(),
            topology.indices().len(),
        )?;
        let face_of = |triangle: &[u32; 3]| topology.layout().face_of(triangle[0] as usize);
        triangles.sort_by_key(face_of);
        let faces = NewFaces {
            corners: triangles.as_flattened().iter().map(|&corner| corner as usize).collect(),
            sizes: vec![3; triangles.len()],
            starts: (0..topology.face_count())
                .map(|face| triangles.partition_point(|triangle| face_of(triangle) < face))
                .collect(),
        };
        faces.rebuild(self, &Vec::from_iter(0..topology.vertex_count() as u32))
    }

    /// The mesh without the vertices that nothing uses.
    pub fn without_unused_vertices(&self) -> Result<Self, Error> {
        let mut is_used = self.used_vertices();
        for &vertex in self.elements().iter().flat_map(|element| &element.vertices) {
            is_used[vertex as usize] = true;
        }
        let kept: Vec<u32> = (0..is_used.len() as u32).filter(|&vertex| is_used[vertex as usize]).collect();
        let mut numbers = vec![0; is_used.len()];
        for (number, &vertex) in (0..).zip(&kept) {
            numbers[vertex as usize] = number;
        }
        let elements = self.elements().iter().map(|element| {
            let vertices = element.vertices.iter().map(|&vertex| numbers[vertex as usize]).collect();
            Element::new(element.kind, vertices, element.labels.clone())
        });
        let indices = self.topology().indices().iter().map(|&vertex| numbers[vertex as usize]).collect();
        self.with_other_vertices(&kept, indices, true)?.with_elements(elements.collect())
    }

    /// The same faces on copies of some of its vertices, with no tags, lines or points. `indices` are into `sources`.
    pub(crate) fn with_other_vertices(
        &self,
        sources: &[u32],
        indices: Vec<u32>,
        is_excerpt: bool,
    ) -> Result<Self, Error> {
        let positions = sources.iter().map(|&vertex| self.positions()[vertex as usize]).collect();
        let sizes: Vec<u32> = self.topology().faces().map(|face| face.len() as u32).collect();
        let corners = Vec::from_iter(0..indices.len());
        Self::new(positions, Topology::new(sources.len(), indices, &sizes)?)?
            .with_origin(self.origin())
            .with_rules(self.rules())
            .with_attributes(Remap { vertices: sources, corners: &corners, is_excerpt }.attributes(self))?
            .with_materials(self.materials().to_vec())?
            .with_parts(self.parts().to_vec())
    }

    /// The mesh without the faces that are holes. Its vertices keep their numbers.
    pub fn without_holes(&self) -> Result<Self, Error> {
        let topology = self.topology();
        if topology.holes().is_empty() {
            return Ok(self.clone());
        }
        let mut faces = NewFaces::default();
        for face in 0..topology.face_count() {
            let is_hole = topology.holes().binary_search(&(face as u32)).is_ok();
            faces.add(if is_hole { 0..0 } else { topology.face_corners(face) });
        }
        faces.rebuild(self, &Vec::from_iter(0..topology.vertex_count() as u32))
    }
}

//! Makes a mesh of other faces from the corners of an old one.

use crate::remap::Remap;
use crate::{Crease, Element, Error, Mesh, Part, SharpVertex, Topology};

/// At most one face in place of each old one.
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
        let holes =
            old.holes().iter().map(|&face| face as usize).filter(|&face| starts[face] < starts[face + 1]);
        let indices = self.corners.iter().map(|&corner| new(old.indices()[corner])).collect();
        let topology = Topology::new(positions.len(), indices, &self.sizes)?
            .with_creases(creases.collect())?
            .with_sharp_vertices(sharp.collect())?
            .with_holes(holes.map(|face| starts[face] as u32).collect())?;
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

//! Makes a mesh of some of another's parts and elements, with only the values that those use.

use std::collections::HashMap;

use crate::remap::{Remap, Renumbering};
use crate::{Crease, Element, Error, Labels, Mesh, Part, SharpVertex, Topology};

/// Takes excerpts of one mesh, each in time that follows its own size.
pub struct Excerpts<'a> {
    mesh: &'a Mesh,
    /// By their first vertex, each with its place among all.
    creases: HashMap<u32, Vec<usize>>,
    sharp: HashMap<u32, f32>,
}

impl<'a> Excerpts<'a> {
    /// Prepares for them.
    pub fn new(mesh: &'a Mesh) -> Self {
        let mut creases = HashMap::<_, Vec<_>>::new();
        for (number, crease) in mesh.topology().creases().iter().enumerate() {
            creases.entry(crease.vertices[0]).or_default().push(number);
        }
        let sharp = mesh.topology().sharp_vertices().iter().map(|sharp| (sharp.vertex, sharp.sharpness));
        Self { mesh, creases, sharp: sharp.collect() }
    }

    /// The mesh of these.
    pub fn of(&self, parts: &[&Part], elements: &[&Element]) -> Result<Mesh, Error> {
        self.with_vertices(&[], parts, elements)
    }

    /// The same, with some vertices first, whether or not they are used.
    pub fn with_vertices(
        &self,
        first: &[u32],
        parts: &[&Part],
        elements: &[&Element],
    ) -> Result<Mesh, Error> {
        let mesh = self.mesh;
        let old = self.mesh.topology();
        let faces = parts.iter().flat_map(|part| part.faces.clone());
        let corners: Vec<usize> = faces.clone().flat_map(|face| old.face_corners(face)).collect();
        let sizes: Vec<u32> = faces.clone().map(|face| old.face(face).len() as u32).collect();
        let holes = faces.zip(0..).filter(|&(face, _)| old.holes().binary_search(&(face as u32)).is_ok());

        let mut vertices = Renumbering::default();
        let mut materials = Renumbering::default();
        let mut end = 0;
        for &vertex in first {
            vertices.number(vertex);
        }
        let mut labels = |old_labels: &Labels| Labels {
            material: old_labels.material.map(|old| materials.number(old)),
            ..old_labels.clone()
        };
        let indices = corners.iter().map(|&corner| vertices.number(old.indices()[corner])).collect();
        let parts = Vec::from_iter(parts.iter().map(|part| {
            end += part.faces.len();
            Part::new(end - part.faces.len()..end, labels(&part.labels))
        }));
        let elements = Vec::from_iter(elements.iter().map(|element| {
            Element::new(
                element.kind,
                element.vertices.iter().map(|&vertex| vertices.number(vertex)).collect(),
                labels(&element.labels),
            )
        }));

        let mut creases: Vec<usize> =
            vertices.used.iter().filter_map(|vertex| self.creases.get(vertex)).flatten().copied().collect();
        creases.sort_unstable();
        let creases = creases.into_iter().map(|number| old.creases()[number]).filter_map(|crease| {
            let [from, to] = crease.vertices.map(|vertex| vertices.find(vertex));
            Some(Crease::new(from?, to?, crease.sharpness))
        });
        let sharp = vertices
            .used
            .iter()
            .zip(0..)
            .filter_map(|(old, new)| Some(SharpVertex::new(new, *self.sharp.get(old)?)));
        let topology = Topology::new(vertices.used.len(), indices, &sizes)?
            .with_creases(creases.collect())?
            .with_sharp_vertices(sharp.collect())?
            .with_holes(holes.map(|hole| hole.1).collect())?;
        Mesh::new(vertices.pick(mesh.positions()), topology)?
            .with_origin(mesh.origin())
            .with_rules(mesh.rules())
            .with_attributes(
                Remap { vertices: &vertices.used, corners: &corners, is_excerpt: true }.attributes(mesh),
            )?
            .with_materials(materials.pick(mesh.materials()))?
            .with_parts(parts)?
            .with_elements(elements)
    }
}

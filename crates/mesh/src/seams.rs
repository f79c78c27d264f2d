//! Copies of vertices, for formats that have only one value of an attribute at each.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use crate::{Error, Mesh, NO_INDEX, Topology, Values};

/// A mesh's vertices, and after them a copy of one for each further mixture of values that its corners have.
#[derive(Clone, Debug)]
pub struct Seams {
    /// For each vertex or copy, the first corner that uses it, or [`NO_INDEX`].
    pub corners: Vec<u32>,
    /// For each corner, its vertex or copy.
    pub indices: Vec<u32>,
}

impl Seams {
    /// Those of some attributes together.
    pub fn new(topology: &Topology, attributes: &[&Values]) -> Self {
        let lists = Vec::from_iter(attributes.iter().map(|values| (values, values.indices(topology))));
        let are_alike = |a: u32, b: u32| {
            lists.iter().all(|(values, indices)| {
                let [a, b] = [indices[a as usize], indices[b as usize]];
                a == b || values.get(a) == values.get(b)
            })
        };
        let hash = |corner: u32| {
            let mut hasher = FxHasher::default();
            for (values, indices) in &lists {
                for number in values.get(indices[corner as usize]).unwrap_or_default() {
                    number.to_bits().hash(&mut hasher);
                }
            }
            hasher.finish()
        };
        let mut corners = vec![NO_INDEX; topology.vertex_count()];
        let mut indices = topology.indices().to_vec();
        let mut copies = FxHashMap::default();
        for (vertex, corner) in indices.iter_mut().zip(0..) {
            let first = &mut corners[*vertex as usize];
            *first = corner.min(*first);
            if are_alike(*first, corner) {
                continue;
            }
            let copy = copies.entry((*vertex, hash(corner))).or_insert(NO_INDEX);
            if *copy == NO_INDEX || !are_alike(corners[*copy as usize], corner) {
                *copy = corners.len() as u32;
                corners.push(corner);
            }
            *vertex = *copy;
        }
        Self { corners, indices }
    }

    /// The mesh's vertex that one of these is, or is a copy of.
    pub fn source(&self, topology: &Topology, vertex: usize) -> usize {
        if vertex < topology.vertex_count() {
            vertex
        } else {
            topology.indices()[self.corners[vertex] as usize] as usize
        }
    }
}

impl Mesh {
    /// The same look with one colour at each vertex: those on a seam of its colours are copied. It has no tags.
    pub fn parted_at_color_seams(&self) -> Result<Self, Error> {
        let (Some(of_corners), Some(means)) = (self.corner_colors(), self.colors()) else {
            return Ok(self.clone());
        };
        let topology = self.topology();
        let seams = Seams::new(topology, &[of_corners.as_ref()]);
        let sources =
            Vec::from_iter((0..seams.corners.len()).map(|vertex| seams.source(topology, vertex) as u32));
        let color = |(&corner, &source): (&u32, &u32)| {
            of_corners.at(topology, corner as usize).unwrap_or(means[source as usize])
        };
        let colors = seams.corners.iter().zip(&sources).map(color).collect();
        let exact = self
            .exact_positions()
            .map(|points| sources.iter().map(|&source| points[source as usize]).collect());
        let parted = self.with_other_vertices(&sources, seams.indices, false)?.keeping_exact_positions(exact);
        parted.with_colors(Some(colors))?.with_elements(self.elements().to_vec())
    }
}

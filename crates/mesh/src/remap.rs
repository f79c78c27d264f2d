//! The one way in which attributes go through a weld, a split or a selection.

use rustc_hash::FxHashMap;

use crate::{Blend, Kind, Mesh, NO_INDEX, Values};

/// Numbers some of a mesh's things anew, in order of first use.
#[derive(Default)]
pub(crate) struct Renumbering {
    numbers: FxHashMap<u32, u32>,
    /// The old number of each new one.
    pub used: Vec<u32>,
}

impl Renumbering {
    pub(crate) fn number(&mut self, old: u32) -> u32 {
        *self.numbers.entry(old).or_insert_with(|| {
            self.used.push(old);
            self.used.len() as u32 - 1
        })
    }

    pub(crate) fn find(&self, old: u32) -> Option<u32> {
        self.numbers.get(&old).copied()
    }

    pub(crate) fn pick<T: Clone>(&self, items: &[T]) -> Vec<T> {
        self.used.iter().map(|&old| items[old as usize].clone()).collect()
    }
}

/// Where each vertex and each corner of a new mesh came from.
pub(crate) struct Remap<'a> {
    pub vertices: &'a [u32],
    pub corners: &'a [usize],
    /// Whether the new mesh is a small part of the old, and so should have only the values that it uses.
    pub is_excerpt: bool,
}

impl Remap<'_> {
    /// The old mesh's attributes, for the new one.
    pub(crate) fn attributes(&self, old: &Mesh) -> Vec<(Kind, Values)> {
        let moved = |(kind, values): &(Kind, Values)| Some((kind.clone(), self.values(old, kind, values)?));
        old.attributes().iter().filter_map(moved).collect()
    }

    /// `None` if an excerpt uses none.
    fn values(&self, old: &Mesh, kind: &Kind, values: &Values) -> Option<Values> {
        // A cloud has no corners to hold anything.
        if kind.blend == Blend::AsPositions || values.is_per_vertex() && old.is_cloud() {
            return Some(values.picked(self.vertices, 0.0));
        }
        let indices = values.indices(old.topology());
        let indices = self.corners.iter().map(|&corner| indices[corner]);
        if !self.is_excerpt {
            return Some(values.with_indices(indices.collect()));
        }
        let mut kept = Renumbering::default();
        let indices =
            indices.map(|index| if index == NO_INDEX { index } else { kept.number(index) }).collect();
        (!kept.used.is_empty()).then(|| values.picked(&kept.used, 0.0).with_indices(indices))
    }
}

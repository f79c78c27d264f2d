use std::sync::Arc;

use crate::error::{Error, check_count, check_indices};
use crate::topology::Topology;

/// The index of a corner that has no value.
pub const NO_INDEX: u32 = u32::MAX;

/// UVs or normals: values, and which of them each corner uses.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute<const N: usize> {
    values: Arc<Vec<[f32; N]>>,
    indices: Option<Arc<Vec<u32>>>,
}

impl<const N: usize> Attribute<N> {
    /// One value for each vertex.
    pub fn per_vertex(values: Vec<[f32; N]>) -> Self {
        Self { values: Arc::new(values), indices: None }
    }

    /// Values, and for each corner an index into them or [`NO_INDEX`].
    pub fn indexed(values: Vec<[f32; N]>, indices: Vec<u32>) -> Result<Self, Error> {
        // Adding one turns `NO_INDEX` into zero, so that the search for the largest has no branch.
        let largest = indices.iter().fold(0, |largest, index| index.wrapping_add(1).max(largest));
        check_indices("value", largest.checked_sub(1), values.len())?;
        Ok(Self::trusted(values, indices))
    }

    /// Skips validation, for indices that a formula made.
    pub fn trusted(values: Vec<[f32; N]>, indices: Vec<u32>) -> Self {
        Self { values: Arc::new(values), indices: Some(Arc::new(indices)) }
    }

    /// The same indices with every value changed.
    pub fn map(&self, change: impl FnMut([f32; N]) -> [f32; N]) -> Self {
        Self {
            values: Arc::new(self.values.iter().copied().map(change).collect()),
            indices: self.indices.clone(),
        }
    }

    /// The values.
    #[inline]
    pub fn values(&self) -> &[[f32; N]] {
        &self.values
    }

    /// Whether the values are numbered as the vertices are.
    pub fn is_per_vertex(&self) -> bool {
        self.indices.is_none()
    }

    /// For each corner of `topology`, an index into the values or [`NO_INDEX`].
    #[inline]
    pub fn indices<'a>(&'a self, topology: &'a Topology) -> &'a [u32] {
        self.indices.as_deref().map_or(topology.indices(), Vec::as_slice)
    }

    /// The value at a corner, if it has one.
    #[inline]
    pub fn at(&self, topology: &Topology, corner: usize) -> Option<[f32; N]> {
        self.values.get(*self.indices(topology).get(corner)? as usize).copied()
    }

    pub(crate) fn into_arrays(self) -> (Vec<[f32; N]>, Vec<u32>) {
        (Arc::unwrap_or_clone(self.values), self.indices.map(Arc::unwrap_or_clone).unwrap_or_default())
    }

    pub(crate) fn check(&self, what: &'static str, topology: &Topology) -> Result<(), Error> {
        match &self.indices {
            Some(indices) => check_count(what, indices.len(), topology.indices().len()),
            None => check_count(what, self.values.len(), topology.vertex_count()),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(self.values()) + self.indices.as_ref().map_or(0, |indices| 4 * indices.len())
    }
}

//! An attribute's numbers, of any width, and the few ways in which they move between meshes.

use std::sync::Arc;

use bytemuck::TransparentWrapper;
use rustc_hash::FxHashMap;

use crate::error::{Error, check_count, check_indices};
use crate::topology::Topology;

/// The index of a corner that has no value.
pub const NO_INDEX: u32 = u32::MAX;

/// Values of so many numbers each, and which of them each corner uses.
#[derive(Clone, Debug, PartialEq)]
pub struct Values {
    width: usize,
    numbers: Arc<Vec<f32>>,
    indices: Option<Arc<Vec<u32>>>,
}

/// [`Values`] whose width is known when the program is compiled, such as UVs or normals.
#[derive(Clone, Debug, PartialEq, TransparentWrapper)]
#[repr(transparent)]
pub struct Attribute<const N: usize>(Values);

impl Values {
    /// Some numbers, `width` to a value. With `indices`, each corner has an index into the values or [`NO_INDEX`].
    /// With none, each vertex has a value.
    pub fn new(width: usize, numbers: Vec<f32>, indices: Option<Vec<u32>>) -> Result<Self, Error> {
        let count = numbers.len().checked_div(width).ok_or(Error::NoWidth)?;
        check_count("numbers", numbers.len(), count * width)?;
        // Adding one turns `NO_INDEX` into zero, so that the search for the largest has no branch.
        let largest = indices.iter().flatten().fold(0, |largest, index| index.wrapping_add(1).max(largest));
        check_indices("value", largest.checked_sub(1), count)?;
        Ok(Self::trusted(width, numbers, indices))
    }

    pub(crate) fn trusted(width: usize, numbers: Vec<f32>, indices: Option<Vec<u32>>) -> Self {
        Self { width, numbers: Arc::new(numbers), indices: indices.map(Arc::new) }
    }

    /// How many numbers a value has.
    pub fn width(&self) -> usize {
        self.width
    }

    /// How many values there are.
    pub fn count(&self) -> usize {
        self.numbers.len() / self.width
    }

    /// The numbers of one value after another.
    pub fn numbers(&self) -> &[f32] {
        &self.numbers
    }

    /// The value at an index, unless that is [`NO_INDEX`].
    pub fn get(&self, index: u32) -> Option<&[f32]> {
        self.numbers.chunks_exact(self.width).nth(index as usize)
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

    /// The same as arrays, if that is their width.
    #[inline]
    pub fn of_width<const N: usize>(&self) -> Option<&Attribute<N>> {
        (self.width == N).then(|| Attribute::wrap_ref(self))
    }

    /// Takes values of any width through a step that is written for `N` numbers. The step gets `N` of each value's
    /// numbers at a time, and must give each slice the same indices. Nothing is copied if the width is `N`.
    pub fn by_slices<const N: usize, E>(
        &self,
        mut step: impl FnMut(&Attribute<N>) -> Result<Attribute<N>, E>,
    ) -> Result<Self, E> {
        if let Some(in_one_slice) = self.of_width() {
            return Ok(step(in_one_slice)?.0);
        }
        let mut numbers = Vec::new();
        let mut indices = None;
        for first in (0..self.width).step_by(N) {
            let lanes = first..self.width.min(first + N);
            let padded =
                |value: &[f32]| std::array::from_fn(|lane| value.get(first + lane).copied().unwrap_or(0.0));
            let mut slice =
                Attribute::per_vertex(self.numbers.chunks_exact(self.width).map(padded).collect());
            slice.0.indices.clone_from(&self.indices);
            let result = step(&slice)?;
            numbers.resize(result.values().len() * self.width, 0.0);
            for (value, part) in numbers.chunks_exact_mut(self.width).zip(result.values()) {
                value[lanes.clone()].copy_from_slice(&part[..lanes.len()]);
            }
            indices = result.0.indices;
        }
        Ok(Self { width: self.width, numbers: Arc::new(numbers), indices })
    }

    /// The same values at each corner, with one index for those that are equal.
    pub fn shared(&self, topology: &Topology) -> Self {
        // Adding zero makes -0 and +0 the same bits.
        let bits: Vec<u32> = self.numbers.iter().map(|number| (number + 0.0).to_bits()).collect();
        let mut firsts = FxHashMap::with_capacity_and_hasher(self.count() / 4, Default::default());
        let leader = |(value, index)| *firsts.entry(value).or_insert(index);
        let leaders: Vec<u32> = bits.chunks_exact(self.width).zip(0..).map(leader).collect();
        let indices =
            self.indices(topology).iter().map(|&index| leaders.get(index as usize).copied().unwrap_or(index));
        self.with_indices(indices.collect())
    }

    /// The same values for a mesh in which each face of `old` has become some faces, in order. `first_corner` gives the
    /// first corner that comes from a face, and for one past the last the number of corners.
    pub fn inherited(&self, old: &Topology, first_corner: impl Fn(usize) -> usize) -> Self {
        let mut indices = Vec::with_capacity(first_corner(old.face_count()));
        for face in 0..old.face_count() {
            indices.resize(first_corner(face + 1), self.indices(old)[old.layout().start(face)]);
        }
        self.with_indices(indices)
    }

    /// The same as one value for each vertex, if no vertex has corners that differ. One with no value gets `absent`.
    pub fn by_vertex(&self, topology: &Topology, absent: f32) -> Option<Self> {
        if self.is_per_vertex() {
            return Some(self.clone());
        }
        let mut firsts = vec![None; topology.vertex_count()];
        for (&vertex, &index) in topology.indices().iter().zip(self.indices(topology)) {
            if self.get(*firsts[vertex as usize].get_or_insert(index)) != self.get(index) {
                return None;
            }
        }
        Some(self.picked(&Vec::from_iter(firsts.into_iter().map(|first| first.unwrap_or(NO_INDEX))), absent))
    }

    /// The same values for other corners.
    pub(crate) fn with_indices(&self, indices: Vec<u32>) -> Self {
        Self { width: self.width, numbers: self.numbers.clone(), indices: Some(Arc::new(indices)) }
    }

    /// One value for each of some indices, as those of vertices. [`NO_INDEX`] gives numbers that are all `absent`.
    pub(crate) fn picked(&self, indices: &[u32], absent: f32) -> Self {
        let mut numbers = vec![absent; indices.len() * self.width];
        for (out, &index) in numbers.chunks_exact_mut(self.width).zip(indices) {
            if let Some(value) = self.get(index) {
                out.copy_from_slice(value);
            }
        }
        Self::trusted(self.width, numbers, None)
    }

    pub(crate) fn check(&self, what: &'static str, topology: &Topology) -> Result<(), Error> {
        match &self.indices {
            Some(indices) => check_count(what, indices.len(), topology.indices().len()),
            None => check_count(what, self.count(), topology.vertex_count()),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(self.numbers()) + self.indices.as_ref().map_or(0, |indices| size_of_val(&indices[..]))
    }
}

impl<const N: usize> From<Attribute<N>> for Values {
    fn from(attribute: Attribute<N>) -> Self {
        attribute.0
    }
}

impl<const N: usize> AsRef<Values> for Attribute<N> {
    fn as_ref(&self) -> &Values {
        &self.0
    }
}

impl<const N: usize> Attribute<N> {
    /// One value for each vertex.
    pub fn per_vertex(values: Vec<[f32; N]>) -> Self {
        Self(Values::trusted(N, values.into_flattened(), None))
    }

    /// Values, and for each corner an index into them or [`NO_INDEX`].
    pub fn indexed(values: Vec<[f32; N]>, indices: Vec<u32>) -> Result<Self, Error> {
        Values::new(N, values.into_flattened(), Some(indices)).map(Self)
    }

    /// Like [`indexed`](Self::indexed) with no check, for indices that a formula made. One that is out of range may
    /// make a later step panic.
    pub fn trusted(values: Vec<[f32; N]>, indices: Vec<u32>) -> Self {
        Self(Values::trusted(N, values.into_flattened(), Some(indices)))
    }

    /// The same indices with every value changed.
    pub fn map(&self, change: impl FnMut([f32; N]) -> [f32; N]) -> Self {
        let mut changed = Self::per_vertex(self.values().iter().copied().map(change).collect());
        changed.0.indices.clone_from(&self.0.indices);
        changed
    }

    /// The values.
    #[inline]
    pub fn values(&self) -> &[[f32; N]] {
        self.0.numbers.as_chunks().0
    }

    /// Whether the values are numbered as the vertices are.
    pub fn is_per_vertex(&self) -> bool {
        self.0.is_per_vertex()
    }

    /// For each corner of `topology`, an index into the values or [`NO_INDEX`].
    #[inline]
    pub fn indices<'a>(&'a self, topology: &'a Topology) -> &'a [u32] {
        self.0.indices(topology)
    }

    /// The value at a corner, if it has one.
    #[inline]
    pub fn at(&self, topology: &Topology, corner: usize) -> Option<[f32; N]> {
        self.values().get(*self.indices(topology).get(corner)? as usize).copied()
    }

    /// Its values and its indices, which are empty if it has a value for each vertex.
    pub(crate) fn into_arrays(self) -> (Vec<[f32; N]>, Vec<u32>) {
        let numbers = Arc::unwrap_or_clone(self.0.numbers);
        let values =
            bytemuck::try_cast_vec(numbers).unwrap_or_else(|(_, numbers)| numbers.as_chunks().0.to_vec());
        (values, self.0.indices.map(Arc::unwrap_or_clone).unwrap_or_default())
    }
}

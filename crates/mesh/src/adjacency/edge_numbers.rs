//! Numbers the edges in the order of their lowest corners, on all threads.
//!
//! One bit marks each such corner, so an edge's number is the count of the bits below its own.

use super::twins::EdgeKind;
use planish_parallel::{OutOfMemory, filled, zeroed};

pub(crate) struct EdgeNumbers<'a> {
    twins: &'a [u32],
    /// The lowest corner and the kind of every edge that may be other than interior or boundary.
    odd_edges: &'a [(u32, EdgeKind)],
    /// For each 32 corners: their bits, and the count of all earlier bits.
    words: Vec<[u32; 2]>,
    count: usize,
}

impl<'a> EdgeNumbers<'a> {
    pub(crate) fn new(twins: &'a [u32], odd_edges: &'a [(u32, EdgeKind)]) -> Result<Self, OutOfMemory> {
        let mut words = filled(twins.len().div_ceil(32), |word| {
            let is_lower = |(bit, &twin): (usize, &u32)| u32::from(twin as usize >= 32 * word + bit) << bit;
            [twins[32 * word..].iter().take(32).enumerate().map(is_lower).sum::<u32>(), 0]
        })?;
        for corner in odd_edges.iter().flat_map(|&(first, _)| later_sides(twins, first)) {
            words[corner / 32][0] &= !(1 << (corner % 32));
        }
        let mut count = 0;
        for [bits, earlier] in &mut words {
            *earlier = count;
            count += bits.count_ones();
        }
        Ok(Self { twins, odd_edges, words, count: count as usize })
    }

    #[inline]
    fn edge_from(&self, first: u32) -> u32 {
        let [bits, earlier] = self.words[first as usize / 32];
        earlier + (bits & !(u32::MAX << (first % 32))).count_ones()
    }

    pub(crate) fn spokes(&self, indices: &[u32]) -> Result<Vec<u32>, OutOfMemory> {
        let mut spokes = filled(self.twins.len(), |corner| {
            let twin = self.twins[corner];
            let corner = corner as u32;
            2 * self.edge_from(corner.min(twin)) + u32::from(twin < corner)
        })?;
        for &(first, _) in self.odd_edges {
            for corner in later_sides(self.twins, first) {
                spokes[corner] =
                    2 * self.edge_from(first) + u32::from(indices[corner] != indices[first as usize]);
            }
        }
        Ok(spokes)
    }

    /// Each edge's lowest corner, and its kind.
    pub(crate) fn edges(&self) -> Result<(Vec<u32>, Vec<EdgeKind>), OutOfMemory> {
        let mut edges = zeroed::<u32>(self.count)?;
        for (&[mut bits, earlier], word) in self.words.iter().zip(0..) {
            for edge in &mut edges[earlier as usize..][..bits.count_ones() as usize] {
                *edge = 32 * word + bits.trailing_zeros();
                bits &= bits - 1;
            }
        }
        let mut kinds = Vec::new();
        kinds.try_reserve_exact(self.count).map_err(|_| OutOfMemory { bytes: self.count as u64 })?;
        let is_alone = |first: u32| self.twins[first as usize] == first;
        kinds.extend(
            edges.iter().map(|&first| if is_alone(first) { EdgeKind::Boundary } else { EdgeKind::Interior }),
        );
        self.odd_edges.iter().for_each(|&(first, kind)| kinds[self.edge_from(first) as usize] = kind);
        Ok((edges, kinds))
    }
}

/// The corners of an edge after its lowest.
fn later_sides(twins: &[u32], first: u32) -> impl Iterator<Item = usize> {
    let circle = std::iter::successors(Some(twins[first as usize]), |&corner| Some(twins[corner as usize]));
    circle.take_while(move |&corner| corner != first).map(|corner| corner as usize)
}

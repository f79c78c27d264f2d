//! How sharp each piece of each edge is at each level (DeRose, Kass and Truong 1998).

use std::sync::Arc;

use planish_mesh::INFINITELY_SHARP;
use planish_parallel::{OutOfMemory, filled, zeroed};

use crate::topology::net::Net;

/// A sharpness after some levels of uniform decay.
#[inline]
pub fn decayed(sharpness: f32, levels: u32) -> f32 {
    if sharpness >= INFINITELY_SHARP { sharpness } else { (sharpness - levels as f32).max(0.0) }
}

#[inline]
pub(crate) fn is_semi_sharp(sharpness: f32) -> bool {
    sharpness > 0.0 && sharpness < INFINITELY_SHARP
}

/// The weight of a vertex's old rule in the step that changes it: the mean of the sharpnesses that reach
/// zero, capped at one. Each item is a sharpness before and after the step.
pub(crate) fn old_rule_weight(steps: impl Iterator<Item = [f32; 2]>) -> f32 {
    let ending = steps.filter(|&[before, after]| before > 0.0 && after <= 0.0);
    let (sum, count) = ending.fold((0.0, 0.0), |(sum, count), [before, _]| (sum + before, count + 1.0));
    if count > 0.0 { f32::min(sum / count, 1.0) } else { 0.0 }
}

/// The sharpness of a net's edges. Boundary and non-manifold edges are infinitely sharp.
#[derive(Clone, Debug)]
pub struct Creases {
    /// Each edge's sharpness at level 0.
    edges: Vec<f32>,
    /// Under Chaikin's method sharpness varies along an edge, and each semi-sharp edge has a binary heap in
    /// `heaps`, where node `i` has the halves `2i` and `2i + 1`. This is its offset and the edge's own node.
    roots: Vec<[usize; 2]>,
    heaps: Arc<Vec<f32>>,
}

impl Creases {
    /// Creases that lose one unit of sharpness each level.
    pub(crate) fn uniform(edges: Vec<f32>) -> Self {
        Self { edges, roots: Vec::new(), heaps: Arc::default() }
    }

    /// Creases whose halves first take a quarter of the sharpness of the semi-sharp edges that they touch.
    pub(crate) fn chaikin(edges: Vec<f32>, net: &Net, levels: u32) -> Result<Self, OutOfMemory> {
        let semi_sharp: Vec<usize> = (0..edges.len()).filter(|&edge| is_semi_sharp(edges[edge])).collect();
        let heap_size = 2 << levels;
        let mut heaps = zeroed::<f32>(semi_sharp.len() * heap_size)?;
        let mut roots = zeroed::<[usize; 2]>(edges.len())?;
        for (slot, &edge) in semi_sharp.iter().enumerate() {
            roots[edge] = [slot * heap_size, 1];
            heaps[slot * heap_size + 1] = edges[edge];
        }
        // The sum and the number of the semi-sharp pieces at each vertex.
        let mut totals = zeroed::<[f32; 2]>(net.vertex_count())?;
        let total = |sharpness: f32| [sharpness, f32::from(sharpness > 0.0)];
        for pieces in (0..levels).map(|level| 1 << level) {
            totals.fill([0.0; 2]);
            for (heap, &edge) in heaps.chunks(heap_size).zip(&semi_sharp) {
                for (vertex, node) in net.ends(edge).into_iter().zip([pieces, 2 * pieces - 1]) {
                    let [sum, count] = total(heap[node]);
                    totals[vertex] = [totals[vertex][0] + sum, totals[vertex][1] + count];
                }
            }
            for (heap, &edge) in heaps.chunks_mut(heap_size).zip(&semi_sharp) {
                let [from, to] = net.ends(edge).map(|vertex| totals[vertex]);
                for node in pieces..2 * pieces {
                    let of_node = heap[node];
                    let others = |[sum, count]: [f32; 2]| [sum - of_node, count - 1.0];
                    let before = if node == pieces { others(from) } else { total(heap[node - 1]) };
                    let after = if node + 1 == 2 * pieces { others(to) } else { total(heap[node + 1]) };
                    for (half, [sum, count]) in
                        [before, after].into_iter().enumerate().filter(|_| of_node > 0.0)
                    {
                        let blend = if count > 0.0 { 0.75 * of_node + 0.25 * (sum / count) } else { of_node };
                        heap[2 * node + half] = (blend - 1.0).max(0.0);
                    }
                }
            }
        }
        Ok(Self { edges, roots, heaps: Arc::new(heaps) })
    }

    /// The creases of [`Net::refined`].
    pub(crate) fn refined(&self, edge_count: usize) -> Result<Self, OutOfMemory> {
        let halves = 2 * self.edges.len();
        let edges =
            filled(edge_count, |edge| if edge < halves { self.at(edge / 2, 1, edge % 2) } else { 0.0 })?;
        let roots = filled(2 * self.roots.len(), |edge| {
            let [offset, node] = self.roots[edge / 2];
            [offset, 2 * node + edge % 2]
        })?;
        Ok(Self { edges, roots, heaps: self.heaps.clone() })
    }

    /// Creases for other edges, each a copy of one of these or else infinitely sharp.
    pub(crate) fn copied(&self, sources: &[Option<u32>]) -> Result<Self, OutOfMemory> {
        let source = |edge: usize| sources[edge].map(|source| source as usize);
        let edges = filled(sources.len(), |edge| source(edge).map_or(INFINITELY_SHARP, |e| self.edges[e]))?;
        let root_count = if self.roots.is_empty() { 0 } else { sources.len() };
        let roots = filled(root_count, |edge| source(edge).map_or([0; 2], |e| self.roots[e]))?;
        Ok(Self { edges, roots, heaps: self.heaps.clone() })
    }

    /// An edge's sharpness at level 0.
    #[inline]
    pub fn of(&self, edge: usize) -> f32 {
        self.edges[edge]
    }

    /// Whether an edge's pieces can differ in sharpness.
    #[inline]
    pub fn varies(&self, edge: usize) -> bool {
        !self.roots.is_empty() && is_semi_sharp(self.edges[edge])
    }

    /// The sharpness of one of the `2^level` pieces of an edge.
    #[inline]
    pub fn at(&self, edge: usize, level: u32, piece: usize) -> f32 {
        if self.varies(edge) {
            let [offset, node] = self.roots[edge];
            self.heaps[offset + (node << level) + piece]
        } else {
            decayed(self.edges[edge], level)
        }
    }

    /// The sharpness of the piece where a spoke starts.
    #[inline]
    pub fn at_start(&self, spoke: u32, level: u32) -> f32 {
        self.at(spoke as usize / 2, level, (spoke as usize % 2) * ((1 << level) - 1))
    }

    /// How much of the crease rule, against the smooth rule, point `k` of an edge takes in the step from
    /// `level`. Odd points are new.
    #[inline]
    pub fn weight(&self, edge: usize, level: u32, k: usize) -> f32 {
        if self.varies(edge) { self.varying_weight(edge, level, k) } else { self.at(edge, level, 0).min(1.0) }
    }

    fn varying_weight(&self, edge: usize, level: u32, k: usize) -> f32 {
        let [before, after] =
            [k - 1, k].map(|half| [self.at(edge, level, half / 2), self.at(edge, level + 1, half)]);
        if before[1] > 0.0 && after[1] > 0.0 {
            1.0
        } else if k % 2 == 1 {
            // OpenSubdiv does not cap this at one.
            before[0]
        } else if before[0] > 0.0 && after[0] > 0.0 {
            old_rule_weight([before, after].into_iter())
        } else {
            0.0
        }
    }

    /// Whether point `k` of an edge has a sharp piece on both sides at `level`.
    #[inline]
    pub fn passes_through(&self, edge: usize, level: u32, k: usize) -> bool {
        self.at(edge, level, k - 1) > 0.0 && self.at(edge, level, k) > 0.0
    }
}

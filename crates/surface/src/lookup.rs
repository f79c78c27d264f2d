//! Finds the patches at many places together.
//!
//! Places in no order are mostly a wait for memory: for a node, then for its child, and last for the patch. So a batch of
//! places goes down one level at a time, and all that the next step will read is asked for first, in a loop so short that
//! the processor waits for many at once.

use std::hint::black_box;
use std::sync::OnceLock;

use glam::Vec2;
use planish_subdiv::Shape;

use crate::tree::{Found, Node, Step};

/// How many places are looked up together. Their patches fit in the nearest cache.
pub(crate) const BATCH: usize = 64;

/// A place on its way down.
struct Way<'a> {
    /// Its number in the batch.
    number: usize,
    node: &'a OnceLock<Node>,
    place: Vec2,
    rate: f32,
}

/// Scratch memory.
#[derive(Default)]
pub(crate) struct Lookup<'a> {
    ways: Vec<Way<'a>>,
    found: Vec<Option<Found<'a>>>,
}

impl<'a> Lookup<'a> {
    /// Adds a place in a domain to the batch. The domain's tree need not have been made.
    #[inline(always)]
    pub(crate) fn add(&mut self, tree: &'a OnceLock<Node>, place: Vec2) {
        self.ways.push(Way { number: self.ways.len(), node: tree, place, rate: 1.0 });
    }

    /// Ends the batch, and gives the patch at each place. There is none where a tree has yet to grow, or at a pole.
    pub(crate) fn finish(&mut self, shape: Shape) -> &[Option<Found<'a>>] {
        let Self { ways, found } = self;
        found.clear();
        found.resize(ways.len(), None);
        while !ways.is_empty() {
            black_box(ways.iter().filter(|way| way.node.get().is_some()).count());
            ways.retain_mut(|way| match way.node.get().map(|node| node.step(shape, way.place, way.rate)) {
                Some(Step::Down(node, place, rate)) => {
                    *way = Way { node, place, rate, ..*way };
                    true
                }
                Some(Step::End(patch)) => {
                    found[way.number] = Some(patch);
                    false
                }
                Some(Step::Pole) | None => false,
            });
        }
        // One of these is in each of the cache's lines that a patch lies in.
        let touched =
            found.iter().flatten().map(|(patch, ..)| [0, 4, 8, 12, 15].map(|term| patch.0[term].x.to_bits()));
        black_box(touched.flatten().fold(0, |all, bits| all ^ bits));
        found
    }
}

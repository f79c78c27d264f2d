//! Finds the slabs that are near each of several points, in one walk of the hierarchy.
//!
//! A walk for one point spends its time on deciding where to go next. Points that lie close together go nearly the same
//! way, so a *packet* of them goes together, each in a lane of a vector, and a branch is opened if any of them needs it.
//!
//! The walk first finds each point's nearest slab. The caller then learns how far the surface in that slab really is,
//! and the walk goes on from the branches that it had passed over, to find all other slabs within that reach. What a
//! point is given does not depend on the others in its packet.

use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*, u32x16};
use glam::Vec3A;

use super::slabs::{Child, LEAF, Slabs};

/// How many points walk together.
pub(super) const PACKET: usize = 16;

/// A child whose slab has been measured.
#[derive(Clone, Copy)]
struct Seen {
    /// The squares of its distances from the points. None is less than its parent's.
    gaps: [f32; PACKET],
    /// An item with `LEAF` set, or the number of a branch.
    link: u32,
}

/// A walk for one packet after another.
pub(super) struct Search<'a> {
    slabs: &'a Slabs,
    simd: Level,
    /// The packet's `x`, `y` and `z`.
    points: [[f32; PACKET]; 3],
    /// Branches that may have to be opened.
    pending: Vec<Seen>,
    /// Branches that were too far off to hold a nearest slab.
    passed: Vec<Seen>,
    items: Vec<Seen>,
    /// For one point: the bits of each item's gap, and then its number.
    keys: Vec<u64>,
}

#[inline(always)]
fn gaps<S: Simd>(child: &Child, points: [f32x16<S>; 3], parents: f32x16<S>) -> f32x16<S> {
    let mut sum = f32x16::splat(parents.simd, 0.0);
    for [x, y, z, middle, half] in child.axes {
        let offset = (points[0] * x + points[1] * y) + (points[2] * z - middle);
        let gap = (offset.abs() - half).max(0.0);
        sum += gap * gap;
    }
    sum.max(parents)
}

impl<'a> Search<'a> {
    pub(super) fn new(slabs: &'a Slabs) -> Self {
        Self {
            slabs,
            simd: Level::new(),
            points: Default::default(),
            pending: Vec::new(),
            passed: Vec::new(),
            items: Vec::new(),
            keys: Vec::new(),
        }
    }

    /// Starts a packet, and gives the item whose slab is nearest to each point. Of equals, that is the first.
    pub(super) fn nearest(&mut self, points: [Vec3A; PACKET]) -> [u32; PACKET] {
        self.points = [0, 1, 2].map(|axis| points.map(|point| point[axis]));
        self.passed.clear();
        self.items.clear();
        self.pending.push(Seen { gaps: [0.0; PACKET], link: 0 });
        dispatch!(self.simd, simd => self.walk_to_nearest(simd))
    }

    #[inline(always)]
    fn load_points<S: Simd>(&self, simd: S) -> [f32x16<S>; 3] {
        let [x, y, z] = self.points;
        [f32x16::load_array(simd, x), f32x16::load_array(simd, y), f32x16::load_array(simd, z)]
    }

    #[inline(always)]
    fn walk_to_nearest<S: Simd>(&mut self, simd: S) -> [u32; PACKET] {
        let points = self.load_points(simd);
        let mut least = f32x16::splat(simd, f32::INFINITY);
        let mut nearest = u32x16::splat(simd, !LEAF);
        while let Some(parent) = self.pending.pop() {
            let parents = f32x16::load_array(simd, parent.gaps);
            if !parents.simd_le(least).any_true() {
                self.passed.push(parent);
                continue;
            }
            let first = self.pending.len();
            let mut likeliest = (f32::INFINITY, first);
            for child in self.slabs.children(parent.link) {
                let gaps = gaps(child, points, parents);
                if child.link & LEAF == 0 {
                    let gap = gaps.reduce_sum();
                    likeliest = if gap < likeliest.0 { (gap, self.pending.len()) } else { likeliest };
                    self.pending.push(Seen { gaps: gaps.to_array(), link: parent.link + child.link });
                    continue;
                }
                let item = u32x16::splat(simd, child.link & !LEAF);
                let is_nearer = gaps.simd_lt(least) | gaps.simd_eq(least) & item.simd_lt(nearest);
                nearest = is_nearer.select(item, nearest);
                least = least.min(gaps);
                self.items.push(Seen { gaps: gaps.to_array(), link: child.link });
            }
            // The sooner a near slab is found, the more branches are passed over.
            if let Some(last) = self.pending.len().checked_sub(1).filter(|&last| last > first) {
                self.pending.swap(likeliest.1, last);
            }
        }
        nearest.to_array()
    }

    /// Goes on to all the slabs that are within some reach of a point. These are the squares of the reaches.
    pub(super) fn widen(&mut self, reaches: [f32; PACKET]) {
        dispatch!(self.simd, simd => self.walk_within(simd, reaches));
    }

    #[inline(always)]
    fn walk_within<S: Simd>(&mut self, simd: S, reaches: [f32; PACKET]) {
        let points = self.load_points(simd);
        let reaches = f32x16::load_array(simd, reaches);
        while let Some(parent) = self.passed.pop() {
            let parents = f32x16::load_array(simd, parent.gaps);
            if !parents.simd_lt(reaches).any_true() {
                continue;
            }
            for child in self.slabs.children(parent.link) {
                let gaps = gaps(child, points, parents).to_array();
                if child.link & LEAF == 0 {
                    self.passed.push(Seen { gaps, link: parent.link + child.link });
                } else {
                    self.items.push(Seen { gaps, link: child.link });
                }
            }
        }
        // Counting in place of a branch, which could not be foreseen.
        let mut count = 0;
        for slot in 0..self.items.len() {
            let item = self.items[slot];
            self.items[count] = item;
            count += usize::from(f32x16::load_array(simd, item.gaps).simd_lt(reaches).any_true());
        }
        self.items.truncate(count);
    }

    /// After that: the items within one point's reach, from the nearest on, each with the square of its slab's distance.
    pub(super) fn within(&mut self, lane: usize, reach: f32) -> impl Iterator<Item = (u32, f32)> {
        self.keys.resize(self.items.len(), 0);
        let mut count = 0;
        for Seen { gaps, link } in &self.items {
            self.keys[count] = u64::from(gaps[lane].to_bits()) << 32 | u64::from(link & !LEAF);
            count += usize::from(gaps[lane] < reach);
        }
        self.keys[..count].sort_unstable();
        self.keys[..count].iter().map(|&key| (key as u32, f32::from_bits((key >> 32) as u32)))
    }
}

#[cfg(test)]
mod tests {
    use glam::{Mat3A, Quat, Vec4};

    use super::*;
    use crate::index::slabs::Slab;

    #[test]
    fn a_packet_finds_what_measuring_every_slab_finds() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut point = || Vec3A::new(rng.f32(), rng.f32(), rng.f32());
        let slab = |_| Slab {
            turn: Mat3A::from_quat(Quat::from_vec4(Vec4::from((point() - 0.5, 0.3)).normalize())),
            middle: point(),
            half: point() * Vec3A::new(0.05, 0.02, 0.001),
        };
        let all = Vec::from_iter((0..700).map(slab));
        let slabs = Slabs::new(&all);
        let mut search = Search::new(&slabs);
        for simd in [Level::new(), Level::baseline()].repeat(10) {
            search.simd = simd;
            let points: [Vec3A; PACKET] = std::array::from_fn(|_| point());
            let nearest = search.nearest(points);
            search.widen([0.02; PACKET]);
            for (lane, point) in points.into_iter().enumerate() {
                let gap = |&item: &u32| {
                    let Slab { turn, middle, half } = all[item as usize];
                    ((turn * (point - middle)).abs() - half).max(Vec3A::ZERO).length_squared()
                };
                let mut expected = Vec::from_iter(0..700);
                expected.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
                assert_eq!(nearest[lane], expected[0]);
                expected.retain(|item| gap(item) < 0.02);
                assert_eq!(Vec::from_iter(search.within(lane, 0.02).map(|found| found.0)), expected);
            }
        }
    }
}

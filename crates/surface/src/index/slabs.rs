//! A hierarchy of slabs: boxes that are turned to fit what they hold.
//!
//! A piece of a smooth surface is thin, so its slab is nearly as far from a point as the piece itself. A box along the
//! world's axes is much nearer, and a search would have to open many more of those.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{Mat3A, Vec3A, Vec4};
use planish_parallel::join;

use super::boxes::halves;

/// How many children a branch has at most. They are tested four at a time.
const WIDTH: usize = 8;
const LEAF: u32 = 1 << 31;

/// A box with axes of its own.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slab {
    /// From the world to its axes: along, across and up.
    pub turn: Mat3A,
    /// In the world.
    pub middle: Vec3A,
    /// Half its size along each of its axes.
    pub half: Vec3A,
}

impl Slab {
    /// The least one with some axes that holds others.
    fn round(turn: Mat3A, slabs: impl Iterator<Item = Self>) -> Self {
        /// For rounding, on a surface of size one.
        const MARGIN: f32 = 3e-7;
        let mut low = Vec3A::MAX;
        let mut high = Vec3A::MIN;
        for slab in slabs {
            let middle = turn * slab.middle;
            let half = (turn * slab.turn.transpose()).abs() * slab.half;
            low = low.min(middle - half);
            high = high.max(middle + half);
        }
        Self { turn, middle: turn.transpose() * low.midpoint(high), half: (high - low) * 0.5 + MARGIN }
    }

    /// One that holds others. It faces as they do on average, unless the world's axes fit them better.
    fn fitted(slabs: impl Iterator<Item = Self> + Clone) -> Self {
        let mut up = Vec3A::ZERO;
        let mut longest = Vec3A::ZERO;
        for Self { turn, half, .. } in slabs.clone() {
            let axes = turn.transpose();
            let side = if half.x > half.y { axes.x_axis * half.x } else { axes.y_axis * half.y };
            up += axes.z_axis * (half.x * half.y);
            longest = if side.length_squared() > longest.length_squared() { side } else { longest };
        }
        let upright = Self::round(Mat3A::IDENTITY, slabs.clone());
        let up = up.normalize_or(Vec3A::Z);
        let across = up.cross(longest.normalize_or(Vec3A::X));
        if across.length_squared() < 0.25 {
            return upright;
        }
        let across = across.normalize();
        let turned = Self::round(Mat3A::from_cols(across.cross(up), across, up).transpose(), slabs);
        if turned.half.element_product() < upright.half.element_product() { turned } else { upright }
    }
}

/// Four slabs, with a lane for each. A missing one is infinitely far off.
#[derive(Clone, Copy, Debug)]
struct FourSlabs {
    /// For each of their axes: its three coordinates, how far along it their middles are, and their half sizes.
    axes: [[Vec4; 5]; 3],
}

impl FourSlabs {
    const MISSING: Self =
        Self { axes: [[Vec4::ZERO, Vec4::ZERO, Vec4::ZERO, Vec4::INFINITY, Vec4::ZERO]; 3] };

    fn set(&mut self, lane: usize, slab: Slab) {
        let middle = slab.turn * slab.middle;
        for (axis, lanes) in self.axes.iter_mut().enumerate() {
            let [x, y, z] = slab.turn.row(axis).into();
            for (lanes, number) in lanes.iter_mut().zip([x, y, z, middle[axis], slab.half[axis]]) {
                lanes[lane] = number;
            }
        }
    }

    /// The squares of their distances from a point, which is in every lane.
    #[inline(always)]
    fn gaps(&self, point: [Vec4; 3]) -> Vec4 {
        let square = |&[x, y, z, middle, half]: &[Vec4; 5]| {
            let offset = (x * point[0] + y * point[1]) + (z * point[2] - middle);
            let gap = (offset.abs() - half).max(Vec4::ZERO);
            gap * gap
        };
        square(&self.axes[0]) + square(&self.axes[1]) + square(&self.axes[2])
    }
}

#[derive(Clone, Debug)]
struct Branch {
    slabs: [FourSlabs; WIDTH / 4],
    /// An item with `LEAF` set, or how many branches further on a child is.
    children: [u32; WIDTH],
}

impl Branch {
    const EMPTY: Self = Self { slabs: [FourSlabs::MISSING; WIDTH / 4], children: [LEAF; WIDTH] };
}

/// The middle of an item's slab, and its number.
type Item = (Vec3A, u32);

/// Parts some items among the children of a branch. The largest part is halved, until each fits one branch.
fn parts(items: &mut [Item]) -> Vec<&mut [Item]> {
    if items.len() <= WIDTH {
        return items.chunks_mut(1).collect();
    }
    let mut parts = Vec::with_capacity(WIDTH);
    parts.push(items);
    while parts.len() < WIDTH
        && let Some(largest) = parts.pop_if(|largest| largest.len() > WIDTH)
    {
        parts.extend(halves(largest, |&(middle, _)| middle));
        parts.sort_by_key(|part| part.len());
    }
    parts
}

/// Adds the branches over some items. The first is their root.
fn build(slabs: &[Slab], items: &mut [Item], branches: &mut Vec<Branch>) {
    /// Among more items, the children are built side by side.
    const WORTH_THREADS: usize = 4096;
    let root = branches.len();
    let is_large = items.len() > WORTH_THREADS;
    let mut parts = parts(items);
    let mut built = if is_large { build_each(slabs, &mut parts) } else { Vec::new() };
    branches.push(Branch::EMPTY);
    for (slot, part) in parts.into_iter().enumerate() {
        let (child, slab) = if let [(_, number)] = *part {
            (LEAF | number, slabs[number as usize])
        } else {
            let child = (branches.len() - root) as u32;
            match built.get_mut(slot) {
                Some(built) => branches.extend(std::mem::take(built)),
                None => build(slabs, part, branches),
            }
            (child, Slab::fitted(part.iter().map(|&(_, number)| slabs[number as usize])))
        };
        branches[root].children[slot] = child;
        branches[root].slabs[slot / 4].set(slot % 4, slab);
    }
}

fn build_each(slabs: &[Slab], parts: &mut [&mut [Item]]) -> Vec<Vec<Branch>> {
    if let [only] = parts {
        let mut branches = Vec::new();
        build(slabs, only, &mut branches);
        return vec![branches];
    }
    let (first, second) = parts.split_at_mut(parts.len() / 2);
    let (mut built, rest) = join(|| build_each(slabs, first), || build_each(slabs, second));
    built.extend(rest);
    built
}

/// Numbered items, found by their slabs.
#[derive(Debug)]
pub(super) struct Slabs(Vec<Branch>);

/// A branch that a search has come to.
struct Opened {
    /// Those of the children that have been taken are infinite.
    gaps: [Vec4; WIDTH / 4],
    branch: u32,
}

impl Opened {
    #[inline(always)]
    fn least_gap(&self) -> f32 {
        self.gaps.into_iter().fold(Vec4::INFINITY, Vec4::min).min_element()
    }

    /// The slot of a child that has some gap.
    #[inline(always)]
    fn take(&mut self, gap: f32) -> usize {
        let mut slots = 0;
        for (four, gaps) in self.gaps.iter().enumerate() {
            slots |= gaps.cmpeq(Vec4::splat(gap)).bitmask() << (4 * four);
        }
        let slot = slots.trailing_zeros() as usize % WIDTH;
        for (four, gaps) in self.gaps.iter_mut().enumerate() {
            let slots = Vec4::new(0.0, 1.0, 2.0, 3.0) + 4.0 * four as f32;
            *gaps = Vec4::select(slots.cmpeq(Vec4::splat(slot as f32)), Vec4::INFINITY, *gaps);
        }
        slot
    }
}

/// A search's memory.
#[derive(Default)]
pub(crate) struct Search {
    opened: Vec<Opened>,
    /// For each of those that has a child within reach: the bits of its least gap, and then its place among them.
    queue: BinaryHeap<Reverse<u64>>,
}

impl Slabs {
    /// What an item takes, while the hierarchy is built too. A branch is at least half full, and may be there twice.
    pub(super) const BYTES_PER_ITEM: usize =
        size_of::<Slab>() + size_of::<Item>() + 3 * size_of::<Branch>() / WIDTH;

    /// There must be some.
    pub(super) fn new(slabs: &[Slab]) -> Self {
        let mut items = Vec::from_iter(slabs.iter().map(|slab| slab.middle).zip(0..));
        let mut branches = Vec::new();
        build(slabs, &mut items, &mut branches);
        Self(branches)
    }

    /// Visits the items in the order of their slabs' distances from a point, as long as those are within reach.
    /// `visit` gives the square of the reach from then on.
    #[inline]
    pub(super) fn nearest_first(&self, point: Vec3A, search: &mut Search, mut visit: impl FnMut(u32) -> f32) {
        let Search { opened, queue } = search;
        let point = point.to_array().map(Vec4::splat);
        let open = |branch: u32| {
            let slabs = &self.0[branch as usize].slabs;
            Opened { gaps: std::array::from_fn(|four| slabs[four].gaps(point)), branch }
        };
        let key = |gap: f32, place: usize| Reverse(u64::from(gap.to_bits()) << 32 | place as u64);
        opened.clear();
        queue.clear();
        opened.push(open(0));
        let mut next = key(opened[0].least_gap(), 0);
        let mut reach = f32::INFINITY;
        loop {
            // It is most often the nearest already, and then never enters the queue.
            if let Some(mut first) = queue.peek_mut().filter(|first| **first > next) {
                next = std::mem::replace(&mut *first, next);
            }
            let gap = f32::from_bits((next.0 >> 32) as u32);
            if gap >= reach {
                return;
            }
            let place = next.0 as u32 as usize;
            let parent = &mut opened[place];
            let child = self.0[parent.branch as usize].children[parent.take(gap)];
            next = key(parent.least_gap(), place);
            if child & LEAF != 0 {
                reach = visit(child & !LEAF);
                continue;
            }
            let child = open(parent.branch + child);
            if parent.least_gap() < reach {
                queue.push(next);
            }
            next = key(child.least_gap(), opened.len());
            opened.push(child);
        }
    }
}

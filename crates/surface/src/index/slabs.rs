//! A hierarchy of slabs: boxes that are turned to fit what they hold.
//!
//! A piece of a smooth surface is thin, so its slab is nearly as far from a point as the piece itself. A box along the
//! world's axes is much nearer, and a search would have to open many more of those.

use glam::{Mat3A, Vec3A};
use planish_parallel::join;

use super::boxes::halves;

/// How many children a branch has at most.
const WIDTH: usize = 8;
pub(super) const LEAF: u32 = 1 << 31;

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

/// A slab as a search reads it, and what it holds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Child {
    /// For each of its axes: the three coordinates of that, how far along it its middle is, and its half size.
    pub axes: [[f32; 5]; 3],
    /// An item with `LEAF` set, or how many branches further on its own is.
    pub link: u32,
}

impl Child {
    fn new(slab: Slab, link: u32) -> Self {
        let middle = slab.turn * slab.middle;
        let axis = |axis: usize| {
            let [x, y, z] = slab.turn.row(axis).into();
            [x, y, z, middle[axis], slab.half[axis]]
        };
        Self { axes: [0, 1, 2].map(axis), link }
    }
}

#[derive(Clone, Debug, Default)]
struct Branch {
    count: usize,
    children: [Child; WIDTH],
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
    branches.push(Branch::default());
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
        branches[root].children[slot] = Child::new(slab, child);
        branches[root].count += 1;
    }
}

/// Room for the branches over some items. Most branches are over half full.
fn room_for(items: &[Item]) -> Vec<Branch> {
    Vec::with_capacity(2 * items.len() / WIDTH + 1)
}

fn build_each(slabs: &[Slab], parts: &mut [&mut [Item]]) -> Vec<Vec<Branch>> {
    if let [only] = parts {
        let mut branches = room_for(only);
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

impl Slabs {
    /// What an item takes, while the hierarchy is built too. A branch is at least half full, and may be there twice.
    pub(super) const BYTES_PER_ITEM: usize =
        size_of::<Slab>() + size_of::<Item>() + 3 * size_of::<Branch>() / WIDTH;

    /// There must be some.
    pub(super) fn new(slabs: &[Slab]) -> Self {
        let mut items = Vec::from_iter(slabs.iter().map(|slab| slab.middle).zip(0..));
        let mut branches = room_for(&items);
        build(slabs, &mut items, &mut branches);
        Self(branches)
    }

    /// Those of a branch. The root is branch 0.
    #[inline(always)]
    pub(super) fn children(&self, branch: u32) -> &[Child] {
        let Branch { count, children } = &self.0[branch as usize];
        &children[..*count]
    }
}

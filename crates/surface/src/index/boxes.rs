//! A hierarchy of boxes with four children to a node, which one vector of distances tests at once.

use glam::{Vec3A, Vec4};
use planish_parallel::join;

const LEAF: u32 = 1 << 31;

#[derive(Clone, Debug)]
struct Branch {
    /// The children's corners, by axis. A missing child is infinitely far off.
    low: [Vec4; 3],
    high: [Vec4; 3],
    /// An item with `LEAF` set, or how many branches further on a child is.
    children: [u32; 4],
}

/// Numbered items, found by their boxes.
#[derive(Debug)]
pub struct Boxes(Vec<Branch>);

/// A box's lowest and highest corners, and its item.
type Boxed = ([Vec3A; 2], u32);

/// Parts some items in two by their middles, along the axis on which those spread most.
pub(super) fn halves<T>(items: &mut [T], middle: impl Fn(&T) -> Vec3A) -> [&mut [T]; 2] {
    let mut low = Vec3A::MAX;
    let mut high = Vec3A::MIN;
    for item in items.iter() {
        low = low.min(middle(item));
        high = high.max(middle(item));
    }
    let axis = (high - low).max_position();
    let split = low[axis].midpoint(high[axis]);
    let mut count = 0;
    for slot in 0..items.len() {
        let is_low = middle(&items[slot])[axis] < split;
        items.swap(count, if is_low { slot } else { count });
        count += usize::from(is_low);
    }
    // Equal halves keep the tree shallow where the middle of the space would not, and fill the last branches.
    if items.len() > 1 && (items.len() <= 16 || count.min(items.len() - count) < items.len() / 4) {
        count = items.len() / 2;
        items.select_nth_unstable_by(count, |a, b| middle(a)[axis].total_cmp(&middle(b)[axis]));
    }
    items.split_at_mut(count).into()
}

fn build(items: &mut [Boxed], branches: &mut Vec<Branch>) {
    let root = branches.len();
    let is_large = items.len() > 4096;
    let middle = |([low, high], _): &Boxed| *low + *high;
    let [[a, b], [c, d]] = halves(items, middle).map(|half| halves(half, middle));
    let mut branch = Branch { low: [Vec4::INFINITY; 3], high: [Vec4::INFINITY; 3], children: [LEAF; 4] };
    branches.push(branch.clone());
    let apart = |items: &mut [Boxed]| {
        let mut branches = Vec::new();
        build(items, &mut branches);
        branches
    };
    let mut built: [Vec<Branch>; 4] = Default::default();
    if is_large {
        let ((a, b), (c, d)) = join(|| join(|| apart(a), || apart(b)), || join(|| apart(c), || apart(d)));
        built = [a, b, c, d];
    }
    for (slot, items) in [a, b, c, d].into_iter().enumerate() {
        let Some([low, high]) =
            items.iter().map(|item| item.0).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        else {
            continue;
        };
        (0..3).for_each(|axis| (branch.low[axis][slot], branch.high[axis][slot]) = (low[axis], high[axis]));
        branch.children[slot] =
            if let [only] = items { LEAF | only.1 } else { (branches.len() - root) as u32 };
        if is_large {
            branches.append(&mut built[slot]);
        } else if items.len() > 1 {
            build(items, branches);
        }
    }
    branches[root] = branch;
}

impl Boxes {
    /// From each item's lowest and highest corners, and its number.
    pub fn new(mut items: Vec<Boxed>) -> Self {
        let mut branches = Vec::new();
        build(&mut items, &mut branches);
        Self(branches)
    }

    /// Visits the items whose boxes are within a reach of `point`, near ones first. `visit` gives the square of
    /// the reach from then on.
    #[inline]
    pub fn near(
        &self,
        point: Vec3A,
        mut reach: f32,
        stack: &mut Vec<(f32, u32)>,
        mut visit: impl FnMut(u32) -> f32,
    ) {
        let point = point.to_array().map(Vec4::splat);
        stack.clear();
        stack.push((0.0, 0));
        while let Some((square, branch)) = stack.pop() {
            if square > reach {
                continue;
            }
            let Branch { low, high, children } = &self.0[branch as usize];
            let gap = |axis: usize| (low[axis] - point[axis]).max(point[axis] - high[axis]).max(Vec4::ZERO);
            let squares = gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2);
            let first = stack.len();
            let mut near = (squares.cmple(Vec4::splat(reach)) & low[0].cmplt(Vec4::INFINITY)).bitmask();
            while near != 0 {
                let slot = near.trailing_zeros() as usize % 4;
                near &= near - 1;
                if children[slot] & LEAF != 0 {
                    reach = visit(children[slot] & !LEAF);
                    continue;
                }
                stack.push((squares[slot], branch + children[slot]));
                // Only the nearest need be on top.
                if let [.., below, top] = &mut stack[first..]
                    && below.0 < top.0
                {
                    std::mem::swap(below, top);
                }
            }
        }
    }
}

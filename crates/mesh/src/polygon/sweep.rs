//! Triangulates a polygon in `n log n` time, by a line that sweeps upward (Garey, Johnson, Preparata and Tarjan 1978).
//!
//! The polygon cuts the line into *regions*. Below the line, each has triangles wherever they can be had, and a chain of
//! corners that still wait for theirs.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use glam::DVec2;

/// How far corners are moved inward, as a share of the size. It parts the two lips of a cut that leads to a hole, and
/// is well below what `f32` can tell.
const INSET: f64 = 1e-10;

fn sweep_order(a: DVec2, b: DVec2) -> Ordering {
    a.y.total_cmp(&b.y).then(a.x.total_cmp(&b.x))
}

/// The left side of a region. Sides never cross, so they keep their order from left to right.
#[derive(Clone, Copy, PartialEq)]
struct Side {
    low: DVec2,
    high: DVec2,
}

impl Eq for Side {}

impl Ord for Side {
    fn cmp(&self, other: &Self) -> Ordering {
        let right_of =
            |side: &Self, point: DVec2| (point - side.low).perp_dot(side.high - side.low).total_cmp(&0.0);
        match sweep_order(self.low, other.low) {
            Ordering::Greater => right_of(other, self.low),
            Ordering::Less => right_of(self, other.low).reverse(),
            Ordering::Equal => sweep_order(self.high, other.high),
        }
    }
}

impl PartialOrd for Side {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Corners that wait, from the lowest. All but that one lie on one hand.
#[derive(Default)]
struct Chain {
    corners: Vec<usize>,
    is_on_left: bool,
}

/// A region's chain, and a second to the right of it if two regions have just met.
type Region = (Chain, Option<Chain>);

struct Sweep {
    points: Vec<DVec2>,
    triangles: Vec<[usize; 3]>,
}

impl Sweep {
    fn close(&mut self, chain: &Chain, corner: usize) {
        self.triangles.extend(chain.corners.windows(2).map(|pair| [pair[0], pair[1], corner]));
    }

    fn extend(&mut self, mut chain: Chain, corner: usize, is_on_left: bool) -> Chain {
        if is_on_left != chain.is_on_left {
            self.close(&chain, corner);
            chain.corners.drain(..chain.corners.len().saturating_sub(1));
        }
        while let [.., a, b] = chain.corners[..]
            && ((self.points[b] - self.points[a]).perp_dot(self.points[corner] - self.points[b]) < 0.0)
                == is_on_left
        {
            self.triangles.push([a, b, corner]);
            chain.corners.pop();
        }
        chain.corners.push(corner);
        Chain { is_on_left, ..chain }
    }

    /// Takes a region past a corner on one of its sides.
    fn pass(&mut self, (left, right): Region, corner: usize, is_on_left: bool) -> Chain {
        let (kept, ended) = match right {
            None => (left, Chain::default()),
            Some(right) if is_on_left => (right, left),
            Some(right) => (left, right),
        };
        self.close(&ended, corner);
        self.extend(kept, corner, is_on_left)
    }

    /// `None` if the sides cross so badly that the sweep loses its way.
    fn run(&mut self) -> Option<()> {
        let count = self.points.len();
        let mut regions = BTreeMap::<Side, Region>::new();
        let mut order = Vec::from_iter(0..count);
        order.sort_unstable_by(|&a, &b| sweep_order(self.points[a], self.points[b]));
        for corner in order {
            let [before, point, after] = [count - 1, 0, 1].map(|step| self.points[(corner + step) % count]);
            let [goes_on_left, goes_on_right] =
                [before, after].map(|other| sweep_order(other, point).is_gt());
            let is_convex = (point - before).perp_dot(after - point) > 0.0;
            // The side that ends here, the one that starts here, and a key to the region that is round the corner.
            let [ending, starting, around] =
                [[after, point], [point, before], [point, point]].map(|[low, high]| Side { low, high });
            let alone = |corner| Chain { corners: vec![corner], is_on_left: false };
            let mut chain = None;
            if !goes_on_right {
                let region = regions.remove(&ending)?;
                if !goes_on_left && is_convex {
                    [Some(&region.0), region.1.as_ref()]
                        .into_iter()
                        .flatten()
                        .for_each(|chain| self.close(chain, corner));
                    continue;
                }
                chain = Some(self.pass(region, corner, true));
            }
            if !goes_on_left {
                let region = regions.range_mut(..around).next_back()?.1;
                *region = (self.pass(std::mem::take(region), corner, false), chain.take());
            } else if goes_on_right && !is_convex {
                // The corner parts a region, and is joined to the latest corner there.
                let region = regions.range_mut(..around).next_back()?.1;
                let latest = |chain: &Chain| chain.corners.last().copied().map(alone);
                let (first_chain, second) = std::mem::take(region);
                let (left, right) = match second {
                    Some(second) => (first_chain, second),
                    None if first_chain.is_on_left => (latest(&first_chain)?, first_chain),
                    None => latest(&first_chain).map(|other| (first_chain, other))?,
                };
                *region = (self.extend(left, corner, false), None);
                chain = Some(self.extend(right, corner, true));
            }
            if goes_on_left {
                regions.insert(starting, (chain.unwrap_or_else(|| alone(corner)), None));
            }
        }
        Some(())
    }
}

/// Puts the triangles of a counter-clockwise polygon in `out`, if it can, and says whether they cover it just once.
pub(super) fn triangulate(flat: &[[f64; 2]], out: &mut Vec<u32>) -> bool {
    let distinct =
        Vec::from_iter((0..flat.len()).filter(|&corner| flat[corner] != flat[(corner + 1) % flat.len()]));
    let point = |corner: usize| DVec2::from(flat[distinct[corner % distinct.len()]]);
    let inset = INSET * flat.as_flattened().iter().fold(0.0, |most: f64, x| most.max(x.abs()));
    let moved = |corner: usize| {
        let [before, here, after] = [distinct.len() - 1, 0, 1].map(|step| point(corner + step));
        let [arriving, leaving] = [here - before, after - here].map(DVec2::normalize);
        here + inset * (arriving + leaving).perp().normalize_or(arriving) + 0.0
    };
    let mut sweep = Sweep { points: (0..distinct.len()).map(moved).collect(), triangles: Vec::new() };
    if sweep.run().is_none() {
        return false;
    }
    out.extend(sweep.triangles.as_flattened().iter().map(|&corner| distinct[corner] as u32));
    let area: f64 = (0..distinct.len()).map(|corner| point(corner).perp_dot(point(corner + 1))).sum();
    let covered: f64 = sweep
        .triangles
        .iter()
        .map(|&[a, b, c]| (point(b) - point(a)).perp_dot(point(c) - point(a)).abs())
        .sum();
    (covered - area).abs() <= 1e-6 * area
}

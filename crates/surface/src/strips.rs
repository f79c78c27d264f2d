//! A quad with one evenly semi-sharp side is still a tensor product, so it need only be halved across the
//! crease (Nießner, Loop and Greiner 2012). A sharpness of 6 then takes 7 patches, where quartering takes 190.

use glam::{Vec2, Vec4};
use planish_subdiv::{Endless, Shape, cubic, midpoint};

use crate::cell::Cell;
use crate::patch::{Patch, control_grid, turned};

#[derive(Debug)]
pub(crate) struct Strips {
    /// Which side is the crease.
    side: usize,
    /// Each covers the far half of what those before it leave, and the last covers the rest.
    patches: Vec<Patch>,
}

/// The side of a cell that is such a crease, and the cage's edge that it lies on.
pub(crate) fn creased_side<T>(rules: &Endless, cell: &Cell<T>) -> Option<(usize, usize)> {
    if rules.shape != Shape::Quad || cell.corners.iter().any(|corner| corner.star.is_some()) {
        return None;
    }
    let crossing = |k: usize| cell.corners[k % 4].ring.crossing;
    let side = (0..4).find(|&k| crossing(k).is_some_and(|crossing| crossing.toward % 4 == 0))?;
    let edge = crossing(side)?.edge;
    let is_alone = crossing(side + 2).or(crossing(side + 3)).is_none();
    (is_alone && !rules.ruled.creases.varies(edge)).then_some((side, edge))
}

impl Strips {
    /// `None` unless the cell is of that kind.
    pub(crate) fn new(rules: &Endless, cell: &Cell<Vec4>) -> Option<Self> {
        let creases = &rules.ruled.creases;
        let (side, edge) = creased_side(rules, cell)?;
        let grid = control_grid(cell);
        let origin = cell.corners[0].ring.centre;
        // Lines across the crease, whose second point is on it.
        let mut lines: [[Vec4; 4]; 4] = std::array::from_fn(|along| {
            std::array::from_fn(|across| turned([along, across], side)).map(|[i, j]| grid[j][i])
        });
        let patch = |point: &dyn Fn(usize, usize) -> Vec4| {
            let back = |i, j| turned([i, j], (4 - side) % 4);
            Patch::of_grid(
                std::array::from_fn(|j| std::array::from_fn(|i| point(back(i, j)[0], back(i, j)[1]))),
                origin,
            )
        };
        let mut patches = Vec::with_capacity(creases.at(edge, cell.level, 0) as usize + 2);
        for weight in
            (cell.level..).map(|level| creases.weight(edge, level, 1)).take_while(|&weight| weight > 0.0)
        {
            let refined = lines.map(|[a, b, c, d]| {
                [
                    midpoint(a, b),
                    cubic(a, b, c).lerp(b, weight),
                    midpoint(b, c),
                    cubic(b, c, d),
                    midpoint(c, d),
                ]
            });
            patches.push(patch(&|along, across| refined[along][across + 1]));
            lines = refined.map(|[a, b, c, d, _]| [a, b, c, d]);
        }
        patches.push(patch(&|along, across| lines[along][across]));
        Some(Self { side, patches })
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>() + self.patches.capacity() * size_of::<Patch>()
    }

    /// The patch at a place, the place in that, and how much faster it moves there.
    #[inline(always)]
    pub(crate) fn at(&self, place: Vec2) -> (&Patch, Vec2, Vec2) {
        // By arithmetic and by index, since a branch on the side could not be foreseen.
        let axis = 1 - self.side % 2;
        let [start, sign] = [[0.0, 1.0], [1.0, -1.0], [1.0, -1.0], [0.0, 1.0]][self.side % 4];
        let flipped = |x: f32| start + sign * x;
        let distance = flipped(place[axis]);
        let last = self.patches.len() - 1;
        // The exponent of the distance says how often it can be doubled.
        let strip = (126u32.saturating_sub(distance.to_bits() >> 23 & 0xff) as usize).min(last);
        let stretch = (1i32 << (strip + 1).min(last)) as f32;
        let across = flipped(distance * stretch - f32::from(u8::from(strip < last)));
        let is_across = Vec2::AXES[axis];
        let is_along = 1.0 - is_across;
        (&self.patches[strip], place * is_along + across * is_across, is_along + stretch * is_across)
    }
}

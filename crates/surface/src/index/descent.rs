//! The closest point within one tile, by Newton's method.

use glam::{Mat3A, Vec2, Vec3A, Vec4};
use planish_subdiv::{Endless, Shape};

use super::Leaf;
use crate::cell::inside;
use crate::patch::Jet;
use crate::tiling::tile::uv;
use crate::tree::Node;

/// What rounding can do to a distance on a surface of size one.
pub(super) const NOISE: f32 = 2e-7;

/// Where a descent has ended.
#[derive(Clone, Copy)]
pub(super) struct Foot {
    /// In the domain.
    pub place: Vec2,
    pub distance: f32,
    /// Whether the tile's outline did not stop it.
    is_free: bool,
}

impl Foot {
    pub(super) const NONE: Self = Self { place: Vec2::ZERO, distance: f32::INFINITY, is_free: false };

    /// Where rounding cannot tell them apart, a true foot beats one that an outline stopped.
    pub(super) fn beats(self, other: Self) -> bool {
        let score =
            |foot: Self| foot.distance + if foot.is_free { 0.0 } else { NOISE * foot.distance.max(1.0) };
        score(self) < score(other) || other.distance == f32::INFINITY
    }
}

/// Half the square of the distance near some place of a tile, to second order.
#[derive(Clone, Copy)]
struct Bowl {
    place: Vec2,
    /// From the target to the surface, and its two first derivatives.
    offset: Vec3A,
    tangents: [Vec3A; 2],
    distance: f32,
    slope: Vec2,
    /// The second derivatives by `uu`, `uv` and `vv`.
    bend: Vec3A,
    /// The same for the tangent plane, whose bowl always has a bottom.
    metric: Vec3A,
}

#[inline(always)]
fn product(form: Vec3A, a: Vec2, b: Vec2) -> f32 {
    form.x * a.x * b.x + form.y * (a.x * b.y + a.y * b.x) + form.z * a.y * b.y
}

/// Three dot products at once.
#[inline(always)]
fn dots(a: [Vec3A; 3], b: [Vec3A; 3]) -> Vec3A {
    let products = Mat3A::from_cols(a[0] * b[0], a[1] * b[1], a[2] * b[2]).transpose();
    products.x_axis + products.y_axis + products.z_axis
}

impl Bowl {
    /// From the surface's jet in a tile of some size.
    #[inline(always)]
    fn new(place: Vec2, jet: Jet, size: Vec2, target: Vec3A) -> Self {
        let [point, du, dv, duu, duv, dvv] = jet.map(Vec3A::from_vec4);
        let offset = point - target;
        let tangents @ [du, dv] = [du * size.x, dv * size.y];
        let first = dots([offset; 3], [du, dv, offset]);
        let metric = dots([du, du, dv], [du, dv, dv]);
        let squares = Vec3A::new(size.x * size.x, size.x * size.y, size.y * size.y);
        let bend = metric + dots([offset; 3], [duu, duv, dvv]) * squares;
        Self { place, offset, tangents, distance: first.z.sqrt(), slope: first.truncate(), bend, metric }
    }

    /// How much lower it is after a step.
    #[inline(always)]
    fn drop(&self, step: Vec2) -> f32 {
        -self.slope.dot(step) - 0.5 * product(self.bend, step, step)
    }

    /// The lowest place in the tile, were `form` the bend everywhere, and whether that is off the outline.
    #[inline(always)]
    fn bottom(&self, shape: Shape, form: Vec3A) -> (Vec2, bool) {
        let Self { place, slope, .. } = *self;
        let determinant = form.x * form.z - form.y * form.y;
        let step = Vec2::new(form.y * slope.y - form.z * slope.x, form.y * slope.x - form.x * slope.y);
        let free = place + step / determinant;
        if form.x > 0.0 && determinant > 1e-6 * form.x * form.z && inside(shape, free) == free {
            return (free, true);
        }
        (self.lowest_on_outline(shape, form), false)
    }

    /// All the sides are tried at once, each in a lane. A triangle has its last side twice.
    #[inline(always)]
    fn lowest_on_outline(&self, shape: Shape, form: Vec3A) -> Vec2 {
        // Where each side starts, and how it runs.
        let [start_u, start_v, along_u, along_v] = match shape {
            Shape::Quad => {
                [[0.0, 1.0, 1.0, 0.0], [0.0, 0.0, 1.0, 1.0], [1.0, 0.0, -1.0, 0.0], [0.0, 1.0, 0.0, -1.0]]
            }
            Shape::Triangle => {
                [[0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 1.0], [1.0, -1.0, 0.0, 0.0], [0.0, 1.0, -1.0, -1.0]]
            }
        }
        .map(Vec4::from);
        let product =
            |[u, v]: [Vec4; 2], [s, t]: [Vec4; 2]| form.x * u * s + form.y * (u * t + v * s) + form.z * v * t;
        let rise = |[u, v]: [Vec4; 2]| self.slope.x * u + self.slope.y * v;
        let from = [start_u - self.place.x, start_v - self.place.y];
        let along = [along_u, along_v];
        let rate = rise(along) + product(from, along);
        let bend = product(along, along);
        let lower_end = Vec4::select((rate + 0.5 * bend).cmplt(Vec4::ZERO), Vec4::ONE, Vec4::ZERO);
        let way =
            Vec4::select(bend.cmpgt(Vec4::ZERO), (-rate / bend).max(Vec4::ZERO).min(Vec4::ONE), lower_end);
        let step = [from[0] + along_u * way, from[1] + along_v * way];
        let heights = rise(step) + 0.5 * product(step, step);
        let lowest = heights.min_element();
        let side = heights.cmpeq(Vec4::splat(lowest)).bitmask().trailing_zeros() as usize % 4;
        if lowest < 0.0 {
            Vec2::new((start_u + along_u * way)[side], (start_v + along_v * way)[side])
        } else {
            self.place
        }
    }
}

/// Goes downhill in a tile, toward `target`. It takes less care where it cannot beat the `best` distance so far.
pub(super) fn descend(rules: &Endless, tree: &Node, leaf: &Leaf, target: Vec3A, best: f32) -> Foot {
    /// Each step squares the error, so the one after a step this short would change nothing.
    const LAST_STEP: f32 = 1e-3;
    /// A nearly flat bicubic never falls this many times as far as its bowl does.
    const MOST_DROP: f32 = 2.0;
    const MOST_STEPS: usize = 24;
    let shape = rules.shape;
    let tile = leaf.tile;
    let size = uv(tile.size);
    let in_domain = |place: Vec2| inside(shape, tile.at(place));
    let is_hopeless = |pole, radius: f32| Vec3A::from_vec4(pole).distance(target) - 4.0 * radius > best;
    let bowl =
        |place: Vec2| Bowl::new(place, tree.rough_jet(rules, in_domain(place), is_hopeless), size, target);

    let mut here = bowl(inside(shape, leaf.place_under(target)));
    let mut is_free = false;
    let noise = NOISE * here.distance.max(1.0);
    for _ in 0..MOST_STEPS {
        let goal;
        (goal, is_free) = here.bottom(shape, here.bend);
        let step = goal - here.place;
        let is_last = step.length_squared() < LAST_STEP * LAST_STEP;
        if product(here.metric, step, step) < noise * noise && step.length_squared() < 1e-4 {
            break;
        } else if leaf.is_cubic && is_last {
            // So short a step is as good as straight.
            let distance = (here.offset + here.tangents[0] * step.x + here.tangents[1] * step.y).length();
            return Foot { place: in_domain(goal), distance, is_free };
        } else if leaf.is_cubic
            && here.distance.powi(2) - 2.0 * MOST_DROP * here.drop(step) > (best + noise).powi(2)
        {
            break;
        }
        let mut next = bowl(goal);
        if next.distance > here.distance + noise
            || next.distance > here.distance && step.length_squared() > 1e-2
        {
            // The bowl was wrong that far off. Shorter steps, toward its bottom and toward the plane's, cannot both be.
            let goals = [goal, here.bottom(shape, here.metric).0];
            let mut tries = (0..14)
                .map(|k| bowl(here.place.lerp(goals[1 - k % 2], (-((k + 1) as f32 / 2.0).floor()).exp2())));
            let Some(lower) = tries.find(|next| next.distance < here.distance) else { break };
            next = lower;
        }
        here = next;
        if is_last {
            break;
        }
    }
    Foot { place: in_domain(here.place), distance: here.distance, is_free }
}

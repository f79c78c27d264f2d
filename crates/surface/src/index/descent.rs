//! The closest point within one tile, by Newton's method.

use glam::{Vec2, Vec3A};
use planish_subdiv::{Endless, Shape};

use crate::cell::{corner_place, inside};
use crate::tiling::tile::{Tile, uv};
use crate::tree::Node;

/// What rounding can do to a distance on a surface of size one.
pub(super) const NOISE: f32 = 2e-7;

/// Half the square of the distance near some place, to second order.
#[derive(Clone, Copy)]
struct Bowl {
    place: Vec2,
    distance: f32,
    slope: Vec2,
    /// The second derivatives by `uu`, `uv` and `vv`.
    bend: Vec3A,
    /// The same for the tangent plane, whose bowl always has a bottom.
    metric: Vec3A,
}

fn product(form: Vec3A, a: Vec2, b: Vec2) -> f32 {
    form.x * a.x * b.x + form.y * (a.x * b.y + a.y * b.x) + form.z * a.y * b.y
}

impl Bowl {
    /// The lowest place in the tile, were `form` the bend everywhere, and whether that is off the outline.
    #[inline]
    fn bottom(&self, shape: Shape, form: Vec3A) -> (Vec2, bool) {
        let (Self { place, slope, .. }, determinant) = (*self, form.x * form.z - form.y * form.y);
        let free = place
            - Vec2::new(form.z * slope.x - form.y * slope.y, form.x * slope.y - form.y * slope.x)
                / determinant;
        if form.x > 0.0 && determinant > 1e-6 * form.x * form.z && inside(shape, free) == free {
            return (free, true);
        }
        let mut best = (0.0, place);
        for side in 0..shape.sides() {
            let start = corner_place(shape, side);
            let (along, from) = (corner_place(shape, (side + 1) % shape.sides()) - start, start - place);
            let (rate, bend) = (slope.dot(along) + product(form, from, along), product(form, along, along));
            let way = if bend > 0.0 {
                (-rate / bend).clamp(0.0, 1.0)
            } else {
                f32::from(u8::from(rate + 0.5 * bend < 0.0))
            };
            let step = from + along * way;
            let height = slope.dot(step) + 0.5 * product(form, step, step);
            best = if height < best.0 { (height, start + along * way) } else { best };
        }
        (best.1, false)
    }
}

/// Goes downhill from `start`, a place in the tile. Gives the place in the domain, its distance from `target`,
/// and whether the outline did not stop it. It takes less care where it cannot beat the `best` distance so far.
pub(super) fn descend(
    rules: &Endless,
    tree: &Node,
    tile: Tile,
    start: Vec2,
    target: Vec3A,
    best: f32,
) -> (Vec2, f32, bool) {
    let (shape, size) = (rules.shape, uv(tile.size));
    let in_domain = |place: Vec2| inside(shape, tile.at(place));
    let is_hopeless = |pole, radius: f32| Vec3A::from_vec4(pole).distance(target) - 4.0 * radius > best;
    let bowl = |place: Vec2| {
        let [point, du, dv, duu, duv, dvv] =
            tree.rough_jet(rules, in_domain(place), is_hopeless).map(Vec3A::from_vec4);
        let (offset, squares) =
            (point - target, Vec3A::new(size.x * size.x, size.x * size.y, size.y * size.y));
        let metric = Vec3A::new(du.dot(du), du.dot(dv), dv.dot(dv)) * squares;
        let bend = metric + Vec3A::new(offset.dot(duu), offset.dot(duv), offset.dot(dvv)) * squares;
        Bowl {
            place,
            distance: offset.length(),
            slope: Vec2::new(offset.dot(du), offset.dot(dv)) * size,
            bend,
            metric,
        }
    };
    let (mut here, mut is_free) = (bowl(inside(shape, start)), false);
    let noise = NOISE * here.distance.max(1.0);
    for _ in 0..24 {
        let goal;
        (goal, is_free) = here.bottom(shape, here.bend);
        let step = goal - here.place;
        if product(here.metric, step, step) < noise * noise && step.length_squared() < 1e-4 {
            break;
        }
        let mut next = bowl(goal);
        if next.distance > here.distance + noise
            || next.distance > here.distance && step.length_squared() > 1e-2
        {
            // The bowl was wrong that far off. Shorter steps, toward its bottom and toward the plane's, cannot both be.
            let goals = [goal, here.bottom(shape, here.metric).0];
            let tries = (0..14)
                .map(|k| bowl(here.place.lerp(goals[1 - k % 2], (-((k + 1) as f32 / 2.0).floor()).exp2())));
            let Some(lower) = tries.into_iter().find(|next| next.distance < here.distance) else { break };
            next = lower;
        }
        here = next;
        // Each step squares the error, so the one after a short one would change nothing.
        if step.length_squared() < 1e-6 {
            break;
        }
    }
    (in_domain(here.place), here.distance, is_free)
}

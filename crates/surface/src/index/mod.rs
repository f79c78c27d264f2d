//! The closest point of the whole surface.
//!
//! The surface is covered with nearly flat tiles, each in a thin box. A query gathers the tiles whose boxes could
//! hold the answer, and descends in each, nearest first, until the next box is further off than the best point.

pub(crate) mod boxes;
mod descent;

use glam::{Mat3A, Vec2, Vec3A, Vec4};
use planish_parallel::pipeline;

use self::boxes::{Boxed, Boxes};
use self::descent::{NOISE, descend};
use crate::cell::inside;
use crate::field::Field;
use crate::tiling::tile::Tile;
use crate::tiling::{Gauged, Tiler};
use crate::{Error, Place};

/// How far a tile may be from flat: as a share of the cage's diagonal, and of its own.
const FLATNESS: [f32; 2] = [2e-4, 0.03];
/// A box whose distance squared is under this share of the reach is likely to shorten it.
const WORTH_A_LOOK: f32 = 0.5;

/// A slab, its box, and its share of the hierarchy.
const BYTES_PER_SLAB: u64 = (size_of::<Slab>() + size_of::<Boxed>() + 150) as u64;

/// A tile, in a box that is turned to fit it.
#[derive(Debug)]
struct Slab {
    /// From the world to the box's axes: along the tile's `u`, across that, and up.
    turn: Mat3A,
    middle: Vec3A,
    half: Vec3A,
    /// A point of the surface in it.
    point: Vec3A,
    /// From the first two of the box's axes to a place in the tile: a matrix, and then an offset.
    guess: [Vec2; 3],
    face: u32,
    tile: Tile,
}

#[derive(Debug)]
pub(crate) struct Index {
    slabs: Vec<Slab>,
    boxes: Boxes,
}

impl Slab {
    /// The place in the tile that lies about under a point.
    #[inline]
    fn place_under(&self, target: Vec3A) -> Vec2 {
        let local = self.turn * (target - self.middle);
        self.guess[0] * local.x + self.guess[1] * local.y + self.guess[2]
    }

    #[inline]
    fn point_near(&self, field: &Field, target: Vec3A) -> Vec3A {
        /// A pole, which is dear, may lie at a corner.
        const INSET: f32 = 0.02;
        let shape = field.rules.shape;
        let place = inside(shape, self.place_under(target)).lerp(crate::tree::middle(shape), INSET);
        let tree = field.tree(self.face as usize, self.tile.domain as usize);
        Vec3A::from_vec4(tree.value(&field.rules, inside(shape, self.tile.at(place))))
    }

    /// Also gives the tile's box along the world's axes.
    fn new(face: usize, Gauged { tile, measure, .. }: &Gauged, point: Vec4) -> (Self, [Vec3A; 2]) {
        let (axes, stray) = (measure.frame.transpose(), measure.stray());
        let back = Mat3A::from_cols(
            Vec3A::from_vec4(axes.w_axis),
            Vec3A::from_vec4(axes.y_axis),
            Vec3A::from_vec4(axes.x_axis),
        );
        let (turn, stray, point) =
            (back.transpose(), Vec3A::new(stray.w, stray.y, stray.x) * 1.05 + NOISE, Vec3A::from_vec4(point));
        let corners = measure.corners().map(Vec3A::from_vec4);
        let span = |corners: [Vec3A; 4]| {
            [
                corners.into_iter().fold(Vec3A::MAX, Vec3A::min),
                corners.into_iter().fold(Vec3A::MIN, Vec3A::max),
            ]
        };
        let ([low, high], [world_low, world_high]) =
            (span(corners.map(|corner| turn * (corner - point))), span(corners));
        let middle = point + back * low.midpoint(high);
        let flat = |vector: Vec3A| (turn * vector).truncate();
        let [a, b, centre] =
            [measure.chords.a, measure.chords.b, measure.chords.middle].map(Vec3A::from_vec4);
        let inverse = Some(glam::Mat2::from_cols(flat(a), flat(b)).inverse() * 0.5)
            .filter(glam::Mat2::is_finite)
            .unwrap_or(glam::Mat2::ZERO);
        let guess = [inverse.x_axis, inverse.y_axis, inverse * flat(middle - centre) + 0.5];
        let slab = Self {
            turn,
            middle,
            half: (high - low) * 0.5 + stray,
            point,
            guess,
            face: face as u32,
            tile: *tile,
        };
        (slab, [world_low - back.abs() * stray, world_high + back.abs() * stray])
    }
}

impl Index {
    pub(crate) fn new(field: &Field, size: f32, limit: u64) -> Result<Self, Error> {
        let (rules, mut slabs, mut boxes) = (&*field.rules, Vec::new(), Vec::<Boxed>::new());
        let is_not_flat = |gauged: &Gauged| {
            let error =
                gauged.measure.stray_sideways().map_or(gauged.error(), |stray| stray.min(gauged.error()));
            let is_bent = || error > (FLATNESS[1] * gauged.measure.longest().0).max(8.0 * NOISE);
            (error > (FLATNESS[0] * size).max(8.0 * NOISE) || is_bent()).then_some(gauged.axis)
        };
        let faces = (0..rules.is_hole.len()).filter(|&face| !rules.is_hole[face]);
        let mut domains =
            faces.flat_map(|face| (0..rules.domain_count(face)).map(move |domain| (face, domain)));
        let jobs = std::iter::from_fn(|| {
            Some(Vec::from_iter(domains.by_ref().take(32))).filter(|job| !job.is_empty())
        });
        let cover = |job: Vec<(usize, usize)>, found: &mut Vec<(Slab, [Vec3A; 2])>| {
            for (face, domain) in job {
                let tiler = Tiler::passing(field, face, domain);
                tiler.cover(Tile::whole(domain), &mut { is_not_flat }, &mut |gauged| {
                    let point = tiler.tree.value(rules, gauged.tile.at(crate::tree::middle(rules.shape)));
                    found.push(Slab::new(face, gauged, point));
                });
            }
        };
        // Past the limit the slabs are only counted, so that the refusal is for all of them.
        let mut bytes = 0;
        pipeline(jobs, cover, |found| {
            bytes += BYTES_PER_SLAB * found.len() as u64;
            // Doubling would set aside far more addresses than are counted.
            if bytes <= limit && slabs.capacity() < slabs.len() + found.len() {
                slabs.reserve_exact(found.len() + slabs.len() / 8);
                boxes.reserve_exact(found.len() + boxes.len() / 8);
            }
            for (slab, bounds) in found.drain(..).filter(|_| bytes <= limit) {
                boxes.push((bounds, slabs.len() as u32));
                slabs.push(slab);
            }
            Ok::<_, Error>(())
        })?;
        if bytes > limit {
            return Err(Error::IndexTooLarge {
                bytes: bytes + (bytes / 3 + 1).min(crate::ledger::MOST_KEPT),
            });
        }
        if slabs.is_empty() { Err(Error::NoSurface) } else { Ok(Self { slabs, boxes: Boxes::new(boxes) }) }
    }

    pub(crate) fn closest(
        &self,
        field: &Field,
        target: Vec3A,
        [stack, candidates]: &mut [Vec<(f32, u32)>; 2],
    ) -> (Place, f32) {
        let mut reach = f32::INFINITY;
        candidates.clear();
        self.boxes.near(target, reach, stack, |number| {
            let slab = &self.slabs[number as usize];
            let gap =
                ((slab.turn * (target - slab.middle)).abs() - slab.half).max(Vec3A::ZERO).length_squared();
            // The middle of a long tile may be far off. A point of the surface near the foot rules out many more boxes.
            let near = if gap < WORTH_A_LOOK * reach { slab.point_near(field, target) } else { slab.point };
            reach = reach.min((near.distance(target) * (1.0 + 4.0 * NOISE) + 4.0 * NOISE).powi(2));
            if gap <= reach || candidates.is_empty() {
                candidates.push((gap, number));
            }
            reach
        });
        let (mut best, mut score) = ((Place::default(), f32::INFINITY), f32::INFINITY);
        candidates.sort_unstable_by_key(|&(gap, number)| (gap.to_bits(), number));
        for &(gap, number) in candidates.iter() {
            if gap >= best.1 * best.1 {
                break;
            }
            let slab @ &Slab { face, tile, .. } = &self.slabs[number as usize];
            let tree = field.tree(face as usize, tile.domain as usize);
            let (uv, distance, is_free) =
                descend(&field.rules, &tree, tile, slab.place_under(target), target, best.1);
            // Where rounding cannot tell them apart, a true foot beats one that a tile's outline stopped.
            let own = if is_free { distance } else { distance + NOISE * distance.max(1.0) };
            if own < score || score == f32::INFINITY {
                (best, score) = ((Place::new(face, tile.domain, uv.into()), distance), own);
            }
        }
        best
    }
}

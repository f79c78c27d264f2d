//! The closest point of the whole surface.
//!
//! The surface is covered with nearly flat tiles, each in a thin slab. A query descends in the tile of the nearest slab,
//! then in that of the next, until a slab is further off than the best point.

pub(crate) mod boxes;
mod descent;
mod search;
mod slabs;

use glam::{Mat2, Mat3A, Vec2, Vec3, Vec3A, Vec4, Vec4Swizzles};
use planish_parallel::pipeline;

use self::descent::{Foot, NOISE, descend};
use self::search::{PACKET, Search};
use self::slabs::{Slab, Slabs};
use crate::field::Field;
use crate::patch::Patch;
use crate::tiling::tile::Tile;
use crate::tiling::{Gauged, Tiler, domain_jobs};
use crate::{Error, Place};

/// How far a tile may be from flat, as a share of the cage's diagonal.
const FLAT_FOR_CAGE: f32 = 2e-4;
/// The same as a share of its own.
const FLAT_FOR_TILE: f32 = 0.03;
const BYTES_PER_TILE: u64 = (size_of::<Leaf>() + Slabs::BYTES_PER_ITEM) as u64;

/// A tile, and where in it a descent starts.
#[derive(Debug)]
struct Leaf {
    /// Its middle in space.
    middle: Vec3A,
    /// How its `u` and its `v` change with a point over it, were it flat.
    gradients: [Vec3A; 2],
    face: u32,
    tile: Tile,
    /// Whether the surface over it is one bicubic.
    is_cubic: bool,
}

#[derive(Debug)]
pub(crate) struct Index {
    leaves: Vec<Leaf>,
    slabs: Slabs,
}

/// The slab with some axes that holds all that strays no further than so from the hull of some points. `near` is among those.
fn slab_round(points: &[Vec4], near: Vec3A, axes: Mat3A, stray: Vec3) -> Slab {
    let turn = axes.transpose();
    let mut low = Vec3A::MAX;
    let mut high = Vec3A::MIN;
    for &point in points {
        let offset = turn * (Vec3A::from_vec4(point) - near);
        low = low.min(offset);
        high = high.max(offset);
    }
    Slab {
        turn,
        middle: near + axes * low.midpoint(high),
        half: (high - low) * 0.5 + Vec3A::from(stray) + 2.0 * NOISE,
    }
}

impl Leaf {
    fn new(face: usize, &Gauged { tile, ref measure, cubic, .. }: &Gauged) -> (Self, Slab) {
        let frame = measure.frame.transpose();
        let [up, across_a, across_b, along_a] =
            [frame.x_axis, frame.y_axis, frame.z_axis, frame.w_axis].map(Vec3A::from_vec4);
        let middle = Vec3A::from_vec4(measure.chords.middle);
        let hull = cubic.map(Patch::hull);
        let corners = measure.corners();
        let (points, stray) = match &hull {
            Some(hull) => (&hull[..], Vec4::ZERO),
            None => (&corners[..], measure.stray() * 1.05),
        };
        // A tile that is askew fits far better along one of its sides than along the other.
        let by_a = slab_round(points, middle, Mat3A::from_cols(along_a, across_a, up), stray.wyx());
        let axes_of_b = Mat3A::from_cols(across_b.cross(up), across_b, up);
        let by_b = slab_round(points, middle, axes_of_b, Vec3::new(stray.yw().length(), stray.z, stray.x));
        let slab = if by_b.half.element_product() < by_a.half.element_product() { by_b } else { by_a };

        let [a, b] = [measure.chords.a, measure.chords.b]
            .map(|side| Vec2::from([along_a, across_a].map(|axis| axis.dot(Vec3A::from_vec4(side)))));
        let inverse =
            Some(Mat2::from_cols(a, b).inverse() * 0.5).filter(Mat2::is_finite).unwrap_or(Mat2::ZERO);
        let gradients = [0, 1].map(|row| along_a * inverse.x_axis[row] + across_a * inverse.y_axis[row]);
        (Self { middle, gradients, face: face as u32, tile, is_cubic: cubic.is_some() }, slab)
    }

    /// The place in the tile that lies about under a point.
    #[inline]
    fn place_under(&self, target: Vec3A) -> Vec2 {
        Vec2::from(self.gradients.map(|gradient| gradient.dot(target - self.middle))) + 0.5
    }
}

/// The axis to halve a tile along, unless it is flat enough for a cage of some size.
fn bent_axis(gauged: &Gauged, size: f32) -> Option<usize> {
    let error = gauged.measure.stray_sideways().map_or(gauged.error(), |stray| stray.min(gauged.error()));
    let is_bent = || error > FLAT_FOR_CAGE * size || error > FLAT_FOR_TILE * gauged.measure.longest().0;
    (error > 8.0 * NOISE && is_bent()).then_some(gauged.axis)
}

impl Index {
    pub(crate) fn new(field: &Field, size: f32, limit: u64) -> Result<Self, Error> {
        let cover = |job: Vec<(usize, usize)>, found: &mut Vec<(Leaf, Slab)>| {
            for (face, domain) in job {
                Tiler::passing(field, face, domain).cover(
                    Tile::whole(domain),
                    &mut |gauged| bent_axis(gauged, size),
                    &mut |gauged| found.push(Leaf::new(face, gauged)),
                );
            }
        };
        let mut leaves = Vec::new();
        let mut slabs = Vec::new();
        // Past the limit the tiles are only counted, so that the refusal is for all of them.
        let mut bytes = 0;
        pipeline(domain_jobs(&field.rules), cover, |found| {
            bytes += BYTES_PER_TILE * found.len() as u64;
            // Doubling large lists would set aside far more addresses than are counted.
            if bytes <= limit && leaves.capacity() < leaves.len() + found.len() {
                let more = found.len() + (leaves.len() / 8).max(leaves.len().min(1 << 14));
                leaves.reserve_exact(more);
                slabs.reserve_exact(more);
            }
            for (leaf, slab) in found.drain(..).filter(|_| bytes <= limit) {
                leaves.push(leaf);
                slabs.push(slab);
            }
            Ok::<_, Error>(())
        })?;
        if bytes > limit {
            return Err(Error::IndexTooLarge { bytes });
        } else if leaves.is_empty() {
            return Err(Error::NoSurface);
        }

        Ok(Self { leaves, slabs: Slabs::new(&slabs) })
    }

    pub(crate) fn bytes(&self) -> u64 {
        BYTES_PER_TILE * self.leaves.len() as u64
    }

    /// The closest place to each of some points, and its distance. It is quickest if each is near the last.
    pub(crate) fn closest(&self, field: &Field, targets: &[Vec3A]) -> Vec<(Place, f32)> {
        let mut found = Vec::with_capacity(targets.len());
        let mut search = Search::new(&self.slabs);
        let foot = |number: u32, target: Vec3A, best: f32| {
            let leaf = &self.leaves[number as usize];
            let tree = field.tree(leaf.face as usize, leaf.tile.domain as usize);
            descend(&field.rules, &tree, leaf, target, best)
        };
        for packet in targets.chunks(PACKET) {
            let nearest = search.nearest(std::array::from_fn(|lane| packet[lane.min(packet.len() - 1)]));
            let mut firsts = [Foot::NONE; PACKET];
            let mut reaches = [0.0; PACKET];
            for (lane, &target) in packet.iter().enumerate() {
                firsts[lane] = foot(nearest[lane], target, f32::INFINITY);
                reaches[lane] = firsts[lane].distance.powi(2);
            }
            search.widen(reaches);
            for (lane, &target) in packet.iter().enumerate() {
                let mut best = firsts[lane];
                let mut best_leaf = nearest[lane];
                // The nearest has been tried.
                for (number, gap) in search.within(lane, reaches[lane]).skip(1) {
                    if gap >= best.distance.powi(2) {
                        break;
                    }
                    let other = foot(number, target, best.distance);
                    if other.beats(best) {
                        best = other;
                        best_leaf = number;
                    }
                }
                let leaf = &self.leaves[best_leaf as usize];
                found.push((Place::new(leaf.face, leaf.tile.domain, best.place.into()), best.distance));
            }
        }
        found
    }
}

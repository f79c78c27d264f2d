//! The closest points of the whole surface, for many points at once. `index` finds each.

use std::sync::{Mutex, PoisonError};

use glam::{DVec3, Vec3};
use planish_parallel::{OutOfMemory, filled, for_each, join, zeroed};

use crate::index::Index;
use crate::ledger::MOST_KEPT;
use crate::surface::{in_pool, once};
use crate::{Error, LimitSurface, Place};

const JOB: usize = 1024;
/// The bits of a sorting key that say which point it is.
const SLOT: u64 = (1 << 40) - 1;
/// The other bits are two digits of this base.
const DIGITS: usize = 1 << 12;

/// The closest points of the surface, in the order of the points that were asked about.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Closest {
    /// Where each is. [`LimitSurface::points`] gives their positions and normals.
    pub places: Vec<Place>,
    /// How far off each is.
    pub distances: Vec<f32>,
}

impl LimitSurface {
    /// The patches may take what it leaves of its limit, if that is more than they have. The figure of a refusal has room for those too, since a search that
    /// must make its patches again and again is many times slower.
    #[allow(clippy::wildcard_enum_match_arm, reason = "the others need no more said")]
    fn new_index(&self) -> Result<Index, Error> {
        let index =
            Index::new(&self.positions, self.size(), self.index_limit).map_err(|error| match error {
                Error::IndexTooLarge { bytes } => {
                    let patches =
                        (bytes / 3 + 1).min(MOST_KEPT).max(2 * crate::likely_kept_bytes(&self.cage));
                    Error::IndexTooLarge { bytes: bytes + patches }
                }
                _ => error,
            })?;
        if self.index_limit < u64::MAX {
            let ledger = &self.positions.ledger;
            ledger.set_limit(ledger.limit().max(self.index_limit - index.bytes()));
        }
        Ok(index)
    }

    /// The closest point of the whole surface to each of `points`, which are measured from the cage's origin.
    /// The first call builds an index of the surface, which later ones share.
    pub fn closest(&self, points: &[[f32; 3]]) -> Result<Closest, Error> {
        // Further off, squares overflow. Every point of the surface is then as near as any other.
        const FAR: f32 = 1e15;
        if let Some(index) = points.iter().position(|&point| !Vec3::from(point).is_finite()) {
            return Err(Error::BadPoint { index });
        }
        in_pool(|| {
            let (index, order) = join(|| once(&self.index, || self.new_index()), || neighborly(points));
            let index = index?;
            let order = order?;
            let all = Mutex::new(Closest { places: zeroed(points.len())?, distances: zeroed(points.len())? });
            let unit = f64::from(self.unit);
            let near = |target: DVec3| target.clamp_length_max(FAR.into());
            for_each(order.chunks(JOB), |keys| {
                let slots = keys.iter().map(|&key| (key & SLOT) as usize);
                let targets =
                    Vec::from_iter(slots.clone().map(|slot| Vec3::from(points[slot]).as_dvec3() * unit));
                let nears = Vec::from_iter(targets.iter().map(|&target| near(target).as_vec3a()));
                let feet = index.closest(&self.positions, &nears);
                let mut all = all.lock().unwrap_or_else(PoisonError::into_inner);
                for ((slot, target), (place, gap)) in slots.zip(targets).zip(feet) {
                    all.places[slot] = place;
                    all.distances[slot] = ((f64::from(gap) + target.distance(near(target))) / unit) as f32;
                }
            });
            Ok(all.into_inner().unwrap_or_else(PoisonError::into_inner))
        })
    }
}

/// The points' slots along Morton's curve, in which order each query finds its boxes and patches in the cache.
fn neighborly(points: &[[f32; 3]]) -> Result<Vec<u64>, OutOfMemory> {
    let [low, high] = points
        .iter()
        .fold([Vec3::MAX, Vec3::MIN], |[low, high], &point| [low.min(point.into()), high.max(point.into())]);
    let scale = 255.0 / (high - low).max_element();
    let spread: [u64; 256] =
        std::array::from_fn(|x| (0..8).map(|bit| (x as u64 >> bit & 1) << (3 * bit)).sum());
    let mut keys = filled(points.len(), |slot| {
        let [x, y, z] =
            ((Vec3::from(points[slot]) - low) * scale).to_array().map(|x| spread[usize::from(x as u8)]);
        (x | y << 1 | z << 2) << SLOT.count_ones() | slot as u64
    })?;
    if keys.len() < DIGITS {
        keys.sort_unstable();
        return Ok(keys);
    }
    let mut other = zeroed(keys.len())?;
    sort_by_digit(&keys, &mut other, SLOT.count_ones());
    sort_by_digit(&other, &mut keys, SLOT.count_ones() + DIGITS.ilog2());
    Ok(keys)
}

/// One pass of a radix sort, by the digit that starts at some bit.
fn sort_by_digit(keys: &[u64], sorted: &mut [u64], first_bit: u32) {
    let digit = |key: u64| (key >> first_bit) as usize % DIGITS;
    let mut starts = vec![0; DIGITS];
    for &key in keys {
        starts[digit(key)] += 1;
    }
    let mut total = 0;
    for start in &mut starts {
        total += std::mem::replace(start, total);
    }
    for &key in keys {
        sorted[starts[digit(key)]] = key;
        starts[digit(key)] += 1;
    }
}

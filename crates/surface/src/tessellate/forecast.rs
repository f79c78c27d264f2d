//! Foretells a fine mesh's size from a coarse tiling, so that one that cannot fit is refused before it is begun.

use planish_parallel::gathered;

use crate::field::Field;
use crate::tiling::Tiler;
use crate::tiling::tile::Tile;

/// Halving overshoots, so a tile of some error becomes about this many triangles for each tolerance in that.
const TRIANGLES_BY_ERROR: f64 = 3.3;
/// Likewise for each square of the longest edge in its area, and for each longest edge in its length.
const TRIANGLES_BY_AREA: [f64; 2] = [8.5, 3.0];

pub(super) struct Forecast {
    /// Each tile's error, area and length.
    tiles: Vec<[f32; 3]>,
    /// How many domains each one that was tiled stands for.
    stride: usize,
}

impl Forecast {
    /// Tiles about so many domains to `tolerance`.
    pub(super) fn new(field: &Field, tolerance: f32, domains: usize) -> Self {
        let rules = &*field.rules;
        let faces = (0..rules.net().face_count()).filter(|&face| !rules.is_hole[face]);
        let all = faces.flat_map(|face| (0..rules.domain_count(face)).map(move |domain| (face, domain)));
        let stride = (all.clone().count() / domains) | 1;
        let chosen: Vec<(usize, usize)> = all.step_by(stride).collect();
        let tiles = gathered(chosen.chunks(16), |domains, tiles| {
            for &(face, domain) in domains {
                Tiler::new(field, face, domain).cover(
                    Tile::whole(domain),
                    &mut |gauged| (gauged.error() > tolerance).then_some(gauged.axis),
                    &mut |gauged| {
                        let [p, q, r, s] = gauged.measure.corners().map(glam::Vec4::truncate);
                        tiles.push([
                            gauged.error(),
                            0.5 * (r - p).cross(s - q).length(),
                            gauged.measure.longest().0,
                        ]);
                    },
                );
            }
        });
        Self { tiles, stride }
    }

    pub(super) fn triangles(&self, tolerance: f32, max_edge: f32) -> f64 {
        let of_tile = |tile: &[f32; 3]| {
            let [error, area, length] = tile.map(f64::from);
            let edge = f64::from(max_edge);
            let by_size =
                (TRIANGLES_BY_AREA[0] * area / (edge * edge)).max(TRIANGLES_BY_AREA[1] * length / edge);
            (TRIANGLES_BY_ERROR * error / f64::from(tolerance)).max(by_size).max(2.0)
        };
        self.tiles.iter().map(of_tile).sum::<f64>() * self.stride as f64
    }
}

/// The least of the values that double from `start` at which `fits`, narrowed to a fifth or so.
pub(super) fn least(start: f32, fits: impl Fn(f32) -> bool) -> f32 {
    let enough = (0..128).map(|doublings| start * (doublings as f32).exp2()).find(|&value| fits(value));
    enough.map_or(f32::INFINITY, |enough| {
        [0.6, 0.71, 0.84]
            .map(|share| share * enough)
            .into_iter()
            .find(|&value| value >= start && fits(value))
            .unwrap_or(enough)
    })
}

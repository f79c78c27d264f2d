//! Places spread evenly by area.

use fastrand::Rng;
use glam::{Vec2, Vec3A};
use planish_parallel::{filled, pipeline};
use planish_subdiv::Shape;

use crate::cell::inside;
use crate::surface::in_pool;
use crate::tiling::Tiler;
use crate::tiling::tile::{Tile, uv};
use crate::tree::Node;
use crate::{Error, LimitSurface, Place};

/// The tolerance of the tiles whose areas are summed, as a share of the cage's diagonal.
const TOLERANCE: f32 = 1e-3;
/// Gauss's three places and weights, from 0 to 1.
const GAUSS: [(f32, f32); 3] = [(0.112_701_7, 5.0 / 18.0), (0.5, 8.0 / 18.0), (0.887_298_3, 5.0 / 18.0)];

struct Plot {
    face: u32,
    tile: Tile,
    /// The area up to its end.
    end: f64,
    /// More than the stretch anywhere in it, but at the tip of a pole.
    most_stretch: f32,
}

impl LimitSurface {
    /// `count` places, spread evenly by area, in the order of their faces. The seed decides them.
    ///
    /// Each falls at random in its own equal share of the area, so they clump less than wholly random ones would.
    pub fn scatter(&self, count: usize, seed: u64) -> Result<Vec<Place>, Error> {
        let (rules, field) = (self.rules(), &self.positions);
        let stretch = |tree: &Node, tile: &Tile, place: Vec2| {
            let [_, du, dv, ..] = tree.jet(rules, inside(rules.shape, tile.at(place))).map(Vec3A::from_vec4);
            du.cross(dv).length()
        };
        let (tolerance, is_quad) = ((TOLERANCE * self.size()).max(1e-6), rules.shape == Shape::Quad);
        let survey = |face: usize, found: &mut Vec<Plot>| {
            for domain in 0..rules.domain_count(face) {
                let tiler = Tiler::passing(field, face, domain);
                tiler.cover(
                    Tile::whole(domain),
                    &mut |gauged| (gauged.error() > tolerance).then_some(gauged.axis),
                    &mut |gauged| {
                        let (tile, mut mean, mut most) = (gauged.tile, 0.0, 0f32);
                        for ((u, u_weight), (v, v_weight)) in
                            GAUSS.into_iter().flat_map(|u| GAUSS.map(|v| (u, v)))
                        {
                            // A triangle is a square whose rows shrink.
                            let width = if is_quad { 1.0 } else { 1.0 - v };
                            let stretch = stretch(&tiler.tree, &tile, Vec2::new(u * width, v));
                            (mean, most) = (mean + stretch * u_weight * v_weight * width, most.max(stretch));
                        }
                        found.push(Plot {
                            face: face as u32,
                            tile,
                            end: (mean * uv(tile.size).element_product()).into(),
                            most_stretch: 1.5 * most,
                        });
                    },
                );
            }
        };
        in_pool(|| {
            let (mut plots, mut area) = (Vec::new(), 0.0);
            let faces: Vec<usize> = (0..rules.is_hole.len()).filter(|&face| !rules.is_hole[face]).collect();
            pipeline(
                faces.chunks(32),
                |faces, found: &mut Vec<Plot>| faces.iter().for_each(|&face| survey(face, found)),
                |found| {
                    for plot in found.drain(..) {
                        area += plot.end;
                        plots.push(Plot { end: area, ..plot });
                    }
                    Ok::<_, Error>(())
                },
            )?;
            if area <= 0.0 {
                return Err(if plots.is_empty() { Error::NoSurface } else { Error::NoArea });
            }
            let first = Rng::with_seed(seed).u64(..);
            Ok(filled(count, |index| {
                let mut rng = Rng::with_seed(Rng::with_seed(first.wrapping_add(index as u64)).u64(..));
                let way = (index as f64 + rng.f64()) / count as f64 * area;
                let plot = &plots[plots.partition_point(|plot| plot.end <= way).min(plots.len() - 1)];
                let (tree, mut place) =
                    (field.tree(plot.face as usize, plot.tile.domain as usize), Vec2::ZERO);
                for _ in 0..64 {
                    place = Vec2::new(rng.f32(), rng.f32());
                    place = if is_quad || place.element_sum() <= 1.0 { place } else { 1.0 - place };
                    if rng.f32() * plot.most_stretch <= stretch(&tree, &plot.tile, place) {
                        break;
                    }
                }
                Place::new(plot.face, plot.tile.domain, inside(rules.shape, plot.tile.at(place)).into())
            })?)
        })
    }
}

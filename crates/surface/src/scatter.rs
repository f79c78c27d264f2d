//! Places spread evenly by area.
//!
//! All the domains' areas are laid end to end, and each place has an equal share of that line. A domain is covered with small
//! tiles, whose areas add up to its own. A place falls in the tile that has its point of the line, and there at random, more
//! likely where the surface is stretched.

use fastrand::Rng;
use glam::{Vec2, Vec3A};
use planish_parallel::{for_each, gathered, zeroed};
use planish_subdiv::Shape;

use crate::cell::inside;
use crate::surface::in_pool;
use crate::tiling::tile::{Tile, uv};
use crate::tiling::{Tiler, domain_jobs};
use crate::{Error, LimitSurface, Place};

/// The tolerance of the tiles whose areas are summed, as a share of the cage's diagonal.
const TOLERANCE: f32 = 1e-3;
/// Gauss's three places and weights, from 0 to 1.
const GAUSS: [(f32, f32); 3] = [(0.112_701_7, 5.0 / 18.0), (0.5, 8.0 / 18.0), (0.887_298_3, 5.0 / 18.0)];
/// How many places one job takes.
const JOB: usize = 4096;

/// A tile of a domain.
struct Plot {
    tile: Tile,
    /// The domain's area up to its end.
    end: f64,
    /// More than the stretch anywhere in it, but at the tip of a pole.
    most_stretch: f32,
}

/// A domain, and its plots.
struct Survey<'a> {
    tiler: Tiler<'a>,
    plots: Vec<Plot>,
}

/// How much area the surface has for each of the domain's, at a place in a tile.
fn stretch(tiler: &Tiler, tile: Tile, place: Vec2) -> f32 {
    let place = inside(tiler.rules.shape, tile.at(place));
    let [_, du, dv, ..] = tiler.tree.jet(tiler.rules, place).map(Vec3A::from_vec4);
    du.cross(dv).length()
}

impl Plot {
    fn new(tiler: &Tiler, tile: Tile, start: f64) -> Self {
        let mut mean = 0.0;
        let mut most = 0f32;
        for (v, v_weight) in GAUSS {
            // A triangle is a square whose rows shrink.
            let width = if tiler.rules.shape == Shape::Quad { 1.0 } else { 1.0 - v };
            for (u, u_weight) in GAUSS {
                let stretch = stretch(tiler, tile, Vec2::new(u * width, v));
                mean += stretch * u_weight * v_weight * width;
                most = most.max(stretch);
            }
        }
        Self {
            tile,
            end: start + f64::from(mean * uv(tile.size).element_product()),
            most_stretch: 1.5 * most,
        }
    }
}

impl<'a> Survey<'a> {
    fn new(surface: &'a LimitSurface, face: usize, domain: usize) -> Self {
        let tolerance = (TOLERANCE * surface.size()).max(1e-6);
        let tiler = Tiler::passing(&surface.positions, face, domain);
        let mut plots = Vec::new();
        tiler.cover(
            Tile::whole(domain),
            &mut |gauged| (gauged.error() > tolerance).then_some(gauged.axis),
            &mut |gauged| plots.push(Plot::new(&tiler, gauged.tile, area(&plots))),
        );
        Self { tiler, plots }
    }

    /// A place in the plot that is so far along the domain's area.
    fn place(&self, way: f64, rng: &mut Rng) -> Vec2 {
        const MOST_TRIES: usize = 64;
        let shape = self.tiler.rules.shape;
        let plot = &self.plots[self.plots.partition_point(|plot| plot.end <= way).min(self.plots.len() - 1)];
        let mut place = Vec2::ZERO;
        for _ in 0..MOST_TRIES {
            place = Vec2::new(rng.f32(), rng.f32());
            if shape == Shape::Triangle && place.element_sum() > 1.0 {
                place = 1.0 - place;
            }
            if rng.f32() * plot.most_stretch <= stretch(&self.tiler, plot.tile, place) {
                break;
            }
        }
        inside(shape, plot.tile.at(place))
    }
}

fn area(plots: &[Plot]) -> f64 {
    plots.last().map_or(0.0, |plot| plot.end)
}

/// A domain, and where its area starts on the line of them all.
struct Span {
    face: u32,
    domain: u32,
    start: f64,
}

impl LimitSurface {
    /// `count` places, spread evenly by area, in the order of their faces. The seed decides them.
    ///
    /// Each falls at random in its own equal share of the area, so they clump less than wholly random ones would.
    pub fn scatter(&self, count: usize, seed: u64) -> Result<Vec<Place>, Error> {
        in_pool(|| {
            let (spans, total) = self.spans()?;
            let first = Rng::with_seed(seed).u64(..);
            let mut places = zeroed(count)?;
            // Plots are made again where places fall. All of them would take many times the cage's memory.
            for_each(places.chunks_mut(JOB).enumerate(), |(job, places)| {
                let mut current: Option<(usize, Survey)> = None;
                for (out, index) in places.iter_mut().zip(job * JOB..) {
                    let mut rng = Rng::with_seed(Rng::with_seed(first.wrapping_add(index as u64)).u64(..));
                    let way = (index as f64 + rng.f64()) / count as f64 * total;
                    let number = spans.partition_point(|span| span.start <= way) - 1;
                    let Span { face, domain, start } = spans[number];
                    current.take_if(|(surveyed, _)| *surveyed != number);
                    let (_, survey) = current
                        .get_or_insert_with(|| (number, Survey::new(self, face as usize, domain as usize)));
                    *out = Place::new(face, domain, survey.place(way - start, &mut rng).into());
                }
            });
            Ok(places)
        })
    }

    /// The domains that have some area, and all of that.
    fn spans(&self) -> Result<(Vec<Span>, f64), Error> {
        let areas = gathered(domain_jobs(self.rules()), |domains, found| {
            for (face, domain) in domains {
                found.push((face as u32, domain as u32, area(&Survey::new(self, face, domain).plots)));
            }
        });
        if areas.is_empty() {
            return Err(Error::NoSurface);
        }
        let mut total = 0.0;
        let span = |(face, domain, area): (u32, u32, f64)| {
            let start = total;
            total += area;
            Span { face, domain, start }
        };
        let spans = Vec::from_iter(areas.into_iter().filter(|&(.., area)| area > 0.0).map(span));
        if spans.is_empty() { Err(Error::NoArea) } else { Ok((spans, total)) }
    }
}

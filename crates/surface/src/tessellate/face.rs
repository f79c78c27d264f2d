//! The triangles of one face of the cage, from its tiles and the points that its edges have been given.

use glam::{IVec2, Vec3A};
use planish_subdiv::{Endless, Shape};
use rustc_hash::FxHashMap;

use super::ears::{Ears, Oriented, Stop};
use crate::field::Field;
use crate::tessellate::level::Level;
use crate::tiling::tile::{ONE, Tile, uv};

/// A domain of the face, and a point in it.
pub(super) type Site = (u32, IVec2);

#[inline(always)]
fn key((domain, point): Site) -> u128 {
    u128::from(domain) << 64 | u128::from((point.x as u64) << 32 | point.y as u64)
}

/// The points inside each edge of the cage, from 0 to `ONE` along it, in order. Every face at an edge uses all
/// of them and no others, so there is no crack and nothing to weld.
pub(super) type Marks = Vec<Vec<i32>>;

#[derive(Default)]
pub(crate) struct FaceMesh {
    /// Each with the corner whose diagonal its triangles must keep to, if either will not do.
    pub tiles: Vec<(Tile, Option<u8>)>,
    /// Each corner followed by the marks of its side, and then the points inside the face.
    pub sites: Vec<Site>,
    pub points: Vec<Oriented>,
    /// How many of those are corners and marks.
    pub border: usize,
    pub triangles: Vec<[u32; 3]>,
    /// The tiles that have a triangle turned over, each with the axis to halve it along.
    pub faults: Vec<(usize, usize)>,
    /// The greatest error of its tiles.
    pub error: f32,
    /// In a search for a budget: for each tile that was halved, the tolerance below which it is.
    pub halvings: Vec<f32>,
    /// For a picture: all the tiles' outlines, and for each tile where its own ends, and where its sides start in that.
    stops: Vec<Stop>,
    outlines: Vec<(u32, [u32; 4])>,
}

/// A tile with the points round it.
#[derive(Clone, Copy)]
pub(crate) struct Outlined<'a> {
    pub tile: &'a Tile,
    pub stops: &'a [Stop],
    /// The stop at each corner. A triangle's fourth is its first again.
    pub starts: [usize; 4],
}

/// What all faces are built from.
pub(super) struct Round<'a> {
    pub field: &'a Field,
    pub marks: &'a Marks,
    /// Which of the cage's corners must not be cut off alone.
    pub is_shared: &'a [bool],
    /// With one, a tile is no fault if the surface turns back in it, or turns square within that distance.
    pub fold: Option<f32>,
    /// For a picture, the level that the points are of.
    pub level: Option<Level>,
}

/// A worker's memory.
#[derive(Default)]
pub(super) struct Scratch {
    numbers: FxHashMap<u128, u32>,
    corners: Vec<[u32; 4]>,
    outline: Vec<Stop>,
    ears: Ears,
}

/// How a face's domains lie in it.
#[derive(Clone, Copy)]
pub(crate) struct Domains {
    shape: Shape,
    count: u32,
}

impl Domains {
    pub(crate) fn of(rules: &Endless, face: usize) -> Self {
        Self { shape: rules.shape, count: rules.domain_count(face) as u32 }
    }

    /// The one name of a point that lies between two domains.
    #[inline]
    fn named(self, (domain, point): Site) -> Site {
        match point {
            _ if self.count == 1 || point.x < ONE => (domain, point),
            IVec2 { y: ONE, .. } => (0, point),
            IVec2 { y, .. } => ((domain + 1) % self.count, IVec2::new(y, ONE)),
        }
    }

    /// The point that is `way` along a side of the face.
    fn on_side(self, side: usize, way: i32) -> Site {
        let on_face = |[x, y]: [i32; 2]| (0, IVec2::new(x, y));
        match self.shape {
            Shape::Triangle => on_face([[way, 0], [ONE - way, way], [0, ONE - way]][side]),
            Shape::Quad if self.count == 1 => {
                on_face([[way, 0], [ONE, way], [ONE - way, ONE], [0, ONE - way]][side])
            }
            Shape::Quad if way < ONE / 2 => (side as u32, IVec2::new(2 * way, 0)),
            Shape::Quad => ((side as u32 + 1) % self.count, IVec2::new(0, 2 * (ONE - way))),
        }
    }

    /// The side of the face that a tile's side lies on, if any, and how far along that it starts.
    pub(crate) fn border_of(self, tile: &Tile, side: usize, border: u8) -> Option<(usize, i32)> {
        let IVec2 { x, y } = tile.corners(self.shape)[side];
        let domain = tile.domain as usize;
        let side = (border != 0).then(|| border.trailing_zeros() as usize)?;
        match (self.shape, self.count, side) {
            (Shape::Triangle, ..) => Some((side, [x, y, ONE - y][side])),
            (Shape::Quad, 1, _) => Some((side, [x, y, ONE - x, ONE - y][side])),
            (Shape::Quad, _, 0) => Some((domain, x / 2)),
            (Shape::Quad, count, 3) => Some(((domain + count as usize - 1) % count as usize, ONE - y / 2)),
            (Shape::Quad, ..) => None,
        }
    }
}

impl FaceMesh {
    pub(crate) fn outlines(&self) -> impl Iterator<Item = Outlined<'_>> {
        self.tiles.iter().zip(&self.outlines).scan(0, |start, ((tile, _), &(end, starts))| {
            let stops = &self.stops[std::mem::replace(start, end) as usize..end as usize];
            Some(Outlined { tile, stops, starts: starts.map(|start| start as usize) })
        })
    }

    /// Makes the points and triangles.
    pub(super) fn build(&mut self, face: usize, round: &Round, scratch: &mut Scratch) {
        let &Round { field, marks, is_shared, fold, level } = round;
        let rules = &*field.rules;
        let domains = Domains::of(&field.rules, face);
        let Self { tiles, sites, points, border, triangles, faults, stops, outlines, .. } = self;
        let net = rules.net();
        let sides = rules.shape.sides();
        let Scratch { numbers, corners, outline, ears } = scratch;
        // Clearing a table costs as much as the largest face that it has held.
        if numbers.capacity() > 64 * tiles.len() + 1024 {
            *numbers = FxHashMap::default();
        }
        numbers.clear();
        sites.clear();
        sites.reserve(tiles.len() * 3 / 2 + 8);
        let mut shared = Vec::new();
        for (side, corner) in net.faces.corners(face).enumerate() {
            let spoke = net.adjacency.spokes[corner];
            let first = sites.len();
            shared.extend(is_shared[corner].then_some(first as u32));
            sites.push(domains.on_side(side, 0));
            let ways = marks[spoke as usize / 2].iter();
            if spoke.is_multiple_of(2) {
                sites.extend(ways.map(|&way| domains.on_side(side, way)))
            } else {
                sites.extend(ways.rev().map(|&way| domains.on_side(side, ONE - way)))
            }
        }
        numbers.extend(sites.iter().copied().map(key).zip(0..));
        *border = sites.len();
        corners.clear();
        let mut number = |site: Site| {
            *numbers.entry(key(site)).or_insert_with(|| {
                sites.push(site);
                sites.len() as u32 - 1
            })
        };
        for (tile, _) in tiles.iter() {
            let mut of_tile = [0; 4];
            of_tile
                .iter_mut()
                .zip(tile.corners(rules.shape))
                .for_each(|(slot, corner)| *slot = number(domains.named((tile.domain, corner))));
            corners.push(of_tile);
        }

        points.clear();
        points.reserve_exact(sites.len());
        for run in sites.chunk_by(|a, b| a.0 == b.0) {
            let tree = field.passing_tree(face, run[0].0 as usize);
            let point = |site: &Site| match level {
                Some(level) => level.point(rules, &tree, level.step(rules, face), uv(site.1)),
                None => tree.point(rules, uv(site.1)),
            };
            points.extend(run.iter().map(point).map(|(point, normal)| [Vec3A::from_vec4(point), normal]));
        }

        stops.clear();
        outlines.clear();
        triangles.clear();
        triangles.reserve_exact(2 * sites.len() - *border - 2);
        faults.clear();
        for (slot, ((tile, diagonal), corners)) in tiles.iter().zip(corners).enumerate() {
            let places = tile.corners(rules.shape);
            let mut starts = [0; 4];
            let find = |point| numbers.get(&key(domains.named((tile.domain, point)))).copied();
            outline.clear();
            for side in 0..sides {
                starts[side] = outline.len();
                outline.push(Stop {
                    point: corners[side],
                    sides: 1 << side | 1 << if side == 0 { sides - 1 } else { side - 1 },
                });
                let ends = [places[side], places[(side + 1) % 4]];
                if let Some(point) = middle(ends, &find) {
                    between(ends, point, &find, 1 << side, outline);
                }
            }
            if level.is_some() {
                stops.extend_from_slice(outline);
                outlines.push((stops.len() as u32, starts.map(|start| start as u32)));
            }
            let chord = diagonal.map(|corner| [starts[corner as usize], starts[corner as usize + 2]]);
            let opposes = |stop: &Stop, corner: u32| {
                let [a, m] = points[stop.point as usize];
                let [b, n] = points[corner as usize];
                fold.is_some_and(|reach| m.dot(n) < if a.distance(b) < reach { 0.0 } else { -0.5 })
            };
            let is_fold = || outline.iter().any(|stop| corners.iter().any(|&corner| opposes(stop, corner)));
            if !(ears.cut(outline, chord, points, &shared, triangles) || is_fold()) {
                let length =
                    |to: u32| points[corners[0] as usize][0].distance_squared(points[to as usize][0]);
                let along_u = outline.iter().filter(|stop| stop.sides & 0b101 != 0).count();
                let along_v = outline.iter().filter(|stop| stop.sides & 0b1010 != 0).count();
                let is_v = if along_u == along_v {
                    length(corners[sides - 1]) > length(corners[1])
                } else {
                    along_v > along_u
                };
                faults.push((slot, usize::from(is_v)));
            }
        }
    }
}

/// All points come from halving, so if there are any between two others, one is in the middle.
#[inline(always)]
fn middle([from, to]: [IVec2; 2], find: &impl Fn(IVec2) -> Option<u32>) -> Option<u32> {
    find((from + to) >> 1).filter(|_| (to - from).abs().max_element() > 1)
}

/// Adds the point in the middle of two others, and all those on either side of it.
fn between(
    [from, to]: [IVec2; 2],
    point: u32,
    find: &impl Fn(IVec2) -> Option<u32>,
    sides: u8,
    outline: &mut Vec<Stop>,
) {
    let [first, second] = [[from, (from + to) >> 1], [(from + to) >> 1, to]];
    if let Some(point) = middle(first, find) {
        between(first, point, find, sides, outline);
    }
    outline.push(Stop { point, sides });
    if let Some(point) = middle(second, find) {
        between(second, point, find, sides, outline);
    }
}

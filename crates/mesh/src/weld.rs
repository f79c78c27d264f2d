//! Joins vertices that lie together.

use std::hash::BuildHasher;

use glam::{BVec3, DVec3, Vec3};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::rebuild::NewFaces;
use crate::rig::move_alike;
use crate::{Attribute, Blend, Error, Kind, Mesh, NO_INDEX, Values};

/// The result of [`weld`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Welded {
    /// The mesh with its vertices joined.
    pub mesh: Mesh,
    /// The new number of each old vertex.
    pub remap: Vec<u32>,
}

/// Numbers the distinct positions in order of first appearance, and returns each position's number.
///
/// A position joins the first earlier one within `distance` that has not itself joined another, so nothing
/// moves further than that. With a distance of zero only equal positions join. Those not finite never do.
pub fn weld_positions(positions: &[[f32; 3]], distance: f32) -> Vec<u32> {
    let leaders =
        if distance > 0.0 { near_leaders(positions, distance.into()) } else { equal_leaders(positions) };
    let mut remap = leaders;
    let mut count = 0;
    for vertex in 0..remap.len() {
        let leader = remap[vertex] as usize;
        remap[vertex] = if leader == vertex { count } else { remap[leader] };
        count += u32::from(leader == vertex);
    }
    remap
}

/// The first of the values that equal each one.
fn equal_leaders(values: &[[f32; 3]]) -> Vec<u32> {
    let mut firsts = FxHashMap::with_capacity_and_hasher(values.len() / 4, Default::default());
    // Adding zero makes -0 and +0 the same bits.
    let leader = |(value, number): (&[f32; 3], u32)| {
        if value.iter().all(|x| x.is_finite()) {
            *firsts.entry(value.map(|x| (x + 0.0).to_bits())).or_insert(number)
        } else {
            number
        }
    };
    values.iter().zip(0..).map(leader).collect()
}

/// How wide the cells are in which neighbours are looked for. The wider they are, the fewer a point must look in, but they
/// should stay narrower than the points lie apart.
fn cell_width(positions: &[[f32; 3]], distance: f64) -> f64 {
    const WIDEST: f64 = 16.0;
    let [low, high] =
        crate::bounds(positions).unwrap_or_default().map(|corner| Vec3::from(corner).as_dvec3());
    let on_a_surface = low.distance(high) / (positions.len() as f64).sqrt();
    (on_a_surface / 4.0).max(2.01 * distance).min(WIDEST * distance)
}

/// A point's neighbours lie in its own cell, or across one of the walls that it is near. A cell is known only by a hash,
/// since two that share one merely make a longer list.
fn near_leaders(positions: &[[f32; 3]], distance: f64) -> Vec<u32> {
    /// Keeps the walls away from round coordinates.
    const SHIFT: f64 = 0.382;
    let point = |vertex: u32| Vec3::from(positions[vertex as usize]).as_dvec3();
    let width = cell_width(positions, distance);
    let cell_of = |point: DVec3| (point / width + SHIFT).floor() + 0.0;
    // The latest leader in each list, and the one before each.
    let mut latest = vec![NO_INDEX; 2 * positions.len()];
    let mut earlier = vec![NO_INDEX; positions.len()];
    // The cells of a block of 4 by 4 by 4 have their lists side by side, so that neighbours share cache lines.
    let list = |cell: DVec3| {
        let block = (cell / 4.0).floor() + 0.0;
        let within = (cell - 4.0 * block).dot(DVec3::new(1.0, 4.0, 16.0)) as u64;
        let start = FxBuildHasher.hash_one(block.to_array().map(|x| x.to_bits().swap_bytes()));
        (start.wrapping_add(within) % (2 * positions.len() as u64)) as usize
    };
    let leader = |vertex: u32| {
        let p = point(vertex);
        if !p.is_finite() {
            return vertex;
        }
        let listed = |other: u32| (other != NO_INDEX).then_some(other);
        let [low, high] = [-1.001, 1.001].map(|side| cell_of(p + side * distance));
        let crossed = low.cmpne(high).bitmask();
        let around = (0..8)
            .filter(|k| k & !crossed == 0)
            .map(|k| DVec3::select(BVec3::from([1, 2, 4].map(|bit| k & bit != 0)), high, low));
        let candidates = around.flat_map(|cell| {
            std::iter::successors(listed(latest[list(cell)]), |&other| listed(earlier[other as usize]))
        });
        candidates.filter(|&other| point(other).distance(p) <= distance).min().unwrap_or_else(|| {
            earlier[vertex as usize] = std::mem::replace(&mut latest[list(cell_of(p))], vertex);
            vertex
        })
    };
    (0..positions.len() as u32).map(leader).collect()
}

/// Joins the vertices that [`weld_positions`] groups. Attributes keep their seams, and vertices that a rig pulls apart
/// stay apart.
///
/// A side that shrinks to nothing is dropped, and so is a face left with fewer than three.
pub fn weld(mesh: &Mesh, distance: f32) -> Result<Welded, Error> {
    let places = weld_positions(mesh.positions(), distance);
    join_vertices(mesh, if mesh.can_bend() { parted(&places, move_alike(mesh, distance)) } else { places })
}

/// Numbers vertices anew, so that those of one place have one number only if they are alike.
fn parted(places: &[u32], are_alike: impl Fn(u32, u32) -> bool) -> Vec<u32> {
    /// Looking at no more keeps the cost linear.
    const MOST_COMPARED: usize = 8;
    let mut leaders: Vec<Vec<u32>> = vec![Vec::new(); places.len()];
    let mut remap: Vec<u32> = Vec::with_capacity(places.len());
    let mut count = 0;
    for (&place, vertex) in places.iter().zip(0..) {
        let leaders = &mut leaders[place as usize];
        match leaders.iter().rev().take(MOST_COMPARED).find(|&&leader| are_alike(leader, vertex)) {
            Some(&leader) => remap.push(remap[leader as usize]),
            None => {
                leaders.push(vertex);
                remap.push(count);
                count += 1;
            }
        }
    }
    remap
}

/// If vertices of different colours are about to be joined, the corners keep those, and the vertices get their means.
fn with_seams_of_joining(mesh: &Mesh, remap: &[u32]) -> Result<Mesh, Error> {
    let Some(colors) = mesh.colors().filter(|_| mesh.topology().face_count() > 0) else {
        return Ok(mesh.clone());
    };
    let mut means = vec![(Vec3::ZERO, 0.0); colors.len()];
    let mut is_mixed = false;
    for (&color, &place) in colors.iter().zip(remap) {
        let (mean, count) = &mut means[place as usize];
        is_mixed |= *count > 0.0 && *mean != Vec3::from(color);
        *count += 1.0;
        *mean += (Vec3::from(color) - *mean) / *count;
    }
    if !is_mixed {
        return Ok(mesh.clone());
    }
    let of_corners = mesh.corner_colors().cloned().unwrap_or_else(|| Attribute::per_vertex(colors.to_vec()));
    let means = remap.iter().map(|&place| means[place as usize].0.into()).collect();
    mesh.clone().with_colors(Some(means))?.with_attribute(Kind::corner_colors(), Some(of_corners.into()))
}

/// `remap` numbers the vertices anew, in order of first appearance.
pub(crate) fn join_vertices(mesh: &Mesh, remap: Vec<u32>) -> Result<Welded, Error> {
    let new = |vertex: u32| remap[vertex as usize];
    let old = mesh.topology();
    let mut faces = NewFaces::default();
    for face in 0..old.face_count() {
        faces.add(old.face_corners(face).filter(|&corner| {
            let from = old.indices()[corner];
            let to = old.indices()[old.layout().next(corner)];
            from == to || new(from) != new(to)
        }));
    }
    let mesh = faces.rebuild(&with_seams_of_joining(mesh, &remap)?, &remap)?;
    // Equal values take one index, or every joined edge would be a seam.
    Ok(Welded { mesh: mesh.with_shared_values(|_, _| true)?, remap })
}

impl Mesh {
    /// The same mesh, where equal values of some of its attributes by corner take one index. Only corners that differ
    /// then make a seam.
    pub fn with_shared_values(self, is_chosen: impl Fn(&Kind, &Values) -> bool) -> Result<Self, Error> {
        let mut shared = Vec::new();
        for (kind, values) in self.attributes().iter().filter(|_| !self.is_cloud()) {
            if kind.blend != Blend::AsPositions && is_chosen(kind, values) {
                shared.push((kind.clone(), values.shared(self.topology())));
            }
        }
        self.with_attributes(shared)
    }
}

/// What [`weld_positions`] takes for each of them.
pub(crate) const BYTES_PER_POSITION: u64 = 56;

/// The most that [`weld`] holds at once, beside its result.
pub fn weld_bytes(mesh: &Mesh) -> u64 {
    const PER_CORNER: u64 = 20;
    BYTES_PER_POSITION * mesh.positions().len() as u64 + PER_CORNER * mesh.topology().indices().len() as u64
}

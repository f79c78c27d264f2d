//! Gives a vertex several normals where its faces do not blend.
//!
//! The corners at a vertex that are joined through soft edges make a *fan*, which shares one normal. Each
//! vertex is settled from its own corners alone, so no edge list is needed.

use std::collections::HashSet;

use glam::{Vec3A, Vec4};
use planish_mesh::{Attribute, Error, Faces, Mesh, Rings};
use planish_parallel::{filled, gathered, pipeline};

use crate::face::{Geometry, direction};
use crate::{Options, Weight};

const JOB: usize = 8192;
/// In degrees. It keeps rounding from splitting some of a set of edges that all bend by just the angle.
const ANGLE_MARGIN: f32 = 1e-3;

struct Splitter<'a> {
    geometry: Geometry<'a>,
    options: &'a Options,
    /// Each face's normal and twice its area, or nothing if few faces will be asked for.
    faces: Vec<Vec4>,
    /// The square of the farthest that two unit normals may be apart across a soft edge.
    widest: f32,
    groups: Vec<u32>,
    creases: HashSet<[u32; 2]>,
    /// Whether anything but the angle can split a vertex.
    has_other_tests: bool,
}

/// The new normals of some vertices, and the scratch memory for finding them.
#[derive(Default)]
struct Settled {
    /// Each with its vertex, if it is that vertex's first.
    normals: Vec<([f32; 3], Option<u32>)>,
    /// Corners, each with its place in `normals`.
    corners: Vec<[u32; 2]>,
    face_normals: Vec<Vec3A>,
    sides: Vec<u64>,
    parents: Vec<u32>,
    order: Vec<u32>,
}

/// Each vertex's smooth normal.
pub(crate) struct Smooth {
    /// Zero where its faces cancel, or it has none.
    pub normals: Vec<[f32; 3]>,
    /// Which those are.
    pub zeros: Vec<u32>,
}

pub(crate) fn split(
    mesh: &Mesh,
    options: &Options,
    Smooth { mut normals, zeros }: Smooth,
) -> Result<Attribute<3>, Error> {
    let topology = mesh.topology();
    let indices = mesh.topology().indices();
    let creases = topology.creases().iter().filter(|crease| options.creases && crease.sharpness > 0.0);
    let creases: HashSet<[u32; 2]> = creases.map(|crease| ordered(crease.vertices)).collect();
    let is_everywhere = options.splits_anywhere();

    if !is_everywhere && creases.is_empty() && zeros.is_empty() {
        return Ok(Attribute::per_vertex(normals));
    }
    let (rings, vertices) = if is_everywhere {
        (Rings::new(normals.len(), indices)?, Vec::new())
    } else {
        let mut is_wanted = vec![false; normals.len()];
        creases.iter().flatten().chain(&zeros).for_each(|&vertex| is_wanted[vertex as usize] = true);
        some_rings(indices, &is_wanted)
    };

    let geometry = Geometry::new(topology, mesh.positions());
    let half_angle = (options.smooth_angle.unwrap_or(180.0) + ANGLE_MARGIN).to_radians() / 2.0;
    let widest = if half_angle < std::f32::consts::FRAC_PI_2 {
        (2.0 * half_angle.sin()).powi(2)
    } else {
        f32::INFINITY
    };
    let parts = mesh.parts().iter().filter(|_| options.smoothing_groups);
    let groups = parts.flat_map(|part| part.faces.clone().map(|_| part.labels.smoothing_group)).collect();
    let has_other_tests = options.smooth_angle.is_none()
        || options.split_deviation.is_some()
        || options.smoothing_groups
        || !creases.is_empty();
    let mut splitter =
        Splitter { geometry, options, faces: Vec::new(), widest, groups, creases, has_other_tests };
    if is_everywhere || matches!(topology.layout(), Faces::Mixed { .. }) {
        splitter.faces = filled(topology.face_count(), |face| splitter.face(face))?;
    }

    let mut added = Vec::new();
    let mut moved = Vec::new();
    let mut numbers = Vec::new();
    let mut replaced = Vec::new();
    let settle = |first: usize, batch: &mut Settled| {
        batch.normals.clear();
        batch.corners.clear();
        for slot in first..rings.vertex_count().min(first + JOB) {
            let vertex = vertices.get(slot).map_or(slot, |&vertex| vertex as usize);
            splitter.settle(vertex as u32, rings.at(slot), normals[vertex].into(), batch);
        }
    };
    pipeline((0..rings.vertex_count()).step_by(JOB), settle, |batch| {
        numbers.clear();
        for &(normal, vertex) in &batch.normals {
            numbers.push(vertex.unwrap_or((normals.len() + added.len()) as u32));
            match vertex {
                Some(vertex) => replaced.push((vertex, normal)),
                None => added.push(normal),
            }
        }
        moved.extend(batch.corners.iter().map(|&[corner, slot]| [corner, numbers[slot as usize]]));
        Ok::<_, Error>(())
    })?;
    replaced.into_iter().for_each(|(vertex, normal)| normals[vertex as usize] = normal);
    for vertex in zeros {
        if normals[vertex as usize] == [0.0; 3] {
            normals[vertex as usize] = Vec3A::Z.into();
        }
    }
    if added.is_empty() {
        return Ok(Attribute::per_vertex(normals));
    }
    let mut corners = filled(indices.len(), |corner| indices[corner])?;
    moved.into_iter().for_each(|[corner, number]| corners[corner as usize] = number);
    normals.reserve_exact(added.len());
    normals.extend(added);
    Ok(Attribute::trusted(normals, corners))
}

/// The vertices whose normal is zero.
pub(crate) fn zeros_among(normals: &[[f32; 3]]) -> Vec<u32> {
    let find = |(job, normals): (usize, &[[f32; 3]]), found: &mut Vec<u32>| {
        found.extend(
            normals
                .iter()
                .zip((job * 8 * JOB) as u32..)
                .filter(|pair| *pair.0 == [0.0; 3])
                .map(|pair| pair.1),
        )
    };
    gathered(normals.chunks(8 * JOB).enumerate(), find)
}

fn ordered([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

/// The rings of the wanted vertices that have any corners, and which vertices those are.
fn some_rings(indices: &[u32], is_wanted: &[bool]) -> (Rings, Vec<u32>) {
    let find = |(job, indices): (usize, &[u32]), found: &mut Vec<[u32; 2]>| {
        let corners = indices.iter().zip((job * 16 * JOB) as u32..);
        found.extend(
            corners
                .filter(|(vertex, _)| is_wanted[**vertex as usize])
                .map(|(&vertex, corner)| [vertex, corner]),
        );
    };
    let mut pairs = gathered(indices.chunks(16 * JOB).enumerate(), find);
    pairs.sort_unstable();
    let mut starts = vec![0];
    let mut vertices = Vec::new();
    for ring in pairs.chunk_by(|a, b| a[0] == b[0]) {
        starts.push(starts[vertices.len()] + ring.len() as u32);
        vertices.push(ring[0][0]);
    }
    (Rings { starts, corners: pairs.iter().map(|pair| pair[1]).collect() }, vertices)
}

fn root(parents: &mut [u32], mut slot: u32) -> u32 {
    while parents[slot as usize] != slot {
        parents[slot as usize] = parents[parents[slot as usize] as usize];
        slot = parents[slot as usize];
    }
    slot
}

impl Splitter<'_> {
    #[inline]
    fn face(&self, face: usize) -> Vec4 {
        self.faces.get(face).copied().unwrap_or_else(|| match self.options.weight {
            Weight::Area => {
                let (normal, twice_area) = self.geometry.exact(face);
                normal.extend(twice_area as f32)
            }
            Weight::Angle | Weight::Uniform | Weight::Max => self.geometry.normal(face).extend(0.0),
        })
    }

    /// A shortcut for nearly every vertex under a crease angle: its faces close one fan, and bend little.
    #[inline]
    fn is_plainly_smooth(&self, vertex: u32, ring: &[u32]) -> bool {
        match (self.geometry.topology.layout(), ring) {
            // Spelled out so that the usual vertex compiles with no loops.
            (Faces::Quads, [_, _, _, _]) => self.closes_gently::<4>(&Faces::Quads, vertex, ring),
            (layout, _) => self.closes_gently::<8>(layout, vertex, ring),
        }
    }

    /// The same for a ring of at most `MOST` corners.
    #[inline(always)]
    fn closes_gently<const MOST: usize>(&self, layout: &Faces, vertex: u32, ring: &[u32]) -> bool {
        let indices = self.geometry.topology.indices();
        if self.has_other_tests || ring.len() > MOST {
            return false;
        }
        let mut ahead = [vertex; MOST];
        ahead.iter_mut().zip(ring).for_each(|(far, &corner)| *far = indices[layout.next(corner as usize)]);
        let normal = |slot: usize| Vec3A::from_vec4(self.faces[layout.face_of(ring[slot] as usize)]);
        let mut slot = 0;
        for turns in 1..=ring.len() {
            let behind = indices[layout.previous(ring[slot] as usize)];
            let matches = (0..MOST).fold(0u32, |bits, next| bits | u32::from(ahead[next] == behind) << next);
            let next = (matches != 0 && behind != vertex).then_some(matches.trailing_zeros() as usize);
            match next.filter(|&next| normal(slot).distance_squared(normal(next)) <= self.widest) {
                Some(next) if (next == 0) == (turns == ring.len()) => slot = next,
                _ => return false,
            }
        }
        true
    }

    /// Adds a vertex's normals to the batch, unless its `smooth` one will do for all its corners.
    fn settle(&self, vertex: u32, ring: &[u32], smooth: Vec3A, batch: &mut Settled) {
        if smooth != Vec3A::ZERO && self.is_plainly_smooth(vertex, ring) {
            return;
        }
        let layout = self.geometry.topology.layout();
        let face = |slot: u32| self.face(layout.face_of(ring[slot as usize] as usize));
        batch.face_normals.clear();
        batch.face_normals.extend((0..ring.len() as u32).map(|slot| Vec3A::from_vec4(face(slot))));
        let fans = self.join_fans(vertex, ring, smooth, batch);
        let Settled { normals, corners, face_normals, parents, order, .. } = batch;
        let blends = |mean: &Vec3A, fan: &mut dyn Iterator<Item = Vec3A>| {
            self.options.split_deviation.is_none_or(|threshold| {
                let live = fan.filter(|&normal| normal != Vec3A::ZERO);
                let (sum, count) = live.fold((0.0, 0.0), |(sum, count), normal| {
                    (sum + normal.distance_squared(*mean), count + 1.0)
                });
                (sum / count).sqrt() <= threshold + 1e-6
            })
        };
        if fans == 1 && smooth != Vec3A::ZERO && blends(&smooth, &mut face_normals.iter().copied()) {
            return;
        }

        (0..ring.len() as u32).for_each(|slot| parents[slot as usize] = root(parents, slot));
        order.clear();
        order.extend(0..ring.len() as u32);
        order.sort_by_key(|&slot| parents[slot as usize]);
        let mut owner = Some(vertex);
        let mut give = |normal: Vec3A, slots: &[u32]| {
            corners.extend(slots.iter().map(|&slot| [ring[slot as usize], normals.len() as u32]));
            normals.push((if normal == Vec3A::ZERO { Vec3A::Z } else { normal }.into(), owner.take()));
        };
        for fan in order.chunk_by(|&a, &b| parents[a as usize] == parents[b as usize]) {
            let normal = |&slot: &u32| face_normals[slot as usize];
            let term = |slot: &u32| {
                let weight =
                    self.geometry.exact_weight(ring[*slot as usize] as usize, self.options.weight, || {
                        face(*slot).w.into()
                    });
                normal(slot).extend(1.0) * weight
            };
            let terms = fan.iter().filter(|slot| fan.len() > 1 && normal(slot) != Vec3A::ZERO).map(term);
            match direction(terms.sum()).filter(|mean| blends(mean, &mut fan.iter().map(normal))) {
                Some(mean) => give(mean, fan),
                None => fan.iter().for_each(|slot| give(normal(slot), &[*slot])),
            }
        }
    }

    /// Joins the ring's corners into fans in `batch.parents`, and counts them.
    #[inline]
    fn join_fans(&self, vertex: u32, ring: &[u32], smooth: Vec3A, batch: &mut Settled) -> usize {
        let Settled { face_normals, sides, parents, .. } = batch;
        let topology = self.geometry.topology;
        let options = self.options;
        let layout = topology.layout();
        let indices = topology.indices();
        parents.clear();
        sides.clear();
        // Each side at the vertex: its far end, whether it arrives, and its corner's place in the ring.
        for (&corner, slot) in ring.iter().zip(0u64..) {
            let [ahead, behind] = [layout.next(corner as usize), layout.previous(corner as usize)]
                .map(|c| u64::from(indices[c]));
            sides.extend([ahead << 32 | slot, behind << 32 | 1 << 31 | slot]);
        }
        let is_crease = |far: u32| !self.creases.is_empty() && self.creases.contains(&ordered([vertex, far]));
        let has_hard_edges = options.smooth_angle.is_some() || options.smoothing_groups;
        if !has_hard_edges
            && (self.creases.is_empty()
                || smooth != Vec3A::ZERO && !sides.iter().any(|side| is_crease((side >> 32) as u32)))
        {
            parents.resize(ring.len(), 0);
            return 1;
        }
        parents.extend(0..ring.len() as u32);
        sides.sort_unstable();
        let mut fans = ring.len();
        for edge in sides.chunk_by(|a, b| a >> 32 == b >> 32) {
            // Boundary, non-manifold and wrongly wound edges are hard.
            let &[leaving, arriving] = edge else { continue };
            let far = (leaving >> 32) as u32;
            let [a, b] = [leaving, arriving].map(|side| side as u32 & !(1 << 31));
            let [left, right] = [a, b].map(|slot| face_normals[slot as usize]);
            let group = |slot: u32| self.groups[layout.face_of(ring[slot as usize] as usize)];
            let is_soft = (leaving ^ arriving) & 1 << 31 != 0
                && far != vertex
                && (left.distance_squared(right) <= self.widest
                    || left == Vec3A::ZERO
                    || right == Vec3A::ZERO)
                && (!options.smoothing_groups || group(a) == group(b) && group(a) != 0)
                && !is_crease(far);
            let a = root(parents, a);
            let b = root(parents, b);
            if is_soft && a != b {
                parents[a.max(b) as usize] = a.min(b);
                fans -= 1;
            }
        }
        fans
    }
}

//! Makes each shell of a finished model one closed piece: joins what rounding has parted, and parts what only touches.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::weld::join_vertices;
use crate::{Adjacency, Blend, EdgeKind, Error, Kind, Mesh, Sets, vector_area, weld_positions};

/// How far rounding may have moved a vertex, as a share of the largest coordinate.
const ROUNDING: f32 = 1e-6;

/// Joins the vertices of open edges that lie together up to rounding, unless they differ in some attribute
/// that can have no seam.
pub fn close_gaps(mesh: &Mesh) -> Result<Mesh, Error> {
    let topology = mesh.topology();
    let adjacency = topology.adjacency()?;
    let mut open = Vec::new();
    for (&corner, _) in
        adjacency.edges.iter().zip(&adjacency.kinds).filter(|(_, kind)| **kind == EdgeKind::Boundary)
    {
        open.extend(
            [corner as usize, topology.layout().next(corner as usize)].map(|end| topology.indices()[end]),
        );
    }
    open.sort_unstable();
    open.dedup();
    let [low, high] = mesh.bounds().unwrap_or_default().map(Vec3::from);
    let points: Vec<[f32; 3]> = open.iter().map(|&vertex| mesh.positions()[vertex as usize]).collect();
    let places = weld_positions(&points, ROUNDING * low.abs().max(high.abs()).max_element());

    let move_alike = crate::rig::move_alike(mesh, 0.0);
    let are_alike = |a: u32, b: u32| {
        let mut by_vertex = mesh.attributes().iter().filter(|(kind, _)| {
            kind.blend == Blend::AsPositions && !kind.role.is_of_rig() && *kind != Kind::colors()
        });
        by_vertex.all(|(_, values)| values.get(a) == values.get(b)) && move_alike(a, b)
    };
    let mut firsts = FxHashMap::default();
    let mut leaders = Vec::from_iter(0..topology.vertex_count() as u32);
    for (&vertex, place) in open.iter().zip(places) {
        let first = *firsts.entry(place).or_insert(vertex);
        if are_alike(first, vertex) {
            leaders[vertex as usize] = first;
        }
    }
    let mut remap = Vec::with_capacity(leaders.len());
    let mut count = 0;
    for (vertex, leader) in leaders.into_iter().enumerate() {
        let is_leader = leader as usize == vertex;
        remap.push(if is_leader { count } else { remap[leader as usize] });
        count += u32::from(is_leader);
    }
    if count as usize == remap.len() { Ok(mesh.clone()) } else { Ok(join_vertices(mesh, remap)?.mesh) }
}

/// Gives shells that touch at an edge, a face or a corner vertices of their own there. The old ones keep their numbers.
///
/// The faces round an edge part the space there into wedges, which are solid and empty in turn. The two faces of a solid
/// wedge belong together. Then each fan of faces that belong together gets a vertex.
pub fn part_shells(mesh: &Mesh) -> Result<Mesh, Error> {
    parted(mesh, |_| true)
}

/// Like [`part_shells`], and also cuts along every other edge that has not just two faces wound alike.
pub fn part_sheets(mesh: &Mesh) -> Result<Mesh, Error> {
    parted(mesh, |kind| kind == EdgeKind::Interior)
}

/// The faces at an edge that has no solid wedges belong together if its kind `holds`.
fn parted(mesh: &Mesh, holds: impl Fn(EdgeKind) -> bool) -> Result<Mesh, Error> {
    let topology = mesh.topology();
    let adjacency = topology.adjacency()?;
    let layout = topology.layout();
    let mut fans = Sets::new(topology.indices().len());
    let mut join = |a: usize, b: usize| {
        let ends = if topology.indices()[a] == topology.indices()[b] {
            [b, layout.next(b)]
        } else {
            [layout.next(b), b]
        };
        fans.join(a as u32, ends[0] as u32);
        fans.join(layout.next(a) as u32, ends[1] as u32);
    };
    for (edge, &corner) in adjacency.edges.iter().enumerate() {
        let corner = corner as usize;
        let is_crowded = adjacency.sides(edge).nth(2).is_some();
        match is_crowded.then(|| solid_wedges(mesh, adjacency, edge)).flatten() {
            Some(pairs) => pairs.into_iter().for_each(|[a, b]| join(a, b)),
            None if holds(adjacency.kinds[edge]) => {
                adjacency.sides(edge).skip(1).for_each(|other| join(corner, other))
            }
            None => {}
        }
    }

    let mut sources = Vec::from_iter(0..topology.vertex_count() as u32);
    let mut first_fans = vec![None; sources.len()];
    let mut other_fans = FxHashMap::default();
    let mut indices = topology.indices().to_vec();
    for (vertex, corner) in indices.iter_mut().zip(0..) {
        let fan = fans.leader(corner);
        if *first_fans[*vertex as usize].get_or_insert(fan) != fan {
            *vertex = *other_fans.entry(fan).or_insert_with(|| {
                sources.push(*vertex);
                sources.len() as u32 - 1
            });
        }
    }
    if other_fans.is_empty() {
        return Ok(mesh.clone());
    }
    let parted =
        mesh.with_other_vertices(&sources, indices, false)?.with_elements(mesh.elements().to_vec())?;
    let tagged = parted.topology().as_ref().clone().with_creases(topology.creases().to_vec())?;
    parted.with_topology(
        tagged
            .with_sharp_vertices(topology.sharp_vertices().to_vec())?
            .with_holes(topology.holes().to_vec())?,
    )
}

/// The pairs of sides that have solid between them. `None` if solid and empty do not take turns round the edge.
fn solid_wedges(mesh: &Mesh, adjacency: &Adjacency, edge: usize) -> Option<Vec<[usize; 2]>> {
    /// In radians. Each face is turned this far into its own solid, which puts faces that lie on each other in order.
    const NUDGE: f64 = 1e-4;
    let topology = mesh.topology();
    let layout = topology.layout();
    let point = |corner: usize| Vec3::from(mesh.positions()[topology.indices()[corner] as usize]).as_dvec3();
    let first = adjacency.edges[edge] as usize;
    let axis = (point(layout.next(first)) - point(first)).try_normalize()?;
    let (x, y) = axis.any_orthonormal_pair();
    let is_reversed = |side: usize| adjacency.spokes[side] % 2 == 1;
    // A side that runs along the axis has its normal towards greater angles, and so its solid towards lesser ones.
    let angle = |side: usize| {
        let sense = if is_reversed(side) { -1.0 } else { 1.0 };
        let normal: DVec3 =
            vector_area(mesh.positions(), topology.face(layout.face_of(side))).normalize_or_zero();
        let inward = normal.cross(axis * sense) - NUDGE * normal;
        inward.dot(y).atan2(inward.dot(x))
    };
    let mut sides: Vec<(f64, usize)> = adjacency.sides(edge).map(|side| (angle(side), side)).collect();
    sides.sort_by(|a, b| a.0.total_cmp(&b.0));
    if !is_reversed(sides[0].1) {
        sides.rotate_left(1);
    }
    let pair = |pair: &[(f64, usize)]| match *pair {
        [(_, from), (_, to)] if is_reversed(from) && !is_reversed(to) => Some([from, to]),
        _ => None,
    };
    sides.chunks(2).map(pair).collect()
}

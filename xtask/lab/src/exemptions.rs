//! Where OpenSubdiv's UVs and normals are no reference. Positions are compared everywhere.

use std::collections::HashSet;

use anyhow::Result;
use planish_cages::distance;
use planish_mesh::internal::{Adjacency, EdgeKind};
use planish_mesh::{Mesh, Topology, UvLinear};
use planish_subdiv::{Plan, Size};

/// Whether each face is within reach of a vertex round which two UV indices alternate. OpenSubdiv's result
/// there depends on the order of the faces, unless the mode pins such UVs in any case.
pub fn faces_near_alternating_uvs(cage: &Mesh) -> Result<Vec<bool>> {
    let (topology, adjacency) = (cage.topology(), cage.topology().adjacency()?);
    let can_slide = matches!(cage.rules().uv_linear, UvLinear::None | UvLinear::CornersOnly);
    let uvs = cage.uvs().map_or(topology.indices(), |uvs| uvs.indices(topology));
    let alternates = |vertex: usize| {
        let corners = adjacency.rings.at(vertex).iter().map(|&corner| corner as usize);
        let opens_fan =
            |&c: &usize| adjacency.across(c).is_none_or(|twin| uvs[topology.layout().next(twin)] != uvs[c]);
        let mut fans: Vec<u32> = corners.filter(opens_fan).map(|corner| uvs[corner]).collect();
        fans.sort_unstable();
        can_slide && fans.chunk_by(u32::eq).filter(|same| same.len() > 1).count() > 1
    };
    let near: HashSet<&u32> =
        topology.faces().filter(|face| face.iter().any(|&v| alternates(v as usize))).flatten().collect();
    Ok(topology.faces().map(|face| face.iter().any(|vertex| near.contains(vertex))).collect())
}

/// Whether a vertex's faces are one fan that is open, or else one of three or more that is closed.
fn single_fan_is_open(topology: &Topology, adjacency: &Adjacency, vertex: usize) -> Option<bool> {
    let ring = adjacency.rings.at(vertex).iter().map(|&corner| corner as usize);
    let kind = |corner| adjacency.kinds[adjacency.edge_of(corner)];
    let mut sides = ring.clone().flat_map(|corner| [corner, topology.layout().previous(corner)]);
    let opening = ring.clone().find(|&corner| kind(corner) == EdgeKind::Boundary);
    let first = opening.or(ring.clone().next())?;
    let turn =
        |&corner: &usize| adjacency.across(topology.layout().previous(corner)).filter(|&next| next != first);
    let is_fan = sides.all(|side| matches!(kind(side), EdgeKind::Interior | EdgeKind::Boundary))
        && std::iter::successors(Some(first), turn).count() == ring.len();
    (is_fan && (opening.is_some() || ring.len() > 2)).then_some(opening.is_some())
}

/// From tags, or from the boundary rule `none`.
pub fn has_holes(cage: &Mesh) -> Result<bool> {
    Ok(Plan::new(cage.topology(), &cage.rules(), 1)?.face_count() < Size::of(cage, 1)?.faces as usize)
}

/// The vertices of `theirs` whose limit normals mean something.
///
/// Tangents are degenerate where the normal is zero, or moves when the cage is `shaken` by a rounding error.
/// They mean nothing at a non-manifold vertex or an interior one of valence 2, and beside a hole they may be
/// those of the side that is left out.
pub fn vertices_with_sound_normals(cage: &Mesh, theirs: &Mesh, shaken: &Mesh) -> Result<Vec<usize>> {
    let Some((normals, shaken)) = theirs.normals().zip(shaken.normals()) else { return Ok(Vec::new()) };
    let (refined, cage_adjacency) = (theirs.topology().adjacency()?, cage.topology().adjacency()?);
    let has_holes = has_holes(cage)?;
    let is_sound = |&vertex: &usize| {
        let normal = normals.values()[vertex];
        // Refining can hide that a vertex of the cage is not manifold.
        (vertex >= cage.positions().len()
            || single_fan_is_open(cage.topology(), cage_adjacency, vertex).is_some())
            && single_fan_is_open(theirs.topology(), refined, vertex)
                .is_some_and(|is_open| !(is_open && has_holes))
            && normal != [0.0; 3]
            && distance(normal, shaken.values()[vertex]) < 1e-3
    };
    Ok((0..theirs.positions().len()).filter(is_sound).collect())
}

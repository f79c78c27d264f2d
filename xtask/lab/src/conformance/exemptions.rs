//! Where OpenSubdiv is no reference. The positions of uniform levels are compared everywhere.

use std::collections::HashSet;

use anyhow::Result;
use planish_cages::{distance, single_fan_is_open};
use planish_mesh::{CreaseMethod, INFINITELY_SHARP, Mesh, UvLinear};
use planish_subdiv::{Plan, Size};

/// Whether each face is within reach of a vertex round which two UV indices alternate. OpenSubdiv's result
/// there depends on the order of the faces, unless the mode pins such UVs in any case.
pub fn faces_near_alternating_uvs(cage: &Mesh) -> Result<Vec<bool>> {
    let topology = cage.topology();
    let adjacency = cage.topology().adjacency()?;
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

/// Whether each face has a vertex where a semi-sharp crease meets a seam, in a `corners-plus` mode. Refinement holds the
/// UVs on both sides of the seam until the crease fades, and `Bfr` does not always agree with it.
pub fn faces_with_held_uvs(cage: &Mesh) -> Result<Vec<bool>> {
    let topology = cage.topology();
    let adjacency = cage.topology().adjacency()?;
    let is_plus = matches!(cage.rules().uv_linear, UvLinear::CornersPlus1 | UvLinear::CornersPlus2);
    let uvs = cage.uvs().map_or(topology.indices(), |uvs| uvs.indices(topology));
    let is_on_seam = |&vertex: &u32| {
        adjacency
            .rings
            .at(vertex as usize)
            .windows(2)
            .any(|pair| uvs[pair[0] as usize] != uvs[pair[1] as usize])
    };
    let creases = topology.creases().iter().filter(|crease| is_plus && crease.sharpness < INFINITELY_SHARP);
    let held: HashSet<u32> = creases.flat_map(|crease| crease.vertices).filter(is_on_seam).collect();
    Ok(topology.faces().map(|face| face.iter().any(|vertex| held.contains(vertex))).collect())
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
    let refined = theirs.topology().adjacency()?;
    let cage_adjacency = cage.topology().adjacency()?;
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

/// Whether `Bfr` has the surface that OpenSubdiv's own refinement tends to, on each face, and whether it has the UVs.
///
/// It has rules of its own at a non-manifold vertex and at an interior one of valence 2. It also differs where
/// semi-sharp edges meet under Chaikin's rule, which reaches past the faces that it gathers, and in UV mode
/// `corners-plus2` where one meets an infinite crease. The surface's own tests hold all these to deep refinement.
pub fn faces_with_sound_patches(cage: &Mesh) -> Result<Vec<[bool; 2]>> {
    let topology = cage.topology();
    let adjacency = cage.topology().adjacency()?;
    let is_chaikin = cage.rules().crease_method == CreaseMethod::Chaikin;
    let is_plus2 = cage.rules().uv_linear == UvLinear::CornersPlus2;
    // At each vertex, the far ends of its semi-sharp creases, and then of its infinite ones.
    let mut ends = vec![[Vec::new(), Vec::new()]; cage.positions().len()];
    for crease in topology.creases() {
        let [a, b] = crease.vertices.map(|end| end as usize);
        let kind = usize::from(crease.sharpness >= INFINITELY_SHARP);
        ends[a][kind].push(b);
        ends[b][kind].push(a);
    }
    let has_surface = |&vertex: &u32| {
        let near = &ends[vertex as usize][0];
        let is_mixed = is_chaikin && (near.len() > 1 || near.iter().any(|&far| ends[far][0].len() > 1));
        !is_mixed && single_fan_is_open(topology, adjacency, vertex as usize).is_some()
    };
    let has_uvs = |&vertex: &u32| !is_plus2 || ends[vertex as usize].iter().any(Vec::is_empty);
    let faces = topology.faces().zip(faces_near_alternating_uvs(cage)?);
    Ok(faces
        .map(|(face, is_odd)| [face.iter().all(has_surface), !is_odd && face.iter().all(has_uvs)])
        .collect())
}

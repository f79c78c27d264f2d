//! Turns a cage's tags and topology into sharpness and holes, as OpenSubdiv does.

use planish_mesh::{Boundary, CreaseMethod, EdgeKind, INFINITELY_SHARP, Rules, Scheme, Topology};
use planish_parallel::{OutOfMemory, filled, zeroed};

use crate::rules::crease::Creases;
use crate::rules::sharpness::Sharpness;
use crate::topology::neighborhood::Neighborhood;
use crate::topology::net::Net;

/// The sharpness that tags give each edge.
pub(crate) fn tagged_edges(cage: &Topology, net: &Net) -> Result<Vec<f32>, OutOfMemory> {
    let mut edges = zeroed(net.edge_count())?;
    for (crease, edge) in cage.creases().iter().zip(cage.crease_edges(&net.adjacency)) {
        if let Some(edge) = edge {
            edges[edge] = crease.sharpness;
        }
    }
    Ok(edges)
}

/// The edges that a refined mesh must tag for as long as they stay sharp: tagged and non-manifold ones.
pub(crate) fn edges_to_tag(net: &Net, tagged: &[f32]) -> Vec<usize> {
    let is_kept = |(edge, (&kind, &tag)): (usize, (&EdgeKind, &f32))| match kind {
        EdgeKind::Interior => (tag > 0.0).then_some(edge),
        EdgeKind::Flipped | EdgeKind::Branching => Some(edge),
        EdgeKind::Boundary | EdgeKind::Degenerate => (tag == INFINITELY_SHARP).then_some(edge),
    };
    net.adjacency.kinds.iter().zip(tagged).enumerate().filter_map(is_kept).collect()
}

/// The sharpness that the topology forces on each vertex.
pub(crate) fn pinned_vertices(net: &Net, rules: &Rules) -> Result<Vec<f32>, OutOfMemory> {
    let pins_corners = rules.boundary == Boundary::EdgeAndCorner;
    filled(net.vertex_count(), |vertex| match Neighborhood::of(net, vertex) {
        Neighborhood::Knot => INFINITELY_SHARP,
        Neighborhood::Boundary if pins_corners && net.adjacency.rings.at(vertex).len() == 1 => {
            INFINITELY_SHARP
        }
        Neighborhood::Interior | Neighborhood::Boundary | Neighborhood::Spine => 0.0,
    })
}

/// The sharpness of every edge and vertex, from [`tagged_edges`] and [`pinned_vertices`].
pub(crate) fn sharpness(
    cage: &Topology,
    net: &Net,
    mut edges: Vec<f32>,
    mut vertices: Vec<f32>,
    rules: &Rules,
    levels: u32,
) -> Result<Sharpness, OutOfMemory> {
    for (sharpness, &kind) in edges.iter_mut().zip(&net.adjacency.kinds) {
        *sharpness = if kind == EdgeKind::Interior { *sharpness } else { INFINITELY_SHARP };
    }
    let creases = match rules.crease_method {
        CreaseMethod::Chaikin => Creases::chaikin(edges, net, levels)?,
        CreaseMethod::Uniform => Creases::uniform(edges),
    };
    let tags: Vec<_> =
        cage.sharp_vertices().iter().filter(|tag| vertices[tag.vertex as usize] == 0.0).collect();
    for tag in tags {
        vertices[tag.vertex as usize] = tag.sharpness;
    }
    Ok(Sharpness { creases, vertices, followers: Vec::new(), is_linear: false })
}

/// The faces that are not holes, in order.
pub(crate) fn visible_faces(cage: &Topology, net: &Net, tagged: &[f32], rules: &Rules) -> Vec<u32> {
    let mut is_hole = vec![false; net.face_count()];
    cage.holes().iter().for_each(|&face| is_hole[face as usize] = true);
    if rules.boundary == Boundary::None && rules.scheme != Scheme::Bilinear {
        let is_open =
            |&edge: &usize| net.adjacency.sides(edge).nth(1).is_none() && tagged[edge] < INFINITELY_SHARP;
        let mut rim = vec![false; net.vertex_count()];
        (0..net.edge_count()).filter(is_open).flat_map(|edge| net.ends(edge)).for_each(|end| rim[end] = true);
        for (face, vertices) in cage.faces().enumerate() {
            is_hole[face] |= vertices.iter().any(|&vertex| rim[vertex as usize]);
        }
    }
    let mut faces = Vec::from_iter(0..net.face_count() as u32);
    if is_hole.contains(&true) {
        faces.retain(|&face| !is_hole[face as usize]);
    }
    faces
}

//! Gives the refined points the limit surface's normals.
//!
//! Each side of a crease has its own normals, and each face at a corner has its own.

use planish_mesh::{Attribute, EdgeKind};
use planish_parallel::{OutOfMemory, fill, zeroed};

use crate::grid::indices::face_indices;
use crate::limit::project::Refined;
use crate::rules::limit;
use crate::topology::numbering::{Numbering, Shape};

/// The normals of the refined faces in `grids`.
pub(crate) fn limit_normals(refined: &Refined<3>, grids: &[u32]) -> Result<Attribute<3>, OutOfMemory> {
    let ruled = &refined.channel.grids;
    let depth = refined.channel.depth;
    let n = refined.numbering.n;
    let adjacency = &*ruled.net.adjacency;

    let mut fans = vec![None; ruled.net.vertex_count()];
    let stops = |corner, spoke| ruled.parts_normals(corner, spoke, depth);
    let (vertices, _) = ruled.net.number_fans(stops, |number, first, is_open| {
        fans.resize(fans.len().max(number + 1), None);
        fans[number] = Some((first, is_open));
    });
    let (spokes, sides) = ruled.net.number_sides(|edge| {
        ruled.creases.of(edge) > 0.0
            && adjacency.kinds[edge] != EdgeKind::Boundary
            && (1..n).any(|k| ruled.creases.passes_through(edge, depth, k))
    });

    let numbering =
        Numbering::new(refined.numbering.shape, depth, &vertices, &spokes, [fans.len(), sides.len()]);
    let mut normals = zeroed::<[f32; 3]>(numbering.point_count())?;
    let (skeleton, blocks) = normals.split_at_mut(numbering.first_block);
    let (at_vertices, on_runs) = skeleton.split_at_mut(numbering.first_run);
    fill(at_vertices, |fan| {
        fans[fan].map_or([0.0, 0.0, 1.0], |(first, is_open)| fan_normal(refined, first, is_open))
    });
    refined.fill_runs(on_runs, &sides, |corner, k, rows| {
        let along_edge = if adjacency.spokes[corner].is_multiple_of(2) { k } else { n - k };
        let is_sharp = ruled.creases.passes_through(adjacency.edge_of(corner), depth, along_edge);
        rows.point(refined.numbering.shape, k).normal(is_sharp)
    });
    refined.block_normals(blocks);
    Ok(if normals.len() == refined.points.len() {
        Attribute::per_vertex(normals)
    } else {
        Attribute::trusted(normals, face_indices(&numbering, grids)?)
    })
}

/// The normal of the faces that turn counter-clockwise from `first`.
fn fan_normal(refined: &Refined<3>, first: usize, is_open: bool) -> [f32; 3] {
    let ruled = &refined.channel.grids;
    let depth = refined.channel.depth;
    let corners = ruled.net.fan(first, |spoke| ruled.parts_normals(first, spoke, depth));
    let point = refined.at(first, 0, 0);
    let is_quad = refined.numbering.shape == Shape::Quad;
    // Each face's first edge, diagonal and last edge.
    let faces = corners.map(|corner| {
        let at = |i, j| refined.at(corner, i, j) - point;
        [at(1, 0), if is_quad { at(1, 1) } else { at(1, 0) + at(0, 1) }, at(0, 1)]
    });
    limit::fan_normal(refined.numbering.shape, faces, is_open)
}

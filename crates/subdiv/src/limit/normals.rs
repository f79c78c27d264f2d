//! Gives the refined points the limit surface's normals.
//!
//! Each side of a crease has its own normals, and each face at a corner has its own.

use planish_mesh::Attribute;
use planish_mesh::internal::{EdgeKind, OutOfMemory, fill, zeroed};

use crate::grid::indices::face_indices;
use crate::limit::project::Refined;
use crate::rules::limit;
use crate::topology::numbering::{Numbering, Shape};

/// The normals of the refined faces in `grids`.
pub(crate) fn limit_normals(refined: &Refined<3>, grids: &[u32]) -> Result<Attribute<3>, OutOfMemory> {
    let (ruled, depth, n) = (&refined.channel.grids, refined.channel.depth, refined.numbering.n);
    let adjacency = &*ruled.net.adjacency;

    // The first fan of each vertex and the first side of each edge keep its number, and the others follow.
    let (mut vertices, mut fans) = (ruled.net.indices.to_vec(), vec![None; ruled.net.vertex_count()]);
    ruled.net.each_fan(
        |corner, spoke| ruled.parts_normals(corner, spoke, depth),
        |first, is_open, corners| {
            let vertex = ruled.net.indices[first] as usize;
            let number = if fans[vertex].is_none() { vertex } else { fans.len() };
            fans.resize(fans.len().max(number + 1), None);
            fans[number] = Some((first, is_open));
            corners.iter().for_each(|&corner| vertices[corner] = number as u32);
        },
    );
    let (mut spokes, mut sides) = (adjacency.spokes.clone(), adjacency.edges.clone());
    for edge in (0..adjacency.edges.len()).filter(|&edge| adjacency.kinds[edge] != EdgeKind::Boundary) {
        if ruled.creases.of(edge) > 0.0 && (1..n).any(|k| ruled.creases.passes_through(edge, depth, k)) {
            for corner in adjacency.sides(edge).skip(1) {
                spokes[corner] = 2 * sides.len() as u32;
                sides.push(corner as u32);
            }
        }
    }

    let numbering =
        Numbering::new(refined.numbering.shape, depth, &vertices, &spokes, [fans.len(), sides.len()]);
    let mut normals = zeroed::<[f32; 3]>(numbering.point_count())?;
    let (skeleton, blocks) = normals.split_at_mut(numbering.first_block);
    let (at_vertices, on_runs) = skeleton.split_at_mut(numbering.first_run);
    fill(at_vertices, |fan| {
        fans[fan].map_or([0.0, 0.0, 1.0], |(first, is_open)| fan_normal(refined, first, is_open))
    });
    fill(on_runs, |slot| {
        let (corner, k) = (sides[slot / (n - 1)] as usize, slot % (n - 1) + 1);
        let along_edge = if adjacency.spokes[corner].is_multiple_of(2) { k } else { n - k };
        let is_sharp = ruled.creases.passes_through(adjacency.edge_of(corner), depth, along_edge);
        refined.on_side(corner, k).normal(is_sharp)
    });
    refined.fill_blocks(blocks, |regular| regular.normal(false));
    Ok(match normals.len() == refined.points.len() {
        true => Attribute::per_vertex(normals),
        false => Attribute::trusted(normals, face_indices(&numbering, grids)?),
    })
}

/// The normal of the faces that turn counter-clockwise from `first`.
fn fan_normal(refined: &Refined<3>, first: usize, is_open: bool) -> [f32; 3] {
    let (ruled, depth) = (&refined.channel.grids, refined.channel.depth);
    let corners = ruled.net.fan(first, |spoke| ruled.parts_normals(first, spoke, depth));
    let (point, is_quad) = (refined.at(first, 0, 0), refined.numbering.shape == Shape::Quad);
    // Each face's first edge, diagonal and last edge.
    let faces = corners.map(|corner| {
        let at = |i, j| refined.at(corner, i, j) - point;
        [at(1, 0), if is_quad { at(1, 1) } else { at(1, 0) + at(0, 1) }, at(0, 1)]
    });
    limit::fan_normal(refined.numbering.shape, faces, is_open)
}

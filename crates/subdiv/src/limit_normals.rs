//! Exact normals, from the tangents of the limit surface (Biermann, Levin and Zorin 2000).
//!
//! Each side of a crease has its own normals, and each face at a corner has its own.

use std::f32::consts::{PI, TAU};

use glam::{Vec3A, Vec4};
use planish_mesh::Attribute;
use planish_mesh::internal::{EdgeKind, OutOfMemory, fill, zeroed};

use crate::indices::face_indices;
use crate::limit::{Beside, Regular, Surface};
use crate::numbering::{Numbering, Shape};

/// The normals of the refined faces in `grids`.
pub(crate) fn limit_normals(surface: &Surface<3>, grids: &[u32]) -> Result<Attribute<3>, OutOfMemory> {
    let (stage, depth, n) = (&surface.channel.grids, surface.channel.depth, surface.numbering.n);
    let adjacency = &*stage.net.adjacency;

    // The first fan of each vertex and the first side of each edge keep its number, and the others follow.
    let (mut vertices, mut fans) = (stage.net.indices.to_vec(), vec![None; stage.net.vertex_count()]);
    let mut is_done = vec![false; vertices.len()];
    let opens_fan = |&corner: &usize| {
        adjacency.across(corner).is_none() || stops(surface, corner)(adjacency.spokes[corner])
    };
    for first in (0..vertices.len()).filter(opens_fan).chain(0..vertices.len()) {
        if !is_done[first] {
            let vertex = stage.net.indices[first] as usize;
            let number = if fans[vertex].is_none() { vertex } else { fans.len() };
            fans.resize(fans.len().max(number + 1), None);
            fans[number] = Some((first, opens_fan(&first)));
            for corner in stage.net.fan(first, stops(surface, first)) {
                (vertices[corner], is_done[corner]) = (number as u32, true);
            }
        }
    }
    let (mut spokes, mut sides) = (adjacency.spokes.clone(), adjacency.edges.clone());
    for edge in (0..adjacency.edges.len()).filter(|&edge| adjacency.kinds[edge] != EdgeKind::Boundary) {
        if stage.creases.of(edge) > 0.0 && (1..n).any(|k| stage.creases.passes_through(edge, depth, k)) {
            for corner in adjacency.sides(edge).skip(1) {
                spokes[corner] = 2 * sides.len() as u32;
                sides.push(corner as u32);
            }
        }
    }

    let numbering =
        Numbering::new(surface.numbering.shape, depth, &vertices, &spokes, [fans.len(), sides.len()]);
    let mut normals = zeroed::<[f32; 3]>(numbering.point_count())?;
    let (skeleton, blocks) = normals.split_at_mut(numbering.first_block);
    let (at_vertices, on_runs) = skeleton.split_at_mut(numbering.first_run);
    fill(at_vertices, |fan| {
        fans[fan].map_or([0.0, 0.0, 1.0], |(first, is_open)| fan_normal(surface, first, is_open))
    });
    fill(on_runs, |slot| {
        let (corner, k) = (sides[slot / (n - 1)] as usize, slot % (n - 1) + 1);
        let along_edge = if adjacency.spokes[corner].is_multiple_of(2) { k } else { n - k };
        let is_sharp = stage.creases.passes_through(adjacency.edge_of(corner), depth, along_edge);
        regular_normal(&surface.on_side(corner, k), is_sharp)
    });
    surface.fill_blocks(blocks, |regular| regular_normal(regular, false));
    Ok(match normals.len() == surface.points.len() {
        true => Attribute::per_vertex(normals),
        false => Attribute::trusted(normals, face_indices(&numbering, grids)?),
    })
}

/// Which spokes part the fans at a corner's vertex.
fn stops<'a>(surface: &'a Surface<3>, corner: usize) -> impl Fn(u32) -> bool + Clone + 'a {
    let stage = &surface.channel.grids;
    let mask = stage.masks.at(stage.net.indices[corner] as usize, surface.channel.depth);
    move |spoke| mask.corner > 0.0 || mask.crease > 0.0 && mask.spokes.contains(&spoke)
}

#[inline]
fn regular_normal(regular: &Regular, is_sharp: bool) -> [f32; 3] {
    let ([behind, ahead], [left, right]) = (regular.own, regular.beside);
    let (own_weight, crease_weight) = if regular.shape == Shape::Quad { (4.0, 1.0) } else { (2.0, 0.5) };
    let sum = |row: Beside| row[0] + row[1] * 4.0 + row[2];
    let tangents = match is_sharp {
        true => [ahead - behind, sum(left) - (behind + ahead) * crease_weight],
        false => {
            [(ahead - behind) * own_weight + left[2] - left[0] + right[2] - right[0], sum(left) - sum(right)]
        }
    };
    normal(tangents)
        .unwrap_or_else(|| mean_normal([[ahead, left[2]], [left[2], left[0]], [left[0], behind]].into_iter()))
}

/// The normal of the faces that turn counter-clockwise from `first`.
fn fan_normal(surface: &Surface<3>, first: usize, is_open: bool) -> [f32; 3] {
    let corners = surface.channel.grids.net.fan(first, stops(surface, first));
    let (point, is_quad) = (surface.at(first, 0, 0), surface.numbering.shape == Shape::Quad);
    // Each face's first edge, diagonal and last edge.
    let faces = corners.map(|corner| {
        let at = |i, j| surface.at(corner, i, j) - point;
        [at(1, 0), if is_quad { at(1, 1) } else { at(1, 0) + at(0, 1) }, at(0, 1)]
    });
    let tangents = if is_open {
        crease_tangents(faces.clone(), is_quad)
    } else {
        smooth_tangents(faces.clone(), is_quad)
    };
    let exact = normal(tangents).filter(|_| is_open || faces.clone().nth(2).is_some());
    exact.unwrap_or_else(|| mean_normal(faces.map(|[first, diagonal, last]| [diagonal, last - first])))
}

fn smooth_tangents(faces: impl Iterator<Item = [Vec4; 3]> + Clone, is_quad: bool) -> [Vec4; 2] {
    let angle = TAU / faces.clone().count() as f32;
    let eigenvalue = (5.0 + angle.cos() + (angle / 2.0).cos() * (2.0 * (9.0 + angle.cos())).sqrt()) / 16.0;
    let diagonal_weight = if is_quad { 0.25 / (4.0 * eigenvalue - 1.0) } else { 0.0 };
    faces.enumerate().fold([Vec4::ZERO; 2], |[u, v], (i, [edge, diagonal, _])| {
        let ((sin, cos), (next_sin, next_cos)) =
            ((i as f32 * angle).sin_cos(), ((i + 1) as f32 * angle).sin_cos());
        let diagonal = diagonal * diagonal_weight;
        [u + edge * cos + diagonal * (cos + next_cos), v + edge * sin + diagonal * (sin + next_sin)]
    })
}

/// Along the crease, and from it into the faces.
fn crease_tangents(faces: impl Iterator<Item = [Vec4; 3]> + Clone, is_quad: bool) -> [Vec4; 2] {
    let count = faces.clone().count();
    let angle = PI / count as f32;
    let (sin, cos) = angle.sin_cos();
    let [end_weight, edge_weight, diagonal_weight] = match (is_quad, count) {
        (_, 1) => [1.0, 0.0, 0.0],
        (true, _) => [-(1.0 + cos) / sin * (1.0 + 2.0 * cos), 4.0, 1.0],
        (false, 2) => [0.0, 1.0, 0.0],
        (false, 3) => [-0.5, 1.0 / sin, 0.0],
        (false, _) => [-sin, 2.0 - 2.0 * cos, 0.0],
    };
    let (mut ends, mut across) = ([Vec4::ZERO; 2], Vec4::ZERO);
    for (i, [first, diagonal, last]) in faces.enumerate() {
        let (sin, next_sin) = ((i as f32 * angle).sin(), ((i + 1) as f32 * angle).sin());
        across += first * (edge_weight * sin) + diagonal * (diagonal_weight * (sin + next_sin));
        ends = [if i == 0 { first } else { ends[0] }, last];
    }
    [ends[0] - ends[1], across + (ends[0] + ends[1]) * end_weight]
}

/// The unit cross product, unless the tangents are nearly parallel. Their lengths do not matter.
#[inline]
fn normal(tangents: [Vec4; 2]) -> Option<[f32; 3]> {
    let [u, v] = tangents.map(|tangent| Vec3A::from_vec4(tangent / tangent.abs().max_element()));
    let cross = u.cross(v);
    (cross.length_squared() > 1e-10).then(|| cross.normalize().into())
}

#[cold]
fn mean_normal(faces: impl Iterator<Item = [Vec4; 2]>) -> [f32; 3] {
    faces.filter_map(normal).map(Vec3A::from).sum::<Vec3A>().normalize_or(Vec3A::Z).into()
}

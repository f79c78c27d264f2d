//! Gives the refined points the limit surface's normals.
//!
//! Each side of a crease has its own normals, and each face at a corner has its own.

use planish_mesh::{Attribute, EdgeKind};
use planish_parallel::{OutOfMemory, fill, zeroed};

use crate::grid::indices::face_indices;
use crate::limit::project::{Refined, move_in_place};
use crate::plan::channel::Channel;
use crate::rules::limit;
use crate::topology::numbering::{Numbering, Shape};

/// The normals of the refined faces in `grids`.
pub(crate) fn limit_normals(refined: &Refined<3>, grids: &[u32]) -> Result<Attribute<3>, OutOfMemory> {
    let mut normals = Normals::of_skeleton(refined, grids)?;
    refined.block_normals(normals.blocks());
    Ok(normals.finished())
}

/// The same, and moves the points onto the limit surface. They must [be able to](super::project::can_move_in_place) stay where they are.
pub(crate) fn project_with_normals(
    channel: &Channel,
    points: &mut [[f32; 3]],
    grids: &[u32],
) -> Result<Attribute<3>, OutOfMemory> {
    let mut normals = Normals::of_skeleton(&Refined::new(channel, points), grids)?;
    move_in_place(channel, points, |skeleton, blocks| {
        skeleton.project_blocks_with_normals(blocks, normals.blocks())
    })?;
    Ok(normals.finished())
}

/// Normals of which those inside the grids may be missing.
struct Normals {
    values: Vec<[f32; 3]>,
    first_block: usize,
    /// Unless there is one for each point.
    indices: Option<Vec<u32>>,
}

impl Normals {
    fn blocks(&mut self) -> &mut [[f32; 3]] {
        &mut self.values[self.first_block..]
    }

    fn finished(self) -> Attribute<3> {
        match self.indices {
            Some(indices) => Attribute::trusted(self.values, indices),
            None => Attribute::per_vertex(self.values),
        }
    }

    /// With those of the vertices and the runs.
    fn of_skeleton(refined: &Refined<3>, grids: &[u32]) -> Result<Self, OutOfMemory> {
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
        let (at_vertices, on_runs) = normals[..numbering.first_block].split_at_mut(numbering.first_run);
        fill(at_vertices, |fan| {
            fans[fan].map_or([0.0, 0.0, 1.0], |(first, is_open)| fan_normal(refined, first, is_open))
        });
        refined.fill_runs(on_runs, &sides, |corner, k, rows| {
            let along_edge = if adjacency.spokes[corner].is_multiple_of(2) { k } else { n - k };
            let is_sharp = ruled.creases.passes_through(adjacency.edge_of(corner), depth, along_edge);
            rows.point(refined.numbering.shape, k).normal(is_sharp)
        });
        let indices =
            (normals.len() != refined.points.len()).then(|| face_indices(&numbering, grids)).transpose()?;
        Ok(Self { values: normals, first_block: numbering.first_block, indices })
    }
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

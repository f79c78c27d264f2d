//! As much of a uniform level as one picture can show, at a cost that follows the picture and not the level.
//!
//! A sketch's vertices are some of the level's own. Where its faces are large on screen, they are all there.

pub(crate) mod lines;

use std::ops::Range;

use glam::{Affine3A, Vec3, Vec3A, Vec4};
use planish_mesh::Mesh;
use planish_parallel::{join, pipeline};

use self::lines::{Line, add_lines};
use crate::surface::in_pool;
use crate::tessellate::face::Outlined;
use crate::tessellate::level::Level;
use crate::tessellate::sight::{CLOSEST_LINES, LINE_MARGIN, SLACK, Sight};
use crate::tessellate::stitch::Stitched;
use crate::tiling::tile::ONE;
use crate::{Error, LimitSurface};

/// How many faces one job takes.
const JOB: usize = 64;

/// What to draw of a level.
#[derive(Debug)]
pub struct Sketch {
    /// Triangles with normals, colours and labels, and with UVs if they were asked for.
    pub mesh: Mesh,
    /// The edges that can be told apart, face by face.
    pub lines: Vec<Line>,
    /// The lines of each of the mesh's parts.
    pub parts: Vec<Range<usize>>,
    /// How many faces the level has.
    pub faces: u64,
    /// Which views it will do for.
    pub scope: Scope,
}

/// The sight that a sketch was made for, and where its tiles are.
#[derive(Debug)]
pub struct Scope {
    /// That sight.
    pub sight: Sight,
    /// Whether some of the level's edges in view are faded or left out.
    pub hides_edges: bool,
    /// A ball round each tile, and the size of a pixel there.
    tiles: Vec<(Vec4, f32)>,
}

impl Scope {
    /// Whether the sketch is fine enough for another sight, and not far too fine.
    pub fn suits(&self, sight: &Sight) -> bool {
        let mut share = 0.0;
        let is_fine = self.tiles.iter().all(|&(ball, old)| {
            let (new, is_in_view) = sight.pixel(ball);
            share += (old / new).min(1.0);
            !is_in_view || new >= SLACK * old
        });
        self.sight.needs == sight.needs && is_fine && share >= 0.4 * self.tiles.len() as f32
    }
}

/// What some faces add to a sketch.
#[derive(Default)]
struct Traced {
    lines: Vec<Line>,
    /// How many of them each face has.
    counts: Vec<usize>,
    tiles: Vec<(Vec4, f32)>,
    hides_edges: bool,
}

/// Sketches a level, from the surface of its [`cage`](Level::cage), in at most about `max_memory` bytes.
pub fn sketch(surface: &LimitSurface, level: Level, sight: &Sight, max_memory: u64) -> Result<Sketch, Error> {
    in_pool(|| {
        let inner = Sight {
            view: sight.view * Affine3A::from_scale(Vec3::splat(surface.unit.recip())),
            coarsest: sight.coarsest * surface.unit,
            ..*sight
        };
        let stitched = surface.stitched_for(level, &inner, max_memory)?;
        let (mesh, traced) =
            join(|| stitched.assemble(surface, sight.needs.uvs), || trace(surface, &stitched, level, sight));
        let Traced { lines, counts, tiles, hides_edges } = traced?;
        let rules = surface.rules();
        let mut end = 0;
        let parts = surface.cage.parts().iter().map(|part| {
            let start = end;
            end += counts[part.faces.clone()].iter().sum::<usize>();
            start..end
        });
        let faces = (0..counts.len()).filter(|&face| !rules.is_hole[face]);
        let faces = faces
            .map(|face| rules.domain_count(face) as u64 * ((ONE / level.step(rules, face)) as u64).pow(2));
        let scope = Scope { sight: *sight, hides_edges, tiles };
        Ok(Sketch { mesh: mesh?, lines, parts: parts.collect(), faces: faces.sum(), scope })
    })
}

fn trace(surface: &LimitSurface, stitched: &Stitched, level: Level, sight: &Sight) -> Result<Traced, Error> {
    let rules = surface.rules();
    let scale = surface.unit.recip();
    let mut all = Traced::default();
    let trace = |first: usize, traced: &mut Traced| {
        for (face, mesh) in stitched.faces.iter().enumerate().skip(first).take(JOB) {
            let before = traced.lines.len();
            for outlined @ Outlined { tile, stops, starts } in mesh.outlines() {
                let corners = starts.map(|start| mesh.points[stops[start].point as usize][0] * scale);
                let centre = corners.iter().sum::<Vec3A>() / 4.0;
                let ball =
                    centre.extend(corners.iter().map(|corner| corner.distance(centre)).fold(0.0, f32::max));
                let (pixel, is_in_view) = sight.pixel(ball);
                traced.tiles.push((ball, pixel));
                let closest =
                    if sight.needs.edges { LINE_MARGIN * CLOSEST_LINES * pixel } else { f32::INFINITY };
                add_lines(rules, level.number, (face, mesh), &outlined, [scale, closest], &mut traced.lines);
                let finest = |axis: usize, far: Vec3A| {
                    corners[0].distance(far) * level.step(rules, face) as f32 / tile.size[axis].abs() as f32
                };
                let finest = finest(0, corners[1]).min(finest(1, corners[rules.shape.sides() - 1]));
                traced.hides_edges |= sight.needs.edges && is_in_view && finest < 1.5 * CLOSEST_LINES * pixel;
            }
            traced.counts.push(traced.lines.len() - before);
        }
    };
    pipeline((0..stitched.faces.len()).step_by(JOB), trace, |traced| {
        all.lines.append(&mut traced.lines);
        all.counts.append(&mut traced.counts);
        all.tiles.append(&mut traced.tiles);
        all.hides_edges |= traced.hides_edges;
        Ok::<_, Error>(())
    })?;
    Ok(all)
}

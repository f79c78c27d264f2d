//! The edges of a level that a picture can tell apart. They are sides of tiles, so they lie on the triangles.

use glam::{IVec2, Vec3A};
use planish_mesh::EdgeKind;
use planish_subdiv::{Endless, Shape};

use crate::tessellate::face::{Domains, FaceMesh, Outlined};
use crate::tiling::tile::ONE;

/// A piece of a level's edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    /// Its two points.
    pub ends: [[f32; 3]; 2],
    /// The normal at each.
    pub normals: [[f32; 3]; 2],
    /// What it is part of.
    pub course: Course,
}

/// Where a line runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Course {
    /// Inside a face of the cage, this far from the next edge of the first level that has it.
    Inside(f32),
    /// Along an edge of the cage, which has this sharpness at the level.
    Cage(f32),
    /// Along the edge of the surface.
    Boundary,
}

/// Adds a tile's share of the lines. `scale` gives the cage's own unit, and `closest` is the least spacing to keep.
pub(super) fn add_lines(
    rules: &Endless,
    level: u32,
    (face, mesh): (usize, &FaceMesh),
    Outlined { tile, stops, starts }: &Outlined,
    [scale, closest]: [f32; 2],
    lines: &mut Vec<Line>,
) {
    let net = rules.net();
    let sides = rules.shape.sides();
    let domains = Domains::of(rules, face);
    let corner = |k: usize| mesh.points[stops[starts[k % sides]].point as usize][0] * scale;
    let area = (corner(2) - corner(0)).cross(corner(sides - 1) - corner(1)).length()
        * if sides == 4 { 0.5 } else { 1.0 };
    for (side, border) in tile.borders(rules.shape).into_iter().enumerate().take(sides) {
        let course = match domains.border_of(tile, side, border) {
            Some((face_side, way)) => {
                let corner = net.faces.start(face) + face_side;
                let edge = net.adjacency.edge_of(corner);
                let spoke = net.adjacency.spokes[corner];
                let mut seen =
                    net.adjacency.sides(edge).filter(|&side| !rules.is_hole[net.faces.face_of(side)]);
                let way = if spoke.is_multiple_of(2) { way } else { ONE - 1 - way };
                let level = level.min(rules.levels);
                if seen.next() != Some(corner) {
                    continue;
                } else if seen.next().is_none() {
                    Course::Boundary
                } else if net.adjacency.kinds[edge] == EdgeKind::Interior {
                    Course::Cage(rules.ruled.creases.at(edge, level, (way as usize) << level >> ONE.ilog2()))
                } else {
                    Course::Cage(0.0)
                }
            }
            None => {
                let IVec2 { x, y } = tile.origin;
                // Where the side is, and the tile's size, both across the side. The tile beyond has the other sides.
                let (place, size) = match (rules.shape, side) {
                    (Shape::Triangle, _) if tile.size.x < 0 => continue,
                    (Shape::Triangle, _) => ([y, x + y + tile.size.x, x][side], tile.size.x),
                    (Shape::Quad, 0) => (y, tile.size.y),
                    (Shape::Quad, 3) => (x, tile.size.x),
                    (Shape::Quad, 1) if border != 0 => (ONE, tile.size.x),
                    (Shape::Quad, _) => continue,
                };
                let width = area / corner(side).distance(corner(side + 1)).max(f32::MIN_POSITIVE);
                let spacing = width * ((1 << place.trailing_zeros()) as f32 / size as f32);
                if spacing < closest {
                    continue;
                }
                Course::Inside(spacing)
            }
        };
        let end = if side + 1 == sides { stops.len() } else { starts[side + 1] };
        lines.extend((starts[side]..end).map(|stop| {
            let points: [[Vec3A; 2]; 2] =
                [stop, (stop + 1) % stops.len()].map(|stop| mesh.points[stops[stop].point as usize]);
            Line {
                ends: points.map(|point| (point[0] * scale).into()),
                normals: points.map(|point| point[1].into()),
                course,
            }
        }));
    }
}

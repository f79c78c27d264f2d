//! Estimates the shape's normal at each corner.
//!
//! The corners round a vertex, from one hard edge to the next, are a *fan*, and share a normal. A facet's part of a fan
//! is a *wedge*. Weighing each wedge by its sine over the lengths of its two sides is exact on a sphere (Max 1999), and
//! with diagonals left out on a cylinder, a cone and a torus too. Where a flat face runs into a fillet, the normal is
//! the flat face's alone.

use glam::{DVec3, Vec3};

use crate::edges::{Edges, Kind};
use crate::facets::Facets;
use crate::net::{Net, next, previous};

/// The corners of a fan in order. Each one's side ahead is the side behind the next.
fn fan(net: &Net, edges: &Edges, facets: &Facets, corner: usize, corners: &mut Vec<usize>) -> bool {
    let turned = |side: usize| net.across(side).filter(|_| edges.kinds[side] != Kind::Hard);
    let mut first = corner;
    let mut is_closed = false;
    while !is_closed && let Some(before) = turned(previous(first)) {
        first = before;
        is_closed = first == corner;
    }
    corners.clear();
    corners.extend(std::iter::successors(Some(first), |&corner| {
        turned(corner).map(next).filter(|&after| after != first)
    }));
    if is_closed {
        // So that no wedge is cut in two.
        let start = corners.iter().position(|&corner| !facets.is_inside(net, previous(corner)));
        corners.rotate_left(start.unwrap_or(0));
    }
    is_closed
}

fn normal_of_fan(net: &Net, edges: &Edges, facets: &Facets, corners: &[usize]) -> DVec3 {
    let mut of_all = DVec3::ZERO;
    let mut of_leaders = DVec3::ZERO;
    for wedge in corners.chunk_by(|&a, &b| facets.number(a) == facets.number(b)) {
        let sides = [previous(wedge[0]), wedge[wedge.len() - 1]];
        let behind = -net.side(sides[0]);
        let ahead = net.side(sides[1]);
        let normal = facets.at(wedge[0]).normal;
        let lengths = behind.length() * ahead.length();
        // A wedge that is wider than a right angle counts no less for that.
        let sine = if ahead.dot(behind) < 0.0 && wedge.len() > 1 {
            1.0
        } else {
            ahead.cross(behind).length() / lengths
        };
        let weighted = if lengths > 0.0 { normal * sine / lengths } else { DVec3::ZERO };
        let gives_way = |side: usize| {
            edges.kinds[side] == Kind::Smooth
                && net.across(side).is_some_and(|twin| edges.kinds[twin] == Kind::Straight)
        };
        of_all += weighted;
        let runs_straight = |side: usize| edges.kinds[side] == Kind::Straight;
        if sides.into_iter().any(runs_straight) && !sides.into_iter().any(gives_way) {
            of_leaders += weighted;
        }
    }
    of_leaders.try_normalize().or(of_all.try_normalize()).unwrap_or(facets.at(corners[0]).normal)
}

/// A fan that ends at hard edges sees only one side of its vertex, and its normal leans that way. But an arc meets its
/// chord at one angle at both ends, so the normals of the whole fans beside it, mirrored, are better.
fn mirrored_neighbours(
    net: &Net,
    edges: &Edges,
    facets: &Facets,
    corners: &[usize],
    normals: &[Vec3],
    is_whole: &[bool],
) -> Option<DVec3> {
    let mut sum = DVec3::ZERO;
    for &corner in &corners[..corners.len() - 1] {
        let is_plain = net.adjacency.sides(net.edge(corner)).all(|side| edges.kinds[side] == Kind::Smooth);
        if !is_plain {
            return None;
        } else if is_whole[next(corner)] && !facets.is_inside(net, corner) {
            let far = normals[next(corner)].as_dvec3();
            sum += far.reflect(net.side(corner).normalize_or_zero());
        }
    }
    sum.try_normalize().filter(|normal| normal.dot(normals[corners[0]].as_dvec3()) > 0.9)
}

/// One for each corner.
pub(crate) fn estimate(net: &Net, edges: &Edges, facets: &Facets) -> Vec<Vec3> {
    let count = 3 * net.face_count();
    let mut normals = vec![Vec3::ZERO; count];
    let mut is_done = vec![false; count];
    let mut is_whole = vec![false; count];
    let mut open = Vec::new();
    let mut corners = Vec::new();
    for start in 0..count {
        if is_done[start] {
            continue;
        }
        let is_closed = fan(net, edges, facets, start, &mut corners);
        let normal = normal_of_fan(net, edges, facets, &corners).as_vec3();
        for &corner in &corners {
            normals[corner] = normal;
            is_done[corner] = true;
            is_whole[corner] = is_closed;
        }
        if !is_closed {
            open.push(start);
        }
    }
    for start in open {
        fan(net, edges, facets, start, &mut corners);
        if let Some(normal) = mirrored_neighbours(net, edges, facets, &corners, &normals, &is_whole) {
            for &corner in &corners {
                normals[corner] = normal.as_vec3();
            }
        }
    }
    normals
}

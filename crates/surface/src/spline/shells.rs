//! Joins sheets at shared edges and vertices.

use glam::DVec3;
use planish_mesh::{EdgeKind, Sets};
use planish_subdiv::Endless;
use rustc_hash::{FxHashMap, FxHashSet};

use super::basis::Sheet;
use super::layout::{Rectangle, Segment};
use super::{Edge, Face, Shell};

/// For each face, a number that it shares with all that it reaches across ordinary edges.
pub(super) fn shell_numbers(rules: &Endless) -> Vec<u32> {
    let net = rules.net();
    let mut sets = Sets::new(net.face_count());
    for &corner in &net.adjacency.edges {
        let Some(twin) = net.adjacency.across(corner as usize) else { continue };
        let [a, b] = [corner as usize, twin].map(|side| net.faces.face_of(side));
        if !rules.is_hole[a] && !rules.is_hole[b] {
            sets.join(a as u32, b as u32);
        }
    }
    (0..net.face_count() as u32).map(|face| sets.leader(face)).collect()
}

/// The edges at which some shell has more than one face on a side, or a face meets itself.
pub(super) fn tangled_edges(rules: &Endless, shells: &[u32]) -> Vec<usize> {
    let net = rules.net();
    let is_visible = |&side: &usize| !rules.is_hole[net.faces.face_of(side)];
    let is_tangled = |edge: usize| match net.adjacency.kinds[edge] {
        EdgeKind::Interior | EdgeKind::Boundary => false,
        EdgeKind::Degenerate => net.adjacency.sides(edge).any(|side| is_visible(&side)),
        EdgeKind::Flipped | EdgeKind::Branching => {
            let mut seen = FxHashSet::default();
            let mut sides = net.adjacency.sides(edge).filter(is_visible);
            sides.any(|side| !seen.insert((shells[net.faces.face_of(side)], net.adjacency.spokes[side])))
        }
    };
    let mut edges: Vec<usize> = (0..net.edge_count()).filter(|&edge| is_tangled(edge)).collect();
    for face in (0..net.face_count()).filter(|&face| !rules.is_hole[face]) {
        let mut seen = FxHashSet::default();
        let repeat = net.faces.corners(face).find(|&corner| !seen.insert(net.indices[corner]));
        edges.extend(repeat.map(|corner| net.adjacency.edge_of(corner)));
    }
    edges.sort_unstable();
    edges.dedup();
    edges
}

/// An edge runs from one face's corner to the next, so a long side has several.
pub(super) fn shell(rules: &Endless, pieces: Vec<(&Rectangle, Sheet)>) -> Shell {
    let outlines: Vec<Vec<Segment>> = pieces.iter().map(|(rectangle, _)| rectangle.outline(rules)).collect();
    let mut vertices: Vec<DVec3> = Vec::new();
    let mut vertex_at = FxHashMap::default();
    for ((_, sheet), outline) in pieces.iter().zip(&outlines) {
        let width = sheet.knots[0].point_count();
        let corners = [0, width - 1, sheet.points.len() - 1, sheet.points.len() - width];
        for (side, corner) in outline.chunk_by(|a, b| a.side == b.side).zip(corners) {
            vertex_at.entry(side[0].node).or_insert_with(|| {
                vertices.push(sheet.points[corner]);
                vertices.len() - 1
            });
        }
    }

    let mut edges: Vec<Edge> = Vec::new();
    let mut edge_at = FxHashMap::default();
    let mut faces = Vec::new();
    for ((rectangle, sheet), segments) in pieces.into_iter().zip(&outlines) {
        let sides = [0, 1, 2, 3].map(|side| sheet.side(side));
        let runs: Vec<&[Segment]> =
            segments.chunk_by(|_, next| !vertex_at.contains_key(&next.node)).collect();
        let mut outline = Vec::new();
        for (number, run) in runs.iter().enumerate() {
            let [first, last] = [run[0], run[run.len() - 1]];
            let [from, to] =
                [first.node, runs[(number + 1) % runs.len()][0].node].map(|node| vertex_at[&node]);
            let edge = *edge_at.entry(first.number.min(last.number)).or_insert_with(|| {
                let mut range = [first.range[0], last.range[1]];
                let mut ends = [from, to];
                if range[0] > range[1] {
                    range.reverse();
                    ends.reverse();
                }
                let mut curve = sides[first.side].part(range);
                let last_point = curve.points.len() - 1;
                curve.points[0] = vertices[ends[0]];
                curve.points[last_point] = vertices[ends[1]];
                edges.push(Edge { curve, ends });
                edges.len() - 1
            });
            outline.push((edge, edges[edge].ends[0] == from));
        }
        faces.push(Face { sheet, outline, cage_face: rules.net().faces.face_of(rectangle.views[0].domain) });
    }
    let is_closed = faces.iter().map(|face| face.outline.len()).sum::<usize>() == 2 * edges.len();
    Shell { vertices, edges, faces, is_closed }
}

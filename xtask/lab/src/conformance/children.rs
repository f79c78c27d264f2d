//! Matches OpenSubdiv's refined corners to ours by formula, so that no comparison depends on finding a nearest point.
//!
//! OpenSubdiv orders a face's descendants as a tree, and we order them in rows.

use planish_mesh::{Mesh, Scheme};
use planish_subdiv::Plan;

type Point = [usize; 2];

/// Our corner for each of OpenSubdiv's.
pub fn corner_map(cage: &Mesh, plan: &Plan) -> Vec<usize> {
    let is_loop = cage.rules().scheme == Scheme::Loop;
    let is_opened = !is_loop && cage.topology().faces().any(|face| face.len() != 4);
    let n = 1 << (plan.level() - u32::from(is_opened));
    let mut map = Vec::new();
    let mut turn = 0;
    for first in (0..plan.face_count()).step_by(n * n) {
        if is_loop {
            triangles([[0, 0], [n, 0], [0, n]], n, &mut |corner| map.push(3 * first + corner));
            continue;
        }
        let face = plan.cage_face(first);
        turn = if first > 0 && face == plan.cage_face(first - 1) { turn + 1 } else { 0 };
        // OpenSubdiv keeps a quad's children turned as the quad is, and we start each at the cage's vertex.
        let mut corners = [[0, 0], [n, 0], [n, n], [0, n]];
        if face.is_some_and(|face| cage.topology().face(face).len() == 4) {
            corners.rotate_right(turn);
        }
        quads(corners, n, &mut |corner| map.push(4 * first + corner));
    }
    map
}

fn middle(a: Point, b: Point) -> Point {
    [a[0].midpoint(b[0]), a[1].midpoint(b[1])]
}

fn lowest(corners: &[Point]) -> Point {
    [0, 1].map(|axis| corners.iter().map(|corner| corner[axis]).min().unwrap_or(0))
}

fn is_smallest(corners: &[Point]) -> bool {
    corners.iter().all(|corner| corner[0] <= lowest(corners)[0] + 1)
}

fn quads(corners: [Point; 4], n: usize, emit: &mut impl FnMut(usize)) {
    let [i, j] = lowest(&corners);
    if is_smallest(&corners) {
        return corners.iter().for_each(|&[x, y]| emit(4 * (j * n + i) + [[0, 1], [3, 2]][y - j][x - i]));
    }
    corners.iter().for_each(|&corner| quads(corners.map(|other| middle(corner, other)), n, emit));
}

fn triangles(corners: [Point; 3], n: usize, emit: &mut impl FnMut(usize)) {
    let [i, j] = lowest(&corners);
    if is_smallest(&corners) {
        let is_inverted = corners.contains(&[i + 1, j + 1]);
        let face = j * (2 * n - j) + 2 * i + usize::from(is_inverted);
        let slots = if is_inverted { [[0, 0], [2, 1]] } else { [[0, 1], [2, 0]] };
        return corners.iter().for_each(|&[x, y]| emit(3 * face + slots[y - j][x - i]));
    }
    corners.iter().for_each(|&corner| triangles(corners.map(|other| middle(corner, other)), n, emit));
    triangles([1, 2, 0].map(|side| middle(corners[side], corners[(side + 1) % 3])), n, emit);
}

//! Finds which faces a step of subdivision would have made a mesh's faces from.
//!
//! A step leaves three kinds of vertex: old ones, the middles of old edges, and under Catmull-Clark the centres of old faces.
//! Saying which corner of one face is old decides that for its neighbours, and so for all. There are four ways to start.
//!
//! ```text
//!   V---E---V          V
//!   |   |   |         / \
//!   E---F---E        E---E
//!   |   |   |       / \ / \
//!   V---E---V      V---E---V
//! ```

use std::sync::Arc;

use planish_mesh::{Adjacency, EdgeKind, Faces, NO_INDEX, Topology};
use planish_subdiv::Shape;

use crate::Error;

/// For a triangle that has no old vertex.
const MIDDLE: u8 = 3;
const UNSET: u8 = u8::MAX;

/// Coarse faces, and how the fine ones lie in them.
pub(super) struct Split {
    pub coarse: Arc<Topology>,
    /// For each coarse corner, the fine corner that is at its vertex and in its face.
    pub children: Vec<u32>,
    /// The fine vertex of each coarse vertex, then of each edge, and then for quads of each face.
    pub points: Vec<u32>,
}

/// For each face of a connected mesh, which of its corners is old, given that of the first. `None` if that contradicts itself.
fn old_corners(shape: Shape, adjacency: &Adjacency, first: u8) -> Option<Vec<u8>> {
    let sides = shape.sides();
    let mut old = vec![UNSET; adjacency.twins.len() / sides];
    let mut queue = Vec::with_capacity(old.len());
    old[0] = first;
    queue.push(0u32);
    let mut done = 0;
    while let Some(&face) = queue.get(done) {
        let face = face as usize;
        done += 1;
        for side in 0..sides {
            // How far round the face this side starts from the old corner.
            let turn = (side + sides - usize::from(old[face]) % sides) % sides;
            let is_in_middle = shape == Shape::Triangle && old[face] == MIDDLE;
            let is_inner = is_in_middle || turn != 0 && turn != sides - 1;
            let Some(twin) = adjacency.across(sides * face + side) else {
                if is_inner { return None } else { continue }
            };
            let wanted = match shape {
                Shape::Triangle if is_in_middle => (twin + 2) % 3,
                Shape::Triangle if is_inner => MIDDLE.into(),
                // Each face is the mirror image of its neighbour.
                Shape::Triangle | Shape::Quad => (twin + 1 + turn) % sides,
            } as u8;
            match old[twin / sides] {
                UNSET => {
                    old[twin / sides] = wanted;
                    queue.push((twin / sides) as u32);
                }
                known if known != wanted => return None,
                _ => {}
            }
        }
    }
    (done == old.len()).then_some(old)
}

/// The fine corners at the old vertices of each coarse face, and how many each has.
fn coarse_faces(shape: Shape, fine: &Topology, adjacency: &Adjacency, old: &[u8]) -> (Vec<u32>, Vec<u32>) {
    let mut children = Vec::new();
    let mut sizes = Vec::new();
    let mut is_done = vec![false; old.len()];
    for (face, &turn) in old.iter().enumerate() {
        let start = children.len();
        if shape == Shape::Triangle && turn == MIDDLE {
            children.extend(
                (0..3).map(|side| fine.layout().previous(adjacency.twins[3 * face + side] as usize) as u32),
            );
        }
        let mut corner = 4 * face + usize::from(turn);
        while shape == Shape::Quad && !std::mem::replace(&mut is_done[corner / 4], true) {
            children.push(corner as u32);
            corner = adjacency.twins[Faces::Quads.next(corner)] as usize ^ 2;
        }
        sizes.extend((children.len() > start).then_some((children.len() - start) as u32));
    }
    (children, sizes)
}

fn split(shape: Shape, fine: &Topology, adjacency: &Adjacency, old: &[u8]) -> Result<Option<Split>, Error> {
    let (children, sizes) = coarse_faces(shape, fine, adjacency, old);
    if sizes.is_empty() || sizes.iter().any(|&size| size < 3) {
        return Ok(None);
    }
    let mut numbers = vec![NO_INDEX; fine.vertex_count()];
    let mut points = Vec::with_capacity(fine.vertex_count());
    let mut number = |&child: &u32| {
        let vertex = fine.indices()[child as usize];
        if numbers[vertex as usize] == NO_INDEX {
            numbers[vertex as usize] = points.len() as u32;
            points.push(vertex);
        }
        numbers[vertex as usize]
    };
    let indices = children.iter().map(&mut number).collect();
    let coarse = Topology::new(points.len(), indices, &sizes)?;

    // Edges that are found afresh must be those that were split. They are not where two of them join the same vertices.
    let edges = coarse.adjacency()?;
    let middle = |corner: u32| fine.indices()[fine.layout().next(children[corner as usize] as usize)];
    let is_sound = edges.kinds.iter().all(|kind| matches!(kind, EdgeKind::Interior | EdgeKind::Boundary))
        && edges.edges.iter().all(|&corner| middle(corner) == middle(edges.twins[corner as usize]));
    points.extend(edges.edges.iter().map(|&corner| middle(corner)));
    if shape == Shape::Quad {
        points.extend(
            (0..sizes.len()).map(|face| fine.indices()[children[coarse.layout().start(face)] as usize ^ 2]),
        );
    }
    let mut is_used = vec![false; fine.vertex_count()];
    let has_each_once = points.len() == is_used.len()
        && points.iter().all(|&point| !std::mem::replace(&mut is_used[point as usize], true));

    Ok((is_sound && has_each_once).then(|| Split { coarse: coarse.into(), children, points }))
}

/// Each way in which a connected mesh could have been made by one step.
pub(super) fn splits(shape: Shape, fine: &Topology) -> Result<Vec<Split>, Error> {
    if fine.face_count() == 0 || fine.faces().any(|face| face.len() != shape.sides()) {
        return Ok(Vec::new());
    }
    let adjacency = fine.adjacency()?;
    let found = planish_parallel::stage(fine.face_count(), || {
        planish_parallel::gathered(0..4, |first, found| {
            found.extend(
                old_corners(shape, adjacency, first)
                    .and_then(|old| split(shape, fine, adjacency, &old).transpose()),
            );
        })
    });
    found.into_iter().collect()
}

/// For each corner of a connected mesh, the same corner of another with the same faces in any order. `seed` is that of the first.
pub(super) fn same_corners(mesh: &Topology, other: &Topology, seed: u32) -> Result<Vec<u32>, Error> {
    let [edges, other_edges] = [mesh.adjacency()?, other.adjacency()?];
    let mut same = vec![NO_INDEX; mesh.indices().len()];
    let mut stack = vec![[0, seed as usize]];
    while let Some([mut corner, mut twin]) = stack.pop() {
        while same[corner] == NO_INDEX {
            same[corner] = twin as u32;
            if same[edges.twins[corner] as usize] == NO_INDEX {
                stack.push([edges.twins[corner] as usize, other_edges.twins[twin] as usize]);
            }
            corner = mesh.layout().next(corner);
            twin = other.layout().next(twin);
        }
    }
    Ok(same)
}

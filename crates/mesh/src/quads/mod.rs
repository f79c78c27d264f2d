//! Finds the quads that a mesh's triangles were cut from.

mod matching;

use std::collections::HashSet;
use std::f32::consts::FRAC_PI_2;

use glam::Vec3A;

use self::matching::{Link, matching};
use crate::adjacency::Adjacency;
use crate::rebuild::NewFaces;
use crate::{Error, Mesh};
use planish_parallel::filled;

/// What a rectangle is worth. Each radian by which a corner is off takes one from that, and each of fold two.
const WORTH: f32 = 9.0;
/// A pair that costs less than this looks like a quad to anyone.
const PLAIN: f32 = 1.6;

/// The pairs of triangles that may be joined.
struct Pairs<'a> {
    mesh: &'a Mesh,
    adjacency: &'a Adjacency,
    is_creased: HashSet<usize>,
}

impl<'a> Pairs<'a> {
    fn new(mesh: &'a Mesh) -> Result<Self, Error> {
        let topology = mesh.topology();
        let adjacency = mesh.topology().adjacency()?;
        let creases = topology.crease_edges(adjacency).into_iter().zip(topology.creases());
        let is_creased = creases.filter(|tag| tag.1.sharpness > 0.0).filter_map(|tag| tag.0).collect();
        Ok(Self { mesh, adjacency, is_creased })
    }

    /// The corners of the quad that has a side for its diagonal, from that side's start.
    fn quad(&self, corner: usize) -> [usize; 4] {
        let faces = self.mesh.topology().layout();
        let twin = self.adjacency.twins[corner] as usize;
        [corner, faces.previous(twin), faces.next(corner), faces.previous(corner)]
    }

    /// How far from a flat rectangle the quad across a side is, if there may be one.
    fn cost(&self, corner: usize) -> Option<f32> {
        let mesh = self.mesh;
        let topology = self.mesh.topology();
        let faces = self.mesh.topology().layout();
        let twin = self.adjacency.across(corner)?;
        let pair = [corner, twin].map(|corner| faces.face_of(corner));
        let labels = pair
            .map(|face| &mesh.parts()[mesh.parts().partition_point(|part| part.faces.end <= face)].labels);
        let is_free = |&face: &usize| {
            topology.face(face).len() == 3 && topology.holes().binary_search(&(face as u32)).is_err()
        };
        let is_seam = mesh
            .attributes()
            .iter()
            .filter(|(kind, _)| matches!(kind.blend, crate::Blend::AsUvs | crate::Blend::Inherited))
            .any(|(_, values)| {
                let at = |corner: usize| values.get(values.indices(topology)[corner]);
                at(corner) != at(faces.next(twin)) || at(twin) != at(faces.next(corner))
            });
        let vertices = self.quad(corner).map(|corner| topology.indices()[corner]);
        if !pair.iter().all(is_free)
            || labels[0] != labels[1]
            || is_seam
            || vertices[1] == vertices[3]
            || self.is_creased.contains(&self.adjacency.edge_of(corner))
        {
            return None;
        }
        let points = vertices.map(|vertex| Vec3A::from(mesh.positions()[vertex as usize]));
        let [a, b, c, d] = [0, 1, 2, 3].map(|k| (points[(k + 1) % 4] - points[k]).normalize_or_zero());
        let diagonal = (points[2] - points[0]).normalize_or_zero();
        let angle = |p: Vec3A, q: Vec3A| p.dot(q).clamp(-1.0, 1.0).acos();
        // Adding the two halves of a corner lets it pass a straight angle.
        let corners = [
            angle(a, diagonal) + angle(diagonal, -d),
            angle(-a, b),
            angle(b, diagonal) + angle(diagonal, -c),
            angle(-c, d),
        ];
        let fold =
            a.cross(b).try_normalize().zip(c.cross(d).try_normalize()).map_or(0.0, |(p, q)| angle(p, q));
        Some(corners.iter().map(|corner| (corner - FRAC_PI_2).abs()).sum::<f32>() + 2.0 * fold)
    }

    fn costs(&self) -> Result<Vec<f32>, Error> {
        let edges = &self.adjacency.edges;
        Ok(filled(edges.len(), |edge| self.cost(edges[edge] as usize).unwrap_or(f32::INFINITY))?)
    }

    /// An exporter writes the halves of a quad one after the other, and always cuts it alike. If a side lies between
    /// two such faces, this is which of their sides it is, as one of nine patterns.
    fn pattern(&self, corner: usize) -> Option<usize> {
        let faces = self.mesh.topology().layout();
        let twin = self.adjacency.twins[corner] as usize;
        let [first, second] = [corner.min(twin), corner.max(twin)];
        let face = faces.face_of(first);
        (faces.face_of(second) == face + 1)
            .then(|| 3 * (first - faces.start(face)) + second - faces.start(face + 1))
    }
}

/// The most that [`join_quads`] holds at once, beside its result.
pub fn join_quads_bytes(mesh: &Mesh) -> u64 {
    /// The edges, the candidate pairs and their matching.
    const PER_CORNER: u64 = 120;
    PER_CORNER * mesh.topology().indices().len() as u64
}

/// Joins pairs of triangles into quads, in time that follows the mesh.
///
/// It never joins across a crease, a UV seam or a change of labels. Vertices keep their numbers. A bent mesh gets the
/// quads of its bind pose.
pub fn join_quads(mesh: &Mesh) -> Result<Mesh, Error> {
    let bound = mesh.in_bind_pose()?;
    let pairs = Pairs::new(&bound)?;
    let topology = mesh.topology();
    let adjacency = pairs.adjacency;
    let faces = topology.layout();
    let costs = pairs.costs()?;
    let mut counts = [0usize; 9];
    let candidates = adjacency.edges.iter().zip(&costs).filter(|edge| edge.1.is_finite());
    candidates
        .filter_map(|(&corner, _)| pairs.pattern(corner as usize))
        .for_each(|pattern| counts[pattern] += 1);
    let triangles = topology.faces().filter(|face| face.len() == 3).count();
    // The more of the mesh keeps to a pattern, the more that says against the shape.
    let trust = counts.map(|count| 2.0 * count as f32 / triangles.max(1) as f32);
    let link = |corner: usize| {
        let cost = costs[adjacency.edge_of(corner)];
        let hint = cost
            .is_finite()
            .then(|| pairs.pattern(corner))
            .flatten()
            .map_or(0.0, |pattern| WORTH * trust[pattern]);
        Link { face: faces.face_of(adjacency.twins[corner] as usize) as u32, worth: WORTH + hint - cost }
    };
    let links: Vec<[Link; 3]> =
        (0..topology.face_count()).map(|face| [0, 1, 2].map(|side| link(faces.start(face) + side))).collect();

    join_across(mesh, &matching(&links))
}

/// For each edge, how far from a flat rectangle its two triangles are, in radians. It is infinite if [`join_quads`] would not join them.
pub fn joining_costs(mesh: &Mesh) -> Result<Vec<f32>, Error> {
    Pairs::new(mesh)?.costs()
}

/// Joins each triangle that has one of `sides` to the one across that, which must have the same edge for its own.
pub fn join_across(mesh: &Mesh, sides: &[Option<usize>]) -> Result<Mesh, Error> {
    let pairs = Pairs::new(mesh)?;
    let faces = mesh.topology().layout();
    let mut joined = NewFaces::default();
    for face in 0..mesh.topology().face_count() {
        match sides.get(face).copied().flatten().filter(|&side| side < 3) {
            None => joined.add(faces.corners(face)),
            Some(side) if (pairs.adjacency.twins[faces.start(face) + side] as usize) < faces.start(face) => {
                joined.add([])
            }
            Some(side) => {
                // Starting where the first triangle does gives most exporters' quads back as they were.
                let mut quad = pairs.quad(faces.start(face) + side);
                quad.rotate_left([0, 3, 2][side]);
                joined.add(quad);
            }
        }
    }
    joined.rebuild(mesh, &Vec::from_iter(0..mesh.topology().vertex_count() as u32))
}

/// Whether most faces are triangles that plainly pair up, going by some from all over the mesh.
pub fn is_mostly_paired(mesh: &Mesh) -> bool {
    let Ok(mesh) = &mesh.in_bind_pose() else { return false };
    let topology = mesh.topology();
    let faces = mesh.topology().layout();
    // Half of the faces must be triangles.
    let Some(Ok(pairs)) =
        (2 * topology.indices().len() < 7 * topology.face_count()).then(|| Pairs::new(mesh))
    else {
        return false;
    };
    let best = |face: usize| {
        let sides = faces.corners(face).take(3).filter_map(|corner| Some((corner, pairs.cost(corner)?)));
        sides.filter(|side| side.1 < PLAIN).min_by(|a, b| a.1.total_cmp(&b.1)).map(|side| side.0)
    };
    let twin = |corner: usize| pairs.adjacency.twins[corner] as usize;
    let is_paired = |&face: &usize| {
        best(face).is_some_and(|corner| best(faces.face_of(twin(corner))) == Some(twin(corner)))
    };
    let sample = (0..topology.face_count()).step_by((topology.face_count() / 200) | 1);
    2 * sample.clone().filter(is_paired).count() > sample.len()
}

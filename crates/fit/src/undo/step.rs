//! One step of subdivision as equations: what each fine point is, as a sum of the coarse vertices.

use glam::Vec3A;
use planish_mesh::{Adjacency, EdgeKind, INFINITELY_SHARP, Scheme, Topology};
use planish_subdiv::{Mask, cubic, decayed, loop_weight, smooth_vertex};

use super::rows::Term;
use crate::Error;

/// Each edge and vertex of a face has all the face's vertices in its sum. In a face of more sides than this they have its
/// *centre* instead, which follows the vertices in the list of coarse points.
const LARGE_FACE: usize = 16;

/// The sharpness of each edge and vertex.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Tags {
    pub edges: Vec<f32>,
    pub vertices: Vec<f32>,
}

impl Tags {
    /// With only the boundary sharp.
    pub(super) fn smooth(topology: &Topology) -> Result<Self, Error> {
        let of_kind = |&kind: &EdgeKind| if kind == EdgeKind::Interior { 0.0 } else { INFINITELY_SHARP };
        Ok(Self {
            edges: topology.adjacency()?.kinds.iter().map(of_kind).collect(),
            vertices: vec![0.0; topology.vertex_count()],
        })
    }

    pub(super) fn count(&self) -> usize {
        self.edges.iter().chain(&self.vertices).filter(|&&sharpness| sharpness > 0.0).count()
    }
}

/// The step from some coarse faces. Its points are numbered as a [`Split`](super::split::Split)'s are.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub scheme: Scheme,
    pub topology: &'a Topology,
    pub adjacency: &'a Adjacency,
}

impl<'a> Step<'a> {
    pub(super) fn new(scheme: Scheme, topology: &'a Topology) -> Result<Self, Error> {
        Ok(Self { scheme, topology, adjacency: topology.adjacency()? })
    }

    pub(super) fn edge_point(self, edge: usize) -> usize {
        self.topology.vertex_count() + edge
    }

    pub(super) fn face_point(self, face: usize) -> usize {
        self.edge_point(self.adjacency.edges.len()) + face
    }

    pub(super) fn is_inner(self, edge: usize) -> bool {
        self.adjacency.kinds[edge] == EdgeKind::Interior
    }

    pub(super) fn ends(self, edge: usize) -> [u32; 2] {
        let corner = self.adjacency.edges[edge] as usize;
        [corner, self.topology.layout().next(corner)].map(|end| self.topology.indices()[end])
    }

    pub(super) fn ring(self, vertex: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.adjacency.rings.at(vertex).iter().map(|&corner| corner as usize)
    }

    /// The edges at a vertex.
    pub(super) fn edges_at(self, vertex: usize) -> impl Iterator<Item = usize> + Clone {
        let behind = self.ring(vertex).map(move |corner| self.topology.layout().previous(corner));
        let open = behind.filter(move |&side| self.adjacency.across(side).is_none());
        self.ring(vertex).chain(open).map(move |side| self.adjacency.edge_of(side))
    }

    pub(super) fn other_end(self, edge: usize, vertex: usize) -> u32 {
        let [from, to] = self.ends(edge);
        if from as usize == vertex { to } else { from }
    }

    /// A vertex's mask, if it had some sharpness. Its spokes are edges.
    pub(super) fn mask(self, vertex: usize, sharpness: f32, tags: &Tags) -> Mask {
        let sharpness = if self.scheme == Scheme::Bilinear { INFINITELY_SHARP } else { sharpness };
        let step = |sharpness: f32| [sharpness, decayed(sharpness, 1)];
        let mut sharp = self.edges_at(vertex).filter(|&edge| tags.edges[edge] > 0.0).peekable();
        if sharpness == 0.0 && sharp.peek().is_none() {
            return Mask::SMOOTH;
        }
        Mask::of_step(step(sharpness), sharp.map(|edge| (edge as u32, step(tags.edges[edge]))))
    }

    /// The fine points that go on the list of coarse ones as centres. There is one for every face, or none.
    pub(super) fn centres(self, fine: &[Vec3A]) -> &[Vec3A] {
        if self.topology.faces().any(|face| face.len() > LARGE_FACE) {
            &fine[self.face_point(0)..]
        } else {
            &[]
        }
    }

    fn add_face(self, face: usize, weight: f32, add: &mut impl FnMut(Term)) {
        if self.topology.face(face).len() > LARGE_FACE {
            add(((self.topology.vertex_count() + face) as u32, weight));
        } else {
            self.add_mean(face, weight, add);
        }
    }

    fn add_mean(self, face: usize, weight: f32, add: &mut impl FnMut(Term)) {
        let vertices = self.topology.face(face);
        for &vertex in vertices {
            add((vertex, weight / vertices.len() as f32));
        }
    }

    /// `crease` is the share of the sharp rule.
    pub(super) fn add_edge(self, edge: usize, crease: f32, add: &mut impl FnMut(Term)) {
        let layout = self.topology.layout();
        let pull = (1.0 - crease)
            * match self.scheme {
                Scheme::CatmullClark => 0.5,
                Scheme::Loop => 0.25,
                Scheme::Bilinear => 0.0,
            };
        for end in self.ends(edge) {
            add((end, (1.0 - pull) / 2.0));
        }
        for side in self.adjacency.sides(edge).filter(|_| pull != 0.0) {
            if self.scheme == Scheme::Loop {
                add((self.topology.indices()[layout.previous(side)], pull / 2.0));
            } else {
                self.add_face(layout.face_of(side), pull / 2.0, add);
            }
        }
    }

    pub(super) fn add_vertex(self, vertex: usize, mask: Mask, add: &mut impl FnMut(Term)) {
        let layout = self.topology.layout();
        let valence = self.ring(vertex).len();
        let [itself, each] = if self.scheme == Scheme::Loop {
            [1.0 - valence as f32 * loop_weight(valence), loop_weight(valence)]
        } else {
            [smooth_vertex(1.0, 0.0, valence), smooth_vertex(0.0, 1.0, valence)]
        };
        add((vertex as u32, mask.corner + mask.crease * cubic(0.0, 1.0, 0.0) + mask.smooth() * itself));
        for edge in mask.spokes.into_iter().filter(|_| mask.crease > 0.0) {
            add((self.other_end(edge as usize, vertex), mask.crease * cubic(1.0, 0.0, 0.0)));
        }
        for corner in self.ring(vertex).filter(|_| mask.smooth() > 0.0) {
            add((self.topology.indices()[layout.next(corner)], mask.smooth() * each));
            if self.scheme != Scheme::Loop {
                self.add_face(layout.face_of(corner), mask.smooth() * each, add);
            }
        }
    }

    /// The terms of any point.
    pub(super) fn add_point(self, point: usize, tags: &Tags, add: &mut impl FnMut(Term)) {
        if let Some(face) = point.checked_sub(self.face_point(0)) {
            self.add_mean(face, 1.0, add);
        } else if let Some(edge) = point.checked_sub(self.edge_point(0)) {
            self.add_edge(edge, tags.edges[edge].min(1.0), add);
        } else {
            self.add_vertex(point, self.mask(point, tags.vertices[point], tags), add);
        }
    }

    /// Where some coarse vertices put a point.
    pub(super) fn point(self, point: usize, tags: &Tags, coarse: &[Vec3A]) -> Vec3A {
        let mut sum = Vec3A::ZERO;
        self.add_point(point, tags, &mut |(vertex, weight)| sum += coarse[vertex as usize] * weight);
        sum
    }

    /// A coarse vertex from the fine points round it. That is exact if it follows one rule alone and its edges follow the same,
    /// but for Catmull-Clark's valence 3 (Lanquetin and Neveu 2006).
    pub(super) fn guess(self, vertex: usize, tags: &Tags, fine: &[Vec3A]) -> Vec3A {
        let mask = self.mask(vertex, tags.vertices[vertex], tags);
        let offset = |point: usize| fine[point] - fine[vertex];
        let n = self.ring(vertex).len() as f32;
        let edges: Vec3A =
            self.ring(vertex).map(|corner| offset(self.edge_point(self.adjacency.edge_of(corner)))).sum();
        let shift = if mask.crease == 1.0 {
            -0.5 * mask.spokes.map(|edge| offset(self.edge_point(edge as usize))).iter().sum::<Vec3A>()
        } else if mask.smooth() < 1.0 || self.scheme != Scheme::Loop && n <= 3.0 {
            Vec3A::ZERO
        } else if self.scheme == Scheme::Loop {
            let weight = 1.6 * loop_weight(n as usize);
            -weight * edges / (1.0 - n * weight)
        } else {
            let faces: Vec3A = self
                .ring(vertex)
                .map(|corner| offset(self.face_point(self.topology.layout().face_of(corner))))
                .sum();
            (faces - 4.0 * edges) / (n * (n - 3.0))
        };
        fine[vertex] + shift
    }
}

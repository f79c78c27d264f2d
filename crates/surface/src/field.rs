//! One set of values over the whole surface: its positions, its UVs or its colours.

use std::ops::Deref;

use std::sync::{Arc, OnceLock};

use glam::Vec4;
use planish_mesh::{Faces, Mesh, Scheme};
use planish_parallel::{OutOfMemory, filled};
use planish_subdiv::Endless;

use crate::cell::hub::Hub;
use crate::cell::root::Cage;
use crate::cell::star::Star;
use crate::ledger::Ledger;
use crate::tree::Node;

/// A star with more faces than this is always kept, since each of them would otherwise make it again.
const LARGE_VALENCE: usize = 12;
/// What a small star comes to, with the levels below it.
const STAR_BYTES: usize = 4000;

/// What a cage's surface takes beside the patches that it keeps, from its counts.
pub fn surface_bytes(cage: &Mesh) -> u64 {
    const PER_SURFACE: usize = 2500;
    /// Its edges, its rules, and the slots for its trees and stars.
    const PER_CORNER: usize = 64;
    /// For each face of a large star, at all its levels.
    const PER_RAY: usize = 2400;
    let topology = cage.topology();
    let mut valences = vec![0; topology.vertex_count()];
    for &vertex in topology.indices() {
        valences[vertex as usize] += 1u32;
    }
    let rays = valences.iter().map(|&valence| valence as usize).chain(topology.faces().map(<[u32]>::len));
    let rays: usize = rays.filter(|&count| count > LARGE_VALENCE).sum();
    (PER_SURFACE + PER_CORNER * topology.indices().len() + PER_RAY * rays) as u64
}

/// About what the patches of a cage's surface come to in a picture, which is what is worth keeping of them.
pub fn likely_kept_bytes(cage: &Mesh) -> u64 {
    const PER_FACE: u64 = 300;
    const MOST: u64 = 384 << 20;
    (PER_FACE * cage.topology().face_count() as u64 + pole_bytes(cage)).min(MOST)
}

/// The part of that which is at the irregular vertices and faces.
pub(crate) fn pole_bytes(cage: &Mesh) -> u64 {
    const PER_CORNER: u64 = 7500;
    let topology = cage.topology();
    let (sides, valence) = if cage.rules().scheme == Scheme::Loop { (3, 6) } else { (4, 4) };
    let mut valences = vec![0; topology.vertex_count()];
    for &vertex in topology.indices() {
        valences[vertex as usize] += 1u64;
    }
    let creased = topology.creases().iter().flat_map(|crease| crease.vertices);
    for vertex in creased.chain(topology.sharp_vertices().iter().map(|sharp| sharp.vertex)) {
        valences[vertex as usize] = valences[vertex as usize].max(valence + 1);
    }
    let at_vertices: u64 = valences.into_iter().filter(|&count| count != valence).sum();
    let at_centres: usize = topology.faces().map(<[u32]>::len).filter(|&size| size != sides).sum();
    PER_CORNER * (at_vertices + at_centres as u64)
}

#[derive(Debug)]
pub(crate) struct Field {
    pub rules: Arc<Endless>,
    values: Vec<Vec4>,
    /// Empty if all faces are of one size.
    face_points: Vec<Vec4>,
    /// By face if all are of one size, and otherwise by corner.
    trees: Vec<OnceLock<Node>>,
    /// Those of the vertices, then those of the faces' centres.
    stars: Vec<OnceLock<Arc<Star<Vec4>>>>,
    pub ledger: Arc<Ledger>,
}

/// A domain's tree.
pub(crate) enum Tree<'a> {
    Kept(&'a Node),
    Passing(Node),
}

impl Deref for Tree<'_> {
    type Target = Node;

    #[inline(always)]
    fn deref(&self) -> &Node {
        match self {
            Self::Kept(node) => node,
            Self::Passing(node) => node,
        }
    }
}

impl Field {
    pub(crate) fn new(
        rules: &Arc<Endless>,
        ledger: &Arc<Ledger>,
        value: impl Fn(usize) -> Vec4 + Sync,
    ) -> Result<Self, OutOfMemory> {
        let (net, is_whole) = (rules.net(), rules.has_only_whole_faces());
        let values = filled(net.vertex_count(), value)?;
        let face_points = filled(if is_whole { 0 } else { net.face_count() }, |face| {
            let vertices = &net.indices[net.faces.corners(face)];
            let sum: glam::DVec4 = vertices.iter().map(|&vertex| values[vertex as usize].as_dvec4()).sum();
            (sum / vertices.len() as f64).as_vec4()
        })?;
        Ok(Self {
            trees: (0..if is_whole { net.face_count() } else { net.indices.len() })
                .map(|_| OnceLock::new())
                .collect(),
            stars: (0..values.len() + face_points.len()).map(|_| OnceLock::new()).collect(),
            rules: rules.clone(),
            values,
            face_points,
            ledger: ledger.clone(),
        })
    }

    /// The tree of a face's domain, which is 0 unless the face has one at each corner.
    #[inline(always)]
    pub(crate) fn tree(&self, face: usize, domain: usize) -> Tree<'_> {
        let faces: &Faces = &self.rules.net().faces;
        let slot = &self.trees[if self.face_points.is_empty() { face } else { faces.start(face) + domain }];
        slot.get().map_or_else(|| self.plant(slot, faces.start(face) + domain), Tree::Kept)
    }

    /// The same for a survey of the whole surface, of which little will be wanted again.
    pub(crate) fn passing_tree(&self, face: usize, domain: usize) -> Tree<'_> {
        let corner = self.rules.net().faces.start(face) + domain;
        Tree::Passing(Node::new(&self.rules, self.root(corner), None))
    }

    /// Once the ledger is full, a domain's tree lasts only while it is in use.
    #[inline(never)]
    fn plant<'a>(&self, slot: &'a OnceLock<Node>, corner: usize) -> Tree<'a> {
        if self.ledger.is_full() {
            return Tree::Passing(Node::new(&self.rules, self.root(corner), None));
        }
        let node = Node::new(&self.rules, self.root(corner), Some(&self.ledger));
        Tree::Kept(slot.get_or_init(|| node))
    }
}

impl Cage<Vec4> for Field {
    #[inline(always)]
    fn rules(&self) -> &Endless {
        &self.rules
    }

    #[inline(always)]
    fn value(&self, vertex: usize) -> Vec4 {
        self.values[vertex]
    }

    fn face_point(&self, face: usize) -> Vec4 {
        self.face_points[face]
    }

    fn star(&self, hub: Hub, make: impl FnOnce() -> Star<Vec4>) -> Arc<Star<Vec4>> {
        let slot = match hub {
            Hub::Vertex(vertex) => &self.stars[vertex],
            Hub::Centre(face) => &self.stars[self.values.len() + face],
        };
        match slot.get().is_none() && self.ledger.is_full() && hub.valence(&self.rules) <= LARGE_VALENCE {
            true => Arc::new(make()),
            false => {
                let keep = || {
                    self.ledger.add(STAR_BYTES);
                    Arc::new(make())
                };
                slot.get_or_init(keep).clone()
            }
        }
    }
}

//! One set of values over the whole surface: its positions, its UVs or its colours.

use std::ops::Deref;

use std::sync::{Arc, OnceLock};

use glam::Vec4;
use planish_mesh::Faces;
use planish_parallel::{OutOfMemory, filled};
use planish_subdiv::Endless;

use crate::cell::hub::Hub;
use crate::cell::root::Cage;
use crate::cell::star::Star;
use crate::ledger::Ledger;
use crate::tree::Node;

/// A star with more faces than this is always kept, since each of them would otherwise make it again.
pub(crate) const LARGE_VALENCE: usize = 12;
/// What a small star comes to, with the levels below it.
const STAR_BYTES: usize = 4000;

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

/// A face and a domain, and their tree.
pub(crate) type LastTree<'a> = Option<([usize; 2], Tree<'a>)>;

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
        let net = rules.net();
        let is_whole = rules.has_only_whole_faces();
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
        let slot = self.slot(face, domain);
        slot.get().map_or_else(|| self.plant(slot, self.rules.net().faces.start(face) + domain), Tree::Kept)
    }

    /// The same for one domain after another. `last` holds a tree for the next call, which may want it again.
    #[inline(always)]
    pub(crate) fn tree_after<'a, 'b>(
        &'a self,
        face: usize,
        domain: usize,
        last: &'b mut LastTree<'a>,
    ) -> &'b Node {
        if let Some(node) = self.slot(face, domain).get() {
            return node;
        }
        last.take_if(|(before, _)| *before != [face, domain]);
        &last.get_or_insert_with(|| ([face, domain], self.tree(face, domain))).1
    }

    #[inline(always)]
    pub(crate) fn slot(&self, face: usize, domain: usize) -> &OnceLock<Node> {
        let faces: &Faces = &self.rules.net().faces;
        &self.trees[if self.face_points.is_empty() { face } else { faces.start(face) + domain }]
    }

    /// The same for a survey of the whole surface, of which little will be wanted again.
    pub(crate) fn passing_tree(&self, face: usize, domain: usize) -> Tree<'_> {
        let corner = self.rules.net().faces.start(face) + domain;
        self.slot(face, domain)
            .get()
            .map_or_else(|| Tree::Passing(Node::new(&self.rules, self.root(corner), None)), Tree::Kept)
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
        if slot.get().is_none() && self.ledger.is_full() && hub.valence(&self.rules) <= LARGE_VALENCE {
            return Arc::new(make());
        }
        let keep = || {
            self.ledger.add(STAR_BYTES);
            Arc::new(make())
        };
        slot.get_or_init(keep).clone()
    }
}

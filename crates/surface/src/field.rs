//! One set of values over the whole surface: its positions, its UVs or its colours.

use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use glam::Vec4;
use planish_mesh::internal::{Faces, OutOfMemory, filled};
use planish_subdiv::internal::Endless;

use crate::cell::hub::Hub;
use crate::cell::root::Cage;
use crate::cell::star::Star;
use crate::tree::Node;

/// About how many bytes of trees are kept. Past that, a domain's tree lasts only while it is in use.
const MOST_KEPT: usize = 256 << 20;
/// What a domain's tree comes to, if it is one patch and if it is not.
const TREE_BYTES: [usize; 2] = [300, 10_000];
/// A star with more faces than this is always kept, since each of them would otherwise make it again.
const LARGE_VALENCE: usize = 12;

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
    kept: AtomicUsize,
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
            kept: AtomicUsize::new(0),
        })
    }

    /// The tree of a face's domain, which is 0 unless the face has one at each corner.
    #[inline(always)]
    pub(crate) fn tree(&self, face: usize, domain: usize) -> Tree<'_> {
        let faces: &Faces = &self.rules.net().faces;
        let slot = &self.trees[if self.face_points.is_empty() { face } else { faces.start(face) + domain }];
        slot.get().map_or_else(|| self.plant(slot, faces.start(face) + domain), Tree::Kept)
    }

    #[inline(never)]
    fn plant<'a>(&self, slot: &'a OnceLock<Node>, corner: usize) -> Tree<'a> {
        let node = Node::new(&self.rules, self.root(corner));
        if self.is_full() {
            return Tree::Passing(node);
        }
        self.kept.fetch_add(TREE_BYTES[usize::from(!matches!(node, Node::Patch(_)))], Relaxed);
        Tree::Kept(slot.get_or_init(|| node))
    }

    fn is_full(&self) -> bool {
        self.kept.load(Relaxed) > MOST_KEPT
    }

    /// About the most memory that its trees will take.
    pub(crate) fn most_bytes(&self) -> u64 {
        (self.trees.len() * TREE_BYTES[1]).min(MOST_KEPT) as u64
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
        match slot.get().is_none() && self.is_full() && hub.valence(&self.rules) <= LARGE_VALENCE {
            true => Arc::new(make()),
            false => slot.get_or_init(|| Arc::new(make())).clone(),
        }
    }
}

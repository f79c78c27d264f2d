//! One set of values over the whole surface: its positions, its UVs or its colours.

use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use glam::Vec4;
use planish_mesh::internal::{Faces, OutOfMemory, filled};
use planish_mesh::{Mesh, Scheme};
use planish_subdiv::internal::{Endless, Shape};

use crate::cell::hub::Hub;
use crate::cell::root::Cage;
use crate::cell::star::Star;
use crate::tree::Node;

/// About how many bytes of trees are kept. Past that, a domain's tree lasts only while it is in use.
const MOST_KEPT: usize = 384 << 20;
/// A star with more faces than this is always kept, since each of them would otherwise make it again.
const LARGE_VALENCE: usize = 12;

/// What a domain's tree comes to, from the valences at its corners. Each is 4 where the surface is regular.
fn tree_bytes(valences: impl Iterator<Item = usize>) -> usize {
    let bytes = |valence| match valence {
        4 => 0,
        ..=LARGE_VALENCE => 7500,
        _ => 42_000,
    };
    300 + valences.map(bytes).sum::<usize>()
}

/// About the most that a cage's surface takes once all of it has been looked at. It needs only counts.
pub fn surface_bytes(cage: &Mesh) -> u64 {
    const PER_CORNER: usize = 120;
    /// Its tiles, for finding areas or closest points.
    const PER_DOMAIN: usize = 350;
    /// For each face of a large star, at all its levels.
    const PER_RAY: usize = 5000;
    let (topology, is_loop) = (cage.topology(), cage.rules().scheme == Scheme::Loop);
    let mut valences = vec![0; topology.vertex_count()];
    topology.indices().iter().for_each(|&vertex| valences[vertex as usize] += 1u32);
    let rays = valences.iter().map(|&own| own as usize).chain(topology.faces().map(<[u32]>::len));
    let rays: usize = rays.filter(|&own| own > LARGE_VALENCE).sum();
    valences.iter_mut().filter(|_| is_loop).for_each(|own| *own = as_among_quads(*own as usize) as u32);
    let tagged = topology
        .creases()
        .iter()
        .flat_map(|own| own.vertices)
        .chain(topology.sharp_vertices().iter().map(|own| own.vertex));
    tagged.for_each(|vertex| valences[vertex as usize] = valences[vertex as usize].max(5));
    let (mut trees, mut domains) = (0, 0);
    for face in topology.faces() {
        let own = face.iter().map(|&vertex| valences[vertex as usize] as usize);
        let is_whole = face.len() == 4 || is_loop;
        trees += if is_whole {
            tree_bytes(own)
        } else {
            own.map(|own| tree_bytes([own, face.len()].into_iter())).sum()
        };
        domains += if is_whole { 1 } else { face.len() };
    }
    (PER_CORNER * topology.indices().len() + PER_DOMAIN * domains + PER_RAY * rays + trees.min(MOST_KEPT))
        as u64
}

/// A valence among triangles, where six is regular.
fn as_among_quads(valence: usize) -> usize {
    match valence {
        6 => 4,
        4 => 6,
        _ => valence,
    }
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
        let (net, is_loop) = (self.rules.net(), self.rules.shape == Shape::Triangle);
        let corners = net.faces.corners(net.faces.face_of(corner));
        let valence = |corner: usize| net.adjacency.rings.at(net.indices[corner] as usize).len();
        let bytes = match corners.len() {
            _ if matches!(node, Node::Patch(_)) => tree_bytes([].into_iter()),
            _ if is_loop => tree_bytes(corners.map(valence).map(as_among_quads)),
            4 => tree_bytes(corners.map(valence)),
            size => tree_bytes([valence(corner), size].into_iter()),
        };
        // A crease makes a tree as a pole does.
        self.kept.fetch_add(bytes.max(tree_bytes(node.is_split().then_some(5).into_iter())), Relaxed);
        Tree::Kept(slot.get_or_init(|| node))
    }

    fn is_full(&self) -> bool {
        self.kept.load(Relaxed) > MOST_KEPT
    }

    /// About the most memory that its trees will take.
    pub(crate) fn most_bytes(&self) -> u64 {
        (self.trees.len() * 10_000).min(MOST_KEPT) as u64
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

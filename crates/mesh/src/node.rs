//! The tree that an asset's meshes hang in.
//!
//! A node points to its parent, and never changes. So meshes can be picked, dropped and copied with no numbers to
//! mend, and each keeps just the branches that lead to it.

use std::sync::{Arc, LazyLock};

use glam::{DAffine3, DMat3, DVec3};

use crate::{Details, Mesh, Parts, Property};

/// Whether a node shows, or why not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    /// It does.
    #[default]
    Shown,
    /// It is switched off.
    Hidden,
    /// It is an aid for the modeller: USD's purpose `guide`.
    Guide,
    /// It is a light stand-in for something else: USD's purpose `proxy`.
    Proxy,
}

/// A named place in a tree. A clone is the same node. The default has no name and no parent, and moves nothing.
#[derive(Clone, Debug, Default)]
pub struct Node(Arc<Inner>);

#[derive(Clone, Debug, Default)]
struct Inner {
    name: Box<str>,
    parent: Option<Node>,
    local: DAffine3,
    world: DAffine3,
    visibility: Visibility,
    details: Option<Arc<Details>>,
}

/// Tells a node from every other that exists at the same time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(usize);

impl Node {
    /// A node whose `local` matrix goes to its parent's space.
    pub fn new(parent: Option<&Self>, name: &str, local: DAffine3) -> Self {
        Self::with_matrices(parent, name, local, parent.map_or(local, |parent| parent.world() * local))
    }

    /// A node that stands at a place in the world, whatever its parent does.
    pub fn in_world(parent: Option<&Self>, name: &str, world: DAffine3) -> Self {
        Self::with_matrices(
            parent,
            name,
            parent.map_or(world, |parent| parent.world().inverse() * world),
            world,
        )
    }

    /// A node of which both matrices are known.
    pub fn with_matrices(parent: Option<&Self>, name: &str, local: DAffine3, world: DAffine3) -> Self {
        Self(Arc::new(Inner {
            name: name.into(),
            parent: parent.cloned(),
            local,
            world,
            visibility: Visibility::Shown,
            details: None,
        }))
    }

    /// Says whether it shows, with all that its parents do to that. Set it before the node gets children.
    pub fn with_visibility(mut self, visibility: Visibility) -> Self {
        if visibility != self.0.visibility {
            Arc::make_mut(&mut self.0).visibility = visibility;
        }
        self
    }

    /// Gives it all else that it has. Set that before the node gets children.
    pub fn with_details(mut self, details: Details) -> Self {
        if details != *self.details() {
            Arc::make_mut(&mut self.0).details = (details != Details::default()).then(|| details.into());
        }
        self
    }

    /// A node like it in another place.
    pub fn with_place(&self, parent: Option<&Self>, local: DAffine3, world: DAffine3) -> Self {
        Self(Arc::new(Inner { parent: parent.cloned(), local, world, ..Inner::clone(&self.0) }))
    }

    /// All else that it has.
    pub fn details(&self) -> &Details {
        static NONE: LazyLock<Details> = LazyLock::new(Details::default);
        self.0.details.as_deref().unwrap_or(&NONE)
    }

    /// Whether those say anything.
    pub fn has_details(&self) -> bool {
        self.0.details.is_some()
    }

    /// Whether some clip changes its [`local`](Self::local) matrix.
    pub fn is_moved_by_tracks(&self) -> bool {
        self.details().tracks.iter().any(|track| track.property() != Property::Weights)
    }

    /// Those of its [`local`](Self::local) matrix.
    pub fn parts(&self) -> Parts {
        self.details().parts.unwrap_or_else(|| Parts::of(self.local()))
    }

    /// Which node it is.
    pub fn id(&self) -> NodeId {
        NodeId(Arc::as_ptr(&self.0).addr())
    }

    /// Empty in a file that has no nodes.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The node that it hangs from.
    pub fn parent(&self) -> Option<&Self> {
        self.0.parent.as_ref()
    }

    /// Itself, its parent, and so on to the top.
    pub fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |node| node.parent())
    }

    /// The names of the nodes that lead to it, each after a slash. Empty in a file that has no nodes.
    pub fn path(&self) -> String {
        let names: Vec<&str> = self.lineage().map(Self::name).filter(|name| !name.is_empty()).collect();
        names.into_iter().rev().flat_map(|name| ["/", name]).collect()
    }

    /// From its own space to its parent's. That is not finite if it stands in the world under a parent that has no size.
    pub fn local(&self) -> DAffine3 {
        self.0.local
    }

    /// From its own space to the world. A mirror also turns a mesh's faces over.
    pub fn world(&self) -> DAffine3 {
        self.0.world
    }

    /// Whether it shows.
    pub fn visibility(&self) -> Visibility {
        self.0.visibility
    }

    /// Whether it says nothing at all, as the default does.
    pub fn is_blank(&self) -> bool {
        let Inner { name, parent, world, visibility, .. } = &*self.0;
        name.is_empty()
            && !self.has_details()
            && parent.is_none()
            && *world == DAffine3::IDENTITY
            && *visibility == Visibility::Shown
    }

    /// From the positions of a mesh at this node, which are measured from the mesh's origin, to the world.
    pub fn to_world(&self, mesh: &Mesh) -> DAffine3 {
        self.world() * DAffine3::from_translation(mesh.origin().into())
    }

    /// Its [`stretch`] in the world.
    pub fn stretch(&self) -> f64 {
        stretch(&self.world())
    }
}

/// The most that a transform lengthens anything by. That is exact unless it shears, and then it is too much.
pub fn stretch(transform: &DAffine3) -> f64 {
    let linear = transform.matrix3;
    let bound = |square: DMat3| (square.abs() * DVec3::ONE).max_element().sqrt();
    bound(linear.transpose() * linear).min(bound(linear * linear.transpose()))
}

//! Puts a whole asset in a pose.

use std::collections::BTreeMap;

use crate::{Asset, Details, Error, Node, Prototype, Role, Track};

/// A moment of a clip, and weights for morph targets. The default is the pose at rest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose {
    /// An index into the asset's clips.
    pub clip: Option<usize>,
    /// In seconds.
    pub time: f32,
    /// By the targets' names. They count over those of the file and of the clip.
    pub weights: BTreeMap<String, f32>,
}

impl Pose {
    /// A moment of a clip.
    pub fn at(clip: usize, time: f32) -> Self {
        Self { clip: Some(clip), time, weights: BTreeMap::new() }
    }
}

impl Node {
    /// Itself at a moment of a clip, under a parent that has moved already.
    fn moved_to(&self, parent: Option<&Self>, clip: usize, time: f32) -> Self {
        let mut tracks = self.details().tracks.iter().filter(|track| track.clip() == clip).peekable();
        if tracks.peek().is_none() {
            let has_moved = parent.map(Self::id) != self.parent().map(Self::id);
            return if has_moved { self.copied_under(parent, self.local()) } else { self.clone() };
        }
        let mut details = self.details().clone();
        let mut parts = self.parts();
        for track in tracks {
            track.apply(time, &mut parts, &mut details.weights);
        }
        let local = if self.is_moved_by_tracks() { parts.matrix() } else { self.local() };
        details.parts = details.parts.map(|_| parts);
        self.copied_under(parent, local).with_details(details)
    }

    fn copied_under(&self, parent: Option<&Self>, local: glam::DAffine3) -> Self {
        let world = parent.map_or(local, |parent| parent.world() * local);
        // A node under one of no size may have no local matrix.
        self.with_place(parent, local, if local.is_finite() { world } else { self.world() })
    }
}

impl Asset {
    /// Whether it has clips, skins or morph targets.
    pub fn has_rig(&self) -> bool {
        !self.clips.is_empty() || self.prototypes.iter().any(|prototype| prototype.mesh.can_bend())
    }

    /// The tracks of all its nodes.
    pub fn tracks(&self) -> Vec<&Track> {
        self.nodes().into_iter().flat_map(|node| &node.details().tracks).collect()
    }

    /// An asset that is at rest, with its nodes at a moment of a clip. Its meshes are not bent.
    pub fn with_nodes_at(self, clip: usize, time: f32) -> Self {
        self.with_nodes(|node, parent| node.moved_to(parent, clip, time))
    }

    /// An asset that is at rest, in a pose. It keeps its rig.
    pub fn posed(&self, pose: &Pose) -> Result<Self, Error> {
        let moved = match pose.clip {
            Some(clip) => self.clone().with_nodes_at(clip, pose.time),
            None => self.clone(),
        };
        moved.with_meshes(|prototype| prototype.bent(&pose.weights))
    }

    /// With its meshes as they are before anything bends them.
    pub fn in_bind_pose(&self) -> Result<Self, Error> {
        self.clone().with_meshes(|prototype| prototype.mesh.in_bind_pose())
    }

    /// As it stands, with no clips, skins or morph targets. Its meshes still know their bind pose, by which quads and
    /// creases are chosen, so that those are the same in every pose.
    pub fn frozen(&self) -> Self {
        let still = |node: &Node, parent: Option<&Node>| {
            let details = Details {
                parts: None,
                tracks: Vec::new(),
                weights: Vec::new(),
                is_joint: false,
                ..node.details().clone()
            };
            node.with_place(parent, node.local(), node.world()).with_details(details)
        };
        let mut frozen = self.clone();
        frozen.clips.clear();
        for prototype in frozen.prototypes.iter_mut().chain(&mut frozen.hidden) {
            prototype.skin = None;
            let bends = |role| matches!(role, Role::Morph | Role::MorphNormal | Role::JointWeights);
            prototype.mesh = prototype.mesh.clone().with_only(|kind| !bends(kind.role));
        }
        frozen.with_nodes(still)
    }

    fn with_meshes(
        mut self,
        change: impl Fn(&Prototype) -> Result<crate::Mesh, Error>,
    ) -> Result<Self, Error> {
        for prototype in self.prototypes.iter_mut().chain(&mut self.hidden) {
            prototype.mesh = change(prototype)?;
        }
        Ok(self)
    }
}

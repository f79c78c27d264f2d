use planish_mesh::INFINITELY_SHARP;
use planish_parallel::{OutOfMemory, filled};

use crate::rules::crease::{Creases, decayed};
use crate::topology::net::Net;

/// A UV vertex that is pinned for as long as the one across its seam is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Follower {
    pub vertex: usize,
    pub leader: usize,
    /// A bit for each level at which it is wholly pinned whatever the leader does.
    pub held: u32,
}

/// How sharp a net's edges and vertices are.
#[derive(Clone, Debug)]
pub(crate) struct Sharpness {
    pub creases: Creases,
    pub vertices: Vec<f32>,
    pub followers: Vec<Follower>,
    pub is_linear: bool,
}

impl Sharpness {
    /// With everything infinitely sharp, both smooth schemes interpolate linearly.
    pub(crate) fn linear(net: &Net) -> Result<Self, OutOfMemory> {
        Ok(Self {
            creases: Creases::uniform(filled(net.edge_count(), |_| INFINITELY_SHARP)?),
            vertices: filled(net.vertex_count(), |_| INFINITELY_SHARP)?,
            followers: Vec::new(),
            is_linear: true,
        })
    }

    /// The sharpness of `child`, which is [`Net::refined`].
    pub(crate) fn refined(&self, child: &Net) -> Result<Self, OutOfMemory> {
        if self.is_linear {
            return Self::linear(child);
        }
        let vertex =
            |vertex: usize| self.vertices.get(vertex).map_or(0.0, |&sharpness| decayed(sharpness, 1));
        Ok(Self {
            creases: self.creases.refined(child.edge_count())?,
            vertices: filled(child.vertex_count(), vertex)?,
            followers: self.followers.iter().map(|&old| Follower { held: old.held >> 1, ..old }).collect(),
            is_linear: false,
        })
    }
}

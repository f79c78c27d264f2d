//! All that is needed to refine one set of values: the positions, or the UVs.

use planish_mesh::internal::{Faces, OutOfMemory, filled};
use planish_mesh::{INFINITELY_SHARP, Rules, Scheme, TriangleRule};

use crate::crease::{Creases, decayed};
use crate::mask::Masks;
use crate::net::Net;
use crate::numbering::{Numbering, Shape};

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

/// A net with its rules worked out for some levels.
#[derive(Clone, Debug)]
pub struct Stage {
    /// The faces and edges.
    pub net: Net,
    /// The rules of the edges.
    pub creases: Creases,
    /// The rules of the vertices.
    pub masks: Masks,
    /// Whether edges beside triangles take the smooth-triangle rule.
    pub smooth_triangles: bool,
}

impl Stage {
    pub(crate) fn new(
        net: Net,
        sharpness: Sharpness,
        levels: u32,
        rules: &Rules,
    ) -> Result<Self, OutOfMemory> {
        let masks = Masks::new(&net, &sharpness, levels)?;
        let smooth_triangles = rules.triangles == TriangleRule::Smooth && !matches!(net.faces, Faces::Quads);
        Ok(Self { net, creases: sharpness.creases, masks, smooth_triangles })
    }
}

/// The way from a cage's values to the refined ones.
#[derive(Clone, Debug)]
pub struct Channel {
    /// The cage, if it must take a general step to become all quads.
    pub opening: Option<Stage>,
    /// The net whose faces become grids.
    pub grids: Stage,
    /// The shape of those faces.
    pub shape: Shape,
    /// How many times they are halved.
    pub depth: u32,
}

impl Channel {
    pub(crate) fn new(
        net: Net,
        sharpness: Sharpness,
        level: u32,
        rules: &Rules,
    ) -> Result<Self, OutOfMemory> {
        let shape = if rules.scheme == Scheme::Loop { Shape::Triangle } else { Shape::Quad };
        if level == 0 || shape == Shape::Triangle || matches!(net.faces, Faces::Quads) {
            return Ok(Self {
                opening: None,
                grids: Stage::new(net, sharpness, level, rules)?,
                shape,
                depth: level,
            });
        }
        let (quads, depth) = (net.refined()?, level - 1);
        let quad_sharpness = sharpness.refined(&quads)?;
        let grids = Stage::new(quads, quad_sharpness, depth, rules)?;
        Ok(Self { opening: Some(Stage::new(net, sharpness, 1, rules)?), grids, shape, depth })
    }

    /// The net of the cage itself.
    pub fn cage(&self) -> &Net {
        &self.opening.as_ref().unwrap_or(&self.grids).net
    }

    /// How the points are numbered after `depth` halvings of the grids.
    pub fn numbering_at(&self, depth: u32) -> Numbering<'_> {
        let net = &self.grids.net;
        let counts = [net.vertex_count(), net.edge_count()];
        Numbering::new(self.shape, depth, &net.indices, &net.adjacency.spokes, counts)
    }

    /// How the refined points are numbered.
    pub fn numbering(&self) -> Numbering<'_> {
        self.numbering_at(self.depth)
    }
}

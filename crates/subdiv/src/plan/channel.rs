//! All that is needed to refine one set of values: the positions, or the UVs.

use planish_mesh::{Faces, Rules};
use planish_parallel::OutOfMemory;

use crate::rules::ruled_net::RuledNet;
use crate::rules::sharpness::Sharpness;
use crate::topology::net::Net;
use crate::topology::numbering::{Numbering, Shape};

/// The way from a cage's values to the refined ones.
#[derive(Clone, Debug)]
pub struct Channel {
    /// The cage, if it must take a general step to become all quads.
    pub opening: Option<RuledNet>,
    /// The net whose faces become grids.
    pub grids: RuledNet,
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
        let shape = Shape::of(rules.scheme);
        if level == 0 || shape == Shape::Triangle || matches!(net.faces, Faces::Quads) {
            return Ok(Self {
                opening: None,
                grids: RuledNet::new(net, sharpness, level, rules)?,
                shape,
                depth: level,
            });
        }
        let quads = net.refined()?;
        let depth = level - 1;
        let quad_sharpness = sharpness.refined(&quads)?;
        let grids = RuledNet::new(quads, quad_sharpness, depth, rules)?;
        Ok(Self { opening: Some(RuledNet::new(net, sharpness, 1, rules)?), grids, shape, depth })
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

use planish_mesh::internal::{Faces, OutOfMemory};
use planish_mesh::{Rules, TriangleRule};

use crate::rules::crease::Creases;
use crate::rules::mask::Masks;
use crate::rules::sharpness::Sharpness;
use crate::topology::net::Net;

/// A net with its rules worked out for some levels.
#[derive(Clone, Debug)]
pub struct RuledNet {
    /// The faces and edges.
    pub net: Net,
    /// The rules of the edges.
    pub creases: Creases,
    /// The rules of the vertices.
    pub masks: Masks,
    /// Whether edges beside triangles take the smooth-triangle rule.
    pub smooth_triangles: bool,
}

impl RuledNet {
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

    /// Whether a spoke parts the limit surface's normals at a corner's vertex, after `level` steps.
    pub fn parts_normals(&self, corner: usize, spoke: u32, level: u32) -> bool {
        let mask = self.masks.at(self.net.indices[corner] as usize, level);
        mask.corner > 0.0 || mask.crease > 0.0 && mask.spokes.contains(&spoke)
    }
}

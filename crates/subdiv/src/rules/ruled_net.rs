use planish_mesh::{Faces, Rules, TriangleRule};
use planish_parallel::OutOfMemory;

use crate::rules::crease::Creases;
use crate::rules::mask::Masks;
use crate::rules::sharpness::Sharpness;
use crate::topology::net::Net;

/// The weight of each face at an edge beside triangles, under the smooth-triangle rule.
const SMOOTH_TRIANGLE_WEIGHT: f32 = 0.47;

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

    /// How far Catmull-Clark pulls the middle of a smooth side toward its faces' points. `faces` are the net's.
    #[inline(always)]
    pub fn pull(&self, faces: &Faces, corner: usize) -> f32 {
        if !self.smooth_triangles {
            return 0.5;
        }
        let weight = |corner| {
            if faces.corners(faces.face_of(corner)).len() == 3 { SMOOTH_TRIANGLE_WEIGHT } else { 0.25 }
        };
        weight(corner) + weight(self.net.adjacency.twins[corner] as usize)
    }

    /// Whether a spoke parts the limit surface's normals at a corner's vertex, after `level` steps.
    pub fn parts_normals(&self, corner: usize, spoke: u32, level: u32) -> bool {
        let mask = self.masks.at(self.net.indices[corner] as usize, level);
        mask.corner > 0.0 || mask.crease > 0.0 && mask.spokes.contains(&spoke)
    }
}

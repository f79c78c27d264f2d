//! A cage's rules for every level without end, which is what its limit surface follows.

use planish_mesh::{EdgeKind, Faces, INFINITELY_SHARP, Mesh, Scheme, Values};

use super::size::Size;
use super::uv::cut_at_seams;
use crate::Error;
use crate::rules::classify;
use crate::rules::crease::is_semi_sharp;
use crate::rules::ruled_net::RuledNet;
use crate::rules::sharpness::Sharpness;
use crate::topology::net::Net;
use crate::topology::numbering::Shape;

/// The rules of one set of values: the positions, or the UVs.
#[derive(Debug)]
pub struct Endless {
    /// The cage, with its rules up to `levels`.
    pub ruled: RuledNet,
    /// The shape of its refined faces.
    pub shape: Shape,
    /// From this level on, nothing is semi-sharp and the rules stay as they are.
    pub levels: u32,
    /// Whether the values are only interpolated.
    pub is_linear: bool,
    /// Whether each face is a hole.
    pub is_hole: Vec<bool>,
    /// For UVs, whether each face lacks one at some corner.
    pub is_bare: Vec<bool>,
}

impl Endless {
    /// The rules of the positions and colours.
    pub fn of_positions(cage: &Mesh) -> Result<Self, Error> {
        Self::new(cage, |net, sharpness, _| Ok((net, sharpness, Vec::new())))
    }

    /// The rules of the UVs, on the cage cut along its seams, and the UV index of each vertex of that.
    pub fn of_uvs(cage: &Mesh, uvs: &Values) -> Result<(Self, Vec<u32>), Error> {
        let mut indices = Vec::new();
        let rules = Self::new(cage, |net, sharpness, levels| {
            let (cut, is_bare) = cut_at_seams(cage, uvs, &net)?;
            let sharpness = cut.sharpness(&net, &sharpness, &cage.rules(), levels)?;
            indices = cut.uvs;
            Ok((cut.net, sharpness, is_bare))
        })?;
        Ok((rules, indices))
    }

    fn new(
        cage: &Mesh,
        adapt: impl FnOnce(Net, Sharpness, u32) -> Result<(Net, Sharpness, Vec<bool>), Error>,
    ) -> Result<Self, Error> {
        let topology = cage.topology();
        let rules = cage.rules();
        Size::of_topology(topology, &rules, 1)?;
        let tags = topology
            .creases()
            .iter()
            .map(|crease| crease.sharpness)
            .chain(topology.sharp_vertices().iter().map(|tag| tag.sharpness));
        let levels = tags.filter(|&tag| is_semi_sharp(tag)).fold(0.0, f32::max).ceil() as u32 + 1;
        let net = Net::new(topology)?;
        let tags = classify::tagged_edges(topology, &net)?;
        let pinned = classify::pinned_vertices(&net, &rules)?;
        let mut is_hole = vec![true; net.face_count()];
        classify::visible_faces(topology, &net, &tags, &rules)
            .into_iter()
            .for_each(|face| is_hole[face as usize] = false);
        let sharpness = classify::sharpness(topology, &net, tags, pinned, &rules, levels)?;
        let (net, mut sharpness, is_bare) = adapt(net, sharpness, levels)?;
        if rules.scheme == Scheme::Bilinear {
            sharpness = Sharpness::linear(&net)?;
        }
        let shape = Shape::of(rules.scheme);
        let is_linear = sharpness.is_linear;
        Ok(Self {
            ruled: RuledNet::new(net, sharpness, levels, &rules)?,
            shape,
            levels,
            is_linear,
            is_hole,
            is_bare,
        })
    }

    /// The faces and edges.
    #[inline(always)]
    pub fn net(&self) -> &Net {
        &self.ruled.net
    }

    /// Whether every face has the scheme's own shape.
    pub fn has_only_whole_faces(&self) -> bool {
        self.shape == Shape::Triangle || matches!(self.net().faces, Faces::Quads)
    }

    /// One for a face of the scheme's own shape, and otherwise one for each corner.
    #[inline]
    pub fn domain_count(&self, face: usize) -> usize {
        Some(self.net().faces.corners(face).len()).filter(|&count| count != self.shape.sides()).unwrap_or(1)
    }

    /// How much of the crease rule the first new point along a spoke takes, in the step from `level`.
    #[inline]
    pub fn weight_at_start(&self, spoke: u32, level: u32) -> f32 {
        let creases = &self.ruled.creases;
        let edge = spoke as usize / 2;
        if level < self.levels {
            creases.weight(edge, level, if spoke.is_multiple_of(2) { 1 } else { (2 << level) - 1 })
        } else {
            f32::from(creases.of(edge) >= INFINITELY_SHARP)
        }
    }

    /// Whether a spoke parts the normals at a corner's vertex. A crease that ends there does not.
    pub fn parts_normals(&self, corner: usize, spoke: u32) -> bool {
        let mask = self.ruled.masks.at(self.net().indices[corner] as usize, self.levels);
        let edge = spoke as usize / 2;
        self.ruled.creases.of(edge) >= INFINITELY_SHARP
            && (mask.smooth() < 1.0 || self.net().adjacency.kinds[edge] != EdgeKind::Interior)
    }
}

//! The plan for a cage's UVs, or any values with seams, which refine as positions do, on the cage cut along its seams.

use planish_mesh::{Mesh, NO_INDEX, Scheme, Values};
use planish_parallel::OutOfMemory;

use crate::plan::channel::Channel;
use crate::rules::seam::Cut;
use crate::rules::sharpness::Sharpness;
use crate::topology::net::Net;

pub(crate) struct UvPlan {
    pub channel: Channel,
    /// Bilinear UVs refine linearly in every mode, but OpenSubdiv still slides the cage's UVs along their seams
    /// when it takes the limit. This has the rules for that.
    pub sliding: Option<Channel>,
    /// Which value each vertex of the cut cage has.
    pub sources: Vec<u32>,
    /// Whether each cage face lacks a UV at some corner. Its children then have none at all.
    pub is_bare: Vec<bool>,
}

impl UvPlan {
    pub(crate) fn new(
        cage: &Mesh,
        uvs: &Values,
        net: &Net,
        sharpness: &Sharpness,
        level: u32,
        limit: bool,
    ) -> Result<Self, OutOfMemory> {
        let (cut, is_bare) = cut_at_seams(cage, uvs, net)?;

        let rules = cage.rules();
        let channel = |sharpness| Channel::new(cut.net.clone(), sharpness, level, &rules);
        let by_mode = || channel(cut.sharpness(net, sharpness, &rules, level)?);
        let (channel, sliding) = match rules.scheme {
            Scheme::Bilinear => (channel(Sharpness::linear(&cut.net)?)?, limit.then(by_mode).transpose()?),
            Scheme::CatmullClark | Scheme::Loop => (by_mode()?, None),
        };
        Ok(Self { channel, sliding, sources: cut.uvs, is_bare })
    }
}

/// The cage cut along its seams, and whether each face lacks a UV at some corner.
pub(super) fn cut_at_seams(cage: &Mesh, uvs: &Values, net: &Net) -> Result<(Cut, Vec<bool>), OutOfMemory> {
    let mut indices = uvs.indices(cage.topology()).to_vec();
    let is_bare = (0..net.face_count()).map(|face| {
        let corners = &mut indices[net.faces.corners(face)];
        corners.contains(&NO_INDEX).then(|| corners.fill(NO_INDEX)).is_some()
    });
    let is_bare = is_bare.collect();
    Ok((Cut::new(net, &indices)?, is_bare))
}

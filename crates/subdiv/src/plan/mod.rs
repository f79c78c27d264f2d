//! All that follows from a cage's topology and rules, worked out once for any number of poses.

pub(crate) mod channel;
pub(crate) mod endless;
mod marks;
pub(crate) mod size;
mod tags;
pub(crate) mod uv;

use std::sync::Arc;

use planish_mesh::{Mesh, Rules, Scheme, Topology, Values};
use planish_parallel::join;

use self::channel::Channel;
use self::size::Size;
use self::uv::UvPlan;
use crate::Error;
use crate::rules::classify;
use crate::rules::crease::Creases;
use crate::rules::sharpness::Sharpness;
use crate::topology::net::Net;

/// How to take one topology to one level. Make it once, and [evaluate](Self::evaluator) it for each pose.
///
/// Its size is in proportion to the cage, not to the result, and a clone shares it.
#[derive(Clone, Debug)]
pub struct Plan(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    cage: Arc<Topology>,
    rules: Rules,
    level: u32,
    channel: Channel,
    /// The grids that are not in holes.
    grids: Vec<u32>,
    /// The cage's edges that are handed on as creases while they stay sharp: tagged and non-manifold ones.
    tagged_edges: Vec<usize>,
    /// Their sharpness on the grids' net, where the channel's is overridden by the bilinear scheme.
    tag_creases: Option<Creases>,
}

impl Plan {
    /// Plans `level` steps from `cage`.
    pub fn new(cage: &Arc<Topology>, rules: &Rules, level: u32) -> Result<Self, Error> {
        Ok(Self::with_extra(cage, rules, level, |_, _| ())?.0)
    }

    /// Also hands the cage's net and sharpness to `extra`, which plans the UVs.
    pub(crate) fn with_extra<T>(
        cage: &Arc<Topology>,
        rules: &Rules,
        level: u32,
        extra: impl FnOnce(&Net, &Sharpness) -> T,
    ) -> Result<(Self, T), Error> {
        let size = Size::of_topology(cage, rules, level)?;
        if !size.fits_indices() {
            return Err(Error::TooLarge { level, faces: size.faces });
        }
        let net = Net::new(cage)?;
        let by_tags = || -> Result<_, Error> {
            let tags = classify::tagged_edges(cage, &net)?;
            let tagged_edges = classify::edges_to_tag(&net, &tags);
            Ok((classify::visible_faces(cage, &net, &tags, rules), tagged_edges, tags))
        };
        let (by_tags, pinned) = join(by_tags, || classify::pinned_vertices(&net, rules));
        let (mut grids, tagged_edges, tags) = by_tags?;
        let mut sharpness = classify::sharpness(cage, &net, tags, pinned?, rules, level)?;
        let extra = extra(&net, &sharpness);
        let mut tag_creases = None;
        if rules.scheme == Scheme::Bilinear {
            tag_creases = Some(std::mem::replace(&mut sharpness, Sharpness::linear(&net)?).creases);
        }

        let channel = Channel::new(net, sharpness, level, rules)?;
        if channel.opening.is_some() {
            grids =
                grids.iter().flat_map(|&face| cage.face_corners(face as usize)).map(|c| c as u32).collect();
            tag_creases = tag_creases.map(|tags| tags.refined(channel.grids.net.edge_count())).transpose()?;
        }
        Ok((
            Self(Arc::new(Inner {
                cage: cage.clone(),
                rules: *rules,
                level,
                channel,
                grids,
                tagged_edges,
                tag_creases,
            })),
            extra,
        ))
    }

    /// The plan of values that have seams, as UVs have. Its cage is this one cut along those, with the same faces. Also gives
    /// the index of the value at each vertex of that.
    pub fn of_seams(cage: &Mesh, values: &Values, level: u32) -> Result<(Self, Vec<u32>), Error> {
        let seams =
            |net: &Net, sharpness: &Sharpness| UvPlan::new(cage, values, net, sharpness, level, false);
        let (plan, seams) = Self::with_extra(cage.topology(), &cage.rules(), level, seams)?;
        let UvPlan { channel, sources, .. } = seams?;
        let net = channel.cage();
        let cut = Topology::trusted(net.vertex_count(), net.indices.clone(), net.faces.clone(), None);
        let grids = plan.0.grids.clone();
        let inner = Inner {
            cage: cut.into(),
            rules: cage.rules(),
            level,
            channel,
            grids,
            tagged_edges: Vec::new(),
            tag_creases: None,
        };
        Ok((Self(inner.into()), sources))
    }

    /// The level that it leads to.
    pub fn level(&self) -> u32 {
        self.0.level
    }

    pub(crate) fn rules(&self) -> Rules {
        self.0.rules
    }

    /// The topology that it starts from.
    pub fn cage(&self) -> &Arc<Topology> {
        &self.0.cage
    }

    /// The number of refined vertices. The cage's come first and keep their numbers.
    pub fn vertex_count(&self) -> usize {
        self.0.channel.numbering().point_count()
    }

    /// The number of refined faces.
    pub fn face_count(&self) -> usize {
        self.first_child(self.0.cage.face_count())
    }

    /// The cage face that a refined face came from, or `None` if there is no such refined face.
    pub fn cage_face(&self, face: usize) -> Option<usize> {
        if self.0.level == 0 {
            return (face < self.face_count()).then_some(face);
        }
        self.0.grids.get(face >> (2 * self.0.channel.depth)).map(|&grid| self.face_of_grid(grid))
    }

    /// How many refined faces come from the cage faces before this one.
    pub(crate) fn first_child(&self, cage_face: usize) -> usize {
        if self.0.level == 0 {
            return cage_face;
        }
        self.0.grids.partition_point(|&grid| self.face_of_grid(grid) < cage_face)
            << (2 * self.0.channel.depth)
    }

    pub(crate) fn face_of_grid(&self, grid: u32) -> usize {
        if self.0.channel.opening.is_some() {
            self.0.cage.layout().face_of(grid as usize)
        } else {
            grid as usize
        }
    }

    /// Whether each corner of the grids' net is outside the holes.
    pub(crate) fn visibility(&self) -> impl Fn(usize) -> bool + use<> {
        let channel = &self.0.channel;
        let grids = &self.0.grids;
        let sides = channel.shape.sides();
        let count = channel.grids.net.face_count();
        let mut is_visible = vec![false; if grids.len() == count { 0 } else { count }];
        if !is_visible.is_empty() {
            grids.iter().for_each(|&grid| is_visible[grid as usize] = true);
        }
        move |corner| is_visible.is_empty() || is_visible[corner / sides]
    }

    /// The way from the cage's values to the refined ones.
    pub fn channel(&self) -> &Channel {
        &self.0.channel
    }

    /// The same grids, for other values that have a channel of their own.
    pub fn with_channel(&self, channel: &Channel) -> Self {
        let Inner { cage, level, grids, .. } = &*self.0;
        let channel = channel.clone();
        Self(Arc::new(Inner {
            cage: cage.clone(),
            rules: self.0.rules,
            level: *level,
            channel,
            grids: grids.clone(),
            tagged_edges: Vec::new(),
            tag_creases: None,
        }))
    }

    /// The grids that are not in holes.
    pub fn visible_grids(&self) -> &[u32] {
        &self.0.grids
    }
}

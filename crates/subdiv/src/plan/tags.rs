//! The creases and sharp vertices that a refined mesh still has.

use std::collections::BTreeMap;

use planish_mesh::{Crease, INFINITELY_SHARP, SharpVertex};

use super::{Inner, Plan};
use crate::rules::crease::decayed;

impl Plan {
    pub(crate) fn remaining_creases(&self) -> Vec<Crease> {
        let Inner { channel, tagged_edges, tag_creases, .. } = &*self.0;
        let adjacency = &channel.grids.net.adjacency;
        let numbering = channel.numbering();
        let creases = tag_creases.as_ref().unwrap_or(&channel.grids.creases);
        let is_visible = &self.visibility();
        let halves = if channel.opening.is_some() { 2 } else { 1 };
        let mut remaining = Vec::new();
        for edge in tagged_edges.iter().flat_map(|&edge| halves * edge..halves * (edge + 1)) {
            let lasts = creases.varies(edge) || creases.at(edge, channel.depth, 0) > 0.0;
            if lasts && adjacency.sides(edge).any(is_visible) {
                let point = |k: usize| numbering.point(adjacency.edges[edge] as usize, k, 0) as u32;
                let pieces =
                    (0..numbering.n).map(|k| (k, creases.at(edge, channel.depth, k).min(INFINITELY_SHARP)));
                remaining.extend(
                    pieces.filter(|piece| piece.1 > 0.0).map(|(k, s)| Crease::new(point(k), point(k + 1), s)),
                );
            }
        }
        remaining
    }

    pub(crate) fn remaining_sharp_vertices(&self) -> Vec<SharpVertex> {
        // A later tag on a vertex overrides an earlier one, even if it is the first to decay.
        let tags = self.cage().sharp_vertices().iter();
        let tags: BTreeMap<u32, f32> =
            tags.map(|tag| (tag.vertex, decayed(tag.sharpness, self.level()))).collect();
        tags.into_iter().filter(|tag| tag.1 > 0.0).map(|(vertex, s)| SharpVertex::new(vertex, s)).collect()
    }
}

//! Which rule each of a net's vertices follows at each level.

use bytemuck::{Pod, Zeroable};
use planish_mesh::INFINITELY_SHARP;
use planish_parallel::{OutOfMemory, filled};

use crate::rules::crease::{decayed, old_rule_weight};
use crate::rules::sharpness::Sharpness;
use crate::topology::net::Net;

/// A blend of the three vertex rules. The smooth rule has the weight that the other two leave.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Mask {
    /// The weight of staying put.
    pub corner: f32,
    /// The weight of following a crease.
    pub crease: f32,
    /// The spokes of that crease.
    pub spokes: [u32; 2],
}

impl Mask {
    /// The smooth rule alone.
    pub const SMOOTH: Self = Self { corner: 0.0, crease: 0.0, spokes: [0; 2] };
    const CORNER: Self = Self { corner: 1.0, ..Self::SMOOTH };

    /// The weight of the smooth rule.
    #[inline]
    pub fn smooth(&self) -> f32 {
        1.0 - self.corner - self.crease
    }

    /// The rule of a vertex of some sharpness, with those of its spokes that are sharp.
    fn of(sharpness: f32, mut sharp: impl Iterator<Item = u32>) -> Self {
        match [sharp.next(), sharp.next(), sharp.next()] {
            _ if sharpness > 0.0 => Self::CORNER,
            [_, _, Some(_)] => Self::CORNER,
            [Some(a), Some(b), _] => Self { corner: 0.0, crease: 1.0, spokes: [a, b] },
            _ => Self::SMOOTH,
        }
    }

    /// The mask of a step, from a vertex's sharpness before and after it, and the same for each of its spokes.
    pub fn of_step(vertex: [f32; 2], spokes: impl Iterator<Item = (u32, [f32; 2])> + Clone) -> Self {
        let [old, new] = [0, 1].map(|when| {
            Self::of(
                vertex[when],
                spokes.clone().filter(|(_, step)| step[when] > 0.0).map(|(spoke, _)| spoke),
            )
        });
        if new == old {
            old
        } else {
            old.blend(new, old_rule_weight(spokes.map(|(_, step)| step).chain([vertex])))
        }
    }

    fn blend(self, other: Self, weight: f32) -> Self {
        Self {
            corner: weight * self.corner + (1.0 - weight) * other.corner,
            crease: weight * self.crease + (1.0 - weight) * other.crease,
            spokes: if self.crease > 0.0 { self.spokes } else { other.spokes },
        }
    }
}

/// A mask for each vertex and step, and one more, never a blend, for the limit.
#[derive(Clone, Debug)]
pub struct Masks {
    /// Where each vertex's masks start in `table`. Smooth vertices share the first, and pinned ones the next.
    pub starts: Vec<u32>,
    /// The masks.
    pub table: Vec<Mask>,
}

impl Masks {
    pub(crate) fn new(net: &Net, sharpness: &Sharpness, levels: u32) -> Result<Self, OutOfMemory> {
        let Sharpness { creases, vertices, followers, .. } = sharpness;
        let count = levels as usize + 1;
        let mut table = [vec![Mask::SMOOTH; count], vec![Mask::CORNER; count]].concat();
        let is_pinned = |vertex: usize| vertices[vertex] >= INFINITELY_SHARP;
        let mut starts = filled(vertices.len(), |vertex| if is_pinned(vertex) { count as u32 } else { 0 })?;

        const NO_SPOKE: u32 = u32::MAX;
        let sharp_edges = (0..net.edge_count()).filter(|&edge| creases.of(edge) > 0.0);
        let sharp_vertices = (0..vertices.len()).filter(|&vertex| vertices[vertex] > 0.0);
        // `collect` would step through this chain an item at a time, and it spans every edge.
        let mut touches: Vec<(usize, u32)> = Vec::new();
        sharp_edges
            .flat_map(|edge| net.ends(edge).into_iter().zip(2 * edge as u32..))
            .chain(sharp_vertices.map(|vertex| (vertex, NO_SPOKE)))
            .filter(|&(vertex, _)| !is_pinned(vertex))
            .for_each(|touch| touches.push(touch));
        touches.sort_unstable();

        for touches in touches.chunk_by(|a, b| a.0 == b.0) {
            let vertex = touches[0].0;
            let spokes = touches.iter().map(|touch| touch.1).filter(|&spoke| spoke != NO_SPOKE);
            starts[vertex] = table.len() as u32;
            for step in (0..=levels).map(|level| [level, levels.min(level + 1)]) {
                let of_spoke = move |spoke| (spoke, step.map(|level| creases.at_start(spoke, level)));
                table.push(Mask::of_step(
                    step.map(|level| decayed(vertices[vertex], level)),
                    spokes.clone().map(of_spoke),
                ));
            }
        }

        for follower in followers {
            let [following, leader] =
                [follower.vertex, follower.leader].map(|vertex| starts[vertex] as usize);
            for level in 0..count {
                let corner = if follower.held >> level & 1 == 1 { 1.0 } else { table[leader + level].corner };
                table[following + level] = Mask::CORNER.blend(table[following + level], corner);
            }
        }
        Ok(Self { starts, table })
    }

    /// A vertex's mask for the step from `level`.
    #[inline]
    pub fn at(&self, vertex: usize, level: u32) -> &Mask {
        &self.table[(self.starts[vertex] + level) as usize]
    }
}

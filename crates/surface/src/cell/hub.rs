//! The topology and the sharpness round one vertex, and from which level on they are regular.
//!
//! A cell is a B-spline patch once each of its corners is *regular*: its *fan*, the faces round it as far as infinitely
//! sharp edges, is one of these, and its rule never changes again. Under Loop they have 6, 3 and 1 triangles.
//!
//! ```text
//!   +---+---+
//!   |   |   |
//!   +---o---+      +---+---+      +---+
//!   |   |   |      |   |   |      |   |
//!   +---+---+      +===o===+      o===+
//!    a disc        on a crease    a corner
//! ```
//!
//! A disc that one even, semi-sharp crease runs straight through counts too, since `strips.rs` has a formula for that.
//! The fan is the same at every level, so it is walked on the cage. Only sharpness and masks are asked by level.

use planish_mesh::INFINITELY_SHARP;
use planish_subdiv::{Blend, Endless, Mask, Shape};

use super::ring::{Crossing, Ring, size};

/// A point that faces meet at. Each of them is named by its corner of the cage.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Hub {
    Vertex(usize),
    /// The centre of a face that is not a quad, from level 1 on.
    Centre(usize),
}

/// A face's two edges at a hub.
pub(crate) const AHEAD: usize = 0;
pub(crate) const BEHIND: usize = 1;

/// What a face sees at a hub.
pub(crate) enum Regularity {
    /// A [`Ring`] will do from now on.
    Regular(Option<Crossing>),
    Irregular,
}

/// The faces round a hub that one face can reach without crossing an infinitely sharp edge.
struct Fan {
    /// The last face's corner, ahead and behind.
    ends: [usize; 2],
    count: usize,
    is_closed: bool,
    semi_sharp: [Option<SemiSharp>; 2],
}

#[derive(Clone, Copy)]
struct SemiSharp {
    edge: usize,
    sharpness: f32,
    /// How many faces lie between it and the edge ahead.
    faces_before: usize,
}

fn regular_valence(shape: Shape) -> usize {
    if shape == Shape::Quad { 4 } else { 6 }
}

impl Hub {
    pub(crate) fn valence(self, rules: &Endless) -> usize {
        match self {
            Self::Vertex(vertex) => rules.net().adjacency.rings.at(vertex).len(),
            Self::Centre(face) => rules.net().faces.corners(face).len(),
        }
    }

    /// Its faces' corners, in ascending order.
    pub(crate) fn corners(self, rules: &Endless) -> impl Iterator<Item = usize> + Clone {
        (0..self.valence(rules)).map(move |slot| match self {
            Self::Vertex(vertex) => rules.net().adjacency.rings.at(vertex)[slot] as usize,
            Self::Centre(face) => rules.net().faces.start(face) + slot,
        })
    }

    /// Where a corner comes among those.
    #[inline]
    pub(crate) fn slot(self, rules: &Endless, corner: usize) -> usize {
        match self {
            Self::Vertex(vertex) => {
                rules.net().adjacency.rings.at(vertex).partition_point(|&other| (other as usize) < corner)
            }
            Self::Centre(face) => corner - rules.net().faces.start(face),
        }
    }

    /// The spoke of one of a face's edges, if that is an edge of the cage.
    #[inline]
    pub(crate) fn spoke(self, rules: &Endless, corner: usize, side: usize) -> Option<u32> {
        matches!(self, Self::Vertex(_)).then(|| rules.net().spokes_at(corner)[side])
    }

    #[inline]
    pub(crate) fn sharpness(self, rules: &Endless, corner: usize, side: usize, level: u32) -> f32 {
        self.spoke(rules, corner, side)
            .map_or(0.0, |spoke| rules.ruled.creases.at_start(spoke, level.min(rules.levels)))
    }

    /// The face across one of a face's edges, unless that edge is infinitely sharp.
    #[inline]
    pub(crate) fn across(self, rules: &Endless, corner: usize, side: usize) -> Option<usize> {
        let faces = &rules.net().faces;
        let adjacency = &rules.net().adjacency;
        // The corner that the edge starts at.
        let start = if side == AHEAD { corner } else { faces.previous(corner) };
        match self {
            Self::Vertex(_) if rules.ruled.creases.of(adjacency.edge_of(start)) >= INFINITELY_SHARP => None,
            Self::Vertex(_) if side == AHEAD => Some(faces.next(adjacency.twins[start] as usize)),
            Self::Vertex(_) => Some(adjacency.twins[start] as usize),
            Self::Centre(_) => Some(if side == AHEAD { faces.previous(corner) } else { faces.next(corner) }),
        }
    }

    #[inline]
    pub(crate) fn mask(self, rules: &Endless, level: u32) -> &Mask {
        match self {
            Self::Vertex(vertex) => rules.ruled.masks.at(vertex, level.min(rules.levels)),
            Self::Centre(_) => &Mask::SMOOTH,
        }
    }

    fn keeps_its_rule(self, rules: &Endless, level: u32) -> bool {
        (level + 1..=rules.levels).all(|later| self.mask(rules, later) == self.mask(rules, level))
    }

    /// Whether every level from this one on has the same rules here.
    pub(crate) fn is_settled(self, rules: &Endless, level: u32) -> bool {
        let is_fixed =
            |corner| [0.0, INFINITELY_SHARP].contains(&self.sharpness(rules, corner, AHEAD, level));
        self.keeps_its_rule(rules, level) && self.corners(rules).all(is_fixed)
    }

    /// Walks round from `corner`'s face both ways, as far as infinitely sharp edges. It gives up on a fan that has too
    /// many faces or semi-sharp edges to be regular, or a face of another shape.
    fn fan(self, rules: &Endless, corner: usize, level: u32) -> Option<Fan> {
        let faces = &rules.net().faces;
        let has_shape =
            |corner: usize| level > 0 || faces.corners(faces.face_of(corner)).len() == rules.shape.sides();
        if !has_shape(corner) {
            return None;
        }
        let mut fan = Fan { ends: [corner; 2], count: 1, is_closed: false, semi_sharp: [None; 2] };
        for side in [BEHIND, AHEAD] {
            while !fan.is_closed
                && let Some(next) = self.across(rules, fan.ends[side], side)
            {
                if fan.count > regular_valence(rules.shape) || !has_shape(next) {
                    return None;
                }
                let sharpness = self.sharpness(rules, fan.ends[side], side, level);
                if sharpness > 0.0 {
                    let edge = rules.net().spokes_at(fan.ends[side])[side] as usize / 2;
                    let free = fan.semi_sharp.iter_mut().find(|slot| slot.is_none())?;
                    *free = Some(SemiSharp { edge, sharpness, faces_before: fan.count });
                }
                fan.ends[side] = next;
                fan.is_closed = next == corner;
                fan.count += usize::from(!fan.is_closed);
            }
        }
        Some(fan)
    }

    /// Whether a fan is a whole disc of the regular valence, with no other faces at the hub.
    fn is_disc(self, rules: &Endless, fan: &Fan) -> bool {
        fan.is_closed && fan.count == regular_valence(rules.shape) && fan.count == self.valence(rules)
    }

    /// Whether the hub's rule at a level is that of a B-spline over a fan that has no semi-sharp edges.
    fn has_regular_rule(self, rules: &Endless, fan: &Fan, level: u32) -> bool {
        let mask = self.mask(rules, level);
        let is_the_masks = |side: usize| {
            self.spoke(rules, fan.ends[side], side).is_some_and(|spoke| mask.spokes.contains(&spoke))
        };
        if fan.is_closed {
            self.is_disc(rules, fan) && mask.smooth() == 1.0
        } else if fan.count == 1 {
            mask.corner == 1.0
        } else {
            fan.count == regular_valence(rules.shape) / 2
                && mask.crease == 1.0
                && is_the_masks(AHEAD)
                && is_the_masks(BEHIND)
        }
    }

    /// Whether two edges of a disc are one crease that runs straight through it, and decays evenly.
    fn is_crossed(self, rules: &Endless, [first, second]: [SemiSharp; 2], level: u32) -> bool {
        let creases = &rules.ruled.creases;
        second.faces_before == first.faces_before + regular_valence(rules.shape) / 2
            && first.sharpness == second.sharpness
            && !creases.varies(first.edge)
            && !creases.varies(second.edge)
            && (level..=rules.levels).all(|later| self.mask(rules, later).corner == 0.0)
    }

    /// What `corner`'s face sees here, from a level on.
    pub(crate) fn regularity(self, rules: &Endless, corner: usize, level: u32) -> Regularity {
        let Some(fan) = self.fan(rules, corner, level) else { return Regularity::Irregular };
        match fan.semi_sharp {
            [None, _] if self.has_regular_rule(rules, &fan, level) && self.keeps_its_rule(rules, level) => {
                Regularity::Regular(None)
            }
            [Some(first), Some(second)]
                if self.is_disc(rules, &fan) && self.is_crossed(rules, [first, second], level) =>
            {
                let toward = first.faces_before * size(rules.shape) / regular_valence(rules.shape);
                // An even crease is the same at every point, so any `k` will do that has a piece on both sides.
                Regularity::Regular(Some(Crossing { edge: first.edge, k: 2, toward }))
            }
            _ => Regularity::Irregular,
        }
    }

    /// The ring as `corner`'s face sees it. `face` gives a face's edge ahead, its diagonal and its edge behind.
    /// At an irregular hub, only the face itself and the two beside it mean anything. Points beyond a sharp edge
    /// are mirrored from this side.
    #[inline]
    pub(crate) fn ring<T: Blend>(
        self,
        rules: &Endless,
        corner: usize,
        centre: T,
        face: impl Fn(usize) -> [T; 3],
    ) -> Ring<T> {
        let across = |corner: Option<usize>, side| self.across(rules, corner?, side);
        let before = across(Some(corner), AHEAD);
        let after = across(Some(corner), BEHIND);
        let mut ring = Ring::linear(rules.shape, centre, face(corner));
        let r = &mut ring.around;
        match rules.shape {
            Shape::Quad => {
                if let Some(before) = before {
                    [r[6], r[7], _] = face(before);
                }
                if let Some(after) = after {
                    [_, r[3], r[4]] = face(after);
                }
                r[5] = match (before, across(after, BEHIND)) {
                    (None, _) => r[4] * 2.0 - r[3],
                    (_, None) => r[6] * 2.0 - r[7],
                    (_, Some(opposite)) => face(opposite)[1],
                };
            }
            Shape::Triangle => {
                if let Some(before) = before {
                    r[5] = face(before)[0];
                    r[4] = self.across(rules, before, AHEAD).map_or(r[5] - r[0], |far| face(far)[0]);
                }
                if let Some(after) = after {
                    r[2] = face(after)[2];
                    r[3] = self.across(rules, after, BEHIND).map_or(r[2] - r[1], |far| face(far)[2]);
                }
                match (before, after) {
                    (None, Some(_)) => r[4] = r[3] - r[2],
                    (Some(_), None) => r[3] = r[4] - r[5],
                    (None, None) | (Some(_), Some(_)) => {}
                }
            }
        }
        ring
    }
}

//! The topology and the sharpness round one vertex, and from which level on they are regular.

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
        let (faces, adjacency) = (&rules.net().faces, &rules.net().adjacency);
        let own = if side == AHEAD { corner } else { faces.previous(corner) };
        match self {
            Self::Vertex(_) if rules.ruled.creases.of(adjacency.edge_of(own)) >= INFINITELY_SHARP => None,
            Self::Vertex(_) if side == AHEAD => Some(faces.next(adjacency.twins[own] as usize)),
            Self::Vertex(_) => Some(adjacency.twins[own] as usize),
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

    /// Looks at the fan of faces that `corner` is in, as far as infinitely sharp edges.
    pub(crate) fn regularity(self, rules: &Endless, corner: usize, level: u32) -> Regularity {
        let (shape, mask) = (rules.shape, self.mask(rules, level));
        let valence = if shape == Shape::Quad { 4 } else { 6 };
        // Each side's last face, and the semi-sharp edges, by how many faces they are from the edge ahead.
        let (mut ends, mut count, mut is_closed) = ([corner; 2], 1, false);
        let (mut sharp, mut sharp_count) = ([(0, 0.0, 0); 2], 0);
        let fits = |corner: usize| {
            level > 0 || rules.net().faces.corners(rules.net().faces.face_of(corner)).len() == shape.sides()
        };
        for side in [BEHIND, AHEAD] {
            while let Some(next) = self.across(rules, ends[side], side).filter(|_| !is_closed) {
                let sharpness = self.sharpness(rules, ends[side], side, level);
                if count > valence || !fits(next) || sharpness > 0.0 && sharp_count == 2 {
                    return Regularity::Irregular;
                } else if sharpness > 0.0 {
                    sharp[sharp_count] =
                        (count, sharpness, rules.net().spokes_at(ends[side])[side] as usize / 2);
                    sharp_count += 1;
                }
                is_closed = next == corner;
                (ends[side], count) = (next, count + usize::from(!is_closed));
            }
        }
        let is_disc = is_closed && count == valence && count == self.valence(rules);
        let is_on_crease = || {
            [AHEAD, BEHIND].into_iter().all(|side| {
                self.spoke(rules, ends[side], side).is_some_and(|spoke| mask.spokes.contains(&spoke))
            })
        };
        let has_regular_rule = is_disc && mask.smooth() == 1.0
            || !is_closed && count == valence / 2 && mask.crease == 1.0 && is_on_crease()
            || !is_closed && count == 1 && mask.corner == 1.0;
        let [(first, sharpness, edge), (second, other_sharpness, other_edge)] = sharp;
        let is_crossed = || {
            let creases = &rules.ruled.creases;
            is_disc
                && second == first + valence / 2
                && sharpness == other_sharpness
                && !creases.varies(edge)
                && !creases.varies(other_edge)
                && (level..=rules.levels).all(|later| self.mask(rules, later).corner == 0.0)
        };
        match sharp_count {
            _ if !fits(corner) => Regularity::Irregular,
            0 if has_regular_rule && self.keeps_its_rule(rules, level) => Regularity::Regular(None),
            // An even crease is the same at every point, so any `k` will do that has a piece on both sides.
            2 if is_crossed() => {
                Regularity::Regular(Some(Crossing { edge, k: 2, toward: first * size(shape) / valence }))
            }
            _ => Regularity::Irregular,
        }
    }

    /// The ring as `corner`'s face sees it. `face` gives a face's edge ahead, its diagonal and its edge behind.
    /// At an irregular hub, only the face itself and the two beside it mean anything.
    #[inline]
    pub(crate) fn ring<T: Blend>(
        self,
        rules: &Endless,
        corner: usize,
        centre: T,
        face: impl Fn(usize) -> [T; 3],
    ) -> Ring<T> {
        let across = |corner: Option<usize>, side| self.across(rules, corner?, side);
        let (before, after) = (across(Some(corner), AHEAD), across(Some(corner), BEHIND));
        let mut ring = Ring::linear(rules.shape, centre, face(corner));
        let r = &mut ring.around;
        match rules.shape {
            Shape::Quad => {
                before.into_iter().for_each(|before| [r[6], r[7], _] = face(before));
                after.into_iter().for_each(|after| [_, r[3], r[4]] = face(after));
                r[5] = match (before, across(after, BEHIND)) {
                    (None, _) => r[4] * 2.0 - r[3],
                    (_, None) => r[6] * 2.0 - r[7],
                    (_, Some(opposite)) => face(opposite)[1],
                };
            }
            Shape::Triangle => {
                before.into_iter().for_each(|before| r[5] = face(before)[0]);
                after.into_iter().for_each(|after| r[2] = face(after)[2]);
                after
                    .into_iter()
                    .for_each(|_| r[3] = across(after, BEHIND).map_or(r[2] - r[1], |far| face(far)[2]));
                before
                    .into_iter()
                    .for_each(|_| r[4] = across(before, AHEAD).map_or(r[5] - r[0], |far| face(far)[0]));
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

//! All the faces round an irregular point, level after level. The faces there share one chain of these, so a
//! pole costs in proportion to its valence.

use std::sync::{Arc, OnceLock};

use glam::{Vec3A, Vec4};
use planish_subdiv::{
    Blend, Endless, Shape, crease_limit, edge_point, fan_normal, loop_weight, move_vertex, smooth_limit,
    smooth_vertex,
};

use super::hub::{AHEAD, BEHIND, Hub};
use super::ring::Ring;

/// The smooth limit mask is not exact where a crease ends, so there it waits until the star is this much deeper.
const DART_LEVELS: u32 = 20;

#[derive(Debug)]
pub(crate) struct Star<T> {
    pub hub: Hub,
    pub level: u32,
    pub centre: T,
    /// Each face's edge ahead, its diagonal and its edge behind, measured from the centre. On the cage, a face
    /// that is not a quad has the diagonal that gives it the right face point.
    faces: Vec<[T; 3]>,
    next: OnceLock<Arc<Self>>,
    /// The limit, and each face's normal there.
    pole: OnceLock<(T, Vec<[f32; 3]>)>,
}

impl<T: Blend> Star<T> {
    pub(crate) fn new(hub: Hub, level: u32, centre: T, faces: Vec<[T; 3]>) -> Self {
        Self { hub, level, centre, faces, next: OnceLock::new(), pole: OnceLock::new() }
    }

    #[inline]
    fn face(&self, rules: &Endless, corner: usize) -> [T; 3] {
        self.faces[self.hub.slot(rules, corner)]
    }

    pub(crate) fn ring(&self, rules: &Endless, corner: usize) -> Ring<T> {
        self.hub.ring(rules, corner, self.centre, |corner| self.face(rules, corner))
    }

    /// The star one level down, made once.
    pub(crate) fn next(&self, rules: &Endless) -> &Arc<Self> {
        self.next.get_or_init(|| Arc::new(self.step(rules)))
    }

    /// The next point along a spoke.
    fn neighbor(&self, rules: &Endless, spoke: u32) -> T {
        let net = rules.net();
        let side = net.adjacency.edges[spoke as usize / 2] as usize;
        if spoke.is_multiple_of(2) {
            self.face(rules, side)[0]
        } else {
            self.face(rules, net.faces.next(side))[2]
        }
    }

    fn step(&self, rules: &Endless) -> Self {
        let hub = self.hub;
        let level = self.level;
        let zero = T::default();
        let face_point = |[ahead, diagonal, behind]: [T; 3]| (ahead + diagonal + behind) * 0.25;
        let mut sum = zero;
        let new_face = |(corner, &of_face): (usize, &[T; 3])| {
            let [ahead, _, behind] = of_face;
            let sharp = ahead * 0.5;
            let edge = hub.across(rules, corner, AHEAD).map_or(sharp, |before| {
                let before = self.face(rules, before);
                let spoke = hub.spoke(rules, corner, AHEAD);
                let smoothness = 1.0 - spoke.map_or(0.0, |spoke| rules.weight_at_start(spoke, level));
                match rules.shape {
                    Shape::Quad => {
                        let pull =
                            if level == 0 { rules.ruled.pull(&rules.net().faces, corner) } else { 0.5 };
                        edge_point(sharp, [of_face, before].map(face_point), pull * smoothness)
                    }
                    Shape::Triangle => edge_point(sharp, [behind, before[0]], 0.25 * smoothness),
                }
            });
            sum = sum + if rules.shape == Shape::Quad { ahead + face_point(of_face) } else { ahead };
            [edge, face_point(of_face), behind * 0.5]
        };
        let mut faces: Vec<[T; 3]> = hub.corners(rules).zip(&self.faces).map(new_face).collect();
        for (slot, corner) in hub.corners(rules).enumerate() {
            if let Some(after) = hub.across(rules, corner, BEHIND) {
                faces[slot][2] = faces[hub.slot(rules, after)][0];
            }
        }
        let smooth = || match rules.shape {
            Shape::Quad => smooth_vertex(zero, sum, faces.len()),
            Shape::Triangle => sum * loop_weight(faces.len()),
        };
        let moved = move_vertex(hub.mask(rules, level), zero, |spoke| self.neighbor(rules, spoke), smooth);
        faces.as_flattened_mut().iter_mut().for_each(|point| *point = *point - moved);
        Self::new(hub, level + 1, self.centre + moved, faces)
    }

    /// Hands `finish` the first star below this one on which the limit masks are exact, and the limit.
    pub(crate) fn at_limit<R>(&self, rules: &Endless, finish: impl FnOnce(&Self, T) -> R) -> R {
        let hub = self.hub;
        let mask = self.hub.mask(rules, rules.levels);
        let is_dart = mask.smooth() == 1.0
            && hub.corners(rules).any(|corner| hub.across(rules, corner, AHEAD).is_none());
        let settled =
            (self.level.max(1)..).find(|&level| hub.is_settled(rules, level)).unwrap_or(rules.levels);
        let mut deeper: Option<Self> = None;
        for _ in self.level..settled + u32::from(is_dart) * DART_LEVELS {
            deeper = Some(deeper.as_ref().unwrap_or(self).step(rules));
        }
        let star = deeper.as_ref().unwrap_or(self);
        let sum = |part: usize| star.faces.iter().fold(T::default(), |sum, face| sum + face[part]);
        let limit = if mask.corner > 0.0 {
            star.centre
        } else if mask.crease > 0.0 {
            crease_limit(star.centre, mask.spokes.map(|spoke| star.neighbor(rules, spoke)))
        } else {
            smooth_limit(rules.shape, star.faces.len(), star.centre, sum(0), sum(1))
        };
        finish(star, limit)
    }
}

impl Star<Vec4> {
    /// The surface's point here, and its normal on the side of a face.
    pub(crate) fn pole(&self, rules: &Endless, corner: usize) -> (Vec4, Vec3A) {
        let (point, normals) =
            self.pole.get_or_init(|| self.at_limit(rules, |star, point| (point, star.normals(rules))));
        (*point, normals[self.hub.slot(rules, corner)].into())
    }

    fn normals(&self, rules: &Endless) -> Vec<[f32; 3]> {
        let hub = self.hub;
        let mut normals = vec![[0.0; 3]; self.faces.len()];
        let after = |corner: usize| match hub {
            Hub::Vertex(_) if rules.parts_normals(corner, rules.net().spokes_at(corner)[BEHIND]) => None,
            Hub::Vertex(_) => rules.net().adjacency.across(rules.net().faces.previous(corner)),
            Hub::Centre(_) => hub.across(rules, corner, BEHIND),
        };
        let opens = |&corner: &usize| {
            hub.spoke(rules, corner, AHEAD).is_some_and(|spoke| rules.parts_normals(corner, spoke))
        };
        for first in hub.corners(rules).filter(opens).chain(hub.corners(rules)) {
            if normals[hub.slot(rules, first)] != [0.0; 3] {
                continue;
            }
            let fan =
                std::iter::successors(Some(first), |&corner| after(corner).filter(|&next| next != first));
            let faces =
                fan.clone().map(|corner| self.face(rules, corner)).map(|[ahead, diagonal, behind]| {
                    [ahead, if rules.shape == Shape::Quad { diagonal } else { ahead + behind }, behind]
                });
            let normal = if hub.mask(rules, self.level).corner > 0.0 {
                // A corner has no one tangent plane, so its fan gets the mean of its faces'.
                let normals =
                    faces.map(|face| Vec3A::from(fan_normal(rules.shape, [face].into_iter(), true)));
                normals.sum::<Vec3A>().normalize_or(Vec3A::Z).into()
            } else {
                fan_normal(rules.shape, faces, opens(&first))
            };
            fan.for_each(|corner| normals[hub.slot(rules, corner)] = normal);
        }
        normals
    }
}

//! The first cell of each domain: a quad or Loop's triangle as it is, or one corner's quarter of any other face.

use std::sync::Arc;

use planish_subdiv::{Blend, Endless, Shape};

use super::hub::{Hub, Regularity};
use super::ring::Ring;
use super::star::Star;
use super::{Cell, Corner};

/// Values on a cage.
pub(crate) trait Cage<T: Blend> {
    fn rules(&self) -> &Endless;

    fn value(&self, vertex: usize) -> T;

    /// The mean of a face's values.
    fn face_point(&self, face: usize) -> T;

    /// A hub's first star: one that was made before, or else the one that `make` gives.
    fn star(&self, hub: Hub, make: impl FnOnce() -> Star<T>) -> Arc<Star<T>>;

    /// `corner` is a face's first, unless the face has a domain at each.
    fn root(&self, corner: usize) -> Cell<T> {
        let rules = self.rules();
        let faces = &self.rules().net().faces;
        let face = faces.face_of(corner);
        let mut corners = <[Corner<T>; 4]>::default();
        if faces.corners(face).len() == rules.shape.sides() {
            (0..rules.shape.sides()).for_each(|k| corners[k] = self.corner(corner + k));
            return Cell { level: 0, corners };
        }
        if rules.is_linear {
            let origin = self.at(corner);
            let [ahead, _, behind] = self.offsets(corner);
            let points = [T::default(), ahead * 0.5, self.face_point(face) - origin, behind * 0.5];
            for (k, corner) in corners.iter_mut().enumerate() {
                corner.ring = Ring::linear(
                    Shape::Quad,
                    origin + points[k],
                    [1, 2, 3].map(|j| points[(k + j) % 4] - points[k]),
                );
            }
            return Cell { level: 1, corners };
        }
        let refined = |corner: usize| self.corner(corner).step(rules, 0);
        let [(before, behind), (here, ahead), (after, _)] =
            [faces.previous(corner), corner, faces.next(corner)].map(refined);
        let centre = self.star(Hub::Centre(face), || {
            let quarter = |corner: usize| {
                let around = refined(corner).0.ring.around;
                [around[2], T::default(), around[0]].map(|point| point - around[1])
            };
            Star::new(Hub::Centre(face), 1, self.face_point(face), faces.corners(face).map(quarter).collect())
        });
        corners[1].ring = here.middle(&after, Shape::Quad, ahead).turned(Shape::Quad, 2);
        corners[2] = Corner::of_star(rules, &centre, corner);
        corners[3].ring = before.middle(&here, Shape::Quad, behind);
        corners[0] = here;
        Cell { level: 1, corners }
    }

    #[inline]
    fn at(&self, corner: usize) -> T {
        self.value(self.rules().net().indices[corner] as usize)
    }

    /// A corner's edge ahead, its diagonal and its edge behind.
    #[inline]
    fn offsets(&self, corner: usize) -> [T; 3] {
        let faces = &self.rules().net().faces;
        let origin = self.at(corner);
        let next = faces.next(corner);
        let face = faces.face_of(corner);
        let [ahead, behind] = [next, faces.previous(corner)].map(|other| self.at(other) - origin);
        let diagonal = match faces.corners(face).len() {
            3 => (ahead + behind) / 3.0,
            4 => self.at(faces.next(next)) - origin,
            _ => (self.face_point(face) - origin) * 4.0 - ahead - behind,
        };
        [ahead, diagonal, behind]
    }

    fn corner(&self, corner: usize) -> Corner<T> {
        let rules = self.rules();
        let centre = self.at(corner);
        let hub = Hub::Vertex(rules.net().indices[corner] as usize);
        match hub.regularity(rules, corner, 0) {
            Regularity::Regular(crossing) => Corner {
                ring: Ring { crossing, ..hub.ring(rules, corner, centre, |corner| self.offsets(corner)) },
                star: None,
            },
            // Nothing reads an irregular ring until it has been refined.
            Regularity::Irregular => {
                let make = || {
                    Star::new(hub, 0, centre, hub.corners(rules).map(|corner| self.offsets(corner)).collect())
                };
                Corner { ring: Ring::default(), star: Some((self.star(hub, make), corner)) }
            }
        }
    }
}

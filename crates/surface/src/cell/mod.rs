//! One face at one level, with just enough round it to be refined alone, as deep as is wanted.
//!
//! A cell is the rings round its corners. Each ring can be refined with no other help, and the refined rings
//! overlap enough to give the rings of the new edge and face points. So a step costs the same at any depth.
//! It is written for any kind of value: numbers give points of the surface, and a tape gives their weights.

pub(crate) mod hub;
pub(crate) mod ring;
pub(crate) mod root;
pub(crate) mod star;

use std::sync::Arc;

use glam::Vec2;
use planish_mesh::INFINITELY_SHARP;
use planish_subdiv::{Blend, Endless, Shape};

use self::hub::{AHEAD, Regularity};
use self::ring::{Crossing, Ring, size};
use self::star::Star;

/// A corner of a cell.
#[derive(Clone, Debug, Default)]
pub(crate) struct Corner<T> {
    pub ring: Ring<T>,
    /// While it is irregular: all that lies round it, and which of the cage's corners this is.
    pub star: Option<(Arc<Star<T>>, usize)>,
}

impl<T: Blend> Corner<T> {
    #[inline]
    fn regular(ring: Ring<T>) -> Self {
        Self { ring, star: None }
    }

    /// A face's view of a star. It lets go of the star as soon as a ring will do.
    pub(crate) fn of_star(rules: &Endless, star: &Arc<Star<T>>, corner: usize) -> Self {
        let ring = star.ring(rules, corner);
        match star.hub.regularity(rules, corner, star.level) {
            Regularity::Regular(crossing) => Self::regular(Ring { crossing, ..ring }),
            Regularity::Irregular => Self { ring, star: Some((star.clone(), corner)) },
        }
    }

    /// Goes down from `level`. Also gives the crease, if any, through the new point on the side ahead.
    pub(crate) fn step(&self, rules: &Endless, level: u32) -> (Self, Option<Crossing>) {
        let creases = &rules.ruled.creases;
        let back = size(rules.shape) / 2;
        let (corner, ahead) = match &self.star {
            Some((star, corner)) => {
                let sharpness = star.hub.sharpness(rules, *corner, AHEAD, level);
                let spoke = star
                    .hub
                    .spoke(rules, *corner, AHEAD)
                    .filter(|_| sharpness > 0.0 && sharpness < INFINITELY_SHARP);
                let ahead = spoke.map(|spoke| match (spoke as usize / 2, spoke.is_multiple_of(2)) {
                    (edge, true) => Crossing { edge, k: 1, toward: 0 },
                    (edge, false) => Crossing { edge, k: (2 << level) - 1, toward: back },
                });
                (Self::of_star(rules, star.next(rules), *corner), ahead)
            }
            None => {
                let along = self.ring.crossing.filter(|crossing| crossing.toward % back == 0);
                let ahead = along.map(|old| Crossing {
                    k: if old.toward == 0 { 2 * old.k + 1 } else { 2 * old.k - 1 },
                    ..old
                });
                (Self::regular(self.ring.step(rules.shape, creases, level)), ahead)
            }
        };
        (corner, ahead.and_then(|crossing| crossing.if_sharp(creases, level + 1)))
    }

    /// The new point between this refined corner and the `next`, seen with that one ahead.
    #[inline(always)]
    pub(crate) fn middle(&self, next: &Self, shape: Shape, crossing: Option<Crossing>) -> Ring<T> {
        let a = &self.ring.around;
        let b = &next.ring.around;
        let zero = T::default();
        let around = match shape {
            Shape::Quad => [
                zero - b[2],
                b[0] - b[2],
                a[1] - a[0],
                a[2] - a[0],
                zero - a[0],
                a[6] - a[0],
                a[7] - a[0],
                b[4] - b[2],
            ],
            Shape::Triangle => {
                [zero - b[1], b[0] - b[1], a[1] - a[0], zero - a[0], a[5] - a[0], b[2] - b[1], zero, zero]
            }
        };
        Ring { centre: self.ring.centre + a[0], around, crossing }
    }
}

/// A face at some level. A triangle has no fourth corner.
#[derive(Clone, Debug)]
pub(crate) struct Cell<T> {
    pub level: u32,
    pub corners: [Corner<T>; 4],
}

/// A cell whose corners have been refined, from which each of its four children can be read off.
#[derive(Debug)]
pub(crate) struct Parent<T> {
    /// The children's.
    pub level: u32,
    pub corners: [Corner<T>; 4],
    sides: [Option<Crossing>; 4],
}

impl<T: Blend> Cell<T> {
    /// Whether it is one polynomial.
    pub(crate) fn is_regular(&self) -> bool {
        self.corners.iter().all(|corner| corner.star.is_none() && corner.ring.crossing.is_none())
    }

    pub(crate) fn refined(self, rules: &Endless) -> Parent<T> {
        let mut corners = self.corners;
        let mut sides = [None; 4];
        for k in 0..rules.shape.sides() {
            (corners[k], sides[k]) = corners[k].step(rules, self.level);
        }
        Parent { level: self.level + 1, corners, sides }
    }
}

impl<T: Blend> Parent<T> {
    /// The child at corner `k`, turned as its parent is. A triangle's fourth is the middle one, upside down.
    pub(crate) fn child(&self, shape: Shape, k: usize) -> Cell<T> {
        let middle = |shape: Shape, side: usize| {
            let [side, next] = [side, side + 1].map(|side| side % shape.sides());
            self.corners[side].middle(&self.corners[next], shape, self.sides[side])
        };
        let mut corners: [Corner<T>; 4] = Default::default();
        match (shape, k) {
            (Shape::Triangle, 3) => (0..3)
                .for_each(|j| corners[j].ring = middle(Shape::Triangle, j + 1).turned(Shape::Triangle, 1)),
            (Shape::Triangle, _) => {
                corners[k] = self.corners[k].clone();
                corners[(k + 1) % 3].ring = middle(Shape::Triangle, k).turned(Shape::Triangle, 2);
                corners[(k + 2) % 3].ring = middle(Shape::Triangle, k + 2);
            }
            (Shape::Quad, _) => {
                corners[k] = self.corners[k].clone();
                corners[(k + 1) % 4].ring = middle(Shape::Quad, k).turned(Shape::Quad, 2);
                corners[(k + 3) % 4].ring = middle(Shape::Quad, k + 3);
                let centre = &mut corners[(k + 2) % 4].ring;
                centre.centre = self.corners[k].ring.centre + self.corners[k].ring.around[1];
                for j in 0..4 {
                    let around = &self.corners[(k + j) % 4].ring.around;
                    centre.around[2 * j] = around[2] - around[1];
                    centre.around[2 * j + 1] = T::default() - around[1];
                }
            }
        }
        Cell { level: self.level, corners }
    }
}

/// Where each corner of a cell lies in it.
#[inline(always)]
pub(crate) fn corner_place(shape: Shape, k: usize) -> Vec2 {
    match shape {
        Shape::Quad => [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y][k],
        Shape::Triangle => [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::NAN][k],
    }
}

/// The child that a place lies in, the place in that child, and how much faster it moves there. Doubling is exact.
#[inline(always)]
pub(crate) fn child_at(shape: Shape, place: Vec2) -> (usize, Vec2, f32) {
    let right = place.x >= 0.5;
    let up = place.y >= 0.5;
    let doubled =
        |right: bool, up: bool| place * 2.0 - Vec2::new(f32::from(u8::from(right)), f32::from(u8::from(up)));
    match shape {
        Shape::Quad => (usize::from(right) ^ (3 * usize::from(up)), doubled(right, up), 2.0),
        Shape::Triangle if right => (1, doubled(true, false), 2.0),
        Shape::Triangle if up => (2, doubled(false, true), 2.0),
        Shape::Triangle if f64::from(place.x) + f64::from(place.y) <= 0.5 => (0, place * 2.0, 2.0),
        Shape::Triangle => (3, inside(shape, 1.0 - place * 2.0), -2.0),
    }
}

/// The nearest place in a cell. In a triangle the sum is then at most one, even without rounding.
#[inline(always)]
pub(crate) fn inside(shape: Shape, place: Vec2) -> Vec2 {
    let Vec2 { x, y } = place.clamp(Vec2::ZERO, Vec2::ONE);
    match shape {
        Shape::Quad => Vec2::new(x, y),
        Shape::Triangle if x >= y => Vec2::new(x, y.min(1.0 - x)),
        Shape::Triangle => Vec2::new(x.min(1.0 - y), y),
    }
}

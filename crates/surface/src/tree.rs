//! A domain as a quadtree whose leaves are patches. It grows only where it is looked at.

use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3A, Vec4};
use planish_subdiv::{Endless, Shape};

use crate::cell::star::Star;
use crate::cell::{Cell, Parent, child_at, corner_place};
use crate::ledger::Ledger;
use crate::patch::{Jet, Patch};
use crate::strips::Strips;

/// Deeper nodes are made afresh each time. Few places lie in them, since those beside poles do not.
const DEEPEST_KEPT: u32 = 22;
/// For a single place, nodes are kept only to this level. Closest points fall beside poles, each at a place of its own.
const DEEPEST_KEPT_FOR_PLACE: u32 = 10;
/// A place that is still in an irregular cell at this level is nearer to the pole than `f32` can tell.
pub(crate) const DEEPEST: u32 = 48;
/// A pole has no derivatives, so it is given those of the place that is this far toward the middle.
const BESIDE_POLE: f32 = 1.0 / (1 << 20) as f32;

#[derive(Debug)]
pub(crate) enum Node {
    Patch(Box<Patch>),
    Strips(Box<Strips>),
    Split(Box<Split>),
}

#[derive(Debug)]
#[repr(C)]
pub(crate) struct Split {
    /// First, so that a way down reads only the start of each node.
    children: [OnceLock<Node>; 4],
    /// The children's.
    level: u32,
    parent: Parent<Vec4>,
    /// For each corner that is a pole, the jet that it is given. That is dear, and closest points often fall there.
    pole_jets: [OnceLock<Box<Jet>>; 4],
    /// Where its children are counted, unless its tree is not kept.
    ledger: Option<Arc<Ledger>>,
}

/// A patch, a place in it, and how much faster that moves than the place in the domain.
pub(crate) type Found<'a> = (&'a Patch, Vec2, Vec2);

/// What a place comes to in one node.
pub(crate) enum Step<'a> {
    End(Found<'a>),
    /// A child, the place in that, and its rate.
    Down(&'a OnceLock<Node>, Vec2, f32),
    Pole,
}

/// What lies at a place that the kept nodes do not reach.
#[allow(clippy::large_enum_variant, reason = "it lives only on the stack")]
enum Deep<'a> {
    Patch(Patch, Vec2, Vec2),
    /// The point, the normal, and where its jet is kept.
    Pole(Vec4, Vec3A, Option<&'a OnceLock<Box<Jet>>>),
}

impl Node {
    /// A node that is kept has a ledger to be counted in.
    pub(crate) fn new(rules: &Endless, cell: Cell<Vec4>, ledger: Option<&Arc<Ledger>>) -> Self {
        let node = Self::of_cell(rules, cell, ledger);
        if let Some(ledger) = ledger {
            ledger.add(node.bytes());
        }
        node
    }

    /// What it takes without its children, with its share of the stars at its corners.
    fn bytes(&self) -> usize {
        /// What the allocator adds to each block.
        const OVERHEAD: usize = 32;
        const SHARE_OF_STAR: usize = 130;
        OVERHEAD
            + match self {
                Self::Patch(_) => size_of::<Patch>(),
                Self::Strips(strips) => strips.bytes(),
                Self::Split(split) => {
                    size_of::<Split>()
                        + SHARE_OF_STAR
                            * split.parent.corners.iter().filter(|corner| corner.star.is_some()).count()
                }
            }
    }

    fn of_cell(rules: &Endless, cell: Cell<Vec4>, ledger: Option<&Arc<Ledger>>) -> Self {
        if cell.is_regular() {
            return Self::Patch(Box::new(Patch::new(rules.shape, &cell)));
        }
        match Strips::new(rules, &cell) {
            Some(strips) => Self::Strips(Box::new(strips)),
            None => Self::Split(Box::new(Split {
                children: Default::default(),
                pole_jets: Default::default(),
                level: cell.level + 1,
                parent: cell.refined(rules),
                ledger: ledger.cloned(),
            })),
        }
    }

    pub(crate) fn is_split(&self) -> bool {
        matches!(self, Self::Split(_))
    }

    /// One level of [`walk`](Self::walk), for a caller that takes many places down together.
    #[inline(always)]
    pub(crate) fn step(&self, shape: Shape, place: Vec2, rate: f32) -> Step<'_> {
        match self {
            Self::Patch(patch) => Step::End((patch, place, Vec2::splat(rate))),
            Self::Strips(strips) => {
                let (patch, place, stretch) = strips.at(place);
                Step::End((patch, place, stretch * rate))
            }
            Self::Split(split) => {
                let (k, inner, factor) = child_at(shape, place);
                if place == corner_place(shape, k) {
                    Step::Pole
                } else {
                    Step::Down(&split.children[k], inner, rate * factor)
                }
            }
        }
    }

    /// The patch at a place, or else the node where the way ends for now, with the place in that and its rate.
    #[inline(always)]
    fn walk(&self, shape: Shape, mut place: Vec2) -> Result<Found<'_>, (&Split, Vec2, f32)> {
        let mut node = self;
        let mut rate = 1.0;
        loop {
            let split = match node {
                Self::Patch(patch) => return Ok((patch, place, Vec2::splat(rate))),
                Self::Split(split) => split,
                Self::Strips(strips) => {
                    let (patch, place, stretch) = strips.at(place);
                    return Ok((patch, place, stretch * rate));
                }
            };
            let (k, inner, factor) = child_at(shape, place);
            node = split.children[k].get().ok_or((&**split, place, rate))?;
            if matches!(node, Self::Split(_)) && split.pole(shape, k, place).is_some() {
                return Err((split, place, rate));
            }
            place = inner;
            rate *= factor;
        }
    }

    /// The patch at a place, unless that is a pole or too deep to keep.
    #[inline(always)]
    pub(crate) fn find(&self, rules: &Endless, shape: Shape, place: Vec2) -> Option<Found<'_>> {
        self.find_if(rules, shape, place, |split| split.level <= DEEPEST_KEPT)
    }

    /// The same for a caller that gets the same answer without it, so that it need not be kept.
    #[inline(always)]
    fn find_if_worth_keeping(&self, rules: &Endless, shape: Shape, place: Vec2) -> Option<Found<'_>> {
        self.find_if(rules, shape, place, |split| match &split.ledger {
            Some(ledger) => split.level <= DEEPEST_KEPT_FOR_PLACE && !ledger.is_full(),
            None => split.level <= DEEPEST_KEPT,
        })
    }

    #[inline(always)]
    fn find_if(
        &self,
        rules: &Endless,
        shape: Shape,
        place: Vec2,
        may_grow: impl Fn(&Split) -> bool,
    ) -> Option<Found<'_>> {
        loop {
            match self.walk(shape, place) {
                Ok(found) => return Some(found),
                Err((split, place, _)) if may_grow(split) => split.grow(rules, place)?,
                Err(_) => return None,
            }
        }
    }

    /// Where a uniform level has the vertex at a pole.
    #[cold]
    pub(crate) fn pole_at_level(&self, rules: &Endless, place: Vec2, level: u32) -> Option<Vec4> {
        let (split, place, _) = self.walk(rules.shape, place).err()?;
        let (star, _) = split.pole(rules.shape, child_at(rules.shape, place).0, place)?;
        Some((star.level..level).fold(star, |star, _| star.next(rules)).centre)
    }

    #[cold]
    fn deep(&self, rules: &Endless, place: Vec2) -> Deep<'_> {
        let (split, place, rate) = match self.walk(rules.shape, place) {
            Ok((patch, place, rate)) => return Deep::Patch(*patch, place, rate),
            Err(end) => end,
        };
        let (k, inner, factor) = child_at(rules.shape, place);
        if let Some((star, corner)) = split.pole(rules.shape, k, place) {
            let (point, normal) = star.pole(rules, *corner);
            let is_at_corner = place == corner_place(rules.shape, k);
            return Deep::Pole(point, normal, is_at_corner.then_some(&split.pole_jets[k]));
        }
        match Self::new(rules, split.parent.child(rules.shape, k), None).deep(rules, inner) {
            Deep::Patch(patch, place, deeper) => Deep::Patch(patch, place, deeper * (rate * factor)),
            Deep::Pole(point, normal, _) => Deep::Pole(point, normal, None),
        }
    }

    /// The value and its derivatives, where `find` has no patch. Also gives a pole's normal.
    #[cold]
    fn deep_jet(&self, rules: &Endless, place: Vec2, needs_derivatives: bool) -> (Jet, Option<Vec3A>) {
        match self.deep(rules, place) {
            Deep::Patch(patch, place, rate) => (patch.jet(rules.shape, place, rate), None),
            Deep::Pole(point, normal, slot) => {
                let beside = || self.jet(rules, beside_pole(rules.shape, place));
                let mut jet = match slot {
                    _ if !needs_derivatives => Jet::default(),
                    Some(slot) => **slot.get_or_init(|| Box::new(beside())),
                    None => beside(),
                };
                jet[0] = point;
                (jet, Some(normal))
            }
        }
    }

    /// Spelled out by shape, so that each compiles to its own straight code.
    #[inline(always)]
    fn kept_jet(&self, rules: &Endless, place: Vec2) -> Option<Jet> {
        if rules.shape == Shape::Quad {
            let (patch, place, rate) = self.find_if_worth_keeping(rules, Shape::Quad, place)?;
            Some(patch.jet(Shape::Quad, place, rate))
        } else {
            let (patch, place, rate) = self.find_if_worth_keeping(rules, Shape::Triangle, place)?;
            Some(patch.jet(Shape::Triangle, place, rate))
        }
    }

    /// The value at a place.
    #[inline]
    pub(crate) fn value(&self, rules: &Endless, place: Vec2) -> Vec4 {
        let Some([value, ..]) = self.kept_jet(rules, place) else {
            return self.deep_jet(rules, place, false).0[0];
        };
        value
    }

    /// The value and its derivatives.
    #[inline]
    pub(crate) fn jet(&self, rules: &Endless, place: Vec2) -> Jet {
        self.kept_jet(rules, place).unwrap_or_else(|| self.deep_jet(rules, place, true).0)
    }

    /// The same for finding a way downhill. A pole's derivatives are dear, so they are taken from as near as nodes are kept
    /// if that `will_do`, which is given the pole and how far from it they were taken.
    #[inline]
    pub(crate) fn rough_jet(
        &self,
        rules: &Endless,
        place: Vec2,
        will_do: impl FnOnce(Vec4, f32) -> bool,
    ) -> Jet {
        if let Some(jet) = self.kept_jet(rules, place) {
            return jet;
        }
        let (jet, pole_normal) = self.deep_jet(rules, place, false);
        if pole_normal.is_none() {
            return jet;
        }
        let step = (beside_pole(rules.shape, place) - place) / BESIDE_POLE;
        let mut beside = self.jet(rules, place + step * 1.5 / (1 << (DEEPEST_KEPT_FOR_PLACE - 1)) as f32);
        if !will_do(jet[0], jet[0].distance(beside[0])) {
            return self.jet(rules, place);
        }
        beside[0] = jet[0];
        beside
    }

    /// The position and the unit normal.
    #[inline(always)]
    pub(crate) fn point(&self, rules: &Endless, place: Vec2) -> (Vec4, Vec3A) {
        let (point, du, dv) = match self.kept_jet(rules, place) {
            Some([point, du, dv, ..]) => (point, du, dv),
            None => match self.deep_jet(rules, place, false) {
                ([point, ..], Some(normal)) => return (point, normal),
                ([point, du, dv, ..], None) => (point, du, dv),
            },
        };
        (point, normal_of(du, dv).unwrap_or_else(|| self.nearby_normal(rules, place)))
    }

    /// Where the tangents vanish or are parallel: the normal of the nearest place toward the middle that has one.
    #[cold]
    fn nearby_normal(&self, rules: &Endless, place: Vec2) -> Vec3A {
        let normal = |share: f32| {
            let [du, dv] = [1, 2]
                .map(|k| self.jet(rules, place.lerp(middle(rules.shape), share))[k].truncate().as_dvec3());
            let cross = du.cross(dv);
            (cross.length() > 3e-6 * (du * du + dv * dv).element_sum()).then(|| cross.normalize().as_vec3a())
        };
        [0.0, 1e-4, 1e-3, 1e-2, 0.1, 1.0].into_iter().find_map(normal).unwrap_or(Vec3A::Z)
    }
}

impl Split {
    /// The star that a place in child `k` is at the centre of, and the face's corner there.
    #[inline(always)]
    fn pole(&self, shape: Shape, k: usize, place: Vec2) -> Option<&(Arc<Star<Vec4>>, usize)> {
        if place == corner_place(shape, k) || self.level >= DEEPEST {
            self.parent.corners[k].star.as_ref()
        } else {
            None
        }
    }

    /// Makes the child that a place lies in, unless the place is a pole.
    #[cold]
    fn grow(&self, rules: &Endless, place: Vec2) -> Option<()> {
        let (k, ..) = child_at(rules.shape, place);
        if self.pole(rules.shape, k, place).is_some() {
            return None;
        }
        self.children[k]
            .get_or_init(|| Node::new(rules, self.parent.child(rules.shape, k), self.ledger.as_ref()));
        Some(())
    }
}

/// The unit normal of two tangents, unless they vanish or are parallel.
#[inline(always)]
pub(crate) fn normal_of(du: Vec4, dv: Vec4) -> Option<Vec3A> {
    let du = Vec3A::from_vec4(du);
    let dv = Vec3A::from_vec4(dv);
    let cross = du.cross(dv);
    let square = cross.length_squared();
    let size = (du * du + dv * dv).element_sum();
    (square > 1e-11 * size * size + 1e-30 && square < 1e30).then(|| cross / square.sqrt())
}

pub(crate) fn middle(shape: Shape) -> Vec2 {
    Vec2::splat(if shape == Shape::Quad { 0.5 } else { 1.0 / 3.0 })
}

/// A place close by that is no corner of any cell above level 20.
pub(crate) fn beside_pole(shape: Shape, place: Vec2) -> Vec2 {
    let toward = |x: f32, other: f32| match shape {
        _ if x < 0.5 => 1.0,
        Shape::Triangle if other < 0.5 => -2.0,
        Shape::Quad | Shape::Triangle => -1.0,
    };
    place + Vec2::new(toward(place.x, place.y), toward(place.y, place.x)) * BESIDE_POLE
}

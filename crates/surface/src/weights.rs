//! A place's weights on the cage's vertices, by reverse differentiation of the very code that gives its point.
//!
//! Every value is a sum of earlier ones. Evaluating with values that write those sums on a tape, and reading the
//! tape backward, costs in proportion to one evaluation however many vertices take part.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::{Add, Div, Mul, Sub};
use std::sync::Arc;

use glam::{DVec3, Vec2};
use planish_parallel::pipeline;
use planish_subdiv::{Endless, SparseMatrix};

use crate::cell::hub::Hub;
use crate::cell::root::Cage;
use crate::cell::star::Star;
use crate::cell::{Cell, child_at, corner_place};
use crate::patch::{Jet, Patch};
use crate::tree::{DEEPEST, beside_pole};
use crate::{Error, LimitSurface, Place};

/// How much one vertex of the cage counts at a place.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Weight {
    /// The cage's vertex.
    pub vertex: u32,
    /// Its share of the position. All the shares add up to one.
    pub position: f32,
    /// Its share of the derivative by `u`.
    pub du: f32,
    /// Its share of the derivative by `v`.
    pub dv: f32,
}

/// Each entry is the sum of two earlier ones, times their factors. Entry 0 is zero.
type Tape = RefCell<Vec<[(usize, f64); 2]>>;

#[derive(Clone, Copy, Default)]
struct Traced<'a> {
    tape: Option<&'a Tape>,
    entry: usize,
}

impl Traced<'_> {
    fn sum(self, factor: f64, other: Self, other_factor: f64) -> Self {
        let Some(tape) = self.tape.or(other.tape) else { return self };
        tape.borrow_mut().push([(self.entry, factor), (other.entry, other_factor)]);
        Self { tape: Some(tape), entry: tape.borrow().len() - 1 }
    }
}

impl Add for Traced<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.sum(1.0, other, 1.0)
    }
}

impl Sub for Traced<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.sum(1.0, other, -1.0)
    }
}

impl Mul<f32> for Traced<'_> {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        self.sum(factor.into(), Self::default(), 0.0)
    }
}

impl Div<f32> for Traced<'_> {
    type Output = Self;

    fn div(self, divisor: f32) -> Self {
        self.sum(f64::from(divisor).recip(), Self::default(), 0.0)
    }
}

/// A cage whose values are entries of a tape, made as they are asked for.
struct TracedCage<'a> {
    rules: &'a Endless,
    tape: &'a Tape,
    vertices: RefCell<BTreeMap<usize, Traced<'a>>>,
    face_points: RefCell<BTreeMap<usize, Traced<'a>>>,
    /// The point of a face of more corners than this is taken as given, and not as the mean of its vertices.
    largest_face: usize,
    stars: RefCell<BTreeMap<usize, Arc<Star<Traced<'a>>>>>,
}

impl<'a> TracedCage<'a> {
    fn new(rules: &'a Endless, tape: &'a Tape, largest_face: usize) -> Self {
        tape.replace(vec![[(0, 0.0); 2]]);
        let (vertices, face_points, stars) = Default::default();
        Self { rules, tape, vertices, face_points, largest_face, stars }
    }

    /// A new entry that is the sum of no others.
    fn given(&self) -> Traced<'a> {
        Traced { tape: Some(self.tape), entry: 0 } * 0.0
    }

    /// How much each entry counts in up to three values, by reading the tape backward.
    fn shares(&self, values: &[Traced]) -> Vec<DVec3> {
        let sums = self.tape.borrow();
        let mut shares = vec![DVec3::ZERO; sums.len()];
        for (value, share) in values.iter().zip(DVec3::AXES) {
            shares[value.entry] += share;
        }
        for (entry, terms) in sums.iter().enumerate().skip(1).rev() {
            for &(earlier, factor) in terms {
                let share = shares[entry];
                shares[earlier] += share * factor;
            }
        }
        shares
    }
}

/// What a vertex's limit is a sum of.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Term {
    Vertex(u32),
    /// The mean of the vertices of a face that is no triangle or quad. Spelled out, each of those would be in the limit
    /// of every other.
    FacePoint(u32),
}

/// The weights of the limit of a vertex that has faces. The time is in proportion to its valence.
pub(crate) fn limit_weights(rules: &Endless, vertex: usize) -> Vec<(Term, f64)> {
    let tape = Tape::default();
    let cage = TracedCage::new(rules, &tape, 4);
    let hub = Hub::Vertex(vertex);
    let star = Star::new(
        hub,
        0,
        cage.value(vertex),
        hub.corners(rules).map(|corner| cage.offsets(corner)).collect(),
    );
    let shares = cage.shares(&[star.at_limit(rules, |_, limit| limit)]);
    let vertices =
        cage.vertices.take().into_iter().map(|(vertex, value)| (Term::Vertex(vertex as u32), value));
    let faces =
        cage.face_points.take().into_iter().map(|(face, value)| (Term::FacePoint(face as u32), value));
    let weights = vertices.chain(faces).map(|(term, value)| (term, shares[value.entry].x));
    weights.filter(|&(_, weight)| weight != 0.0).collect()
}

impl<'a> Cage<Traced<'a>> for TracedCage<'a> {
    fn rules(&self) -> &Endless {
        self.rules
    }

    fn value(&self, vertex: usize) -> Traced<'a> {
        *self.vertices.borrow_mut().entry(vertex).or_insert_with(|| self.given())
    }

    fn face_point(&self, face: usize) -> Traced<'a> {
        let corners = self.rules.net().faces.corners(face);
        let mean = || {
            if corners.len() > self.largest_face {
                return self.given();
            }
            corners.clone().fold(Traced::default(), |sum, corner| sum + self.at(corner))
                / corners.len() as f32
        };
        *self.face_points.borrow_mut().entry(face).or_insert_with(mean)
    }

    #[allow(clippy::arc_with_non_send_sync, reason = "cells hold their stars so for any kind of value")]
    fn star(&self, hub: Hub, make: impl FnOnce() -> Star<Traced<'a>>) -> Arc<Star<Traced<'a>>> {
        let Hub::Vertex(vertex) = hub else { return Arc::new(make()) };
        self.stars.borrow_mut().entry(vertex).or_insert_with(|| Arc::new(make())).clone()
    }
}

/// Goes down from a domain's first cell, keeping nothing. A pole is an `Err`, with its limit.
fn jet<'a>(
    rules: &Endless,
    mut cell: Cell<Traced<'a>>,
    mut place: Vec2,
) -> Result<Jet<Traced<'a>>, Traced<'a>> {
    let mut rate = 1.0;
    while !cell.is_regular() {
        let parent = cell.refined(rules);
        let (k, inner, factor) = child_at(rules.shape, place);
        if let Some((star, _)) = &parent.corners[k].star
            && (place == corner_place(rules.shape, k) || parent.level >= DEEPEST)
        {
            return Err(star.at_limit(rules, |_, limit| limit));
        }
        cell = parent.child(rules.shape, k);
        place = inner;
        rate *= factor;
    }
    Ok(Patch::new(rules.shape, &cell).jet(rules.shape, place, Vec2::splat(rate)))
}

impl LimitSurface {
    /// The cage's vertices that shape a place, in ascending order, with their weights. These hold for any pose,
    /// so they are what a caller needs to fit the cage to points, or to differentiate through the surface.
    pub fn weights(&self, place: &Place) -> Result<Vec<Weight>, Error> {
        self.refusal(&[*place], 0)?;
        let rules = self.rules();
        let uv = self.check(place).unwrap_or_default();
        let tape = Tape::default();
        let cage = TracedCage::new(rules, &tape, usize::MAX);
        let root = cage.root(rules.net().faces.start(place.face as usize) + place.corner as usize);
        let [position, du, dv, ..] = jet(rules, root.clone(), uv).unwrap_or_else(|limit| {
            let [_, du, dv, ..] = jet(rules, root, beside_pole(rules.shape, uv)).unwrap_or_default();
            [limit, du, dv, du, du, dv]
        });

        let shares = cage.shares(&[position, du, dv]);
        let weights = cage.vertices.take().into_iter().map(|(vertex, value)| {
            let [position, du, dv] = shares[value.entry].as_vec3().into();
            Weight { vertex: vertex as u32, position, du, dv }
        });
        Ok(weights.filter(|weight| [weight.position, weight.du, weight.dv] != [0.0; 3]).collect())
    }

    /// The [`weights`](Self::weights) of many places as three matrices, with a row for each place: those of the
    /// positions, of the derivatives by `u`, and of those by `v`.
    pub fn matrices(&self, places: &[Place]) -> Result<[SparseMatrix; 3], Error> {
        self.refusal(
            places,
            places.iter().position(|place| self.check(place).is_err()).unwrap_or(usize::MAX),
        )?;
        let mut empty = SparseMatrix::default();
        empty.width = self.cage().positions().len();
        empty.starts = vec![0];
        let mut matrices = [empty.clone(), empty.clone(), empty];
        let find =
            |places: &[Place], rows: &mut Vec<_>| rows.extend(places.iter().map(|place| self.weights(place)));
        pipeline(places.chunks(256), find, |rows| {
            for row in rows.drain(..) {
                for weight in row? {
                    let shares = matrices.iter_mut().zip([weight.position, weight.du, weight.dv]);
                    for (matrix, share) in shares.filter(|scaled| scaled.1 != 0.0) {
                        matrix.columns.push(weight.vertex);
                        matrix.weights.push(share);
                    }
                }
                matrices.iter_mut().for_each(|matrix| matrix.starts.push(matrix.columns.len()));
            }
            Ok::<_, Error>(())
        })?;
        Ok(matrices)
    }
}

//! The one sheet of a rectangle.
//!
//! With its caps, the surface is cubic between certain knots, and smooth across them. So it is a B-spline on those knots,
//! and interpolating it at as many places as that has points gives it back exactly.

use glam::DVec3;
use planish_subdiv::{Endless, Shape};
use rustc_hash::FxHashMap;

use super::basis::{Knots, Sheet};
use super::cap::Cap;
use super::layout::Rectangle;
use super::precise::{CORNERS, Piece, Precise, PreciseCage, View};
use crate::cell::Cell;
use crate::cell::root::Cage;
use crate::strips::creased_side;

/// A square part of a domain.
#[derive(Clone, Copy)]
struct Square {
    low: [f64; 2],
    size: f64,
}

impl Square {
    fn corner(self, k: usize) -> [f64; 2] {
        [0, 1].map(|axis| self.low[axis] + CORNERS[k][axis] * self.size)
    }

    fn quarter(self, k: usize) -> Self {
        let half = Self { size: self.size / 2.0, ..self };
        Self { low: half.corner(k), ..half }
    }
}

/// Adds the places, along `u` and along `v`, where a cell stops being one polynomial. `caps` are at the domain's corners.
fn add_knots(
    rules: &Endless,
    cell: Cell<Precise>,
    square: Square,
    caps: &[Option<&Cap>; 4],
    knots: &mut [Vec<f64>; 2],
) {
    let is_cap =
        |k: usize| square.corner(k) == CORNERS[k] && caps[k].is_some_and(|cap| square.size <= cap.size);
    if cell.is_regular() || (0..4).any(is_cap) {
        return;
    }
    if let Some((side, edge)) = creased_side(rules, &cell) {
        let axis = 1 - side % 2;
        let [on, off] = [side, (side + 2) % 4].map(|k| square.corner(k)[axis]);
        let halvings = rules.ruled.creases.at(edge, cell.level, 0).ceil() as i32;
        knots[axis].extend((1..=halvings).map(|count| on + (off - on) * 0.5f64.powi(count)));
        return;
    }
    let parent = cell.refined(rules);
    for (axis, knots) in knots.iter_mut().enumerate() {
        knots.push(square.low[axis] + square.size / 2.0);
    }
    for k in 0..4 {
        add_knots(rules, parent.child(Shape::Quad, k), square.quarter(k), caps, knots);
    }
}

/// The knots along a rectangle's `u` and `v`.
fn knots(cage: &PreciseCage, rectangle: &Rectangle, caps: &[[Option<&Cap>; 4]]) -> [Knots; 2] {
    let lengths = [rectangle.width, rectangle.height()];
    let mut single = lengths.map(|length| Vec::from_iter((1..length).map(|knot| knot as f64)));
    let mut doubled = [Vec::new(), Vec::new()];
    for (slot, (view, caps)) in rectangle.views.iter().zip(caps).enumerate() {
        let offset = [slot % rectangle.width, slot / rectangle.width];
        let add = |to: &mut [Vec<f64>; 2], axis: usize, knot: f64| {
            let axis = (axis + view.turn) % 2;
            to[axis].push(offset[axis] as f64 + view.in_view([knot; 2])[axis]);
        };
        let mut found = [Vec::new(), Vec::new()];
        add_knots(cage.rules, cage.root(view.domain), Square { low: [0.0; 2], size: 1.0 }, caps, &mut found);
        for (axis, found) in found.into_iter().enumerate() {
            for knot in found {
                add(&mut single, axis, knot);
            }
            for (corner, cap) in CORNERS.iter().zip(caps) {
                for (number, knot) in cap.iter().flat_map(|cap| cap.knots()).enumerate() {
                    add(
                        if number == 0 { &mut doubled } else { &mut single },
                        axis,
                        (corner[axis] - knot).abs(),
                    );
                }
            }
        }
    }
    [0, 1].map(|axis| {
        let mut all = Vec::new();
        for knots in [&mut single[axis], &mut doubled[axis]] {
            knots.sort_by(f64::total_cmp);
            knots.dedup();
            all.append(knots);
        }
        all.sort_by(f64::total_cmp);
        Knots::new([0.0, lengths[axis] as f64], all)
    })
}

pub(super) fn sheet(cage: &PreciseCage, rectangle: &Rectangle, caps: &FxHashMap<View, Cap>) -> Sheet {
    let caps_of = |view: &View| [0, 1, 2, 3].map(|turn| caps.get(&View { turn, ..*view }));
    let caps: Vec<[Option<&Cap>; 4]> = rectangle.views.iter().map(caps_of).collect();
    let knots = knots(cage, rectangle, &caps);
    let sites = knots.each_ref().map(Knots::sites);
    // The sites that lie in a column or a row of domains. The last has its far side too.
    let sites_in = |axis: usize, number: usize| {
        let sites: &[f64] = &sites[axis];
        let below = |end: usize| sites.partition_point(|&site| site < end as f64);
        let end = below(number + 1);
        below(number)..if end + 1 == sites.len() && sites[end] == (number + 1) as f64 {
            sites.len()
        } else {
            end
        }
    };
    let mut values = vec![DVec3::ZERO; sites[0].len() * sites[1].len()];
    for (slot, (view, caps)) in rectangle.views.iter().zip(&caps).enumerate() {
        let [column, row] = [slot % rectangle.width, slot / rectangle.width];
        let piece = Piece::new(cage.rules, cage.root(view.domain));
        for j in sites_in(1, row) {
            for i in sites_in(0, column) {
                let place = view.in_domain([sites[0][i] - column as f64, sites[1][j] - row as f64]);
                let in_cap = (0..4).find_map(|turn| caps[turn]?.at(View { turn, ..*view }.in_view(place)));
                values[j * sites[0].len() + i] = in_cap.unwrap_or_else(|| piece.at(cage.rules, place));
            }
        }
    }
    Sheet::through(knots, [&sites[0], &sites[1]], values)
}

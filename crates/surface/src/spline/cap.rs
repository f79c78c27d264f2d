//! Closes the surface at a pole, where it is an endless run of ever smaller patches that no B-spline can be.
//!
//! Each face at the pole gets a *cap*: a sheet of 7 by 7 points with the knots 0, 1, 1, 2, 4 each way. It starts as the exact
//! surface outside its first cell. Then a few points beside each edge are moved, so that the faces meet with one tangent
//! plane. Across an edge with the points `B`, between the rows `L` and `R`, that is the condition (Peters 2002)
//!
//! ```text
//!   L - B + R - B = 2 cos(θ) (1 - t)² B'(t) / 3      for t from 0 to 1, and zero beyond,
//! ```
//!
//! where `θ` is the share of the turn round the pole that each face has. For the right side to be cubic, the edge must be
//! quadratic there; the doubled knot lets it end. The caps are halved until they are within the tolerance.

use std::f64::consts::{PI, TAU};

use glam::{DMat2, DVec2, DVec3};
use planish_mesh::INFINITELY_SHARP;
use planish_subdiv::Endless;
use rustc_hash::FxHashMap;

use super::basis::{Knots, Sheet};
use super::precise::{Corner, PreciseCage, View};
use crate::cell::hub::{AHEAD, BEHIND, Hub, Regularity};

/// How far a cap reaches, in its own knots.
const REACH: f64 = 4.0;
/// Those between its ends.
const KNOTS: [f64; 3] = [1.0, 1.0, 2.0];
/// Only the first two lie in the first cell, so all but the first two points each way are the exact surface's.
const SITES: [f64; 7] = [0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0];
/// Where a cap's error is measured, each way. The likeliest to fail come first.
const PROBES: [f64; 8] = [0.5, 0.0, 0.25, 1.0, 0.75, 1.5, 2.0, 3.0];
/// No cap is smaller than a cell of this level.
const DEEPEST: u32 = 24;
/// In radians. Two creases at a corner that are this near to a straight line are made one.
const NEARLY_STRAIGHT: f64 = 0.3;

/// What stands in for the surface at one corner of a domain.
pub(super) struct Cap {
    /// The share of the domain's side that it covers.
    pub size: f64,
    sheet: Sheet,
}

impl Cap {
    /// Its point at a place as seen from its corner, if it reaches that far.
    pub(super) fn at(&self, place: [f64; 2]) -> Option<DVec3> {
        place.iter().all(|&x| x < self.size).then(|| self.sheet.at(place.map(|x| x / self.size * REACH)))
    }

    /// Its knots, as shares of the domain's side.
    pub(super) fn knots(&self) -> impl Iterator<Item = f64> {
        KNOTS.into_iter().chain([REACH]).map(|knot| knot / REACH * self.size)
    }
}

/// Whether a hub is irregular at every level, for any of its faces.
pub(super) fn is_pole(rules: &Endless, hub: Hub) -> bool {
    let is_irregular = |corner| matches!(hub.regularity(rules, corner, rules.levels), Regularity::Irregular);
    !rules.is_linear && hub.corners(rules).any(is_irregular)
}

/// The faces round a pole from one infinitely sharp edge to the next, or all the way, by their slots in its ring.
struct Sector {
    faces: Vec<usize>,
    /// The spokes of those two edges.
    ends: Option<[u32; 2]>,
}

fn sectors(rules: &Endless, hub: Hub) -> Vec<Sector> {
    let is_first = |&corner: &usize| hub.across(rules, corner, AHEAD).is_none();
    let mut is_done = vec![false; hub.valence(rules)];
    let mut sectors = Vec::new();
    for first in hub.corners(rules).filter(is_first).chain(hub.corners(rules)) {
        if is_done[hub.slot(rules, first)] {
            continue;
        }
        let next = |&corner: &usize| hub.across(rules, corner, BEHIND).filter(|&next| next != first);
        let corners: Vec<usize> = std::iter::successors(Some(first), next).collect();
        let faces: Vec<usize> = corners.iter().map(|&corner| hub.slot(rules, corner)).collect();
        for &face in &faces {
            is_done[face] = true;
        }
        let ends = hub.spoke(rules, first, AHEAD).zip(hub.spoke(rules, corners[corners.len() - 1], BEHIND));
        sectors.push(Sector { faces, ends: ends.filter(|_| is_first(&first)).map(Into::into) });
    }
    sectors
}

/// The caps round one pole, by their slots in its ring. Their points are measured from the pole.
struct Caps(Vec<Sheet>);

impl Caps {
    /// The point that is `along` one of a face's edges, and `off` it.
    fn point(&mut self, face: usize, side: usize, along: usize, off: usize) -> &mut DVec3 {
        let [i, j] = if side == AHEAD { [along, off] } else { [off, along] };
        &mut self.0[face].points[j * SITES.len() + i]
    }

    /// Moves a point of one of a face's edges, and the point beside it as far.
    fn set(&mut self, face: usize, side: usize, along: usize, to: DVec3) {
        let step = to - *self.point(face, side, along, 0);
        *self.point(face, side, along, 0) = to;
        *self.point(face, side, along, 1) += step;
    }

    /// The same on both sides of the smooth edge that is ahead of a sector's `k`th face.
    fn set_smooth(&mut self, sector: &Sector, k: usize, along: usize, to: DVec3) {
        let count = sector.faces.len();
        self.set(sector.faces[k], AHEAD, along, to);
        self.set(sector.faces[(k + count - 1) % count], BEHIND, along, to);
    }

    /// The first point of each of a sector's edges. A smooth edge's is the one that would make it quadratic.
    fn tangents(&mut self, sector: &Sector) -> Vec<DVec3> {
        let mut of_face = |&face: &usize| {
            (2.5 * *self.point(face, AHEAD, 2, 0) - 0.5 * *self.point(face, AHEAD, 3, 0)) / 3.0
        };
        sector.faces.iter().map(&mut of_face).collect()
    }

    /// Makes a sector's faces meet smoothly, given its edges' first points, which lie in one plane at equal `angle`s.
    fn join(&mut self, sector: &Sector, tangents: &[DVec3], angle: f64) {
        let count = sector.faces.len();
        let smooth_edges = usize::from(sector.ends.is_some())..count;
        let bend = 2.0 / 3.0 * angle.cos();
        let sign = |k: usize| if k.is_multiple_of(2) { 1.0 } else { -1.0 };
        let mut thirds: Vec<DVec3> =
            sector.faces.iter().map(|&face| *self.point(face, AHEAD, 3, 0)).collect();
        // What the two faces' inner points must add up to at each edge.
        let sum_at =
            |k: usize, thirds: &[DVec3]| 2.0 * tangents[k] + bend * (0.4 * thirds[k] - 0.6 * tangents[k]);

        // Round an even number of edges, such sums can be had only if they cancel by turns.
        let is_even_ring = sector.ends.is_none() && count.is_multiple_of(2);
        if is_even_ring && bend.abs() > 1e-6 {
            let excess = (0..count).map(|k| sign(k) * sum_at(k, &thirds)).sum::<DVec3>() / count as f64;
            for (k, third) in thirds.iter_mut().enumerate() {
                *third -= sign(k) * excess / (0.4 * bend);
            }
        }
        for k in smooth_edges {
            self.set_smooth(sector, k, 1, tangents[k]);
            self.set_smooth(sector, k, 2, 1.2 * tangents[k] + 0.2 * thirds[k]);
            self.set_smooth(sector, k, 3, thirds[k]);
        }

        // Each inner point follows from the one before, and moving them all by turns changes no sum but that of an odd ring's ends.
        let old: Vec<DVec3> = sector.faces.iter().map(|&face| *self.point(face, AHEAD, 1, 1)).collect();
        let mut inner = old.clone();
        for k in 1..count {
            inner[k] = sum_at(k, &thirds) - inner[k - 1];
        }
        let by_turns = if sector.ends.is_none() && !is_even_ring {
            (sum_at(0, &thirds) - inner[0] - inner[count - 1]) / 2.0
        } else {
            (0..count).map(|k| sign(k) * (old[k] - inner[k])).sum::<DVec3>() / count as f64
        };
        for (k, &face) in sector.faces.iter().enumerate() {
            *self.point(face, AHEAD, 1, 1) = inner[k] + sign(k) * by_turns;
        }
    }

    fn smooth(&mut self, sectors: &[Sector]) {
        // Sectors share their sharp edges, so those are settled first.
        let mut sharp = FxHashMap::default();
        for sector in sectors {
            let Some([first, last]) = sector.ends else { continue };
            sharp.insert(first, *self.point(sector.faces[0], AHEAD, 1, 0));
            sharp.insert(last, *self.point(sector.faces[sector.faces.len() - 1], BEHIND, 1, 0));
        }
        let plans: Vec<Fan> =
            sectors.iter().map(|sector| Fan::new(sector, self.tangents(sector), &mut sharp)).collect();
        for (sector, plan) in sectors.iter().zip(plans) {
            if let Some([first, last]) = sector.ends {
                self.set(sector.faces[0], AHEAD, 1, sharp[&first]);
                self.set(sector.faces[sector.faces.len() - 1], BEHIND, 1, sharp[&last]);
            }
            if sector.faces.len() > 1 {
                self.join(sector, &plan.tangents, plan.angle);
            }
        }
    }
}

/// The first points of a sector's edges, put into one plane as `cos(kθ) x + sin(kθ) y`.
struct Fan {
    tangents: Vec<DVec3>,
    angle: f64,
}

impl Fan {
    /// `sharp` has the first point of each sharp edge, which may have to give way too.
    fn new(sector: &Sector, mut rough: Vec<DVec3>, sharp: &mut FxHashMap<u32, DVec3>) -> Self {
        let count = rough.len() as f64;
        let harmonic = |rough: &[DVec3], wave: fn(f64) -> f64, angle: f64| {
            let sum: DVec3 =
                rough.iter().zip(0..).map(|(tangent, k)| tangent * wave(f64::from(k) * angle)).sum();
            let weight: f64 = (0..rough.len()).map(|k| wave(k as f64 * angle).powi(2)).sum();
            if weight > 1e-9 { sum / weight } else { DVec3::ZERO }
        };
        let (x, y, angle) = match sector.ends {
            Some([first, last]) if first != last => {
                let [a, b] = [sharp[&first], sharp[&last]];
                let between = a.normalize_or_zero().dot(b.normalize_or_zero()).clamp(-1.0, 1.0).acos();
                if rough.len() > 1 && between > PI - NEARLY_STRAIGHT {
                    let x = (a.normalize_or_zero() - b.normalize_or_zero()).normalize_or_zero()
                        * a.length().min(b.length());
                    sharp.extend([(first, x), (last, -x)]);
                    (x, harmonic(&rough, f64::sin, PI / count), PI / count)
                } else {
                    let bisector = a.normalize_or_zero() + b.normalize_or_zero();
                    let lean: f64 =
                        rough[1..].iter().map(|tangent| tangent.normalize_or_zero().dot(bisector)).sum();
                    let turn = if lean >= 0.0 { between.max(1e-6) } else { TAU - between.max(1e-6) };
                    (a, (b - turn.cos() * a) / turn.sin(), turn / count)
                }
            }
            // All the way round, with a crease that ends here or with none.
            ends => {
                let angle = TAU / count;
                if let Some([spoke, _]) = ends {
                    rough[0] = sharp[&spoke];
                }
                let x = harmonic(&rough, f64::cos, angle);
                sharp.extend(ends.map(|[spoke, _]| (spoke, x)));
                (x, harmonic(&rough, f64::sin, angle), angle)
            }
        };
        let tangent = |k: usize| x * (k as f64 * angle).cos() + y * (k as f64 * angle).sin();
        Self { tangents: (0..rough.len()).map(tangent).collect(), angle }
    }
}

/// How far a point is from a cap, starting from where it should be. Beyond an edge that `is_smooth`, the next cap goes on.
fn distance(cap: &Sheet, point: DVec3, start: [f64; 2], is_smooth: [bool; 2]) -> f64 {
    const STEP: f64 = 1e-3;
    let lowest =
        DVec2::from([is_smooth[BEHIND], is_smooth[AHEAD]].map(|goes_on| if goes_on { -0.5 } else { 0.0 }));
    let mut place = DVec2::from(start);
    let mut least = f64::INFINITY;
    for _ in 0..4 {
        let here = cap.at(place.into());
        let gap = point - here;
        least = least.min(gap.length());
        let [du, dv] = [DVec2::X, DVec2::Y].map(|axis| (cap.at((place + STEP * axis).into()) - here) / STEP);
        let metric = DMat2::from_cols_array(&[du.dot(du), du.dot(dv), du.dot(dv), dv.dot(dv)]);
        let step = metric.inverse() * DVec2::new(du.dot(gap), dv.dot(gap));
        if !step.is_finite() {
            break;
        }
        place = (place + step).clamp(lowest, DVec2::splat(REACH));
    }
    least
}

/// The first level whose cells at a hub are clear of its creases' decay, and of any other cap.
fn first_level(rules: &Endless, hub: Hub, has_quarters: bool) -> u32 {
    let varies = |corner| {
        hub.spoke(rules, corner, AHEAD).is_some_and(|spoke| rules.ruled.creases.varies(spoke as usize / 2))
    };
    let is_uneven = hub.corners(rules).any(varies);
    let settled =
        (1..rules.levels).find(|&level| !is_uneven && hub.is_settled(rules, level)).unwrap_or(rules.levels);
    settled.max(1 + u32::from(has_quarters))
}

/// The surface at a place in a cap, measured from the pole.
fn exact(rules: &Endless, corner: &Corner, pole: DVec3, place: [f64; 2]) -> DVec3 {
    if place == [0.0; 2] { DVec3::ZERO } else { corner.at(rules, place.map(|x| x / REACH)) - pole }
}

/// How many levels to go down. At a large pole the error falls slowly and evenly, so half of the levels that it would
/// still need at its last rate are passed over. Each try is a level and its error.
fn levels_to_go(before: Option<(u32, f64)>, (level, error): (u32, f64), tolerance: f64) -> u32 {
    /// No pole closes in more slowly than by this factor at each level.
    const SLOWEST: f64 = 1.5;
    let Some((earlier, larger)) = before else { return 1 };
    let rate = (larger / error).powf(1.0 / f64::from(level - earlier));
    if rate.is_nan() || rate < SLOWEST {
        return 1;
    }
    let needed = (error / tolerance).log(rate);
    ((needed / 2.0) as u32).clamp(1, DEEPEST)
}

/// The largest caps for a pole that keep to a tolerance, each with the domain that it is in, and their error.
pub(super) fn caps(cage: &PreciseCage, hub: Hub, tolerance: f64) -> (Vec<(View, Cap)>, f64) {
    let rules = cage.rules;
    let view = |corner| match hub {
        Hub::Vertex(_) => View::at_corner(rules, corner),
        Hub::Centre(_) => View { domain: corner, turn: 2 },
    };
    let mut corners: Vec<Corner> = hub.corners(rules).map(|corner| Corner::new(cage, view(corner))).collect();
    let pole = corners[0].at(rules, [0.0; 2]);
    let sectors = sectors(rules, hub);
    let smooth_sides: Vec<[bool; 2]> = (hub.corners(rules))
        .map(|corner| [AHEAD, BEHIND].map(|side| hub.sharpness(rules, corner, side, 0) < INFINITELY_SHARP))
        .collect();

    let mut level = first_level(rules, hub, corners.iter().any(|corner| corner.level() == 1));
    let mut last_try = None;
    loop {
        let sheet = |corner: &mut Corner| {
            corner.shrink_to(rules, level);
            let values = SITES.map(|t| SITES.map(|s| exact(rules, corner, pole, [s, t])));
            let knots = [0; 2].map(|_| Knots::new([0.0, REACH], KNOTS));
            Sheet::through(knots, [&SITES; 2], values.as_flattened().to_vec())
        };
        let mut caps = Caps(corners.iter_mut().map(sheet).collect());
        caps.smooth(&sectors);

        let mut error = 0f64;
        for t in PROBES {
            for ((corner, cap), &is_smooth) in corners.iter().zip(&caps.0).zip(&smooth_sides) {
                for place in PROBES.map(|s| [s, t]) {
                    let point = exact(rules, corner, pole, place);
                    if point.distance(cap.at(place)) > error {
                        error = error.max(distance(cap, point, place, is_smooth));
                    }
                }
            }
            if error > tolerance && level < DEEPEST {
                break;
            }
        }
        if error <= tolerance || level >= DEEPEST {
            let placed = |(corner, mut sheet): (&Corner, Sheet)| {
                for point in &mut sheet.points {
                    *point += pole;
                }
                (corner.view, Cap { size: corner.size, sheet })
            };
            return (corners.iter().zip(caps.0).map(placed).collect(), error);
        }
        let step = levels_to_go(last_try.replace((level, error)), (level, error), tolerance);
        level = (level + step).min(DEEPEST);
    }
}

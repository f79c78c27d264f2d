//! Covers a domain with tiles, halving each along `u` or along `v` for as long as a caller asks.
//!
//! The two directions are halved apart because most of a model is far flatter one way than the other.

pub(crate) mod gauge;
pub(crate) mod tile;

use glam::{Vec2, Vec4};
use planish_mesh::INFINITELY_SHARP;
use planish_subdiv::{Endless, Shape};

use self::gauge::{Lattice, Measure};
use self::tile::{NARROWEST, Tile, sides_at, uv};
use crate::cell::hub::Hub;
use crate::field::{Field, Tree};
use crate::patch::Patch;

/// A tile and what is known of it.
pub(crate) struct Gauged<'a> {
    pub tile: Tile,
    pub measure: Measure,
    /// How far the surface can be from its triangles, if they keep to the diagonal from its first corner, and if
    /// to the other.
    pub errors: Vec2,
    /// The axis whose halving cuts that most.
    pub axis: usize,
    /// The surface over it, if that is one bicubic.
    pub cubic: Option<&'a Patch>,
}

impl Gauged<'_> {
    /// With the better diagonal.
    #[inline]
    pub(crate) fn error(&self) -> f32 {
        self.errors.min_element()
    }
}

/// Each face that is no hole with each of its domains, a few at a time. A large face is many jobs.
pub(crate) fn domain_jobs(rules: &Endless) -> impl Iterator<Item = Vec<(usize, usize)>> {
    const JOB: usize = 32;
    let faces = (0..rules.is_hole.len()).filter(|&face| !rules.is_hole[face]);
    let mut domains = faces.flat_map(|face| (0..rules.domain_count(face)).map(move |domain| (face, domain)));
    std::iter::from_fn(move || Some(Vec::from_iter(domains.by_ref().take(JOB))).filter(|job| !job.is_empty()))
}

/// What is kept of the surface over a tile on the way down.
#[allow(clippy::large_enum_variant, reason = "it lives only on the stack")]
enum Form {
    Cubic(Patch),
    Sampled(Lattice),
}

pub(crate) struct Tiler<'a> {
    pub rules: &'a Endless,
    pub tree: Tree<'a>,
    /// No tile is made narrower.
    pub narrowest: i32,
    /// A bit for each side of the domain that the surface ends at, or may turn at.
    sharp_sides: u8,
    semi_sharp_sides: u8,
    /// A bit for each corner beside which the surface can change faster than samples would show.
    abrupt_corners: u8,
}

impl<'a> Tiler<'a> {
    pub(crate) fn new(field: &'a Field, face: usize, domain: usize) -> Self {
        Self::of_tree(field, field.tree(face, domain), face, domain)
    }

    /// One that keeps none of the patches that it makes.
    pub(crate) fn passing(field: &'a Field, face: usize, domain: usize) -> Self {
        Self::of_tree(field, field.passing_tree(face, domain), face, domain)
    }

    fn of_tree(field: &'a Field, tree: Tree<'a>, face: usize, domain: usize) -> Self {
        let rules = &*field.rules;
        let net = field.rules.net();
        let corners = net.faces.corners(face);
        let is_whole = rules.domain_count(face) == 1;
        let mut tiler = Self {
            rules,
            tree,
            narrowest: NARROWEST,
            sharp_sides: 0,
            semi_sharp_sides: 0,
            abrupt_corners: 0,
        };
        for k in 0..rules.shape.sides() {
            let corner = match k {
                _ if is_whole => corners.start + k,
                0 => corners.start + domain,
                3 => net.faces.previous(corners.start + domain),
                _ => continue,
            };
            let sharpness = rules.ruled.creases.of(net.adjacency.edge_of(corner));
            let meets_hole = rules.is_hole[net.faces.face_of(net.adjacency.twins[corner] as usize)];
            // Two faces that are alone at a vertex may lie back to back.
            let may_fold = [corner, net.faces.next(corner)].iter().any(|&end| {
                net.adjacency.rings.at(net.indices[end] as usize).len() == 2
                    && net
                        .spokes_at(end)
                        .iter()
                        .all(|&spoke| rules.ruled.creases.of(spoke as usize / 2) == 0.0)
            });
            tiler.sharp_sides |= u8::from(sharpness > 0.0 || meets_hole || may_fold) << k;
            tiler.semi_sharp_sides |= u8::from(sharpness > 0.0 && sharpness < INFINITELY_SHARP) << k;
            let hub = Hub::Vertex(net.indices[corner] as usize);
            let is_abrupt =
                || hub.valence(rules) > 8 || !hub.is_settled(rules, 0) || hub.mask(rules, 0).corner > 0.0;
            tiler.abrupt_corners |=
                u8::from((is_whole || k == 0) && tiler.tree.is_split() && is_abrupt()) << k;
        }
        tiler.abrupt_corners |= u8::from(corners.len() > 8) << 2;
        tiler
    }

    #[inline]
    pub(crate) fn can_halve(&self, tile: Tile, axis: usize) -> bool {
        tile.size[axis].abs() > self.narrowest
    }

    /// Hands `visit` a tile, and then its parts if that answers with an axis to halve. A triangle is quartered.
    /// `keep` gets the tiles that are left whole.
    pub(crate) fn cover(
        &self,
        tile: Tile,
        visit: &mut impl FnMut(&Gauged) -> Option<usize>,
        keep: &mut impl FnMut(&Gauged),
    ) {
        self.descend(tile, &self.form(tile, |_, _| None), visit, keep);
    }

    fn descend(
        &self,
        tile: Tile,
        form: &Form,
        visit: &mut impl FnMut(&Gauged) -> Option<usize>,
        keep: &mut impl FnMut(&Gauged),
    ) {
        let gauged = self.gauge(tile, form);
        let Some(axis) = visit(&gauged)
            .and_then(|axis| [axis, 1 - axis].into_iter().find(|&axis| self.can_halve(tile, axis)))
        else {
            return keep(&gauged);
        };
        for k in 0..if self.rules.shape == Shape::Quad { 2 } else { 4 } {
            let child =
                if self.rules.shape == Shape::Quad { tile.half(axis, k == 1) } else { tile.quarter(k) };
            let form = match form {
                Form::Cubic(patch) => Form::Cubic(patch.half(axis, k == 1)),
                Form::Sampled(lattice) => {
                    // In eighths of the parent, whose own samples are at the even ones.
                    let first = (child.origin - tile.origin) * 8 / tile.size;
                    let step = child.size * 2 / tile.size;
                    self.form(child, |i, j| {
                        let i = (first.x + step.x * i as i32) as usize;
                        let j = (first.y + step.y * j as i32) as usize;
                        if (i | j).is_multiple_of(2) { Some(lattice[j / 2][i / 2]) } else { None }
                    })
                }
            };
            self.descend(child, &form, visit, keep);
        }
    }

    #[inline]
    fn form(&self, tile: Tile, known: impl Fn(usize, usize) -> Option<Vec4>) -> Form {
        let shape = self.rules.shape;
        if shape == Shape::Quad
            && let Some((patch, place, rate)) =
                self.tree.find(self.rules, Shape::Quad, tile.at(Vec2::splat(0.5)))
            && let (middle, half) = (place * 2.0 - 1.0, uv(tile.size) * rate)
            && (middle.abs() + half).max_element() <= 1.0
        {
            return Form::Cubic(patch.part(middle, half));
        }
        let mut lattice = [[Vec4::ZERO; 5]; 5];
        let origin = uv(tile.origin);
        let step = uv(tile.size) * 0.25;
        for (j, row) in lattice.iter_mut().enumerate() {
            for (i, point) in row.iter_mut().enumerate().take(if shape == Shape::Quad { 5 } else { 5 - j }) {
                *point = known(i, j).unwrap_or_else(|| {
                    self.tree.value(self.rules, origin + step * Vec2::new(i as i32 as f32, j as i32 as f32))
                });
            }
        }
        Form::Sampled(lattice)
    }

    #[inline(always)]
    fn gauge<'f>(&self, tile: Tile, form: &'f Form) -> Gauged<'f> {
        let shape = self.rules.shape;
        let [a, b, c, d] = tile.borders(self.rules.shape);
        let measure = match form {
            Form::Cubic(patch) => Measure::of_patch(patch),
            Form::Sampled(lattice) => {
                Measure::of_samples(shape, lattice, self.abrupt_sides(tile, [a, b, c, d]))
            }
        };
        let (errors, axis) =
            measure.errors([(a | c) & self.sharp_sides != 0, (b | d) & self.sharp_sides != 0]);
        let cubic = if let Form::Cubic(patch) = form { Some(patch) } else { None };
        Gauged { tile, measure, errors, axis, cubic }
    }

    /// Which of a tile's sides are on a semi-sharp crease, or end at an abrupt corner.
    fn abrupt_sides(&self, tile: Tile, borders: [u8; 4]) -> [bool; 4] {
        let shape = self.rules.shape;
        let mut is_abrupt = [false; 4];
        for (k, corner) in tile.corners(shape).into_iter().enumerate().take(shape.sides()) {
            let sides = sides_at(shape, corner);
            let previous = if k == 0 { shape.sides() - 1 } else { k - 1 };
            let is_at_corner = sides.count_ones() == 2 && self.abrupt_corners >> k & 1 == 1
                || shape == Shape::Triangle && sides & self.semi_sharp_sides != 0;
            is_abrupt[k] |= is_at_corner || borders[k] & self.semi_sharp_sides != 0;
            is_abrupt[previous] |= is_at_corner;
        }
        is_abrupt
    }
}

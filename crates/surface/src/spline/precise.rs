//! The surface in 64-bit numbers, by the same cells that give it in 32. Beside a pole, control points are a millionth of the
//! model apart, and their differences must still give a tangent plane.

use std::cell::OnceCell;
use std::ops::{Add, Div, Mul, Sub};
use std::sync::{Arc, OnceLock};

use glam::{DVec3, Vec3};
use planish_subdiv::{Endless, Shape};

use crate::cell::hub::Hub;
use crate::cell::root::Cage;
use crate::cell::star::Star;
use crate::cell::{Cell, Parent};
use crate::patch::control_grid;

/// Where each corner of a cell lies in it.
pub(super) const CORNERS: [[f64; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];

/// A point that takes the rules' 32-bit weights.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Precise(DVec3);

impl Add for Precise {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Precise {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Mul<f32> for Precise {
    type Output = Self;
    fn mul(self, weight: f32) -> Self {
        Self(self.0 * f64::from(weight))
    }
}

impl Div<f32> for Precise {
    type Output = Self;
    fn div(self, divisor: f32) -> Self {
        Self(self.0 / f64::from(divisor))
    }
}

/// A cage's positions.
pub(super) struct PreciseCage<'a> {
    pub rules: &'a Endless,
    positions: &'a [[f32; 3]],
    face_points: Vec<Precise>,
    /// Those of the vertices, then those of the faces' centres.
    stars: Vec<OnceLock<Arc<Star<Precise>>>>,
}

impl<'a> PreciseCage<'a> {
    pub(super) fn new(rules: &'a Endless, positions: &'a [[f32; 3]]) -> Self {
        let net = rules.net();
        let mean = |face: usize| {
            let vertices = &net.indices[net.faces.corners(face)];
            let sum: DVec3 =
                vertices.iter().map(|&vertex| Vec3::from(positions[vertex as usize]).as_dvec3()).sum();
            Precise(sum / vertices.len() as f64)
        };
        Self {
            rules,
            positions,
            face_points: (0..net.face_count()).map(mean).collect(),
            stars: (0..positions.len() + net.face_count()).map(|_| OnceLock::new()).collect(),
        }
    }
}

impl Cage<Precise> for PreciseCage<'_> {
    fn rules(&self) -> &Endless {
        self.rules
    }

    fn value(&self, vertex: usize) -> Precise {
        Precise(Vec3::from(self.positions[vertex]).as_dvec3())
    }

    fn face_point(&self, face: usize) -> Precise {
        self.face_points[face]
    }

    fn star(&self, hub: Hub, make: impl FnOnce() -> Star<Precise>) -> Arc<Star<Precise>> {
        let slot = match hub {
            Hub::Vertex(vertex) => vertex,
            Hub::Centre(face) => self.positions.len() + face,
        };
        self.stars[slot].get_or_init(|| Arc::new(make())).clone()
    }
}

/// A domain as a quadtree, which grows where it is looked at.
pub(super) enum Piece {
    /// A uniform B-spline's points, and what they are measured from.
    Patch(Box<[[Precise; 4]; 4]>, DVec3),
    Split(Box<(Parent<Precise>, [OnceCell<Piece>; 4])>),
}

/// The weights of a uniform cubic B-spline's four points.
fn uniform_weights(t: f64) -> [f64; 4] {
    let s = 1.0 - t;
    let inner = |x: f64| 4.0 - 6.0 * x * x + 3.0 * x * x * x;
    [s * s * s, inner(t), inner(s), t * t * t].map(|weight| weight / 6.0)
}

impl Piece {
    pub(super) fn new(rules: &Endless, cell: Cell<Precise>) -> Self {
        if cell.is_regular() {
            Self::Patch(Box::new(control_grid(&cell)), cell.corners[0].ring.centre.0)
        } else {
            Self::Split(Box::new((cell.refined(rules), Default::default())))
        }
    }

    /// The point at a place from 0 to 1.
    pub(super) fn at(&self, rules: &Endless, place: [f64; 2]) -> DVec3 {
        let (parent, children) = match self {
            Self::Split(split) => &**split,
            Self::Patch(grid, origin) => {
                let [along_u, along_v] = place.map(uniform_weights);
                let of_row = |row: &[Precise; 4]| -> DVec3 {
                    row.iter().zip(along_u).map(|(point, weight)| point.0 * weight).sum()
                };
                return origin
                    + grid.iter().zip(along_v).map(|(row, weight)| of_row(row) * weight).sum::<DVec3>();
            }
        };
        let k = usize::from(place[0] >= 0.5) ^ (3 * usize::from(place[1] >= 0.5));
        if let Some((star, _)) = parent.corners[k].star.as_ref().filter(|_| place == CORNERS[k]) {
            return star.at_limit(rules, |_, limit| limit.0);
        }
        let child = children[k].get_or_init(|| Self::new(rules, parent.child(Shape::Quad, k)));
        child.at(rules, [0, 1].map(|axis| 2.0 * place[axis] - CORNERS[k][axis]))
    }
}

/// The square at one corner of a domain. As it shrinks, it lets go of the rest of the domain's tree.
pub(super) struct Corner {
    pub view: View,
    /// The share of the domain's side that it covers.
    pub size: f64,
    level: u32,
    piece: Piece,
    /// The share of the piece's side that it covers.
    share: f64,
}

impl Corner {
    /// The whole of a domain.
    pub(super) fn new(cage: &PreciseCage, view: View) -> Self {
        let root = cage.root(view.domain);
        Self { view, size: 1.0, level: root.level, piece: Piece::new(cage.rules, root), share: 1.0 }
    }

    /// That of the cell that it is. A quarter of a face that is no quad starts at 1.
    pub(super) fn level(&self) -> u32 {
        self.level
    }

    pub(super) fn shrink_to(&mut self, rules: &Endless, level: u32) {
        while self.level < level {
            match &mut self.piece {
                Piece::Patch(..) => self.share /= 2.0,
                Piece::Split(split) => {
                    let (parent, children) = &mut **split;
                    let make = || Piece::new(rules, parent.child(Shape::Quad, self.view.turn));
                    self.piece = children[self.view.turn].take().unwrap_or_else(make);
                }
            }
            self.size /= 2.0;
            self.level += 1;
        }
    }

    /// The point at a place from 0 to 1, as seen from the corner.
    pub(super) fn at(&self, rules: &Endless, place: [f64; 2]) -> DVec3 {
        self.piece.at(rules, self.view.in_domain(place.map(|x| x * self.share)))
    }
}

/// A domain, seen with one of its corners for the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct View {
    /// The cage's corner that names the domain: a quad's first, or that of a quarter of any other face.
    pub domain: usize,
    pub turn: usize,
}

impl View {
    /// The domain at one of the cage's corners, seen from there.
    pub(super) fn at_corner(rules: &Endless, corner: usize) -> Self {
        let faces = &rules.net().faces;
        let corners = faces.corners(faces.face_of(corner));
        let domain = if corners.len() == 4 { corners.start } else { corner };
        Self { domain, turn: corner - domain }
    }

    /// The domain's own coordinates for a place in this view.
    pub(super) fn in_domain(self, [s, t]: [f64; 2]) -> [f64; 2] {
        [[s, t], [1.0 - t, s], [1.0 - s, 1.0 - t], [t, 1.0 - s]][self.turn]
    }

    /// The other way.
    pub(super) fn in_view(self, place: [f64; 2]) -> [f64; 2] {
        Self { turn: (4 - self.turn) % 4, ..self }.in_domain(place)
    }
}

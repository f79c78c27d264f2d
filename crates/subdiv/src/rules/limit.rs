//! Where endless refinement takes a point (Halstead, Kass and DeRose 1993; Hoppe and others 1994), and the
//! surface's tangents there (Biermann, Levin and Zorin 2000). Neighbours are measured from the point.
//!
//! `finish.wgsl` has these rules' twins.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, Vec3A, Vec4};

use crate::rules::point::{Blend, loop_weight};
use crate::topology::numbering::Shape;

/// The limit of a smooth point, from the sums of its neighbours along edges and across quads.
#[inline(always)]
pub fn smooth_limit<T: Blend>(shape: Shape, valence: usize, point: T, edges: T, diagonals: T) -> T {
    let n = valence as f32;
    match shape {
        Shape::Quad => point + (edges * 4.0 + diagonals) / (n * (n + 5.0)),
        Shape::Triangle => point + edges / (n + 0.375 / loop_weight(valence)),
    }
}

/// The limit of a point on a crease, from its two neighbours along that.
#[inline(always)]
pub fn crease_limit<T: Blend>(point: T, [behind, ahead]: [T; 2]) -> T {
    point + (behind + ahead) / 6.0
}

/// The points of one neighbouring row that touch a regular point, measured from that point: behind it, level
/// with it, and ahead of it. On triangles none is level, and that one is zero.
pub(crate) type Beside<T> = [T; 3];

/// A point with four quads or six triangles round it, or half of that on a crease.
pub(crate) struct Regular<T = Vec4> {
    pub shape: Shape,
    pub point: T,
    /// Its own row's points behind and ahead of it, measured from it.
    pub own: [T; 2],
    /// The rows to its left and right.
    pub beside: [Beside<T>; 2],
}

impl<T: Blend> Regular<T> {
    #[inline(always)]
    pub(crate) fn smooth_limit(&self) -> T {
        let [behind, ahead] = self.own;
        let [left, right] = self.beside;
        let corners = left[0] + left[2] + right[0] + right[2];
        match self.shape {
            Shape::Quad => {
                smooth_limit(Shape::Quad, 4, self.point, behind + ahead + left[1] + right[1], corners)
            }
            Shape::Triangle => {
                smooth_limit(Shape::Triangle, 6, self.point, behind + ahead + corners, T::default())
            }
        }
    }

    /// Along its own row, and toward the left.
    #[inline(always)]
    pub(crate) fn tangents(&self, is_sharp: bool) -> [T; 2] {
        let [behind, ahead] = self.own;
        let [left, right] = self.beside;
        let (own_weight, crease_weight) = if self.shape == Shape::Quad { (4.0, 1.0) } else { (2.0, 0.5) };
        let sum = |row: Beside<T>| row[0] + row[1] * 4.0 + row[2];
        if is_sharp {
            [ahead - behind, sum(left) - (behind + ahead) * crease_weight]
        } else {
            [(ahead - behind) * own_weight + left[2] - left[0] + right[2] - right[0], sum(left) - sum(right)]
        }
    }
}

impl Regular {
    /// On a crease, the normal of the left side.
    #[inline]
    pub(crate) fn normal(&self, is_sharp: bool) -> [f32; 3] {
        let [behind, ahead] = self.own;
        let [left, _] = self.beside;
        normal(self.tangents(is_sharp)).unwrap_or_else(|| {
            mean_normal([[ahead, left[2]], [left[2], left[0]], [left[0], behind]].into_iter())
        })
    }
}

/// The normal of a fan of faces, each given as its first edge, its diagonal and its last edge.
/// An open fan lies between two creases.
pub fn fan_normal(shape: Shape, faces: impl Iterator<Item = [Vec4; 3]> + Clone, is_open: bool) -> [f32; 3] {
    let is_quad = shape == Shape::Quad;
    let tangents = if is_open {
        crease_tangents(faces.clone(), is_quad)
    } else {
        smooth_tangents(faces.clone(), is_quad)
    };
    let exact = normal(tangents).filter(|_| is_open || faces.clone().nth(2).is_some());
    exact.unwrap_or_else(|| mean_normal(faces.map(|[first, diagonal, last]| [diagonal, last - first])))
}

fn smooth_tangents(faces: impl Iterator<Item = [Vec4; 3]> + Clone, is_quad: bool) -> [Vec4; 2] {
    let angle = TAU / faces.clone().count() as f32;
    let eigenvalue = (5.0 + angle.cos() + (angle / 2.0).cos() * (2.0 * (9.0 + angle.cos())).sqrt()) / 16.0;
    let diagonal_weight = if is_quad { 0.25 / (4.0 * eigenvalue - 1.0) } else { 0.0 };
    faces.enumerate().fold([Vec4::ZERO; 2], |[u, v], (i, [edge, diagonal, _])| {
        let (sin, cos) = (i as f32 * angle).sin_cos();
        let (next_sin, next_cos) = ((i + 1) as f32 * angle).sin_cos();
        let diagonal = diagonal * diagonal_weight;
        [u + edge * cos + diagonal * (cos + next_cos), v + edge * sin + diagonal * (sin + next_sin)]
    })
}

/// Along the crease, and from it into the faces.
fn crease_tangents(faces: impl Iterator<Item = [Vec4; 3]> + Clone, is_quad: bool) -> [Vec4; 2] {
    let count = faces.clone().count();
    let angle = PI / count as f32;
    let (sin, cos) = angle.sin_cos();
    let [end_weight, edge_weight, diagonal_weight] = match count {
        1 => [1.0, 0.0, 0.0],
        _ if is_quad => [-(1.0 + cos) / sin * (1.0 + 2.0 * cos), 4.0, 1.0],
        2 => [0.0, 1.0, 0.0],
        3 => [-0.5, 1.0 / sin, 0.0],
        _ => [-sin, 2.0 - 2.0 * cos, 0.0],
    };
    let mut ends = [Vec4::ZERO; 2];
    let mut across = Vec4::ZERO;
    for (i, [first, diagonal, last]) in faces.enumerate() {
        let sin = (i as f32 * angle).sin();
        let next_sin = ((i + 1) as f32 * angle).sin();
        across += first * (edge_weight * sin) + diagonal * (diagonal_weight * (sin + next_sin));
        ends = [if i == 0 { first } else { ends[0] }, last];
    }
    [ends[0] - ends[1], across + (ends[0] + ends[1]) * end_weight]
}

/// The unit cross product, or NaN if the tangents are nearly parallel. Their lengths do not matter. It has no
/// branch, so that a loop over it runs a whole vector at a time.
#[inline(always)]
pub(crate) fn normal_or_nan(u: Vec3, v: Vec3) -> Vec3 {
    let larger = |a: f32, b: f32| if a > b { a } else { b };
    let scaled = |tangent: Vec3| tangent / larger(larger(tangent.x.abs(), tangent.y.abs()), tangent.z.abs());
    let cross = scaled(u).cross(scaled(v));
    let square = cross.length_squared();
    cross / if square > 1e-10 { square.sqrt() } else { f32::NAN }
}

#[inline]
fn normal([u, v]: [Vec4; 2]) -> Option<[f32; 3]> {
    Some(normal_or_nan(u.truncate(), v.truncate()).to_array()).filter(|normal| !normal[0].is_nan())
}

#[cold]
fn mean_normal(faces: impl Iterator<Item = [Vec4; 2]>) -> [f32; 3] {
    faces.filter_map(normal).map(Vec3A::from).sum::<Vec3A>().normalize_or(Vec3A::Z).into()
}

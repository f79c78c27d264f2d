//! A face's normal, and its weight at each corner.
//!
//! Triangles and quads are worked in one register, a corner to a lane. Other polygons, slivers, and faces far
//! smaller or larger than the rest go through the exact form, in `f64`.

use glam::{DVec3, Vec3, Vec3A, Vec4, Vec4Swizzles};
use planish_mesh::Topology;
use planish_mesh::internal::vector_area;

use crate::Weight;

#[derive(Clone, Copy)]
pub(crate) struct Geometry<'a> {
    pub topology: &'a Topology,
    pub positions: &'a [[f32; 3]],
    /// A power of two that brings a typical side near length one, so that no rule depends on the model's scale.
    scale: f32,
}

impl<'a> Geometry<'a> {
    pub(crate) fn new(topology: &'a Topology, positions: &'a [[f32; 3]]) -> Self {
        const SAMPLES: usize = 15;
        let side = |face: usize| {
            let [a, b] = [0, 1].map(|corner| Vec3::from(positions[topology.face(face)[corner] as usize]));
            (a - b).abs().max_element()
        };
        let faces = (0..topology.face_count()).step_by(topology.face_count() / SAMPLES + 1);
        let (sum, count) = faces
            .map(side)
            .filter(|side| side.is_normal())
            .fold((0.0, 0.0), |(sum, count), side| (sum + side.log2(), count + 1.0));
        Self { topology, positions, scale: (-sum / f32::max(count, 1.0)).round().exp2() }
    }

    /// The unit normal of a face, or zero if it has no area.
    #[inline]
    pub(crate) fn normal(&self, face: usize) -> Vec3A {
        let quick = match *self.topology.face(face) {
            [a, b, c] => self.quick([a, b, c], Weight::Uniform),
            [a, b, c, d] => self.quick([a, b, c, d], Weight::Uniform),
            _ => None,
        };
        quick.map_or_else(|| self.exact(face).0, |(normal, _)| normal)
    }

    /// The normal and the weights of a triangle or a quad, unless `f32` would not do for it.
    #[inline(always)]
    pub(crate) fn quick<const N: usize>(&self, vertices: [u32; N], weight: Weight) -> Option<(Vec3A, Vec4)> {
        let point = |corner: usize| Vec3A::from(self.positions[vertices[corner % N] as usize]);
        let [a, b, c, d] = [point(0), point(1), point(2), point(3)];
        // Newell's sum is the cross product of the diagonals. A triangle is a quad that ends where it began.
        let (u, v) = ((c - a) * self.scale, (d - b) * self.scale);
        let cross = u.cross(v);
        let (square, reach) = (cross.length_squared(), (u * u + v * v).element_sum());
        if !(square > 1e-7 * reach * reach && (1e-6..1e6).contains(&reach)) {
            return None;
        }
        let twice_area = square.sqrt();
        let weights = match weight {
            Weight::Uniform => Vec4::ONE,
            Weight::Area => Vec4::splat(twice_area),
            Weight::Angle | Weight::Max => {
                let sides = glam::Mat4::from_cols(
                    (b - a).extend(0.0),
                    (c - b).extend(0.0),
                    (d - c).extend(0.0),
                    (a - d).extend(0.0),
                );
                let lanes = sides.transpose();
                let ahead = [lanes.x_axis, lanes.y_axis, lanes.z_axis].map(|axis| axis * self.scale);
                let previous = |lanes: Vec4| if N == 4 { lanes.wxyz() } else { lanes.zxyw() };
                let ([x, y, z], [p, q, r]) = (ahead, ahead.map(previous));
                let [i, j, k] = [y * r - z * q, z * p - x * r, x * q - y * p];
                let (sine, squares) = ((i * i + j * j + k * k).sqrt(), x * x + y * y + z * z);
                if weight == Weight::Angle {
                    angle(sine, -(x * p + y * q + z * r))
                } else {
                    sine / (squares * previous(squares)).max(Vec4::splat(f32::MIN_POSITIVE))
                }
            }
        };
        Some((cross / twice_area, weights))
    }

    /// The unit normal of any face, and twice its scaled area. Both are zero if it has no area.
    pub(crate) fn exact(&self, face: usize) -> (Vec3A, f64) {
        let area = vector_area(self.positions, self.topology.face(face));
        let twice_area = 2.0 * area.length() * f64::from(self.scale).powi(2);
        area.try_normalize().map_or((Vec3A::ZERO, 0.0), |normal| (normal.as_vec3a(), twice_area))
    }

    /// The weight of a corner of a face that has some area.
    pub(crate) fn exact_weight(
        &self,
        corner: usize,
        weight: Weight,
        twice_area: impl FnOnce() -> f64,
    ) -> f32 {
        let faces = self.topology.layout();
        let point =
            |corner: usize| Vec3::from(self.positions[self.topology.indices()[corner] as usize]).as_dvec3();
        let side = |other: usize| -> DVec3 { (point(other) - point(corner)) * f64::from(self.scale) };
        let (a, b) = (side(faces.next(corner)), side(faces.previous(corner)));
        let weight = match weight {
            Weight::Uniform => 1.0,
            Weight::Area => twice_area(),
            Weight::Angle if a == DVec3::ZERO || b == DVec3::ZERO => 0.0,
            Weight::Angle => a.cross(b).length().atan2(a.dot(b)),
            Weight::Max => {
                a.cross(b).length() / (a.length_squared() * b.length_squared()).max(f64::MIN_POSITIVE)
            }
        };
        // The cap leaves room to add many.
        weight.min(1e30) as f32
    }
}

/// `atan2` for a sine that is not negative, to 1e-5 (Abramowitz and Stegun 1964, formula 4.4.47).
#[inline(always)]
fn angle(sine: Vec4, cosine: Vec4) -> Vec4 {
    use std::f32::consts::{FRAC_PI_2, PI};
    let size = cosine.abs();
    let ratio = sine.min(size) / sine.max(size).max(Vec4::splat(f32::MIN_POSITIVE));
    let s = ratio * ratio;
    let small = ratio * ((((s * 0.020_835_1 - 0.085_133) * s + 0.180_141) * s - 0.330_299_5) * s + 0.999_866);
    let acute = Vec4::select(sine.cmpgt(size), FRAC_PI_2 - small, small);
    Vec4::select(cosine.cmplt(Vec4::ZERO), PI - acute, acute)
}

/// The direction of a weighted sum whose `w` is the total weight, unless the normals cancel.
#[inline(always)]
pub(crate) fn direction(sum: Vec4) -> Option<Vec3A> {
    let mean = Vec3A::from_vec4(sum) / sum.w;
    let square = mean.length_squared();
    (square > 1e-11).then(|| mean / square.sqrt())
}

//! The normals and weights of many triangles and quads at once, a face to each lane.
//!
//! Each loop over the lanes is plain arithmetic, which the compiler widens to whatever vectors the caller has
//! enabled. None fuses a multiply with an add, so every width gives the same bits.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Vec3, Vec4};

use crate::Weight;
use crate::face::suits_f32;

pub(crate) const BATCH: usize = 64;

type Lanes = [f32; BATCH];

pub(crate) struct Batch {
    /// The x, y and z of each corner. A triangle is a quad that ends where it began.
    corners: [[Lanes; 3]; 4],
    is_triangle: [bool; BATCH],
    /// The unit normal, and one if `f32` would do for the face or else zero.
    normals: [Lanes; 4],
    /// Of each corner.
    pub weights: [Lanes; 4],
}

impl Batch {
    pub(crate) fn new() -> Self {
        let zeros = [0.0; BATCH];
        Self {
            corners: [[zeros; 3]; 4],
            is_triangle: [false; BATCH],
            normals: [zeros; 4],
            weights: [[1.0; BATCH]; 4],
        }
    }

    #[inline(always)]
    pub(crate) fn load(&mut self, lane: usize, vertices: &[u32], positions: &[[f32; 3]]) {
        self.is_triangle[lane] = vertices.len() == 3;
        for (corner, [x, y, z]) in self.corners.iter_mut().enumerate() {
            [x[lane], y[lane], z[lane]] = positions[*vertices.get(corner).unwrap_or(&vertices[0]) as usize];
        }
    }

    /// The unit normal with a fourth number of one, unless the face needs the exact form.
    #[inline(always)]
    pub(crate) fn normal(&self, lane: usize) -> Option<Vec4> {
        let [x, y, z, is_sound] = &self.normals;
        (is_sound[lane] > 0.0).then(|| Vec4::new(x[lane], y[lane], z[lane], 1.0))
    }

    #[inline(always)]
    fn corner(&self, corner: usize, lane: usize) -> Vec3 {
        let [x, y, z] = &self.corners[corner % 4];
        Vec3::new(x[lane], y[lane], z[lane])
    }

    #[inline(always)]
    pub(crate) fn compute(&mut self, scale: f32, weight: Weight) {
        let mut twice_areas = [0.0; BATCH];
        for (lane, twice_area) in twice_areas.iter_mut().enumerate() {
            // Newell's sum is the cross product of the diagonals.
            let diagonal = |from: usize| (self.corner(from + 2, lane) - self.corner(from, lane)) * scale;
            let u = diagonal(0);
            let v = diagonal(1);
            let cross = u.cross(v);
            let is_sound = suits_f32(cross.length_squared(), u.length_squared() + v.length_squared());
            *twice_area = cross.length();
            let [x, y, z, w] = &mut self.normals;
            [x[lane], y[lane], z[lane]] = (cross * (1.0 / *twice_area)).into();
            w[lane] = f32::from(is_sound);
        }
        match weight {
            Weight::Uniform => {}
            Weight::Area => self.weights = [twice_areas; 4],
            Weight::Angle => self.weigh_corners(scale, |a, b| angle(a.cross(b).length(), a.dot(b))),
            Weight::Max => self.weigh_corners(scale, |a, b| {
                a.cross(b).length() / (a.length_squared() * b.length_squared() + f32::MIN_POSITIVE)
            }),
        }
    }

    /// `weigh` takes the two sides that leave a corner.
    #[inline(always)]
    fn weigh_corners(&mut self, scale: f32, weigh: impl Fn(Vec3, Vec3) -> f32) {
        for lane in 0..BATCH {
            let a = self.corner(0, lane);
            let b = self.corner(1, lane);
            let c = self.corner(2, lane);
            let d = self.corner(3, lane);
            let [ab, bc, cd, da] = [(b - a) * scale, (c - b) * scale, (d - c) * scale, (a - d) * scale];
            let [first, second, third, fourth] = &mut self.weights;
            first[lane] = weigh(ab, if self.is_triangle[lane] { -cd } else { -da });
            second[lane] = weigh(bc, -ab);
            third[lane] = weigh(cd, -bc);
            fourth[lane] = weigh(da, -cd);
        }
    }
}

/// `atan2` for a sine that is not negative, to 1e-5 (Abramowitz and Stegun 1964, formula 4.4.47).
#[inline(always)]
fn angle(sine: f32, cosine: f32) -> f32 {
    let is_steep = sine > cosine.abs();
    let (less, more) = if is_steep { (cosine.abs(), sine) } else { (sine, cosine.abs()) };
    let ratio = less / (more + f32::MIN_POSITIVE);
    let s = ratio * ratio;
    let small = ratio * ((((s * 0.020_835_1 - 0.085_133) * s + 0.180_141) * s - 0.330_299_5) * s + 0.999_866);
    let acute = if is_steep { FRAC_PI_2 - small } else { small };
    if cosine < 0.0 { PI - acute } else { acute }
}

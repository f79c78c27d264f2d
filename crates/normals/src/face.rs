//! A face's normal, and its weight at each corner.
//!
//! Slivers, faces far smaller or larger than the rest, and polygons of more than four corners take the exact
//! form, in `f64`. `batch.rs` has the quick form for many faces at once.

use glam::{DVec3, Vec3, Vec3A, Vec4};
use planish_mesh::{Topology, vector_area};

use crate::Weight;

#[derive(Clone, Copy)]
pub(crate) struct Geometry<'a> {
    pub topology: &'a Topology,
    pub positions: &'a [[f32; 3]],
    /// A power of two that brings a typical side near length one, so that no rule depends on the model's scale.
    pub scale: f32,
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
        let vertices = self.topology.face(face);
        let point = |corner: usize| {
            Vec3A::from(self.positions[*vertices.get(corner).unwrap_or(&vertices[0]) as usize])
        };
        // Newell's sum is the cross product of the diagonals. A triangle is a quad that ends where it began.
        let u = (point(2) - point(0)) * self.scale;
        let v = (point(3) - point(1)) * self.scale;
        let cross = u.cross(v);
        let square = cross.length_squared();
        let is_quick = vertices.len() <= 4 && suits_f32(square, (u * u + v * v).element_sum());
        if is_quick { cross / square.sqrt() } else { self.exact(face).0 }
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
        let a = side(faces.next(corner));
        let b = side(faces.previous(corner));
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

/// Whether `f32` will do for a face, from the squares of its diagonals' cross product and of their lengths.
#[inline(always)]
pub(crate) fn suits_f32(cross: f32, diagonals: f32) -> bool {
    (cross > 1e-7 * diagonals * diagonals) & (diagonals > 1e-6) & (diagonals < 1e6)
}

/// The direction of a weighted sum whose `w` is the total weight, unless the normals cancel.
#[inline(always)]
pub(crate) fn direction(sum: Vec4) -> Option<Vec3A> {
    let mean = Vec3A::from_vec4(sum) / sum.w;
    let square = mean.length_squared();
    (square > 1e-11).then(|| mean / square.sqrt())
}

//! Leaves out the faces of a dense mesh that no pixel would show.
//!
//! With no multisampling, a face is drawn only where it covers the centre of a pixel. A mesh with more faces than pixels has
//! mostly faces that lie between the centres, and a software driver takes as long over each of those as over any other.

use glam::{Mat4, Vec2, Vec3A, Vec4, Vec4Swizzles};
use planish_mesh::Mesh;
use planish_surface::Sight;

/// With so many triangles a mesh is worth thinning. On a software driver, its picture is not multisampled in any case.
pub(crate) const FEWEST_THINNED: usize = 500_000;

/// The centres of a picture's pixels, as a mesh sees them.
pub(crate) struct Sieve<'a> {
    mesh: &'a Mesh,
    sight: Sight,
    /// Where the axis of the view meets the picture, in pixels from the centre of the first.
    middle: Vec2,
    /// How far rounding, ours and the driver's, may move a point, in pixels.
    margin: f32,
}

impl<'a> Sieve<'a> {
    /// `ball` holds the mesh.
    pub(crate) fn new(mesh: &'a Mesh, sight: Sight, ball: Vec4, size: [u32; 2]) -> Self {
        /// Drivers put vertices on a grid of sixteenths of a pixel, or a finer one.
        const SNAPPING: f32 = 1.0 / 16.0;
        const ROUNDING: f32 = 1e-6;
        let reach = ball.truncate().length() + ball.w + Vec3A::length(sight.view.inverse().translation);
        let margin = SNAPPING + ROUNDING * reach / sight.pixel(ball).0;
        Self { mesh, sight, middle: glam::UVec2::from(size).as_vec2() / 2.0 - 0.5, margin }
    }

    /// Where up to four vertices are in the picture, as their `x` and their `y`. `None` if any is not in front of the camera.
    #[inline(always)]
    fn places(&self, vertices: &[u32]) -> Option<[Vec4; 2]> {
        let Sight { view, spread, height, near, .. } = self.sight;
        let point = |corner: usize| {
            let vertex = vertices[corner.min(vertices.len() - 1)];
            view.transform_point3a(self.mesh.positions()[vertex as usize].into()).extend(0.0)
        };
        let Mat4 { x_axis: x, y_axis: y, z_axis: z, .. } =
            Mat4::from_cols(point(0), point(1), point(2), point(3)).transpose();
        let is_in_front =
            (x + y + z).is_finite() && near.is_none_or(|near| (-z).cmpgt(Vec4::splat(near)).all());
        let scales = 0.5 * height / spread.y / near.map_or(Vec4::ONE, |_| -z);
        is_in_front.then(|| [x * scales + self.middle.x, y * scales + self.middle.y])
    }

    /// Whether a face may cover a centre.
    pub(crate) fn keeps(&self, face: usize) -> bool {
        let vertices = self.mesh.topology().face(face);
        let mut low = Vec2::INFINITY;
        let mut high = Vec2::NEG_INFINITY;
        let mut last = [Vec4::ZERO; 2];
        for four in vertices.chunks(4) {
            let Some(places) = self.places(four) else { return true };
            low = low.min(places.map(Vec4::min_element).into());
            high = high.max(places.map(Vec4::max_element).into());
            last = places;
        }
        let low = (low - self.margin).max(Vec2::ZERO);
        let high = (high + self.margin).min(2.0 * self.middle);
        let centre = high.as_ivec2().as_vec2();
        if !(low.cmple(high).all() && low.cmple(centre).all()) {
            return false;
        }
        let has_other_centres = low.cmple(centre - 1.0).any();
        has_other_centres || vertices.len() > 4 || !self.misses([last[0] - centre.x, last[1] - centre.y])
    }

    /// Whether four points, measured from a centre, all lie to one side of it. A face that is askew fills little of its box,
    /// so this looks across two of its sides, and across its diagonal, which is a triangle's third side.
    #[inline(always)]
    fn misses(&self, [x, y]: [Vec4; 2]) -> bool {
        let along_x = x.yzxx() - x.xyzy();
        let along_y = y.yzxx() - y.xyzy();
        let across = |corner: usize| along_x * y[corner] - along_y * x[corner];
        let [a, b, c, d] = [0, 1, 2, 3].map(across);
        let margins = (along_x.abs() + along_y.abs()) * self.margin;
        (a.min(b).min(c.min(d)).cmpgt(margins) | a.max(b).max(c.max(d)).cmplt(-margins)).any()
    }
}

#[cfg(test)]
fn eight_pixels(mesh: &Mesh) -> Sieve<'_> {
    let needs = planish_surface::Needs { finish: None, uvs: false, edges: false };
    let view = glam::Affine3A::IDENTITY;
    let sight = Sight { view, spread: Vec2::ONE, height: 8.0, near: Some(0.1), coarsest: f32::MAX, needs };
    Sieve::new(mesh, sight, Vec4::new(0.0, 0.0, -1.0, 1.5), [8, 8])
}

#[test]
fn a_slanting_sliver_is_kept_only_if_it_passes_over_a_centre() {
    // A pixel is a quarter wide, and one has its centre at (0.125, 0.125). That is in the box of each sliver.
    for (shift, is_over) in [(0.0, true), (0.06, false), (-0.06, false)] {
        let points =
            [[0.0, 0.02], [0.02, 0.0], [0.25, 0.23], [0.23, 0.25]].map(|[x, y]| [x + shift, y, -1.0]);
        let faces: [&[u32]; 2] = [&[0, 1, 2, 3], &[0, 1, 2]];
        let mesh = Mesh::new(points.into(), planish_mesh::Topology::from_faces(4, faces).unwrap()).unwrap();
        assert_eq!([0, 1].map(|face| eight_pixels(&mesh).keeps(face)), [is_over; 2]);
    }
}

#[test]
fn of_faces_a_quarter_of_a_pixel_wide_one_in_sixteen_is_kept() {
    const SIDE: u32 = 32;
    // Eight pixels span two units. Each centre is in the middle of a face.
    let along = |step: u32| (step as f32 + 0.5) / 16.0 - 1.0;
    let points = (0..=SIDE).flat_map(|y| (0..=SIDE).map(move |x| [along(x), along(y), -1.0]));
    let firsts = (0..SIDE).flat_map(|y| (0..SIDE).map(move |x| y * (SIDE + 1) + x));
    let faces = firsts.map(|first| [first, first + 1, first + SIDE + 2, first + SIDE + 1]);
    let topology = planish_mesh::Topology::from_faces(((SIDE + 1) * (SIDE + 1)) as usize, faces).unwrap();
    let mesh = Mesh::new(points.collect(), topology).unwrap();
    let sieve = eight_pixels(&mesh);
    let kept = Vec::from_iter((0..32 * 32).filter(|&face| sieve.keeps(face)));
    assert_eq!(kept, Vec::from_iter((0..32 * 32).filter(|face| face % 4 == 1 && face / 32 % 4 == 1)));
}

//! Leaves out the faces of a dense mesh that no pixel would show.
//!
//! With no multisampling, a face is drawn only where it covers the centre of a pixel. A mesh with more faces than pixels has
//! mostly faces that lie between the centres, and a software driver takes as long over each of those as over any other.

use glam::{Vec2, Vec3A};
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
    pub(crate) fn new(mesh: &'a Mesh, sight: Sight, ball: glam::Vec4, size: [u32; 2]) -> Self {
        /// Drivers put vertices on a grid of sixteenths of a pixel, or a finer one.
        const SNAPPING: f32 = 1.0 / 16.0;
        const ROUNDING: f32 = 1e-6;
        let reach = ball.truncate().length() + ball.w + Vec3A::length(sight.view.inverse().translation);
        let margin = SNAPPING + ROUNDING * reach / sight.pixel(ball).0;
        Self { mesh, sight, middle: glam::UVec2::from(size).as_vec2() / 2.0 - 0.5, margin }
    }

    /// Whether a face may cover a centre.
    pub(crate) fn keeps(&self, face: usize) -> bool {
        let Sight { view, spread, height, near, .. } = self.sight;
        let pixels = 0.5 * height / spread.y;
        let mut low = Vec2::INFINITY;
        let mut high = Vec2::NEG_INFINITY;
        for &vertex in self.mesh.topology().face(face) {
            let point = view.transform_point3a(self.mesh.positions()[vertex as usize].into());
            let depth = near.map_or(1.0, |_| -point.z);
            if !point.is_finite() || near.is_some_and(|near| depth <= near) {
                return true;
            }
            let place = point.truncate() * (pixels / depth) + self.middle;
            low = low.min(place);
            high = high.max(place);
        }
        let low = (low - self.margin).max(Vec2::ZERO);
        let high = (high + self.margin).min(2.0 * self.middle);
        low.cmple(high).all() && low.cmple(high.as_ivec2().as_vec2()).all()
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
    let needs = planish_surface::Needs { finish: None, uvs: false, edges: false };
    let view = glam::Affine3A::IDENTITY;
    let sight = Sight { view, spread: Vec2::ONE, height: 8.0, near: Some(0.1), coarsest: f32::MAX, needs };
    let sieve = Sieve::new(&mesh, sight, glam::Vec4::new(0.0, 0.0, -1.0, 1.5), [8, 8]);
    let kept = Vec::from_iter((0..32 * 32).filter(|&face| sieve.keeps(face)));
    assert_eq!(kept, Vec::from_iter((0..32 * 32).filter(|face| face % 4 == 1 && face / 32 % 4 == 1)));
}

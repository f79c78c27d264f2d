//! Where a scene is seen from, and where that puts things in its picture.

use glam::{DVec2, DVec3};
use planish_render::Camera;

/// A camera, and the size of its picture.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Viewpoint {
    pub camera: Camera,
    pub size: [u32; 2],
    /// If the detail must do for a whole turn: the least depth of anything during it, where the target's is 1.
    pub least_depth: Option<f32>,
    /// Whether it only stands in until a picture is asked for, and will never be drawn from.
    pub is_provisional: bool,
}

/// Points come in the camera's view space.
impl Viewpoint {
    pub(crate) fn new(camera: Camera, size: [u32; 2]) -> Self {
        Self { camera, size, least_depth: None, is_provisional: false }
    }

    /// The greatest z that is drawn.
    pub(crate) fn nearest(&self) -> f64 {
        self.camera.lens().1.map_or(f64::MAX, |near| -f64::from(near))
    }

    /// Pixels from the top left, and a depth that is greater when nearer, in pixels at the target. Planes stay planes.
    pub(crate) fn on_screen(&self, point: DVec3) -> DVec3 {
        let middle = DVec2::from(self.size.map(f64::from)) / 2.0;
        let scale = middle.y / f64::from(self.camera.lens().0);
        let (near, depth) =
            if self.camera.orthographic { (1.0, point.z) } else { (-1.0 / point.z, -1.0 / point.z) };
        (middle + DVec2::new(point.x, -point.y) * (scale * near)).extend(scale * depth)
    }

    /// The shares of the way along a line between which it is in front of the eye.
    pub(crate) fn in_front(&self, [a, b]: [DVec3; 2]) -> Option<[f64; 2]> {
        let nearest = self.nearest();
        let cut = (self.nearest() - a.z) / (b.z - a.z);
        let shares = [if a.z <= nearest { 0.0 } else { cut }, if b.z <= nearest { 1.0 } else { cut }];
        ((a.z <= nearest || b.z <= nearest) && (a + b).is_finite()).then_some(shares)
    }

    /// What of a triangle is in front of the eye, on screen.
    pub(crate) fn triangles_on_screen(
        &self,
        [a, b, c]: [DVec3; 3],
    ) -> impl Iterator<Item = [DVec3; 3]> + use<> {
        let mut points = [DVec3::ZERO; 6];
        let mut count = 0;
        for [from, to] in [[a, b], [b, c], [c, a]] {
            let Some([start, end]) = self.in_front([from, to]) else { continue };
            for share in [start].into_iter().chain(Some(end).filter(|&end| end < 1.0)) {
                points[count] = self.on_screen(from.lerp(to, share));
                count += 1;
            }
        }
        (2..count).map(move |last| [points[0], points[last - 1], points[last]])
    }
}

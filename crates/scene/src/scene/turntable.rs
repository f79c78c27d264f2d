//! One turn round a scene, as an animation.

use std::path::Path;

use glam::{DQuat, DVec3};
use planish_mesh::Problem;

use super::film::Animation;
use crate::Scene;
use crate::view::viewpoint::Viewpoint;

/// A turn takes this many seconds.
const TURN: f32 = 4.0;
/// If anything comes nearer than this share of the way to the target, each frame gets detail of its own.
const NEAREST: f32 = 0.2;

/// The rims that some points sweep as they turn round an upright axis. The outermost in each layer stands for the rest.
fn swept(points: &[[f64; 3]], centre: DVec3, [right, up, _]: [DVec3; 3]) -> Vec<[f64; 3]> {
    const LAYERS: usize = 128;
    let polar = points
        .iter()
        .map(|&point| DVec3::from(point) - centre)
        .map(|offset| (offset.dot(up), offset.reject_from_normalized(up).length()));
    let reach = polar.clone().fold(f64::MIN_POSITIVE, |most, point| most.max(point.0.abs()));
    let mut layers = [None::<[f64; 3]>; LAYERS + 1];
    for (height, radius) in polar {
        let layer = &mut layers[((height / reach + 1.0) * LAYERS as f64 / 2.0) as usize];
        *layer = Some(layer.map_or([height, height, radius], |[low, high, most]| {
            [low.min(height), high.max(height), most.max(radius)]
        }));
    }
    let rims = layers.into_iter().flatten().flat_map(|[low, high, radius]| [(low, radius), (high, radius)]);
    let rim = |(height, radius)| {
        (0..72).map(move |step| {
            centre
                + up * height
                + DQuat::from_axis_angle(up, f64::from(5 * step).to_radians()) * right * radius
        })
    };
    rims.flat_map(rim).map(Into::into).collect()
}

impl Scene {
    /// Saves one turn round the up axis in `count` frames, to standard output if the path is `-`.
    ///
    /// With `frames_all` it goes round the objects' middle, from where they all stay in the picture. Otherwise it goes
    /// round the camera's target. `progress` is called after each frame.
    pub fn save_turntable(
        &mut self,
        path: &Path,
        format: Animation,
        size: [u32; 2],
        count: u32,
        frames_all: bool,
        progress: impl Fn(),
    ) -> Result<(), Problem> {
        self.check_size(size)?;
        let layout = self.shown.layout.clone();
        let axes = self.camera.up.basis().map(DVec3::from);
        let centre = if frames_all { layout.centre() } else { self.camera.target.into() };
        let rims = swept(&layout.points, centre, axes);
        let aspect = f64::from(size[0]) / f64::from(size[1]);
        let first = if frames_all { self.camera.framing(rims.iter().copied(), aspect) } else { self.camera };
        let depth = |&point: &[f64; 3]| {
            if first.orthographic { 1.0 } else { -first.view().transform_point3(point.into()).z as f32 }
        };
        let is_in_view = |point: &[f64; 3]| {
            first
                .project(*point, size)
                .iter()
                .zip(size)
                .all(|(along, side)| along.abs() < 3.0 * f64::from(side))
        };
        let least_depth = Some(rims.iter().map(depth).fold(1.0, f32::min))
            .filter(|&least| least > NEAREST && rims.iter().all(is_in_view));
        if least_depth.is_some() {
            self.fetch_detail(Viewpoint { least_depth, ..Viewpoint::new(first, size) }, true)?;
        }
        let count = count.max(1);
        self.save_frames(path, format, size, count, TURN / count as f32, &mut |scene, frame| {
            let degrees = -360.0 * f64::from(frame) / f64::from(count);
            let turn = DQuat::from_axis_angle(axes[1], degrees.to_radians());
            let mut camera = first;
            camera.azimuth += degrees;
            camera.target = (centre + turn * (DVec3::from(first.target) - centre)).into();
            if least_depth.is_none() {
                scene.fetch_detail(Viewpoint::new(camera, size), true)?;
            }
            scene.still(Viewpoint::new(camera, size)).inspect(|_| progress())
        })
    }
}

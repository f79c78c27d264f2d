//! One turn round a scene, as an animation.

use std::io::{BufWriter, Write};
use std::path::Path;

use glam::{DQuat, DVec3};
use image::codecs::gif::{GifEncoder, Repeat};
use planish::{Stage, Unfinished, write_failure};
use planish_mesh::Problem;
use planish_render::Camera;

use crate::Scene;
use crate::view::viewpoint::Viewpoint;

/// A turn takes this many hundredths of a second, but no frame is shorter than two, which is the least that browsers show.
const TURN: u32 = 400;
/// If anything comes nearer than this share of the way to the target, each frame gets detail of its own.
const NEAREST: f32 = 0.2;

/// A format for moving pictures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Animation {
    /// An animated PNG, with every colour.
    Png,
    /// With 256 colours to a frame.
    Gif,
}

type Failure = Box<dyn std::error::Error>;
type Frames<'a> = &'a mut dyn FnMut(u32) -> Result<Vec<[u8; 4]>, Problem>;

impl Animation {
    fn write(
        self,
        out: impl Write,
        [width, height]: [u32; 2],
        count: u32,
        frames: Frames,
    ) -> Result<(), Failure> {
        let hundredths = (TURN / count).max(2);
        match self {
            Self::Png => {
                let mut encoder = png::Encoder::new(out, width, height);
                encoder.set_color(png::ColorType::Rgba);
                encoder.set_compression(png::Compression::Fast);
                encoder.set_animated(count, 0)?;
                encoder.set_frame_delay(hundredths as u16, 100)?;
                let mut writer = encoder.write_header()?;
                (0..count).try_for_each(|frame| {
                    Ok::<_, Failure>(writer.write_image_data(frames(frame)?.as_flattened())?)
                })?;
                Ok(writer.finish()?)
            }
            Self::Gif => {
                let (mut encoder, delay) = (
                    GifEncoder::new_with_speed(out, 15),
                    image::Delay::from_numer_denom_ms(10 * hundredths, 1),
                );
                encoder.set_repeat(Repeat::Infinite)?;
                (0..count).try_for_each(|frame| {
                    let image = image::RgbaImage::from_raw(width, height, frames(frame)?.into_flattened())
                        .ok_or("the frame has another size")?;
                    Ok(encoder.encode_frame(image::Frame::from_parts(image, 0, 0, delay))?)
                })
            }
        }
    }
}

/// The rims that some points sweep as they turn round an upright axis. The outermost in each layer stands for the rest.
fn swept(points: &[[f64; 3]], centre: DVec3, [right, up, _]: [DVec3; 3]) -> Vec<[f64; 3]> {
    const LAYERS: usize = 128;
    let polar = points
        .iter()
        .map(|&point| DVec3::from(point) - centre)
        .map(|own| (own.dot(up), own.reject_from_normalized(up).length()));
    let reach = polar.clone().fold(f64::MIN_POSITIVE, |most, own| most.max(own.0.abs()));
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
        let (layout, axes) = (self.shown.layout.clone(), self.camera.up.basis().map(DVec3::from));
        let centre = if frames_all { layout.centre() } else { self.camera.target.into() };
        let (rims, aspect) = (swept(&layout.points, centre, axes), f64::from(size[0]) / f64::from(size[1]));
        let first = if frames_all { self.camera.framing(rims.iter().copied(), aspect) } else { self.camera };
        let depth = |&point: &[f64; 3]| {
            if first.orthographic { 1.0 } else { -first.view().transform_point3(point.into()).z as f32 }
        };
        let is_in_view = |point: &[f64; 3]| {
            first.project(*point, size).iter().zip(size).all(|(own, side)| own.abs() < 3.0 * f64::from(side))
        };
        let least_depth = Some(rims.iter().map(depth).fold(1.0, f32::min))
            .filter(|&least| least > NEAREST && rims.iter().all(is_in_view));
        if least_depth.is_some() {
            self.fetch_detail(Viewpoint { camera: first, size, least_depth }, true)?;
        }
        let (mut file, count, start) = (Unfinished::create(path)?, count.max(1), std::time::Instant::now());
        let (mut out, mut drawing) = (BufWriter::new(&mut file.writer), std::time::Duration::ZERO);
        let mut frame = |frame: u32| {
            let (degrees, mut camera, start): (_, Camera, _) =
                (-360.0 * f64::from(frame) / f64::from(count), first, std::time::Instant::now());
            camera.azimuth += degrees;
            camera.target = (centre
                + DQuat::from_axis_angle(axes[1], degrees.to_radians())
                    * (DVec3::from(first.target) - centre))
                .into();
            if least_depth.is_none() {
                self.fetch_detail(Viewpoint::new(camera, size), true)?;
            }
            let pixels = self.still(Viewpoint::new(camera, size));
            drawing += start.elapsed();
            progress();
            pixels
        };
        let written = format.write(&mut out, size, count, &mut frame).and_then(|()| Ok(out.flush()?));
        written.map_err(|error| {
            error.downcast::<Problem>().map_or_else(|error| write_failure(path, error), |problem| *problem)
        })?;
        drop(out);
        self.journal.add_time(Stage::Write, start.elapsed() - drawing);
        file.finish()
    }
}

//! Moving pictures: their formats, and a clip as one.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use image::codecs::gif::{GifEncoder, Repeat};
use planish::{Pose, Stage, Unfinished, write_failure};
use planish_mesh::{Asset, Code, Problem};

use crate::{Command, Scene};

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
        seconds_each: f32,
        frames: Frames,
    ) -> Result<(), Failure> {
        // Browsers show no frame for less than two.
        let hundredths = (100.0 * seconds_each).round().clamp(2.0, u16::MAX.into()) as u32;
        match self {
            Self::Png => {
                let mut encoder = png::Encoder::new(out, width, height);
                encoder.set_color(png::ColorType::Rgba);
                encoder.set_compression(png::Compression::Fast);
                encoder.set_animated(count, 0)?;
                encoder.set_frame_delay(
                    (1000.0 * seconds_each).round().clamp(20.0, u16::MAX.into()) as u16,
                    1000,
                )?;
                let mut writer = encoder.write_header()?;
                (0..count).try_for_each(|frame| {
                    Ok::<_, Failure>(writer.write_image_data(frames(frame)?.as_flattened())?)
                })?;
                Ok(writer.finish()?)
            }
            Self::Gif => {
                let mut encoder = GifEncoder::new_with_speed(out, 15);
                let delay = image::Delay::from_numer_denom_ms(10 * hundredths, 1);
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

/// What a moving picture shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    /// One turn round the up axis.
    Turn,
    /// The clip of the scene's pose, or else the first.
    Clip,
}

/// A moving picture that is to be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Film {
    /// Its format.
    pub format: Animation,
    /// What it shows.
    pub subject: Subject,
    /// In how many frames.
    pub count: u32,
}

/// Whether a clip ends as it starts, so that its last frame would be its first again.
fn is_loop(asset: &Asset, clip: usize) -> bool {
    let mut tracks = asset.tracks().into_iter().filter(|track| track.clip() == clip);
    tracks.all(|track| {
        track
            .at(0.0)
            .into_iter()
            .zip(track.at(f32::MAX))
            .all(|(first, last)| (first - last).abs() < 1e-3 * first.abs().max(1.0))
    })
}

impl Scene {
    /// Saves a moving picture, to standard output if the path is `-`.
    ///
    /// With `frames_all` it is seen from where the objects all stay in the picture, and otherwise from the camera.
    /// `progress` is called after each frame.
    pub fn save_film(
        &mut self,
        path: &Path,
        film: Film,
        size: [u32; 2],
        frames_all: bool,
        progress: impl Fn(),
    ) -> Result<(), Problem> {
        match film.subject {
            Subject::Turn => self.save_turntable(
                path,
                film.format,
                size,
                film.count,
                frames_all && film.count > 1,
                progress,
            ),
            Subject::Clip => self.save_clip(path, film, size, frames_all, &progress),
        }
    }

    fn save_clip(
        &mut self,
        path: &Path,
        film: Film,
        size: [u32; 2],
        frames_all: bool,
        progress: &dyn Fn(),
    ) -> Result<(), Problem> {
        /// The camera is set by no more poses than about this.
        const MOST_FRAMED: u32 = 60;
        let start = self.document.settings.pose.clone();
        let clip = start.clip.unwrap_or(0);
        let Some(asset) =
            self.document.models().map(|model| model.asset()).find(|asset| clip < asset.clips.len())
        else {
            let problem = Problem::new(
                Code::NoSuchName,
                "it has no clip for --frames to play; --turntable goes round it",
            );
            return Err(self.document.paths.iter().fold(problem, |problem, path| problem.in_file(path)));
        };
        let steps = if is_loop(asset, clip) && start.time == 0.0 { film.count } else { film.count - 1 };
        let seconds_each = (asset.clips[clip].seconds - start.time).max(0.0) / steps.max(1) as f32;
        let pose = |frame: u32| Pose {
            clip: Some(clip),
            time: start.time + seconds_each * frame as f32,
            ..start.clone()
        };

        if frames_all {
            let mut corners = Vec::new();
            for frame in (0..film.count).rev().step_by(film.count.div_ceil(MOST_FRAMED) as usize) {
                let posed = self.document.models().map(|model| model.asset().posed(&pose(frame)));
                corners.extend(self.layout.corners(posed.collect::<Result<Vec<_>, _>>()?.iter()));
            }
            self.camera =
                self.camera.framing(corners.iter().copied(), f64::from(size[0]) / f64::from(size[1]));
        }
        self.save_frames(path, film.format, size, film.count, seconds_each, &mut |scene, frame| {
            scene.apply(Command::SetPose(pose(frame)));
            scene.wait()?;
            scene.picture(size).inspect(|_| progress())
        })
    }

    /// `draw` gives each frame's pixels.
    pub(super) fn save_frames(
        &mut self,
        path: &Path,
        format: Animation,
        size: [u32; 2],
        count: u32,
        seconds_each: f32,
        draw: Draw,
    ) -> Result<(), Problem> {
        let mut file = Unfinished::create(path)?;
        let mut out = BufWriter::new(&mut file.writer);
        let start = Instant::now();
        let mut drawing = Duration::ZERO;
        let mut frame = |frame: u32| {
            let start = Instant::now();
            draw(self, frame).inspect(|_| drawing += start.elapsed())
        };
        let written =
            format.write(&mut out, size, count, seconds_each, &mut frame).and_then(|()| Ok(out.flush()?));
        written.map_err(|error| {
            error.downcast::<Problem>().map_or_else(|error| write_failure(path, error), |problem| *problem)
        })?;
        drop(out);
        self.journal.add_time(Stage::Write, start.elapsed() - drawing);
        file.finish()
    }
}

type Draw<'a> = &'a mut dyn FnMut(&mut Scene, u32) -> Result<Vec<[u8; 4]>, Problem>;

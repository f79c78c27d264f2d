//! Draws a scene, and saves pictures of it.

use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::time::Instant;

use image::ImageEncoder;
use image::codecs::png::PngEncoder;
use planish::{Budget, Stage, Unfinished, write_failure};
use planish_mesh::Problem;
use planish_render::{Frame, Renderer};

use crate::Scene;
use crate::view::room::most_per_submission;
use crate::view::viewpoint::Viewpoint;

/// Four samples of colour and of depth, the result, and two copies of it on the way to a file.
const BYTES_PER_PIXEL: u64 = 44;

/// On a software driver, multisampling more triangles than this, or drawing their edges as ribbons, would cost more than a sketch of any higher level.
const MOST_SMOOTHED_IN_MOTION: usize = 30_000;

impl Scene {
    fn with_frame<T>(
        &mut self,
        viewpoint: Viewpoint,
        is_still: bool,
        draw: impl FnOnce(&mut Renderer, &Frame) -> Result<T, planish_gpu::Error>,
    ) -> Result<T, Problem> {
        self.shown.trace(&self.shared.gpu, &self.document, viewpoint)?;
        let mut frame = self.shown.frame(viewpoint.camera, &self.document);
        frame.display.line_width *= if is_still { 1.0 } else { self.pixels_per_point };
        frame.ordered_layers = if is_still { frame.ordered_layers } else { 4 };
        if is_still && self.shown.settings.subdivision.level > 0 {
            frame.most_multisampled = usize::MAX;
        } else if self
            .shown
            .objects
            .iter()
            .any(|built| built.surface.0.sketched.is_some() || built.surface.0.thinned.is_some())
        {
            frame.most_multisampled = 0;
        } else if !is_still {
            frame.most_multisampled = MOST_SMOOTHED_IN_MOTION;
        }
        if !is_still {
            frame.most_with_ribbons = MOST_SMOOTHED_IN_MOTION;
        }
        if self.document.settings.interactive {
            frame.allow_submissions();
        }
        frame.most_per_submission =
            most_per_submission(&self.shared.gpu, self.document.settings.reading.max_memory)
                .filter(|_| is_still || self.document.settings.interactive)
                .or(frame.most_per_submission);
        let result = draw(&mut self.renderer, &frame);
        Ok(self.shared.gpu.check().and(result)?)
    }

    /// A new texture to [`draw`](Self::draw) into.
    pub fn target(&self, size: [u32; 2]) -> Result<wgpu::Texture, Problem> {
        Ok(self.renderer.target(size)?)
    }

    /// Records the picture into `target`.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
    ) -> Result<(), Problem> {
        let viewpoint = Viewpoint::new(self.camera, [target.width(), target.height()]);
        self.fetch_detail(viewpoint, false)?;
        self.with_frame(viewpoint, false, |renderer, frame| renderer.draw(encoder, target, frame))
    }

    /// The picture's rows of sRGB pixels, from the top.
    pub fn picture(&mut self, size: [u32; 2]) -> Result<Vec<[u8; 4]>, Problem> {
        let viewpoint = Viewpoint::new(self.camera, size);
        self.check_size(size)?;
        self.fetch_detail(viewpoint, true)?;
        self.still(viewpoint)
    }

    pub(super) fn check_size(&self, size: [u32; 2]) -> Result<(), Problem> {
        let bytes = (u64::from(size[0]) * u64::from(size[1])).saturating_mul(BYTES_PER_PIXEL);
        Budget::new(self.document.settings.reading.max_memory)
            .check(&format!("a picture of {} by {}", size[0], size[1]), bytes)
    }

    /// With the detail that there is.
    pub(super) fn still(&mut self, viewpoint: Viewpoint) -> Result<Vec<[u8; 4]>, Problem> {
        let start = Instant::now();
        let pixels =
            self.with_frame(viewpoint, true, |renderer, frame| renderer.image(frame, viewpoint.size))?;
        self.journal.add_time(Stage::Render, start.elapsed());
        Ok(pixels)
    }

    /// Saves the lines of the picture as SVG, as a [`Figure`](crate::Figure) does.
    pub fn save_figure(&mut self, path: &Path, size: [u32; 2]) -> Result<(), Problem> {
        crate::figure::save(
            &self.document,
            &self.layout,
            Viewpoint::new(self.camera, size),
            path,
            &mut Default::default(),
        )?
        .commit()
    }

    /// Fails if a path is one of the open files, or of the files that those refer to.
    pub fn refuse_inputs(&self, path: &Path) -> Result<(), Problem> {
        self.document.refuse_inputs(path)
    }

    /// Saves the picture as PNG, to standard output if the path is `-`.
    pub fn save_picture(&mut self, path: &Path, size: [u32; 2]) -> Result<(), Problem> {
        let mut file = Unfinished::create(path)?;
        let pixels = self.picture(size)?;
        let mut out = BufWriter::new(&mut file.writer);
        let encode = || {
            PngEncoder::new(&mut out).write_image(
                pixels.as_flattened(),
                size[0],
                size[1],
                image::ExtendedColorType::Rgba8,
            )
        };
        self.journal.time(Stage::Write, encode).map_err(|error| write_failure(path, error))?;
        out.into_inner().map_err(|error| write_failure(path, error.into_error()))?;
        file.finish()
    }

    /// `NAME-001.png` in a folder, or the first such name with a higher number that is free.
    pub fn screenshot_name(&self, folder: &Path) -> Result<PathBuf, Problem> {
        let name = self
            .objects()
            .next()
            .and_then(|(_, object)| object.model.path().file_stem())
            .unwrap_or("planish".as_ref());
        let mut paths =
            (1..u32::MAX).map(|number| folder.join(format!("{}-{number:03}.png", name.to_string_lossy())));
        paths
            .find(|path| path.symlink_metadata().is_err())
            .ok_or_else(|| write_failure(folder, "no name is free"))
    }

    /// Saves the picture under its [`screenshot_name`](Self::screenshot_name).
    pub fn screenshot(&mut self, folder: &Path, size: [u32; 2]) -> Result<PathBuf, Problem> {
        let path = self.screenshot_name(folder)?;
        self.save_picture(&path, size)?;
        self.journal.notes.push(format!("saved {}", path.display()));
        Ok(path)
    }
}

//! The lines of a picture as vectors. What is hidden is worked out from the geometry, so no device is needed.

mod depths;
mod gather;
mod paths;
mod svg;
mod visibility;

use std::path::{Path, PathBuf};

use planish::{Journal, Saved, Stage, Unfinished, write_failure};
use planish_mesh::{Code, Problem};
use planish_render::{Camera, Mode};

use self::gather::Gathered;
use crate::document::Document;
use crate::view::layout::Layout;
use crate::view::viewpoint::Viewpoint;
use crate::{Model, Settings};

/// Open files and a camera, for drawing `wire`, `line` and `outline` as SVG.
///
/// ```
/// use planish_render::{Camera, Mode};
/// use planish_scene::{Figure, Settings};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("scene.svg");
/// let mut settings = Settings::default();
/// (settings.display.mode, settings.subdivision.level) = (Mode::Outline, 2);
/// Figure::open(&[], settings, Camera::default(), 4.0 / 3.0)?.save(&path, [800, 600])?.commit()?;
/// assert!(std::fs::read_to_string(path)?.contains("<g id=\"outline\""));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Figure {
    /// Where it is seen from.
    pub camera: Camera,
    /// What reading and drawing have had to tell.
    pub journal: Journal,
    document: Document,
    layout: Layout,
}

impl Figure {
    /// Reads some files, or with none takes the built-in scene, and frames them for a picture `aspect` times as wide as high.
    pub fn open(paths: &[PathBuf], settings: Settings, camera: Camera, aspect: f64) -> Result<Self, Problem> {
        Self::of_models(Model::read_all(paths, &settings)?, settings, camera, aspect)
    }

    /// The same for models that are in memory.
    pub fn of_models(
        models: Vec<Model>,
        settings: Settings,
        mut camera: Camera,
        aspect: f64,
    ) -> Result<Self, Problem> {
        let mut journal = Journal::default();
        models.iter().for_each(|model| journal.merge(model.journal()));
        let mut document = Document { settings, ..Document::default() };
        document.replace_models(models, false, &mut journal)?;
        camera.up = document.take_from_files().flatten().unwrap_or(camera.up);
        let layout =
            Layout::new(document.models().map(|model| model.asset()), document.settings.arrange, camera.up);
        Ok(Self { camera: camera.framing(layout.points.iter().copied(), aspect), journal, document, layout })
    }

    /// Fails if a path is one of the open files, or of the files that those refer to.
    pub fn refuse_inputs(&self, path: &Path) -> Result<(), Problem> {
        self.document.refuse_inputs(path)
    }

    /// The SVG file of a picture of this size.
    pub fn svg(&mut self, size: [u32; 2]) -> Result<String, Problem> {
        text(&self.document, &self.layout, Viewpoint::new(self.camera, size), &mut self.journal)
    }

    /// Writes that, to standard output if the path is `-`.
    pub fn save(&mut self, path: &Path, size: [u32; 2]) -> Result<Saved, Problem> {
        save(&self.document, &self.layout, Viewpoint::new(self.camera, size), path, &mut self.journal)
    }
}

fn text(
    document: &Document,
    layout: &Layout,
    viewpoint: Viewpoint,
    journal: &mut Journal,
) -> Result<String, Problem> {
    let display = &document.settings.display;
    if display.mode == Mode::Solid {
        return Err(Problem::new(
            Code::BadFormat,
            "SVG holds lines, and no shading; choose the mode line, outline or wire",
        ));
    }
    let Gathered { lines, triangles, names, .. } = Gathered::new(document, layout, viewpoint, journal)?;
    let paths = journal.time(Stage::Render, || {
        paths::paths(&lines, &visibility::Screen::new(triangles, viewpoint, lines.len()), display)
    });
    Ok(journal.time(Stage::Write, || svg::svg(&paths, &names, display, viewpoint.size)))
}

pub(crate) fn save(
    document: &Document,
    layout: &Layout,
    viewpoint: Viewpoint,
    path: &Path,
    journal: &mut Journal,
) -> Result<Saved, Problem> {
    let text = text(document, layout, viewpoint, journal)?;
    let mut file = Unfinished::create(path)?;
    file.writer.write_all(text.as_bytes()).map_err(|error| write_failure(path, error))?;
    Ok(file.into())
}

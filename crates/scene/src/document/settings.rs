use std::path::PathBuf;

use planish_pipeline::{Normals, Reading, Subdivision};
use planish_render::{Display, Mode, Style};

/// Everything that can be chosen, but for the camera.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// How files are read.
    pub reading: Reading,
    /// How cages are refined.
    pub subdivision: Subdivision,
    /// The normals of objects that have no choice of their own.
    pub normals: Normals,
    /// How the picture is drawn.
    pub display: Display,
    /// What is drawn over it.
    pub overlays: Overlays,
    /// For surfaces whose material names none.
    pub texture: Option<PathBuf>,
    /// Puts the objects in a row at one size.
    pub arrange: bool,
    /// Reads the files again when one is saved.
    pub watch: bool,
    /// Uploads edges even while none are shown, so that a change of mode is instant. Drawing then never waits
    /// for the detail that a new view needs.
    pub interactive: bool,
    /// How much of the level is drawn.
    pub detail: Detail,
    /// If there are any, only the objects whose name or path matches one are read.
    pub objects: Vec<String>,
    /// Opening files goes to the level that they show themselves at, if they have one.
    pub takes_level: bool,
    /// Opening files stands them on the axis that the first says is up, if it says.
    pub takes_up: bool,
}

/// How much of a level is drawn. Counts and exports are always of all of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Detail {
    /// What the picture can show, at about the same cost for any level.
    #[default]
    Auto,
    /// Every face.
    Full,
}

planish_mesh::choices! {
    Detail { Auto: "auto", Full: "full" }
}

impl Settings {
    pub(crate) fn shows_curvature(&self) -> bool {
        self.display.style == Style::Curvature && self.display.mode == Mode::Solid
    }
}

/// What is drawn over the surface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overlays {
    /// The cage, with its creases, poles and non-manifold edges marked.
    pub cage: bool,
    /// Boundaries, creases and silhouettes.
    pub features: bool,
    /// Normals, as short lines.
    pub normals: bool,
    /// A ground grid with axes.
    pub grid: bool,
}

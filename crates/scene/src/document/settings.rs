use std::path::PathBuf;

use planish::{Normals, Pose, Reading, Subdivision};
use planish_render::{Display, Mode, Style};
use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

/// Everything that can be chosen, but for the camera.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// How files are read.
    pub reading: Reading,
    /// Rigs are kept, and follow the `pose`. The time and the clip of the `reading` only say where that starts.
    pub plays: bool,
    /// That of the files that have a rig.
    pub pose: Pose,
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

    /// Opening files goes to the level that they show themselves at, if they have one.
    pub takes_level: bool,
    /// Opening files stands them on the axis that the first says is up, if it says.
    pub takes_up: bool,

    /// What the distance style measures from.
    pub reference: Option<PathBuf>,
    /// The curvature or the distance at the top of the legend, or `None` for one that suits the scene.
    pub range: Option<f32>,
    /// For surfaces that have no material, in sRGB.
    pub color: Option<[f32; 3]>,
}

/// How much of a level is drawn. Counts and exports are always of all of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[derive(EnumMessage, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Detail {
    /// What the picture can show, at about the same cost for any level.
    #[default]
    Auto,
    /// Every face.
    Full,
}

/// What the colours of a surface can stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Quantity {
    Mean,
    Gaussian,
    Distance,
}

impl Settings {
    pub(crate) fn quantity(&self) -> Option<Quantity> {
        match self.display.style {
            _ if self.display.mode != Mode::Solid => None,
            Style::Curvature => Some(Quantity::Mean),
            Style::Gaussian => Some(Quantity::Gaussian),
            Style::Distance if self.reference.is_some() => Some(Quantity::Distance),
            Style::Distance
            | Style::Material
            | Style::Matcap
            | Style::Zebra
            | Style::Normals
            | Style::UvChecker
            | _ => None,
        }
    }

    /// Whether boundaries and creases are drawn as such.
    pub(crate) fn shows_features(&self) -> bool {
        self.overlays.features || self.display.mode == Mode::Outline
    }

    pub(crate) fn shows_silhouettes(&self) -> bool {
        self.shows_features() || self.display.mode == Mode::Line && self.display.isolines
    }

    /// The files that they name.
    pub(crate) fn files(&self) -> impl Iterator<Item = &std::path::Path> {
        self.texture.as_deref().into_iter().chain(self.reference.as_deref())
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

use std::path::PathBuf;

use planish_mesh::{Boundary, CreaseMethod, Rules, Scheme, UvLinear};
use planish_normals::{Options, Shading, Source, Weight};
use planish_render::Display;
use planish_subdiv::Sharpen;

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
    /// Uploads edges even while none are shown, so that a change of mode is instant.
    pub interactive: bool,
}

/// How files are read.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// Joins the positions that are within this distance.
    pub weld: Option<f32>,
    /// In bytes. What the process can have is a limit in any case.
    pub max_memory: Option<u64>,
    /// Leaves the UVs out.
    pub without_uvs: bool,
}

/// Where subdivision runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// On the processor.
    Cpu,
    /// On the graphics device.
    Gpu,
}

/// How cages are refined. A rule that is `None` is left to the file's tags.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Subdivision {
    /// How many times.
    pub level: u32,
    /// Moves the result onto the limit surface, above level 0.
    pub limit: bool,
    /// The scheme.
    pub scheme: Option<Scheme>,
    /// The rule at open edges.
    pub boundary: Option<Boundary>,
    /// How sharpness decays.
    pub crease_method: Option<CreaseMethod>,
    /// Where UVs stay linear.
    pub uv_linear: Option<UvLinear>,
    /// Which edges to crease first.
    pub sharpen: Sharpen,
    /// `None` is the GPU for drawing on a hardware adapter, and otherwise the CPU.
    pub backend: Option<Backend>,
}

impl Subdivision {
    /// A file's rules, overridden by these.
    pub fn rules(&self, mut rules: Rules) -> Rules {
        rules.scheme = self.scheme.unwrap_or(rules.scheme);
        rules.boundary = self.boundary.unwrap_or(rules.boundary);
        rules.crease_method = self.crease_method.unwrap_or(rules.crease_method);
        rules.uv_linear = self.uv_linear.unwrap_or(rules.uv_linear);
        rules
    }
}

/// Where normals come from, and how they are generated. See [`planish_normals::Options`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Normals {
    /// Where they come from.
    pub source: Source,
    /// Smooth or flat.
    pub shading: Shading,
    /// How much each face counts.
    pub weight: Weight,
    /// The deviation above which a vertex splits.
    pub split_deviation: Option<f32>,
    /// The degrees above which an edge is hard.
    pub smooth_angle: Option<f32>,
    /// Whether edges between smoothing groups are hard.
    pub smoothing_groups: bool,
}

impl Normals {
    pub(crate) fn options(&self) -> Options {
        Options::default()
            .shading(self.shading)
            .weight(self.weight)
            .split_deviation(self.split_deviation)
            .smooth_angle(self.smooth_angle)
            .smoothing_groups(self.smoothing_groups)
    }

    pub(crate) fn splits(&self) -> bool {
        self.split_deviation.is_some() || self.smooth_angle.is_some() || self.smoothing_groups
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

//! The flags that say how a model is read and smoothed, and the settings that they become.

use std::path::{Path, PathBuf};

use clap::Args;
use planish_mesh::{Boundary, CreaseMethod, INFINITELY_SHARP, Scheme, UvLinear};
use planish_normals::{Shading, Source, Weight};
use planish_pipeline::{Backend, Model, Normals, Problem, Reading, Subdivision};
use planish_subdiv::{MAX_LEVEL, Sharpen};

use crate::values::{self, between, choice};
use crate::{FinenessFlags, misuse};

#[derive(Debug, Args)]
pub struct MemoryFlag {
    /// Refuse work that needs more than this [default: what the process can have]
    #[arg(long, value_name = "SIZE", value_parser = values::size)]
    pub max_memory: Option<u64>,
}

#[derive(Debug, Args)]
pub struct AccessFlag {
    /// An output may also take in the files under this folder that the model names; it may be given again
    #[arg(long = "allow-path", value_name = "DIR")]
    pub allowed: Vec<PathBuf>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Reading and running")]
pub struct ReadingFlags {
    /// Join equal positions; UV seams stay
    #[arg(long)]
    weld: bool,
    /// Join positions that are within this distance
    #[arg(long, value_name = "D", value_parser = between(0.0, f32::MAX))]
    weld_distance: Option<f32>,
    /// Join pairs of triangles into quads, but never across a UV seam, a material's border or a crease
    #[arg(long)]
    quads: bool,
    /// Only the objects whose name or path matches, with * and ? as wildcards; it may be given again
    #[arg(long = "object", value_name = "PATTERN")]
    pub objects: Vec<String>,
    /// Take the creases and corners from another version of this cage
    #[arg(long, value_name = "FILE")]
    pub creases: Option<PathBuf>,
    #[command(flatten)]
    pub access: AccessFlag,
    #[command(flatten)]
    memory: MemoryFlag,
}

impl ReadingFlags {
    pub fn read(&self, file: &Path, reading: &Reading) -> Result<Model, Problem> {
        let model = Model::read_objects(file, reading, &self.objects)?.allowing(&self.access.allowed)?;
        self.creases.iter().try_fold(model, |model, other| model.with_creases_of(other))
    }

    pub fn settings(&self) -> Reading {
        let mut reading = Reading::default();
        (reading.weld, reading.max_memory) =
            (self.weld_distance.or(self.weld.then_some(0.0)), self.memory.max_memory);
        reading.quads = self.quads;
        reading
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Subdivision")]
pub struct SubdivisionFlags {
    /// How many times to subdivide, from 0 to 15
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=i64::from(MAX_LEVEL)))]
    pub level: Option<u32>,
    /// Move the last level onto the limit surface, with exact normals
    #[arg(long)]
    limit: bool,
    /// Where to subdivide [default: cpu]
    #[arg(long, value_parser = choice::<Backend>())]
    backend: Option<Backend>,
    #[command(flatten)]
    rules: RuleFlags,
}

impl SubdivisionFlags {
    pub fn settings(&self, default_level: u32) -> Result<Subdivision, clap::Error> {
        let mut settings = self.rules.settings()?;
        (settings.level, settings.limit, settings.backend) =
            (self.level.unwrap_or(default_level), self.limit, self.backend);
        if settings.limit && settings.level == 0 {
            return Err(misuse("--limit needs --level 1 or more"));
        }
        Ok(settings)
    }

    /// For a mesh that may be made to a tolerance. That is on the limit surface already, so `--limit` is no mistake.
    pub fn beside(&self, fineness: &FinenessFlags) -> Result<Subdivision, clap::Error> {
        let is_within = fineness.accuracy().is_some();
        if is_within && self.backend == Some(Backend::Gpu) {
            return Err(misuse(
                "--backend gpu needs --level: meshes to a tolerance or a budget are made on the CPU",
            ));
        } else if !is_within && fineness.max_edge.is_some() {
            return Err(misuse("--max-edge needs --tolerance or --triangles"));
        }
        self.settings(is_within.into())
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Subdivision")]
pub struct RuleFlags {
    /// The smoothing scheme [default: the file's, else catmull-clark]
    #[arg(long, value_parser = choice::<Scheme>())]
    scheme: Option<Scheme>,
    /// The rule at open edges [default: the file's tag, else edge-only]
    #[arg(long, value_parser = choice::<Boundary>())]
    boundary: Option<Boundary>,
    /// How sharpness decays [default: the file's tag, else uniform]
    #[arg(long, value_name = "METHOD", value_parser = choice::<CreaseMethod>())]
    crease_method: Option<CreaseMethod>,
    /// Where UVs stay linear [default: the file's tag, else boundaries]
    #[arg(long, value_name = "WHERE", value_parser = choice::<UvLinear>())]
    uv_linear: Option<UvLinear>,
    /// Crease the cage's edges that bend more than this
    #[arg(long, value_name = "DEG", value_parser = between(0.0, 180.0))]
    sharpen_angle: Option<f32>,
    /// Crease the edges that part smoothing groups
    #[arg(long)]
    sharpen_groups: bool,
    /// Crease the edges where the file's normals split
    #[arg(long)]
    sharpen_normals: bool,
    /// The sharpness of those creases [default: 10, which is infinite]
    #[arg(long, value_name = "S", value_parser = between(0.0, f32::MAX))]
    sharpness: Option<f32>,
    /// Move the cage so that the limit surface passes through its vertices: smooth, but no smaller
    #[arg(long)]
    interpolate: bool,
}

impl RuleFlags {
    pub fn settings(&self) -> Result<Subdivision, clap::Error> {
        let mut settings = Subdivision::default();
        (settings.scheme, settings.boundary) = (self.scheme, self.boundary);
        (settings.crease_method, settings.uv_linear) = (self.crease_method, self.uv_linear);
        settings.interpolate = self.interpolate;
        settings.sharpen = Sharpen::default()
            .angle(self.sharpen_angle)
            .groups(self.sharpen_groups)
            .normals(self.sharpen_normals)
            .sharpness(self.sharpness.unwrap_or(INFINITELY_SHARP));
        if self.sharpness.is_some() && !settings.sharpen.is_active() {
            return Err(misuse("--sharpness needs --sharpen-angle, --sharpen-groups or --sharpen-normals"));
        }
        Ok(settings)
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Normals")]
pub struct NormalFlags {
    /// Where normals come from; 0 to 4 name the last five
    #[arg(long, value_name = "SOURCE", value_parser = choice::<Source>(), default_value = "auto")]
    normals: Source,
    /// Flat gives each polygon one normal
    #[arg(long, value_parser = choice::<Shading>(), default_value = "smooth")]
    shading: Shading,
    /// How much each face counts at a vertex [default: angle, or on a fine level a quicker formula close to that]
    #[arg(long, value_parser = choice::<Weight>())]
    weight: Option<Weight>,
    /// Split a vertex whose face normals have a standard deviation above this
    #[arg(long, value_name = "T", value_parser = between(0.0, f32::MAX))]
    split_deviation: Option<f32>,
    /// Make edges hard that bend more than this
    #[arg(long, value_name = "DEG", value_parser = between(0.0, 180.0))]
    smooth_angle: Option<f32>,
    /// Make edges between smoothing groups hard
    #[arg(long)]
    smoothing_groups: bool,
}

impl NormalFlags {
    pub fn settings(&self) -> Normals {
        let mut settings = Normals::default();
        (settings.source, settings.shading, settings.weight) =
            (self.normals, self.shading, self.weight.unwrap_or_default());
        settings.exact = self.weight.is_some();
        (settings.split_deviation, settings.smooth_angle) = (self.split_deviation, self.smooth_angle);
        settings.smoothing_groups = self.smoothing_groups;
        settings
    }
}

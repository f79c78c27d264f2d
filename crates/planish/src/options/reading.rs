use std::path::PathBuf;

use planish_mesh::Problem;
use serde::{Deserialize, Deserializer};

use super::values::{self, check_range};

/// How a file is read, and what any job on it may take.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Reading and running"))]
#[serde(default)]
#[non_exhaustive]
pub struct Reading {
    /// Join equal positions; UV seams stay
    #[cfg_attr(feature = "clap", arg(long))]
    pub weld: bool,
    /// Join positions that are within this distance
    #[cfg_attr(feature = "clap", arg(long, value_name = "D"))]
    pub weld_distance: Option<f32>,
    /// Join pairs of triangles into quads, but never across a UV seam, a material's border or a crease
    #[cfg_attr(feature = "clap", arg(long))]
    pub quads: bool,
    /// Only the objects whose name or path matches, with * and ? as wildcards; it may be given again
    #[cfg_attr(feature = "clap", arg(long, value_name = "PATTERN"))]
    pub object: Vec<String>,
    /// Take the creases and corners from another version of this cage
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    #[serde(deserialize_with = "values::some_path")]
    pub creases: Option<PathBuf>,
    /// Pose the model at this many seconds of its clip; the output is that pose, with no rig
    #[cfg_attr(feature = "clap", arg(long, value_name = "T"))]
    pub time: Option<f32>,
    /// The clip to pose it by [default: the first]
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub clip: Option<String>,
    /// Choose one of a USD stage's variants; it may be given again
    #[cfg_attr(feature = "clap", arg(long, value_name = "SET=NAME"))]
    pub variant: Vec<String>,
    /// Leave out the UVs
    #[cfg_attr(feature = "clap", arg(long))]
    pub no_uvs: bool,
    /// An output may also take in the files under this folder that the model names; it may be given again
    #[cfg_attr(feature = "clap", arg(long, value_name = "DIR"))]
    #[serde(deserialize_with = "values::paths")]
    pub allow_path: Vec<PathBuf>,
    /// Refuse work that needs more than this [default: what the process can have]
    #[cfg_attr(feature = "clap", arg(long, value_name = "SIZE", value_parser = values::size))]
    #[serde(deserialize_with = "some_size")]
    pub max_memory: Option<u64>,
}

fn some_size<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u64>, D::Error> {
    values::parsed(from, values::size).map(Some)
}

impl Reading {
    /// Fails if a value is out of its range.
    pub fn check(&self) -> Result<(), Problem> {
        check_range("time", self.time, 0.0..=f32::MAX)?;
        if let Some(choice) = self.variant.iter().find(|choice| !choice.contains('=')) {
            return Err(values::misuse(format!(
                "--variant is {choice:?}, and must be SET=NAME; `planish info` lists them"
            )));
        }
        check_range("weld-distance", self.weld_distance, 0.0..=f32::MAX)
    }

    /// The set and the name of each variant that is chosen.
    pub(crate) fn variants(&self) -> impl Iterator<Item = (&str, &str)> {
        self.variant
            .iter()
            .filter_map(|choice| choice.split_once('='))
            .map(|(set, name)| (set.trim(), name.trim()))
    }

    /// The distance within which positions are joined, if they are.
    pub fn welding(&self) -> Option<f32> {
        self.weld_distance.or(self.weld.then_some(0.0))
    }

    /// For a second file of the job, such as a reference. The objects, creases, clip and variants that are named
    /// are not its.
    pub fn for_other_file(&self) -> Self {
        Self {
            object: Vec::new(),
            creases: None,
            time: None,
            clip: None,
            variant: Vec::new(),
            ..self.clone()
        }
    }
}

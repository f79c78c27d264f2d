use std::path::{Path, PathBuf};

use planish_mesh::{Axis, Choice, Problem};
use serde::Deserialize;
use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

use super::values::{self, check_positive, misuse};

/// A file format that meshes are saved in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[allow(missing_docs, reason = "each is named for its extension")]
pub enum Format {
    Obj,
    Stl,
    Ply,
    Glb,
    Usda,
    #[strum(to_string = "usdc", serialize = "usd")]
    Usdc,
    Usdz,
    #[strum(to_string = "3mf")]
    ThreeMf,
    #[strum(to_string = "step", serialize = "stp")]
    Step,
}

impl Format {
    /// The format that a path's extension names.
    pub fn of(path: &Path) -> Option<Self> {
        Self::named(path.extension()?.to_str()?)
    }

    /// Whether it is one of the three forms of USD.
    pub fn is_usd(self) -> bool {
        matches!(self, Self::Usda | Self::Usdc | Self::Usdz)
    }

    /// Whether it has words for creases, holes and rules.
    pub fn holds_cages(self) -> bool {
        self == Self::Obj || self.is_usd()
    }

    /// Whether it has words for skins, morph targets and clips.
    pub fn holds_rigs(self) -> bool {
        self == Self::Glb || self.is_usd()
    }

    /// The unit that its readers take it to be in, if there is one.
    pub fn meters_per_unit(self) -> Option<f64> {
        match self {
            Self::Glb => Some(1.0),
            Self::Stl | Self::ThreeMf => Some(0.001),
            Self::Obj | Self::Ply | Self::Usda | Self::Usdc | Self::Usdz | Self::Step => None,
        }
    }

    /// Whether a mesh that is placed many times is written once.
    pub(crate) fn has_instances(self) -> bool {
        matches!(self, Self::Glb | Self::ThreeMf) || self.is_usd()
    }
}

/// What becomes of a smooth mesh in a file.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct Writing {
    /// The format, where the output's extension does not give it
    #[cfg_attr(feature = "clap", arg(long, value_parser = values::choices::<Format>(), ignore_case = true))]
    #[serde(deserialize_with = "values::some_choice")]
    pub format: Option<Format>,
    /// Multiply the size
    #[cfg_attr(feature = "clap", arg(long, value_name = "F"))]
    pub scale: Option<f64>,
    /// Make the longest side this long
    #[cfg_attr(feature = "clap", arg(long, value_name = "SIZE"))]
    pub fit: Option<f64>,
    /// Move the middle of the model's bounds to the origin
    #[cfg_attr(feature = "clap", arg(long))]
    pub center: bool,
    /// The input's up axis [default: the file's, else +Y]
    #[cfg_attr(feature = "clap", arg(long, value_name = "AXIS", value_parser = values::choices::<Axis>()))]
    #[cfg_attr(feature = "clap", arg(ignore_case = true, allow_hyphen_values = true))]
    #[serde(deserialize_with = "values::some_choice")]
    pub up: Option<Axis>,
    /// The output's up axis; the model is turned from the one to the other [default: +Y, or outside GLB the file's own]
    #[cfg_attr(feature = "clap", arg(long, value_name = "AXIS", value_parser = values::choices::<Axis>()))]
    #[cfg_attr(feature = "clap", arg(ignore_case = true, allow_hyphen_values = true))]
    #[serde(deserialize_with = "values::some_choice")]
    pub output_up: Option<Axis>,
    /// A texture for faces whose materials name none
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    #[serde(deserialize_with = "values::some_path")]
    pub texture: Option<PathBuf>,
    /// The most joints for a vertex of a rig [default: 4]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub influences: Option<u32>,
    /// GLB: round the numbers a little, and pack them with meshopt
    #[cfg_attr(feature = "clap", arg(long))]
    pub compress: bool,
    /// Allow the output to replace the input
    #[cfg_attr(feature = "clap", arg(long))]
    pub force: bool,
}

impl Writing {
    pub(super) fn check(&self) -> Result<(), Problem> {
        check_positive("scale", self.scale)?;
        check_positive("fit", self.fit)?;
        values::check_range("influences", self.influences.map(|count| count as f32), 1.0..=32.0)?;
        if self.scale.is_some() && self.fit.is_some() {
            return Err(misuse("--scale cannot be used with --fit"));
        }
        Ok(())
    }

    /// The format of the file at a path.
    pub fn format_of(&self, path: &Path) -> Result<Format, Problem> {
        let format = self.format.or(Format::of(path)).ok_or_else(|| {
            misuse("the output's name must end in .obj, .stl, .3mf, .ply, .glb, .step, .usda, .usdc or .usdz, or else --format must name one")
        })?;
        if self.compress && format != Format::Glb {
            return Err(misuse("--compress needs a GLB output"));
        }
        if format.is_usd() && !cfg!(feature = "usd") {
            return Err(misuse("this program was built without its writer of USD"));
        }
        Ok(format)
    }
}

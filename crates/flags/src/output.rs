//! The flags that say what is written.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use planish_mesh::Assembly;
use planish_pipeline::{Accuracy, Format, Output};
use planish_render::{Axis, Mode};
use planish_scene::{Animation, Settings};

use crate::misuse;
use crate::values::{self, choice, positive};

#[derive(Debug, Args)]
pub struct FinenessFlags {
    /// In place of a level: triangles that are nowhere further than this from the limit surface, in the output's unit, or as a share of the cage's diagonal such as 0.01%
    #[arg(long, value_name = "T", value_parser = values::tolerance, conflicts_with_all = ["level", "triangles"])]
    pub tolerance: Option<Accuracy>,
    /// In place of a level: the most accurate mesh of at most this many triangles
    #[arg(long, value_name = "N", value_parser = values::count, conflicts_with = "level")]
    pub triangles: Option<usize>,
    /// With --tolerance or --triangles: no edge is longer than this
    #[arg(long, value_name = "L", value_parser = positive, conflicts_with = "level")]
    pub max_edge: Option<f64>,
}

impl FinenessFlags {
    pub fn accuracy(&self) -> Option<Accuracy> {
        self.tolerance.or(self.triangles.map(Accuracy::Triangles))
    }
}

#[derive(Debug, Args)]
pub struct OutputFlags {
    /// The format, where the output's extension does not give it
    #[arg(long, value_parser = choice::<Format>(), ignore_case = true)]
    pub format: Option<Format>,
    /// Multiply the size
    #[arg(long, value_name = "F", value_parser = positive, conflicts_with = "fit")]
    pub scale: Option<f64>,
    /// Make the longest side this long
    #[arg(long, value_name = "SIZE", value_parser = positive)]
    pub fit: Option<f64>,
    /// Move the middle of the model's bounds to the origin
    #[arg(long)]
    pub center: bool,
    /// The input's up axis [default: the file's, else +Y]
    #[arg(long, value_name = "AXIS", value_parser = choice::<Axis>(), ignore_case = true, allow_hyphen_values = true)]
    pub up: Option<Axis>,
    /// The output's up axis; the model is turned from the one to the other [default: +Y, or outside GLB the file's own]
    #[arg(long, value_name = "AXIS", value_parser = choice::<Axis>(), ignore_case = true, allow_hyphen_values = true)]
    pub output_up: Option<Axis>,
    /// A texture for faces whose materials name none
    #[arg(long, value_name = "FILE")]
    pub texture: Option<PathBuf>,
    /// Neither refine nor write UVs
    #[arg(long)]
    pub no_uvs: bool,
    /// Allow the output to replace the input
    #[arg(long)]
    pub force: bool,
}

impl OutputFlags {
    pub fn format_of(&self, path: &Path) -> Result<Format, clap::Error> {
        self.format.or(Format::of(path)).ok_or_else(|| {
            misuse("the output's name must end in .obj, .stl, .ply, .glb, .usda, .usdc or .usdz, or else --format must name one")
        })
    }

    /// `output` as these flags would have it for a model.
    pub fn applied(&self, mut output: Output, fineness: &FinenessFlags, model: &Assembly) -> Output {
        (output.scale, output.fit, output.force, output.texture) =
            (self.scale.unwrap_or(1.0), self.fit, self.force, self.texture.clone());
        (output.accuracy, output.max_edge) = (fineness.accuracy(), fineness.max_edge);
        output.center = self.center;
        output.turning(model, self.up, self.output_up)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum PictureFormat {
    Png,
    Svg,
    Gif,
}

#[derive(Debug, Args)]
pub struct PictureFlags {
    /// The format, where the output's extension does not give it [default: png]
    #[arg(long, ignore_case = true)]
    pub format: Option<PictureFormat>,
    /// One turn round the model in this many frames, as an animated PNG or GIF
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    pub turntable: Option<u32>,
    /// Make the background transparent
    #[arg(long)]
    pub no_background: bool,
    /// Allow the picture to replace an input's texture
    #[arg(long)]
    pub force: bool,
}

impl PictureFlags {
    /// Changes the settings as these flags ask, and gives the format of a picture of them at `path`.
    pub fn apply(&self, path: &Path, settings: &mut Settings) -> Result<PictureFormat, clap::Error> {
        if self.no_background {
            settings.display.background[3] = 0.0;
        }
        let by_name = path
            .extension()
            .map_or(Some(PictureFormat::Png), |ending| PictureFormat::from_str(ending.to_str()?, true).ok());
        match self.format.or(by_name) {
            None => Err(misuse(
                "the output's name must end in .png, .svg or .gif, or else --format must name one",
            )),
            Some(PictureFormat::Svg) if settings.display.mode == Mode::Solid => {
                Err(misuse("SVG holds lines, and no shading; add --mode line, --mode outline or --mode wire"))
            }
            Some(PictureFormat::Svg) if self.turntable.is_some() => {
                Err(misuse("--turntable makes an animated .png or .gif, and no SVG"))
            }
            Some(format) => Ok(format),
        }
    }

    /// Its kind and its number of frames, unless the picture is a still.
    pub fn animation(&self, format: PictureFormat) -> Option<(Animation, u32)> {
        match format {
            PictureFormat::Gif => Some((Animation::Gif, self.turntable.unwrap_or(1))),
            PictureFormat::Png | PictureFormat::Svg => self.turntable.map(|count| (Animation::Png, count)),
        }
    }
}

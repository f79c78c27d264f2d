//! The commands. The groups of flags that they share are in `flags.rs`.

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand};
use planish_render::Axis;
use planish_scene::{Format, Settings};

use crate::flags::{DisplayFlags, NormalFlags, ReadingFlags, SubdivisionFlags};
use crate::values::{choice, positive};

const EXAMPLES: &str = "Examples:
  planish                                      the built-in scene; H lists the keys
  planish cage.obj -l 3 --watch                follow a file as it is saved
  planish render cage.obj -l 2 --mode line -o cage.png
  planish subdivide cage.obj -l 3 -o smooth.glb
  planish subdivide cage.obj -l 4 --sharpen-angle 40 --fit 80 -o print.stl
  planish info cage.obj";

/// View, subdivide and convert polygon cages
#[derive(Debug, Parser)]
#[command(name = "planish", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub view: ViewArgs,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Draw the viewer's picture as a PNG, with no display
    #[command(
        after_help = "Example:\n  planish render cage.obj -l 2 --mode line --resolution 1920,1080 -o cage.png"
    )]
    Render(RenderArgs),
    /// Write a smoothed mesh as OBJ, STL, PLY or GLB; level 0 converts
    #[command(after_help = "Example:\n  planish subdivide cage.obj -l 3 -o smooth.glb")]
    Subdivide(SubdivideArgs),
    /// Describe a mesh, its problems, and what each level would cost
    #[command(after_help = "Example:\n  planish info cage.obj --json --strict")]
    Info(InfoArgs),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// Ends the process as clap does for a flag that is wrong by itself.
pub fn usage_error(message: &str) -> ! {
    Cli::command().error(ErrorKind::ArgumentConflict, message).exit()
}

#[derive(Debug, Args)]
pub struct SceneArgs {
    /// OBJ files, or - for standard input; with none, the built-in scene at level 2
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub subdivision: SubdivisionFlags,
    #[command(flatten)]
    pub normals: NormalFlags,
    #[command(flatten)]
    pub display: DisplayFlags,
    #[command(flatten)]
    pub reading: ReadingFlags,
}

impl SceneArgs {
    /// Also starts the threads.
    pub fn settings(&self) -> anyhow::Result<Settings> {
        let mut settings = self.display.settings();
        settings.subdivision = self.subdivision.settings(if self.files.is_empty() { 2 } else { 0 });
        settings.normals = self.normals.settings();
        settings.reading = self.reading.start()?;
        Ok(settings)
    }
}

#[derive(Debug, Args)]
pub struct ViewArgs {
    /// Reload when a file, its MTL or a texture is saved
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    pub scene: SceneArgs,
}

#[derive(Debug, Args)]
pub struct RenderArgs {
    /// The picture to write, or - for standard output
    #[arg(short, long, value_name = "PNG")]
    pub output: PathBuf,
    /// Make the background transparent
    #[arg(long)]
    pub no_background: bool,
    /// Allow the picture to replace an input's texture
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub scene: SceneArgs,
}

#[derive(Debug, Args)]
#[command(mut_arg("level", |level| level.required(true)))]
pub struct SubdivideArgs {
    /// An OBJ file, or - for standard input
    pub file: PathBuf,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// The format, where the output's extension does not give it
    #[arg(long, value_parser = choice::<Format>(), ignore_case = true)]
    pub format: Option<Format>,
    /// Multiply the size
    #[arg(long, value_name = "F", value_parser = positive, conflicts_with = "fit")]
    pub scale: Option<f64>,
    /// Make the longest side this long
    #[arg(long, value_name = "SIZE", value_parser = positive)]
    pub fit: Option<f64>,
    /// The input's up axis
    #[arg(long, value_name = "AXIS", value_parser = choice::<Axis>(), default_value = "+Y", ignore_case = true, allow_hyphen_values = true)]
    pub up: Axis,
    /// The output's up axis; the model is turned from the one to the other
    #[arg(long, value_name = "AXIS", value_parser = choice::<Axis>(), default_value = "+Y", ignore_case = true, allow_hyphen_values = true)]
    pub output_up: Axis,
    /// Neither refine nor write UVs
    #[arg(long)]
    pub no_uvs: bool,
    /// Allow the output to replace the input
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub subdivision: SubdivisionFlags,
    #[command(flatten)]
    pub normals: NormalFlags,
    #[command(flatten)]
    pub reading: ReadingFlags,
}

#[derive(Debug, Args)]
pub struct InfoArgs {
    /// An OBJ file, or - for standard input
    pub file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub reading: ReadingFlags,
}

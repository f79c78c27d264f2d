//! The commands. Their groups of flags are the options of `planish` and `planish-scene`.

use std::num::NonZeroU16;
use std::path::PathBuf;

use anyhow::Context;
use clap::{ArgGroup, Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use planish::options::values;
use planish::{Format, Options, Reading, Rules, SampleFormat};

const EXAMPLES: &str = "Examples:
  planish                                      the built-in scene; H lists the keys
  planish cage.obj -l 3 --watch                follow a file as it is saved
  planish render cage.obj -l 2 --mode line -o cage.png
  planish subdivide cage.fbx -l 3 -o smooth.glb
  planish subdivide cage.obj --sharpen-angle 40 --fit 80 --tolerance 0.02 -o print.stl
  planish cage smooth.glb -o cage.obj
  planish sample cage.obj --count 100000 -o cloud.ply
  planish info cage.obj";

/// View, subdivide and convert polygon cages
#[derive(Debug, Parser)]
#[command(name = "planish", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[cfg(feature = "window")]
    #[command(flatten)]
    pub view: ViewArgs,
}

impl Cli {
    /// From the program's arguments. Wrong usage ends it.
    pub fn parsed() -> Self {
        let matches = Self::command().get_matches();
        let cli = Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        if let (Some(Command::Subdivide(args)), Some((_, given))) = (&cli.command, matches.subcommand())
            && !given.contains_id("fineness")
            && args.options.writing.format.or(Format::of(&args.output)) != Some(Format::Step)
        {
            let message = "give one of --level, --tolerance and --triangles; level 0 only converts";
            Self::command().error(clap::error::ErrorKind::MissingRequiredArgument, message).exit();
        }
        cli
    }
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Draw the viewer's picture as PNG, its lines as SVG, or a turn as GIF, with no display
    #[command(
        after_help = "Examples:\n  planish render cage.obj -l 4 --ambient-occlusion --shadow --resolution 1920,1080 -o cage.png\n  planish render cage.obj -l 4 --mode line --isolines --background white -o figure.svg\n  planish render cage.obj -l 4 --turntable 60 -o turn.gif"
    )]
    #[cfg(feature = "gpu")]
    Render(RenderArgs),
    /// Write a smoothed mesh as OBJ, STL, 3MF, PLY, GLB or USD, or the exact surface as STEP; level 0 converts
    #[command(
        after_help = "Examples:\n  planish subdivide cage.obj -l 3 -o smooth.glb\n  planish subdivide cage.obj --fit 80 --tolerance 0.02 -o print.stl\n  planish subdivide cage.obj --triangles 20000 -o game.glb\n  planish subdivide cage.obj --fit 80 -o solid.step\n  planish subdivide low-poly/ --quads --interpolate -l 2 -o smooth/ --format glb"
    )]
    Subdivide(SubdivideArgs),
    /// Find the cage that a dense mesh was subdivided from, or fit one to a scan
    #[command(
        after_help = "Examples:\n  planish cage smooth.glb -o cage.usda\n  planish cage scan.ply --faces 1000 -o cage.obj"
    )]
    Cage(CageArgs),
    /// Write points of the exact limit surface: at given places, closest to others, or spread evenly
    #[command(
        after_help = "Examples:\n  planish sample cage.obj --count 100000 -o cloud.ply\n  planish sample cage.obj --closest-to scan.csv -o nearest.csv"
    )]
    Sample(SampleArgs),
    /// Describe a mesh, its problems, and what each level would cost
    #[command(after_help = "Example:\n  planish info cage.obj --json --strict")]
    Info(InfoArgs),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Write a manual page for each command into a folder
    ManPages { folder: PathBuf },
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Reading and running")]
pub struct RunningFlags {
    #[command(flatten)]
    pub reading: Reading,
    /// The output is the same for any number [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroU16>,
    /// Fail on a warning
    #[arg(long)]
    pub strict: bool,
    /// End standard error with each stage's milliseconds, as JSON
    #[arg(long)]
    pub timings: bool,
}

impl RunningFlags {
    /// Checks these flags, and starts the threads.
    pub fn start(&self) -> anyhow::Result<()> {
        self.reading.check()?;
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, |count| count.get().into()));
        pool.build_global().context("cannot start the threads; try a lower --threads")
    }
}

#[cfg(feature = "gpu")]
#[derive(Debug, Args)]
pub struct SceneArgs {
    /// OBJ, USD, FBX, glTF, STL, 3MF or PLY files, or - for standard input; with none, the built-in scene at level 2
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub refining: planish::Refining,
    #[command(flatten)]
    pub rules: Rules,
    #[command(flatten)]
    pub normals: planish::Normals,
    #[command(flatten)]
    pub viewing: planish_scene::options::Viewing,
    #[command(flatten)]
    pub running: RunningFlags,
}

#[cfg(feature = "gpu")]
impl SceneArgs {
    /// Also starts the threads.
    pub fn settings(&self) -> anyhow::Result<planish_scene::Settings> {
        let level = if self.files.is_empty() { 2 } else { 0 };
        let settings =
            self.viewing.settings(&self.running.reading, self.refining, self.rules, self.normals, level)?;
        self.running.start()?;
        Ok(settings)
    }
}

#[cfg(feature = "window")]
#[derive(Debug, Args)]
pub struct ViewArgs {
    /// Reload when a file, or one that it refers to, is saved
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    pub scene: SceneArgs,
}

#[cfg(feature = "gpu")]
#[derive(Debug, Args)]
pub struct RenderArgs {
    /// The .png, .svg or .gif file to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    #[command(flatten)]
    pub saving: planish_scene::options::Saving,
    #[command(flatten)]
    pub scene: SceneArgs,
}

#[derive(Debug, Args)]
pub struct SubdivideArgs {
    /// OBJ, USD, FBX, glTF, STL, 3MF or PLY files, folders of them, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// The file to write, or - for standard output; for several inputs, the folder to write them in
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    pub running: RunningFlags,
}

#[derive(Debug, Args)]
pub struct CageArgs {
    /// An OBJ, USD, FBX, glTF, STL, 3MF or PLY file, or - for standard input
    pub file: PathBuf,
    /// The OBJ or USD file to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    #[command(flatten)]
    pub caging: planish::Caging,
    /// The format, where the output's extension does not give it
    #[arg(long, value_parser = values::choices::<Format>(), ignore_case = true)]
    pub format: Option<Format>,
    /// Print what was found as JSON
    #[arg(long)]
    pub json: bool,
    /// Allow the output to replace the input
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub running: RunningFlags,
}

#[derive(Debug, Args)]
#[command(group = ArgGroup::new("places").args(["at", "closest_to", "count"]).required(true))]
pub struct SampleArgs {
    /// An OBJ, USD, FBX, glTF, STL, 3MF or PLY file, or - for standard input
    pub file: PathBuf,
    /// The .csv or .ply file to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// The format, where the output's extension does not give it [default: csv]
    #[arg(long, value_parser = values::choices::<SampleFormat>(), ignore_case = true)]
    pub format: Option<SampleFormat>,
    /// The point for each row of face,corner,u,v
    #[arg(long, value_name = "PLACES.csv")]
    pub at: Option<PathBuf>,
    /// The closest point for each row of x,y,z, or for each vertex of a mesh
    #[arg(long, value_name = "POINTS")]
    pub closest_to: Option<PathBuf>,
    /// This many points, spread evenly by area
    #[arg(long, value_name = "N", value_parser = values::count)]
    pub count: Option<usize>,
    /// Decides those points [default: 0]
    #[arg(long, value_name = "S", conflicts_with_all = ["at", "closest_to"])]
    pub seed: Option<u64>,
    /// Add first and second derivatives to a CSV file
    #[arg(long)]
    pub derivatives: bool,

    /// Allow the output to replace an input
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub rules: Rules,
    #[command(flatten)]
    pub running: RunningFlags,
}

#[derive(Debug, Args)]
pub struct InfoArgs {
    /// OBJ, USD, FBX, glTF, STL, 3MF or PLY files, folders of them, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Print one JSON object, or for several inputs an array of them
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub running: RunningFlags,
}

//! The checks and benchmarks that `cargo xtask` runs.

mod bench;
mod conformance;
mod corpus;
mod pictures;
mod programs;
mod step;
mod stress;

use std::path::PathBuf;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Bench(bench::Args),
    Conformance(conformance::Args),
    Corpus {
        /// A folder with an `expected.tsv` of path, vertices, faces and corners; or any folder of USD, FBX, glTF, STL and PLY
        dir: PathBuf,
    },
    Pictures,
    Step {
        /// Catmull-Clark cages, as OBJ
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
    Stress(stress::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(args) => bench::run(&args),
        Task::Conformance(args) => conformance::run(&args),
        Task::Corpus { dir } => corpus::run(&dir),
        Task::Pictures => pictures::all(),
        Task::Step { files } => step::run(&files),
        Task::Stress(args) => stress::run(&args),
    }
}

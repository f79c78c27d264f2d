//! `cargo xtask conformance`: compares Planish with OpenSubdiv.

mod cases;
mod children;
mod exemptions;
mod levels;
mod surface;
mod tolerance;
mod verdict;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use planish_gpu::Gpu;
use planish_mesh::Scheme;

use self::verdict::{Tally, judge};
use crate::programs::{opensubdiv, opensubdiv_surface};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of cages, in which a name that starts with `loop` or `bilinear` gives the scheme
    dir: Option<PathBuf>,
    /// How many seeded random cages to run, when no folder is given
    #[arg(long, default_value_t = 600)]
    random: u64,
    /// Where to subdivide; the GPU takes only Catmull-Clark cages
    #[arg(long, value_parser = ["cpu", "gpu"], default_value = "cpu")]
    backend: String,
    /// In place of that, hold meshes of so many random creased cages to their tolerances
    #[arg(long, value_name = "N")]
    tolerances: Option<u64>,
}

/// The share of all limit normals, and of all places, that must be compared. `exemptions.rs` says why the rest
/// cannot be. Two in three of the random cages are damaged on purpose.
const FLOORS: [f64; 2] = [0.85, 0.5];

pub fn run(args: &Args) -> Result<()> {
    if let Some(count) = args.tolerances {
        return tolerance::sweep(&Vec::from_iter(0..count), &opensubdiv_surface()?);
    }
    let gpu = (args.backend == "gpu").then(Gpu::open).transpose()?;
    let mut cases = args.dir.as_deref().map_or_else(|| cases::own(args.random), cases::in_folder)?;
    cases.retain(|case| gpu.is_none() || case.cage.rules().scheme == Scheme::CatmullClark);
    ensure!(!cases.is_empty(), "there are no cages to compare");

    if gpu.is_none() {
        let program = opensubdiv_surface()?;
        let tally = Tally::default();
        // Each level that a place lies down toward a pole multiplies a second derivative's rounding by four.
        let kinds = [
            ("surface", 2e-6),
            ("first derivatives", 1e-3),
            ("second derivatives", 1e-2),
            ("UVs", surface::UV_ERROR),
        ];
        judge(&cases, kinds, |case| surface::errors(case, &program, &tally))?;
        tally.check("places of the surface", FLOORS[1])?;
    }
    let program = opensubdiv()?;
    let tally = Tally::default();
    let kinds =
        [("positions", if gpu.is_some() { 1e-5 } else { 2e-6 }), ("UVs", 1e-4), ("limit normals", 5e-3)];
    judge(&cases, kinds, |case| levels::errors(case, &program, gpu.as_ref(), &tally))?;
    tally.check("limit normals", FLOORS[0])
}

#[test]
#[ignore = "needs OpenSubdiv and a C++ compiler"]
fn own_and_random_cages_match_opensubdiv() -> Result<()> {
    run(&Args { dir: None, random: 600, backend: "cpu".to_owned(), tolerances: None })
}

#[test]
#[ignore = "needs OpenSubdiv, a C++ compiler and an adapter"]
fn the_gpu_matches_opensubdiv() -> Result<()> {
    run(&Args { dir: None, random: 30, backend: "gpu".to_owned(), tolerances: None })
}

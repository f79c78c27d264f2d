//! `cargo xtask step`: has OpenCascade judge the STEP file of each of some cages, beside OpenSubdiv's surface.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use planish_mesh::{Mesh, Report};
use planish_surface::{LimitSurface, Place};
use serde_json::Value;

use crate::programs::{opensubdiv_flags, opensubdiv_surface, output, planish, python_peer, save_places};

/// STEP's tolerance where none is given, as a share of the diagonal.
const TOLERANCE: f64 = 1e-5;
/// About how many places are compared.
const PLACES: usize = 60;

/// Some places on a cage's surface, half of them near the corners of their faces.
fn places(cage: &Mesh) -> Result<Vec<Place>> {
    let surface = LimitSurface::new(cage)?;
    let all = planish_cages::places(cage, 0..cage.topology().face_count(), PLACES, 1.0 / 500.0);
    let all = all.into_iter().map(|(face, corner, uv)| Place::new(face, corner, uv));
    let mut places: Vec<Place> = all.filter(|place| surface.points(&[*place]).is_ok()).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut places);
    places.truncate(PLACES);
    Ok(places)
}

/// Gives its figures, or what is wrong.
fn check(file: &Path, folder: &Path) -> Result<String> {
    let cage = planish_obj::read(file)?.mesh;
    let [solid, asked, points] = ["cage.step", "places.csv", "points.csv"].map(|name| folder.join(name));
    output(planish()?.arg("subdivide").arg(file).args(["--scheme", "catmull-clark", "-o"]).arg(&solid))?;
    save_places(&places(&cage)?, &asked)?;
    output(
        Command::new(opensubdiv_surface()?)
            .arg("eval")
            .args([file, &asked, &points])
            .args(opensubdiv_flags(&cage)),
    )?;
    let found: Value = serde_json::from_slice(
        &output(python_peer("step_check.py")?.arg(&solid).arg("--points").arg(&points))?.stdout,
    )?;

    let [low, high] = cage.bounds().unwrap_or_default();
    let distance =
        found["max_distance"].as_f64().unwrap_or(f64::NAN) / f64::from(planish_cages::distance(low, high));
    let is_closed = Report::new(&cage)?.watertight && cage.topology().holes().is_empty();
    ensure!(found["valid"] == true, "OpenCascade finds it invalid");
    ensure!(!is_closed || found["free_edges"] == 0, "it has free edges");
    ensure!(!is_closed || found["volume"].as_f64() > Some(0.0), "it has no volume");
    ensure!(distance <= TOLERANCE, "it is {distance:.1e} of its diagonal from OpenSubdiv's surface");
    Ok(format!("{} solids, {} faces, within {distance:.1e}", found["solids"], found["faces"]))
}

pub fn run(files: &[std::path::PathBuf]) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut failed = 0;
    for file in files {
        let verdict = check(file, folder.path());
        failed += usize::from(verdict.is_err());
        println!("{}: {}", file.display(), verdict.unwrap_or_else(|error| format!("FAILED: {error}")));
    }
    ensure!(failed == 0, "{failed} of {} failed", files.len());
    Ok(())
}

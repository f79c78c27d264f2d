//! Planish beside F3D, on one driver and one file.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use planish_subdiv::subdivide;
use serde_json::json;

use super::table::Table;
use super::{Bench, timing};
use crate::programs::{output, planish};

/// Runs a shell script under a display of its own, with the file as `$1` and a scratch folder as `$2`.
fn with_display(script: &str, file: &Path, folder: &Path) -> Result<String> {
    let mut command = Command::new("xvfb-run");
    command.args(["-a", "-s", "-screen 0 1280x720x24", "bash", "-c", script, "script"]).args([file, folder]);
    Ok(String::from_utf8(output(&mut command)?.stdout)?)
}

pub fn table(bench: &Bench) -> Result<Table> {
    let cage = &bench.cages[0];
    let folder = bench.folder.path();
    let mesh = subdivide(&cage.mesh, cage.level_with(1_000_000)?)?;
    let file = bench.saved(&mesh)?;
    let quads = planish::grouped(mesh.topology().face_count() as u64);
    let mut table = Table::new(format!("An OBJ file of {quads} quads at 1280 by 720, beside F3D."));
    let mut add = |case: &str, ours: f64, theirs: f64, target: u8| {
        let met = if theirs / ours >= target.into() { "yes" } else { "no" };
        table.add(json!({ "case": case, "ours ms": ours, "F3D ms": theirs, "ratio": theirs / ours, "target": target, "met": met }));
    };
    let ours = timing::median(5, || {
        let start = std::time::Instant::now();
        output(planish()?.arg("render").arg(&file).arg("-o").arg(folder.join("ours.png")))?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    })?;
    let script = r#"start=$(date +%s%N); f3d --dry-run --resolution 1280,720 --output "$2/f3d.png" "$1" >&2 && echo $(($(date +%s%N) - start))"#;
    let theirs = timing::median(3, || Ok(with_display(script, &file, folder)?.trim().parse::<f64>()? / 1e6))?;
    add("to PNG, whole process", ours, theirs, 6);
    Ok(table)
}

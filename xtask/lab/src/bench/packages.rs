//! Whole jobs, beside the Python packages that people do them with.

use anyhow::Result;
use planish_subdiv::subdivide;
use planish_surface::LimitSurface;
use serde_json::json;

use super::surface::{cold, near_points, places, save_points};
use super::table::Table;
use super::{Bench, timing};
use crate::programs::{figures, output, python_peer};

const POINTS: usize = 300_000;
const MESHES: usize = 30_000;

/// Our milliseconds and libigl's, each with building its index.
fn closest_points(bench: &Bench) -> Result<[f64; 2]> {
    let cage = &bench.cages[0].mesh;
    let surface = LimitSurface::new(cage)?;
    let points = bench.folder.path().join("points.csv");
    save_points(&near_points(cage, &surface.points(&places(&surface, POINTS))?.positions), &points)?;
    let ours = cold(5, "sample", &bench.saved(cage)?, &["--closest-to", &points.to_string_lossy()])?;
    let level_4 = bench.saved(&subdivide(cage, 4)?)?;
    Ok([ours, figures(python_peer("closest.py")?.arg(level_4).arg(&points))?["ms"]])
}

pub fn table(bench: &Bench) -> Result<Table> {
    let mut table = Table::new("Beside other packages, from a cold start.");
    let mut add = |case: &str, peer: &str, [ours, theirs]: [f64; 2], target: u8| {
        let met = if theirs / ours >= target.into() { "yes" } else { "no" };
        table.add(json!({ "case": case, "peer": peer, "ours ms": ours, "peer ms": theirs, "ratio": theirs / ours, "target": target, "met": met }));
    };
    let case = format!("300,000 closest points near `{}`", bench.cages[0].name);
    add(&case, "libigl, on level 4", closest_points(bench)?, 20);

    let stage = bench.folder.path().join("meshes.usdc");
    output(python_peer("usd_meshes.py")?.arg("make").arg(&stage).arg(MESHES.to_string()))?;
    let mut megabytes = 0f64;
    let ours = timing::median(3, || {
        let [ms, peak] = timing::whole_process(|command| {
            command.arg("subdivide").arg(&stage).args(["-l", "0", "--format", "glb", "-o", "/dev/null"]);
        })?;
        megabytes = megabytes.max(peak);
        Ok(ms)
    })?;
    let theirs = timing::median(3, || {
        let start = std::time::Instant::now();
        output(python_peer("usd_meshes.py")?.arg("fetch").arg(&stage).arg(MESHES.to_string()))?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    })?;
    add(
        &format!("30,000 small USD meshes to GLB, in {megabytes:.0} MB"),
        "usd-core, fetching their points",
        [ours, theirs],
        1,
    );
    Ok(table)
}

//! The Python package, beside the same call in Rust and beside other packages.

use std::time::Instant;

use anyhow::{Result, ensure};
use planish::grouped;
use planish_mesh::{Choice, Mesh, Rules, Scheme, Topology};
use planish_subdiv::subdivide;
use serde_json::json;

use super::table::Table;
use super::{Bench, timing};
use crate::programs::{figures, python_peer};

/// Ours is timed this many times in a row, in each of several turns, so that both languages meet the same machine.
const RUNS: usize = 41;

pub fn table(bench: &Bench) -> Result<Table> {
    let cage = &bench.cages[0];
    let mut table = Table::new("From Python, with no creases, which trimesh lacks.");
    // The peers take faces of one size.
    let quads = if cage.mesh.topology().faces().all(|face| face.len() == 4) {
        cage.mesh.clone()
    } else {
        subdivide(&cage.mesh, 1)?
    };
    let triangles = quads
        .triangles()
        .as_flattened()
        .iter()
        .map(|&corner| quads.topology().indices()[corner as usize])
        .collect();
    let cases = [
        (Scheme::CatmullClark, quads.topology().indices().to_vec(), 4, "lagrange", 10),
        (Scheme::Loop, triangles, 3, "trimesh", 50),
    ];
    for (scheme, indices, size, peer, target) in cases {
        let sizes = vec![size; indices.len() / size as usize];
        let mut rules = Rules::default();
        let made = || {
            Mesh::new(
                quads.positions().to_vec(),
                Topology::new(quads.positions().len(), indices.clone(), &sizes)?,
            )
        };
        let level = (1..).find(|level| sizes.len() << (2 * level) >= 800_000).unwrap_or(1);
        let file = bench.saved(&made()?)?;
        let faces = sizes.len() << (2 * level);
        rules.scheme = scheme;
        let in_python = |way: &str, runs: usize| -> Result<f64> {
            let mut python = python_peer("from_python.py")?;
            python.arg(way).arg(&file).args([level.to_string(), runs.to_string()]);
            let figures = figures(&mut python)?;
            ensure!(figures["faces"] == faces as f64, "{way} made other faces");
            Ok(figures["ms"])
        };
        let in_rust = || {
            let start = Instant::now();
            let smooth = subdivide(&made()?.with_rules(rules), level)?;
            let time = start.elapsed().as_secs_f64() * 1e3;
            drop(smooth);
            Ok(time)
        };
        let mut turns = (0..9)
            .map(|_| Ok([in_python(scheme.name(), RUNS)?, timing::median(RUNS, in_rust)?]))
            .collect::<Result<Vec<_>>>()?;
        turns.sort_by(|a, b| (a[0] / a[1]).total_cmp(&(b[0] / b[1])));
        let [ours, rust] = turns[turns.len() / 2];
        let theirs = in_python(peer, 3)?;
        table.add(json!({
            "scheme": scheme.name(), "cage": cage.name, "faces": grouped(faces as u64), "Python ms": ours, "Rust ms": rust, "over Rust": ours / rust,
            "peer": peer, "peer ms": theirs, "ratio": theirs / ours, "target": target,
            "met": if ours <= 1.1 * rust && theirs / ours >= target.into() { "yes" } else { "no" },
        }));
    }
    Ok(table)
}

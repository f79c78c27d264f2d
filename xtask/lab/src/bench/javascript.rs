//! The JavaScript package in Node, beside other packages and beside the native crates on one thread.

use std::process::Command;

use anyhow::Result;
use planish_mesh::{Mesh, Topology};
use planish_subdiv::subdivide;
use serde_json::json;

use super::table::Table;
use super::targets::moving;
use super::{Bench, timing};
use crate::programs::{figures, in_repository};

const LEVEL: u32 = 4;

fn node(way: &str) -> Command {
    let mut node = Command::new("node");
    node.arg(in_repository("web/bench.js")).arg(way);
    node
}

pub fn table(bench: &Bench) -> Result<Table> {
    let cage = &bench.cages[0];
    let topology = cage.mesh.topology();
    let sizes = Vec::from_iter(topology.faces().map(|face| face.len() as u32));
    let from_arrays = || {
        let topology = Topology::new(topology.vertex_count(), topology.indices().to_vec(), &sizes)?;
        Mesh::new(cage.mesh.positions().to_vec(), topology)
    };
    let plain = from_arrays()?;
    let file = bench.saved(&plain)?;
    let in_node = |way: &str| anyhow::Ok(figures(node(way).arg(&file).arg(LEVEL.to_string()))?["ms"]);

    let kilobytes = figures(&mut node("sizes"))?;
    let modules = ["core", "obj", "common", "all"]
        .map(|name| format!("`{name}` {:.0}", kilobytes[&format!("{name}.wasm")]));
    let mut table = Table::new(format!(
        "`{}` to level {LEVEL} in Node, with no creases. The modules, in kB gzipped: {}.",
        cage.name,
        modules.join(", ")
    ));
    let mut add = |peer: &str, ours: f64, theirs: f64, target: f64| {
        let met = if theirs / ours >= target { "yes" } else { "no" };
        table.add(json!({ "peer": peer, "ours ms": ours, "peer ms": theirs, "ratio": theirs / ours, "target": target, "met": met }));
    };
    let ours = in_node("level")?;
    for peer in ["gl-catmull-clark", "three-subdivide"] {
        add(peer, ours, in_node(peer)?, 200.0);
    }
    let native = || Ok(timing::once(|| anyhow::Ok(subdivide(&from_arrays()?, LEVEL)?)));
    add("Planish in Rust, one thread", ours, timing::on_one_thread(|| timing::median(41, native))??, 0.5);
    add("the same, moving", in_node("moving")?, timing::on_one_thread(|| moving(&plain, LEVEL))??, 0.5);
    Ok(table)
}

//! A large cage at a low level, which is most of production's work, and a character that is posed for each frame.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use planish::{Pose, Reading};
use planish_cages::Limb;
use planish_mesh::Mesh;
use planish_normals::{Options, Source};
use planish_subdiv::{Plan, subdivide};
use serde_json::json;

use super::table::Table;
use super::targets::{moving, opensubdiv};
use super::{Bench, timing};
use crate::programs::{figures, python_peer};

pub fn large_cage(bench: &Bench, program: &Path) -> Result<Table> {
    let first = &bench.cages[0];
    let large = subdivide(&first.mesh, first.level_with(100_000)?)?;
    let quads = planish::grouped(large.topology().face_count() as u64);
    let mut table = Table::new(format!(
        "Low levels, beside OpenSubdiv. The large cage is `{}` refined to {quads} quads.",
        first.name
    ));
    let mut add = |case: &str, level: u32, ours: f64, theirs: f64, target: f64| {
        let met = if theirs / ours >= target { "yes" } else { "no" };
        table.add(json!({ "case": case, "level": level, "ours ms": ours, "peer ms": theirs, "ratio": theirs / ours, "target": target, "met": met }));
    };
    let file = bench.saved(&large)?;
    for (level, cold_target, moving_target) in [(1, 8.0, 1.5), (2, 4.0, 2.0)] {
        let theirs = opensubdiv(program, &file, &large, level, &[])?;
        add("cold, large cage", level, timing::cold(&file, level, &[])?, theirs.cold, cold_target);
        add("moving, large cage", level, moving(&large, level)?, theirs.moving[1], moving_target);
        let mut python: Command = python_peer("moving.py")?;
        let ours = figures(python.arg(&file).arg(level.to_string()))?["ms"];
        add("the same from Python", level, ours, theirs.moving[1], moving_target);
    }
    let file = bench.saved(&first.mesh)?;
    let theirs = opensubdiv(program, &file, &first.mesh, 2, &["--no-stencils"])?;
    add(&format!("cold, `{}`", first.name), 2, timing::cold(&file, 2, &[])?, theirs.cold, 6.0);
    Ok(table)
}

/// A frame's work as the window does it, with and without posing the cage.
pub fn posing(bench: &Bench) -> Result<Table> {
    let file = bench.folder.path().join("limb.usda");
    std::fs::write(&file, Limb { quads: 5000, joints: 50, targets: 8, keys: 48 }.usda())?;
    let model = planish::read(&file, &Reading::default())?;
    let rest = &model.asset().prototypes[0].mesh;
    let level = subdivide(&rest.clone().with_only(|kind| !kind.role.is_of_rig()), 2)?;
    let mut evaluator = Plan::new(rest.topology(), &rest.rules(), 2)?.evaluator();
    let mut refined = |cage: &Mesh| -> Result<Mesh> {
        let mut positions = vec![[0.0; 3]; level.positions().len()];
        evaluator.evaluate(cage.positions(), &mut positions)?;
        Ok(Source::Auto.apply(&level.clone().with_positions(positions)?, &Options::default())?)
    };
    let mut posed = || refined(&planish::posed(model.asset(), &Pose::at(0, 0.7))?.prototypes[0].mesh);
    posed()?;
    let ours = timing::best(posed);
    let alone = timing::best(|| refined(rest));
    let mut table =
        Table::new("A frame of 5,000 quads at level 2 with normals, under 50 joints and 8 morph targets.");
    let met = if ours <= 2.0 * alone { "yes" } else { "no" };
    table.add(json!({ "posing and refining ms": ours, "refining ms": alone, "times": ours / alone, "target": 2, "met": met }));
    Ok(table)
}

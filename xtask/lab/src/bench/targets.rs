//! The speeds that Planish holds itself to, each beside its peer.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use planish_mesh::{Mesh, Scheme, Topology};
use planish_subdiv::{Plan, Size, subdivide};
use serde_json::json;

use super::table::Table;
use super::{Bench, timing};
use crate::programs::{figures, opensubdiv_flags};

const MILLION: u64 = 1_000_000;

pub struct Theirs {
    pub cold: f64,
    cold_with_uvs: Option<f64>,
    /// The fastest way to evaluate again on one thread, and the fastest of all.
    pub moving: [f64; 2],
}

pub fn opensubdiv(program: &Path, file: &Path, cage: &Mesh, level: u32, flags: &[&str]) -> Result<Theirs> {
    let all = figures(
        Command::new(program)
            .arg("bench")
            .arg(file)
            .arg(level.to_string())
            .args(opensubdiv_flags(cage))
            .args(flags),
    )?;
    let fastest = |has_threads: bool| {
        let ways = all
            .iter()
            .filter(|(name, _)| name.starts_with("reeval") && (has_threads || !name.contains("omp")));
        ways.map(|(_, &ms)| ms).fold(f64::MAX, f64::min)
    };
    Ok(Theirs {
        cold: all["cold_ms"],
        cold_with_uvs: all.get("cold_uv_ms").copied(),
        moving: [fastest(false), fastest(true)],
    })
}

pub fn moving(cage: &Mesh, level: u32) -> Result<f64> {
    let plan = Plan::new(cage.topology(), &cage.rules(), level)?;
    let mut evaluator = plan.evaluator();
    let mut out = vec![[0.0; 3]; plan.vertex_count()];
    evaluator.evaluate(cage.positions(), &mut out)?;
    Ok(timing::best(|| evaluator.evaluate(cage.positions(), &mut out)))
}

fn plain_write(mesh: &Mesh, out: &mut dyn Write) -> std::io::Result<()> {
    let mut out = BufWriter::new(out);
    mesh.positions().iter().try_for_each(|[x, y, z]| writeln!(out, "v {x} {y} {z}"))?;
    mesh.topology()
        .indices()
        .as_chunks()
        .0
        .iter()
        .try_for_each(|[a, b, c, d]| writeln!(out, "f {} {} {} {}", a + 1, b + 1, c + 1, d + 1))
}

pub fn table(bench: &Bench, program: &Path) -> Result<Table> {
    let mut table =
        Table::new("A million faces or more. The peer is OpenSubdiv unless the case names another.");
    let mut add = |case: &str, name: &str, level: u32, [ours, theirs, target]: [f64; 3]| {
        let met = if theirs / ours >= target { "yes" } else { "no" };
        table.add(json!({ "case": case, "cage": name, "level": level, "ours ms": ours, "peer ms": theirs, "ratio": theirs / ours, "target": target as u64, "met": met }));
    };
    for cage in &bench.cages {
        let name = &cage.name;
        let mesh = &cage.mesh;
        let level = cage.level_with(MILLION)?;
        let file = bench.saved(mesh)?;
        let theirs = opensubdiv(program, &file, mesh, level, &[])?;
        add("cold", name, level, [timing::cold(&file, level, &[])?, theirs.cold, 20.0]);
        let after_idle = || {
            std::thread::sleep(std::time::Duration::from_secs(5));
            timing::stage("subdivide", &file, level, &[])
        };
        add("cold, after 5 s idle", name, level, [timing::median(7, after_idle)?, theirs.cold, 10.0]);
        add(
            "cold, one thread",
            name,
            level,
            [timing::cold(&file, level, &["--threads", "1"])?, theirs.cold, 5.0],
        );
        add(
            "moving, one thread",
            name,
            level,
            [timing::on_one_thread(|| moving(mesh, level))??, theirs.moving[0], 2.0],
        );
        add("moving, against its one thread", name, level, [moving(mesh, level)?, theirs.moving[0], 4.0]);
        if cage.with_uvs.uvs().is_some() {
            let file = bench.saved(&cage.with_uvs)?;
            let theirs = opensubdiv(program, &file, &cage.with_uvs, level, &["--no-stencils"])?
                .cold_with_uvs
                .unwrap_or(f64::NAN);
            add("cold, with UVs", name, level, [timing::cold(&file, level, &[])?, theirs, 10.0]);
        }
    }

    let first = &bench.cages[0];

    let corners = first
        .mesh
        .triangles()
        .into_flattened()
        .into_iter()
        .map(|corner| first.mesh.topology().indices()[corner as usize]);
    let topology = Topology::from_triangles(first.mesh.positions().len(), corners.collect())?
        .with_creases(first.mesh.topology().creases().to_vec())?;
    let mut rules = first.mesh.rules();
    rules.scheme = Scheme::Loop;
    let triangles = Mesh::new(first.mesh.positions().to_vec(), topology)?.with_rules(rules);
    let level =
        (1..).find(|level| (triangles.topology().face_count() as u64) << (2 * level) >= MILLION).unwrap_or(1);
    let file = bench.saved(&triangles)?;
    let theirs = opensubdiv(program, &file, &triangles, level, &["--no-stencils"])?.cold;
    add(
        "cold, Loop",
        &format!("{}, triangulated", first.name),
        level,
        [timing::cold(&file, level, &["--scheme", "loop"])?, theirs, 4.0],
    );

    let level = first.level_with(MILLION)?;
    let mesh = subdivide(&first.mesh, level)?;
    let sink = || std::fs::File::create("/dev/null");
    let times = [
        timing::best(|| planish_obj::write(&mesh, sink()?)),
        timing::best(|| plain_write(&mesh, &mut sink()?)),
        5.0,
    ];
    add("writing OBJ, against a `write!` loop", &first.name, level, times);

    let level = first.level_with(20 * MILLION)?;
    let size = Size::of(&first.mesh, level)?;
    let file = bench.saved(&first.mesh)?;
    for (case, normals, bytes) in [("without normals", "none", 0), ("with the default normals", "auto", 12)] {
        let result = (size.bytes + bytes * size.vertices) as f64 / 1e6;
        let peak = timing::peak_memory(&file, level, normals)?;
        table.title += &format!(
            "\nPeak memory for `{}` at level {level} to PLY, {case}, is {peak:.0} MB: {:.2} times the result's {result:.0} MB.",
            first.name,
            peak / result
        );
    }
    Ok(table)
}

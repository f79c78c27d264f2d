//! What each level costs, and how the cost for each face changes with size.

use std::process::Command;

use anyhow::Result;
use planish_gpu::GpuMesh;
use planish_mesh::Mesh;
use planish_normals::{Options, Source};
use planish_parallel::{fill, zeroed};
use planish_render::{Camera, Display, Frame, Object};
use planish_subdiv::{Size, subdivide};
use serde_json::json;

use super::table::Table;
use super::{Bench, Cage, timing};
use crate::programs::{figures, planish};

/// A picture of a mesh, framed on its cage.
pub fn framed<'a>(cage: &Mesh, mesh: &'a GpuMesh) -> Frame<'a> {
    let camera =
        Camera::default().framing(cage.positions().iter().map(|point| point.map(f64::from)), 16.0 / 9.0);
    let mut frame = Frame::new(camera, Display::default());
    frame.objects.push(Object::new(mesh));
    frame
}

/// Level 6, or more for a small cage, unless that would pass 20 million faces.
pub fn highest_level(cage: &Cage) -> Result<u32> {
    Ok(cage.level_with(1_000_000)?.max(6).min(cage.level_with(20_000_000)? - 1))
}

pub fn table(bench: &Bench, cage: &Cage) -> Result<Table> {
    let mut table = Table::new(format!("`{}` at each level. Subdivision is cold.", cage.name));
    let file = bench.saved(&cage.mesh)?;
    for level in 0..=highest_level(cage)? {
        let cold = (level > 0).then(|| timing::cold(&file, level, &[])).transpose()?;
        let mesh = subdivide(&cage.mesh, level)?;
        let faces = mesh.topology().face_count();
        let mut row = json!({
            "level": level,
            "vertices": mesh.positions().len(),
            "faces": faces,
            "subdivide ms": cold,
            "M faces/s": cold.map(|ms| faces as f64 / ms / 1e3),
        });
        if let Some(program) = &bench.opensubdiv {
            let theirs = cold.map(|_| {
                figures(
                    Command::new(program).arg("bench").arg(&file).args([&level.to_string(), "--no-stencils"]),
                )
            });
            let theirs = theirs.transpose()?.map(|figures| figures["cold_ms"]);
            row["OpenSubdiv ms"] = json!(theirs);
            row["ratio"] = json!(theirs.zip(cold).map(|(theirs, ours)| theirs / ours));
        }
        row["normals ms"] = json!(timing::best(|| Source::Auto.apply(&mesh, &Options::default())));
        row["MB"] = json!(mesh.bytes() as f64 / 1e6);
        table.add(row);
    }
    Ok(table)
}

/// Allocates and writes as many bytes as a result has, on all threads, and computes nothing.
fn floor(bytes: u64) -> Result<f64> {
    timing::median(7, || {
        let write = || {
            zeroed::<[u32; 4]>(bytes as usize / 16)
                .map(|mut items| (fill(&mut items, |index| [index as u32; 4]), items))
        };
        Ok(timing::once(write))
    })
}

pub fn scaling(bench: &Bench) -> Result<Table> {
    let mut table = Table::new(
        "Cold subdivision by size. The floor only allocates and writes the result's bytes, on all threads.",
    );
    let first = &bench.cages[0];
    let cube = planish_cages::cube();
    let large = subdivide(&first.mesh, first.level_with(1_000_000)?)?;
    let levels = (first.level_with(100_000)?..=first.level_with(100_000_000)?)
        .map(|level| (first.name.clone(), &first.mesh, level));
    for (name, cage, level) in
        levels.chain([("cube".to_owned(), &cube, 11), (format!("{}, refined", first.name), &large, 1)])
    {
        let file = bench.saved(cage)?;
        let size = Size::of(cage, level)?;
        let all = timing::cold(&file, level, &[])?;
        let one = timing::cold(&file, level, &["--threads", "1"])?;
        // Below this size the allocator would hand this process the same pages again, which a fresh one never gets.
        let floor = (size.bytes > 32 << 20).then(|| floor(size.bytes)).transpose()?;
        table.add(json!({
            "cage": name,
            "level": level,
            "faces": size.faces,
            "one thread ms": one,
            "all threads ms": all,
            "ns a face": all * 1e6 / size.faces as f64,
            "floor ms": floor,
            "times the floor": floor.map(|floor| all / floor),
        }));
    }
    Ok(table)
}

/// What normals, the limit and GLB add to a level.
pub fn stages(bench: &Bench) -> Result<Table> {
    let cage = &bench.cages[0];
    let level = highest_level(&bench.cages[0])?;
    let mut table =
        Table::new(format!("The stages round subdivision, for `{}` at level {level}, cold.", cage.name));
    let file = bench.saved(&cage.mesh)?;
    let time = |stages: &[&str], flags: &str| {
        let mut command = planish()?;
        command.arg("subdivide").arg(&file).args(["-o", "/dev/null", "-l", &level.to_string()]);
        timing::stages_of(stages, command.args(flags.split(' ')))
    };
    let making = &["subdivide", "normals"][..];
    let plain = "--format ply --normals none";
    for (case, stages, flags, target) in [
        ("with `auto` normals, over none", making, ["--format ply", plain], 2.5),
        ("with `--limit`, over no normals", making, ["--format ply --limit", plain], 3.0),
        ("writing GLB, over PLY", &["write"], ["--format glb", "--format ply"], 1.6),
    ] {
        // By turns, so that both meet the machine's memory in the same state.
        let runs = (0..9)
            .map(|_| Ok([time(stages, flags[0])?, time(stages, flags[1])?]))
            .collect::<Result<Vec<_>>>()?;
        let [ms, base] = [0, 1].map(|side| timing::middle(runs.iter().map(|run| run[side]).collect()));
        let met = if ms / base <= target { "yes" } else { "no" };
        table.add(json!({ "case": case, "ms": ms, "over ms": base, "times": ms / base, "target": target, "met": met }));
    }
    Ok(table)
}

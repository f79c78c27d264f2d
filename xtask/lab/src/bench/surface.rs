//! The limit surface: its speed beside OpenSubdiv's, and what a tolerance saves over a level.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use planish_cages::{Near, distance};
use planish_mesh::Mesh;
use planish_surface::{LimitSurface, Place, Target};
use serde_json::json;

use super::table::Table;
use super::{Bench, Cage, timing};
use crate::programs::{figures, opensubdiv_flags, planish, save_places};

const MILLION: usize = 1_000_000;

fn diagonal(mesh: &Mesh) -> f32 {
    mesh.bounds().map_or(0.0, |[low, high]| distance(low, high))
}

/// Places in no order, with every face as likely as any other.
pub fn places(surface: &LimitSurface, count: usize) -> Vec<Place> {
    let mut rng = fastrand::Rng::with_seed(1);
    let topology = surface.cage().topology();
    let place = || {
        let face = rng.usize(..topology.face_count());
        let corners = Some(topology.face(face).len() as u32).filter(|&corners| corners != 4).unwrap_or(1);
        Place::new(face as u32, rng.u32(..corners), [rng.f32(), rng.f32()])
    };
    std::iter::repeat_with(place).filter(|place| surface.points(&[*place]).is_ok()).take(count).collect()
}

/// A stage of `planish COMMAND FILE FLAGS`, as the median of fresh processes.
pub fn cold(runs: usize, stage: &str, file: &Path, flags: &[&str]) -> Result<f64> {
    timing::median(runs, || {
        let mut command = planish()?;
        timing::stages_of(
            &[stage],
            command.arg(stage).arg(file).args(["--format", "ply", "-o", "/dev/null"]).args(flags),
        )
    })
}

/// Some points, each moved by up to a hundredth of a cage's diagonal along each axis.
pub fn near_points(cage: &Mesh, points: &[[f32; 3]]) -> Vec<[f32; 3]> {
    let mut rng = fastrand::Rng::with_seed(2);
    let reach = 0.01 * diagonal(cage);
    points.iter().map(|point| point.map(|x| x + (2.0 * rng.f32() - 1.0) * reach)).collect()
}

pub fn save_points(points: &[[f32; 3]], path: &Path) -> Result<()> {
    let mut table = csv::Writer::from_path(path)?;
    table.write_record(["x", "y", "z"])?;
    points.iter().try_for_each(|point| table.serialize(point))?;
    Ok(table.flush()?)
}

pub fn speeds(bench: &Bench, program: &Path) -> Result<Table> {
    let mut table = Table::new("The exact surface, cold. OpenSubdiv runs on one thread.");
    let rows = bench.folder.path().join("rows.csv");
    let rows_name = &*rows.to_string_lossy();
    for (Cage { name, mesh, .. }, is_first) in
        bench.cages.iter().zip([true].into_iter().chain([false].into_iter().cycle()))
    {
        let file = bench.saved(mesh)?;
        let surface = LimitSurface::new(mesh)?;
        let mut add = |case: &str, runs: usize, stage: &str, flags: [&str; 2], peer: Option<(f64, u64)>| {
            let alone = cold(runs, stage, &file, &[flags[0], flags[1], "--threads", "1"])?;
            let ours = cold(runs, stage, &file, &flags)?;
            let theirs = peer.map(|peer| peer.0);
            let target = peer.map(|peer| peer.1);
            let met = peer.map(|(theirs, target)| if theirs / ours >= target as f64 { "yes" } else { "no" });
            table.add(json!({ "case": case, "cage": name, "one thread ms": alone, "all threads ms": ours, "peer ms": theirs, "ratio": theirs.map(|theirs| theirs / ours), "target": target, "met": met }));
            anyhow::Ok(())
        };
        let peer = |mode: &str, argument: &str| {
            figures(Command::new(program).arg(mode).arg(&file).arg(argument).args(opensubdiv_flags(mesh)))
        };
        let places = places(&surface, MILLION);
        save_places(&places, &rows)?;
        let ways = peer("bench", rows_name)?;
        let faster = ways["bfr_cold_ms"].min(ways["patches_build_ms"] + ways["patches_eval_ms"]);
        add("a million places, with normals", 7, "sample", ["--at", rows_name], Some((faster, 4)))?;
        if !is_first {
            continue;
        }
        let rate_7 = peer("bench-tessellate", "7")?["bfr_cold_ms"];
        add("a mesh to 0.01%, against rate 7", 7, "subdivide", ["--tolerance", "0.01%"], Some((rate_7, 2)))?;
        save_points(&near_points(mesh, &surface.points(&places)?.positions), &rows)?;
        add("a million closest points, from within 1%", 3, "sample", ["--closest-to", rows_name], None)?;
        let mut rng = fastrand::Rng::with_seed(3);
        let [low, high] = mesh.bounds().unwrap_or_default();
        let anywhere = |_| [0, 1, 2].map(|axis| low[axis] + rng.f32() * (high[axis] - low[axis]));
        save_points(&Vec::from_iter((0..MILLION).map(anywhere)), &rows)?;
        add("the same, from all over the bounds", 3, "sample", ["--closest-to", rows_name], None)?;
    }
    Ok(table)
}

/// The greatest distance from some points to a mesh, as a percentage of `size`.
fn error(mesh: &Mesh, points: &[[f32; 3]], size: f32) -> f32 {
    let within = |reach: f32| {
        let near = Near::new(mesh, reach * size);
        Some(points.iter().map(|&point| near.distance(point)).fold(0.0, f32::max))
            .filter(|error| error.is_finite())
    };
    [0.002, 0.01, 0.05, 1.0].into_iter().find_map(within).map_or(f32::INFINITY, |error| 100.0 * error / size)
}

/// The triangles for two tolerances on every cage, and then the errors of levels and tolerances on the first.
pub fn errors(bench: &Bench) -> Result<[Table; 2]> {
    let mut counts = Table::new("Triangles for a tolerance, as a share of the cage's diagonal.");
    for Cage { name, mesh, .. } in &bench.cages {
        let surface = LimitSurface::new(mesh)?;
        let count = |share: f32| {
            anyhow::Ok(
                surface.tessellate(&Target::tolerance(share * diagonal(mesh)))?.mesh.topology().face_count(),
            )
        };
        counts.add(json!({ "cage": name, "faces": mesh.topology().face_count(), "0.1%": count(1e-3)?, "0.01%": count(1e-4)? }));
    }
    let Cage { name, mesh, .. } = &bench.cages[0];
    let mut table = Table::new(format!(
        "`{name}`: the greatest distance from the surface, in hundredths of a percent of the diagonal."
    ));
    let surface = LimitSurface::new(mesh)?;
    let size = diagonal(mesh);
    // A level is furthest off at the cage's vertices, which random places would miss.
    let mut places = places(&surface, 100_000);
    for (face, vertices) in mesh.topology().faces().enumerate() {
        let corners = (0..vertices.len()).map(|corner| match vertices.len() {
            4 => Place::new(face as u32, 0, [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]][corner]),
            _ => Place::new(face as u32, corner as u32, [0.0; 2]),
        });
        places.extend(corners.filter(|place| surface.points(&[*place]).is_ok()));
    }
    let points = surface.points(&places)?.positions;
    for level in 1..=bench.cages[0].level_with(MILLION as u64)? {
        let refined = planish_subdiv::subdivide(mesh, level)?;
        let wanted = error(&refined, &points, size);
        let adaptive = surface.tessellate(&Target::tolerance(wanted / 100.0 * size))?.mesh;
        let [uniform, fewer] = [&refined, &adaptive].map(|mesh| mesh.triangles().len());
        table.add(json!({ "level": level, "its triangles": uniform, "its error": 100.0 * wanted, "triangles to that tolerance": fewer, "their error": 100.0 * error(&adaptive, &points, size), "times fewer": uniform as f64 / fewer as f64 }));
    }
    Ok([counts, table])
}

//! `cargo xtask stress`: for each way that an input can grow and each command, the time and memory at one size and at ten
//! times that, and the memory beside the least limit that the command accepts.

mod inputs;

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use bytesize::ByteSize;

use crate::programs::in_target;

/// Ten times the input may cost this many times as much.
const MOST_GROWTH: f64 = 15.0;
/// The limit that each search starts from.
const FIRST_LIMIT: u64 = 20_000_000;
const MOST_SECONDS: &str = "200";

/// Each runs on every input. One that names a file that another has written reads that.
const COMMANDS: &[&str] = &[
    "info IN",
    "subdivide IN -l 0 -o out.obj",
    "subdivide IN -l 0 -o out.stl",
    "subdivide IN -l 0 -o out.3mf",
    "subdivide IN -l 0 -o out.ply",
    "subdivide IN -l 0 -o out.glb",
    "subdivide IN -l 0 -o out.usda",
    "subdivide IN -l 0 -o out.usdz",
    "subdivide IN -l 1 -o level.ply",
    "sample IN --count 1000 -o out.csv",
    "render IN -l 0 -o out.png",
    "render IN -l 0 --mode line -o out.svg",
];
/// These run on the inputs that they name. `N` stands for the size.
const OTHERS: &[(&[&str], &[&str])] = &[
    (
        &["quads", "objects"],
        &["info out.stl", "info out.3mf", "info out.ply", "info out.glb", "info out.usda", "info out.usdz"],
    ),
    (
        &["quads", "triangles with UVs and normals"],
        &[
            "info IN --weld-distance 0.0001",
            "subdivide IN -l 1 --sharpen-angle 0.1 --normals none -o fine.ply",
            "subdivide IN -l 1 --limit -o fine.glb",
            "subdivide IN -l 1 -o fine.usdc",
        ],
    ),
    (&["triangles with UVs and normals"], &["info IN --quads"]),
    (
        &["faces at a pole", "faces on one edge", "sides of a cap", "sides of a gear", "cubes"],
        &[
            "subdivide IN -l 1 --interpolate -o fine.ply",
            "sample IN --closest-to IN -o out.csv",
            "subdivide IN --tolerance 0.1% -o fine.ply",
            "subdivide IN --triangles N00 -o fine.ply",
        ],
    ),
    (
        &["rigged quads", "joints", "morph targets", "keys"],
        &[
            "subdivide IN -l 2 -o fine.glb",
            "subdivide IN -l 1 --compress -o fine.glb",
            "subdivide IN --tolerance 0.1% -o fine.usdc",
            "subdivide IN -l 1 --time 0.05 -o fine.ply",
        ],
    ),
    (&["quads"], &["cage fine.ply -o cage.obj", "cage IN --faces 500 -o cage.obj"]),
    (&["creases", "cubes", "sides of a cap", "faces on one edge"], &["subdivide IN -o out.step"]),
    (&["creases", "cubes", "sides of a cap", "faces on one edge"], &["cage level.ply -o cage.obj"]),
    (
        &["patches of a finished model"],
        &["subdivide IN --tolerance 0.01% -o fine.glb", "subdivide IN --triangles N0 -o fine.glb"],
    ),
    (&["loose triangles with colours"], &["subdivide IN -l 1 -o fine.obj"]),
    (&["USD meshes"], &["subdivide IN --tolerance 1% -o fine.glb"]),
    (
        &["creases"],
        &[
            "subdivide IN -l 1 --interpolate -o fine.obj",
            "subdivide IN -l 0 --creases IN -o fine.obj",
            "subdivide IN --tolerance 0.1% -o fine.glb",
            "subdivide small.obj --triangles N0 -o fine.stl",
            "sample small.obj --count N0 -o out.csv",
            "sample small.obj --closest-to IN -o out.csv",
            "render IN -l 5 -o out.png",
            "render IN -l 2 --detail full --edges -o out.png",
        ],
    ),
];

#[derive(clap::Args)]
pub struct Args {
    /// Only the rows in whose input and command one of these occurs, as in "objects: render"
    only: Vec<String>,
}

struct Run {
    seconds: f64,
    bytes: u64,
    /// Its last words, if it failed.
    error: Option<String>,
}

fn measure(folder: &Path, words: &str, limit: Option<u64>) -> Result<Run> {
    let mut command = Command::new("time");
    let start = Instant::now();
    command
        .args(["-q", "-f", "%M", "timeout", MOST_SECONDS])
        .arg(in_target("planish")?)
        .args(words.split(' '));
    let output =
        command.args(limit.map(|bytes| format!("--max-memory={bytes}"))).current_dir(folder).output()?;
    let seconds = start.elapsed().as_secs_f64();
    let text = String::from_utf8_lossy(&output.stderr);
    let mut lines = text.lines().rev();
    let bytes = 1024 * lines.next().context("no figure from `time`")?.parse::<u64>()?;
    let error = match output.status.code() {
        Some(0) => None,
        Some(1) => lines.next().map(str::to_owned),
        _ => Some(format!("{}: {}", output.status, lines.next().unwrap_or_default())),
    };
    Ok(Run { seconds, bytes, error })
}

/// The limit that a refusal names.
fn figure(message: &str) -> Option<u64> {
    let named = message.split_once("try --max-memory ").map(|end| end.1);
    Some(
        named
            .or_else(|| Some(message.split_once(" needs ")?.1.split_once(" and ")?.0))?
            .parse::<ByteSize>()
            .ok()?
            .0,
    )
}

/// A row's figures, and what is wrong with them. `folders` have the empty input, the small one and the large one.
fn row(folders: [&Path; 3], words: [String; 3]) -> Result<Option<(String, Vec<&'static str>)>> {
    let small = measure(folders[1], &words[1], None)?;
    // Some commands have nothing to do with some inputs, as STL has with points.
    if small.error.as_ref().is_some_and(|error| {
        ["no faces", "needs a face", "no surface", "cannot read it"].iter().any(|cause| error.contains(cause))
    }) {
        return Ok(None);
    }
    let empty = measure(folders[0], &words[0], None)?;
    let mut limit = FIRST_LIMIT;
    let mut refusals = 0;
    let mut faults = Vec::new();
    let mut large = loop {
        let run = measure(folders[2], &words[2], Some(limit))?;
        if run.bytes > empty.bytes + limit {
            faults.push(if run.error.is_some() {
                "passed a limit before refusing"
            } else {
                "passed the limit"
            });
        }
        let Some(error) = small.error.as_ref().or(run.error.as_ref()) else { break run };
        match figure(error).filter(|&next| next > limit && refusals < 8) {
            Some(next) => (limit, refusals) = (next, refusals + 1),
            None => bail!("{error}"),
        }
    };
    // On a shared machine, one run can take twice as long as the next.
    for _ in 0..2 {
        if large.seconds > MOST_GROWTH * small.seconds {
            large.seconds = large.seconds.min(measure(folders[2], &words[2], Some(limit))?.seconds);
        }
    }
    let slower = large.seconds / small.seconds;
    let larger = large.bytes as f64 / small.bytes as f64;
    faults.extend(
        [(slower, "time grows too fast"), (larger, "memory grows too fast")]
            .iter()
            .filter(|ratio| ratio.0 > MOST_GROWTH)
            .map(|ratio| ratio.1),
    );
    let [first, second, above, limit] =
        [small.bytes, large.bytes, large.bytes.saturating_sub(empty.bytes), limit]
            .map(|bytes| bytes / 1_000_000);
    let times = format!("{:.2} | {:.2} | {slower:.1}", small.seconds, large.seconds);
    Ok(Some((format!("{times} | {first} | {second} | {larger:.1} | {above} | {limit} | {refusals}"), faults)))
}

pub fn run(args: &Args) -> Result<()> {
    println!(
        "| more | command | s | s, ten times | ratio | MB | MB, ten times | ratio | over an empty run | limit | refusals | |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|---|");
    let mut count = 0;
    let mut failed = 0;
    for growth in inputs::ALL {
        let others =
            OTHERS.iter().filter(|listed| listed.0.contains(&growth.name)).flat_map(|listed| listed.1);
        let is_wanted = |command: &&&str| {
            args.only.is_empty()
                || args.only.iter().any(|part| format!("{}: {command}", growth.name).contains(part))
        };
        let commands = Vec::from_iter(COMMANDS.iter().chain(others).filter(is_wanted));
        let sizes = [4, growth.size, 10 * growth.size];
        let mut inputs = Vec::new();
        for size in sizes.into_iter().filter(|_| !commands.is_empty()) {
            let folder = tempfile::tempdir()?;
            let (name, text) = if size == sizes[0] {
                ("in.obj", planish_assets::CUBE.to_owned())
            } else {
                (growth.make)(size, folder.path())?
            };
            std::fs::write(folder.path().join(name), text)?;
            std::fs::write(folder.path().join("small.obj"), planish_assets::CUBE)?;
            inputs.push((folder, name));
        }
        for command in commands {
            let words = [0, 1, 2]
                .map(|slot| command.replace("IN", inputs[slot].1).replace('N', &sizes[slot].to_string()));
            let (figures, faults) = match row([0, 1, 2].map(|slot| inputs[slot].0.path()), words) {
                Ok(None) => continue,
                Ok(Some((figures, faults))) => (figures, faults.join(", ")),
                Err(error) => (" |".repeat(8), error.to_string()),
            };
            count += 1;
            failed += usize::from(!faults.is_empty());
            println!("| {} | {command} | {figures} | {faults} |", growth.name);
        }
    }
    println!("\n{failed} of {count} rows have a fault");
    ensure!(failed == 0 && count > 0, "a promise is not kept");
    Ok(())
}

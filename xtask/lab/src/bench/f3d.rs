//! Planish beside F3D, on one driver and one file.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use planish_gpu::{Edges, GpuMesh};
use planish_normals::{Options, Source};
use planish_subdiv::subdivide;
use serde_json::json;

use super::levels::framed;
use super::table::Table;
use super::{Bench, timing};
use crate::programs::{output, planish};

/// Runs a shell script under a display of its own, with the file as `$1` and a scratch folder as `$2`.
fn with_display(script: &str, file: &Path, folder: &Path) -> Result<String> {
    let mut command = Command::new("xvfb-run");
    command.args(["-a", "-s", "-screen 0 1280x720x24", "bash", "-c", script, "script"]).args([file, folder]);
    Ok(String::from_utf8(output(&mut command)?.stdout)?)
}

/// F3D reports no frame times, so its window is dragged without a pause while Mesa logs them.
fn frame_time(file: &Path, folder: &Path, flags: &str) -> Result<f64> {
    let script = format!(
        r#"rm -f "$2"/frametime*
        GALLIUM_HUD=frametime GALLIUM_HUD_PERIOD=0 GALLIUM_HUD_VISIBLE=true GALLIUM_HUD_DUMP_DIR="$2" \
            f3d --dry-run --resolution 1280,720 {flags} "$1" &
        sleep 20; xdotool mousemove 640 360 mousedown 1
        for step in $(seq 400); do xdotool mousemove $((640 + step % 2 * 3)) 360; sleep 0.05; done
        xdotool mouseup 1 key q; sleep 5; kill $!; cat "$2"/frametime*"#
    );
    let mut times: Vec<f64> =
        with_display(&script, file, folder)?.lines().filter_map(|line| line.trim().parse().ok()).collect();
    ensure!(times.len() >= 3, "Mesa logged no frames of F3D's");
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}

pub fn table(bench: &Bench) -> Result<Table> {
    let (cage, folder) = (&bench.cages[0], bench.folder.path());
    let mesh = subdivide(&cage.mesh, cage.level_with(1_000_000)?)?;
    let file = bench.saved(&mesh)?;
    let quads = planish_scene::grouped(mesh.topology().face_count() as u64);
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
    add("to PNG, whole process", ours, theirs, 4);

    let read = Source::Auto.apply(&planish_obj::read(&file)?.mesh, &Options::default())?;
    let on_gpu = GpuMesh::upload(bench.gpu.device(), &read, Edges::With)?;
    let mut frame = framed(&read, &on_gpu);
    for (case, flags) in [("a solid frame", ""), ("a frame with edges", "--edges")] {
        frame.display.edges = !flags.is_empty();
        add(case, timing::frame(&bench.gpu, &frame, |_| ())?, frame_time(&file, folder, flags)?, 1);
    }
    Ok(table)
}

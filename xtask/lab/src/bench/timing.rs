//! The ways that time is measured. All results are in milliseconds.

use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use planish_render::{Frame, Renderer};

use crate::programs::{in_target, output, planish};

pub fn once<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let result = black_box(work());
    let time = start.elapsed();
    drop(result);
    time.as_secs_f64() * 1e3
}

/// The best of at least three runs and a quarter of a second, as `osd_ref` takes it.
pub fn best<T>(mut work: impl FnMut() -> T) -> f64 {
    let start = Instant::now();
    let mut times = Vec::new();
    while times.len() < 3 || start.elapsed() < Duration::from_millis(250) {
        times.push(once(&mut work));
    }
    times.into_iter().fold(f64::MAX, f64::min)
}

pub fn median(runs: usize, run: impl FnMut() -> Result<f64>) -> Result<f64> {
    Ok(middle(std::iter::repeat_with(run).take(runs).collect::<Result<_>>()?))
}

pub fn middle(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn subdivide_args(command: &mut Command, file: &Path, level: u32, normals: &str) {
    command.arg("subdivide").arg(file).args([
        "-l",
        &level.to_string(),
        "--normals",
        normals,
        "--format",
        "ply",
        "-o",
        "/dev/null",
    ]);
}

/// One stage of `--timings`, in a fresh process.
pub fn stage(name: &str, file: &Path, level: u32, flags: &[&str]) -> Result<f64> {
    let mut command = planish()?;
    subdivide_args(&mut command, file, level, "none");
    stages_of(&[name], command.args(flags))
}

/// The sum of some stages of a command's `--timings`, of which at least one must run.
pub fn stages_of(names: &[&str], command: &mut Command) -> Result<f64> {
    let text = String::from_utf8(output(command.arg("--timings"))?.stderr)?;
    let all: serde_json::Value = serde_json::from_str(text.lines().last().unwrap_or_default())?;
    names.iter().filter_map(|&name| all[name].as_f64()).reduce(|a, b| a + b).context("the stage did not run")
}

/// `subdivide`, as the median of seven fresh processes.
pub fn cold(file: &Path, level: u32, flags: &[&str]) -> Result<f64> {
    median(7, || stage("subdivide", file, level, flags))
}

/// The most memory that subdividing to PLY holds, in MB, by GNU time.
pub fn peak_memory(file: &Path, level: u32, normals: &str) -> Result<f64> {
    Ok(whole_process(|command| subdivide_args(command, file, level, normals))?[1])
}

/// The milliseconds and the peak MB of one run of `planish`.
pub fn whole_process(add_arguments: impl FnOnce(&mut Command)) -> Result<[f64; 2]> {
    let mut command = Command::new("time");
    add_arguments(command.args(["-f", "%M"]).arg(in_target("planish")?));
    let start = Instant::now();
    let text = String::from_utf8(output(&mut command)?.stderr)?;
    Ok([
        start.elapsed().as_secs_f64() * 1e3,
        text.lines().last().unwrap_or_default().parse::<f64>()? * 1024.0 / 1e6,
    ])
}

pub fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(work))
}

/// The median time to draw a frame of 1280 by 720 and wait for it, with no display and so no vsync.
/// `before` may record work ahead of each.
pub fn frame(
    gpu: &planish_gpu::Gpu,
    frame: &Frame,
    before: impl Fn(&mut wgpu::CommandEncoder),
) -> Result<f64> {
    let mut renderer = Renderer::new(gpu.device(), gpu.queue());
    let target = renderer.target([1280, 720])?;
    let mut draw = || -> Result<f64> {
        let start = Instant::now();
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        before(&mut encoder);
        renderer.draw(&mut encoder, &target, frame)?;
        gpu.queue().submit([encoder.finish()]);
        planish_gpu::wait(gpu.device())?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    };
    // The first frame compiles the shaders.
    draw()?;
    median(5, draw)
}

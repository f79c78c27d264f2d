//! The other programs that the lab runs, and where things are.

use std::collections::HashMap;
use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use planish_mesh::{Choice, Mesh, Scheme};
use planish_surface::Place;

/// A path in the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap_or(Path::new("")).join(path)
}

/// A path beside this program, in cargo's target folder.
pub fn in_target(name: &str) -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name(name))
}

/// The `planish` that xtask has just built.
pub fn planish() -> Result<Command> {
    Ok(Command::new(in_target("planish")?))
}

/// A script of `xtask/peers`, in the environment that xtask has just prepared.
pub fn python_peer(script: &str) -> Result<Command> {
    let mut python = Command::new(in_target("../python/bin/python")?);
    python.arg(in_repository("xtask/peers").join(script));
    Ok(python)
}

/// Compiles `xtask/peers/NAME.cpp` for this processor, unless that is already done.
pub fn peer(name: &str, libraries: &[&str]) -> Result<PathBuf> {
    let source = in_repository(&format!("xtask/peers/{name}.cpp"));
    let program = in_target(name)?;
    let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    // Tests run side by side, and two may want one program.
    static COMPILING: Mutex<()> = Mutex::new(());
    let _alone = COMPILING.lock().unwrap_or_else(PoisonError::into_inner);
    if modified(&program) < modified(&source).max(modified(&source.with_file_name("osd_cage.h"))) {
        output(
            Command::new("g++")
                .args(["-std=c++17", "-O3", "-march=native", "-DNDEBUG", "-o"])
                .args([&program, &source])
                .args(libraries),
        )?;
    }
    Ok(program)
}

pub fn opensubdiv() -> Result<PathBuf> {
    peer("osd_ref", &["-losdCPU"])
}

pub fn opensubdiv_surface() -> Result<PathBuf> {
    peer("osd_surface", &["-losdCPU"])
}

/// The flags that give OpenSubdiv the rules that a cage's tags may not.
pub fn opensubdiv_flags(cage: &Mesh) -> [&'static str; 4] {
    let scheme =
        if cage.rules().scheme == Scheme::CatmullClark { "catmark" } else { cage.rules().scheme.name() };
    ["--scheme", scheme, "--uv", cage.rules().uv_linear.name()]
}

/// Runs a program that must succeed.
pub fn output(command: &mut Command) -> Result<Output> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(output)
}

/// Runs a peer that prints lines of `name value`.
pub fn figures(command: &mut Command) -> Result<HashMap<String, f64>> {
    let text = String::from_utf8(output(command)?.stdout)?;
    text.lines()
        .filter_map(|line| line.split_once(' '))
        .map(|(name, value)| Ok((name.to_owned(), value.parse()?)))
        .collect()
}

pub fn save(mesh: &Mesh, path: &Path) -> Result<()> {
    Ok(planish_obj::write(mesh, BufWriter::new(std::fs::File::create(path)?))?)
}

pub fn save_places(places: &[Place], path: &Path) -> Result<()> {
    let mut table = csv::Writer::from_path(path)?;
    table.write_record(["face", "corner", "u", "v"])?;
    // In full, so that a reader of doubles gets the same place.
    places
        .iter()
        .try_for_each(|place| table.serialize((place.face, place.corner, place.uv.map(f64::from))))?;
    Ok(table.flush()?)
}

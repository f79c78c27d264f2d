//! The Python package's tasks, in an environment of their own under `target`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::packages::{PYTHON, install};
use crate::{dist, fresh_folder, in_repository, in_target, licences, run};

const BUILDING: &[&str] = &["maturin~=1.17"];
const TESTING: &[&str] = &["numpy", "scipy", "pytest~=9.2", "usd-core"];
const LINTING: &[&str] = &["numpy~=2.4.0", "ruff~=0.17.8", "mypy~=2.5.0"];
const PEERS: &[&str] = &["numpy", "scipy", "trimesh", "adobe-lagrange", "libigl", "usd-core"];

/// Makes an environment if it is not there, and gives its Python.
pub fn environment(folder: &Path) -> Result<PathBuf> {
    let python = folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !python.exists() {
        install(&[PYTHON])?;
        run(Command::new(if cfg!(windows) { "python" } else { "python3" }).args(["-m", "venv"]).arg(folder))?;
    }
    Ok(python)
}

/// Runs a module of our environment's Python in the repository.
fn module(words: &str) -> Result<Command> {
    let python = environment(&in_target("python")?)?;
    let mut command = Command::new(&python);
    command.current_dir(in_repository("")).env("PYO3_PYTHON", python).arg("-m").args(words.split(' '));
    Ok(command)
}

fn pip(words: &[&str]) -> Result<Command> {
    let mut command = module("pip install --quiet --disable-pip-version-check")?;
    command.args(words);
    Ok(command)
}

/// Builds the wheel with one of cargo's profiles.
pub fn wheel(profile: &str) -> Result<PathBuf> {
    run(&mut pip(BUILDING)?)?;
    let folder = fresh_folder(in_target(if profile == "release" { "wheels" } else { "wheels-for-tests" })?)?;
    // maturin packs the licences that lie beside the manifest. Git ignores them.
    licences::write(&in_repository("crates/python"), "planish-python", &dist::host()?)?;
    run(module("maturin build --manifest-path crates/python/Cargo.toml --profile")?
        .args([profile, "--out"])
        .arg(&folder))?;
    Ok(folder.read_dir()?.next().context("maturin made no wheel")??.path())
}

fn install_wheel(profile: &str, others: &[&str]) -> Result<()> {
    run(&mut pip(others)?)?;
    run(pip(&["--force-reinstall", "--no-deps"])?.arg(wheel(profile)?))
}

pub fn test() -> Result<()> {
    install_wheel("dev", TESTING)?;
    run(&mut module("pytest -q crates/python")?)
}

pub fn lint() -> Result<()> {
    run(&mut pip(LINTING)?)?;
    run(&mut module("ruff check crates xtask")?)?;
    run(&mut module("ruff format --check crates xtask")?)?;
    run(&mut module("mypy --config-file crates/python/pyproject.toml crates/python/python xtask/peers")?)
}

/// Installs the wheel that users get, and those that it is measured beside.
pub fn prepare_benchmark() -> Result<()> {
    install_wheel("release", PEERS)
}

pub fn prepare_opencascade() -> Result<()> {
    run(&mut pip(&["numpy", "cadquery-ocp-novtk~=8.0"])?)
}

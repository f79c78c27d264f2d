//! What a release would publish. Each part is unpacked outside the repository, and must smooth the jug there.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::{
    cargo, copy_folder, fresh_folder, in_repository, in_target, licences, printed, python, run, web,
};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Part {
    /// The program, with its licences, completions, manual and sample cages
    Archive,
    /// The Python package
    Wheel,
    /// The JavaScript package
    Npm,
    /// Each crate, in target/package
    Crates,
}

/// Each shell, and the name under which it looks for our completions.
const COMPLETIONS: [(&str, &str); 5] = [
    ("bash", "planish.bash"),
    ("elvish", "planish.elv"),
    ("fish", "planish.fish"),
    ("powershell", "_planish.ps1"),
    ("zsh", "_planish"),
];

const PYTHON_JOB: &str = "import planish; planish.read('jug.obj').write('jug.glb', level=2)";
const NODE_JOB: &str = "import fs from 'node:fs'; import { read } from 'planish';
    const jug = await read(fs.readFileSync('jug.obj'), 'jug.obj');
    fs.writeFileSync('jug.glb', (await jug.write('jug.glb', { level: 2 })).bytes);";

fn program() -> String {
    format!("planish{}", std::env::consts::EXE_SUFFIX)
}

pub fn host() -> Result<String> {
    Ok(printed(Command::new("rustc").args(["--print", "host-tuple"]))?.trim().to_owned())
}

/// Does a job in an empty folder that has `jug.obj`. It must leave `jug.glb`.
fn try_out(job: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let folder = tempfile::tempdir()?;
    std::fs::copy(in_repository("assets/cages/jug.obj"), folder.path().join("jug.obj"))?;
    job(folder.path())?;
    ensure!(std::fs::read(folder.path().join("jug.glb"))?.starts_with(b"glTF"), "it wrote no GLB file");
    Ok(())
}

fn archive() -> Result<PathBuf> {
    run(&mut cargo("build --release --package planish-viewer"))?;
    let host = host()?;
    let name = format!("planish-{}-{host}", env!("CARGO_PKG_VERSION"));
    let staging = fresh_folder(in_target("archive")?)?;
    let folder = fresh_folder(staging.join(&name))?;
    let planish = folder.join(program());
    std::fs::copy(in_target("release")?.join(program()), &planish)?;
    licences::write(&folder, "planish-viewer", &host)?;
    for page in ["README.md", "CHANGELOG.md"] {
        std::fs::copy(in_repository(page), folder.join(page))?;
    }
    for part in ["docs", "assets/cages"] {
        copy_folder(&in_repository(part), &folder.join(part))?;
    }
    let completions = fresh_folder(folder.join("completions"))?;
    for (shell, file) in COMPLETIONS {
        std::fs::write(
            completions.join(file),
            printed(Command::new(&planish).args(["completions", shell]))?,
        )?;
    }
    run(Command::new(&planish).arg("man-pages").arg(folder.join("man/man1")))?;

    let archive = staging.join(format!("{name}.{}", if cfg!(windows) { "zip" } else { "tar.gz" }));
    run(Command::new("tar").arg("-caf").arg(&archive).arg(&name).current_dir(&staging))?;
    try_out(|folder| {
        run(Command::new("tar").arg("-xf").arg(&archive).current_dir(folder))?;
        let mut planish = Command::new(folder.join(&name).join(program()));
        run(planish.args(["subdivide", "jug.obj", "-l", "2", "-o", "jug.glb"]).current_dir(folder))
    })?;
    Ok(archive)
}

fn wheel() -> Result<PathBuf> {
    let wheel = python::wheel("release")?;
    try_out(|folder| {
        let python = python::environment(&folder.join("python"))?;
        run(Command::new(&python)
            .args(["-m", "pip", "install", "-q", "--disable-pip-version-check"])
            .arg(&wheel))?;
        run(Command::new(&python).args(["-c", PYTHON_JOB]).current_dir(folder))
    })?;
    Ok(wheel)
}

fn npm_tarball() -> Result<PathBuf> {
    let tarball = web::build()?;
    try_out(|folder| {
        std::fs::write(folder.join("package.json"), "{}")?;
        run(web::npm("install --silent --no-audit").arg(&tarball).current_dir(folder))?;
        run(Command::new("node").args(["--input-type=module", "-e", NODE_JOB]).current_dir(folder))
    })?;
    Ok(tarball)
}

/// Cargo builds each from its own package.
fn crates() -> Result<()> {
    let unpublished = ["xtask", "lab", "planish-cages", "planish-python", "planish-wasm"];
    run(cargo("package --workspace --allow-dirty").args(unpublished.map(|name| format!("--exclude={name}"))))
}

/// With no parts named, it makes them all.
pub fn make(parts: &[Part]) -> Result<()> {
    let dist = fresh_folder(in_target("dist")?)?;
    for part in if parts.is_empty() { Part::value_variants() } else { parts } {
        let file = match part {
            Part::Archive => archive()?,
            Part::Wheel => wheel()?,
            Part::Npm => npm_tarball()?,
            Part::Crates => {
                crates()?;
                continue;
            }
        };
        let copy = dist.join(file.file_name().context("it has no name")?);
        std::fs::copy(file, &copy)?;
        eprintln!("Made {}", copy.display());
    }
    Ok(())
}

//! The JavaScript package and its page. `web/` is the package, and its `dist` is what is built.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::packages::{BROWSER, WEBASSEMBLY, answer, install};
use crate::{cargo, copy_folder, fresh_folder, in_repository, in_target, licences, run};

const TARGET: &str = "wasm32-unknown-unknown";

/// Each but the first is a feature of `planish-wasm`.
const MODULES: [&str; 4] = ["core", "obj", "common", "all"];

/// What conda-forge calls a compiler for [`TARGET`].
const CONDA_TOOLCHAIN: [&str; 2] = ["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0"];

fn has_target() -> bool {
    let folder = answer(Command::new("rustc").args(["--print", "target-libdir", "--target", TARGET]));
    Path::new(&folder).is_dir()
}

fn succeeds(command: &mut Command) -> bool {
    command.output().is_ok_and(|output| output.status.success())
}

/// A cargo that can compile for [`TARGET`]: conda-forge's where there is micromamba, since its version is pinned,
/// and otherwise this one.
fn wasm_cargo() -> Result<Command> {
    let toolchain = in_target("web/toolchain")?;
    let programs = toolchain.join("bin");
    if !programs.join("cargo").exists() {
        let mut create = Command::new("micromamba");
        create.args(["create", "--quiet", "--yes", "--channel", "conda-forge", "--prefix"]).arg(&toolchain);
        if !succeeds(create.args(CONDA_TOOLCHAIN)) {
            if has_target() || succeeds(Command::new("rustup").args(["target", "add", TARGET])) {
                return Ok(Command::new(env!("CARGO")));
            }
            bail!("Rust's target {TARGET} is missing, and neither micromamba nor rustup could install it");
        }
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths([programs.clone()].into_iter().chain(std::env::split_paths(&path)))?;
    let mut cargo = Command::new(programs.join("cargo"));
    cargo.env("PATH", path).env("RUSTC", programs.join("rustc"));
    Ok(cargo)
}

/// Runs a subcommand of cargo on one module. ufbx and meshoptimizer are C, and take their headers and a few string
/// and number functions from WASI's library.
fn cargo_on_module(subcommand: &str, module: &str) -> Result<Command> {
    install(&[WEBASSEMBLY])?;
    let (headers, library) = match std::env::var("WASI_SYSROOT") {
        Ok(root) => (format!("{root}/include/wasm32-wasi"), format!("{root}/lib/wasm32-wasi/libc.a")),
        Err(_) => ("/usr/include/wasm32-wasi".to_owned(), "/usr/lib/wasm32-wasi/libc.a".to_owned()),
    };
    let c_flags =
        format!("-msimd128 -I{headers} -D__wasi__ -DUFBX_NO_STDIO -DUFBX_EXTERNAL_MALLOC -DUFBX_NO_ASSERT");
    let cargo_home = std::env::var("CARGO_HOME").unwrap_or_default();
    let rust_flags = [
        "-Ctarget-feature=+simd128".to_owned(),
        "-Clink-arg=-zstack-size=4194304".to_owned(),
        format!("-Clink-arg={library}"),
        // A panic's message has the path of its source, and the module is published.
        format!("--remap-path-prefix={cargo_home}=cargo"),
    ];
    let mut cargo = wasm_cargo()?;
    cargo
        .current_dir(in_repository(""))
        .args([subcommand, "--locked", "--package", "planish-wasm", "--profile", "web", "--target", TARGET])
        .args((module != "core").then(|| format!("--features={module}")))
        .arg("--target-dir")
        .arg(in_target("web/build")?)
        .env("CARGO_ENCODED_RUSTFLAGS", rust_flags.join("\x1f"));
    let c_settings = [
        ("CC", "clang"),
        ("CXX", "clang++"),
        ("AR", "llvm-ar"),
        ("CFLAGS", &c_flags),
        ("CXXFLAGS", &c_flags),
    ];
    for (name, value) in c_settings {
        cargo.env(format!("{name}_{TARGET}"), value);
    }
    Ok(cargo)
}

pub fn npm(words: &str) -> Command {
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.current_dir(in_repository("web")).args(words.split(' '));
    npm
}

fn install_node_modules() -> Result<()> {
    if !succeeds(&mut npm("--version")) {
        bail!("the JavaScript package needs Node.js 20.19 or later, with npm");
    }
    let changed = |path: &str| in_repository(path).metadata().and_then(|file| file.modified()).ok();
    if changed("web/node_modules/.package-lock.json") < changed("web/package-lock.json") {
        run(&mut npm("ci --no-audit --no-fund --loglevel=error"))?;
    }
    Ok(())
}

/// Compiles the modules and the scripts into `web/dist`.
pub fn compile() -> Result<()> {
    install_node_modules()?;
    let dist = fresh_folder(in_repository("web/dist"))?;
    let built = in_target(&format!("web/build/{TARGET}/web/planish_wasm.wasm"))?;
    for module in MODULES {
        run(&mut cargo_on_module("build", module)?)?;
        std::fs::copy(&built, dist.join(format!("{module}.wasm")))?;
    }
    run(&mut npm("run --silent build"))
}

/// Builds the package and the page, and gives the package's tarball.
pub fn build() -> Result<PathBuf> {
    compile()?;
    let package = fresh_folder(in_target("web/package")?)?;
    copy_folder(&in_repository("web/dist"), &package.join("dist"))?;
    std::fs::copy(in_repository("web/package.json"), package.join("package.json"))?;
    std::fs::copy(in_repository("docs/javascript.md"), package.join("README.md"))?;
    licences::write(&package, "planish-wasm", TARGET)?;
    let packed = fresh_folder(in_target("web/tarball")?)?;
    run(npm("pack --silent --pack-destination").arg(&packed).arg(&package))?;
    let site = in_target("web/site")?;
    run(npm("run --silent site --").arg(&site))?;
    licences::write(&site, "planish-wasm", TARGET)?;
    std::fs::copy(in_repository("web/node_modules/three/LICENSE"), site.join("LICENSE-THREE"))?;
    eprintln!("The package is in {}, and the page is in `site` beside it.", package.display());
    Ok(packed.read_dir()?.next().context("npm made no tarball")??.path())
}

pub fn serve() -> Result<()> {
    run(npm("run --silent serve --").arg(in_target("web/site")?))
}

/// Tests what [`build`] made, against the native program.
pub fn test(tarball: &Path) -> Result<()> {
    install(&[BROWSER])?;
    // These are the features that the other tests build it with, so after those it is not built again.
    run(&mut cargo(
        "test --workspace --exclude planish-python --all-features --all-targets --no-run --quiet",
    ))?;
    run(npm("test --silent")
        .env("PLANISH", in_target("debug/planish")?)
        .env("PLANISH_TARBALL", tarball)
        .env("PLANISH_SITE", in_target("web/site")?))
}

pub fn lint() -> Result<()> {
    install_node_modules()?;
    run(&mut npm("run --silent lint"))?;
    run(cargo_on_module("clippy", "all")?.args(["--", "-D", "warnings"]))
}

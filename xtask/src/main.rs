//! `cargo xtask`: each task installs what it needs, builds, and runs. Those that use the crates are in `lab/`.

mod dist;
mod licences;
mod packages;
mod python;
mod web;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use clap::{Args, Parser};

use crate::packages::{DRAWING, OPENSUBDIV, OTHER_PEERS, WINDOW_TESTS, install};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Open the viewer, or with no display draw the built-in scene in the three modes
    Demo,
    /// Run every test, with those that need an adapter, a window, OpenSubdiv, Python or a browser
    Test,
    /// Run ruff and mypy on the Python code, tsc, ESLint and Prettier on the JavaScript, and clippy on the WebAssembly
    Lint,
    /// Build the Python package, in target/wheels
    Wheel,
    /// Build the JavaScript package and its page, in target/web
    Web {
        /// Then test them, in Node and in Chromium
        #[arg(long)]
        test: bool,
        /// Then serve the page on the loopback address
        #[arg(long)]
        serve: bool,
    },
    /// Build and try what a release would publish, in target/dist
    Dist {
        /// Only these
        #[arg(value_enum)]
        parts: Vec<dist::Part>,
    },
    /// Compare pictures with the golden ones
    Golden {
        /// Replace the golden pictures; look at them before you commit
        #[arg(long)]
        bless: bool,
    },
    /// Feed damaged files of every format through everything
    Fuzz {
        /// For how long
        #[arg(long, default_value_t = 60)]
        seconds: u64,
    },
    /// Measure speed; see `bench --help`
    Bench(Rest),
    /// Check that time and memory grow no faster than the input, and that no limit is passed
    Stress(Rest),
    /// Compare with OpenSubdiv; see `conformance --help`
    Conformance(Rest),
    /// Check the OBJ files that DIR/expected.tsv lists, or else all other models under DIR
    Corpus(Rest),
    /// Have OpenCascade judge the STEP files of some OBJ cages
    Step(Rest),
    /// Draw the pictures in the docs again
    Pictures,
}

#[derive(Args)]
#[command(disable_help_flag = true)]
struct Rest {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<String>,
}

fn run(command: &mut Command) -> anyhow::Result<()> {
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

fn in_target(path: &str) -> anyhow::Result<PathBuf> {
    Ok(std::env::current_exe()?.ancestors().nth(2).context("xtask is in no target folder")?.join(path))
}

/// Makes a folder, or empties it.
fn fresh_folder(folder: PathBuf) -> anyhow::Result<PathBuf> {
    if folder.exists() {
        std::fs::remove_dir_all(&folder)?;
    }
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}

fn copy_folder(from: &Path, to: &Path) -> anyhow::Result<()> {
    std::fs::create_dir_all(to)?;
    for entry in from.read_dir()? {
        let entry = entry?;
        let copy = to.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            copy_folder(&entry.path(), &copy)?;
        } else {
            std::fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}

/// What a program that must succeed prints.
fn printed(command: &mut Command) -> anyhow::Result<String> {
    let output =
        command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8(output.stdout)?)
}

/// Cargo on this workspace. The folder stays the caller's, so that paths in arguments mean what they did.
fn cargo(words: &str) -> Command {
    let (subcommand, rest) = words.split_once(' ').unwrap_or((words, ""));
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([subcommand, "--locked", "--manifest-path"]).arg(in_repository("Cargo.toml"));
    cargo.args(rest.split_whitespace());
    cargo
}

/// Runs the lab, optimised, beside the binary that users install. One command builds both, or cargo would give
/// the crates that they share different features, and build those twice.
fn lab(task: &str, args: &[String]) -> anyhow::Result<()> {
    run(&mut cargo("build --release --package planish-viewer --package lab"))?;
    run(Command::new(in_target("release/lab")?).arg(task).args(args))
}

fn demo() -> anyhow::Result<()> {
    install(&[DRAWING])?;
    let has_display = ["DISPLAY", "WAYLAND_DISPLAY"]
        .iter()
        .any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()));
    eprintln!("Building Planish. The first time, that takes over five minutes on two cores.");
    if has_display || !cfg!(target_os = "linux") {
        return run(&mut cargo("run --release --package planish-viewer"));
    }
    for mode in ["solid", "wire", "line"] {
        let picture = in_target(&format!("demo-{mode}.png"))?;
        run(cargo("run --release --package planish-viewer -- render --mode")
            .args([mode, "-o"])
            .arg(&picture))?;
        eprintln!("There is no display, so the built-in scene is drawn in {}", picture.display());
    }
    Ok(())
}

fn test() -> anyhow::Result<()> {
    install(&[DRAWING, WINDOW_TESTS, OPENSUBDIV])?;
    run(&mut cargo(
        "test --workspace --exclude planish-python --all-features --all-targets --no-fail-fast -- --include-ignored",
    ))?;
    run(&mut cargo("test --workspace --exclude planish-python --all-features --doc"))?;
    // Without rayon, the same tests must pass on one thread.
    run(&mut cargo(
        "test --no-default-features --package planish-subdiv --package planish-normals --package planish-surface --tests",
    ))?;
    python::test()?;
    web::test(&web::build()?)
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Demo => demo(),
        Task::Test => test(),
        Task::Lint => python::lint().and_then(|()| web::lint()),
        Task::Web { test, serve } => {
            let tarball = web::build()?;
            if test {
                web::test(&tarball)?;
            }
            if serve { web::serve() } else { Ok(()) }
        }
        Task::Dist { parts } => dist::make(&parts),
        Task::Wheel => python::wheel("release").map(drop),
        Task::Golden { bless } => {
            install(&[DRAWING])?;
            run(cargo("test --package planish-viewer --test golden -- --include-ignored")
                .envs(bless.then_some(("PLANISH_BLESS", "1"))))
        }
        Task::Fuzz { seconds } => run(cargo("test --package planish --test fuzz -- --nocapture")
            .env("PLANISH_FUZZ_SECONDS", seconds.to_string())),
        Task::Bench(Rest { args }) => {
            let has_peers = args.iter().any(|arg| arg == "--peers" || arg == "--docs");
            install(if has_peers { &[DRAWING, OPENSUBDIV, OTHER_PEERS] } else { &[DRAWING] })?;
            let names = |word: &str| args.iter().any(|arg| arg.split([',', '=']).any(|part| part == word));
            if has_peers && (!names("--only") || ["python", "moving", "packages"].into_iter().any(names)) {
                python::prepare_benchmark()?;
            }
            if has_peers && (!names("--only") || names("javascript")) {
                web::compile()?;
            }
            lab("bench", &args)
        }
        Task::Conformance(Rest { args }) => {
            install(&[DRAWING, OPENSUBDIV]).and_then(|()| lab("conformance", &args))
        }
        Task::Stress(Rest { args }) => install(&[DRAWING, &["time"]]).and_then(|()| lab("stress", &args)),
        Task::Corpus(Rest { args }) => lab("corpus", &args),
        Task::Step(Rest { args }) => {
            install(&[OPENSUBDIV])?;
            python::prepare_opencascade()?;
            lab("step", &args)
        }
        Task::Pictures => install(&[DRAWING]).and_then(|()| lab("pictures", &[])),
    }
}

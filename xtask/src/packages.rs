//! Installs the system packages that a task needs.

use std::path::Path;
use std::process::Command;

use anyhow::Context;

use crate::run;

/// Debian's names. With no GPU, Mesa's software driver draws.
pub const DRAWING: &[&str] =
    &["mesa-vulkan-drivers", "libvulkan1", "libxkbcommon-x11-0", "libxcursor1", "libxi6", "libx11-xcb1"];
pub const WINDOW_TESTS: &[&str] = &["xvfb", "xauth", "xdotool", "imagemagick", "librsvg2-bin"];
pub const PYTHON: &[&str] = &["python3-venv"];
pub const OPENSUBDIV: &[&str] = &["g++", "libosd-dev"];
pub const WEBASSEMBLY: &[&str] = &["clang", "llvm", "wasi-libc"];
pub const BROWSER: &[&str] = &["chromium"];
pub const OTHER_PEERS: &[&str] =
    &["libtinyobjloader-dev", "f3d", "libgl1-mesa-dri", "time", "xvfb", "xauth", "xdotool"];

pub fn answer(command: &mut Command) -> String {
    command
        .output()
        .map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned())
        .unwrap_or_default()
}

pub fn install(groups: &[&[&str]]) -> anyhow::Result<()> {
    let wanted = groups.concat();
    if !Path::new("/usr/bin/apt-get").exists() {
        if cfg!(target_os = "linux") {
            eprintln!(
                "This system has no apt. If this fails, install its equivalents of: {}",
                wanted.join(" ")
            );
        }
        return Ok(());
    }
    let is_missing = |name: &&str| {
        !answer(Command::new("dpkg-query").args(["-W", "-f=${Status}", name])).contains("ok installed")
    };
    let missing: Vec<&str> = wanted.into_iter().filter(is_missing).collect();
    if missing.is_empty() {
        return Ok(());
    }
    eprintln!("Installing {}", missing.join(" "));
    let prefix = if answer(Command::new("id").arg("-u")) == "0" { "env" } else { "sudo" };
    let apt = |args: &[&str]| {
        run(Command::new(prefix)
            .args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-oDPkg::Lock::Timeout=300"])
            .args(args))
    };
    // One dead source fails an update, and need not stop the installation.
    apt(&["update"]).unwrap_or_else(|error| eprintln!("{error}"));
    apt(&[&["install", "-y", "--no-install-recommends"], &missing[..]].concat())
        .with_context(|| format!("install these yourself: {}", missing.join(" ")))
}

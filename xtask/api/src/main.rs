//! `cargo xtask api [--bless]`: fails if a program written against the last release would no longer build.

mod compare;
mod listing;

use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};

use crate::listing::{AS_RUSTDOC, Listing};

fn main() -> Result<ExitCode> {
    if std::env::var_os(AS_RUSTDOC).is_some() {
        let mut rustdoc = Command::new("rustdoc");
        let status = rustdoc.args(std::env::args_os().skip(1)).env("RUSTC_BOOTSTRAP", "1").status()?;
        return Ok(u8::from(!status.success()).into());
    }
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (current, snapshot) = (Listing::of_workspace(&folder.join("../.."))?, folder.join("released.txt"));
    if std::env::args().any(|argument| argument == "--bless") {
        std::fs::write(snapshot, current.to_string())?;
        return Ok(ExitCode::SUCCESS);
    }
    let released = Listing::parse(&std::fs::read_to_string(snapshot)?);
    ensure!(!released.items.is_empty(), "the released API is empty");
    let breaks = compare::breaks(&released, &current);
    ensure!(
        breaks.is_empty(),
        "this breaks programs written against the last release:\n{}",
        breaks.join("\n")
    );
    println!("All {} released items are still there, of {} now.", released.items.len(), current.items.len());
    Ok(ExitCode::SUCCESS)
}

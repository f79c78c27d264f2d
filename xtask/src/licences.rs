//! The licences that go with a build: ours, and those of the crates that are compiled into it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{cargo, in_repository, printed};

/// What the files that hold licences are called. The last two are those of fonts.
const NAMES: [&str; 7] = ["licen", "unlicen", "copying", "copyright", "notice", "ofl", "ufl"];

/// A crate may keep those of C code or of fonts in a folder of their own.
const DEPTH: u32 = 2;

fn licence_files(folder: &Path, depth: u32) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if !entry.file_type()?.is_dir() {
            let is_licence = NAMES.iter().any(|start| name.starts_with(start)) && !name.ends_with(".rs");
            files.extend(is_licence.then(|| entry.path()));
        } else if depth > 0 {
            files.extend(licence_files(&entry.path(), depth - 1)?);
        }
    }
    Ok(files)
}

/// Lists the other people's crates in a package, and then gives each text once, under the crates that have it.
fn of_others(package: &str, target: &str) -> Result<String> {
    let mut tree = cargo("tree --all-features --edges normal,no-proc-macro --prefix none");
    let tree = printed(tree.args(["--package", package, "--target", target]))?;
    let used = BTreeSet::from_iter(tree.lines().map(|line| line.trim_end_matches(" (*)")));
    let metadata =
        printed(cargo("metadata --format-version 1 --all-features --filter-platform").arg(target))?;
    let metadata: Value = serde_json::from_str(&metadata)?;

    let mut notice = "This build includes these crates, under these licences.\n\n".to_owned();
    let mut holders: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for other in metadata["packages"].as_array().context("cargo lists no packages")? {
        let field = |name: &str| other[name].as_str().unwrap_or_default();
        let title = format!("{} v{}", field("name"), field("version"));
        if !used.contains(title.as_str()) {
            continue;
        }
        notice += &format!("{title}: {}\n", field("license"));
        for file in licence_files(&Path::new(field("manifest_path")).with_file_name(""), DEPTH)? {
            let text = String::from_utf8_lossy(&std::fs::read(file)?).trim().to_owned();
            holders.entry(text).or_default().push(field("name"));
        }
    }
    for (text, crates) in holders {
        notice += &format!("\n\n======== {}\n\n{text}\n", crates.join(", "));
    }
    Ok(notice)
}

/// Writes them into a folder, for a package that is built for a target.
pub fn write(folder: &Path, package: &str, target: &str) -> Result<()> {
    for name in ["LICENSE-MIT", "LICENSE-APACHE"] {
        std::fs::copy(in_repository(name), folder.join(name))?;
    }
    Ok(std::fs::write(folder.join("LICENSE-THIRD-PARTY"), of_others(package, target)?)?)
}

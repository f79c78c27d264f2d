//! Checks a folder of real files.

mod obj;
mod scenes;

use std::path::Path;

pub fn run(dir: &Path) -> anyhow::Result<()> {
    if dir.join("expected.tsv").is_file() { obj::run(dir) } else { scenes::run(dir) }
}

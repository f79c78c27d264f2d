//! The system's own files.

use std::ffi::OsString;
pub use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

/// Opens a file to read it.
pub fn open(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// Whether a path leads to a regular file.
pub fn is_file(path: &Path) -> bool {
    path.is_file()
}

/// Whether anything has a name, if only a link that leads nowhere.
pub fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// How many bytes a file has. It is 0 for a pipe, or for what is not there.
pub fn size(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}

/// The names in a folder.
pub fn names_in(folder: &Path) -> Vec<OsString> {
    let entries = std::fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name()).collect()
}

/// The absolute path of something that exists, with its links resolved.
pub fn real_path(path: &Path) -> Option<PathBuf> {
    dunce::canonicalize(Path::new(".").join(path)).ok()
}

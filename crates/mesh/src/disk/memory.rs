//! Files in memory. The root is also the current folder, and a folder exists if a file lies under it.

use std::cell::RefCell;
use std::ffi::OsString;
use std::io::{self, Cursor};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// A file that is open for reading.
pub type File = Cursor<Arc<[u8]>>;

/// Some files, each by its path from the root.
pub type Files = std::collections::BTreeMap<PathBuf, Arc<[u8]>>;

thread_local! {
    static FILES: RefCell<Files> = const { RefCell::new(Files::new()) };
}

fn from_root(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => plain.push(name),
            Component::ParentDir => _ = plain.pop(),
            Component::Prefix(_) | Component::RootDir | Component::CurDir => {}
        }
    }
    plain
}

fn bytes(path: &Path) -> Option<Arc<[u8]>> {
    FILES.with_borrow(|files| files.get(&from_root(path)).cloned())
}

/// Makes these all the files that there are, and returns those that there were.
pub fn mount(files: Files) -> Files {
    FILES.replace(files)
}

/// Adds a file, or replaces one.
pub fn store(path: &Path, bytes: Arc<[u8]>) {
    FILES.with_borrow_mut(|files| files.insert(from_root(path), bytes));
}

/// Opens a file to read it.
pub fn open(path: &Path) -> io::Result<File> {
    bytes(path).map(Cursor::new).ok_or(io::Error::other("it is not among the files that were given"))
}

/// Whether a path leads to a file.
pub fn is_file(path: &Path) -> bool {
    bytes(path).is_some()
}

/// Whether a path leads to a file or a folder.
pub fn exists(path: &Path) -> bool {
    let path = from_root(path);
    FILES.with_borrow(|files| {
        files.range(path.clone()..).next().is_some_and(|(file, _)| file.starts_with(&path))
    })
}

/// How many bytes a file has. It is 0 for what is not there.
pub fn size(path: &Path) -> u64 {
    bytes(path).map_or(0, |bytes| bytes.len() as u64)
}

/// The names in a folder. That of a folder within it comes once for each of its files.
pub fn names_in(folder: &Path) -> Vec<OsString> {
    let folder = from_root(folder);
    let name = |file: &PathBuf| Some(file.strip_prefix(&folder).ok()?.iter().next()?.to_owned());
    FILES.with_borrow(|files| files.keys().filter_map(name).collect())
}

/// The absolute path of something that exists.
pub fn real_path(path: &Path) -> Option<PathBuf> {
    let path = from_root(path);
    (path.as_os_str().is_empty() || exists(&path)).then(|| Path::new("/").join(path))
}

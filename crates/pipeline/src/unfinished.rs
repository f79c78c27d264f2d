//! Files that appear whole or not at all: each is written beside its place, and renamed into it at the end.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use crate::Problem;

static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every half-written file, and then calls `exit` while no other can be started or finished.
pub fn remove_unfinished_files(exit: impl FnOnce()) {
    let paths = unfinished();
    paths.iter().for_each(|path| drop(std::fs::remove_file(path)));
    exit();
}

/// The problem of an output that cannot be written.
pub fn write_failure(path: &Path, error: impl std::fmt::Display) -> Problem {
    Problem::new("io", format!("cannot write it: {error}")).in_file(path)
}

/// Whether two paths lead to one existing file.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Fails if the output is one of the inputs.
pub fn refuse_inputs<'a>(output: &Path, mut inputs: impl Iterator<Item = &'a Path>) -> Result<(), Problem> {
    let message = "this is one of the input's own files; choose another name, or add --force to replace it";
    if inputs.any(|input| is_same_file(input, output)) {
        Err(Problem::new("replaces-input", message).in_file(output))
    } else {
        Ok(())
    }
}

/// An output. Dropping it leaves whatever was at its path.
pub struct Unfinished {
    /// Takes its bytes.
    pub writer: Box<dyn Write + Send>,
    path: PathBuf,
    /// `None` for standard output, a pipe or a device, which are written directly.
    temporary: Option<TempPath>,
}

impl Unfinished {
    /// Starts a file, or standard output if the path is `-`.
    pub fn create(path: &Path) -> Result<Self, Problem> {
        Self::open(path).map_err(|error| write_failure(path, error))
    }

    fn open(path: &Path) -> io::Result<Self> {
        let old = path.metadata().ok();
        if path == Path::new("-") {
            return Ok(Self { writer: Box::new(io::stdout()), path: path.to_owned(), temporary: None });
        } else if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Ok(Self {
                writer: Box::new(File::create(path)?),
                path: path.to_owned(),
                temporary: None,
            });
        } else if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::other("the file is read-only"));
        }
        // A link is followed, not replaced.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let mut paths = unfinished();
        // Opened here so that it has a new file's usual permissions, and so that an error does not name it.
        let made = tempfile::Builder::new()
            .prefix(".planish-")
            .make_in(path.parent().unwrap_or(&path), |path| File::create_new(path));
        let (file, temporary) = made?.into_parts();
        old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
        paths.push(temporary.to_path_buf());
        Ok(Self { writer: Box::new(file), path, temporary: Some(temporary) })
    }

    /// Whether it will be a regular file, which can have others beside it.
    pub(crate) fn is_file(&self) -> bool {
        self.temporary.is_some()
    }

    /// Puts it in its place.
    pub fn finish(mut self) -> Result<(), Problem> {
        self.writer.flush().map_err(|error| write_failure(&self.path, error))?;
        self.writer = Box::new(io::sink());
        let Some(temporary) = self.temporary.take() else { return Ok(()) };
        let mut paths = unfinished();
        paths.retain(|path| *path != *temporary);
        temporary.persist(&self.path).map_err(|error| write_failure(&self.path, error.error))
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        self.temporary.iter().for_each(|temporary| unfinished().retain(|path| *path != **temporary));
    }
}

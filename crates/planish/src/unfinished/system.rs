//! On the system's disk, an output is written beside its place, and renamed into it at the end.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use super::write_failure;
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

enum Target {
    Stdout,
    /// Something that the process was given open. It may be a regular file, but it is not ours to replace.
    Descriptor,
    File(PathBuf),
}

/// Where a path leads through its links, even if nothing is there yet.
fn followed(given: &Path) -> io::Result<Target> {
    let mut path = std::path::absolute(given)?;
    // Linux gives up after as many.
    for _ in 0..40 {
        if given == Path::new("-")
            || ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].map(Path::new).contains(&&*path)
        {
            return Ok(Target::Stdout);
        } else if path.starts_with("/dev/fd")
            || path.starts_with("/proc") && path.parent().is_some_and(|folder| folder.ends_with("fd"))
        {
            return Ok(Target::Descriptor);
        }
        let Ok(target) = path.read_link() else { return Ok(Target::File(path)) };
        path = path.with_file_name("").join(target);
    }
    Err(io::Error::other("its links go round in a circle"))
}

/// An output. Dropping it leaves whatever was at its path.
pub struct Unfinished {
    /// Takes its bytes.
    pub writer: Box<dyn Write + Send>,
    path: PathBuf,
    /// `None` for standard output, a pipe or a device, which are written directly.
    temporary: Option<TempPath>,
    may_replace: bool,
}

impl Unfinished {
    /// Starts a file, or standard output if the path is `-`.
    pub fn create(path: &Path) -> Result<Self, Problem> {
        Self::open(path).map_err(|error| write_failure(path, error))
    }

    /// Starts a file that fails to be finished if another has taken its place by then.
    pub(crate) fn create_new(path: &Path) -> Result<Self, Problem> {
        let mut file = Self::create(path)?;
        file.may_replace = false;
        Ok(file)
    }

    fn open(path: &Path) -> io::Result<Self> {
        let old = path.metadata().ok();
        let direct = |writer| Ok(Self { writer, path: path.to_owned(), temporary: None, may_replace: true });
        let path = match followed(path)? {
            Target::Stdout => return direct(Box::new(io::stdout()) as Box<dyn Write + Send>),
            Target::File(path) if old.as_ref().is_none_or(|old| old.is_file()) => path,
            Target::File(_) => return direct(Box::new(File::create(path)?)),
            Target::Descriptor => return direct(Box::new(File::options().append(true).open(path)?)),
        };
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::other("the file is read-only"));
        }
        let mut paths = unfinished();
        // Opened here so that it has a new file's usual permissions, and so that an error does not name it.
        let made = tempfile::Builder::new()
            .prefix(".planish-")
            .make_in(path.parent().unwrap_or(&path), |path| File::create_new(path));
        let (file, temporary) = made?.into_parts();
        old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
        paths.push(temporary.to_path_buf());
        Ok(Self { writer: Box::new(file), path, temporary: Some(temporary), may_replace: true })
    }

    /// Whether it will be a regular file, which can have others beside it.
    pub(crate) fn is_file(&self) -> bool {
        self.temporary.is_some()
    }

    /// Ends the writing, and lets go of the file, since a process can have only so many open.
    pub(crate) fn close(&mut self) -> Result<(), Problem> {
        self.writer.flush().map_err(|error| write_failure(&self.path, error))?;
        self.writer = Box::new(io::sink());
        Ok(())
    }

    /// Puts it in its place.
    pub fn finish(mut self) -> Result<(), Problem> {
        self.close()?;
        let Some(temporary) = self.temporary.take() else { return Ok(()) };
        let mut paths = unfinished();
        paths.retain(|path| *path != *temporary);
        let placed = if self.may_replace {
            temporary.persist(&self.path)
        } else {
            temporary.persist_noclobber(&self.path)
        };
        placed.map_err(|error| write_failure(&self.path, error.error))
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        if let Some(temporary) = &self.temporary {
            unfinished().retain(|path| *path != **temporary);
        }
    }
}

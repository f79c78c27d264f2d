//! With no disk, an output is gathered in memory, and joins the files there at the end.

use std::path::{Path, PathBuf};

use planish_mesh::{Problem, disk};

/// An output. Dropping it leaves whatever was at its path.
pub struct Unfinished {
    /// Takes its bytes.
    pub writer: Box<Vec<u8>>,
    path: PathBuf,
}

impl Unfinished {
    /// Starts a file.
    pub fn create(path: &Path) -> Result<Self, Problem> {
        Ok(Self { writer: Box::default(), path: path.to_owned() })
    }

    /// Nothing else runs, so nothing can take its place meanwhile.
    pub(crate) fn create_new(path: &Path) -> Result<Self, Problem> {
        Self::create(path)
    }

    pub(crate) fn is_file(&self) -> bool {
        true
    }

    pub(crate) fn close(&mut self) -> Result<(), Problem> {
        self.writer.shrink_to_fit();
        Ok(())
    }

    /// Puts it in its place.
    pub fn finish(self) -> Result<(), Problem> {
        disk::store(&self.path, (*self.writer).into());
        Ok(())
    }
}

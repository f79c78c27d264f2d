//! Files that appear whole or not at all.

#[cfg(target_family = "wasm")]
mod memory;
#[cfg(not(target_family = "wasm"))]
mod system;

use std::path::Path;

use planish_mesh::{Code, Problem, disk};

#[cfg(target_family = "wasm")]
pub use self::memory::Unfinished;
#[cfg(not(target_family = "wasm"))]
pub use self::system::{Unfinished, remove_unfinished_files};

/// The problem of an output that cannot be written.
pub fn write_failure(path: &Path, error: impl Into<Box<dyn std::error::Error>>) -> Problem {
    Problem::unwritable(&*error.into()).in_file(path)
}

/// Whether two paths lead to one existing file.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    disk::real_path(a).is_some_and(|a| disk::real_path(b) == Some(a))
}

/// Fails if the output is one of the inputs.
pub fn refuse_inputs<'a>(output: &Path, mut inputs: impl Iterator<Item = &'a Path>) -> Result<(), Problem> {
    let message = "this is one of the input's own files; choose another name, or add --force to replace it";
    if disk::exists(output) && inputs.any(|input| is_same_file(input, output)) {
        Err(Problem::new(Code::ReplacesInput, message).in_file(output))
    } else {
        Ok(())
    }
}

/// Files that are written but not yet in their places. Dropping this leaves the old ones.
#[must_use]
pub struct Saved(pub(crate) Vec<Unfinished>);

impl From<Unfinished> for Saved {
    fn from(file: Unfinished) -> Self {
        Self(vec![file])
    }
}

impl Saved {
    /// Puts them in their places.
    pub fn commit(self) -> Result<(), Problem> {
        self.0.into_iter().try_for_each(Unfinished::finish)
    }
}

impl FromIterator<Self> for Saved {
    /// The files of them all, to be put in their places together.
    fn from_iter<I: IntoIterator<Item = Self>>(all: I) -> Self {
        Self(all.into_iter().flat_map(|saved| saved.0).collect())
    }
}

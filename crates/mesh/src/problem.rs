//! The one form in which every crate's errors and warnings reach a person.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::error::Error;

/// An error or a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// Its kind, by a name that never changes.
    pub code: &'static str,
    /// The file that it is about.
    pub file: Option<PathBuf>,
    /// The first line that has it.
    pub line: Option<usize>,
    /// How many times it occurs.
    pub count: usize,
    /// The cause, and what to do about it.
    pub message: String,
}

impl Problem {
    /// One that is about no file.
    pub fn new(code: &'static str, message: impl fmt::Display) -> Self {
        Self { code, file: None, line: None, count: 1, message: message.to_string() }
    }

    /// Names the file, unless one is named already.
    pub fn in_file(self, file: &Path) -> Self {
        Self { file: self.file.or(Some(file.to_owned())), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let place = self.file.as_ref().map(|file| format!("{}{line}: ", file.display())).unwrap_or_default();
        f.write_str(&printable(&(place + &self.message)))
    }
}

impl std::error::Error for Problem {}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        if let Error::OutOfMemory { .. } = error {
            Self::new("too-large", format!("{error}; try a lower level"))
        } else if let Error::TooSpread { .. } = error {
            Self::new("too-spread", error)
        } else {
            Self::new("bad-mesh", error)
        }
    }
}

/// Text with its control characters escaped, so that it is safe to print on a terminal.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

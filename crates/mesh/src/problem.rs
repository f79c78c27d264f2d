//! The one form in which every crate's errors and warnings reach a person.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::{Code, Error};

/// An error or a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// Its kind.
    pub code: Code,
    /// The file that it is about.
    pub file: Option<PathBuf>,
    /// The first line that has it.
    pub line: Option<usize>,
    /// How many times it occurs.
    pub count: usize,
    /// The cause, and what to do about it.
    pub message: String,
    /// The system's number for the failure to read or write that caused it.
    pub os_error: Option<i32>,
    /// For a file that is too large to read: the least memory that reading it needs, in bytes.
    pub bytes_needed: Option<u64>,
}

impl Problem {
    /// One that is about no file.
    pub fn new(code: Code, message: impl fmt::Display) -> Self {
        Self {
            code,
            file: None,
            line: None,
            count: 1,
            message: message.to_string(),
            os_error: None,
            bytes_needed: None,
        }
    }

    /// A failure to read a file.
    pub fn unreadable(error: std::io::Error) -> Self {
        Self { os_error: error.raw_os_error(), ..Self::new(Code::Io, format!("cannot read it: {error}")) }
    }

    /// A failure to write a file. The system's number is taken from the error, or from any that caused it.
    pub fn unwritable(error: &(dyn std::error::Error + 'static)) -> Self {
        let causes = std::iter::successors(Some(error), |error| error.source());
        let os_error =
            causes.filter_map(|error| error.downcast_ref::<std::io::Error>()?.raw_os_error()).next();
        Self { os_error, ..Self::new(Code::Io, format!("cannot write it: {error}")) }
    }

    /// Names the line, which is counted from 1.
    pub fn at_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Names the file, unless one is named already.
    pub fn in_file(self, file: &Path) -> Self {
        Self { file: self.file.or(Some(file.to_owned())), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let place = match (&self.file, self.line) {
            (Some(file), Some(line)) => format!("{}:{line}: ", file.display()),
            (Some(file), None) => format!("{}: ", file.display()),
            (None, Some(line)) => format!("line {line}: "),
            (None, None) => String::new(),
        };
        f.write_str(&printable(&(place + &self.message)))
    }
}

impl std::error::Error for Problem {}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        if let Error::OutOfMemory { .. } = error {
            Self::new(Code::TooLarge, format!("{error}; try a lower level"))
        } else if let Error::TooSpread { .. } = error {
            Self::new(Code::TooSpread, error)
        } else {
            Self::new(Code::BadMesh, error)
        }
    }
}

/// Text with its control characters escaped, so that it is safe to print on a terminal.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

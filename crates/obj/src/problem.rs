//! What can be wrong with a file.

use std::fmt;
use std::path::{Path, PathBuf};

use planish_mesh::printable;

/// The kind of a [`Problem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Code {
    /// The file cannot be opened or read.
    Io,
    /// The file is in another format.
    NotObj,
    /// The file is past the size limit, or past the memory that there is.
    TooLarge,
    /// The mesh spreads too far for 32-bit positions to keep its detail.
    TooSpread,
    /// A statement cannot be understood.
    Malformed,
    /// A face, line or point uses a vertex that does not exist.
    BadIndex,
    /// A corner uses a UV or normal that does not exist, and is left without one.
    MissingAttribute,
    /// A position is NaN or infinite.
    NonFinitePosition,
    /// A UV, normal or colour is NaN or infinite, and is read as zero.
    NonFiniteAttribute,
    /// Numbers have decimal commas.
    DecimalComma,
    /// A face has fewer than three corners, and is left out.
    ShortFace,
    /// A statement or tag is not supported, and is skipped.
    Unsupported,
    /// A tag names a vertex or face that does not exist, and is skipped.
    BadTag,
    /// An MTL file cannot be found or read.
    MissingLibrary,
    /// No MTL file defines a material that is used.
    MissingMaterial,
    /// A texture cannot be found.
    MissingTexture,
}

impl Code {
    /// A name for scripts, which never changes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Io => "io",
            Self::NotObj => "not-obj",
            Self::TooLarge => "too-large",
            Self::TooSpread => "too-spread",
            Self::Malformed => "malformed",
            Self::BadIndex => "bad-index",
            Self::MissingAttribute => "missing-attribute",
            Self::NonFinitePosition => "non-finite-position",
            Self::NonFiniteAttribute => "non-finite-attribute",
            Self::DecimalComma => "decimal-comma",
            Self::ShortFace => "short-face",
            Self::Unsupported => "unsupported",
            Self::BadTag => "bad-tag",
            Self::MissingLibrary => "missing-library",
            Self::MissingMaterial => "missing-material",
            Self::MissingTexture => "missing-texture",
        }
    }
}

/// Something wrong with a file: an error if it stops the reading, and otherwise a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// Its kind.
    pub code: Code,
    /// The OBJ or MTL file that has it, unless that came from memory.
    pub file: Option<PathBuf>,
    /// The first few lines that have it, counted from 1.
    pub lines: Vec<usize>,
    /// How many times it occurs.
    pub count: usize,
    /// The cause, with any control characters from the file escaped.
    pub message: String,
}

const LINES_KEPT: usize = 5;
/// A file of noise could otherwise have as many kinds of warning as it has lines.
const KINDS_KEPT: usize = 40;

impl Problem {
    pub(crate) fn new(code: Code, line: Option<usize>, message: impl Into<String>) -> Self {
        Self { code, file: None, lines: line.into_iter().collect(), count: 1, message: message.into() }
    }

    pub(crate) fn in_file(self, file: Option<&Path>) -> Self {
        Self { file: self.file.or(file.map(Path::to_owned)), ..self }
    }

    /// The message, and the lines if there are several.
    pub fn description(&self) -> String {
        let mut lines: Vec<String> = self.lines.iter().map(usize::to_string).collect();
        let last = match self.count.saturating_sub(lines.len()) {
            0 => lines.pop().unwrap_or_default(),
            more => format!("{more} more"),
        };
        if lines.is_empty() {
            self.message.clone()
        } else {
            format!("{} (lines {} and {last})", self.message, lines.join(", "))
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.file.as_ref().map(|file| file.to_string_lossy()), self.lines.first()) {
            (Some(file), Some(line)) => write!(f, "{}:{line}: ", printable(&file))?,
            (Some(file), None) => write!(f, "{}: ", printable(&file))?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.description())
    }
}

impl std::error::Error for Problem {}

impl From<Problem> for planish_mesh::Problem {
    fn from(problem: Problem) -> Self {
        let mut shared = Self::new(problem.code.name(), problem.description());
        (shared.file, shared.line, shared.count) =
            (problem.file, problem.lines.first().copied(), problem.count);
        shared
    }
}

/// The start of some text from a file, in quotes.
pub(crate) fn quoted(text: &str) -> String {
    let start: String = text.chars().take(120).collect();
    format!("\"{}{}\"", printable(&start), if start.len() < text.len() { "..." } else { "" })
}

/// One warning for each kind of problem.
#[derive(Debug, Default)]
pub(crate) struct Warnings(pub Vec<Problem>);

impl Warnings {
    pub(crate) fn add(&mut self, code: Code, line: usize, message: impl Into<String>) {
        self.merge(Problem::new(code, Some(line), message));
    }

    pub(crate) fn merge(&mut self, mut new: Problem) {
        const OTHERS: &str = "there are more problems of this kind";
        let is_same = |old: &Problem, new: &Problem| {
            (old.code, &old.file, &old.message) == (new.code, &new.file, &new.message)
        };
        if self.0.iter().filter(|old| old.code == new.code).count() >= KINDS_KEPT
            && !self.0.iter().any(|old| is_same(old, &new))
        {
            (new.message, new.file) = (OTHERS.to_owned(), None);
        }
        let Some(old) = self.0.iter_mut().find(|old| is_same(old, &new)) else { return self.0.push(new) };
        old.count += new.count;
        old.lines.extend(new.lines);
        old.lines.truncate(LINES_KEPT);
    }
}

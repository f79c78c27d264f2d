//! What a job has to tell: problems, notes and times.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use planish_obj::printable;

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

impl From<planish_obj::Problem> for Problem {
    fn from(problem: planish_obj::Problem) -> Self {
        let (line, message) = (problem.lines.first().copied(), problem.description());
        Self { code: problem.code.name(), file: problem.file, line, count: problem.count, message }
    }
}

impl From<planish_mesh::Error> for Problem {
    fn from(error: planish_mesh::Error) -> Self {
        match error {
            planish_mesh::Error::OutOfMemory { .. } => {
                Self::new("too-large", format!("{error}; try a lower level"))
            }
            _ => Self::new("bad-mesh", error),
        }
    }
}

impl From<planish_subdiv::Error> for Problem {
    /// Counts faces and vertices from 1, as OBJ does.
    fn from(error: planish_subdiv::Error) -> Self {
        use planish_subdiv::Error;
        match error {
            Error::NotTriangles { face, corners } => Self::new(
                "not-triangles",
                format!(
                    "Loop takes only triangles, and face {} has {corners} corners; use --scheme catmull-clark",
                    face + 1
                ),
            ),
            Error::NotFinite { vertex } => not_finite(vertex),
            Error::Mesh(error) => error.into(),
            _ => Self::new("too-large", error),
        }
    }
}

pub(crate) fn not_finite(vertex: usize) -> Problem {
    Problem::new(
        "non-finite-position",
        format!("the position of vertex {} is not finite; mend it or remove it", vertex + 1),
    )
}

impl From<planish_gpu::Error> for Problem {
    fn from(error: planish_gpu::Error) -> Self {
        Self::new("gpu", error)
    }
}

impl From<planish_subdiv_gpu::Error> for Problem {
    fn from(error: planish_subdiv_gpu::Error) -> Self {
        match error {
            planish_subdiv_gpu::Error::Subdiv(error) => error.into(),
            _ => Self::new("gpu", format!("{error}; use --backend cpu")),
        }
    }
}

/// A part of a job that is timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// From opening a file to a finished mesh.
    Read,
    /// From that mesh to all refined values and indices, with adjacency, planning and allocation.
    Subdivide,
    /// Making normals.
    Normals,
    /// Copying a mesh to the GPU.
    Upload,
    /// Drawing a picture and reading it back.
    Render,
    /// Encoding and writing a file.
    Write,
}

impl Stage {
    /// Its key in `--timings`.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// What some work had to tell.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Journal {
    /// What was wrong but did not stop it.
    pub warnings: Vec<Problem>,
    /// What a person would like to know.
    pub notes: Vec<String>,
    /// The wall-clock time of each stage that ran, in order.
    pub timings: Vec<(Stage, Duration)>,
}

impl Journal {
    pub(crate) fn time<T>(&mut self, stage: Stage, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.add_time(stage, start.elapsed());
        result
    }

    pub(crate) fn add_time(&mut self, stage: Stage, time: Duration) {
        match self.timings.iter_mut().find(|timing| timing.0 == stage) {
            Some(timing) => timing.1 += time,
            None => self.timings.push((stage, time)),
        }
    }

    /// Adds another's contents. Times add up, and nothing is said twice.
    pub fn merge(&mut self, other: &Self) {
        fn add_new<T: Clone + PartialEq>(all: &mut Vec<T>, items: &[T]) {
            for item in items {
                if !all.contains(item) {
                    all.push(item.clone());
                }
            }
        }
        add_new(&mut self.warnings, &other.warnings);
        add_new(&mut self.notes, &other.notes);
        other.timings.iter().for_each(|&(stage, time)| self.add_time(stage, time));
    }
}

/// A count with commas between its thousands.
pub fn grouped(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

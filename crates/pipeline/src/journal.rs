//! What a job has to tell: problems, notes and times.

use std::time::{Duration, Instant};

use planish_mesh::Problem;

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
    /// From a cage and some places to all their values on the limit surface.
    Sample,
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
    #[doc(hidden)]
    pub fn time<T>(&mut self, stage: Stage, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.add_time(stage, start.elapsed());
        result
    }

    #[doc(hidden)]
    pub fn add_time(&mut self, stage: Stage, time: Duration) {
        match self.timings.iter_mut().find(|timing| timing.0 == stage) {
            Some(timing) => timing.1 += time,
            None => self.timings.push((stage, time)),
        }
    }

    /// Adds a warning, unless it has been given.
    #[doc(hidden)]
    pub fn warn(&mut self, warning: Problem) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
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

//! What a job has to tell: problems, notes and times.

use std::fmt::Display;
use std::path::Path;
use std::time::{Duration, Instant};

use planish_mesh::Problem;

/// A part of a job that is timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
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
    /// From a dense mesh to its cage.
    Fit,
}

impl Stage {
    /// Its key in `--timings`.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// Measures the time since it was started. WebAssembly has no clock, so there it stands still.
pub(crate) struct Stopwatch(Option<Instant>);

impl Stopwatch {
    pub(crate) fn start() -> Self {
        Self(cfg!(not(target_family = "wasm")).then(Instant::now))
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.0.map_or(Duration::ZERO, |start| start.elapsed())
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
    /// Does some work, and counts its time toward a stage.
    pub fn time<T>(&mut self, stage: Stage, work: impl FnOnce() -> T) -> T {
        let start = Stopwatch::start();
        let result = work();
        self.add_time(stage, start.elapsed());
        result
    }

    /// Counts some time toward a stage.
    pub fn add_time(&mut self, stage: Stage, time: Duration) {
        match self.timings.iter_mut().find(|timing| timing.0 == stage) {
            Some(timing) => timing.1 += time,
            None => self.timings.push((stage, time)),
        }
    }

    /// Adds a note about a file.
    pub fn note(&mut self, file: &Path, text: impl Display) {
        self.notes.push(format!("{}: {text}", file.display()));
    }

    /// Adds a warning, unless it has been given.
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

/// Such as "1 face" or "1,000 faces".
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A number to three digits, rounded up.
pub(crate) fn rounded_up(x: f64) -> String {
    let step = 10f64.powf(x.log10().floor() - 2.0);
    let rounded: f64 = format!("{:.2e}", (x / step - 1e-6).ceil() * step).parse().unwrap_or(x);
    match rounded {
        _ if !rounded.is_finite() => x.to_string(),
        1e-5..1e9 => rounded.to_string(),
        _ => format!("{rounded:e}"),
    }
}

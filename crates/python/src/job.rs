//! Runs work without the GIL, and turns what it has to tell into Python's exceptions, warnings and log.

use std::panic::{AssertUnwindSafe, catch_unwind};

use planish_pipeline::{Journal, Problem};
use pyo3::exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pub fn raised(problem: Problem) -> PyErr {
    let text = problem.to_string();
    // With its number, Python picks the subclass: `FileNotFoundError`, say.
    let number =
        text.rsplit_once("(os error ").and_then(|end| end.1.trim_end_matches(')').parse::<i32>().ok());
    match (problem.code, number) {
        ("io", Some(number)) if cfg!(unix) => PyOSError::new_err((number, text)),
        ("io" | "gpu", _) => PyOSError::new_err(text),
        ("too-large", _) => PyMemoryError::new_err(text),
        ("internal", _) => PyRuntimeError::new_err(text),
        _ => PyValueError::new_err(text),
    }
}

pub fn run<T: Send>(py: Python, work: impl FnOnce(&mut Journal) -> Result<T, Problem> + Send) -> PyResult<T> {
    let mut journal = Journal::default();
    let result = py.detach(|| catch_unwind(AssertUnwindSafe(|| work(&mut journal))));
    let value = result
        .unwrap_or_else(|_| Err(Problem::new("internal", "this is a fault in Planish")))
        .map_err(raised)?;
    if !(journal.warnings.is_empty() && journal.notes.is_empty()) {
        let warnings =
            Vec::from_iter(journal.warnings.iter().map(|warning| (warning.to_string(), warning.code)));
        py.import("planish._messages")?.call_method1("report", (warnings, journal.notes))?;
    }
    Ok(value)
}

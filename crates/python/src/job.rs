//! Runs work without the GIL, and turns what it has to tell into Python's exceptions, warnings and log.

use std::panic::{AssertUnwindSafe, catch_unwind};

use planish::{Journal, Problem};
use planish_mesh::Code;
use pyo3::exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pub fn raised(problem: Problem) -> PyErr {
    let text = problem.to_string();
    #[allow(clippy::wildcard_enum_match_arm, reason = "all the rest are faults of what was given")]
    match problem.code {
        // With its number, Python picks the subclass: `FileNotFoundError`, say.
        Code::Io
            if cfg!(unix)
                && let Some(number) = problem.os_error =>
        {
            PyOSError::new_err((number, text))
        }
        Code::Io | Code::Gpu => PyOSError::new_err(text),
        Code::TooLarge => PyMemoryError::new_err(text),
        Code::Internal => PyRuntimeError::new_err(text),
        _ => PyValueError::new_err(text),
    }
}

pub fn run<T: Send>(py: Python, work: impl FnOnce(&mut Journal) -> Result<T, Problem> + Send) -> PyResult<T> {
    let mut journal = Journal::default();
    let result = py.detach(|| catch_unwind(AssertUnwindSafe(|| work(&mut journal))));
    let value = result
        .unwrap_or_else(|_| Err(Problem::new(Code::Internal, "this is a fault in Planish")))
        .map_err(raised)?;
    if !(journal.warnings.is_empty() && journal.notes.is_empty()) {
        let warnings =
            Vec::from_iter(journal.warnings.iter().map(|warning| (warning.to_string(), warning.code.name())));
        py.import("planish._messages")?.call_method1("report", (warnings, journal.notes))?;
    }
    Ok(value)
}

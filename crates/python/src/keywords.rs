//! Reads keyword arguments as the flags of the same names, so that both have one list of values and defaults.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Arg, ArgAction, Args, FromArgMatches};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// The first paragraph of clap's message.
pub fn misused(error: clap::Error) -> PyErr {
    let text = error.to_string();
    let words =
        text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default().split_whitespace();
    PyValueError::new_err(Vec::from_iter(words).join(" "))
}

/// A string or a path as it is, a sequence as its items, and anything else as it prints.
fn words(value: &Bound<PyAny>) -> PyResult<Vec<OsString>> {
    let word = |value: &Bound<PyAny>| {
        value.extract::<PathBuf>().map(Into::into).or_else(|_| value.str()?.extract::<OsString>())
    };
    match value.try_iter().ok().filter(|_| value.extract::<PathBuf>().is_err()) {
        Some(items) => items.map(|item| word(&item?)).collect(),
        None => Ok(vec![word(value)?]),
    }
}

pub fn parse<T: Args + FromArgMatches>(keywords: &Bound<PyDict>) -> PyResult<T> {
    let (command, mut line) =
        (T::augment_args(clap::Command::new("planish").no_binary_name(true)), Vec::new());
    let keyword = |arg: &Arg| arg.get_long().unwrap_or_default().replace('-', "_");
    for (key, value) in keywords {
        let key: String = key.extract()?;
        let Some(arg) = command.get_arguments().find(|arg| keyword(arg) == key) else {
            let known = Vec::from_iter(command.get_arguments().map(keyword)).join(", ");
            return Err(PyTypeError::new_err(format!(
                "there is no keyword '{key}' here; there are: {known}"
            )));
        };
        let flag = format!("--{}", key.replace('_', "-"));
        let given = |word: OsString| OsString::from_iter([format!("{flag}=").into(), word]);
        if value.is_none() {
            continue;
        } else if !arg.get_action().takes_values() {
            line.extend(value.is_truthy()?.then(|| flag.clone().into()));
        } else if matches!(arg.get_action(), ArgAction::Append) {
            line.extend(words(&value)?.into_iter().map(given));
        } else {
            line.push(given(words(&value)?.join(",".as_ref())));
        }
    }
    command.try_get_matches_from(line).and_then(|matches| T::from_arg_matches(&matches)).map_err(misused)
}

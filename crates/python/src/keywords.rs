//! Hands keyword arguments to the front door's options.

use std::path::PathBuf;

use bstr::{BString, ByteVec};
use planish::options::Keyword;
use planish::{Options, Reading};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::de::DeserializeOwned;

use crate::job::raised;

/// A path as the system spells it, and anything else as it prints.
fn text(object: &Bound<PyAny>) -> BString {
    let path = object.extract::<PathBuf>().ok().and_then(|path| Vec::from_path_buf(path).ok());
    path.map_or_else(|| object.to_string().into(), Into::into)
}

/// The items of a sequence. A string, a path or a number is its own one item.
fn items(object: &Bound<PyAny>) -> PyResult<Vec<BString>> {
    match object.try_iter() {
        Ok(items) if object.extract::<PathBuf>().is_err() => items.map(|item| Ok(text(&item?))).collect(),
        _ => Ok(vec![text(object)]),
    }
}

/// The keywords of one call, with Python's exceptions.
pub struct Keywords {
    names: Vec<String>,
    values: planish::options::Keywords,
}

impl Keywords {
    /// `None` is as good as no keyword.
    pub fn new(given: &Bound<PyDict>) -> PyResult<Self> {
        let mut values = Vec::new();
        for (name, object) in given.iter().filter(|(_, object)| !object.is_none()) {
            values.push(Keyword {
                name: name.to_string(),
                spelling: format!("{name}={object:?}"),
                items: items(&object)?,
                truth: object.is_truthy().ok(),
            });
        }
        Ok(Self { names: given.keys().extract()?, values: planish::options::Keywords::new(values) })
    }

    pub fn group<T: DeserializeOwned>(&mut self) -> PyResult<T> {
        self.values.group().map_err(raised)
    }

    pub fn smoothing(&mut self) -> PyResult<Options> {
        self.values.smoothing().map_err(raised)
    }

    pub fn limits(&mut self, only: &'static [&'static str]) -> PyResult<Reading> {
        self.values.limits(only).map_err(raised)
    }

    /// Fails if a keyword was given that nothing has taken.
    pub fn finish(self) -> PyResult<()> {
        let known = self.values.known();
        let Some(name) = self.names.iter().find(|name| !known.contains(&name.as_str())) else {
            return Ok(());
        };
        Err(PyTypeError::new_err(format!(
            "there is no keyword '{name}' here; there are: {}",
            known.join(", ")
        )))
    }
}

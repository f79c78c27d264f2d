//! Fills in the front door's options from keyword arguments, through serde.

use std::fmt::Display;
use std::path::PathBuf;

use bstr::ByteVec;
use planish::Reading;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Error as _, IntoDeserializer, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};

/// The keywords of one call. Each group of options takes its own, and any that are left over are an error.
pub struct Keywords<'py> {
    given: Bound<'py, PyDict>,
    known: Vec<&'static str>,
}

impl<'py> Keywords<'py> {
    pub fn new(given: &Bound<'py, PyDict>) -> Self {
        Self { given: given.clone(), known: Vec::new() }
    }

    /// A group of options. Each of its fields is a keyword.
    pub fn group<T: DeserializeOwned>(&mut self) -> PyResult<T> {
        T::deserialize(Group { keywords: self, only: None }).map_err(misused)
    }

    /// Some of the options of reading. The others have done their work by the time that there is a mesh.
    pub fn limits(&mut self, only: &'static [&'static str]) -> PyResult<Reading> {
        serde::Deserialize::deserialize(Group { keywords: self, only: Some(only) }).map_err(misused)
    }

    /// An option that is in no group.
    pub fn single<T: DeserializeOwned>(&mut self, name: &'static str) -> PyResult<Option<T>> {
        self.value(name).map(T::deserialize).transpose().map_err(misused)
    }

    /// Fails if a keyword was given that nothing has taken.
    pub fn finish(self) -> PyResult<()> {
        for key in self.given.keys() {
            let key: String = key.extract()?;
            if !self.known.contains(&&*key) {
                let known = self.known.join(", ");
                return Err(PyTypeError::new_err(format!(
                    "there is no keyword '{key}' here; there are: {known}"
                )));
            }
        }
        Ok(())
    }

    /// Python's `None` is as good as no keyword.
    fn value(&mut self, name: &'static str) -> Option<Value<'py>> {
        self.known.push(name);
        let object = self.given.get_item(name).ok()?.filter(|object| !object.is_none())?;
        Some(Value { name, object })
    }
}

fn misused(error: Error) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// Gives a struct those of the keywords that are its fields.
struct Group<'a, 'py> {
    keywords: &'a mut Keywords<'py>,
    only: Option<&'static [&'static str]>,
}

impl<'de> Deserializer<'de> for Group<'_, '_> {
    type Error = Error;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let given =
            self.only.unwrap_or(fields).iter().filter_map(|&name| Some((name, self.keywords.value(name)?)));
        visitor.visit_map(MapDeserializer::new(Vec::from_iter(given).into_iter()))
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("a group of options must be a struct"))
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct newtype_struct
        seq tuple tuple_struct map enum identifier ignored_any
    }
}

/// A keyword's value, as whatever type its option has. A number may be any that prints as one, such as NumPy's.
struct Value<'py> {
    name: &'static str,
    object: Bound<'py, PyAny>,
}

impl Value<'_> {
    fn invalid(&self, cause: impl Display) -> Error {
        Error::custom(format!("{}={:?} is not valid: {cause}", self.name, self.object))
    }

    /// The items of a sequence. A string, a path or a number is its own one item.
    fn items(&self) -> Result<Vec<Self>, Error> {
        let is_text = self.object.extract::<PathBuf>().is_ok();
        let objects = match self.object.try_iter() {
            Ok(items) if !is_text => items.collect::<PyResult<_>>().map_err(|error| self.invalid(error))?,
            _ => vec![self.object.clone()],
        };
        Ok(objects.into_iter().map(|object| Self { name: self.name, object }).collect())
    }

    /// Its items as they print, with a comma and a space between them, which no one number has.
    fn text(&self) -> Result<String, Error> {
        Ok(Vec::from_iter(self.items()?.iter().map(|item| item.object.to_string())).join(", "))
    }

    fn number<T: std::str::FromStr>(&self, what: &str) -> Result<T, Error> {
        self.text()?.parse().map_err(|_| self.invalid(format!("give {what}")))
    }
}

impl IntoDeserializer<'_, Error> for Value<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Value<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_string(self.text()?)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(self.object.is_truthy().map_err(|error| self.invalid(error))?)
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_u32(self.number("a whole number, 0 or more")?)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_u64(self.number("a whole number, 0 or more")?)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f32(self.number("a number")?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f64(self.number("a number")?)
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let bytes = self.object.extract::<PathBuf>().ok().and_then(|path| Vec::from_path_buf(path).ok());
        visitor.visit_byte_buf(bytes.ok_or_else(|| self.invalid("give a path"))?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(SeqDeserializer::new(self.items()?.into_iter()))
    }

    forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 char str string bytes unit unit_struct newtype_struct tuple tuple_struct map struct enum
        identifier ignored_any
    }
}

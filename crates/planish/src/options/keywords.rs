//! Fills in options from named values, as Python and JavaScript give them, through serde.

use std::fmt::Display;

use bstr::BString;
use planish_mesh::Problem;
use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Error as _, IntoDeserializer, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};

use super::values::misuse;
use super::{Options, Reading};

/// The value of an option, before its type is known.
#[derive(Clone, Debug, Default)]
pub struct Keyword {
    /// The option's field.
    pub name: String,
    /// The name and the value as the caller wrote them, for messages.
    pub spelling: String,
    /// The items of a list as text. Anything else is its own one item.
    pub items: Vec<BString>,
    /// What it is as a switch, if it can be one.
    pub truth: Option<bool>,
}

/// The keywords of one call. Each group of options takes its own.
#[derive(Debug, Default)]
pub struct Keywords {
    given: Vec<Keyword>,
    known: Vec<&'static str>,
}

impl Keywords {
    /// None of them is taken yet.
    pub fn new(given: Vec<Keyword>) -> Self {
        Self { given, known: Vec::new() }
    }

    /// A group of options. Each of its fields is a keyword.
    pub fn group<T: DeserializeOwned>(&mut self) -> Result<T, Problem> {
        T::deserialize(Group { keywords: self, only: None }).map_err(misuse)
    }

    /// All the options of smoothing, but not those of writing.
    pub fn smoothing(&mut self) -> Result<Options, Problem> {
        Ok(Options {
            fineness: self.group()?,
            max_edge: self.single("max_edge")?,
            refining: self.group()?,
            rules: self.group()?,
            normals: self.group()?,
            ..Options::default()
        })
    }

    /// Some of the options of reading. The others have done their work by the time that there is a mesh.
    pub fn limits(&mut self, only: &'static [&'static str]) -> Result<Reading, Problem> {
        serde::Deserialize::deserialize(Group { keywords: self, only: Some(only) }).map_err(misuse)
    }

    /// An option that is in no group.
    pub fn single<T: DeserializeOwned>(&mut self, name: &'static str) -> Result<Option<T>, Problem> {
        self.value(name).map(T::deserialize).transpose().map_err(misuse)
    }

    /// The names that have been asked for so far. A keyword of any other name is a mistake.
    pub fn known(&self) -> &[&'static str] {
        &self.known
    }

    fn value(&mut self, name: &'static str) -> Option<Value> {
        self.known.push(name);
        self.given.iter().find(|keyword| keyword.name == name).cloned().map(Value)
    }
}

/// Gives a struct those of the keywords that are its fields.
struct Group<'a> {
    keywords: &'a mut Keywords,
    only: Option<&'static [&'static str]>,
}

impl<'de> Deserializer<'de> for Group<'_> {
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
struct Value(Keyword);

impl Value {
    fn invalid(&self, cause: impl Display) -> Error {
        Error::custom(format!("{} is not valid: {cause}", self.0.spelling))
    }

    /// Its items with a comma and a space between them, which no one number has.
    fn text(&self) -> String {
        String::from_utf8_lossy(&bstr::join(", ", &self.0.items)).into_owned()
    }

    fn number<T: std::str::FromStr>(&self, what: &str) -> Result<T, Error> {
        self.text().parse().map_err(|_| self.invalid(format!("give {what}")))
    }
}

impl IntoDeserializer<'_, Error> for Value {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Value {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_string(self.text())
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(self.0.truth.ok_or_else(|| self.invalid("give true or false"))?)
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_u32(self.number("a whole number, 0 or more")?)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_u64(self.number("a whole number, 0 or more")?)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f32(self.number::<f64>("a number")? as f32)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f64(self.number("a number")?)
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match &self.0.items[..] {
            [path] => visitor.visit_bytes(path),
            _ => Err(self.invalid("give a path")),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        let items = std::mem::take(&mut self.0.items).into_iter();
        visitor.visit_seq(SeqDeserializer::new(
            items.map(|item| Self(Keyword { items: vec![item], ..self.0.clone() })),
        ))
    }

    forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 char str string bytes unit unit_struct newtype_struct tuple tuple_struct map struct enum
        identifier ignored_any
    }
}

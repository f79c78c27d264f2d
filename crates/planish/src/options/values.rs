//! The values of options as people type them, and the checks of their ranges.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use bstr::{BString, ByteVec};
use planish_mesh::{Choice, Code, Problem};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// The problem of options that are out of range, or do not go together.
pub fn misuse(message: impl Display) -> Problem {
    Problem::new(Code::Misuse, message)
}

/// Fails if a flag has a value outside a range. One that ends at `f32::MAX` has no upper end.
pub fn check_range(flag: &str, value: Option<f32>, range: RangeInclusive<f32>) -> Result<(), Problem> {
    let Some(value) = value.filter(|value| !range.contains(value)) else { return Ok(()) };
    let (low, high) = range.into_inner();
    let allowed = if high == f32::MAX { format!("{low} or more") } else { format!("from {low} to {high}") };
    Err(misuse(format!("--{flag} is {value}, and must be {allowed}")))
}

/// Fails if a flag has a value that is not finite and above zero.
pub fn check_positive(flag: &str, value: Option<f64>) -> Result<(), Problem> {
    match value {
        Some(value) if !(value.is_finite() && value > 0.0) => {
            Err(misuse(format!("--{flag} is {value}, and must be above 0")))
        }
        _ => Ok(()),
    }
}

/// Reads a whole number above zero, with or without commas or underscores between its thousands.
pub fn count(text: &str) -> Result<usize, &'static str> {
    let is_grouped = text.split([',', '_']).skip(1).all(|group| group.len() == 3);
    let count = text.trim().replace([',', '_'], "").parse().ok();
    count.filter(|&count| count > 0 && is_grouped).ok_or("give a whole number above 0")
}

/// Reads a number of bytes, such as `500MB`.
pub fn size(text: &str) -> Result<u64, &'static str> {
    text.parse().map(|size: bytesize::ByteSize| size.0).map_err(|_| "give a size such as 500MB or 8GiB")
}

/// Reads the name of a choice for clap, whose help and completions then list them all.
#[cfg(feature = "clap")]
pub fn choices<T: Choice>() -> impl clap::builder::TypedValueParser<Value = T> {
    use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
    let values = T::ALL.iter().map(|value| PossibleValue::new(value.name()).aliases(value.spellings()));
    PossibleValuesParser::new(values).try_map(|name| T::named(&name).ok_or("there is no such value"))
}

/// Reads a value for serde from the text that the command line would take.
pub fn parsed<'de, D: Deserializer<'de>, T, E: Display>(
    from: D,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Result<T, D::Error> {
    let text = String::deserialize(from)?;
    parse(&text).map_err(|advice| D::Error::custom(format!("'{text}' is not valid: {advice}")))
}

/// Reads the name of a choice for serde.
pub fn choice<'de, D: Deserializer<'de>, T: Choice>(from: D) -> Result<T, D::Error> {
    let names: Vec<&str> = T::ALL.iter().map(|value| value.name()).collect();
    parsed(from, |name| T::named(name).ok_or_else(|| format!("give one of {}", names.join(", "))))
}

/// Like [`choice`], for an option that may be left out.
pub fn some_choice<'de, D: Deserializer<'de>, T: Choice>(from: D) -> Result<Option<T>, D::Error> {
    choice(from).map(Some)
}

fn path<E: Error>(bytes: BString) -> Result<PathBuf, E> {
    Vec::from(bytes).into_path_buf().map_err(E::custom)
}

/// Reads a path for serde, whose own way takes only UTF-8.
pub fn some_path<'de, D: Deserializer<'de>>(from: D) -> Result<Option<PathBuf>, D::Error> {
    path(BString::deserialize(from)?).map(Some)
}

/// Like [`some_path`], for an option that may be given several times.
pub fn paths<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<PathBuf>, D::Error> {
    Vec::deserialize(from)?.into_iter().map(path).collect()
}

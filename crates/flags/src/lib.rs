//! Each option's name, values and default, once: as a flag of the command line, which is also a keyword in Python.
//!
//! It is no part of the stable API.
#![doc(hidden)]
#![allow(
    missing_docs,
    reason = "a field's comment is its help, and the rest only turns fields into settings"
)]

mod display;
mod model;
mod output;
pub mod values;

pub use display::DisplayFlags;
pub use model::{AccessFlag, MemoryFlag, NormalFlags, ReadingFlags, RuleFlags, SubdivisionFlags};
pub use output::{FinenessFlags, OutputFlags, PictureFlags, PictureFormat};

/// The error of flags that do not go together, in the form that clap gives one that is wrong by itself.
pub fn misuse(message: &str) -> clap::Error {
    let message = format!("{message}\n\nFor more information, try '--help'.\n");
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, message)
}

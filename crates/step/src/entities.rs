//! The syntax of ISO 10303-21: numbered entities, their reals and their strings.

use std::fmt::{self, Display};
use std::io::{self, BufWriter, Write};

use glam::DVec3;

/// An entity's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Id(u64);

impl Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

/// A real, which must have a point.
pub(crate) struct Real(pub f64);

impl Display for Real {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // Adding zero turns a negative zero into a plain one.
        write!(f, "{}{}", self.0 + 0.0, if self.0.fract() == 0.0 { "." } else { "" })
    }
}

pub(crate) fn triple(vector: DVec3) -> impl Display {
    fmt::from_fn(move |f| write!(f, "({},{},{})", Real(vector.x), Real(vector.y), Real(vector.z)))
}

pub(crate) fn flag(is_true: bool) -> &'static str {
    if is_true { ".T." } else { ".F." }
}

/// Some items, in brackets.
pub(crate) fn list<T: Display>(items: impl IntoIterator<Item = T> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_str("(")?;
        for (number, item) in items.clone().into_iter().enumerate() {
            write!(f, "{}{item}", if number == 0 { "" } else { "," })?;
        }
        f.write_str(")")
    })
}

/// A string in quotes. All but printable ASCII is written by its code.
pub(crate) struct Text<'a>(pub &'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("'")?;
        for letter in self.0.chars() {
            match letter {
                '\'' | '\\' => write!(f, "{letter}{letter}")?,
                ' '..='~' => write!(f, "{letter}")?,
                '\0'..='\u{ffff}' => write!(f, "\\X2\\{:04X}\\X0\\", u32::from(letter))?,
                _ => write!(f, "\\X4\\{:08X}\\X0\\", u32::from(letter))?,
            }
        }
        f.write_str("'")
    }
}

/// A file's entities.
pub(crate) struct Entities<'a> {
    out: BufWriter<&'a mut dyn Write>,
    count: u64,
}

impl<'a> Entities<'a> {
    pub(crate) fn start(out: &'a mut dyn Write, name: &str) -> io::Result<Self> {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        writeln!(out, "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION(('A subdivision surface'),'2;1');")?;
        writeln!(out, "FILE_NAME({},'',(''),(''),'Planish','Planish','');", Text(name))?;
        writeln!(out, "FILE_SCHEMA(('AUTOMOTIVE_DESIGN {{ 1 0 10303 214 1 1 1 1 }}'));\nENDSEC;\nDATA;")?;
        Ok(Self { out, count: 0 })
    }

    pub(crate) fn add(&mut self, entity: fmt::Arguments) -> io::Result<Id> {
        self.count += 1;
        writeln!(self.out, "#{}={entity};", self.count)?;
        Ok(Id(self.count))
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        writeln!(self.out, "ENDSEC;\nEND-ISO-10303-21;")?;
        self.out.flush()
    }
}

/// Writes an entity as `format!` would, and gives its number. An error returns from the caller.
macro_rules! entity {
    ($entities:expr, $($text:tt)*) => { $entities.add(format_args!($($text)*))? };
}
pub(crate) use entity;

//! The syntax of ISO 10303-21: numbered entities, their reals and their strings.

use std::fmt::{self, Display, Write as _};
use std::io::{self, BufWriter, Write};

use glam::DVec3;

/// An entity's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Id(u64);

impl Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("#")?;
        f.write_str(itoa::Buffer::new().format(self.0))
    }
}

/// A real, which must have a point.
pub(crate) struct Real(pub f64);

impl Display for Real {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut buffer = zmij::Buffer::new();
        // Adding zero turns a negative zero into a plain one.
        let text = buffer.format(self.0 + 0.0);
        match text.split_once('e') {
            Some((digits, power)) if digits.contains('.') => write!(f, "{digits}E{power}"),
            Some((digit, power)) => write!(f, "{digit}.E{power}"),
            None if text.ends_with(".0") => f.write_str(&text[..text.len() - 1]),
            None => f.write_str(text),
        }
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
            if number > 0 {
                f.write_str(",")?;
            }
            item.fmt(f)?;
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
    /// Each is put together here, which is faster than passing its many pieces on.
    line: String,
    count: u64,
}

impl<'a> Entities<'a> {
    pub(crate) fn start(out: &'a mut dyn Write, name: &str) -> io::Result<Self> {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        writeln!(out, "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION(('A subdivision surface'),'2;1');")?;
        writeln!(out, "FILE_NAME({},'',(''),(''),'Planish','Planish','');", Text(name))?;
        writeln!(out, "FILE_SCHEMA(('AUTOMOTIVE_DESIGN {{ 1 0 10303 214 1 1 1 1 }}'));\nENDSEC;\nDATA;")?;
        Ok(Self { out, line: String::new(), count: 0 })
    }

    pub(crate) fn add(&mut self, entity: fmt::Arguments) -> io::Result<Id> {
        self.count += 1;
        self.line.clear();
        writeln!(self.line, "{}={entity};", Id(self.count)).map_err(io::Error::other)?;
        self.out.write_all(self.line.as_bytes())?;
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

//! PLY's header, and its elements as columns of numbers.

use planish_mesh::Problem;

use crate::context::{Context, malformed};
use crate::text::{at_line, lines, number, words};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Float(usize),
}

impl Scalar {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "char" | "int8" => Self::Signed(1),
            "uchar" | "uint8" => Self::Unsigned(1),
            "short" | "int16" => Self::Signed(2),
            "ushort" | "uint16" => Self::Unsigned(2),
            "int" | "int32" => Self::Signed(4),
            "uint" | "uint32" => Self::Unsigned(4),
            "int64" => Self::Signed(8),
            "uint64" => Self::Unsigned(8),
            "float" | "float32" => Self::Float(4),
            "double" | "float64" => Self::Float(8),
            _ => return None,
        })
    }

    #[inline]
    fn take(self, bytes: &mut &[u8], is_big_endian: bool) -> Option<f64> {
        let (Self::Signed(size) | Self::Unsigned(size) | Self::Float(size)) = self;
        let taken = bytes.split_off(..size)?;
        let shift = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits =
            if is_big_endian { taken.iter().fold(0, shift) } else { taken.iter().rev().fold(0, shift) };
        Some(match self {
            Self::Signed(_) => ((bits << (64 - 8 * size)) as i64 >> (64 - 8 * size)) as f64,
            Self::Unsigned(_) => bits as f64,
            Self::Float(4) => f32::from_bits(bits as u32).into(),
            Self::Float(_) => f64::from_bits(bits),
        })
    }
}

pub(super) struct Column {
    /// In lower case.
    pub name: String,
    /// As the file has it.
    pub spelled: String,
    pub kind: Scalar,
    /// The kind of its lengths, if it is a list.
    pub list: Option<Scalar>,
    pub lengths: Vec<u32>,
    pub values: Vec<f64>,
}

pub(super) struct Table {
    pub name: String,
    pub rows: usize,
    pub columns: Vec<Column>,
}

impl Table {
    pub(super) fn list(&self, names: &[&str]) -> Option<&Column> {
        self.columns.iter().find(|column| column.list.is_some() && names.contains(&column.name.as_str()))
    }

    /// The first set of names that it has plain columns for.
    pub(super) fn columns<const N: usize>(&self, names: &[[&str; N]]) -> Option<[&Column; N]> {
        let find =
            |name: &&str| self.columns.iter().find(|column| column.list.is_none() && column.name == *name);
        names.iter().find_map(|names| names.iter().map(find).collect::<Option<Vec<_>>>()?.try_into().ok())
    }
}

#[derive(Default)]
pub(super) struct Ply {
    pub tables: Vec<Table>,
    pub textures: Vec<String>,
    /// `None` for text.
    is_big_endian: Option<bool>,
}

impl Ply {
    pub(super) fn parse(bytes: &[u8], context: &mut Context) -> Result<Self, Problem> {
        let decoded = encoding_rs::Encoding::for_bom(bytes)
            .filter(|bom| bom.0 != encoding_rs::UTF_8)
            .map(|bom| bom.0.decode(bytes).0);
        let bytes = decoded.as_ref().map_or(bytes, |text| text.as_bytes());
        let is_end = |at: &usize| {
            bytes[*at..].get(..10).is_some_and(|word| word.eq_ignore_ascii_case(b"end_header"))
                && bytes[..*at]
                    .iter()
                    .rfind(|byte| !b" \t".contains(byte))
                    .is_some_and(|byte| b"\r\n".contains(byte))
        };
        let end = (0..bytes.len())
            .find(is_end)
            .ok_or_else(|| malformed("this PLY file is cut off, or is not PLY: it has no end_header"))?;
        let header = encoding_rs::UTF_8.decode(&bytes[..end]).0;
        let mut ply = Self::default();
        lines(&header, 1).try_for_each(|(line, text)| {
            ply.add(text).ok_or_else(|| at_line(line, "this line of the PLY header cannot be understood"))
        })?;
        let mut body = &bytes[end + 10..];
        context.spend(3 * body.len() as u64)?;
        if let Some(is_big_endian) = ply.is_big_endian {
            // The data may begin with any byte, so its line end is taken to be like the one before.
            body = &body[body.iter().take_while(|byte| b" \t".contains(byte)).count()..];
            body = body
                .strip_prefix(b"\r\n")
                .filter(|_| !header.trim_end_matches([' ', '\t']).ends_with('\r'))
                .unwrap_or(body.get(1..).unwrap_or_default());
            ply.fill(|kind| Ok(kind.take(&mut body, is_big_endian)))?;
        } else {
            let text = String::from_utf8_lossy(body);
            let body_lines = lines(&text, lines(&header, 1).count());
            let mut all = body_lines.flat_map(|(line, text)| {
                words(text).take_while(|word| !word.starts_with('#')).map(move |word| (line, word))
            });
            ply.fill(|_| all.next().map(|(line, word)| number(word, line, context)).transpose())?;
            if let Some((line, _)) = all.next() {
                return Err(at_line(line, "this PLY file has more numbers than its header counts"));
            }
        }
        Ok(ply)
    }

    fn add(&mut self, line: &str) -> Option<()> {
        let lower = line.to_ascii_lowercase();
        let mut column = |list: Option<Scalar>, kind, name: &[&str]| {
            let column = Column {
                name: name.join(" "),
                kind: Scalar::named(kind)?,
                spelled: Vec::from_iter(words(line).skip(if list.is_some() { 4 } else { 2 })).join(" "),
                list,
                lengths: Vec::new(),
                values: Vec::new(),
            };
            self.tables.last_mut().map(|table| table.columns.push(column))
        };
        match Vec::from_iter(words(&lower))[..] {
            ["property", "list", length, kind, ref name @ ..] => {
                column(Some(Scalar::named(length)?), kind, name)?
            }
            ["property", kind, ref name @ ..] => column(None, kind, name)?,
            ["element", name, rows] => self.tables.push(Table {
                name: name.to_owned(),
                rows: rows.parse().ok()?,
                columns: Vec::new(),
            }),
            ["format", "ascii", ..] => {}
            ["format", "binary_little_endian", ..] => self.is_big_endian = Some(false),
            ["format", "binary_big_endian", ..] => self.is_big_endian = Some(true),
            ["comment", "texturefile", _, ..] => {
                self.textures.push(line[lower.find("texturefile")? + 11..].trim().to_owned())
            }
            ["format" | "element" | "property", ..] => return None,
            _ => {}
        }
        Some(())
    }

    fn fill(&mut self, mut next: impl FnMut(Scalar) -> Result<Option<f64>, Problem>) -> Result<(), Problem> {
        for Table { name, rows, columns } in self.tables.iter_mut().filter(|table| !table.columns.is_empty())
        {
            for row in 0..*rows {
                let mut next = |kind| {
                    next(kind)?.ok_or_else(|| {
                        malformed(format!("this PLY file is cut off at {name} {} of {rows}", row + 1))
                    })
                };
                for column in columns.iter_mut() {
                    let length = column.list.map(&mut next).transpose()?.map(|length| length as u32);
                    column.lengths.extend(length);
                    for _ in 0..length.unwrap_or(1) {
                        column.values.push(next(column.kind)?);
                    }
                }
            }
        }
        Ok(())
    }
}

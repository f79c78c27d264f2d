//! The cells and numbers in a run of records.

use csv::{ReaderBuilder, StringRecord};

use super::{Column, Row};

pub(super) fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// A record's cells. Spaces come in runs, so between those there are no empty ones.
pub(super) fn cells(record: &StringRecord, delimiter: u8) -> impl Iterator<Item = &str> {
    record.iter().map(str::trim).filter(move |cell| delimiter != b' ' || !matches!(*cell, "" | "#"))
}

/// `X`, `# x`, `//X` and `x (mm)` all name the column `x`.
pub(super) fn names(cell: &str, name: &str) -> bool {
    let cell = cell.trim_start_matches(['#', '/', ' ', '"']);
    cell.split([' ', '(', '[', '"']).next().is_some_and(|word| word.eq_ignore_ascii_case(name))
}

pub(super) fn number(cell: &str, delimiter: u8, is_count: bool) -> Result<f64, &'static str> {
    let cell = cell.trim_matches(['"', ' ']);
    // Such as 1,234, where the mark may group thousands.
    let may_group = |mark: char| {
        cell.split_once(mark).is_some_and(|(integer, rest)| {
            rest.len() == 3 && (1..=999).contains(&integer.parse::<i32>().map_or(0, i32::abs))
        })
    };
    if is_count && may_group('.') || may_group(',') && (is_count || delimiter != b';') {
        return Err(
            "may have a decimal mark or a thousands separator; write it with neither, or with a point",
        );
    }
    let value: f64 = fast_float2::parse(cell)
        .or_else(|_| fast_float2::parse(cell.replace(',', ".").replace('\u{2212}', "-")))
        .map_err(|_| "is not a number")?;
    match value {
        _ if !(value as f32).is_finite() => Err("is not finite"),
        _ if is_count && (value as u32 as f64) != value => Err("is not a whole number from 0"),
        _ => Ok(value),
    }
}

/// Whether a record that should have so many cells is a comment. One that starts with `#` may also be a row: its first
/// cell may be an id such as `#2`, or a spreadsheet's `#N/A`. Dropping that would put all later results out of line.
pub(super) fn is_comment(record: &StringRecord, delimiter: u8, width: usize) -> bool {
    let Some(rest) = record.get(0).and_then(|first| first.trim_start().strip_prefix('#')) else {
        return false;
    };
    let count = cells(record, delimiter).filter(|cell| !cell.is_empty()).count();
    let numbers = cells(record, delimiter).skip(1).filter(|cell| number(cell, b';', false).is_ok()).count();
    if rest.is_empty() && delimiter == b' ' {
        true
    } else if rest.starts_with([' ', '#', '-', '=']) || rest.is_empty() {
        count < width || numbers == 0
    } else {
        numbers == 0 && rest.contains(char::is_lowercase) && (count < width || delimiter == b' ')
    }
}

/// How a file's records are to be read.
pub(super) struct Table<const N: usize> {
    pub columns: [Column; N],
    pub delimiter: u8,
    /// Which cell each column is.
    pub places: [usize; N],
    /// How many cells the first record has.
    pub width: usize,
}

/// What a run of records holds. Its lines are counted from its own start.
#[derive(Default)]
pub(super) struct Piece<const N: usize> {
    pub rows: Vec<Row<N>>,
    pub line_ends: usize,
    /// The line of a bad row, and what is wrong with that.
    pub fault: Option<(usize, String)>,
}

/// How many lines end in some bytes. A reader's own count misses those that end in CR alone, and blank ones before a record.
fn line_ends(bytes: &[u8]) -> usize {
    let pairs = bytes.iter().zip(bytes.iter().skip(1));
    let before_last: usize =
        pairs.map(|(&byte, &next)| usize::from((byte == b'\n') | (byte == b'\r') & (next != b'\n'))).sum();
    before_last + usize::from(matches!(bytes.last(), Some(b'\r' | b'\n')))
}

impl<const N: usize> Table<N> {
    /// Reads all records of a text but the first few.
    pub(super) fn read(&self, text: &str, skipped: usize, piece: &mut Piece<N>) {
        let bytes = text.as_bytes();
        let mut reader = reader(text, self.delimiter);
        let mut record = StringRecord::new();
        let mut counted = 0;
        piece.line_ends = 0;
        for index in 0.. {
            let start = reader.position().byte() as usize;
            let start =
                start + bytes[start..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
            piece.line_ends += line_ends(&bytes[counted..start]);
            counted = start;
            let row = match reader.read_record(&mut record) {
                Ok(false) => return,
                Ok(true) if index < skipped => continue,
                Ok(true) => {
                    self.plain_row(&record).map_or_else(|| self.row(&record), |values| Ok(Some(values)))
                }
                Err(error) => Err(error.to_string()),
            };
            let line = piece.line_ends + 1;
            match row {
                Ok(values) => piece.rows.extend(values.map(|values| (values, line))),
                Err(fault) => {
                    piece.fault = Some((line, fault));
                    return;
                }
            }
        }
    }

    /// A shortcut for a record as a script writes it, for which [`row`](Self::row) would give the same.
    fn plain_row(&self, record: &StringRecord) -> Option<[f64; N]> {
        let has_gaps = self.delimiter == b' ' && record.iter().any(|cell| matches!(cell.trim(), "" | "#"));
        if record.len() > self.width || has_gaps || record.get(0)?.as_bytes().contains(&b'#') {
            return None;
        }
        let mut values = [0.0; N];
        for (column, (_, is_count)) in self.columns.into_iter().enumerate() {
            let cell = record.get(self.places[column])?;
            values[column] = if is_count {
                cell.parse::<u32>().ok()?.into()
            } else {
                fast_float2::parse(cell).ok().filter(|&value: &f64| (value as f32).is_finite())?
            };
        }
        Some(values)
    }

    /// A record's numbers, or `None` if it is blank, a comment or the header again.
    fn row(&self, record: &StringRecord) -> Result<Option<[f64; N]>, String> {
        let Self { columns, delimiter, places, width } = *self;
        let is_blank = record
            .iter()
            .all(|cell| cell.trim_matches(|c: char| c.is_whitespace() || c.is_control()).is_empty());
        let cell = |column: usize| cells(record, delimiter).nth(places[column]).unwrap_or_default();
        if is_blank
            || is_comment(record, delimiter, N)
            || (0..N).all(|column| names(cell(column), columns[column].0))
        {
            return Ok(None);
        }
        // Decimal commas in a file that commas divide show only as cells to spare.
        let count = record.len() - record.iter().rev().take_while(|cell| cell.trim().is_empty()).count();
        if delimiter != b' ' && count > width {
            return Err(format!(
                "this row has {count} cells and the first has {width}; are there decimal commas in it?"
            ));
        }
        let mut values = [0.0; N];
        for (column, (name, is_count)) in columns.into_iter().enumerate() {
            values[column] =
                number(cell(column), delimiter, is_count).map_err(|fault| match cell(column) {
                    "" => format!("this row has no {name}"),
                    cell => format!(
                        "the {name} of this row, {:?}, {fault}",
                        String::from_iter(cell.chars().take(40))
                    ),
                })?;
        }
        Ok(Some(values))
    }
}

#[test]
fn the_shortcut_reads_a_row_as_the_plain_way_does() {
    let cells =
        ["", "#", "#2", "7", "+7", "-0", " 7", "1.234", "1,234", "1e3", "1e99", "nan", "4294967296", "u"];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut quick = 0;
    for delimiter in b",; ".repeat(3000) {
        let table = Table { columns: [("face", true), ("u", false)], delimiter, places: [1, 2], width: 4 };
        let record = StringRecord::from_iter((0..rng.usize(2..6)).map(|_| cells[rng.usize(..cells.len())]));
        if let Some(values) = table.plain_row(&record) {
            assert_eq!(table.row(&record), Ok(Some(values)), "{record:?}");
            quick += 1;
        }
    }
    assert!(quick > 100);
}

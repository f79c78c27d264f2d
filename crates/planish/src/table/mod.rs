//! Reads columns of numbers from CSV, as spreadsheets and scripts save it.

mod records;

use std::io::Read;
use std::path::Path;

use csv::StringRecord;
use planish_mesh::Code;
use planish_parallel::pipeline;

use self::records::{Piece, Table, cells, is_comment, names, number, reader};
use crate::Problem;
use crate::budget::Budget;

/// The header may have this many lines of titles above it.
const MOST_TITLE_LINES: usize = 40;
/// The text, and the numbers that the shortest rows come to.
const BYTES_PER_FILE_BYTE: u64 = 7;

/// The numbers of one row, and its line, counted from 1.
pub(crate) type Row<const N: usize> = ([f64; N], usize);

/// A column's name. `is_count` makes it take only whole numbers from 0.
pub(crate) type Column = (&'static str, bool);

pub(crate) fn bad_row(path: &Path, line: usize, message: impl std::fmt::Display) -> Problem {
    let mut problem = Problem::new(Code::BadRow, message).in_file(path);
    problem.line = Some(line);
    problem
}

/// The delimiter, which cell each column is, which record is the first, and whether that is a header.
fn layout<const N: usize>(text: &str, columns: [Column; N]) -> Option<(u8, [usize; N], usize, bool)> {
    let records = |delimiter: u8| {
        reader(text, delimiter)
            .into_records()
            .take(MOST_TITLE_LINES)
            .flatten()
            .enumerate()
            .map(move |record| (delimiter, record))
    };
    let mut all = b",;\t| ".iter().flat_map(|&delimiter| records(delimiter));
    let headed = |(delimiter, (row, record)): (u8, (usize, StringRecord))| {
        let places = columns.map(|column| cells(&record, delimiter).position(|cell| names(cell, column.0)));
        (!places.contains(&None)).then(|| (delimiter, places.map(Option::unwrap_or_default), row, true))
    };
    // With no header, only a first row of just these columns leaves no doubt.
    let bare = |&delimiter: &u8| {
        let (_, (row, record)) =
            records(delimiter).find(|(_, (_, record))| !is_comment(record, delimiter, N))?;
        let is_numbers = cells(&record, delimiter).all(|cell| number(cell, b';', false).is_ok());
        (is_numbers && cells(&record, delimiter).count() == N)
            .then(|| (delimiter, std::array::from_fn(|column| column), row, false))
    };
    all.find_map(headed).or_else(|| b";\t, ".iter().find_map(bare))
}

/// Reads a file, or standard input if the path is `-`. Other columns, blank rows and comments are passed over.
pub(crate) fn read<const N: usize>(
    path: &Path,
    columns: [Column; N],
    budget: &Budget,
) -> Result<Vec<Row<N>>, Problem> {
    let mut bytes = Vec::new();
    let most = budget.bytes / BYTES_PER_FILE_BYTE;
    let fits = |size: u64| {
        budget
            .check("reading it", size.saturating_mul(BYTES_PER_FILE_BYTE))
            .map_err(|problem| problem.in_file(path))
    };
    fits(path.metadata().map_or(0, |metadata| metadata.len()))?;
    let read = if path == Path::new("-") {
        std::io::stdin().take(most + 1).read_to_end(&mut bytes)
    } else {
        std::fs::File::open(path).and_then(|file| file.take(most + 1).read_to_end(&mut bytes))
    };
    fits(read.map_err(|error| Problem::unreadable(error).in_file(path))? as u64)?;
    parse(&encoding_rs::UTF_8.decode(&bytes).0, path, columns)
}

fn parse<const N: usize>(text: &str, path: &Path, columns: [Column; N]) -> Result<Vec<Row<N>>, Problem> {
    let Some((delimiter, places, first, has_header)) = layout(text, columns) else {
        let header = columns.map(|column| column.0).join(",");
        return Err(
            Problem::new(Code::BadRow, format!("it has no header with the columns {header}")).in_file(path)
        );
    };
    let mut top = reader(text, delimiter);
    let width = top.records().flatten().nth(first).map_or(N, |record| record.len());
    let table = Table { columns, delimiter, places, width };
    let mut rows = Vec::new();
    let mut lines_before = 0;
    let read_piece = |(number, text): (usize, &str), piece: &mut Piece<N>| {
        table.read(text, if number == 0 { first + usize::from(has_header) } else { 0 }, piece);
    };
    pipeline(pieces(text, top.position().byte() as usize).enumerate(), read_piece, |piece| {
        if let Some((line, fault)) = piece.fault.take() {
            return Err(bad_row(path, lines_before + line, fault));
        }
        if lines_before == 0 {
            // The first may be all, and is not held twice.
            rows = std::mem::take(&mut piece.rows);
        }
        rows.extend(piece.rows.drain(..).map(|(values, line)| (values, lines_before + line)));
        lines_before += piece.line_ends;
        Ok(())
    })?;
    if rows.is_empty() {
        Err(Problem::new(Code::Empty, "it has no rows under its header").in_file(path))
    } else {
        Ok(rows)
    }
}

/// Cuts a text into runs of records, to be read side by side. The first has `start` bytes or more. Within quotes a line's end
/// may be part of a cell, so a text that has any after those stays whole.
fn pieces(mut text: &str, start: usize) -> impl Iterator<Item = &str> + Send {
    const PIECE: usize = 1 << 18;
    let mut least = if text.as_bytes()[start..].contains(&b'"') { text.len() } else { start + PIECE };
    std::iter::from_fn(move || {
        // A reader would drop a byte order mark at its start.
        let is_cut = |pair: &[u8]| pair[0] == b'\n' && pair[1].is_ascii();
        let cut = text.as_bytes().windows(2).skip(least).position(is_cut);
        let piece;
        (piece, text) = text.split_at(cut.map_or(text.len(), |cut| least + cut + 1));
        least = PIECE;
        Some(piece).filter(|piece| !piece.is_empty())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> Result<Vec<Row<2>>, String> {
        parse(text, Path::new("a.csv"), [("face", true), ("u", false)]).map_err(|problem| problem.to_string())
    }

    #[test]
    fn a_table_reads_alike_however_it_was_saved() {
        let texts = [
            "face,u\n3,0.25\n10,-1.5\n",
            "Scan 4\r\n\r\nU (mm);note;FACE\r\n0,25;a;3\r\n;;\r\n-1,5;\"b;c\";10\r\n",
            "# face u\n3.000000e+00  2.5e-01\n 10 -1.5",
            "face\tu\r3\t0.25\rface\tu\r10\t\u{2212}1.5\r",
            "3, 0.25\n# checked\n10, -1.5\n",
        ];
        for text in texts {
            let rows = parsed(text).unwrap().into_iter().map(|row| row.0);
            assert_eq!(rows.collect::<Vec<_>>(), [[3.0, 0.25], [10.0, -1.5]], "{text}");
        }
    }

    #[test]
    fn a_row_may_start_with_a_hash() {
        for text in [
            "id,face,u\n#1,3,0.25\n# 2,10,-1.5\n#done\n",
            "# from NumPy\n3 0.25\n# 7 8\n#two more words\n10 -1.5",
        ] {
            let rows = parsed(text).unwrap().into_iter().map(|row| row.0);
            assert_eq!(rows.collect::<Vec<_>>(), [[3.0, 0.25], [10.0, -1.5]], "{text}");
        }
        for row in ["#N/A,#N/A", "#N/A,1", "#DIV/0!,", "#WERT!", "#3,0.5"] {
            let fault = parsed(&format!("face,u\n1,0\n{row}\n2,0\n")).unwrap_err();
            assert!(fault.starts_with("a.csv:3: the face of this row, \"#"), "{fault}");
        }
    }

    #[test]
    fn a_long_table_keeps_its_order_and_its_lines() {
        for (end, note) in [("\n", "a"), ("\r\n", "a"), ("\r", "a"), ("\n", "\"a\nb\"")] {
            let mut text = format!("\"face\",u,note{end}");
            text.extend((0..60_000).map(|row| format!("{row},{row}.5,{note}{end}{end}")));
            let step = 2 + note.matches('\n').count();
            let expected = (0..60_000).map(|row| ([row as f64, row as f64 + 0.5], 2 + step * row));
            assert!(parsed(&text).unwrap().into_iter().eq(expected));
            assert_eq!(
                parsed(&(text + "1")).unwrap_err(),
                format!("a.csv:{}: this row has no u", 2 + step * 60_000)
            );
        }
    }

    #[test]
    fn a_bad_row_is_named_by_its_line() {
        for end in ["\n", "\r\n", "\r"] {
            let fault = |row: &str| parsed(&["face,u", "1,0", "", row].join(end)).unwrap_err();
            assert_eq!(
                fault("1.5,0"),
                "a.csv:4: the face of this row, \"1.5\", is not a whole number from 0"
            );
            assert_eq!(fault("1"), "a.csv:4: this row has no u");
            assert!(fault("1,nan").ends_with("is not finite") && fault("1,\"1,234\"").contains("thousands"));
        }
        assert!(parsed("face,u\n1,0,5\n").unwrap_err().contains("decimal commas"));
        assert_eq!(parsed("1,2,3\n").unwrap_err(), "a.csv: it has no header with the columns face,u");
    }
}

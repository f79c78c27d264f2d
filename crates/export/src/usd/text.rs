//! A layer as a `.usda` file.

use std::io::{self, Write};

use openusd::usda::TextWriter;

use super::specs::Specs;

/// A longer line is an array, and is passed on as it comes.
const LONGEST_HELD: usize = 4096;

/// Passes text on a line at a time. `openusd` leaves the brackets off a list of one schema, which Pixar's library then refuses.
struct Bracketing<W> {
    out: W,
    /// The line so far, unless it has grown too long.
    line: Option<Vec<u8>>,
}

impl<W: Write> Bracketing<W> {
    /// Only its last byte may end a line.
    fn add(&mut self, piece: &[u8]) -> io::Result<()> {
        match &mut self.line {
            Some(line) if line.len() + piece.len() <= LONGEST_HELD => line.extend_from_slice(piece),
            _ => {
                self.out.write_all(&self.line.take().unwrap_or_default())?;
                self.out.write_all(piece)?;
            }
        }
        if piece.ends_with(b"\n") { self.end_line() } else { Ok(()) }
    }

    fn end_line(&mut self) -> io::Result<()> {
        let line = self.line.get_or_insert_default();
        if let Some(name @ [b'"', ..]) = line.trim_ascii().strip_prefix(b"prepend apiSchemas = ") {
            *line = [&line[..line.len() - name.len() - 1], b"[", name, b"]\n"].concat();
        }
        self.out.write_all(line)?;
        line.clear();
        Ok(())
    }
}

impl<W: Write> Write for Bracketing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.add(piece)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

pub(super) fn write_text(data: &Specs, out: &mut impl Write) -> io::Result<()> {
    let mut text = Bracketing { out, line: Some(Vec::new()) };
    // A failure to write keeps its kind, such as a full disk or a closed pipe.
    TextWriter::write(data, &mut text).map_err(|error| error.downcast().unwrap_or_else(io::Error::other))?;
    text.end_line()
}

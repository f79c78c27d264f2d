//! A layer as a `.usda` file.

use std::io::{self, Write};

use openusd::usda::TextWriter;

use super::specs::Specs;

/// `openusd` leaves the brackets off a list of one schema, which Pixar's library then refuses.
pub(super) fn write_text(data: &Specs, out: &mut impl Write) -> io::Result<()> {
    let mut text = Vec::new();
    TextWriter::write(data, &mut text).map_err(io::Error::other)?;
    text.split_inclusive(|&byte| byte == b'\n').try_for_each(|line| {
        match line.trim_ascii().strip_prefix(b"prepend apiSchemas = ") {
            Some(name @ [b'"', ..]) => {
                out.write_all(&[&line[..line.len() - name.len() - 1], b"[", name, b"]\n"].concat())
            }
            _ => out.write_all(line),
        }
    })
}

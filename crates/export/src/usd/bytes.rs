//! A layer as the bytes of a file, with the places mended where Pixar's library would not read what `openusd` writes.

use std::io::{self, Cursor, Write};

use openusd::sdf::Value;
use openusd::usda::TextWriter;
use openusd::usdc::{CrateFile, CrateWriter};

use super::specs::Specs;

/// Where the header has the version, and the one that we give. USD refuses a newer one than its own, and 0.8.0, of
/// 2018, has all that we write.
const VERSION: (usize, [u8; 3]) = (8, [0, 8, 0]);
/// Where the header says where the table of sections is.
const TABLE: usize = 16;
/// A value is known by 64 bits. These say that it is a vector of tokens, that it is compressed, and where it is.
const TOKEN_VECTOR: u64 = 41 << 48;
const COMPRESSED: u64 = 1 << 61;
const PLACE: u64 = (1 << 48) - 1;
/// Pixar's library takes an array that is shorter than this as plain, whatever its bits say.
const LEAST_COMPRESSED: usize = 16;

/// A list of one schema needs its brackets too.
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

/// Lists of children must be vectors and not arrays, which are stored alike, and short arrays must be plain.
/// So those arrays and the section of fields are written again, at the end.
pub(super) fn binary(data: &Specs) -> io::Result<Vec<u8>> {
    let mut file = Cursor::new(Vec::new());
    CrateWriter::write(data, &mut file).map_err(io::Error::other)?;
    let mut bytes = file.into_inner();
    let mut parsed = CrateFile::open(Cursor::new(&bytes)).map_err(io::Error::other)?;
    let number = |at: usize| bytemuck::pod_read_unaligned::<u64>(&bytes[at..at + 8]).to_le() as usize;
    let word = |number: usize| (number as u64).to_le_bytes();
    let end = number(TABLE);
    let mut added = Vec::new();
    let mut values = Vec::new();
    for field in std::mem::take(&mut parsed.fields) {
        let mut bits = field.value_rep.0;
        if matches!(&*parsed.tokens[field.token_index], "primChildren" | "properties") {
            bits = TOKEN_VECTOR | bits & PLACE;
        } else if bits & COMPRESSED != 0
            && number((bits & PLACE) as usize) < LEAST_COMPRESSED
            && let Value::IntVec(items) = parsed.value(field.value_rep).map_err(io::Error::other)?
        {
            bits = bits & !(COMPRESSED | PLACE) | (end + added.len()) as u64;
            added.extend(
                word(items.len()).into_iter().chain(items.iter().flat_map(|item| item.to_le_bytes())),
            );
        }
        values.extend(bits.to_le_bytes());
    }
    let slot = parsed.sections.iter().position(|section| section.name() == "FIELDS");
    let slot = slot.ok_or_else(|| io::Error::other("the layer has no fields"))?;

    // A count, the names as one block, and the values as another, whose first byte says that it is in one piece.
    let start = parsed.sections[slot].start as usize;
    let values = lz4_flex::compress(&values);
    let section =
        [&bytes[start..start + 16 + number(start + 8)], &word(values.len() + 1), &[0], &values].concat();
    let mut table = bytes.split_off(end);
    let start = end + added.len();
    // After its count, the table has a name of 16 bytes, a start and a size for each section.
    table[24 + 32 * slot..][..16].copy_from_slice(&[word(start), word(section.len())].concat());
    bytes[TABLE..TABLE + 8].copy_from_slice(&word(start + section.len()));
    bytes.extend([added, section, table].concat());
    bytes[VERSION.0..][..3].copy_from_slice(&VERSION.1);
    Ok(bytes)
}

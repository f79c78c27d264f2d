//! A layer as a `.usdc` file.
//!
//! ```text
//!   header | small values | arrays | sections: tokens, fields, paths and so on | table of the sections
//! ```
//!
//! `openusd` encodes the layer with a number in place of each of a mesh's arrays. Those are put in here, and two sections
//! are written again as Pixar's library needs them. All values must come before the sections: when that library saves an
//! edit, it writes over everything from the first section on.

use std::io::{self, Cursor, Write};

use openusd::sdf::Value;
use openusd::usdc::{CrateFile, CrateWriter};

use super::array::{Array, block};
use super::specs::Specs;

/// Where the header has the version, and the one that we give. USD refuses a newer one than its own, and 0.8.0, of
/// 2018, has all that we write.
const VERSION: (usize, [u8; 3]) = (8, [0, 8, 0]);
/// Where the header says where the table is.
const TABLE: usize = 16;
/// A value is known by 64 bits. The lowest are its place in the file, or the value itself if it is small.
const PLACE: u64 = (1 << 48) - 1;
/// The other bits of a vector of tokens.
const TOKEN_VECTOR: u64 = 41 << 48;
/// And those of an unsigned number, which we write only in place of an array.
const STAND_IN: u64 = 1 << 62 | 4 << 48;

type Parsed<'a> = CrateFile<Cursor<&'a [u8]>>;

fn word(number: usize) -> [u8; 8] {
    (number as u64).to_le_bytes()
}

pub(super) fn write_binary(mut data: Specs, out: &mut impl Write) -> io::Result<()> {
    let mut arrays = Vec::new();
    for value in data.values_mut() {
        if let Some(array) = Array::take(value) {
            *value = Value::Uint(arrays.len() as u32);
            arrays.push(array);
        }
    }
    let mut file = Cursor::new(Vec::new());
    CrateWriter::write(&data, &mut file).map_err(io::Error::other)?;
    drop(data);
    let mut bytes = file.into_inner();
    let parsed = CrateFile::open(Cursor::new(&bytes[..])).map_err(io::Error::other)?;

    let values_end = parsed.sections.iter().map(|section| section.start as usize).min().unwrap_or_default();
    let mut end = values_end;
    let mut array_bits = Vec::new();
    for array in &arrays {
        array_bits.push(array.bits() | end as u64);
        end += array.stored_len();
    }
    let mut sections = Vec::new();
    let mut table = word(parsed.sections.len()).to_vec();
    for section in &parsed.sections {
        let old = &bytes[section.start as usize..][..section.size as usize];
        let start = sections.len();
        match section.name() {
            "TOKENS" => sections.extend(tokens(&parsed)),
            "FIELDS" => sections.extend(fields(&parsed, old, &array_bits)),
            _ => sections.extend_from_slice(old),
        }
        write!(table, "{:\0<16}", section.name())?;
        table.extend([word(end + start), word(sections.len() - start)].as_flattened());
    }

    bytes[VERSION.0..][..3].copy_from_slice(&VERSION.1);
    bytes[TABLE..][..8].copy_from_slice(&word(end + sections.len()));
    out.write_all(&bytes[..values_end])?;
    for array in arrays {
        array.write(out)?;
    }
    out.write_all(&sections)?;
    out.write_all(&table)
}

/// Their count, their size and their text. Pixar's library cannot save an edit unless the empty token is among them.
fn tokens(parsed: &Parsed) -> Vec<u8> {
    let mut tokens = Vec::from_iter(parsed.tokens.iter().map(String::as_str));
    if !tokens.contains(&"") {
        tokens.push("");
    }
    let text = tokens.join("\0") + "\0";
    [&word(tokens.len())[..], &word(text.len()), &block(text.as_bytes())].concat()
}

/// Their count, a block of their names, and a block of their values' bits. Lists of children must be vectors and not
/// arrays, which are stored alike.
fn fields(parsed: &Parsed, old: &[u8], array_bits: &[u64]) -> Vec<u8> {
    let mut values = Vec::new();
    for field in &parsed.fields {
        let mut bits = field.value_rep.0;
        if matches!(&*parsed.tokens[field.token_index], "primChildren" | "properties") {
            bits = TOKEN_VECTOR | bits & PLACE;
        } else if bits & !PLACE == STAND_IN {
            bits = array_bits[(bits & PLACE) as usize];
        }
        values.extend(bits.to_le_bytes());
    }
    let size_of_names = bytemuck::pod_read_unaligned::<u64>(&old[8..16]).to_le() as usize;
    [&old[..16 + size_of_names], &block(&values)].concat()
}

//! Checks the counts in a binary layer. Its parser allocates what they say, and a failed allocation cannot be caught.

use std::collections::HashSet;
use std::io::Cursor;

use openusd::usdc::CrateFile;

use super::syntax::is_endless;

/// The most numbers that one byte can unpack to: LZ4 gives 255 bytes for it, and each of those four integers.
const MOST_PER_BYTE: u64 = 1024;
const DEEPEST: u32 = 32;

#[derive(Clone, Copy)]
struct Place<'a> {
    bytes: &'a [u8],
    at: u64,
}

impl Place<'_> {
    fn number(&mut self, size: u64) -> Option<u64> {
        let bytes = self.bytes.get(usize::try_from(self.at).ok()?..)?.get(..size as usize)?;
        self.at += size;
        Some(bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    /// Steps over `count` items of a size.
    fn skip(&mut self, count: u64, size: u64) -> Option<u64> {
        self.at =
            self.at.checked_add(count.checked_mul(size)?).filter(|&end| end <= self.bytes.len() as u64)?;
        Some(count)
    }

    /// Steps over a count and its items.
    fn list(&mut self, size: u64) -> Option<u64> {
        self.number(8).and_then(|count| self.skip(count, size))
    }

    /// Steps over a compressed block that is to give `count` numbers.
    fn block(&mut self, count: u64) -> Option<()> {
        (count <= MOST_PER_BYTE * self.list(1)?).then_some(())
    }

    /// Follows an offset from here.
    fn jump(&mut self) -> Option<()> {
        self.at = self.at.wrapping_add(self.number(8)?);
        Some(())
    }

    /// About the memory that it will take.
    fn section(mut self, name: &[u8]) -> Option<u64> {
        let mut count = self.number(8)?;
        let blocks = match name {
            b"TOKENS" => {
                return self
                    .number(8)
                    .and_then(|size| self.block(size).map(|()| 4 * size + 100 * count.min(size)));
            }
            b"STRINGS" => return self.skip(count, 4).map(|count| 8 * count),
            b"FIELDS" => 2,
            b"FIELDSETS" => 1,
            b"SPECS" => 3,
            b"PATHS" => {
                count = count.max(self.number(8)?);
                3
            }
            _ => 0,
        };
        (0..blocks).try_for_each(|_| self.block(count))?;
        // A prim or a property, as the stage keeps it.
        Some(count.saturating_mul(if name == b"SPECS" { 800 } else { 24 * blocks }))
    }
}

struct Values {
    /// The minor version, which says how arrays are counted.
    version: u8,
    seen: HashSet<u64>,
    /// How many items its arrays have.
    items: u64,
}

impl Values {
    /// A value is known by 64 bits: whether it is an array, is inlined and is compressed; its type; and its place.
    fn check(&mut self, bits: u64, file: Place, depth: u32) -> Option<()> {
        let [is_array, is_inlined, is_compressed] = [63, 62, 61].map(|bit| bits >> bit & 1 == 1);
        let kind = (bits >> 48) as u8;
        let mut place = Place { at: bits & ((1 << 48) - 1), ..file };
        if self.seen.contains(&bits)
            || is_inlined && !is_array && matches!(kind, 1..=31 | 42..=44 | 51 | 56 | 57)
        {
            return Some(());
        } else if depth > DEEPEST {
            return None;
        }
        // A vector of doubles and an array of time codes are both read as arrays of doubles.
        let (is_array, kind) =
            if kind == 48 || is_array && kind == 56 { (true, 9) } else { (is_array, kind) };
        match kind {
            // These have no arrays, and the parser would not heed the flag.
            31..=55 | 58.. if is_array => return None,
            _ if is_array && place.at == 0 => {}
            _ if is_array => {
                place.skip(u64::from(self.version < 5), 4)?;
                let count = place.number(if self.version < 7 { 4 } else { 8 })?;
                self.items = self.items.saturating_add(count);
                if !is_compressed || count < 4 || !matches!(kind, 3..=9) {
                    place.skip(count, 1)?;
                } else {
                    // Floats are stored as integers, or as indices into a table.
                    if kind >= 7 && place.number(1)? == u64::from(b't') {
                        place.number(4).and_then(|size| place.skip(size, 2 << (kind - 7)))?;
                    }
                    place.block(count)?;
                }
            }
            31 => self.dictionary(&mut place, depth)?,
            // Edits of lists, with a bit for each list that they have.
            32..=39 | 54 | 55 => {
                for _ in 0..(place.number(1)? & 0x7e).count_ones() {
                    if kind == 35 {
                        (0..place.number(8)?).try_for_each(|_| {
                            place.skip(1, 24).and_then(|_| self.dictionary(&mut place, depth))
                        })?;
                    } else {
                        place.list(match kind {
                            37 | 39 => 8,
                            55 => {
                                if self.version < 8 {
                                    8
                                } else {
                                    24
                                }
                            }
                            _ => 4,
                        })?;
                    }
                }
            }
            40 | 41 | 45 | 49 | 50 | 58 => drop(place.list(4)?),
            // Time samples: the times as one value, and then a value for each.
            46 => {
                self.indirect(&mut place, depth)?;
                place.jump()?;
                (0..place.number(8)?).try_for_each(|_| self.check(place.number(8)?, file, depth + 1))?;
            }
            52 | 53 => self.indirect(&mut place, depth)?,
            _ => {}
        }
        self.seen.insert(bits);
        Some(())
    }

    fn indirect(&mut self, place: &mut Place, depth: u32) -> Option<()> {
        place.jump()?;
        self.check(place.number(8)?, *place, depth + 1)
    }

    fn dictionary(&mut self, place: &mut Place, depth: u32) -> Option<()> {
        let count = place.number(8).filter(|&count| count <= place.bytes.len() as u64 / 20)?;
        (0..count).try_for_each(|_| place.skip(1, 4).and_then(|_| self.indirect(place, depth)))
    }
}

/// The memory that a layer's tables take, or `None` if any count is more than the file could hold.
pub(super) fn table_bytes(bytes: &[u8]) -> Option<u64> {
    let mut file = Place { bytes, at: 16 };
    let mut total = 0u64;
    file.at = file.number(8)?;
    for _ in 0..file.number(8)?.min(64) {
        let name = bytes.get(file.at as usize..)?.get(..16)?.split(|&byte| byte == 0).next()?;
        file.skip(1, 16)?;
        total = total.saturating_add(Place { at: file.number(8)?, ..file }.section(name)?);
        file.skip(1, 8)?;
    }
    Some(total)
}

/// The same of its values, once there is room for the tables. An endless path is `None` too.
pub(super) fn value_bytes(bytes: &[u8]) -> Option<u64> {
    // The parser says better what is wrong with a file whose counts are not.
    let Ok(parsed) = CrateFile::open(Cursor::new(bytes)) else { return Some(0) };
    let token = |number: usize| parsed.tokens.get(number).map(String::as_str);
    // A token's number is in the low bits of its value.
    let defaults = parsed.fields.iter().filter(|field| token(field.token_index) == Some("defaultPrim"));
    let defaults = defaults.filter_map(|field| token(field.value_rep.0 as u32 as usize));
    if parsed.paths.iter().map(|path| path.as_str()).chain(defaults).any(is_endless) {
        return None;
    }
    let mut values = Values { version: bytes[9], seen: HashSet::new(), items: 0 };
    parsed.fields.iter().try_for_each(|field| values.check(field.value_rep.0, Place { bytes, at: 0 }, 0))?;
    Some(values.items.saturating_mul(12))
}

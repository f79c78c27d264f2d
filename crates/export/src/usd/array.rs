//! A mesh's arrays as a `.usdc` file stores them.
//!
//! `openusd` would copy each several times, count every difference between its integers in a hash table, and compress
//! short ones that Pixar's library takes as plain.

use std::io::{self, Write};
use std::mem::take;
use std::ops::RangeInclusive;

use bytemuck::{Pod, cast_slice, cast_vec};
use openusd::sdf::Value;

/// Bits that say what a value is.
const ARRAY: u64 = 1 << 63;
const COMPRESSED: u64 = 1 << 61;
const OF_INTEGERS: u64 = 3 << 48;
const OF_PAIRS: u64 = 20 << 48;
const OF_TRIPLES: u64 = 24 << 48;
/// So many integers are compressed. Pixar's library takes fewer as plain, and more might not fit one block.
const COMPRESSIBLE: RangeInclusive<usize> = 16..=480_000_000;

pub(super) struct Array {
    kind: u64,
    count: usize,
    items: Items,
}

enum Items {
    Plain(Vec<u32>),
    Compressed(Vec<u8>),
}

impl Array {
    /// Empties a value that is an array of integers, pairs or triples.
    #[allow(clippy::wildcard_enum_match_arm, reason = "`openusd` writes all other values")]
    pub(super) fn take(value: &mut Value) -> Option<Self> {
        match value {
            Value::IntVec(items) if COMPRESSIBLE.contains(&items.len()) => Some(Self {
                kind: COMPRESSED | OF_INTEGERS,
                count: items.len(),
                items: Items::Compressed(block(&differences(take(items)))),
            }),
            Value::IntVec(items) => Some(Self::plain(OF_INTEGERS, take(items))),
            Value::Vec2fVec(items) => Some(Self::plain(OF_PAIRS, take(items))),
            Value::Vec3fVec(items) => Some(Self::plain(OF_TRIPLES, take(items))),
            _ => None,
        }
    }

    fn plain<T: Pod>(kind: u64, items: Vec<T>) -> Self {
        Self { kind, count: items.len(), items: Items::Plain(cast_vec(items)) }
    }

    /// Those that it is known by, but for its place.
    pub(super) fn bits(&self) -> u64 {
        ARRAY | self.kind
    }

    fn bytes(&self) -> &[u8] {
        match &self.items {
            Items::Plain(numbers) => cast_slice(numbers),
            Items::Compressed(bytes) => bytes,
        }
    }

    /// How many bytes [`Self::write`] gives.
    pub(super) fn stored_len(&self) -> usize {
        size_of::<u64>() + self.bytes().len()
    }

    pub(super) fn write(self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(&(self.count as u64).to_le_bytes())?;
        out.write_all(self.bytes())
    }
}

/// Each integer less the one before. First comes a difference that takes no bytes, which we make zero. Then two bits for
/// each say whether it takes 0, 1, 2 or 4 bytes, and then come those bytes.
fn differences(integers: Vec<i32>) -> Vec<u8> {
    const CODES: usize = size_of::<i32>();
    let mut bytes = vec![0; CODES + integers.len().div_ceil(4)];
    let mut before = 0;
    for (number, integer) in integers.into_iter().enumerate() {
        let difference = integer.wrapping_sub(before);
        before = integer;
        let code = if difference == 0 {
            0
        } else if let Ok(small) = i8::try_from(difference) {
            bytes.extend(small.to_le_bytes());
            1
        } else if let Ok(medium) = i16::try_from(difference) {
            bytes.extend(medium.to_le_bytes());
            2
        } else {
            bytes.extend(difference.to_le_bytes());
            3
        };
        bytes[CODES + number / 4] |= code << (2 * (number % 4));
    }
    bytes
}

/// Some bytes under LZ4, after the size of that and a zero, which says that it is in one piece.
pub(super) fn block(bytes: &[u8]) -> Vec<u8> {
    let compressed = lz4_flex::compress(bytes);
    [&(compressed.len() as u64 + 1).to_le_bytes()[..], &[0], &compressed].concat()
}

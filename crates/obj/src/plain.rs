//! The fast way through plain `v`, `vt`, `vn` and `f` lines, which are nearly all of a large file.
//!
//! It gives up on a line with anything unusual, and leaves that line to `statement.rs`.

use crate::piece::{Corner, Piece};

/// The value and the number of the digits that these bytes start with.
#[inline(always)]
fn digits(bytes: [u8; 8]) -> (u64, usize) {
    let word = u64::from_le_bytes(bytes) ^ 0x3030_3030_3030_3030;
    let non_digits = (word.wrapping_add(0x7676_7676_7676_7676) | word) & 0x8080_8080_8080_8080;
    let length = non_digits.trailing_zeros() / 8;
    // Neighbouring digits, then pairs, then fours are combined by one multiplication each.
    let mut value = word.unbounded_shl(64 - 8 * length);
    value = (value.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    value = (value.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (value.wrapping_mul(10_000 << 32 | 1) >> 32, length as usize)
}

/// A number such as `-12.345678` and its length, with no branch on how many decimals it has.
///
/// Its digits and its power of ten are exact in `f64`, so their quotient is rounded once (Clinger 1990).
/// Rounding that again to `f32` is right unless it lies just half way between two.
#[inline(always)]
fn short_decimal(bytes: &[u8]) -> Option<(f32, usize)> {
    const POWERS: [u64; 16] = {
        let mut powers = [1; 16];
        let mut i = 1;
        while i < 16 {
            powers[i] = 10 * powers[i - 1];
            i = i + 1;
        }
        powers
    };
    let bytes: &[u8; 32] = bytes.first_chunk()?;
    let sign = usize::from(bytes[0] == b'-');
    let (integer, whole_length) = match bytes[sign..] {
        [digit @ b'0'..=b'9', b'.', ..] => (u64::from(digit - b'0'), 1),
        _ => digits(*bytes[sign..].first_chunk()?),
    };
    let point = sign + whole_length;
    let (first, first_length) = digits(*bytes[point + 1..].first_chunk()?);
    // Read from a fixed place, these need not wait for the first eight to be counted.
    let more = u64::from_le_bytes(*bytes[point + 9..].first_chunk()?);
    let (second, second_length) = digits((more * (first_length as u64 / 8)).to_le_bytes());
    let decimals = first_length + second_length;
    let end = point + 1 + first_length + second_length;
    if bytes[point] != b'.' || whole_length == 0 || whole_length + decimals > 15 || bytes[end] > b' ' {
        return None;
    }
    let mantissa = integer * POWERS[decimals] + first * POWERS[second_length] + second;
    let value = mantissa as i64 as f64 / POWERS[decimals] as i64 as f64;
    let signed = f32::from_bits((value as f32).to_bits() | (sign as u32) << 31);
    (value.to_bits() << 35 != 1 << 63).then_some((signed, end))
}

#[inline(never)]
fn any_finite_number(bytes: &[u8]) -> Option<(f32, usize)> {
    fast_float2::parse_partial::<f32, _>(bytes).ok().filter(|(value, _)| value.is_finite())
}

/// The length of some blanks or of a line's end, and whether a word follows on the line.
#[inline(never)]
fn any_gap(bytes: &[u8]) -> Option<(usize, bool)> {
    let blanks = bytes.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    match bytes[blanks..] {
        [b'\n', ..] => Some((blanks + 1, false)),
        [b'\r', b'\n', ..] => Some((blanks + 2, false)),
        _ => (blanks > 0).then_some((blanks, true)),
    }
}

struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Cursor<'_> {
    /// The end of the text reads as a zero, which nothing here accepts.
    #[inline(always)]
    fn peek(&self) -> u8 {
        self.bytes.get(self.at).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn skip(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.at += 1;
        }
        found
    }

    /// Skips to the next word and says `true`, or past the line's end and says `false`.
    #[inline(always)]
    fn next_word(&mut self) -> Option<bool> {
        let (length, has_word) = match self.bytes.get(self.at..self.at + 2) {
            Some(&[b' ', next]) if next > b' ' => (1, true),
            Some(&[b'\n', _]) => (1, false),
            _ => any_gap(&self.bytes[self.at..])?,
        };
        self.at += length;
        Some(has_word)
    }

    /// Up to `N` finite numbers and the end of the line. Returns them and how many there were.
    #[inline(always)]
    fn numbers<const N: usize>(&mut self) -> Option<([f32; N], usize)> {
        let mut values = [0.0; N];
        for count in 0..=N {
            if !self.next_word()? {
                return Some((values, count));
            }
            let rest = &self.bytes[self.at..];
            let (value, length) = short_decimal(rest).or_else(|| any_finite_number(rest))?;
            *values.get_mut(count)? = value;
            self.at += length;
        }
        None
    }

    /// An index of up to nine digits. Zero is refused.
    #[inline(always)]
    fn index(&mut self) -> Option<i64> {
        // Most are short and positive, and so need not wait for the test of a sign.
        let (value, length) = digits(*self.bytes.get(self.at..self.at + 8)?.first_chunk()?);
        if value != 0 && length < 8 {
            self.at += length;
            return Some(value as i64);
        }
        let is_negative = self.skip(b'-');
        let (mut value, length) = digits(*self.bytes[self.at..].first_chunk()?);
        self.at += length;
        if length == 8 && self.peek().is_ascii_digit() {
            value = 10 * value + u64::from(self.peek() - b'0');
            self.at += 1;
        }
        (value != 0).then_some(if is_negative { -(value as i64) } else { value as i64 })
    }

    #[inline(always)]
    fn corners(&mut self, corners: &mut Vec<Corner>) -> Option<()> {
        corners.clear();
        loop {
            if !self.next_word()? {
                return (corners.len() >= 3).then_some(());
            }
            let mut corner = [self.index()?, 0, 0];
            if self.skip(b'/') {
                if self.peek() != b'/' {
                    corner[1] = self.index()?;
                }
                if self.skip(b'/') {
                    corner[2] = self.index()?;
                }
            }
            corners.push(corner);
        }
    }
}

impl Piece {
    /// Parses lines for as long as they are plain, and returns how many bytes they had.
    pub(crate) fn plain_lines(&mut self, bytes: &[u8]) -> usize {
        let mut cursor = Cursor { bytes, at: 0 };
        loop {
            let start = cursor.at;
            if self.plain_line(&mut cursor).is_none() {
                return start;
            }
            self.lines += 1;
        }
    }

    #[inline(always)]
    fn plain_line(&mut self, cursor: &mut Cursor) -> Option<()> {
        if cursor.skip(b'f') {
            cursor.corners(&mut self.corners)?;
            self.check_corners(self.lines + 1).ok()?;
            self.push_face(self.lines + 1);
        } else if !cursor.skip(b'v') {
            return (!cursor.next_word()?).then_some(());
        } else if cursor.skip(b't') {
            let ([u, v, _], _) = cursor.numbers().filter(|&(_, count)| count > 0)?;
            self.uvs.push([u, v]);
        } else if cursor.skip(b'n') {
            self.normals.push(cursor.numbers().filter(|&(_, count)| count == 3)?.0);
        } else {
            let is_plain = |&(_, count): &(_, usize)| matches!(count, 3 | 6) && !self.hindsight.is_exact;
            let ([x, y, z, red, green, blue], count) = cursor.numbers().filter(is_plain)?;
            self.positions.push([x, y, z]);
            if count == 6 {
                self.push_color([red, green, blue]);
            }
        }
        Some(())
    }
}

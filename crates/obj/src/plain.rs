//! The fast way through plain `v`, `vt`, `vn` and `f` lines, which are nearly all of a large file.
//!
//! It gives up on a line with anything unusual, and leaves that line to `statement.rs`.

use crate::piece::{Corner, Piece};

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

    /// Skips blanks, and says whether there were any.
    #[inline(always)]
    fn blanks(&mut self) -> bool {
        let start = self.at;
        while matches!(self.peek(), b' ' | b'\t') {
            self.at += 1;
        }
        self.at > start
    }

    #[inline(always)]
    fn line_end(&mut self) -> bool {
        self.skip(b'\n') || self.bytes[self.at..].starts_with(b"\r\n") && self.skip(b'\r') && self.skip(b'\n')
    }

    /// Up to `N` finite numbers and the end of the line. Returns them and how many there were.
    #[inline(always)]
    fn numbers<const N: usize>(&mut self) -> Option<([f32; N], usize)> {
        let mut values = [0.0; N];
        for count in 0..=N {
            let is_apart = self.blanks();
            if self.line_end() {
                return Some((values, count));
            }
            let (value, length) = fast_float2::parse_partial::<f32, _>(&self.bytes[self.at..]).ok()?;
            *values.get_mut(count).filter(|_| is_apart && value.is_finite())? = value;
            self.at += length;
        }
        None
    }

    /// An index of one to seven digits at once, or else digit by digit. Zero is refused.
    #[inline(always)]
    fn index(&mut self) -> Option<i64> {
        let is_negative = self.skip(b'-');
        let word = u64::from_le_bytes(*self.bytes[self.at..].first_chunk()?) ^ 0x3030_3030_3030_3030;
        let non_digits = (word.wrapping_add(0x7676_7676_7676_7676) | word) & 0x8080_8080_8080_8080;
        let length = non_digits.trailing_zeros() / 8;
        // Neighbouring digits, then pairs, then fours are combined by one multiplication each.
        let mut value = word.checked_shl(64 - 8 * length)?;
        value = (value.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
        value = (value.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
        value = value.wrapping_mul(10_000 << 32 | 1) >> 32;
        self.at += length as usize;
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
            let is_apart = self.blanks();
            if self.line_end() {
                return (corners.len() >= 3).then_some(());
            }
            let mut corner = [self.index().filter(|_| is_apart)?, 0, 0];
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
            return cursor.line_end().then_some(());
        } else if cursor.skip(b't') {
            let ([u, v, _], _) = cursor.numbers().filter(|&(_, count)| count > 0)?;
            self.uvs.push([u, v]);
        } else if cursor.skip(b'n') {
            self.normals.push(cursor.numbers().filter(|&(_, count)| count == 3)?.0);
        } else {
            let is_plain =
                |&(_, count): &(_, usize)| matches!(count, 3 | 6) && self.hindsight.origin.is_none();
            let ([x, y, z, red, green, blue], count) = cursor.numbers().filter(is_plain)?;
            self.positions.push([x, y, z]);
            if count == 6 {
                self.push_color([red, green, blue]);
            }
        }
        Some(())
    }
}

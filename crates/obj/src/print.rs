//! Prints numbers into room that is made beforehand, so that the inner loops never check for growth.

/// The most bytes that a float takes, with the space before it.
pub(crate) const FLOAT_BYTES: usize = 24;
/// The most that an index takes, with the space or slash before it.
pub(crate) const INDEX_BYTES: usize = 11;

/// The digits of each number below 10,000, the first in the lowest byte.
static FOUR_DIGITS: [u32; 10_000] = {
    let mut table = [0; 10_000];
    let mut n = 0;
    while n < 10_000 {
        table[n as usize] = (n / 1000) | (n / 100 % 10) << 8 | (n / 10 % 10) << 16 | (n % 10) << 24;
        n += 1;
    }
    table
};

/// Text whose memory stays initialised when it is cleared.
#[derive(Default)]
pub(crate) struct Text {
    bytes: Vec<u8>,
    len: usize,
}

impl Text {
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    /// Lets `print` add at most `most` bytes.
    #[inline(always)]
    pub(crate) fn append(&mut self, most: usize, print: impl FnOnce(&mut Printer)) {
        self.bytes.resize(self.bytes.len().max(self.len + most), 0);
        let mut printer = Printer { bytes: &mut self.bytes, len: self.len };
        print(&mut printer);
        self.len = printer.len;
    }

    pub(crate) fn push(&mut self, bytes: &[u8]) {
        self.append(bytes.len(), |printer| printer.bytes(bytes));
    }
}

pub(crate) struct Printer<'a> {
    bytes: &'a mut [u8],
    len: usize,
}

impl Printer<'_> {
    #[inline(always)]
    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        self.bytes[self.len..][..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
    }

    /// A line for each value: the keyword, and then each number as the shortest text that reads back the same.
    #[inline(always)]
    pub(crate) fn lines<const K: usize, const N: usize>(&mut self, keyword: &[u8; K], values: &[[f32; N]]) {
        // Copying digits straight after they are made would stall on their stores, so many are made first.
        const BATCH: usize = 48;
        let mut buffers = [(); BATCH].map(|()| zmij::Buffer::new());
        for values in values.chunks(BATCH / N) {
            let mut numbers = [""; BATCH];
            for ((number, buffer), &value) in numbers.iter_mut().zip(&mut buffers).zip(values.as_flattened())
            {
                *number = buffer.format(value);
            }
            for line in &numbers.as_chunks::<N>().0[..values.len()] {
                self.bytes(keyword);
                for number in line {
                    self.bytes(b" ");
                    self.bytes(number.as_bytes());
                }
                self.bytes(b"\n");
            }
        }
    }

    /// An index, counted from 1. Up to eight digits are made at once, in the bytes of one integer.
    #[inline(always)]
    pub(crate) fn index(&mut self, index: u32) {
        let number = index + 1;
        if number >= 100_000_000 {
            return self.bytes(itoa::Buffer::new().format(number).as_bytes());
        }
        let [high, low] =
            [number / 10_000, number % 10_000].map(|four| u64::from(FOUR_DIGITS[four as usize]));
        let digits = high | low << 32;
        let zeros = digits.trailing_zeros() / 8;
        self.bytes(&((digits | 0x3030_3030_3030_3030) >> (8 * zeros)).to_le_bytes());
        self.len -= zeros as usize;
    }
}

#[test]
fn indices_of_every_length_print_as_the_standard_library_prints_them() {
    for number in (0..10).flat_map(|power| [10u32.pow(power), 10u32.pow(power) / 3 * 4 + 1]).chain([u32::MAX])
    {
        let mut text = Text::default();
        text.append(INDEX_BYTES, |printer| printer.index(number - 1));
        assert_eq!(text.as_bytes(), number.to_string().as_bytes());
    }
}

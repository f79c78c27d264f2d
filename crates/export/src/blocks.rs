use std::io::{self, Write};
use std::ops::Range;

use planish_parallel::pipeline;

/// Encodes `count` records in blocks, on all threads, and writes the blocks in order.
pub(crate) fn write_blocks(
    count: usize,
    out: &mut (dyn Write + Send),
    encode: impl Fn(Range<usize>, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    const BLOCK: usize = 8192;
    let produce = |first: usize, bytes: &mut Vec<u8>| {
        bytes.clear();
        encode(first..count.min(first + BLOCK), bytes);
    };
    pipeline((0..count).step_by(BLOCK), produce, |bytes| out.write_all(bytes))
}

#[inline]
pub(crate) fn push_floats<const N: usize>(values: [f32; N], bytes: &mut Vec<u8>) {
    bytes.extend_from_slice(values.map(f32::to_le_bytes).as_flattened());
}

//! Keeps names that are not UTF-8 apart: each stray byte is written as `%XX`.

use percent_encoding::{CONTROLS, percent_decode_str, percent_encode};

/// Bytes as text.
pub fn decoded(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(percent_encode(chunk.invalid(), CONTROLS));
    }
    text
}

/// The bytes that [`decoded`] makes this text of.
pub fn encoded(text: &str) -> Vec<u8> {
    let bytes: Vec<u8> = percent_decode_str(text).collect();
    if decoded(&bytes) == text { bytes } else { text.into() }
}

//! Recognises the files that people mistake for OBJ.

/// What a file is, if its first bytes show that it is not OBJ.
pub(crate) fn other_format(bytes: &[u8], text: &str) -> Option<&'static str> {
    const MAGIC: [(&[u8], &str); 9] = [
        (b"glTF", "a binary glTF file"),
        (b"\x89PNG", "a PNG image"),
        (b"\xff\xd8\xff", "a JPEG image"),
        (b"Kaydara FBX", "an FBX file"),
        (b"BLENDER", "a Blender file"),
        (b"PK\x03\x04", "a ZIP archive"),
        (b"\x1f\x8b", "a gzip archive"),
        (b"%PDF", "a PDF file"),
        (b"version https://git-lfs", "a Git LFS pointer"),
    ];
    if let Some((_, format)) = MAGIC.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Some(format);
    }
    let stl_triangles = bytes.get(80..).and_then(<[u8]>::first_chunk).map(|count| u32::from_le_bytes(*count));
    if stl_triangles.is_some_and(|count| 84 + 50 * u64::from(count) == bytes.len() as u64) {
        return Some("a binary STL file");
    }
    let start = text[..text.floor_char_boundary(1024)].trim_end_matches('\0');
    if start.chars().filter(|c| c.is_control() && !c.is_whitespace()).count() > 4 + start.len() / 16 {
        return Some("binary data, or UTF-16 with no byte order mark");
    }
    match crate::text::words(start).next()?.to_ascii_lowercase().as_str() {
        "solid" => Some("an STL file"),
        "ply" => Some("a PLY file"),
        "off" | "coff" => Some("an OFF file"),
        word if word.starts_with('{') => Some("glTF or other JSON"),
        word if word.starts_with('<') => Some("XML or HTML"),
        _ => None,
    }
}

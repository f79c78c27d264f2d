//! Tells a file's format from its bytes, whatever its name.

use strum::Display;

/// What a file's bytes show it to be. OBJ has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[allow(missing_docs, reason = "each is named for its format")]
pub enum Signature {
    #[strum(to_string = "a USD file")]
    Usd,
    #[strum(to_string = "an FBX file")]
    Fbx,
    #[strum(to_string = "a glTF file")]
    Gltf,
    #[strum(to_string = "an STL file")]
    Stl,
    #[strum(to_string = "a PLY file")]
    Ply,
    #[strum(to_string = "a 3MF file")]
    ThreeMf,
    /// What stands in a Git repository for a large file that has not been fetched.
    #[strum(to_string = "a Git LFS pointer")]
    LfsPointer,
    /// Something that no reader of ours takes, in words such as "a PNG image".
    #[strum(to_string = "{0}")]
    Other(&'static str),
}

/// How files start, in any letter case.
const STARTS: &[(&[u8], Signature)] = &[
    (b"#usda", Signature::Usd),
    (b"PXR-USDC", Signature::Usd),
    (b"Kaydara FBX", Signature::Fbx),
    (b"; FBX", Signature::Fbx),
    (b"glTF", Signature::Gltf),
    (b"solid", Signature::Stl),
    (b"ply", Signature::Ply),
    (b"version https://git-lfs", Signature::LfsPointer),
    (b"ISO-10303-21", Signature::Other("a STEP file")),
    (b"\x89PNG", Signature::Other("a PNG image")),
    (b"\xff\xd8\xff", Signature::Other("a JPEG image")),
    (b"BLENDER", Signature::Other("a Blender file")),
    (ARCHIVE, Signature::Other("a ZIP archive")),
    (b"\x1f\x8b", Signature::Other("a gzip archive")),
    (b"%PDF", Signature::Other("a PDF file")),
    (b"OFF", Signature::Other("an OFF file")),
    (b"COFF", Signature::Other("an OFF file")),
    (b"{", Signature::Other("JSON")),
    (b"<", Signature::Other("XML or HTML")),
];
const ARCHIVE: &[u8] = b"PK\x03\x04";

/// Whether some bytes start with others, which are not just the first letters of a word.
fn starts_with(bytes: &[u8], start: &[u8]) -> bool {
    let is_letter = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphabetic);
    bytes.split_at_checked(start.len()).is_some_and(|(first, rest)| {
        first.eq_ignore_ascii_case(start) && !(is_letter(first.last()) && is_letter(rest.first()))
    })
}

/// The size that a binary STL file would have, if these were the bytes of one.
pub fn binary_stl_size(bytes: &[u8]) -> Option<u64> {
    Some(84 + 50 * u64::from(u32::from_le_bytes(*bytes.get(80..)?.first_chunk()?)))
}

impl Signature {
    /// That of a whole file. `text` is its first few hundred bytes or more, decoded.
    pub fn of(bytes: &[u8], text: &str) -> Option<Self> {
        let text = text[..text.floor_char_boundary(1024)].trim_start();
        let is_archive_of =
            |ending: &str| bytes.starts_with(ARCHIVE) && text.to_ascii_lowercase().contains(ending);
        if binary_stl_size(bytes) == Some(bytes.len() as u64) {
            Some(Self::Stl)
        } else if is_archive_of(".usd") {
            Some(Self::Usd)
        } else if is_archive_of(".model") {
            Some(Self::ThreeMf)
        } else if text.starts_with('{') && bytes.windows(7).any(|word| word == b"\"asset\"") {
            Some(Self::Gltf)
        } else {
            let matches = |start| starts_with(bytes, start) || starts_with(text.as_bytes(), start);
            STARTS.iter().find(|(start, _)| matches(start)).map(|&(_, signature)| signature)
        }
    }
}

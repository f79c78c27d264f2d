use std::path::Path;

use planish_mesh::Choice;
use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

/// A format that can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named for its format")]
#[derive(EnumMessage, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Format {
    #[strum(to_string = "USD", serialize = "usda", serialize = "usdc", serialize = "usdz")]
    Usd,
    #[strum(to_string = "FBX")]
    Fbx,
    #[strum(to_string = "glTF", serialize = "glb")]
    Gltf,
    #[strum(to_string = "STL")]
    Stl,
    #[strum(to_string = "PLY")]
    Ply,
    #[strum(to_string = "3MF")]
    ThreeMf,
}

/// The size that a binary STL file would have, if this were one.
pub(crate) fn binary_stl_size(bytes: &[u8]) -> Option<u64> {
    Some(84 + 50 * u64::from(u32::from_le_bytes(*bytes.get(80..)?.first_chunk()?)))
}

impl Format {
    /// The format that a path's ending names, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        Self::named(path.extension()?.to_str()?)
    }

    /// The format that a whole file's bytes show it to have.
    pub fn of_bytes(bytes: &[u8]) -> Option<Self> {
        const STARTS: [(&str, Format); 7] = [
            ("#usda", Format::Usd),
            ("pxr-usdc", Format::Usd),
            ("kaydara fbx", Format::Fbx),
            ("; fbx", Format::Fbx),
            ("gltf", Format::Gltf),
            ("solid", Format::Stl),
            ("ply", Format::Ply),
        ];
        let start =
            encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(512)]).0.trim_start().to_ascii_lowercase();
        if binary_stl_size(bytes) == Some(bytes.len() as u64) {
            Some(Self::Stl)
        } else if start.starts_with("pk\x03\x04") {
            start.contains(".usd").then_some(Self::Usd).or(start.contains(".model").then_some(Self::ThreeMf))
        } else if start.starts_with('{') {
            bytes.windows(7).any(|word| word == b"\"asset\"").then_some(Self::Gltf)
        } else {
            STARTS.iter().find(|known| start.starts_with(known.0)).map(|known| known.1)
        }
    }
}

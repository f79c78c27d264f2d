use std::path::Path;

use planish_mesh::{Choice, Signature};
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

/// That of a whole file.
pub(crate) fn signature(bytes: &[u8]) -> Option<Signature> {
    Signature::of(bytes, &encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(512)]).0)
}

impl Format {
    /// The format that a path's ending names, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        Self::named(path.extension()?.to_str()?)
    }

    /// The format that a whole file's bytes show it to have.
    pub fn of_bytes(bytes: &[u8]) -> Option<Self> {
        match signature(bytes)? {
            Signature::Usd => Some(Self::Usd),
            Signature::Fbx => Some(Self::Fbx),
            Signature::Gltf => Some(Self::Gltf),
            Signature::Stl => Some(Self::Stl),
            Signature::Ply => Some(Self::Ply),
            Signature::ThreeMf => Some(Self::ThreeMf),
            Signature::LfsPointer | Signature::Other(_) => None,
        }
    }
}

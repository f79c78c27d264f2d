//! An image, and how it lies on a surface.

use std::path::PathBuf;
use std::sync::Arc;

use glam::Vec2;
use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

use crate::{linear_color, srgb_color};

/// What a texture map controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "each is named for what it controls")]
#[derive(EnumMessage, EnumString, IntoStaticStr, VariantArray)]
#[strum(ascii_case_insensitive)]
pub enum TextureSlot {
    Ambient,
    Diffuse,
    Specular,
    Emissive,
    Shininess,
    Opacity,
    Roughness,
    Metallic,
    Sheen,
    Normal,
    Bump,
    Displacement,
    Decal,
    Reflection,
    Occlusion,
}

/// What lies past an edge of an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The image again.
    #[default]
    Repeat,
    /// The pixels of the edge.
    Clamp,
    /// The image again, mirrored.
    Mirror,
}

/// The bytes of an image file that is packed into a model's.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    /// Its column and row among a set of UDIM tiles. An image that stands alone has zeros.
    pub place: [u32; 2],
    /// The file.
    pub bytes: Arc<[u8]>,
}

/// Turns an image's numbers into those that its slot expects: sRGB for a colour, and plain for any other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conversion {
    /// Whether the image is sRGB, and so is first made linear.
    pub from_srgb: bool,
    /// Then multiplies red, green, blue and alpha.
    pub scale: [f32; 4],
    /// Is then added to them.
    pub bias: [f32; 4],
    /// Whether the result is made sRGB.
    pub to_srgb: bool,
}

impl Conversion {
    /// What a value from 0 to 1 in one of the four channels becomes. Alpha is always linear.
    pub fn apply(&self, channel: usize, value: f32) -> f32 {
        let is_color = channel < 3;
        let linear = if self.from_srgb && is_color { linear_color([value; 3])[0] } else { value };
        let mapped = (linear * self.scale[channel] + self.bias[channel]).clamp(0.0, 1.0);
        if self.to_srgb && is_color { srgb_color([mapped; 3])[0] } else { mapped }
    }
}

/// An image file and how it is laid on the UVs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// Where the file is, or where it should have been. Of a packed image, it is only a name.
    pub path: PathBuf,
    /// Its files, if they are packed into the model's.
    pub packed: Vec<Tile>,
    /// The name of the set of UVs that it lies on. That of the main set is empty.
    pub uv_set: Arc<str>,
    /// Multiplies the UVs.
    pub scale: [f32; 2],
    /// Then turns them counter-clockwise, in radians.
    pub rotation: f32,
    /// Is then added to them.
    pub offset: [f32; 2],
    /// Along `u`, and along `v`.
    pub wrap: [Wrap; 2],
    /// How strong a normal, bump or occlusion map is.
    pub strength: f32,
    /// Which of red, green, blue and alpha a map of one number is in, from 0 to 3, if the file says.
    pub channel: Option<usize>,
    /// What to do to its numbers, if they are not those that its slot expects.
    pub conversion: Option<Conversion>,
    /// Options of MTL that Planish has no use for, such as `-blendu off`, kept to be written back.
    pub other: Vec<String>,
}

impl Texture {
    /// An image with no options.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            packed: Vec::new(),
            uv_set: Arc::default(),
            scale: [1.0; 2],
            rotation: 0.0,
            offset: [0.0; 2],
            wrap: [Wrap::Repeat; 2],
            strength: 1.0,
            channel: None,
            conversion: None,
            other: Vec::new(),
        }
    }

    /// Where a UV lies in its image.
    pub fn place(&self, uv: [f32; 2]) -> [f32; 2] {
        let scaled = Vec2::from(uv) * Vec2::from(self.scale);
        (Vec2::from_angle(self.rotation).rotate(scaled) + Vec2::from(self.offset)).into()
    }

    /// Whether that is anywhere but at the UV itself.
    pub fn is_moved(&self) -> bool {
        self.scale != [1.0; 2] || self.rotation != 0.0 || self.offset != [0.0; 2]
    }

    /// Whether its image is in the model's own file.
    pub fn is_packed(&self) -> bool {
        !self.packed.is_empty()
    }

    /// The regular files that it stands for, each with its column and row. A packed image has none.
    pub fn files(&self) -> Vec<([u32; 2], PathBuf)> {
        if self.is_packed() { Vec::new() } else { crate::locate::tiles(&self.path) }
    }

    /// Whether it is packed, or has a file.
    pub fn is_present(&self) -> bool {
        self.is_packed() || !self.files().is_empty()
    }
}

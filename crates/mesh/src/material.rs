use std::collections::BTreeMap;
use std::path::PathBuf;

/// A surface's look, as an MTL file gives it. `None` means that the file does not say.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The name that faces call it by.
    pub name: String,
    /// `Ka`.
    pub ambient: Option<[f32; 3]>,
    /// `Kd`.
    pub diffuse: Option<[f32; 3]>,
    /// `Ks`.
    pub specular: Option<[f32; 3]>,
    /// `Ke`.
    pub emissive: Option<[f32; 3]>,
    /// `Ns`, the specular exponent.
    pub shininess: Option<f32>,
    /// `d`, or one minus `Tr`.
    pub opacity: Option<f32>,
    /// `Pr`.
    pub roughness: Option<f32>,
    /// `Pm`.
    pub metallic: Option<f32>,
    /// `Ps`.
    pub sheen: Option<f32>,
    /// `Pc`.
    pub clearcoat: Option<f32>,
    /// `Pcr`.
    pub clearcoat_roughness: Option<f32>,
    /// `aniso`.
    pub anisotropy: Option<f32>,
    /// `anisor`.
    pub anisotropy_rotation: Option<f32>,
    /// The texture maps.
    pub textures: BTreeMap<TextureSlot, Texture>,
    /// Statements that Planish has no use for, such as `illum 2`, kept to be written back.
    pub other: Vec<String>,
}

impl Material {
    /// A material with only a name.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// The linear colour of the surface, or what multiplies its diffuse texture if that is shown.
    pub fn tint(&self, is_textured: bool) -> [f32; 3] {
        // Some exporters write black beside a texture, and mean the texture alone.
        let diffuse = self.diffuse.filter(|&color| !is_textured || color != [0.0; 3]);
        diffuse.unwrap_or([if is_textured { 1.0 } else { 0.8 }; 3])
    }

    /// The roughness from 0 to 1: as given, or else from the shininess, as Blender maps it.
    pub fn perceived_roughness(&self) -> f32 {
        let from_shininess = self.shininess.map(|shininess| 1.0 - (shininess.max(0.0) / 1000.0).sqrt());
        self.roughness.or(from_shininess).unwrap_or(0.5).clamp(0.0, 1.0)
    }
}

/// Turns an sRGB colour, such as a vertex's, into linear light from 0 to 1.
pub fn linear_color(srgb: [f32; 3]) -> [f32; 3] {
    srgb.map(|c| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) }.clamp(0.0, 1.0))
}

/// What a texture map controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named for what it controls")]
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
}

/// An image file and how it is laid on the UVs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// Where the file is, or where it should have been.
    pub path: PathBuf,
    /// `-o`: added to the UVs after scaling.
    pub offset: [f32; 2],
    /// `-s`: multiplies the UVs.
    pub scale: [f32; 2],
    /// `-clamp on`: the image does not repeat.
    pub clamp: bool,
    /// Other options, such as `-bm 0.5`, kept to be written back.
    pub other: Vec<String>,
}

impl Texture {
    /// An image with no options.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), offset: [0.0; 2], scale: [1.0; 2], clamp: false, other: Vec::new() }
    }
}

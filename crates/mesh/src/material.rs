use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

/// A surface's look, in MTL's terms. `None` means that the file does not say.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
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
    /// The `refl` statements before the last, which is among the textures. A cube of reflections has six.
    pub other_reflections: Vec<Texture>,
    /// What its opacity and its texture's alpha mean.
    pub alpha: Option<Alpha>,
    /// Whether the backs of its faces show.
    pub two_sided: Option<bool>,
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Alpha {
    /// Nothing: the surface is solid.
    Opaque,
    /// The surface is solid where alpha is at least this, and is not there elsewhere.
    Cutoff(f32),
    /// How much of what lies behind is hidden.
    Blend,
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

    /// The light that it gives off, or what multiplies its emissive texture if that is shown.
    #[doc(hidden)]
    pub fn glow(&self, is_textured: bool) -> [f32; 3] {
        self.emissive
            .filter(|&color| color != [0.0; 3])
            .unwrap_or([f32::from(is_textured); 3])
            .map(|channel| channel.max(0.0))
    }

    /// Its roughness and how metallic it is, or what multiplies the maps of those if they are shown.
    #[doc(hidden)]
    pub fn finish(&self, is_textured: bool) -> [f32; 2] {
        let factor =
            |slot, value: Option<f32>, plain: f32| match is_textured && self.textures.contains_key(&slot) {
                true => value.filter(|&value| value > 0.0).unwrap_or(1.0).min(1.0),
                false => plain.clamp(0.0, 1.0),
            };
        [
            factor(TextureSlot::Roughness, self.roughness, self.perceived_roughness()),
            factor(TextureSlot::Metallic, self.metallic, self.metallic.unwrap_or(0.0)),
        ]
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

/// The inverse of [`linear_color`].
pub fn srgb_color(linear: [f32; 3]) -> [f32; 3] {
    linear.map(|c| if c <= 0.0031308 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 }.clamp(0.0, 1.0))
}

/// What a texture map controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named for what it controls")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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

/// An image file and how it is laid on the UVs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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
    /// Turns the UVs counter-clockwise, in radians, between scaling them and adding the offset.
    pub rotation: f32,
    /// The bytes of an image file that is packed into the model's. The path is then only a name.
    pub content: Option<Arc<[u8]>>,
}

impl Texture {
    /// An image with no options.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            offset: [0.0; 2],
            scale: [1.0; 2],
            clamp: false,
            other: Vec::new(),
            rotation: 0.0,
            content: None,
        }
    }

    fn option(&self, name: &str) -> Option<&str> {
        self.other.iter().rev().find_map(|option| option.strip_prefix(name)?.strip_prefix(' '))
    }

    /// `-bm`: how strong a normal or bump map is.
    pub fn strength(&self) -> f32 {
        let strength = self.option("-bm").and_then(|text| text.replace(',', ".").parse().ok());
        strength.filter(|strength: &f32| strength.is_finite()).unwrap_or(1.0)
    }

    /// The same with a [`strength`](Self::strength).
    pub fn with_strength(mut self, strength: f32) -> Self {
        self.other.extend((strength != self.strength()).then(|| format!("-bm {strength}")));
        self
    }

    /// `-imfchan`: which of red, green, blue and alpha a map of one number is in, if it says.
    pub fn channel(&self) -> Option<usize> {
        let name = self.option("-imfchan")?;
        CHANNELS.iter().position(|channel| channel.eq_ignore_ascii_case(name))
    }

    /// The same with a [`channel`](Self::channel), from 0 to 3.
    pub fn with_channel(mut self, channel: usize) -> Self {
        self.other.extend(CHANNELS.get(channel).map(|name| format!("-imfchan {name}")));
        self
    }
}

/// MTL calls alpha the matte.
const CHANNELS: [&str; 4] = ["r", "g", "b", "m"];

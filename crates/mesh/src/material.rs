use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Texture, TextureSlot};

/// A surface's look, in MTL's terms. `None` means that the file does not say.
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
    /// The `refl` statements before the last, which is among the textures. A cube of reflections has six.
    pub other_reflections: Vec<Texture>,
    /// What its opacity and its texture's alpha mean.
    pub alpha: Option<Alpha>,
    /// Whether the backs of its faces show.
    pub two_sided: Option<bool>,
    /// It shows its colour as it is, whatever the light.
    pub is_unlit: bool,
    /// Its zeros mean zero, as in glTF and USD. Exporters of MTL and FBX also write them for "not set": black beside
    /// a texture, or no opacity at all.
    pub is_literal: bool,
    /// As its glTF file had it. GLB gets that in place of all the above, but for the name, the diffuse colour, the sides and
    /// a diffuse texture that it lacks. So clear it on changing anything else.
    pub gltf: Option<Arc<GltfMaterial>>,
}

/// A material of glTF with all its extensions, to be written back unchanged.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GltfMaterial {
    /// Its JSON, in which the index of a texture is one into `textures`.
    pub json: String,
    /// The JSON of each, with its sampler in the place of that one's index, and with indices into `images`.
    pub textures: Vec<String>,
    /// Those of its textures.
    pub images: Vec<Texture>,
    /// What takes its place in each variant of the model, by that one's name.
    pub variants: Vec<(String, Material)>,
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, PartialEq)]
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

    /// Its textures, and the images that only GLB gets.
    pub fn images(&self) -> impl Iterator<Item = &Texture> {
        let variants =
            self.gltf.iter().flat_map(|gltf| &gltf.variants).flat_map(|(_, variant)| &variant.gltf);
        self.textures.values().chain(self.gltf.iter().chain(variants).flat_map(|gltf| &gltf.images))
    }

    /// The linear colour of the surface, or what multiplies its diffuse texture if that is shown.
    pub fn tint(&self, is_textured: bool) -> [f32; 3] {
        // Some exporters write black beside a texture, and mean the texture alone.
        let diffuse = self.diffuse.filter(|&color| self.is_literal || !is_textured || color != [0.0; 3]);
        diffuse.unwrap_or([if is_textured { 1.0 } else { 0.8 }; 3])
    }

    /// The light that it gives off, or what multiplies its emissive texture if that is shown.
    pub fn glow(&self, is_textured: bool) -> [f32; 3] {
        self.emissive
            .filter(|&color| self.is_literal || color != [0.0; 3])
            .unwrap_or([f32::from(is_textured); 3])
            .map(|channel| channel.max(0.0))
    }

    /// Its roughness and how metallic it is, or what multiplies the maps of those if they are shown.
    pub fn finish(&self, is_textured: bool) -> [f32; 2] {
        let factor = |slot, value: Option<f32>, plain: f32| {
            if is_textured && self.textures.contains_key(&slot) {
                value.filter(|&value| self.is_literal || value > 0.0).unwrap_or(1.0).clamp(0.0, 1.0)
            } else {
                plain.clamp(0.0, 1.0)
            }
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

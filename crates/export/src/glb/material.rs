//! Turns materials into glTF's, and gathers their images.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use planish_mesh::{Alpha, Material, Palette, Wrap};
use serde_json::{Value, json};

use super::list::{Distinct, List};
use crate::Loss;
use crate::maps::{Map, Recipe, RecipeKey};
use crate::texture::{Image, placed};

pub(super) const VARIANTS: &str = "KHR_materials_variants";
const REPEAT: u32 = 10497;
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

#[derive(Clone, Copy)]
struct Embedded {
    number: usize,
    tiles: [u32; 2],
    /// What its alpha looks as if it means.
    alpha: Alpha,
}

/// What a primitive needs to know of its material.
#[derive(Clone)]
pub(super) struct Look {
    pub number: usize,
    pub needs_tangents: bool,
    pub is_blended: bool,
    /// The extension that gives the primitive other materials in the model's variants.
    pub variants: Option<Value>,
}

#[derive(Default)]
pub(super) struct Materials {
    pub materials: List,
    pub textures: Distinct,
    pub samplers: Distinct,
    /// Each image's file and media type.
    pub images: Vec<(Arc<[u8]>, &'static str)>,
    pub variants: Distinct,
    pub extensions: BTreeSet<String>,
    /// Those that a reader cannot do without.
    pub required: BTreeSet<String>,
    pub losses: Vec<Loss>,
    palette: Palette,
    /// By their numbers in the palette, and the names of their meshes' sets of UVs.
    looks: HashMap<(u32, Vec<Arc<str>>), Look>,
    embedded: HashMap<RecipeKey, Option<Embedded>>,
    /// The numbers of the images that are written as their files have them.
    pub copied: HashMap<std::path::PathBuf, Option<usize>>,
}

/// A cut-out is solid or clear nearly everywhere.
fn alpha_of(image: &Image) -> Alpha {
    let share = |range: std::ops::Range<u8>| {
        4.0 * image.pixels.pixels().filter(|pixel| range.contains(&pixel[3])).count() as f32
            / image.pixels.len() as f32
    };
    match [share(0..16), share(16..240)] {
        [0.0, 0.0] => Alpha::Opaque,
        [clear, soft] if soft < 0.1 && soft < clear => Alpha::Cutoff(0.5),
        _ => Alpha::Blend,
    }
}

impl Materials {
    /// Adds a material for a mesh that has these sets of UVs, unless it is there.
    pub(super) fn look(&mut self, material: &Material, uv_sets: &[Arc<str>]) -> Look {
        // Primitives may give one material different others in the variants.
        let mut alone = std::borrow::Cow::Borrowed(material);
        let variants = material.gltf.as_ref().map_or(&[][..], |gltf| &gltf.variants);
        if !variants.is_empty() {
            Arc::make_mut(alone.to_mut().gltf.get_or_insert_default()).variants.clear();
        }
        let key = (self.palette.number(&alone), uv_sets.to_vec());
        if !self.looks.contains_key(&key) {
            let material = self.palette.materials[key.0 as usize].clone();
            let json = self.unchanged(&material, uv_sets).unwrap_or_else(|| self.convert(&material, uv_sets));
            let has_normal_map = json["normalTexture"].is_object()
                && json["normalTexture"]["texCoord"].as_u64().unwrap_or(0) == 0;
            let extensions = &json["extensions"];
            let needs_tangents = has_normal_map
                || extensions["KHR_materials_anisotropy"].is_object()
                || extensions["KHR_materials_clearcoat"]["clearcoatNormalTexture"].is_object();
            let is_blended = json["alphaMode"] == "BLEND";
            self.looks.insert(
                key.clone(),
                Look { number: self.materials.push(json), needs_tangents, is_blended, variants: None },
            );
        }

        let mut look = self.looks[&key].clone();
        let mut mappings = Vec::new();
        for (name, other) in variants {
            let other = self.look(other, uv_sets);
            look.needs_tangents |= other.needs_tangents;
            mappings.push(json!({ "material": other.number, "variants": [self.variants.number(json!({ "name": name }))] }));
        }
        look.variants =
            (!mappings.is_empty()).then(|| self.extension(VARIANTS, json!({ "mappings": mappings })));
        look
    }

    fn convert(&mut self, material: &Material, uv_sets: &[Arc<str>]) -> Value {
        let has_uvs = |texture: &planish_mesh::Texture| uv_sets.contains(&texture.uv_set);
        let recipes = Map::ALL
            .map(|map| Recipe::new(material, map, |texture| has_uvs(texture) && texture.is_present()));
        for (slot, texture) in material
            .textures
            .iter()
            .filter(|slotted| !recipes.iter().flatten().any(|recipe| recipe.uses(slotted.1)))
        {
            let cause = if !has_uvs(texture) {
                "the mesh has no UVs".to_owned()
            } else if !texture.is_present() {
                "there is no such file".to_owned()
            } else {
                format!("{} maps are not written to GLB", <&str>::from(slot))
            };
            self.losses.push(Loss::Texture { path: texture.path.clone(), cause });
        }
        let [color, glow, normal, finish, occlusion] = recipes.map(|recipe| self.texture(recipe?, uv_sets));
        let unit = |x: f32| x.clamp(0.0, 1.0);
        let [red, green, blue] =
            material.tint(color.is_some() && recipes[0].is_some_and(|recipe| recipe.has_first())).map(unit);
        let opacity = unit(material.opacity.unwrap_or(1.0));
        let [roughness, metallic] = material.finish(finish.is_some());
        let mut pbr = json!({ "baseColorFactor": [red, green, blue, opacity], "metallicFactor": metallic, "roughnessFactor": roughness });
        let mut out = json!({ "name": material.name, "doubleSided": material.two_sided != Some(false) });
        let seeming = if opacity < 1.0 { Some(Alpha::Blend) } else { color.as_ref().map(|color| color.1) };
        match material.alpha.or(seeming) {
            Some(Alpha::Blend) => out["alphaMode"] = json!("BLEND"),
            Some(Alpha::Cutoff(cutoff)) => {
                out["alphaMode"] = json!("MASK");
                out["alphaCutoff"] = json!(cutoff.max(0.0));
            }
            Some(Alpha::Opaque) | None => out["alphaMode"] = json!("OPAQUE"),
        }
        let emissive = material.glow(glow.is_some());
        let strength = emissive.into_iter().fold(1.0, f32::max);
        out["emissiveFactor"] = json!(emissive.map(|channel| channel / strength));
        if material.is_unlit {
            out["extensions"] = self.extension("KHR_materials_unlit", json!({}));
        } else if strength > 1.0 {
            out["extensions"] =
                self.extension("KHR_materials_emissive_strength", json!({ "emissiveStrength": strength }));
        }
        let strength = |map: usize| recipes[map].map_or(1.0, |recipe| recipe.lead.strength);
        if let Some((texture, _)) = color {
            pbr["baseColorTexture"] = texture;
        }
        if let Some((texture, _)) = finish {
            pbr["metallicRoughnessTexture"] = texture;
        }
        if let Some((texture, _)) = glow {
            out["emissiveTexture"] = texture;
        }
        if let Some((texture, _)) = normal {
            out["normalTexture"] = texture;
            out["normalTexture"]["scale"] = json!(strength(2));
        }
        if let Some((texture, _)) = occlusion {
            out["occlusionTexture"] = texture;
            out["occlusionTexture"]["strength"] = json!(unit(strength(4)));
        }
        out["pbrMetallicRoughness"] = pbr;
        out
    }

    fn extension(&mut self, name: &'static str, value: Value) -> Value {
        self.extensions.insert(name.to_owned());
        json!({ name: value })
    }

    pub(super) fn texture(&mut self, recipe: Recipe, uv_sets: &[Arc<str>]) -> Option<(Value, Alpha)> {
        let texture = recipe.lead;
        let embed = || {
            let image = recipe.make().and_then(|image| {
                Ok((image.encoded().map_err(|cause| (texture.path.clone(), cause))?, image))
            });
            let ((file, format), image) =
                image.map_err(|(path, cause)| self.losses.push(Loss::Texture { path, cause })).ok()?;
            let number = self
                .images
                .iter()
                .rev()
                .take(4)
                .position(|known| known.0 == file)
                .map_or(self.images.len(), |back| self.images.len() - 1 - back);
            self.images.extend((number == self.images.len()).then_some((file, format.to_mime_type())));
            Some(Embedded { number, tiles: image.tiles, alpha: alpha_of(&image) })
        };
        let Embedded { number, tiles, alpha } = (*self.embedded.entry(recipe.key()).or_insert_with(embed))?;
        let [wrap_s, wrap_t] = texture.wrap.map(|wrap| match wrap {
            Wrap::Repeat => REPEAT,
            Wrap::Clamp => CLAMP_TO_EDGE,
            Wrap::Mirror => MIRRORED_REPEAT,
        });
        let sampler = self.samplers.number(json!({ "wrapS": wrap_s, "wrapT": wrap_t }));
        let index = self.textures.number(json!({ "source": number, "sampler": sampler }));
        let mut info = json!({ "index": index });
        if let Some(set @ 1..) = uv_sets.iter().position(|name| *name == texture.uv_set) {
            info["texCoord"] = json!(set);
        }
        let [scale, offset] = placed(texture, tiles);
        if (offset, scale, texture.rotation) != ([0.0; 2], [1.0; 2], 0.0) {
            // glTF's `v` runs down the image.
            let (sin, cos) = texture.rotation.sin_cos();
            let offset = [offset[0] - sin * scale[1], 1.0 - cos * scale[1] - offset[1]];
            info["extensions"] = self.extension(
                "KHR_texture_transform",
                json!({ "offset": offset, "rotation": texture.rotation, "scale": scale }),
            );
        }
        Some((info, alpha))
    }
}

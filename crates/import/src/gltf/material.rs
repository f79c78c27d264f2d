//! glTF's materials and images.

use std::collections::HashMap;

use gltf::json::Index;
use planish_mesh::{Alpha, Material, Problem, Texture, TextureSlot};
use serde_json::Value;

use super::data::{Data, decoded, item};
use crate::context::Context;

const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

fn number(value: &Value, default: f32) -> f32 {
    value.as_f64().map(|number| number as f32).filter(|number| number.is_finite()).unwrap_or(default)
}

fn numbers<const N: usize>(value: &Value, default: f32) -> [f32; N] {
    std::array::from_fn(|index| number(&value[index], default))
}

/// The set of UVs that a texture lies on.
fn uv_set(info: &Value) -> u32 {
    number(&info["extensions"]["KHR_texture_transform"]["texCoord"], number(&info["texCoord"], 0.0)) as u32
}

/// A material, and the set of UVs that its textures lie on. It is read as plain JSON, since extensions change all of it.
pub(super) fn material(
    source: &Value,
    place: usize,
    images: &mut Images,
    context: &mut Context,
) -> Result<(Material, u32), Problem> {
    let mut material = Material::new(
        source["name"]
            .as_str()
            .filter(|name| !name.is_empty())
            .map_or(format!("material{place}"), str::to_owned),
    );
    let extension = |name: &str| &source["extensions"][format!("KHR_materials_{name}")];
    let (pbr, glossy) = (&source["pbrMetallicRoughness"], extension("pbrSpecularGlossiness"));
    let (color, base, roughness, metallic) = match glossy.is_object() {
        true => (
            &glossy["diffuseFactor"],
            &glossy["diffuseTexture"],
            1.0 - number(&glossy["glossinessFactor"], 1.0),
            0.0,
        ),
        false => (
            &pbr["baseColorFactor"],
            &pbr["baseColorTexture"],
            number(&pbr["roughnessFactor"], 1.0),
            number(&pbr["metallicFactor"], 1.0),
        ),
    };
    let [color @ .., mut opacity] = numbers::<4>(color, 1.0);
    let strength = number(&extension("emissive_strength")["emissiveStrength"], 1.0);
    let (mut emissive, mut glow) = (
        numbers::<3>(&source["emissiveFactor"], 0.0).map(|channel| strength * channel),
        &source["emissiveTexture"],
    );
    let mut alpha = match source["alphaMode"].as_str() {
        Some("BLEND") => Alpha::Blend,
        Some("MASK") => Alpha::Cutoff(number(&source["alphaCutoff"], 0.5)),
        _ => Alpha::Opaque,
    };
    opacity = if alpha == Alpha::Opaque { 1.0 } else { opacity };
    // Glass is drawn as a surface that hides little.
    let transmission = number(&extension("transmission")["transmissionFactor"], 0.0).clamp(0.0, 1.0);
    if transmission > 0.0 {
        (alpha, opacity) = (Alpha::Blend, opacity * (1.0 - 0.75 * transmission));
    }
    (material.diffuse, material.roughness, material.metallic) =
        (Some(color), Some(roughness), Some(metallic));
    if extension("unlit").is_object() {
        // All its light is its own. Pure black beside a texture would mean the texture alone.
        (emissive, glow, material.diffuse, material.metallic, material.roughness) =
            (color, base, Some([1e-6; 3]), Some(1.0), Some(1.0));
    }
    (material.emissive, material.opacity) =
        ((emissive != [0.0; 3]).then_some(emissive), (opacity < 1.0).then_some(opacity));
    (material.alpha, material.two_sided) = (Some(alpha), Some(source["doubleSided"] == true));

    let packed = &pbr["metallicRoughnessTexture"];
    let maps = [
        (TextureSlot::Diffuse, base, None, true),
        (TextureSlot::Emissive, glow, None, emissive != [0.0; 3]),
        (TextureSlot::Normal, &source["normalTexture"], None, true),
        (TextureSlot::Roughness, packed, Some(1), roughness > 0.0 && !glossy.is_object()),
        (TextureSlot::Metallic, packed, Some(2), metallic > 0.0),
        (TextureSlot::Occlusion, &source["occlusionTexture"], Some(0), true),
    ];
    let mut set = None;
    for (slot, info, channel, _) in maps.into_iter().filter(|map| map.3 && map.1.is_object()) {
        if *set.get_or_insert(uv_set(info)) != uv_set(info) {
            context.skip("textures on a second set of UVs", 1);
        } else if let Some(texture) = images.texture(info, context)? {
            let texture = texture.with_strength(number(&info["scale"], number(&info["strength"], 1.0)));
            material.textures.insert(slot, channel.into_iter().fold(texture, Texture::with_channel));
        }
    }
    Ok((material, set.unwrap_or(0)))
}

pub(super) struct Images<'a> {
    pub data: &'a Data<'a>,
    pub loaded: HashMap<usize, Texture>,
}

impl Images<'_> {
    fn texture(&mut self, info: &Value, context: &mut Context) -> Result<Option<Texture>, Problem> {
        let root = self.data.root;
        let source = item(&root.textures, Index::new(number(&info["index"], 0.0) as u32))?;
        let Some(mut texture) = self.image(source.source.value(), context)? else {
            context.skip("WebP and KTX textures", 1);
            return Ok(None);
        };
        let sampler = source.sampler.map(|sampler| item(&root.samplers, sampler)).transpose()?;
        let wraps =
            sampler.iter().flat_map(|sampler| [sampler.wrap_s, sampler.wrap_t]).filter_map(
                |wrap| match wrap {
                    gltf::json::validation::Checked::Valid(wrap) => Some(wrap.as_gl_enum()),
                    gltf::json::validation::Checked::Invalid => None,
                },
            );
        texture.clamp = wraps.clone().eq([CLAMP_TO_EDGE; 2]);
        context.skip(
            "mirrored repeats of textures",
            usize::from(wraps.into_iter().any(|wrap| wrap == MIRRORED_REPEAT)),
        );
        let transform = &info["extensions"]["KHR_texture_transform"];
        (texture.scale, texture.rotation) =
            (numbers(&transform["scale"], 1.0), number(&transform["rotation"], 0.0));
        // glTF's `v` runs down the image.
        let ([u, v], (sin, cos)) = (numbers(&transform["offset"], 0.0), texture.rotation.sin_cos());
        texture.offset = [u + sin * texture.scale[1], 1.0 - cos * texture.scale[1] - v];
        Ok(Some(texture))
    }

    fn image(&mut self, number: usize, context: &mut Context) -> Result<Option<Texture>, Problem> {
        let (None, Some(image)) = (self.loaded.get(&number), self.data.root.images.get(number)) else {
            return Ok(self.loaded.get(&number).cloned());
        };
        let bytes = match (image.buffer_view, &image.uri) {
            (Some(view), _) => Ok(self.data.view(view)?.to_vec()),
            (None, uri) => decoded(uri.as_deref().unwrap_or_default())?,
        };
        let texture = match bytes {
            Ok(bytes) => {
                context.spend(bytes.len() as u64)?;
                context.packed_texture(
                    &format!(
                        "{number}/{}",
                        image.name.as_deref().filter(|name| !name.is_empty()).unwrap_or("image")
                    ),
                    bytes.into(),
                )
            }
            Err(name) => context.texture(&name),
        };
        Ok(Some(self.loaded.entry(number).or_insert(texture).clone()))
    }
}

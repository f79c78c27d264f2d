//! glTF's materials and images.

use std::collections::HashMap;

use gltf::json::texture::WrappingMode;
use gltf::json::validation::Checked;
use planish_mesh::{Alpha, Material, Problem, Texture, TextureSlot, Tile, Wrap};
use serde_json::Value;

use super::data::{Data, decoded, item};
use crate::context::Context;

fn wrap(mode: Checked<WrappingMode>) -> Wrap {
    match mode {
        Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        Checked::Valid(WrappingMode::Repeat) | Checked::Invalid => Wrap::Repeat,
    }
}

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
    material.is_literal = true;
    material.is_unlit = extension("unlit").is_object();
    let strength = if material.is_unlit { 0.0 } else { strength };
    let emissive = numbers::<3>(&source["emissiveFactor"], 0.0).map(|channel| strength * channel);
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
    (material.emissive, material.opacity) =
        ((emissive != [0.0; 3]).then_some(emissive), (opacity < 1.0).then_some(opacity));
    (material.alpha, material.two_sided) = (Some(alpha), Some(source["doubleSided"] == true));

    let packed = &pbr["metallicRoughnessTexture"];
    let maps = [
        (TextureSlot::Diffuse, base, None, true),
        (TextureSlot::Emissive, &source["emissiveTexture"], None, emissive != [0.0; 3]),
        (TextureSlot::Normal, &source["normalTexture"], None, true),
        (TextureSlot::Roughness, packed, Some(1), roughness > 0.0 && !glossy.is_object()),
        (TextureSlot::Metallic, packed, Some(2), metallic > 0.0),
        (TextureSlot::Occlusion, &source["occlusionTexture"], Some(0), true),
    ];
    let mut set = None;
    for (slot, info, channel, _) in maps.into_iter().filter(|map| map.3 && map.1.is_object()) {
        if *set.get_or_insert(uv_set(info)) != uv_set(info) {
            context.skip("textures on a second set of UVs", 1);
        } else if let Some(mut texture) = images.texture(info, context)? {
            texture.strength = number(&info["scale"], number(&info["strength"], 1.0));
            texture.channel = channel;
            material.textures.insert(slot, texture);
        }
    }
    Ok((material, set.unwrap_or(0)))
}

pub(super) struct Images<'a> {
    data: &'a Data<'a>,
    loaded: HashMap<usize, Texture>,
}

impl<'a> Images<'a> {
    pub(super) fn new(data: &'a Data<'a>) -> Self {
        Self { data, loaded: HashMap::new() }
    }

    fn texture(&mut self, info: &Value, context: &mut Context) -> Result<Option<Texture>, Problem> {
        let root = self.data.root;
        let source = item("texture", &root.textures, number(&info["index"], 0.0) as usize)?;
        let Some(mut texture) = self.image(source.source.value(), context)? else {
            context.skip("WebP and KTX textures", 1);
            return Ok(None);
        };
        if let Some(sampler) = source.sampler {
            let sampler = item("sampler", &root.samplers, sampler.value())?;
            texture.wrap = [sampler.wrap_s, sampler.wrap_t].map(wrap);
        }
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
                    vec![Tile { place: [0; 2], bytes: bytes.into() }],
                )
            }
            Err(name) => context.texture(&name),
        };
        Ok(Some(self.loaded.entry(number).or_insert(texture).clone()))
    }
}

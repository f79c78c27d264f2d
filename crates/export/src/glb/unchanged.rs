//! Writes back a material that came from glTF, with all its extensions, samplers and images.

use std::sync::Arc;

use planish_mesh::{GltfMaterial, Material, Texture};
use serde_json::{Value, json};

use super::material::Materials;
use crate::Loss;
use crate::maps::{Map, Recipe};
use crate::texture::file_for_gltf;

impl Materials {
    /// `None` if it came from another format.
    pub(super) fn unchanged(&mut self, material: &Material, uv_sets: &[Arc<str>]) -> Option<Value> {
        let source = material.gltf.as_deref()?;
        let mut json: Value = serde_json::from_str(&source.json).ok().filter(Value::is_object)?;
        let had_color_map = json["pbrMetallicRoughness"]["baseColorTexture"].is_object();
        self.renumber(&mut json, source, uv_sets);
        self.note_extensions(&json);

        // Smoothing and its options change no more than these.
        json["name"] = json!(material.name);
        if material.two_sided.is_some_and(|is_two_sided| is_two_sided != (json["doubleSided"] == true)) {
            json["doubleSided"] = json!(material.two_sided);
        }
        if json["extensions"]["KHR_materials_pbrSpecularGlossiness"].is_object() {
            return Some(json);
        }
        let stated = [0, 1, 2, 3].map(|channel| {
            json["pbrMetallicRoughness"]["baseColorFactor"][channel].as_f64().unwrap_or(1.0) as f32
        });
        let mut set = |key: &str, value: Value| {
            if !json["pbrMetallicRoughness"].is_object() {
                json["pbrMetallicRoughness"] = json!({});
            }
            json["pbrMetallicRoughness"][key] = value;
        };
        if let Some([red, green, blue]) = material.diffuse.filter(|color| *color != stated[..3]) {
            set("baseColorFactor", json!([red, green, blue, stated[3]]));
        }
        let added =
            Recipe::new(material, Map::Color, |texture| !had_color_map && uv_sets.contains(&texture.uv_set));
        if let Some((info, _)) = added.and_then(|recipe| self.texture(recipe, uv_sets)) {
            set("baseColorTexture", info);
        }
        Some(json)
    }

    fn note_extensions(&mut self, json: &Value) {
        for (key, member) in json.as_object().into_iter().flatten().filter(|(key, _)| *key != "extras") {
            if key == "extensions" {
                self.extensions.extend(member.as_object().into_iter().flat_map(|all| all.keys().cloned()));
            }
            self.note_extensions(member);
        }
    }

    /// Gives the textures that some JSON names their numbers in the file, and takes out those that cannot be had.
    fn renumber(&mut self, json: &mut Value, source: &GltfMaterial, uv_sets: &[Arc<str>]) {
        let Some(members) = json.as_object_mut() else { return };
        members.retain(|key, member| {
            if key.ends_with("Texture") && member["index"].is_u64() {
                return self.renumber_texture(member, source, uv_sets).is_some();
            } else if key != "extras" {
                self.renumber(member, source, uv_sets);
            }
            true
        });
    }

    fn renumber_texture(
        &mut self,
        info: &mut Value,
        source: &GltfMaterial,
        uv_sets: &[Arc<str>],
    ) -> Option<()> {
        let mut texture: Value =
            serde_json::from_str(source.textures.get(info["index"].as_u64()? as usize)?).ok()?;
        let mut has_uvs = true;
        for pointer in ["/extensions/KHR_texture_transform/texCoord", "/texCoord"] {
            let stated = info.pointer(pointer).and_then(Value::as_u64);
            let name = stated.filter(|&set| set > 0).map(|set| set.to_string()).unwrap_or_default();
            let place = uv_sets.iter().position(|set| **set == name);
            has_uvs &= place.is_some() || stated.is_none() && pointer != "/texCoord";
            if let Some(slot) = info.pointer_mut(pointer) {
                *slot = json!(place);
            }
        }

        let mut copy = |holder: &mut Value| {
            let image = source.images.get(holder["source"].as_u64()? as usize)?;
            holder["source"] = json!(self.copy(image, has_uvs)?);
            Some(())
        };
        let has_plain_image = copy(&mut texture).is_some();
        let members = texture.as_object_mut()?;
        let mut extensions =
            members.shift_remove("extensions").and_then(|all| all.as_object().cloned()).unwrap_or_default();
        extensions.retain(|_, extension| copy(extension).is_some());
        if !has_plain_image {
            members.shift_remove("source");
            self.required.insert(extensions.keys().next()?.clone());
        }
        if !extensions.is_empty() {
            members.insert("extensions".to_owned(), extensions.into());
        }
        if let Some(sampler) = texture.get_mut("sampler") {
            *sampler = json!(self.samplers.number(sampler.take()));
        }
        self.note_extensions(&texture);
        info["index"] = json!(self.textures.number(texture));
        Some(())
    }

    /// The number of an image, which is added the first time.
    fn copy(&mut self, image: &Texture, has_uvs: bool) -> Option<usize> {
        let lost = |cause: String| Loss::Texture { path: image.path.clone(), cause };
        if !has_uvs {
            self.losses.push(lost("the mesh has no UVs".to_owned()));
            return None;
        }
        *self.copied.entry(image.path.clone()).or_insert_with(|| {
            self.images.push(file_for_gltf(image).map_err(|cause| self.losses.push(lost(cause))).ok()?);
            Some(self.images.len() - 1)
        })
    }
}

//! glTF's materials and images.

use std::collections::HashMap;

use std::sync::Arc;

use gltf::json::mesh::Primitive;
use planish_mesh::{Alpha, Code, GltfMaterial, Material, Problem, Texture, TextureSlot, Tile, Wrap};
use serde_json::{Value, json};

use super::data::{Data, decoded, item};
use super::others::uv_set_name;
use super::{index, list};
use crate::context::Context;

const CLAMP_TO_EDGE: usize = 33071;
const MIRRORED_REPEAT: usize = 33648;

/// A file's materials.
pub(super) struct Materials {
    /// Each with the set of UVs that its first texture lies on.
    all: Vec<(Material, u32)>,
    /// The names of the model's variants.
    variants: Vec<Value>,
}

impl Materials {
    pub(super) fn read(
        sources: &[Value],
        variants: Vec<Value>,
        mut images: Images,
        context: &mut Context,
    ) -> Result<Self, Problem> {
        let all =
            sources.iter().enumerate().map(|(place, source)| material(source, place, &mut images, context));
        Ok(Self { all: all.collect::<Result<_, _>>()?, variants })
    }

    /// The set of UVs that becomes a primitive's main one.
    pub(super) fn main_uvs(&self, primitive: &Primitive) -> u32 {
        primitive.material.and_then(|number| self.all.get(number.value())).map_or(0, |&(_, set)| set)
    }

    /// Which materials a primitive has in which variants.
    pub(super) fn variants_of(primitive: &Primitive) -> &Value {
        let extension =
            primitive.extensions.as_ref().and_then(|all| all.others.get("KHR_materials_variants"));
        extension.map_or(&Value::Null, |extension| &extension["mappings"])
    }

    /// That of a primitive of some mesh.
    pub(super) fn of(&self, primitive: &Primitive, mesh: &str) -> Result<Option<Material>, Problem> {
        let numbered = |number: usize| {
            let absent =
                || Problem::new(Code::BadIndex, format!("{mesh} uses a material that does not exist"));
            self.all.get(number).map(|(material, _)| material.clone()).ok_or_else(absent)
        };
        let Some(number) = primitive.material else { return Ok(None) };
        let mut material = numbered(number.value())?;
        for mapping in list(Self::variants_of(primitive)) {
            for variant in list(&mapping["variants"]).iter().filter_map(index) {
                let name =
                    item("variant", &self.variants, variant)?["name"].as_str().unwrap_or_default().to_owned();
                let other = numbered(index(&mapping["material"]).unwrap_or(usize::MAX))?;
                Arc::make_mut(material.gltf.get_or_insert_default()).variants.push((name, other));
            }
        }
        Ok(Some(material))
    }
}

fn wrap(mode: &Value) -> Wrap {
    match index(mode) {
        Some(CLAMP_TO_EDGE) => Wrap::Clamp,
        Some(MIRRORED_REPEAT) => Wrap::Mirror,
        _ => Wrap::Repeat,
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

/// A material, and the set of UVs that its first texture lies on. It is read as plain JSON, since extensions change all of it.
fn material(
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
    let pbr = &source["pbrMetallicRoughness"];
    let glossy = extension("pbrSpecularGlossiness");
    let (color, base, roughness, metallic) = if glossy.is_object() {
        (
            &glossy["diffuseFactor"],
            &glossy["diffuseTexture"],
            1.0 - number(&glossy["glossinessFactor"], 1.0),
            0.0,
        )
    } else {
        (
            &pbr["baseColorFactor"],
            &pbr["baseColorTexture"],
            number(&pbr["roughnessFactor"], 1.0),
            number(&pbr["metallicFactor"], 1.0),
        )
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
        alpha = Alpha::Blend;
        opacity *= 1.0 - 0.75 * transmission;
    }
    material.diffuse = Some(color);
    material.roughness = Some(roughness);
    material.metallic = Some(metallic);
    material.emissive = (emissive != [0.0; 3]).then_some(emissive);
    material.opacity = (opacity < 1.0).then_some(opacity);
    material.alpha = Some(alpha);
    material.two_sided = Some(source["doubleSided"] == true);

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
        let main_uvs = *set.get_or_insert(uv_set(info));
        if let Some(mut texture) = images.texture(info, context)? {
            texture.uv_set = uv_set_name(uv_set(info), main_uvs).into();
            texture.strength = number(&info["scale"], number(&info["strength"], 1.0));
            texture.channel = channel;
            material.textures.insert(slot, texture);
        }
    }
    let main_uvs = set.unwrap_or(0);
    let mut json = source.clone();
    let mut gathered = GltfMaterial::default();
    images.gather(&mut json, main_uvs, &mut gathered, context)?;
    gathered.json = json.to_string();
    material.gltf = Some(gathered.into());
    Ok((material, main_uvs))
}

/// Where the JSON of a texture may name an image. Those that most programs can read come first.
fn source_pointers(texture: &Value) -> Vec<String> {
    let mut extensions: Vec<&String> =
        texture["extensions"].as_object().into_iter().flat_map(|all| all.keys()).collect();
    extensions.sort_by_key(|name| !name.contains("webp"));
    let of_extensions = extensions.into_iter().map(|name| format!("/extensions/{name}/source"));
    ["/source".to_owned()].into_iter().chain(of_extensions).collect()
}

pub(super) struct Images<'a> {
    data: &'a Data<'a>,
    textures: Vec<Value>,
    samplers: Vec<Value>,
    loaded: HashMap<usize, Texture>,
}

impl<'a> Images<'a> {
    pub(super) fn new(data: &'a Data<'a>, textures: Vec<Value>, samplers: Vec<Value>) -> Self {
        Self { data, textures, samplers, loaded: HashMap::new() }
    }

    /// The JSON of the texture that a material names, with its sampler in the place of that one's index.
    fn source(&self, info: &Value) -> Result<Value, Problem> {
        let source = item("texture", &self.textures, index(&info["index"]).unwrap_or(0))?;
        let mut source = if source.is_object() { source.clone() } else { json!({}) };
        if let Some(sampler) = index(&source["sampler"]) {
            source["sampler"] = item("sampler", &self.samplers, sampler)?.clone();
        }
        Ok(source)
    }

    /// Moves the textures that some of a material's JSON names to `whole`, and numbers them and their UVs anew.
    fn gather(
        &mut self,
        json: &mut Value,
        main_uvs: u32,
        gathered: &mut GltfMaterial,
        context: &mut Context,
    ) -> Result<(), Problem> {
        for (key, member) in json.as_object_mut().into_iter().flatten().filter(|(key, _)| *key != "extras") {
            if !(key.ends_with("Texture") && member["index"].is_u64()) {
                self.gather(member, main_uvs, gathered, context)?;
                continue;
            }
            let mut source = self.source(member)?;
            for pointer in source_pointers(&source) {
                let Some(slot) = source.pointer_mut(&pointer) else { continue };
                let number = index(slot).unwrap_or(usize::MAX);
                item("image", &self.data.root.images, number)?;
                *slot = json!(gathered.images.len());
                gathered.images.extend(self.image(number, context)?);
            }
            member["index"] = json!(gathered.textures.len());
            gathered.textures.push(source.to_string());
            if main_uvs != 0 {
                member["texCoord"] = json!(uv_set_name(uv_set(member), main_uvs).parse().unwrap_or(0));
                let transform =
                    member.pointer_mut("/extensions/KHR_texture_transform").and_then(Value::as_object_mut);
                transform.map(|transform| transform.remove("texCoord"));
            }
        }
        Ok(())
    }

    fn texture(&mut self, info: &Value, context: &mut Context) -> Result<Option<Texture>, Problem> {
        let source = self.source(info)?;
        let image = source_pointers(&source).iter().find_map(|pointer| index(source.pointer(pointer)?));
        let Some(mut texture) = self.image(image.unwrap_or(usize::MAX), context)? else { return Ok(None) };
        texture.wrap = ["wrapS", "wrapT"].map(|axis| wrap(&source["sampler"][axis]));
        let transform = &info["extensions"]["KHR_texture_transform"];
        texture.scale = numbers(&transform["scale"], 1.0);
        texture.rotation = number(&transform["rotation"], 0.0);
        // glTF's `v` runs down the image.
        let [u, v] = numbers(&transform["offset"], 0.0);
        let (sin, cos) = texture.rotation.sin_cos();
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

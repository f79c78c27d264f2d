//! `UsdPreviewSurface` and its textures.

use anyhow::Result;
use glam::Vec4;

use openusd::sdf::{Path, Value};
use planish_mesh::{Alpha, Conversion, Material, Texture, TextureSlot, Wrap};

use super::files::Files;
use super::values::{Timed, numbers};

/// A material, and the primvars that it reads.
#[derive(Clone, Default)]
pub(super) struct Shading {
    pub material: Material,
    pub uvs: Option<String>,
    /// That which colours it.
    pub colors: Option<String>,
}

pub(super) enum Input {
    Plain(Option<Value>),
    /// A shader, and the name of its output.
    From(Timed, String),
}

/// Follows an attribute's connections through any node graphs.
pub(super) fn follow(prim: &Timed, name: &str) -> Result<Input> {
    let mut prim = prim.clone();
    let mut name = name.to_owned();
    let mut value = None;
    for _ in 0..32 {
        value = prim.value(&name)?.or(value);
        let sources = prim.attribute(&name)?.connections()?;
        let Some((path, property)) = sources.first().and_then(Path::split_property) else { break };
        prim = prim.at(prim.prim.stage().prim(path));
        name = property.to_owned();
        if let Some(output) =
            name.strip_prefix("outputs:").filter(|_| prim.kind().is_ok_and(|kind| kind == "Shader"))
        {
            return Ok(Input::From(prim, output.to_owned()));
        }
    }
    Ok(Input::Plain(value))
}

pub(super) fn plain(shader: &Timed, input: &str) -> Result<Option<Value>> {
    Ok(if let Input::Plain(value) = follow(shader, &format!("inputs:{input}"))? { value } else { None })
}

pub(super) fn floats<const N: usize>(value: Option<Value>) -> Option<[f32; N]> {
    Some(numbers(value?).first_chunk()?.map(|x| x as f32))
        .filter(|floats| floats.iter().all(|x| x.is_finite()))
}

pub(super) fn word(shader: &Timed, input: &str) -> Result<Option<String>> {
    Ok(plain(shader, input)?.and_then(|value| value.cast().ok()))
}

impl Shading {
    /// `None` if it has neither a preview surface nor one of MaterialX that we know.
    pub(super) fn of(prim: &Timed, files: &Files) -> Result<Option<Self>> {
        let blank = Self { material: Material::new(prim.name()?), ..Self::default() };
        let mut surfaces = Vec::new();
        for output in ["outputs:surface", "outputs:mtlx:surface"] {
            if let Input::From(surface, _) = follow(prim, output)? {
                surfaces.push(surface);
            }
        }
        let preview = match surfaces.first() {
            Some(surface) if surface.word("info:id")? == "UsdPreviewSurface" => {
                Some(blank.clone().of_preview(surface, files)?)
            }
            _ => None,
        };
        // Beside MaterialX, a preview is often only a stand-in with a colour.
        let has_maps = |shading: &Self| !shading.material.textures.is_empty();
        let Some(last) = surfaces
            .last()
            .filter(|_| preview.as_ref().is_none_or(|preview| surfaces.len() > 1 && !has_maps(preview)))
        else {
            return Ok(preview);
        };
        let full = blank.of_materialx(last, files)?;
        Ok(if full.as_ref().is_some_and(has_maps) { full } else { preview.or(full) })
    }

    fn of_preview(self, surface: &Timed, files: &Files) -> Result<Self> {
        let mut shading = self;
        let is_specular = floats(plain(surface, "useSpecularWorkflow")?) == Some([1.0]);
        let mut input = |name, slot| shading.input(surface, name, slot, files);
        let diffuse = input("diffuseColor", TextureSlot::Diffuse)?;
        let emissive = input("emissiveColor", TextureSlot::Emissive)?;
        let roughness = input("roughness", TextureSlot::Roughness)?;
        let metallic = if is_specular { Some([0.0; 3]) } else { input("metallic", TextureSlot::Metallic)? };
        let opacity = input("opacity", TextureSlot::Opacity)?;
        let _ = input("normal", TextureSlot::Normal)?;
        let _ = input("occlusion", TextureSlot::Occlusion)?;
        let material = &mut shading.material;
        material.is_literal = true;
        material.specular = floats(plain(surface, "specularColor")?).filter(|_| is_specular);
        material.clearcoat =
            floats(plain(surface, "clearcoat")?).map(|[amount]| amount).filter(|&amount| amount > 0.0);
        material.clearcoat_roughness = floats(plain(surface, "clearcoatRoughness")?)
            .map(|[roughness]| roughness)
            .filter(|_| material.clearcoat.is_some());
        (material.diffuse, material.emissive) = (
            diffuse.or(Some([0.18; 3])),
            emissive
                .filter(|&color| color != [0.0; 3] || material.textures.contains_key(&TextureSlot::Emissive)),
        );
        [material.roughness, material.metallic, material.opacity] =
            [roughness, metallic, opacity].map(|value| value.map(|value| value[0]));
        if material.is_unlit {
            material.diffuse = material.emissive.take();
        }
        let is_clear = material.textures.contains_key(&TextureSlot::Opacity)
            || material.opacity.is_some_and(|opacity| opacity < 1.0);
        material.alpha = Some(match floats(plain(surface, "opacityThreshold")?) {
            _ if !is_clear => Alpha::Opaque,
            Some([threshold]) if threshold > 0.0 => Alpha::Cutoff(threshold),
            _ => Alpha::Blend,
        });
        Ok(shading)
    }

    /// An input's value, or what multiplies its texture or its primvar.
    fn input(
        &mut self,
        surface: &Timed,
        name: &str,
        slot: TextureSlot,
        files: &Files,
    ) -> Result<Option<[f32; 3]>> {
        let (shader, output) = match follow(surface, &format!("inputs:{name}"))? {
            Input::Plain(value) => return Ok(floats(value.clone()).or(floats(value).map(|[x]| [x; 3]))),
            Input::From(shader, output) => (shader, output),
        };
        let id = shader.word("info:id")?;
        if id.starts_with("UsdPrimvarReader") && matches!(slot, TextureSlot::Diffuse | TextureSlot::Emissive)
        {
            // A surface that glows with its own colours is one that takes no light.
            self.material.is_unlit = slot == TextureSlot::Emissive && self.colors.is_none();
            self.colors = word(&shader, "varname")?;
            return Ok(Some([1.0; 3]));
        }
        let Some(Value::AssetPath(file)) = plain(&shader, "file")?.filter(|_| id == "UsdUVTexture") else {
            files.0.borrow_mut().context.skip("shaders other than UsdPreviewSurface and its textures", 1);
            return Ok(None);
        };
        let mut texture = files.0.borrow_mut().texture(file.resolved_path().unwrap_or(file.asset_path()));
        texture.wrap = [wrap(&shader, "wrapS")?, wrap(&shader, "wrapT")?];
        texture.channel = ["r", "g", "b", "a"].iter().position(|&name| name == output);
        let mut source = follow(&shader, "inputs:st")?;
        if let Input::From(transform, _) = &source
            && transform.word("info:id")? == "UsdTransform2d"
        {
            texture.scale = floats(plain(transform, "scale")?).unwrap_or([1.0; 2]);
            texture.offset = floats(plain(transform, "translation")?).unwrap_or_default();
            texture.rotation =
                floats(plain(transform, "rotation")?).map_or(0.0, |[degrees]| degrees.to_radians());
            source = follow(transform, "inputs:in")?;
        }
        if let Input::From(reader, _) = source {
            let primvar = word(&reader, "varname")?;
            texture.uv_set = primvar.as_deref().unwrap_or_default().into();
            self.uvs = self.uvs.take().or(primvar);
        }
        let factor = take_scale_and_bias(&shader, slot, &mut texture)?;
        let factor = [0, 1, 2].map(|channel| factor[texture.channel.unwrap_or(channel)]);
        self.material.textures.insert(slot, texture);
        Ok(Some(factor))
    }
}

fn wrap(shader: &Timed, input: &str) -> Result<Wrap> {
    Ok(match word(shader, input)?.as_deref() {
        Some("clamp") => Wrap::Clamp,
        Some("mirror") => Wrap::Mirror,
        _ => Wrap::Repeat,
    })
}

/// Parts what a `UsdUVTexture` does to its numbers into what any material can say, which is returned as a factor or
/// becomes the texture's strength, and a conversion of the image for the rest.
fn take_scale_and_bias(shader: &Timed, slot: TextureSlot, texture: &mut Texture) -> Result<[f32; 4]> {
    let mut scale = floats(plain(shader, "scale")?).map_or(Vec4::ONE, Vec4::from);
    let mut bias = floats(plain(shader, "bias")?).map_or(Vec4::ZERO, Vec4::from);
    let mut factor = Vec4::ONE;
    if slot == TextureSlot::Normal {
        // Scale and bias take the numbers from 0..1 to -1..1. A file that gives none means the usual ones.
        let strength = (scale.x / scale.z).abs();
        texture.strength = if strength.is_finite() { strength } else { 1.0 };
        let is_flipped = scale.cmplt(Vec4::ZERO);
        scale = Vec4::select(is_flipped, Vec4::NEG_ONE, Vec4::ONE);
        bias = Vec4::select(is_flipped, Vec4::ONE, Vec4::ZERO);
    } else if bias == Vec4::ZERO && scale.min_element() >= 0.0 {
        factor = std::mem::replace(&mut scale, Vec4::ONE);
    }
    let to_srgb = matches!(slot, TextureSlot::Diffuse | TextureSlot::Emissive);
    let from_srgb = match word(shader, "sourceColorSpace")?.as_deref() {
        Some("raw") => false,
        Some("sRGB") => slot != TextureSlot::Normal && texture.channel != Some(3),
        _ => to_srgb,
    };
    if from_srgb != to_srgb || scale != Vec4::ONE || bias != Vec4::ZERO {
        texture.conversion = Some(Conversion { from_srgb, scale: scale.into(), bias: bias.into(), to_srgb });
    }
    Ok(factor.into())
}

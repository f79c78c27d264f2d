//! `UsdPreviewSurface` and its textures.

use anyhow::Result;
use openusd::ar::split_package_relative_path_outer;
use openusd::schemas::shade::MaterialBindingAPI;
use openusd::sdf::{Path, Value};
use planish_mesh::{Alpha, Material, Texture, TextureSlot};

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

/// The material that is bound to a prim itself, or by the rules of binding if it says that it follows them.
pub(super) fn bound(prim: &Timed) -> Result<Option<Path>> {
    if let Some(api) = MaterialBindingAPI::get(prim.prim.stage(), prim.prim.path())? {
        return api
            .compute_bound_material("preview")?
            .map_or_else(|| api.compute_bound_material("full"), |path| Ok(Some(path)));
    }
    Ok(prim.prim.relationship("material:binding").targets()?.into_iter().next())
}

enum Input {
    Plain(Option<Value>),
    /// A shader, and the name of its output.
    From(Timed, String),
}

/// Follows an attribute's connections through any node graphs.
fn follow(prim: &Timed, name: &str) -> Result<Input> {
    let (mut prim, mut name, mut value) = (prim.clone(), name.to_owned(), None);
    for _ in 0..32 {
        value = prim.value(&name)?.or(value);
        let sources = prim.prim.attribute(name.as_str()).connections()?;
        let Some((path, property)) = sources.first().and_then(Path::split_property) else { break };
        (prim, name) = (prim.at(prim.prim.stage().prim(path)), property.to_owned());
        if let Some(output) =
            name.strip_prefix("outputs:").filter(|_| prim.kind().is_ok_and(|kind| kind == "Shader"))
        {
            return Ok(Input::From(prim, output.to_owned()));
        }
    }
    Ok(Input::Plain(value))
}

fn plain(shader: &Timed, input: &str) -> Result<Option<Value>> {
    Ok(if let Input::Plain(value) = follow(shader, &format!("inputs:{input}"))? { value } else { None })
}

fn floats<const N: usize>(value: Option<Value>) -> Option<[f32; N]> {
    Some(numbers(value?).first_chunk()?.map(|x| x as f32))
        .filter(|floats| floats.iter().all(|x| x.is_finite()))
}

fn word(shader: &Timed, input: &str) -> Result<Option<String>> {
    Ok(plain(shader, input)?.and_then(|value| value.cast().ok()))
}

impl Shading {
    /// `None` if it has no preview surface.
    pub(super) fn of(prim: &Timed, files: &Files) -> Result<Option<Self>> {
        let Input::From(surface, _) = follow(prim, "outputs:surface")? else { return Ok(None) };
        if surface.word("info:id")? != "UsdPreviewSurface" {
            return Ok(None);
        }
        let mut shading =
            Self { material: Material::new(prim.prim.path().name().unwrap_or_default()), ..Self::default() };
        let mut input = |name, slot| shading.input(&surface, name, slot, files);
        let (diffuse, emissive) =
            (input("diffuseColor", TextureSlot::Diffuse)?, input("emissiveColor", TextureSlot::Emissive)?);
        let (roughness, metallic) =
            (input("roughness", TextureSlot::Roughness)?, input("metallic", TextureSlot::Metallic)?);
        let (opacity, _, _) = (
            input("opacity", TextureSlot::Opacity)?,
            input("normal", TextureSlot::Normal)?,
            input("occlusion", TextureSlot::Occlusion)?,
        );
        let material = &mut shading.material;
        (material.diffuse, material.emissive) =
            (diffuse.or(Some([0.18; 3])), emissive.filter(|&color| color != [0.0; 3]));
        [material.roughness, material.metallic, material.opacity] =
            [roughness, metallic, opacity].map(|value| value.map(|value| value[0]));
        let is_clear = material.textures.contains_key(&TextureSlot::Opacity)
            || material.opacity.is_some_and(|opacity| opacity < 1.0);
        material.alpha = Some(match floats(plain(&surface, "opacityThreshold")?) {
            _ if !is_clear => Alpha::Opaque,
            Some([threshold]) if threshold > 0.0 => Alpha::Cutoff(threshold),
            _ => Alpha::Blend,
        });
        Ok(Some(shading))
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
        if id.starts_with("UsdPrimvarReader") && slot == TextureSlot::Diffuse {
            self.colors = word(&shader, "varname")?;
            return Ok(Some([1.0; 3]));
        }
        let Some(Value::AssetPath(file)) = plain(&shader, "file")?.filter(|_| id == "UsdUVTexture") else {
            files.0.borrow_mut().context.skip("shaders other than UsdPreviewSurface and its textures", 1);
            return Ok(None);
        };
        let (mut texture, scale) = (
            texture(file.resolved_path().unwrap_or(file.asset_path()), files),
            floats(plain(&shader, "scale")?),
        );
        texture.clamp = word(&shader, "wrapS")?.as_deref() == Some("clamp");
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
        if let (Input::From(reader, _), None) = (source, &self.uvs) {
            self.uvs = word(&reader, "varname")?;
        }
        // A normal map's scale is two, to bring its numbers from 0..1 to -1..1.
        let strength =
            scale.filter(|_| slot == TextureSlot::Normal).map_or(1.0, |[x, _, z, _]: [f32; 4]| x / z);
        let (channel, scale) =
            (["r", "g", "b", "a"].iter().position(|&name| name == output), scale.unwrap_or([1.0; 4]));
        let texture = texture.with_strength(if strength.is_finite() { strength } else { 1.0 });
        self.material.textures.insert(slot, channel.into_iter().fold(texture, Texture::with_channel));
        Ok(Some([0, 1, 2].map(|own| scale[channel.unwrap_or(own)])))
    }
}

fn texture(name: &str, files: &Files) -> Texture {
    let shelf = &mut *files.0.borrow_mut();
    match split_package_relative_path_outer(name).map(|(archive, entry)| (shelf.bytes(name), archive, entry))
    {
        Some((Ok(bytes), archive, entry)) => {
            shelf.context.packed_texture(&format!("{archive}/{entry}"), bytes)
        }
        Some((Err(_), _, entry)) => shelf.context.texture(&entry),
        None => shelf.context.texture(name),
    }
}

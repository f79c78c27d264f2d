//! Turns a model's materials into the renderer's looks, and loads their textures.

use std::collections::HashMap;
use std::path::Path;

use image::{Rgba, RgbaImage};
use planish_export::internal::{apply_opacity, read_image};
use planish_gpu::Gpu;
use planish_mesh::{Material, Mesh, TextureSlot};
use planish_render::{Look, Texture};

use crate::{Journal, Model, Problem};
use planish_pipeline::internal::Budget;

/// Uploading holds about this many copies of an image: decoded, as RGBA, with mipmaps, and on the device.
const COPIES: u64 = 4;

#[derive(Debug)]
pub(crate) struct Appearance {
    /// For each material, and then for faces that have none. Each says whether it has colour, or only holes.
    textures: Vec<Option<(Texture, bool)>>,
    pub bytes: u64,
}

impl Appearance {
    pub(crate) fn has_textures(&self) -> bool {
        self.textures.iter().any(Option::is_some)
    }

    /// A material's texture that cannot be read is a warning. The `fallback` was asked for, so that is an error.
    pub(crate) fn load(
        gpu: &Gpu,
        model: &Model,
        fallback: Option<&Path>,
        journal: &mut Journal,
    ) -> Result<Self, Problem> {
        let (mut left, mut bytes, mut loaded) =
            (Budget::new(model.source.reading().max_memory).bytes, 0, HashMap::new());
        let unreadable = |path: &Path, cause: String| {
            Problem::new("bad-texture", format!("cannot read this texture: {cause}")).in_file(path)
        };
        let mut load =
            |color: Option<&Path>, opacity: Option<&Path>| -> Result<Option<(Texture, bool)>, Problem> {
                let key = (color.map(Path::to_owned), opacity.map(Path::to_owned));
                if color.or(opacity).is_none() || loaded.contains_key(&key) {
                    return Ok(loaded.get(&key).cloned());
                }
                let read = |path: &Path| {
                    read_image(path, left / COPIES)
                        .map(|(image, _)| image)
                        .map_err(|cause| unreadable(path, cause))
                };
                let mut image = color.map_or(Ok(RgbaImage::from_pixel(1, 1, Rgba([255; 4]))), read)?;
                opacity.map(read).transpose()?.iter().for_each(|opacity| apply_opacity(&mut image, opacity));
                (left, bytes) = (left.saturating_sub(image.len() as u64), bytes + image.len() as u64);
                let texture =
                    Texture::new(gpu.device(), gpu.queue(), image.dimensions().into(), image.as_chunks().0)?;
                Ok(Some(loaded.entry(key).or_insert((texture, color.is_some())).clone()))
            };
        let plain = load(fallback, None)?;
        if model.mesh().uvs().is_none() {
            let message = "it has no UVs, so the texture is not shown";
            journal.warnings.extend(fallback.map(|_| Problem::new("no-uvs", message).in_file(model.path())));
            return Ok(Self { textures: Vec::new(), bytes: 0 });
        }
        let mut textures = Vec::new();
        for (material, number) in model.mesh().materials().iter().zip(0..) {
            // The reader has warned of those that are missing.
            let map = |slot| {
                material
                    .textures
                    .get(&slot)
                    .map(|texture| texture.path.as_path())
                    .filter(|path| path.is_file())
            };
            let is_used = !material.textures.is_empty()
                && model.mesh().labels().any(|labels| labels.material == Some(number));
            let texture = if is_used {
                load(map(TextureSlot::Diffuse).or(fallback), map(TextureSlot::Opacity))
            } else {
                Ok(plain.clone())
            };
            textures.push(texture.map_err(|problem| journal.warnings.push(problem)).unwrap_or_default());
        }
        textures.push(plain);
        Ok(Self { textures, bytes })
    }

    pub(crate) fn look<'a>(&'a self, mesh: &Mesh, material: Option<u32>) -> Look<'a> {
        let number = material.map_or(mesh.materials().len(), |material| material as usize);
        let texture = self.textures.get(number).and_then(Option::as_ref);
        let (mut look, has_color) =
            (Look::default(), texture.is_some_and(|texture| texture.1) || mesh.colors().is_some());
        look.texture = texture.map(|texture| &texture.0);
        look.color = if has_color { [1.0; 3] } else { look.color };
        let Some(material): Option<&Material> = mesh.materials().get(number) else { return look };
        if material.diffuse.is_some() {
            look.color = material.tint(has_color);
        }
        look.opacity = material.opacity.unwrap_or(1.0).clamp(0.0, 1.0);
        look.emissive = material.emissive.unwrap_or_default();
        look.roughness = material.perceived_roughness();
        look.metallic = material.metallic.unwrap_or(0.0).clamp(0.0, 1.0);
        if let Some(map) =
            material.textures.get(&TextureSlot::Diffuse).or(material.textures.get(&TextureSlot::Opacity))
        {
            (look.uv_scale, look.uv_offset, look.clamp) = (map.scale, map.offset, map.clamp);
        }
        look
    }
}

//! Turns MTL materials into glTF's, and gathers their images.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::PathBuf;

use image::{ImageFormat, Rgba, RgbaImage};
use planish_mesh::{Material, Texture, TextureSlot};
use serde_json::{Value, json};

use crate::Loss;
use crate::texture::{apply_opacity, read_image};

const MAX_IMAGE_BYTES: u64 = 2 << 30;
const REPEAT: u32 = 10497;
const CLAMP_TO_EDGE: u32 = 33071;

/// The paths of an image and of its opacity map.
type Sources = (PathBuf, Option<PathBuf>);

#[derive(Default)]
pub(crate) struct Materials {
    pub materials: Vec<Value>,
    pub textures: Vec<Value>,
    pub samplers: Vec<Value>,
    /// Each image's file and media type.
    pub images: Vec<(Vec<u8>, &'static str)>,
    pub has_transforms: bool,
    pub has_normal_maps: bool,
    pub losses: Vec<Loss>,

    image_numbers: HashMap<Sources, Option<(usize, Pixels)>>,
}

#[derive(Clone, Copy)]
struct Pixels {
    has_alpha: bool,
    is_grey: bool,
}

impl Materials {
    /// Adds a material and returns its number. Textures need UVs.
    pub(crate) fn add(&mut self, material: &Material, has_uvs: bool) -> usize {
        let unit = |x: f32| x.clamp(0.0, 1.0);
        let map = |slot| material.textures.get(&slot).filter(|_| has_uvs);
        let opacity_map = map(TextureSlot::Opacity);
        let base = map(TextureSlot::Diffuse)
            .or(opacity_map)
            .and_then(|texture| self.texture(texture, opacity_map, map(TextureSlot::Diffuse).is_none()));
        let [r, g, b] = material.tint(base.is_some() && map(TextureSlot::Diffuse).is_some()).map(unit);
        let opacity = unit(material.opacity.unwrap_or(1.0));
        let mut out = json!({
            "name": material.name,
            "doubleSided": true,
            "pbrMetallicRoughness": {
                "baseColorFactor": [r, g, b, opacity],
                "metallicFactor": unit(material.metallic.unwrap_or(0.0)),
                "roughnessFactor": material.perceived_roughness(),
            },
        });
        if let Some((texture, look)) = base {
            out["pbrMetallicRoughness"]["baseColorTexture"] = texture;
            out["alphaMode"] = json!(if look.has_alpha { "MASK" } else { "OPAQUE" });
        }
        if opacity < 1.0 {
            out["alphaMode"] = json!("BLEND");
        }
        let mut emissive = material.emissive.unwrap_or_default();
        if let Some((texture, _)) =
            map(TextureSlot::Emissive).and_then(|texture| self.texture(texture, None, false))
        {
            out["emissiveTexture"] = texture;
            emissive = if emissive == [0.0; 3] { [1.0; 3] } else { emissive };
        }
        out["emissiveFactor"] = json!(emissive.map(unit));
        // Blender writes normal maps as bump maps. A true bump map is grey.
        let bump = map(TextureSlot::Bump).filter(|bump| self.look(bump).is_some_and(|look| !look.is_grey));
        let normal = map(TextureSlot::Normal).or(bump);
        if let Some((texture, _)) = normal.and_then(|texture| self.texture(texture, None, false)) {
            (out["normalTexture"], self.has_normal_maps) = (texture, true);
        }

        let is_carried = |slot: &TextureSlot, texture: &Texture| {
            has_uvs && matches!(slot, TextureSlot::Diffuse | TextureSlot::Opacity | TextureSlot::Emissive)
                || normal == Some(texture)
        };
        for (slot, texture) in material.textures.iter().filter(|(slot, texture)| !is_carried(slot, texture)) {
            let cause = if has_uvs {
                format!("{slot:?} maps are not written to GLB")
            } else {
                "the mesh has no UVs".to_owned()
            };
            self.losses.push(Loss::Texture { path: texture.path.clone(), cause });
        }
        self.materials.push(out);
        self.materials.len() - 1
    }

    fn look(&self, texture: &Texture) -> Option<Pixels> {
        read_image(&texture.path, MAX_IMAGE_BYTES).ok().map(|(image, _)| Pixels::of(&image))
    }

    fn texture(
        &mut self,
        texture: &Texture,
        opacity: Option<&Texture>,
        is_only_opacity: bool,
    ) -> Option<(Value, Pixels)> {
        let key = (
            if is_only_opacity { PathBuf::new() } else { texture.path.clone() },
            opacity.map(|map| map.path.clone()),
        );
        let (image, look) =
            (*self.image_numbers.entry(key).or_insert_with_key(|(path, opacity)| {
                match encode(path, opacity.as_ref()) {
                    Ok((file, look)) => {
                        self.images.push(file);
                        Some((self.images.len() - 1, look))
                    }
                    Err(cause) => {
                        self.losses.push(Loss::Texture { path: texture.path.clone(), cause });
                        None
                    }
                }
            }))?;
        let wrap = if texture.clamp { CLAMP_TO_EDGE } else { REPEAT };
        self.textures.push(json!({ "source": image, "sampler": self.samplers.len() }));
        self.samplers.push(json!({ "wrapS": wrap, "wrapT": wrap }));
        let mut info = json!({ "index": self.textures.len() - 1 });
        if (texture.offset, texture.scale) != ([0.0; 2], [1.0; 2]) {
            // glTF's `v` runs down the image.
            let offset = [texture.offset[0], 1.0 - texture.scale[1] - texture.offset[1]];
            info["extensions"] =
                json!({ "KHR_texture_transform": { "offset": offset, "scale": texture.scale } });
            self.has_transforms = true;
        }
        Some((info, look))
    }
}

impl Pixels {
    fn of(image: &RgbaImage) -> Self {
        let is_grey = image.pixels().all(|pixel| pixel[0].abs_diff(pixel[2]) < 16);
        Self { has_alpha: image.pixels().any(|pixel| pixel[3] < 255), is_grey }
    }
}

/// PNG and JPEG files are embedded as they are, and anything else as PNG. An empty `path` is plain white.
fn encode(path: &PathBuf, opacity: Option<&PathBuf>) -> Result<((Vec<u8>, &'static str), Pixels), String> {
    let white = (RgbaImage::from_pixel(1, 1, Rgba([255; 4])), None);
    let (mut image, mut format) =
        if path.as_os_str().is_empty() { white } else { read_image(path, MAX_IMAGE_BYTES)? };
    if let Some(Ok((opacity, _))) = opacity.map(|path| read_image(path, MAX_IMAGE_BYTES)) {
        apply_opacity(&mut image, &opacity);
        format = None;
    }
    let file = if let Some(format @ (ImageFormat::Png | ImageFormat::Jpeg)) = format {
        (std::fs::read(path).map_err(|error| error.to_string())?, format.to_mime_type())
    } else {
        let mut png = Cursor::new(Vec::new());
        image.write_to(&mut png, ImageFormat::Png).map_err(|error| error.to_string())?;
        (png.into_inner(), "image/png")
    };
    Ok((file, Pixels::of(&image)))
}

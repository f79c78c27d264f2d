//! Materials as `UsdPreviewSurface`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec4;
use openusd::gf::{vec2f, vec3f, vec4f};
use openusd::sdf::{AssetPath, Value};
use planish_mesh::{Alpha, Material, Palette, Texture, TextureSlot, Wrap, name_from};

use super::layer::{Layer, identifier, token};
use crate::Loss;
use crate::texture::{Image, placed};

/// How a layer names an image, and what is in that.
#[derive(Clone)]
struct Named {
    name: String,
    tiles: [u32; 2],
    is_grey: bool,
    has_alpha: bool,
}

#[derive(Default)]
pub(super) struct Materials<'a> {
    /// Where the layer will lie, or `None` if it goes in an archive with its images.
    pub folder: Option<&'a Path>,
    /// The prim that they go under.
    pub root: &'a str,
    pub packed: Vec<(String, Arc<[u8]>)>,
    pub losses: Vec<Loss>,
    scope: Option<String>,
    palette: Palette,
    /// By their numbers in the palette, and whether the mesh has UVs and colours.
    paths: HashMap<(u32, [bool; 2]), String>,
    images: HashMap<PathBuf, Option<Named>>,
}

fn shader(layer: &mut Layer, material: &str, name: &str, id: &str) -> String {
    let shader = layer.prim(material, name, "Shader");
    layer.attribute(&shader, "uniform token", "info:id", token(id));
    shader
}

/// Whether the JSON of a material has an extension that none of a material's own fields stands for.
fn has_unknown_extension(json: &str) -> bool {
    let json: serde_json::Value = serde_json::from_str(json).unwrap_or_default();
    let is_known = |name: &String| {
        ["unlit", "emissive_strength", "Glossiness"].iter().any(|known| name.ends_with(known))
    };
    json["extensions"].as_object().is_some_and(|all| !all.keys().all(is_known))
}

/// A shader that reads a primvar, by its output.
fn reader(layer: &mut Layer, material: &str, primvar: &str, kind: &str) -> String {
    let reader = shader(layer, material, primvar, &format!("UsdPrimvarReader_{kind}"));
    layer.attribute(&reader, "string", "inputs:varname", primvar.to_owned());
    layer.declare(&reader, kind, "outputs:result");
    reader + ".outputs:result"
}

impl<'a> Materials<'a> {
    pub(super) fn new(root: &'a str, folder: Option<&'a Path>) -> Self {
        Self { root, folder, ..Self::default() }
    }

    /// The path of a material, which is added the first time.
    pub(super) fn path(&mut self, layer: &mut Layer, material: &Material, has: [bool; 2]) -> String {
        let key = (self.palette.number(material), has);
        if !self.paths.contains_key(&key) {
            let path = self.add(layer, material, has);
            self.paths.insert(key, path);
        }
        self.paths[&key].clone()
    }

    fn image(&mut self, texture: &Texture) -> Option<Named> {
        let name = || {
            let image = Image::read_unconverted(texture);
            let (is_grey, has_alpha) =
                image.as_ref().map_or((false, false), |image| (image.is_grey(), image.has_alpha()));
            if let Some(folder) = self.folder.filter(|_| !texture.is_packed()) {
                let name = name_from(folder, &texture.path);
                if name.contains(char::is_control) || name.contains("@@@") || name.ends_with('@') {
                    let cause = "USD cannot hold its name".to_owned();
                    self.losses.push(Loss::Texture { path: texture.path.clone(), cause });
                    return None;
                }
                return Some(Named {
                    name: if name.starts_with("../") || Path::new(&name).is_absolute() {
                        name
                    } else {
                        format!("./{name}")
                    },
                    tiles: [1; 2],
                    is_grey,
                    has_alpha,
                });
            }
            let image = image.and_then(|image| {
                self.folder.map_or(Ok(image), |_| Err("only USDZ holds images".to_owned()))
            });
            let file = image.and_then(|image| Ok((image.encoded()?, image.tiles)));
            let ((bytes, format), tiles) = file
                .map_err(|cause| self.losses.push(Loss::Texture { path: texture.path.clone(), cause }))
                .ok()?;
            let stem = identifier(&texture.path.file_stem().unwrap_or_default().to_string_lossy());
            let name = format!("{}/{stem}.{}", self.packed.len(), format.extensions_str()[0]);
            self.packed.push((name.clone(), bytes));
            Some(Named { name, tiles, is_grey, has_alpha })
        };
        self.images.entry(texture.path.clone()).or_insert_with(name).clone()
    }

    fn add(&mut self, layer: &mut Layer, material: &Material, [has_uvs, has_colors]: [bool; 2]) -> String {
        let scope = self.scope.get_or_insert_with(|| layer.prim(self.root, "Materials", "Scope"));
        let path = layer.prim(scope, &material.name, "Material");
        let surface = shader(layer, &path, "Surface", "UsdPreviewSurface");
        layer.declare(&surface, "token", "outputs:surface");
        layer.connect(&path, "token", "outputs:surface", format!("{surface}.outputs:surface"));

        let mut map = |slot| {
            material
                .textures
                .get(&slot)
                .filter(|_| has_uvs)
                .and_then(|texture| Some((texture, self.image(texture)?)))
        };
        let color = map(TextureSlot::Diffuse);
        let glow = map(TextureSlot::Emissive);
        let own_alpha =
            color.clone().filter(|color| color.1.has_alpha && material.alpha != Some(Alpha::Opaque));
        let [roughness, metallic] = material.finish(has_uvs);
        let is_tinted = has_colors && color.is_some();
        let mut lit = ("diffuseColor", material.tint(color.is_some()), color);
        let mut glowing = ("emissiveColor", material.glow(glow.is_some()), glow);
        if material.is_unlit {
            // All its light is its own.
            glowing = (glowing.0, lit.1, lit.2);
            lit = (lit.0, [0.0; 3], None);
        }
        let painted = if material.is_unlit { glowing.0 } else { lit.0 };
        let inputs = [
            lit,
            glowing,
            ("roughness", [roughness; 3], map(TextureSlot::Roughness)),
            ("metallic", [metallic; 3], map(TextureSlot::Metallic)),
            ("opacity", [material.opacity.unwrap_or(1.0); 3], map(TextureSlot::Opacity).or(own_alpha)),
            (
                "normal",
                [1.0; 3],
                map(TextureSlot::Normal)
                    .or_else(|| map(TextureSlot::Bump))
                    .filter(|normal| !normal.1.is_grey),
            ),
            ("occlusion", [1.0; 3], map(TextureSlot::Occlusion)),
        ];
        for (slot, texture) in &material.textures {
            if !inputs.iter().flat_map(|input| &input.2).any(|used| used.0 == texture)
                && !matches!(self.images.get(&texture.path), Some(None))
            {
                let cause = if has_uvs {
                    format!("{} maps are not written to USD", <&str>::from(slot))
                } else {
                    "the mesh has no UVs".to_owned()
                };
                self.losses.push(Loss::Texture { path: texture.path.clone(), cause });
            }
        }
        if is_tinted {
            self.losses.push(Loss::TintedTexture { material: material.name.clone() });
        }
        if material.gltf.as_ref().is_some_and(|gltf| has_unknown_extension(&gltf.json))
            && !self.losses.contains(&Loss::MaterialExtensions)
        {
            self.losses.push(Loss::MaterialExtensions);
        }
        let mut readers = HashMap::new();
        for (name, [x, y, z], source) in inputs {
            let input = format!("inputs:{name}");
            let is_color = name.ends_with("Color");
            let kind = if is_color {
                "color3f"
            } else if name == "normal" {
                "normal3f"
            } else {
                "float"
            };
            let Some((texture, image)) = source else {
                match name {
                    "normal" | "occlusion" => {}
                    _ if name == painted && has_colors => {
                        let colors = reader(layer, &path, "displayColor", "float3");
                        layer.connect(&surface, kind, &input, colors);
                    }
                    _ => drop(layer.attribute(
                        &surface,
                        kind,
                        &input,
                        if is_color { vec3f(x, y, z).into() } else { Value::Float(x) },
                    )),
                }
                continue;
            };
            let set = super::mesh::primvar_name(planish_mesh::Role::Uv, &texture.uv_set);
            let uvs =
                readers.entry(set).or_insert_with_key(|set| reader(layer, &path, set, "float2")).clone();
            let sampler = sampler(layer, &path, name, texture, &image, uvs);
            let is_srgb = texture.conversion.map_or(is_color, |conversion| conversion.from_srgb);
            layer.attribute(
                &sampler,
                "token",
                "inputs:sourceColorSpace",
                token(if is_srgb { "sRGB" } else { "raw" }),
            );
            let (mut scale, mut bias) = match name {
                // A normal map's numbers go from 0..1 to -1..1.
                "normal" => {
                    let strength = Vec4::new(texture.strength, texture.strength, 1.0, 0.0);
                    ((2.0 * strength).with_w(1.0), -strength + 0.0)
                }
                _ => (Vec4::new(x, y, z, if kind == "float" { x } else { 1.0 }), Vec4::ZERO),
            };
            if let Some(conversion) = texture.conversion {
                bias += scale * Vec4::from(conversion.bias);
                scale *= Vec4::from(conversion.scale);
            }
            if bias != Vec4::ZERO {
                layer.attribute(&sampler, "float4", "inputs:bias", vec4f(bias.x, bias.y, bias.z, bias.w));
            }
            layer.attribute(&sampler, "float4", "inputs:scale", vec4f(scale.x, scale.y, scale.z, scale.w));
            let channel = texture.channel.unwrap_or(if name == "opacity" && image.has_alpha { 3 } else { 0 });
            let output =
                format!("outputs:{}", if kind == "float" { ["r", "g", "b", "a"][channel] } else { "rgb" });
            layer.declare(&sampler, if kind == "float" { kind } else { "float3" }, &output);
            layer.connect(&surface, kind, &input, format!("{sampler}.{output}"));
        }
        if let Some(Alpha::Cutoff(cutoff)) = material.alpha {
            layer.attribute(&surface, "float", "inputs:opacityThreshold", cutoff);
        }
        path
    }
}

fn sampler(
    layer: &mut Layer,
    material: &str,
    input: &str,
    texture: &Texture,
    image: &Named,
    mut uvs: String,
) -> String {
    let [scale, offset] = placed(texture, image.tiles);
    if (scale, offset, texture.rotation) != ([1.0; 2], [0.0; 2], 0.0) {
        let transform = shader(layer, material, &format!("{input}Transform"), "UsdTransform2d");
        layer.connect(&transform, "float2", "inputs:in", uvs);
        layer.attribute(&transform, "float2", "inputs:scale", vec2f(scale[0], scale[1]));
        layer.attribute(&transform, "float", "inputs:rotation", texture.rotation.to_degrees());
        layer.attribute(&transform, "float2", "inputs:translation", vec2f(offset[0], offset[1]));
        layer.declare(&transform, "float2", "outputs:result");
        uvs = transform + ".outputs:result";
    }
    let sampler = shader(layer, material, &format!("{input}Texture"), "UsdUVTexture");
    layer.attribute(&sampler, "asset", "inputs:file", Value::AssetPath(AssetPath::new(&image.name)));
    layer.connect(&sampler, "float2", "inputs:st", uvs);
    for (input, wrap) in ["inputs:wrapS", "inputs:wrapT"].into_iter().zip(texture.wrap) {
        let word = match wrap {
            Wrap::Repeat => "repeat",
            Wrap::Clamp => "clamp",
            Wrap::Mirror => "mirror",
        };
        layer.attribute(&sampler, "token", input, token(word));
    }
    sampler
}

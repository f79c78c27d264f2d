//! The main maps and values of a MaterialX surface.

use anyhow::Result;
use openusd::sdf::Value;
use planish_mesh::{Alpha, Texture, TextureSlot, Wrap};

use super::files::Files;
use super::material::{Input, Shading, floats, follow, plain, word};
use super::values::Timed;

/// A graph is followed through no more nodes than this, in all, for one input.
const MOST_NODES: usize = 64;

/// An input, its value if the file gives none, and the input that it is multiplied by with that one's.
type Term = (TextureSlot, &'static str, f32, Option<(&'static str, f32)>);

/// The terms of each kind of surface, by a word in its id.
const SURFACES: [(&str, [Term; 7]); 4] = {
    use TextureSlot::{Diffuse, Emissive, Metallic, Normal, Occlusion, Opacity, Roughness};
    [
        (
            "standard_surface",
            [
                (Diffuse, "base_color", 0.8, Some(("base", 1.0))),
                (Emissive, "emission_color", 1.0, Some(("emission", 0.0))),
                (Roughness, "specular_roughness", 0.2, None),
                (Metallic, "metalness", 0.0, None),
                (Opacity, "opacity", 1.0, None),
                (Normal, "normal", 1.0, None),
                (Occlusion, "occlusion", 1.0, None),
            ],
        ),
        (
            "open_pbr_surface",
            [
                (Diffuse, "base_color", 0.8, Some(("base_weight", 1.0))),
                (Emissive, "emission_color", 1.0, Some(("emission_luminance", 0.0))),
                (Roughness, "specular_roughness", 0.3, None),
                (Metallic, "base_metalness", 0.0, None),
                (Opacity, "geometry_opacity", 1.0, None),
                (Normal, "geometry_normal", 1.0, None),
                (Occlusion, "occlusion", 1.0, None),
            ],
        ),
        (
            "gltf_pbr",
            [
                (Diffuse, "base_color", 1.0, None),
                (Emissive, "emissive", 0.0, Some(("emissive_strength", 1.0))),
                (Roughness, "roughness", 1.0, None),
                (Metallic, "metallic", 1.0, None),
                (Opacity, "alpha", 1.0, None),
                (Normal, "normal", 1.0, None),
                (Occlusion, "occlusion", 1.0, None),
            ],
        ),
        (
            "UsdPreviewSurface",
            [
                (Diffuse, "diffuseColor", 0.18, None),
                (Emissive, "emissiveColor", 0.0, None),
                (Roughness, "roughness", 0.5, None),
                (Metallic, "metallic", 0.0, None),
                (Opacity, "opacity", 1.0, None),
                (Normal, "normal", 1.0, None),
                (Occlusion, "occlusion", 1.0, None),
            ],
        ),
    ]
};

/// What feeds an input: a value, or an image and what multiplies that.
struct Feed {
    factor: [f32; 3],
    texture: Option<Texture>,
}

struct Graph<'a> {
    files: &'a Files,
    nodes_left: usize,
}

impl Graph<'_> {
    fn feed(&mut self, shader: &Timed, input: &str) -> Result<Option<Feed>> {
        let (node, output) = match follow(shader, &format!("inputs:{input}"))? {
            Input::Plain(value) => {
                let factor = floats(value.clone()).or(floats(value).map(|[x]| [x; 3]));
                return Ok(factor.map(|factor| Feed { factor, texture: None }));
            }
            Input::From(node, output) => (node, output),
        };
        let Some(nodes_left) = self.nodes_left.checked_sub(1) else { return Ok(None) };
        self.nodes_left = nodes_left;

        let mut feed = if let Some(Value::AssetPath(file)) = plain(&node, "file")? {
            let texture =
                self.files.0.borrow_mut().texture(file.resolved_path().unwrap_or(file.asset_path()));
            Some(Feed { factor: [1.0; 3], texture: Some(laid(texture, &node)?) })
        } else if node.word("info:id")?.contains("multiply") {
            let product = |(a, b): (Feed, Feed)| Feed {
                factor: [0, 1, 2].map(|channel| a.factor[channel] * b.factor[channel]),
                texture: a.texture.or(b.texture),
            };
            self.feed(&node, "in1")?.zip(self.feed(&node, "in2")?).map(product)
        } else {
            // Any other node is taken to pass on its main input, as those that convert, correct or mix nearly do.
            let mut feeds = Vec::new();
            for input in ["in", "in1", "value", "bg", "fg", "in2"] {
                feeds.extend(self.feed(&node, input)?);
            }
            feeds.into_iter().min_by_key(|feed| feed.texture.is_none())
        };
        if let Some(texture) = feed.as_mut().and_then(|feed| feed.texture.as_mut()) {
            let letter = output.strip_prefix("out").unwrap_or(&output);
            let named = ["r", "g", "b", "a", "x", "y", "z", "w"].iter().position(|&known| known == letter);
            let numbered = floats(plain(&node, "index")?).map(|[index]| index as usize);
            texture.channel = named.or(numbered).map(|channel| channel % 4).or(texture.channel);
        }
        Ok(feed)
    }
}

/// A texture as its image node lays it on the UVs.
fn laid(mut texture: Texture, image: &Timed) -> Result<Texture> {
    texture.scale = floats(plain(image, "uvtiling")?).unwrap_or([1.0; 2]);
    texture.offset =
        floats(plain(image, "uvoffset")?).map_or([0.0; 2], |offset: [f32; 2]| offset.map(|x| 0.0 - x));
    for (wrap, input) in texture.wrap.iter_mut().zip(["uaddressmode", "vaddressmode"]) {
        *wrap = match word(image, input)?.as_deref() {
            Some("clamp") => Wrap::Clamp,
            Some("mirror") => Wrap::Mirror,
            _ => Wrap::Repeat,
        };
    }
    Ok(texture)
}

impl Shading {
    /// `None` if the surface is of no kind that we know.
    pub(super) fn of_materialx(mut self, surface: &Timed, files: &Files) -> Result<Option<Self>> {
        /// OpenPBR's light is in nits, of which about so many make white.
        const WHITE: f32 = 1000.0;
        let id = surface.word("info:id")?;
        let Some((_, terms)) = SURFACES.iter().find(|(kind, _)| id.contains(kind)) else { return Ok(None) };
        let material = &mut self.material;
        for &(slot, input, usual, times) in terms {
            let mut graph = Graph { files, nodes_left: MOST_NODES };
            let Feed { factor, texture } =
                graph.feed(surface, input)?.unwrap_or(Feed { factor: [usual; 3], texture: None });
            let times = match times {
                Some((input, usual)) => {
                    let amount = graph.feed(surface, input)?.map_or(usual, |feed| feed.factor[0]);
                    if input == "emission_luminance" { amount / WHITE } else { amount }
                }
                None => 1.0,
            };
            let factor = factor.map(|channel| channel * times);
            let is_color = matches!(slot, TextureSlot::Diffuse | TextureSlot::Emissive | TextureSlot::Normal);
            if let Some(mut texture) = texture.filter(|_| times > 0.0) {
                texture.channel = (!is_color).then(|| texture.channel.unwrap_or(0));
                material.textures.insert(slot, texture);
            }
            if slot == TextureSlot::Diffuse {
                material.diffuse = Some(factor);
            } else if slot == TextureSlot::Emissive {
                material.emissive = (factor != [0.0; 3]).then_some(factor);
            } else if slot == TextureSlot::Roughness {
                material.roughness = Some(factor[0]);
            } else if slot == TextureSlot::Metallic {
                material.metallic = Some(factor[0]);
            } else if slot == TextureSlot::Opacity {
                let is_clear = factor[0] < 1.0 || material.textures.contains_key(&slot);
                material.opacity = Some(factor[0]);
                material.alpha = Some(if is_clear { Alpha::Blend } else { Alpha::Opaque });
            }
        }
        material.is_literal = true;
        Ok(Some(self))
    }
}

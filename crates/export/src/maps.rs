//! Packs a material's textures into the five images that glTF has. Pictures are drawn from the same five.

use std::path::PathBuf;

use glam::Vec3;
use image::{Rgba, RgbaImage};
use planish_mesh::{Material, Texture, TextureSlot};

use crate::texture::{Image, Needs, fitted};

/// From black to white in a bump map is this share of its width.
const BUMP_HEIGHT: f32 = 0.01;

/// What an image holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Map {
    /// sRGB, with opacity.
    Color,
    /// sRGB.
    Emissive,
    /// In the tangent frame, with green up the image.
    Normal,
    /// Roughness in green, and metal in blue.
    Finish,
    /// In red.
    Occlusion,
}

impl Map {
    /// In the order of the renderer's.
    pub const ALL: [Self; 5] = [Self::Color, Self::Emissive, Self::Normal, Self::Finish, Self::Occlusion];

    /// Whether the texture of a slot can go into one of them.
    pub fn takes(slot: TextureSlot) -> bool {
        use TextureSlot::{Bump, Diffuse, Emissive, Metallic, Normal, Occlusion, Opacity, Roughness};
        [Diffuse, Opacity, Emissive, Normal, Bump, Roughness, Metallic, Occlusion].contains(&slot)
    }
}

/// The textures that one image is made of.
#[derive(Clone, Copy, Debug)]
pub struct Recipe<'a> {
    map: Map,
    sources: [Option<&'a Texture>; 2],
    /// The first of them, which says how the image lies on the UVs.
    pub lead: &'a Texture,
}

/// Recipes with the same key make the same image.
pub type RecipeKey = (Map, [Option<ImageKey>; 2]);

/// All that decides which pixels a texture gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ImageKey {
    path: PathBuf,
    channel: Option<usize>,
    conversion: Option<([bool; 2], [[u32; 4]; 2])>,
}

impl ImageKey {
    /// That of a texture.
    pub fn of(texture: &Texture) -> Self {
        let conversion = texture.conversion.map(|conversion| {
            let numbers = [conversion.scale, conversion.bias].map(|all| all.map(f32::to_bits));
            ([conversion.from_srgb, conversion.to_srgb], numbers)
        });
        Self { path: texture.path.clone(), channel: texture.channel, conversion }
    }

    /// That of a texture's whole image, converted or as it is stored.
    pub fn of_file(texture: &Texture, is_converted: bool) -> Self {
        let key = Self::of(texture);
        Self { channel: None, conversion: key.conversion.filter(|_| is_converted), ..key }
    }
}

impl<'a> Recipe<'a> {
    /// `None` if the material has no texture for it that `is_usable`.
    pub fn new(material: &'a Material, map: Map, is_usable: impl Fn(&Texture) -> bool) -> Option<Self> {
        let texture = |slot| material.textures.get(&slot).filter(|texture| is_usable(texture));
        let sources = match map {
            Map::Color => [texture(TextureSlot::Diffuse), texture(TextureSlot::Opacity)],
            Map::Emissive => [texture(TextureSlot::Emissive), None],
            Map::Normal => [texture(TextureSlot::Normal).or(texture(TextureSlot::Bump)), None],
            Map::Finish => [texture(TextureSlot::Roughness), texture(TextureSlot::Metallic)],
            Map::Occlusion => [texture(TextureSlot::Occlusion), None],
        };
        Some(Self { map, sources, lead: sources[0].or(sources[1])? })
    }

    /// See [`RecipeKey`].
    pub fn key(&self) -> RecipeKey {
        (self.map, self.sources.map(|source| source.map(ImageKey::of)))
    }

    /// Whether it has this very texture.
    pub fn uses(&self, texture: &Texture) -> bool {
        self.sources.contains(&Some(texture))
    }

    /// Whether it has a texture of its own, and not only a second one such as opacity.
    pub fn has_first(&self) -> bool {
        self.sources[0].is_some()
    }

    /// What [`make`](Self::make) will take.
    pub fn needs(&self) -> Needs {
        let [first, second] = self.sources.map(|source| source.map(Needs::of));
        let lead = first.or(second).unwrap_or_default();
        let other = first.and(second).unwrap_or_default();
        let pixels = lead.pixels.max(other.pixels);
        let is_unchanged = second.is_none() && matches!(self.map, Map::Color | Map::Emissive);
        // Resizing goes by way of floats.
        let resized = if other.pixels > 0 { 6 * pixels } else { 0 };
        if is_unchanged {
            lead
        } else {
            Needs { pixels, file: pixels, peak: lead.peak + other.peak + pixels + resized }
        }
    }

    /// The image, or the file that cannot be read and why.
    pub fn make(&self) -> Result<Image, (PathBuf, String)> {
        let read = |texture: &Texture| Image::read(texture).map_err(|cause| (texture.path.clone(), cause));
        let lead = read(self.lead)?;
        let [first, second] = self.sources;
        let is_other =
            |second: &&Texture| (&second.path, second.conversion) != (&self.lead.path, self.lead.conversion);
        let other = second.filter(is_other).map(read).transpose()?;
        let channel =
            |texture: Option<&Texture>, usual| texture.map(|texture| texture.channel.unwrap_or(usual));
        // For each channel of the result, whether it comes from the other image, and from which channel.
        let picks = match self.map {
            // Blender writes normal maps as bump maps. A true bump map is grey.
            Map::Normal if lead.is_grey() => {
                return Ok(Image::new(slopes(&lead.pixels, lead.tiles), lead.tiles));
            }
            Map::Normal | Map::Emissive => return Ok(lead),
            Map::Color => {
                let opacity =
                    channel(second, if other.as_ref().unwrap_or(&lead).has_alpha() { 3 } else { 1 });
                let color = |channel| first.map(|_| (false, channel));
                [color(0), color(1), color(2), Some(opacity.map_or((false, 3), |channel| (true, channel)))]
            }
            Map::Finish => [
                Some((false, 0)),
                channel(first, 1).map(|lane| (false, lane)),
                channel(second, 2).map(|lane| (true, lane)),
                Some((false, 3)),
            ],
            Map::Occlusion => [channel(first, 0), Some(1), Some(2), Some(3)]
                .map(|wanted_lane| wanted_lane.map(|lane| (false, lane))),
        };
        if other.is_none()
            && picks.iter().enumerate().all(|(place, pick)| pick.is_some_and(|pick| pick.1 == place))
        {
            return Ok(lead);
        }
        let largest = other.iter().chain([&lead]).max_by_key(|image| image.pixels.len()).unwrap_or(&lead);
        let size = largest.pixels.dimensions().into();
        let mut pixels = fitted(lead.pixels, size);
        let other = other.map(|other| fitted(other.pixels, size));
        for (x, y, pixel) in pixels.enumerate_pixels_mut() {
            let both = [*pixel, other.as_ref().map_or(*pixel, |other| other[(x, y)])];
            pixel.0 = picks
                .map(|pick| pick.map_or(255, |(is_other, channel)| both[usize::from(is_other)][channel]));
        }
        Ok(Image::new(pixels, lead.tiles))
    }
}

/// The normals of a map of heights.
fn slopes(heights: &RgbaImage, tiles: [u32; 2]) -> RgbaImage {
    let (width, height) = heights.dimensions();
    let at = |x: u32, y: u32| BUMP_HEIGHT * f32::from(heights[(x % width, y % height)][1]) / 255.0;
    RgbaImage::from_fn(width, height, |x, y| {
        let across = (at(x + width - 1, y) - at(x + 1, y)) * (width / tiles[0]) as f32 / 2.0;
        let up = (at(x, y + 1) - at(x, y + height - 1)) * (height / tiles[1]) as f32 / 2.0;
        let [red, green, blue] =
            (127.5 * Vec3::new(across, up, 1.0).normalize() + 128.0).to_array().map(|x| x as u8);
        Rgba([red, green, blue, 255])
    })
}

//! Turns a model's materials into the renderer's looks, and loads their textures.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use planish::{Budget, Journal, grouped};
use planish_export::{Map, Needs, Recipe, RecipeKey, placed};
use planish_gpu::Gpu;
use planish_mesh::{Alpha, Code, Material, Mesh, Problem, TextureSlot};
use planish_render::{Look, Texture};

use crate::Model;

/// Uploading holds about this many copies of an image: its own, with mipmaps, and on its way to the device.
const COPIES: u64 = 5;
/// What the device takes for an image however small it is.
const PER_IMAGE: u64 = 20_000;
/// No image is scaled down to less than this, which is 128 pixels square.
const LEAST: u64 = 1 << 16;

/// The memory for some images, if none is left with more than `most` bytes of pixels.
fn bytes_for(images: &[Needs], most: u64) -> u64 {
    let kept = images.iter().map(|image| PER_IMAGE + image.pixels.min(most) * 4 / 3);
    kept.sum::<u64>()
        + images.iter().map(|image| image.peak + COPIES * image.pixels.min(most)).max().unwrap_or(0)
}

/// An image's recipe, and for colour the least alpha that counts as solid, if it is cut out or opaque.
type Key = (RecipeKey, Option<u8>);

#[derive(Debug, Default)]
pub(crate) struct Appearance {
    /// Each with its tiles.
    textures: HashMap<Key, (Texture, [u32; 2])>,
    /// Those that have no file.
    missing: HashSet<std::path::PathBuf>,
    /// For materials that name none.
    fallback: Option<planish_mesh::Texture>,
    pub bytes: u64,
}

fn key(recipe: &Recipe, map: Map, material: &Material) -> Key {
    let least = match material.alpha.filter(|_| map == Map::Color) {
        Some(Alpha::Opaque) => Some(0),
        Some(Alpha::Cutoff(cutoff)) => Some((255.0 * cutoff / material.opacity.unwrap_or(1.0)).ceil() as u8),
        Some(Alpha::Blend) | None => None,
    };
    (recipe.key(), least)
}

impl Appearance {
    pub(crate) fn has_textures(&self) -> bool {
        !self.textures.is_empty()
    }

    /// A material as it is drawn.
    fn material(&self, mesh: &Mesh, number: Option<u32>) -> Material {
        let mut material =
            number.and_then(|number| mesh.materials().get(number as usize)).cloned().unwrap_or_default();
        // Only the main set of UVs is drawn.
        material
            .textures
            .retain(|_, texture| !self.missing.contains(&texture.path) && texture.uv_set.is_empty());
        self.fallback
            .iter()
            .for_each(|texture| _ = material.textures.entry(TextureSlot::Diffuse).or_insert(texture.clone()));
        material.textures.retain(|_, _| mesh.uvs().is_some());
        material
    }

    /// With nothing loaded yet.
    fn of(model: &Model, fallback: Option<&Path>) -> Self {
        let materials = model.asset().prototypes.iter().flat_map(|prototype| prototype.mesh.materials());
        let files =
            materials.flat_map(|material| material.textures.values()).map(|texture| (&texture.path, texture));
        // The reader has warned of those that are missing.
        let missing = HashMap::<_, _>::from_iter(files).into_values().filter(|texture| !texture.is_present());
        Self {
            missing: missing.map(|texture| texture.path.clone()).collect(),
            fallback: fallback.map(planish_mesh::Texture::new),
            ..Self::default()
        }
    }

    /// Each image that is drawn, once, with a material that has it.
    fn images(&self, model: &Model) -> Vec<(Material, Map)> {
        let mut plain = Material::default();
        let mut seen = HashSet::new();
        let mut images = Vec::new();
        plain.textures.extend(self.fallback.clone().map(|texture| (TextureSlot::Diffuse, texture)));
        let used = model.asset().prototypes.iter().flat_map(|prototype| {
            BTreeSet::from_iter(prototype.mesh.labels().map(|labels| labels.material))
                .into_iter()
                .map(|number| self.material(&prototype.mesh, number))
        });
        for material in [plain].into_iter().chain(used) {
            let is_new = |&map: &Map| {
                Recipe::new(&material, map, |_| true)
                    .is_some_and(|recipe| seen.insert(key(&recipe, map, &material)))
            };
            images.extend(Map::ALL.into_iter().filter(is_new).map(|map| (material.clone(), map)));
        }
        images
    }

    /// The memory that a model's textures take when they are scaled down as far as they ever are.
    pub(crate) fn least_bytes(model: &Model, fallback: Option<&Path>) -> u64 {
        let images = Self::of(model, fallback).images(model);
        bytes_for(
            &Vec::from_iter(
                images
                    .iter()
                    .filter_map(|(material, map)| Some(Recipe::new(material, *map, |_| true)?.needs())),
            ),
            LEAST,
        )
    }

    /// Scales the largest textures down until all fit in `share`. One that cannot be read is a warning, but for the
    /// `fallback`, which was asked for.
    pub(crate) fn load(
        gpu: &Gpu,
        model: &Model,
        fallback: Option<&Path>,
        (budget, share): (Budget, u64),
        journal: &mut Journal,
    ) -> Result<Self, Problem> {
        let mut appearance = Self::of(model, fallback);
        if fallback.is_some()
            && model.asset().prototypes.iter().all(|prototype| prototype.mesh.uvs().is_none())
        {
            journal.warnings.push(
                Problem::new(Code::NoUvs, "it has no UVs, so the texture is not shown").in_file(model.path()),
            );
        }
        let images = appearance.images(model);
        let recipes =
            Vec::from_iter(images.iter().filter_map(|(material, map)| {
                Some((Recipe::new(material, *map, |_| true)?, *map, material))
            }));
        let needs = Vec::from_iter(recipes.iter().map(|recipe| recipe.0.needs()));
        budget.check("drawing it with its textures", bytes_for(&needs, LEAST))?;
        let most = (0..17)
            .rev()
            .map(|step| LEAST << step)
            .find(|&most| bytes_for(&needs, most) <= share)
            .unwrap_or(LEAST);
        if let count @ 1.. = needs.iter().filter(|image| image.pixels > most).count() {
            let message = format!(
                "to fit in memory, {count} of its textures are drawn smaller: at most {} pixels each",
                grouped(most / 4)
            );
            journal.warn(Problem::new(Code::TexturesScaled, message).in_file(model.path()));
        }
        for (recipe, map, material) in recipes {
            let mut image = match recipe.make() {
                Ok(image) => image,
                Err((path, cause)) => {
                    let problem =
                        Problem::new(Code::BadTexture, format!("cannot read this texture: {cause}"))
                            .in_file(&path);
                    if Some(path.as_path()) == fallback {
                        return Err(problem);
                    }
                    journal.warn(problem);
                    continue;
                }
            };
            // Cutting out before the mipmaps are made lets them keep the coverage.
            let key = key(&recipe, map, material);
            if let Some(least) = key.1 {
                image.pixels.pixels_mut().for_each(|pixel| pixel[3] = 255 * u8::from(pixel[3] >= least));
            }
            image.shrink(most);
            let upload =
                if matches!(map, Map::Color | Map::Emissive) { Texture::new } else { Texture::of_numbers };
            let texture = upload(
                gpu.device(),
                gpu.queue(),
                image.pixels.dimensions().into(),
                image.pixels.as_chunks().0,
            )?;
            appearance.bytes += PER_IMAGE + image.pixels.len() as u64 * 4 / 3;
            appearance.textures.insert(key, (texture, image.tiles));
        }
        Ok(appearance)
    }

    pub(crate) fn look<'a>(&'a self, mesh: &Mesh, number: Option<u32>) -> Look<'a> {
        let material = self.material(mesh, number);
        let mut look = Look::default();
        let recipes = Map::ALL.map(|map| Recipe::new(&material, map, |_| true));
        let [color, emissive, normal, finish, occlusion] = std::array::from_fn(|slot| {
            let recipe = recipes[slot]?;
            let (texture, tiles) = self.textures.get(&key(&recipe, Map::ALL[slot], &material))?;
            let mut map = planish_render::Map::new(texture);
            ([map.scale, map.offset], map.rotation, map.strength) =
                (placed(recipe.lead, *tiles), recipe.lead.rotation, recipe.lead.strength);
            Some(map)
        });
        let has_color =
            color.is_some() && recipes[0].is_some_and(|recipe| recipe.has_first()) || mesh.colors().is_some();
        if has_color || material.diffuse.is_some() {
            look.color = material.tint(has_color);
        }
        look.color_map = color;
        look.is_unlit = material.is_unlit;
        look.emissive_map = emissive;
        look.normal_map = normal;
        look.finish_map = finish;
        look.occlusion_map = occlusion;
        look.wrap = recipes.iter().flatten().next().map(|recipe| recipe.lead.wrap).unwrap_or_default();
        look.blends = matches!(material.alpha, None | Some(Alpha::Blend));
        look.one_sided = material.two_sided == Some(false);
        look.opacity = material.opacity.filter(|_| look.blends).unwrap_or(1.0).clamp(0.0, 1.0);
        look.emissive = material.glow(emissive.is_some());
        if number.is_some() {
            [look.roughness, look.metallic] = material.finish(finish.is_some());
        }
        look
    }
}

//! Turns a model's materials into the renderer's looks, and loads their textures.

use std::collections::HashMap;
use std::path::Path;

use planish_export::internal::{Map, Recipe, RecipeKey, is_present, placed};
use planish_gpu::Gpu;
use planish_mesh::{Alpha, Material, Mesh, TextureSlot};
use planish_pipeline::internal::Budget;
use planish_render::{Look, Texture};

use crate::{Journal, Model, Problem};

/// Uploading holds about this many copies of an image: decoded, as RGBA, with mipmaps, and on the device.
const COPIES: u64 = 4;
const MAPS: [Map; 5] = [Map::Color, Map::Emissive, Map::Normal, Map::Finish, Map::Occlusion];

/// An image's recipe, and for colour the least alpha that counts as solid, if it is cut out or opaque.
type Key = (RecipeKey, Option<u8>);

#[derive(Debug, Default)]
pub(crate) struct Appearance {
    /// Each with its tiles.
    textures: HashMap<Key, (Texture, [u32; 2])>,
    /// Those that have no file.
    missing: std::collections::HashSet<std::path::PathBuf>,
    /// For materials that name none.
    fallback: Option<planish_mesh::Texture>,
    pub bytes: u64,
}

fn key(recipe: &Recipe, map: Map, material: &Material) -> Key {
    let least = match material.alpha.filter(|_| map == Map::Color) {
        Some(Alpha::Opaque) => Some(0),
        Some(Alpha::Cutoff(cutoff)) => Some((255.0 * cutoff / material.opacity.unwrap_or(1.0)).ceil() as u8),
        Some(Alpha::Blend) | None | Some(_) => None,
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
        material.textures.retain(|_, texture| !self.missing.contains(&texture.path));
        self.fallback
            .iter()
            .for_each(|texture| _ = material.textures.entry(TextureSlot::Diffuse).or_insert(texture.clone()));
        material.textures.retain(|_, _| mesh.uvs().is_some());
        material
    }

    /// A material's texture that cannot be read is a warning. The `fallback` was asked for, so that is an error.
    pub(crate) fn load(
        gpu: &Gpu,
        model: &Model,
        fallback: Option<&Path>,
        journal: &mut Journal,
    ) -> Result<Self, Problem> {
        let (limit, meshes) = (
            Budget::new(model.source.reading().max_memory).bytes,
            model.assembly().prototypes.iter().map(|own| &own.mesh),
        );
        // The reader has warned of those that are missing.
        let textures =
            meshes.clone().flat_map(Mesh::materials).flat_map(|material| material.textures.values());
        let missing =
            textures.filter(|texture| !is_present(texture)).map(|texture| texture.path.clone()).collect();
        let (mut own, mut failed) = (
            Self { missing, fallback: fallback.map(planish_mesh::Texture::new), ..Self::default() },
            std::collections::HashSet::new(),
        );
        if fallback.is_some() && meshes.clone().all(|mesh| mesh.uvs().is_none()) {
            journal.warnings.push(
                Problem::new("no-uvs", "it has no UVs, so the texture is not shown").in_file(model.path()),
            );
        }
        let mut plain = Material::default();
        plain.textures.extend(own.fallback.clone().map(|texture| (TextureSlot::Diffuse, texture)));
        let used = meshes.flat_map(|mesh| {
            std::collections::BTreeSet::from_iter(mesh.labels().map(|labels| labels.material))
                .into_iter()
                .map(move |number| (mesh, number))
        });
        for material in
            [plain].into_iter().chain(Vec::from_iter(used.map(|(mesh, number)| own.material(mesh, number))))
        {
            for (map, recipe) in
                MAPS.into_iter().filter_map(|map| Some((map, Recipe::new(&material, map, |_| true)?)))
            {
                let key = key(&recipe, map, &material);
                if own.textures.contains_key(&key) || failed.contains(&key) {
                    continue;
                }
                let mut image = match recipe.make(limit.saturating_sub(own.bytes) / COPIES) {
                    Ok(image) => image,
                    Err((path, cause)) => {
                        let problem =
                            Problem::new("bad-texture", format!("cannot read this texture: {cause}"))
                                .in_file(&path);
                        if Some(path.as_path()) == fallback {
                            return Err(problem);
                        }
                        journal.warn(problem);
                        failed.insert(key);
                        continue;
                    }
                };
                // Cutting out before the mipmaps are made lets them keep the coverage.
                key.1.into_iter().for_each(|least| {
                    image.pixels.pixels_mut().for_each(|pixel| pixel[3] = 255 * u8::from(pixel[3] >= least))
                });
                let upload = if matches!(map, Map::Color | Map::Emissive) {
                    Texture::new
                } else {
                    Texture::of_numbers
                };
                let texture = upload(
                    gpu.device(),
                    gpu.queue(),
                    image.pixels.dimensions().into(),
                    image.pixels.as_chunks().0,
                )?;
                own.bytes += image.pixels.len() as u64;
                own.textures.insert(key, (texture, image.tiles));
            }
        }
        Ok(own)
    }

    pub(crate) fn look<'a>(&'a self, mesh: &Mesh, number: Option<u32>) -> Look<'a> {
        let (material, mut look) = (self.material(mesh, number), Look::default());
        let recipes = MAPS.map(|map| Recipe::new(&material, map, |_| true));
        let [color, emissive, normal, finish, occlusion] = std::array::from_fn(|slot| {
            let recipe = recipes[slot]?;
            let (texture, tiles) = self.textures.get(&key(&recipe, MAPS[slot], &material))?;
            let mut map = planish_render::Map::new(texture);
            ([map.scale, map.offset], map.rotation, map.strength) =
                (placed(recipe.lead, *tiles), recipe.lead.rotation, recipe.lead.strength());
            Some(map)
        });
        let has_color =
            color.is_some() && recipes[0].is_some_and(|recipe| recipe.has_first()) || mesh.colors().is_some();
        if has_color || material.diffuse.is_some() {
            look.color = material.tint(has_color);
        }
        if let Some(map) = color {
            (look.texture, look.uv_scale, look.uv_rotation, look.uv_offset) =
                (Some(map.texture), map.scale, map.rotation, map.offset);
        }
        (look.emissive_map, look.normal_map, look.finish_map, look.occlusion_map) =
            (emissive, normal, finish, occlusion);
        look.clamp = recipes.iter().flatten().next().is_some_and(|recipe| recipe.lead.clamp);
        (look.blends, look.one_sided) =
            (matches!(material.alpha, None | Some(Alpha::Blend)), material.two_sided == Some(false));
        look.opacity = material.opacity.filter(|_| look.blends).unwrap_or(1.0).clamp(0.0, 1.0);
        look.emissive = material.glow(emissive.is_some());
        if number.is_some() {
            [look.roughness, look.metallic] = material.finish(finish.is_some());
        }
        look
    }
}

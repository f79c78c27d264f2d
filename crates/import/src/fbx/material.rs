//! FBX's materials and textures.

use glam::{DQuat, DVec3, Vec3};
use planish_mesh::{Material, Texture, TextureSlot, Tile, Wrap};
use ufbx::MaterialMap;

use super::Reader;

impl Reader<'_> {
    pub(super) fn material(&mut self, source: &ufbx::Material) -> Material {
        if let Some(known) = self.materials.get(&source.element.element_id) {
            return known.clone();
        }
        let pbr = &source.pbr;
        let mut material = Material::new(&*source.element.name);
        let number =
            |map: &MaterialMap| map.has_value.then_some(map.value_vec4.x as f32).filter(|x| x.is_finite());
        let color = |map: &MaterialMap, factor: &MaterialMap| {
            let color = DVec3::new(map.value_vec4.x, map.value_vec4.y, map.value_vec4.z).as_vec3();
            // A texture takes the place of its colour.
            let color = if map.texture.is_some() { Some(Vec3::ONE) } else { map.has_value.then_some(color) };
            color.map(|color| color * number(factor).unwrap_or(1.0)).filter(|color| color.is_finite())
        };
        material.diffuse = color(&pbr.base_color, &pbr.base_factor).map(Into::into);
        material.emissive = color(&pbr.emission_color, &pbr.emission_factor)
            .filter(|&color| color != Vec3::ZERO)
            .map(Into::into);
        [material.roughness, material.metallic] =
            [&pbr.roughness, &pbr.metalness].map(|map| number(map).filter(|_| map.texture.is_none()));
        let clear = &source.fbx.transparency_color;
        let clearness = color(clear, &source.fbx.transparency_factor)
            .filter(|_| clear.texture.is_none())
            .map(|color| color.element_sum() / 3.0);
        // With no colour, the factor stands alone. Maya leaves it at one on any material, and says the rest by the colour.
        let factor =
            number(&source.fbx.transparency_factor).filter(|&factor| factor < 1.0 && clear.texture.is_none());
        let clearness = clearness.or(factor);
        let stated = source.element.props.find_prop("Opacity").map(|opacity| opacity.value_vec4.x as f32);
        material.opacity = number(&pbr.opacity)
            .or(stated)
            .or(clearness.map(|clearness| 1.0 - clearness))
            .filter(|&opacity| opacity < 1.0);
        let maps = [
            (TextureSlot::Diffuse, &pbr.base_color),
            (TextureSlot::Emissive, &pbr.emission_color),
            (TextureSlot::Roughness, &pbr.roughness),
            (TextureSlot::Metallic, &pbr.metalness),
            (TextureSlot::Opacity, clear),
            (TextureSlot::Opacity, &pbr.opacity),
            (TextureSlot::Normal, &pbr.normal_map),
            (TextureSlot::Bump, &source.fbx.bump),
            (TextureSlot::Occlusion, &pbr.ambient_occlusion),
        ];
        for (slot, map) in maps {
            let Some(mut texture) = map.texture.as_deref().and_then(|texture| self.texture(texture)) else {
                continue;
            };
            if matches!(slot, TextureSlot::Normal | TextureSlot::Bump) {
                texture.strength =
                    number(&source.fbx.bump_factor).filter(|&factor| factor != 0.0).unwrap_or(1.0);
            }
            material.textures.insert(slot, texture);
        }
        self.materials.entry(source.element.element_id).or_insert(material).clone()
    }

    fn texture(&mut self, source: &ufbx::Texture) -> Option<Texture> {
        let file = source.file_textures.iter().next()?;
        let names =
            [&*file.relative_filename, &*file.absolute_filename].into_iter().filter(|name| !name.is_empty());
        let name = names.min_by_key(|name| self.context.find(name).is_err())?;
        let mut texture = if file.content.is_empty() {
            self.context.texture(name)
        } else {
            let bytes = self.images.entry(file.file_index).or_insert_with(|| file.content[..].into()).clone();
            self.context.packed_texture(name, vec![Tile { place: [0; 2], bytes }])
        };
        let ufbx::Transform { translation, rotation, scale } = file.uv_transform;
        if file.has_uv_transform {
            texture.offset = [translation.x as f32, translation.y as f32];
            texture.scale = [scale.x as f32, scale.y as f32];
            texture.rotation = (DQuat::from_xyzw(rotation.x, rotation.y, rotation.z, rotation.w) * DVec3::X)
                .truncate()
                .to_angle() as f32;
        }
        texture.uv_set = (*file.uv_set).into();
        texture.wrap = [file.wrap_u, file.wrap_v].map(|mode| match mode {
            ufbx::WrapMode::Repeat => Wrap::Repeat,
            ufbx::WrapMode::Clamp => Wrap::Clamp,
        });
        Some(texture)
    }
}

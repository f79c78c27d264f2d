//! What the triangles of a 3MF file are painted with: *groups* of materials, of colours, or of places in an image.

use std::collections::HashMap;

use planish_mesh::{Alpha, Material, Problem, Texture, TextureSlot, Wrap, linear_color};

use super::xml::Element;
use crate::context::Context;

/// What a material takes, however short its text is.
const PER_MATERIAL: u64 = 2000;

/// Gives an image of the package by its name, if there is one.
pub(super) type Images<'a> = &'a mut dyn FnMut(&str, &mut Context) -> Result<Option<Texture>, Problem>;

/// A group, and a place in it.
pub(super) type Choice = (u32, u32);

enum Group {
    Materials(Vec<Material>),
    Colors(Vec<[f32; 3]>),
    /// Each is a place in the image of one material.
    Uvs(Box<Material>, Vec<[f32; 2]>),
    /// Each is layers from several groups. Only the top one is kept: its group, how many lie under it, and its places.
    Layers(u32, usize, Vec<u32>),
}

/// What one corner gets.
#[derive(Default)]
pub(super) struct Paint<'a> {
    /// With a choice that is the same wherever the material is.
    pub material: Option<(Choice, &'a Material)>,
    pub color: Option<[f32; 3]>,
    pub uv: Option<[f32; 2]>,
}

#[derive(Default)]
pub(super) struct Paints {
    groups: HashMap<u32, Group>,
    textures: HashMap<u32, Texture>,
    /// The group that is being read.
    current: u32,
}

fn base_material(element: &Element) -> Result<Material, Problem> {
    let [red, green, blue, opacity] = element.color("displaycolor")?;
    let mut material = Material::new(element.text("name")?.unwrap_or_default());
    material.diffuse = Some(linear_color([red, green, blue]));
    if opacity < 1.0 {
        material.opacity = Some(opacity);
        material.alpha = Some(Alpha::Blend);
    }
    Ok(material)
}

fn wrap(element: &Element, name: &str) -> Result<Wrap, Problem> {
    Ok(match element.text(name)?.unwrap_or_default().trim().to_lowercase().as_str() {
        "clamp" | "none" => Wrap::Clamp,
        "mirror" => Wrap::Mirror,
        _ => Wrap::Repeat,
    })
}

impl Paints {
    fn start(&mut self, element: &Element, group: Group) -> Result<(), Problem> {
        self.current = element.required("id")?;
        self.groups.insert(self.current, group);
        Ok(())
    }

    fn textured(&self, element: &Element) -> Result<Material, Problem> {
        let mut material = Material::new(format!("texture{}", element.required::<u32>("id")?));
        material.diffuse = Some([1.0; 3]);
        material.alpha = Some(Alpha::Opaque);
        if let Some(texture) = self.textures.get(&element.required("texid")?) {
            material.textures.insert(TextureSlot::Diffuse, texture.clone());
        }
        Ok(material)
    }

    /// Reads an element if it is a group, a member of one, or an image.
    pub(super) fn read(
        &mut self,
        element: &Element,
        images: Images,
        context: &mut Context,
    ) -> Result<(), Problem> {
        match (element.name(), self.groups.get_mut(&self.current)) {
            (b"basematerials", _) => self.start(element, Group::Materials(Vec::new()))?,
            (b"base", Some(Group::Materials(materials))) => {
                context.spend(PER_MATERIAL)?;
                materials.push(base_material(element)?);
            }
            (b"colorgroup", _) => self.start(element, Group::Colors(Vec::new()))?,
            (b"color", Some(Group::Colors(colors))) => {
                let [red, green, blue, _] = element.color("color")?;
                colors.push([red, green, blue]);
            }
            (b"texture2d", _) => {
                context.spend(PER_MATERIAL)?;
                if let Some(mut texture) = images(&element.text("path")?.unwrap_or_default(), context)? {
                    texture.wrap = [wrap(element, "tilestyleu")?, wrap(element, "tilestylev")?];
                    self.textures.insert(element.required("id")?, texture);
                }
            }
            (b"texture2dgroup", _) => {
                context.spend(2 * PER_MATERIAL)?;
                self.start(element, Group::Uvs(self.textured(element)?.into(), Vec::new()))?;
            }
            (b"tex2coord", Some(Group::Uvs(_, uvs))) => {
                uvs.push([element.required("u")?, element.required("v")?])
            }
            (b"multiproperties", _) => {
                let groups = element.numbers("pids")?;
                let Some((&top, under)) = groups.split_last() else { return Ok(()) };
                context.skip("layers of paint under the top one", usize::from(!under.is_empty()));
                self.start(element, Group::Layers(top, under.len(), Vec::new()))?;
            }
            (b"multi", Some(Group::Layers(_, under, places))) => {
                places.push(element.numbers("pindices")?.get(*under).copied().unwrap_or(0));
            }
            (b"compositematerials", _) => context.skip("mixed materials", 1),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn at(&self, (mut id, mut place): Choice) -> Paint<'_> {
        if let Some(Group::Layers(top, _, places)) = self.groups.get(&id) {
            id = *top;
            place = places.get(place as usize).copied().unwrap_or(u32::MAX);
        }
        let mut paint = Paint::default();
        match self.groups.get(&id) {
            Some(Group::Materials(materials)) => {
                paint.material = materials.get(place as usize).map(|material| ((id, place), material));
            }
            Some(Group::Colors(colors)) => paint.color = colors.get(place as usize).copied(),
            Some(Group::Uvs(material, uvs)) => {
                paint.material = Some(((id, 0), material));
                paint.uv = uvs.get(place as usize).copied();
            }
            Some(Group::Layers(..)) | None => {}
        }
        paint
    }
}

//! What PLY has of materials, by MeshLab's custom: a colour for each face, and images that comments name.

use std::collections::BTreeMap;
use std::path::Path;

use planish_mesh::{Material, Mesh, Part, Texture, name_from, printable, srgb_color};

use super::properties::byte;
use crate::blocks::push_floats;
use crate::paint::{color_texture, material_of, part_of};
use crate::{Loss, loss};

/// That of one part.
struct Look<'a> {
    color: [u8; 3],
    /// With the number of its file.
    texture: Option<(&'a Texture, usize)>,
}

pub(super) struct Looks<'a> {
    mesh: &'a Mesh,
    of_parts: Vec<Look<'a>>,
    /// The number of each image by its name.
    pub files: BTreeMap<String, usize>,
    /// Whether each face says which image it has, and where in that its corners lie.
    pub has_uv_lists: bool,
    /// Whether each face has a colour.
    pub has_colors: bool,
}

impl<'a> Looks<'a> {
    /// With no folder, it names no image.
    pub(super) fn new(mesh: &'a Mesh, folder: Option<&Path>, losses: &mut Vec<Loss>) -> Self {
        let texture_of = |part: &Part| {
            color_texture(mesh, part).filter(|texture| folder.is_some() && !texture.is_packed())
        };
        let mut names = BTreeMap::new();
        for texture in mesh.parts().iter().filter_map(texture_of) {
            let name = || printable(&name_from(folder.unwrap_or(Path::new("")), &texture.path));
            names.entry(&texture.path).or_insert_with(name);
        }
        let mut files = BTreeMap::from_iter(names.values().map(|name| (name.clone(), 0)));
        for (number, slot) in files.values_mut().enumerate() {
            *slot = number;
        }
        let plain = Material::default();
        let look = |part: &Part| {
            let texture = texture_of(part).map(|texture| (texture, files[&names[&texture.path]]));
            let tint = material_of(mesh, part).unwrap_or(&plain).tint(texture.is_some());
            Look { color: srgb_color(tint).map(byte), texture }
        };
        let of_parts = Vec::from_iter(mesh.parts().iter().map(look));

        let lies_plainly = |look: &Look| look.texture.is_some_and(|(texture, _)| !texture.is_moved());
        let has_uv_lists = files.len() > 1 || files.len() == 1 && !of_parts.iter().all(lies_plainly);
        let has_colors =
            mesh.colors().is_none() && of_parts.iter().any(|look| look.color != of_parts[0].color);
        let keeps_some = has_colors || !files.is_empty();
        losses.extend(loss::of(mesh, &[if keeps_some { Loss::AllButColors } else { Loss::Materials }]));
        Self { mesh, of_parts, files, has_uv_lists, has_colors }
    }

    /// A face's UVs as they lie in its image, and the number of that, or -1.
    pub(super) fn push_texture(&self, face: usize, bytes: &mut Vec<u8>) {
        let topology = self.mesh.topology();
        let texture = self.of_parts[part_of(self.mesh, face)].texture;
        for corner in topology.face_corners(face) {
            let uv = self.mesh.uvs().and_then(|uvs| uvs.at(topology, corner)).unwrap_or_default();
            push_floats(texture.map_or(uv, |(texture, _)| texture.place(uv)), bytes);
        }
        bytes.extend(texture.map_or(-1, |(_, number)| number as i32).to_le_bytes());
    }

    pub(super) fn push_color(&self, face: usize, bytes: &mut Vec<u8>) {
        bytes.extend(self.of_parts[part_of(self.mesh, face)].color);
    }
}

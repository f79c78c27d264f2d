//! What an object's triangles are painted with. Each takes its colour from one *group*: of materials, of colours, or of
//! places in an image.

use std::collections::BTreeMap;
use std::io::{self, Write};

use planish_mesh::{Attribute, Material, Mesh, NO_INDEX, Texture, srgb_color};
use rustc_hash::FxHashMap;

use super::images::{Images, tinted_texture};
use super::{Ids, quoted};
use crate::blocks::write_blocks;
use crate::paint::tinted_colors;
use crate::{Loss, loss};

/// For the faces that have no material, in an object whose others do.
const PLAIN: [f32; 3] = [0.8; 3];

/// The group of the faces that have no texture.
enum Plain {
    None,
    Materials(u32),
    Colors(u32, Attribute<3>),
}

pub(super) struct Painting<'a> {
    mesh: &'a Mesh,
    plain: Plain,
    /// For each part, the group of its texture.
    textures: Vec<Option<u32>>,
    /// For each corner of such a part, its place in that group.
    places: Vec<u32>,
}

fn hexadecimal([red, green, blue]: [f32; 3], opacity: f32) -> String {
    let [red, green, blue, alpha] = [red, green, blue, opacity].map(|share| (255.0 * share).round() as u8);
    format!("#{red:02X}{green:02X}{blue:02X}{alpha:02X}")
}

fn write_plain(mesh: &Mesh, ids: &mut Ids, out: &mut (dyn Write + Send)) -> io::Result<Plain> {
    if let Some(colors) = mesh.colors() {
        let id = ids.next();
        let colors = tinted_colors(mesh, colors);
        writeln!(out, r#"<m:colorgroup id="{id}">"#)?;
        // The last is for the corners that have none.
        for &color in colors.values().iter().chain([&[1.0; 3]]) {
            writeln!(out, r#"<m:color color="{}"/>"#, hexadecimal(srgb_color(color), 1.0))?;
        }
        writeln!(out, "</m:colorgroup>")?;
        Ok(Plain::Colors(id, colors))
    } else if mesh.parts().iter().any(|part| part.labels.material.is_some()) {
        let id = ids.next();
        writeln!(out, r#"<basematerials id="{id}">"#)?;
        let plain =
            mesh.parts().iter().any(|part| part.labels.material.is_none()).then(|| Material::new("plain"));
        for material in mesh.materials().iter().chain(&plain) {
            let color =
                hexadecimal(srgb_color(material.diffuse.unwrap_or(PLAIN)), material.opacity.unwrap_or(1.0));
            writeln!(out, r#"<base name="{}" displaycolor="{color}"/>"#, quoted(&material.name))?;
        }
        writeln!(out, "</basematerials>")?;
        Ok(Plain::Materials(id))
    } else {
        Ok(Plain::None)
    }
}

impl<'a> Painting<'a> {
    /// Writes a mesh's groups.
    pub(super) fn write(
        mesh: &'a Mesh,
        ids: &mut Ids,
        images: &mut Images,
        losses: &mut Vec<Loss>,
        out: &mut (dyn Write + Send),
    ) -> io::Result<Self> {
        let plain = write_plain(mesh, ids, out)?;
        let mut painting = Self { mesh, plain, textures: vec![None; mesh.parts().len()], places: Vec::new() };
        let mut parts_by_material = BTreeMap::<u32, Vec<usize>>::new();
        for (number, part) in mesh.parts().iter().enumerate() {
            if let Some(material) = part.labels.material {
                parts_by_material.entry(material).or_default().push(number);
            }
        }
        for (material, parts) in parts_by_material {
            let Some(mut texture) = tinted_texture(mesh, &mesh.parts()[parts[0]]) else { continue };
            let Some(image) = images.resource(&mut texture, ids, losses, out)? else { continue };
            painting.write_places(&parts, &texture, [ids.next(), image], out)?;
            if mesh.colors().is_some() {
                losses
                    .push(Loss::TintedTexture { material: mesh.materials()[material as usize].name.clone() });
            }
        }
        if painting.places.is_empty() {
            losses.extend(loss::of(mesh, &[Loss::Uvs]));
        }
        if mesh.colors().is_some() || !painting.places.is_empty() {
            losses.extend(loss::of(mesh, &[Loss::AllButColors]));
        }
        Ok(painting)
    }

    /// Writes the group of the UVs that some parts use, as they lie in an image.
    fn write_places(
        &mut self,
        parts: &[usize],
        texture: &Texture,
        [id, image]: [u32; 2],
        out: &mut (dyn Write + Send),
    ) -> io::Result<()> {
        let topology = self.mesh.topology();
        let Some(uvs) = self.mesh.uvs() else { return Ok(()) };
        self.places.resize(topology.indices().len(), NO_INDEX);
        let mut numbers = FxHashMap::default();
        let mut used = Vec::new();
        for &part in parts {
            self.textures[part] = Some(id);
            for corner in self.mesh.parts()[part].faces.clone().flat_map(|face| topology.face_corners(face)) {
                self.places[corner] = *numbers.entry(uvs.indices(topology)[corner]).or_insert_with(|| {
                    used.push(texture.place(uvs.at(topology, corner).unwrap_or_default()));
                    used.len() as u32 - 1
                });
            }
        }
        writeln!(out, r#"<m:texture2dgroup id="{id}" texid="{image}">"#)?;
        write_blocks(used.len(), out, |places, bytes| {
            for [u, v] in &used[places] {
                // Writing to a vector cannot fail.
                _ = writeln!(bytes, r#"<m:tex2coord u="{u}" v="{v}"/>"#);
            }
        })?;
        writeln!(out, "</m:texture2dgroup>")
    }

    /// An object whose triangles name groups must name one too.
    pub(super) fn usual_group(&self) -> Option<u32> {
        match self.plain {
            Plain::None => None,
            Plain::Materials(id) | Plain::Colors(id, _) => Some(id),
        }
    }

    /// Those of a triangle of some corners, in a part.
    pub(super) fn write_attributes(
        &self,
        part: usize,
        corners: [usize; 3],
        out: &mut Vec<u8>,
    ) -> io::Result<()> {
        let (id, [a, b, c]) = match (self.textures[part], &self.plain) {
            (Some(id), _) => (id, corners.map(|corner| self.places[corner])),
            (None, Plain::Colors(id, colors)) => {
                let indices = colors.indices(self.mesh.topology());
                (*id, corners.map(|corner| indices[corner].min(colors.values().len() as u32)))
            }
            (None, Plain::Materials(id)) => {
                let material = self.mesh.parts()[part].labels.material;
                return write!(
                    out,
                    r#" pid="{id}" p1="{}""#,
                    material.unwrap_or(self.mesh.materials().len() as u32)
                );
            }
            (None, Plain::None) => return Ok(()),
        };
        write!(out, r#" pid="{id}" p1="{a}" p2="{b}" p3="{c}""#)
    }
}

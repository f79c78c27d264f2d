//! The colour textures that go into a 3MF package.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};
use std::sync::Arc;

use planish_mesh::{Asset, Conversion, Mesh, Part, Texture, Wrap};

use super::Ids;
use crate::paint::{color_texture, material_of};
use crate::{Image, ImageKey, Loss, Needs, placed};

/// A part's colour texture, with its material's colour worked in, since 3MF cannot multiply them.
pub(super) fn tinted_texture(mesh: &Mesh, part: &Part) -> Option<Texture> {
    let mut texture = color_texture(mesh, part)?.clone();
    let [red, green, blue] = material_of(mesh, part)?.tint(true);
    let tint = [red, green, blue, 1.0];
    if tint != [1.0; 4] {
        let plain = Conversion { from_srgb: true, scale: [1.0; 4], bias: [0.0; 4], to_srgb: true };
        let conversion = texture.conversion.get_or_insert(plain);
        for numbers in [&mut conversion.scale, &mut conversion.bias] {
            *numbers = std::array::from_fn(|channel| numbers[channel] * tint[channel]);
        }
    }
    Some(texture)
}

/// What [`write_3mf`](super::write_3mf) takes for the images of some cages. `texture` is one that they will get besides.
pub fn three_mf_image_bytes(cages: &Asset, texture: Option<&Texture>) -> u64 {
    let meshes = cages.prototypes.iter().map(|cage| &cage.mesh);
    let textures = meshes.flat_map(|mesh| mesh.parts().iter().filter_map(|part| tinted_texture(mesh, part)));
    let mut seen = HashSet::new();
    let distinct =
        textures.chain(texture.cloned()).filter(|texture| seen.insert(ImageKey::of_file(texture, true)));
    Needs::total(&Vec::from_iter(distinct.map(|texture| Needs::of(&texture))), 1)
}

#[derive(Clone, Copy)]
struct Stored {
    /// Its place among the files.
    number: usize,
    media_type: &'static str,
    /// How many it covers each way.
    tiles: [u32; 2],
}

#[derive(Default)]
pub(super) struct Images {
    /// The name and the bytes of each.
    pub files: Vec<(String, Arc<[u8]>)>,
    /// `None` for one that could not be read.
    known: HashMap<ImageKey, Option<Stored>>,
    /// The resource of each file under each way of wrapping it.
    resources: HashMap<(usize, [Wrap; 2]), u32>,
}

impl Images {
    fn read(&mut self, texture: &Texture) -> Result<Stored, String> {
        let image = Image::read(texture)?;
        let (bytes, format) = image.encoded()?;
        let number = self.files.len();
        self.files.push((format!("3D/Textures/{}.{}", number + 1, format.extensions_str()[0]), bytes));
        Ok(Stored { number, media_type: format.to_mime_type(), tiles: image.tiles })
    }

    /// The resource of a texture, which is written if it is new. The texture is then placed as that has it. `None` if it
    /// cannot be read.
    pub(super) fn resource(
        &mut self,
        texture: &mut Texture,
        ids: &mut Ids,
        losses: &mut Vec<Loss>,
        out: &mut dyn Write,
    ) -> io::Result<Option<u32>> {
        let key = ImageKey::of_file(texture, true);
        if !self.known.contains_key(&key) {
            let lost = |cause| losses.push(Loss::Texture { path: texture.path.clone(), cause });
            let file = self.read(texture).map_err(lost).ok();
            self.known.insert(key.clone(), file);
        }
        let Some(Stored { number, media_type, tiles }) = self.known[&key] else { return Ok(None) };
        [texture.scale, texture.offset] = placed(texture, tiles);
        if let Some(&id) = self.resources.get(&(number, texture.wrap)) {
            return Ok(Some(id));
        }
        let id = ids.next();
        self.resources.insert((number, texture.wrap), id);
        let [u, v] = texture.wrap.map(|wrap| match wrap {
            Wrap::Repeat => "wrap",
            Wrap::Clamp => "clamp",
            Wrap::Mirror => "mirror",
        });
        let path = &self.files[number].0;
        writeln!(
            out,
            r#"<m:texture2d id="{id}" path="/{path}" contenttype="{media_type}" tilestyleu="{u}" tilestylev="{v}"/>"#
        )?;
        Ok(Some(id))
    }
}

//! The files that go beside an output: an MTL file, and images.
//!
//! Nobody named them, so none replaces anything. Each takes the first of `NAME`, `NAME-2`, `NAME-3` and so on that is
//! free or already has its very bytes, and so a command that is run again leaves no more of them.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

use planish_export::{Image, ImageKey, ending_of, placed};
use planish_mesh::{Asset, Code, Problem, Texture, disk};

use crate::Format;
use crate::unfinished::{Unfinished, write_failure};

/// The companions of one output.
pub(crate) struct Companions<'a> {
    output: &'a Path,
    pub files: Vec<Unfinished>,
}

/// A file beside an output and named after it, as far as a line of OBJ or MTL can name that.
pub(crate) fn beside(output: &Path, ending: &str) -> PathBuf {
    let stem = output.file_stem().unwrap_or_default();
    let text = stem.to_string_lossy();
    let words = text.replace(|c: char| c.is_control() || matches!(c, '\\' | '"' | '@'), "_");
    let words = words.split_whitespace().map(|word| if word == "#" { "_" } else { word });
    let mut plain = Vec::from_iter(words).join(" ");
    if plain.starts_with('-') {
        plain.replace_range(..1, "_");
    }
    output.with_file_name(OsString::from_iter([
        if plain == text { stem } else { plain.as_ref() },
        ending.as_ref(),
    ]))
}

fn has_content(path: &Path, content: &[u8]) -> bool {
    let is_alike = disk::is_file(path) && disk::size(path) == content.len() as u64;
    is_alike && disk::read(path).is_ok_and(|bytes| bytes == content)
}

/// Whether a format that names its images has no words for converting their numbers.
fn converts(format: Format) -> bool {
    matches!(format, Format::Obj | Format::Ply)
}

/// Whether a format that names its images needs a new file for a texture.
pub(crate) fn needs_file(texture: &Texture, format: Format) -> bool {
    texture.is_packed() || converts(format) && texture.conversion.is_some() && texture.is_present()
}

struct ImageFile<'a> {
    bytes: std::sync::Arc<[u8]>,
    ending: &'a str,
    /// How many tiles it covers.
    tiles: [u32; 2],
}

/// The file that a texture gets.
fn file_of(texture: &Texture, format: Format) -> Result<ImageFile<'_>, Problem> {
    let mut texture_in_file = texture.clone();
    texture_in_file.conversion = texture.conversion.filter(|_| converts(format));
    if let ([tile], None) = (&texture.packed[..], texture_in_file.conversion)
        && tile.place == [0; 2]
    {
        let named = texture.path.extension().and_then(|ending| ending.to_str());
        let ending = ending_of(&tile.bytes)
            .or(named.filter(|ending| ending.chars().all(|c| c.is_ascii_alphanumeric())));
        return Ok(ImageFile { bytes: tile.bytes.clone(), ending: ending.unwrap_or("image"), tiles: [1; 2] });
    }
    let failed = |cause| {
        Problem::new(Code::BadTexture, format!("cannot read this texture: {cause}")).in_file(&texture.path)
    };
    let image = Image::read(&texture_in_file).map_err(failed)?;
    let (bytes, kind) = image.encoded().map_err(failed)?;
    Ok(ImageFile { bytes, ending: kind.extensions_str()[0], tiles: image.tiles })
}

impl<'a> Companions<'a> {
    pub(crate) fn new(output: &'a Path) -> Self {
        Self { output, files: Vec::new() }
    }

    /// Gives the path that some content will have: the output's stem, `suffix`, perhaps a number, and `ending`.
    pub(crate) fn add(&mut self, suffix: &str, ending: &str, content: &[u8]) -> Result<PathBuf, Problem> {
        let mut path = beside(self.output, &format!("{suffix}.{ending}"));
        for number in 2u64.. {
            let is_output = path.as_os_str().eq_ignore_ascii_case(self.output);
            if !is_output && has_content(&path, content) {
                break;
            } else if !is_output && !disk::exists(&path) {
                let mut file = Unfinished::create_new(&path)?;
                file.writer.write_all(content).map_err(|error| write_failure(&path, error))?;
                file.close()?;
                self.files.push(file);
                break;
            }
            path = beside(self.output, &format!("{suffix}-{number}.{ending}"));
        }
        Ok(path)
    }

    /// Gives a file to each texture that [`needs_file`].
    pub(crate) fn add_images(&mut self, asset: &mut Asset, format: Format) -> Result<(), Problem> {
        let mut written = HashMap::new();
        for mesh in asset.prototypes.iter_mut().map(|prototype| &mut prototype.mesh) {
            if !mesh
                .materials()
                .iter()
                .flat_map(|material| material.textures.values())
                .any(|texture| needs_file(texture, format))
            {
                continue;
            }
            let mut materials = mesh.materials().to_vec();
            let textures = materials.iter_mut().flat_map(|material| material.textures.values_mut());
            for texture in textures.filter(|texture| needs_file(texture, format)) {
                let key = ImageKey::of_file(texture, converts(format));
                if !written.contains_key(&key) {
                    let ImageFile { bytes, ending, tiles } = file_of(texture, format)?;
                    let path = self.add(&format!("-texture{}", written.len() + 1), ending, &bytes)?;
                    written.insert(key.clone(), (path, tiles));
                }
                let (path, tiles) = &written[&key];
                [texture.scale, texture.offset] = placed(texture, *tiles);
                texture.path.clone_from(path);
                texture.packed.clear();
                texture.conversion = texture.conversion.filter(|_| !converts(format));
            }
            *mesh = mesh.clone().with_materials(materials)?;
        }
        Ok(())
    }
}

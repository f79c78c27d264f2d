//! Which of the files that a model names may go into an output.
//!
//! A model from a stranger can name any file on this machine, and its output is often sent back or published. So an
//! output takes in only what lies under the model's own folder, images in a neighbouring folder of textures, and USD
//! layers. Links are resolved first. Showing a model gives nothing away, and is not restricted.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use planish_mesh::disk::real_path;
use planish_mesh::{Asset, Code, Problem, Texture};

/// A folder beside the model's holds its textures if a word of its name is one of these.
const TEXTURE_FOLDERS: [&str; 5] = ["textures", "texture", "tex", "maps", "sourceimages"];

/// What a file is to the model that names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its bytes are in the meshes, as those of a glTF buffer are.
    Data,
    /// An MTL file.
    Materials,
    /// A texture.
    Image,
}

/// A file that a model names, and that no output may take in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outside {
    /// With its links resolved.
    pub path: PathBuf,
    /// What it is to the model.
    pub role: Role,
}

fn is_in_neighbouring_textures(file: &Path, folder: &Path) -> bool {
    let neighbour =
        folder.parent().and_then(|parent| file.parent()?.strip_prefix(parent).ok()?.iter().next());
    let name = neighbour.unwrap_or_default().to_string_lossy().to_lowercase();
    name.split(|c: char| !c.is_alphabetic()).any(|word| TEXTURE_FOLDERS.contains(&word))
}

/// The regular files of the textures of some meshes, hidden or not.
pub(crate) fn texture_files(asset: &Asset) -> Vec<PathBuf> {
    let materials =
        asset.prototypes.iter().chain(&asset.hidden).flat_map(|prototype| prototype.mesh.materials());
    let textures = materials.flat_map(planish_mesh::Material::images).filter(|texture| !texture.is_packed());
    let paths: BTreeSet<&Path> = textures.map(|texture| texture.path.as_path()).collect();
    paths.into_iter().flat_map(|path| Texture::new(path).files()).map(|(_, path)| path).collect()
}

/// Those of some files that do not belong to a model in `folder`. One from standard input has no folder.
pub(crate) fn outside<'a>(
    folder: Option<&Path>,
    files: impl Iterator<Item = (&'a PathBuf, Role)>,
) -> Vec<Outside> {
    let folder = folder.and_then(real_path);
    let belongs = |file: &Outside| {
        folder.as_ref().is_some_and(|folder| {
            file.path.starts_with(folder)
                || file.role == Role::Image && is_in_neighbouring_textures(&file.path, folder)
        })
    };
    let found = files.filter_map(|(path, role)| Some(Outside { path: real_path(path)?, role }));
    found.filter(|file| !belongs(file)).collect()
}

/// Leaves those that are under none of some folders.
pub(crate) fn allow(files: &mut Vec<Outside>, folders: &[PathBuf]) -> Result<(), Problem> {
    for folder in folders {
        let missing =
            || Problem::new(Code::Io, "--allow-path names it, and there is no such folder").in_file(folder);
        let folder = real_path(folder).ok_or_else(missing)?;
        files.retain(|file| !file.path.starts_with(&folder));
    }
    Ok(())
}

/// Fails if an output would take in one of some files. It takes their data, these textures, and perhaps their materials.
pub(crate) fn refuse<'a>(
    files: &[Outside],
    takes_materials: bool,
    textures: impl Iterator<Item = &'a Texture>,
) -> Result<(), Problem> {
    if files.is_empty() {
        return Ok(());
    }
    let images: BTreeSet<PathBuf> =
        textures.flat_map(Texture::files).filter_map(|(_, path)| real_path(&path)).collect();
    let is_taken = |file: &&Outside| match file.role {
        Role::Data => true,
        Role::Materials => takes_materials,
        Role::Image => images.contains(&file.path),
    };
    let Some(Outside { path, .. }) = files.iter().find(is_taken) else { return Ok(()) };
    let message = format!(
        "it names {}, which lies outside its own folder and would go into the output; if that is meant, add --allow-path {}",
        path.display(),
        path.parent().unwrap_or(path).display()
    );
    Err(Problem::new(Code::OutsideFolder, message))
}

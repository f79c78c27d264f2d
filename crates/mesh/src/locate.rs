//! Finds the files that a model names, which were often saved on another system.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use crate::disk;
use crate::names::decoded;

/// In a texture's name, this stands for the number of each tile: 1001, plus its column, plus ten times its row.
const UDIM: &str = "<UDIM>";
const TILES: std::ops::Range<u32> = 0..100;

fn text(name: &OsStr) -> String {
    decoded(name.as_encoded_bytes())
}

/// A path with forward slashes. Windows' prefix for a long one, `\\?\`, allows none, so that goes.
fn with_slashes(path: &str) -> String {
    let path = path.replace('\\', "/");
    match path.strip_prefix("//?/") {
        Some(rest) => rest.strip_prefix("UNC/").map_or(rest.to_owned(), |share| format!("//{share}")),
        None => path,
    }
}

/// If a texture's name stands for tiles: each one's column and row, and its own name.
pub fn tile_names(name: &str) -> Vec<([u32; 2], String)> {
    let tile = |tile: u32| ([tile % 10, tile / 10], name.replace(UDIM, &(1001 + tile).to_string()));
    if name.contains(UDIM) { TILES.map(tile).collect() } else { vec![([0; 2], name.to_owned())] }
}

/// The regular files that a texture's path means, each with its column and row.
pub fn tiles(path: &Path) -> Vec<([u32; 2], PathBuf)> {
    let name = text(path.file_name().unwrap_or_default());
    if !name.contains(UDIM) {
        return Vec::from_iter(disk::is_file(path).then(|| ([0; 2], path.to_owned())));
    }
    let mut locator = Locator::default();
    let folder = path.parent().unwrap_or(path);
    let found = |(place, name): ([u32; 2], String)| Some((place, locator.in_any_case(folder, &name)?));
    tile_names(&name).into_iter().filter_map(found).collect()
}

/// Remembers each folder's names in lower case.
#[derive(Debug, Default)]
pub struct Locator(HashMap<PathBuf, HashMap<String, Vec<OsString>>>);

impl Locator {
    /// The regular file that `name` means, or else where it should have been. Backslashes and letter case
    /// are forgiven, and a file whose folder is wrong is looked for in `folder` itself.
    pub fn find(&mut self, folder: &Path, name: &str) -> Result<PathBuf, PathBuf> {
        let name = with_slashes(name.trim_matches('"')).replace("<udim>", UDIM);
        let last = name.rsplit('/').next().unwrap_or_default();
        // On Windows, even asking whether `//host/file` exists would contact that host.
        let is_remote = name.starts_with("//") || name.contains("://");
        let local = if is_remote { last } else { &name };
        [local, last]
            .into_iter()
            .find_map(|name| {
                if name.contains(UDIM) {
                    let tile = TILES.into_iter().find_map(|tile| {
                        self.in_any_case(folder, &name.replace(UDIM, &(1001 + tile).to_string()))
                    });
                    Some(tile?.with_file_name(last))
                } else {
                    self.in_any_case(folder, name)
                }
            })
            .ok_or_else(|| folder.join(local))
    }

    fn in_any_case(&mut self, folder: &Path, name: &str) -> Option<PathBuf> {
        let mut path = dunce::simplified(folder).to_owned();
        for component in Path::new(name).components().filter(|&component| component != Component::CurDir) {
            if disk::exists(&path.join(component)) {
                path.push(component);
            } else {
                let wanted = text(component.as_os_str());
                let alike = self.names(&path).get(&wanted.to_lowercase())?;
                path.push(alike.iter().min_by_key(|name| text(name) != wanted)?);
            }
        }
        disk::is_file(&path).then_some(path)
    }

    fn names(&mut self, folder: &Path) -> &HashMap<String, Vec<OsString>> {
        self.0.entry(folder.to_owned()).or_insert_with(|| {
            let mut names = HashMap::<_, Vec<_>>::new();
            for name in disk::names_in(folder) {
                names.entry(text(&name).to_lowercase()).or_default().push(name);
            }
            names
        })
    }
}

/// How a file in `folder` should name `target`: by a relative path with forward slashes, where there is one.
///
/// A file that is not there gets its bare name. Its folders are another machine's, and may tell who made it and for whom.
pub fn name_from(folder: &Path, target: &Path) -> String {
    if tiles(target).is_empty() {
        return text(target.file_name().unwrap_or_default());
    }
    let real = |folder: &Path| {
        let folder = Path::new(".").join(folder);
        disk::real_path(&folder).or_else(|| std::path::absolute(&folder).ok()).unwrap_or(folder)
    };
    let from = real(folder);
    let to = real(target.parent().unwrap_or(Path::new(""))).join(target.file_name().unwrap_or_default());
    // On Windows, no relative path leads to another drive.
    let is_on_same_drive = from.components().next() == to.components().next();
    let relative = pathdiff::diff_paths(&to, &from).filter(|_| is_on_same_drive);
    with_slashes(&text(relative.unwrap_or(to).as_os_str()))
}

#[test]
fn the_prefix_for_long_paths_is_not_taken_for_a_host() {
    assert_eq!(
        [r"\\?\C:\maps\a.png", r"\\?\UNC\host\a.png"].map(with_slashes),
        ["C:/maps/a.png", "//host/a.png"]
    );
    // On Windows this folder has the prefix.
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").canonicalize().unwrap();
    for name in
        [r"..\CARGO.toml", "./../Cargo.toml", &format!(r"\\?\{}/Cargo.toml", env!("CARGO_MANIFEST_DIR"))]
    {
        let found = Locator::default().find(&folder, name).unwrap();
        assert_eq!(name_from(&folder, &found).to_lowercase(), "../cargo.toml");
    }
}

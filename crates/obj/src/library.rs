//! Loads an OBJ's MTL files, and matches the names that it uses to their materials.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use planish_mesh::{Code, Locator, Material, Problem};

use crate::file::read_bytes;
use crate::problem::{Warnings, quoted};
use crate::text::words;

const MAX_LIBRARY_BYTES: u64 = 256 << 20;

#[derive(Debug, Default)]
pub(crate) struct Libraries {
    pub paths: Vec<PathBuf>,
    materials: Vec<Material>,
    /// Every library was read, so a material that none of them has deserves its own warning.
    is_complete: bool,
}

impl Libraries {
    /// `statements` has the text and the line of each `mtllib`.
    pub(crate) fn load(
        statements: &[(String, usize)],
        folder: Option<&Path>,
        warnings: &mut Warnings,
        allow: &dyn Fn(u64) -> Result<(), Problem>,
    ) -> Result<Self, Problem> {
        let (Some(folder), mut taken) = (folder, 0) else { return Ok(Self::default()) };
        let mut libraries = Self { is_complete: !statements.is_empty(), ..Self::default() };
        let mut locator = Locator::default();
        let mut seen = HashSet::new();
        for (text, line) in statements.iter().filter(|(text, _)| !text.is_empty()) {
            let is_one = locator.find(folder, text).is_ok();
            for name in if is_one {
                vec![text.clone()]
            } else {
                several_names(text, |word| locator.find(folder, word).is_ok())
            } {
                let found = locator.find(folder, &name);
                let (Ok(path) | Err(path)) = found.clone();
                if !seen.insert(planish_mesh::disk::real_path(&path).unwrap_or(path.clone())) {
                    continue;
                }
                let bytes = found.map_err(|_| "there is no such file".to_owned());
                match bytes
                    .and_then(|path| read_bytes(&path, MAX_LIBRARY_BYTES).map_err(|error| error.message))
                {
                    Ok(bytes) => {
                        taken += bytes_for(&bytes);
                        allow(taken)?;
                        libraries.materials.extend(crate::mtl::parse(&bytes, &path, &mut locator, warnings))
                    }
                    Err(cause) => {
                        libraries.is_complete = false;
                        warnings.add(
                            Code::MissingLibrary,
                            *line,
                            format!("the materials of {} are left plain: {cause}", quoted(&name)),
                        );
                    }
                }
                libraries.paths.push(path);
            }
        }
        Ok(libraries)
    }

    /// A material for each of `used`, and then those that are defined but not used.
    /// Of two with one name the first counts, as the MTL specification says.
    pub(crate) fn materials_for(&self, used: &[(String, usize)], warnings: &mut Warnings) -> Vec<Material> {
        let by = |key: fn(&str) -> String| -> HashMap<String, &Material> {
            self.materials.iter().rev().map(|material| (key(&material.name), material)).collect()
        };
        let exact = by(str::to_owned);
        let any_case = by(str::to_lowercase);
        let mut materials = Vec::new();
        let mut taken = HashSet::new();
        for (name, line) in used {
            let found = exact.get(name).or_else(|| any_case.get(&name.to_lowercase())).copied();
            if found.is_none() && self.is_complete {
                warnings.add(
                    Code::MissingMaterial,
                    *line,
                    format!("no MTL file defines the material {}", quoted(name)),
                );
            }
            taken.extend(found.map(|material| &material.name));
            materials.push(found.cloned().unwrap_or_else(|| Material::new(name)));
        }
        materials.extend(self.materials.iter().filter(|material| taken.insert(&material.name)).cloned());
        materials
    }
}

/// About what reading a library takes. A material and a texture take far more than their text.
fn bytes_for(text: &[u8]) -> u64 {
    let line = |line: &[u8]| match line.trim_ascii().split(u8::is_ascii_whitespace).next().unwrap_or_default()
    {
        [b'#', ..] | [] | [_] | [_, _] | b"illum" => 0,
        word if word.eq_ignore_ascii_case(b"newmtl") => 2000,
        _ => 3000,
    };
    3 * text.len() as u64 + text.split(|byte| matches!(byte, b'\n' | b'\r')).map(line).sum::<u64>()
}

/// Splits a list of names that may have spaces. One ends at `.mtl`, or at a word that is itself a file.
fn several_names(text: &str, mut is_file: impl FnMut(&str) -> bool) -> Vec<String> {
    let words: Vec<&str> = words(text).collect();
    let is_last = |word: &&str| word.trim_matches('"').to_lowercase().ends_with(".mtl") || is_file(word);
    words.split_inclusive(is_last).map(|words| words.join(" ")).collect()
}

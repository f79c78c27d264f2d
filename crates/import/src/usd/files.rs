//! The only way by which a stage reaches its layers and the contents of its archives.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use openusd::ar::{self, Asset, DefaultResolver, ResolvedPath, Resolver};
use planish_mesh::{Code, Problem, Texture, Tile, tile_names};
use zip::ZipArchive;

use super::counts::{table_bytes, value_bytes};
use super::syntax::{fault, mended};
use crate::Format;
use crate::context::{Context, malformed};

/// What parsing a layer of text takes, for each of its bytes.
const BYTES_PER_TEXT_BYTE: u64 = 10;
/// And for each value that it sets.
const BYTES_PER_VALUE: u64 = 3000;

/// Stands for a layer that is hidden.
const EMPTY: &str = "(empty).usda";

/// The latest minor version of binary layers that the parser knows.
const LATEST_VERSION: u8 = 12;

/// The archive that a name is in, and its entry there. `openusd` cannot look into an archive within another, so it is
/// shown that as a folder: `outer.usdz[inner.usdz/layer.usda]`.
fn split_entry(name: &str) -> Option<(String, String)> {
    let (archive, entry) = ar::split_package_relative_path_outer(name)?;
    Some(match entry.rsplit_once(".usdz/") {
        Some((inner, rest)) => (format!("{archive}[{inner}.usdz]"), rest.to_owned()),
        None => (archive, entry),
    })
}

pub(super) struct Shelf {
    pub context: Context,
    /// The first refusal that must end the reading, whatever the stage makes of it.
    pub failure: Option<Problem>,
    loaded: HashMap<String, Arc<[u8]>>,
    /// The layers that have been opened.
    layers: indexmap::IndexSet<String>,
    archives: HashMap<String, ZipArchive<Cursor<Arc<[u8]>>>>,
    /// A layer that is empty when it is next asked for.
    hidden: Option<String>,
}

impl Shelf {
    pub(super) fn new(context: Context, root: &str, bytes: &[u8]) -> Self {
        Self {
            context,
            failure: None,
            loaded: [(root.to_owned(), bytes.into())].into(),
            layers: Default::default(),
            archives: HashMap::new(),
            hidden: None,
        }
    }

    pub(super) fn hide_once(&mut self, name: &str) {
        self.hidden = Some(name.to_owned());
    }

    /// Holds a layer that is in no file.
    pub(super) fn insert(&mut self, name: &str, text: String) {
        self.loaded.insert(name.to_owned(), text.into_bytes().into());
    }

    /// The parser is chosen by the ending, so a MaterialX document resolves to a layer of text that stands for it.
    fn resolved(&mut self, name: String) -> Option<ResolvedPath> {
        let Some(stem) = name.trim_end_matches(']').strip_suffix(".mtlx") else {
            return Some(ResolvedPath::new(name));
        };
        let twin = format!("{stem}.mtlx.usda{}", if name.ends_with(']') { "]" } else { "" });
        if !self.loaded.contains_key(&twin) {
            let text = self.bytes(&name).and_then(|bytes| super::mtlx::as_layer(&bytes, self.context.left()));
            let text = text
                .inspect_err(|problem| self.context.warn(Code::MissingLayer, format!("{name}: {problem}")))
                .ok()?;
            self.insert(&twin, text);
        }
        Some(ResolvedPath::new(twin))
    }

    /// A regular file, or `archive[entry]`.
    pub(super) fn bytes(&mut self, name: &str) -> Result<Arc<[u8]>, Problem> {
        if !self.loaded.contains_key(name) {
            let bytes = match split_entry(name) {
                Some((archive, entry)) => self.unpack(&archive, &entry)?,
                None if planish_mesh::disk::is_file(name.as_ref()) => self.context.load(name.as_ref())?,
                None => return Err(Problem::new(Code::Io, format!("{name} is not a regular file"))),
            };
            self.loaded.insert(name.to_owned(), bytes.into());
        }
        Ok(self.loaded[name].clone())
    }

    fn archive(&mut self, name: &str) -> Result<ZipArchive<Cursor<Arc<[u8]>>>, Problem> {
        if !self.archives.contains_key(name) {
            let damaged = |error| {
                malformed(format!("this USDZ file is cut off, or is no archive that we can read: {error}"))
            };
            let mut archive = ZipArchive::new(Cursor::new(self.bytes(name)?)).map_err(damaged)?;
            for entry in 0..archive.len() {
                self.context.spend(archive.by_index_raw(entry).map_err(damaged)?.size())?;
            }
            self.archives.insert(name.to_owned(), archive);
        }
        Ok(self.archives[name].clone())
    }

    fn unpack(&mut self, archive: &str, name: &str) -> Result<Vec<u8>, Problem> {
        let failed = |error: &dyn std::fmt::Display| malformed(format!("cannot unpack {name:?}: {error}"));
        let mut archive = self.archive(archive)?;
        let mut bytes = Vec::new();
        let entry = archive.by_name(name).map_err(|error| failed(&error))?;
        // Only the size that it claims has been counted.
        let size = entry.size();
        entry.take(size + 1).read_to_end(&mut bytes).map_err(|error| failed(&error))?;
        if bytes.len() as u64 == size {
            Ok(bytes)
        } else {
            Err(failed(&"it is not of the size that the archive says"))
        }
    }

    /// An image, which may be a set of tiles and may lie in an archive.
    pub(super) fn texture(&mut self, name: &str) -> Texture {
        let Some((archive, entry)) = split_entry(name) else {
            return self.context.texture(name);
        };
        let tile = |(place, name): ([u32; 2], String)| Some(Tile { place, bytes: self.bytes(&name).ok()? });
        let tiles: Vec<Tile> = tile_names(name).into_iter().filter_map(tile).collect();
        if tiles.is_empty() {
            return self.context.texture(&entry);
        }
        let file = ar::split_package_relative_path_outer(name).unwrap_or_default().0;
        if !self.layers.contains(&file) {
            self.context.sources.push(file.into());
        }
        self.context.packed_texture(&format!("{archive}/{entry}"), tiles)
    }

    /// The first fault that the parser finds in the layers of text, in the file that has it.
    pub(super) fn text_fault(&mut self) -> Option<Problem> {
        self.layers.clone().into_iter().enumerate().find_map(|(number, name)| {
            let bytes = self.layer(&name).ok()?;
            let text = str::from_utf8(&bytes).ok().filter(|text| text.starts_with('#'))?;
            fault(text).map(|problem| if number == 0 { problem } else { problem.in_file(name.as_ref()) })
        })
    }

    /// The name of the layer that an archive within another stands for: its first.
    fn first_layer(&mut self, name: &str) -> Option<String> {
        let archive = self.archive(name).ok()?;
        let is_layer =
            |entry: &&str| Format::of(entry.as_ref()) == Some(Format::Usd) && !entry.ends_with(".usdz");
        let first = archive.file_names().find(is_layer)?;
        Some(format!("{}/{first}]", name.strip_suffix(']')?))
    }

    /// A layer in the form that its parser can be trusted with.
    fn layer(&mut self, name: &str) -> Result<Vec<u8>, Problem> {
        let bytes = self.bytes(name)?;
        self.layers.insert(name.to_owned());
        if bytes.starts_with(b"PK") {
            self.archive(name)?;
        } else if bytes.starts_with(openusd::usdc::MAGIC) {
            self.context.spend(bytes.len() as u64)?;
            if let Some(&[major, minor]) =
                bytes.get(8..10).filter(|version| **version > [0, LATEST_VERSION][..])
            {
                return Err(Problem::new(
                    Code::Unsupported,
                    format!(
                        "this is binary USD of version {major}.{minor}, and only those up to 0.{LATEST_VERSION} are read; save it as .usda"
                    ),
                ));
            }
            let damaged = super::unreadable;
            self.context.spend(table_bytes(&bytes).ok_or_else(damaged)?)?;
            self.context.spend(value_bytes(&bytes).ok_or_else(damaged)?)?;
        } else {
            let values = bytes.iter().filter(|&&byte| matches!(byte, b'=' | b'{')).count();
            self.context.spend(BYTES_PER_TEXT_BYTE * bytes.len() as u64 + BYTES_PER_VALUE * values as u64)?;
            let text = encoding_rs::UTF_8
                .decode(&bytes)
                .0
                .trim_start()
                .trim_end_matches(['\0', '\x1a'])
                .replace("\r\n", "\n")
                .replace('\r', "\n");
            // The parser takes a first line with spaces at its end for a comment.
            let end = text.find('\n').unwrap_or(text.len());
            let text = [text[..end].trim_end(), &text[end..]].concat();
            return mended(&text).map(String::into_bytes);
        }
        Ok(bytes.to_vec())
    }
}

#[derive(Clone)]
pub(super) struct Files(pub Rc<RefCell<Shelf>>);

impl Files {
    /// Counts so many values of a rig.
    pub(super) fn spend_on(&self, count: usize, width: usize) -> Result<(), Problem> {
        crate::rig::spend_on(count, width, &mut self.0.borrow_mut().context)
    }
}

impl Resolver for Files {
    fn create_identifier(&self, name: &str, anchor: Option<&ResolvedPath>) -> String {
        let name = name.replace('\\', "/");
        // On Windows, even asking whether `//host/file` exists would contact that host.
        let is_remote = anchor.is_some() && name.starts_with("//") || name.contains("://");
        let name = if is_remote { name.rsplit('/').next().unwrap_or_default() } else { &name };
        let shelf = &mut *self.0.borrow_mut();
        let file =
            ar::split_package_relative_path_outer(name).map_or(name.to_owned(), |(archive, _)| archive);
        if shelf.loaded.contains_key(&file) && !name.ends_with(".usdz]") {
            return name.to_owned();
        }
        let identifier = DefaultResolver::new().create_identifier(name, anchor);
        let is_nested = identifier.ends_with(".usdz]");
        is_nested.then(|| shelf.first_layer(&identifier)).flatten().unwrap_or(identifier)
    }

    /// What is not a layer resolves even if it is missing, since that is how to learn where it should have been.
    fn resolve(&self, name: &str) -> Option<ResolvedPath> {
        let shelf = &mut *self.0.borrow_mut();
        if shelf.hidden.take_if(|hidden| hidden == name).is_some() {
            return Some(ResolvedPath::new(EMPTY));
        }
        let is_layer = Format::of(name.trim_end_matches(']').as_ref()) == Some(Format::Usd)
            || name.trim_end_matches(']').ends_with(".mtlx");
        if shelf.loaded.contains_key(name) || !is_layer {
            return shelf.resolved(Some(name).filter(|name| !name.is_empty())?.to_owned());
        } else if let Some((archive, entry)) = split_entry(name) {
            shelf.archive(&archive).ok()?.index_for_name(&entry)?;
            return shelf.resolved(name.to_owned());
        }
        let found = shelf.context.locator.find(Path::new(name).parent()?, name);
        let (Ok(path) | Err(path)) = found.clone();
        shelf.context.layers.push(path);
        found.ok().and_then(|path| match path.to_str() {
            Some(name) => shelf.resolved(name.to_owned()),
            None => Some(ResolvedPath::new(path)),
        })
    }

    fn resolve_for_new_asset(&self, _: &str) -> Option<ResolvedPath> {
        None
    }

    fn open_asset(&self, path: &ResolvedPath) -> io::Result<Box<dyn Asset>> {
        let shelf = &mut *self.0.borrow_mut();
        if path.to_string_lossy() == EMPTY {
            return Ok(Box::new(Cursor::new(b"#usda 1.0\n".to_vec())));
        }
        let bytes = shelf.layer(&path.to_string_lossy()).map_err(|problem| {
            if problem.code != Code::Io {
                shelf.failure.get_or_insert(problem.clone());
            }
            io::Error::other(problem.message)
        })?;
        Ok(Box::new(Cursor::new(bytes)))
    }
}

//! 3MF: a ZIP archive of XML files. One lists what is built, and its objects may be made of those in the others.

mod paints;
mod part;
mod xml;

use std::collections::HashMap;
use std::io::{Cursor, Read};

use glam::DAffine3;
use planish_mesh::{Asset, Axis, Code, Node, Problem, Prototype, Texture, Tile};
use zip::ZipArchive;

use self::part::{Item, Part};
use crate::context::{Context, MAX_DEPTH, check_instance_count, malformed, too_deep};

struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// The number of each file by its [`key`].
    files: HashMap<String, usize>,
    /// Those that have been read, by their numbers.
    parts: HashMap<usize, Part>,
    images: HashMap<usize, Texture>,
    prototypes: Vec<Prototype>,
    /// Of each of those, by its file and its object.
    numbers: HashMap<(usize, u32), usize>,
    nodes: u64,
}

/// Names in a package have no letter case, and may start with a slash.
fn key(name: &str) -> String {
    name.replace('\\', "/").trim_start_matches('/').to_lowercase()
}

impl Package<'_> {
    fn file(&self, name: &str) -> Result<usize, Problem> {
        self.files
            .get(&key(name))
            .copied()
            .ok_or_else(|| malformed(format!("this 3MF file has no {name:?} in it")))
    }

    fn bytes(&mut self, file: usize, context: &mut Context) -> Result<Vec<u8>, Problem> {
        let entry = self.archive.by_index(file).map_err(malformed)?;
        let size = entry.size();
        context.spend(size.saturating_mul(2))?;
        let mut bytes = Vec::new();
        entry.take(size).read_to_end(&mut bytes).map_err(malformed)?;
        Ok(bytes)
    }

    fn text(&mut self, file: usize, context: &mut Context) -> Result<String, Problem> {
        Ok(encoding_rs::UTF_8.decode(&self.bytes(file, context)?).0.into_owned())
    }

    fn image(&mut self, name: &str, context: &mut Context) -> Result<Option<Texture>, Problem> {
        let Ok(file) = self.file(name) else {
            context.warn(Code::MissingTexture, format!("the texture {name:?} was not found"));
            return Ok(None);
        };
        if !self.images.contains_key(&file) {
            let tile = Tile { place: [0; 2], bytes: self.bytes(file, context)?.into() };
            self.images.insert(file, context.packed_texture(name, vec![tile]));
        }
        Ok(self.images.get(&file).cloned())
    }

    /// The file that lists what is built.
    fn root(&mut self, context: &mut Context) -> Result<usize, Problem> {
        let mut target = "3D/3dmodel.model".to_owned();
        if let Ok(relationships) = self.file("_rels/.rels") {
            xml::each_element(&self.text(relationships, context)?, |element| {
                if element.text("Type")?.is_some_and(|kind| kind.ends_with("/3dmodel")) {
                    target = element.text("Target")?.unwrap_or_default();
                }
                Ok(())
            })?;
        }
        self.file(&target)
    }

    fn part(&mut self, file: usize, context: &mut Context) -> Result<&Part, Problem> {
        if !self.parts.contains_key(&file) {
            let text = self.text(file, context)?;
            let part = Part::parse(&text, &mut |name, context| self.image(name, context), context)?;
            self.parts.insert(file, part);
        }
        Ok(&self.parts[&file])
    }

    /// Places an item of a file, and all that it is made of.
    fn place(
        &mut self,
        item: &Item,
        file: usize,
        parent: Option<&Node>,
        depth: usize,
        context: &mut Context,
    ) -> Result<(), Problem> {
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        self.nodes += 1;
        check_instance_count(self.nodes)?;
        let file = item.path.as_deref().map_or(Ok(file), |path| self.file(path))?;
        let object = self.part(file, context)?.objects.get(&item.object).cloned();
        let object =
            object.ok_or_else(|| malformed(format!("object {} is used, and never defined", item.object)))?;
        let node =
            context.node(Node::new(parent, &object.name, item.transform.unwrap_or(DAffine3::IDENTITY)))?;
        if let Some(mesh) = &object.mesh {
            let number = *self.numbers.entry((file, item.object)).or_insert(self.prototypes.len());
            if number == self.prototypes.len() {
                self.prototypes.push(Prototype::new(mesh.clone(), Vec::new()));
            }
            self.prototypes[number].instances.push(context.instance(&node)?);
        }
        object
            .components
            .iter()
            .try_for_each(|component| self.place(component, file, Some(&node), depth + 1, context))
    }
}

pub(crate) fn parse(bytes: &[u8], context: &mut Context) -> Result<Asset, Problem> {
    let archive = ZipArchive::new(Cursor::new(bytes))
        .map_err(|error| malformed(format!("this 3MF file is damaged: {error}")))?;
    let files = (0..archive.len())
        .filter_map(|number| Some((key(archive.name_for_index(number)?), number)))
        .collect();
    let mut package = Package {
        archive,
        files,
        parts: HashMap::new(),
        images: HashMap::new(),
        prototypes: Vec::new(),
        numbers: HashMap::new(),
        nodes: 0,
    };
    let root = package.root(context)?;
    let part = package.part(root, context)?;
    let mut asset = Asset::default();
    asset.up = Some(Axis::Z);
    asset.meters_per_unit = Some(part.meters_per_unit);
    for item in part.items.clone() {
        package.place(&item, root, None, 0, context)?;
    }
    asset.prototypes = package.prototypes;
    Ok(asset)
}

use std::path::{Path, PathBuf};

use planish_mesh::{Asset, Choice, Code, Pose, Problem};

use crate::Format;
use crate::context::{Context, malformed};
use crate::panics::guarded;

/// How files are read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    max_memory: Option<u64>,
    variants: Vec<[String; 2]>,
}

impl Options {
    /// Refuses a file whose contents, with all that it refers to, would take more bytes than this.
    pub fn max_memory(self, bytes: u64) -> Self {
        Self { max_memory: Some(bytes), ..self }
    }

    /// In a USD stage, chooses a variant wherever there is a set of that name which has it.
    pub fn variant(mut self, set: &str, name: &str) -> Self {
        self.variants.push([set.to_owned(), name.to_owned()]);
        self
    }
}

/// What a file holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// Its meshes and their places.
    pub asset: Asset,
    /// One for each kind of problem that did not stop the reading.
    pub warnings: Vec<Problem>,
    /// The USD layers that it refers to, found or not.
    pub layers: Vec<PathBuf>,
    /// The other files whose bytes are now in the asset: glTF's buffers, and archives of images. Textures that are
    /// files of their own are named by the materials.
    pub sources: Vec<PathBuf>,
}

/// Reads a file, and those that it refers to. Textures are located but not decoded.
pub fn read(path: impl AsRef<Path>, options: &Options) -> Result<Imported, Problem> {
    let path = path.as_ref();
    let bytes = Context::new(path, options.max_memory).load(path).map_err(|problem| problem.in_file(path))?;
    parse(&bytes, path, options)
}

/// Reads a file from memory, as if it lay at `path`. Its bytes say what format it has, or failing that its name.
pub fn parse(bytes: &[u8], path: &Path, options: &Options) -> Result<Imported, Problem> {
    let unknown = || Problem::new(Code::NotObj, "this is not USD, FBX, glTF, STL, PLY or 3MF").in_file(path);
    // A binary STL file may begin with any words at all.
    let named = Format::of(path);
    let format = match Format::of_bytes(bytes) {
        Some(Format::Ply | Format::Gltf)
            if named == Some(Format::Stl)
                && bytes[..bytes.len().min(84)].contains(&0)
                && !bytes.starts_with(b"glTF\x02") =>
        {
            Format::Stl
        }
        found => found.or(named).ok_or_else(unknown)?,
    };
    let work = || {
        let mut context = Context::new(path, options.max_memory);
        context.spend(bytes.len() as u64)?;
        if bytes.is_empty() {
            return Err(malformed("the file is empty"));
        } else if crate::format::signature(bytes) == Some(planish_mesh::Signature::LfsPointer) {
            return Err(Problem::new(
                Code::NotObj,
                "this is only a Git LFS pointer; `git lfs pull` fetches the model",
            ));
        }
        context.variants.clone_from(&options.variants);
        let asset = parse_as(format, bytes, &mut context)?.posed(&Pose::default())?.with_hidden_apart();
        let warnings = context.warnings.into_iter().map(|warning| warning.in_file(path)).collect();
        Ok(Imported { asset, warnings, layers: context.layers, sources: context.sources })
    };
    guarded(format, work).map_err(|problem| problem.in_file(path))
}

#[allow(
    unreachable_patterns,
    clippy::wildcard_enum_match_arm,
    reason = "the last arm is for features that are off"
)]
fn parse_as(format: Format, bytes: &[u8], context: &mut Context) -> Result<Asset, Problem> {
    match format {
        #[cfg(feature = "usd")]
        Format::Usd => crate::usd::parse(bytes, context),
        #[cfg(feature = "fbx")]
        Format::Fbx => crate::fbx::parse(bytes, context),
        #[cfg(feature = "gltf")]
        Format::Gltf => crate::gltf::parse(bytes, context),
        #[cfg(feature = "stl")]
        Format::Stl => crate::stl::parse(bytes, context),
        #[cfg(feature = "ply")]
        Format::Ply => crate::ply::parse(bytes, context),
        #[cfg(feature = "3mf")]
        Format::ThreeMf => crate::three_mf::parse(bytes, context),
        _ => Err(Problem::new(
            Code::NotObj,
            format!("this program was built without its reader of {}", format.name()),
        )),
    }
}

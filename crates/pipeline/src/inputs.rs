//! Which files can be read, and by what.

use std::io::Read;
use std::path::{Path, PathBuf};

use planish_mesh::{Assembly, Problem};
use planish_obj::{Code, MAX_FILE_BYTES, Obj};

use crate::budget::{Budget, size_text};

/// The endings of the files that can be read.
pub const ENDINGS: &[&str] = &["obj", "usd", "usda", "usdc", "usdz", "fbx", "glb", "gltf", "stl", "ply"];

/// Reading OBJ takes the file's bytes, and about as many again for the mesh.
const BYTES_PER_FILE_BYTE: u64 = 2;

/// The files in a folder that have one of the [`ENDINGS`], by name. Hidden ones are left out.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Problem> {
    let failed = |error| Problem::new("io", format!("cannot read it: {error}")).in_file(folder);
    let entries =
        std::fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(failed)?;
    let is_model = |path: &PathBuf| {
        path.extension().is_some_and(|own| ENDINGS.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
            && path.is_file()
    };
    let shown = entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut files: Vec<PathBuf> = shown.map(|entry| entry.path()).filter(is_model).collect();
    files.sort();
    let message = format!("there is no model in it: no file ends in .{}", ENDINGS.join(", ."));
    if files.is_empty() { Err(Problem::new("empty", message).in_file(folder)) } else { Ok(files) }
}

/// Keeps a parser's panic off standard error. A damaged file is reported as an error, in our own words.
pub fn quieten_parsers() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if std::thread::current().name() != Some(planish_import::THREAD) {
            report(panic);
        }
    }));
}

/// What a file of any format holds.
pub(crate) struct Contents {
    pub assembly: Assembly,
    pub warnings: Vec<Problem>,
    /// The MTL files of an OBJ.
    pub libraries: Vec<PathBuf>,
    /// The layers and buffers of any other.
    pub parts: Vec<PathBuf>,
}

impl From<Obj> for Contents {
    fn from(Obj { mesh, warnings, libraries, .. }: Obj) -> Self {
        Self {
            assembly: mesh.into(),
            warnings: warnings.into_iter().map(Into::into).collect(),
            libraries,
            parts: Vec::new(),
        }
    }
}

impl From<planish_import::Imported> for Contents {
    fn from(planish_import::Imported { assembly, warnings, files, .. }: planish_import::Imported) -> Self {
        Self { assembly, warnings, libraries: Vec::new(), parts: files }
    }
}

/// A file is OBJ unless its name or its bytes say otherwise.
pub(crate) fn read_file(path: &Path, budget: &Budget) -> Result<Contents, Problem> {
    let import = || {
        planish_import::read(path, &planish_import::Options::default().max_memory(budget.bytes))
            .map(Into::into)
    };
    if planish_import::Format::of(path).is_some() {
        return import();
    }
    let size = path.metadata().map_or(0, |metadata| metadata.len());
    budget.check("reading it", if size > MAX_FILE_BYTES { 0 } else { BYTES_PER_FILE_BYTE * size })?;
    match planish_obj::read(path) {
        Err(error) if error.code == Code::NotObj && path.is_file() => {
            import().map_err(|own| if own.code == "not-obj" { error.into() } else { own })
        }
        result => Ok(result?.into()),
    }
}

pub(crate) fn read_stdin(budget: &Budget) -> Result<Contents, Problem> {
    let (mut bytes, limit) = (Vec::new(), MAX_FILE_BYTES.min(budget.bytes / BYTES_PER_FILE_BYTE));
    std::io::stdin().take(limit + 1).read_to_end(&mut bytes).map_err(|error| Problem::new("io", error))?;
    if bytes.len() as u64 > limit {
        Err(Problem::new("too-large", format!("it is longer than the {} that can be read", size_text(limit))))
    } else if planish_import::Format::of_bytes(&bytes).is_some() {
        Ok(planish_import::parse(
            &bytes,
            "stdin".as_ref(),
            &planish_import::Options::default().max_memory(budget.bytes),
        )?
        .into())
    } else {
        Ok(planish_obj::parse(&bytes, Some(Path::new("")))?.into())
    }
}

//! Which files can be read, and by what.

use std::io::Read;
use std::path::{Path, PathBuf};

use planish_import::{Imported, Options};
use planish_mesh::{Asset, Code, Problem, disk};
use planish_obj::{MAX_FILE_BYTES, Obj, Unplaced, parse_unplaced, read_unplaced};

use crate::budget::{Budget, size_at_least, size_text};
use crate::options::Reading;

/// The endings of the files that can be read.
pub const ENDINGS: &[&str] =
    &["obj", "usd", "usda", "usdc", "usdz", "fbx", "glb", "gltf", "stl", "ply", "3mf"];

/// About what reading takes for each byte of a file, for advice on one that is refused before that is known.
const OBJ_BYTES: u64 = 3;
const OTHER_BYTES: u64 = 12;

/// The files in a folder that have one of the [`ENDINGS`], by name. Hidden ones are left out.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Problem> {
    let failed = |error| Problem::unreadable(error).in_file(folder);
    let entries =
        std::fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(failed)?;
    let is_model = |path: &PathBuf| {
        path.extension().is_some_and(|found| ENDINGS.iter().any(|ending| found.eq_ignore_ascii_case(ending)))
            && disk::is_file(path)
    };
    let shown = entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut files: Vec<PathBuf> = shown.map(|entry| entry.path()).filter(is_model).collect();
    files.sort();
    let message = format!("there is no model in it: no file ends in .{}", ENDINGS.join(", ."));
    if files.is_empty() { Err(Problem::new(Code::Empty, message).in_file(folder)) } else { Ok(files) }
}

/// What a file of any format holds.
pub(crate) struct Contents {
    pub asset: Asset,
    pub warnings: Vec<Problem>,
    /// The MTL files of an OBJ.
    pub libraries: Vec<PathBuf>,
    /// The layers of a USD stage.
    pub layers: Vec<PathBuf>,
    /// The other files whose bytes are in the asset.
    pub sources: Vec<PathBuf>,
    /// Whether it is an OBJ file with tags.
    pub has_tags: bool,
}

impl TryFrom<Unplaced> for Contents {
    type Error = Problem;

    fn try_from(Unplaced { obj, exact_positions }: Unplaced) -> Result<Self, Problem> {
        let Obj { mesh, warnings, libraries, has_tags, .. } = obj;
        let meshes = match exact_positions {
            Some(points) => mesh.split_at_exact_positions(&points)?,
            None => vec![mesh],
        };

        Ok(Self {
            asset: meshes.into(),
            warnings,
            libraries,
            layers: Vec::new(),
            sources: Vec::new(),
            has_tags,
        })
    }
}

impl From<Imported> for Contents {
    fn from(Imported { asset, warnings, layers, sources, .. }: Imported) -> Self {
        Self { asset, warnings, libraries: Vec::new(), layers, sources, has_tags: false }
    }
}

/// What the threads hold of an OBJ file at once. Short lines come to many times their text.
fn pieces(size: u64) -> u64 {
    size.saturating_mul(8).min((16 + 2 * planish_parallel::thread_count() as u64) << 20)
}

fn obj(
    budget: &Budget,
    size: u64,
    read: impl FnOnce(planish_obj::Allowance) -> Result<Unplaced, Problem>,
) -> Result<Contents, Problem> {
    read(&|bytes| budget.check("reading it", bytes + pieces(size)))?.try_into()
}

/// The parsers stop when they reach the limit, so how far they would have gone is a guess.
fn other(
    reading: &Reading,
    budget: &Budget,
    size: u64,
    read: impl FnOnce(&Options) -> Result<Imported, Problem>,
) -> Result<Contents, Problem> {
    let options =
        reading.variants().fold(Options::default(), |options, (set, name)| options.variant(set, name));
    read(&options.max_memory(budget.bytes)).map(Into::into).map_err(|mut problem| {
        if let Some(least) = problem.bytes_needed.filter(|_| budget.is_chosen()) {
            problem.message += &format!(
                "; try --max-memory {}",
                size_at_least((OTHER_BYTES * size).max(least.saturating_mul(5) / 2)).replace(' ', "")
            );
        }
        problem
    })
}

/// A file is OBJ unless its name or its bytes say otherwise. Where those disagree, the bytes decide.
pub(crate) fn read_file(path: &Path, reading: &Reading, budget: &Budget) -> Result<Contents, Problem> {
    let size = disk::size(path);
    let import = || other(reading, budget, size, |options| planish_import::read(path, options));
    let as_obj = || {
        if size <= MAX_FILE_BYTES && size + pieces(size) > budget.bytes {
            budget.check("reading it", OBJ_BYTES * size + pieces(size))?;
        }
        obj(budget, size, |allow| read_unplaced(path, allow))
    };
    if planish_import::Format::of(path).is_some() {
        let has_faces =
            |contents: &Contents| contents.asset.total(|mesh| mesh.topology().face_count() as u64) > 0;
        return import().or_else(|import_error| {
            ([Code::Malformed, Code::NotObj].contains(&import_error.code) && disk::is_file(path))
                .then(as_obj)
                .and_then(Result::ok)
                .filter(has_faces)
                .ok_or(import_error)
        });
    }
    match as_obj() {
        Err(error) if error.code == Code::NotObj && disk::is_file(path) => import()
            .map_err(|import_error| if import_error.code == Code::NotObj { error } else { import_error }),
        result => result,
    }
}

pub(crate) fn read_stdin(reading: &Reading, budget: &Budget) -> Result<Contents, Problem> {
    let mut bytes = Vec::new();
    let limit = MAX_FILE_BYTES.min(budget.bytes / 2);
    std::io::stdin().take(limit + 1).read_to_end(&mut bytes).map_err(Problem::unreadable)?;
    if bytes.len() as u64 > limit {
        Err(Problem::new(
            Code::TooLarge,
            format!("it is longer than the {} that can be read", size_text(limit)),
        ))
    } else if planish_import::Format::of_bytes(&bytes).is_some() {
        other(reading, budget, bytes.len() as u64, |options| {
            planish_import::parse(&bytes, "stdin".as_ref(), options)
        })
    } else {
        obj(budget, bytes.len() as u64, |allow| parse_unplaced(&bytes, Some(Path::new("")), allow))
    }
}

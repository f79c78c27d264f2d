use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use planish_mesh::Mesh;
use planish_mesh::internal::{pipeline, zeroed};

use crate::assemble::Assembly;
use crate::library::Libraries;
use crate::piece::{Hindsight, Piece, pieces};
use crate::problem::{Code, Problem};

/// The largest OBJ file that is read: 16 GiB.
pub const MAX_FILE_BYTES: u64 = 16 << 30;

/// What an OBJ file holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Obj {
    /// Everything in the file, as one mesh.
    pub mesh: Mesh,
    /// One for each kind of problem that did not stop the reading.
    pub warnings: Vec<Problem>,
    /// The MTL files that it names, found or not.
    pub libraries: Vec<PathBuf>,
}

/// Reads an OBJ file and its MTL files. Textures are located but not opened.
pub fn read(path: impl AsRef<Path>) -> Result<Obj, Problem> {
    let path = path.as_ref();
    let obj = read_bytes(path, MAX_FILE_BYTES).and_then(|bytes| parse(&bytes, path.parent()));
    let mut obj = obj.map_err(|error| error.in_file(Some(path)))?;
    obj.warnings = obj.warnings.into_iter().map(|warning| warning.in_file(Some(path))).collect();
    Ok(obj)
}

/// Reads an OBJ file from memory. MTL files are looked for from `folder`; without one, no file is opened and
/// materials have only their names.
pub fn parse(bytes: &[u8], folder: Option<&Path>) -> Result<Obj, Problem> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let not_obj = |what: &str| {
        Problem::new(Code::NotObj, None, format!("this is not OBJ: it is {what}; export the model as OBJ"))
    };
    if let Some(format) = crate::sniff::other_format(bytes, &text) {
        return Err(not_obj(format));
    }
    let mut assembly = assemble(&text, Hindsight::default())?;
    if assembly.positions.is_empty()
        && assembly.warnings.0.iter().any(|warning| warning.code == Code::Unsupported)
    {
        let is_mtl = assembly.warnings.0.iter().any(|warning| warning.message.contains("\"newmtl\""));
        return Err(not_obj(if is_mtl { "an MTL file" } else { "text with no vertices" }));
    }
    // Both are rare, so a second reading is cheaper than having the first keep `f64`s and line numbers.
    let totals = assembly.has_index_past_end().then(|| assembly.totals());
    let origin = far_origin(&assembly.positions);
    if totals.is_some() || origin.is_some() {
        drop(assembly);
        assembly = assemble(&text, Hindsight { origin, totals })?;
    }
    let libraries = Libraries::load(&assembly.libraries, folder, &mut assembly.warnings);
    let materials = libraries.materials_for(&assembly.material_names, &mut assembly.warnings);
    let (mesh, warnings) =
        assembly.finish(materials).map_err(|error| Problem::new(Code::TooLarge, None, error.to_string()))?;
    log::debug!("read {} vertices and {} faces", mesh.positions().len(), mesh.topology().face_count());
    Ok(Obj {
        mesh: mesh.with_origin(origin.unwrap_or_default()),
        warnings: warnings.0,
        libraries: libraries.paths,
    })
}

fn assemble(text: &str, hindsight: Hindsight) -> Result<Assembly, Problem> {
    let mut assembly = Assembly::default();
    pipeline(
        pieces(text),
        |text, piece: &mut Piece| piece.parse(text, hindsight),
        |piece| assembly.add(piece),
    )?;
    Ok(assembly)
}

/// A round point near a model that is so far off for its size that `f32` would visibly lose detail.
fn far_origin(positions: &[[f32; 3]]) -> Option<[f64; 3]> {
    let is_finite = |point: &&[f32; 3]| point.iter().all(|x| x.is_finite());
    let reach = |point: &[f32; 3]| point.iter().fold(0.0, |reach, x| x.abs().max(reach));
    let distance = reach(positions.iter().find(is_finite)?);
    if distance <= 100.0 {
        return None;
    }
    let (mut low, mut high) = ([f32::MAX; 3], [f32::MIN; 3]);
    for point in positions.iter().filter(is_finite) {
        (low, high) =
            (std::array::from_fn(|i| low[i].min(point[i])), std::array::from_fn(|i| high[i].max(point[i])));
    }
    let extent = reach(&std::array::from_fn(|axis| high[axis] - low[axis]));
    let is_far = distance > 16.0 * extent && (distance > 1e4 || distance > 1e4 * extent);
    is_far.then(|| std::array::from_fn(|axis| f64::from(low[axis]).midpoint(f64::from(high[axis])).round()))
}

pub(crate) fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, Problem> {
    let failed = |error: io::Error| Problem::new(Code::Io, None, format!("cannot read it: {error}"));
    let too_large =
        || Problem::new(Code::TooLarge, None, format!("it is larger than the limit of {} MiB", limit >> 20));
    let file = File::open(path).map_err(failed)?;
    let size = file.metadata().map_err(failed)?.len();
    if size > limit {
        return Err(too_large());
    }
    let mut bytes =
        zeroed(size as usize + 1).map_err(|error| Problem::new(Code::TooLarge, None, error.to_string()))?;
    bytes.truncate(size as usize);
    if fill_side_by_side(&file, &mut bytes).is_err() {
        bytes.clear();
    }
    (&file).take(limit + 1 - bytes.len() as u64).read_to_end(&mut bytes).map_err(failed)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

/// Copies the start of a file on all threads, and moves past it. A pipe, or a file that has shrunk, fails.
#[cfg(unix)]
fn fill_side_by_side(mut file: &File, bytes: &mut [u8]) -> io::Result<()> {
    use std::io::Seek;
    use std::os::unix::fs::FileExt;
    const JOB: usize = 4 << 20;
    let failure = std::sync::OnceLock::new();
    planish_mesh::internal::for_each(bytes.chunks_mut(JOB).enumerate(), |(job, bytes)| {
        if let Err(error) = file.read_exact_at(bytes, (job * JOB) as u64) {
            failure.get_or_init(|| error);
        }
    });
    failure.into_inner().map_or_else(|| file.seek_relative(bytes.len() as i64), Err)
}

#[cfg(not(unix))]
fn fill_side_by_side(_: &File, _: &mut [u8]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

use std::path::{Path, PathBuf};

use planish_mesh::Mesh;
use planish_mesh::internal::{ALWAYS_NEAR, far_origin, pipeline};

use crate::assemble::Gathered;
use crate::file::read_bytes;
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
    read_within(path.as_ref(), &|_| Ok(()))
}

/// Says why so many bytes of memory cannot be had, if they cannot.
pub type Allowance<'a> = &'a (dyn Fn(u64) -> Result<(), String> + Sync);

/// Like [`read`]. A file that takes too much is still gone through, so that the refusal is for all of it.
pub fn read_within(path: &Path, allow: Allowance) -> Result<Obj, Problem> {
    let obj = read_bytes(path, MAX_FILE_BYTES).and_then(|bytes| parse_within(&bytes, path.parent(), allow));
    let mut obj = obj.map_err(|error| error.in_file(Some(path)))?;
    obj.warnings = obj.warnings.into_iter().map(|warning| warning.in_file(Some(path))).collect();
    Ok(obj)
}

/// Reads an OBJ file from memory. MTL files are looked for from `folder`; without one, no file is opened and
/// materials have only their names.
pub fn parse(bytes: &[u8], folder: Option<&Path>) -> Result<Obj, Problem> {
    parse_within(bytes, folder, &|_| Ok(()))
}

/// Like [`parse`], and like [`read_within`].
pub fn parse_within(bytes: &[u8], folder: Option<&Path>, allow: Allowance) -> Result<Obj, Problem> {
    let text = crate::text::text_of(bytes);
    let is_copied = matches!(text, std::borrow::Cow::Owned(_));
    let allow = |more: u64| {
        let taken = (bytes.len() + usize::from(is_copied) * text.len()) as u64;
        allow(taken + more).map_err(|message| Problem::new(Code::TooLarge, None, message))
    };
    let not_obj = |what: &str| {
        Problem::new(Code::NotObj, None, format!("this is not OBJ: it is {what}; export the model as OBJ"))
    };
    if let Some(format) = crate::sniff::other_format(bytes, &text) {
        return Err(not_obj(format));
    }
    let mut gathered = assemble(&text, Hindsight::default(), &allow)?;
    if gathered.positions.is_empty()
        && gathered.warnings.0.iter().any(|warning| warning.code == Code::Unsupported)
    {
        let is_mtl = gathered.warnings.0.iter().any(|warning| warning.message.contains("\"newmtl\""));
        return Err(not_obj(if is_mtl { "an MTL file" } else { "text with no vertices" }));
    }
    // Both are rare, so a second reading is cheaper than having the first keep `f64`s and line numbers.
    let totals = gathered.has_index_past_end().then(|| gathered.totals());
    let origin = origin_of(&gathered.positions);
    if totals.is_some() || origin.is_some() {
        drop(gathered);
        gathered = assemble(&text, Hindsight { origin, totals }, &allow)?;
    }
    let libraries = Libraries::load(&gathered.libraries, folder, &mut gathered.warnings, &|more| {
        allow(gathered.bytes + more)
    })?;
    let materials = libraries.materials_for(&gathered.material_names, &mut gathered.warnings);
    let (mesh, warnings) =
        gathered.finish(materials).map_err(|error| Problem::new(Code::TooLarge, None, error.to_string()))?;
    log::debug!("read {} vertices and {} faces", mesh.positions().len(), mesh.topology().face_count());
    Ok(Obj {
        mesh: mesh.with_origin(origin.unwrap_or_default()),
        warnings: warnings.0,
        libraries: libraries.paths,
    })
}

fn assemble(
    text: &str,
    hindsight: Hindsight,
    allow: &(dyn Fn(u64) -> Result<(), Problem> + Sync),
) -> Result<Gathered, Problem> {
    let mut gathered = Gathered::default();
    let add = |piece: &mut Piece| {
        gathered.bytes += piece.bytes();
        if allow(gathered.bytes).is_ok() { gathered.add(piece) } else { Ok(()) }
    };
    pipeline(pieces(text), |text, piece: &mut Piece| piece.parse(text, hindsight), add)?;
    allow(gathered.bytes).map(|()| gathered)
}

/// Most models are told to be near by their first point.
fn origin_of(positions: &[[f32; 3]]) -> Option<[f64; 3]> {
    let mut points = positions
        .iter()
        .filter(|point| point.iter().all(|x| x.is_finite()))
        .map(|point| point.map(f64::from));
    let first = points.next().filter(|first| first.iter().any(|x| x.abs() > ALWAYS_NEAR))?;
    far_origin(points.fold([first; 2], |[low, high], point| {
        [std::array::from_fn(|i| low[i].min(point[i])), std::array::from_fn(|i| high[i].max(point[i]))]
    }))
}

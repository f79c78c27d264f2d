use std::path::{Path, PathBuf};

use planish_mesh::{Code, Mesh, Problem, may_have_lost_detail};
use planish_parallel::pipeline;

use crate::assemble::Gathered;
use crate::file::read_bytes;
use crate::library::Libraries;
use crate::piece::{Hindsight, Piece, pieces};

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
    /// Whether it has any tag, even one that states a default.
    pub has_tags: bool,
}

/// What an OBJ file holds, before its mesh has been given an origin.
#[derive(Clone, Debug)]
pub struct Unplaced {
    /// Its positions are rounded to `f32` as they stand.
    pub obj: Obj,
    /// The same in double precision, if that rounding may have cost some detail.
    pub exact_positions: Option<Vec<[f64; 3]>>,
}

impl Unplaced {
    fn with_one_origin(self) -> Result<Obj, Problem> {
        let Some(points) = self.exact_positions else { return Ok(self.obj) };
        Ok(Obj { mesh: self.obj.mesh.with_exact_positions(&points)?, ..self.obj })
    }
}

/// Reads an OBJ file and its MTL files. Textures are located but not opened.
pub fn read(path: impl AsRef<Path>) -> Result<Obj, Problem> {
    let path = path.as_ref();
    read_unplaced(path, &|_| Ok(()))?.with_one_origin().map_err(|error| error.in_file(path))
}

/// Is asked before reading holds so many bytes of memory, and may refuse.
pub type Allowance<'a> = &'a (dyn Fn(u64) -> Result<(), Problem> + Sync);

/// The first step of [`read`], for a caller that gives each object an origin of its own. A file that takes too much is still gone through, so that the refusal is for all of it.
pub fn read_unplaced(path: &Path, allow: Allowance) -> Result<Unplaced, Problem> {
    let read =
        read_bytes(path, MAX_FILE_BYTES).and_then(|bytes| parse_unplaced(&bytes, path.parent(), allow));
    let mut read = read.map_err(|error| error.in_file(path))?;
    read.obj.warnings = read.obj.warnings.into_iter().map(|warning| warning.in_file(path)).collect();
    Ok(read)
}

/// Reads an OBJ file from memory. MTL files are looked for from `folder`; without one, no file is opened and
/// materials have only their names.
pub fn parse(bytes: &[u8], folder: Option<&Path>) -> Result<Obj, Problem> {
    parse_unplaced(bytes, folder, &|_| Ok(()))?.with_one_origin()
}

/// The first step of [`parse`]. See [`read_unplaced`].
pub fn parse_unplaced(bytes: &[u8], folder: Option<&Path>, allow: Allowance) -> Result<Unplaced, Problem> {
    let text = crate::text::text_of(bytes);
    let is_copied = matches!(text, std::borrow::Cow::Owned(_));
    let allow = |more: u64| {
        let taken = (bytes.len() + usize::from(is_copied) * text.len()) as u64;
        allow(taken + more)
    };
    let not_obj = |what: &str| {
        Problem::new(Code::NotObj, format!("this is not OBJ: it is {what}; export the model as OBJ"))
    };
    if let Some(signature) = planish_mesh::Signature::of(bytes, &text) {
        return Err(not_obj(&signature.to_string()));
    } else if crate::text::is_binary(&text) {
        return Err(not_obj("binary data, or UTF-16 with no byte order mark"));
    }
    let mut gathered = assemble(&text, Hindsight::default(), &allow)?;
    if gathered.positions.is_empty() && gathered.warnings.has(Code::Unsupported) {
        let is_mtl = text.lines().any(|line| line.trim_start().starts_with("newmtl"));
        return Err(not_obj(if is_mtl { "an MTL file" } else { "text with no vertices" }));
    }
    // Second readings are rare, and so cheaper than having the first keep line numbers and `f64`s.
    let totals = gathered.has_index_past_end().then(|| gathered.totals());
    if totals.is_some() {
        drop(gathered);
        gathered = assemble(&text, Hindsight { is_exact: false, totals }, &allow)?;
    }
    let held = gathered.bytes;
    let libraries = Libraries::load(&gathered.libraries, folder, &mut gathered.warnings, &|more| {
        allow(gathered.bytes + more)
    })?;
    let materials = libraries.materials_for(&gathered.material_names, &mut gathered.warnings);
    let has_tags = gathered.has_tags();
    let (mesh, warnings) =
        gathered.finish(materials).map_err(|error| Problem::new(Code::TooLarge, error.to_string()))?;
    log::debug!("read {} vertices and {} faces", mesh.positions().len(), mesh.topology().face_count());
    let mut exact_positions = None;
    if may_have_lost_detail(&mesh) {
        let again = assemble(&text, Hindsight { is_exact: true, totals }, &|more| allow(held + more))?;
        exact_positions = Some(again.exact_positions);
    }
    Ok(Unplaced {
        obj: Obj { mesh, warnings: warnings.into_problems(), libraries: libraries.paths, has_tags },
        exact_positions,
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

//! Points of the limit surface, as a table or a point cloud.

use std::path::{Path, PathBuf};

use planish_mesh::{Code, Mesh, Problem};
use planish_surface::{Error, LimitSurface, Place};
use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

use crate::access;
use crate::budget::Budget;
use crate::journal::{Journal, Stage, counted, rounded_up};
use crate::model::Model;
use crate::one_cage::{one_cage, one_surface_bytes};
use crate::options::values::misuse;
use crate::options::{Rules, TreatAs};
use crate::prepare::{advise, prepare};
use crate::read::read;
use crate::samples::{Columns, Samples};
use crate::table::{self, bad_row};
use crate::unfinished::{Saved, Unfinished, refuse_inputs, write_failure};

/// Which points of the surface are wanted.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Places {
    /// One for each row of a CSV file with `face,corner,u,v`.
    At(PathBuf),
    /// The closest to each row of a CSV file with `x,y,z`, or to each vertex of a mesh.
    ClosestTo(PathBuf),
    /// So many, spread evenly by area, from a seed.
    Scattered(usize, u64),
}

/// What points of the surface are saved as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[derive(EnumMessage, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum SampleFormat {
    /// A table with a header, of places, positions, normals, UVs and distances.
    Csv,
    /// A point cloud with normals and colours.
    Ply,
}

/// Which points to save, and where.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sampling {
    /// Which points.
    pub places: Places,
    /// The file, or `-` for standard output.
    pub path: PathBuf,
    /// Its format.
    pub format: SampleFormat,
    /// Adds first and second derivatives to a table.
    pub derivatives: bool,
    /// Allows the file to replace an input.
    pub force: bool,
}

impl Sampling {
    /// With no derivatives, to a file that is none of the inputs.
    pub fn new(places: Places, path: impl Into<PathBuf>, format: SampleFormat) -> Self {
        Self { places, path: path.into(), format, derivatives: false, force: false }
    }

    /// Fails if its parts do not go together.
    pub fn check(&self) -> Result<(), Problem> {
        if self.derivatives && self.format != SampleFormat::Csv {
            return Err(misuse("--derivatives needs a CSV output"));
        }
        Ok(())
    }
}

/// Works out points of a model's limit surface, and writes them.
pub fn sample(
    model: &Model,
    sampling: &Sampling,
    rules: &Rules,
    journal: &mut Journal,
) -> Result<Saved, Problem> {
    sampling.check()?;
    rules.check()?;
    let is_at = matches!(sampling.places, Places::At(_));
    if is_at && rules.treat_as == Some(TreatAs::Surface) {
        return Err(misuse("--at names places on a cage, so it cannot be used with --as surface"));
    }
    let names_faces = is_at || sampling.format == SampleFormat::Csv;
    let model = &if names_faces { model.by_own_faces() } else { model.clone() };
    let input = match &sampling.places {
        Places::At(path) | Places::ClosestTo(path) => Some(path.as_path()),
        Places::Scattered(..) => None,
    };
    if !sampling.force {
        refuse_inputs(&sampling.path, model.files().chain(input))?;
    }
    let samples = samples(model, sampling, rules, journal).map_err(|problem| problem.in_file(&model.path))?;
    if let Some((distances, input)) = samples.distances.as_ref().zip(input) {
        let distances = distances.iter().copied().map(f64::from);
        let mean = rounded_up(distances.clone().sum::<f64>() / distances.len() as f64);
        let greatest = rounded_up(distances.fold(0.0, f64::max));
        journal.note(input, format!("the mean distance is {mean}, and the greatest is {greatest}"));
    }
    let count = samples.places.len() as u64;
    let mut file = Unfinished::create(&sampling.path)?;
    let written = journal.time(Stage::Write, || match sampling.format {
        SampleFormat::Csv => Ok(samples.write_csv(&mut *file.writer)?),
        SampleFormat::Ply => samples.write_ply(&mut *file.writer),
    });
    written.map_err(|error| write_failure(&sampling.path, error))?;
    journal.note(&sampling.path, counted(count, "point"));
    Ok(file.into())
}

fn samples(
    model: &Model,
    sampling: &Sampling,
    rules: &Rules,
    journal: &mut Journal,
) -> Result<Samples, Problem> {
    access::refuse(&model.outside, false, [].into_iter())?;
    let is_table = sampling.format == SampleFormat::Csv;
    let columns = Columns { uvs: is_table, colors: !is_table, derivatives: sampling.derivatives };
    let budget = model.budget().taking(one_surface_bytes(model, rules));
    // Where the points can be counted now, the figure of a refusal is enough for them too.
    match sampling.places {
        Places::Scattered(count, _) => check_room(&budget, columns, count)?,
        Places::At(_) | Places::ClosestTo(_) => budget.check("its limit surface", 0)?,
    }
    let cages = prepare(model, rules, journal)?;
    let sampler = Sampler { cage: one_cage(model, &cages)?, columns, budget };
    advise(model, &cages, rules, journal);

    match &sampling.places {
        Places::At(path) => {
            let names = [("face", true), ("corner", true), ("u", false), ("v", false)];
            let rows = journal.time(Stage::Read, || table::read(path, names, &budget))?;
            journal.time(Stage::Sample, || sampler.at(path, &rows))
        }
        Places::ClosestTo(path) => {
            let targets = targets(model, path, sampler.cage.origin(), &budget, journal)?;
            journal.time(Stage::Sample, || sampler.closest(path, &targets))
        }
        &Places::Scattered(count, seed) => journal.time(Stage::Sample, || {
            let surface = sampler.surface(count)?;
            Ok(Samples::new(&surface, columns, surface.scatter(count, seed)?)?)
        }),
    }
}

fn check_room(budget: &Budget, columns: Columns, count: usize) -> Result<(), Problem> {
    budget.check(&format!("sampling {}", counted(count as u64, "point")), columns.bytes(count))
}

struct Sampler {
    cage: Mesh,
    columns: Columns,
    /// What is left beside the surface.
    budget: Budget,
}

#[allow(clippy::wildcard_enum_match_arm, reason = "the other errors need no more said")]
impl Sampler {
    /// A surface that keeps as many patches as fit beside so many points.
    fn surface(&self, count: usize) -> Result<LimitSurface, Problem> {
        check_room(&self.budget, self.columns, count)?;
        Ok(LimitSurface::new(&self.cage)?
            .keeping_at_most(self.budget.taking(self.columns.bytes(count)).bytes))
    }

    fn at(&self, path: &Path, rows: &[table::Row<4>]) -> Result<Samples, Problem> {
        let surface = self.surface(rows.len())?;
        let place = |&([face, corner, u, v], _): &table::Row<4>| {
            Place::new(face as u32, corner as u32, [u as f32, v as f32])
        };
        Samples::new(&surface, self.columns, rows.iter().map(place).collect()).map_err(|error| match error {
            Error::BadPlace { index, cause } => {
                let (_, line) = rows[index];
                bad_row(path, line, format!("this row is not on the surface: {cause}"))
            }
            _ => error.into(),
        })
    }

    fn closest(&self, path: &Path, targets: &[[f32; 3]]) -> Result<Samples, Problem> {
        let surface = self.surface(targets.len())?;
        let found = surface.closest(targets).map_err(|error| match error {
            Error::IndexTooLarge { bytes } => {
                self.budget.refusal("finding closest points", bytes + self.columns.bytes(targets.len()), "")
            }
            Error::BadPoint { index } => {
                Problem::from(planish_subdiv::Error::NotFinite { vertex: index }).in_file(path)
            }
            _ => error.into(),
        })?;
        let mut samples = Samples::new(&surface, self.columns, found.places)?;
        samples.distances = Some(found.distances);
        Ok(samples)
    }
}

/// The points of a table or the vertices of a mesh, measured from `origin`.
fn targets(
    model: &Model,
    path: &Path,
    origin: [f64; 3],
    budget: &Budget,
    journal: &mut Journal,
) -> Result<Vec<[f32; 3]>, Problem> {
    let local = |point: [f64; 3]| std::array::from_fn(|axis| (point[axis] - origin[axis]) as f32);
    let is_table = |ending: &std::ffi::OsStr| {
        ["csv", "tsv", "txt", "xyz"].iter().any(|known| ending.eq_ignore_ascii_case(known))
    };
    if path.extension().is_none_or(is_table) {
        let rows = journal
            .time(Stage::Read, || table::read(path, [("x", false), ("y", false), ("z", false)], budget))?;
        return Ok(rows.into_iter().map(|(point, _)| local(point)).collect());
    }
    // Each vertex has its row, so none is welded away.
    let reading = crate::options::Reading {
        weld: false,
        weld_distance: None,
        quads: false,
        ..model.reading.for_other_file()
    };
    let other = read(path, &reading)?;
    access::refuse(&other.outside, false, [].into_iter()).map_err(|problem| problem.in_file(path))?;
    journal.merge(&other.journal);
    let other = other.merge(&other.asset.in_space(model.asset.space()))?;
    if other.positions().is_empty() {
        return Err(Problem::new(Code::Empty, "it has no vertices").in_file(path));
    }
    Ok((0..other.positions().len()).map(|vertex| local(other.world_position(vertex))).collect())
}

//! From a file to a model.

use std::path::Path;

use planish_mesh::{Asset, Code, Mesh, Problem};

use crate::access::{self, Role};
use crate::advice;
use crate::budget::Budget;
use crate::creasing::Creasing;
use crate::inputs::{read_file, read_stdin};
use crate::journal::{Journal, Stage, Stopwatch, grouped};
use crate::model::Model;
use crate::options::Reading;
use crate::pose::pose_as_read;
use crate::select::selected;
use crate::stamp::stamp;
use crate::unfacet::looks_finished;
use crate::unjoined::Unjoined;

/// Reads a file of any of the [`ENDINGS`](crate::ENDINGS), or standard input if the path is `-`.
pub fn read(path: impl AsRef<Path>, reading: &Reading) -> Result<Model, Problem> {
    reading.check()?;
    let path = Some(path.as_ref()).filter(|&path| path != Path::new("-"));
    let name = path.unwrap_or(Path::new("stdin"));
    let start = Stopwatch::start();
    let mut model = read_alone(path, name, reading).map_err(|problem| problem.in_file(name))?;
    model = pose_as_read(model, reading)?;
    model.journal.add_time(Stage::Read, start.elapsed());
    match &reading.creases {
        Some(other) => with_creases_of(model, other),
        None => Ok(model),
    }
}

/// Standard input has no path.
fn read_alone(path: Option<&Path>, name: &Path, reading: &Reading) -> Result<Model, Problem> {
    let stamp = path.and_then(stamp);
    let budget = Budget::new(reading.max_memory);
    let contents = match path {
        Some(path) => read_file(path, reading, &budget)?,
        None => read_stdin(reading, &budget)?,
    };
    if !reading.variant.is_empty() && contents.asset.variants.is_empty() {
        return Err(Problem::new(Code::NoSuchName, "it has no variants to choose from"));
    }
    let mut cages = contents.asset.with_hidden_included();
    if !reading.object.is_empty() {
        cages = selected(&cages, &reading.object)?;
    }
    for cage in &mut cages.prototypes {
        cage.is_finished = !contents.has_tags && looks_finished(cage);
    }
    let mut journal = Journal::default();
    let mut unjoined = Unjoined::default();
    let mut cages = mended(cages, reading, name, &mut unjoined, &mut journal)?.with_hidden_apart();
    let mut warnings = contents.warnings;
    warnings.extend(advice::show_invisible_materials(&mut cages)?);
    warnings.extend(advice::wrong_ways(&cages));
    warnings.extend(advice::only_a_rig(&cages).map(|cause| Problem::new(Code::Empty, cause)));
    journal.warnings.extend(warnings.into_iter().map(|warning| warning.in_file(name)));

    let mut model = Model::new(name, cages, reading);
    let roles = [
        (&contents.sources, Role::Data),
        (&contents.libraries, Role::Materials),
        (&model.others, Role::Image),
    ];
    let files = roles.into_iter().flat_map(|(paths, role)| paths.iter().map(move |path| (path, role)));
    model.outside = access::outside(path.and_then(Path::parent), files);
    access::allow(&mut model.outside, &reading.allow_path)?;
    model.others.extend(contents.layers);
    model.others.extend(contents.sources);
    model.libraries = contents.libraries;
    model.journal = journal;
    model.stamp = stamp;
    model.unjoined = unjoined;
    Ok(model)
}

/// A model from what an engine draws: faces whose vertices are repeated wherever an attribute has a seam. They are joined
/// as those of a glTF file are, and a mesh of only triangles is likewise taken for a finished model.
pub fn from_buffers(name: &Path, mut asset: Asset, reading: &Reading) -> Result<Model, Problem> {
    Budget::new(reading.max_memory)
        .beside(asset.bytes())
        .check("joining its parts", asset.each_once(planish_mesh::weld_bytes))?;
    for cage in &mut asset.prototypes {
        planish_subdiv::check_finite(&cage.mesh)?;
        cage.mesh = planish_mesh::weld(&cage.mesh, 0.0)?.mesh;
        cage.is_finished = looks_finished(cage);
    }
    mend(&Model::new(name, asset, reading), reading)
}

/// Does to a model in memory what reading would have done: welds it, joins its quads, drops its UVs, allows more
/// folders, and limits its memory. Its journal has only what came of that.
pub fn mend(model: &Model, reading: &Reading) -> Result<Model, Problem> {
    reading.check()?;
    let mut journal = Journal::default();
    let mut unjoined = model.unjoined.clone();
    let cages = mended(
        model.asset.clone().with_hidden_included(),
        reading,
        &model.path,
        &mut unjoined,
        &mut journal,
    )?;
    let mut model = model.with_asset(cages.with_hidden_apart());
    model.unjoined = unjoined;
    access::allow(&mut model.outside, &reading.allow_path)?;
    model.reading.max_memory = reading.max_memory.or(model.reading.max_memory);
    model.reading.quads |= reading.quads;
    model.journal = journal;
    Ok(model)
}

fn mended(
    mut cages: Asset,
    reading: &Reading,
    name: &Path,
    unjoined: &mut Unjoined,
    journal: &mut Journal,
) -> Result<Asset, Problem> {
    if reading.welding().is_some() || reading.quads {
        let weld = reading.welding().map_or(0, |_| cages.each_once(planish_mesh::weld_bytes));
        let quads = if reading.quads { cages.each_once(planish_mesh::join_quads_bytes) } else { 0 };
        let copies = cages.each_once(|mesh| mesh.bytes() + mesh.label_bytes());
        Budget::new(reading.max_memory)
            .beside(cages.bytes())
            .check("joining its parts", weld + quads + copies)?;
    }
    if reading.no_uvs {
        for cage in &mut cages.prototypes {
            cage.mesh = cage.mesh.clone().with_only(|kind| kind.role != planish_mesh::Role::Uv);
        }
    }
    if let Some(distance) = reading.welding() {
        let before = cages.vertex_count();
        for cage in &mut cages.prototypes {
            cage.mesh = planish_mesh::weld(&cage.mesh, (f64::from(distance) / cage.stretch()) as f32)?.mesh;
        }
        journal.note(
            name,
            format!("welded {} vertices into {}", grouped(before), grouped(cages.vertex_count())),
        );
    }
    if reading.quads {
        let triangles = |mesh: &Mesh| mesh.topology().faces().filter(|face| face.len() == 3).count() as u64;
        let before = cages.total(triangles);
        for cage in &mut cages.prototypes {
            cage.mesh = unjoined.join(&cage.mesh)?;
            cage.is_finished = false;
        }
        let joined = before - cages.total(triangles);
        journal.note(name, format!("joined {} of {} triangles into quads", grouped(joined), grouped(before)));
    }
    Ok(cages)
}

/// The model with the creases and corners of another version of it in place of its own.
///
/// They go by index where the faces are the same, and otherwise by position. The journal counts any that are lost.
fn with_creases_of(mut model: Model, path: &Path) -> Result<Model, Problem> {
    let other = read(path, &model.reading.for_other_file())?;
    let creasing = Creasing::of(&other.asset.in_space(model.asset.space()));
    let (carried, lost) = creasing.carried_to(&model.asset)?;
    if creasing.sharpness.is_empty() {
        model
            .journal
            .warn(Problem::new(Code::CreasesLost, "it has no creases or corners to take").in_file(path));
    } else {
        match creasing.account(lost, &model.path) {
            Ok(note) => model.journal.notes.push(note),
            Err(warning) => model.journal.warn(warning),
        }
    }
    model.others.push(path.to_owned());
    Ok(model.with_asset(carried.applied(false)?))
}

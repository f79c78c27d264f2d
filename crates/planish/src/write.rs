//! The whole road from a model to a file.

use std::path::Path;

use planish_export::Packing;
use planish_mesh::{Asset, Code, Problem};
use planish_normals::Source;

use crate::access;
use crate::finish::{at_rest, center, transform};
use crate::journal::{Journal, Stage};
use crate::level::{Refine, on_cpu};
use crate::lighting::add_normals;
use crate::model::Model;
use crate::options::{Fineness, Format, Options};
use crate::output::Output;
use crate::printing::check_for_printing;
use crate::save::save;
use crate::skinning::Fitting;
use crate::smooth::{Smoothed, smoothed};
use crate::unfinished::{Saved, refuse_inputs};

/// The least size at which `f32` still has all its digits for a model's detail.
const SMALLEST: f64 = 1e-31;

/// Smooths a model and writes it, in the format that the path's ending names. `-` is standard output.
///
/// The journal has what that had to tell. What reading had to tell is in the model's own.
pub fn write(model: &Model, path: impl AsRef<Path>, options: &Options) -> Result<Journal, Problem> {
    let mut journal = Journal::default();
    write_by(model, path.as_ref(), options, &on_cpu, &mut journal)?.commit()?;
    Ok(journal)
}

/// Like [`write()`], with another way to refine. The files are not yet in their places.
pub fn write_by(
    model: &Model,
    path: &Path,
    options: &Options,
    refine: Refine,
    journal: &mut Journal,
) -> Result<Saved, Problem> {
    let outputs = options.outputs(path)?;
    outputs
        .iter()
        .map(|(path, options)| make(model, path, options, refine, journal)?.save(journal, &|_| ()))
        .collect()
}

/// Meshes that are ready for their file.
#[derive(Debug)]
pub struct Made<'a> {
    model: &'a Model,
    output: Output,
    meshes: Asset,
    /// For STEP, whose meshes are only the cages.
    parts: Vec<planish_step::Part>,
}

impl Made<'_> {
    /// The meshes, as the file will have them.
    pub fn meshes(&self) -> &Asset {
        &self.meshes
    }

    /// The file's format.
    pub fn format(&self) -> Format {
        self.output.format
    }

    /// Writes the file and what goes beside it, but does not yet put them in their places. `progress` is told of the
    /// bytes as they go.
    pub fn save(&self, journal: &mut Journal, progress: &(dyn Fn(u64) + Sync)) -> Result<Saved, Problem> {
        save(self.model, self.meshes.clone(), &self.parts, &self.output, journal, progress)
    }
}

/// All of [`write()`] for one of [`Options::outputs`] but the writing, for a caller that shows progress, or reads the
/// warnings first. Whatever can be known to fail is refused before the work.
pub fn make<'a>(
    model: &'a Model,
    path: &Path,
    options: &Options,
    refine: Refine,
    journal: &mut Journal,
) -> Result<Made<'a>, Problem> {
    options.check()?;
    let format = options.writing.format_of(path)?;
    let packing = if options.writing.compress {
        Packing::Compressed
    } else if options.fineness.smooths() {
        Packing::ForCache
    } else {
        Packing::AsGiven
    };
    let loses_rig = model.asset.has_rig() && !format.holds_rigs();
    let output =
        Output { path: path.to_owned(), format, writing: options.writing.clone(), packing, loses_rig };
    if !options.writing.force {
        refuse_inputs(path, model.files().chain(options.writing.texture.as_deref()))?;
    }
    if format == Format::Step {
        let made = access::refuse(&model.outside, true, std::iter::empty())
            .and_then(|()| crate::solids::parts(model, &output, options, journal));
        let (meshes, parts) = made.map_err(|problem| problem.in_file(&model.path))?;
        return Ok(Made { model, output, meshes, parts });
    }
    let meshes = if format.is_usd() && !model.asset.hidden.is_empty() {
        let with_hidden = model.with_asset(model.asset.clone().with_hidden_included());
        finished(&with_hidden, &output, options, refine, journal)
    } else {
        finished(model, &output, options, refine, journal)
    };
    Ok(Made {
        model,
        output,
        parts: Vec::new(),
        meshes: meshes.map_err(|problem| problem.in_file(&model.path))?,
    })
}

fn finished(
    model: &Model,
    output: &Output,
    options: &Options,
    refine: Refine,
    journal: &mut Journal,
) -> Result<Asset, Problem> {
    let format = output.format;
    let textures = model.asset.prototypes.iter().flat_map(|cage| output.textures_taken(&cage.mesh));
    access::refuse(&model.outside, output.takes_materials(&model.asset), textures)?;

    let mut options = options.clone();
    let is_for_printing = matches!(format, Format::Stl | Format::ThreeMf);
    if is_for_printing {
        options.normals.source = Source::None;
    }
    let Smoothed { cages, mut meshes } = smoothed_with_rig(model, output, &options, refine, journal)?;
    if !format.holds_cages() {
        for prototype in &mut meshes.prototypes {
            prototype.mesh = prototype.mesh.without_holes()?;
        }
    }
    refuse_if_empty(&cages, &meshes, options.fineness)?;

    add_normals(&mut meshes, &cages, format, &options, &model.path, journal)?;

    let scale = output.scale(&meshes).factor(|| Ok(at_rest(&meshes)?.sides().max_element()))?;
    if scale < 1.0 && (f64::MIN_POSITIVE..SMALLEST / scale).contains(&cages.sides().max_element()) {
        return Err(Problem::new(Code::BadScale, "the scaled model is too small for 32-bit numbers"));
    }
    transform(&mut meshes, scale, output.turn(&model.asset))?;
    if output.writing.center {
        center(&mut meshes)?;
    }
    if format == Format::Stl && cages.face_count() > 0 {
        planish_export::check_stl_precision(&meshes).map_err(|error| Problem::new(Code::TooFar, error))?;
    }
    if is_for_printing && cages.face_count() > 0 {
        check_for_printing(&model.asset, &meshes, scale, &output.path, &options, journal)?;
    }
    Ok(meshes)
}

/// A format that holds rigs gets the meshes in their bind pose, with few joints to a vertex. Any other gets them as they
/// stand, and so the cages are posed first.
fn smoothed_with_rig(
    model: &Model,
    output: &Output,
    options: &Options,
    refine: Refine,
    journal: &mut Journal,
) -> Result<Smoothed, Problem> {
    const USUAL_INFLUENCES: u32 = 4;
    if !model.asset.has_rig() {
        return smoothed(model, Some(output), options, refine, journal);
    } else if output.loses_rig {
        return smoothed(&model.with_asset(model.asset.frozen()), Some(output), options, refine, journal);
    }
    let mut cages = model.asset.in_bind_pose()?;
    let influences = output.writing.influences.unwrap_or(USUAL_INFLUENCES) as usize;
    let start = || Fitting::start(&mut cages, influences, options.fineness.smooths(), &model.budget());
    let fitting = journal.time(Stage::Subdivide, start)?;
    let mut made = smoothed(&model.with_asset(cages), Some(output), options, refine, journal)?;
    if let Some(note) = journal.time(Stage::Subdivide, || fitting.finish(&mut made.meshes))? {
        journal.note(&model.path, note);
    }
    Ok(made)
}

/// A cloud of points can be converted, but not smoothed.
fn refuse_if_empty(cages: &Asset, meshes: &Asset, fineness: Fineness) -> Result<(), Problem> {
    if meshes.face_count() + meshes.total(|mesh| mesh.elements().len() as u64) > 0 {
        return Ok(());
    }
    let cause = if cages.face_count() > 0 {
        "every face is a hole"
    } else if let Some(cause) = crate::advice::only_a_rig(cages) {
        cause
    } else if fineness.smooths() || meshes.bounds().is_none() {
        "it has no faces"
    } else {
        return Ok(());
    };
    Err(Problem::new(Code::Empty, format!("there is nothing to write: {cause}")))
}

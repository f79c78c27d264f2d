//! From a model's cages to smooth meshes, after refusing whatever can be known to fail.

use planish_export::MAX_GLB_BYTES;
use planish_mesh::{Asset, Code, Problem, Prototype};
use planish_normals::Source;

use crate::advice;
use crate::borders::hold_borders;
use crate::budget::{Budget, size_text};
use crate::finish::{with_normals, with_texture};
use crate::journal::{Journal, Stage};
use crate::level::{Load, Refine, check_level, on_cpu, refined};
use crate::model::Model;
use crate::options::{Format, Normals, Options, Subdivision, TreatAs, Treatment};
use crate::output::Output;
use crate::prepare::{advise, prepare};
use crate::sides::with_one_sided_twins;
use crate::tessellate::{beside_surfaces, tessellated};
use crate::unfacet::unfacet;

/// A model smoothed, to be kept in memory. Its journal has what that had to tell. [`Options::writing`] has no effect.
pub fn smooth(model: &Model, options: &Options) -> Result<Model, Problem> {
    smooth_by(model, options, &on_cpu)
}

/// Like [`smooth`], with another way to refine.
pub fn smooth_by(model: &Model, options: &Options, refine: Refine) -> Result<Model, Problem> {
    options.check()?;
    let mut journal = Journal::default();
    let meshes = smooth_in_memory(model, options, refine, &mut journal);
    let mut smooth = model.with_asset(meshes.map_err(|problem| problem.in_file(&model.path))?);
    smooth.journal = journal;
    Ok(smooth)
}

fn smooth_in_memory(
    model: &Model,
    options: &Options,
    refine: Refine,
    journal: &mut Journal,
) -> Result<Asset, Problem> {
    let mut meshes = if model.asset.has_rig() {
        let bound = model.with_asset(model.asset.in_bind_pose()?);
        crate::pose::posed(&smoothed(&bound, None, options, refine, journal)?.meshes, &Default::default())?
    } else {
        smoothed(model, None, options, refine, journal)?.meshes
    };
    let level = options.subdivision().map_or(0, |subdivision| subdivision.level);
    for prototype in &mut meshes.prototypes {
        prototype.level = prototype.level.saturating_sub(level);
        if !options.keeps_normals && !prototype.mesh.is_cloud() {
            prototype.mesh = with_normals(&prototype.mesh, &options.normals, &model.path, journal)?;
        }
    }
    Ok(meshes)
}

/// Prepared cages, and the meshes that they have become, in the same order.
pub(crate) struct Smoothed {
    pub cages: Asset,
    pub meshes: Asset,
}

/// With no `output`, the meshes stay in memory. Their normals are counted in the budget, but not yet made.
pub(crate) fn smoothed(
    model: &Model,
    output: Option<&Output>,
    options: &Options,
    refine: Refine,
    journal: &mut Journal,
) -> Result<Smoothed, Problem> {
    for cage in &model.asset.prototypes {
        planish_subdiv::check_finite(&cage.mesh)?;
    }
    let budget = model.budget().taking(output.map_or(0, |output| output.label_bytes(&model.asset)));
    let Some(subdivision) = options.subdivision() else {
        let whole_budget = budget;
        let budget = beside_surfaces(&model.asset, &options.rules, budget)?;
        let mut cages = prepared_for(model, output, options, journal)?;
        journal.time(Stage::Subdivide, || hold_borders(&mut cages, &whole_budget))?;
        let meshes = tessellated(model, &cages, output, options, budget, journal)?;
        advise(model, &cages, &options.rules, journal);
        return Ok(Smoothed { cages, meshes });
    };

    let mut normals = options.normals;
    if options.keeps_normals && output.is_none() {
        normals.source = Source::None;
    }
    // This builds the cages' adjacency, which is part of subdividing.
    let taken =
        journal.time(Stage::Subdivide, || check_room(model, output, &subdivision, &normals, &budget))?;
    let cages = prepared_for(model, output, options, journal)?;
    if subdivision.level == 0 {
        return Ok(Smoothed { meshes: cages.clone(), cages });
    }
    let mut meshes = cages.clone();
    let budget = budget.taking(taken);
    journal.time(Stage::Subdivide, || {
        hold_borders(&mut meshes, &budget)?;
        unfacet(&mut meshes, subdivision.level, &budget, output)
    })?;
    let meshes = refined(&meshes, &subdivision, refine, journal)?;
    advise(model, &cages, &options.rules, journal);
    if let Some(warning) = advice::folds(&cages, &meshes, subdivision.level, model.reading.quads) {
        journal.warn(warning.in_file(&model.path));
    }
    Ok(Smoothed { cages, meshes })
}

/// The prepared cages, with the materials that an output gives them.
fn prepared_for(
    model: &Model,
    output: Option<&Output>,
    options: &Options,
    journal: &mut Journal,
) -> Result<Asset, Problem> {
    let mut rules = options.rules;
    // Level 0 takes the faces as they are.
    if !options.fineness.smooths() && rules.treat_as == Some(TreatAs::Cage) {
        rules.treat_as = None;
        return prepared_for(&model.by_own_faces(), output, &Options { rules, ..options.clone() }, journal);
    }
    let mut cages = prepare(model, &rules, journal)?;
    let Some(output) = output else { return Ok(cages) };
    for cage in &mut cages.prototypes {
        if let Some(texture) = &output.writing.texture {
            cage.mesh = with_texture(&cage.mesh, texture, &model.path, journal)?;
        }
        if output.format == Format::Glb {
            cage.mesh = with_one_sided_twins(&cage.mesh)?;
        }
    }
    Ok(cages)
}

/// What the cages take at a level. It fails if that would not fit in memory, or in the output's format.
fn check_room(
    model: &Model,
    output: Option<&Output>,
    subdivision: &Subdivision,
    normals: &Normals,
    budget: &Budget,
) -> Result<u64, Problem> {
    let format = output.map(|output| output.format);
    let is_merged = !format.is_some_and(Format::has_instances) && model.asset.sole_mesh().is_none();
    let mut loads = Vec::new();
    let is_unfaceted =
        |cage: &&Prototype| subdivision.level > 0 && subdivision.rules.treatment(cage) == Treatment::Unfacet;
    for cage in model.asset.prototypes.iter().filter(|cage| !is_unfaceted(cage)) {
        loads.push(Load {
            cage: &cage.mesh,
            normals: *normals,
            keeps_normals: format
                .is_some_and(|format| crate::finish::keeps_normals(&cage.mesh, format, normals)),
            copies: if is_merged { cage.instances.len() as u64 } else { 0 },
            highest: if subdivision.rules.treatment(cage) == Treatment::Leave { 0 } else { u32::MAX },
        });
    }
    let fits = check_level(budget, &loads, subdivision, &|counts| {
        output.map_or(0, |output| output.mesh_bytes(counts))
    });
    // More memory would not help a level that GLB cannot hold, so that is said first. Finding it out takes memory too.
    if format == Some(Format::Glb) && (fits.is_ok() || budget.bytes > 2 * model.bytes()) {
        check_glb_size(&loads, subdivision)?;
    }
    fits
}

fn check_glb_size(loads: &[Load], subdivision: &Subdivision) -> Result<(), Problem> {
    let file_bytes = |level: u32| -> Result<u64, Problem> {
        let mut bytes = 0u64;
        for load in loads {
            let size = load.size(&Subdivision { level, ..*subdivision }, true)?;
            let normal = if load.normals.source == Source::None { 0 } else { size_of::<[f32; 3]>() };
            let uv = load.cage.uvs().map_or(0, |_| size_of::<[f32; 2]>());
            let vertices = size.vertices.saturating_mul((size_of::<[f32; 3]>() + normal + uv) as u64);
            let triangles = size.triangles().saturating_mul(size_of::<[u32; 3]>() as u64);
            bytes = bytes.saturating_add(vertices).saturating_add(triangles);
        }
        Ok(bytes)
    };
    let level = subdivision.level;
    let needed = file_bytes(level)?;
    if needed <= MAX_GLB_BYTES {
        return Ok(());
    }
    let best = (0..level).rev().find(|&lower| file_bytes(lower).is_ok_and(|bytes| bytes <= MAX_GLB_BYTES));
    let message = format!(
        "level {level} is {} as GLB, which holds at most 4 GiB; level {} fits, or write PLY",
        size_text(needed),
        best.unwrap_or(0)
    );
    Err(Problem::new(Code::TooLarge, message))
}

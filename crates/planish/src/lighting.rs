//! Decides which of a file's meshes get new normals, and gives them those.

use std::path::Path;

use planish_mesh::{Asset, Problem, Prototype};
use planish_normals::with_morph_normals;

use crate::finish::{keeps_normals, with_normals};
use crate::journal::{Journal, Stage, Stopwatch};
use crate::options::{Format, Options};

/// Gives a mesh the normals that its file needs.
fn light(
    made: &mut Prototype,
    cage: &Prototype,
    format: Format,
    options: &Options,
    file: &Path,
    journal: &mut Journal,
) -> Result<(), Problem> {
    // USD ignores the normals of what is still to be subdivided.
    if made.mesh.is_cloud() || format.is_usd() && !made.is_polygonal {
        return Ok(());
    }
    let has_its_normals = if options.fineness.smooths() && cage.is_finished {
        options.normals.is_content_with_any()
    } else if options.fineness.smooths() && !cage.is_polygonal {
        // A mesh to a tolerance has the surface's own.
        options.subdivision().is_none() && options.normals.is_content_with_any()
    } else {
        keeps_normals(&cage.mesh, format, &options.normals)
    };
    if !has_its_normals {
        made.mesh = with_normals(&made.mesh, &options.normals, file, journal)?;
    }
    if made.mesh.can_bend() {
        made.mesh = journal.time(Stage::Normals, || with_morph_normals(&made.mesh))?;
    }
    Ok(())
}

/// Lights all the meshes. A small one stays on one thread, so many are taken side by side.
pub(crate) fn add_normals(
    meshes: &mut Asset,
    cages: &Asset,
    format: Format,
    options: &Options,
    file: &Path,
    journal: &mut Journal,
) -> Result<(), Problem> {
    const JOB: usize = 256;
    let start = Stopwatch::start();
    let jobs = meshes.prototypes.chunks_mut(JOB).zip(cages.prototypes.chunks(JOB));
    let journals = planish_parallel::gathered(jobs, |(meshes, cages), journals| {
        let mut journal = Journal::default();
        let mut pairs = meshes.iter_mut().zip(cages);
        let lit = pairs.try_for_each(|(made, cage)| light(made, cage, format, options, file, &mut journal));
        journals.push(lit.map(|()| journal));
    });
    let mut has_run = false;
    for of_job in journals {
        let mut of_job = of_job?;
        has_run |= !std::mem::take(&mut of_job.timings).is_empty();
        journal.merge(&of_job);
    }
    if has_run {
        journal.add_time(Stage::Normals, start.elapsed());
    }
    Ok(())
}

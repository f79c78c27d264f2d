//! Compares uniform levels and their limits with OpenSubdiv's, corner by corner.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use planish_cages::distance;
use planish_gpu::Gpu;
use planish_mesh::{Mesh, Report};
use planish_subdiv::{Plan, subdivide, subdivide_to_limit};
use planish_subdiv_gpu::{GpuEvaluator, Options};

use super::cases::Case;
use super::children::corner_map;
use super::exemptions::{faces_near_alternating_uvs, has_holes, vertices_with_sound_normals};
use super::verdict::{Tally, largest, worse};
use crate::programs::{opensubdiv_flags, output, save};

/// The worst error in positions, as a share of the cage's size, in UVs, and in limit normals.
pub fn errors(case: &Case, program: &Path, gpu: Option<&Gpu>, tally: &Tally) -> Result<[f32; 3]> {
    let folder = tempfile::tempdir()?;
    let [unshaken, shaken] = ["cage.obj", "shaken.obj"].map(|name| folder.path().join(name));
    let [low, high] = case.cage.bounds().unwrap_or_default();
    let size = distance(low, high);
    let shake = |(point, i): (&[f32; 3], u32)| {
        [0, 1, 2].map(|axis| point[axis as usize] + 2e-7 * size * ((3 * i + axis).pow(2) as f32).sin())
    };
    save(&case.cage, &unshaken)?;
    save(
        &case
            .cage
            .clone()
            .with_positions(case.cage.positions().iter().zip((0..999).cycle()).map(shake).collect())?,
        &shaken,
    )?;

    let mut worst = [0.0; 3];
    for (level, cage) in case.levels.iter().flat_map(|&level| case.variants().map(move |cage| (level, cage)))
    {
        let rules = cage.rules();
        let plan = Plan::new(cage.topology(), &rules, level)?;
        let map = corner_map(&cage, &plan);
        let is_exempt = faces_near_alternating_uvs(&cage)?;
        for is_limit in [false, true] {
            let reference = |file: &Path| reference(program, file, &cage, level, is_limit);
            let theirs = reference(case.file.as_ref().unwrap_or(&unshaken))?;
            let ours = refine(&cage, level, is_limit, gpu)?;
            ensure!(
                theirs.positions().len() == ours.positions().len()
                    && theirs.topology().indices().len() == map.len(),
                "the counts differ"
            );
            let position =
                |mesh: &Mesh, corner: usize| mesh.positions()[mesh.topology().indices()[corner] as usize];
            let uv = |mesh: &Mesh, corner| {
                mesh.uvs().and_then(|uvs| uvs.at(mesh.topology(), corner)).unwrap_or_default()
            };
            let pairs = || map.iter().copied().enumerate();
            let kept = (0..cage.positions().len())
                .map(|vertex| distance(theirs.positions()[vertex], ours.positions()[vertex]));
            let positions =
                largest(pairs().map(|(a, b)| distance(position(&theirs, a), position(&ours, b))).chain(kept));
            let cage_face =
                |corner| plan.cage_face(ours.topology().layout().face_of(corner)).unwrap_or_default();
            let compared = pairs().filter(|pair| !is_exempt[cage_face(pair.1)]);
            let uvs = largest(compared.map(|(a, b)| distance(uv(&theirs, a), uv(&ours, b))));
            let normals = if is_limit && rules.uv_linear == case.uv_modes[0] {
                normal_error(&cage, &ours, &theirs, &reference(&shaken)?, &map, tally)?
            } else {
                0.0
            };
            worst = worse(worst, [positions / size, uvs, normals]);
        }
    }
    Ok(worst)
}

/// OpenSubdiv's refinement of the cage in `file`, under the rules of `cage`.
pub fn reference(program: &Path, file: &Path, cage: &Mesh, level: u32, is_limit: bool) -> Result<Mesh> {
    let out = tempfile::NamedTempFile::new()?;
    let mut command = Command::new(program);
    command.arg("refine").arg(file).arg(level.to_string()).arg(out.path()).args(opensubdiv_flags(cage));
    output(command.args(is_limit.then_some("--limit")))?;
    Ok(planish_obj::read(out.path())?.mesh)
}

fn refine(cage: &Mesh, level: u32, is_limit: bool, gpu: Option<&Gpu>) -> Result<Mesh> {
    let mesh = if is_limit { subdivide_to_limit(cage, level) } else { subdivide(cage, level) }?;
    let Some(gpu) = gpu else { return Ok(mesh) };
    let evaluator =
        GpuEvaluator::new(gpu.device(), gpu.queue(), cage, level, &Options::default().limit(is_limit))?;
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    evaluator.record(&mut encoder, None);
    gpu.queue().submit([encoder.finish()]);
    // Only vertices of no face, which the GPU never sees, keep the CPU's values.
    let mut positions = mesh.positions().to_vec();
    mesh.topology().indices().iter().for_each(|&vertex| positions[vertex as usize] = [f32::NAN; 3]);
    let normals = mesh.normals().map(|normals| normals.map(|_| [f32::NAN; 3]));
    let mesh = evaluator.read_back(
        gpu.device(),
        gpu.queue(),
        mesh.with_positions(positions)?.with_normals(normals)?,
    )?;
    planish_cages::assert_draws(&mesh, &evaluator.read_indices(gpu.device(), gpu.queue())?);
    Ok(mesh)
}

/// OpenSubdiv has one normal for each vertex, which must be that of one of our corners there.
fn normal_error(
    cage: &Mesh,
    ours: &Mesh,
    theirs: &Mesh,
    shaken: &Mesh,
    map: &[usize],
    tally: &Tally,
) -> Result<f32> {
    let found = ours.normals().context("there are no limit normals")?;
    let rings = &theirs.topology().adjacency()?.rings;
    tally.offer((0..rings.vertex_count()).filter(|&vertex| !rings.at(vertex).is_empty()).count());
    // OpenSubdiv gives none at all where its masks would overrun their buffer.
    let Some(expected) = theirs.normals() else { return Ok(0.0) };
    let may_hide_a_side = has_holes(cage)? && Report::new(cage)?.non_manifold_edges > 0;
    let errors = vertices_with_sound_normals(cage, theirs, shaken)?.into_iter().filter_map(|vertex| {
        let normals = rings.at(vertex).iter().filter_map(|&c| found.at(ours.topology(), map[c as usize]));
        // An edge of three faces looks like a crease if one is a hole, and the normal may be that one's.
        let is_split = normals.clone().any(|normal| Some(normal) != normals.clone().next());
        let error = normals.map(|normal| distance(normal, expected.values()[vertex])).reduce(f32::min);
        error.filter(|_| !(is_split && may_hide_a_side))
    });
    let errors: Vec<f32> = errors.collect();
    tally.compare(errors.len());
    Ok(largest(errors.into_iter()))
}

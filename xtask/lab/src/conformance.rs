//! Compares Planish with OpenSubdiv, corner by corner.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Context, Result, ensure};
use planish_cages::{Trouble, distance};
use planish_gpu::Gpu;

use planish_mesh::{Mesh, Report, Scheme, UvLinear};
use planish_scene::Choice;
use planish_subdiv::{Plan, subdivide, subdivide_to_limit};
use planish_subdiv_gpu::{GpuEvaluator, Options};
use rayon::prelude::*;

use crate::children::corner_map;
use crate::exemptions::{faces_near_alternating_uvs, has_holes, vertices_with_sound_normals};
use crate::programs::{opensubdiv, opensubdiv_flags, output, save};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of cages, in which a name that starts with `loop` or `bilinear` gives the scheme
    dir: Option<PathBuf>,
    /// How many seeded random cages to run, when no folder is given
    #[arg(long, default_value_t = 600)]
    random: u64,
    /// Where to subdivide; the GPU takes only Catmull-Clark cages
    #[arg(long, value_parser = ["cpu", "gpu"], default_value = "cpu")]
    backend: String,
}

/// The worst error in positions, as a share of the cage's size, in UVs, and in limit normals.
type Errors = [f32; 3];

const CPU_TOLERANCES: Errors = [2e-6, 1e-4, 5e-3];
const GPU_TOLERANCES: Errors = [1e-5, 1e-4, 5e-3];

/// The share of all limit normals that must be compared. `exemptions.rs` says why the rest cannot be:
/// on the random cages, of which two in three are damaged on purpose, that is about a tenth.
const FEWEST_NORMALS: f64 = 0.85;

/// How many limit normals were compared, and how many there were.
#[derive(Default)]
struct Tally([AtomicUsize; 2]);

struct Case {
    name: String,
    cage: Mesh,
    /// The cage's own file, so that OpenSubdiv does not depend on our reader and writer.
    file: Option<PathBuf>,
    levels: Vec<u32>,
    uv_modes: Vec<UvLinear>,
}

pub fn run(args: &Args) -> Result<()> {
    let gpu = (args.backend == "gpu").then(Gpu::open).transpose()?;
    let mut cases = args.dir.as_deref().map_or_else(|| own_cases(args.random), folder_cases)?;
    cases.retain(|case| gpu.is_none() || case.cage.rules().scheme == Scheme::CatmullClark);
    ensure!(!cases.is_empty(), "there are no cages to compare");
    let (program, tolerances) = (opensubdiv()?, if gpu.is_some() { GPU_TOLERANCES } else { CPU_TOLERANCES });
    let tally = Tally::default();
    let results: Vec<Result<Errors>> =
        cases.par_iter().map(|case| case.run(&program, gpu.as_ref(), &tally)).collect();

    println!("| cage | positions | UVs | limit normals | |\n|---|---|---|---|---|");
    let row = |name: &str, [a, b, c]: Errors, verdict: &str| {
        println!("| {name} | {a:.1e} | {b:.1e} | {c:.1e} | {verdict} |")
    };
    let (mut failures, mut worst) = (0, [0.0; 3]);
    for (case, result) in cases.iter().zip(results) {
        let errors = *result.as_ref().unwrap_or(&[f32::INFINITY; 3]);
        let is_match = (0..3).all(|kind| errors[kind] <= tolerances[kind]);
        if !is_match || !case.name.starts_with("random") {
            row(
                &case.name,
                errors,
                &result.map_or_else(
                    |error| error.to_string(),
                    |_| if is_match { "ok" } else { "DIFFERS" }.to_owned(),
                ),
            );
        }
        (failures, worst) = (failures + usize::from(!is_match), worse(worst, errors));
    }
    row(&format!("worst of {}", cases.len()), worst, "");
    row("allowed", tolerances, "");
    ensure!(failures == 0, "{failures} of {} cages differ from OpenSubdiv", cases.len());
    let [compared, all] = tally.0.map(AtomicUsize::into_inner);
    println!("\nCompared {compared} of {all} limit normals.");
    ensure!(
        compared > 0 && compared as f64 >= FEWEST_NORMALS * all as f64,
        "too many limit normals were excused"
    );
    Ok(())
}

fn with_scheme(cage: Mesh, scheme: Scheme) -> Mesh {
    let mut rules = cage.rules();
    rules.scheme = scheme;
    cage.with_rules(rules)
}

fn thorough(name: &str, cage: Mesh, file: Option<PathBuf>, highest: u32) -> Case {
    let uv_modes = UvLinear::ALL
        .iter()
        .map(|mode| mode.0)
        .take(if cage.uvs().is_some() { usize::MAX } else { 1 })
        .collect();
    Case { name: name.to_owned(), cage, file, levels: (1..=highest).collect(), uv_modes }
}

fn folder_cases(dir: &Path) -> Result<Vec<Case>> {
    let mut paths = std::fs::read_dir(dir)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("obj")));
    paths.sort();
    let case = |path: PathBuf| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let scheme = name.split('_').next().and_then(Scheme::named).unwrap_or_default();
        Ok(thorough(&name, with_scheme(planish_obj::read(&path)?.mesh, scheme), Some(path), 4))
    };
    paths.into_iter().map(case).collect()
}

fn own_cases(count: u64) -> Result<Vec<Case>> {
    let asset = |text: &str| planish_obj::parse(text.as_bytes(), None).map(|obj| obj.mesh);
    let pillow = planish_cages::mesh(
        vec![[0., 0., 0.], [1., 0., 0.], [1., 1., 0.], [0., 1., 0.], [0.5, 0.5, 0.5]],
        [[0, 1, 2, 4], [0, 4, 2, 3]],
    );
    let mut cases = vec![
        thorough("jug", asset(planish_assets::JUG)?, None, 3),
        thorough("star", asset(planish_assets::STAR)?, None, 4),
        thorough("star, Loop", with_scheme(asset(planish_assets::STAR)?, Scheme::Loop), None, 4),
        thorough("valence 2", pillow, None, 4),
        thorough("valence 360", planish_cages::spindle(360), None, 2),
    ];
    for seed in 0..count {
        let scheme = [
            Scheme::CatmullClark,
            Scheme::CatmullClark,
            Scheme::Loop,
            Scheme::CatmullClark,
            Scheme::Bilinear,
        ][seed as usize % 5];
        let trouble = [Trouble::Sharp, Trouble::Messy, Trouble::Degenerate][seed as usize % 3];
        let cage = planish_cages::random(seed, scheme, trouble);
        let (name, uv_modes) =
            (format!("random {seed}: {trouble:?}, {:?}", cage.rules()), vec![cage.rules().uv_linear]);
        cases.push(Case { name, cage, file: None, levels: vec![1 + seed as u32 % 4], uv_modes });
    }
    Ok(cases)
}

fn worse(a: Errors, b: Errors) -> Errors {
    [0, 1, 2].map(|kind| largest([a[kind], b[kind]].into_iter()))
}

/// NaN counts as infinite.
fn largest(errors: impl Iterator<Item = f32>) -> f32 {
    errors.map(|error| if error.is_nan() { f32::INFINITY } else { error }).fold(0.0, f32::max)
}

impl Case {
    fn run(&self, program: &Path, gpu: Option<&Gpu>, tally: &Tally) -> Result<Errors> {
        let folder = tempfile::tempdir()?;
        let [own, shaken, out] = ["cage.obj", "shaken.obj", "out.obj"].map(|name| folder.path().join(name));
        let [low, high] = self.cage.bounds().unwrap_or_default();
        let size = distance(low, high);
        let shake = |(point, i): (&[f32; 3], u32)| {
            [0, 1, 2].map(|axis| point[axis as usize] + 2e-7 * size * ((3 * i + axis).pow(2) as f32).sin())
        };
        save(&self.cage, &own)?;
        save(
            &self
                .cage
                .clone()
                .with_positions(self.cage.positions().iter().zip((0..999).cycle()).map(shake).collect())?,
            &shaken,
        )?;

        let mut worst = [0.0; 3];
        for (&level, &mode) in
            self.levels.iter().flat_map(|level| self.uv_modes.iter().map(move |mode| (level, mode)))
        {
            let mut rules = self.cage.rules();
            rules.uv_linear = mode;
            let cage = self.cage.clone().with_rules(rules);
            let plan = Plan::new(cage.topology(), &rules, level)?;
            let (map, is_exempt) = (corner_map(&cage, &plan), faces_near_alternating_uvs(&cage)?);
            for is_limit in [false, true] {
                let reference = |file: &Path| -> Result<Mesh> {
                    let mut command = Command::new(program);
                    command
                        .arg("refine")
                        .arg(file)
                        .arg(level.to_string())
                        .arg(&out)
                        .args(opensubdiv_flags(&cage));
                    output(command.args(is_limit.then_some("--limit")))?;
                    Ok(planish_obj::read(&out)?.mesh)
                };
                let (theirs, ours) =
                    (reference(self.file.as_ref().unwrap_or(&own))?, refine(&cage, level, is_limit, gpu)?);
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
                let positions = largest(
                    pairs().map(|(a, b)| distance(position(&theirs, a), position(&ours, b))).chain(kept),
                );
                let cage_face =
                    |corner| plan.cage_face(ours.topology().layout().face_of(corner)).unwrap_or_default();
                let compared = pairs().filter(|pair| !is_exempt[cage_face(pair.1)]);
                let uvs = largest(compared.map(|(a, b)| distance(uv(&theirs, a), uv(&ours, b))));
                let normals = if is_limit && mode == self.uv_modes[0] {
                    normal_error(&cage, &ours, &theirs, &reference(&shaken)?, &map, tally)?
                } else {
                    0.0
                };
                worst = worse(worst, [positions / size, uvs, normals]);
            }
        }
        Ok(worst)
    }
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
    let (found, rings) =
        (ours.normals().context("there are no limit normals")?, &theirs.topology().adjacency()?.rings);
    tally.0[1]
        .fetch_add((0..rings.vertex_count()).filter(|&vertex| !rings.at(vertex).is_empty()).count(), Relaxed);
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
    tally.0[0].fetch_add(errors.len(), Relaxed);
    Ok(largest(errors.into_iter()))
}

#[test]
#[ignore = "needs OpenSubdiv and a C++ compiler"]
fn own_and_random_cages_match_opensubdiv() -> Result<()> {
    run(&Args { dir: None, random: 420, backend: "cpu".to_owned() })
}

#[test]
#[ignore = "needs OpenSubdiv, a C++ compiler and an adapter"]
fn the_gpu_matches_opensubdiv() -> Result<()> {
    run(&Args { dir: None, random: 30, backend: "gpu".to_owned() })
}

//! `planish subdivide`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use planish_mesh::{Assembly, Choice, Mesh};
use planish_pipeline::Accuracy;
use planish_scene::{Backend, Format, Journal, Model, Output, Reading};

use crate::args::SubdivideArgs;
use crate::values::usage_error;
use crate::{batch, messages};

/// A smaller file is written before a bar could be read.
const BYTES_WORTH_A_BAR: u64 = 100 << 20;

pub fn run(args: &SubdivideArgs) -> anyhow::Result<()> {
    let names_folder =
        args.output.is_dir() || args.output.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
    let is_batch = batch::is_batch(&args.files) || names_folder && args.format.is_some();
    let Some(format) = args.format.or(Format::of(&args.output).filter(|_| !is_batch)) else {
        usage_error(match is_batch {
            true => "with several inputs, the output is a folder, and --format must name a format",
            false => {
                "the output's name must end in .obj, .stl, .ply, .glb, .usda, .usdc or .usdz, or else --format must name one"
            }
        });
    };
    if is_batch && args.files.iter().chain([&args.output]).any(|path| path == Path::new("-")) {
        usage_error("files that go to a folder cannot come from standard input, nor go to standard output");
    } else if args.subdivision.level.is_none() && args.subdivision.settings(1).backend == Some(Backend::Gpu) {
        usage_error("--backend gpu needs --level: meshes to a tolerance or a budget are made on the CPU");
    }
    let (mut reading, mut times) = (args.reading.start()?, Journal::default());
    reading.without_uvs = args.no_uvs;
    if is_batch {
        let files = batch::files(&args.files)?;
        std::fs::create_dir_all(&args.output)
            .with_context(|| format!("{}: cannot make this folder", args.output.display()))?;
        let inputs: HashSet<PathBuf> = files.iter().filter_map(|file| file.canonicalize().ok()).collect();
        batch::run_each(&Vec::from_iter(files.iter().zip(output_names(&files, format))), |(file, name)| {
            let path = args.output.join(name);
            let is_input = !args.force && path.canonicalize().is_ok_and(|path| inputs.contains(&path));
            anyhow::ensure!(
                !is_input,
                "{}: this is one of the inputs; choose another folder, or add --force to replace it",
                path.display()
            );
            convert(args, file, Output::new(path, format), &reading, &mut times)
        })?;
    } else {
        convert(args, &args.files[0], Output::new(&args.output, format), &reading, &mut times)?;
    }
    messages::timings(&times, &args.reading);
    Ok(())
}

/// Each input's own name with the format's ending. Those that would be alike keep their old ending too, or get a number.
fn output_names(files: &[PathBuf], format: Format) -> Vec<PathBuf> {
    let stem = |file: &Path| file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let (mut counts, mut taken) = (HashMap::<_, usize>::new(), HashSet::new());
    files.iter().for_each(|file| *counts.entry(stem(file)).or_default() += 1);
    let name = |file: &PathBuf| {
        let start =
            if counts[&stem(file)] == 1 { file.file_stem() } else { file.file_name() }.unwrap_or_default();
        let numbered = |number: usize| {
            let mut name = start.to_owned();
            name.push(if number == 1 {
                format!(".{}", format.name())
            } else {
                format!("-{number}.{}", format.name())
            });
            name
        };
        (1..)
            .map(numbered)
            .find(|name| taken.insert(name.to_string_lossy().to_lowercase()))
            .unwrap_or_default()
            .into()
    };
    files.iter().map(name).collect()
}

fn convert(
    args: &SubdivideArgs,
    file: &Path,
    mut output: Output,
    reading: &Reading,
    times: &mut Journal,
) -> anyhow::Result<()> {
    (output.scale, output.fit, output.force, output.texture) =
        (args.scale.unwrap_or(1.0), args.fit, args.force, args.texture.clone());
    (output.accuracy, output.max_edge) =
        (args.tolerance.or(args.triangles.map(Accuracy::Triangles)), args.max_edge);
    let model = Model::from(args.reading.read(file, reading)?);
    let (output, mut journal) =
        (output.turning(model.assembly(), args.up, args.output_up), model.journal().clone());
    messages::report(&mut journal, &args.reading)?;
    // A mesh to a tolerance is on the limit surface already, so `--limit` beside one is no mistake.
    let made =
        model.assembly_for(&output, &args.subdivision.settings(1), &args.normals.settings(), &mut journal)?;
    messages::report(&mut journal, &args.reading)?;

    let size = likely_size(&made, output.format);
    let bar = if size > BYTES_WORTH_A_BAR { ProgressBar::new(size) } else { ProgressBar::hidden() };
    bar.set_style(ProgressStyle::with_template(
        "writing {wide_bar} {decimal_bytes} of about {decimal_total_bytes}",
    )?);
    let saved = model.save_assembly(&made, &output, &mut journal, |bytes| bar.inc(bytes));
    bar.finish_and_clear();
    let saved = saved?;
    messages::report(&mut journal, &args.reading)?;
    saved.commit()?;
    times.merge(&journal);
    Ok(())
}

/// Near enough for a progress bar.
fn likely_size(made: &Assembly, format: Format) -> u64 {
    let once = made.prototypes.iter().map(|own| own.mesh.bytes()).sum::<u64>();
    match format {
        Format::Stl => made.total(|mesh| 50 * mesh.topology().triangle_count() as u64),
        Format::Obj => made.total(|mesh| {
            5 * mesh.bytes() / 2 + 9 * mesh.normals().map_or(0, |_| mesh.topology().indices().len() as u64)
        }),
        Format::Ply => made.total(Mesh::bytes),
        Format::Usda => 5 * once / 2,
        Format::Glb | Format::Usdc | Format::Usdz | _ => once,
    }
}

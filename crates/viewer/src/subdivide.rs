//! `planish subdivide`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use planish::options::values::misuse;
use planish::{Format, Journal, Made, Saved};
use planish_mesh::{Asset, Choice, Mesh};

use crate::args::SubdivideArgs;
use crate::{batch, messages};

/// A smaller file is written before a bar could be read.
const BYTES_WORTH_A_BAR: u64 = 100 << 20;

pub fn run(args: &SubdivideArgs) -> anyhow::Result<()> {
    let names_folder =
        args.output.is_dir() || args.output.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
    let is_batch = batch::is_batch(&args.files) || names_folder && args.options.writing.format.is_some();
    if is_batch && args.options.writing.format.is_none() {
        return Err(
            misuse("with several inputs, the output is a folder, and --format must name a format").into()
        );
    } else if is_batch && args.files.iter().chain([&args.output]).any(|path| path == Path::new("-")) {
        return Err(misuse(
            "files that go to a folder cannot come from standard input, nor go to standard output",
        )
        .into());
    }
    let format = args.options.writing.format_of(&args.output)?;
    args.options.check()?;
    if !cfg!(feature = "gpu") && args.options.subdivision().is_some_and(|subdivision| subdivision.is_on_gpu())
    {
        return Err(misuse("this program was built without its GPU backend").into());
    }
    args.running.start()?;
    let mut times = Journal::default();
    if is_batch {
        let files = batch::files(&args.files)?;
        std::fs::create_dir_all(&args.output)
            .with_context(|| format!("{}: cannot make this folder", args.output.display()))?;
        let inputs: HashSet<PathBuf> = files.iter().filter_map(|file| file.canonicalize().ok()).collect();
        batch::run_each(&Vec::from_iter(files.iter().zip(output_names(&files, format))), |(file, name)| {
            let path = args.output.join(name);
            let is_input =
                !args.options.writing.force && path.canonicalize().is_ok_and(|path| inputs.contains(&path));
            anyhow::ensure!(
                !is_input,
                "{}: this is one of the inputs; choose another folder, or add --force to replace it",
                path.display()
            );
            convert(args, file, &path, &mut times).map(drop)
        })?;
    } else {
        // The process is about to end, and freeing many small meshes one by one would only keep it waiting.
        std::mem::forget(convert(args, &args.files[0], &args.output, &mut times)?);
    }
    messages::timings(&times, &args.running);
    Ok(())
}

/// Each input's own name with the format's ending. Those that would be alike keep their old ending too, or get a number.
fn output_names(files: &[PathBuf], format: Format) -> Vec<PathBuf> {
    let stem = |file: &Path| file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut counts = HashMap::<_, usize>::new();
    let mut taken = HashSet::new();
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

/// Gives the model that it has read.
fn convert(
    args: &SubdivideArgs,
    file: &Path,
    output: &Path,
    times: &mut Journal,
) -> anyhow::Result<planish::Model> {
    let model = planish::read(file, &args.running.reading)?;
    let mut journal = model.journal().clone();
    messages::report(&mut journal, &args.running)?;
    #[cfg(feature = "gpu")]
    let refine = planish_scene::on_backend();
    #[cfg(not(feature = "gpu"))]
    let refine = planish::on_cpu;
    let mut saved = Vec::new();
    for (output, options) in args.options.outputs(output)? {
        let made = planish::make(&model, &output, &options, &refine, &mut journal)?;
        messages::report(&mut journal, &args.running)?;
        saved.push(save(&made, &mut journal)?);
        messages::report(&mut journal, &args.running)?;
    }
    Saved::from_iter(saved).commit()?;
    times.merge(&journal);
    Ok(model)
}

fn save(made: &Made, journal: &mut Journal) -> anyhow::Result<Saved> {
    let size = likely_size(made.meshes(), made.format());
    let bar = if size > BYTES_WORTH_A_BAR { ProgressBar::new(size) } else { ProgressBar::hidden() };
    bar.set_style(ProgressStyle::with_template(
        "writing {wide_bar} {decimal_bytes} of about {decimal_total_bytes}",
    )?);
    let saved = made.save(journal, &|bytes| bar.inc(bytes));
    bar.finish_and_clear();
    Ok(saved?)
}

/// Near enough for a progress bar.
fn likely_size(made: &Asset, format: Format) -> u64 {
    let once = made.prototypes.iter().map(|prototype| prototype.mesh.bytes()).sum::<u64>();
    match format {
        Format::Stl => made.total(|mesh| 50 * mesh.topology().triangle_count() as u64),
        Format::Obj => made.total(|mesh| {
            5 * mesh.bytes() / 2 + 9 * mesh.normals().map_or(0, |_| mesh.topology().indices().len() as u64)
        }),
        Format::Ply => made.total(Mesh::bytes),
        Format::Usda => 5 * once / 2,
        Format::Glb | Format::Usdc | Format::Usdz | Format::ThreeMf | Format::Step => once,
    }
}

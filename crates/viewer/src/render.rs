//! `planish render`.

use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use planish::Journal;
use planish_gpu::Gpu;
use planish_scene::options::PictureFormat;
use planish_scene::{Figure, Film, Model, Scene, Settings};

use crate::args::RenderArgs;
use crate::messages;

pub fn run(args: &RenderArgs) -> anyhow::Result<()> {
    let mut settings = args.scene.settings()?;
    let format = args.saving.apply(&args.output, &mut settings)?;
    check_files(&args.scene.files)?;
    let journal =
        if format == PictureFormat::Svg { figure(args, settings) } else { pixels(args, format, settings) }?;
    messages::timings(&journal, &args.scene.running);
    Ok(())
}

fn figure(args: &RenderArgs, settings: Settings) -> anyhow::Result<Journal> {
    let viewing = &args.scene.viewing;
    let mut figure = Figure::open(&args.scene.files, settings, viewing.camera(), viewing.aspect())?;
    viewing.restore(&mut figure.camera);
    if !args.saving.force {
        figure.refuse_inputs(&args.output)?;
    }
    messages::report(&mut figure.journal, &args.scene.running)?;
    let saved = figure.save(&args.output, viewing.size())?;
    messages::report(&mut figure.journal, &args.scene.running)?;
    saved.commit()?;
    Ok(figure.journal)
}

fn pixels(args: &RenderArgs, format: PictureFormat, settings: Settings) -> anyhow::Result<Journal> {
    // Starting the driver takes as long as reading a large file.
    let (gpu, models) = rayon::join(Gpu::open, || Model::read_all(&args.scene.files, &settings));
    let models = models?;
    let viewing = &args.scene.viewing;
    let size = viewing.size();
    let mut scene = Scene::new(gpu?, settings, || ());
    scene.camera = viewing.camera();
    scene.aspect = viewing.aspect();
    scene.first_size = Some(size);
    scene.open_models(models);
    scene.wait()?;
    viewing.restore(&mut scene.camera);
    let mut journal = scene.journal();
    messages::report(&mut journal, &args.scene.running)?;
    if !args.saving.force {
        scene.refuse_inputs(&args.output)?;
    }
    if let Some(film @ Film { count, .. }) = args.saving.film(format) {
        let bar = ProgressBar::new(count.into())
            .with_style(ProgressStyle::with_template("frame {pos} of {len} {wide_bar} {eta}")?);
        let progress = || {
            bar.inc(1);
            // With no terminal there is no bar, so a log gets a line for each tenth.
            if bar.is_hidden() && count > 1 && (10 * bar.position()) % u64::from(count) < 10 {
                messages::say("", &format!("frame {} of {count}", bar.position()));
            }
        };
        let saved = scene.save_film(&args.output, film, size, !viewing.is_exact(), progress);
        bar.finish_and_clear();
        saved?;
    } else {
        scene.save_picture(&args.output, size)?;
    }
    journal.merge(&scene.take_news());
    Ok(journal)
}

/// A mistyped name is reported at once, and before any lack of a display or an adapter.
pub fn check_files(files: &[impl AsRef<Path>]) -> anyhow::Result<()> {
    for file in files.iter().map(AsRef::as_ref).filter(|&file| file != Path::new("-")) {
        file.metadata().map_err(|error| anyhow::anyhow!("{}: cannot read it: {error}", file.display()))?;
    }
    Ok(())
}

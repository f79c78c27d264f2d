//! `planish render`.

use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use planish_flags::PictureFormat;
use planish_gpu::Gpu;
use planish_scene::{Command, Figure, Journal, Scene, Settings};

use crate::args::RenderArgs;
use crate::messages;

pub fn run(args: &RenderArgs) -> anyhow::Result<()> {
    let mut settings = args.scene.settings()?;
    let format = args.picture.apply(&args.output, &mut settings)?;
    check_files(&args.scene.files)?;
    let journal =
        if format == PictureFormat::Svg { figure(args, settings) } else { pixels(args, format, settings) }?;
    messages::timings(&journal, &args.scene.reading);
    Ok(())
}

fn figure(args: &RenderArgs, settings: Settings) -> anyhow::Result<Journal> {
    let display = &args.scene.display;
    let mut figure = Figure::open(&args.scene.files, settings, display.camera(), display.aspect())?;
    display.restore(&mut figure.camera);
    if !args.picture.force {
        figure.refuse_inputs(&args.output)?;
    }
    messages::report(&mut figure.journal, &args.scene.reading)?;
    let saved = figure.save(&args.output, display.resolution)?;
    messages::report(&mut figure.journal, &args.scene.reading)?;
    saved.commit()?;
    Ok(figure.journal)
}

fn pixels(args: &RenderArgs, format: PictureFormat, settings: Settings) -> anyhow::Result<Journal> {
    let (mut scene, display, size) =
        (Scene::new(Gpu::open()?, settings, || ()), &args.scene.display, args.scene.display.resolution);
    (scene.camera, scene.aspect, scene.first_size) = (display.camera(), display.aspect(), Some(size));
    scene.apply(Command::Open(args.scene.files.clone()));
    scene.wait()?;
    display.restore(&mut scene.camera);
    let mut journal = scene.journal();
    messages::report(&mut journal, &args.scene.reading)?;
    if !args.picture.force {
        scene.refuse_inputs(&args.output)?;
    }
    if let Some((animation, count)) = args.picture.animation(format) {
        let bar = ProgressBar::new(count.into())
            .with_style(ProgressStyle::with_template("frame {pos} of {len} {wide_bar} {eta}")?);
        let progress = || {
            bar.inc(1);
            // With no terminal there is no bar, so a log gets a line for each tenth.
            if bar.is_hidden() && count > 1 && (10 * bar.position()) % u64::from(count) < 10 {
                messages::say("", &format!("frame {} of {count}", bar.position()));
            }
        };
        let saved = scene.save_turntable(
            &args.output,
            animation,
            size,
            count,
            !display.is_exact() && count > 1,
            progress,
        );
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

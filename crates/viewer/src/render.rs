//! `planish render`.

use std::path::Path;

use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressStyle};
use planish_gpu::Gpu;
use planish_render::Mode;
use planish_scene::{Animation, Command, Figure, Journal, Scene, Settings};

use crate::args::{PictureFormat, RenderArgs};
use crate::messages;
use crate::values::usage_error;

pub fn run(args: &RenderArgs) -> anyhow::Result<()> {
    let by_name = args
        .output
        .extension()
        .map_or(Some(PictureFormat::Png), |ending| PictureFormat::from_str(ending.to_str()?, true).ok());
    let Some(format) = args.format.or(by_name) else {
        usage_error("the output's name must end in .png, .svg or .gif, or else --format must name one");
    };
    let mut settings = args.scene.settings()?;
    if args.no_background {
        settings.display.background[3] = 0.0;
    }
    if format == PictureFormat::Svg && settings.display.mode == Mode::Solid {
        usage_error("SVG holds lines, and no shading; add --mode line, --mode outline or --mode wire");
    } else if format == PictureFormat::Svg && args.turntable.is_some() {
        usage_error("--turntable makes an animated .png or .gif, and no SVG");
    }
    check_files(&args.scene.files)?;
    let journal =
        if format == PictureFormat::Svg { figure(args, settings) } else { pixels(args, format, settings) }?;
    messages::timings(&journal, &args.scene.reading);
    Ok(())
}

fn figure(args: &RenderArgs, settings: Settings) -> anyhow::Result<Journal> {
    let (display, [width, height]) = (&args.scene.display, args.scene.display.resolution);
    let mut figure =
        Figure::open(&args.scene.files, settings, display.camera(), f64::from(width) / f64::from(height))?;
    display.restore(&mut figure.camera);
    if !args.force {
        figure.refuse_inputs(&args.output)?;
    }
    messages::report(&mut figure.journal, &args.scene.reading)?;
    let saved = figure.save(&args.output, [width, height])?;
    messages::report(&mut figure.journal, &args.scene.reading)?;
    saved.commit()?;
    Ok(figure.journal)
}

fn pixels(args: &RenderArgs, format: PictureFormat, settings: Settings) -> anyhow::Result<Journal> {
    let (mut scene, display, size) =
        (Scene::new(Gpu::open()?, settings, || ()), &args.scene.display, args.scene.display.resolution);
    (scene.camera, scene.aspect) = (display.camera(), f64::from(size[0]) / f64::from(size[1]));
    scene.apply(Command::Open(args.scene.files.clone()));
    scene.wait()?;
    display.restore(&mut scene.camera);
    let mut journal = scene.journal();
    messages::report(&mut journal, &args.scene.reading)?;
    if !args.force {
        scene.refuse_inputs(&args.output)?;
    }
    if let Some(count) = args.turntable.or((format == PictureFormat::Gif).then_some(1)) {
        let bar = ProgressBar::new(count.into())
            .with_style(ProgressStyle::with_template("frame {pos} of {len} {wide_bar} {eta}")?);
        let progress = || {
            bar.inc(1);
            // With no terminal there is no bar, so a log gets a line for each tenth.
            if bar.is_hidden() && count > 1 && (10 * bar.position()) % u64::from(count) < 10 {
                messages::say("", &format!("frame {} of {count}", bar.position()));
            }
        };
        let animation = if format == PictureFormat::Gif { Animation::Gif } else { Animation::Png };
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

//! `planish render`.

use std::path::Path;

use planish_gpu::Gpu;
use planish_scene::{Command, Scene};

use crate::args::RenderArgs;
use crate::messages;
use crate::values::usage_error;

pub fn run(args: &RenderArgs) -> anyhow::Result<()> {
    if args.output.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("png")) {
        usage_error("pictures are PNG, so the output's name must end in .png");
    }
    let (flags, size) = (&args.scene.reading, args.scene.display.resolution);
    let mut settings = args.scene.settings()?;
    if args.no_background {
        settings.display.background[3] = 0.0;
    }
    check_files(&args.scene.files)?;
    let mut scene = Scene::new(Gpu::open()?, settings, || ());
    (scene.camera, scene.aspect) = (args.scene.display.camera(), f64::from(size[0]) / f64::from(size[1]));
    scene.apply(Command::Open(args.scene.files.clone()));
    scene.wait()?;
    args.scene.display.restore(&mut scene.camera);
    let mut journal = scene.journal();
    messages::report(&mut journal, flags)?;
    if !args.force {
        scene.refuse_inputs(&args.output)?;
    }
    scene.save_picture(&args.output, size)?;
    journal.merge(&scene.take_news());
    messages::timings(&journal, flags);
    Ok(())
}

/// A mistyped name is reported at once, and before any lack of a display or an adapter.
pub fn check_files(files: &[impl AsRef<Path>]) -> anyhow::Result<()> {
    for file in files.iter().map(AsRef::as_ref).filter(|&file| file != Path::new("-")) {
        file.metadata().map_err(|error| anyhow::anyhow!("{}: cannot read it: {error}", file.display()))?;
    }
    Ok(())
}

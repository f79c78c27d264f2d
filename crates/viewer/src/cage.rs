//! `planish cage`.

use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use planish::Options;
use planish::options::values::misuse;
use planish_mesh::Choice;
use serde_json::json;

use crate::args::CageArgs;
use crate::messages;

/// Shorter work is done before a bar could be read.
const WORTH_A_BAR: Duration = Duration::from_millis(500);

pub fn run(args: &CageArgs) -> anyhow::Result<()> {
    let mut options = Options::default();
    options.writing.format = args.format;
    options.writing.force = args.force;
    if !options.writing.format_of(&args.output).is_ok_and(planish::Format::holds_cages) {
        return Err(misuse("a cage's name must end in .obj, .usda, .usdc or .usdz, which hold its creases, or else --format must name one").into());
    } else if args.json && args.output == Path::new("-") {
        return Err(misuse("--json and the cage cannot both go to standard output").into());
    }
    args.caging.check()?;
    args.running.start()?;

    let model = planish::read(&args.file, &args.running.reading)?;
    let mut journal = model.journal().clone();
    messages::report(&mut journal, &args.running)?;
    if !args.force {
        planish::refuse_inputs(&args.output, model.files())?;
    }
    let bar = ProgressBar::new(100)
        .with_style(ProgressStyle::with_template("finding the cage {wide_bar} {percent}%")?);
    let start = Instant::now();
    let found = planish::cage(&model, &args.caging, &|share| {
        if start.elapsed() > WORTH_A_BAR {
            bar.set_position((100.0 * share) as u64);
        }
    });
    bar.finish_and_clear();
    let found = found?;
    journal.merge(found.model.journal());
    let saved = planish::write_by(&found.model, &args.output, &options, &planish::on_cpu, &mut journal)?;
    messages::report(&mut journal, &args.running)?;
    saved.commit()?;
    if args.json {
        let cages = found.model.asset();
        let description = json!({
            "faces": cages.face_count(),
            "levels": found.levels,
            "scheme": found.scheme.name(),
            "limit": found.is_on_limit,
            "creases": cages.total(|cage| cage.topology().creases().len() as u64),
            "max_distance": found.distances.greatest(),
            "mean_distance": found.distances.mean(),
            "rms_distance": found.distances.rms(),
        });
        writeln!(std::io::stdout(), "{description:#}")?;
    }
    messages::timings(&journal, &args.running);
    Ok(())
}

//! `planish sample`.

use std::path::Path;

use planish::options::values::misuse;
use planish::{Places, SampleFormat, Sampling};
use planish_mesh::Choice;

use crate::args::SampleArgs;
use crate::messages;

pub fn run(args: &SampleArgs) -> anyhow::Result<()> {
    let by_name = args
        .output
        .extension()
        .map_or(Some(SampleFormat::Csv), |ending| SampleFormat::named(ending.to_str()?));
    let Some(format) = args.format.or(by_name) else {
        return Err(
            misuse("the output's name must end in .csv or .ply, or else --format must name one").into()
        );
    };
    let is_stdin = |path: &Path| path == Path::new("-");
    if is_stdin(&args.file) && args.at.iter().chain(&args.closest_to).any(|path| is_stdin(path)) {
        return Err(misuse("only one input can be standard input").into());
    }
    let given = args.at.clone().map(Places::At).or(args.closest_to.clone().map(Places::ClosestTo));
    let places = given.unwrap_or(Places::Scattered(args.count.unwrap_or(0), args.seed.unwrap_or(0)));
    let mut sampling = Sampling::new(places, &args.output, format);
    sampling.derivatives = args.derivatives;
    sampling.force = args.force;
    sampling.check()?;
    args.rules.check()?;
    args.running.start()?;

    let model = planish::read(&args.file, &args.running.reading)?;
    let mut journal = model.journal().clone();
    messages::report(&mut journal, &args.running)?;
    let saved = planish::sample(&model, &sampling, &args.rules, &mut journal)?;
    messages::report(&mut journal, &args.running)?;
    saved.commit()?;
    messages::timings(&journal, &args.running);
    Ok(())
}

//! Subdivides a file twice, and saves it in the format that the output's name gives.

use std::path::PathBuf;

use planish_pipeline::{Format, Model, Output, Subdivision};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [input, output] = &paths[..] else { return Err("give an input and an output".into()) };
    let output = Output::new(output, Format::of(output).ok_or("the output's ending names no format")?);
    let mut subdivision = Subdivision::default();
    subdivision.level = 2;

    let model = Model::read(input, &Default::default())?;
    let mut journal = model.journal().clone();
    let mesh = model.mesh_for(&output, &subdivision, &Default::default(), &mut journal)?;
    model.save(&mesh, &output, &mut journal, |_| ())?.commit()?;
    journal.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    Ok(())
}

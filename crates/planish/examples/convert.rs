//! Subdivides a file twice, and saves it in the format that the output's name gives.

use std::path::PathBuf;

use planish::{Fineness, Reading};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [input, output] = &paths[..] else { return Err("give an input and an output".into()) };
    let model = planish::read(input, &Reading::default())?;
    let journal = planish::write(&model, output, &Fineness::Level(2).into())?;
    for warning in model.journal().warnings.iter().chain(&journal.warnings) {
        eprintln!("warning: {warning}");
    }
    Ok(())
}

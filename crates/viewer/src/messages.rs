//! What goes to standard error.

use std::io::Write;

use planish::Journal;

use crate::args::RunningFlags;

/// Prints one line. Nothing in it can steer the terminal, and a closed stream is no failure.
pub fn say(prefix: &str, text: &str) {
    let _ = writeln!(std::io::stderr(), "{prefix}{}", planish_mesh::printable(text));
}

/// Prints the warnings and notes, and takes them from the journal. Under `--strict` a warning is a failure.
pub fn report(journal: &mut Journal, flags: &RunningFlags) -> anyhow::Result<()> {
    let count = journal.warnings.len();
    journal.warnings.drain(..).for_each(|warning| say("warning: ", &warning.to_string()));
    journal.notes.drain(..).for_each(|note| say("", &note));
    anyhow::ensure!(count == 0 || !flags.strict, "stopped, because --strict makes a warning a failure");
    Ok(())
}

pub fn timings(journal: &Journal, flags: &RunningFlags) {
    if flags.timings {
        let stages = journal
            .timings
            .iter()
            .map(|(stage, time)| (stage.name().to_owned(), (time.as_micros() as f64 / 1000.0).into()));
        say("", &serde_json::Value::Object(stages.collect()).to_string());
    }
}

//! Runs a command on several files, where a failure stops no other.

use std::path::PathBuf;

use crate::messages;

/// Whether the inputs are, or may come to, more than one file.
pub fn is_batch(inputs: &[PathBuf]) -> bool {
    inputs.len() > 1 || inputs.iter().any(|input| input.is_dir())
}

/// The inputs, with each folder replaced by the models in it, and none twice.
pub fn files(inputs: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    let lists = inputs
        .iter()
        .map(|input| if input.is_dir() { planish::files_in(input) } else { Ok(vec![input.clone()]) });
    let mut files = lists.collect::<Result<Vec<_>, _>>()?.concat();
    let mut seen = std::collections::HashSet::new();
    files.retain(|file| seen.insert(file.clone()));
    Ok(files)
}

/// Reports each failure as it comes, and fails at the end if there was one.
pub fn run_each<T>(jobs: &[T], mut run: impl FnMut(&T) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let errors = jobs.iter().filter_map(|job| run(job).err());
    let failed = errors.inspect(|error| messages::say("error: ", &format!("{error:#}"))).count();
    anyhow::ensure!(failed == 0, "{failed} of {} files failed", jobs.len());
    Ok(())
}

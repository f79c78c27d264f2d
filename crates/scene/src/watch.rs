//! Notices when files are saved, in place or by renaming another over them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, SystemTime};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use crate::Problem;

/// How long the files must stay as they are before a save counts as finished.
const QUIET: Duration = Duration::from_millis(250);

/// A file's size and time, if it exists.
pub(crate) type Stamp = Option<(u64, SystemTime)>;

pub(crate) fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|metadata| Ok((metadata.len(), metadata.modified()?))).ok()
}

/// Calls `on_save` whenever the files have changed and then settled, until the result is dropped.
pub(crate) fn watch(
    files: Vec<(PathBuf, Stamp)>,
    on_save: impl Fn() + Send + 'static,
) -> Result<RecommendedWatcher, Problem> {
    let failed = |error: notify::Error| Problem::new("watch", format!("cannot watch the files: {error}"));
    let (sender, events) = channel();
    let mut watcher =
        notify::recommended_watcher(move |_| sender.send(()).unwrap_or_default()).map_err(failed)?;
    // A rename replaces the file itself, so it is the folders that are watched: a link's, and its target's.
    let places =
        files.iter().flat_map(|(path, _)| [std::path::absolute(path), path.canonicalize()]).flatten();
    let folders: BTreeSet<PathBuf> = places.filter_map(|path| path.parent()?.canonicalize().ok()).collect();
    folders
        .iter()
        .try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive))
        .map_err(failed)?;

    let (paths, mut known): (Vec<PathBuf>, Vec<Stamp>) = files.into_iter().unzip();
    let stamps = move || paths.iter().map(|path| stamp(path)).collect::<Vec<_>>();
    std::thread::spawn(move || {
        loop {
            let mut latest = stamps();
            while latest != known {
                std::thread::sleep(QUIET);
                if std::mem::replace(&mut latest, stamps()) == latest {
                    known.clone_from(&latest);
                    on_save();
                }
            }
            // Network drives send no events, so the files are looked at now and then in any case.
            if events.recv_timeout(8 * QUIET) == Err(RecvTimeoutError::Disconnected) {
                return;
            }
        }
    });
    Ok(watcher)
}

//! Notices when files are saved, in place or by renaming another over them.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use notify_debouncer_mini::notify::{self, RecommendedWatcher, RecursiveMode};
use notify_debouncer_mini::{
    DebounceEventResult, DebouncedEventBatch, DebouncedEventKind, Debouncer, new_debouncer,
};
use planish::{Stamp, stamp};
use planish_mesh::{Code, Problem};

/// How long a file must be left alone before a save counts as finished.
const QUIET: Duration = Duration::from_millis(250);
/// Network drives send no events, so the files are looked at this often in any case.
const POLL: Duration = Duration::from_secs(2);

/// It watches until it is dropped.
pub(crate) type Watch = Debouncer<RecommendedWatcher>;

/// Calls `on_save` whenever the files have changed and then settled.
pub(crate) fn watch(
    files: Vec<(PathBuf, Stamp)>,
    on_save: impl Fn() + Send + 'static,
) -> Result<Watch, Problem> {
    let failed = |error: notify::Error| Problem::new(Code::Watch, format!("cannot watch the files: {error}"));
    // A rename replaces the file itself, so it is the folders that are watched: a link's, and its target's.
    let places =
        files.iter().flat_map(|(path, _)| [std::path::absolute(path), path.canonicalize()]).flatten();
    let places: BTreeSet<PathBuf> =
        places.filter_map(|path| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))).collect();
    let folders: BTreeSet<PathBuf> =
        places.iter().filter_map(|path| Some(path.parent()?.to_owned())).collect();
    let (sender, settled) = channel();
    let on_events = move |events: DebounceEventResult| {
        // The poll makes up for events that were missed.
        let Ok(DebouncedEventBatch::Events(events)) = events else { return };
        let mut ours = events.iter().filter(|event| places.contains(&event.path)).peekable();
        if ours.peek().is_some() && ours.all(|event| event.kind == DebouncedEventKind::Any) {
            sender.send(()).unwrap_or_default();
        }
    };
    let mut watch = new_debouncer(QUIET, on_events).map_err(failed)?;
    folders
        .iter()
        .try_for_each(|folder| watch.watcher().watch(folder, RecursiveMode::NonRecursive))
        .map_err(failed)?;

    let (paths, mut known): (Vec<PathBuf>, Vec<Stamp>) = files.into_iter().unzip();
    let stamps = move || paths.iter().map(|path| stamp(path)).collect::<Vec<_>>();
    std::thread::spawn(move || {
        let mut last = stamps();
        while let event @ (Ok(()) | Err(RecvTimeoutError::Timeout)) = settled.recv_timeout(POLL) {
            let before = std::mem::replace(&mut last, stamps());
            if last != known && (event.is_ok() || last == before) {
                known.clone_from(&last);
                on_save();
            }
        }
    });
    Ok(watch)
}

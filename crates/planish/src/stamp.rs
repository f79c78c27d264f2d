use std::path::Path;
use std::time::SystemTime;

/// A file's size and time, if it exists.
pub type Stamp = Option<(u64, SystemTime)>;

/// A file as it is now.
pub fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|metadata| Ok((metadata.len(), metadata.modified()?))).ok()
}

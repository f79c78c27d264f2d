//! A whole file's bytes.

use std::io::{self, Read};
use std::path::Path;

use planish_mesh::disk::{self, File};
use planish_mesh::{Code, Problem};
use planish_parallel::zeroed;

pub(crate) fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, Problem> {
    let too_large =
        || Problem::new(Code::TooLarge, format!("it is larger than the limit of {} MiB", limit >> 20));
    let file = disk::open(path).map_err(Problem::unreadable)?;
    let size = disk::size(path);
    if size > limit {
        return Err(too_large());
    }
    let mut bytes =
        zeroed(size as usize + 1).map_err(|error| Problem::new(Code::TooLarge, error.to_string()))?;
    bytes.truncate(size as usize);
    if fill_side_by_side(&file, &mut bytes).is_err() {
        bytes.clear();
    }
    file.take(limit + 1 - bytes.len() as u64).read_to_end(&mut bytes).map_err(Problem::unreadable)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

/// Copies the start of a file on all threads, and moves past it. A pipe, or a file that has shrunk, fails.
#[cfg(unix)]
fn fill_side_by_side(mut file: &File, bytes: &mut [u8]) -> io::Result<()> {
    use std::io::Seek;
    use std::os::unix::fs::FileExt;
    const JOB: usize = 4 << 20;
    let failure = std::sync::OnceLock::new();
    planish_parallel::for_each(bytes.chunks_mut(JOB).enumerate(), |(job, bytes)| {
        if let Err(error) = file.read_exact_at(bytes, (job * JOB) as u64) {
            failure.get_or_init(|| error);
        }
    });
    failure.into_inner().map_or_else(|| file.seek_relative(bytes.len() as i64), Err)
}

#[cfg(not(unix))]
fn fill_side_by_side(_: &File, _: &mut [u8]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Why some arrays do not make a mesh.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("{cause}")]
    BadTrack { cause: &'static str },
    #[error("face {face} has {corners} corners, and a face needs at least 3")]
    ShortFace { face: usize, corners: usize },
    #[error("{what} {index} is out of range: there are {count}")]
    IndexOutOfRange { what: &'static str, index: u32, count: usize },
    #[error("there are {found} {what}, but the mesh needs {expected}")]
    WrongCount { what: &'static str, found: usize, expected: usize },
    #[error("the mesh has too many {what} for 32-bit indices")]
    TooLarge { what: &'static str },
    #[error("a value needs at least one number")]
    NoWidth,
    #[error("{what} that are smoothed as positions are need one value for each vertex, and no indices")]
    NotPerVertex { what: &'static str },
    #[error("the parts must cover all faces, in order")]
    BrokenParts,
    #[error("could not allocate {bytes} bytes")]
    OutOfMemory { bytes: u64 },
    #[error(
        "it spreads too far for 32-bit positions, which would bend its faces near {near}; --object takes its far parts one at a time"
    )]
    TooSpread { near: String },
}

impl From<planish_parallel::OutOfMemory> for Error {
    fn from(failure: planish_parallel::OutOfMemory) -> Self {
        Self::OutOfMemory { bytes: failure.bytes }
    }
}

pub(crate) fn check_indices(
    what: &'static str,
    indices: impl IntoIterator<Item = u32>,
    count: usize,
) -> Result<(), Error> {
    match indices.into_iter().max() {
        Some(index) if index as usize >= count => Err(Error::IndexOutOfRange { what, index, count }),
        _ => Ok(()),
    }
}

pub(crate) fn check_count(what: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::WrongCount { what, found, expected }) }
}

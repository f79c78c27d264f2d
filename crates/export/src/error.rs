use planish_mesh::Mesh;

/// Why a mesh was not written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("there is nothing to write: {format} needs {needs}")]
    Empty { format: &'static str, needs: &'static str },
    #[error("the position of vertex {vertex} (counted from 0) is not finite")]
    NotFinite { vertex: usize },
    #[error("it would have {found} {what}, and {format} holds at most {limit}")]
    TooLarge { format: &'static str, what: &'static str, found: u64, limit: u64 },
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("a mesh is moved or scaled by more than 3e38, the most that GLB holds")]
    Transform,
    #[error("a joint of its skin is sheared, which GLB cannot hold; write USD, or one pose with --time")]
    Sheared,
    #[error(
        "it lies so far from zero that STL's 32-bit numbers would move its vertices by up to {error:.1e}; --center moves it to the origin"
    )]
    TooFar { error: f32 },
    #[error(
        "its objects lie too far apart for STL's 32-bit numbers; write one at a time, with --object and --center"
    )]
    TooSpread,
}

pub(crate) fn check_finite(mesh: &Mesh) -> Result<(), Error> {
    mesh.first_non_finite().map_or(Ok(()), |vertex| Err(Error::NotFinite { vertex }))
}

pub(crate) fn check_limit(
    format: &'static str,
    what: &'static str,
    found: u64,
    limit: u64,
) -> Result<(), Error> {
    if found > limit { Err(Error::TooLarge { format, what, found, limit }) } else { Ok(()) }
}

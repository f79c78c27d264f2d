use planish_mesh::{Code, Problem};
use planish_parallel::OutOfMemory;

/// Why a cage cannot be subdivided. Faces and vertices are counted from 0.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("Loop subdivision takes only triangles, and face {face} has {corners} corners")]
    NotTriangles { face: usize, corners: usize },
    #[error("the position of vertex {vertex} is not finite")]
    NotFinite { vertex: usize },
    #[error("level {level} is past the highest, {}", crate::MAX_LEVEL)]
    LevelTooHigh { level: u32 },
    #[error("level {level} has {faces} faces, too many for 32-bit indices")]
    TooLarge { level: u32, faces: u64 },
    #[error("the limit surface needs level 1 or more")]
    LimitAtLevelZero,
    #[error(transparent)]
    Mesh(#[from] planish_mesh::Error),
}

impl From<OutOfMemory> for Error {
    fn from(failure: OutOfMemory) -> Self {
        Self::Mesh(failure.into())
    }
}

impl From<Error> for Problem {
    /// Counts faces and vertices from 1, as OBJ does.
    fn from(error: Error) -> Self {
        match error {
            Error::NotTriangles { face, corners } => Self::new(
                Code::NotTriangles,
                format!(
                    "Loop takes only triangles, and face {} has {corners} corners; use --scheme catmull-clark",
                    face + 1
                ),
            ),
            Error::NotFinite { vertex } => Self::new(
                Code::NonFinitePosition,
                format!("the position of vertex {} is not finite; mend it or remove it", vertex + 1),
            ),
            Error::Mesh(error) => error.into(),
            Error::LevelTooHigh { .. } | Error::TooLarge { .. } | Error::LimitAtLevelZero => {
                Self::new(Code::TooLarge, error)
            }
        }
    }
}

/// Fails unless every position is finite.
pub fn check_finite(cage: &planish_mesh::Mesh) -> Result<(), Error> {
    cage.first_non_finite().map_or(Ok(()), |vertex| Err(Error::NotFinite { vertex }))
}

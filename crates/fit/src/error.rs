use planish_mesh::{Code, Problem};

/// Why there is no cage.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("it has no faces with any area, and a cage cannot be found from points alone")]
    NoFaces,
    #[error("its pieces, holes, seams and sharp edges take about {fewest} faces")]
    TooFewFaces { fewest: usize },
    #[error("no cage was found that is so near; the nearest was within {least}")]
    TooFine { least: f32 },
    #[error(transparent)]
    Surface(#[from] planish_surface::Error),
}

impl From<planish_subdiv::Error> for Error {
    fn from(error: planish_subdiv::Error) -> Self {
        Self::Surface(error.into())
    }
}

impl From<planish_mesh::Error> for Error {
    fn from(error: planish_mesh::Error) -> Self {
        Self::Surface(error.into())
    }
}

impl From<planish_parallel::OutOfMemory> for Error {
    fn from(error: planish_parallel::OutOfMemory) -> Self {
        Self::Surface(error.into())
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::NoFaces => Self::new(Code::Empty, error),
            Error::TooFewFaces { .. } => Self::new(Code::TooFew, error),
            Error::TooFine { .. } => Self::new(Code::TooFine, error),
            Error::Surface(error) => error.into(),
        }
    }
}

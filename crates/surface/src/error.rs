use planish_parallel::OutOfMemory;

/// Why the surface has no answer. Places and points are counted from 0, in the order that they were given.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("place {index} is not on the surface: {cause}")]
    BadPlace { index: usize, cause: String },
    #[error("point {index} is not finite")]
    BadPoint { index: usize },
    #[error("there is no surface: the cage has no faces, or only holes")]
    NoSurface,
    #[error("the surface has no area")]
    NoArea,
    #[error("32-bit positions cannot keep to that tolerance; the finest is {finest}")]
    TooFine { finest: f32 },
    /// `tolerance` and `max_edge` would fit.
    #[error("that takes about {triangles} triangles, which is too many")]
    TooManyTriangles { triangles: u64, tolerance: f32, max_edge: Option<f32> },
    #[error("the coarsest mesh has {fewest} triangles")]
    TooFewTriangles { fewest: usize },
    #[error(transparent)]
    Subdiv(#[from] planish_subdiv::Error),
    #[error("finding closest points needs {bytes} bytes")]
    IndexTooLarge { bytes: u64 },
    #[error("a Loop surface is not made of bicubic patches")]
    NotBicubic,
    /// `count` edges are so, and `ends` are those of the first.
    #[error("its faces cannot be parted into shells at the edge from {:?} to {:?}, where they branch, are wound against each other or repeat a vertex; it has {count} such", ends[0], ends[1])]
    Tangled { count: usize, ends: [[f32; 3]; 2] },
}

impl From<planish_mesh::Error> for Error {
    fn from(error: planish_mesh::Error) -> Self {
        Self::Subdiv(error.into())
    }
}

impl From<OutOfMemory> for Error {
    fn from(failure: OutOfMemory) -> Self {
        Self::Subdiv(failure.into())
    }
}

impl From<Error> for planish_mesh::Problem {
    fn from(error: Error) -> Self {
        use planish_mesh::Code;
        match error {
            Error::Subdiv(error) => error.into(),
            Error::NoSurface | Error::NoArea => Self::new(Code::Empty, error),
            Error::BadPlace { .. } | Error::BadPoint { .. } => Self::new(Code::BadRow, error),
            Error::NotBicubic => Self::new(Code::BadFormat, error),
            Error::Tangled { .. } => Self::new(Code::NonManifold, error),
            Error::TooFine { .. } => Self::new(Code::TooFine, error),
            Error::TooFewTriangles { .. } => Self::new(Code::TooFew, error),
            Error::TooManyTriangles { .. } | Error::IndexTooLarge { .. } => Self::new(Code::TooLarge, error),
        }
    }
}

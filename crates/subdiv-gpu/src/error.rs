use planish_mesh::Code;

/// Why a cage cannot be subdivided on the GPU.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what it is")]
pub enum Error {
    #[error("the GPU backend does not do {0}")]
    Unsupported(&'static str),
    #[error(transparent)]
    Subdiv(#[from] planish_subdiv::Error),
    #[error(transparent)]
    Mesh(#[from] planish_mesh::Error),
    #[error(transparent)]
    Gpu(#[from] planish_gpu::Error),
}

impl From<Error> for planish_mesh::Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::Subdiv(error) => error.into(),
            Error::Unsupported(_) | Error::Mesh(_) | Error::Gpu(_) => {
                Self::new(Code::Gpu, format!("{error}; use --backend cpu"))
            }
        }
    }
}

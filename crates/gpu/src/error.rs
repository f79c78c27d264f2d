use planish_mesh::Code;

/// Why the GPU cannot do something.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error(
        "no graphics adapter was found; install a Vulkan, Metal or Direct3D 12 driver (on Debian, \
         `mesa-vulkan-drivers` and `libvulkan1` also work with no GPU)"
    )]
    NoAdapter,
    #[error("the graphics device has too little memory for this")]
    OutOfMemory,
    #[error("{what} is {found}, and the graphics device allows {limit}")]
    PastLimit { what: &'static str, found: u64, limit: u64 },
    #[error("the graphics device failed: {0}")]
    Device(String),
}

impl From<Error> for planish_mesh::Problem {
    fn from(error: Error) -> Self {
        Self::new(Code::Gpu, error)
    }
}

//! Who touches whom, and how the refined points are numbered. Nothing here knows of weights or values.

pub(crate) mod neighborhood;
pub(crate) mod net;
pub(crate) mod numbering;

//! The formulas of the schemes, and which of them holds where: at creases, corners, boundaries and UV seams.

pub(crate) mod classify;
pub(crate) mod crease;
pub(crate) mod limit;
pub(crate) mod mask;
pub(crate) mod point;
pub(crate) mod ruled_net;
pub(crate) mod seam;
pub(crate) mod sharpen;
pub(crate) mod sharpness;

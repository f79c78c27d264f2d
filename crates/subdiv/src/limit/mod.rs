//! Applies the limit rules to a refined level.

pub(crate) mod normals;
pub(crate) mod project;
mod rows;

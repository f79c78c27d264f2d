//! Runs a plan on values: the borders of the grids through all levels, then each inside, and the faces.

pub(crate) mod bands;
mod block;
mod general;
pub(crate) mod indices;
mod quad_block;
pub(crate) mod refiner;
mod rows;
mod skeleton;
pub(crate) mod stencils;
#[cfg(test)]
mod tests;
mod triangle_block;

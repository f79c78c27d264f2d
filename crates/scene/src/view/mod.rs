//! What is drawn of a document. All of it is derived, and kept in the cache under what it was made from.

mod appearance;
pub(crate) mod builder;
pub(crate) mod coarse;
pub(crate) mod contour;
mod curvature;
pub(crate) mod detail;
pub(crate) mod drawable;
pub(crate) mod layout;
mod line_layers;
pub(crate) mod measure;
mod moving;
pub(crate) mod overlay;
pub(crate) mod pointing;
pub(crate) mod room;
pub(crate) mod shown;
mod surface_layers;
mod thinning;
pub(crate) mod tints;
pub(crate) mod viewpoint;
pub(crate) mod wanted;

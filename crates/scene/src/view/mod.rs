//! What is drawn of a document. All of it is derived, and kept in the cache under what it was made from.

mod appearance;
pub(crate) mod builder;
mod curvature;
pub(crate) mod detail;
pub(crate) mod drawable;
pub(crate) mod layout;
mod overlay;
mod room;
pub(crate) mod shown;

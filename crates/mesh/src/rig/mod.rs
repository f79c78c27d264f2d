//! Rigs: what moves an asset's nodes, and bends its meshes.
//!
//! A [`Track`] moves one node during a [`Clip`]. A mesh is bent first by its *morph targets*, which are offsets that its
//! node gives weights to, and then by its [`Skin`], whose joints are nodes too. Offsets and joint weights are attributes,
//! so they are welded, selected and subdivided as any others are.
//!
//! A mesh always has the positions that it shows. Where those are not the ones that its rig starts from, its *bind pose*,
//! it has that as one more attribute.

mod bend;
mod pose;
mod track;

pub use bend::Skin;
pub(crate) use bend::move_alike;
pub use pose::Pose;
pub(crate) use track::Reframing;
pub use track::{Clip, Interpolation, Parts, Property, Track};

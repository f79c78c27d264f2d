//! The way back from a dense mesh to a subdivision cage.
//!
//! ```
//! use planish_subdiv::subdivide;
//!
//! # let cage = planish_obj::parse(planish_assets::JUG.as_bytes(), None)?.mesh;
//! let dense = subdivide(&cage, 2)?;
//!
//! // Where the mesh is a subdivision, its cage comes back exactly.
//! let found = planish_fit::unsubdivide(&dense)?;
//! assert_eq!(found[0].levels, 2);
//! assert_eq!(found.iter().map(|piece| piece.cage.topology().face_count()).sum::<usize>(), cage.topology().face_count());
//!
//! // Any mesh can have a Loop cage fitted to it.
//! let fitted = planish_fit::fit(&dense, planish_fit::Goal::Faces(400), &|_| ())?;
//! assert!(fitted.cage.topology().face_count() <= 400);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Invariants
//!
//! - Distances are measured: each cage is subdivided by `planish-subdiv` or `planish-surface`, and compared with the mesh.
//! - Results have the same bits for any number of threads.

mod distances;
mod error;
mod scan;
mod undo;
mod wedges;

use planish_mesh::Mesh;

pub use distances::Distances;
pub use error::Error;
pub use scan::{Goal, MOST_FACES, fit, fitting_bytes};
pub use undo::{Pieces, likely_cage, unsubdivide, unsubdividing_bytes};
pub use wedges::Wedges;

/// A cage, and how well it gives a mesh back.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Found {
    /// With its rules, creases, attributes and labels.
    pub cage: Mesh,
    /// How it was come by.
    pub origin: Origin,
    /// How many times it must be subdivided to give the mesh. It is 0 unless that has a level's topology.
    pub levels: u32,
    /// Whether that level must then be moved onto the limit surface.
    pub is_on_limit: bool,
    /// Between the mesh's vertices and that level's; or for a fitted cage, between the mesh and its surface, both ways.
    pub distances: Distances,
    /// The attributes that the cage does not give back, each with its greatest error. Labels count as `labels`.
    pub changed: Vec<(String, f32)>,
}

/// How a cage was come by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The mesh is its subdivision, to a hundred-thousandth of the diagonal or to the mesh's own rounding.
    Exact,
    /// The mesh has the faces of a subdivision, but its vertices have been moved. This cage comes nearest.
    Sculpted,
    /// The mesh is no subdivision, and this is the mesh itself.
    Unchanged,
    /// It was fitted.
    Fitted,
}

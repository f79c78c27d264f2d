//! Catmull-Clark, Loop and bilinear subdivision that gives OpenSubdiv's results, on any polygon mesh.
//!
//! ```
//! use planish_mesh::{Mesh, Topology};
//! use planish_subdiv::{Plan, subdivide};
//!
//! let corners = vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
//! let cage = Mesh::new(corners, Topology::from_faces(4, [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]])?)?;
//!
//! // The common case is one call.
//! let smooth = subdivide(&cage, 3)?;
//! assert_eq!(smooth.topology().face_count(), 192);
//!
//! // For a cage that moves, plan once and evaluate each frame.
//! let plan = Plan::new(cage.topology(), &cage.rules(), 3)?;
//! let mut evaluator = plan.evaluator();
//! let mut positions = vec![[0.0; 3]; plan.vertex_count()];
//! evaluator.evaluate(cage.positions(), &mut positions)?;
//! assert_eq!(positions, smooth.positions());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Invariants
//!
//! - The cage's vertices keep their numbers. A face's children are contiguous and keep its winding.
//! - Results have the same bits for any number of threads and any vector width: every pass gathers.
//! - Sizes are checked before anything is allocated, and a failed allocation of the result is an [`Error`].
//!
//! # How it works
//!
//! A quad refined `d` times is a square grid, and everything irregular (valence, creases, boundaries, seams)
//! stays on its border. So the borders go through all levels first, and then each grid's inside is a uniform
//! B-spline, filled in alone and in cache. No level in between stores any topology. A cage with other polygons
//! takes one general step first, which makes it all quads. Loop does the same on triangular grids.

mod error;
mod evaluator;
mod grid;
mod limit;
mod matrix;
mod plan;
mod rules;
mod subdivide;
mod topology;

pub use error::{Error, check_finite};
pub use evaluator::Evaluator;
pub use matrix::SparseMatrix;
pub use plan::Plan;
pub use plan::size::Size;
pub use rules::sharpen::{Sharpen, Sharpened};
pub use subdivide::{Engine, subdivide, subdivide_by, subdivide_to_limit};

/// The highest level.
pub const MAX_LEVEL: u32 = 15;
pub use plan::channel::Channel;
pub use plan::endless::Endless;
pub use rules::crease::{Creases, decayed};
pub use rules::limit::{crease_limit, fan_normal, smooth_limit};
pub use rules::mask::Mask;
pub use rules::point::{Blend, cubic, edge_point, loop_weight, midpoint, move_vertex, smooth_vertex};
pub use rules::ruled_net::RuledNet;
pub use topology::numbering::{Numbering, Shape};

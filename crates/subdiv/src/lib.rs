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
//!
//! # Inside
//!
//! A `Plan` holds all that follows from topology; an `Evaluator` runs it on values, in scratch memory that it keeps.
//!
//! | module | has |
//! |---|---|
//! | `topology` | Who touches whom, and how refined points are numbered |
//! | `rules` | Each formula once, and which holds where: creases, corners, boundaries, seams, the limit |
//! | `plan` | Those two put together for a level, or for all levels as `Endless` |
//! | `grid` | Runs a plan on values |
//! | `limit` | Moves a level onto the surface, and gives its normals |
//! | `matrix.rs` | Finds a plan's weights by running it on a few dozen sets of ones |
//!
//! 1. `rules/classify.rs` turns tags and odd topology into sharpness and holes, once, on the cage.
//! 2. If any face is not a quad, `grid/general.rs` takes one step. It is the plain form of the rules, and tests hold the rest to it.
//! 3. Each quad is now a grid whose irregularities all lie on its border. `grid/skeleton.rs` takes the vertices and the runs of
//!    points along the edges through every level.
//! 4. `grid/block.rs` fills each grid's inside, which is a uniform B-spline, in bands that fit the cache.
//! 5. `grid/indices.rs` writes the faces by formula.
//!
//! At levels 1 and 2 there is hardly a grid, so a plan that is run again uses the tables of `grid/stencils.rs`.
//!
//! UVs, and any values with seams, take the same path, on a copy of the cage that `rules/seam.rs` cuts along the seams.
//! Every pass gathers and none fuses a multiply with an add, which is why the bits never vary.
//!
//! Page faults cost more than the arithmetic, so each output is allocated once and faulted in on all threads. On Linux,
//! `planish-parallel` asks for huge pages and times them, because on some virtual machines they are the slower kind.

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

//! Takes the facets out of a *finished model*: triangles whose vertices already lie on the shape that its maker meant.
//!
//! Subdivision takes vertices for control points, so it shrinks such a model, rounds its hard edges, and ripples along
//! its diagonals. Here the vertices stay, and the edges and triangles between them are bent.
//!
//! ```
//! use planish_unfacet::Shape;
//!
//! // A cube has no facets to lose.
//! let cube = Shape::new(&planish_cages::cube())?.at_level(3)?;
//! assert_eq!(cube.topology().face_count(), 12);
//! # Ok::<(), planish_mesh::Error>(())
//! ```
//!
//! | step | file | finds |
//! |---|---|---|
//! | 1 | `facets.rs` | The runs of triangles that lie in one plane. Their diagonals say nothing of the shape. |
//! | 2 | `edges.rs` | Which edges between those are hard, and where a flat face runs into a fillet |
//! | 3 | `normals.rs` | The shape's normal at each corner |
//! | 4 | `curves.rs` | A cubic for each edge, and so a cubic patch for each triangle (Vlachos and others 2001) |
//! | 5 | `split.rs`, `flat.rs` | Triangles on those patches, and new ones for a flat face whose border has moved |
//!
//! # Invariants
//!
//! - The model's vertices stay where they are, and keep their numbers.
//! - A flat face stays in its plane, and a straight edge gains no points unless it is too long.
//! - The faces at an edge share its points, so a closed model stays closed.
//! - Attributes are interpolated over each of the model's triangles, so paint stays in place.

mod assemble;
mod borders;
mod curves;
mod edges;
mod facets;
mod flat;
mod net;
mod normals;
mod shape;
mod split;

pub use borders::{Border, straight_sides, with_straight_sides};
pub use shape::{BYTES_PER_TRIANGLE, Shape, Target};

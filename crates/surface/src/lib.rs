//! The exact limit surface of a subdivision cage: its point at any place, the closest point to any other,
//! meshes that keep to a tolerance, and B-splines for CAD. It takes every cage that `planish-subdiv` does.
//!
//! ```
//! use planish_mesh::{Mesh, Topology};
//! use planish_surface::{LimitSurface, Place, Target};
//!
//! let corners = vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
//! let cage = Mesh::new(corners, Topology::from_faces(4, [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]])?)?;
//! let surface = LimitSurface::new(&cage)?;
//!
//! let place = Place::new(2, 0, [0.25, 0.5]);
//! let points = surface.points(&[place])?;
//! assert!(surface.closest(&points.positions)?.distances[0] < 1e-6);
//!
//! // The point is a sum of the cage's vertices, in this pose or any other.
//! let x: f32 = surface.weights(&place)?.iter().map(|w| w.position * cage.positions()[w.vertex as usize][0]).sum();
//! assert!((x - points.positions[0][0]).abs() < 1e-6);
//!
//! let smooth = surface.tessellate(&Target::tolerance(0.001))?;
//! assert!(smooth.tolerance <= 0.001);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Invariants
//!
//! - No patch is an approximation, however near a pole or a crease. Semi-sharp creases decay as in refinement.
//! - Normals are finite and of unit length, also where the surface has none.
//! - Results have the same bits for any number of threads, and do not depend on what was asked before.
//! - Work is in proportion to what is asked, and at a pole to its valence.
//!
//! # How it works
//!
//! A regular face is one polynomial (`patch`). Any other is quartered, and each level leaves fewer irregular
//! parts (`cell`, `tree`), as in Stam 1998 and Brainerd and others 2016; but here the values themselves are
//! refined, only where a place falls. Meshes, closest points and areas all start from nearly flat tiles (`tiling`).
//!
//! # Inside
//!
//! A *domain* is a quad, one corner's quarter of any other face, or under Loop a triangle.
//!
//! | module | does |
//! |---|---|
//! | `cell` | Refines one domain alone, from the rings round its corners. The faces at a pole share one chain of stars. |
//! | `patch.rs`, `strips.rs` | The polynomial of a regular cell, and of one beside a semi-sharp crease |
//! | `tree.rs`, `field.rs` | Each domain's quadtree of patches, grown only where it is looked at. Each attribute has its own. |
//! | `lookup.rs` | Takes a batch of places down their trees together, so that their waits for memory overlap |
//! | `weights.rs` | Runs the same cells on a tape in place of numbers, and reads it backward |
//! | `tiling` | Halves a domain along `u` or `v` until a bound on its distance from flat is met |
//! | `tessellate` | Lets the faces at each edge agree on its points, cuts tiles into triangles, and halves those that lie badly |
//! | `sketch` | Tessellates for a camera, with a level's own vertices: each is its limit, moved by its second derivatives |
//! | `index`, `closest.rs` | Puts tiles in a hierarchy of slabs, walks that with sixteen points at once, and runs Newton's method in each that could hold the answer |
//! | `spline` | Packs the quads into rectangles of B-splines, and caps the poles, for CAD |

mod cell;
mod closest;
mod error;
mod facets;
mod field;
mod index;
mod interpolate;
mod ledger;
mod level_places;
mod lookup;
mod needs;
mod patch;
mod place;
mod scatter;
mod sketch;
mod spline;
mod strips;
mod surface;
mod tessellate;
mod tiling;
mod tree;
mod weights;

pub use closest::Closest;
pub use error::Error;
pub use facets::Facets;
pub use index::boxes::Boxes;
pub use level_places::level_places;
pub use needs::{likely_kept_bytes, surface_bytes, surface_part_bytes};
pub use place::Place;
pub use planish_subdiv::SparseMatrix;
pub use sketch::lines::{Course, Line};
pub use sketch::{Scope, Sketch, sketch};
pub use spline::{Curve, Edge, Face, Knots, Sheet, Shell, Splines, spline_bytes};
pub use surface::{Derivatives, LimitSurface, Points};
pub use tessellate::level::Level;
pub use tessellate::sight::{CLOSEST_LINES, Finish, Needs, Sight};
pub use tessellate::{BYTES_PER_TRIANGLE, Target, Tessellation};
pub use weights::Weight;

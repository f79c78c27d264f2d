//! Normals for polygon meshes: by face, by vertex or by corner, with four weights and four ways to split.
//!
//! ```
//! use planish_mesh::{Mesh, Topology};
//! use planish_normals::{Options, VertexBuffer, corner_normals};
//!
//! // Two quads that meet at a right angle.
//! let positions = vec![[0., 0., 0.], [1., 0., 0.], [1., 1., 0.], [0., 1., 0.], [1., 0., -1.], [1., 1., -1.]];
//! let mesh = Mesh::new(positions, Topology::from_faces(6, [[0, 1, 2, 3], [1, 4, 5, 2]])?)?;
//!
//! let normals = corner_normals(&mesh, &Options::default().smooth_angle(Some(30.0)))?;
//! assert_eq!(normals.at(mesh.topology(), 1), Some([0.0, 0.0, 1.0]));
//! assert_eq!(normals.at(mesh.topology(), 4), Some([1.0, 0.0, 0.0]));
//!
//! // For a GPU, only the two vertices on the hard edge are duplicated.
//! assert_eq!(VertexBuffer::new(&mesh.with_normals(Some(normals))?).positions.len(), 8);
//! # Ok::<(), planish_mesh::Error>(())
//! ```
//!
//! [`Smoother`] serves callers who have only slices, or a mesh that moves.
//!
//! # Invariants
//!
//! - Every generated normal has unit length. A face with no area counts for nothing, and a sum that cancels
//!   falls back to the face's normal and then to +Z.
//! - No result depends on the model's scale or on the number of threads.
//! - A normal points out of the side from which its face runs counter-clockwise.

mod batch;
mod face;
mod generate;
mod grid;
mod morph;
mod options;
mod smoother;
mod source;
mod split;
mod sums;
#[cfg(feature = "tangents")]
mod tangents;

pub use generate::{corner_normals, face_normals, vertex_normals};
pub use morph::with_morph_normals;
pub use options::{Options, Shading, Weight};
pub use smoother::Smoother;
pub use source::Source;
#[cfg(feature = "tangents")]
pub use tangents::tangents;

pub use planish_mesh::VertexBuffer;

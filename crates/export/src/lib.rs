//! Writes meshes for printers and engines: binary STL, binary PLY and GLB, and with the features `usd` and `3mf`, those formats.
//!
//! ```
//! use planish_mesh::{Mesh, Topology};
//!
//! let corners = vec![[0., 0., 0.], [1., 0., 0.], [1., 1., 0.], [0., 1., 0.]];
//! let mesh = Mesh::new(corners, Topology::from_faces(4, [[0, 1, 2, 3]])?)?;
//! let mut stl = Vec::new();
//! let losses = planish_export::write_stl(&mesh, &mut stl)?;
//! assert_eq!(stl.len(), 84 + 2 * 50);
//! assert!(losses.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Invariants
//!
//! - Each writer checks its format's limits before it writes a byte, and returns what it could not carry.
//! - STL and PLY stream: they need no memory that grows with the mesh, but for PLY's normals and seams.

mod blocks;
mod error;
mod glb;
mod influences;
mod loss;
mod maps;
mod paint;
mod ply;
mod stl;
mod texture;
#[cfg(feature = "3mf")]
mod three_mf;
#[cfg(feature = "usd")]
mod usd;

pub use error::Error;
pub use glb::{MAX_GLB_BYTES, Packing, glb_bytes, glb_label_bytes, write_glb};
pub use loss::{Loss, losses_as_solids};
pub use maps::{ImageKey, Map, Recipe, RecipeKey};
pub use paint::color_texture;
pub use ply::{ply_bytes, write_ply, write_ply_in};
pub use stl::{check_stl_precision, stl_bytes, write_stl};
pub use texture::{Image, Needs, ending_of, placed};
#[cfg(feature = "3mf")]
pub use three_mf::{three_mf_image_bytes, write_3mf};
#[cfg(feature = "usd")]
pub use usd::{UsdForm, usd_bytes, usd_label_bytes, write_usd};

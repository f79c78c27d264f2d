//! Reads Wavefront OBJ and MTL files as exporters really write them, on all cores, and writes them back.
//!
//! ```
//! let text = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\nt crease 2/1/0 0 1 2.5\n";
//! let obj = planish_obj::parse(text.as_bytes(), None)?;
//! assert_eq!(obj.mesh.topology().face(0), [0, 1, 2, 3]);
//! assert_eq!(obj.mesh.topology().creases()[0].sharpness, 2.5);
//!
//! let mut saved = Vec::new();
//! planish_obj::write(&obj.mesh, &mut saved)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Invariants
//!
//! - One file is one mesh. Vertices and faces keep their order, and polygons stay polygons.
//! - Line ends, byte order marks, spacing and the letter case of keywords and paths change nothing.
//! - A problem is an error only if the faces cannot be known. Each [`Problem`](planish_mesh::Problem) names its file, line and cause.
//! - Only regular files are opened as MTL files or offered as textures.

mod assemble;
mod file;
mod library;
mod mtl;
#[cfg(feature = "obj-rs")]
pub mod obj_rs;
mod piece;
mod plain;
mod print;
mod problem;
mod read;

mod statement;
mod tag;
mod text;
mod write;

pub use mtl::write_mtl;
pub use read::{Allowance, MAX_FILE_BYTES, Obj, Unplaced, parse, parse_unplaced, read, read_unplaced};
pub use tag::write_scheme;
pub use write::{write, write_with_libraries};

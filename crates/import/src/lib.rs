//! Reads cages from USD, FBX, glTF, STL, PLY and 3MF, each under a feature of its name.
//!
//! ```
//! let stage = r#"#usda 1.0
//! def Mesh "sail" {
//!     point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
//!     int[] faceVertexCounts = [3]
//!     int[] faceVertexIndices = [0, 1, 2]
//!     int[] cornerIndices = [2]
//!     float[] cornerSharpnesses = [1.5]
//! }"#;
//! let imported = planish_import::parse(stage.as_bytes(), "sail.usda".as_ref(), &Default::default())?;
//! let sail = &imported.asset.prototypes[0];
//! assert_eq!(sail.instances[0].path(), "/sail");
//! assert_eq!(sail.mesh.topology().sharp_vertices()[0].sharpness, 1.5);
//! # Ok::<(), planish_mesh::Problem>(())
//! ```
//!
//! # Invariants
//!
//! - Nothing is turned or scaled: the asset states the file's axis and unit. Only left-handed axes are mirrored.
//! - A rig is read whole, and its meshes are in the pose that viewers show at rest.
//! - A mesh that is placed many times is read once.
//! - Faces that a format keeps apart only for its own sake are joined, and their seams stay in the UVs and normals.
//! - Each kind of thing that is skipped gets one warning. A damaged file is an error, and never a panic.
//! - Whatever a file refers to is opened only if it is a regular file, and counts against the memory limit.
//!
//! # Inside
//!
//! Each reader fills `Polygons` with the file's own arrays, which are checked in one place. Readers run on a thread of their own,
//! where a parser's panic is the file's fault and one of ours is `internal`. `openusd` allocates whatever a binary layer's counts
//! say, and a failed allocation cannot be caught, so `usd/counts.rs` checks them first. `usd/syntax.rs` refuses the names and
//! paths on which it would loop for ever.
//!
//! STL and PLY have readers of our own: `stl_io` and `ply-rs-bw` refuse ordinary files, such as a binary STL that begins with
//! `solid`, a file of several solids, or keywords in upper case.

#![cfg_attr(
    not(all(feature = "usd", feature = "fbx", feature = "gltf", feature = "stl", feature = "ply")),
    allow(unused)
)]

mod context;
#[cfg(feature = "fbx")]
mod fbx;
mod format;
#[cfg(feature = "gltf")]
mod gltf;
mod panics;
#[cfg(feature = "ply")]
mod ply;
mod polygons;
mod read;
mod rig;
#[cfg(feature = "stl")]
mod stl;
#[cfg(any(feature = "stl", feature = "ply"))]
mod text;
#[cfg(feature = "3mf")]
mod three_mf;
#[cfg(feature = "usd")]
mod usd;

pub use format::Format;
pub use read::{Imported, Options, parse, read};

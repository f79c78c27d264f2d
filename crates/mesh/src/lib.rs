//! Polygon meshes as flat arrays: the one mesh type that every Planish crate reads and makes.
//!
//! ```
//! use planish_mesh::{Crease, Mesh, Topology};
//!
//! let square = vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
//! let topology = Topology::from_faces(4, [[0, 1, 2, 3]])?.with_creases(vec![Crease::new(0, 1, 2.5)])?;
//! let mesh = Mesh::new(square, topology)?;
//! assert_eq!(mesh.triangles().len(), 2);
//! assert_eq!(mesh.topology().edges().count(), 4);
//! # Ok::<(), planish_mesh::Error>(())
//! ```
//!
//! An [`Asset`] is several meshes, each at one or more [`Node`]s of a tree. It may have a rig, and be
//! [put in a pose](Asset::posed). The crate also has the words that the other crates share:
//! [`Problem`], [`Choice`] and [`Axis`].
//!
//! # Invariants
//!
//! - A [`Mesh`] never changes, and a clone shares its arrays.
//! - Construction validates every index, so nothing later has to.
//! - A face has three or more corners, and its front is the counter-clockwise side.
//! - Non-manifold edges, flipped faces, repeated and unused vertices are legal.
//! - Positions are never split at a seam: attributes have indices of their own.

mod adjacency;
mod asset;
mod attribute;
mod axis;
mod choice;
mod code;
mod color;
mod counts;
mod details;
pub mod disk;
mod edges;
mod error;
mod excerpt;
mod faces;
mod locate;
mod marks;
mod material;
mod measure;
mod merge;
mod mesh;
mod names;
mod node;
mod origin;
mod palette;
mod part;
mod polygon;
mod problem;
mod quads;
mod rebuild;
mod remap;
mod report;
mod rig;
mod rules;
mod seams;
mod sets;
mod shells;
mod signature;
mod space;
mod texture;
mod topology;
mod values;
mod vertex_buffer;
mod weld;

pub use adjacency::{Adjacency, EdgeKind, Rings};
pub use asset::{Asset, Prototype};
pub use attribute::{Blend, Kind, Role};
pub use axis::Axis;
pub use choice::Choice;
pub use code::Code;
pub use color::{linear_color, srgb_color};
pub use counts::Counts;
pub use details::{Beam, Camera, Details, Lens, Light};
pub use edges::Edge;
pub use error::Error;
pub use excerpt::Excerpts;
pub use faces::Faces;
pub use locate::{Locator, name_from, tile_names, tiles};
pub use marks::{EdgeMarks, KnownSides};
pub use material::{Alpha, GltfMaterial, Material};
pub use measure::{area_and_volume, is_closed, signed_hash};
pub use mesh::{Arrays, Mesh, bounds};
pub use names::{decoded, encoded};
pub use node::{Node, NodeId, Visibility, stretch};
pub use origin::{ALWAYS_NEAR, far_origin, may_have_lost_detail};
pub use palette::Palette;
pub use part::{Element, ElementKind, Labels, Part};
pub use planish_parallel::use_huge_pages;
pub use polygon::{Triangulator, vector_area};
pub use problem::{Problem, printable};
pub use quads::{is_mostly_paired, join_across, join_quads, join_quads_bytes, joining_costs};
pub use report::Report;
pub use rig::{Clip, Interpolation, Parts, Pose, Property, Skin, Track};
pub use rules::{Boundary, CreaseMethod, Rules, Scheme, TriangleRule, UvLinear};
pub use seams::Seams;
pub use sets::Sets;
pub use shells::{close_gaps, part_sheets, part_shells};
pub use signature::{Signature, binary_stl_size};
pub use space::Space;
pub use texture::{Conversion, Texture, TextureSlot, Tile, Wrap};
pub use topology::{Crease, INFINITELY_SHARP, SharpVertex, Topology};
pub use values::{Attribute, NO_INDEX, Values};
pub use vertex_buffer::{Triangles, VertexBuffer};
pub use weld::{Welded, weld, weld_bytes, weld_positions};

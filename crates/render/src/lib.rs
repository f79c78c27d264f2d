//! Draws meshes as solid, wire or hidden-line pictures, into a texture on a device that the caller may own.
//!
//! ```no_run
//! use planish_gpu::{Edges, Gpu, GpuMesh};
//! use planish_mesh::{Mesh, Topology};
//! use planish_render::{Camera, Display, Frame, Mode, Object, Renderer};
//!
//! let corners = vec![[0., 0., 0.], [1., 0., 0.], [0., 1., 0.]];
//! let mesh = Mesh::new(corners, Topology::from_triangles(3, vec![0, 1, 2])?)?;
//! let gpu = Gpu::open()?;
//! let on_gpu = GpuMesh::upload(gpu.device(), &mesh, Edges::With)?;
//!
//! let mut display = Display::default();
//! display.mode = Mode::Line;
//! let camera = Camera::default().framing(mesh.positions().iter().map(|p| p.map(f64::from)), 640.0 / 480.0);
//! let mut frame = Frame::new(camera, display);
//! frame.objects.push(Object::new(&on_gpu));
//! let image = Renderer::new(gpu.device(), gpu.queue()).image(&frame, [640, 480])?;
//! assert_eq!(image.len(), 640 * 480);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Invariants
//!
//! - It knows nothing of windows or of subdivision.
//! - Depth is drawn for all objects before the lines of any, so their order changes nothing.
//! - See-through faces are put in order at each pixel, so their own order changes nothing either.
//! - Counter-clockwise is the front. Back faces are drawn too, lit with the opposite normal.
//! - Places are `f64` until they are relative to the camera, so far-off models do not shake.
//!
//! # Inside
//!
//! Depth is reversed and 32-bit. All objects write it before any lines are drawn, and triangles are biased away, since lines
//! cannot be biased. Each edge is an antialiased ribbon, or a hardware line once edges are only a pixel or two long.
//!
//! Solids are multisampled. On a software driver, where that is dear, a filter smooths dense frames afterwards instead; a still of
//! a refined mesh is always multisampled. See-through surfaces are depth-peeled, in `renderer/peel.rs`. Occlusion and the
//! shadow come from an atlas of depth images, in `sky.rs`.
//!
//! Every pass goes through `passes.rs`, which cuts a heavy one into several submissions. Every submission goes through
//! `planish-gpu`, which holds it back while a surface is configured.

mod camera;
mod display;
mod draw_list;
mod frame;
mod legend;
mod pipeline;
mod renderer;
mod segments;
mod texture;
mod uniforms;

pub use camera::{Camera, View};
pub use display::{Display, Hidden, Lighting, Mode, Style};
pub use frame::{Frame, Look, Map, Matrices, Object, Overlay};
pub use legend::curvature_color;
pub use renderer::Renderer;
pub use segments::{Segment, Segments};
pub use texture::Texture;

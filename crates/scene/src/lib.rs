//! The whole Planish application without a window. Keys, the panel and flags all become the same [`Settings`]
//! and [`Command`]s, so all of it can be driven, and is tested, with no display.
//!
//! ```no_run
//! use planish_scene::{Command, Scene, Settings};
//!
//! let mut scene = Scene::new(planish_gpu::Gpu::open()?, Settings::default(), || ());
//! scene.apply(Command::Open(vec!["cage.obj".into()]));
//! scene.apply(Command::SetLevel(3));
//! scene.wait()?;
//! scene.save_picture("cage.png".as_ref(), [1280, 720])?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Without a GPU, [`planish`] reads, smooths and writes a file, and a [`Figure`] draws lines as SVG.
//!
//! # Invariants
//!
//! - [`Scene::apply`] never waits. Reading and refining run on a worker, and the latest request wins.
//! - A request that fails leaves what was on screen, and a save that fails leaves what was on disk.
//! - What a level needs is worked out, and checked against the memory that there is, before the work starts.
//!
//! # Inside
//!
//! | module | has |
//! |---|---|
//! | `document` | What is open, what has been chosen, and the edits with their history. Only `Command`s change it. |
//! | `view` | What is drawn of that. All of it is derived, and cached under what it was made from. |
//! | `runtime` | The worker thread, the cache, the watch on files. A panic on the worker becomes a `Problem`. |
//! | `scene` | Ties the three together |
//! | `options` | The options of a picture, which become `Settings` |
//! | `figure` | The document's lines as SVG, hidden by its triangles on the CPU. It needs no device. |
//!
//! A high level is drawn as a *sketch*, which `view/detail.rs` asks the surface for. Its edges are sides of its own triangles, each
//! with the distance to the next, by which the shader fades it. Each frame checks whether the sketch still suits the camera, and
//! if not asks the worker for another. A still always gets one made for just its camera, so it never depends on what came before.
//! Instances share one sketch, which is fine enough for each.
//! Silhouettes are traced on the CPU, in `view/contour.rs`, for pixels and vectors alike.

mod document;
mod figure;
pub mod options;
mod runtime;
mod scene;
mod view;

pub use document::command::{Command, Export};
pub use document::flaws::Flaws;
pub use document::handle::Handle;
pub use document::model::Model;
pub use document::object::{Object, ObjectId};
pub use document::settings::{Detail, Overlays, Settings};
pub use figure::Figure;
pub use runtime::on_gpu::on_backend;
pub use scene::Scene;
pub use scene::film::{Animation, Film, Subject};
pub use scene::status::Statistics;
pub use view::overlay::cage_key;

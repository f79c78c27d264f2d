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
//! Without a GPU, [`Model`] reads, refines and saves one file.
//!
//! # Invariants
//!
//! - [`Scene::apply`] never waits. Reading and refining run on a worker, and the latest request wins.
//! - A request that fails leaves what was on screen, and a save that fails leaves what was on disk.
//! - What a level needs is worked out, and checked against the memory that there is, before the work starts.

mod appearance;
mod budget;
mod build;
mod cache;
mod choice;
mod command;
mod curvature;
mod journal;
mod layout;
mod model;
mod object;
mod output;
mod overlay;
mod picture;
mod refine;
mod save;
mod scene;
mod settings;
mod status;
mod unfinished;
mod watch;
mod worker;

pub use choice::Choice;
pub use command::Command;
pub use journal::{Journal, Problem, Stage, grouped};
pub use model::Model;
pub use object::{Object, ObjectId};
pub use output::{Format, Output};
pub use save::Saved;
pub use scene::Scene;
pub use settings::{Backend, Normals, Overlays, Reading, Settings, Subdivision};
pub use status::Statistics;
pub use unfinished::remove_unfinished_files;

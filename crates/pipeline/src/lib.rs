//! From a file to a cage to a smooth mesh to a file, with budgets and warnings. The command line and the window
//! both go through it, and it needs no GPU.
//!
//! ```
//! use planish_pipeline::{Format, Journal, Model, Output, Subdivision};
//!
//! # let folder = tempfile::tempdir()?;
//! # let (input, out) = (folder.path().join("cube.obj"), folder.path().join("cube.stl"));
//! # std::fs::write(&input, planish_assets::CUBE)?;
//! let model = Model::read(&input, &Default::default())?;
//! let (output, mut subdivision) = (Output::new(&out, Format::Stl), Subdivision::default());
//! subdivision.level = 2;
//!
//! let mut journal = Journal::default();
//! let mesh = model.mesh_for(&output, &subdivision, &Default::default(), &mut journal)?;
//! model.save(&mesh, &output, &mut journal, |_| ())?.commit()?;
//! assert_eq!(out.metadata()?.len(), 84 + 50 * 2 * 96);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Invariants
//!
//! - What a job needs is worked out, and checked against the memory that there is, before the work starts.
//! - A file appears whole or not at all, and never in an input's place unless that is forced.
//! - It prints nothing. Warnings, notes and times go in a [`Journal`].

mod access;
mod advice;
mod budget;
mod companions;
mod cost;
mod creasing;
mod inputs;
mod journal;
mod make;
mod model;
mod output;
mod prepare;
mod printing;
mod reference;
mod refine;
mod sample;
mod save;
mod select;
mod settings;
mod sides;
mod stamp;
mod table;
mod tessellate;
mod unfinished;

pub use access::{Outside, Role};
pub use inputs::{ENDINGS, files_in};
pub use journal::{Journal, Stage, grouped};
pub use model::Model;
pub use output::{Accuracy, Format, Output};
pub use planish_mesh::Problem;
pub use sample::{Places, SampleFormat, Sampling};
pub use save::Saved;
pub use settings::{Backend, Normals, Reading, Subdivision};
pub use unfinished::remove_unfinished_files;

/// What `planish-scene` builds on. It is not part of the stable API.
#[doc(hidden)]
pub mod internal {
    pub use crate::budget::Budget;
    pub use crate::cost::{Load, Purpose};
    pub use crate::creasing::{Creasing, Site, site};
    pub use crate::inputs::quieten_parsers;
    pub use crate::reference::Reference;
    pub use crate::refine::on_cpu;
    pub use crate::sides::with_one_sided_twins;
    pub use crate::stamp::{Stamp, stamp};
    pub use crate::tessellate::plain_problem;
    pub use crate::unfinished::{Unfinished, is_same_file, refuse_inputs, write_failure};
}

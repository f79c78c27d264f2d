//! Planish's front door: reads a model in any format, smooths it, and writes it. The command line, the window and
//! Python all go through it, and it needs no GPU.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! # std::fs::write("jug.obj", planish_assets::JUG)?;
//! use planish::{Fineness, Reading};
//!
//! let model = planish::read("jug.obj", &Reading::default())?;
//! planish::write(&model, "jug.glb", &Fineness::Triangles(5000).into())?;
//! # let triangles = planish::read("jug.glb", &Reading::default())?.mesh()?.topology().face_count();
//! # assert!((4500..=5000).contains(&triangles));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | step | by | what it does |
//! |---|---|---|
//! | read | [`read()`] | Gives a [`Model`]: picks its objects, welds them, joins quads, poses it |
//! | prepare | [`prepare()`] | Gives each cage its rules, its creases and its place |
//! | smooth | [`smooth()`] | Takes the cages to a level, a tolerance or a budget |
//! | finish | [`make`] | All those, and then normals, scale and axes for some format |
//! | write | [`write()`] | All those, and then the file, with what goes beside it |
//!
//! [`sample()`] writes points of the exact surface in place of a mesh, and [`cage()`] goes back from a mesh to its cage.
//!
//! # Invariants
//!
//! - What a job needs is worked out, and checked against the memory that there is, before the work starts.
//! - A file appears whole or not at all, and never in an input's place unless that is forced.
//! - It prints nothing. Warnings, notes and times go in a [`Journal`].

mod access;
mod advice;
mod borders;
mod budget;
mod cage;
mod companions;
mod creasing;
mod decimate;
mod finish;
#[cfg(not(target_family = "wasm"))]
mod free_memory;
mod inputs;
mod journal;
mod level;
mod lighting;
mod model;
mod one_cage;
pub mod options;
mod output;
mod plan;
mod pose;
mod prepare;
mod printing;
mod read;
mod reference;
mod sample;
mod samples;
mod save;
mod select;
mod sides;
mod skinning;
mod smooth;
mod solids;
mod stamp;
mod table;
mod tessellate;
mod unfacet;
mod unfinished;
mod unjoined;
mod write;

pub use access::{Outside, Role};
pub use advice::{closing_distance, only_a_rig, split_vertices};
pub use borders::hold_borders;
pub use budget::Budget;
pub use cage::{Cages, cage, likely_cage};
pub use creasing::{Creasing, Site, site};
pub use finish::with_normals;
pub use inputs::{ENDINGS, files_in};
pub use journal::{Journal, Stage, grouped};
pub use level::{Load, Refine, check_level, on_cpu};
pub use model::Model;
pub use one_cage::{one_cage, one_surface_bytes};
pub use options::{
    Backend, Budgets, Caging, Fineness, Format, Normals, Options, Reading, Refining, Rules, Subdivision,
    Tolerance, TreatAs, Treatment, Writing,
};

pub use plan::{own_cage, plan};
pub use planish_mesh::Pose;
pub use planish_mesh::{Code, Problem};
pub use planish_unfacet::straight_sides;
pub use pose::{pose, pose_as_read, pose_named, posed};
pub use prepare::{advise, prepare};
pub use read::{from_buffers, mend, read};
pub use reference::Reference;
pub use sample::{Places, SampleFormat, Sampling, sample};
pub use sides::with_one_sided_twins;
pub use skinning::with_influences;
pub use smooth::{smooth, smooth_by};
pub use stamp::{Stamp, stamp};
pub use unfacet::unfaceting_bytes;
#[cfg(not(target_family = "wasm"))]
pub use unfinished::remove_unfinished_files;
pub use unfinished::{Saved, Unfinished, is_same_file, refuse_inputs, write_failure};
pub use write::{Made, make, write, write_by};

//! Writes the exact surface of a Catmull-Clark cage as STEP: AP214 solids of B-spline faces.
//!
//! ```
//! use planish_step::Part;
//! use planish_surface::LimitSurface;
//!
//! # let cage = planish_cages::cube();
//! let splines = LimitSurface::new(&cage)?.splines(0.0001)?;
//! let mut file = Vec::new();
//! planish_step::write(&[Part::new("pebble", splines)], 0.001, &mut file)?;
//! assert_eq!(String::from_utf8(file)?.matches("ADVANCED_FACE").count(), 6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Invariants
//!
//! - Faces share their edges and vertices. A closed shell is a solid with its faces outward, or a cavity in one.
//! - Names stay text, whatever is in them.
//! - The same parts give the same bytes: the file has no date.

mod assembly;
mod entities;
mod shape;
mod solids;

use glam::DAffine3;
use planish_surface::Splines;

pub use assembly::write;

/// A shape, and the places where it stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// What CAD programs call it.
    pub name: String,
    /// Its shape.
    pub splines: Splines,
    /// For each face of its cage, a colour in sRGB from 0 to 1. It may be empty.
    pub colors: Vec<Option<[f32; 3]>>,
    /// The name and the matrix of each place. STEP can only move and turn, so a place that does more gets a copy.
    pub places: Vec<(String, DAffine3)>,
}

impl Part {
    /// One with no colour, which stands once, as it is.
    pub fn new(name: &str, splines: Splines) -> Self {
        Self {
            name: name.to_owned(),
            splines,
            colors: Vec::new(),
            places: vec![(name.to_owned(), DAffine3::IDENTITY)],
        }
    }
}

//! All that can be chosen of a job, as plain data. Every front end fills in these same structs.
//!
//! Each field is a flag of the command line and a keyword in Python and JavaScript. Its name is the flag's, and its comment is the
//! flag's help. With the feature `clap`, each group is a `clap::Args`. Other front ends fill it in through serde.

mod caging;
mod fineness;
mod keywords;
mod normals;
mod reading;
mod rules;
pub mod values;
mod writing;

use std::path::{Path, PathBuf};

use planish_mesh::Problem;

pub use self::caging::Caging;
pub use self::fineness::{Backend, Budgets, Fineness, Refining, Subdivision, Tolerance};
pub use self::keywords::{Keyword, Keywords};
pub use self::normals::Normals;
pub use self::reading::Reading;
pub use self::rules::{Rules, TreatAs, Treatment};
use self::values::{check_positive, misuse};
pub use self::writing::{Format, Writing};

/// How a model is smoothed and written. The default only converts it.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct Options {
    /// How fine the mesh is.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub fineness: Fineness,
    /// With --tolerance or --triangles: no edge is longer than this
    #[cfg_attr(feature = "clap", arg(long, value_name = "L"))]
    pub max_edge: Option<f64>,
    /// What becomes of it in the file.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub writing: Writing,
    /// How a level is made.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub refining: Refining,
    /// What decides the surface.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub rules: Rules,
    /// Its normals.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub normals: Normals,
    /// [`smooth`](crate::smooth()) makes no normals, for a caller that may never want them. A mesh to a tolerance or on the
    /// limit surface still has its exact ones.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub keeps_normals: bool,
}

impl From<Fineness> for Options {
    fn from(fineness: Fineness) -> Self {
        Self { fineness, ..Self::default() }
    }
}

impl Options {
    /// Fails if a value is out of its range, or does not go with another. Every job asks this first.
    pub fn check(&self) -> Result<(), Problem> {
        self.fineness.check()?;
        self.writing.check()?;
        self.normals.check()?;
        check_positive("max-edge", self.max_edge)?;
        match self.subdivision() {
            Some(_) if self.max_edge.is_some() => {
                Err(misuse("--max-edge cannot be used with a level: it needs --tolerance or --triangles"))
            }
            Some(subdivision) => subdivision.check(),
            None if self.refining.backend == Some(Backend::Gpu) => Err(misuse(
                "--backend gpu needs --level: meshes to a tolerance or a budget are made on the CPU",
            )),
            // Such a mesh is on the limit surface already, so `--limit` is no mistake.
            None => self.rules.check(),
        }
    }

    /// The files that writing to a path makes, each with its own options: just that, or one for each of several budgets.
    pub fn outputs(&self, path: &Path) -> Result<Vec<(PathBuf, Self)>, Problem> {
        let Fineness::Budgets(budgets) = self.fineness else {
            return Ok(vec![(path.to_owned(), self.clone())]);
        };
        if path == Path::new("-") {
            return Err(misuse("several budgets make several files, which cannot go to standard output"));
        }
        let output = |(number, budget): (usize, usize)| {
            let mut name = path.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-lod{number}"));
            let path = path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default());
            (path, Self { fineness: Fineness::Triangles(budget), ..self.clone() })
        };
        Ok(budgets.iter().enumerate().map(output).collect())
    }

    /// How the cages are refined, unless the mesh is made to a tolerance or a budget.
    pub fn subdivision(&self) -> Option<Subdivision> {
        let Fineness::Level(level) = self.fineness else { return None };
        Some(Subdivision::new(level, self.refining, self.rules))
    }
}

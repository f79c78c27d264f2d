use planish_mesh::Problem;
use serde::Deserialize;

use super::fineness::{Fineness, Tolerance, some_tolerance};
use super::values::{check_positive, misuse};

/// Which cage is looked for. By default it is the coarsest that the mesh is a subdivision of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct Caging {
    /// Fit a Loop cage of at most this many faces, to any mesh
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", value_parser = super::values::count))]
    pub faces: Option<usize>,
    /// Fit the smallest Loop cage that is found within this distance, or this share of the diagonal such as 0.1%
    #[cfg_attr(feature = "clap", arg(long, value_name = "T"))]
    #[serde(deserialize_with = "some_tolerance")]
    pub tolerance: Option<Tolerance>,
}

impl Caging {
    /// Fails if a value is out of its range, or does not go with another.
    pub fn check(&self) -> Result<(), Problem> {
        if self.faces.is_some() && self.tolerance.is_some() {
            return Err(misuse("--faces cannot be used with --tolerance"));
        }
        check_positive("faces", self.faces.map(|faces| faces as f64))?;
        self.tolerance.map_or(Ok(()), |tolerance| Fineness::Tolerance(tolerance).check())
    }
}

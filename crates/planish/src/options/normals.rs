use planish_mesh::Problem;
use planish_normals::{Shading, Source, Weight};
use serde::Deserialize;

use super::values::{self, check_range};

/// Where normals come from, and how they are generated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Normals"))]
#[serde(default)]
#[non_exhaustive]
pub struct Normals {
    /// Where normals come from; 0 to 4 name the last five
    #[cfg_attr(feature = "clap", arg(long = "normals", value_parser = values::choices::<Source>()))]
    #[cfg_attr(feature = "clap", arg(default_value = <&str>::from(Source::default())))]
    #[serde(rename = "normals", deserialize_with = "values::choice")]
    pub source: Source,
    /// Flat gives each polygon one normal
    #[cfg_attr(feature = "clap", arg(long, value_parser = values::choices::<Shading>()))]
    #[cfg_attr(feature = "clap", arg(default_value = <&str>::from(Shading::default())))]
    #[serde(deserialize_with = "values::choice")]
    pub shading: Shading,
    /// How much each face counts at a vertex [default: angle, or on a fine level a quicker formula close to that]
    #[cfg_attr(feature = "clap", arg(long, value_parser = values::choices::<Weight>()))]
    #[serde(deserialize_with = "values::some_choice")]
    pub weight: Option<Weight>,
    /// Split a vertex whose face normals have a standard deviation above this
    #[cfg_attr(feature = "clap", arg(long, value_name = "T"))]
    pub split_deviation: Option<f32>,
    /// Make edges hard that bend more than this
    #[cfg_attr(feature = "clap", arg(long, value_name = "DEG"))]
    pub smooth_angle: Option<f32>,
    /// Make edges between smoothing groups hard
    #[cfg_attr(feature = "clap", arg(long))]
    pub smoothing_groups: bool,
}

impl Normals {
    /// Fails if a value is out of its range.
    pub fn check(&self) -> Result<(), Problem> {
        check_range("split-deviation", self.split_deviation, 0.0..=f32::MAX)?;
        check_range("smooth-angle", self.smooth_angle, 0.0..=180.0)
    }

    /// How those that are generated are.
    pub fn generating(&self) -> planish_normals::Options {
        planish_normals::Options::default()
            .shading(self.shading)
            .weight(self.weight.unwrap_or_default())
            .exact(self.weight.is_some())
            .split_deviation(self.split_deviation)
            .smooth_angle(self.smooth_angle)
            .smoothing_groups(self.smoothing_groups)
    }

    /// Whether hard edges are asked for.
    pub fn splits(&self) -> bool {
        self.split_deviation.is_some() || self.smooth_angle.is_some() || self.smoothing_groups
    }

    /// Whether each face gets a normal of its own.
    pub fn is_flat(&self) -> bool {
        self.shading == Shading::Flat && self.source != Source::None
    }

    /// Whether any smooth normals that a mesh has already will do.
    pub(crate) fn is_content_with_any(&self) -> bool {
        self.source == Source::Auto && self.shading == Shading::Smooth && !self.splits()
    }
}

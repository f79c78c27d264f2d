use planish_mesh::{Boundary, CreaseMethod, INFINITELY_SHARP, Problem, Prototype, Scheme, UvLinear};
use planish_subdiv::Sharpen;
use serde::Deserialize;

use super::values::{self, check_range, misuse};
use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

/// What a mesh is taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum TreatAs {
    /// A surface if it is only triangles and its file states no scheme or crease, and otherwise a cage.
    Auto,
    /// Its vertices are control points. Triangles are joined into quads where most of them pair up.
    Cage,
    /// Its vertices lie on the shape. It keeps its size, its flat faces and its hard edges, and only its facets go.
    Surface,
}

/// What is done to smooth a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// Nothing, however fine a mesh is asked for.
    Leave,
    /// It is a cage.
    Subdivide,
    /// It is a finished model.
    Unfacet,
}

/// What decides a cage's surface. A rule that is `None` is left to the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Subdivision"))]
#[serde(default)]
#[non_exhaustive]
pub struct Rules {
    /// Whether the model is a cage to subdivide, or a finished surface to take the facets out of [default: auto]
    #[cfg_attr(feature = "clap", arg(long = "as", value_name = "KIND", value_parser = values::choices::<TreatAs>()))]
    #[serde(rename = "as_", deserialize_with = "values::some_choice")]
    pub treat_as: Option<TreatAs>,
    /// The smoothing scheme [default: the file's, else catmull-clark]
    #[cfg_attr(feature = "clap", arg(long, value_parser = values::choices::<Scheme>()))]
    #[serde(deserialize_with = "values::some_choice")]
    pub scheme: Option<Scheme>,
    /// The rule at open edges [default: the file's tag, else edge-only]
    #[cfg_attr(feature = "clap", arg(long, value_parser = values::choices::<Boundary>()))]
    #[serde(deserialize_with = "values::some_choice")]
    pub boundary: Option<Boundary>,
    /// How sharpness decays [default: the file's tag, else uniform]
    #[cfg_attr(feature = "clap", arg(long, value_name = "METHOD", value_parser = values::choices::<CreaseMethod>()))]
    #[serde(deserialize_with = "values::some_choice")]
    pub crease_method: Option<CreaseMethod>,
    /// Where UVs stay linear [default: the file's tag, else boundaries]
    #[cfg_attr(feature = "clap", arg(long, value_name = "WHERE", value_parser = values::choices::<UvLinear>()))]
    #[serde(deserialize_with = "values::some_choice")]
    pub uv_linear: Option<UvLinear>,
    /// Crease the cage's edges that bend more than this
    #[cfg_attr(feature = "clap", arg(long, value_name = "DEG"))]
    pub sharpen_angle: Option<f32>,
    /// Crease the edges that part smoothing groups
    #[cfg_attr(feature = "clap", arg(long))]
    pub sharpen_groups: bool,
    /// Crease the edges where the file's normals split
    #[cfg_attr(feature = "clap", arg(long))]
    pub sharpen_normals: bool,
    /// The sharpness of those creases [default: 10, which is infinite]
    #[cfg_attr(feature = "clap", arg(long, value_name = "S"))]
    pub sharpness: Option<f32>,
    /// Move the cage so that the limit surface passes through its vertices: smooth, but no smaller
    #[cfg_attr(feature = "clap", arg(long))]
    pub interpolate: bool,
}

impl Rules {
    /// Fails if a value is out of its range, or does not go with another.
    pub fn check(&self) -> Result<(), Problem> {
        check_range("sharpen-angle", self.sharpen_angle, 0.0..=180.0)?;
        check_range("sharpness", self.sharpness, 0.0..=f32::MAX)?;
        if self.sharpness.is_some() && !self.sharpen().is_active() {
            return Err(misuse("--sharpness needs --sharpen-angle, --sharpen-groups or --sharpen-normals"));
        }
        if self.treat_as == Some(TreatAs::Surface) && self.are_for_a_cage() {
            return Err(misuse(
                "--as surface cannot be used with --scheme, --boundary, --crease-method, --uv-linear or --sharpness, which are for cages",
            ));
        }
        Ok(())
    }

    fn are_for_a_cage(&self) -> bool {
        self.scheme.is_some()
            || self.boundary.is_some()
            || self.crease_method.is_some()
            || self.uv_linear.is_some()
            || self.sharpness.is_some()
    }

    /// A file's rules, overridden by these.
    pub fn over(&self, mut rules: planish_mesh::Rules) -> planish_mesh::Rules {
        rules.scheme = self.scheme.unwrap_or(rules.scheme);
        rules.boundary = self.boundary.unwrap_or(rules.boundary);
        rules.crease_method = self.crease_method.unwrap_or(rules.crease_method);
        rules.uv_linear = self.uv_linear.unwrap_or(rules.uv_linear);
        rules
    }

    /// Which edges are creased first.
    pub fn sharpen(&self) -> Sharpen {
        Sharpen::default()
            .angle(self.sharpen_angle)
            .groups(self.sharpen_groups)
            .normals(self.sharpen_normals)
            .sharpness(self.sharpness.unwrap_or(INFINITELY_SHARP))
    }

    /// How a mesh is smoothed.
    pub fn treatment(&self, prototype: &Prototype) -> Treatment {
        let topology = prototype.mesh.topology();
        // Creases may have been added since it was read.
        let is_finished =
            prototype.is_finished && topology.creases().is_empty() && topology.sharp_vertices().is_empty();
        match self.treat_as.unwrap_or(TreatAs::Auto) {
            _ if topology.face_count() == 0 => Treatment::Leave,
            TreatAs::Surface => Treatment::Unfacet,
            TreatAs::Auto if is_finished && !self.are_for_a_cage() => Treatment::Unfacet,
            TreatAs::Auto if prototype.is_polygonal && self.scheme.is_none() => Treatment::Leave,
            TreatAs::Auto | TreatAs::Cage => Treatment::Subdivide,
        }
    }
}

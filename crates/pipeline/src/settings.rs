use planish_mesh::{Boundary, CreaseMethod, Rules, Scheme, UvLinear};
use planish_normals::{Options, Shading, Source, Weight};
use planish_subdiv::Sharpen;

/// How files are read.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// Joins the positions that are within this distance.
    pub weld: Option<f32>,
    /// In bytes. What the process can have is a limit in any case.
    pub max_memory: Option<u64>,
    /// Leaves the UVs out.
    pub without_uvs: bool,
    /// Joins pairs of triangles into quads.
    pub quads: bool,
}

/// Where subdivision runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// On the processor.
    Cpu,
    /// On the graphics device.
    Gpu,
}

planish_mesh::choices! {
    Backend { Cpu: "cpu", Gpu: "gpu" }
}

/// How cages are refined. A rule that is `None` is left to the file's tags.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Subdivision {
    /// How many times.
    pub level: u32,
    /// Moves the result onto the limit surface, above level 0.
    pub limit: bool,
    /// The scheme.
    pub scheme: Option<Scheme>,
    /// The rule at open edges.
    pub boundary: Option<Boundary>,
    /// How sharpness decays.
    pub crease_method: Option<CreaseMethod>,
    /// Where UVs stay linear.
    pub uv_linear: Option<UvLinear>,
    /// Which edges to crease first.
    pub sharpen: Sharpen,
    /// `None` is the CPU.
    pub backend: Option<Backend>,
    /// Moves the cage first, so that the limit surface passes through its vertices.
    pub interpolate: bool,
}

impl Subdivision {
    /// A file's rules, overridden by these.
    pub fn rules(&self, mut rules: Rules) -> Rules {
        rules.scheme = self.scheme.unwrap_or(rules.scheme);
        rules.boundary = self.boundary.unwrap_or(rules.boundary);
        rules.crease_method = self.crease_method.unwrap_or(rules.crease_method);
        rules.uv_linear = self.uv_linear.unwrap_or(rules.uv_linear);
        rules
    }
}

/// Where normals come from, and how they are generated. See [`planish_normals::Options`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Normals {
    /// Where they come from.
    pub source: Source,
    /// Smooth or flat.
    pub shading: Shading,
    /// How much each face counts.
    pub weight: Weight,
    /// The deviation above which a vertex splits.
    pub split_deviation: Option<f32>,
    /// The degrees above which an edge is hard.
    pub smooth_angle: Option<f32>,
    /// Whether edges between smoothing groups are hard.
    pub smoothing_groups: bool,
    /// Keeps `Auto` to the weight's own formula on a refined mesh.
    pub exact: bool,
}

impl Normals {
    pub(crate) fn options(&self) -> Options {
        Options::default()
            .shading(self.shading)
            .weight(self.weight)
            .exact(self.exact)
            .split_deviation(self.split_deviation)
            .smooth_angle(self.smooth_angle)
            .smoothing_groups(self.smoothing_groups)
    }

    #[doc(hidden)]
    pub fn splits(&self) -> bool {
        self.split_deviation.is_some() || self.smooth_angle.is_some() || self.smoothing_groups
    }
}

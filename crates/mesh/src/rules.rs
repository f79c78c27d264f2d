use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

/// How a cage asks to be subdivided. The defaults are the rules of Blender's modifier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Rules {
    /// The subdivision scheme.
    pub scheme: Scheme,
    /// What happens at open edges.
    pub boundary: Boundary,
    /// How sharpness falls from level to level.
    pub crease_method: CreaseMethod,
    /// Which UVs stay linear.
    pub uv_linear: UvLinear,
    /// How Catmull-Clark weighs triangles.
    pub triangles: TriangleRule,
}

/// A subdivision scheme.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, EnumMessage, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Scheme {
    /// Smooth quads from any polygons (Catmull and Clark 1978).
    #[default]
    CatmullClark,
    /// Smooth triangles from triangles (Loop 1987).
    Loop,
    /// Catmull-Clark's quads with no smoothing.
    Bilinear,
}

/// What happens at open edges.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, EnumMessage, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Boundary {
    /// Open edges are infinitely sharp creases.
    #[default]
    EdgeOnly,
    /// The same, and a vertex with one face stays where it is.
    EdgeAndCorner,
    /// Faces that touch an open edge are left out.
    None,
}

/// How sharpness falls from level to level.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, EnumMessage, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum CreaseMethod {
    /// By one.
    #[default]
    Uniform,
    /// By one, after blending with the other creases at each end (DeRose, Kass and Truong 1998).
    Chaikin,
}

/// Which UVs stay linear. Each mode pins what the one before it pins.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, EnumMessage, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum UvLinear {
    /// Smooth wherever the seams allow.
    None,
    /// UVs that belong to one face.
    CornersOnly,
    /// Also vertices where three or more UVs meet.
    CornersPlus1,
    /// Also the ends of seams, and concave corners.
    CornersPlus2,
    /// All seams and open edges.
    #[default]
    Boundaries,
    /// Everything.
    All,
}

/// How Catmull-Clark weighs triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum TriangleRule {
    /// Like any other polygon.
    #[default]
    CatmullClark,
    /// More heavily in the edge points beside them, which pinches less.
    Smooth,
}

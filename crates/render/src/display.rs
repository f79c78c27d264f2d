use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

/// What is drawn of each mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[derive(EnumMessage, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Mode {
    /// Its faces.
    #[default]
    Solid,
    /// Every edge.
    Wire,
    /// The edges that no object hides.
    #[strum(to_string = "line", serialize = "hidden-line")]
    Line,
    /// No edges, but what it hides stays hidden. It leaves the overlays .
    Outline,
}

/// What becomes of the lines that a surface hides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[derive(EnumMessage, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Hidden {
    /// They are left out.
    #[default]
    None,
    /// They are drawn thinner, in dashes.
    Dashed,
}

/// Where light is worked out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[derive(EnumMessage, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Lighting {
    /// At each pixel (Phong shading).
    #[default]
    Pixel,
    /// At each vertex (Gouraud shading).
    Vertex,
}

/// How faces are coloured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[derive(EnumMessage, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Style {
    /// By their [`Look`](crate::Look) and vertex colours.
    #[default]
    Material,
    /// As polished wax.
    Matcap,
    /// As a mirror under tubes of light.
    Zebra,
    /// By vertex colours from [`curvature_color`](crate::curvature_color), with little shading.
    Curvature,
    /// As `Curvature` is, where the colours stand for Gaussian curvature.
    Gaussian,
    /// By the normal's x, y and z as red, green and blue.
    Normals,
    /// By a checkerboard laid on the UVs.
    UvChecker,

    /// As `Curvature` is, where the colours stand for a distance.
    Distance,
}

impl Style {
    /// Whether the vertex colours are a measure of something.
    pub(crate) fn is_measure(self) -> bool {
        matches!(self, Self::Curvature | Self::Gaussian | Self::Distance)
    }
}

/// How a whole picture is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Display {
    /// Solid, wire or hidden-line.
    pub mode: Mode,
    /// By pixel or by vertex.
    pub lighting: Lighting,
    /// How faces are coloured.
    pub style: Style,
    /// Draws the edges over a solid.
    pub edges: bool,
    /// Of the edges, draws only those that lie on the cage's. On a solid it turns them on.
    pub isolines: bool,
    /// In sRGB, with alpha.
    pub background: [f32; 4],
    /// In pixels.
    pub line_width: f32,
    /// For every line, in sRGB.
    pub line_color: Option<[f32; 3]>,
    /// What becomes of hidden lines.
    pub hidden: Hidden,
    /// Darkens a solid where it sees little of the sky.
    pub ambient_occlusion: bool,
    /// Gives solids a shadow on the ground.
    pub shadow: bool,
    /// How many zebra stripes there are from one side of the sky to the other.
    pub stripes: f32,
    /// How far they are turned from level, in degrees.
    pub stripe_angle: f32,
}

impl Default for Display {
    fn default() -> Self {
        Self {
            mode: Mode::default(),
            lighting: Lighting::default(),
            style: Style::default(),
            edges: false,
            isolines: false,

            background: [36.0 / 255.0, 39.0 / 255.0, 46.0 / 255.0, 1.0],
            line_width: 1.25,
            line_color: None,
            hidden: Hidden::None,
            ambient_occlusion: false,
            shadow: false,
            stripes: 11.0,
            stripe_angle: 0.0,
        }
    }
}

impl Display {
    /// Whether meshes need their edges.
    pub fn shows_edges(&self) -> bool {
        matches!(self.mode, Mode::Wire | Mode::Line) || self.edges || self.isolines
    }

    /// Whether surfaces hide the lines behind them.
    pub fn hides(&self) -> bool {
        self.mode != Mode::Wire || self.hidden == Hidden::Dashed
    }

    /// The width of a dashed line, as a share of a whole one's.
    pub const DASH_WIDTH: f32 = 0.7;

    /// Whether lines on the background must be dark to be seen. A transparent one counts as paper.
    pub fn is_light(&self) -> bool {
        let [red, green, blue, alpha] = self.background;
        alpha < 0.5 || 0.3 * red + 0.6 * green + 0.1 * blue > 0.5
    }
}

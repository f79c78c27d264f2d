/// What is drawn of each mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// Its faces.
    #[default]
    Solid,
    /// Every edge.
    Wire,
    /// The edges that no object hides.
    Line,
}

/// Where light is worked out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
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
    /// By the normal's x, y and z as red, green and blue.
    Normals,
    /// By a checkerboard laid on the UVs.
    UvChecker,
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
    /// Outlines each surface where it passes in front of another or of the background.
    pub silhouettes: bool,
    /// In sRGB, with alpha.
    pub background: [f32; 4],
    /// In pixels.
    pub line_width: f32,
}

impl Default for Display {
    fn default() -> Self {
        Self {
            mode: Mode::default(),
            lighting: Lighting::default(),
            style: Style::default(),
            edges: false,
            isolines: false,
            silhouettes: false,
            background: [36.0 / 255.0, 39.0 / 255.0, 46.0 / 255.0, 1.0],
            line_width: 1.25,
        }
    }
}

impl Display {
    /// Whether meshes need their edges.
    pub fn shows_edges(&self) -> bool {
        self.mode != Mode::Solid || self.edges || self.isolines
    }

    /// Whether lines on the background must be dark to be seen. A transparent one counts as paper.
    pub fn is_light(&self) -> bool {
        let [red, green, blue, alpha] = self.background;
        alpha < 0.5 || 0.3 * red + 0.6 * green + 0.1 * blue > 0.5
    }
}

planish_mesh::choices! {
    Mode { Solid: "solid", Wire: "wire", Line: "line" | "hidden-line" }
    Lighting { Pixel: "pixel", Vertex: "vertex" }
    Style {
        Material: "material", Matcap: "matcap", Zebra: "zebra", Curvature: "curvature",
        Normals: "normals", UvChecker: "uv-checker"
    }
}

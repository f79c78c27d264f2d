use planish_mesh::{Boundary, CreaseMethod, Scheme, UvLinear};
use planish_normals::{Shading, Source, Weight};
use planish_render::{Axis, Lighting, Mode, Style, View};

use crate::{Backend, Format};

/// A setting with a few values, named alike on the command line and in the panel.
pub trait Choice: Copy + PartialEq + Send + Sync + 'static {
    /// Each value, with its name and then any other spellings.
    const ALL: &[(Self, &[&str])];

    /// This value's name.
    fn name(self) -> &'static str {
        Self::ALL.iter().find(|choice| choice.0 == self).map_or("", |choice| choice.1[0])
    }

    /// The value with this name, in any letter case.
    fn named(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .find(|choice| choice.1.iter().any(|known| known.eq_ignore_ascii_case(name)))
            .map(|choice| choice.0)
    }

    /// The value after this one, or the first after the last.
    fn next(self) -> Self {
        Self::ALL.iter().skip_while(|choice| choice.0 != self).nth(1).unwrap_or(&Self::ALL[0]).0
    }
}

macro_rules! choices {
    ($($kind:ty { $($value:ident: $($name:literal)|+),+ })+) => {
        $(impl Choice for $kind {
            const ALL: &[(Self, &[&str])] = &[$((Self::$value, &[$($name),+])),+];
        })+
    };
}

choices! {
    Scheme { CatmullClark: "catmull-clark", Loop: "loop", Bilinear: "bilinear" }
    Boundary { EdgeOnly: "edge-only", EdgeAndCorner: "edge-and-corner", None: "none" }
    CreaseMethod { Uniform: "uniform", Chaikin: "chaikin" }
    UvLinear {
        Boundaries: "boundaries", None: "none", CornersOnly: "corners-only",
        CornersPlus1: "corners-plus1", CornersPlus2: "corners-plus2", All: "all"
    }
    Backend { Cpu: "cpu", Gpu: "gpu" }
    Source {
        Auto: "auto", None: "none" | "0", Original: "original" | "1", Reversed: "reversed" | "2",
        Generate: "generate" | "3", GenerateFlipped: "generate-flipped" | "4"
    }
    Shading { Smooth: "smooth", Flat: "flat" }
    Weight { Angle: "angle", Uniform: "uniform", Area: "area", Max: "max" }
    Mode { Solid: "solid", Wire: "wire", Line: "line" | "hidden-line" }
    Lighting { Pixel: "pixel", Vertex: "vertex" }
    Style {
        Material: "material", Matcap: "matcap", Zebra: "zebra", Curvature: "curvature",
        Normals: "normals", UvChecker: "uv-checker"
    }
    View {
        ThreeQuarter: "three-quarter", Front: "front", Back: "back", Left: "left", Right: "right",
        Top: "top", Bottom: "bottom"
    }
    Axis { X: "+X" | "X", Y: "+Y" | "Y", Z: "+Z" | "Z", MinusX: "-X", MinusY: "-Y", MinusZ: "-Z" }
    Format { Obj: "obj", Stl: "stl", Ply: "ply", Glb: "glb" }
}

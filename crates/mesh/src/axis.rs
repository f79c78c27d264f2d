use glam::{DMat3, DVec3};
use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

/// A direction along an axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is named for its direction")]
#[derive(EnumMessage, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Axis {
    #[strum(to_string = "+X", serialize = "X")]
    X,
    #[default]
    #[strum(to_string = "+Y", serialize = "Y")]
    Y,
    #[strum(to_string = "+Z", serialize = "Z")]
    Z,
    #[strum(to_string = "-X")]
    MinusX,
    #[strum(to_string = "-Y")]
    MinusY,
    #[strum(to_string = "-Z")]
    MinusZ,
}

impl Axis {
    /// Where +X, +Y and +Z point when +Y is turned onto this axis. With Z up, the front is -Y, as in Blender.
    pub fn basis(self) -> [[f64; 3]; 3] {
        let (right, up) = match self {
            Self::X => (DVec3::NEG_Y, DVec3::X),
            Self::Y => (DVec3::X, DVec3::Y),
            Self::Z => (DVec3::X, DVec3::Z),
            Self::MinusX => (DVec3::Y, DVec3::NEG_X),
            Self::MinusY => (DVec3::X, DVec3::NEG_Y),
            Self::MinusZ => (DVec3::X, DVec3::NEG_Z),
        };
        [right, up, right.cross(up)].map(Into::into)
    }

    /// The turn that takes a model with this axis up to one with another.
    pub fn turn_onto(self, other: Self) -> DMat3 {
        DMat3::from_cols_array_2d(&other.basis()) * DMat3::from_cols_array_2d(&self.basis()).transpose()
    }
}

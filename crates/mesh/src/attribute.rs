//! What a mesh has at its vertices and corners, beside their positions.
//!
//! Attributes are a list. Whatever lies between a reader and a writer goes only by each one's [`Blend`] and width, so a
//! new kind needs no change there.

use std::sync::Arc;

use crate::error::Error;
use crate::topology::Topology;
use crate::values::Values;

/// What an attribute means. Only readers, writers and the renderer need to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// A place in an image: two numbers, with `v` running up.
    Uv,
    /// A direction of three numbers, which turns with the mesh.
    Normal,
    /// Red, green and blue in sRGB, from 0 to 1.
    Color,
    /// One number, from 0 for clear to 1 for solid.
    Opacity,
    /// A weight for each joint of the mesh's skin.
    JointWeights,
    /// The offsets of the morph target that it is named for.
    Morph,
    /// What that target adds to the normals.
    MorphNormal,
    /// The positions in other poses: three numbers for each.
    Posed,
    /// The normals in another pose.
    PosedNormal,
    /// Anything else, of any width.
    Other,
}

/// Where an attribute's values lie, and what smoothing does to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Blend {
    /// Each vertex has one, and they are smoothed as positions are.
    AsPositions,
    /// Each corner has one. They are smoothed as UVs are, and never across a seam where they differ.
    AsUvs,
    /// Each corner has one, and they are never mixed, as ids must not be. A face hands on that of its first corner.
    Inherited,
    /// Each corner has one, and they do not fit a smoothed mesh.
    Never,
}

/// Which attribute one is. A mesh has at most one of each.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Kind {
    /// It tells apart those of one role. The main one of a role has an empty name.
    pub name: Arc<str>,
    /// What it means.
    pub role: Role,
    /// How it is carried.
    pub blend: Blend,
}

impl Role {
    /// The width of its values, if that is fixed.
    pub fn width(self) -> Option<usize> {
        match self {
            Self::Opacity => Some(1),
            Self::Uv => Some(2),
            Self::Normal | Self::Color | Self::Morph | Self::MorphNormal | Self::PosedNormal => Some(3),
            Self::JointWeights | Self::Posed | Self::Other => None,
        }
    }

    /// Each number of a vertex that has no value: one that changes nothing.
    pub fn neutral(self) -> f32 {
        if matches!(self, Self::Color | Self::Opacity) { 1.0 } else { 0.0 }
    }

    /// Whether it only means something beside a skin or morph targets.
    pub fn is_of_rig(self) -> bool {
        match self {
            Self::JointWeights | Self::Morph | Self::MorphNormal | Self::Posed | Self::PosedNormal => true,
            Self::Uv | Self::Normal | Self::Color | Self::Opacity | Self::Other => false,
        }
    }

    fn plural(self) -> &'static str {
        match self {
            Self::Uv => "UVs",
            Self::Normal | Self::MorphNormal | Self::PosedNormal => "normals",
            Self::JointWeights => "joint weights",
            Self::Morph => "offsets",
            Self::Posed => "positions",
            Self::Color => "colours",
            Self::Opacity => "opacities",
            Self::Other => "values",
        }
    }
}

impl Kind {
    /// From its parts.
    pub fn new(name: &str, role: Role, blend: Blend) -> Self {
        Self { name: name.into(), role, blend }
    }

    /// That of [`Mesh::uvs`](crate::Mesh::uvs).
    pub fn uvs() -> Self {
        Self::new("", Role::Uv, Blend::AsUvs)
    }

    /// That of [`Mesh::normals`](crate::Mesh::normals).
    pub fn normals() -> Self {
        Self::new("", Role::Normal, Blend::Never)
    }

    /// That of [`Mesh::colors`](crate::Mesh::colors).
    pub fn colors() -> Self {
        Self::new("", Role::Color, Blend::AsPositions)
    }

    /// That of [`Mesh::corner_colors`](crate::Mesh::corner_colors).
    pub fn corner_colors() -> Self {
        Self::new("", Role::Color, Blend::AsUvs)
    }

    /// That of [`Mesh::joint_weights`](crate::Mesh::joint_weights).
    pub fn joint_weights() -> Self {
        Self::new("", Role::JointWeights, Blend::AsPositions)
    }

    /// That of one of [`Mesh::morph_targets`](crate::Mesh::morph_targets).
    pub fn morph(target: &str) -> Self {
        Self::new(target, Role::Morph, Blend::AsPositions)
    }

    /// That of its normals.
    pub fn morph_normals(target: &str) -> Self {
        Self::new(target, Role::MorphNormal, Blend::Never)
    }

    /// That of a bent mesh's positions in its bind pose.
    pub fn bind_positions() -> Self {
        Self::new("", Role::Posed, Blend::AsPositions)
    }

    /// That of its normals there.
    pub fn bind_normals() -> Self {
        Self::new("", Role::PosedNormal, Blend::Never)
    }

    /// What people are shown for it: its own name, or one such as `uv`, `uv1` or `color`.
    pub fn label(&self) -> String {
        let stem = match self.role {
            _ if !self.name.chars().all(|c| c.is_ascii_digit()) => "",
            Role::Uv => "uv",
            Role::Normal | Role::MorphNormal | Role::PosedNormal => "normal",
            Role::Color => "color",
            Role::Opacity => "opacity",
            Role::JointWeights => "weights",
            Role::Morph | Role::Posed | Role::Other => "value",
        };
        format!("{stem}{}", self.name)
    }

    /// Whether it is the main UVs, normals or colours, which nearly every format has.
    pub fn is_common(&self) -> bool {
        let roles =
            [(Role::Uv, Blend::AsUvs), (Role::Normal, Blend::Never), (Role::Color, Blend::AsPositions)];
        self.name.is_empty() && roles.contains(&(self.role, self.blend))
    }

    /// Whether it is a further set of UVs or colours, or something else that few formats have. A rig's are not.
    pub fn is_further(&self) -> bool {
        !self.is_common() && !self.role.is_of_rig() && *self != Self::corner_colors()
    }

    pub(crate) fn check(&self, values: &Values, topology: &Topology) -> Result<(), Error> {
        let what = self.role.plural();
        if let Some(expected) = self.role.width().filter(|&width| width != values.width()) {
            return Err(Error::WrongCount { what: "numbers to a value", found: values.width(), expected });
        }
        if self.blend == Blend::AsPositions && !values.is_per_vertex() {
            return Err(Error::NotPerVertex { what });
        }
        values.check(what, topology)
    }
}

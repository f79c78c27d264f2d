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
            Self::Normal | Self::Color => Some(3),
            Self::Other => None,
        }
    }

    /// Each number of a vertex that has no value: one that changes nothing.
    pub fn neutral(self) -> f32 {
        match self {
            Self::Color | Self::Opacity => 1.0,
            Self::Uv | Self::Normal | Self::Other => 0.0,
        }
    }

    fn plural(self) -> &'static str {
        match self {
            Self::Uv => "UVs",
            Self::Normal => "normals",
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

    /// Whether it is one of those three, which nearly every format has.
    pub fn is_common(&self) -> bool {
        let roles =
            [(Role::Uv, Blend::AsUvs), (Role::Normal, Blend::Never), (Role::Color, Blend::AsPositions)];
        self.name.is_empty() && roles.contains(&(self.role, self.blend))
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

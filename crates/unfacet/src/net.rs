//! A mesh of triangles, and the few questions that every step asks of it.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use planish_mesh::{Adjacency, Error, Mesh};

/// Corner `3 f + k` is the `k`th of face `f`, and stands for the side that leaves it too.
#[derive(Debug)]
pub(crate) struct Net {
    pub mesh: Mesh,
    pub adjacency: Arc<Adjacency>,
    /// How far rounding may have moved a vertex.
    pub noise: f64,
}

pub(crate) fn next(corner: usize) -> usize {
    if corner % 3 == 2 { corner - 2 } else { corner + 1 }
}

pub(crate) fn previous(corner: usize) -> usize {
    next(next(corner))
}

pub(crate) fn corners(face: usize) -> [usize; 3] {
    [3 * face, 3 * face + 1, 3 * face + 2]
}

impl Net {
    pub(crate) fn new(mesh: &Mesh) -> Result<Self, Error> {
        /// As a share of the largest coordinate. Text files keep about six digits.
        const ROUNDING: f64 = 2e-6;
        let mesh = mesh.without_holes()?.triangulated()?;
        let [low, high] = mesh.bounds().unwrap_or_default().map(Vec3::from);
        let noise = ROUNDING * f64::from(low.abs().max(high.abs()).max_element());
        Ok(Self { adjacency: mesh.topology().adjacency()?.clone(), mesh, noise })
    }

    pub(crate) fn face_count(&self) -> usize {
        self.mesh.topology().face_count()
    }

    pub(crate) fn edge_count(&self) -> usize {
        self.adjacency.edges.len()
    }

    /// The corner that an edge starts at.
    pub(crate) fn start_of(&self, edge: usize) -> usize {
        self.adjacency.edges[edge] as usize
    }

    pub(crate) fn edge(&self, corner: usize) -> usize {
        self.adjacency.edge_of(corner)
    }

    /// Whether a side runs against its edge.
    pub(crate) fn is_reversed(&self, corner: usize) -> bool {
        self.adjacency.spokes[corner] % 2 == 1
    }

    /// The other face's side, on an edge between just two that are wound alike.
    pub(crate) fn across(&self, corner: usize) -> Option<usize> {
        self.adjacency.across(corner)
    }

    pub(crate) fn vertex(&self, corner: usize) -> usize {
        self.mesh.topology().indices()[corner] as usize
    }

    pub(crate) fn point(&self, corner: usize) -> DVec3 {
        Vec3::from(self.mesh.positions()[self.vertex(corner)]).as_dvec3()
    }

    /// From a corner to the next.
    pub(crate) fn side(&self, corner: usize) -> DVec3 {
        self.point(next(corner)) - self.point(corner)
    }

    /// A face's normal, as long as its area.
    pub(crate) fn area(&self, face: usize) -> DVec3 {
        self.side(3 * face).cross(self.side(3 * face + 1)) / 2.0
    }
}

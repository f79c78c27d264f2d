//! A model's open edges, which it may have in common with another model.

use glam::Vec3;
use planish_mesh::{Blend, EdgeKind, Error, Kind, Mesh, NO_INDEX, Role, Values};

use crate::net::Net;

/// An open edge of a [`Shape`](crate::Shape), as its face runs along it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Border {
    /// Where it starts and ends.
    pub ends: [Vec3; 2],
    /// How far its cubic's two inner control points are from the thirds of its chord.
    pub offsets: [Vec3; 2],
}

/// The attribute that [`with_straight_sides`] adds. A shape's meshes do not have it.
pub fn straight_sides() -> Kind {
    Kind::new("straight sides", Role::Other, Blend::Never)
}

/// The same model, whose shape will keep the sides that leave some corners straight, if they are open.
pub fn with_straight_sides(model: &Mesh, corners: &[usize]) -> Result<Mesh, Error> {
    let mut indices = vec![NO_INDEX; model.topology().indices().len()];
    for &corner in corners {
        if let Some(index) = indices.get_mut(corner) {
            *index = 0;
        }
    }
    model.clone().with_attribute(straight_sides(), Some(Values::new(1, vec![1.0], Some(indices))?))
}

impl Net {
    pub(crate) fn is_open(&self, edge: usize) -> bool {
        self.adjacency.kinds[edge] == EdgeKind::Boundary
    }

    /// The open edges that must stay straight.
    pub(crate) fn held_edges(&self) -> Vec<usize> {
        let Some(marks) = self.mesh.attribute(&straight_sides()) else { return Vec::new() };
        let is_marked = |edge: usize| marks.indices(self.mesh.topology())[self.start_of(edge)] != NO_INDEX;
        (0..self.edge_count()).filter(|&edge| self.is_open(edge) && is_marked(edge)).collect()
    }
}

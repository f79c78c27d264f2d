use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::Vec3A;
use planish_mesh::{Error, Topology, weld_positions};
use planish_parallel::{fill, stage, zeroed};

use crate::Weight;
use crate::face::{Geometry, direction};
use crate::sums::Sums;

/// Makes vertex normals for one topology again and again, in memory that it keeps.
///
/// ```
/// use planish_normals::{Smoother, Weight};
///
/// // Two triangles whose shared edge an engine has split for the sake of their UVs.
/// let positions = [[0., 0., 0.], [0., 1., 0.], [-1., 0., -1.], [0., 0., 0.], [1., 0., -1.], [0., 1., 0.]];
/// let mut smoother = Smoother::from_triangles(6, &[0, 1, 2, 3, 4, 5], Weight::Uniform)?.welded(&positions)?;
/// let mut normals = [[0.0; 3]; 6];
/// smoother.update(&positions, &mut normals)?;
/// assert_eq!([normals[0], normals[3]], [[0.0, 0.0, 1.0]; 2]);
/// # Ok::<(), planish_mesh::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Smoother {
    topology: Arc<Topology>,
    weight: Weight,
    /// The vertex whose normal each takes, or nothing if each takes its own.
    leaders: Vec<u32>,
    sums: Sums,
}

impl Smoother {
    /// For the faces of a mesh.
    pub fn new(topology: &Arc<Topology>, weight: Weight) -> Self {
        Self { topology: topology.clone(), weight, leaders: Vec::new(), sums: Sums::default() }
    }

    /// For triangles of three indices each.
    pub fn from_triangles(vertex_count: usize, indices: &[u32], weight: Weight) -> Result<Self, Error> {
        Ok(Self::new(&Arc::new(Topology::from_triangles(vertex_count, indices.to_vec())?), weight))
    }

    /// Smooths across the vertices that are at one place in `positions`. They must move together from then on.
    pub fn welded(self, positions: &[[f32; 3]]) -> Result<Self, Error> {
        self.check("positions", positions.len())?;
        let places = weld_positions(positions, 0.0);
        let mut firsts = vec![None; positions.len()];
        let leaders: Vec<u32> = places
            .iter()
            .zip(0..)
            .map(|(&place, vertex)| *firsts[place as usize].get_or_insert(vertex))
            .collect();
        let indices = self.topology.indices().iter().map(|&vertex| leaders[vertex as usize]).collect();
        let topology =
            Topology::trusted(positions.len(), Arc::new(indices), self.topology.layout().clone(), None);
        Ok(Self { topology: Arc::new(topology), leaders, ..self })
    }

    /// Writes a unit normal for each of `positions`. Where a vertex's faces cancel it gets the normal of one
    /// of them, and with no faces it gets +Z.
    pub fn update(&mut self, positions: &[[f32; 3]], normals: &mut [[f32; 3]]) -> Result<(), Error> {
        self.check("positions", positions.len())?;
        self.check("places for normals", normals.len())?;
        stage(self.topology.indices().len(), || self.update_in_pool(positions, normals))
    }

    /// The normals of one pose.
    pub fn into_normals(mut self, positions: &[[f32; 3]]) -> Result<Vec<[f32; 3]>, Error> {
        let mut normals = zeroed(positions.len())?;
        self.update(positions, &mut normals)?;
        Ok(normals)
    }

    fn update_in_pool(&mut self, positions: &[[f32; 3]], normals: &mut [[f32; 3]]) -> Result<(), Error> {
        let geometry = Geometry::new(&self.topology, positions);
        self.sums.compute(&geometry, self.weight)?;
        let totals = &self.sums.totals[..];
        let has_gaps = AtomicBool::new(false);
        fill(normals, |vertex| {
            let gap = || {
                has_gaps.fetch_or(totals[vertex].w > 0.0, Relaxed);
                Vec3A::Z
            };
            direction(totals[vertex]).unwrap_or_else(gap).into()
        });
        if has_gaps.into_inner() {
            for (face, vertices) in self.topology.faces().enumerate() {
                let mut gaps = vertices
                    .iter()
                    .filter(|&&vertex| direction(totals[vertex as usize]).is_none())
                    .peekable();
                if let Some(normal) = gaps.peek().and_then(|_| geometry.normal(face).try_normalize()) {
                    gaps.for_each(|&vertex| normals[vertex as usize] = normal.into());
                }
            }
        }
        self.leaders
            .iter()
            .enumerate()
            .for_each(|(vertex, &leader)| normals[vertex] = normals[leader as usize]);
        Ok(())
    }

    fn check(&self, what: &'static str, found: usize) -> Result<(), Error> {
        let expected = self.topology.vertex_count();
        if found == expected { Ok(()) } else { Err(Error::WrongCount { what, found, expected }) }
    }
}

//! What a level costs, worked out before anything is allocated for it.

use planish_mesh::{Blend, Faces, Mesh, Rules, Scheme, Topology};

use crate::{Error, MAX_LEVEL};

/// The size of a cage at some level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Size {
    /// The number of vertices.
    pub vertices: u64,
    /// The number of faces, counting those of holes.
    pub faces: u64,
    /// The number of corners of those faces.
    pub corners: u64,
    /// The memory of the positions, indices and attributes, but for the values that seams duplicate.
    pub bytes: u64,
}

/// How many of a cage's attributes keep indices of their own.
fn seamed_count(cage: &Mesh) -> u64 {
    cage.attributes().iter().filter(|(kind, _)| matches!(kind.blend, Blend::AsUvs | Blend::Inherited)).count()
        as u64
}

impl Size {
    /// The size of `cage` at `level` under its own rules. Counts too large for `u64` saturate.
    pub fn of(cage: &Mesh, level: u32) -> Result<Self, Error> {
        Ok(Self::of_topology(cage.topology(), &cage.rules(), level)?.with_bytes(cage, level))
    }

    /// The most that refining a cage to this size holds at once, with the result but without the cage's edges.
    pub fn peak_bytes(&self, cage: &Mesh, is_limit: bool) -> u64 {
        /// A plan, for each corner of a cage of quads; and of any other, which is planned from its first level.
        const PLAN_OF_QUADS: u64 = 24;
        const PLAN_OF_OTHERS: u64 = 130;
        /// What a crease becomes on the way down.
        const PER_CREASE: u64 = 300;
        /// The positions before they move to the limit, and the normals there.
        const LIMIT_PER_VERTEX: u64 = 2 * size_of::<[f32; 3]>() as u64;
        let topology = cage.topology();
        let has_only_quads = matches!(topology.layout(), planish_mesh::Faces::Quads);
        let plan =
            topology.indices().len() as u64 * if has_only_quads { PLAN_OF_QUADS } else { PLAN_OF_OTHERS };
        let plans = plan * (1 + seamed_count(cage));
        let creases = PER_CREASE * topology.creases().len() as u64;
        let scratch = self.bytes / 32;
        let limit = if is_limit { self.vertices.saturating_mul(LIMIT_PER_VERTEX) } else { 0 };
        [self.bytes, scratch, limit].into_iter().fold(plans + creases, u64::saturating_add)
    }

    /// No less than [`of`](Self::of), and with no memory taken to find the edges.
    pub fn at_most(cage: &Mesh, level: u32) -> Result<Self, Error> {
        Ok(Self::with_edges(cage.topology(), &cage.rules(), level, || Ok(cage.topology().indices().len()))?
            .with_bytes(cage, level))
    }

    fn with_bytes(self, cage: &Mesh, level: u32) -> Self {
        let mut per_vertex = size_of::<[f32; 3]>();
        for (_, values) in cage
            .attributes()
            .iter()
            .filter(|(kind, _)| matches!(kind.blend, Blend::AsPositions | Blend::AsUvs))
        {
            per_vertex += size_of::<f32>() * values.width();
        }
        let per_corner = size_of::<u32>() as u64 * (1 + seamed_count(cage));
        let bytes = self
            .vertices
            .saturating_mul(per_vertex as u64)
            .saturating_add(self.corners.saturating_mul(per_corner));
        Self { bytes: if level == 0 { cage.bytes() } else { bytes }, ..self }
    }

    pub(crate) fn of_topology(cage: &Topology, rules: &Rules, level: u32) -> Result<Self, Error> {
        Self::with_edges(cage, rules, level, || Ok(cage.adjacency()?.edges.len()))
    }

    fn with_edges(
        cage: &Topology,
        rules: &Rules,
        level: u32,
        edges: impl FnOnce() -> Result<usize, Error>,
    ) -> Result<Self, Error> {
        if level > MAX_LEVEL {
            return Err(Error::LevelTooHigh { level });
        }
        let is_loop = rules.scheme == Scheme::Loop;
        if is_loop && level > 0 && !matches!(cage.layout(), Faces::Triangles) {
            let mut odd = cage.faces().map(<[u32]>::len).enumerate().filter(|&(_, corners)| corners != 3);
            odd.try_for_each(|(face, corners)| Err(Error::NotTriangles { face, corners }))?;
        }
        let edges = if level == 0 { 0 } else { edges()? };
        let [mut vertices, mut edges, mut faces, mut corners] =
            [cage.vertex_count(), edges, cage.face_count(), cage.indices().len()].map(|count| count as u128);
        for _ in 0..level {
            vertices += edges + if is_loop { 0 } else { faces };
            edges = 2 * edges + corners;
            faces = if is_loop { 4 * faces } else { corners };
            corners *= 4;
        }
        let [vertices, faces, corners] =
            [vertices, faces, corners].map(|count| count.try_into().unwrap_or(u64::MAX));
        Ok(Self { vertices, faces, corners, bytes: 0 })
    }

    /// How many triangles its faces make.
    pub fn triangles(&self) -> u64 {
        self.corners.saturating_sub(self.faces.saturating_mul(2))
    }

    /// Whether 32-bit indices can number the vertices and the corners.
    pub fn fits_indices(&self) -> bool {
        self.vertices.max(self.corners) < u64::from(u32::MAX)
    }
}

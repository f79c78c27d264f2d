//! What a mesh is made of, and what in it will subdivide badly.

use std::collections::BTreeMap;

use glam::DMat3;

use crate::adjacency::{Adjacency, EdgeKind};
use crate::measure::area_and_volume;
use crate::{Asset, Error, Mesh, Topology, weld_positions};

/// Counts and measures of a mesh.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// Faces of three corners.
    pub triangles: usize,
    /// Faces of four corners.
    pub quads: usize,
    /// Faces of five or more corners.
    pub ngons: usize,
    /// All edges.
    pub edges: usize,
    /// Edges with one face.
    pub boundary_edges: usize,
    /// Edges with three or more faces, self-loops, and edges that one face has twice.
    pub non_manifold_edges: usize,
    /// Edges whose two faces are wound against each other.
    pub flipped_edges: usize,
    /// The fewest faces that would have to be turned over to mend those edges.
    pub flipped_faces: usize,
    /// Vertices that no face, line or point uses.
    pub unused_vertices: usize,
    /// Vertices at the same place as an earlier one.
    pub duplicate_positions: usize,
    /// How many interior vertices there are of each valence other than four.
    pub poles: BTreeMap<usize, usize>,
    /// Sets of faces joined through their vertices.
    pub components: usize,
    /// Vertices that faces use, minus edges, plus faces.
    pub euler_characteristic: i64,
    /// Whether there are faces, and every edge has two that are wound the same way.
    pub watertight: bool,
    /// The sum of the faces' areas.
    pub area: f64,
    /// The signed volume that the faces enclose. It means little unless the mesh is watertight.
    pub volume: f64,
}

impl Report {
    /// The most that [`Self::new`] holds at once, with the mesh's edges.
    pub fn peak_bytes(mesh: &Mesh) -> u64 {
        const PER_CORNER: u64 = 24;
        let corners = mesh.topology().indices().len() as u64;
        (crate::Adjacency::BYTES_PER_CORNER + PER_CORNER) * corners
            + crate::weld::BYTES_PER_POSITION * mesh.positions().len() as u64
    }

    /// Examines a mesh. Fails only if there is no memory for its adjacency.
    pub fn new(mesh: &Mesh) -> Result<Self, Error> {
        let topology = mesh.topology();
        let adjacency = topology.adjacency()?;
        let of_kind = |kind| adjacency.kinds.iter().filter(|&&other| other == kind).count();
        let of_size = |size| topology.faces().filter(|face| face.len().min(5) == size).count();
        let mut used: Vec<bool> =
            (0..topology.vertex_count()).map(|v| !adjacency.rings.at(v).is_empty()).collect();
        let used_by_faces = used.iter().filter(|&&used| used).count();
        mesh.elements().iter().flat_map(|element| &element.vertices).for_each(|&v| used[v as usize] = true);
        let distinct =
            weld_positions(mesh.positions(), 0.0).into_iter().max().map_or(0, |last| last as usize + 1);
        let [area, volume] = area_and_volume(mesh, DMat3::IDENTITY);
        let mut poles = BTreeMap::new();
        for (_, valence) in topology.poles()? {
            *poles.entry(valence).or_default() += 1;
        }
        let edges = adjacency.edges.len();
        Ok(Self {
            triangles: of_size(3),
            quads: of_size(4),
            ngons: of_size(5),
            edges,
            boundary_edges: of_kind(EdgeKind::Boundary),
            non_manifold_edges: of_kind(EdgeKind::Branching) + of_kind(EdgeKind::Degenerate),
            flipped_edges: of_kind(EdgeKind::Flipped),
            flipped_faces: flipped_faces(topology, adjacency),
            unused_vertices: used.iter().filter(|&&used| !used).count(),
            duplicate_positions: topology.vertex_count() - distinct,
            poles,
            components: components(topology) - (topology.vertex_count() - used_by_faces),
            euler_characteristic: (used_by_faces + topology.face_count()) as i64 - edges as i64,
            watertight: edges > 0 && of_kind(EdgeKind::Interior) == edges,
            area,
            volume,
        })
    }

    /// The sums over all instances, in the world's space. Each mesh is examined once, and by itself.
    pub fn of_asset(asset: &Asset) -> Result<Self, Error> {
        let mut all = Self::new(&Mesh::new(Vec::new(), Topology::new(0, Vec::new(), &[])?)?)?;
        all.watertight = !asset.prototypes.is_empty();
        for prototype in &asset.prototypes {
            let mut of_mesh = Self::new(&prototype.mesh)?;
            let times = prototype.instances.len();
            all.counts().into_iter().zip(of_mesh.counts()).for_each(|(sum, count)| *sum += times * *count);
            of_mesh
                .poles
                .iter()
                .for_each(|(&valence, count)| *all.poles.entry(valence).or_default() += times * count);
            all.euler_characteristic += times as i64 * of_mesh.euler_characteristic;
            all.watertight &= of_mesh.watertight;
            for instance in &prototype.instances {
                let linear = instance.world().matrix3;
                let stretch = instance.stretch();
                let growth = linear.determinant().abs();
                let is_even = growth > 0.999_999 * stretch.powi(3);
                all.area += if is_even {
                    of_mesh.area * stretch * stretch
                } else {
                    area_and_volume(&prototype.mesh, linear)[0]
                };
                all.volume += of_mesh.volume * growth;
            }
        }
        Ok(all)
    }

    fn counts(&mut self) -> [&mut usize; 11] {
        let Self {
            triangles,
            quads,
            ngons,
            edges,
            boundary_edges,
            non_manifold_edges,
            flipped_edges,
            flipped_faces,
            unused_vertices,
            duplicate_positions,
            components,
            ..
        } = self;
        [
            triangles,
            quads,
            ngons,
            edges,
            boundary_edges,
            non_manifold_edges,
            flipped_edges,
            flipped_faces,
            unused_vertices,
            duplicate_positions,
            components,
        ]
    }
}

impl Topology {
    /// Each interior vertex whose valence is not four, with that valence.
    pub fn poles(&self) -> Result<impl Iterator<Item = (usize, usize)>, Error> {
        let adjacency = self.adjacency()?;
        Ok((0..self.vertex_count()).filter_map(|vertex| {
            let ring = adjacency.rings.at(vertex);
            let interior = ring.iter().all(|&corner| adjacency.across(corner as usize).is_some());
            (interior && !matches!(ring.len(), 0 | 4)).then_some((vertex, ring.len()))
        }))
    }
}

/// Counts the sets of vertices that faces join. An unused vertex is a set of its own.
fn components(topology: &Topology) -> usize {
    let mut sets = crate::sets::Sets::new(topology.vertex_count());
    for side in topology.faces().flat_map(|face| face.windows(2)) {
        sets.join(side[0], side[1]);
    }
    (0..topology.vertex_count() as u32).filter(|&vertex| sets.leader(vertex) == vertex).count()
}

/// Floods each sheet of faces, noting which are wound like the first, and counts the smaller party.
fn flipped_faces(topology: &Topology, adjacency: &Adjacency) -> usize {
    let mut seen = vec![false; topology.face_count()];
    let mut total = 0;
    let mut stack = Vec::new();
    for seed in 0..seen.len() {
        let mut parties = [0, 0];
        stack.push((seed, false));
        while let Some((face, turned)) = stack.pop() {
            if std::mem::replace(&mut seen[face], true) {
                continue;
            }
            parties[usize::from(turned)] += 1;
            for corner in topology.face_corners(face) {
                let kind = adjacency.kinds[adjacency.edge_of(corner)];
                if matches!(kind, EdgeKind::Interior | EdgeKind::Flipped) {
                    let neighbour = topology.layout().face_of(adjacency.twins[corner] as usize);
                    stack.push((neighbour, turned != (kind == EdgeKind::Flipped)));
                }
            }
        }
        total += parties[0].min(parties[1]);
    }
    total
}

//! Finds creases for a cage that has no tags.

use glam::Vec3;
use planish_mesh::{Crease, INFINITELY_SHARP, Mesh, Topology, vector_area};

use crate::Error;

/// Normals that differ by less than this, in radians, were the same before a file rounded them.
const SAME_NORMAL: f32 = 0.01;

/// Which of a cage's edges to crease. An edge is creased if any of the chosen tests says so.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sharpen {
    angle: Option<f32>,
    groups: bool,
    normals: bool,
    sharpness: f32,
}

impl Default for Sharpen {
    /// No test, and infinite sharpness.
    fn default() -> Self {
        Self { angle: None, groups: false, normals: false, sharpness: INFINITELY_SHARP }
    }
}

/// The result of [`Sharpen::apply`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sharpened {
    /// The cage with its new creases.
    pub mesh: Mesh,
    /// How many edges the tests chose.
    pub chosen: usize,
    /// How many they could have: the edges between two faces that are wound alike.
    pub candidates: usize,
}

impl Sharpen {
    /// Creases the edges whose faces bend by more than this many degrees.
    pub fn angle(self, degrees: Option<f32>) -> Self {
        Self { angle: degrees, ..self }
    }

    /// Creases the edges that part smoothing groups, but not those between two ungrouped faces.
    pub fn groups(self, groups: bool) -> Self {
        Self { groups, ..self }
    }

    /// Creases the edges across which the mesh's own normals differ at either end.
    pub fn normals(self, normals: bool) -> Self {
        Self { normals, ..self }
    }

    /// Sets the sharpness of the new creases.
    pub fn sharpness(self, sharpness: f32) -> Self {
        Self { sharpness, ..self }
    }

    /// The most that [`Self::apply`] holds at once, beside the cage's edges.
    pub fn peak_bytes(cage: &Mesh) -> u64 {
        /// A share of a face's normal, and of a crease.
        const PER_CORNER: u64 = 28;
        PER_CORNER * cage.topology().indices().len() as u64
    }

    /// Whether any test is chosen.
    pub fn is_active(&self) -> bool {
        self.angle.is_some() || self.groups || self.normals
    }

    /// Adds the creases. An edge that already has a crease keeps it.
    pub fn apply(&self, cage: &Mesh) -> Result<Sharpened, Error> {
        let topology = cage.topology();
        let adjacency = topology.adjacency()?;
        let faces = topology.layout();
        let indices = topology.indices();
        let face_normals: Vec<_> =
            topology.faces().map(|face| vector_area(cage.positions(), face).try_normalize()).collect();
        let groups: Vec<u32> = cage
            .parts()
            .iter()
            .flat_map(|part| part.faces.clone().map(|_| part.labels.smoothing_group))
            .collect();
        let normal = |corner| {
            cage.normals()?.at(topology, corner).and_then(|normal| Vec3::from(normal).try_normalize())
        };
        let differ = |a, b| normal(a).zip(normal(b)).is_some_and(|(a, b)| a.distance(b) > SAME_NORMAL);
        let is_chosen = |&(corner, twin): &(usize, usize)| {
            let [left, right] = [corner, twin].map(|corner| faces.face_of(corner));
            let bend =
                face_normals[left].zip(face_normals[right]).map(|(a, b)| a.cross(b).length().atan2(a.dot(b)));
            // The margin keeps rounding from picking some of a set of edges that all bend by just the angle.
            self.angle.zip(bend).is_some_and(|(angle, bend)| bend.to_degrees() > f64::from(angle) + 1e-3)
                || self.groups && groups[left] != groups[right]
                || self.normals && (differ(corner, faces.next(twin)) || differ(faces.next(corner), twin))
        };
        let pairs = adjacency.edges.iter().filter_map(|&c| Some((c as usize, adjacency.across(c as usize)?)));
        let crease =
            |(corner, twin): (usize, usize)| Crease::new(indices[corner], indices[twin], self.sharpness);
        let mut creases: Vec<Crease> = pairs.clone().filter(is_chosen).map(crease).collect();
        let chosen = creases.len();
        creases.extend_from_slice(topology.creases());
        let mesh = cage.clone().with_topology(Topology::clone(topology).with_creases(creases)?)?;
        Ok(Sharpened { mesh, chosen, candidates: pairs.count() })
    }
}

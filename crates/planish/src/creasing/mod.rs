//! Sharpness that is kept apart from a model, so that it can be given to another version of it.

mod carry;

use std::collections::BTreeMap;
use std::path::Path;

use planish_mesh::{Asset, Code, Crease, Error, SharpVertex, Topology};

use crate::{Problem, grouped};

/// The number of a cage, and an edge of it with its lower end first, or a vertex of it twice.
pub type Site = (usize, [u32; 2]);

/// The site of an edge or a vertex.
pub fn site(cage: usize, [a, b]: [u32; 2]) -> Site {
    (cage, [a.min(b), a.max(b)])
}

/// The sharpness of some edges and vertices. Zero is a value like any other, which makes one smooth.
#[derive(Clone, Debug, Default)]
pub struct Creasing {
    /// What the sites refer to.
    pub cages: Asset,
    /// Of each site.
    pub sharpness: BTreeMap<Site, f32>,
}

impl Creasing {
    /// The creases and corners that some cages have.
    pub fn of(cages: &Asset) -> Self {
        let mut sharpness = BTreeMap::new();
        for (cage, topology) in cages.prototypes.iter().map(|prototype| prototype.mesh.topology()).enumerate()
        {
            let edges = topology.creases().iter().filter(|crease| crease.vertices[0] != crease.vertices[1]);
            sharpness.extend(edges.map(|crease| (site(cage, crease.vertices), crease.sharpness)));
            sharpness.extend(
                topology.sharp_vertices().iter().map(|sharp| ((cage, [sharp.vertex; 2]), sharp.sharpness)),
            );
        }
        sharpness.retain(|_, sharpness| *sharpness > 0.0);
        Self { cages: cages.clone(), sharpness }
    }

    /// The ends and the sharpness of each site on one cage.
    pub fn on(&self, cage: usize) -> impl Iterator<Item = ([u32; 2], f32)> + Clone {
        self.sharpness
            .range((cage, [0; 2])..=(cage, [u32::MAX; 2]))
            .map(|(site, &sharpness)| (site.1, sharpness))
    }

    /// The cages with this sharpness: over their own, or in place of it.
    pub fn applied(&self, keeps_own: bool) -> Result<Asset, Error> {
        let mut cages = self.cages.clone();
        for (cage, mesh) in cages.prototypes.iter_mut().map(|prototype| &mut prototype.mesh).enumerate() {
            let old = mesh.topology();
            let stays = |ends| keeps_own && !self.sharpness.contains_key(&site(cage, ends));
            let creases = old.creases().iter().copied().filter(|crease| stays(crease.vertices));
            let corners = old.sharp_vertices().iter().copied().filter(|sharp| stays([sharp.vertex; 2]));
            let edges = self
                .on(cage)
                .filter(|([a, b], _)| a != b)
                .map(|([a, b], sharpness)| Crease::new(a, b, sharpness));
            let vertices = self
                .on(cage)
                .filter(|([a, b], _)| a == b)
                .map(|([a, _], sharpness)| SharpVertex::new(a, sharpness));
            let topology = Topology::clone(old)
                .with_creases(creases.chain(edges).collect())?
                .with_sharp_vertices(corners.chain(vertices).collect())?;
            *mesh = mesh.clone().with_topology(topology)?;
        }
        Ok(cages)
    }

    /// What to say of its having been carried over to a file: a note, or a warning if some sites were lost.
    pub fn account(&self, lost: usize, file: &Path) -> Result<String, Problem> {
        let [all, missing] = [self.sharpness.len(), lost].map(|count| grouped(count as u64));
        if lost == 0 {
            return Ok(format!("{}: creases and corners carried over: {all}", file.display()));
        }
        let mut problem = Problem::new(
            Code::CreasesLost,
            format!(
                "lost {missing} of {all} creases and corners, whose edges or vertices are no longer there"
            ),
        );
        problem.count = lost;
        Err(problem.in_file(file))
    }
}

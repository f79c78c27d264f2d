//! The places in a cage that may subdivide badly.

use std::collections::BTreeMap;

use planish::{Site, site};
use planish_mesh::{Asset, EdgeKind, Error, Scheme};

/// The places of one kind in a file that may subdivide badly.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Flaws {
    /// What they are, such as "Poles of 5 edges".
    pub kind: String,
    /// Each one's cage and vertices, as a [`Handle`](crate::Handle) has them. A face is known by one of its edges.
    pub places: Vec<(usize, [u32; 2])>,
}

/// From the worst to the mildest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    NonManifold,
    Flipped,
    Pole(std::cmp::Reverse<usize>),
    Ngon,
    Triangle,
    Open,
}

pub(crate) fn flaws(cages: &Asset) -> Result<Vec<Flaws>, Error> {
    let mut all = BTreeMap::<Kind, Vec<Site>>::new();
    for (cage, mesh) in cages.prototypes.iter().map(|prototype| &prototype.mesh).enumerate() {
        let topology = mesh.topology();
        let mut add = |kind, ends| all.entry(kind).or_default().push(site(cage, ends));
        let adjacency = topology.adjacency()?;
        for (&corner, kind) in adjacency.edges.iter().zip(&adjacency.kinds) {
            let ends =
                [corner as usize, topology.layout().next(corner as usize)].map(|end| topology.indices()[end]);
            match kind {
                EdgeKind::Interior => {}
                EdgeKind::Boundary => add(Kind::Open, ends),
                EdgeKind::Flipped => add(Kind::Flipped, ends),
                EdgeKind::Branching | EdgeKind::Degenerate => add(Kind::NonManifold, ends),
            }
        }
        // Among triangles alone, a valence of six is regular and a triangle is no exception.
        if topology.triangle_count() == topology.face_count() || mesh.rules().scheme == Scheme::Loop {
            continue;
        }
        topology
            .poles()?
            .for_each(|(vertex, valence)| add(Kind::Pole(std::cmp::Reverse(valence)), [vertex as u32; 2]));
        for face in topology.faces().filter(|face| face.len() != 4) {
            add(if face.len() == 3 { Kind::Triangle } else { Kind::Ngon }, [face[0], face[1]]);
        }
    }
    let name = |kind| match kind {
        Kind::NonManifold => "Non-manifold edges".to_owned(),
        Kind::Flipped => "Edges of flipped faces".to_owned(),
        Kind::Pole(valence) => format!("Poles of {} edges", valence.0),
        Kind::Ngon => "N-gons".to_owned(),
        Kind::Triangle => "Triangles".to_owned(),
        Kind::Open => "Open edges".to_owned(),
    };
    Ok(all.into_iter().map(|(kind, places)| Flaws { kind: name(kind), places }).collect())
}

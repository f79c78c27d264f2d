use planish_mesh::{Adjacency, EdgeKind, Topology};

/// Whether a vertex's faces are one fan that is open, or else one of three or more that is closed.
pub fn single_fan_is_open(topology: &Topology, adjacency: &Adjacency, vertex: usize) -> Option<bool> {
    let ring = adjacency.rings.at(vertex).iter().map(|&corner| corner as usize);
    let kind = |corner| adjacency.kinds[adjacency.edge_of(corner)];
    let mut sides = ring.clone().flat_map(|corner| [corner, topology.layout().previous(corner)]);
    let opening = ring.clone().find(|&corner| kind(corner) == EdgeKind::Boundary);
    let first = opening.or(ring.clone().next())?;
    let turn =
        |&corner: &usize| adjacency.across(topology.layout().previous(corner)).filter(|&next| next != first);
    let is_fan = sides.all(|side| matches!(kind(side), EdgeKind::Interior | EdgeKind::Boundary))
        && std::iter::successors(Some(first), turn).count() == ring.len();
    (is_fan && (opening.is_some() || ring.len() > 2)).then_some(opening.is_some())
}

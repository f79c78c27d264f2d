//! Numbers the edges in the order of their lowest corners.
//!
//! That is one pass with no branch: a corner that is not above its twin starts an edge, and any other copies its twin's.

use planish_parallel::{OutOfMemory, zeroed};

use super::twins::EdgeKind;

/// The fields of an [`Adjacency`](super::Adjacency) that have these names.
pub(super) struct Numbered {
    pub spokes: Vec<u32>,
    pub edges: Vec<u32>,
    pub kinds: Vec<EdgeKind>,
}

/// `odd_edges` has the lowest corner and the kind of every edge that may be other than interior or boundary. `spokes` is
/// an array to fill, with an item for each corner. The twins are left as they were found.
pub(super) fn number_edges(
    indices: &[u32],
    twins: &mut [u32],
    odd_edges: &[(u32, EdgeKind)],
    mut spokes: Vec<u32>,
) -> Result<Numbered, OutOfMemory> {
    // For the while, each later side of an odd edge has the lowest for its twin.
    let mut later = Vec::new();
    for &(first, _) in odd_edges {
        let mut corner = twins[first as usize];
        while corner != first {
            let next = std::mem::replace(&mut twins[corner as usize], first);
            later.push([corner, next, first]);
            corner = next;
        }
    }
    let count = twins.iter().zip(0..).map(|(&twin, corner)| u32::from(twin >= corner)).sum::<u32>() as usize;
    // The corners after the last edge's first are written to a spare place.
    let mut edges = zeroed::<u32>(count + 1)?;
    let mut kinds = Vec::new();
    kinds.try_reserve_exact(count).map_err(|_| OutOfMemory { bytes: count as u64 })?;
    kinds.resize(count, EdgeKind::Interior);
    let mut next = 0;
    for (corner, &twin) in twins.iter().enumerate() {
        let twin = twin as usize;
        let is_first = twin >= corner;
        let copied = spokes[twin.min(corner)] | 1;
        spokes[corner] = std::hint::select_unpredictable(is_first, 2 * next as u32, copied);
        edges[next] = corner as u32;
        if twin == corner {
            kinds[next] = EdgeKind::Boundary;
        }
        next += usize::from(is_first);
    }
    edges.pop();
    for [corner, twin, first] in later {
        twins[corner as usize] = twin;
        spokes[corner as usize] -= u32::from(indices[corner as usize] == indices[first as usize]);
    }
    for &(first, kind) in odd_edges {
        kinds[spokes[first as usize] as usize / 2] = kind;
    }
    Ok(Numbered { spokes, edges, kinds })
}

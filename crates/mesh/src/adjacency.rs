//! Who touches whom, by counting sort.
//!
//! Each corner stands for the side of its face that leaves it. Sides between the same two vertices make one
//! edge, except that a self-loop, and a side that its face has had before, is an edge of its own.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::edge_numbers::EdgeNumbers;
use crate::memory::{OutOfMemory, zeroed};
use crate::parallel::{for_each, join};
use crate::topology::{Faces, Topology};

/// A side that ends at a busier vertex than this is matched by sorting, which keeps a huge pole n log n.
const SCANNED_VALENCE: usize = 16;
const UNSET: u32 = u32::MAX;

/// The corners at each vertex, in ascending order.
#[derive(Clone, Debug)]
pub struct Rings {
    /// Vertex `v` has `corners[starts[v]..starts[v + 1]]`.
    pub starts: Vec<u32>,
    /// Every corner once.
    pub corners: Vec<u32>,
}

impl Rings {
    /// Sorts the corners by their vertex.
    pub fn new(vertex_count: usize, indices: &[u32]) -> Result<Self, OutOfMemory> {
        let mut starts = zeroed::<u32>(vertex_count + 2)?;
        for &vertex in indices {
            starts[vertex as usize + 2] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut corners = zeroed(indices.len())?;
        for (corner, &vertex) in indices.iter().enumerate() {
            let cursor = &mut starts[vertex as usize + 1];
            corners[*cursor as usize] = corner as u32;
            *cursor += 1;
        }
        starts.pop();
        Ok(Self { starts, corners })
    }

    /// Where a vertex's corners lie in `corners`.
    #[inline]
    pub fn range(&self, vertex: usize) -> std::ops::Range<usize> {
        self.starts[vertex] as usize..self.starts[vertex + 1] as usize
    }

    /// The corners at a vertex.
    #[inline]
    pub fn at(&self, vertex: usize) -> &[u32] {
        &self.corners[self.range(vertex)]
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.starts.len() - 1
    }
}

/// How faces meet at an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeKind {
    /// Two faces, wound the same way.
    Interior,
    /// One face.
    Boundary,
    /// Two faces, wound against each other.
    Flipped,
    /// Three or more faces.
    Branching,
    /// A self-loop, or an edge that one face has twice.
    Degenerate,
}

/// Edges, and the corners round each vertex.
#[derive(Clone, Debug)]
pub struct Adjacency {
    /// The corners at each vertex.
    pub rings: Rings,
    /// For each corner, twice its side's edge, plus one if the side runs against the edge.
    pub spokes: Vec<u32>,
    /// For each corner, the next corner on the same edge, in a circle.
    pub twins: Vec<u32>,
    /// For each edge, its lowest corner, which gives its direction.
    pub edges: Vec<u32>,
    /// For each edge, how its faces meet.
    pub kinds: Vec<EdgeKind>,
}

impl Adjacency {
    pub(crate) fn new(topology: &Topology) -> Result<Self, OutOfMemory> {
        let (indices, faces) = (topology.indices(), topology.layout());
        let rings = Rings::new(topology.vertex_count(), indices)?;
        let mut twins = match faces {
            // A constant lets the compiler turn each walk round a face into bit arithmetic.
            Faces::Quads => ordinary_twins(indices, || &Faces::Quads, &rings),
            _ => ordinary_twins(indices, || faces, &rings),
        }?;
        let odd_edges = match_odd_sides(indices, faces, &mut twins);
        let numbers = EdgeNumbers::new(&twins, &odd_edges)?;
        let (spokes, edges) = join(|| numbers.spokes(indices), || numbers.edges());
        let (spokes, (edges, kinds)) = (spokes?, edges?);
        Ok(Self { rings, spokes, twins, edges, kinds })
    }

    /// The edge of the side that leaves a corner.
    #[inline]
    pub fn edge_of(&self, corner: usize) -> usize {
        self.spokes[corner] as usize / 2
    }

    /// The corner across an interior edge.
    #[inline]
    pub fn across(&self, corner: usize) -> Option<usize> {
        (self.kinds[self.edge_of(corner)] == EdgeKind::Interior).then(|| self.twins[corner] as usize)
    }

    /// The corners whose sides lie on an edge.
    pub fn sides(&self, edge: usize) -> impl Iterator<Item = usize> + Clone {
        let first = self.edges[edge] as usize;
        std::iter::successors(Some(first), move |&corner| {
            Some(self.twins[corner] as usize).filter(|&next| next != first)
        })
    }

    /// The edge that each crease lies on, if any.
    pub fn crease_edges(&self, topology: &Topology) -> Vec<Option<usize>> {
        let (indices, faces) = (topology.indices(), topology.layout());
        let key = |[a, b]: [u32; 2]| u64::from(a.min(b)) << 32 | u64::from(a.max(b));
        let mut is_end = vec![false; topology.vertex_count()];
        let ends = topology.creases().iter().flat_map(|crease| crease.vertices);
        ends.for_each(|vertex| is_end[vertex as usize] = true);
        let rings =
            (0..is_end.len()).filter(|&vertex| is_end[vertex]).flat_map(|vertex| self.rings.at(vertex));
        let corners = rings.map(|&c| c as usize).filter(|&c| is_end[indices[faces.next(c)] as usize]);
        let mut sides: Vec<_> =
            corners.map(|c| (key([indices[c], indices[faces.next(c)]]), self.edge_of(c))).collect();
        sides.sort_unstable();
        let find =
            |wanted| sides.get(sides.partition_point(|side| side.0 < wanted)).filter(|s| s.0 == wanted);
        topology.creases().iter().map(|crease| find(key(crease.vertices)).map(|side| side.1)).collect()
    }
}

/// For each corner, its twin if its side is an interior or a boundary edge, and otherwise `UNSET`.
/// Every side of an edge is seen from the ring at either end, so all of them come to the same verdict.
fn ordinary_twins<'a>(
    indices: &[u32],
    faces: impl Fn() -> &'a Faces + Sync,
    rings: &Rings,
) -> Result<Vec<u32>, OutOfMemory> {
    const JOB: usize = 2048;
    // Each corner is in one ring, so each is stored once: atomics only let the threads share the array.
    let twins: Vec<AtomicU32> = bytemuck::try_zeroed_vec(indices.len())
        .map_err(|()| OutOfMemory { bytes: size_of_val(indices) as u64 })?;
    let is_busy = |vertex: u32| rings.range(vertex as usize).len() > SCANNED_VALENCE;
    for_each((0..rings.vertex_count()).step_by(JOB), |first| {
        for vertex in first..rings.vertex_count().min(first + JOB) {
            match rings.at(vertex) {
                // Spelled out so that the usual valence compiles without loops.
                ring @ [_, _, _, _] => ring_twins::<4>(ring, indices, faces(), is_busy, &twins),
                ring if is_busy(vertex as u32) => {
                    ring.iter().for_each(|&c| twins[c as usize].store(UNSET, Relaxed))
                }
                ring => ring_twins::<SCANNED_VALENCE>(ring, indices, faces(), is_busy, &twins),
            }
        }
    });
    Ok(twins.into_iter().map(AtomicU32::into_inner).collect())
}

/// For a ring of at most `N` corners. A side that leaves the vertex is matched with one that arrives there.
#[inline(always)]
fn ring_twins<const N: usize>(
    ring: &[u32],
    indices: &[u32],
    faces: &Faces,
    is_busy: impl Fn(u32) -> bool,
    twins: &[AtomicU32],
) {
    let [mut ahead, mut behind, mut arriving] = [[UNSET; N]; 3];
    for (slot, &corner) in ring.iter().enumerate() {
        arriving[slot] = faces.previous(corner as usize) as u32;
        (ahead[slot], behind[slot]) =
            (indices[faces.next(corner as usize)], indices[arriving[slot] as usize]);
    }
    for (&corner, far) in ring.iter().zip(ahead) {
        let (mut along, mut against, mut twin) = (0, 0, 0);
        for slot in 0..N {
            along += u32::from(ahead[slot] == far);
            against += u32::from(behind[slot] == far);
            twin |= arriving[slot] * u32::from(behind[slot] == far);
        }
        let twin = match (along, against) {
            _ if is_busy(far) || far == indices[corner as usize] => UNSET,
            (1, 0) => corner,
            (1, 1) if faces.face_of(twin as usize) != faces.face_of(corner as usize) => twin,
            _ => UNSET,
        };
        twins[corner as usize].store(twin, Relaxed);
    }
}

/// Links the sides that `ordinary_twins` left, and returns the lowest corner and the kind of each edge that they make.
fn match_odd_sides(indices: &[u32], faces: &Faces, twins: &mut [u32]) -> Vec<(u32, EdgeKind)> {
    let mut sides: Vec<([u32; 2], u32)> = (0..twins.len())
        .filter(|&corner| twins[corner] == UNSET)
        .map(|corner| {
            let (a, b) = (indices[corner], indices[faces.next(corner)]);
            ([a.min(b), a.max(b)], corner as u32)
        })
        .collect();
    sides.sort_unstable();
    let (mut kinds, mut joined) = (Vec::new(), Vec::<u32>::new());
    for group in sides.chunk_by(|a, b| a.0 == b.0) {
        joined.clear();
        for &([low, high], corner) in group {
            let face = faces.face_of(corner as usize);
            if low == high || joined.last().is_some_and(|&last| faces.face_of(last as usize) == face) {
                twins[corner as usize] = corner;
                kinds.push((corner, EdgeKind::Degenerate));
            } else {
                joined.push(corner);
            }
        }
        for (i, &corner) in joined.iter().enumerate() {
            twins[corner as usize] = joined[(i + 1) % joined.len()];
        }
        let kind = match joined[..] {
            [] => continue,
            [_, _, _, ..] => EdgeKind::Branching,
            _ if joined.len() < group.len() => EdgeKind::Degenerate,
            [_] => EdgeKind::Boundary,
            [a, b] if indices[a as usize] == indices[b as usize] => EdgeKind::Flipped,
            [_, _] => EdgeKind::Interior,
        };
        kinds.push((joined[0], kind));
    }
    kinds
}

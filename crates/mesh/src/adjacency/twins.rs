//! Finds the sides that lie on one edge.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::UVec4;

use super::rings::Rings;
use crate::faces::Faces;
use planish_parallel::for_each;

/// A side that ends at a busier vertex than this is matched by sorting, which keeps a huge pole n log n.
const SCANNED_VALENCE: usize = 16;
const UNSET: u32 = u32::MAX;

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

/// Gives each corner its twin if its side is an interior or a boundary edge, and otherwise `UNSET`.
/// Every side of an edge is seen from the ring at either end, so all of them come to the same verdict.
pub(super) fn ordinary_twins<'a>(
    indices: &[u32],
    faces: impl Fn() -> &'a Faces + Sync,
    rings: &Rings,
    twins: Vec<u32>,
) -> Vec<u32> {
    const JOB: usize = 2048;
    // Each corner is in one ring, so each is stored once: atomics only let the threads share the array.
    let twins: Vec<AtomicU32> = twins.into_iter().map(AtomicU32::new).collect();
    let has_busy =
        rings.starts.windows(2).fold(false, |any, ends| any | (ends[1] - ends[0] > SCANNED_VALENCE as u32));
    let is_busy = |vertex: u32| has_busy && rings.range(vertex as usize).len() > SCANNED_VALENCE;
    for_each((0..rings.vertex_count()).step_by(JOB), |first| {
        for vertex in first..rings.vertex_count().min(first + JOB) {
            match rings.at(vertex) {
                &[a, b, c, d]
                    if !has_busy
                        && closed_fan_twins(vertex as u32, [a, b, c, d], indices, faces(), &twins) => {}
                // Spelled out so that the usual valence compiles without loops.
                ring @ [_, _, _, _] => ring_twins::<4>(ring, indices, faces(), is_busy, &twins),
                ring if is_busy(vertex as u32) => {
                    ring.iter().for_each(|&c| twins[c as usize].store(UNSET, Relaxed))
                }
                ring => ring_twins::<SCANNED_VALENCE>(ring, indices, faces(), is_busy, &twins),
            }
        }
    });
    twins.into_iter().map(AtomicU32::into_inner).collect()
}

/// A shortcut for most of a large cage: four faces, and four different neighbours that each have an edge with two of those.
/// It does nothing at any other vertex, and says so. All four corners are matched at once, a lane each.
#[inline(always)]
fn closed_fan_twins(
    vertex: u32,
    ring: [u32; 4],
    indices: &[u32],
    faces: &Faces,
    twins: &[AtomicU32],
) -> bool {
    let turned =
        |lanes: [u32; 4], by: usize| -> [u32; 4] { std::array::from_fn(|lane| lanes[(lane + by) % 4]) };
    let same = |a: [u32; 4], b: [u32; 4]| {
        UVec4::from_array(std::array::from_fn(|lane| if a[lane] == b[lane] { u32::MAX } else { 0 }))
    };
    let [mut arriving, mut ahead, mut behind, mut owners] = [[0; 4]; 4];
    for (lane, &corner) in ring.iter().enumerate() {
        let corner = corner as usize;
        arriving[lane] = faces.previous(corner) as u32;
        ahead[lane] = indices[faces.next(corner)];
        behind[lane] = indices[faces.previous(corner)];
        owners[lane] = faces.face_of(corner) as u32;
    }
    let mut is_odd = same(ahead, [vertex; 4]) | same(ahead, behind);
    let mut is_matched = UVec4::ZERO;
    let mut found = UVec4::ZERO;
    for by in 1..4 {
        let matches = same(ahead, turned(behind, by));
        is_odd |= same(ahead, turned(ahead, by)) | same(owners, turned(owners, by));
        is_matched |= matches;
        found |= matches & UVec4::from(turned(arriving, by));
    }
    let is_closed_fan = (is_odd | !is_matched) == UVec4::ZERO;
    if is_closed_fan {
        for (corner, twin) in ring.into_iter().zip(found.to_array()) {
            twins[corner as usize].store(twin, Relaxed);
        }
    }
    is_closed_fan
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
        ahead[slot] = indices[faces.next(corner as usize)];
        behind[slot] = indices[arriving[slot] as usize];
    }
    for (&corner, far) in ring.iter().zip(ahead) {
        let mut along = 0;
        let mut against = 0;
        let mut twin = 0;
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
pub(super) fn match_odd_sides(indices: &[u32], faces: &Faces, twins: &mut [u32]) -> Vec<(u32, EdgeKind)> {
    if !twins.contains(&UNSET) {
        return Vec::new();
    }
    let mut sides: Vec<([u32; 2], u32)> = (0..twins.len())
        .filter(|&corner| twins[corner] == UNSET)
        .map(|corner| {
            let a = indices[corner];
            let b = indices[faces.next(corner)];
            ([a.min(b), a.max(b)], corner as u32)
        })
        .collect();
    sides.sort_unstable();
    let mut kinds = Vec::new();
    let mut joined = Vec::<u32>::new();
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

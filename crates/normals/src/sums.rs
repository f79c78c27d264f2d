//! Adds each face's weighted normal into its vertices, on all threads, with no adjacency and no atomics.
//!
//! Faces are taken in chunks of a fixed size. Each chunk owns a window of the vertices, guessed from where its
//! last faces point, and adds into that directly. What falls outside the window is spilled to a list, and the
//! lists are added in order afterwards. So the order of every sum is the same for any number of threads.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use glam::Vec4;
use planish_mesh::{Error, Faces};
use planish_parallel::{for_each, zeroed};

use crate::Weight;
use crate::batch::{BATCH, Batch};
use crate::face::Geometry;

const CHUNK: usize = 16 * 1024;

/// For each vertex, the weighted sum of its faces' normals and the sum of the weights.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sums {
    pub totals: Vec<Vec4>,
    spills: Vec<Vec<Term>>,
}

struct Window<'a> {
    first: usize,
    totals: &'a mut [Vec4],
    spill: &'a mut Vec<Term>,
}

impl Window<'_> {
    #[inline(always)]
    fn add(&mut self, vertex: u32, term: Vec4) {
        match self.totals.get_mut((vertex as usize).wrapping_sub(self.first)) {
            Some(total) => *total += term,
            None => self.spill.push((vertex, term.into())),
        }
    }
}

impl Sums {
    pub(crate) fn compute(&mut self, geometry: &Geometry, weight: Weight) -> Result<(), Error> {
        let topology = geometry.topology;
        let is_fresh = self.totals.len() != geometry.positions.len();
        if is_fresh {
            self.totals = zeroed(geometry.positions.len())?;
        }
        let face_count = topology.face_count();
        self.spills.resize_with(face_count.div_ceil(CHUNK), Vec::new);
        let mut rest = &mut self.totals[..];
        let mut first = 0;
        let jobs = self.spills.iter_mut().enumerate().map(|(chunk, spill)| {
            let faces = chunk * CHUNK..face_count.min((chunk + 1) * CHUNK);
            let last_corners =
                topology.indices()[..topology.layout().start(faces.end)].iter().rev().take(256);
            let reach = last_corners.max().map_or(0, |&vertex| (vertex as usize + 1).saturating_sub(first));
            let size = if faces.end == face_count { rest.len() } else { reach };
            let totals;
            (totals, rest) = std::mem::take(&mut rest).split_at_mut(size);
            first += size;
            (faces, Window { first: first - size, totals, spill })
        });
        let simd = Level::new();
        for_each(jobs, |(faces, window)| {
            window.spill.clear();
            if !is_fresh {
                window.totals.fill(Vec4::ZERO);
            }
            dispatch!(simd, _ => add_faces(geometry, faces, weight, window));
        });
        for &(vertex, term) in self.spills.iter().flatten() {
            self.totals[vertex as usize] += Vec4::from(term);
        }
        Ok(())
    }
}

/// A vertex, and what a face adds to its sum.
pub(crate) type Term = (u32, [f32; 4]);

/// Adds to a list the angle-weighted terms that some quads give to the first `count` vertices.
#[inline(always)]
pub(crate) fn list_terms(geometry: &Geometry, faces: &[usize], count: usize, terms: &mut Vec<Term>) {
    let mut window = Window { first: 0, totals: &mut [], spill: terms };
    let mut batch = Batch::new();
    for faces in faces.chunks(BATCH) {
        let quads = faces.iter().map(|face| &geometry.topology.indices()[4 * face..][..4]);
        let start = window.spill.len();
        add_batch(geometry, |lane| faces[lane], quads, Weight::Angle, &mut batch, &mut window);
        window.spill.extract_if(start.., |term| term.0 as usize >= count).for_each(drop);
    }
}

#[inline(always)]
fn add_faces(geometry: &Geometry, faces: Range<usize>, weight: Weight, mut window: Window) {
    let topology = geometry.topology;
    let mut batch = Batch::new();
    for faces in faces.clone().step_by(BATCH).map(|first| first..faces.end.min(first + BATCH)) {
        if let Faces::Quads = topology.layout() {
            let quads = topology.indices().as_chunks::<4>().0[faces.clone()].iter().map(|quad| &quad[..]);
            add_batch(geometry, |lane| faces.start + lane, quads, weight, &mut batch, &mut window);
        } else {
            add_batch(
                geometry,
                |lane| faces.start + lane,
                faces.clone().map(|face| topology.face(face)),
                weight,
                &mut batch,
                &mut window,
            );
        }
    }
}

#[inline(always)]
fn add_batch<'a>(
    geometry: &Geometry,
    number: impl Fn(usize) -> usize,
    faces: impl Iterator<Item = &'a [u32]> + Clone,
    weight: Weight,
    batch: &mut Batch,
    window: &mut Window,
) {
    faces.clone().zip(0..BATCH).for_each(|(vertices, lane)| batch.load(lane, vertices, geometry.positions));
    batch.compute(geometry.scale, weight);
    for (vertices, lane) in faces.zip(0..BATCH) {
        match batch.normal(lane).filter(|_| vertices.len() <= 4) {
            Some(term) => vertices
                .iter()
                .zip(&batch.weights)
                .for_each(|(&vertex, weights)| window.add(vertex, term * weights[lane])),
            None => add_exact(geometry, number(lane), weight, window),
        }
    }
}

#[cold]
fn add_exact(geometry: &Geometry, face: usize, weight: Weight, window: &mut Window) {
    let (normal, twice_area) = geometry.exact(face);
    for corner in geometry.topology.face_corners(face).filter(|_| twice_area > 0.0) {
        let weight = geometry.exact_weight(corner, weight, || twice_area);
        window.add(geometry.topology.indices()[corner], normal.extend(1.0) * weight);
    }
}

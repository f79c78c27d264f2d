//! Adds each face's weighted normal into its vertices, on all threads, with no adjacency and no atomics.
//!
//! Faces are taken in chunks of a fixed size. Each chunk owns a window of the vertices, guessed from where its
//! last faces point, and adds into that directly. What falls outside the window is spilled to a list, and the
//! lists are added in order afterwards. So the order of every sum is the same for any number of threads.

use std::ops::Range;

use glam::Vec4;
use planish_mesh::Error;
use planish_mesh::internal::{Faces, for_each, zeroed};

use crate::Weight;
use crate::face::Geometry;

const CHUNK: usize = 16 * 1024;

/// For each vertex, the weighted sum of its faces' normals and the sum of the weights.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sums {
    pub totals: Vec<Vec4>,
    spills: Vec<Vec<(u32, [f32; 4])>>,
}

struct Window<'a> {
    first: usize,
    totals: &'a mut [Vec4],
    spill: &'a mut Vec<(u32, [f32; 4])>,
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
        let (topology, is_fresh) = (geometry.topology, self.totals.len() != geometry.positions.len());
        if is_fresh {
            self.totals = zeroed(geometry.positions.len())?;
        }
        let face_count = topology.face_count();
        self.spills.resize_with(face_count.div_ceil(CHUNK), Vec::new);
        let (mut rest, mut first) = (&mut self.totals[..], 0);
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
        for_each(jobs, |(faces, window)| {
            window.spill.clear();
            if !is_fresh {
                window.totals.fill(Vec4::ZERO);
            }
            // Each weight gets a loop of its own, with the choice made outside it.
            match weight {
                Weight::Angle => add_faces(geometry, faces, || Weight::Angle, window),
                Weight::Uniform => add_faces(geometry, faces, || Weight::Uniform, window),
                Weight::Area => add_faces(geometry, faces, || Weight::Area, window),
                Weight::Max => add_faces(geometry, faces, || Weight::Max, window),
            }
        });
        for &(vertex, term) in self.spills.iter().flatten() {
            self.totals[vertex as usize] += Vec4::from(term);
        }
        Ok(())
    }
}

fn add_faces(geometry: &Geometry, faces: Range<usize>, weight: impl Fn() -> Weight, mut window: Window) {
    let (geometry, topology) = (*geometry, geometry.topology);
    if let Faces::Quads = topology.layout() {
        for (&quad, face) in topology.indices().as_chunks::<4>().0[faces.clone()].iter().zip(faces) {
            add_small(&geometry, face, quad, weight(), &mut window);
        }
        return;
    }
    for face in faces {
        match *topology.face(face) {
            [a, b, c] => add_small(&geometry, face, [a, b, c], weight(), &mut window),
            [a, b, c, d] => add_small(&geometry, face, [a, b, c, d], weight(), &mut window),
            _ => add_exact(&geometry, face, weight(), &mut window),
        }
    }
}

#[inline(always)]
fn add_small<const N: usize>(
    geometry: &Geometry,
    face: usize,
    vertices: [u32; N],
    weight: Weight,
    window: &mut Window,
) {
    let Some((normal, weights)) = geometry.quick(vertices, weight) else {
        return add_exact(geometry, face, weight, window);
    };
    let term = normal.extend(1.0);
    for (corner, vertex) in vertices.into_iter().enumerate() {
        window.add(vertex, term * weights[corner]);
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

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::adjacency::Adjacency;
use crate::error::{Error, check_count, check_indices};
use crate::faces::Faces;
use crate::marks::KnownSides;
use planish_parallel::OutOfMemory;

/// A sharpness of this or more never decays.
pub const INFINITELY_SHARP: f32 = 10.0;

/// A sharp edge.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crease {
    /// The edge's two ends, in either order.
    pub vertices: [u32; 2],
    /// For how many levels the edge stays sharp.
    pub sharpness: f32,
}

impl Crease {
    /// A crease between two vertices. Sharpness is clamped to `0..=INFINITELY_SHARP`.
    pub fn new(from: u32, to: u32, sharpness: f32) -> Self {
        Self { vertices: [from, to], sharpness: clamp_sharpness(sharpness) }
    }
}

/// A vertex that holds its place, as OBJ's `t corner` tag asks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SharpVertex {
    /// Which vertex.
    pub vertex: u32,
    /// For how many levels it stays where it is.
    pub sharpness: f32,
}

impl SharpVertex {
    /// A sharp vertex. Sharpness is clamped to `0..=INFINITELY_SHARP`.
    pub fn new(vertex: u32, sharpness: f32) -> Self {
        Self { vertex, sharpness: clamp_sharpness(sharpness) }
    }
}

fn clamp_sharpness(sharpness: f32) -> f32 {
    if sharpness > 0.0 { sharpness.min(INFINITELY_SHARP) } else { 0.0 }
}

/// Everything about a mesh that stays the same when its vertices move: faces, creases and holes.
#[derive(Clone, Debug)]
pub struct Topology {
    vertex_count: usize,
    indices: Arc<Vec<u32>>,
    faces: Faces,
    creases: Vec<Crease>,
    sharp_vertices: Vec<SharpVertex>,
    holes: Vec<u32>,
    /// What subdivision knows of the sides that it made.
    pub(crate) known_sides: Option<Arc<dyn KnownSides>>,
    adjacency: Arc<OnceLock<Arc<Adjacency>>>,
}

impl Topology {
    /// Faces from one array of vertex indices and the number of corners of each face.
    pub fn new(vertex_count: usize, indices: Vec<u32>, face_sizes: &[u32]) -> Result<Self, Error> {
        if let Some(face) = face_sizes.iter().position(|&size| size < 3) {
            return Err(Error::ShortFace { face, corners: face_sizes[face] as usize });
        }
        check_count("corners", indices.len(), face_sizes.iter().map(|&size| size as usize).sum())?;
        let faces = if face_sizes.iter().all(|&size| size == 4) {
            Faces::Quads
        } else if face_sizes.iter().all(|&size| size == 3) {
            Faces::Triangles
        } else {
            let ends = face_sizes.iter().scan(0u32, |end, &size| {
                *end = end.wrapping_add(size);
                Some(*end)
            });
            Faces::Mixed { starts: Arc::new([0].into_iter().chain(ends).collect()), owners: Arc::default() }
        };
        Self::checked(vertex_count, indices, faces)
    }

    /// Faces from a list of vertex indices for each.
    pub fn from_faces<F: AsRef<[u32]>>(
        vertex_count: usize,
        faces: impl IntoIterator<Item = F>,
    ) -> Result<Self, Error> {
        let mut indices = Vec::new();
        let mut sizes = Vec::new();
        for face in faces {
            indices.extend_from_slice(face.as_ref());
            sizes.push(face.as_ref().len() as u32);
        }
        Self::new(vertex_count, indices, &sizes)
    }

    /// Triangles from three indices each.
    pub fn from_triangles(vertex_count: usize, indices: Vec<u32>) -> Result<Self, Error> {
        check_count("corners", indices.len(), indices.len().next_multiple_of(3))?;
        Self::checked(vertex_count, indices, Faces::Triangles)
    }

    fn checked(vertex_count: usize, indices: Vec<u32>, faces: Faces) -> Result<Self, Error> {
        for (what, count) in [("vertices", vertex_count), ("corners", indices.len())] {
            if count >= u32::MAX as usize {
                return Err(Error::TooLarge { what });
            }
        }
        check_indices("vertex", indices.iter().copied(), vertex_count)?;
        Ok(Self::trusted(vertex_count, Arc::new(indices), faces, None))
    }

    /// Skips validation, for indices that a formula made.
    pub fn trusted(
        vertex_count: usize,
        indices: Arc<Vec<u32>>,
        faces: Faces,
        known_sides: Option<Arc<dyn KnownSides>>,
    ) -> Self {
        Self {
            vertex_count,
            indices,
            faces,
            creases: Vec::new(),
            sharp_vertices: Vec::new(),
            holes: Vec::new(),
            known_sides,
            adjacency: Arc::default(),
        }
    }

    /// Replaces the creases. Of two on one edge the later counts, and one that is on no edge does nothing.
    pub fn with_creases(self, creases: Vec<Crease>) -> Result<Self, Error> {
        check_indices("vertex", creases.iter().flat_map(|crease| crease.vertices), self.vertex_count)?;
        Ok(Self { creases, ..self })
    }

    /// Replaces the sharp vertices.
    pub fn with_sharp_vertices(self, sharp_vertices: Vec<SharpVertex>) -> Result<Self, Error> {
        check_indices("vertex", sharp_vertices.iter().map(|sharp| sharp.vertex), self.vertex_count)?;
        Ok(Self { sharp_vertices, ..self })
    }

    /// Replaces the holes: faces that shape their neighbours but are left out of a subdivided mesh.
    pub fn with_holes(self, mut holes: Vec<u32>) -> Result<Self, Error> {
        check_indices("face", holes.iter().copied(), self.face_count())?;
        holes.sort_unstable();
        holes.dedup();
        Ok(Self { holes, ..self })
    }

    /// The number of vertices, used or not.
    pub fn vertex_count(&self) -> usize {
        self.vertex_count
    }

    /// The number of faces.
    pub fn face_count(&self) -> usize {
        self.faces.count(self.indices.len())
    }

    /// The vertex at each corner, face after face.
    #[inline]
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// Where a face lies in [`indices`](Self::indices). Panics if there is no such face.
    #[inline]
    pub fn face_corners(&self, face: usize) -> Range<usize> {
        self.faces.corners(face)
    }

    /// The vertices of a face. Panics if there is no such face.
    #[inline]
    pub fn face(&self, face: usize) -> &[u32] {
        &self.indices[self.face_corners(face)]
    }

    /// The vertices of each face.
    pub fn faces(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        (0..self.face_count()).map(|face| self.face(face))
    }

    /// For each vertex, how many faces' corners are at it.
    pub fn valences(&self) -> Vec<u32> {
        let mut valences = vec![0; self.vertex_count()];
        for &vertex in self.indices() {
            valences[vertex as usize] += 1;
        }
        valences
    }

    /// How many triangles the faces make.
    pub fn triangle_count(&self) -> usize {
        self.indices.len() - 2 * self.face_count()
    }

    /// The sharp edges.
    pub fn creases(&self) -> &[Crease] {
        &self.creases
    }

    /// The sharp vertices.
    pub fn sharp_vertices(&self) -> &[SharpVertex] {
        &self.sharp_vertices
    }

    /// The faces that are holes, in order.
    pub fn holes(&self) -> &[u32] {
        &self.holes
    }

    /// Whether it has a crease, a sharp vertex or a hole.
    pub fn has_tags(&self) -> bool {
        self.creases().len() + self.sharp_vertices().len() + self.holes().len() > 0
    }

    /// Runs of faces: how many corners each has, and how many there are.
    pub fn face_sizes(&self) -> Vec<(u32, u32)> {
        let mut runs = Vec::<(u32, u32)>::new();
        for size in self.faces().map(|face| face.len() as u32) {
            match runs.last_mut().filter(|run| run.0 == size) {
                Some(run) => run.1 += 1,
                None => runs.push((size, 1)),
            }
        }
        runs
    }

    /// Whether subdivision made these faces.
    pub fn is_refined(&self) -> bool {
        self.known_sides.is_some()
    }

    /// Where its faces start.
    #[inline]
    pub fn layout(&self) -> &Faces {
        &self.faces
    }

    /// Its indices, for another topology to share.
    pub fn shared_indices(&self) -> &Arc<Vec<u32>> {
        &self.indices
    }

    /// The most that making its [`adjacency`](Self::adjacency) takes.
    pub fn adjacency_bytes(&self) -> u64 {
        Adjacency::BYTES_PER_CORNER * self.indices.len() as u64
    }

    /// The edges and the corners round each vertex, made on first use.
    pub fn adjacency(&self) -> Result<&Arc<Adjacency>, OutOfMemory> {
        if let Some(adjacency) = self.adjacency.get() {
            return Ok(adjacency);
        }
        // Built outside `get_or_init`, whose lock a rayon thread could meet again while it steals work.
        let adjacency = Arc::new(Adjacency::new(self.vertex_count, &self.indices, &self.faces)?);
        Ok(self.adjacency.get_or_init(|| adjacency))
    }

    /// The edge that each crease lies on, if any.
    pub fn crease_edges(&self, adjacency: &Adjacency) -> Vec<Option<usize>> {
        let indices = self.indices();
        let faces = self.layout();
        let key = |[a, b]: [u32; 2]| u64::from(a.min(b)) << 32 | u64::from(a.max(b));
        let mut is_end = vec![false; self.vertex_count()];
        let ends = self.creases().iter().flat_map(|crease| crease.vertices);
        ends.for_each(|vertex| is_end[vertex as usize] = true);
        let rings =
            (0..is_end.len()).filter(|&vertex| is_end[vertex]).flat_map(|vertex| adjacency.rings.at(vertex));
        let corners = rings.map(|&c| c as usize).filter(|&c| is_end[indices[faces.next(c)] as usize]);
        let mut sides: Vec<_> =
            corners.map(|c| (key([indices[c], indices[faces.next(c)]]), adjacency.edge_of(c))).collect();
        sides.sort_unstable();
        let find =
            |wanted| sides.get(sides.partition_point(|side| side.0 < wanted)).filter(|s| s.0 == wanted);
        self.creases().iter().map(|crease| find(key(crease.vertices)).map(|side| side.1)).collect()
    }
}

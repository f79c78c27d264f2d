use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// Which corners belong to which face. A corner is a place in the index array.
#[derive(Clone, Debug)]
pub enum Faces {
    /// Every face has three corners.
    Triangles,
    /// Every face has four corners.
    Quads,
    /// Face `f` has the corners `starts[f]..starts[f + 1]`.
    Mixed {
        /// One more entry than there are faces.
        starts: Arc<Vec<u32>>,
        /// The face of each corner, made on first use.
        owners: Arc<OnceLock<Vec<u32>>>,
    },
}

impl Faces {
    /// The number of faces, given the number of corners.
    #[inline]
    pub fn count(&self, corners: usize) -> usize {
        match self {
            Self::Triangles => corners / 3,
            Self::Quads => corners / 4,
            Self::Mixed { starts, .. } => starts.len() - 1,
        }
    }

    /// The first corner of a face, or the number of corners for the face after the last.
    #[inline]
    pub fn start(&self, face: usize) -> usize {
        match self {
            Self::Triangles => 3 * face,
            Self::Quads => 4 * face,
            Self::Mixed { starts, .. } => starts[face] as usize,
        }
    }

    /// The corners of a face.
    #[inline]
    pub fn corners(&self, face: usize) -> Range<usize> {
        self.start(face)..self.start(face + 1)
    }

    /// The face that a corner belongs to.
    #[inline]
    pub fn face_of(&self, corner: usize) -> usize {
        match self {
            Self::Triangles => corner / 3,
            Self::Quads => corner / 4,
            Self::Mixed { starts, owners } => owners.get_or_init(|| corner_owners(starts))[corner] as usize,
        }
    }

    /// The next corner round the face.
    #[inline]
    pub fn next(&self, corner: usize) -> usize {
        if let Self::Quads = self {
            return corner & !3 | (corner + 1) & 3;
        }
        let corners = self.corners(self.face_of(corner));
        if corner + 1 == corners.end { corners.start } else { corner + 1 }
    }

    /// The previous corner round the face.
    #[inline]
    pub fn previous(&self, corner: usize) -> usize {
        if let Self::Quads = self {
            return corner & !3 | (corner + 3) & 3;
        }
        let corners = self.corners(self.face_of(corner));
        if corner == corners.start { corners.end - 1 } else { corner - 1 }
    }
}

#[cold]
fn corner_owners(starts: &[u32]) -> Vec<u32> {
    let sizes = starts.windows(2).map(|pair| (pair[1] - pair[0]) as usize);
    sizes.zip(0..).flat_map(|(size, face)| std::iter::repeat_n(face, size)).collect()
}

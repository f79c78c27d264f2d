use std::ops::Range;
use std::sync::Arc;

/// What a file says about a run of faces or an element.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Labels {
    /// The object's name.
    pub object: Option<Arc<str>>,
    /// The group's name, or several with spaces between them.
    pub group: Option<Arc<str>>,
    /// An index into [`Mesh::materials`](crate::Mesh::materials).
    pub material: Option<u32>,
    /// The smoothing group. Zero is none.
    pub smoothing_group: u32,
}

/// A run of faces with the same labels.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// Which faces.
    pub faces: Range<usize>,
    /// What they share.
    pub labels: Labels,
}

impl Part {
    /// A run of faces with these labels.
    pub fn new(faces: Range<usize>, labels: Labels) -> Self {
        Self { faces, labels }
    }
}

/// Whether an [`Element`] joins its vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ElementKind {
    /// A polyline, OBJ's `l`.
    Line,
    /// Loose points, OBJ's `p`.
    Points,
}

/// A polyline or some points. Subdivision keeps them, on the vertices that they name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Element {
    /// A polyline or points.
    pub kind: ElementKind,
    /// Its vertices, in order.
    pub vertices: Vec<u32>,
    /// Its object, group and material.
    pub labels: Labels,
}

impl Element {
    /// A polyline or some points.
    pub fn new(kind: ElementKind, vertices: Vec<u32>, labels: Labels) -> Self {
        Self { kind, vertices, labels }
    }
}

use planish_mesh::{Adjacency, Counts};
use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

/// How much each face counts toward the normal at one of its corners.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[derive(EnumMessage, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Weight {
    /// By the corner's angle (Thürmer and Wüthrich 1998), so that cutting a face in two changes nothing.
    #[default]
    Angle,
    /// All alike: the plain average of the face normals (Gouraud 1971).
    Uniform,
    /// By the face's area.
    Area,
    /// By the sine of the angle over the lengths of its two sides (Max 1999), which is exact on a sphere.
    Max,
}

/// Whether normals are shared between faces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[derive(EnumMessage, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Shading {
    /// They are, except where they split.
    #[default]
    Smooth,
    /// Each polygon has one normal.
    Flat,
}

/// How to generate normals. The default is smooth everywhere, weighted by angle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    pub(crate) shading: Shading,
    pub(crate) weight: Weight,
    pub(crate) split_deviation: Option<f32>,
    pub(crate) smooth_angle: Option<f32>,
    pub(crate) smoothing_groups: bool,
    pub(crate) creases: bool,
    pub(crate) is_exact: bool,
    /// A quicker formula will do inside the grids of a refined mesh.
    pub(crate) by_grid: bool,
}

impl Options {
    /// Sets smooth or flat shading. Flat overrides everything else.
    pub fn shading(self, shading: Shading) -> Self {
        Self { shading, ..self }
    }

    /// Sets the weight.
    pub fn weight(self, weight: Weight) -> Self {
        Self { weight, ..self }
    }

    /// Gives each face its own normal at a vertex whose face normals have a standard deviation above the
    /// threshold, as Aleph One's `norm_split` does with uniform weights on triangles.
    pub fn split_deviation(self, threshold: Option<f32>) -> Self {
        Self { split_deviation: threshold, ..self }
    }

    /// Makes edges hard that bend by more than this many degrees.
    pub fn smooth_angle(self, degrees: Option<f32>) -> Self {
        Self { smooth_angle: degrees, ..self }
    }

    /// Makes edges hard unless both faces are in one smoothing group, other than zero.
    pub fn smoothing_groups(self, smoothing_groups: bool) -> Self {
        Self { smoothing_groups, ..self }
    }

    /// Makes the topology's creases hard.
    pub fn creases(self, creases: bool) -> Self {
        Self { creases, ..self }
    }

    /// Keeps [`Source::Auto`](crate::Source::Auto) to the weight's own formula on a refined mesh too. Otherwise it
    /// may take a quicker one there, which is within a degree.
    pub fn exact(self, is_exact: bool) -> Self {
        Self { is_exact, ..self }
    }

    /// Whether any vertex might split, wherever the creases are.
    pub(crate) fn splits_anywhere(&self) -> bool {
        self.split_deviation.is_some() || self.smooth_angle.is_some() || self.smoothing_groups
    }

    /// The most that generating normals holds at once, with the result, for a mesh that is some level of a cage.
    pub fn peak_bytes(&self, mesh: &Counts, level: u32) -> u64 {
        /// A normal, and a sum of them.
        const PER_VERTEX: u64 = 28;
        /// Small grids go the general way, which sums in wide numbers.
        const PER_VERTEX_OF_SMALL_GRID: u64 = 60;
        const INDEX: u64 = size_of::<u32>() as u64;
        if self.shading == Shading::Flat {
            return mesh.corners.saturating_mul(2 * INDEX);
        }
        let splits = self.split_deviation.is_some() || self.smooth_angle.is_some() || self.smoothing_groups;
        let needs_edges = splits || level == 0;
        let per_corner = if needs_edges { 3 * INDEX + Adjacency::BYTES_PER_CORNER } else { INDEX };
        let per_vertex = if !needs_edges && level <= 2 { PER_VERTEX_OF_SMALL_GRID } else { PER_VERTEX };
        mesh.vertices.saturating_mul(per_vertex).saturating_add(mesh.corners.saturating_mul(per_corner))
    }
}

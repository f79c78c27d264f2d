//! Where the objects lie, and what follows from their size: the grid and the scale of curvature.

use glam::DVec3;
use planish_mesh::Mesh;
use planish_render::{Axis, Placement, Segment};

/// The gap between arranged objects, each of which has a longest side of one.
const GAP: f64 = 0.15;
/// Framing looks at no more of a cage's corners than this.
const MOST_POINTS: usize = 200_000;

#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub placements: Vec<Placement>,
    /// Enough of the cages' points, in the world, to frame them by.
    pub points: Vec<[f64; 3]>,
}

/// Points from all over what is drawn of a cage. Unused vertices are not drawn.
fn drawn_points(mesh: &Mesh) -> Vec<[f32; 3]> {
    let corners = mesh.topology().indices();
    let elements = mesh.elements().iter().flat_map(|element| &element.vertices);
    let used = corners.iter().step_by((corners.len() / MOST_POINTS) | 1).chain(elements);
    let points: Vec<_> = used.map(|&vertex| mesh.positions()[vertex as usize]).collect();
    let points = if points.is_empty() { mesh.positions().to_vec() } else { points };
    points.into_iter().filter(|point| point.iter().all(|x| x.is_finite())).collect()
}

fn bounds(points: impl Iterator<Item = [f64; 3]> + Clone) -> [DVec3; 2] {
    let points = points.map(DVec3::from);
    [points.clone().reduce(DVec3::min), points.reduce(DVec3::max)].map(Option::unwrap_or_default)
}

impl Layout {
    pub(crate) fn new<'a>(cages: impl Iterator<Item = &'a Mesh>, is_arranged: bool, up: Axis) -> Self {
        let (mut layout, mut end, [right, up, _]) = (Self::default(), 0.0, up.basis().map(DVec3::from));
        for cage in cages {
            let (points, mut placement) = (drawn_points(cage), Placement::new(1.0, cage.origin()));
            if is_arranged {
                let [low, high] = bounds(points.iter().map(|point| point.map(f64::from)));
                let scale = 1.0 / Some((high - low).max_element()).filter(|&side| side > 0.0).unwrap_or(1.0);
                let half = |axis: DVec3| (high - low).dot(axis.abs()) * scale / 2.0;
                placement = Placement::new(
                    scale,
                    (right * (end + half(right)) + up * half(up) - low.midpoint(high) * scale).into(),
                );
                end += 2.0 * half(right) + GAP;
            }
            layout.points.extend(points.into_iter().map(|point| placement.apply(point)));
            layout.placements.push(placement);
        }
        layout
    }

    fn size(&self) -> f64 {
        let [low, high] = bounds(self.points.iter().copied());
        Some(low.distance(high)).filter(|&size| size > 0.0).unwrap_or(1.0)
    }

    /// The curvature that is wholly red: about that of a ball a sixteenth as wide as the scene, as a round number.
    pub(crate) fn top_curvature(&self) -> f64 {
        format!("{:.0e}", 32.0 / self.size()).parse().unwrap_or(1.0)
    }

    /// A grid under the objects whose squares are a power of ten, or half or a fifth of one.
    pub(crate) fn grid(&self, up: Axis) -> (Vec<Segment>, Placement) {
        let ([low, high], axis, size) =
            (bounds(self.points.iter().copied()), DVec3::from(up.basis()[1]), self.size());
        let decade = 10f64.powf((size / 6.0).log10().floor());
        let step = [5.0, 2.0]
            .map(|times| times * decade)
            .into_iter()
            .find(|&step| step <= size / 6.0)
            .unwrap_or(decade);
        let centre = (low.midpoint(high) / step).round();
        let floor = low.dot(axis).min(high.dot(axis));
        let offset = (centre - axis * centre.dot(axis)) * step + axis * floor;
        (
            crate::view::overlay::grid(up, (size / step).ceil() as i32, (-centre).as_vec3().into()),
            Placement::new(step, offset.into()),
        )
    }
}

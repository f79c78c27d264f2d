//! Where the objects lie, and the grid under them.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use planish_mesh::{Asset, Axis, Space};

use crate::view::overlay::Stroke;

/// The gap between arranged objects, each of which has a longest side of one.
const GAP: f64 = 0.15;
/// Framing looks at no more of a cage's corners than this.
const MOST_POINTS: usize = 200_000;

#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    /// For each file, the instances of each of its cages.
    pub placements: Vec<Vec<Arc<[DAffine3]>>>,
    /// Enough of the cages' points, in the world, to frame them by.
    pub points: Arc<Vec<[f64; 3]>>,
    /// The axis and the unit that all are brought to: those of the first that states them.
    pub space: Space,
    bounds: [DVec3; 2],
    /// For each file, what it is multiplied by and what is then added, to arrange it.
    pub arrangement: Vec<(f64, DVec3)>,
}

/// Points from all over what is drawn of a model, in its own world. Unused vertices are not drawn.
fn drawn_points(model: &Asset) -> Vec<[f64; 3]> {
    let step =
        (model.total(|mesh| mesh.topology().indices().len() as u64) as usize).div_ceil(MOST_POINTS) | 1;
    let mut all = Vec::new();
    for (mesh, instance) in model.instances() {
        let elements = mesh.elements().iter().flat_map(|element| &element.vertices);
        let used = mesh
            .topology()
            .indices()
            .iter()
            .step_by(step)
            .chain(elements)
            .map(|&vertex| &mesh.positions()[vertex as usize]);
        let points = used.chain(if mesh.is_cloud() { mesh.positions() } else { &[] });
        let matrix = instance.to_world(mesh);
        all.extend(
            points
                .map(|&point| matrix.transform_point3(Vec3::from(point).as_dvec3()))
                .filter(|point| point.is_finite())
                .map(<[f64; 3]>::from),
        );
    }
    all
}

fn bounds(points: impl Iterator<Item = [f64; 3]> + Clone) -> [DVec3; 2] {
    let points = points.map(DVec3::from);
    [points.clone().reduce(DVec3::min), points.reduce(DVec3::max)].map(Option::unwrap_or_default)
}

fn scaled_and_moved(scale: f64, offset: DVec3) -> DAffine3 {
    DAffine3::from_translation(offset) * DAffine3::from_scale(DVec3::splat(scale))
}

fn placements(model: &Asset, scale: f64, offset: DVec3) -> Vec<Arc<[DAffine3]>> {
    let arrangement = scaled_and_moved(scale, offset);
    let of_cage = |cage: &planish_mesh::Prototype| {
        cage.instances.iter().map(|node| arrangement * node.to_world(&cage.mesh)).collect()
    };
    model.prototypes.iter().map(of_cage).collect()
}

impl Layout {
    pub(crate) fn new<'a>(models: impl Iterator<Item = &'a Asset>, is_arranged: bool, up: Axis) -> Self {
        let mut layout = Self::default();
        let mut end = 0.0;
        let [right, up, _] = up.basis().map(DVec3::from);
        for model in models {
            layout.space = layout.space.or(model.space());
            let model = &model.in_space(layout.space);
            let points = drawn_points(model);
            let mut scale = 1.0;
            let mut offset = DVec3::ZERO;
            if is_arranged {
                let [low, high] = bounds(points.iter().copied());
                scale = 1.0 / Some((high - low).max_element()).filter(|&side| side > 0.0).unwrap_or(1.0);
                let half = |axis: DVec3| (high - low).dot(axis.abs()) * scale / 2.0;
                offset = right * (end + half(right)) + up * half(up) - low.midpoint(high) * scale;
                end += 2.0 * half(right) + GAP;
            }
            Arc::make_mut(&mut layout.points)
                .extend(points.into_iter().map(|point| (DVec3::from(point) * scale + offset).to_array()));
            layout.arrangement.push((scale, offset));
            layout.placements.push(placements(model, scale, offset));
        }
        layout.bounds = bounds(layout.points.iter().copied());
        layout
    }

    /// For the same models in another pose. The grid and the arrangement stay.
    pub(crate) fn with_poses<'a>(&self, models: impl Iterator<Item = &'a Asset>) -> Self {
        let mut layout = self.clone();
        for ((model, &(scale, offset)), old) in models.zip(&self.arrangement).zip(&mut layout.placements) {
            if !model.clips.is_empty() {
                *old = placements(&model.in_space(self.space), scale, offset);
            }
        }
        layout
    }

    /// The corners of the box round each of those models.
    pub(crate) fn corners<'a>(&self, models: impl Iterator<Item = &'a Asset>) -> Vec<[f64; 3]> {
        let mut corners = Vec::new();
        for (model, &(scale, offset)) in models.zip(&self.arrangement) {
            let Some(ends) = model.in_space(self.space).bounds() else { continue };
            let corner = |bits: usize| DVec3::from([0, 1, 2].map(|axis| ends[bits >> axis & 1][axis]));
            corners.extend((0..8).map(|bits| (corner(bits) * scale + offset).to_array()));
        }
        corners
    }

    pub(crate) fn centre(&self) -> DVec3 {
        self.bounds[0].midpoint(self.bounds[1])
    }

    pub(crate) fn size(&self) -> f64 {
        let [low, high] = self.bounds;
        Some(low.distance(high)).filter(|&size| size > 0.0).unwrap_or(1.0)
    }

    /// A grid under the objects whose squares are a power of ten, or half or a fifth of one.
    pub(crate) fn grid(&self, up: Axis) -> (Vec<Stroke>, DAffine3) {
        let [low, high] = self.bounds;
        let axis = DVec3::from(up.basis()[1]);
        let size = self.size();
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
            scaled_and_moved(step, offset),
        )
    }
}

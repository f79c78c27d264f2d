//! How far a file's numbers may be from those that were meant.

use glam::{DVec3, Vec3};
use planish_mesh::Mesh;

/// A subdivision gives the mesh back if it is within this share of its diagonal.
const EXACT: f64 = 1e-5;
/// Coarser steps than this share of the diagonal are taken for design, and not for rounding.
const COARSEST: f64 = 5e-4;

#[derive(Clone, Copy, Debug)]
pub(super) struct Rounding {
    /// About the furthest that rounding has moved a point.
    pub noise: f32,
    /// How near a subdivision must come.
    pub tolerance: f32,
}

/// Whether some numbers are all a whole number of steps apart, up to a slack.
fn are_stepped(numbers: &[f64], step: f64, slack: f64) -> bool {
    let is_whole = |gap: f64| (gap - (gap / step).round() * step).abs() <= slack;
    step > 5.0 * slack && numbers.windows(2).all(|pair| is_whole(pair[1] - pair[0]))
}

impl Rounding {
    /// That of 32-bit numbers, and then any coarser one that a mesh's numbers suggest. They may only happen to be round.
    ///
    /// Text has so many decimals, and packed files so many bits of a side or of a power of two.
    pub(super) fn likely(mesh: &Mesh) -> Vec<Self> {
        const SAMPLES: usize = 4000;
        let [low, high] = mesh.bounds().unwrap_or_default().map(|corner| Vec3::from(corner).as_dvec3());
        let sides = high - low;
        let float = f64::from(f32::EPSILON) * low.abs().max(high.abs()).max_element();
        let step_along = |axis: usize| {
            let points = mesh.positions().iter().step_by(mesh.positions().len().div_ceil(SAMPLES).max(1));
            let mut numbers: Vec<f64> = points.map(|point| f64::from(point[axis])).collect();
            numbers.sort_by(f64::total_cmp);
            numbers.dedup();
            let of_bits = |bits: i32| {
                let steps = 2f64.powi(bits);
                [sides[axis], sides.max_element()]
                    .into_iter()
                    .flat_map(move |side| [side / steps, side / (steps - 1.0), side / (steps - 2.0)])
            };
            let powers = [10f64, 2.0].into_iter().flat_map(|base| {
                (0..12).map(move |down| {
                    base.powi(sides.length().log(base) as i32 - down - if base == 2.0 { 10 } else { 0 })
                })
            });
            let steps =
                (10..=18).flat_map(of_bits).chain(powers).filter(|&step| step <= COARSEST * sides.length());
            steps
                .filter(|&step| numbers.len() > 8 && are_stepped(&numbers, step, 1.5 * float))
                .fold(0.0, f64::max)
        };
        let step = DVec3::from([0, 1, 2].map(step_along)).length() / 2.0;
        let noises = [8.0 * float].into_iter().chain((step > 8.0 * float).then_some(step));
        noises
            .map(|noise| Self {
                noise: noise as f32,
                tolerance: (EXACT * sides.length()).max(3.0 * noise) as f32,
            })
            .collect()
    }

    pub(super) fn times(self, factor: f32) -> Self {
        Self { noise: self.noise * factor, tolerance: self.tolerance * factor }
    }
}

//! Searches for the one tolerance at which all of a model's meshes together keep to a budget of triangles.

use planish_mesh::{Code, Problem, Prototype};
use planish_surface::Error;

use super::{Goal, Meshes, Surfaces, TRIAL, is_smoothed};
use crate::decimate::{decimated, decimating_bytes};

/// A budget that several cages share is met when this share of it is used, or after so many tries.
const NEARLY: f64 = 0.96;
const MOST_TRIES: usize = 16;

impl Surfaces<'_> {
    /// Meshes of fewer triangles than their faces take.
    fn decimated(&mut self, most: u64, size: f64) -> Result<Meshes, Problem> {
        let fine = self.within(TRIAL * size)?;
        self.budget.check("decimating it", fine.asset.each_once(decimating_bytes))?;
        let (asset, distance) = decimated(&fine.asset, most, size, &self.budget)?;
        Ok(Meshes { asset, tolerance: fine.tolerance + distance, is_decimated: true })
    }

    /// The tolerance in some bounds at which large finished models should have `excess` times fewer triangles than at the one
    /// that was tried. Equal edges are halved together, so their count goes in steps, which a few of their faces show.
    fn by_samples(&self, tried: f64, excess: f64, [too_fine, enough]: [f64; 2]) -> Option<f64> {
        const FEWEST_FACES: u64 = 2048;
        const BISECTIONS: usize = 9;
        /// How many times finer or coarser than the last one a guess may be.
        const MOST_CHANGE: f64 = 8.0;
        let is_worth_it = self.cages.each_once(|mesh| mesh.topology().face_count() as u64) >= FEWEST_FACES;
        let count = |tolerance: f64| -> Option<f64> {
            let of_model = |(number, model): (usize, &Prototype)| {
                let within = planish_unfacet::Target::Within {
                    tolerance: (tolerance / model.stretch()) as f32,
                    max_edge: self.max_edge.map(|length| (length / model.stretch()) as f32),
                };
                Some(
                    self.shapes.get(&number).filter(|_| is_worth_it)?.sampled_triangles(within)
                        * model.instances.len() as f64,
                )
            };
            self.cages.prototypes.iter().enumerate().filter(|(_, cage)| is_smoothed(cage)).map(of_model).sum()
        };
        let fewest = count(f64::MAX)?;
        let wanted = fewest + Some(count(tried)? - fewest).filter(|&added| added > 0.0)? / excess;
        let mut too_fine = too_fine.max(tried / MOST_CHANGE);
        let mut enough = enough.min(tried * MOST_CHANGE);
        for _ in 0..BISECTIONS {
            let middle = (too_fine * enough).sqrt();
            if count(middle)? > wanted {
                too_fine = middle;
            } else {
                enough = middle;
            }
        }
        Some(enough)
    }

    /// Several cages share one tolerance, which is searched for. Triangles are about in inverse proportion to it.
    pub(super) fn in_budget(&mut self, most: usize, size: f64) -> Result<Meshes, Problem> {
        let is_one_cage = self.cages.instances().count() == 1
            && self.cages.prototypes.iter().all(|cage| !cage.is_polygonal);
        // A longest edge is a promise too, which decimating would break.
        let may_decimate = self.max_edge.is_none();
        if is_one_cage {
            return match self.tessellate(Goal::Triangles(most)) {
                Err(problem) if problem.code == Code::TooFew && may_decimate => {
                    self.decimated(most as u64, size)
                }
                made => made,
            };
        }
        let most = most as u64;
        let mut best = self.within(size)?;
        let fewest = best.asset.triangle_count();
        if fewest > most && may_decimate {
            return self.decimated(most, size);
        } else if fewest > most {
            return Err(self.refusal(Error::TooFewTriangles { fewest: fewest as usize }, 1.0, self.memory));
        }
        let mut too_fine = 0.0;
        let mut enough = size;
        let mut tolerance = TRIAL * size;
        // Meshes that are exact already need no more.
        for _ in 0..if best.tolerance > 0.0 { MOST_TRIES } else { 0 } {
            let made = match self.within(tolerance) {
                Err(problem) if problem.code == Code::TooFine => break,
                made => made?,
            };
            let count = made.asset.triangle_count();
            if count > most {
                too_fine = tolerance;
            } else {
                enough = tolerance;
                best = made;
                if count as f64 >= NEARLY * most as f64 {
                    break;
                }
            }
            let excess = (count.saturating_sub(fewest) + 1) as f64 / (0.99 * (most - fewest + 1) as f64);
            let guess = self
                .by_samples(tolerance, excess, [too_fine, enough])
                .unwrap_or(tolerance * excess.max(0.05));
            let is_inside = too_fine < guess && guess < enough;
            tolerance = if is_inside { guess } else { (too_fine.max(0.01 * enough) * enough).sqrt() };
        }
        Ok(best)
    }
}

//! Searches for the least tolerance that keeps to a budget of triangles.
//!
//! Each try is a whole tessellation, so there must be few. Triangles go about as one over the tolerance, but in steps, since
//! equal tiles are halved together. A try that is too fine shows where those steps are: it has the error of every tile that
//! it halved, and any coarser tolerance halves only those of more error. So the search then goes by the number of halvings,
//! which the triangles follow almost in a straight line.

use super::stitch::Stitched;

/// A budget is met when this share of it is used.
const NEARLY: f64 = 0.985;
const MOST_TRIES: usize = 48;
/// After so many tries between two others, the line is not to be trusted, and it bisects.
const MOST_ALONG_LINE: usize = 4;

/// A tolerance, and its triangles. There is no number for more than fit in memory.
#[derive(Clone, Copy)]
struct Try {
    tolerance: f32,
    triangles: Option<usize>,
}

/// The tolerances below which tiles are halved, from the greatest down.
struct Halvings(Vec<f32>);

impl Halvings {
    fn of(stitched: &Stitched) -> Self {
        let mut all = Vec::from_iter(stitched.faces.iter().flat_map(|face| face.halvings.iter().copied()));
        all.sort_unstable_by(|a, b| b.total_cmp(a));
        Self(all)
    }

    fn count_at(&self, tolerance: f32) -> usize {
        self.0.partition_point(|&halving| halving > tolerance)
    }

    /// The tolerance between two tries at which there should be so many triangles.
    fn between(&self, too_fine: Try, enough: Try, wanted: f64) -> Option<f32> {
        let [most, fewest] = [too_fine.triangles? as f64, enough.triangles? as f64];
        let [high, low] = [too_fine, enough].map(|tried| self.count_at(tried.tolerance) as f64);
        let count = low + (high - low) * (wanted - fewest) / (most - fewest);
        self.0.get(count as usize).copied()
    }
}

/// `guess` is the first tolerance to try. A failure has the fewest triangles that there can be, if those fit in memory.
pub(super) fn within(
    budget: usize,
    finest: f32,
    guess: f32,
    attempt: impl Fn(f32) -> Option<Stitched>,
) -> Result<Stitched, Option<usize>> {
    /// No tile of a surface of size one is so far off.
    const COARSEST: f32 = 1e6;
    let wanted = NEARLY.sqrt() * budget.max(1) as f64;
    let mut too_fine = Try { tolerance: 0.0, triangles: None };
    // Until one is tried, it stands for the mesh with no halvings, which is taken to be small.
    let mut enough = Try { tolerance: f32::INFINITY, triangles: Some(0) };
    let mut halvings: Option<Halvings> = None;
    let mut along_line = 0;
    let mut best: Option<Stitched> = None;
    let mut tolerance = guess;
    for round in 0..MOST_TRIES {
        let stitched = attempt(tolerance);
        let triangles = stitched.as_ref().map(Stitched::triangle_count);

        if let Some(count) = triangles.filter(|&count| count <= budget) {
            enough = Try { tolerance, triangles };
            if best.as_ref().is_none_or(|best| best.triangle_count() <= count) {
                best = stitched;
            }
            if count as f64 >= NEARLY * budget as f64 {
                break;
            }
        } else {
            too_fine = Try { tolerance, triangles };
            halvings = halvings.or_else(|| stitched.as_ref().map(Halvings::of));
        }
        if enough.tolerance <= finest.max(too_fine.tolerance * 1.0001) || too_fine.tolerance > COARSEST {
            break;
        }

        let is_inside = |next: &f32| too_fine.tolerance < *next && *next < enough.tolerance;
        let line = halvings.as_ref().filter(|_| along_line < MOST_ALONG_LINE);
        let next = line.and_then(|halvings| halvings.between(too_fine, enough, wanted)).filter(is_inside);
        tolerance = if let Some(next) = next {
            along_line += 1;
            next
        } else if too_fine.tolerance > 0.0 && enough.tolerance < f32::INFINITY {
            (too_fine.tolerance * enough.tolerance).sqrt()
        } else {
            // While there is no try on the other side, each step is bolder than the last.
            let share = triangles.map_or(4.0, |count| count as f64 / wanted);
            (tolerance * share.powi(1 << round.min(8)).clamp(1.0 / 16.0, 1e6) as f32).max(finest)
        };
    }
    best.ok_or(too_fine.triangles)
}

//! Sparse equations in points, and their least squares.

use glam::Vec3A;
use planish_parallel::{fill, gathered};

/// An unknown's number, and its weight.
pub(super) type Term = (u32, f32);

/// Each row is a sum of some unknowns.
#[derive(Clone, Debug)]
pub(super) struct Rows {
    starts: Vec<usize>,
    terms: Vec<Term>,
}

/// Adds up the terms that are of one unknown.
fn merge(terms: &mut Vec<Term>) {
    terms.sort_unstable_by_key(|&(unknown, weight)| (unknown, weight.to_bits()));
    terms.dedup_by(|later, earlier| {
        let is_same = later.0 == earlier.0;
        earlier.1 += if is_same { later.1 } else { 0.0 };
        is_same
    });
}

impl Rows {
    /// `terms` adds those of one row to a list. An unknown may come several times.
    pub(super) fn new(count: usize, terms: impl Fn(usize, &mut Vec<Term>) + Sync) -> Self {
        const JOB: usize = 4096;
        let pieces = gathered((0..count).step_by(JOB), |first, pieces| {
            let mut piece = (Vec::new(), Vec::new());
            let mut row = Vec::new();
            for number in first..count.min(first + JOB) {
                row.clear();
                terms(number, &mut row);
                merge(&mut row);
                piece.1.extend_from_slice(&row);
                piece.0.push(piece.1.len());
            }
            pieces.push(piece);
        });
        let mut rows = Self {
            starts: vec![0],
            terms: Vec::with_capacity(pieces.iter().map(|(_, terms)| terms.len()).sum()),
        };
        for (ends, terms) in pieces {
            rows.starts.extend(ends.into_iter().map(|end| rows.terms.len() + end));
            rows.terms.extend(terms);
        }
        rows
    }

    pub(super) fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn row(&self, row: usize) -> &[Term] {
        &self.terms[self.starts[row]..self.starts[row + 1]]
    }

    #[inline]
    pub(super) fn sum(&self, row: usize, values: &[Vec3A]) -> Vec3A {
        self.row(row).iter().map(|&(unknown, weight)| values[unknown as usize] * weight).sum()
    }

    fn transposed(&self, width: usize) -> Self {
        let mut starts = vec![0; width + 2];
        for &(unknown, _) in &self.terms {
            starts[unknown as usize + 2] += 1;
        }
        for unknown in 0..=width {
            starts[unknown + 1] += starts[unknown];
        }
        let mut terms = vec![(0, 0.0); self.terms.len()];
        for row in 0..self.count() {
            for &(unknown, weight) in self.row(row) {
                terms[starts[unknown as usize + 1]] = (row as u32, weight);
                starts[unknown as usize + 1] += 1;
            }
        }
        starts.pop();
        Self { starts, terms }
    }

    /// The change to `width` unknowns that best makes up what each row `lacks`, by conjugate gradients (Hestenes and Stiefel 1952).
    ///
    /// `metric` weighs a row's error, and must be symmetric. It stops once no unknown is pulled by more than `slack`. What the
    /// rows leave open stays zero.
    pub(super) fn least_squares(
        &self,
        width: usize,
        lacks: &[Vec3A],
        metric: impl Fn(usize, Vec3A) -> Vec3A + Sync,
        slack: f32,
        most_rounds: usize,
    ) -> Vec<Vec3A> {
        let columns = self.transposed(width);
        let scale = |unknown| {
            1.0 / columns.row(unknown).iter().map(|(_, weight)| weight * weight).sum::<f32>().max(1e-12)
        };
        let scales: Vec<f32> = (0..width).map(scale).collect();
        let mut weighed: Vec<Vec3A> =
            lacks.iter().enumerate().map(|(row, &lack)| metric(row, lack)).collect();
        let [mut change, mut pull, mut direction, mut response] = [0; 4].map(|_| vec![Vec3A::ZERO; width]);
        fill(&mut pull, |unknown| columns.sum(unknown, &weighed));

        let mut last_energy = f64::INFINITY;
        for _ in 0..most_rounds {
            let mut energy = 0.0;
            let mut strongest = 0f32;
            for (pull, &scale) in pull.iter().zip(&scales) {
                energy += f64::from(pull.length_squared() * scale);
                strongest = strongest.max(pull.abs().max_element() * scale);
            }
            if strongest <= slack {
                break;
            }
            let memory = (energy / last_energy) as f32;
            for ((direction, &pull), &scale) in direction.iter_mut().zip(&pull).zip(&scales) {
                *direction = pull * scale + *direction * memory;
            }
            fill(&mut weighed, |row| metric(row, self.sum(row, &direction)));
            fill(&mut response, |unknown| columns.sum(unknown, &weighed));
            let stiffness: f64 = direction.iter().zip(&response).map(|(a, b)| f64::from(a.dot(*b))).sum();
            // Further than this, it would only follow rounding into what the rows leave open.
            let step = energy / stiffness;
            if !(0.0..1e5).contains(&step) {
                break;
            }
            for unknown in 0..width {
                change[unknown] += direction[unknown] * step as f32;
                pull[unknown] -= response[unknown] * step as f32;
            }
            last_energy = energy;
        }
        change
    }
}

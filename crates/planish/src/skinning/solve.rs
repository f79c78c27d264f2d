//! The weights of one vertex, by least squares.
//!
//! Weights add up to one, so in each pose the vertex misses its place by `Σ wⱼ rⱼ`, where `rⱼ` is what it would miss by
//! if it followed joint `j` alone. The sum of the squares over all poses is `wᵀ G w`, with `Gᵢⱼ = Σ rᵢ · rⱼ`. That is made
//! least, with a slight pull toward the refined weights, which decides whatever the poses leave open. Then the lightest
//! joint is dropped and the rest are solved again, until there are few enough and none is negative.

use glam::{Affine3A, Vec3A};

/// How many joints are tried beyond those that may stay.
const SPARE_JOINTS: usize = 3;
/// The strength of the pull, as a share of the mean of `G`'s diagonal.
const PULL: f64 = 0.002;

/// One vertex at a time, in memory that is used again.
#[derive(Default)]
pub(super) struct Vertex {
    /// Its joints with their refined weights, the heaviest first.
    joints: Vec<(usize, f32)>,
    /// For one pose after another, each of those joints' `r`.
    misses: Vec<Vec3A>,
    /// Rows of a linear system.
    system: Vec<f64>,
}

impl Vertex {
    /// `weights` has one for each joint of the skin.
    pub(super) fn start(&mut self, weights: &[f32]) {
        self.joints.clear();
        self.joints.extend(weights.iter().copied().enumerate().filter(|&(_, weight)| weight > 0.0));
        self.joints.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.misses.clear();
    }

    /// A pose in which the vertex, morphed to `position`, should be at `place` and a `bulge` that turns with it.
    pub(super) fn add_pose(&mut self, matrices: &[Affine3A], position: Vec3A, place: Vec3A, bulge: Vec3A) {
        let turned: Vec3A =
            self.joints.iter().map(|&(joint, weight)| weight * (matrices[joint].matrix3 * bulge)).sum();
        self.misses.extend(
            self.joints
                .iter()
                .map(|&(joint, _)| matrices[joint].transform_point3a(position) - place - turned),
        );
    }

    /// The furthest that it is from its place in any pose, with weights for some of its joints by their ranks.
    fn greatest_miss(&self, weights: &[(usize, f32)]) -> f32 {
        let miss = |misses: &[Vec3A]| {
            weights.iter().map(|&(rank, weight)| weight * misses[rank]).sum::<Vec3A>().length()
        };
        self.misses.chunks_exact(self.joints.len()).map(miss).fold(0.0, f32::max)
    }

    /// Writes at most so many weights. Gives its greatest miss with those, and with the largest of the refined ones.
    pub(super) fn choose(&mut self, most: usize, out: &mut [f32]) -> [f32; 2] {
        if self.joints.is_empty() {
            return [0.0; 2];
        }
        let sum: f32 = self.joints.iter().take(most).map(|&(_, weight)| weight).sum();
        let cut: Vec<(usize, f32)> =
            self.joints.iter().take(most).map(|&(_, weight)| weight / sum).enumerate().collect();
        let cut_miss = self.greatest_miss(&cut);
        let solved = (self.joints.len() > 1 && cut_miss > 0.0).then(|| self.solved(most)).flatten();
        // A gain that is only rounding is no reason to change what the rigger chose.
        let better = solved
            .map(|weights| (self.greatest_miss(&weights), weights))
            .filter(|(miss, _)| *miss < 0.98 * cut_miss);
        let (miss, weights) = better.unwrap_or((cut_miss, cut));

        out.fill(0.0);
        for (rank, weight) in weights {
            out[self.joints[rank].0] = weight;
        }
        [miss, cut_miss]
    }

    fn solved(&mut self, most: usize) -> Option<Vec<(usize, f32)>> {
        let count = self.joints.len().min(most + SPARE_JOINTS);
        let mut gram = vec![0.0; count * count];
        for misses in self.misses.chunks_exact(self.joints.len()) {
            for (slot, product) in gram.iter_mut().enumerate() {
                *product += f64::from(misses[slot / count].dot(misses[slot % count]));
            }
        }
        let pull = PULL * gram.iter().step_by(count + 1).sum::<f64>() / count as f64;

        let mut ranks: Vec<usize> = (0..count).collect();
        loop {
            // `(G + pull I) w + λ = pull w₀`, and `Σ w = 1`.
            self.system.clear();
            for &row in &ranks {
                self.system.extend(
                    ranks
                        .iter()
                        .map(|&column| gram[row * count + column] + if row == column { pull } else { 0.0 }),
                );
                self.system.extend([1.0, pull * f64::from(self.joints[row].1)]);
            }
            self.system.extend(ranks.iter().map(|_| 1.0).chain([0.0, 1.0]));
            let weights = &eliminate(&mut self.system, ranks.len() + 1)?[..ranks.len()];
            let lightest = (0..ranks.len()).min_by(|&a, &b| weights[a].total_cmp(&weights[b]))?;
            if ranks.len() <= most && weights[lightest] >= 0.0 {
                return Some(ranks.into_iter().zip(weights.iter().map(|&weight| weight as f32)).collect());
            }
            ranks.remove(lightest);
        }
    }
}

/// Solves rows that each end in their right side, by Gauss and Jordan. These systems need no pivoting.
fn eliminate(rows: &mut [f64], count: usize) -> Option<Vec<f64>> {
    let width = count + 1;
    for pivot in 0..count {
        for row in (0..count).filter(|&row| row != pivot) {
            let factor = rows[row * width + pivot] / rows[pivot * width + pivot];
            for column in pivot..width {
                rows[row * width + column] -= factor * rows[pivot * width + column];
            }
        }
    }
    (0..count)
        .map(|row| Some(rows[row * width + count] / rows[row * width + row]).filter(|x| x.is_finite()))
        .collect()
}

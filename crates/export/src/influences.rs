//! Joint weights as files hold them: a few joints for each vertex.

use planish_mesh::Values;

/// So many joints for each vertex, the heaviest first, with their weights. A vertex that has fewer ends in zeros.
pub(crate) struct Influences {
    pub width: usize,
    pub joints: Vec<u32>,
    pub weights: Vec<f32>,
}

impl Influences {
    /// The width is the least multiple of `group` that holds them all.
    pub(crate) fn new(weights: &Values, group: usize) -> Self {
        let rows = weights.numbers().chunks_exact(weights.width());
        let most = rows.clone().map(|row| row.iter().filter(|&&weight| weight > 0.0).count()).max();
        let width = most.unwrap_or(0).max(1).next_multiple_of(group);
        let mut all = Self { width, joints: Vec::new(), weights: Vec::new() };
        let mut heaviest = Vec::new();
        for row in rows {
            heaviest.clear();
            heaviest.extend((0..).zip(row.iter().copied()).filter(|&(_, weight)| weight > 0.0));
            heaviest.sort_by(|a: &(u32, f32), b| b.1.total_cmp(&a.1));
            let sum: f32 = heaviest.iter().map(|&(_, weight)| weight).sum();
            if heaviest.is_empty() {
                heaviest.push((0, 1.0));
            }
            heaviest.resize(width, (0, 0.0));
            all.joints.extend(heaviest.iter().map(|&(joint, _)| joint));
            all.weights
                .extend(heaviest.iter().map(|&(_, weight)| if sum > 0.0 { weight / sum } else { weight }));
        }
        all
    }

    /// Rounds the weights to so many steps. They still add up to one.
    pub(crate) fn round(&mut self, steps: f32) {
        for (weights, joints) in
            self.weights.chunks_exact_mut(self.width).zip(self.joints.chunks_exact_mut(self.width))
        {
            let mut left = steps;
            for (weight, joint) in weights.iter_mut().zip(joints).skip(1) {
                let rounded = (*weight * steps).round();
                left -= rounded;
                *weight = rounded / steps;
                *joint = if rounded > 0.0 { *joint } else { 0 };
            }
            weights[0] = left / steps;
        }
    }
}

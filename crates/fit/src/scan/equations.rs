//! Least squares in a cage's vertices, solved by `rsparse`'s Cholesky factorisation.

use glam::{DMat3, DVec3, Vec3A};
use rsparse::data::Sprs;

/// The normal equations, as a 3 by 3 block for each two vertices that are in some sum together.
pub(super) struct Equations {
    /// For each vertex, its blocks with itself and with those before it, in order.
    blocks: Vec<Vec<(u32, DMat3)>>,
    pulls: Vec<DVec3>,
}

/// Counts an error along a normal in full, and any other by some `slide`.
pub(super) fn mostly_along(normal: Vec3A, slide: f32) -> DMat3 {
    let normal = normal.as_dvec3();
    DMat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z)
        + DMat3::IDENTITY * f64::from(slide)
}

impl Equations {
    pub(super) fn new(vertex_count: usize) -> Self {
        Self { blocks: vec![Vec::new(); vertex_count], pulls: vec![DVec3::ZERO; vertex_count] }
    }

    /// Asks a sum of some vertices, in ascending order, to move by `gap`. `metric` weighs what it falls short by.
    pub(super) fn add(&mut self, vertices: &[u32], weights: &[f32], gap: Vec3A, metric: DMat3) {
        let pull = metric * gap.as_dvec3();
        for (count, (&vertex, &weight)) in (1..).zip(vertices.iter().zip(weights)) {
            self.pulls[vertex as usize] += pull * f64::from(weight);
            let blocks = &mut self.blocks[vertex as usize];
            let mut slot = 0;
            for (&other, &other_weight) in vertices[..count].iter().zip(weights) {
                while blocks.get(slot).is_some_and(|&(known, _)| known < other) {
                    slot += 1;
                }
                if blocks.get(slot).is_none_or(|&(known, _)| known != other) {
                    blocks.insert(slot, (other, DMat3::ZERO));
                }
                blocks[slot].1 += metric * f64::from(weight * other_weight);
            }
        }
    }

    /// How far each vertex should move. `None` if the equations do not decide that.
    pub(super) fn solve(self) -> Option<Vec<Vec3A>> {
        let size = 3 * self.blocks.len();
        let mut upper = Sprs { nzmax: 0, m: size, n: size, p: vec![0], i: Vec::new(), x: Vec::new() };
        for column in 0..size {
            for (other, block) in &self.blocks[column / 3] {
                let entries = (3 * *other as usize..).zip(block.col(column % 3).to_array());
                for (row, entry) in entries.filter(|&(row, _)| row <= column) {
                    upper.i.push(row);
                    upper.x.push(entry);
                }
            }
            upper.p.push(upper.i.len() as isize);
        }
        upper.nzmax = upper.i.len();
        let mut steps: Vec<f64> = self.pulls.iter().flat_map(DVec3::to_array).collect();
        rsparse::cholsol(&upper, &mut steps, 0).ok()?;
        let steps: Vec<Vec3A> =
            steps.as_chunks().0.iter().map(|&step| DVec3::from(step).as_vec3a()).collect();
        steps.iter().all(|step| step.is_finite()).then_some(steps)
    }
}

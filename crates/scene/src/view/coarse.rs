//! Draws a lower level of a dense cage that is so small on screen that its own level would look the same.

use glam::Vec3;
use planish::{Subdivision, on_cpu};
use planish_mesh::{Mesh, Problem};

/// In pixels, how far a lower level may be from the one that it stands for.
const TOLERANCE: f32 = 0.25;

/// How far the vertices of levels 0 and 1 are from their limits, which is as far as any higher level is from them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gaps([f32; 2]);

impl Gaps {
    pub(crate) fn of(cage: &Mesh, subdivision: &Subdivision) -> Result<Self, Problem> {
        let [plain, limit] = [false, true].map(|limit| {
            let mut first = *subdivision;
            first.level = 1;
            first.refining.limit = limit;
            on_cpu(cage, &first)
        });
        let plain = plain?;
        let limit = limit?;
        // Without every vertex of the cage in its old place in the list, there is nothing to compare.
        let has_all = limit.topology().face_count() >= cage.topology().indices().len()
            && !cage.used_vertices().contains(&false);
        let gap = |mesh: &Mesh| {
            mesh.positions()
                .iter()
                .zip(limit.positions())
                .map(|(&a, &b)| Vec3::from(a).distance(b.into()))
                .fold(0.0, f32::max)
        };
        Ok(Self([if has_all { gap(cage) } else { f32::INFINITY }, gap(&plain)]))
    }

    /// The lowest level under `level` that will do where a pixel has this size.
    pub(crate) fn level_for(&self, pixel: f32, level: u32) -> Option<u32> {
        (0..level.min(2)).find(|&lower| self.0[lower as usize] <= TOLERANCE * pixel)
    }
}

//! Divides the grids into chunks that fit the device.

use std::ops::Range;

use planish_gpu::PartRanges;
use planish_mesh::Mesh;
use planish_subdiv::Plan;

/// The most bytes that a face takes in one buffer: four positions, when a grid is a single face.
const BYTES_PER_FACE: u64 = 48;

/// The same rows of faces of some consecutive grids.
#[derive(Clone, Debug)]
pub(crate) struct Tiles {
    pub grids: Range<usize>,
    pub rows: Range<usize>,
    pub depth: u32,
}

impl Tiles {
    /// All the grids, in chunks whose buffers have at most `limit` bytes if a few rows can.
    pub(crate) fn cover(plan: &Plan, limit: u64) -> Vec<Self> {
        let count = plan.channel().grids.net.face_count();
        let depth = plan.channel().depth;
        let n = 1usize << depth;
        let faces = (limit / BYTES_PER_FACE) as usize;
        let together = (faces / (n * n)).max(1);
        let height = (faces / n).clamp(1, n);
        let chunk = |grid: usize, row: usize| Self {
            grids: grid..count.min(grid + together),
            rows: row..n.min(row + height),
            depth,
        };
        (0..count)
            .step_by(together)
            .flat_map(|grid| (0..n).step_by(height).map(move |row| chunk(grid, row)))
            .collect()
    }

    pub(crate) fn n(&self) -> usize {
        1 << self.depth
    }

    /// The rows of points that `level` needs, so that the last level has one more on each side for its normals.
    pub(crate) fn point_rows(&self, level: u32) -> Range<usize> {
        if level == self.depth {
            return self.rows.start.saturating_sub(1)..(self.rows.end + 2).min(self.n() + 1);
        }
        let finer = self.point_rows(level + 1);
        (finer.start.max(1) - 1) / 2..((finer.end - 1) / 2 + 2).min((1 << level) + 1)
    }

    pub(crate) fn point_count(&self, level: u32) -> usize {
        self.grids.len() * self.point_rows(level).len() * ((1 << level) + 1)
    }

    pub(crate) fn vertex_count(&self) -> usize {
        self.grids.len() * (self.rows.len() + 1) * (self.n() + 1)
    }

    /// The grid, `i` and `j` of each finished vertex.
    pub(crate) fn vertices(&self) -> impl Iterator<Item = [usize; 3]> {
        let rows = move |grid| (self.rows.start..=self.rows.end).map(move |j| (grid, j));
        self.grids.clone().flat_map(rows).flat_map(|(grid, j)| (0..=self.n()).map(move |i| [grid, i, j]))
    }

    /// How many triangles, edges and isolines each tile has room for.
    pub(crate) fn sizes(&self) -> [usize; 3] {
        let n = self.n();
        let height = self.rows.len();
        [2 * n * height, 2 * n * height + n + height, 2 * (n + height)]
    }

    /// What to draw. Holes are refined like any other grid, and left out here.
    pub(crate) fn parts(&self, plan: &Plan, cage: &Mesh) -> Vec<PartRanges> {
        let visible = plan.visible_grids();
        let [first, end] = [self.grids.start, self.grids.end]
            .map(|bound| visible.partition_point(|&grid| (grid as usize) < bound));
        let mut parts: Vec<PartRanges> = Vec::new();
        for (slot, &grid) in visible.iter().enumerate().take(end).skip(first) {
            let face = plan.cage_face(slot << (2 * self.depth)).unwrap_or_default();
            let part = cage.parts().partition_point(|part| part.faces.end <= face);
            let tile = grid as usize - self.grids.start;
            let [triangles, edges, isolines] =
                self.sizes().map(|size| (tile * size) as u32..((tile + 1) * size) as u32);
            match parts.last_mut() {
                Some(last) if last.part == part && last.triangles.end == triangles.start => {
                    last.triangles.end = triangles.end;
                    last.edges.end = edges.end;
                    last.isolines.end = isolines.end;
                }
                _ => parts.push(PartRanges { part, triangles, edges, isolines }),
            }
        }
        parts
    }
}

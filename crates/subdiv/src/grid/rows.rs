use std::ops::Range;

/// Some rows of a grid with their borders, `n + 1` points apart.
pub(crate) struct Rows<'a, const N: usize> {
    pub n: usize,
    pub rows: Range<usize>,
    pub points: &'a [[f32; N]],
}

impl<const N: usize> Rows<'_, N> {
    #[inline(always)]
    pub(crate) fn row(&self, j: usize) -> &[[f32; N]] {
        &self.points[(j - self.rows.start) * (self.n + 1)..][..self.n + 1]
    }
}

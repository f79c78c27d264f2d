//! Divides grids into jobs of about one size: many small grids, or some rows of a large one.

use std::ops::Range;

/// About how many items a job has: enough to hide its start, and few enough to stay in the cache.
const JOB: usize = 16 * 1024;
/// A band recomputes a few coarser rows on each side, so it is never thinner than this.
const FEWEST_ROWS: usize = 32;

/// The same rows of some consecutive grids, and the place for their items.
pub(crate) struct Band<'a, T> {
    pub grids: Range<usize>,
    pub rows: Range<usize>,
    pub items: &'a mut [T],
}

impl<'a, T> Band<'a, T> {
    /// Each grid with its items.
    pub(crate) fn each(self) -> impl Iterator<Item = (usize, &'a mut [T])> {
        let size = self.items.len() / self.grids.len();
        self.grids.zip(self.items.chunks_exact_mut(size.max(1)))
    }
}

/// How many rows a band has at most, for grids with `rows` rows of `size` items in all.
pub(crate) fn band_height(rows: usize, size: usize) -> usize {
    (JOB * rows / size.max(1)).max(FEWEST_ROWS).min(rows).max(1)
}

/// Divides `items`, which holds whole grids. Each has `rows`, and `below(j)` items before row `j`.
pub(crate) fn bands<T: Send>(
    mut items: &mut [T],
    rows: Range<usize>,
    below: impl Fn(usize) -> usize + Send,
) -> impl Iterator<Item = Band<'_, T>> + Send {
    let size = below(rows.end);
    let grid_count = items.len().checked_div(size).unwrap_or(0);
    let height = band_height(rows.len(), size);
    let together = (JOB / size.max(1)).max(1);
    let bands_in_grid = rows.len().div_ceil(height);
    (0..grid_count.div_ceil(together) * bands_in_grid).map(move |job| {
        let first_grid = job / bands_in_grid * together;
        let first_row = rows.start + job % bands_in_grid * height;
        let grids = first_grid..grid_count.min(first_grid + together);
        let rows = first_row..rows.end.min(first_row + height);
        let (of_band, rest) =
            std::mem::take(&mut items).split_at_mut(grids.len() * (below(rows.end) - below(rows.start)));
        items = rest;
        Band { grids, rows, items: of_band }
    })
}

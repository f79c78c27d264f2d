//! The polynomial of a regular cell: a bicubic B-spline, or under Loop a quartic box spline.

use glam::{Vec2, Vec4};
use planish_subdiv::{Blend, Shape};

use crate::cell::Cell;

/// Twelve times the weights that give each of a box spline's coefficients. The points are each corner, followed
/// by its fourth, fifth and sixth neighbours.
const BOX_SPLINE: [[i8; 12]; 15] = [
    [6, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1],
    [0, -4, -2, 2, 4, 0, 0, 0, 2, 0, 0, -2],
    [-12, 6, 0, 0, 6, 0, 0, 0, 0, 0, 0, 0],
    [8, -4, 2, -4, -4, 2, 0, 2, -4, 0, 0, 2],
    [-1, 1, -1, 2, -1, -1, 1, -1, 2, 0, 0, -1],
    [0, -2, -4, -2, 2, 0, 0, 0, 4, 0, 0, 2],
    [-12, 6, 6, -6, 6, 0, 0, 0, 6, 0, 0, -6],
    [12, -6, 0, 0, -6, 0, 0, 6, -12, 0, 0, 6],
    [-2, 2, -2, 4, -2, -2, 2, -2, 4, 0, 0, -2],
    [-12, 0, 6, 0, 0, 0, 0, 0, 6, 0, 0, 0],
    [12, 0, -6, 6, -12, 0, 0, 6, -6, 0, 0, 0],
    [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
    [8, 2, -4, 2, -4, 0, 0, 2, -4, 0, 2, -4],
    [-2, -2, 2, -2, 4, 0, 0, -2, -2, 2, -2, 4],
    [-1, -1, 1, -1, 2, 0, 0, -1, -1, 1, -1, 2],
];

/// Coefficients of powers, with those of the first variable running fastest.
///
/// A quad's variables go from -1 to 1, so that its coefficients say how it bends about its middle. A triangle's
/// go from 0 to 1, and it has only the 15 terms up to the fourth degree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch<T = Vec4>(pub [T; 16]);

/// A value, its two first derivatives, and its three second ones.
pub(crate) type Jet<T = Vec4> = [T; 6];

/// A regular quad's four rows of four points, measured from its first corner.
pub(crate) fn control_grid<T: Blend>(cell: &Cell<T>) -> [[T; 4]; 4] {
    let first = &cell.corners[0].ring.around;
    let mut grid = [[T::default(); 4]; 4];
    for (k, origin) in [T::default(), first[0], first[1], first[2]].into_iter().enumerate() {
        let around = &cell.corners[k].ring.around;
        for (place, point) in [
            ([1, 1], origin),
            ([0, 1], origin + around[4]),
            ([0, 0], origin + around[5]),
            ([1, 0], origin + around[6]),
        ] {
            let [i, j] = turned(place, k);
            grid[j][i] = point;
        }
    }
    grid
}

/// Where a point of the grid goes when its first corner is turned onto corner `k`.
#[inline(always)]
pub(crate) fn turned([i, j]: [usize; 2], k: usize) -> [usize; 2] {
    [[i, j], [3 - j, i], [3 - i, 3 - j], [j, 3 - i]][k]
}

/// Applies a map of four values along the rows and along the columns.
#[inline(always)]
fn along_both<T: Blend>(
    grid: [[T; 4]; 4],
    along_u: impl Fn([T; 4]) -> [T; 4],
    along_v: impl Fn([T; 4]) -> [T; 4],
) -> Patch<T> {
    let rows = [along_u(grid[0]), along_u(grid[1]), along_u(grid[2]), along_u(grid[3])];
    let mut out = [T::default(); 16];
    for i in 0..4 {
        [out[i], out[4 + i], out[8 + i], out[12 + i]] =
            along_v([rows[0][i], rows[1][i], rows[2][i], rows[3][i]]);
    }
    Patch(out)
}

/// Horner's rule, with the first and second derivative. Those that nothing reads are compiled away.
#[inline(always)]
fn horner<T: Blend>(coefficients: &[T], x: f32) -> [T; 3] {
    let zero = T::default();
    let last = coefficients.len() - 1;
    let [mut value, mut slope, mut bend] = [coefficients[last], zero, zero];
    let mut done = 0;
    while done < last {
        bend = if done > 1 { bend * x + slope } else { slope };
        slope = if done > 0 { slope * x + value } else { value };
        done += 1;
        value = value * x + coefficients[last - done];
    }
    [value, slope, bend + bend]
}

impl<T: Blend> Patch<T> {
    pub(crate) fn new(shape: Shape, cell: &Cell<T>) -> Self {
        let first = &cell.corners[0].ring;
        if shape == Shape::Quad {
            return Self::of_grid(control_grid(cell), first.centre);
        }
        let origins = [T::default(), first.around[0], first.around[1]];
        let mut coefficients = [T::default(); 16];
        let points: [T; 12] = std::array::from_fn(|i| match (i / 4, i % 4) {
            (k, 0) => origins[k],
            (k, j) => origins[k] + cell.corners[k].ring.around[2 + j],
        });
        for (coefficient, weights) in coefficients.iter_mut().zip(BOX_SPLINE) {
            let terms = points.iter().zip(weights).filter(|term| term.1 != 0);
            *coefficient =
                terms.fold(T::default(), |sum, (&point, weight)| sum + point * (f32::from(weight) / 12.0));
        }
        coefficients[0] = coefficients[0] + first.centre;
        Self(coefficients)
    }

    /// From a B-spline's points, measured from `origin`.
    pub(crate) fn of_grid(grid: [[T; 4]; 4], origin: T) -> Self {
        let powers = |[a, b, c, d]: [T; 4]| {
            let outer = a + d;
            let inner = b + c;
            let wide = d - a;
            let narrow = c - b;
            [
                (outer + inner * 23.0) * (1.0 / 48.0),
                (wide + narrow * 5.0) * 0.0625,
                (outer - inner) * 0.0625,
                (wide - narrow * 3.0) * (1.0 / 48.0),
            ]
        };
        let mut patch = along_both(grid, powers, powers);
        patch.0[0] = patch.0[0] + origin;
        patch
    }

    /// At a place from 0 to 1, which moves `rate` times as fast as the one that the derivatives are by.
    #[inline(always)]
    pub(crate) fn jet(&self, shape: Shape, place: Vec2, rate: Vec2) -> Jet<T> {
        let c = &self.0;
        // Each has the value, the slope and the bend along `v`, of one of those three along `u`.
        let ([value, dv, dvv], [du, duv, _], [duu, ..], rate) = match shape {
            Shape::Quad => {
                let Vec2 { x, y } = place * 2.0 - 1.0;
                let [a, b, c, d] =
                    [horner(&c[..4], x), horner(&c[4..8], x), horner(&c[8..12], x), horner(&c[12..], x)];
                (
                    horner(&[a[0], b[0], c[0], d[0]], y),
                    horner(&[a[1], b[1], c[1], d[1]], y),
                    horner(&[a[2], b[2], c[2], d[2]], y),
                    rate * 2.0,
                )
            }
            Shape::Triangle => {
                let Vec2 { x, y } = place;
                let [a, b, c, d, e] = [
                    horner(&c[..5], x),
                    horner(&c[5..9], x),
                    horner(&c[9..12], x),
                    horner(&c[12..14], x),
                    horner(&c[14..15], x),
                ];
                (
                    horner(&[a[0], b[0], c[0], d[0], e[0]], y),
                    horner(&[a[1], b[1], c[1], d[1]], y),
                    horner(&[a[2], b[2], c[2]], y),
                    rate,
                )
            }
        };
        [value, du * rate.x, dv * rate.y, duu * rate.x * rate.x, duv * rate.x * rate.y, dvv * rate.y * rate.y]
    }
}

impl Patch {
    /// The one fourth derivative that [`jet`](Self::jet) would give next, of a quad.
    #[inline(always)]
    pub(crate) fn duuvv(&self, place: Vec2, rate: Vec2) -> Vec4 {
        let Vec2 { x, y } = place * 2.0 - 1.0;
        let bend = |row: usize| self.0[row + 2] + self.0[row + 3] * (3.0 * x);
        (bend(8) + bend(12) * (3.0 * y)) * (64.0 * (rate * rate).element_product())
    }

    /// The part of a quad that reaches `half` each way from `middle`, both in the patch's own variables.
    #[inline]
    pub(crate) fn part(&self, middle: Vec2, half: Vec2) -> Self {
        along_both(
            bytemuck::cast(self.0),
            |row| shifted(row, middle.x, half.x),
            |column| shifted(column, middle.y, half.y),
        )
    }

    /// A quad's Bézier points, whose hull it lies in.
    pub(crate) fn hull(&self) -> [Vec4; 16] {
        let points = |[a, b, c, d]: [Vec4; 4]| {
            let inner = a - c / 3.0;
            let step = b / 3.0 - d;
            [a + c - (b + d), inner - step, inner + step, a + c + (b + d)]
        };
        along_both(bytemuck::cast(self.0), points, points).0
    }

    /// The lower or the upper half of a quad along one axis.
    #[inline]
    pub(crate) fn half(&self, axis: usize, is_upper: bool) -> Self {
        let grid = bytemuck::cast(self.0);
        let middle = if is_upper { 0.5 } else { -0.5 };
        match axis {
            0 => along_both(grid, |row| shifted(row, middle, 0.5), |column| column),
            _ => along_both(grid, |row| row, |column| shifted(column, middle, 0.5)),
        }
    }
}

/// A cubic in `x`, as one in `t` where `x = middle + half * t`.
#[inline(always)]
fn shifted(cubic: [Vec4; 4], middle: f32, half: f32) -> [Vec4; 4] {
    let [value, slope, bend] = horner(&cubic, middle);
    [value, slope * half, bend * (0.5 * half * half), cubic[3] * (half * half * half)]
}

//! Cubic B-splines in 64-bit numbers.

use glam::DVec3;

/// The knots of a cubic B-spline, in order. The first and the last come four times, so it ends at its end points.
#[derive(Clone, Debug, PartialEq)]
pub struct Knots(Vec<f64>);

impl Knots {
    /// From its ends, and those knots that lie between them, in order.
    pub(crate) fn new([start, end]: [f64; 2], knots: impl IntoIterator<Item = f64>) -> Self {
        let inner = knots.into_iter().filter(|&knot| start < knot && knot < end);
        Self([start; 4].into_iter().chain(inner).chain([end; 4]).collect())
    }

    /// All of them, each as often as it counts.
    pub fn values(&self) -> &[f64] {
        &self.0
    }

    /// How many control points go with them.
    pub fn point_count(&self) -> usize {
        self.0.len() - 4
    }

    /// The first of the four control points that count at `t`, and their weights (de Boor 1972).
    pub(crate) fn weights(&self, t: f64) -> (usize, [f64; 4]) {
        let knots = &self.0;
        let span = knots.partition_point(|&knot| knot <= t).clamp(4, self.point_count()) - 1;
        let mut weights = [1.0, 0.0, 0.0, 0.0];
        for degree in 1..4 {
            let mut carried = 0.0;
            for k in 0..degree {
                let [low, high] = [knots[span + k + 1 - degree], knots[span + k + 1]];
                let share = weights[k] / (high - low);
                weights[k] = carried + (high - t) * share;
                carried = (t - low) * share;
            }
            weights[degree] = carried;
        }
        (span - 3, weights)
    }

    /// For each control point, the place that it counts most at: Greville's abscissa.
    pub(crate) fn sites(&self) -> Vec<f64> {
        self.0[1..self.0.len() - 1].windows(3).map(|three| three.iter().sum::<f64>() / 3.0).collect()
    }

    /// The equations of a spline on these knots that has given values at `sites`.
    ///
    /// They have a narrow band, and need no pivoting, as they are totally positive (de Boor and Pinkus 1977).
    fn equations(&self, sites: &[f64]) -> Equations {
        let mut rows: Vec<(usize, [f64; 4])> = sites.iter().map(|&site| self.weights(site)).collect();
        for row in 0..rows.len() {
            let first = rows[row].0;
            for pivot in first..row {
                let (start, above) = rows[pivot];
                let factor = rows[row].1[pivot - first] / above[pivot - start];
                rows[row].1[pivot - first] = factor;
                for column in pivot + 1..start + 4 {
                    rows[row].1[column - first] -= factor * above[column - start];
                }
            }
        }
        Equations(rows)
    }
}

/// A banded matrix in its two triangular factors. Each row has its first column, and four numbers from there on.
struct Equations(Vec<(usize, [f64; 4])>);

impl Equations {
    /// Turns rows of a spline's values, one at each site, into rows of its control points.
    fn solve(&self, values: &mut [DVec3]) {
        let width = values.len() / self.0.len();
        let mut subtract = |row: usize, other: usize, factor: f64| {
            for column in 0..width {
                values[row * width + column] -= factor * values[other * width + column];
            }
        };
        for (row, &(first, factors)) in self.0.iter().enumerate() {
            for earlier in first..row {
                subtract(row, earlier, factors[earlier - first]);
            }
        }
        for (row, &(first, weights)) in self.0.iter().enumerate().rev() {
            for later in row + 1..first + 4 {
                subtract(row, later, weights[later - first]);
            }
            // This divides the row by its own weight.
            subtract(row, row, 1.0 - 1.0 / weights[row - first]);
        }
    }
}

/// A cubic B-spline curve.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Curve {
    /// Its knots.
    pub knots: Knots,
    /// Its control points.
    pub points: Vec<DVec3>,
}

impl Curve {
    /// Its point at `t`.
    pub fn at(&self, t: f64) -> DVec3 {
        let (first, weights) = self.knots.weights(t);
        self.points[first..].iter().zip(weights).map(|(point, weight)| point * weight).sum()
    }

    /// The same curve over a part of its range.
    pub(crate) fn part(&self, range: [f64; 2]) -> Self {
        let knots = Knots::new(range, self.knots.values().iter().copied());
        let sites = knots.sites();
        let mut points: Vec<DVec3> = sites.iter().map(|&site| self.at(site)).collect();
        knots.equations(&sites).solve(&mut points);
        Self { knots, points }
    }
}

/// A bicubic B-spline surface. Its front is the side from which `v` is counter-clockwise of `u`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sheet {
    /// Along `u`, and along `v`.
    pub knots: [Knots; 2],
    /// Its control points, in rows along `u`.
    pub points: Vec<DVec3>,
}

impl Sheet {
    /// The sheet that has some values at each pair of sites.
    pub(crate) fn through(knots: [Knots; 2], sites: [&[f64]; 2], mut points: Vec<DVec3>) -> Self {
        let along_u = knots[0].equations(sites[0]);
        for row in points.chunks_exact_mut(sites[0].len()) {
            along_u.solve(row);
        }
        knots[1].equations(sites[1]).solve(&mut points);
        Self { knots, points }
    }

    /// The rows of its control points.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, DVec3> {
        self.points.chunks_exact(self.knots[0].point_count())
    }

    /// Its point at `(u, v)`.
    pub fn at(&self, [u, v]: [f64; 2]) -> DVec3 {
        let (column, along_u) = self.knots[0].weights(u);
        let (row, along_v) = self.knots[1].weights(v);
        let of_row = |row: &[DVec3]| -> DVec3 {
            row[column..].iter().zip(along_u).map(|(point, weight)| point * weight).sum()
        };
        self.rows().skip(row).zip(along_v).map(|(row, weight)| of_row(row) * weight).sum()
    }

    /// One of its sides, counted counter-clockwise from that where `v` is least. It runs with its own parameter.
    pub(crate) fn side(&self, side: usize) -> Curve {
        let width = self.knots[0].point_count();
        let points = match side {
            0 => self.points[..width].to_vec(),
            1 => self.rows().map(|row| row[width - 1]).collect(),
            2 => self.points[self.points.len() - width..].to_vec(),
            _ => self.rows().map(|row| row[0]).collect(),
        };
        Curve { knots: self.knots[side % 2].clone(), points }
    }
}

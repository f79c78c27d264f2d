//! Angle-weighted normals of a refined mesh, to a fraction of a degree, with no faces and no sums.
//!
//! Inside a grid, with `a` to `d` the unit edges round a vertex, `(a - c) × (b - d)` is the sum of its corners'
//! normals, each weighted by the sine of its angle. Where the surface bends little, the weights hardly matter.

use fearless_simd::{Level, dispatch};
use glam::{Vec3, Vec4};
use planish_mesh::Error;
use planish_mesh::internal::{fill, for_each, zeroed};

use crate::Weight;
use crate::face::{Geometry, direction};
use crate::sums::border_sums;

/// On smaller grids most vertices are on a border, or bend too much.
pub(crate) const LEAST_SIDE: usize = 16;
/// The most that the two lines through a vertex may bend, as the sum of their squares in radians.
const MOST_BEND: f32 = 0.03;
/// About how many vertices one job takes.
const JOB: usize = 16 * 1024;

/// One row of points, with an array for each axis.
type Row = [Vec<f32>; 3];

/// Each vertex's normal, or zero where that cancels, on grids of `side` faces a side.
pub(crate) fn grid_normals(geometry: &Geometry, side: usize) -> Result<Vec<[f32; 3]>, Error> {
    let (indices, mut normals) = (geometry.topology.indices(), zeroed::<[f32; 3]>(geometry.positions.len())?);
    let (grids, height) = (geometry.topology.face_count() / (side * side), (JOB / side).max(8));
    let first_inner = |grid: usize, row: usize| indices[4 * ((grid * side + row) * side + 1)] as usize;
    let (borders, mut rest) = normals.split_at_mut(if grids == 0 { 0 } else { first_inner(0, 1) });
    let mut done = borders.len();
    let bands = (0..grids)
        .flat_map(|grid| (1..side).step_by(height).map(move |row| (grid, row..side.min(row + height))));
    let jobs = bands.map(|(grid, rows)| {
        // A hole's vertices lie between.
        let (skipped, count) = (first_inner(grid, rows.start) - done, rows.len() * (side - 1));
        done += skipped + count;
        (grid, rows, &mut rest.split_off_mut(..skipped + count).unwrap_or_default()[skipped..])
    });
    let simd = Level::new();
    for_each(
        jobs,
        |(grid, rows, out)| dispatch!(simd, _ => fill_band(geometry, side, grid * side + rows.start, rows.start, out)),
    );
    let sums = border_sums(geometry, side, borders.len())?;
    fill(borders, |vertex| direction(sums[vertex]).unwrap_or_default().into());
    Ok(normals)
}

/// `first` counts rows of faces from the start of the mesh, and `height` from the start of the grid.
#[inline(always)]
fn fill_band(geometry: &Geometry, side: usize, first: usize, height: usize, out: &mut [[f32; 3]]) {
    let quads = geometry.topology.indices().as_chunks::<4>().0;
    let load = |row: usize, is_top: bool, [x, y, z]: &mut Row| {
        let (faces, [left, right]) = if is_top {
            (&quads[(row - 1) * side..][..side], [3, 2])
        } else {
            (&quads[row * side..][..side], [0, 1])
        };
        let (x, y, z) = (&mut x[..=side], &mut y[..=side], &mut z[..=side]);
        let [from, to] = [faces[1][left] as usize, faces[side - 1][left] as usize];
        for (point, i) in geometry.positions[from.min(to)..][..side - 1].iter().zip(1..side) {
            [x[i], y[i], z[i]] = *point;
        }
        if to < from {
            [&mut *x, y, z].into_iter().for_each(|numbers| numbers.reverse());
        }
        [x[0], y[0], z[0]] = geometry.positions[faces[0][left] as usize];
        [x[side], y[side], z[side]] = geometry.positions[faces[side - 1][right] as usize];
    };
    // One more normal than is wanted makes a whole number of vectors.
    let [mut below, mut own, mut above, mut found]: [Row; 4] =
        std::array::from_fn(|_| std::array::from_fn(|_| vec![0.0; side + 2]));
    load(first - 1, false, &mut own);
    load(first, false, &mut above);
    for (j, out) in out.chunks_exact_mut(side - 1).enumerate() {
        (below, own, above) = (own, above, below);
        load(first + j + 1, height + j + 1 == side, &mut above);
        let [x, y, z] = &mut found;
        row_normals([&below, &own, &above], &mut x[..side], &mut y[..side], &mut z[..side]);
        let (x, y, z) = (&x[..out.len()], &y[..out.len()], &z[..out.len()]);
        for (i, out) in out.iter_mut().enumerate() {
            *out = [x[i], y[i], z[i]];
        }
        if x.iter().fold(false, |any, x| any | x.is_nan()) {
            for i in (0..out.len()).filter(|&i| x[i].is_nan()) {
                out[i] = exact(geometry, (first + j) * side + i + 1, side);
            }
        }
    }
}

/// Gives NaN where the formula is not to be trusted. It has no branch, so that it runs a whole vector at a time.
#[inline(always)]
fn row_normals([below, own, above]: [&Row; 3], x: &mut [f32], y: &mut [f32], z: &mut [f32]) {
    let count = x.len();
    fn part(row: &Row, start: usize, count: usize) -> [&[f32]; 3] {
        [&row[0][start..][..count], &row[1][start..][..count], &row[2][start..][..count]]
    }
    let (centre, right, up, left, down) = (
        part(own, 1, count),
        part(own, 2, count),
        part(above, 1, count),
        part(own, 0, count),
        part(below, 1, count),
    );
    let (y, z) = (&mut y[..count], &mut z[..count]);
    for i in 0..count {
        let point = |row: [&[f32]; 3]| Vec3::new(row[0][i], row[1][i], row[2][i]);
        let edge = |row: [&[f32]; 3]| {
            let edge = point(row) - point(centre);
            let square = edge.length_squared();
            edge * if square > 1e-30 { 1.0 / square.sqrt() } else { f32::NAN }
        };
        let [a, b, c, d] = [edge(right), edge(up), edge(left), edge(down)];
        let (sum, bend) = ((a - c).cross(b - d), (a + c).length_squared() + (b + d).length_squared());
        let square = sum.length_squared();
        let normal = sum * if (bend < MOST_BEND) & (square > 1.0) { 1.0 / square.sqrt() } else { f32::NAN };
        (x[i], y[i], z[i]) = normal.into();
    }
}

/// The angle-weighted normal at the first corner of a face.
#[cold]
fn exact(geometry: &Geometry, face: usize, side: usize) -> [f32; 3] {
    let term = |(face, k): (usize, usize)| {
        let (normal, twice_area) = geometry.exact(face);
        normal.extend(1.0)
            * if twice_area > 0.0 {
                geometry.exact_weight(4 * face + k, Weight::Angle, || twice_area)
            } else {
                0.0
            }
    };
    let sum: Vec4 = [face, face - 1, face - side - 1, face - side].into_iter().zip(0..).map(term).sum();
    direction(sum).unwrap_or_default().into()
}

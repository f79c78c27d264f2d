//! Angle-weighted normals of a refined mesh, to a fraction of a degree, a row at a time.
//!
//! Inside a fine grid, a vertex's four faces have nearly one normal, and its opposite corners nearly one angle.
//! So the plain mean of the faces' normals will do. Where they differ more, each gets its true weight.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use glam::{Vec3, Vec4};
use planish_mesh::Error;
use planish_parallel::{fill, pipeline, zeroed};

use crate::Weight;
use crate::face::{Geometry, direction};
use crate::split::{Smooth, zeros_among};
use crate::sums::{Term, list_terms};

/// On smaller grids most vertices are on a border, or bend too much.
pub(crate) const LEAST_SIDE: usize = 32;
/// The least mean of four faces' normals that is trusted: they are then about three degrees from it.
const LEAST_MEAN: f32 = 0.9985;
/// About how many vertices a band of rows has.
const BAND: usize = 16 * 1024;
/// And how many one job takes, in several bands.
const JOB: usize = 8 * BAND;

/// One row of points, with an array for each axis.
type Row = [Vec<f32>; 3];

/// Some inner rows of a grid's vertices.
struct Band<'a> {
    /// The vertices since the band before.
    holes: Range<usize>,
    grid: usize,
    rows: Range<usize>,
    out: &'a mut [[f32; 3]],
}

impl Band<'_> {
    /// Its share of the faces round its grid's border.
    fn border(&self, side: usize) -> impl Iterator<Item = usize> + use<> {
        let first = self.grid * side * side;
        let bottom = if self.rows.start == 1 { 0..side } else { 0..0 };
        let columns = (self.rows.start..self.rows.end.min(side - 1))
            .flat_map(move |row| [row * side, row * side + side - 1]);
        let top = if self.rows.end == side { side * (side - 1)..side * side } else { 0..0 };
        bottom.chain(columns).chain(top).map(move |face| first + face)
    }
}

/// What a job has to tell.
#[derive(Default)]
struct Found {
    zeros: Vec<u32>,
    /// For the vertices on the grids' borders.
    terms: Vec<Term>,
}

/// On grids of `side` faces a side.
pub(crate) fn grid_normals(geometry: &Geometry, side: usize) -> Result<Smooth, Error> {
    let indices = geometry.topology.indices();
    let mut normals = zeroed::<[f32; 3]>(geometry.positions.len())?;
    let grids = geometry.topology.face_count() / (side * side);
    let height = (BAND / side).max(8);
    let first_inner = |grid: usize, row: usize| indices[4 * ((grid * side + row) * side + 1)] as usize;
    let (borders, mut rest) = normals.split_at_mut(if grids == 0 { 0 } else { first_inner(0, 1) });
    let mut done = borders.len();
    let bands = (0..grids)
        .flat_map(|grid| (1..side).step_by(height).map(move |row| (grid, row..side.min(row + height))));
    let mut bands = bands.map(|(grid, rows)| {
        // A hole's vertices lie between.
        let first = first_inner(grid, rows.start);
        let count = rows.len() * (side - 1);
        let holes = std::mem::replace(&mut done, first + count)..first;
        let out = &mut rest.split_off_mut(..holes.len() + count).unwrap_or_default()[holes.len()..];
        Band { holes, grid, rows, out }
    });
    let together = (JOB / (height.min(side) * side)).max(1);
    let jobs = std::iter::from_fn(|| {
        Some(Vec::from_iter(bands.by_ref().take(together))).filter(|job| !job.is_empty())
    });
    let simd = Level::new();
    let border_count = borders.len();
    let work = |bands: Vec<Band>, Found { zeros, terms }: &mut Found| {
        let mut rows = std::array::from_fn(|_| std::array::from_fn(|_| vec![0.0; side + 1]));
        for band in bands {
            zeros.extend(band.holes.clone().map(|vertex| vertex as u32));
            let border = Vec::from_iter(band.border(side));
            dispatch!(simd, _ => fill_band(geometry, side, band.grid * side + band.rows.start, band.out, &mut rows, zeros));
            // Now, while its points are in the cache.
            dispatch!(simd, _ => list_terms(geometry, &border, border_count, terms));
        }
    };
    let mut sums = zeroed::<Vec4>(border_count)?;
    let mut inner_zeros = Vec::new();
    pipeline(jobs, work, |Found { zeros, terms }| {
        inner_zeros.append(zeros);
        terms.drain(..).for_each(|(vertex, term)| sums[vertex as usize] += Vec4::from(term));
        Ok::<_, Error>(())
    })?;
    fill(borders, |vertex| direction(sums[vertex]).unwrap_or_default().into());
    let mut zeros = zeros_among(borders);
    zeros.extend(inner_zeros.into_iter().chain(done as u32..normals.len() as u32));
    Ok(Smooth { normals, zeros })
}

/// `first` counts rows of faces from the start of the mesh.
#[inline(always)]
fn fill_band(
    geometry: &Geometry,
    side: usize,
    first: usize,
    out: &mut [[f32; 3]],
    scratch: &mut [Row; 5],
    zeros: &mut Vec<u32>,
) {
    let [mut low, mut high, mut below, mut above, found] = scratch.each_mut();
    let faces = |row: usize| &geometry.topology.indices().as_chunks::<4>().0[row * side..][..side];
    load(geometry.positions, faces(first - 1), [0, 1], low);
    load(geometry.positions, faces(first - 1), [3, 2], high);
    face_normals(low, high, geometry.scale, above);
    for (out, row) in out.chunks_exact_mut(side - 1).zip(first..) {
        (low, high, below, above) = (high, low, above, below);
        load(geometry.positions, faces(row), [3, 2], high);
        face_normals(low, high, geometry.scale, above);
        means(below, above, found);
        let [x, y, z] = part(found, 0, out.len());
        for (i, out) in out.iter_mut().enumerate() {
            *out = [x[i], y[i], z[i]];
        }
        if x.iter().fold(false, |any, x| any | x.is_nan()) {
            for i in (0..out.len()).filter(|&i| x[i].is_nan()) {
                out[i] = exact(geometry, row * side + i + 1, side);
                zeros.extend((out[i] == [0.0; 3]).then(|| faces(row)[i + 1][0]));
            }
        }
    }
}

#[inline(always)]
fn part(row: &Row, start: usize, count: usize) -> [&[f32]; 3] {
    [&row[0][start..][..count], &row[1][start..][..count], &row[2][start..][..count]]
}

/// The points at two corners of each of a row of faces.
#[inline(always)]
fn load(positions: &[[f32; 3]], faces: &[[u32; 4]], [left, right]: [usize; 2], [x, y, z]: &mut Row) {
    let side = faces.len();
    let x = &mut x[..=side];
    let y = &mut y[..=side];
    let z = &mut z[..=side];
    let [from, to] = [faces[1][left] as usize, faces[side - 1][left] as usize];
    // One point too many makes a power of two, which goes a whole vector at a time.
    let inner = &positions[from.min(to)..];
    apart(&inner[..side.min(inner.len())], &mut x[1..], &mut y[1..], &mut z[1..]);
    if to < from {
        [&mut *x, y, z].into_iter().for_each(|numbers| numbers.reverse());
    }
    [x[0], y[0], z[0]] = positions[faces[0][left] as usize];
    [x[side], y[side], z[side]] = positions[faces[side - 1][right] as usize];
}

/// Copies points into an array for each axis.
#[inline(always)]
fn apart(points: &[[f32; 3]], x: &mut [f32], y: &mut [f32], z: &mut [f32]) {
    for (((point, x), y), z) in points.iter().zip(x).zip(y).zip(z) {
        [*x, *y, *z] = *point;
    }
}

/// Sets all but the last of a row to unit vectors, or to NaN where a vector's square is under `least`. With no
/// branch and a power of two to do, it runs a whole vector at a time.
#[inline(always)]
fn normalize([x, y, z]: &mut Row, least: f32, vector: impl Fn(usize) -> Vec3) {
    #[inline(always)]
    fn by_axis(x: &mut [f32], y: &mut [f32], z: &mut [f32], least: f32, vector: impl Fn(usize) -> Vec3) {
        for (i, ((x, y), z)) in x.iter_mut().zip(y).zip(z).enumerate() {
            let vector = vector(i);
            let square = vector.length_squared();
            (*x, *y, *z) = (vector * if square >= least { 1.0 / square.sqrt() } else { f32::NAN }).into();
        }
    }
    let count = x.len() - 1;
    by_axis(&mut x[..count], &mut y[..count], &mut z[..count], least, vector);
}

/// The normals of the faces between two rows of points.
#[inline(always)]
fn face_normals(low: &Row, high: &Row, scale: f32, out: &mut Row) {
    let count = out[0].len() - 1;
    let corners = [part(low, 0, count), part(low, 1, count), part(high, 1, count), part(high, 0, count)];
    normalize(
        out,
        1e-30,
        #[inline(always)]
        |i| {
            let point = |k: usize| Vec3::new(corners[k][0][i], corners[k][1][i], corners[k][2][i]);
            ((point(2) - point(0)) * scale).cross((point(3) - point(1)) * scale)
        },
    );
}

/// The normals of the points between two rows of faces.
#[inline(always)]
fn means(below: &Row, above: &Row, out: &mut Row) {
    let count = out[0].len() - 1;
    let faces = [part(below, 0, count), part(below, 1, count), part(above, 1, count), part(above, 0, count)];
    normalize(
        out,
        16.0 * LEAST_MEAN * LEAST_MEAN,
        #[inline(always)]
        |i| {
            let normal = |k: usize| Vec3::new(faces[k][0][i], faces[k][1][i], faces[k][2][i]);
            normal(0) + normal(1) + normal(2) + normal(3)
        },
    );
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

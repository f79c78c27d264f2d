//! Values of up to four numbers, stored packed and worked on in one register, and the formulas for them.

use std::ops::{Add, Div, Mul, Sub};

use glam::Vec4;
use planish_parallel::for_each;

use crate::rules::mask::Mask;

/// Anything that the rules can take sums of. Its default is zero.
pub trait Blend:
    Copy + Default + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self> + Div<f32, Output = Self>
{
}

impl<T: Copy + Default + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T> + Div<f32, Output = T>>
    Blend for T
{
}

#[inline(always)]
pub(crate) fn load<const N: usize>(point: &[f32; N]) -> Vec4 {
    Vec4::from_array(std::array::from_fn(|lane| if lane < N { point[lane] } else { 0.0 }))
}

/// One of some points, in one load where there is room. What comes along of the next stays in lanes that are never stored.
#[inline(always)]
pub(crate) fn load_at<const N: usize>(points: &[[f32; N]], point: usize) -> Vec4 {
    points.as_flattened().get(point * N..point * N + 4).map_or_else(|| load(&points[point]), Vec4::from_slice)
}

#[inline(always)]
pub(crate) fn store<const N: usize>(value: Vec4) -> [f32; N] {
    let lanes = value.to_array();
    std::array::from_fn(|lane| lanes[lane])
}

/// Sets each point to `value` of its number, on all threads.
///
/// All four lanes are stored, and the next point overwrites the spare ones. If they were not, the compiler would see that
/// they are never used, and take each load apart to leave them out.
#[inline(always)]
pub(crate) fn fill_points<const N: usize>(points: &mut [[f32; N]], value: impl Fn(usize) -> Vec4 + Sync) {
    const JOB: usize = 4096;
    // As an argument, `numbers` is known to overlap nothing that `value` reads, which can then stay in registers.
    #[inline(never)]
    fn run<const N: usize>(numbers: &mut [f32], first: usize, value: &impl Fn(usize) -> Vec4) {
        for point in 0..numbers.len() / N {
            let value = value(first + point);
            match numbers[point * N..].first_chunk_mut() {
                Some(lanes) => *lanes = value.to_array(),
                None => numbers[point * N..][..N].copy_from_slice(&store::<N>(value)),
            }
        }
    }
    for_each(points.chunks_mut(JOB).enumerate(), |(job, points)| {
        run::<N>(points.as_flattened_mut(), job * JOB, &value)
    });
}

/// The point that a cubic B-spline's step puts between two.
#[inline(always)]
pub fn midpoint<T: Blend>(a: T, b: T) -> T {
    (a + b) * 0.5
}

/// Where a cubic B-spline's step moves the middle point of three: `(a + 6b + c) / 8`.
#[inline(always)]
pub fn cubic<T: Blend>(a: T, b: T, c: T) -> T {
    (a + c) * 0.125 + b * 0.75
}

/// Loop's weight for each neighbour of a smooth vertex (Loop 1987).
#[inline]
pub fn loop_weight(valence: usize) -> f32 {
    if valence == 6 {
        return 1.0 / 16.0;
    }
    let n = valence as f64;
    ((0.625 - (0.375 + 0.25 * (std::f64::consts::TAU / n).cos()).powi(2)) / n) as f32
}

/// Blends the vertex rules. `neighbor` gives the next point along a spoke.
#[inline(always)]
pub fn move_vertex<T: Blend>(
    mask: &Mask,
    point: T,
    neighbor: impl Fn(u32) -> T,
    smooth: impl FnOnce() -> T,
) -> T {
    if mask.smooth() == 1.0 {
        return smooth();
    }
    let mut sum = point * mask.corner;
    if mask.crease > 0.0 {
        sum = sum + cubic(neighbor(mask.spokes[0]), point, neighbor(mask.spokes[1])) * mask.crease;
    }
    if mask.smooth() > 0.0 {
        sum = sum + smooth() * mask.smooth();
    }
    sum
}

/// Moves a smooth vertex (Catmull and Clark 1978): `((n - 2) P + (ΣE + ΣF) / n) / n`, where `E` are its
/// neighbours and `F` the new points of its faces.
#[inline(always)]
pub fn smooth_vertex<T: Blend>(point: T, neighbors_and_faces: T, valence: usize) -> T {
    let share = 1.0 / valence as f32;
    point * (1.0 - 2.0 * share) + neighbors_and_faces * (share * share)
}

/// Moves the middle of an edge by `pull` toward the middle of the two points beside it: under Catmull-Clark by a
/// half toward its faces' points, and under Loop by a quarter toward their far corners.
#[inline(always)]
pub fn edge_point<T: Blend>(middle: T, [left, right]: [T; 2], pull: f32) -> T {
    middle + (midpoint(left, right) - middle) * pull
}

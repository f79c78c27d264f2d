//! Finds the stretches of a line that triangles hide (Roberts 1963).
//!
//! On screen, with a depth in which planes stay planes, a triangle hides what is inside its three sides and behind
//! it. Each of those four is one half-space, which cuts a line at one point.
//!
//! Where very many long lines lie among very many slivers, trying each against each would take for ever. There, an image
//! of depths decides, to the nearest pixel.

use std::sync::OnceLock;

use glam::{DVec2, DVec3};
use planish_surface::Boxes;

use super::depths::{Depths, Stretch};
use crate::view::viewpoint::Viewpoint;

/// In pixels: how far behind a triangle a line must be, so that none is hidden by the faces that it lies on.
const BEHIND: f64 = 0.03;
/// In pixels: how far triangles overlap, so that no line shows between two of them.
const OVERLAP: f64 = 1e-6;
/// In pixels: how far past the picture lines go on, and how much of one is asked about at a time.
const MARGIN: f64 = 8.0;
const STRIDE: f64 = 12.0;
/// How many triangles a line may be tried against: its share of so many, or in any case the second number.
const TRIALS: [usize; 2] = [4_000_000, 1024];

/// What is left of a stretch where a value that goes evenly from `a` to `b` is not negative.
fn clipped([low, high]: Stretch, [a, b]: [f64; 2]) -> Option<Stretch> {
    let cut = a / (a - b);
    let clipped = [if a >= 0.0 { low } else { low.max(cut) }, if b >= 0.0 { high } else { high.min(cut) }];
    ((a >= 0.0 || b >= 0.0) && clipped[0] < clipped[1]).then_some(clipped)
}

fn hidden_by([p, q, r]: [DVec3; 3], ends: [DVec3; 2]) -> Option<Stretch> {
    if p.z.max(q.z).max(r.z) <= ends[0].z.min(ends[1].z) {
        return None;
    }
    let normal = (q - p).cross(r - p);
    let sides = [[p, q], [q, r], [r, p]].into_iter().map(|[from, to]| {
        let side = (to - from).truncate() * normal.z.signum();
        ends.map(|end| side.perp_dot((end - from).truncate()) + OVERLAP * side.abs().max_element())
    });
    let stretch = sides.into_iter().try_fold([0.0, 1.0], clipped)?;
    clipped(stretch, ends.map(|end| (p - end).dot(normal) * normal.z.signum() - BEHIND * normal.length()))
}

/// The triangles of a picture.
pub(super) struct Screen {
    triangles: Vec<[DVec3; 3]>,
    boxes: Boxes,
    corners: [DVec2; 2],
    /// For each line.
    most_trials: usize,
    depths: OnceLock<Depths>,
}

impl Screen {
    pub(super) fn new(triangles: Vec<[DVec3; 3]>, viewpoint: Viewpoint, lines: usize) -> Self {
        let corners = [DVec2::splat(-MARGIN), DVec2::from(viewpoint.size.map(f64::from)) + MARGIN];
        let boxes = triangles.iter().zip(0..).filter_map(|(triangle, number)| {
            let [a, b, c] = triangle.map(DVec3::truncate);
            let [low, high] = [a.min(b).min(c).max(corners[0]), a.max(b).max(c).min(corners[1])];
            ((b - a).perp_dot(c - a).abs() > 0.0 && low.cmple(high).all())
                .then(|| ([low, high].map(|corner| corner.extend(0.0).as_vec3a()), number))
        });
        Self {
            boxes: Boxes::new(boxes.collect()),
            triangles,
            corners,
            most_trials: (TRIALS[0] / lines.max(1)).max(TRIALS[1]),
            depths: OnceLock::new(),
        }
    }

    /// The stretch of a line that is in the picture.
    pub(super) fn in_picture(&self, ends: [DVec2; 2]) -> Option<Stretch> {
        let sides = (0..2).flat_map(|axis| {
            [
                ends.map(|end| end[axis] - self.corners[0][axis]),
                ends.map(|end| self.corners[1][axis] - end[axis]),
            ]
        });
        sides.into_iter().try_fold([0.0, 1.0], clipped)
    }

    /// Of a line that is in the picture, in order and apart.
    pub(super) fn hidden(&self, ends: [DVec3; 2]) -> Vec<Stretch> {
        let length = ends[0].truncate().distance(ends[1].truncate());
        let mut all = Vec::new();
        let mut stack = Vec::new();
        let count = (length / STRIDE).ceil().clamp(1.0, 4096.0);
        let reach = ((length / count / 2.0 + 0.01) as f32).powi(2);
        let mut trials = 0;
        for middle in (0..count as u32).map(|piece| ends[0].lerp(ends[1], (f64::from(piece) + 0.5) / count)) {
            self.boxes.near(middle.with_z(0.0).as_vec3a(), reach, &mut stack, |triangle| {
                all.extend(hidden_by(self.triangles[triangle as usize], ends));
                // A line that is hidden whole needs no more asking.
                trials += 1;
                if all.last() == Some(&[0.0, 1.0]) || trials > self.most_trials { -1.0 } else { reach }
            });
            if trials > self.most_trials {
                return self.depths.get_or_init(|| Depths::new(&self.triangles, self.corners)).hidden(ends);
            }
        }
        all.sort_by(|a, b| a[0].total_cmp(&b[0]));
        all.dedup_by(|next, last| {
            let is_joined = next[0] <= last[1];
            last[1] = if is_joined { last[1].max(next[1]) } else { last[1] };
            is_joined
        });
        all
    }
}

#[test]
fn a_triangle_hides_what_is_inside_it_and_behind_it() {
    let triangle = [[0.0, 0.0, 5.0], [40.0, 0.0, 5.0], [0.0, 40.0, 5.0]].map(DVec3::from);
    // The line is 100 pixels long. An image of depths is good to a pixel across, and wants half a pixel in depth.
    for (most_trials, tolerance, behind) in [(100, 1e-6, BEHIND), (0, 0.011, 0.5)] {
        let screen = Screen {
            most_trials,
            ..Screen::new(vec![triangle], Viewpoint::new(Default::default(), [100; 2]), 1)
        };
        let hidden = |from: f64, to: f64| {
            screen.hidden([DVec3::new(-8.0, 10.0, from), DVec3::new(92.0, 10.0, to)]).concat()
        };
        let is_near = |found: Vec<f64>, wanted: &[f64]| {
            found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < tolerance)
        };
        assert!(is_near(hidden(0.0, 0.0), &[0.08, 0.38]));
        assert!(is_near(hidden(0.0, 20.0), &[0.08, (5.0 - behind) / 20.0]));
        assert!(hidden(5.0, 5.0).is_empty() && hidden(9.0, 6.0).is_empty());
    }
}

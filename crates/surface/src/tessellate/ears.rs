//! Cuts a tile's outline into triangles. Its neighbours may have put any number of points on its sides.

use glam::{Mat4, Vec3A};

/// A point of an outline.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stop {
    /// Its number in the face's mesh.
    pub point: u32,
    /// A bit for each side of the tile that it is on.
    pub sides: u8,
}

/// A position and its normal.
pub(super) type Oriented = [Vec3A; 2];

/// Below this cosine between their normals, a triangle stands all but edge on to the surface.
const UPRIGHT: f32 = 0.02;
/// A fifth side, for the diagonal that a half of a tile has.
const DIAGONAL: u8 = 16;

/// Whether a triangle has some area, and faces as the surface does at each of its corners.
#[inline(always)]
fn is_upright(points: &[Oriented], [a, b, c]: [u32; 3]) -> bool {
    let [a, l] = points[a as usize];
    let [b, m] = points[b as usize];
    let [c, n] = points[c as usize];
    let u = b - a;
    let v = c - a;
    let cross = u.cross(v);
    // Four dot products at once.
    let products = Mat4::from_cols(
        (cross * l).extend(0.0),
        (cross * m).extend(0.0),
        (cross * n).extend(0.0),
        (cross * cross).extend(0.0),
    )
    .transpose();
    let dots = products.x_axis + products.y_axis + products.z_axis;
    let size = (u * u + v * v).element_sum();
    let length = dots.w.sqrt();
    length > 1e-6 * size && Vec3A::from_vec4(dots).cmpgt(Vec3A::splat(UPRIGHT * length)).all()
}

#[inline(always)]
fn span(points: &[Oriented], a: u32, b: u32) -> f32 {
    points[a as usize][0].distance_squared(points[b as usize][0])
}

/// Scratch memory.
#[derive(Default)]
pub(super) struct Ears {
    stops: Vec<Stop>,
    /// Each stop's neighbours among those that are left.
    links: Vec<[usize; 2]>,
    /// The stops where what is left of the outline turns. There are never more than two on a side.
    tips: Vec<usize>,
}

impl Ears {
    /// Adds triangles, of which none lies along one side, and returns whether they are all upright. They keep
    /// to the `chord` between two stops, if there is one. No cut passes by a corner that is `shared`.
    #[inline(always)]
    pub(super) fn cut(
        &mut self,
        outline: &[Stop],
        chord: Option<[usize; 2]>,
        points: &[Oriented],
        shared: &[u32],
        triangles: &mut Vec<[u32; 3]>,
    ) -> bool {
        let start = triangles.len();
        if let &[a, b, c, d] = outline
            && shared.is_empty()
            && a.sides == 0b1001
        {
            // Most tiles end here.
            let [a, b, c, d] = [a.point, b.point, c.point, d.point];
            let is_first =
                chord.map_or_else(|| span(points, a, c) <= span(points, b, d), |chord| chord[0] == 0);
            let [first, second] = if is_first { [[a, b, c], [a, c, d]] } else { [[b, c, d], [b, d, a]] };
            if is_upright(points, first) && is_upright(points, second) {
                triangles.extend_from_slice(&[first, second]);
                return true;
            }
        }
        // The shortest cuts nearly always lie well, so each is tested beforehand only if they did not.
        [false, true].into_iter().any(|is_wary| {
            triangles.truncate(start);
            let halves =
                chord.map_or([[0, outline.len() - 1], [0, 0]], |[from, to]| [[from, to], [to, from]]);
            for [from, to] in halves.into_iter().take(1 + usize::from(chord.is_some())) {
                self.stops.clear();
                self.stops.extend_from_slice(&outline[from..if from < to { to + 1 } else { outline.len() }]);
                self.stops.extend_from_slice(&outline[..if from < to { 0 } else { to + 1 }]);
                let last = self.stops.len() - 1;
                chord.iter().flat_map(|_| [0, last]).for_each(|end| self.stops[end].sides |= DIAGONAL);
                self.clip(points, shared, is_wary, triangles);
            }
            triangles[start..].iter().all(|&triangle| is_upright(points, triangle))
        })
    }

    fn clip(&mut self, points: &[Oriented], shared: &[u32], is_wary: bool, triangles: &mut Vec<[u32; 3]>) {
        let Self { stops, links, tips } = self;
        let mut last = 0;
        if let [a, b, c] = stops[..] {
            return triangles.push([a.point, b.point, c.point]);
        }
        let count = stops.len();
        let pinch = stops.iter().find(|stop| shared.binary_search(&stop.point).is_ok());
        links.clear();
        links.extend((0..count).map(|stop| {
            [if stop == 0 { count - 1 } else { stop - 1 }, if stop + 1 == count { 0 } else { stop + 1 }]
        }));
        tips.clear();
        tips.extend((0..count).filter(|&stop| !stops[stop].sides.is_power_of_two()));
        let ear = |links: &[[usize; 2]], tip: usize| {
            [stops[links[tip][0]].point, stops[tip].point, stops[links[tip][1]].point]
        };
        for left in (4..=count).rev() {
            let mut best = (u64::MAX, 0);
            for &tip in
                tips.iter().filter(|&&tip| stops[links[tip][0]].sides & stops[links[tip][1]].sides == 0)
            {
                let [a, b, c] = ear(links, tip);
                let is_bad = is_wary
                    && !(is_upright(points, [a, b, c])
                        && (left > 4 || is_upright(points, ear(links, links[links[tip][1]][1]))));
                let ends = stops[links[tip][0]].sides | stops[links[tip][1]].sides;
                let is_pinch = pinch.is_some_and(|pinch| {
                    pinch.point != a && pinch.point != c && ends & pinch.sides == pinch.sides
                });
                let fault = 2 * u64::from(is_pinch) + u64::from(is_bad);
                best = best.min((fault << 32 | u64::from(span(points, a, c).to_bits()), tip));
            }
            let tip = best.1;
            let [before, after] = links[best.1];
            triangles.push(ear(links, tip));
            links[before][1] = after;
            links[after][0] = before;
            last = after;
            tips.retain(|&stop| stop != before && stop != tip && stop != after);
            tips.extend([before, after]);
        }
        triangles.push(ear(links, last));
    }
}

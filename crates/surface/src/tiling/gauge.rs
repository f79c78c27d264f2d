//! How far the surface over a tile can be from flat triangles between points of the tile's outline.
//!
//! The bound holds for any such triangles that keep to one of the tile's two diagonals, so a neighbour may add
//! points to the outline afterwards. It is the distance that counts, not the difference at equal `u` and `v`: a
//! surface that only slides within its own plane needs no more triangles. So all is measured in the tile's frame.
//!
//! ```text
//!        ___....___       the surface, seen from the side
//!    _.-'     |    '-._
//!   +------height------+   the *chords*: the bilinear quad through the tile's corners
//! ```
//!
//! A point *strays* from the chords' point of the same `u` and `v`. That has a *height*, across the chords, and a
//! *slide* along them. The *bend* of a line of the tile is how far it strays from its own chord.
//!
//! A bicubic's coefficients bound its height with no sampling (after Filip, Magedson and Markot 1986). A tile
//! that spans several patches, or Loop's, is sampled on a lattice.

use glam::{Mat4, Vec2, Vec3A, Vec4, Vec4Swizzles};
use planish_subdiv::Shape;

use crate::patch::Patch;

/// How much higher the surface may rise between samples than at them. `cargo xtask conformance --tolerances` holds
/// these to the truth.
const BETWEEN_SAMPLES: f32 = 1.15;
/// Likewise in a rectangle that has an abrupt side.
const BESIDE_ABRUPT_SIDE: f32 = 1.3;
/// Likewise where two abrupt sides meet, and in a triangle that has one.
const BESIDE_ABRUPT_CORNER: f32 = 1.5;
/// The tile beside a side is trusted to cover a bulge of up to this share of a half width.
const COVERED_BULGE: f32 = 0.2;
/// How much of its height a tile is allowed for each half width that its surface slides.
const SLOPE: f32 = 0.6;
/// The greatest size of `x³ - x` from -1 to 1.
const CUBIC: f32 = 0.385;

/// Points at each quarter of a tile's sides, by row. A triangle has those with `i + j <= 4`.
pub(crate) type Lattice = [[Vec4; 5]; 5];

/// The bilinear quad through a tile's corners: `middle + x a + y b + x y twist`, for `x` and `y` from -1 to 1.
/// A triangle is half of a parallelogram.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chords {
    pub middle: Vec4,
    pub a: Vec4,
    pub b: Vec4,
    pub twist: Vec4,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Measure {
    pub shape: Shape,
    pub chords: Chords,
    /// Gives a vector's height, and how far it goes across `a`, across `b` and along `a`.
    pub frame: Mat4,
    /// In that frame, how far the lines along `u` and along `v` stray from their own chords.
    bends: [Vec4; 2],
    /// The greatest height of the surface above or below the triangles, if they keep to the diagonal from the
    /// first corner, and if to the other.
    heights: Vec2,
}

impl Chords {
    #[inline(always)]
    fn at(&self, place: Vec2) -> Vec4 {
        let Vec2 { x, y } = place * 2.0 - 1.0;
        self.middle + self.a * x + (self.b + self.twist * x) * y
    }

    /// See [`Measure::frame`].
    #[inline(always)]
    fn frame(&self) -> Mat4 {
        let axes = |a: Vec3A, b: Vec3A| {
            let up = a.cross(b);
            let [up, across_a, across_b, along_a] =
                [up, up.cross(a), up.cross(b), a].map(|axis| axis.extend(0.0));
            Mat4::from_cols(up, across_a, across_b, along_a).transpose()
        };
        let squares =
            |axes: &Mat4| axes.x_axis * axes.x_axis + axes.y_axis * axes.y_axis + axes.z_axis * axes.z_axis;
        let [a, b] = [self.a, self.b].map(Vec3A::from_vec4);
        let mut frame = axes(a, b);
        if squares(&frame).cmplt(Vec4::splat(1e-33)).any() {
            let (a, b) = stand_ins(a, b);
            frame = axes(a, b);
        }
        let scales = squares(&frame).sqrt().recip();
        Mat4::from_cols(frame.x_axis * scales, frame.y_axis * scales, frame.z_axis * scales, Vec4::ZERO)
    }
}

/// Unit sides that span a plane, for a tile that is tiny or has no area.
#[cold]
fn stand_ins(a: Vec3A, b: Vec3A) -> (Vec3A, Vec3A) {
    let unit = |side: Vec3A| (side / side.abs().max_element()).try_normalize();
    let a = unit(a).unwrap_or_else(|| unit(b).unwrap_or(Vec3A::Y).any_orthonormal_vector());
    (a, unit(b).filter(|&b| a.cross(b).length() > 1e-5).unwrap_or_else(|| a.any_orthonormal_vector()))
}

#[inline(always)]
fn in_frame(frame: &Mat4, vector: Vec4) -> Vec4 {
    frame.x_axis * vector.xxxx() + frame.y_axis * vector.yyyy() + frame.z_axis * vector.zzzz()
}

/// How far a quadratic surface can be from any triangle inside one over whose sides it stands `a`, `b` and `c` high.
#[inline(always)]
fn quadratic_bound(sides: Vec3A) -> f32 {
    use glam::Vec3Swizzles;
    let next = sides.yzx();
    let last = sides.zxy();
    let longest = sides.abs().max_element();
    let definiteness = (sides * (next + last - sides)).element_sum();
    if definiteness > 0.0 {
        // A bowl is a plane with another measure of length, and its height is the square of a circle's diameter.
        let is_obtuse = 2.0 * longest >= sides.abs().element_sum();
        return if is_obtuse {
            longest
        } else {
            (4.0 * sides.element_product().abs() / definiteness).min(longest * 4.0 / 3.0)
        };
    }
    // On a saddle it is highest over some chord from a corner to the opposite side.
    let way = ((sides + next - last) / (sides + sides)).max(Vec3A::ZERO).min(Vec3A::ONE);
    (next + (last - next - sides + sides * way) * way).abs().max_element().max(longest)
}

/// Where the line or the parabola through three samples gets to, one step past the `near` one.
#[inline(always)]
fn continued(near: Vec4, middle: Vec4, far: Vec4) -> [Vec4; 2] {
    [2.0 * near - middle, 3.0 * (near - middle) + far]
}

/// How far a line of samples is from its chord. Beside an abrupt end, that may go on growing up to the end.
#[inline(always)]
fn bend([start, first, middle, last, end]: [Vec4; 5], is_abrupt: [bool; 2]) -> Vec4 {
    let first = first - start.lerp(end, 0.25);
    let middle = middle - start.midpoint(end);
    let last = last - start.lerp(end, 0.75);
    let mut greatest = first.abs().max(middle.abs()).max(last.abs());
    for (near, far, is_abrupt) in [(first, last, is_abrupt[0]), (last, first, is_abrupt[1])] {
        if is_abrupt {
            let [line, parabola] = continued(near, middle, far);
            greatest = greatest.max(line.abs()).max(parabola.abs());
        }
    }
    greatest
}

/// What the samples of a tile are multiplied by, to bound the surface between them.
#[inline(always)]
fn margin(shape: Shape, is_abrupt: [bool; 4]) -> f32 {
    let has_abrupt_corner = (is_abrupt[0] || is_abrupt[2]) && (is_abrupt[1] || is_abrupt[3]);
    if !is_abrupt.contains(&true) {
        BETWEEN_SAMPLES
    } else if has_abrupt_corner || shape == Shape::Triangle {
        BESIDE_ABRUPT_CORNER
    } else {
        BESIDE_ABRUPT_SIDE
    }
}

/// The heights over a rectangle's two diagonals, from its samples' heights over its chords.
#[inline(always)]
fn sampled_heights(strays: &Lattice, twist: f32, is_abrupt: [bool; 4]) -> Vec2 {
    // The lanes are for above and below the one pair of triangles, and then the other.
    const SIGNS: Vec4 = Vec4::new(1.0, -1.0, 1.0, -1.0);
    let mut over = [[Vec4::ZERO; 5]; 5];
    for (over, stray) in over.as_flattened_mut().iter_mut().zip(strays.as_flattened()) {
        *over = stray.xxxx() * SIGNS;
    }
    for j in 1..4 {
        for i in 1..4 {
            let s = 0.25 * i as f32;
            let t = 0.25 * j as f32;
            // How far the twist lifts the chords above each pair of triangles.
            let first = 4.0 * (s * t - s.min(t));
            let second = 4.0 * (s * t - (s + t - 1.0).max(0.0));
            // A point that is added to a side where the surface sags pulls the triangles down with it.
            let sag = |low: Vec4, high: Vec4, way: f32| low.min(Vec4::ZERO).lerp(high.min(Vec4::ZERO), way);
            let sag = sag(over[j][0], over[j][4], s) + sag(over[0][i], over[4][i], t);
            over[j][i] += Vec4::new(first, -first, second, -second) * twist - sag;
        }
    }
    let mut greatest = over.as_flattened().iter().copied().fold(Vec4::ZERO, Vec4::max);
    for side in (0..4).filter(|&side| is_abrupt[side]) {
        let at = |along: usize, across: usize| {
            [
                over[across][along],
                over[along][4 - across],
                over[4 - across][4 - along],
                over[4 - along][across],
            ][side]
        };
        for along in 0..5 {
            let [line, parabola] = continued(at(along, 1), at(along, 2), at(along, 3));
            greatest = greatest.max(line).max(parabola);
        }
        if is_abrupt[(side + 3) % 4] {
            greatest = greatest.max(at(1, 1) * 2.5 - at(2, 2) * 1.625);
        }
    }
    greatest.max(greatest.yxwz()).xz()
}

/// The greatest bend of a rectangle's rows, and of its columns.
#[inline(always)]
fn rectangle_bends(strays: &Lattice, [bottom, right, top, left]: [bool; 4]) -> [Vec4; 2] {
    let mut rows = Vec4::ZERO;
    let mut columns = Vec4::ZERO;
    for (k, &row) in strays.iter().enumerate() {
        rows = rows.max(bend(row, [left, right]));
        columns = columns.max(bend(std::array::from_fn(|j| strays[j][k]), [bottom, top]));
    }
    [rows, columns]
}

/// A triangle's own triangles lie between the lowest and the highest point of its outline.
fn triangle_bends_and_heights(mut strays: Lattice) -> ([Vec4; 2], Vec2) {
    let range = |strays: &Lattice| {
        strays
            .as_flattened()
            .iter()
            .fold([Vec4::ZERO; 2], |[low, high], &stray| [low.min(stray), high.max(stray)])
    };
    let [low, high] = range(&strays);
    // Without its three inner samples, it is the outline.
    [strays[1][1], strays[1][2], strays[2][1]] = [Vec4::ZERO; 3];
    let [outline_low, outline_high] = range(&strays);
    ([high.max(-low); 2], Vec2::splat((high - outline_low).max(outline_high - low).x))
}

impl Measure {
    /// Term `i + 4 j` of a patch is that of `x^i y^j`. The quadratic ones are bounded exactly, and the others by their size.
    #[inline(always)]
    pub(crate) fn of_patch(Patch(c): &Patch) -> Self {
        let sum = |first: usize| c[first] + c[first + 2] + c[first + 8] + c[first + 10];
        let chords = Chords { middle: sum(0), a: sum(1), b: sum(4), twist: sum(5) };
        let frame = chords.frame();
        let size = |term: usize| in_frame(&frame, c[term]).abs();
        let xx = in_frame(&frame, c[2]);
        let yy = in_frame(&frame, c[8]);
        let twist = in_frame(&frame, chords.twist).x;
        let xxy = size(6);
        let xyy = size(9);
        // The terms that bend both ways, and those that are cubic in only one.
        let both = size(10) + size(11) + size(14) + size(15);
        let odd_x = (size(3) + size(7)) * CUBIC;
        let odd_y = (size(12) + size(13)) * CUBIC;
        let bends = [xx.abs() + odd_x + xxy + both, yy.abs() + odd_y + xyy + both];
        let bound = |twist: f32| quadratic_bound(Vec3A::new(xx.x, yy.x, xx.x + yy.x + twist));
        // The terms in x² y and x y² are whole only in the middles of the sides.
        let inside = Vec2::new(bound(twist), bound(-twist)) + ((xxy + xyy) * 0.5 + odd_x + odd_y + both).x;
        Self {
            shape: Shape::Quad,
            chords,
            frame,
            bends,
            heights: inside.max(Vec2::splat(bends[0].max(bends[1]).x)),
        }
    }

    /// A side `is_abrupt` if a semi-sharp crease or a pole touches it. Those bend the surface in a band that
    /// may be far narrower than the lattice.
    pub(crate) fn of_samples(shape: Shape, lattice: &Lattice, is_abrupt: [bool; 4]) -> Self {
        let is_quad = shape == Shape::Quad;
        let origin = lattice[0][0];
        let along_u = lattice[0][4] - origin;
        let along_v = lattice[4][0] - origin;
        let twist = if is_quad { ((lattice[4][4] - lattice[4][0]) - along_u) * 0.25 } else { Vec4::ZERO };
        let a = along_u * 0.5 + twist;
        let b = along_v * 0.5 + twist;
        let chords = Chords { middle: origin + a + b - twist, a, b, twist };
        let frame = chords.frame();
        let mut strays = [[Vec4::ZERO; 5]; 5];
        for (j, (strays, points)) in strays.iter_mut().zip(lattice).enumerate() {
            let start = origin.lerp(lattice[4][0], 0.25 * j as f32);
            let step = along_u * 0.25 + twist * j as f32 * 0.25;
            for i in (0..5).filter(|i| is_quad || i + j < 5) {
                strays[i] = in_frame(&frame, points[i] - start - step * i as f32);
            }
        }
        let (bends, heights) = if is_quad {
            (
                rectangle_bends(&strays, is_abrupt),
                sampled_heights(&strays, in_frame(&frame, twist).x, is_abrupt),
            )
        } else {
            triangle_bends_and_heights(strays)
        };
        let margin = margin(shape, is_abrupt);
        Self { shape, chords, frame, bends: bends.map(|bend| bend * margin), heights: heights * margin }
    }

    /// The tile's corners in space. A triangle's fourth is its first again.
    pub(crate) fn corners(&self) -> [Vec4; 4] {
        let places = match self.shape {
            Shape::Quad => [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y],
            Shape::Triangle => [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ZERO],
        };
        places.map(|place| self.chords.at(place))
    }

    /// In the frame, how far the surface can be from the chords.
    #[inline(always)]
    pub(crate) fn stray(&self) -> Vec4 {
        if self.shape == Shape::Quad { self.bends[0] + self.bends[1] } else { self.bends[0] }
    }

    /// How far the surface can be from the chords, but for sliding along the tile's length. That matters only if it
    /// may turn back, and then this is `None`.
    pub(crate) fn stray_sideways(&self) -> Option<f32> {
        let stray = self.stray() + in_frame(&self.frame, self.chords.twist).abs();
        let across = if self.longer_axis() == 0 { stray.y } else { stray.z };
        let length = self.chords.a.length().max(self.chords.b.length());
        (stray.xyw().length() < 0.25 * length).then(|| stray.x.hypot(across))
    }

    /// No two points of the outline are further apart. Also gives the axis along which the tile is longer.
    pub(crate) fn longest(&self) -> (f32, usize) {
        let [p, q, r, s] = self.corners();
        let squares = [p - q, q - r, r - s, s - p, p - r, q - s].map(Vec4::length_squared);
        (
            squares.into_iter().fold(0.0, f32::max).sqrt() + self.stray().with_z(0.0).length(),
            self.longer_axis(),
        )
    }

    /// How far a point of the surface can be from the triangles' point of the same `u` and `v`, and the axis whose
    /// halving cuts that most.
    pub(crate) fn slide(&self) -> (f32, usize) {
        let bends = self.bends.map(|bend| bend.xyw().length());
        let twist = self.chords.twist.length();
        let axis =
            if twist > bends[0] + bends[1] { self.longer_axis() } else { usize::from(bends[1] > bends[0]) };
        (self.stray().xyw().length() + twist, axis)
    }

    #[inline(always)]
    pub(crate) fn longer_axis(&self) -> usize {
        usize::from(self.chords.b.length_squared() > self.chords.a.length_squared())
    }

    /// The distance from the triangles for each diagonal, and the axis whose halving cuts it most. `is_sharp`
    /// says whether a side along `u`, and along `v`, is on a crease or a boundary.
    ///
    /// A point of the surface is at most its height and its slide away from the triangles' point of the same `u` and
    /// `v`. That bound always holds, but a slide that stays over the triangles adds almost nothing to the distance, so
    /// most tiles have a better one.
    #[inline(always)]
    pub(crate) fn errors(&self, is_sharp: [bool; 2]) -> (Vec2, usize) {
        let [along_u, along_v] = self.bends;
        let twist = in_frame(&self.frame, self.chords.twist).abs();
        let slide = self.stray() + twist;
        let worst = self.heights * self.heights + slide.yw().length_squared();
        let bound = self.bound_if_wide(is_sharp, twist).or_else(|| self.bound_if_sliver(is_sharp, slide));
        let Bound { squares, costs } = bound.unwrap_or_else(|| Bound {
            squares: worst,
            costs: Vec2::new(along_u.xyw().length_squared(), along_v.xyw().length_squared()),
        });
        let squares = squares.min(worst);
        let is_only_twisted = costs.max_element() < 0.02 * squares.min_element();
        (squares.sqrt(), if is_only_twisted { self.longer_axis() } else { usize::from(costs.y > costs.x) })
    }

    /// For a tile that slides by less than its half widths. Only its height counts, and the bulges of its bare sides.
    #[inline(always)]
    fn bound_if_wide(&self, is_sharp: [bool; 2], twist: Vec4) -> Option<Bound> {
        let [along_u, along_v] = self.bends;
        let Chords { a, b, .. } = self.chords;
        // Each pair is across `a`, and across `b`.
        let widths = Vec2::new(in_frame(&self.frame, b).y, in_frame(&self.frame, a).z).abs();
        let bulges = Vec2::new(along_u.y, along_v.z);
        // The slide carries points over triangles that slope a little.
        let distortion = ((self.stray() + twist).yz() / widths).element_sum();
        // A side that bulges is covered by the tile beside it, unless that one turns away, or is too thin to.
        let is_bare = glam::BVec2::from(is_sharp) | bulges.cmpgt(widths * COVERED_BULGE);
        let holds = distortion < 1.0 && (self.shape == Shape::Quad || !is_bare.any());
        if !holds {
            return None;
        }
        let mut bare_squares = Vec2::ZERO;
        if is_bare.any() {
            // In a twisted tile the sides are askew, so some of a slide along the tile is across them.
            let skews = (twist.yz() / Vec2::new(a.length(), b.length())).min(Vec2::ONE);
            let bulges = bulges + skews * Vec2::new(along_u.yw().length(), along_v.yw().length());
            bare_squares = Vec2::select(is_bare, bulges * bulges, Vec2::ZERO);
        }
        let heights = self.heights * (1.0 + SLOPE * distortion);
        let bends = Vec2::new(along_u.x, along_v.x);
        Some(Bound {
            squares: heights * heights + bare_squares.max_element(),
            costs: bends * bends + bare_squares,
        })
    }

    /// For a tile that slides by less than its length, and has other tiles at both its ends. Its height counts, and
    /// all its slide to the sides.
    fn bound_if_sliver(&self, is_sharp: [bool; 2], slide: Vec4) -> Option<Bound> {
        let axis = self.longer_axis();
        let distortion = slide.xyw().length() / self.chords.a.length().max(self.chords.b.length());
        let holds = distortion < 2.0 && self.shape == Shape::Quad && !is_sharp[1 - axis];
        let square_across = |vector: Vec4| vector[1 + axis].powi(2);
        holds.then(|| Bound {
            squares: (self.heights * self.heights + square_across(slide))
                * (1.0 + SLOPE * distortion).powi(2),
            costs: Vec2::from(self.bends.map(|bend| bend.x.powi(2) + square_across(bend))),
        })
    }
}

/// A bound on the distance of a tile's surface from its triangles.
struct Bound {
    /// Its square, for each diagonal.
    squares: Vec2,
    /// The parts of that which the bends along `u` and along `v` cause.
    costs: Vec2,
}

//! What a picture can show, and so when a tile is small enough for it.

use glam::{Affine3A, Vec2, Vec3A, Vec4};
use planish_subdiv::Shape;

use crate::tiling::{Gauged, Tiler};

/// Edges that are closer together than this many pixels are left out, and half as far again they are drawn in full.
pub const CLOSEST_LINES: f32 = 7.0;

/// How much wider than the picture the view is taken to be.
const MARGIN: f32 = 1.15;
/// Out of view, a pixel is as large as it would be this many times as far behind.
const FALLOFF: f32 = 30.0;
/// In pixels, how far the triangles may be from the surface, and how far a texture may slide over them.
const TOLERANCES: [f32; 2] = [0.24, 0.5];
/// Edges are made from a little below the spacing at which they begin to show.
pub(crate) const LINE_MARGIN: f32 = 0.9;
/// A sketch still does when a pixel has shrunk to this share.
pub(crate) const SLACK: f32 = 0.7;

/// A camera and a picture, as a cage sees them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    /// Turns, moves and scales the cage to where the eye looks along -z, from the origin.
    pub view: Affine3A,
    /// Half the picture's width and height at z = -1.
    pub spread: Vec2,
    /// The picture's height in pixels.
    pub height: f32,
    /// In perspective, the nearest depth that is drawn. A parallel projection has none.
    pub near: Option<f32>,
    /// The largest that a pixel is taken to be anywhere, in the cage's unit, for the sake of its other instances.
    pub coarsest: f32,
    /// What is drawn of the surface.
    pub needs: Needs,
}

/// What a picture draws, besides outlines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Needs {
    /// How much shading shows of the normals, if there is any.
    pub finish: Option<Finish>,
    /// UVs.
    pub uvs: bool,
    /// The level's own edges, and not only the cage's.
    pub edges: bool,
}

/// How a surface shows its normals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    /// By soft lights.
    Matte,
    /// By sharp reflections.
    Mirror,
}

impl Finish {
    /// The least area of a tile whose normals count, in pixels, and the most that they may be off times that area.
    fn limits(self) -> [f32; 2] {
        match self {
            Self::Matte => [32.0, 2.0],
            Self::Mirror => [8.0, 0.15],
        }
    }
}

impl Sight {
    /// The least size of a pixel on a ball, in the cage's unit, and whether the ball is in view.
    #[inline]
    pub fn pixel(&self, ball: Vec4) -> (f32, bool) {
        let scale = self
            .view
            .x_axis
            .length_squared()
            .max(self.view.y_axis.length_squared())
            .max(self.view.z_axis.length_squared())
            .sqrt();
        let centre = self.view.transform_point3a(Vec3A::from_vec4(ball));
        let radius = ball.w * scale;
        let [nearest, furthest] =
            self.near.map_or([1.0; 2], |near| [(-centre.z - radius).max(near), radius - centre.z]);
        let outside =
            (centre.truncate().abs() - radius - self.spread * (MARGIN * furthest)).max_element().max(0.0);
        let size = 2.0 * self.spread.y * (nearest + FALLOFF * outside) / (self.height * scale);
        // From so near that `f32` overflows, no picture is drawn in any case.
        (if size > 0.0 { size.min(self.coarsest) } else { f32::MAX }, outside == 0.0 || self.coarsest < size)
    }

    /// The size of a pixel on a tile.
    #[inline]
    fn pixel_on(&self, gauged: &Gauged) -> f32 {
        let chords = &gauged.measure.chords;
        let radius = chords.a.length() + chords.b.length() + gauged.measure.stray().max_element();
        self.pixel(chords.middle.with_w(radius)).0
    }

    /// How far a tile's triangles may be from the surface.
    #[inline]
    pub(crate) fn tolerance(&self, gauged: &Gauged) -> f32 {
        TOLERANCES[0] * self.pixel_on(gauged)
    }

    /// The axis to halve a tile along, if its `error`, its edges, its texture or its shading would show.
    #[inline]
    pub(crate) fn axis(&self, tiler: &Tiler, gauged: &Gauged, error: f32, finest: f32) -> Option<usize> {
        let pixel = self.pixel_on(gauged).max(finest / TOLERANCES[0]);
        let measure = &gauged.measure;
        let can_halve = [0, 1].map(|axis| tiler.can_halve(gauged.tile, axis));
        if error > TOLERANCES[0] * pixel || can_halve == [false; 2] {
            return Some(gauged.axis);
        }
        let [a, b] = [measure.chords.a, measure.chords.b].map(Vec3A::from_vec4);
        let area = a.cross(b).length() / (pixel * pixel);
        if self.needs.edges {
            let spacings =
                area * pixel / Vec2::new(b.length(), a.length()).max(Vec2::splat(f32::MIN_POSITIVE));
            let shows = |&axis: &usize| can_halve[axis] && spacings[axis] > LINE_MARGIN * CLOSEST_LINES;
            if let Some(axis) =
                [spacings.max_position(), spacings.min_position()].iter().find(|axis| shows(axis))
            {
                return Some(*axis);
            }
        }
        let (slide, axis) = measure.slide();
        if self.needs.uvs && slide > TOLERANCES[1] * pixel {
            return Some(axis);
        }
        // Normals that turn evenly are interpolated well, and under a few pixels no others show either.
        let [least, most] = self.needs.finish?.limits();
        let (ripple, axis) = (4.0 * area > least).then(|| ripple(tiler, gauged))?;
        (4.0 * area * ripple > most && can_halve[axis]).then_some(axis)
    }
}

/// How far the normals in the middles of a tile's sides and diagonal are from those that its corners would give
/// there, in radians, and the axis that most of that is along.
fn ripple(tiler: &Tiler, gauged: &Gauged) -> (f32, usize) {
    let at = |u: f32, v: f32| tiler.tree.point(tiler.rules, gauged.tile.at(Vec2::new(u, v)));
    let off = |(from, first): (Vec4, Vec3A), (middle, normal): (Vec4, Vec3A), (to, last): (Vec4, Vec3A)| {
        let way = (middle - from).dot(to - from) / (to - from).length_squared().max(f32::MIN_POSITIVE);
        first.lerp(last, way).normalize_or(normal).distance(normal)
    };
    let [p, q, s, centre] = [at(0.0, 0.0), at(1.0, 0.0), at(0.0, 1.0), at(0.5, 0.5)];
    let along_u = off(p, at(0.5, 0.0), q);
    let along_v = off(p, at(0.0, 0.5), s);
    if tiler.rules.shape == Shape::Triangle {
        return (along_u.max(along_v).max(off(q, centre, s)), 0);
    }
    let r = at(1.0, 1.0);
    let sides = Vec2::new(along_u + off(s, at(0.5, 1.0), r), along_v + off(q, at(1.0, 0.5), r)) * 0.5;
    let diagonal = off(p, centre, r).midpoint(off(q, centre, s));
    let axis = if diagonal > 3.0 * sides.max_element() {
        gauged.measure.longer_axis()
    } else {
        sides.max_position()
    };
    (diagonal.max(sides.max_element()), axis)
}

use glam::{IVec2, Vec2};
use planish_subdiv::Shape;

/// The side of a domain, in the integers that tiles are measured in. Each of them is exact as an `f32`.
pub(crate) const ONE: i32 = 1 << 24;
/// No tile is narrower, so that its samples are at whole numbers too.
pub(super) const NARROWEST: i32 = 4;

/// A part of a domain that halving has made: a rectangle, or under Loop a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tile {
    pub domain: u32,
    /// Its first corner.
    pub origin: IVec2,
    /// From there to its second corner along `u`, and to its last along `v`. Negative if it is upside down.
    pub size: IVec2,
}

pub(crate) fn uv(point: IVec2) -> Vec2 {
    point.as_vec2() * (1.0 / ONE as f32)
}

/// A bit for each side of the domain that a point lies on.
#[inline]
pub(crate) fn sides_at(shape: Shape, IVec2 { x, y }: IVec2) -> u8 {
    let [a, b, c, d] = match shape {
        Shape::Quad => [y == 0, x == ONE, y == ONE, x == 0],
        Shape::Triangle => [y == 0, x + y == ONE, x == 0, false],
    };
    u8::from(a) | u8::from(b) << 1 | u8::from(c) << 2 | u8::from(d) << 3
}

impl Tile {
    /// A number from 0 to 1 that seems random, and is the same on any machine.
    pub(crate) fn chance(self, face: usize) -> f32 {
        // A tile's middle, doubled, is no other tile's.
        let [u, v] = (2 * self.origin + self.size).to_array().map(|along| along as u64);
        let place = (face as u64) << 32 | u64::from(self.domain);
        fastrand::Rng::with_seed(fastrand::Rng::with_seed(place).u64(..) ^ (u << 32) ^ v).f32()
    }

    pub(crate) fn whole(domain: usize) -> Self {
        Self { domain: domain as u32, origin: IVec2::ZERO, size: IVec2::splat(ONE) }
    }

    /// Counter-clockwise. A triangle's fourth is its first again.
    #[inline]
    pub(crate) fn corners(&self, shape: Shape) -> [IVec2; 4] {
        let Self { origin, size, .. } = *self;
        let u = self.size.with_y(0);
        let v = self.size.with_x(0);
        match shape {
            Shape::Quad => [origin, origin + u, origin + size, origin + v],
            Shape::Triangle => [origin, origin + u, origin + v, origin],
        }
    }

    /// For each of its sides, the bit of the domain's side that it lies on, if any.
    #[inline]
    pub(crate) fn borders(&self, shape: Shape) -> [u8; 4] {
        let low = self.origin;
        let high = self.origin + self.size;
        match shape {
            Shape::Quad => [
                u8::from(low.y == 0),
                u8::from(high.x == ONE) << 1,
                u8::from(high.y == ONE) << 2,
                u8::from(low.x == 0) << 3,
            ],
            Shape::Triangle if self.size.x < 0 => [0; 4],
            Shape::Triangle => {
                [u8::from(low.y == 0), u8::from(high.x + low.y == ONE) << 1, u8::from(low.x == 0) << 2, 0]
            }
        }
    }

    /// A place in the tile, as one in its domain.
    #[inline]
    pub(crate) fn at(&self, place: Vec2) -> Vec2 {
        uv(self.origin) + uv(self.size) * place
    }

    /// The lower or upper half of a rectangle.
    #[inline]
    pub(crate) fn half(mut self, axis: usize, is_upper: bool) -> Self {
        let half = if axis == 0 { IVec2::new(self.size.x >> 1, 0) } else { IVec2::new(0, self.size.y >> 1) };
        (self.size, self.origin) = (self.size - half, self.origin + half * i32::from(is_upper));
        self
    }

    /// A quarter of a triangle: at one of its corners, or the middle one.
    pub(crate) fn quarter(self, k: usize) -> Self {
        let size = self.size / 2;
        let origin = self.origin + size * [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE][k];
        Self { origin, size: if k == 3 { -size } else { size }, ..self }
    }
}

//! A point with a regular ring of neighbours: eight in quads, six in triangles.

use planish_subdiv::{Blend, Creases, Shape, cubic};

/// A semi-sharp crease that runs straight through a ring.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    pub edge: usize,
    /// The ring's centre is this point of the edge, at the ring's level.
    pub k: usize,
    /// The neighbour that is point `k + 1`.
    pub toward: usize,
}

/// Neighbours go counter-clockwise from the next corner of the face that the ring is seen from. They are
/// measured from the centre, so they keep all their digits however small the ring becomes.
///
/// Beyond an infinitely sharp edge they are phantoms, mirrored in that edge, which turn the smooth rules into
/// the crease rules.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ring<T> {
    pub centre: T,
    pub around: [T; 8],
    pub crossing: Option<Crossing>,
}

/// How many neighbours a ring has.
#[inline(always)]
pub(crate) fn size(shape: Shape) -> usize {
    2 * shape.sides()
}

impl<T: Blend> Ring<T> {
    /// A ring on a surface that is linear along the face's two edges, `a` and `b`. `d` is a quad's diagonal.
    pub(crate) fn linear(shape: Shape, centre: T, [a, d, b]: [T; 3]) -> Self {
        let zero = T::default();
        let around = match shape {
            Shape::Quad => [a, d, b, b * 2.0 - d, zero - a, d - (a + b) * 2.0, zero - b, a * 2.0 - d],
            Shape::Triangle => [a, b, b - a, zero - a, zero - b, a - b, zero, zero],
        };
        Self { centre, around, crossing: None }
    }

    /// The same ring, starting `by` neighbours further round.
    #[inline(always)]
    pub(crate) fn turned(mut self, shape: Shape, by: usize) -> Self {
        let old = self.around;
        let n = size(shape);
        (0..n).for_each(|slot| self.around[slot] = old[(slot + by) % n]);
        if let Some(crossing) = &mut self.crossing {
            crossing.toward = (crossing.toward + n - by) % n;
        }
        self
    }

    /// The ring one level below `level`.
    pub(crate) fn step(&self, shape: Shape, creases: &Creases, level: u32) -> Self {
        let old = &self.around;
        let n = size(shape);
        let mut new = [T::default(); 8];
        let mut moved = T::default();
        match shape {
            Shape::Quad => {
                for face in [1, 3, 5, 7] {
                    new[face] = (old[face - 1] + old[face] + old[(face + 1) % 8]) * 0.25;
                }
                for edge in [0, 2, 4, 6] {
                    new[edge] = (old[edge] + new[edge + 1] + new[(edge + 7) % 8]) * 0.25;
                    moved = moved + old[edge] + new[edge + 1];
                }
            }
            Shape::Triangle => {
                for edge in 0..6 {
                    new[edge] = old[edge] * 0.375 + (old[(edge + 1) % 6] + old[(edge + 5) % 6]) * 0.125;
                    moved = moved + old[edge];
                }
            }
        }
        moved = moved * 0.0625;
        if let Some(Crossing { edge, k, toward }) = self.crossing {
            let away = (toward + n / 2) % n;
            let blend =
                |smooth: T, sharp: T, k: usize| smooth + (sharp - smooth) * creases.weight(edge, level, k);
            new[away] = blend(new[away], old[away] * 0.5, 2 * k - 1);
            moved = blend(moved, cubic(old[away], T::default(), old[toward]), 2 * k);
            new[toward] = blend(new[toward], old[toward] * 0.5, 2 * k + 1);
        }
        let crossing =
            self.crossing.and_then(|old| Crossing { k: 2 * old.k, ..old }.if_sharp(creases, level + 1));
        Self { centre: self.centre + moved, around: new.map(|point| point - moved), crossing }
    }
}

impl Crossing {
    /// Itself, unless the crease has decayed on both sides of it.
    pub(crate) fn if_sharp(self, creases: &Creases, level: u32) -> Option<Self> {
        [self.k - 1, self.k]
            .into_iter()
            .any(|piece| creases.at(self.edge, level, piece) > 0.0)
            .then_some(self)
    }
}

//! Cuts a patch into triangles, given how often each of its sides is halved.
//!
//! Only the sides that have points left are cut, so a cylinder becomes strips and stays whole along its length:
//!
//! ```text
//!      /\          /\          /|\
//!     /__\        /__\        / | \
//!    /\  /\      / _-'\      /  |  \
//!   /__\/__\    /-'____\    /___|___\
//!    three        two          one
//! ```

use glam::Vec3;

use crate::curves::Patch;

/// No line is halved more often.
pub(crate) const MOST_HALVINGS: u32 = 15;

/// How often lines are halved.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Rule {
    /// This often, if they are curved at all.
    Level(u32),
    /// Until they are within `sag` of their chords, and no longer than `length`.
    Within { sag: f32, length: f32 },
}

impl Rule {
    /// For a line that is so far from its chord, and so long.
    pub(crate) fn halvings(self, sag: f32, length: f32) -> u32 {
        let halvings = match self {
            Self::Level(level) => return if sag > 0.0 { level } else { 0 },
            // Halving an arc quarters its sag.
            Self::Within { sag: most_sag, length: most_length } => {
                ((sag / most_sag).log2() / 2.0).max(((length + sag) / most_length).log2())
            }
        };
        (halvings.ceil() as u32).min(MOST_HALVINGS)
    }
}

/// A line between two points of a patch, whose own points between those are numbered in a row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line {
    pub ends: [u32; 2],
    pub halvings: u32,
    /// The number of the point in its middle, if it has one.
    pub middle: u32,
    /// Whether the numbers fall from its start to its end.
    pub is_falling: bool,
}

impl Line {
    /// Its points are the `2^halvings - 1` from `first` on.
    pub(crate) fn new(ends: [u32; 2], halvings: u32, first: u32) -> Self {
        Self { ends, halvings, middle: (first + (1 << halvings) / 2).wrapping_sub(1), is_falling: false }
    }

    fn reversed(self) -> Self {
        Self { ends: [self.ends[1], self.ends[0]], is_falling: !self.is_falling, ..self }
    }

    fn halves(self) -> [Self; 2] {
        let quarter = (1 << self.halvings) / 4;
        let [lower, higher] = [self.middle - quarter, self.middle + quarter];
        let [first, second] = if self.is_falling { [higher, lower] } else { [lower, higher] };
        let half = |ends, middle| Self { ends, halvings: self.halvings - 1, middle, ..self };
        [half([self.ends[0], self.middle], first), half([self.middle, self.ends[1]], second)]
    }
}

/// Cuts one patch after another.
pub(crate) struct Splitter<'a> {
    pub patch: &'a Patch,
    pub rule: Rule,
    /// The weights of the patch's corners at each of its points.
    pub points: &'a mut Vec<Vec3>,
    pub triangles: &'a mut Vec<[u32; 3]>,
}

impl Splitter<'_> {
    /// Adds the points between two.
    pub(crate) fn line(&mut self, ends: [u32; 2], halvings: u32) -> Line {
        let [from, to] = ends.map(|end| self.points[end as usize]);
        let line = Line::new(ends, halvings, self.points.len() as u32);
        let count = 1 << halvings;
        self.points.extend((1..count).map(|step| from + (to - from) * (step as f32 / count as f32)));
        line
    }

    /// A line across the patch. At a level it is halved as the sides that it follows have been.
    fn inner(&mut self, ends: [u32; 2], follows: &[Line], depth: u32) -> Line {
        let halvings = match self.rule {
            Rule::Level(_) => follows.iter().map(|line| line.halvings - 1).max().unwrap_or(0),
            Rule::Within { .. } => {
                let [from, to] = ends.map(|end| self.points[end as usize]);
                let chord = self.patch.step(from, to);
                let [first, second] = [1.0, 2.0].map(|thirds| {
                    self.patch
                        .step(from, from.lerp(to, thirds / 3.0))
                        .reject_from_normalized(chord.normalize_or_zero())
                });
                // From a cubic's points at its thirds to its control points.
                let sag =
                    0.75 * (3.0 * first - 1.5 * second).length().max((3.0 * second - 1.5 * first).length());
                self.rule.halvings(sag, chord.length()).min((2 * MOST_HALVINGS).saturating_sub(depth))
            }
        };
        self.line(ends, halvings)
    }

    /// Each side starts where the one before it ends.
    pub(crate) fn split(&mut self, mut sides: [Line; 3], depth: u32) {
        let count = sides.iter().filter(|side| side.halvings > 0).count();
        if count == 0 {
            return self.triangles.push(sides.map(|side| side.ends[0]));
        }
        while sides[..count].iter().any(|side| side.halvings == 0) {
            sides.rotate_left(1);
        }
        let [a, b, c] = sides;
        let [a0, a1] = a.halves();
        let depth = depth + 1;
        if count == 1 {
            let cut = self.inner([a.middle, c.ends[0]], &[a], depth);
            self.split([a0, cut, c], depth);
            return self.split([a1, b, cut.reversed()], depth);
        }
        let [b0, b1] = b.halves();
        let beside_c = self.inner([a.middle, b.middle], if count == 3 { &sides[2..] } else { &[] }, depth);
        self.split([a1, b0, beside_c.reversed()], depth);
        if count == 3 {
            let [c0, c1] = c.halves();
            let beside_a = self.inner([b.middle, c.middle], &[a], depth);
            let beside_b = self.inner([c.middle, a.middle], &[b], depth);
            self.split([b1, c0, beside_a.reversed()], depth);
            self.split([c1, a0, beside_b.reversed()], depth);
            return self.split([beside_c, beside_a, beside_b], depth);
        }
        let span = |from: u32, to: u32| {
            self.patch.step(self.points[from as usize], self.points[to as usize]).length_squared()
        };
        if span(a.middle, c.ends[0]) <= span(b.middle, c.ends[1]) {
            let cut = self.inner([a.middle, c.ends[0]], &[a, b], depth);
            self.split([a0, cut, c], depth);
            self.split([beside_c, b1, cut.reversed()], depth);
        } else {
            let cut = self.inner([b.middle, c.ends[1]], &[a, b], depth);
            self.split([a0, beside_c, cut], depth);
            self.split([b1, c, cut.reversed()], depth);
        }
    }
}

/// What some distances come to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Distances {
    greatest: f64,
    sum: f64,
    squares: f64,
    count: f64,
}

impl Distances {
    /// The greatest.
    pub fn greatest(self) -> f64 {
        self.greatest
    }

    /// Their mean.
    pub fn mean(self) -> f64 {
        self.sum / self.count.max(1.0)
    }

    /// Their root mean square.
    pub fn rms(self) -> f64 {
        (self.squares / self.count.max(1.0)).sqrt()
    }

    /// These and others together.
    pub fn and(self, other: Self) -> Self {
        Self {
            greatest: self.greatest.max(other.greatest),
            sum: self.sum + other.sum,
            squares: self.squares + other.squares,
            count: self.count + other.count,
        }
    }

    /// The same in a smaller unit.
    pub fn times(self, factor: f64) -> Self {
        Self {
            greatest: self.greatest * factor,
            sum: self.sum * factor,
            squares: self.squares * factor * factor,
            ..self
        }
    }

    /// With a further distance that counts only toward the greatest.
    pub(crate) fn at_least(self, distance: f64) -> Self {
        Self { greatest: self.greatest.max(distance), ..self }
    }
}

impl FromIterator<f32> for Distances {
    fn from_iter<I: IntoIterator<Item = f32>>(distances: I) -> Self {
        // One that is not a number must not pass for small.
        let one = |x: f64| Self {
            greatest: if x.is_nan() { f64::INFINITY } else { x },
            sum: x,
            squares: x * x,
            count: 1.0,
        };
        distances.into_iter().map(|distance| one(distance.into())).fold(Self::default(), Self::and)
    }
}

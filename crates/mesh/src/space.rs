//! What a file's coordinates mean.

use glam::DMat3;

use crate::Axis;

/// The up axis and the unit, each if it is stated.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Space {
    /// The axis that points up.
    pub up: Option<Axis>,
    /// The length of the unit in metres.
    pub meters_per_unit: Option<f64>,
}

impl Space {
    /// What it states, and the rest as another does.
    pub fn or(self, other: Self) -> Self {
        Self { up: self.up.or(other.up), meters_per_unit: self.meters_per_unit.or(other.meters_per_unit) }
    }

    /// Takes its coordinates to another's. It turns only if both state an axis, and scales only if both state a unit.
    pub fn to(self, other: Self) -> DMat3 {
        let turn = self.up.zip(other.up).map_or(DMat3::IDENTITY, |(from, to)| from.turn_onto(to));
        let scale = self.meters_per_unit.zip(other.meters_per_unit).map_or(1.0, |(from, to)| from / to);
        turn * scale
    }
}

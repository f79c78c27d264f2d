//! What a node may have beside its name and its place.

use std::sync::Arc;

use glam::DQuat;

use crate::{Parts, Track};

/// Most nodes have none of these.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details {
    /// Its transform at rest, if tracks change that. A matrix does not say which of its axes a mirror is in.
    pub parts: Option<Parts>,
    /// How it moves in each clip.
    pub tracks: Vec<Track>,
    /// For the morph targets of its mesh. Those past the end are zero.
    pub weights: Vec<f32>,
    /// Whether it is a joint of a skeleton.
    pub is_joint: bool,
    /// A camera that stands here.
    pub camera: Option<Camera>,
    /// A light that stands here.
    pub light: Option<Light>,
    /// Turns those within the node. Before that they point along -Z, with +Y up.
    pub aim: DQuat,
    /// Its author's own data, as JSON.
    pub extras: Option<Arc<str>>,
}

/// A camera of a file. Lengths are in the file's unit.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    /// It may be empty.
    pub name: String,
    /// How much it sees.
    pub lens: Lens,
    /// The picture's width over its height, if that is fixed.
    pub aspect: Option<f64>,
    /// It sees nothing nearer than this.
    pub near: f64,
    /// Nor further than this.
    pub far: Option<f64>,
}

/// How much a camera sees, from the bottom of its picture to the top.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    /// An angle, in radians.
    Perspective(f64),
    /// A length.
    Orthographic(f64),
}

/// A light of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Light {
    /// It may be empty.
    pub name: String,
    /// Where it shines.
    pub beam: Beam,
    /// Linear.
    pub color: [f64; 3],
    /// In candela, or in lux if it is distant.
    pub intensity: f64,
    /// It lights nothing further than this.
    pub range: Option<f64>,
}

/// Where a light shines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Beam {
    /// Every way.
    Point,
    /// One way, as the sun does.
    Distant,
    /// In a cone. It fades between two angles from the axis, in radians.
    Spot([f64; 2]),
    /// From the front of a rectangle, of this width and height.
    Panel([f64; 2]),
}

impl Details {
    /// Multiplies the lengths of its camera and its light.
    pub(crate) fn scale_lengths(&mut self, scale: f64) {
        if let Some(camera) = &mut self.camera {
            camera.near *= scale;
            camera.far = camera.far.map(|far| far * scale);
            if let Lens::Orthographic(height) = &mut camera.lens {
                *height *= scale;
            }
        }
        if let Some(light) = &mut self.light {
            light.range = light.range.map(|range| range * scale);
            if let Beam::Panel(sides) = &mut light.beam {
                *sides = sides.map(|side| side * scale);
            }
        }
    }
}

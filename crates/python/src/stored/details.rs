//! The stored forms of a node's tracks, camera and light.

use std::sync::Arc;

use glam::DQuat;
use planish_mesh as mesh;
use serde::{Deserialize, Serialize};

use super::{Interpolation, Property};

#[derive(Serialize, Deserialize)]
struct Track {
    clip: usize,
    property: Property,
    interpolation: Interpolation,
    times: Vec<f32>,
    values: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
enum Lens {
    Perspective(f64),
    Orthographic(f64),
}

#[derive(Serialize, Deserialize)]
struct Camera {
    name: String,
    lens: Lens,
    aspect: Option<f64>,
    near: f64,
    far: Option<f64>,
}

#[derive(Serialize, Deserialize)]
enum Beam {
    Point,
    Distant,
    Spot([f64; 2]),
    Panel([f64; 2]),
}

#[derive(Serialize, Deserialize)]
struct Light {
    name: String,
    beam: Beam,
    color: [f64; 3],
    intensity: f64,
    range: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub struct Details {
    /// The translation, the rotation and the scale.
    parts: Option<([f64; 3], [f64; 4], [f64; 3])>,
    tracks: Vec<Track>,
    weights: Vec<f32>,
    is_joint: bool,
    camera: Option<Camera>,
    light: Option<Light>,
    aim: [f64; 4],
    extras: Option<Arc<str>>,
}

impl From<&mesh::Details> for Details {
    fn from(details: &mesh::Details) -> Self {
        let track = |track: &mesh::Track| Track {
            clip: track.clip(),
            property: track.property().into(),
            interpolation: track.interpolation().into(),
            times: track.times().to_vec(),
            values: track.values().to_vec(),
        };
        let camera = |mesh::Camera { name, lens, aspect, near, far }| {
            let lens = match lens {
                mesh::Lens::Perspective(angle) => Lens::Perspective(angle),
                mesh::Lens::Orthographic(height) => Lens::Orthographic(height),
            };
            Camera { name, lens, aspect, near, far }
        };
        let light = |mesh::Light { name, beam, color, intensity, range }| {
            let beam = match beam {
                mesh::Beam::Point => Beam::Point,
                mesh::Beam::Distant => Beam::Distant,
                mesh::Beam::Spot(angles) => Beam::Spot(angles),
                mesh::Beam::Panel(sides) => Beam::Panel(sides),
            };
            Light { name, beam, color, intensity, range }
        };
        Self {
            parts: details
                .parts
                .map(|parts| (parts.translation.into(), parts.rotation.into(), parts.scale.into())),
            tracks: details.tracks.iter().map(track).collect(),
            weights: details.weights.clone(),
            is_joint: details.is_joint,
            camera: details.camera.clone().map(camera),
            light: details.light.clone().map(light),
            aim: details.aim.into(),
            extras: details.extras.clone(),
        }
    }
}

impl TryFrom<Details> for mesh::Details {
    type Error = mesh::Error;

    fn try_from(stored: Details) -> Result<Self, mesh::Error> {
        let parts = |(translation, rotation, scale): ([f64; 3], _, [f64; 3])| mesh::Parts {
            translation: translation.into(),
            rotation: DQuat::from_array(rotation),
            scale: scale.into(),
        };
        let track = |track: Track| {
            mesh::Track::new(
                track.clip,
                track.property.into(),
                track.interpolation.into(),
                track.times,
                track.values,
            )
        };
        let camera = |Camera { name, lens, aspect, near, far }| {
            let lens = match lens {
                Lens::Perspective(angle) => mesh::Lens::Perspective(angle),
                Lens::Orthographic(height) => mesh::Lens::Orthographic(height),
            };
            mesh::Camera { name, lens, aspect, near, far }
        };
        let light = |Light { name, beam, color, intensity, range }| {
            let beam = match beam {
                Beam::Point => mesh::Beam::Point,
                Beam::Distant => mesh::Beam::Distant,
                Beam::Spot(angles) => mesh::Beam::Spot(angles),
                Beam::Panel(sides) => mesh::Beam::Panel(sides),
            };
            mesh::Light { name, beam, color, intensity, range }
        };
        Ok(Self {
            parts: stored.parts.map(parts),
            tracks: stored.tracks.into_iter().map(track).collect::<Result<_, _>>()?,
            weights: stored.weights,
            is_joint: stored.is_joint,
            camera: stored.camera.map(camera),
            light: stored.light.map(light),
            aim: DQuat::from_array(stored.aim),
            extras: stored.extras,
        })
    }
}

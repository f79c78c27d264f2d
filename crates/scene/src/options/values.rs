//! Sizes, colours and cameras as people type them.

use std::str::FromStr;

use planish_mesh::{Axis, Choice};
use planish_render::Camera;
use serde::Deserialize;

/// A picture's width and height.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Resolution(pub [u32; 2]);

/// Red, green, blue and alpha in sRGB, from 0 to 1. It is read from a CSS colour, or from three numbers.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Color(pub [f32; 4]);

/// A camera, of which only the direction counts unless it is exact.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Aim {
    pub(super) camera: Camera,
    pub(super) is_exact: bool,
}

/// Each of some numbers between marks, or `None` if one is no number.
fn numbers<T: FromStr>(text: &str, marks: &[char]) -> Option<Vec<T>> {
    text.split(marks).map(|word| word.trim().parse().ok()).collect()
}

impl FromStr for Resolution {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match numbers(text, &[',', 'x', 'X']).as_deref() {
            Some(&[width @ 1..=u32::MAX, height @ 1..=u32::MAX]) => Ok(Self([width, height])),
            _ => Err("give a width and a height, such as 1920,1080"),
        }
    }
}

impl FromStr for Color {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let channels = numbers::<f32>(text, &[',']).filter(|all| all.iter().all(|x| (0.0..=1.0).contains(x)));
        if let Some(&[red, green, blue]) = channels.as_deref() {
            return Ok(Self([red, green, blue, 1.0]));
        }
        let color =
            csscolorparser::parse(text).map_err(|_| "give a colour such as white, #203040 or 0.2,0.3,0.4")?;
        Ok(Self(color.clamp().to_array()))
    }
}

impl FromStr for Aim {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const ADVICE: &str = "give AZIMUTH,ELEVATION in degrees, or AZIMUTH,ELEVATION,DISTANCE,X,Y,Z, as the viewer's K key prints";
        let numbers = numbers::<f64>(text, &[',']).filter(|all| all.iter().all(|x| x.is_finite()));
        let Some([azimuth, elevation, rest @ ..]) = numbers.as_deref() else { return Err(ADVICE) };
        let mut camera = Camera::default();
        camera.azimuth = *azimuth;
        camera.elevation = *elevation;
        match *rest {
            [] => Ok(Self { camera, is_exact: false }),
            [distance, x, y, z] if distance > 0.0 => {
                camera.distance = distance;
                camera.target = [x, y, z];
                Ok(Self { camera, is_exact: true })
            }
            _ => Err(ADVICE),
        }
    }
}

impl TryFrom<String> for Resolution {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl TryFrom<String> for Color {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl TryFrom<String> for Aim {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// The flags that give this camera.
pub fn camera_flags(camera: &Camera) -> String {
    let Camera { azimuth, elevation, distance, target: [x, y, z], up, orthographic, .. } = *camera;
    let up = if up == Axis::default() { String::new() } else { format!(" --up {}", up.name()) };
    let ortho = if orthographic { " --ortho" } else { "" };
    format!("--camera {azimuth},{elevation},{distance},{x},{y},{z}{up}{ortho}")
}

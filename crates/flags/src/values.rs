//! Parsers for the values of flags.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use planish_pipeline::Accuracy;
use planish_render::Camera;
use planish_scene::Choice;

pub fn choice<T: Choice>() -> impl TypedValueParser<Value = T> {
    let values = T::ALL.iter().map(|(_, names)| PossibleValue::new(names[0]).aliases(&names[1..]));
    PossibleValuesParser::new(values).try_map(|name| T::named(&name).ok_or("there is no such value"))
}

pub fn between(low: f32, high: f32) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        let range = if low == f32::MIN_POSITIVE {
            "above 0".to_owned()
        } else if high == f32::MAX {
            format!("{low} or more")
        } else {
            format!("{low} to {high}")
        };
        text.parse()
            .ok()
            .filter(|value| (low..=high).contains(value))
            .ok_or(format!("give a number, {range}"))
    }
}

pub fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value: &f64| value.is_finite() && *value > 0.0).ok_or("give a number above 0")
}

pub fn tolerance(text: &str) -> Result<Accuracy, &'static str> {
    Accuracy::tolerance(text).ok_or("give a distance above 0 such as 0.02, or a share such as 0.01%")
}

/// A whole number, with or without commas or underscores between its thousands.
pub fn count(text: &str) -> Result<usize, &'static str> {
    let is_grouped = text.split([',', '_']).skip(1).all(|group| group.len() == 3);
    let count = text.trim().replace([',', '_'], "").parse().ok();
    count.filter(|&count| count > 0 && is_grouped).ok_or("give a whole number above 0")
}

pub fn size(text: &str) -> Result<u64, &'static str> {
    text.parse().map(|size: bytesize::ByteSize| size.0).map_err(|_| "give a size such as 500MB or 8GiB")
}

pub fn resolution(text: &str) -> Result<[u32; 2], &'static str> {
    let sides: Option<Vec<u32>> =
        text.split([',', 'x', 'X']).map(|side| side.trim().parse().ok().filter(|&side| side > 0)).collect();
    sides.and_then(|sides| sides.try_into().ok()).ok_or("give a width and a height, such as 1920,1080")
}

/// A CSS colour, or three numbers from 0 to 1.
pub fn color(text: &str) -> Result<[f32; 4], &'static str> {
    let channels: Result<Vec<f32>, _> =
        text.split(',').map(|channel| between(0.0, 1.0)(channel.trim())).collect();
    match channels.as_deref() {
        Ok(&[red, green, blue]) => Ok([red, green, blue, 1.0]),
        _ => csscolorparser::parse(text)
            .map(|color| color.clamp().to_array())
            .map_err(|_| "give a colour such as white, #203040 or 0.2,0.3,0.4"),
    }
}

/// A camera, of which only the direction counts unless it is exact.
#[derive(Clone, Copy, Debug)]
pub struct Aim {
    pub camera: Camera,
    pub is_exact: bool,
}

/// The inverse of [`camera_flags`], but for the up axis and the projection, which have flags of their own.
pub fn camera(text: &str) -> Result<Aim, &'static str> {
    let numbers: Option<Vec<f64>> =
        text.split(',').map(|word| word.trim().parse().ok().filter(|x: &f64| x.is_finite())).collect();
    let mut camera = Camera::default();
    match numbers.as_deref() {
        Some(&[azimuth, elevation, distance, x, y, z]) if distance > 0.0 => {
            (camera.azimuth, camera.elevation, camera.distance, camera.target) =
                (azimuth, elevation, distance, [x, y, z]);
            Ok(Aim { camera, is_exact: true })
        }
        Some(&[azimuth, elevation]) => {
            (camera.azimuth, camera.elevation) = (azimuth, elevation);
            Ok(Aim { camera, is_exact: false })
        }
        _ => Err(
            "give AZIMUTH,ELEVATION in degrees, or AZIMUTH,ELEVATION,DISTANCE,X,Y,Z, as the viewer's K key prints",
        ),
    }
}

/// The flags that give this camera.
pub fn camera_flags(camera: &Camera) -> String {
    let Camera { azimuth, elevation, distance, target: [x, y, z], up, orthographic, .. } = *camera;
    let up = if up == Default::default() { String::new() } else { format!(" --up {}", up.name()) };
    format!(
        "--camera {azimuth},{elevation},{distance},{x},{y},{z}{up}{}",
        if orthographic { " --ortho" } else { "" }
    )
}

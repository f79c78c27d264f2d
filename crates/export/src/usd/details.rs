//! Cameras, lights and extras in USD's words.

use openusd::gf::{vec2f, vec3f};
use openusd::sdf::Value;
use planish_mesh::{Beam, Camera, Lens, Light};

use super::layer::{Layer, identifier, token};

/// All of them go in the attribute `whole`. Those that other programs can take become user's properties too.
pub(super) fn add_extras(layer: &mut Layer, prim: &str, property: &str, extras: Option<&str>) {
    let Some(extras) = extras else { return };
    let text = layer.text(extras);
    layer.custom(prim, "string", property, text);
    let members: serde_json::Map<_, _> = serde_json::from_str(extras).unwrap_or_default();
    for (key, value) in members.iter().filter(|(key, _)| identifier(key) == **key && property == NODE_EXTRAS)
    {
        let numbers =
            value.as_array().and_then(|items| items.iter().map(serde_json::Value::as_f64).collect());
        let (kind, value) = if let Some(flag) = value.as_bool() {
            ("bool", Value::Bool(flag))
        } else if let Some(number) = value.as_f64() {
            ("double", Value::Double(number))
        } else if let Some(text) = value.as_str() {
            ("string", Value::String(layer.text(text)))
        } else if let Some(numbers) = numbers {
            ("double[]", Value::DoubleVec(numbers))
        } else {
            continue;
        };
        layer.custom(prim, kind, &format!("userProperties:{key}"), value);
    }
}

pub(super) const NODE_EXTRAS: &str = "planish:extras";

pub(super) fn add_camera(layer: &mut Layer, prim: &str, camera: &Camera, meters_per_unit: f64) {
    /// The height of a frame of film, in metres.
    const FILM: f64 = 0.024;
    /// Lengths of a lens are in tenths of the stage's unit.
    const TENTHS: f64 = 10.0;
    let (projection, height) = match camera.lens {
        Lens::Perspective(angle) => {
            let height = TENTHS * FILM / meters_per_unit;
            layer.attribute(prim, "float", "focalLength", (height / 2.0 / (angle / 2.0).tan()) as f32);
            ("perspective", height)
        }
        Lens::Orthographic(height) => ("orthographic", TENTHS * height),
    };
    layer.attribute(prim, "token", "projection", token(projection));
    layer.attribute(prim, "float", "verticalAperture", height as f32);
    layer.attribute(prim, "float", "horizontalAperture", (height * camera.aspect.unwrap_or(1.5)) as f32);
    layer.attribute(
        prim,
        "float2",
        "clippingRange",
        vec2f(camera.near as f32, camera.far.unwrap_or(1e6) as f32),
    );
}

pub(super) fn kind_of(light: &Light) -> &'static str {
    match light.beam {
        Beam::Point | Beam::Spot(_) => "SphereLight",
        Beam::Distant => "DistantLight",
        Beam::Panel(_) => "RectLight",
    }
}

pub(super) fn add_light(layer: &mut Layer, prim: &str, light: &Light, meters_per_unit: f64) {
    /// In metres, that of a light which is meant for a point.
    const RADIUS: f64 = 0.01;
    let mut inputs = Vec::new();
    // A light's power is spread over all its surface, and a quarter of a sphere's faces any one way.
    let is_sphere = kind_of(light) == "SphereLight";
    inputs.push(("intensity", if is_sphere { 4.0 } else { 1.0 } * light.intensity));
    inputs.extend(is_sphere.then_some(("radius", RADIUS / meters_per_unit)));
    match light.beam {
        Beam::Spot([inner, outer]) => {
            layer.apply(prim, "ShapingAPI");
            inputs.extend([
                ("shaping:cone:angle", outer.to_degrees()),
                ("shaping:cone:softness", 1.0 - inner / outer),
            ]);
        }
        Beam::Panel([width, height]) => inputs.extend([("width", width), ("height", height)]),
        Beam::Point | Beam::Distant => {}
    }
    for (name, value) in inputs.into_iter().filter(|(_, value)| value.is_finite()) {
        layer.attribute(prim, "float", &format!("inputs:{name}"), value as f32);
    }
    let [red, green, blue] = light.color.map(|channel| channel as f32);
    layer.attribute(prim, "color3f", "inputs:color", vec3f(red, green, blue));
    layer.attribute(prim, "bool", "inputs:normalize", true);
}

//! glTF's cameras, lights and extras.

use std::f64::consts::FRAC_PI_4;
use std::sync::Arc;

use planish_mesh::{Beam, Camera, Lens, Light};
use serde_json::Value;

/// The extras of anything that has some, as JSON.
pub(super) fn extras(extras: &Value) -> Option<Arc<str>> {
    let is_empty = extras.is_null() || extras.as_object().is_some_and(|members| members.is_empty());
    (!is_empty).then(|| extras.to_string().into())
}

fn name(source: &Value) -> String {
    source["name"].as_str().unwrap_or_default().to_owned()
}

pub(super) fn camera(source: &Value) -> Camera {
    let is_flat = source["type"] == "orthographic";
    let number = |key: &str| source[if is_flat { "orthographic" } else { "perspective" }][key].as_f64();
    let half_height = number("ymag").unwrap_or(1.0);
    Camera {
        name: name(source),
        lens: if is_flat {
            Lens::Orthographic(2.0 * half_height)
        } else {
            Lens::Perspective(number("yfov").unwrap_or(FRAC_PI_4))
        },
        aspect: number("aspectRatio").or(number("xmag").map(|half_width| half_width / half_height)),
        near: number("znear").unwrap_or(0.1),
        far: number("zfar"),
    }
}

pub(super) fn light(source: &Value) -> Light {
    let angle = |key: &str, usual: f64| source["spot"][key].as_f64().unwrap_or(usual);
    Light {
        name: name(source),
        beam: match source["type"].as_str() {
            Some("directional") => Beam::Distant,
            Some("spot") => Beam::Spot([angle("innerConeAngle", 0.0), angle("outerConeAngle", FRAC_PI_4)]),
            _ => Beam::Point,
        },
        color: [0, 1, 2].map(|channel| source["color"][channel].as_f64().unwrap_or(1.0)),
        intensity: source["intensity"].as_f64().unwrap_or(1.0),
        range: source["range"].as_f64(),
    }
}

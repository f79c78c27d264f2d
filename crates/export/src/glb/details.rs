//! Cameras, lights and extras in glTF's words.

use std::f64::consts::{FRAC_PI_2, PI};

use planish_mesh::{Beam, Camera, Lens, Light};
use serde_json::{Value, json};

pub(super) const LIGHTS: &str = "KHR_lights_punctual";

pub(super) fn extras(text: Option<&str>) -> Option<Value> {
    serde_json::from_str(text?).ok()
}

/// An object without its members that say nothing.
fn tidied(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, member| !member.is_null() && *member != "");
    }
    object
}

fn positive(number: f64) -> Option<f64> {
    (number.is_finite() && number > 0.0).then_some(number)
}

pub(super) fn camera(Camera { name, lens, aspect, near, far }: &Camera) -> Value {
    /// In metres, for a camera that states no such distance where glTF asks for one.
    const NEAR_AND_FAR: [f64; 2] = [0.001, 1e4];
    let near = positive(*near);
    let far = far.and_then(positive).filter(|&far| Some(far) > near);
    let aspect = aspect.and_then(positive);
    tidied(match *lens {
        Lens::Perspective(angle) => {
            let angle = positive(angle).filter(|&angle| angle < PI).unwrap_or(FRAC_PI_2);
            let lens = json!({ "yfov": angle, "aspectRatio": aspect, "znear": near.unwrap_or(NEAR_AND_FAR[0]), "zfar": far });
            json!({ "name": name, "type": "perspective", "perspective": tidied(lens) })
        }
        Lens::Orthographic(height) => {
            let half = positive(height / 2.0).unwrap_or(1.0);
            let near = near.unwrap_or(0.0);
            let lens = json!({ "xmag": half * aspect.unwrap_or(1.0), "ymag": half, "znear": near, "zfar": far.unwrap_or(near + NEAR_AND_FAR[1]) });
            json!({ "name": name, "type": "orthographic", "orthographic": lens })
        }
    })
}

pub(super) fn light(Light { name, beam, color, intensity, range }: &Light) -> Value {
    let cone = |[inner, outer]: [f64; 2]| {
        let outer = positive(outer).unwrap_or(FRAC_PI_2).min(FRAC_PI_2);
        (
            "spot",
            json!({ "innerConeAngle": positive(inner).unwrap_or(0.0).min(0.9999 * outer), "outerConeAngle": outer }),
        )
    };
    let (kind, spot) = match *beam {
        Beam::Point => ("point", Value::Null),
        Beam::Distant => ("directional", Value::Null),
        Beam::Spot(angles) => cone(angles),
        // glTF has no light with an area. The widest cone fades nearly as a panel does.
        Beam::Panel(_) => cone([0.0, FRAC_PI_2]),
    };
    let color = color.map(|channel| positive(channel).unwrap_or(0.0));
    let brightest = color.into_iter().fold(1.0, f64::max);
    tidied(json!({
        "name": name,
        "type": kind,
        "color": color.map(|channel| channel / brightest),
        "intensity": positive(intensity * brightest).unwrap_or(0.0),
        "range": range.and_then(positive),
        "spot": spot,
    }))
}

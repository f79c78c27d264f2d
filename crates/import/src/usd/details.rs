//! A prim's cameras, lights and user's properties.

use std::f64::consts::PI;
use std::sync::Arc;

use anyhow::Result;
use openusd::sdf::Value;
use planish_mesh::{Beam, Camera, Lens, Light};
use serde_json::json;

use super::values::{Timed, numbers};

/// As JSON. Our own files have all of it in one attribute too, since not every name and value can be a property.
pub(super) fn extras(prim: &Timed, property: &str) -> Result<Option<Arc<str>>> {
    let text = prim.word(property)?;
    if !text.is_empty() && serde_json::from_str::<serde_json::Value>(&text).is_ok() {
        return Ok(Some(text.into()));
    }
    let mut members = serde_json::Map::new();
    for name in prim.names()? {
        // Blender adds two of its own to every prim.
        let key = name.strip_prefix("userProperties:").filter(|key| !key.starts_with("blender:"));
        let Some((key, Some(value))) = key.map(|key| anyhow::Ok((key, prim.value(name)?))).transpose()?
        else {
            continue;
        };
        let value = if let Value::Bool(flag) = value {
            json!(flag)
        } else if let Value::String(text) = value {
            json!(text)
        } else if let Value::Int(number) = value {
            json!(number)
        } else {
            match numbers(value)[..] {
                [] => continue,
                [number] => json!(number),
                ref several => json!(several),
            }
        };
        members.insert(key.to_owned(), value);
    }
    Ok((!members.is_empty()).then(|| json!(members).to_string().into()))
}

fn name(prim: &Timed) -> String {
    prim.prim.path().name().unwrap_or_default().to_owned()
}

pub(super) fn camera(prim: &Timed) -> Result<Camera> {
    /// Apertures are in tenths of the stage's unit.
    const TENTH: f64 = 0.1;
    let width = prim.number("horizontalAperture")?.unwrap_or(20.955);
    let height = prim.number("verticalAperture")?.unwrap_or(15.2908);
    let focal_length = prim.number("focalLength")?.unwrap_or(50.0);
    let [near, far] = prim.vectors("clippingRange")?.first().copied().unwrap_or([1.0, 1e6]);
    let lens = if prim.word("projection")? == "orthographic" {
        Lens::Orthographic(TENTH * height)
    } else {
        Lens::Perspective(2.0 * (height / 2.0).atan2(focal_length))
    };
    Ok(Camera { name: name(prim), lens, aspect: Some(width / height), near, far: Some(far) })
}

/// `None` if it is of a kind that has no one place or direction, as a dome is.
pub(super) fn light(prim: &Timed, kind: &str) -> Result<Option<Light>> {
    let input = |name: &str, usual: f64| {
        anyhow::Ok(prim.number(&format!("inputs:{name}"))?.or(prim.number(name)?).unwrap_or(usual))
    };
    let radius = input("radius", 0.5)?;
    let cone = input("shaping:cone:angle", 180.0)?.to_radians();
    // USD gives the brightness of a light's surface, or with `normalize` that times its whole area.
    let (beam, seen_area, whole_area) = match kind {
        "DistantLight" => (Beam::Distant, 1.0, 1.0),
        "SphereLight" | "CylinderLight" => {
            let inner = cone * (1.0 - input("shaping:cone:softness", 0.0)?);
            let beam = if cone < PI / 2.0 { Beam::Spot([inner, cone]) } else { Beam::Point };
            (beam, PI * radius * radius, 4.0 * PI * radius * radius)
        }
        "DiskLight" => (Beam::Panel([radius * PI.sqrt(); 2]), PI * radius * radius, PI * radius * radius),
        "RectLight" => {
            let sides = [input("width", 1.0)?, input("height", 1.0)?];
            (Beam::Panel(sides), sides[0] * sides[1], sides[0] * sides[1])
        }
        _ => return Ok(None),
    };
    let share = if whole_area > 0.0 { seen_area / whole_area } else { 0.25 };
    let area = if input("normalize", 0.0)? == 1.0 { share } else { seen_area };
    let intensity = input("intensity", if beam == Beam::Distant { 50_000.0 } else { 1.0 })?
        * input("exposure", 0.0)?.exp2()
        * area;
    let color = prim.vectors("inputs:color")?.first().copied().unwrap_or([1.0; 3]);
    Ok(Some(Light { name: name(prim), beam, color, intensity, range: None }))
}

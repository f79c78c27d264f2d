//! glTF 2.0, as JSON or binary.

#[cfg(feature = "gltf-compression")]
mod compression;
mod data;
mod details;
mod material;
mod mesh;
mod nodes;
mod others;
mod rig;

use gltf::json::Root;
use planish_mesh::{Asset, Axis, Code, Problem, Prototype};
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::data::Data;
use self::material::{Images, Materials};
use self::nodes::{Placed, Tree};
use self::rig::Animations;
use crate::context::{Context, malformed};
use crate::rig::set_clips;

const DRACO: &str = "KHR_draco_mesh_compression";
const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
/// The extensions that are read, beside those, and beside any that lie in a material or a texture.
const KNOWN: [&str; 5] = [
    "EXT_mesh_gpu_instancing",
    "KHR_lights_punctual",
    "KHR_materials_variants",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
];

fn index(value: &Value) -> Option<usize> {
    value.as_u64().map(|index| index as usize)
}

/// The items of what should be a list.
fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Warns of the extensions that no output will have, and refuses a file that says that it is wrong without one.
fn skip_unknown_extensions(json: &Value, context: &mut Context) -> Result<(), Problem> {
    let unknown = |key: &str| {
        let is_known = |name: &str| KNOWN.contains(&name) || MESHOPT.contains(&name) || name == DRACO;
        let is_carried = |name: &str| name.contains("_materials_") || name.contains("_texture_");
        let names = list(&json[key]).iter().filter_map(Value::as_str);
        names.filter(move |&name| !(is_known(name) || is_carried(name) || name == "KHR_animation_pointer"))
    };
    if let Some(name) = unknown("extensionsRequired").next() {
        let message = format!(
            "it cannot be read without the extension {name:?}, which Planish does not know; export it without that"
        );
        return Err(Problem::new(Code::Unsupported, message));
    }
    for name in unknown("extensionsUsed") {
        context.skip(&format!("the contents of {name:?}"), 1);
    }
    Ok(())
}

fn too_old() -> Problem {
    Problem::new(Code::NotObj, "this is glTF 1, and only glTF 2 is read")
}

pub(crate) fn parse(bytes: &[u8], context: &mut Context) -> Result<Asset, Problem> {
    let glb = match bytes.strip_prefix(b"glTF") {
        Some([1, ..]) => return Err(too_old()),
        Some(_) => Some(gltf::Glb::from_slice(bytes).map_err(|_| {
            malformed("this GLB file is cut off, or its chunks are not of the lengths that it states")
        })?),
        None => None,
    };
    let mut json = parse_json(glb.as_ref().map_or(bytes, |glb| &glb.json), context)?;
    skip_unknown_extensions(&json, context)?;
    let of_extension = |name: &str, key: &str| list(&json["extensions"][name][key]).to_vec();
    let lights = of_extension("KHR_lights_punctual", "lights");
    let variants = of_extension("KHR_materials_variants", "variants");
    let tree = Tree {
        nodes: take(&mut json, "nodes")?,
        scenes: take(&mut json, "scenes")?,
        skins: take(&mut json, "skins")?,
        cameras: take(&mut json, "cameras")?,
        lights,
    };
    let mesh_extras: Vec<Value> = list(&json["meshes"]).iter().map(|mesh| mesh["extras"].clone()).collect();
    let root = Root {
        accessors: take(&mut json, "accessors")?,
        buffers: take(&mut json, "buffers")?,
        buffer_views: take(&mut json, "bufferViews")?,
        images: take(&mut json, "images")?,
        meshes: take(&mut json, "meshes")?,
        scene: json["scene"].as_u64().map(|scene| gltf::json::Index::new(scene as u32)),
        ..Root::default()
    };
    let chunk = glb.as_ref().and_then(|glb| glb.bin.as_deref()).unwrap_or_default();
    let data = Data::new(&root, chunk, context)?;
    let images = Images::new(&data, take(&mut json, "textures")?, take(&mut json, "samplers")?);
    let materials = Materials::read(&take(&mut json, "materials")?, variants, images, context)?;
    let animations = Animations::read(&take(&mut json, "animations")?, &tree.nodes, &data, context)?;
    let (meshes, markers) = tree.placed(animations.tracks, &data, context)?;

    let mut asset = Asset::default();
    asset.up = Some(Axis::Y);
    asset.meters_per_unit = Some(1.0);
    asset.copyright = json["asset"]["copyright"].as_str().map(Into::into);
    asset.extras = tree
        .scene(&data)
        .and_then(|scene| details::extras(&scene["extras"]))
        .or(details::extras(&json["extras"]));
    asset.markers = markers;
    for Placed { mesh: number, instances, skin, slots } in meshes {
        let Some(first) = instances.first() else { continue };
        let source = &root.meshes[number];
        let mut extras = mesh_extras[number].clone();
        let target_names =
            extras.as_object_mut().and_then(|extras| extras.shift_remove("targetNames")).unwrap_or_default();
        let name = source.name.clone().unwrap_or_else(|| first.path());
        let mesh = mesh::mesh(source, &name, &slots, &target_names, &data, &materials, context)?;
        if mesh.positions().is_empty() {
            asset.markers.extend(instances);
            continue;
        }
        let mut prototype = Prototype::new(mesh, instances);
        prototype.name = source.name.as_deref().map(Into::into);
        prototype.extras = details::extras(&extras);
        prototype.skin = skin;
        asset.prototypes.push(prototype);
    }
    set_clips(&mut asset, animations.clips);
    Ok(asset)
}

/// The JSON of a file that can be read.
fn parse_json(bytes: &[u8], context: &mut Context) -> Result<Value, Problem> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    // Each member of an object takes far more than its text.
    context.spend((4 * text.len() + 220 * text.matches(':').count()) as u64)?;
    let mut json: Value = serde_json::from_str(text.trim_end_matches('\0')).map_err(|error| {
        let mut problem = malformed(if error.is_eof() {
            "this glTF file is cut off".to_owned()
        } else {
            format!("the JSON of this glTF file cannot be read at column {}", error.column())
        });
        problem.line = Some(error.line());
        problem
    })?;
    if !json["asset"].is_object() {
        return Err(Problem::new(Code::NotObj, "this is JSON, but not glTF"));
    } else if json["meshes"].is_object() {
        return Err(too_old());
    }
    let is_packing = |name: &Value| *name == DRACO || MESHOPT.iter().any(|known| name == known);
    if !cfg!(feature = "gltf-compression") && list(&json["extensionsRequired"]).iter().any(is_packing) {
        return Err(Problem::new(
            Code::Unsupported,
            "it is compressed, and this program was built without Draco and meshopt",
        ));
    }
    make_integers(&mut json);
    Ok(json)
}

/// JSON has one kind of number, so a count may be written `4.0` or `4e0`.
fn make_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_integers),
        Value::Object(members) => members.values_mut().for_each(make_integers),
        Value::Number(number) => {
            if let Some(integer) = number.as_f64().filter(|&x| x == f64::from(x as u32)) {
                *number = (integer as u32).into();
            }
        }
        Value::Null | Value::Bool(_) | Value::String(_) => {}
    }
}

/// Takes one of the file's lists out of it.
fn take<T: DeserializeOwned>(json: &mut Value, name: &str) -> Result<Vec<T>, Problem> {
    let items = match json[name].take() {
        Value::Array(items) => items,
        Value::Null => Vec::new(),
        Value::Bool(_) | Value::Number(_) | Value::String(_) | Value::Object(_) => {
            return Err(malformed(format!("the {name} of this glTF file are not a list")));
        }
    };
    let parsed = |(number, item): (usize, Value)| {
        serde_json::from_value(item).map_err(|_| {
            malformed(format!(
                "{name}[{number}] of this glTF file lacks a property, or has one of the wrong type"
            ))
        })
    };
    items.into_iter().enumerate().map(parsed).collect()
}

//! glTF 2.0, as JSON or binary.

mod data;
mod material;
mod mesh;
mod nodes;
mod others;

use gltf::json::Root;
use planish_mesh::{Asset, Axis, Code, Problem, Prototype};
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::data::Data;
use self::material::{Images, material};
use self::nodes::{Placed, Tree};
use crate::context::{Context, malformed};

const COMPRESSIONS: [(&str, &str); 3] = [
    ("KHR_draco_mesh_compression", "Draco"),
    ("EXT_meshopt_compression", "meshopt"),
    ("KHR_meshopt_compression", "meshopt"),
];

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
    let tree = Tree {
        nodes: take(&mut json, "nodes")?,
        scenes: take(&mut json, "scenes")?,
        skins: take(&mut json, "skins")?,
    };
    let materials: Vec<Value> = take(&mut json, "materials")?;
    let root = Root {
        accessors: take(&mut json, "accessors")?,
        buffers: take(&mut json, "buffers")?,
        buffer_views: take(&mut json, "bufferViews")?,
        images: take(&mut json, "images")?,
        meshes: take(&mut json, "meshes")?,
        samplers: take(&mut json, "samplers")?,
        textures: take(&mut json, "textures")?,
        scene: json["scene"].as_u64().map(|scene| gltf::json::Index::new(scene as u32)),
        ..Root::default()
    };
    let count = |list: &Value| list.as_array().map_or(0, Vec::len);
    let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    context.skip("skins", tree.skins.len());
    context.skip("animations", count(&json["animations"]));
    context.skip("blend shapes", primitives.filter(|primitive| primitive.targets.is_some()).count());
    context.skip("cameras", count(&json["cameras"]));
    context.skip("lights", count(&json["extensions"]["KHR_lights_punctual"]["lights"]));

    let chunk = glb.as_ref().and_then(|glb| glb.bin.as_deref()).unwrap_or_default();
    let data = Data::new(&root, chunk, context)?;
    let mut images = Images::new(&data);
    let materials =
        materials.iter().enumerate().map(|(place, source)| material(source, place, &mut images, context));
    let materials: Vec<_> = materials.collect::<Result<_, _>>()?;
    let mut asset = Asset::default();
    asset.up = Some(Axis::Y);
    asset.meters_per_unit = Some(1.0);
    for Placed { mesh, pose, instances } in tree.placed(&data, context)? {
        let Some(first) = instances.first() else { continue };
        let source = &root.meshes[mesh];
        let name = source.name.clone().unwrap_or_else(|| first.path());
        let mesh = mesh::mesh(source, &name, &pose, &data, &materials, context)?;
        if !mesh.positions().is_empty() {
            asset.prototypes.push(Prototype::new(mesh, instances));
        }
    }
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
    let required = json["extensionsRequired"].as_array().cloned().unwrap_or_default();
    if let Some((_, name)) = COMPRESSIONS.iter().find(|known| required.contains(&known.0.into())) {
        let message = format!(
            "its meshes are compressed with {name}, which cannot be read; export it without compression"
        );
        return Err(Problem::new(Code::Unsupported, message));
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
            if let Some(whole) = number.as_f64().filter(|&x| x == f64::from(x as u32)) {
                *number = (whole as u32).into();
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

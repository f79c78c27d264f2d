//! Nodes, attributes and materials go in and come out.

use glam::DVec3;
use serde_json::{Value, json};

use crate::folder::{Folder, Glb, expect, numbers};
use crate::player::{distance, is_closed, items};

fn cases() -> Folder {
    Folder::with_those_of("cases")
}

/// Adds an image that is these bytes, and gives its number.
fn add_image(glb: &mut Glb, bytes: &[u8], kind: &str) -> usize {
    let view = json!({ "buffer": 0, "byteOffset": glb.binary.len(), "byteLength": bytes.len() });
    glb.binary.extend(bytes);
    glb.binary.resize(glb.binary.len().next_multiple_of(4), 0);
    glb.json["buffers"][0]["byteLength"] = json!(glb.binary.len());
    let image = json!({ "bufferView": items(&glb.json["bufferViews"]).len(), "mimeType": kind });
    glb.json["bufferViews"].as_array_mut().unwrap().push(view);
    glb.json["images"].as_array_mut().unwrap().push(image);
    items(&glb.json["images"]).len() - 1
}

/// Some JSON of a file, with each index of a texture, a sampler or an image replaced by what it names.
fn spelled_out(glb: &Glb, json: &Value) -> Value {
    let Some(members) = json.as_object() else {
        return json.as_f64().map_or(json.clone(), |number| json!(number));
    };
    let member = |(key, value): (&String, &Value)| {
        let value = match key.as_str() {
            "index" => spelled_out(glb, glb.item("textures", value)),
            "sampler" => spelled_out(glb, glb.item("samplers", value)),
            "source" => json!([
                glb.item("images", value)["mimeType"],
                glb.view(&glb.item("images", value)["bufferView"])
            ]),
            _ => spelled_out(glb, value),
        };
        (key.clone(), value)
    };
    Value::Object(members.iter().map(member).collect())
}

#[test]
fn a_door_keeps_its_nodes_and_its_handles_share_a_mesh() {
    let folder = cases();
    let source = folder.glb("88-door.glb");
    folder.subdivide("88-door.glb -l 0 -o door.usda");
    for arguments in ["88-door.glb", "88-door.glb -l 1 --as cage", "door.usda"] {
        let glb = folder.as_glb(arguments);
        let [before, after] = [source.at(0.0), glb.at(0.0)];
        for name in ["Frame", "Hinge", "Door", "FrontHandle", "BackHandle"] {
            let [old, new] = [before.node(name), after.node(name)];
            assert!(before.local(old).abs_diff_eq(after.local(new), 1e-9), "{name}");
            if let Some(parent) = before.parent(old) {
                assert_eq!(
                    source.json["nodes"][parent]["name"],
                    glb.json["nodes"][after.parent(new).unwrap()]["name"]
                );
            }
        }
        assert_eq!(items(&glb.json["meshes"]).len(), 3);
    }
    let names = Vec::from_iter(
        items(&folder.as_glb("88-door.glb").json["meshes"]).iter().map(|mesh| mesh["name"].clone()),
    );
    assert_eq!(names, ["PostMesh", "DoorMesh", "HandleMesh"]);
}

#[test]
fn cameras_lights_and_pivots_are_kept() {
    let folder = cases();
    let mut source = folder.glb("88-door.glb");
    source.json["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 0.5, "aspectRatio": 2.0, "znear": 0.25, "zfar": 50.0 } }]);
    let spot = json!({ "type": "spot", "color": [1.0, 0.5, 0.25], "intensity": 30.0, "spot": { "innerConeAngle": 0.25, "outerConeAngle": 0.5 } });
    source.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [spot] } });
    source.json["nodes"].as_array_mut().unwrap().extend([
        json!({ "name": "Spy hole", "camera": 0, "translation": [0, 0.5, 0] }),
        json!({ "name": "Lamp", "extensions": { "KHR_lights_punctual": { "light": 0 } }, "rotation": [0.6, 0, 0, 0.8] }),
        json!({ "name": "Socket", "extras": { "takes": ["a \"key\""], "size": 2 } }),
    ]);
    source.json["nodes"][2]["children"] = json!([3, 4, 5, 6, 7]);
    folder.write_glb("set.glb", &source);
    // Turning the model and turning it back changes nothing.
    folder.subdivide("set.glb -l 1 --output-up Z -o set.usdc --strict");

    for file in ["set.glb", "set.usdc"] {
        let glb = folder.as_glb(&format!("{file} --strict"));
        let holder = |has: fn(&Value) -> bool| {
            glb.at(0.0).world(items(&glb.json["nodes"]).iter().position(has).unwrap())
        };
        assert!(holder(|node| node["camera"] == 0).abs_diff_eq(source.at(0.0).world(5), 1e-6));
        assert!(holder(|node| node["extensions"].is_object()).abs_diff_eq(source.at(0.0).world(6), 1e-6));
        assert_eq!(
            glb.json["nodes"][glb.at(0.0).node("Socket")]["extras"],
            source.json["nodes"][7]["extras"]
        );
        let light = "/extensions/KHR_lights_punctual/lights/0";
        let pointers =
            ["yfov", "aspectRatio", "znear", "zfar"].map(|key| format!("/cameras/0/perspective/{key}"));
        for pointer in pointers.into_iter().chain(
            ["intensity", "color/1", "spot/innerConeAngle", "spot/outerConeAngle"]
                .map(|key| format!("{light}/{key}")),
        ) {
            let [old, new] =
                [&source, &glb].map(|glb| glb.json.pointer(&pointer).and_then(Value::as_f64).unwrap());
            assert!((old - new).abs() < 1e-5, "{pointer} of {file} is {new}");
        }
    }
}

#[test]
fn a_material_of_gltf_comes_out_unchanged_with_its_samplers_images_and_extensions() {
    let folder = cases();
    let mut source = folder.glb("87-nearest-sampler.glb");
    let mut webp = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(2, 2, [9, 8, 7, 255].into())
        .write_to(&mut webp, image::ImageFormat::WebP)
        .unwrap();
    let webp = add_image(&mut source, webp.get_ref(), "image/webp");
    let ktx2 = add_image(&mut source, b"\xabKTX 20\xbb\r\n\x1a\nblocks", "image/ktx2");
    source.json["textures"].as_array_mut().unwrap().extend([
        json!({ "extensions": { "EXT_texture_webp": { "source": webp } } }),
        json!({ "source": 0, "sampler": 0, "extensions": { "KHR_texture_basisu": { "source": ktx2 } } }),
    ]);
    let moved = json!({ "KHR_texture_transform": { "offset": [0.125, 0.25], "rotation": 0.5 } });
    source.json["materials"][0]["name"] = json!("Velvet");
    source.json["materials"][0]["extensions"] = json!({
        "KHR_materials_clearcoat": { "clearcoatFactor": 0.5, "clearcoatTexture": { "index": 1, "extensions": moved } },
        "KHR_materials_sheen": { "sheenColorFactor": [0.5, 0.25, 0.5], "sheenColorTexture": { "index": 2 } },
        "KHR_materials_transmission": { "transmissionFactor": 0.5 },
    });
    source.json["asset"]["copyright"] = json!("© the maker");
    folder.write_glb("velvet.glb", &source);

    for arguments in ["-l 0", "-l 1", "-l 1 --compress"] {
        let glb = folder.as_glb(&format!("velvet.glb {arguments} --strict"));
        assert_eq!(
            spelled_out(&glb, &glb.json["materials"][0]),
            spelled_out(&source, &source.json["materials"][0])
        );
        assert_eq!(glb.json["samplers"][0]["magFilter"], 9728);
        assert_eq!(glb.json["asset"]["copyright"], "© the maker");
        assert!(items(&glb.json["extensionsRequired"]).contains(&json!("EXT_texture_webp")));
        assert!(
            ["KHR_materials_sheen", "KHR_texture_transform", "KHR_texture_basisu"]
                .iter()
                .all(|name| items(&glb.json["extensionsUsed"]).contains(&json!(name)))
        );
    }
}

#[test]
fn an_image_that_only_an_extension_names_cannot_come_from_outside_the_folder() {
    let folder = cases();
    let mut source = folder.glb("87-nearest-sampler.glb");
    source.json["images"].as_array_mut().unwrap().push(json!({ "uri": "../private/photo.png" }));
    source.json["textures"].as_array_mut().unwrap().push(json!({ "source": 1 }));
    source.json["materials"][0]["extensions"] =
        json!({ "KHR_materials_sheen": { "sheenColorTexture": { "index": 1 } } });
    folder.write_image("private/photo.png", [1, 2, 3]);
    folder.write_glb("model/sly.glb", &source);
    expect(folder.run("subdivide model/sly.glb -l 0 -o out.glb"), 1, "--allow-path");
}

#[test]
fn each_set_of_uvs_keeps_its_own_texture_and_its_own_seams() {
    let folder = cases();
    let source = folder.glb("92-second-uvs.glb");
    let glb = folder.as_glb("92-second-uvs.glb -l 1 --as cage --strict");
    assert_eq!(
        spelled_out(&glb, &glb.json["materials"][0]),
        spelled_out(&source, &source.json["materials"][0])
    );
    assert_eq!(glb.json["nodes"][0]["extras"], source.json["nodes"][0]["extras"]);
    assert_eq!(glb.json["meshes"][0]["extras"], source.json["meshes"][0]["extras"]);

    let values =
        |glb: &Glb, name: &str| glb.floats(&glb.json["meshes"][0]["primitives"][0]["attributes"][name]);
    let distinct = |glb: &Glb, name: &str, width: usize| {
        let keys = values(glb, "POSITION")
            .chunks(3)
            .zip(values(glb, name).chunks(width))
            .map(|pair| format!("{pair:?}"))
            .collect::<std::collections::HashSet<_>>();
        keys.len()
    };
    let vertices = distinct(&glb, "POSITION", 3);
    assert!(vertices > distinct(&source, "POSITION", 3));
    assert!(distinct(&glb, "TEXCOORD_0", 2) == vertices && distinct(&glb, "_HEAT", 1) == vertices);
    assert!(distinct(&glb, "TEXCOORD_1", 2) > vertices);
    let [old, new] = [&source, &glb].map(|glb| values(glb, "_HEAT"));
    let [least, most] = [f64::min, f64::max].map(|pick| old.iter().copied().reduce(pick).unwrap());
    assert!(
        new.iter().all(|heat| (least..=most).contains(heat)) && new.iter().any(|heat| !old.contains(heat))
    );

    folder.subdivide("92-second-uvs.glb -l 0 -o sheet.usdz --strict");
    let back = folder.as_glb("sheet.usdz --strict");
    assert_eq!(back.first_material()["occlusionTexture"]["texCoord"], 1);
    assert_eq!(folder.info("sheet.usdz")["attributes"], json!(["uv", "normal", "st1", "HEAT"]));
}

#[test]
fn a_value_of_ply_is_smoothed_and_an_id_is_handed_on() {
    let folder = Folder::new();
    // The heat is each vertex's x.
    let corners: String = (0..8).map(|i| format!("{x} {} {} {x}\n", i >> 1 & 1, i >> 2, x = i & 1)).collect();
    let header = "ply\nformat ascii 1.0\nelement vertex 8\nproperty float x\nproperty float y\nproperty float z\nproperty float heat\n\
        element face 6\nproperty list uchar int vertex_indices\nproperty int side\nend_header\n";
    folder.write("box.ply", format!("{header}{corners}4 0 2 3 1 7\n4 4 5 7 6 70000\n4 0 1 5 4 7\n4 2 6 7 3 7\n4 0 4 6 2 7\n4 1 3 7 5 7\n"));
    folder.subdivide("box.ply -l 0 -o box.usda");
    for arguments in ["box.ply -l 2", "box.ply --tolerance 1%", "box.usda -l 2"] {
        folder.subdivide(&format!("{arguments} -o out.glb"));
        let glb = folder.glb("out.glb");
        let primitive = &glb.json["meshes"][0]["primitives"][0];
        let [points, heats, sides] =
            ["POSITION", "_heat", "_side"].map(|name| glb.floats(&primitive["attributes"][name]));
        assert!(points.chunks(3).zip(heats).all(|(point, heat)| (point[0] - heat).abs() < 1e-6));
        for triangle in glb.floats(&primitive["indices"]).chunks(3) {
            let middle = triangle
                .iter()
                .map(|&vertex| DVec3::from_slice(&points[3 * vertex as usize..]))
                .sum::<DVec3>()
                / 3.0
                - 0.5;
            let side = if middle.z > middle.x.abs().max(middle.y.abs()) { 70000.0 } else { 7.0 };
            assert!(triangle.iter().all(|&vertex| sides[vertex as usize] == side));
        }
    }
}

#[test]
fn shells_that_touch_are_smoothed_as_if_they_stood_apart() {
    let folder = cases();
    for (contact, ending, kind) in (0..8).map(|bits| {
        (["face", "corner"][bits & 1], ["glb", "stl"][bits >> 1 & 1], ["auto", "cage"][bits >> 2])
    }) {
        let [touching, apart] = ["", "-apart"].map(|name| {
            folder.as_glb(&format!("86-touching-{contact}{name}.{ending} -l 2 --as {kind}")).at(0.0).corners()
        });
        let together = Vec::from_iter(
            apart.iter().map(|&point| if point.z > 8.0 { point - 16.0 * DVec3::Z } else { point }),
        );
        assert!(is_closed(&touching) && distance(&touching, &together) < 1e-5, "{contact} {ending} {kind}");
    }
}

#[test]
fn files_that_other_programs_have_packed_with_draco_and_meshopt_are_read() {
    let folder = cases();
    let source = folder.glb("93-arm.glb");
    for file in ["93-arm-draco.glb", "93-arm-meshopt.glb"] {
        let glb = folder.as_glb(&format!("{file} --strict"));
        assert!(
            distance(&glb.at(1.0).corners(), &source.at(1.0).corners()) < 5e-3
                && is_closed(&glb.at(1.0).corners()),
            "{file}"
        );
    }
}

#[test]
fn a_variant_is_chosen_wherever_it_is_on_offer() {
    let folder = Folder::new();
    folder.write(
        "shelf.usda",
        r#"#usda 1.0
(
    metersPerUnit = 1
)
class Xform "Kit" {
    def Cube "Box" (
        variants = { string size = "small" }
        prepend variantSets = "size"
    ) {
        variantSet "size" = {
            "small" { double size = 1 }
            "large" { double size = 4 }
        }
    }
}
def Xform "Shelf" (
    instanceable = true
    references = </Kit>
) {
}"#,
    );
    assert_eq!(folder.info("shelf.usda")["variants"], json!({ "size": ["large", "small"] }));
    let reach =
        |arguments: &str| folder.as_glb(arguments).points().iter().map(|point| point.x).fold(0.0, f64::max);
    assert_eq!([reach("shelf.usda"), reach("shelf.usda --variant size=large --strict")], [0.5, 2.0]);
    expect(
        folder.run("info shelf.usda --variant size=huge"),
        1,
        "size has no variant \"huge\"; it has large, small",
    );
    expect(folder.run("info cube.obj --variant size=large"), 1, "it has no variants");
}

#[test]
fn a_materialx_material_gives_its_maps_and_values() {
    let folder = Folder::new();
    folder.write_image("maps/oak.png", [200, 100, 50]);
    folder.write(
        "oak.mtlx",
        r#"<?xml version="1.0"?>
<materialx version="1.38" fileprefix="maps/">
  <nodegraph name="graph">
    <tiledimage name="grain" type="color3">
      <input name="file" type="filename" value="oak.png" />
      <input name="uvtiling" type="vector2" value="2, 2" />
    </tiledimage>
    <output name="color" type="color3" nodename="grain" />
  </nodegraph>
  <standard_surface name="surface" type="surfaceshader">
    <input name="base" type="float" value="0.5" />
    <input name="base_color" type="color3" nodegraph="graph" output="color" />
    <input name="specular_roughness" type="float" value="0.75" />
  </standard_surface>
  <surfacematerial name="Oak" type="material">
    <input name="surfaceshader" type="surfaceshader" nodename="surface" />
  </surfacematerial>
</materialx>"#,
    );
    folder.write(
        "board.usda",
        r#"#usda 1.0
def Material "Oak" (references = @oak.mtlx@</MaterialX/Materials/Oak>) {
}
def Mesh "Board" {
    point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]
    texCoord2f[] primvars:st = [(0, 0), (1, 0), (0, 1)] (interpolation = "vertex")
    rel material:binding = </Oak>
}"#,
    );
    let glb = folder.as_glb("board.usda --strict");
    let pbr = &glb.first_material()["pbrMetallicRoughness"];
    assert_eq!(glb.image(&pbr["baseColorTexture"])[(0, 0)].0, [200, 100, 50, 255]);
    assert_eq!(numbers(&pbr["baseColorFactor"]), [0.5, 0.5, 0.5, 1.0]);
    assert_eq!(pbr["roughnessFactor"], 0.75);
    assert_eq!(numbers(&pbr["baseColorTexture"]["extensions"]["KHR_texture_transform"]["scale"]), [2.0, 2.0]);
}

//! Skins, morph targets and clips go in and come out.

use glam::DVec3;
use serde_json::{Value, json};

use crate::folder::{Folder, Glb, expect};
use crate::player::{Player, distance, is_closed, items};

/// The radius of the arm of case 93.
const RADIUS: f64 = 0.25;

fn cases() -> Folder {
    Folder::with_those_of("cases")
}

/// The vertices of a file's mesh as OBJ.
#[track_caller]
fn vertices(folder: &Folder, arguments: &str) -> Vec<DVec3> {
    folder.subdivide(&format!("{arguments} -o vertices.obj"));
    folder.obj_vertices("vertices.obj")
}

#[track_caller]
fn assert_within(a: &[DVec3], b: &[DVec3], most: f64) {
    assert!(distance(a, b) <= most, "{} is over {most}", distance(a, b));
}

fn first_primitive(glb: &Glb) -> &Value {
    &glb.json["meshes"][0]["primitives"][0]
}

/// Also that its weights add up to one.
#[track_caller]
fn assert_is_the_arm(glb: &Glb) {
    let joints = items(&glb.json["skins"][0]["joints"]).iter().map(|joint| &glb.item("nodes", joint)["name"]);
    assert_eq!(Vec::from_iter(joints), ["Shoulder", "Elbow", "Wrist"]);
    let animation = &glb.json["animations"][0];
    assert_eq!(animation["name"], "Bend");
    assert_eq!(glb.floats(&animation["samplers"][0]["input"]).last(), Some(&1.0));
    let weights = glb.floats(&first_primitive(glb)["attributes"]["WEIGHTS_0"]);
    assert!(weights.chunks(4).all(
        |four| (four.iter().sum::<f64>() - 1.0).abs() < 1e-6 && four.iter().all(|&weight| weight >= 0.0)
    ));
    assert!([0.0, 0.4, 1.0].iter().all(|&time| is_closed(&glb.at(time).corners())));
}

#[test]
fn a_morph_target_is_the_subdivision_of_the_morphed_cage() {
    let folder = cases();
    for arguments in ["-l 2", "--tolerance 0.5%", "--triangles 900 --as cage", "-l 2 --as cage"] {
        folder.subdivide(&format!("84-morph-clip.glb {arguments} -o out.glb"));
        let glb = folder.glb("out.glb");
        assert_eq!(glb.json["meshes"][0]["extras"]["targetNames"], json!(["Lean"]));
        assert_eq!(glb.json["animations"][0]["name"], "Sway");
        assert!(is_closed(&glb.at(0.0).corners()) && is_closed(&glb.at(1.0).corners()));
    }
    let glb = folder.glb("out.glb");
    assert_within(&glb.at(0.0).corners(), &vertices(&folder, "84-rest.obj -l 2"), 1e-5);
    assert_within(&glb.at(1.0).corners(), &vertices(&folder, "84-morphed.obj -l 2"), 1e-5);

    // Its normals are those of the morphed cage's level too.
    let vectors = |glb: &Glb, of: &Value, name: &str| {
        Vec::from_iter(glb.floats(&of[name]).chunks(3).map(DVec3::from_slice))
    };
    let morphed = |name: &str| {
        let [base, offsets] = [&first_primitive(&glb)["attributes"], &first_primitive(&glb)["targets"][0]]
            .map(|of| vectors(&glb, of, name));
        Vec::from_iter(base.into_iter().zip(offsets).map(|(base, offset)| base + offset))
    };
    let truth = folder.as_glb("84-morphed.obj -l 2");
    let [points, normals] =
        ["POSITION", "NORMAL"].map(|name| vectors(&truth, &first_primitive(&truth)["attributes"], name));
    for (point, normal) in morphed("POSITION").into_iter().zip(morphed("NORMAL")) {
        let twin = points.iter().position(|other| other.distance(point) < 1e-4).unwrap();
        assert!(normal.distance(normals[twin]) < 0.01);
    }
}

#[test]
fn a_skin_keeps_its_joints_and_its_clip_and_opens_no_crack() {
    let folder = cases();
    for file in ["93-arm.glb", "93-arm.usda"] {
        for arguments in [
            "-l 0",
            "-l 2",
            "--tolerance 0.2%",
            "--triangles 3000",
            "--triangles 100",
            "-l 1 --as cage --interpolate",
        ] {
            folder.subdivide(&format!("{file} {arguments} -o out.glb --strict"));
            assert_is_the_arm(&folder.glb("out.glb"));
        }
    }
}

/// With the weights that were solved for, and with the largest.
fn skin_distances(said: &str) -> [f64; 2] {
    let figure =
        |before: &str| said.split(before).nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
    ["its skin is within ", "largest weights would give "].map(figure)
}

#[test]
fn where_joints_must_be_dropped_the_solved_weights_beat_the_largest() {
    let folder = Folder::new();
    folder.write("limb.usda", planish_cages::Limb { joints: 11, keys: 6, ..Default::default() }.usda());
    let [reported, cut] = skin_distances(&folder.subdivide("limb.usda -l 2 --influences 2 -o out.glb"));
    assert!(reported < 0.9 * cut, "{reported}, {cut}");
    let time = 5.0 / 24.0;
    assert_within(
        &folder.glb("out.glb").at(time).corners(),
        &vertices(&folder, &format!("limb.usda -l 2 --time {time}")),
        reported,
    );
}

#[test]
fn a_refined_skin_follows_the_posed_cage_better_than_its_largest_weights_and_says_how_well() {
    let folder = cases();
    for (file, bent) in [("93-arm.glb", "93-arm-bent.obj"), ("93-arm.usda", "93-arm-bent-bulged.obj")] {
        let said = folder.subdivide(&format!("{file} -l 2 --as cage -o out.glb"));
        let glb = folder.glb("out.glb");
        assert_is_the_arm(&glb);
        assert_within(&glb.at(0.0).corners(), &vertices(&folder, "93-arm-rest.obj -l 2"), 1e-5);

        // At this elbow the worst vertex lies between two joints, and no weights at all could bring it nearer.
        let [reported, cut] = skin_distances(&said);
        assert!(reported <= cut && reported < 0.35 * RADIUS, "{said}");
        assert_within(&glb.at(1.0).corners(), &vertices(&folder, &format!("{bent} -l 2")), reported);
    }
}

#[test]
fn no_vertex_has_more_joints_than_are_allowed() {
    let folder = cases();
    for most in [1, 2] {
        let glb = folder.as_glb(&format!("93-arm.glb -l 2 --as cage --influences {most}"));
        let weights = glb.floats(&first_primitive(&glb)["attributes"]["WEIGHTS_0"]);
        assert_eq!(
            weights.chunks(4).map(|four| four.iter().filter(|&&weight| weight > 0.0).count()).max(),
            Some(most)
        );
        assert_is_the_arm(&glb);
    }
}

#[test]
fn a_time_poses_the_cage_first_and_leaves_no_rig() {
    let folder = cases();
    assert_within(
        &vertices(&folder, "93-arm.glb --time 1 -l 2 --as cage"),
        &vertices(&folder, "93-arm-bent.obj -l 2"),
        1e-5,
    );
    assert_within(
        &vertices(&folder, "93-arm.usda --time 1 --clip Bend -l 2"),
        &vertices(&folder, "93-arm-bent-bulged.obj -l 2"),
        1e-5,
    );
    let glb = folder.as_glb("93-arm.glb --time 0.3");
    assert!(glb.json["skins"].is_null() && glb.json["animations"].is_null());
    assert_within(&glb.points(), &folder.glb("93-arm.glb").at(0.3).corners(), 1e-5);
    expect(folder.run("info 93-arm.glb --clip Walk"), 1, "it has no clip \"Walk\"; it has Bend");
}

#[test]
fn a_blend_shape_of_usd_alone_gives_the_level_of_its_cage() {
    let folder = cases();
    let mut glb = folder.as_glb("93-arm.usda -l 2");
    assert_eq!(glb.json["meshes"][0]["extras"]["targetNames"], json!(["Bulge"]));
    glb.json["animations"] = json!([]);
    glb.json["meshes"][0]["weights"] = json!([1.0]);
    assert_within(&glb.at(0.0).corners(), &vertices(&folder, "93-arm-bulged.obj -l 2"), 1e-5);
}

#[test]
fn a_rig_goes_through_usd_and_other_axes_and_sizes_with_the_same_poses() {
    let folder = cases();
    // A second clip, which plays the first one's keys on another joint.
    let mut source = folder.glb("93-arm.glb");
    let mut second = source.json["animations"][0].clone();
    second["name"] = json!("Shrug \"2\"");
    second["channels"][0]["target"]["node"] = json!(0);
    source.json["animations"].as_array_mut().unwrap().push(second);
    folder.write_glb("two.glb", &source);

    for (file, source) in [("two.glb", &source), ("84-morph-clip.glb", &folder.glb("84-morph-clip.glb"))] {
        for ending in ["usda", "usdc", "glb"] {
            folder.subdivide(&format!("{file} -l 0 --scale 3 --output-up Z -o there.{ending} --strict"));
            let back = folder.as_glb(&format!("there.{ending} --scale 0.3333333333 --up Z --strict"));
            for (clip, animation) in items(&source.json["animations"]).iter().enumerate() {
                assert_eq!(back.json["animations"][clip]["name"], animation["name"]);
                for time in [0.0, 0.3, 1.0] {
                    assert_within(
                        &Player { glb: &back, clip, time }.corners(),
                        &Player { glb: source, clip, time }.corners(),
                        1e-4,
                    );
                }
            }
        }
    }
}

#[test]
fn points_and_transforms_that_change_in_time_become_a_clip() {
    let folder = Folder::new();
    folder.write(
        "flag.usda",
        r#"#usda 1.0
(
    metersPerUnit = 1
    startTimeCode = 10
    endTimeCode = 30
    timeCodesPerSecond = 10
)
def Xform "Pole" {
    float xformOp:rotateZ.timeSamples = { 10: 0, 30: 360 }
    uniform token[] xformOpOrder = ["xformOp:rotateZ"]
    def Mesh "Flag" {
        point3f[] points.timeSamples = { 10: [(0, 0, 0), (1, 0, 0), (0, 1, 0)], 20: [(0, 0, 0), (1, 0, 4), (0, 1, 0)] }
        int[] faceVertexCounts = [3]
        int[] faceVertexIndices = [0, 1, 2]
    }
}"#,
    );
    // After half a second it has turned by a quarter, and its tip is halfway out.
    let expected = [DVec3::ZERO, DVec3::new(0.0, 1.0, 2.0), DVec3::NEG_X];
    assert_within(&folder.as_glb("flag.usda --strict").at(0.5).corners(), &expected, 1e-5);
    assert_within(&vertices(&folder, "flag.usda -l 0 --time 0.5"), &expected, 1e-5);
    assert_eq!(folder.info("flag.usda")["clips"], json!([{ "name": "animation", "seconds": 2.0 }]));
}

#[test]
fn vertices_that_a_morph_target_parts_are_not_joined() {
    let folder = Folder::new();
    // Two lips meet along an edge, and one of them opens.
    let points: [f32; 18] = [0., 0., 0., 1., 0., 0., 0., 1., 0., 1., 0., 0., 0., 0., 0., 0., -1., 0.];
    let offsets: [f32; 18] = std::array::from_fn(|slot| if slot > 8 && slot % 3 == 1 { -1.0 } else { 0.0 });
    let accessor = |start: usize| json!({ "bufferView": 0, "byteOffset": start, "componentType": 5126, "count": 6, "type": "VEC3" });
    let json = json!({
        "asset": { "version": "2.0" }, "nodes": [{ "mesh": 0 }], "accessors": [accessor(0), accessor(72)],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "targets": [{ "POSITION": 1 }] }], "weights": [1] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 144 }], "buffers": [{ "byteLength": 144 }],
    });
    folder.write_glb(
        "mouth.glb",
        &Glb { json, binary: points.iter().chain(&offsets).flat_map(|x| x.to_le_bytes()).collect() },
    );
    let heights =
        Vec::from_iter(folder.as_glb("mouth.glb -l 1").at(0.0).corners().iter().map(|corner| corner.y));
    assert_eq!(heights, [0.0, 0.0, 1.0, -1.0, -1.0, -2.0]);
}

#[test]
fn several_budgets_are_a_set_of_files_that_each_have_the_rig() {
    let folder = cases();
    folder.subdivide("93-arm.glb --as cage --triangles 4000,1000,500 -o arm.glb");
    for (number, budget) in [4000, 1000, 500].into_iter().enumerate() {
        let glb = folder.glb(&format!("arm-lod{number}.glb"));
        assert!((budget * 9 / 10..=budget).contains(&glb.triangle_count()));
        assert_is_the_arm(&glb);
    }
    // Commas part thousands too.
    folder.subdivide("93-arm.glb --as cage --triangles 1,500 -o one.glb");
    assert!((1400..=1500).contains(&folder.glb("one.glb").triangle_count()));
    expect(folder.run("subdivide 93-arm.glb --triangles 4000,1 -o none.glb"), 1, "the coarsest mesh");
    assert!(!folder.path("none-lod0.glb").exists());
}

#[test]
fn a_compressed_rig_is_smaller_and_moves_the_same() {
    let folder = cases();
    let plain = folder.as_glb("93-arm.usda -l 2");
    folder.subdivide("93-arm.usda -l 2 --compress -o small.glb");
    assert!(4 * folder.glb("small.glb").binary.len() < plain.binary.len());
    let unpacked = folder.as_glb("small.glb --strict");
    assert_is_the_arm(&unpacked);
    assert_within(&unpacked.at(0.7).corners(), &plain.at(0.7).corners(), 3e-3);
}

#[test]
fn a_broken_rig_gets_a_clear_error() {
    let folder = cases();
    let sound = folder.glb("93-arm.glb");
    let broken = |pointer: &str, value: Value, message: &str| {
        let mut glb = sound.clone();
        *glb.json.pointer_mut(pointer).unwrap() = value;
        folder.write_glb("broken.glb", &glb);
        expect(folder.run("subdivide broken.glb -l 1 -o out.glb"), 1, message);
    };
    broken("/skins/0/joints/2", json!(40), "has node 40 for a joint");
    broken("/skins/0/joints", json!([1]), "and its skin has only 1");
    broken("/nodes/2/children", json!([3, 1]), "contains itself");
    broken("/animations/0/channels/0/target/node", json!(9), "it uses node 9");

    let mut glb = sound.clone();
    let times = glb.item("accessors", &glb.json["animations"][0]["samplers"][0]["input"]);
    let start = glb.item("bufferViews", &times["bufferView"])["byteOffset"].as_u64().unwrap() as usize;
    glb.binary[start..start + 4].copy_from_slice(&5f32.to_le_bytes());
    folder.write_glb("broken.glb", &glb);
    expect(folder.run("info broken.glb"), 1, "the clip \"Bend\" cannot be played: its times run backward");
}

#[test]
fn a_file_with_only_a_skeleton_says_so() {
    let folder = cases();
    let text = folder.read("93-arm.usda");
    folder.write("bones.usda", format!("{}}}", text.split_once("    def Mesh").unwrap().0));
    for arguments in ["-l 1", "--tolerance 1%"] {
        expect(
            folder.run(&format!("subdivide bones.usda {arguments} -o out.glb")),
            1,
            "it has only a skeleton",
        );
    }
    assert_eq!(folder.info("bones.usda")["joints"], json!(["Shoulder", "Elbow", "Wrist"]));
}

#[test]
#[ignore = "needs an adapter"]
fn the_frames_of_a_clip_are_the_pictures_of_its_times() {
    use image::AnimationDecoder;
    let folder = cases();
    let view = "93-arm.usda -l 2 --resolution 96,96 --camera 20,10,7,0,1,0";
    expect(folder.run(&format!("render {view} --frames 3 -o clip.png")), 0, "");
    let file = std::io::BufReader::new(std::fs::File::open(folder.path("clip.png")).unwrap());
    let frames = image::codecs::png::PngDecoder::new(file)
        .unwrap()
        .apng()
        .unwrap()
        .into_frames()
        .collect_frames()
        .unwrap();
    assert!(frames.len() == 3 && frames[0].buffer() != frames[1].buffer());
    for (frame, time) in frames.iter().zip([0.0, 0.5, 1.0]) {
        expect(folder.run(&format!("render {view} --time {time} -o still.png")), 0, "");
        let still = image::open(folder.path("still.png")).unwrap().into_rgba8();
        assert!(still.iter().zip(frame.buffer().iter()).all(|(a, b)| a.abs_diff(*b) <= 2), "at {time}");
    }
    expect(folder.run("render cube.obj --frames 3 -o clip.png"), 1, "it has no clip");
}

/// The figure was made by a script in Blender. It kicks and waves, and its head swells.
#[test]
fn an_fbx_figure_moves_as_it_does_in_blender() {
    let folder = cases();
    let halfway = folder.obj_vertices("figure-halfway.obj");
    assert_within(&vertices(&folder, "figure.fbx -l 0 --time 0.5 --scale 0.01"), &halfway, 1e-4);
    let glb = folder.as_glb("figure.fbx");
    assert_eq!(glb.json["meshes"][0]["extras"]["targetNames"], json!(["bighead"]));
    assert_eq!(items(&glb.json["skins"][0]["joints"]).len(), 11);
    // Some of its vertices have more than four joints.
    assert_within(&glb.at(0.5).corners(), &halfway, 1e-3);
    assert!(distance(&glb.at(0.0).corners(), &halfway) > 0.3);
}

//! Small assets whose shapes, colours and poses must come through.

use glam::{DVec3, Vec3Swizzles};

use crate::folder::{Folder, assert_bounds, expect, numbers};

fn cases() -> Folder {
    Folder::with_those_of("cases")
}

#[test]
fn usds_own_shapes_are_read() {
    let glb = cases().as_glb("73-shapes.usda -l 2");
    let points =
        |name: &str| glb.pieces().into_iter().find(|piece| piece.node["name"] == name).unwrap().points;
    assert_bounds(&points("Crate"), [[4.25, -0.75, -0.75], [5.75, 0.75, 0.75]], 1e-6);
    assert!(points("Ball").iter().all(|point| (point.distance(DVec3::X * 10.0) / 1.25 - 1.0).abs() < 0.01));
    assert_bounds(&points("Post"), [[14.5, -1.5, -0.5], [15.5, 1.5, 0.5]], 0.002);
    let side = points("Post").into_iter().filter(|point| point.y.abs() < 1.49);
    assert!(side.into_iter().all(|point| ((point - DVec3::X * 15.0).xz().length() - 0.5).abs() < 0.002));
}

#[test]
fn each_round_shape_is_closed_and_has_the_volume_of_its_formula() {
    let folder = Folder::new();
    let pi = std::f64::consts::PI;
    for (kind, volume) in [
        ("Sphere", 4.0 / 3.0 * pi),
        ("Cylinder", 2.0 * pi),
        ("Cone", 2.0 / 3.0 * pi),
        ("Capsule", pi / 4.0 + pi / 6.0),
    ] {
        folder.write("in.usda", format!("#usda 1.0\ndef {kind} \"a\" {{\nuniform token axis = \"X\"\n}}\n"));
        folder.subdivide("in.usda -l 3 --limit -o out.obj --strict");
        let info = folder.info("out.obj");
        assert!(
            info["watertight"] == true && (info["volume"].as_f64().unwrap() / volume - 1.0).abs() < 0.02,
            "{kind}: {info}"
        );
    }
}

#[test]
fn instances_have_their_own_colours_and_a_strong_binding_wins() {
    let [red, green, blue] = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]];
    for (name, colors) in
        [("74-instance-colors.usda", &[red, green, blue][..]), ("75-stronger-binding.usda", &[red, blue])]
    {
        let glb = cases().as_glb(name);
        assert_eq!(glb.pieces().len(), colors.len());
        for piece in glb.pieces() {
            assert_eq!(piece.color(), colors[(piece.middle().x / 5.0).round() as usize], "{name}");
        }
    }
}

#[test]
fn an_fbx_factor_of_transparency_may_stand_alone() {
    let glb = cases().as_glb("80-transparency-factor.fbx");
    assert_eq!(glb.pieces()[0].color(), [0.0, 0.0, 1.0, 0.25]);
    assert_eq!(glb.first_material()["alphaMode"], "BLEND");
}

#[test]
fn a_rig_stands_as_viewers_show_it_at_rest() {
    let folder = cases();
    for (name, heights) in [
        ("81-skinned-node-moved", [0.0, 2.0]),
        ("82-scaled-armature", [0.0, 2.0]),
        ("83-starting-weight", [-1.0, 3.0]),
    ] {
        folder.subdivide(&format!("{name}.glb -l 0 -o out.obj"));
        for points in
            [folder.obj_vertices("out.obj"), folder.as_glb(&format!("{name}.glb")).at(0.0).corners()]
        {
            let upright = Vec::from_iter(points.iter().map(|point| DVec3::Y * point.y));
            assert_bounds(&upright, heights.map(|y| [0.0, y, 0.0]), 1e-5);
            assert!(points.iter().all(|point| point.xz().length() < 1.5), "{name}");
        }
    }
}

#[test]
fn a_usd_skeleton_at_rest_poses_its_mesh() {
    let folder = Folder::new();
    let moved = |x: f64, y: f64| format!("((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), ({x}, {y}, 0, 1))");
    let [zero, up, aside] = [moved(0.0, 0.0), moved(0.0, 1.0), moved(2.0, 1.0)];
    folder.write(
        "in.usda",
        format!(
            r#"#usda 1.0
def SkelRoot "rig" {{
    def Skeleton "bones" {{
        uniform token[] joints = ["hip", "hip/neck"]
        uniform matrix4d[] bindTransforms = [{zero}, {up}]
        uniform matrix4d[] restTransforms = [{zero}, {aside}]
    }}
    def Mesh "sail" {{
        rel skel:skeleton = </rig/bones>
        point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
        int[] faceVertexCounts = [3]
        int[] faceVertexIndices = [0, 1, 2]
        int[] primvars:skel:jointIndices = [0, 1, 0, 1, 0, 1] (
            elementSize = 2
            interpolation = "vertex"
        )
        float[] primvars:skel:jointWeights = [1, 0, 0.5, 0.5, 0, 1]
    }}
}}"#
        ),
    );
    folder.subdivide("in.usda -l 0 -o out.obj");
    assert_eq!(folder.obj_vertices("out.obj"), [[0.0; 3], [2.0, 0.0, 0.0], [2.0, 1.0, 0.0]].map(DVec3::from));
}

#[test]
fn stl_has_colours_in_two_dialects() {
    let colors = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 1, 1], [1, 0, 1], [1, 1, 0]];
    for name in ["91-colors-viscam.stl", "91-colors-materialise.stl"] {
        let glb = cases().as_glb(name);
        let middle = glb.points().iter().sum::<DVec3>() / glb.points().len() as f64;
        assert_eq!(glb.pieces().len(), 6);
        for piece in glb.pieces() {
            let outward = piece.middle() - middle;
            let axis = outward.abs().max_position();
            assert_eq!(
                piece.color()[..3],
                colors[2 * axis + usize::from(outward[axis] > 0.0)].map(f64::from),
                "{name}"
            );
        }
    }
}

#[test]
fn instances_of_instances_are_counted_before_they_are_made() {
    let folder = Folder::new();
    let mut text = "#usda 1.0\nclass \"level0\" {\ndef Cube \"box\" {\n}\n}\n".to_owned();
    for level in 1..=12 {
        let child = |number| {
            format!(
                "def \"n{number}\" (\ninstanceable = true\nreferences = </level{}>\n)\n{{\n}}\n",
                level - 1
            )
        };
        text += &format!(
            "{} \"level{level}\" {{\n{}}}\n",
            if level == 12 { "def" } else { "class" },
            String::from_iter((0..10).map(child))
        );
    }
    folder.write("in.usda", text);
    expect(folder.run("info in.usda"), 1, "more than 2097152 instances");
}

/// A glTF file of a bent strip of four triangles, with a second set of UVs and colours that are linear in the first.
/// It hangs from a turned node, under one that is moved.
fn hinged_strip() -> String {
    let points: [[f32; 3]; 6] =
        [[0., 0., 0.], [1., 0., 0.], [2., 0., 1.], [0., 1., 0.], [1., 1., 0.], [2., 1., 1.]];
    let arrays: [(&str, Vec<f32>); 5] = [
        ("VEC3", points.concat()),
        ("VEC2", points.iter().flat_map(|&[x, y, _]| [x / 2.0, y]).collect()),
        ("VEC2", points.iter().flat_map(|&[x, y, _]| [0.25 + y / 2.0, x / 4.0]).collect()),
        ("VEC4", points.iter().flat_map(|&[x, ..]| [1.0, 1.0, 1.0, x / 2.0]).collect()),
        ("SCALAR", [0, 1, 4, 0, 4, 3, 1, 2, 5, 1, 5, 4].map(f32::from_bits).into()),
    ];
    let mut file = serde_json::json!({
        "asset": { "version": "2.0" },
        "nodes": [
            { "name": "frame", "translation": [5, 0, 0], "children": [1] },
            { "name": "hinge", "rotation": [0, 0, 1, 0], "children": [2] },
            { "name": "door", "translation": [0, 2, 0], "mesh": 0 },
        ],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1, "TEXCOORD_1": 2, "COLOR_0": 3 }, "indices": 4 }] }],
    });
    for (list, number) in ["buffers", "bufferViews", "accessors"].into_iter().zip(0..) {
        let item = |((kind, values), place): (&(&str, Vec<f32>), usize)| {
            let escapes =
                values.iter().flat_map(|value| value.to_le_bytes()).map(|byte| format!("%{byte:02X}"));
            let length = 4 * values.len();
            let (count, component) = if *kind == "SCALAR" { (12, 5125) } else { (6, 5126) };
            [
                serde_json::json!({ "byteLength": length, "uri": format!("data:application/octet-stream,{}", String::from_iter(escapes)) }),
                serde_json::json!({ "buffer": place, "byteLength": length }),
                serde_json::json!({ "bufferView": place, "componentType": component, "count": count, "type": kind }),
            ][number].clone()
        };
        file[list] = arrays.iter().zip(0..).map(item).collect();
    }
    file.to_string()
}

#[test]
fn further_attributes_follow_the_first_through_any_smoothing() {
    let folder = Folder::new();
    folder.write("strip.gltf", hinged_strip());
    for how in ["-l 0", "-l 2", "-l 2 --limit --quads", "--tolerance 0.1%"] {
        folder.subdivide(&format!("strip.gltf --strict {how} -o smooth.glb"));
        let glb = folder.as_glb("smooth.glb");
        let attributes = &glb.pieces()[0].primitive["attributes"];
        let [first, second, colors] =
            ["TEXCOORD_0", "TEXCOORD_1", "COLOR_0"].map(|name| glb.floats(&attributes[name]));
        assert!(first.len() >= 12 && second.len() == first.len() && colors.len() == 2 * first.len(), "{how}");
        for ((first, second), color) in first.chunks(2).zip(second.chunks(2)).zip(colors.chunks(4)) {
            let errors =
                [second[0] - (0.25 + first[1] / 2.0), second[1] - first[0] / 2.0, color[3] - first[0]];
            assert!(errors.iter().all(|error| error.abs() < 1e-5), "{how}: {errors:?}");
        }
    }
    assert!(folder.subdivide("strip.gltf -l 1 -o out.obj").contains("further sets of UVs"));
    folder.subdivide("strip.gltf -l 1 -o out.ply");
    assert!(folder.info("out.ply")["attributes"].as_array().unwrap().contains(&"uv1_0".into()));
    folder.subdivide("strip.gltf -l 1 -o out.usda");
    assert!(
        ["primvars:st1", "primvars:displayOpacity"].iter().all(|name| folder.read("out.usda").contains(name))
    );
}

#[test]
fn a_door_still_hangs_from_its_hinge() {
    let folder = Folder::new();
    folder.write("strip.gltf", hinged_strip());
    folder.subdivide("strip.gltf -l 0 --scale 2 -o once.usda");
    folder.subdivide("once.usda -l 0 -o twice.usdc");
    for (arguments, above) in [("strip.gltf --scale 2", 0), ("twice.usdc", 1)] {
        let glb = folder.as_glb(arguments);
        let mut node = glb.item("nodes", &glb.json["scenes"][0]["nodes"][0]);
        let mut chain = vec![node];
        while let Some(child) = node["children"].get(0) {
            node = glb.item("nodes", child);
            chain.push(node);
        }
        let [frame, hinge, door] = chain[above..] else { panic!("{chain:?}") };
        assert_eq!(
            [frame, hinge, door].map(|node| node["name"].as_str().unwrap()),
            ["frame", "hinge", "door"]
        );
        assert_eq!(
            [frame, door].map(|node| numbers(&node["translation"])),
            [[10.0, 0.0, 0.0], [0.0, 4.0, 0.0]]
        );
        assert_eq!(numbers(&hinge["rotation"])[2].abs(), 1.0);
        assert_bounds(&glb.points(), [[6.0, -6.0, 0.0], [10.0, -4.0, 2.0]], 1e-6);
    }
}

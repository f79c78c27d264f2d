//! Small files that use what USD, glTF and FBX allow, with the results that their specifications call for.

use serde_json::json;

use crate::folder::{Folder, Glb, assert_bounds, expect, numbers};

fn cases() -> Folder {
    Folder::with_those_of("cases")
}

/// Each vertex's UV is its x and y.
#[track_caller]
fn assert_uvs_follow_positions(glb: &Glb) {
    let piece = &glb.pieces()[0];
    let uvs = glb.floats(&piece.primitive["attributes"]["TEXCOORD_0"]);
    assert_eq!(uvs.len(), 2 * piece.points.len());
    for (uv, point) in uvs.chunks(2).zip(&piece.points) {
        assert!((uv[0] - point.x).abs() < 1e-6 && (1.0 - uv[1] - point.y).abs() < 1e-6, "{uv:?} at {point}");
    }
}

#[test]
fn binary_usd_states_a_version_that_old_readers_take() {
    let folder = cases();
    for name in ["out.usdc", "out.usdz"] {
        folder.subdivide(&format!("s01-crate-version.obj -l 0 -o {name}"));
        let bytes = std::fs::read(folder.path(name)).unwrap();
        let start = bytes.windows(8).position(|magic| magic == b"PXR-USDC").unwrap();
        assert_eq!(bytes[start + 8..start + 11], [0, 8, 0]);
    }
}

#[test]
fn an_fbx_face_may_lack_uvs() {
    let folder = cases();
    folder.subdivide("s02-face-without-uvs.fbx -l 0 -o out.obj --strict --normals none");
    assert!(folder.read("out.obj").contains("f 1/1 2/2 3/3 4/4\nf 2 5 6 3\n"));
}

#[test]
fn a_usd_textures_scale_bias_and_colour_space_count_in_every_format() {
    let folder = cases();
    for way in ["usda", "usdz", "obj"] {
        folder.subdivide(&format!("s03-normal-green-down.usda -l 0 -o normal.{way}"));
        folder.subdivide(&format!("s37-raw-colour-texture.usda -l 0 -o raw.{way}"));
    }
    for name in ["s03-normal-green-down.usda", "normal.usda", "normal.usdz", "normal.obj"] {
        let glb = folder.as_glb(name);
        assert_eq!(
            glb.image(&glb.first_material()["normalTexture"])[(0, 0)].0,
            [128, 51, 230, 255],
            "{name}"
        );
        assert_eq!(glb.first_material()["normalTexture"]["scale"], 1.0);
    }
    for name in ["s37-raw-colour-texture.usda", "raw.usda", "raw.usdz", "raw.obj"] {
        let glb = folder.as_glb(name);
        // Linear 0.2 in sRGB.
        assert_eq!(
            glb.image(&glb.first_material()["pbrMetallicRoughness"]["baseColorTexture"])[(0, 0)][0],
            124,
            "{name}"
        );
    }
}

#[test]
fn usd_uvs_may_be_wide_have_any_name_and_follow_the_points() {
    for arguments in ["s04-three-wide-uvs.usda", "s23-unicode-primvar.usda", "s36-vertex-uvs.usda -l 2"] {
        assert_uvs_follow_positions(&cases().as_glb(arguments));
    }
}

#[test]
fn usd_text_may_have_what_pixars_parser_takes() {
    let folder = cases();
    let text = folder.read("s27-slash-comment.usda");
    folder.write("points.usda", text.replace("(1, 1, 0)", "(1., 1, .0)").replace("#usda 1.0", "#usda 1.1"));
    for name in ["s25-path-expression.usda", "s27-slash-comment.usda", "points.usda", "s33-own-purpose.usda"]
    {
        assert_bounds(&folder.as_glb(&format!("{name} --strict")).points(), [[0.0; 3], [1.0, 1.0, 0.0]], 0.0);
    }
}

#[test]
fn a_file_that_we_cannot_read_is_not_called_damaged() {
    let folder = cases();
    folder.write(
        "odd.usda",
        folder.read("s27-slash-comment.usda").replace("// a note", "int[] later = edit [append 1]"),
    );
    folder.write("top.usda", "#usda 1.0\n(\nsubLayers = [@odd.usda@]\n)\n");
    folder.write("odd.gltf", folder.read("s40-integer-with-point.gltf").replace("4.0", "\"four\""));
    for (name, words) in [
        ("odd.usda", &["odd.usda:9:", "`int[] later = edit [append 1]`", ".usdc"][..]),
        ("top.usda", &["odd.usda:9:", ".usdc"]),
        ("odd.gltf", &["accessors[0]"]),
    ] {
        let output = folder.run(&format!("subdivide {name} -l 0 -o out.glb"));
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(words.iter().all(|word| said.contains(word)), "{said}");
        assert!(!["damaged", "Logos", "Punctuation", "u64"].iter().any(|word| said.contains(word)), "{said}");
    }
}

#[test]
fn an_unlit_material_stays_unlit_and_shows_its_vertex_colours() {
    let folder = cases();
    folder.subdivide("s07-unlit-vertex-colours.gltf -l 0 -o unlit.usda");
    for name in ["s07-unlit-vertex-colours.gltf", "unlit.usda"] {
        let glb = folder.as_glb(name);
        let piece = &glb.pieces()[0];
        assert!(piece.material["extensions"]["KHR_materials_unlit"].is_object(), "{name}");
        // One that is left out is black.
        assert!(numbers(&piece.material["emissiveFactor"]).iter().all(|&share| share == 0.0));
        assert!(glb.first_color()[0] > 0.999 && glb.first_color()[1..3] == [0.0; 2]);
    }
}

#[test]
fn a_zero_in_gltf_is_zero() {
    let folder = cases();
    let glb = folder.as_glb("s08-black-factor.gltf");
    assert_eq!(glb.pieces()[0].color(), [0.0, 0.0, 0.0, 1.0]);
    assert_eq!(glb.image(&glb.first_material()["pbrMetallicRoughness"]["baseColorTexture"])[(0, 0)][3], 128);
    let mut clear: serde_json::Value = serde_json::from_str(&folder.read("s08-black-factor.gltf")).unwrap();
    clear["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"][3] = json!(0);
    folder.write("clear.gltf", clear.to_string());
    folder.subdivide("clear.gltf -l 0 -o clear.obj");
    folder.subdivide("clear.gltf -l 0 -o clear.usdz");
    for name in ["clear.gltf", "clear.obj", "clear.usdz"] {
        assert!(
            folder.as_glb(&format!("{name} --strict")).pieces()[0].color().iter().all(|&x| x < 1e-5),
            "{name}"
        );
    }
}

#[test]
fn a_colour_multiplies_the_vertex_colours_in_usd_too() {
    let folder = cases();
    let grey = folder.as_glb("s09-factor-times-colours.gltf");
    let grey = grey.floats(&grey.pieces()[0].primitive["attributes"]["COLOR_0"])[0];
    folder.subdivide("s09-factor-times-colours.gltf -l 0 -o out.usda");
    let color = folder.as_glb("out.usda").first_color();
    assert!((color[0] - grey).abs() < 1e-5 && color[1..] == [0.0, 0.0, 1.0], "{color:?}");
}

#[test]
fn a_usd_mesh_gets_the_looks_that_its_stage_gives_it() {
    let folder = cases();
    assert_eq!(folder.as_glb("s10-collection-binding.usda").pieces()[0].color(), [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(folder.as_glb("s34-inherited-opacity.usda").pieces()[0].color(), [0.0, 0.0, 1.0, 0.25]);
    assert_eq!(
        folder.as_glb("s41-specular-workflow.usda").first_material()["pbrMetallicRoughness"]["metallicFactor"],
        0.0
    );
    folder.subdivide("s16-double-sided.usda -l 0 -o again.usda");
    for name in ["s16-double-sided.usda", "again.usda"] {
        assert_eq!(folder.as_glb(name).first_material()["doubleSided"], true);
    }
}

#[test]
fn fbx_smoothing_groups_are_sets_of_bits() {
    let folder = cases();
    let text = folder.read("s12-smoothing-groups.fbx");
    for (groups, creases) in [("1,2", 1), ("2,2", 0), ("1,3", 0), ("4,3", 1)] {
        folder.write("in.fbx", text.replace("a: 1,2\n", &format!("a: {groups}\n")));
        folder.subdivide("in.fbx -l 0 --sharpen-groups -o out.obj");
        assert_eq!(folder.read("out.obj").matches("t crease 2/1/0 1 2 10").count(), creases, "{groups}");
    }
}

#[test]
fn what_a_file_does_not_show_is_kept_only_in_usd() {
    let folder = cases();
    folder.write(
        "edited.usda",
        folder.read("s15-inactive-ids.usda").replace("inactiveIds", "append inactiveIds"),
    );
    for (name, shown, hidden) in [
        ("s14-lod-group.fbx", 4, 1),
        ("s15-inactive-ids.usda", 4, 0),
        ("edited.usda", 4, 0),
        ("s29-node-visibility.gltf", 2, 1),
    ] {
        assert_eq!(folder.as_glb(name).triangle_count(), shown, "{name}");
        folder.subdivide(&format!("{name} -l 0 -o out.usda"));
        assert_eq!(folder.read("out.usda").matches("visibility = \"invisible\"").count(), hidden, "{name}");
        assert_eq!(folder.as_glb("out.usda").triangle_count(), shown, "{name}");
    }
    let mesh = planish_cages::files::usd_mesh();
    let prims = [
        ("seen", ""),
        ("unseen", "token visibility = \"invisible\""),
        ("stand_in", "uniform token purpose = \"proxy\""),
    ];
    let prims: String =
        prims.map(|(name, line)| format!("def Mesh \"{name}\" {{\n{mesh}\n{line}\n}}\n")).concat();
    folder.write("in.usda", format!("#usda 1.0\n{prims}"));
    assert!(folder.subdivide("in.usda -l 1 -o out.usda").contains("72 faces"));
    let text = folder.read("out.usda");
    assert!(
        text.contains("Mesh \"unseen\"")
            && text.contains("purpose = \"proxy\"")
            && folder.info("out.usda")["faces"] == 24
    );
}

#[test]
fn vertex_alpha_is_kept() {
    let glb = cases().as_glb("s18-vertex-alpha.gltf --strict");
    let colors = &glb.pieces()[0].primitive["attributes"]["COLOR_0"];
    assert_eq!(glb.item("accessors", colors)["type"], "VEC4");
    assert!(glb.floats(colors).chunks(4).any(|color| color[3] < 1.0));
}

#[test]
fn a_texture_wraps_each_way_as_it_did() {
    let folder = cases();
    folder.subdivide("s19-wrap-per-axis.gltf -l 0 -o out.usdz");
    for name in ["s19-wrap-per-axis.gltf", "out.usdz"] {
        let sampler = &folder.as_glb(name).json["samplers"][0];
        assert_eq!([&sampler["wrapS"], &sampler["wrapT"]], [10497, 33071]);
    }
    expect(
        folder.run("subdivide s19-wrap-per-axis.gltf -l 0 -o out.obj --strict"),
        1,
        "clamped along one axis",
    );
}

#[test]
fn a_package_may_hold_tiles_and_other_packages() {
    let folder = cases();
    folder.subdivide("s21-udim-in-package.usdz -l 0 -o out.obj");
    for name in ["s21-udim-in-package.usdz", "out.obj"] {
        let glb = folder.as_glb(&format!("{name} --strict"));
        let texture = &glb.first_material()["pbrMetallicRoughness"]["baseColorTexture"];
        let image = glb.image(texture);
        assert!(image.width() == 2 * image.height() && image[(0, 0)] != image[(image.width() - 1, 0)]);
        assert_eq!(numbers(&texture["extensions"]["KHR_texture_transform"]["scale"]), [0.5, 1.0]);
    }
    assert_eq!(folder.as_glb("s22-nested-package.usdz --strict").triangle_count(), 14);
}

#[test]
fn transforms_are_read_as_they_are_meant() {
    let folder = cases();
    assert_bounds(&folder.as_glb("s06-skinned-node.gltf").points(), [[0.0; 3], [1.0, 1.0, 0.0]], 1e-5);
    assert_bounds(
        &folder.as_glb("s30-far-translation.gltf").points(),
        [[4_200_000.2, 0.0, 0.0], [4_200_002.3, 1.0, 0.0]],
        1e-6,
    );
    assert_bounds(
        &folder.as_glb("s32-spline-rotation.usda").points(),
        [[-1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
        1e-6,
    );
    assert_bounds(&folder.as_glb("s39-left-handed.fbx").points(), [[0.0, 0.0, -1.0], [2.0, 1.0, 0.0]], 1e-6);
    assert_eq!(folder.as_glb("s40-integer-with-point.gltf").triangle_count(), 2);
}

#[test]
fn a_hole_is_not_filled_in_a_format_that_has_no_word_for_it() {
    let folder = cases();
    folder.subdivide("s31-holes-without-scheme.usda -l 1 -o out.stl");
    assert_eq!(folder.stl_corners("out.stl").len(), 3 * 6);
    folder.write("open.obj", format!("{}\nt hole 1/0/0 0\n", planish_assets::CUBE));
    assert_eq!(folder.as_glb("open.obj").triangle_count(), 10);
}

#[test]
fn colours_that_differ_at_a_vertex_keep_their_seam() {
    let folder = Folder::new();
    folder.write("a.usda", r#"#usda 1.0
def Mesh "cards" {
    point3f[] points = [(0, 0, 0), (1, 0, 0), (2, 0, 0), (0, 1, 0), (1, 1, 0), (2, 1, 0)]
    int[] faceVertexCounts = [4, 4]
    int[] faceVertexIndices = [0, 1, 4, 3, 1, 2, 5, 4]
    color3f[] primvars:displayColor = [(1, 0, 0), (1, 0, 0), (0.5, 0, 0), (0.5, 0, 0), (0, 0, 1), (0, 0, 1), (0, 0, 0.5), (0, 0, 0.5)] (interpolation = "faceVarying")
}"#);
    folder.subdivide("a.usda -l 1 --strict -o b.usdc");
    folder.subdivide("b.usdc -l 1 --strict -o c.glb");
    let model = planish::read(folder.path("c.glb"), &Default::default()).unwrap();
    let mesh = &model.asset().prototypes[0].mesh;
    let colors = mesh.corner_colors().unwrap();
    let reds = (0..mesh.topology().indices().len()).map(|corner| {
        let [red, green, blue] = colors.at(mesh.topology(), corner).unwrap();
        assert!(green == 0.0 && red.min(blue) == 0.0 && red.max(blue) > 0.7, "{red} {green} {blue}");
        red > blue
    });
    assert_eq!(2 * reds.filter(|&is_red| is_red).count(), mesh.topology().indices().len());
    assert!(folder.subdivide("a.usda -l 1 -o d.obj").contains("averaged"));
}

//! USD stages, against what its documentation says of them.

use planish_cages::{assert_near, cube, files};
use planish_import::{Imported, Options, parse};
use planish_mesh::{
    Alpha, Asset, Axis, Boundary, Crease, Report, Scheme, SharpVertex, TextureSlot, UvLinear,
};

/// In the prims, `CUBE` stands for the cube's attributes.
#[track_caller]
fn stage(prims: &str) -> Imported {
    parse(
        format!("#usda 1.0\n{}", prims.replace("CUBE", &files::usd_mesh())).as_bytes(),
        "a.usda".as_ref(),
        &Options::default(),
    )
    .unwrap()
}

fn binary(text: &str) -> Vec<u8> {
    let layer = openusd::usda::parse(&format!("#usda 1.0\n{text}")).unwrap();
    let mut file = std::io::Cursor::new(Vec::new());
    openusd::usdc::CrateWriter::write(&layer, &mut file).unwrap();
    file.into_inner()
}

fn paths(asset: &Asset) -> Vec<String> {
    asset.instances().map(|(_, instance)| instance.path()).collect()
}

#[test]
fn a_mesh_has_usds_defaults_and_its_chains_of_creases() {
    let asset = stage("def Mesh \"a\" {\nCUBE}").asset;
    let prototype = &asset.prototypes[0];
    let rules = asset.prototypes[0].mesh.rules();
    assert_eq!(
        (rules.scheme, rules.boundary, rules.uv_linear),
        (Scheme::CatmullClark, Boundary::EdgeAndCorner, UvLinear::CornersPlus1)
    );
    assert_eq!(
        (prototype.level, prototype.is_polygonal, asset.up, asset.meters_per_unit),
        (2, false, Some(Axis::Y), Some(0.01))
    );
    assert_eq!(prototype.mesh.topology().creases(), [Crease::new(0, 1, 2.5), Crease::new(1, 3, 2.5)]);
    assert_eq!(prototype.mesh.topology().sharp_vertices(), [SharpVertex::new(7, 10.0)]);

    let attributes = files::usd_mesh().replace("[2.5]", "[1, 2]")
        + "uniform token subdivisionScheme = \"none\"\nint[] holeIndices = [4]\n";
    let prototype = &stage(&format!("def Mesh \"a\" {{\n{attributes}}}")).asset.prototypes[0];
    assert_eq!(prototype.mesh.topology().creases(), [Crease::new(0, 1, 1.0), Crease::new(1, 3, 2.0)]);
    assert_eq!(
        (prototype.level, prototype.is_polygonal, prototype.mesh.topology().holes()),
        (0, true, &[4][..])
    );
}

#[test]
fn instances_share_a_cage_and_a_mirror_keeps_it_right_side_out() {
    let asset = parse(files::usda().as_bytes(), "a.usda".as_ref(), &Options::default()).unwrap().asset;
    assert_eq!(
        (asset.prototypes.len(), paths(&asset)),
        (1, ["/left/cube", "/right/cube"].map(String::from).into())
    );
    assert_eq!(asset.bounds(), Some([[-4.0, -2.0, -2.0], [5.0, 2.0, 2.0]]));
    let merged = asset.merged().unwrap();
    for report in [Report::new(&merged), Report::of_asset(&asset)].map(Result::unwrap) {
        assert_near(
            [report.volume as f32, report.area as f32, report.edges as f32],
            [8.0 + 64.0, 24.0 + 96.0, 24.0],
            1e-5,
        );
    }
    assert_eq!((merged.topology().creases()[3], merged.materials().len()), (Crease::new(9, 11, 2.5), 1));
}

#[test]
fn left_handed_faces_are_turned_over() {
    let asset = stage("def Mesh \"a\" {\nCUBE uniform token orientation = \"leftHanded\"\n}").asset;
    assert_near([Report::of_asset(&asset).unwrap().volume as f32], [-8.0], 1e-6);
}

#[test]
fn only_what_shows_is_read() {
    let Imported { asset, warnings, .. } = stage(
        r#"def Xform "off" { token visibility = "invisible"
            def Mesh "a" { CUBE } }
        def Mesh "proxy" { uniform token purpose = "proxy"
            CUBE }
        def Mesh "idle" (active = false) { CUBE }
        over Mesh "undefined" { CUBE }
        def Camera "one" {}
        def Camera "two" {}
        def Xform "choice" (variants = { string size = "big" }
            prepend variantSets = "size") {
            variantSet "size" = { "big" { def Mesh "big" { CUBE } } "small" { def Mesh "small" { CUBE } } }
        }"#,
    );
    assert_eq!(paths(&asset), ["/choice/big"]);
    assert_eq!(asset.markers.iter().filter(|marker| marker.details().camera.is_some()).count(), 2);
    assert_eq!(warnings, []);
}

#[test]
fn a_point_instancer_scales_turns_and_moves_its_prototypes() {
    let asset = stage(
        r#"def PointInstancer "crowd" {
            double3 xformOp:translate = (0, 0, 100)
            uniform token[] xformOpOrder = ["xformOp:translate"]
            rel prototypes = [</crowd/kinds/box>]
            int[] protoIndices = [0, 0, 0]
            int64[] invisibleIds = [1]
            point3f[] positions = [(0, 0, 0), (7, 7, 7), (10, 0, 0)]
            float3[] scales = [(1, 1, 1), (1, 1, 1), (3, 1, 1)]
            quath[] orientations = [(1, 0, 0, 0), (1, 0, 0, 0), (0.7071, 0, 0, 0.7071)]
            over "kinds" { def Mesh "box" {
                double3 xformOp:translate = (1, 0, 0)
                uniform token[] xformOpOrder = ["xformOp:translate"]
                CUBE } }
        }"#,
    )
    .asset;
    assert_eq!(
        (asset.prototypes.len(), paths(&asset)),
        (1, ["/crowd/box_0", "/crowd/box_2"].map(String::from).into())
    );
    let [x, .., zero] =
        asset.prototypes[0].instances[1].world().to_cols_array_2d().map(|column| column.map(|x| x as f32));
    assert_near(x, [0.0, 3.0, 0.0], 1e-5);
    assert_near(zero, [10.0, 3.0, 100.0], 1e-5);
}

#[test]
fn subsets_bind_preview_surfaces_with_their_textures() {
    let Imported { asset, warnings, .. } = stage(
        r#"def Mesh "a" { CUBE
            texCoord2f[] primvars:own = [(0, 0), (1, 1)] (interpolation = "vertex")
            int[] primvars:own:indices = [0, 1, 0, 1, 0, 1, 0, 1]
            color3f[] primvars:displayColor = [(0, 0, 1)]
            def GeomSubset "lid" { int[] indices = [2, 3]
                rel material:binding = </leaf> }
        }
        def Material "leaf" {
            float inputs:rough = 0.25
            token outputs:surface.connect = </leaf/surface.outputs:surface>
            def Shader "surface" { uniform token info:id = "UsdPreviewSurface"
                float inputs:roughness.connect = </leaf.inputs:rough>
                color3f inputs:diffuseColor.connect = </leaf/image.outputs:rgb>
                float inputs:opacity.connect = </leaf/image.outputs:a>
                float inputs:opacityThreshold = 0.75 }
            def Shader "image" { uniform token info:id = "UsdUVTexture"
                asset inputs:file = @maps/leaf.png@
                float4 inputs:scale = (0.5, 1, 1, 1) }
        }"#,
    );
    let mesh = &asset.prototypes[0].mesh;
    let parts = mesh.parts().iter().map(|part| {
        (part.faces.end, mesh.materials()[part.labels.material.unwrap() as usize].diffuse.unwrap())
    });
    assert_eq!(Vec::from_iter(parts), [(2, [0.0, 0.0, 1.0]), (4, [0.5, 1.0, 1.0]), (6, [0.0, 0.0, 1.0])]);
    let leaf = &mesh.materials()[mesh.parts()[1].labels.material.unwrap() as usize];
    assert_eq!(
        (leaf.roughness, leaf.alpha, leaf.textures[&TextureSlot::Opacity].channel),
        (Some(0.25), Some(Alpha::Cutoff(0.75)), Some(3))
    );
    assert!(
        leaf.textures[&TextureSlot::Diffuse].path.ends_with("maps/leaf.png")
            && warnings[0].code.name() == "missing-texture"
    );
    for (corner, vertex) in cube().topology().indices().iter().enumerate() {
        assert_eq!(mesh.uvs().unwrap().at(mesh.topology(), corner), Some([(vertex % 2) as f32; 2]));
    }
}

#[test]
fn a_colour_for_each_face_stays_sharp() {
    let colors = "color3f[] primvars:displayColor = [(1, 0, 0), (0, 0.5, 0)] (interpolation = \"uniform\")\nint[] primvars:displayColor:indices = [0, 0, 1, 1, 1, 1]\n";
    let mesh = &stage(&format!("def Mesh \"a\" {{\nCUBE{colors}}}")).asset.prototypes[0].mesh;
    assert!(mesh.colors().is_none() && mesh.parts().len() == 2 && mesh.parts()[1].faces == (2..6));
    assert_near(mesh.materials()[1].diffuse.unwrap(), [0.0, 0.5, 0.0], 1e-6);
}

#[test]
fn references_reach_only_regular_files_and_are_all_listed() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("root.usd");
    let part = format!("#usda 1.0\n(defaultPrim = \"a\")\ndef Mesh \"a\" {{\n{}}}", files::usd_mesh());
    std::fs::create_dir_all(folder.path().join("parts/folder.usda")).unwrap();
    std::fs::write(folder.path().join("parts/Cube.usda"), part).unwrap();
    let prims =
        ["parts/Cube.usda", "parts/cube.USDA", "parts/folder.usda", "parts/later.usda"].into_iter().zip(0..);
    let prims = prims.map(|(name, number)| format!("def \"p{number}\" (references = @{name}@) {{}}\n"));
    std::fs::write(&root, format!("#usda 1.0\n{}", String::from_iter(prims))).unwrap();
    let Imported { asset, warnings, layers: files, .. } =
        planish_import::read(&root, &Options::default()).unwrap();
    assert_eq!(
        (paths(&asset), warnings[0].code.name()),
        (vec!["/p0".to_owned(), "/p1".to_owned()], "missing-layer")
    );
    assert_eq!(
        Vec::from_iter(files.iter().map(|file| file.file_name().unwrap())),
        ["Cube.usda", "folder.usda", "later.usda"]
    );
}

#[test]
fn a_fault_is_an_error_that_says_where() {
    let read = |text: String| parse(text.as_bytes(), "a.usda".as_ref(), &Options::default()).unwrap_err();
    assert_eq!(read("#usda 1.0\ndef Mesh \"a\" {\nint[] x = [1, ?]\n}".to_owned()).line, Some(3));
    let problem = read(files::usda().replace("faceVertexIndices = [0", "faceVertexIndices = [8"));
    assert!(problem.code.name() == "bad-index" && problem.message.contains("/left/cube"), "{problem}");
    assert!(read(format!("#usda 1.0\n{}", "def \"a\" {".repeat(100_000))).message.contains("nests"));
}

#[test]
fn a_path_that_is_not_closed_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let text = "#usda 1.0\ndef Mesh \"a\" {\nrel material:binding = </look\n}\ndef Mesh \"b\" {\nrel material:binding = </look>\n}\n";
    std::fs::write(folder.path().join("a.usda"), text).unwrap();
    let problem = planish_import::read(folder.path().join("a.usda"), &Default::default()).unwrap_err();
    assert!(problem.message.contains("not closed"), "{problem}");
}

#[test]
fn a_brace_in_any_name_is_an_error() {
    let text = format!(
        r#"#usda 1.0
        (defaultPrim = "a#")
        def Mesh "a" {{
            {}
            rel material:binding = <m#>
            def GeomSubset "s#" {{}}
            def Material "m" {{
                token outputs:surface.connect = </a/m/p.outputs:surface#>
                def Shader "p" {{
                    uniform token info:id = "UsdPreviewSurface"
                    color3f inputs:diffuseColor.connect = </a/m/c.outputs:result>
                }}
                def Shader "c" {{
                    uniform token info:id = "UsdPrimvarReader_float3"
                    string inputs:varname = "paint#"
                }}
            }}
        }}
        def "b#" (references = <#>) {{
            uniform token[] xformOpOrder = ["xformOp:translate#"]
        }}"#,
        files::usd_mesh()
    );
    // Each `#` but the first marks a place for the brace.
    let pieces: Vec<&str> = text[1..].split('#').collect();
    assert_eq!(paths(&stage(&pieces.concat()["usda 1.0".len()..]).asset), ["/a", "/b"]);
    for place in 1..pieces.len() {
        let text = format!("#{}}}{}", pieces[..place].concat(), pieces[place..].concat());
        let problem = parse(text.as_bytes(), "a.usda".as_ref(), &Options::default()).unwrap_err();
        assert!(problem.message.contains("stray brace"), "{place}: {problem}");
    }
}

#[test]
fn a_brace_in_a_binary_layers_default_prim_is_an_error() {
    let read = |name: &str| {
        let prims = format!("def Mesh \"a\" {{\n{}}}\ndef \"b\" (references = <>) {{}}", files::usd_mesh());
        parse(
            &binary(&format!("(defaultPrim = \"{name}\")\n{prims}")),
            "a.usdc".as_ref(),
            &Options::default(),
        )
    };
    assert_eq!(paths(&read("a").unwrap().asset), ["/a", "/b"]);
    assert!(read("a}").unwrap_err().code.name() == "malformed");
}

#[test]
fn comments_and_strings_may_hold_anything() {
    let words = format!("</b }} {}", "(".repeat(2000));
    let prims = format!("# {words}\ndef Mesh \"a\" (doc = \"{words}\") {{\nCUBE}}");
    assert_eq!(paths(&stage(&prims).asset), ["/a"]);
}

/// A count that got past the checks would end the process, since no machine has that memory.
#[test]
fn no_kind_of_binary_value_is_trusted_with_its_count() {
    let file = binary("def Mesh \"a\" {\npoint3f[] points.timeSamples = { 0: [] }\n}");
    // The sample's flags, kind and place follow a jump of 8 bytes and a count of 1.
    let before = [8u64, 1].map(u64::to_le_bytes).concat();
    let at = 16 + file.windows(16).position(|bytes| bytes == before).unwrap();
    let huge = (1u64 << 55).to_le_bytes();
    let few = 4u64.to_le_bytes();
    // The count of an array, of an edit's first list, and of a compressed block.
    let tails: [&[&[u8]]; 4] = [&[&huge], &[&[2], &huge], &[&few, &huge], &[&few, b"i", &huge]];
    let mut refused = 0;
    for (tail, kind) in tails.iter().flat_map(|tail| (0..64).map(move |kind| (tail, kind))) {
        for flags in 0..8 {
            let mut bytes = [&file[..], &tail.concat(), &[0; 128]].concat();
            bytes[at..at + 8].copy_from_slice(&(flags << 61 | kind << 48 | file.len() as u64).to_le_bytes());
            refused += usize::from(parse(&bytes, "a.usdc".as_ref(), &Options::default()).is_err());
        }
    }
    // At the least, each kind is refused as an array with the first count.
    assert!(refused >= 4 * 64, "{refused}");
}

/// A prim with no arcs is read straight from its layer. An empty sublayer makes the stage compose them all.
#[test]
fn a_stage_of_one_layer_reads_as_it_does_when_it_is_composed() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("empty.usda"), "#usda 1.0\n").unwrap();
    let body = format!(
        r#"def Xform "top" (displayName = "top!") {{
float xformOp:rotateY.timeSamples = {{ 0: 10, 9: 90 }}
double3 xformOp:translate = (1, 2, 3)
uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateY"]
def Mesh "kept" {{
{0}
token subdivisionScheme = None
float[] primvars:wear = [0, 1, 2, 3, 4, 5, 6, 7] (interpolation = "vertex")
texCoord2f[] primvars:chart = [(0.5, 0.25)]
color3f[] primvars:displayColor = [(1, 0, 0)]
def GeomSubset "lid" {{ int[] indices = [0] }}
}}
def Mesh "idle" (active = false) {{ {0} }}
over Mesh "undefined" {{ {0} }}
def "again" (references = </top/kept>) {{}}
}}"#,
        files::usd_mesh()
    );
    let [plain, composed] = ["", "(subLayers = [@empty.usda@])"].map(|layers| {
        let text = format!("#usda 1.0\n{layers}\n{body}");
        parse(text.as_bytes(), &folder.path().join("a.usda"), &Options::default()).unwrap().asset
    });
    assert_eq!(paths(&plain), ["/top!/kept", "/top!/again"]);
    assert_eq!(format!("{plain:?}"), format!("{composed:?}"));
}

#[test]
fn a_variable_of_the_root_layer_may_name_a_sublayer() {
    let folder = tempfile::tempdir().unwrap();
    let part = format!("#usda 1.0\ndef Mesh \"part\" {{\n{}\n}}", files::usd_mesh());
    std::fs::write(folder.path().join("part.usda"), part).unwrap();
    let root = "#usda 1.0\n(\nexpressionVariables = { string NAME = \"part\" }\nsubLayers = [@`\"./${NAME}.usda\"`@]\n)\n";
    let read = parse(root.as_bytes(), &folder.path().join("root.usda"), &Options::default()).unwrap();
    assert_eq!(read.asset.face_count(), 6);
    assert_eq!(read.warnings, []);
}

//! STL, PLY, FBX and glTF, from files that are written by their specifications.

use planish_cages::{assert_near, cube, files};
use planish_import::{Imported, Options, parse};
use planish_mesh::{Alpha, Axis, Boundary, Crease, Mesh, Problem, Report, SharpVertex, TextureSlot};

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Imported, Problem> {
    parse(bytes.as_ref(), name.as_ref(), &Options::default())
}

#[track_caller]
fn first(name: &str, bytes: impl AsRef<[u8]>) -> Mesh {
    read(name, bytes).unwrap().asset.prototypes.swap_remove(0).mesh
}

#[track_caller]
fn assert_is_cube(mesh: &Mesh) {
    let report = Report::new(mesh).unwrap();
    assert!(
        mesh.positions().len() == 8 && report.watertight && (report.volume - 8.0).abs() < 1e-9,
        "{report:?}"
    );
}

#[test]
fn every_format_gives_a_closed_cube_whatever_its_name() {
    for (name, bytes) in files::all() {
        assert_is_cube(&first(name, &bytes));
        assert_is_cube(&first(&name.to_uppercase(), &bytes));
        assert_is_cube(&first("misnamed.obj", &bytes));
    }
}

#[test]
fn text_reads_alike_however_it_was_saved() {
    let utf16 = |text: &str| {
        Vec::from_iter("\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes))
    };
    for (name, bytes) in
        files::all().into_iter().filter(|file| file.0.starts_with("text") || file.0.ends_with("usda"))
    {
        let text = String::from_utf8(bytes).unwrap();
        let mut variants = vec![
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace('\n', " \n\n"),
            format!("\u{feff}{text}"),
            text.trim_end().to_owned(),
        ];
        if name.ends_with("stl") || name.ends_with("ply") {
            variants.extend([
                text.to_uppercase(),
                text.replace(' ', "\t "),
                text.replace(".0", ",0"),
                text.replace("solid my cube", "solid"),
            ]);
        }
        for (number, variant) in variants.into_iter().map(Vec::from).chain([utf16(&text)]).enumerate() {
            let imported =
                read(name, variant).unwrap_or_else(|problem| panic!("variant {number}: {problem}"));
            assert_is_cube(&imported.asset.prototypes[0].mesh);
        }
    }
}

#[test]
fn a_file_that_is_cut_off_is_an_error() {
    for (name, bytes) in files::all() {
        for length in (1..8).map(|eighths| eighths * bytes.len() / 8) {
            let problem = read(name, &bytes[..length]).err().unwrap_or_else(|| panic!("{name} to {length}"));
            assert!(
                problem.code.name() == "malformed" && problem.file.as_deref() == Some(name.as_ref()),
                "{problem}"
            );
        }
    }
}

#[test]
fn a_file_past_the_memory_limit_is_refused() {
    for (name, bytes) in files::all() {
        let options = Options::default().max_memory(bytes.len() as u64 + 100);
        assert_eq!(parse(&bytes, name.as_ref(), &options).unwrap_err().code.name(), "too-large", "{name}");
    }
}

#[test]
fn each_solid_of_an_stl_file_is_an_object() {
    let text = files::stl_text() + &files::stl_text().replace("my cube", "far").replace("1.000000e0", "5");
    let mesh = first("two.stl", text);
    let parts = mesh.parts().iter().map(|part| (part.labels.object.as_deref().unwrap(), part.faces.len()));
    assert_eq!(Vec::from_iter(parts), [("my cube", 12), ("far", 12)]);
}

#[test]
fn ply_keeps_its_order_and_colours() {
    for format in ["ascii", "binary_little_endian", "binary_big_endian"] {
        let mesh = first("cube.ply", files::ply(format));
        assert_eq!(
            (mesh.positions(), mesh.topology().indices()),
            (cube().positions(), cube().topology().indices())
        );
        assert_eq!(mesh.colors().unwrap()[..2], [[0.0, 0.2, 0.0], [1.0, 0.2, 0.0]]);
    }
}

#[test]
fn ply_has_clouds_strips_and_uvs_by_corner() {
    let start =
        "ply\nformat ascii 1.0\nelement vertex 4\nproperty double x\nproperty double y\nproperty double z\n";
    let points = "end_header\n5000000.001 0 0\n5000001 0 0\n5000000 1 0\n5000001 1 0\n";
    let cloud = first("a.ply", format!("{start}{points}"));
    assert!(
        cloud.topology().face_count() == 0
            && (cloud.origin()[0] + f64::from(cloud.positions()[0][0]) - 5000000.001).abs() < 1e-6
    );
    let strips = first(
        "a.ply",
        format!("{start}element tristrips 1\nproperty list int int vertex_indices\n{points}5 0 1 2 3 -1\n"),
    );
    assert_eq!(strips.topology().indices(), [0, 1, 2, 2, 1, 3]);
    let faces = "element face 1\nproperty list uchar uint vertex_index\nproperty list uchar float texcoord\n";
    let mesh = first("a.ply", format!("{start}{faces}{points}3 0 1 2 6 0 0 .5 0 0 .25\n"));
    assert_eq!(mesh.uvs().unwrap().at(mesh.topology(), 2), Some([0.0, 0.25]));
    assert_eq!(
        read("a.ply", format!("{start}{faces}{points}3 0 1 4 0\n")).unwrap_err().code.name(),
        "bad-index"
    );
}

#[test]
fn fbx_has_its_creases_level_and_place() {
    for is_binary in [false, true] {
        let asset = read("cube.fbx", files::fbx(is_binary)).unwrap().asset;
        let prototype = &asset.prototypes[0];
        let mesh = &asset.prototypes[0].mesh;
        assert_eq!(mesh.topology().creases(), [Crease::new(0, 1, 2.5), Crease::new(1, 3, 2.5)]);
        assert_eq!(mesh.topology().sharp_vertices(), [SharpVertex::new(7, 10.0)]);
        assert_eq!(
            (prototype.level, mesh.rules().boundary, asset.meters_per_unit),
            (3, Boundary::EdgeAndCorner, Some(0.01))
        );
        assert_eq!(
            (prototype.instances[0].path(), prototype.instances[0].world().to_cols_array_2d()[3]),
            ("/box".to_owned(), [3.0, 0.0, 0.0])
        );
        assert_eq!(
            (mesh.parts()[0].labels.material, mesh.materials()[0].diffuse),
            (Some(0), Some([1.0, 0.5, 0.0]))
        );
    }
}

#[test]
fn gltf_is_joined_and_keeps_its_seams_and_instances() {
    let asset = read("nodes.glb", files::glb()).unwrap().asset;
    assert_eq!((asset.prototypes.len(), asset.up, asset.meters_per_unit), (1, Some(Axis::Y), Some(1.0)));
    let places =
        asset.instances().map(|(_, instance)| (instance.path(), instance.world().to_cols_array_2d()[3][0]));
    assert_eq!(Vec::from_iter(places), [("/left".to_owned(), -3.0), ("/left/right".to_owned(), 3.0)]);
    let mesh = &asset.prototypes[0].mesh;
    let material = &asset.prototypes[0].mesh.materials()[0];
    for (corner, &vertex) in mesh.topology().indices().iter().enumerate() {
        let expected = [(corner / 6) as f32, 1.0 - mesh.positions()[vertex as usize].iter().sum::<f32>()];
        assert_eq!(mesh.uvs().unwrap().at(mesh.topology(), corner), Some(expected));
    }
    assert_eq!(
        (material.metallic, material.roughness, material.two_sided, material.alpha),
        (Some(1.0), Some(0.25), Some(false), Some(Alpha::Opaque))
    );
}

/// A square of two bytes to a coordinate, as a fan. Its last vertex is lifted by a sparse value.
const QUANTISED: &str = r#"{"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}], "animations": [{}, {}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 6, "material": 0}]}],
    "materials": [{"alphaMode": "MASK", "emissiveFactor": [1, 0.5, 0], "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
        "normalTexture": {"index": 0, "scale": 0.25, "extensions": {"KHR_texture_transform": {"scale": [2, 2], "offset": [0.5, 0]}}}}],
    "textures": [{"source": 0}], "images": [{"uri": "data:image/png;base64,AQID"}],
    "accessors": [{"bufferView": 0, "componentType": 5122, "count": 4, "type": "VEC3",
        "sparse": {"count": 1, "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 1, "byteOffset": 2}}}],
    "bufferViews": [{"buffer": 0, "byteLength": 32, "byteStride": 8}, {"buffer": 0, "byteOffset": 32, "byteLength": 8}],
    "buffers": [{"byteLength": 40, "uri": "the%20square.bin"}]}"#;

#[test]
fn gltf_has_strides_sparse_values_and_files_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.gltf");
    let numbers = [0i16, 0, 0, 9, 2, 0, 0, 9, 2, 2, 0, 9, 0, 2, 0, 9, 3, 0, 2, -1];
    assert!(
        parse(QUANTISED.as_bytes(), &path, &Options::default())
            .unwrap_err()
            .message
            .contains("the square.bin")
    );
    std::fs::write(folder.path().join("the square.bin"), numbers.map(i16::to_le_bytes).as_flattened())
        .unwrap();
    let Imported { asset, warnings, sources: files, .. } =
        parse(QUANTISED.as_bytes(), &path, &Options::default()).unwrap();
    let mesh = &asset.prototypes[0].mesh;
    let material = &asset.prototypes[0].mesh.materials()[0];
    assert_eq!(mesh.positions(), [[0.0; 3], [2.0, 0.0, 0.0], [2.0, 2.0, 0.0], [0.0, 2.0, -1.0]]);
    assert_eq!((mesh.topology().indices(), files.len()), (&[0, 1, 2, 0, 2, 3][..], 1));
    assert_eq!(warnings, []);
    assert_eq!((material.emissive, material.alpha), (Some([4.0, 2.0, 0.0]), Some(Alpha::Cutoff(0.5))));
    let normals = &material.textures[&TextureSlot::Normal];
    assert_eq!((normals.strength, &*normals.packed[0].bytes), (0.25, &[1, 2, 3][..]));
    // The top of the image stays at v = 1.
    assert_near(normals.offset, [0.5, 1.0 - 2.0], 1e-6);
}

#[test]
fn what_cannot_be_read_is_refused_by_name() {
    let text = r#"{"asset": {"version": "2.0"}, "extensionsRequired": ["ACME_mesh_compression"]}"#;
    assert!(read("a.gltf", text).unwrap_err().message.contains("ACME_mesh_compression"));
    assert_eq!(read("a.blend", "BLENDER-v300").unwrap_err().code.name(), "not-obj");
    let circle = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"children": [0]}]}"#;
    assert!(read("a.gltf", circle).unwrap_err().message.contains("contains itself"));
}

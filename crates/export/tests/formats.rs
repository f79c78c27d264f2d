//! Each format, decoded here by its specification.

use planish_cages::{cube, mesh};
use planish_export::{Error, Loss, write_glb, write_ply, write_stl};
use planish_mesh::{Asset, Attribute, Labels, Material, Mesh, Part, Texture, TextureSlot};
use serde_json::{Value, json};

fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
}

/// The cube, with the same four UVs on each face.
fn seamed_cube() -> Mesh {
    let uvs = Attribute::indexed(vec![[0., 0.], [1., 0.], [1., 0.25], [0., 1.]], [0, 1, 2, 3].repeat(6));
    cube().with_uvs(uvs.ok()).unwrap()
}

/// The header and the body.
fn ply(mesh: &Mesh) -> (String, Vec<u8>) {
    let mut bytes = Vec::new();
    write_ply(mesh, &mut bytes).unwrap();
    let body = bytes.split_off(bytes.windows(11).position(|word| word == b"end_header\n").unwrap() + 11);
    (String::from_utf8(bytes).unwrap(), body)
}

/// The JSON, and the bytes of each buffer view.
fn glb(mesh: &Mesh) -> (Value, Vec<Vec<u8>>) {
    let mut bytes = Vec::new();
    write_glb(&mesh.clone().into(), Default::default(), |_| None, &mut bytes).unwrap();
    let word = |at: usize| u32::from_le_bytes(*bytes[at..].first_chunk().unwrap()) as usize;
    assert_eq!((&bytes[..4], word(4), word(8), word(12) % 4), (&b"glTF"[..], 2, bytes.len(), 0));
    let root: Value = serde_json::from_slice(&bytes[20..][..word(12)]).unwrap();
    let views = root["bufferViews"].as_array().unwrap().iter().map(|view| {
        let [offset, length] = ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap() as usize);
        bytes[28 + word(12) + offset..][..length].to_vec()
    });
    (root.clone(), views.collect())
}

#[test]
fn stl_triangles_face_outward_and_enclose_the_cubes_volume() {
    let mut bytes = Vec::new();
    assert_eq!(write_stl(&seamed_cube(), &mut bytes).unwrap(), [Loss::Uvs]);
    assert_eq!((bytes.len(), &bytes[80..84]), (84 + 12 * 50, &12u32.to_le_bytes()[..]));
    let cone = |record: &[u8]| {
        let [normal, a, b, c] = [0, 1, 2, 3].map(|i| glam::Vec3::from_slice(&floats(record)[3 * i..]));
        assert_eq!(normal, (b - a).cross(c - a).normalize());
        a.dot(b.cross(c))
    };
    assert_eq!(bytes[84..].chunks(50).map(cone).sum::<f32>() / 6.0, 8.0);
}

#[test]
fn ply_keeps_polygons_and_gives_a_vertex_a_copy_for_each_of_its_uvs() {
    let cage = seamed_cube();
    let (header, body) = ply(&cage);
    let corners = Vec::from_iter(cage.topology().indices().iter().copied().zip((0..4).cycle()));
    let count = std::collections::HashSet::<(u32, usize)>::from_iter(corners.clone()).len();
    assert!(
        header.contains(&format!("element vertex {count}\n"))
            && header.contains("float s\nproperty float t\n")
    );
    let vertices = floats(&body[..20 * count]);
    let faces = body[20 * count..].chunks(17);
    assert!(faces.len() == 6 && faces.clone().all(|face| face[0] == 4));
    let indices = faces.flat_map(|face| face[1..].chunks(4).map(|index| usize::from(index[0])));
    for (index, (vertex, uv)) in indices.zip(corners) {
        let expected = [&cage.positions()[vertex as usize][..], &cage.uvs().unwrap().values()[uv]].concat();
        assert_eq!(vertices[5 * index..][..5], expected);
    }
}

#[test]
fn a_far_origin_is_doubles_in_ply_a_translation_in_glb_and_too_far_for_stl() {
    let far = cube().with_origin([5e8, 0.0, 0.0]).with_colors(Some(vec![[1.0, 0.5, 0.0]; 8])).unwrap();
    let (header, body) = ply(&far);
    assert!(header.contains("property double x\n"));
    assert_eq!((&body[..8], &body[24..27]), (&499_999_999f64.to_le_bytes()[..], &[255, 128, 0][..]));
    assert_eq!(glb(&far).0["nodes"][0]["translation"], json!([5e8, 0.0, 0.0]));
    assert!(matches!(write_stl(&far, Vec::new()), Err(planish_export::Error::TooFar { .. })));
}

#[test]
fn glb_has_each_corners_position_and_upturned_uv() {
    let cage = seamed_cube();
    let (root, views) = glb(&seamed_cube());
    let primitive = &root["meshes"][0]["primitives"][0];
    let array = |accessor: &Value| {
        floats(
            &views[root["accessors"][accessor.as_u64().unwrap() as usize]["bufferView"].as_u64().unwrap()
                as usize],
        )
    };
    let positions = array(&primitive["attributes"]["POSITION"]);
    let uvs = array(&primitive["attributes"]["TEXCOORD_0"]);
    let accessor = &root["accessors"][primitive["indices"].as_u64().unwrap() as usize];
    assert_eq!(accessor["componentType"], 5123);
    let pairs = views[accessor["bufferView"].as_u64().unwrap() as usize].as_chunks().0;
    let indices = pairs.iter().map(|&pair| usize::from(u16::from_le_bytes(pair)));
    assert_eq!(indices.len(), 36);
    for (index, corner) in indices.zip(cage.triangles().into_flattened()) {
        let [u, v] = cage.uvs().unwrap().at(cage.topology(), corner as usize).unwrap();
        assert_eq!(
            positions[3 * index..][..3],
            cage.positions()[cage.topology().indices()[corner as usize] as usize]
        );
        assert_eq!(uvs[2 * index..][..2], [u, 1.0 - v]);
    }
}

#[test]
fn the_gltf_crate_reads_each_corner_back() {
    let normals = Attribute::per_vertex(cube().positions().to_vec());
    let mut labels = Labels::default();
    let mut material = Material::new("clay");
    let mut bytes = Vec::new();
    labels.material = Some(0);
    labels.object = Some("lid".into());
    material.diffuse = Some([0.5, 0.25, 1.0]);
    let parts = vec![Part::new(0..2, labels), Part::new(2..6, Labels::default())];
    let cage = seamed_cube().with_normals(Some(normals)).unwrap().with_materials(vec![material]).unwrap();
    let cage = cage.with_parts(parts).unwrap();
    write_glb(&cage.clone().into(), Default::default(), |_| None, &mut bytes).unwrap();

    let file = gltf::Gltf::from_slice(&bytes).unwrap();
    assert_eq!(file.nodes().map(|node| node.name().unwrap()).collect::<Vec<_>>(), ["lid", "mesh"]);
    assert_eq!(
        file.materials().next().unwrap().pbr_metallic_roughness().base_color_factor(),
        [0.5, 0.25, 1.0, 1.0]
    );
    let mut corners = cage.triangles().into_flattened().into_iter().map(|corner| corner as usize);
    for primitive in file.meshes().flat_map(|mesh| mesh.primitives()) {
        let reader = primitive.reader(|_| file.blob.as_deref());
        let positions: Vec<_> = reader.read_positions().unwrap().collect();
        let normals: Vec<_> = reader.read_normals().unwrap().collect();
        let uvs: Vec<_> = reader.read_tex_coords(0).unwrap().into_f32().collect();
        for index in reader.read_indices().unwrap().into_u32().map(|index| index as usize) {
            let corner = corners.next().unwrap();
            let position = cage.positions()[cage.topology().indices()[corner] as usize];
            let [u, v] = cage.uvs().unwrap().at(cage.topology(), corner).unwrap();
            assert_eq!((positions[index], uvs[index]), (position, [u, 1.0 - v]));
            planish_cages::assert_near(normals[index], position.map(|x| x / 3f32.sqrt()), 1e-6);
        }
    }
    assert_eq!(corners.next(), None);
}

#[test]
fn glb_embeds_other_images_as_png_and_keeps_names_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let name = "a \"quoted\"\nname";
    let picture = image::RgbImage::from_fn(3, 2, |x, y| image::Rgb([80 * x as u8, 200 * y as u8, 7]));
    for extension in ["bmp", "tga", "tiff"] {
        let path = folder.path().join("skin").with_extension(extension);
        let mut material = Material::new(name);
        picture.save(&path).unwrap();
        material.textures.insert(TextureSlot::Diffuse, Texture::new(path));
        let mut labels = Labels::default();
        labels.material = Some(0);
        let textured = seamed_cube().with_materials(vec![material]).unwrap();
        let (root, views) = glb(&textured.with_parts(vec![Part::new(0..6, labels)]).unwrap());
        let png = &views[root["images"][0]["bufferView"].as_u64().unwrap() as usize];
        assert_eq!(
            image::load_from_memory_with_format(png, image::ImageFormat::Png).unwrap().into_rgb8(),
            picture
        );
        assert_eq!(root["materials"][0]["name"], name);
    }
}

#[test]
fn nothing_is_written_of_an_empty_or_broken_mesh() {
    let empty = mesh(vec![], [[0; 3]; 0]);
    let mut bytes = Vec::new();
    let broken = mesh(vec![[0.0; 3], [f32::NAN; 3], [1.0; 3]], [[0, 1, 2]]);
    for (mesh, is_empty) in [(empty, true), (broken, false)] {
        for result in [
            write_stl(&mesh, &mut bytes),
            write_ply(&mesh, &mut bytes),
            write_glb(&mesh.clone().into(), Default::default(), |_| None, &mut bytes),
        ] {
            assert!(matches!(
                (result, is_empty),
                (Err(Error::Empty { .. }), true) | (Err(Error::NotFinite { vertex: 1 }), false)
            ));
        }
    }
    assert!(bytes.is_empty());
}

#[test]
fn glb_refuses_a_transform_that_its_readers_would_take_for_infinite() {
    // A stretch along x, and a move along y.
    for (column, row) in [(0, 0), (3, 1)] {
        for (size, fits) in [(1e38, true), (1e39, false), (-1e300, false)] {
            let mut asset = Asset::from(cube());
            let mut bytes = Vec::new();
            let mut matrix = glam::DAffine3::IDENTITY.to_cols_array_2d();
            matrix[column][row] = size;
            asset.prototypes[0].instances[0] =
                planish_mesh::Node::new(None, "", glam::DAffine3::from_cols_array_2d(&matrix));
            let result = write_glb(&asset, Default::default(), |_| None, &mut bytes);
            assert!(matches!((result, fits), (Ok(_), true) | (Err(Error::Transform), false)), "{size}");
            assert_eq!(bytes.is_empty(), !fits);
        }
    }
}

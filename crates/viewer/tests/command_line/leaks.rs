//! An output takes in nothing but what belongs to the model.

use crate::folder::{Folder, expect, square};

/// With `model/a.obj`, whose texture has this name.
fn naming(texture: &str) -> Folder {
    let folder = Folder::new();
    for name in [
        "private/photo.png",
        "textures/wood/oak.png",
        "Chair Textures/oak.png",
        "model/maps/oak.png",
        "photo.png",
    ] {
        folder.write_image(name, [200, 100, 50]);
    }
    folder.write("model/a.obj", square("a.mtl"));
    folder.write("model/a.mtl", format!("newmtl paint\nmap_Kd {texture}\n"));
    folder
}

#[track_caller]
fn assert_refused(folder: &Folder, arguments: &str, file: &str) {
    let output = folder.run(arguments);
    assert!(String::from_utf8_lossy(&output.stderr).contains(file), "{output:?}");
    expect(output, 1, "--allow-path");
}

#[test]
fn an_image_from_elsewhere_is_packed_only_if_its_folder_is_allowed() {
    for texture in
        ["../private/photo.png", "..\\PRIVATE\\photo.png", "../photo.png", "../textures/../private/photo.png"]
    {
        let folder = naming(texture);
        for out in ["out.glb", "out.usdz", "out.3mf"] {
            assert_refused(
                &folder,
                &format!("subdivide model/a.obj -l 1 -o {out} --allow-path textures"),
                "photo.png",
            );
            assert!(!folder.path(out).exists());
        }
        assert!(folder.as_glb("model/a.obj --allow-path textures --allow-path .").json["images"].is_array());
        // These hold no images.
        for out in ["out.stl", "out.obj", "out.ply", "out.usda"] {
            folder.subdivide(&format!("model/a.obj -l 1 -o {out}"));
        }
        expect(folder.run("info model/a.obj --strict"), 0, "");
        expect(folder.run("render model/a.obj --mode wire -o out.svg"), 0, "");
    }
}

#[test]
fn images_under_the_model_and_in_a_neighbouring_folder_of_textures_are_packed() {
    for texture in ["maps/oak.png", "../textures/wood/oak.png", "../Chair Textures/oak.png"] {
        let glb = naming(texture).as_glb("model/a.obj --strict");
        assert_eq!(
            glb.image(&glb.first_material()["pbrMetallicRoughness"]["baseColorTexture"])[(0, 0)].0,
            [200, 100, 50, 255]
        );
    }
}

#[test]
#[cfg(unix)]
fn links_and_tiles_are_followed_and_standard_input_has_no_folder() {
    for (texture, link, target) in [
        ("near.png", "model/near.png", "../private/photo.png"),
        ("../maps/photo.png", "maps", "private"),
        ("tile.<UDIM>.png", "model/tile.1002.png", "../private/photo.png"),
    ] {
        let folder = naming(texture);
        folder.write_image("model/tile.1001.png", [0; 3]);
        std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
        assert_refused(&folder, "subdivide model/a.obj -l 0 -o out.glb", "private/photo.png");
    }
    let folder = naming("maps/oak.png");
    expect(folder.shell("cd model && $0 subdivide - -l 0 -o out.glb < a.obj"), 1, "--allow-path");
    expect(folder.shell("cd model && $0 subdivide - -l 0 -o out.glb --allow-path . < a.obj"), 0, "");
}

#[test]
fn a_buffer_or_a_library_from_elsewhere_goes_into_no_output() {
    let folder = Folder::new();
    for place in ["private", "textures"] {
        folder.write(&format!("{place}/notes.txt"), "Meet me at the old mill at half past nine.");
        folder.write(
            "model/a.gltf",
            format!(
                r#"{{"asset": {{"version": "2.0"}}, "buffers": [{{"uri": "../{place}/notes.txt", "byteLength": 36}}],
                "bufferViews": [{{"buffer": 0, "byteLength": 36}}], "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}}}]}}],
                "accessors": [{{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}}]}}"#
            ),
        );
        for arguments in [
            "subdivide model/a.gltf -l 0 -o out.ply",
            "sample model/a.gltf --count 9 -o out.csv",
            "sample cube.obj --closest-to model/a.gltf -o out.csv",
        ] {
            assert_refused(&folder, arguments, "notes.txt");
            expect(folder.run(&format!("{arguments} --allow-path {place}")), 0, "");
        }
    }
    folder.write("private/paint.mtl", "newmtl paint\nclient Smith\n");
    folder.write("model/b.obj", square("../private/paint.mtl"));
    assert_refused(&folder, "subdivide model/b.obj -l 0 -o out.obj", "paint.mtl");
    folder.subdivide("model/b.obj -l 0 -o out.stl");
}

#[test]
fn a_usd_layer_may_lie_anywhere_but_an_archive_is_not_picked_for_its_images() {
    let folder = naming("maps/oak.png");
    folder.write("library/keep", "");
    folder.subdivide("model/a.obj -l 0 -o library/a.usdz");
    folder.write("shot/a.usda", "#usda 1.0\ndef \"a\" (\nreferences = @../library/a.usdz@\n)\n{\n}\n");
    assert!(folder.as_glb("shot/a.usda --strict").json["images"].is_array());
    folder.subdivide("model/a.obj -l 0 -o shot/b.usda");
    folder.write(
        "shot/b.usda",
        folder.read("shot/b.usda").replace("../model/maps/oak.png", "../library/a.usdz[0/oak.png]"),
    );
    assert_refused(&folder, "subdivide shot/b.usda -l 0 -o out.obj", "a.usdz");
}

#[test]
fn a_missing_file_is_written_by_its_bare_name() {
    for texture in
        ["C:/Users/NAME/Client/wood.png", "C:\\Users\\NAME\\Client\\wood.png", "/home/NAME/Client/wood.png"]
    {
        let folder = naming(texture);
        folder.subdivide("model/a.obj -l 0 -o out.obj");
        folder.subdivide("model/a.obj -l 0 -o out.usda");
        assert!(folder.read("out.mtl").contains("\nmap_Kd wood.png\n"));
        assert!(folder.read("out.usda").contains("@./wood.png@"));
        folder.write("model/b.obj", square(&texture.replace(".png", ".mtl")));
        folder.subdivide("model/b.obj -l 0 -o b.obj");
        assert!(folder.read("b.obj").starts_with("mtllib wood.mtl\n"));
    }
}

//! Only the file that was named is ever replaced.

use crate::folder::{Folder, expect, square};

fn add_model(folder: &Folder, name: &str, color: &str) {
    folder.write(&format!("{name}.obj"), square(&format!("{}-own.mtl", name.rsplit('/').next().unwrap())));
    folder.write(&format!("{name}-own.mtl"), format!("newmtl paint\nKd {color}\n"));
}

#[test]
fn a_library_takes_a_free_name_and_the_same_one_again() {
    let folder = Folder::new();
    add_model(&folder, "red", "1 0 0");
    add_model(&folder, "blue", "0 0 1");
    folder.write("chair.mtl", "newmtl paint\nKd 0 1 0\n");
    folder.subdivide("red.obj -l 1 -o chair.obj --strict");
    let count = folder.file_count();
    folder.subdivide("red.obj -l 2 -o chair.obj --strict");
    assert_eq!(folder.file_count(), count);

    // This shares the library that was written.
    folder.write("copy.obj", folder.read("chair.obj"));
    folder.subdivide("blue.obj -l 1 -o chair.obj --force");
    assert_eq!(folder.read("chair.mtl"), "newmtl paint\nKd 0 1 0\n");
    assert_eq!(folder.info("copy.obj")["materials"][0]["diffuse"][0], 1.0);
    assert_eq!(folder.info("chair.obj")["materials"][0]["diffuse"][2], 1.0);
}

#[test]
fn an_image_never_replaces_another() {
    let folder = Folder::new();
    for (name, color) in [("red", [255, 0, 0]), ("blue", [0, 0, 255])] {
        folder.write_image("paint.png", color);
        folder.write("a.obj", square("a.mtl"));
        folder.write("a.mtl", "newmtl paint\nmap_Kd paint.png\n");
        folder.subdivide(&format!("a.obj -l 0 -o {name}.glb"));
    }
    let mut counts = Vec::new();
    for _ in 0..2 {
        folder.subdivide("red.glb -l 0 -o t.obj");
        folder.subdivide("blue.glb -l 0 -o t.usda");
        counts.push(folder.file_count());
    }
    assert_eq!(counts[0], counts[1]);
    for (name, color) in [("t.obj", [255, 0, 0, 255]), ("t.usda", [0, 0, 255, 255])] {
        let glb = folder.as_glb(name);
        assert_eq!(
            glb.image(&glb.first_material()["pbrMetallicRoughness"]["baseColorTexture"])[(0, 0)].0,
            color
        );
    }
}

#[test]
fn the_outputs_of_a_batch_keep_their_own_materials_and_those_of_the_inputs() {
    let folder = Folder::new();
    add_model(&folder, "in/c@2", "1 0 0");
    add_model(&folder, "in/c_2", "0 0 1");
    add_model(&folder, "in/a", "1 0 0");
    folder.write("out/a.mtl", "newmtl paint\nKd 0 1 0\n");
    folder.write("in/z.obj", square("../out/a.mtl"));
    folder.subdivide("in -l 1 -o out --format obj --allow-path out");
    for (name, channel) in [("c@2", 0), ("c_2", 2), ("a", 0), ("z", 1)] {
        assert_eq!(
            folder.info(&format!("out/{name}.obj"))["materials"][0]["diffuse"][channel],
            1.0,
            "{name}"
        );
    }
}

#[test]
#[cfg(unix)]
fn a_limit_on_the_size_of_files_leaves_none_behind() {
    let folder = Folder::new();
    expect(folder.shell("ulimit -f 8; $0 subdivide jug.obj -l 3 -o out.obj"), 1, "out.obj: cannot write it");
    assert_eq!(folder.file_count(), 2);
}

#[test]
#[cfg(target_os = "linux")]
fn a_small_file_is_read_under_a_limit_on_addresses() {
    let folder = Folder::new();
    for name in ["cube.glb", "cube.usdc"] {
        folder.subdivide(&format!("cube.obj -l 0 -o {name}"));
        expect(
            folder.shell(&format!("ulimit -v 500000; $0 subdivide {name} -l 1 --threads 8 -o out.ply")),
            0,
            "",
        );
    }
}

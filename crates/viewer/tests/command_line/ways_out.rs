//! `planish cage`, and STEP.

use serde_json::{Value, json};

use crate::folder::{Folder, expect};

fn with_jug() -> Folder {
    let folder = Folder::new();
    folder.write("jug.obj", planish_assets::JUG);
    folder
}

fn found(folder: &Folder, arguments: &str) -> Value {
    let output = folder.run(&format!("cage {arguments} --json"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_glb_gives_a_cage_that_needs_no_flags_to_give_it_back() {
    let folder = with_jug();
    folder.subdivide("jug.obj -l 2 -o dense.glb");
    let faces = folder.info("jug.obj")["faces"].clone();
    assert_eq!(folder.info("dense.glb")["subdivision"], json!({ "levels": 2, "faces": faces }));
    assert!(folder.info("jug.obj")["subdivision"].is_null());
    for cage in ["cage.obj", "cage.usda"] {
        let found = found(&folder, &format!("dense.glb -o {cage} --strict"));
        assert_eq!(
            [&found["faces"], &found["levels"], &found["scheme"]],
            [&faces, &json!(2), &json!("catmull-clark")]
        );
        folder.subdivide(&format!("{cage} -l 2 -o again.glb"));
        let [before, after] =
            ["dense.glb", "again.glb"].map(|name| folder.info(name)["volume"].as_f64().unwrap());
        assert!((after / before - 1.0).abs() < 1e-5, "{before}, {after}");
    }
}

#[test]
fn a_cage_of_triangles_is_not_taken_for_a_finished_model() {
    let folder = Folder::new();
    folder.write(
        "four.obj",
        "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nv 2 2 2\nf 1 3 2\nf 1 2 4\nf 3 1 4\nf 2 3 5\nf 3 4 5\nf 4 2 5\n",
    );
    folder.subdivide("four.obj --scheme catmull-clark -l 2 -o dense.obj");
    assert_eq!(found(&folder, "dense.obj -o cage.obj")["faces"], 6);
    assert_eq!(folder.info("cage.obj")["treated_as"], "cage");
}

#[test]
fn what_is_no_subdivision_is_told_how_to_be_fitted() {
    let folder = with_jug();
    folder.subdivide("jug.obj --triangles 3000 -o scan.stl");
    expect(folder.run("cage scan.stl -o cage.obj"), 1, "--faces N or --tolerance T");
    expect(folder.run("cage scan.stl -o cage.glb"), 2, "hold its creases");
    expect(folder.run("cage scan.stl --faces 4 -o cage.obj"), 1, "try --faces");
    let found = found(&folder, "scan.stl --faces 300 -o cage.obj");
    assert_eq!(
        [&found["levels"], &found["scheme"], &found["faces"]],
        [&json!(0), &json!("loop"), &folder.info("cage.obj")["faces"]]
    );
    expect(folder.run("subdivide cage.obj -o solid.step"), 1, "--scheme catmull-clark");
}

#[test]
fn step_takes_no_level_and_keeps_the_unit() {
    let folder = with_jug();
    let text = |name: &str| std::fs::read_to_string(folder.0.path().join(name)).unwrap();
    assert!(folder.subdivide("cube.obj -o cube.STP").contains("1 closed shell, of 6 faces"));
    assert!(
        text("cube.STP").contains("SI_UNIT(.MILLI.,.METRE.)") && text("cube.STP").contains("PRODUCT('cube'")
    );
    folder.write("stage.usda", planish_cages::files::usda());
    folder.subdivide("stage.usda --tolerance 0.1% -o stage.step");
    assert_eq!(text("stage.step").matches("NEXT_ASSEMBLY_USAGE_OCCURRENCE").count(), 2);
    assert!(!text("stage.step").contains(".MILLI."));

    expect(folder.run("subdivide cube.obj -l 2 -o cube.step"), 2, "takes no --level");
    expect(folder.run("subdivide cube.obj -o cube.glb"), 2, "--level");
    folder.subdivide("cube.obj -l 1 -o finished.stl");
    expect(folder.run("subdivide finished.stl -o cube.step"), 1, "planish cage");
}

//! What earlier releases wrote opens whole. Each folder under `stored` is named for the commit that wrote it.

use serde_json::json;

use crate::folder::{Folder, assert_bounds, numbers};

#[test]
fn a_stored_cage_has_its_faces_tags_rules_and_materials() {
    let folder = Folder::with_those_of("stored/56da23b");
    let tags =
        |text: String| Vec::from_iter(text.lines().filter(|line| line.starts_with("t ")).map(str::to_owned));
    for name in ["cage.obj", "cage.usda", "cage.usdc", "cage.usdz"] {
        folder.subdivide(&format!("{name} -l 0 -o again.obj --strict"));
        assert_eq!(folder.obj_vertices("again.obj"), folder.obj_vertices("cage.obj"), "{name}");
        assert_eq!(tags(folder.read("again.obj")), tags(folder.read("cage.obj")), "{name}");

        let glb = folder.as_glb(&format!("{name} -l 1 --strict"));
        let [glaze, clay] = &glb.pieces()[..] else { panic!("{name} has two materials") };
        assert_eq!([glaze.color(), clay.color()], [[0.5, 0.25, 1.0, 0.5], [0.75, 0.5, 0.25, 1.0]], "{name}");
        let pbr = &glaze.material["pbrMetallicRoughness"];
        let normals = &glaze.material["normalTexture"];
        assert_eq!(glb.image(&pbr["baseColorTexture"])[(1, 0)].0, [0, 255, 0, 255]);
        assert_eq!(
            numbers(&pbr["baseColorTexture"]["extensions"]["KHR_texture_transform"]["scale"]),
            [2.0, 3.0]
        );
        // The roughness is the blue of that image.
        assert_eq!(
            [(0, 0), (0, 1)].map(|place| glb.image(&pbr["metallicRoughnessTexture"])[place][1]),
            [0, 255]
        );
        assert_eq!((glb.image(normals)[(0, 0)].0, &normals["scale"]), ([128, 160, 240, 255], &json!(0.5)));
        assert_eq!(glb.triangle_count(), 5 * 8);
    }
    folder.subdivide("loop.obj -l 0 -o again.obj");
    assert_eq!(folder.read("again.obj"), folder.read("loop.obj"));
}

#[test]
fn a_stored_stage_has_its_instances_and_its_unit() {
    let glb = Folder::with_those_of("stored/56da23b").as_glb("instances.usdz --strict");
    assert_eq!(glb.json["meshes"].as_array().unwrap().len(), 1);
    assert_bounds(&glb.points(), [[-0.01; 3], [0.06, 0.01, 0.01]], 1e-7);
}

//! Pixels of `planish render` whose values follow from the scene.

use std::path::Path;
use std::process::Command;

use image::RgbaImage;

const FRONT: &str = "--view front --ortho --resolution 128,128 --no-background";
const CARD: &str = "mtllib a.mtl\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3 4/4\n";

fn render(file: &Path, flags: &str) -> RgbaImage {
    let output = Command::new(env!("CARGO_BIN_EXE_planish"))
        .args(["render", "-o", "-"])
        .arg(file)
        .args(flags.split_whitespace())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    image::load_from_memory(&output.stdout).unwrap().into_rgba8()
}

fn case(name: &str, flags: &str) -> RgbaImage {
    render(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../planish/tests/cases").join(name), flags)
}

/// The picture of some files, of which the first is the model. `a.png` is the image.
fn scene(files: &[(&str, &str)], image: Option<RgbaImage>, flags: &str) -> RgbaImage {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    image.iter().for_each(|image| image.save(folder.path().join("a.png")).unwrap());
    render(&folder.path().join(files[0].0), flags)
}

fn card(material: &str, image: RgbaImage) -> RgbaImage {
    scene(&[("a.obj", CARD), ("a.mtl", &format!("newmtl m\n{material}\n"))], Some(image), FRONT)
}

fn is_red(pixel: image::Rgba<u8>) -> bool {
    assert!(pixel[0].abs_diff(pixel[2]) > 30, "{pixel:?}");
    pixel[0] > pixel[2]
}

#[test]
#[ignore = "needs an adapter"]
fn opacity_is_what_the_file_means() {
    let solid = case("27-tr-one.obj", FRONT);
    assert_eq!([solid[(64, 64)][3], solid[(64, 90)][3]], [255; 2]);
    let soft = case("28-soft-alpha.obj", FRONT);
    assert!(
        soft[(40, 64)][3].abs_diff(77) < 4 && soft[(88, 64)][3].abs_diff(179) < 4,
        "{:?}",
        soft[(40, 64)]
    );
}

#[test]
#[ignore = "needs an adapter"]
fn see_through_faces_blend_alike_in_any_order() {
    let [front, back] =
        [FRONT, &FRONT.replace("front", "back")].map(|flags| case("29-glass-order.obj", flags)[(64, 64)]);
    assert!(is_red(front) && !is_red(back) && front[3].abs_diff((255.0 * (1.0 - 0.4 * 0.4)) as u8) < 2);

    // Seven panes that cross one another, so that no order of drawing is right everywhere.
    let materials = String::from_iter(
        (0..7).map(|k| format!("newmtl m{k}\nKd {} {} {}\nd 0.4\n", k & 1, k >> 1 & 1, k >> 2)),
    );
    let pane = |k: i32| {
        format!(
            "v -1 -1 {0}\nv 1 -1 {1}\nv 1 1 {1}\nv -1 1 {0}\nusemtl m{k}\nf -4 -3 -2 -1\n",
            0.1 * k as f32,
            0.13 * (k * 3 % 7) as f32
        )
    };
    let [one, other] = [[0, 1, 2, 3, 4, 5, 6], [4, 6, 1, 5, 0, 3, 2]].map(|order| {
        scene(
            &[("a.obj", &format!("mtllib a.mtl\n{}", order.map(pane).concat())), ("a.mtl", &materials)],
            None,
            FRONT,
        )
    });
    assert!(one.iter().zip(&*other).filter(|(a, b)| a.abs_diff(**b) > 2).count() < 40);
    assert!(one[(70, 60)][3].abs_diff((255.0 * (1.0 - 0.6f32.powi(7))) as u8) < 2);
}

#[test]
#[ignore = "needs an adapter"]
fn a_fine_cut_out_keeps_its_coverage_and_its_colour() {
    let fence = |period: u32| {
        RgbaImage::from_fn(2048, 4, move |x, _| {
            if x % period < period / 8 { [255; 4] } else { [0; 4] }.into()
        })
    };
    let far = card("map_Kd a.png", fence(8))[(64, 64)];
    let solid = card("map_Kd a.png", RgbaImage::from_pixel(1, 1, [255; 4].into()))[(64, 64)];
    assert!(far[3].abs_diff(32) < 3 && far[0].abs_diff(solid[0]) < 12, "{far:?}, {solid:?}");
    assert!(
        card("map_Kd a.png", fence(512))
            .pixels()
            .filter(|pixel| pixel[3] > 40)
            .all(|pixel| pixel[0].abs_diff(solid[0]) < 12)
    );
}

#[test]
#[ignore = "needs an adapter"]
fn each_map_does_what_it_says() {
    let glow = case("31-emissive-map.obj", FRONT);
    assert!(glow[(40, 64)][0] < 100 && glow[(88, 64)][0] > 170);
    for name in ["37-gbk-names.obj", "67-udim.obj"] {
        let picture = case(name, FRONT);
        assert!(is_red(picture[(40, 64)]) && !is_red(picture[(88, 64)]), "{name}");
    }
    // A map that tilts the normal lights the card as that very normal does.
    let tilted = |normal: &str| {
        scene(
            &[
                (
                    "a.obj",
                    &CARD.replace("f 1/1 2/2 3/3 4/4", &format!("vn {normal}\nf 1/1/1 2/2/1 3/3/1 4/4/1")),
                ),
                ("a.mtl", "newmtl m\n"),
            ],
            None,
            FRONT,
        )[(64, 64)]
    };
    for (material, pixel, normal) in [
        ("norm a.png", [204, 128, 230], "0.6 0 0.8"),
        ("norm a.png", [128, 51, 230], "0 -0.6 0.8"),
        ("norm -bm 0.5 a.png", [204, 128, 230], "0.3 0 0.8"),
    ] {
        let [red, green, blue] = pixel;
        let found = card(material, RgbaImage::from_pixel(2, 2, [red, green, blue, 255].into()))[(64, 64)];
        let expected = tilted(normal);
        assert!(
            found[0].abs_diff(expected[0]) < 3 && found[0].abs_diff(tilted("0 0 1")[0]) > 10,
            "{found:?}, {expected:?}"
        );
    }
    let grey = || RgbaImage::from_pixel(2, 2, [204, 204, 204, 255].into());
    for (mapped, plain) in [("map_Pm a.png", "Pm 0.8"), ("Pm 1\nPr 0.5\nmap_Pr a.png", "Pm 1\nPr 0.4")] {
        let [found, expected, other] =
            [mapped, plain, "Pm 1\nPr 1"].map(|material| card(material, grey())[(64, 64)][0]);
        assert!(
            found.abs_diff(expected) < 2 && found.abs_diff(other) > 3,
            "{mapped}: {found}, {expected}, {other}"
        );
    }
}

#[test]
#[ignore = "needs an adapter"]
fn each_side_of_a_doubled_sheet_has_its_own_material() {
    let sheet = "mtllib a.mtl\nv -1 -1 0.1\nv 1 -1 0\nv 1 1 0.1\nv -1 1 0\nusemtl red\nf 1 2 3 4\nusemtl blue\nf 4 3 2 1\n";
    for (view, is_front) in [("front", true), ("back", false)] {
        let picture = scene(
            &[("a.obj", sheet), ("a.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n")],
            None,
            &FRONT.replace("front", view),
        );
        let solid = Vec::from_iter(picture.pixels().filter(|pixel| pixel[3] == 255));
        assert!(solid.len() > 4000 && solid.into_iter().all(|&pixel| is_red(pixel) == is_front));
    }
}

#[test]
#[ignore = "needs an adapter"]
fn instances_look_as_their_merged_mesh_does() {
    let folder = tempfile::tempdir().unwrap();
    let stage = folder.path().join("a.usda");
    let merged = folder.path().join("a.obj");
    // The tip of a cone has no normal, only a mean that depends on the stretch, so the sharp corner is taken out.
    let text = planish_cages::files::usda().replace("-2, 2, 2", "-2, 0.5, 1.5").replace("[25]", "[0]");
    std::fs::write(&stage, text).unwrap();
    let converted = Command::new(env!("CARGO_BIN_EXE_planish"))
        .arg("subdivide")
        .arg(&stage)
        .args(["-l", "0", "-o"])
        .arg(&merged)
        .output();
    assert!(converted.unwrap().status.success());
    // The stage has its own up axis and level.
    for [made_with, flags] in
        [["--limit -l 2", "--limit -l 2"], ["-l 9", "-l 9"], ["--normals none", "--normals none -l 2"]]
    {
        let found = render(&stage, &format!("--resolution 320,200 {made_with}"));
        let expected = render(&merged, &format!("--resolution 320,200 --up Z {flags}"));
        let error = found.iter().zip(&*expected).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>()
            / found.len() as f64;
        assert!(error < 0.1, "{made_with}: {error}");
    }
}

#[test]
#[ignore = "needs an adapter"]
fn a_wall_darkens_the_floor_beside_it_and_a_roof_the_ground_under_it() {
    let floor = "v -1 0 -1\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nf 1 2 3 4\n";
    let from_above = |text: &str, flags: &str| {
        scene(&[("a.obj", text)], None, &format!("{} {flags}", FRONT.replace("front", "top")))
    };
    assert_eq!(from_above(floor, "")[(64, 64)], from_above(floor, "--ambient-occlusion")[(64, 64)]);
    let walled = format!("{floor}v -1 1 -1\nv -1 1 1\nf 2 1 5 6\n");
    let [plain, shaded] = ["", "--ambient-occlusion"].map(|flags| from_above(&walled, flags));
    let [near, far] =
        [10, 115].map(|x| (f32::from(shaded[(x, 64)][1]) / f32::from(plain[(x, 64)][1])).powf(2.2));
    // Right beside the wall, half the sky is hidden.
    assert!((0.35..0.65).contains(&near) && far > 0.9, "{near} {far}");

    let roof = "v -1 0.2 -1\nv -1 0.2 1\nv 1 0.2 1\nv 1 0.2 -1\nv 1 0 -1\nf 1 2 3 4\nf 1 4 5\n";
    let picture = scene(
        &[("a.obj", roof)],
        None,
        "--no-background --resolution 128,128 --ortho --camera 0,10,4,0,0,0.7 --shadow",
    );
    assert!(
        picture[(64, 64)][3] > 150 && picture[(64, 64)][0] == 0 && picture[(64, 5)][3] == 0,
        "{:?}",
        picture[(64, 64)]
    );
}

#[test]
#[ignore = "needs an adapter"]
fn textures_that_do_not_fit_are_drawn_smaller_and_none_is_dropped() {
    let folder = tempfile::tempdir().unwrap();
    let mut model = "mtllib a.mtl\nvt 0.5 0.5\n".to_owned();
    let mut library = String::new();
    for strip in 0..16 {
        let color = image::Rgba(if strip % 2 == 0 { [255, 0, 0, 255] } else { [0, 0, 255, 255] });
        RgbaImage::from_pixel(512, 512, color).save(folder.path().join(format!("{strip}.png"))).unwrap();
        library += &format!("newmtl m{strip}\nmap_Kd {strip}.png\n");
        model += &format!(
            "usemtl m{strip}\nv {strip} 0 0\nv {0} 0 0\nv {0} 16 0\nv {strip} 16 0\nf -4/1 -3/1 -2/1 -1/1\n",
            strip + 1
        );
    }
    [("a.obj", model), ("a.mtl", library)]
        .iter()
        .for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let file = folder.path().join("a.obj");
    let tight = format!("{FRONT} --max-memory 34MB");
    assert!(render(&file, &tight) == render(&file, FRONT));
    let strict = Command::new(env!("CARGO_BIN_EXE_planish"))
        .args(["render", "--strict", "-o", "-"])
        .arg(&file)
        .args(tight.split(' '))
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&strict.stderr).contains("16 of its textures are drawn smaller"));
}

#[test]
#[ignore = "needs an adapter"]
fn a_mesh_of_more_faces_than_pixels_looks_the_same_without_those_between_them() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("dense.obj");
    let dense = planish_subdiv::subdivide(&planish_cages::cube(), 8).unwrap();
    planish_obj::write(&dense, std::fs::File::create(&file).unwrap()).unwrap();
    for view in ["--resolution 161,120", "--resolution 128,97 --ortho"] {
        let full = render(&file, &format!("-l 0 --no-background --detail full {view}"));
        assert!(full.pixels().filter(|pixel| pixel[3] == 255).count() > 3000);
        assert!(render(&file, &format!("-l 0 --no-background {view}")) == full, "{view}");
    }
}

//! Models keep their places, their detail and their size.

use glam::DVec3;

use crate::folder::{Folder, assert_bounds, expect};

const FAR: DVec3 = DVec3::new(500_000.1, 5_400_000.1, 0.0);

fn corners(at: DVec3, side: f64) -> impl Iterator<Item = DVec3> {
    (0..8).map(move |bits| at + side * DVec3::from([0, 1, 2].map(|bit| f64::from(bits >> bit & 1))))
}

/// A cube as OBJ, whose indices count back.
fn cube(at: DVec3, side: f64) -> String {
    let vertices: String =
        corners(at, side).map(|DVec3 { x, y, z }| format!("v {x:.4} {y:.4} {z:.4}\n")).collect();
    vertices + "f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n"
}

#[track_caller]
fn assert_has(points: &[DVec3], wanted: impl Iterator<Item = DVec3>) {
    for point in wanted {
        assert!(points.iter().any(|own| own.distance(point) < 1e-5), "{point} is not among {points:?}");
    }
}

#[test]
fn a_far_object_keeps_its_detail_whatever_lies_near_zero() {
    let folder = Folder::new();
    let near = cube(DVec3::splat(0.1), 1.0);
    for (text, has_near) in [
        (format!("v 0 0 0\n{}", cube(FAR, 1.0)), false),
        (format!("o marker\n{near}o house\n{}", cube(FAR, 1.0)), true),
        (format!("{}{near}", cube(FAR, 1.0)), true),
    ] {
        folder.write("in.obj", text);
        let wanted = || corners(FAR, 1.0).chain(corners(DVec3::splat(0.1), 1.0).filter(|_| has_near));
        assert_has(&folder.as_glb("in.obj").points(), wanted());
        for name in ["out.obj", "out.ply", "out.usda", "out.glb"] {
            folder.subdivide(&format!("in.obj -l 0 -o {name}"));
            folder.subdivide(&format!("{name} -l 0 -o back.obj"));
            assert_has(&folder.obj_vertices("back.obj"), wanted());
        }
        let kept = folder.obj_vertices("out.obj").into_iter().zip(folder.obj_vertices("in.obj"));
        assert!(kept.into_iter().all(|(new, old)| new.distance(old) < 1e-6), "the vertices keep their order");
        // A cube's corners move to five ninths of the way from its middle.
        folder.subdivide("in.obj -l 1 -o fine.obj");
        assert_has(&folder.obj_vertices("fine.obj"), corners(FAR + 2.0 / 9.0, 5.0 / 9.0));
    }
}

#[test]
fn a_scan_keeps_its_detail_beside_a_point_that_was_missed() {
    let folder = Folder::new();
    let rows: String = corners(FAR, 1.0).map(|DVec3 { x, y, z }| format!("{x:.4} {y:.4} {z:.4}\n")).collect();
    let header = "ply\nformat ascii 1.0\nelement vertex 9\nproperty double x\nproperty double y\nproperty double z\nend_header";
    folder.write("scan.ply", format!("{header}\n0 0 0\n{rows}"));
    folder.subdivide("scan.ply -l 0 -o out.obj");
    assert_has(&folder.obj_vertices("out.obj"), corners(FAR, 1.0).chain([DVec3::ZERO]));
}

#[test]
fn one_object_that_cannot_be_held_is_refused() {
    let folder = Folder::new();
    folder.write("in.obj", format!("v 0 0 0\n{}f 1 2 3\n", cube(FAR, 1.0)));
    expect(folder.run("subdivide in.obj -l 0 -o out.glb"), 1, "spreads too far");
    folder.write("two.obj", format!("o near\n{}o far\n{}", cube(DVec3::ZERO, 1.0), cube(FAR, 1.0)));
    expect(folder.run("sample two.obj --count 5 -o -"), 1, "--object");
    let point = &folder.table("sample two.obj --object far --count 1 -o -")[0][4..7];
    assert!((DVec3::from_slice(point).distance(FAR + 0.5) - 0.425).abs() < 0.01);
}

#[test]
fn stl_keeps_a_part_where_it_stands_or_says_how_to_move_it() {
    let folder = Folder::new();
    folder.write("part.obj", cube(DVec3::new(12_000.3, 0.0, 0.0), 20.0));
    folder.subdivide("part.obj -l 0 -o part.stl --strict");
    assert_bounds(&folder.stl_corners("part.stl"), [[12_000.3, 0.0, 0.0], [12_020.3, 20.0, 20.0]], 2e-3);
    folder.write("far.obj", cube(FAR, 1.0));
    expect(folder.run("subdivide far.obj -l 0 -o far.stl"), 1, "--center");
    assert!(!folder.path("far.stl").exists());
    folder.subdivide("far.obj -l 0 --center --scale 4 -o far.stl");
    assert_bounds(&folder.stl_corners("far.stl"), [[-2.0; 3], [2.0; 3]], 1e-5);
    folder.subdivide("far.obj -l 0 -o far.glb");
    assert_bounds(&folder.as_glb("far.glb --center").points(), [[-0.5; 3], [0.5; 3]], 1e-5);
}

/// With an 80 mm part as `part.usda`, in centimetres with Z up, and as `part.glb`.
fn with_part() -> Folder {
    let folder = Folder::new();
    let place =
        "double3 xformOp:translate = (0, 0, 10)\nuniform token[] xformOpOrder = [\"xformOp:translate\"]";
    let stage = "#usda 1.0\n(\nmetersPerUnit = 0.01\nupAxis = \"Z\"\n)";
    folder.write("part.usda", format!("{stage}\ndef Cube \"part\" {{\ndouble size = 8\n{place}\n}}\n"));
    folder.subdivide("part.usda -l 0 -o part.glb");
    folder
}

#[test]
fn stl_is_in_millimetres() {
    let folder = with_part();
    for name in ["part.usda", "part.glb"] {
        folder.subdivide(&format!("{name} -l 0 --output-up Z -o part.stl"));
        assert_bounds(&folder.stl_corners("part.stl"), [[-40.0, -40.0, 60.0], [40.0, 40.0, 140.0]], 1e-3);
    }
}

#[test]
fn files_in_different_units_are_brought_together() {
    let folder = with_part();
    assert!(folder.table("sample part.usda --closest-to part.glb -o -").iter().all(|row| row[10] < 1e-4));
    // The two lie on each other, so the second adds nothing to the outline's extent.
    let extent = |files: &str| {
        expect(folder.run(&format!("render {files} --mode wire --view front --ortho -o out.svg")), 0, "");
        let text = folder.read("out.svg");
        let paths = text.split(" d=\"").skip(1).map(|rest| rest.split('"').next().unwrap());
        let numbers = paths.flat_map(|path| path.split(|c: char| !c.is_ascii_digit() && c != '.'));
        std::collections::BTreeSet::from_iter(
            numbers.filter_map(|word| Some(word.parse::<f64>().ok()?.round() as i32)),
        )
    };
    assert_eq!(extent("part.usda part.glb"), extent("part.usda"));
}

#[test]
fn a_binary_stl_is_read_past_a_count_that_is_too_low() {
    let folder = Folder::new();
    let complete = planish_cages::files::stl_binary();
    for (count, tail) in [(5u32, &[][..]), (0, &[]), (5, &[10]), (12, &[0; 100]), (12, &[b'x'; 50])] {
        folder.write("in.stl", [&complete[..80], &count.to_le_bytes(), &complete[84..], tail].concat());
        assert_eq!(folder.info("in.stl")["faces"], 12, "{count} and {} more bytes", tail.len());
    }
}

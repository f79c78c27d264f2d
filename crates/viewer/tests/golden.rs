//! Pictures from `planish render`, against ones that have been looked at. `cargo xtask golden --bless` replaces them.

use std::path::Path;
use std::process::Command;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{GrayImage, RgbaImage, imageops};

const TILE: [u32; 2] = [240, 200];
/// How many stray pixels a picture may have against a golden one. Flat shading has over 130 against smooth.
const MOST_STRAYS: usize = 40;

const JUG: &str = "../../assets/cages/jug.obj --view front";
const MODES: [&str; 3] = ["--mode solid", "--mode wire", "--mode line"];

fn render(arguments: &str) -> RgbaImage {
    let mut command = Command::new(env!("CARGO_BIN_EXE_planish"));
    let size = format!("{},{}", TILE[0], TILE[1]);
    command.current_dir(env!("CARGO_MANIFEST_DIR")).args(["render", "-o", "-", "--resolution", &size]);
    let output = command.args(arguments.split_whitespace()).output().unwrap();
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    image::load_from_memory(&output.stdout).unwrap().into_rgba8()
}

/// Whether a pixel of one picture has a value that the other has nowhere within a pixel of it. Drivers place edges and
/// round a little differently, which this forgives. It does not forgive other shading.
fn is_stray(one: &RgbaImage, other: &RgbaImage, x: u32, y: u32) -> bool {
    const ROUNDING: u8 = 2;
    let [columns, rows] =
        [(x, TILE[0]), (y, TILE[1])].map(|(at, side)| at.saturating_sub(1)..side.min(at + 2));
    (0..4).any(|channel| {
        let value = one[(x, y)][channel];
        let mut near = rows.clone().flat_map(|y| columns.clone().map(move |x| other[(x, y)][channel]));
        value.abs_diff(other[(x, y)][channel]) > ROUNDING
            && (near.clone().all(|near| near.saturating_add(ROUNDING) < value)
                || near.all(|near| near > value.saturating_add(ROUNDING)))
    })
}

fn pixels() -> impl Iterator<Item = (u32, u32)> {
    (0..TILE[1]).flat_map(|y| (0..TILE[0]).map(move |x| (x, y)))
}

fn error(found: &RgbaImage, expected: &RgbaImage, x: u32, y: u32) -> u8 {
    (0..4).map(|channel| found[(x, y)][channel].abs_diff(expected[(x, y)][channel])).max().unwrap()
}

/// How two pictures differ, if they do.
fn difference(found: &RgbaImage, expected: &RgbaImage, allowed_strays: usize) -> Option<String> {
    let count = f64::from(TILE[0] * TILE[1]);
    let errors: Vec<u8> = pixels().map(|(x, y)| error(found, expected, x, y)).collect();
    let mean = errors.iter().copied().map(f64::from).sum::<f64>() / count;
    let bad = errors.iter().filter(|&&error| error > 40).count() as f64 / count;
    if mean >= 0.4 || bad >= 0.002 {
        return Some(format!("the mean error is {mean:.2} and {:.2}% of pixels are bad", 100.0 * bad));
    }
    let strays =
        pixels().filter(|&(x, y)| is_stray(found, expected, x, y) || is_stray(expected, found, x, y)).count();
    (strays > allowed_strays).then(|| format!("{strays} pixels are shaded differently"))
}

fn compare(name: &str, found: &RgbaImage, expected: &RgbaImage, allowed_strays: usize) -> Result<(), String> {
    let Some(difference) = difference(found, expected, allowed_strays) else { return Ok(()) };
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-difference.png"));
    GrayImage::from_fn(TILE[0], TILE[1], |x, y| [error(found, expected, x, y)].into()).save(&path).unwrap();
    Err(format!("{difference}; see {}", path.display()))
}

#[test]
fn the_nearest_wrong_picture_does_not_pass() {
    let tile = |name: &str, column: u32, row: u32| {
        let sheet =
            image::open(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/golden/{name}.png")));
        sheet.unwrap().crop_imm(column * TILE[0], row * TILE[1], TILE[0], TILE[1]).into_rgba8()
    };
    for (column, row) in [0, 2, 4].into_iter().flat_map(|column| [0, 1, 2].map(|row| (column, row))) {
        let [smooth, flat] = [column, column + 1].map(|column| tile("modes", column, row));
        assert!(
            difference(&flat, &smooth, MOST_STRAYS).is_some(),
            "flat passes for smooth at {column}, {row}"
        );
    }
    assert!(difference(&tile("splitting", 2, 0), &tile("splitting", 3, 0), MOST_STRAYS).is_some());
    assert_eq!(difference(&tile("sources", 0, 0), &tile("sources", 0, 1), MOST_STRAYS), None);
}

/// A golden picture has a tile for each pair of a row's arguments and a column's.
fn check(name: &str, rows: &[&str], columns: &[&str]) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/golden/{name}.png"));
    let mut sheet = RgbaImage::new(TILE[0] * columns.len() as u32, TILE[1] * rows.len() as u32);
    let golden =
        std::env::var_os("PLANISH_BLESS").is_none().then(|| image::open(&path).unwrap().into_rgba8());
    let mut failures = Vec::new();
    for (row, y) in rows.iter().zip((0u32..).step_by(TILE[1] as usize)) {
        for (column, x) in columns.iter().zip((0u32..).step_by(TILE[0] as usize)) {
            let tile = render(&format!("{row} {column}"));
            imageops::replace(&mut sheet, &tile, x.into(), y.into());
            let expected =
                golden.as_ref().map(|golden| imageops::crop_imm(golden, x, y, TILE[0], TILE[1]).to_image());
            let failure = expected.and_then(|expected| {
                compare(&format!("{name}-{x}-{y}"), &tile, &expected, MOST_STRAYS).err()
            });
            failures.extend(failure.map(|failure| format!("{row} {column}: {failure}")));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
    if golden.is_none() {
        let file = std::fs::File::create(path).unwrap();
        sheet
            .write_with_encoder(PngEncoder::new_with_quality(
                file,
                CompressionType::Best,
                FilterType::Adaptive,
            ))
            .unwrap();
    }
}

#[test]
#[ignore = "needs an adapter"]
fn modes() {
    let shadings = MODES.map(|mode| [mode.to_owned(), format!("{mode} --shading flat")]).concat();
    check("modes", &["-l 0", "-l 2", "-l 4"], &Vec::from_iter(shadings.iter().map(String::as_str)));
}

#[test]
#[ignore = "needs an adapter"]
fn dense_meshes() {
    check(
        "dense",
        &["-l 5 --detail full", "-l 12"],
        &["", "--edges", "--isolines --no-background", "--mode wire", "--mode line"],
    );
}

#[test]
#[ignore = "needs an adapter"]
fn sources_and_lightings() {
    let sources = ["--normals 0", "--normals 1", "--normals 2", "--normals 3", "--normals 4"];
    check("sources", &["tests/scenes/crate.obj", "tests/scenes/crate.obj --lighting vertex"], &sources);
}

#[test]
#[ignore = "needs an adapter"]
fn splitting() {
    let ways = [
        "--normals generate",
        "--normals generate --lighting vertex",
        "--split-deviation 0.35",
        "--smooth-angle 40",
    ];
    check("splitting", &[&format!("{JUG} -l 1")], &ways);
}

#[test]
#[ignore = "needs an adapter"]
fn styles() {
    let styles =
        ["--style matcap", "--style zebra", "--style curvature", "--style normals", "--style uv-checker"];
    check("styles", &[&format!("{JUG} -l 3")], &styles);
}

#[test]
#[ignore = "needs an adapter"]
fn overlays() {
    let overlays = ["--edges", "--isolines", "--cage", "--features", "--show-normals", "--grid"];
    check("overlays", &["../../assets/cages/jug.obj -l 1", "-l 2 --mode line --background white"], &overlays);
}

#[test]
#[ignore = "needs an adapter"]
fn measures() {
    let styles = [
        "--style gaussian",
        "--style curvature --range 3 --background white",
        "--style distance --reference ../../assets/cages/cube.obj",
        "--style zebra --stripes 5 --stripe-angle 90",
    ];
    check("measures", &[&format!("{JUG} -l 3")], &styles);
}

#[test]
#[ignore = "needs an adapter"]
fn figures() {
    let lines = [
        "--mode outline",
        "--mode outline --hidden dashed --line-color black --background white",
        "--mode line --isolines --hidden dashed",
        "--edges --line-color red",
    ];
    check("figures", &["-l 0", &format!("{JUG} -l 3")], &lines);
}

#[test]
#[ignore = "needs an adapter"]
fn shading() {
    let ways = [
        "--ambient-occlusion",
        "--shadow",
        "--ambient-occlusion --shadow --ortho --camera -40,35",
        "../../assets/cages/jug.obj --color teal --shadow",
    ];
    check("shading", &["-l 2 --background white"], &ways);
}

#[test]
#[ignore = "needs an adapter"]
fn materials() {
    let views = ["--view front --ortho", "", "--view back --no-background", "-l 2 --up +Z --view top"];
    check("materials", &["tests/scenes/materials.obj"], &views);
}

#[test]
#[ignore = "needs an adapter"]
fn both_backends_draw_the_same_picture() {
    let cases = ["-l 1", "-l 3 --limit", "-l 2 --shading flat --isolines", "tests/scenes/materials.obj -l 2"];
    for (mode, case) in MODES.iter().flat_map(|mode| cases.map(|case| (mode, case))) {
        let [cpu, gpu] = ["cpu", "gpu"].map(|backend| render(&format!("{mode} {case} --backend {backend}")));
        // The two draw their lines in different orders, which shows where those cross.
        let allowed_strays = if mode.ends_with("solid") { MOST_STRAYS } else { usize::MAX };
        compare("backends", &gpu, &cpu, allowed_strays)
            .unwrap_or_else(|failure| panic!("{mode} {case}: {failure}"));
    }
}

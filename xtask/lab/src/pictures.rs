//! Draws the pictures of the docs, with the `planish` command.

use std::path::{Path, PathBuf};

use anyhow::Result;
use image::RgbImage;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};

use crate::programs::{in_repository, output, planish};

const JUG: &str = "assets/cages/jug.obj";

/// One picture of `columns` tiles in each row. Each tile has the `shared` arguments and its own.
fn sheet(path: &Path, [width, height]: [u32; 2], columns: u32, shared: &str, tiles: &[&str]) -> Result<()> {
    let mut sheet = RgbImage::new(columns * width, (tiles.len() as u32).div_ceil(columns) * height);
    for (tile, slot) in tiles.iter().zip(0..) {
        let arguments = format!("render -o - --resolution {width},{height} {shared} {tile}");
        let png =
            output(planish()?.current_dir(in_repository("")).args(arguments.split_whitespace()))?.stdout;
        let x = slot % columns * width;
        let y = slot / columns * height;
        image::imageops::replace(&mut sheet, &image::load_from_memory(&png)?.into_rgb8(), x.into(), y.into());
    }
    let file = std::io::BufWriter::new(std::fs::File::create(path)?);
    sheet.write_with_encoder(PngEncoder::new_with_quality(
        file,
        CompressionType::Best,
        FilterType::Adaptive,
    ))?;
    println!("{}", path.display());
    Ok(())
}

/// The files of the README, the tutorial and the page on cages, made as those make them.
fn jobs(picture: &dyn Fn(&str) -> PathBuf) -> Result<()> {
    const MUG: &str = "assets/cages/mug.obj";
    let folder = tempfile::tempdir()?;
    let made = |name: &str, arguments: &str| -> Result<String> {
        let path = folder.path().join(name);
        output(planish()?.current_dir(in_repository("")).args(arguments.split(' ')).arg("-o").arg(&path))?;
        Ok(path.display().to_string())
    };
    let paper = "--background white --line-color black --line-width 1 --color #c4c4c4";
    let lit = "--ambient-occlusion --shadow";

    let jug = made("jug.glb", &format!("subdivide {JUG} --triangles 20000"))?;
    let shared = format!("{paper} {lit} --camera 10,15,6.4,0.32,1.3,0");
    sheet(&picture("opening"), [620, 560], 2, &shared, &[&format!("{JUG} --shading flat --edges"), &jug])?;

    let creased = made("creased.obj", &format!("subdivide {MUG} -l 0 --sharpen-angle 60 --sharpness 1.5"))?;
    let steps = [
        format!("{MUG} --shading flat --edges"),
        format!("{MUG} -l 4"),
        format!("{MUG} -l 4 --sharpen-angle 60"),
        format!("{creased} -l 4"),
    ];
    let shared = format!("{paper} --camera 15,25,0.31,0.016,0.046,0");
    sheet(
        &picture("tutorial"),
        [360, 340],
        4,
        &format!("{shared} {lit}"),
        &steps.each_ref().map(String::as_str),
    )?;
    let mug = made("mug.glb", &format!("subdivide {creased} --triangles 8000"))?;
    sheet(&picture("tutorial-result"), [520, 480], 2, &format!("{mug} {shared}"), &["--mode line", lit])?;

    let dense = made("dense.glb", &format!("subdivide {JUG} -l 2"))?;
    let found = made("cage.usda", &format!("cage {dense}"))?;
    let fitted = made("fitted.obj", &format!("cage {dense} --faces 500"))?;
    let shared = format!("{paper} -l 0 --mode line --camera 10,15,6.4,0.32,1.3,0");
    sheet(&picture("cage"), [440, 440], 3, &shared, &[&dense, &found, &fitted])
}

pub fn all() -> Result<()> {
    let picture = |name: &str| in_repository(&format!("docs/images/{name}.png"));
    std::fs::create_dir_all(in_repository("docs/images"))?;
    let paper = "--background white --camera 24,18";
    let ink = "--line-color black";
    jobs(&picture)?;
    let ways = [
        "--mode outline",
        "--mode outline --hidden dashed",
        "--mode line --isolines",
        "--mode outline --cage",
    ];
    sheet(&picture("lines"), [400, 440], 4, &format!("{JUG} -l 5 {paper} {ink}"), &ways)?;
    let styles =
        ["--style matcap", "--style zebra", "--style curvature", "--style normals", "--style uv-checker"];
    let overlays = ["--isolines", "--cage --grid", "--features --mode line --isolines"];
    sheet(
        &picture("inspection"),
        [380, 380],
        4,
        &format!("{JUG} -l 4 --view front"),
        &[&styles[..], &overlays].concat(),
    )?;
    let sources = ["none", "original", "reversed", "generate", "generate-flipped"]
        .map(|source| format!("--normals {source}"));
    let cage = in_repository(JUG);
    let folder = tempfile::tempdir()?;
    // A file with normals of its own, which are split where generated ones are not.
    let with_normals = folder.path().join("jug.obj");
    output(
        planish()?
            .arg("subdivide")
            .arg(cage)
            .args(["-l", "1", "--smooth-angle", "20", "-o"])
            .arg(&with_normals),
    )?;
    let shared = format!("{} --view front", with_normals.display());
    sheet(&picture("sources"), [300, 300], 5, &shared, &sources.each_ref().map(String::as_str))?;
    // Level 3 is this far from the surface at its worst.
    let within = folder.path().join("within.obj");
    output(
        planish()?.arg("subdivide").arg(in_repository(JUG)).args(["--tolerance", "0.008", "-o"]).arg(&within),
    )?;
    let both = [format!("{JUG} -l 3"), within.display().to_string()];
    let shared = "--mode line --background white --line-width 1 --camera 0,10,6.2,0.32,1.4,0";
    sheet(&picture("tolerance"), [620, 620], 2, shared, &both.each_ref().map(String::as_str))?;
    let closer =
        ["6.2,0.32,1.4,0", "1.5,0.2,1.9,0.3", "0.3,0.2,1.9,0.45"].map(|rest| format!("--camera 0,10,{rest}"));
    sheet(
        &picture("detail"),
        [420, 420],
        3,
        &format!("{JUG} -l 9 --mode line"),
        &closer.each_ref().map(String::as_str),
    )?;
    let ways = [
        "--shading flat",
        "--normals generate --lighting vertex",
        "--normals generate",
        "--split-deviation 0.5",
        "--smooth-angle 40",
    ];
    sheet(&picture("splitting"), [300, 300], 5, &format!("{JUG} --view front"), &ways)
}

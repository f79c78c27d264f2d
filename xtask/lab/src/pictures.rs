//! Draws the pictures of the docs, with the `planish` command.

use std::path::Path;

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
        let (x, y) = (slot % columns * width, slot / columns * height);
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

pub fn all() -> Result<()> {
    let picture = |name: &str| in_repository(&format!("docs/images/{name}.png"));
    std::fs::create_dir_all(in_repository("docs/images"))?;
    let (paper, ink) = ("--background white --camera 24,18", "--line-color black");
    let both = ["--ambient-occlusion --shadow", &format!("--mode line --isolines {ink} --line-width 1")];
    sheet(&picture("opening"), [900, 620], 2, &format!("-l 5 {paper}"), &both)?;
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
    let (cage, folder) = (in_repository(JUG), tempfile::tempdir()?);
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

//! Vector figures, against geometry and against the GPU's pictures; and turntables.

use std::path::Path;
use std::process::Command;

use glam::{DVec2, Vec3};
use image::AnimationDecoder;

fn run(command: &mut Command) -> Vec<u8> {
    let output = command.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn render(flags: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_planish"));
    command.args(["render", "-o", "-", "--background", "white"]).args(flags.split_whitespace());
    command
}

/// With no backend there can be no device.
fn svg(obj: &[u8], name: &str, flags: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), obj).unwrap();
    String::from_utf8(run(render(flags)
        .args(["--format", "svg"])
        .arg(folder.path().join(name))
        .env("WGPU_BACKEND", "none")))
    .unwrap()
}

fn obj(mesh: &planish_mesh::Mesh) -> Vec<u8> {
    let mut text = Vec::new();
    planish_obj::write(mesh, &mut text).unwrap();
    text
}

/// The paths of a group, with the first point again at the end of one that is closed.
fn paths(svg: &str, group: &str) -> Vec<Vec<DVec2>> {
    let group =
        svg.split("<g id=").find(|text| text.starts_with(&format!("\"{group}\""))).unwrap_or_default();
    let path = |text: &str| {
        let text = text.split('"').next().unwrap();
        let numbers = Vec::from_iter(
            text.replace('-', " -").split(['M', 'l', 'z', ' ']).filter_map(|word| word.parse().ok()),
        );
        let points = numbers.chunks(2).scan(DVec2::ZERO, |sum, step| {
            *sum += DVec2::from_slice(step);
            Some(*sum)
        });
        points.chain(text.ends_with('z').then(|| DVec2::from_slice(&numbers))).collect()
    };
    group.split(" d=\"").skip(1).map(path).collect()
}

fn length(paths: &[Vec<DVec2>]) -> f64 {
    paths.iter().flat_map(|path| path.windows(2)).map(|pair| pair[0].distance(pair[1])).sum()
}

#[test]
fn a_spheres_outline_is_one_closed_round_path() {
    let ball = planish_subdiv::subdivide(&planish_cages::cube(), 4).unwrap();
    let sphere = obj(&ball
        .clone()
        .with_positions(ball.positions().iter().map(|&point| Vec3::from(point).normalize().into()).collect())
        .unwrap());
    for level in ["-l 0", "-l 2 --interpolate --limit", "-l 9 --interpolate"] {
        let all = paths(
            &svg(&sphere, "a.obj", &format!("--mode outline --camera 20,31,5,0,0,0 {level}")),
            "outline",
        );
        assert!(all.len() == 1 && all[0].first() == all[0].last(), "{level}: {} paths", all.len());
        // The field of view is 30 degrees, and from five radii away the sphere's tangent is 1 in the root of 24.
        let radius = 360.0 / 15f64.to_radians().tan() / 24f64.sqrt();
        for point in all[0].windows(2).flat_map(|pair| [pair[0], pair[0].midpoint(pair[1])]) {
            assert!(
                (point.distance(DVec2::new(640.0, 360.0)) / radius - 1.0).abs() < 5e-4,
                "{level}: {point}"
            );
        }
    }
}

#[test]
fn a_cube_shows_nine_edges_and_hides_three_at_any_zoom() {
    for zoom in [1, 50] {
        let flags = format!(
            "--mode line --hidden dashed --ortho --camera 45,35.2644,10,0,0,0 --resolution {0},{0}",
            400 * zoom
        );
        let text = svg(&obj(&planish_cages::cube()), "a.obj", &flags);
        let edge = f64::from(zoom) * 200.0 / (10.0 * 15f64.to_radians().tan()) * 2.0 * (2f64 / 3.0).sqrt();
        let [seen, hidden] = ["edge", "hidden"].map(|group| length(&paths(&text, group)) / edge);
        assert!((seen - 9.0).abs() < 0.01 && (hidden - 3.0).abs() < 0.01, "{seen} {hidden}");
        assert!(paths(&text, "edge").len() <= 3);
    }
}

#[test]
fn a_name_stays_text() {
    let text = svg(&obj(&planish_cages::cube()), "a&b]]\'.obj", "--mode wire");
    assert!(text.contains("<title>a&amp;b]]\'.obj</title>"));
    let stage = planish_cages::files::glb();
    let at = stage.windows(5).position(|word| word == b"right").unwrap();
    assert!(
        svg(&[&stage[..at], b"<i>&x", &stage[at + 5..]].concat(), "a.glb", "--mode wire")
            .contains("<title>&lt;i&gt;&amp;x</title>")
    );
}

/// The share of the first picture's ink that is within two pixels of the second's.
fn share_near(first: &image::GrayImage, second: &image::GrayImage) -> f64 {
    let has_ink =
        |x: i32, y: i32| second.get_pixel_checked(x as u32, y as u32).is_some_and(|pixel| pixel[0] < 200);
    let is_near = |x: i32, y: i32| {
        (-2..=2).any(|right: i32| {
            (-2..=2).any(|down: i32| right * right + down * down <= 4 && has_ink(x + right, y + down))
        })
    };
    let ink = Vec::from_iter(
        first
            .enumerate_pixels()
            .filter(|pixel| pixel.2[0] < 200)
            .map(|(x, y, _)| is_near(x as i32, y as i32)),
    );
    assert!(ink.len() > 1000);
    ink.iter().filter(|&&is_near| is_near).count() as f64 / ink.len() as f64
}

#[test]
#[ignore = "needs an adapter and rsvg-convert"]
fn a_figure_has_the_ink_of_its_picture() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("figure.svg");
    let cases = [
        "-l 6 --mode line --isolines",
        "-l 6 --mode outline --hidden dashed",
        "-l 1 --mode wire --ortho",
        "-l 2 --mode line --features --cage --camera -60,5",
        "-l 0 --mode outline",
        "../../assets/cages/jug.obj -l 8 --mode line --camera 0,10,1.5,0.2,1.9,0.3",
        "../../assets/cages/jug.obj -l 3 --mode line --camera 80,10,0.3,0,1,0",
    ];
    for flags in cases.map(|case| format!("{case} --resolution 640,480 --line-color black")) {
        std::fs::write(&path, run(render(&flags).args(["--format", "svg"]))).unwrap();
        let [vectors, pixels] = [Command::new("rsvg-convert").arg(&path), &mut render(&flags)]
            .map(|command| image::load_from_memory(&run(command)).unwrap().into_luma8());
        let shares = [share_near(&vectors, &pixels), share_near(&pixels, &vectors)];
        assert!(shares.iter().all(|&share| share >= 0.98), "{flags}: {shares:?}");
    }
}

#[test]
#[ignore = "needs an adapter"]
fn a_turntable_keeps_one_framing_and_comes_round() {
    for format in ["png", "gif"] {
        let bytes = std::io::Cursor::new(run(&mut render(&format!(
            "../../assets/cages/jug.obj -l 7 --view front --ortho --turntable 4 --resolution 120,120 --format {format}"
        ))));
        let frames = match format {
            "png" => image::codecs::png::PngDecoder::new(bytes).unwrap().apng().unwrap().into_frames(),
            _ => image::codecs::gif::GifDecoder::new(bytes).unwrap().into_frames(),
        };
        let extent = |frame: image::Frame| {
            let ink = frame.buffer().enumerate_pixels().filter(|pixel| pixel.2[2] < 235);
            ink.fold([120, 0, 120, 0], |[left, right, top, bottom], (x, y, _)| {
                [left.min(x), right.max(x), top.min(y), bottom.max(y)]
            })
        };
        let extents = Vec::from_iter(frames.map(|frame| extent(frame.unwrap())));
        let is_near = |a: u32, b: u32| a.abs_diff(b) <= 1;
        assert!(
            extents.len() == 4
                && extents.iter().all(|own| is_near(own[2], extents[0][2])
                    && is_near(own[3], extents[0][3])
                    && own[0] > 0
                    && own[1] < 119)
        );
        // From behind it is its own mirror image, and from the side it is narrower.
        assert!(
            is_near(extents[0][0], 119 - extents[2][1])
                && extents[1][1] - extents[1][0] + 5 < extents[0][1] - extents[0][0],
            "{extents:?}"
        );
    }
}

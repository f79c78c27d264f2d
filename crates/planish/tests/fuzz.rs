//! Damages files of every format, and takes whatever the readers accept through subdivision, the surface, normals and
//! each writer.
//!
//! It runs a fixed number of seeds, or with `PLANISH_FUZZ_SECONDS` random ones for that long. `PLANISH_FUZZ_SEED`
//! sets the first, to repeat a finding.

mod folder;

use std::io::{Write, sink, stderr};
use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use fastrand::Rng;
use planish::{Code, Format, Problem, Reading};
use planish_cages::{Trouble, distance, random};
use planish_mesh::{Choice, Mesh, Report, Scheme, weld};
use planish_normals::{Options, Shading, Source, Weight};
use planish_subdiv::{Sharpen, subdivide, subdivide_to_limit};
use planish_surface::{LimitSurface, Target};

use self::folder::{Folder, level};

const OBJ: &str = "mtllib a.mtl\no pot\ng lid\nusemtl skin\ns 1\nv 0 0 0 1 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 1\nv 2 2 2\n\
    vt 0 0\nvt 1 0\nvt 1 1\nvn 0 0 1\nf 1/1/1 2/2/1 3/3/1 4/1/1\nusemtl bare\nf -1 3 2\nf 1//1 4//1 5//1 3//1 2//1\n\
    l 1 2 5\np 3\n#MRGB ff102030\nt crease 2/1/0 1 2 1.5\nt corner 1/1/0 0 3\nt hole 1/0/0 1\n";
const MTL: &str = "newmtl skin\nKd 1 0.5 0\nd 0.5\nNs 10\nillum 2\nmap_Kd -s 2 2 -o 1 -clamp on a.png\n\
    map_d a.png\nnorm -bm 1 a.png\nnewmtl bare\nTr 1\n";
const WORDS: &str = "0 1 2 3 4 -1 -0 9 10 0.5 1,5 3e38 -3e38 1e-45 1e-20 1e20 1e9 1e300 nan inf 1.#INF 4294967295 \
    4294967296 -9223372036854775808 / // 1/ /1 1/1 2//1 1/2/3/4 \\ # \" \u{feff} é \0 \x1b v vt vn f l p t s g o usemtl \
    mtllib newmtl map_Kd -s -clamp crease corner hole 4/1/0 chaikin";

fn damaged(rng: &mut Rng, text: &str) -> Vec<u8> {
    let words: Vec<&str> = WORDS.split(' ').collect();
    let mut lines: Vec<Vec<&str>> = text.lines().map(|line| line.split(' ').collect()).collect();
    for _ in 0..rng.u8(..6) {
        let [a, b] = [0; 2].map(|_| rng.usize(..lines.len()));
        let slot = rng.usize(..lines[a].len());
        let word = words[rng.usize(..words.len())];
        match rng.u8(..8) {
            0 => lines.swap(a, b),
            1 => lines[a] = lines[b].clone(),
            2 => lines[a].insert(slot + 1, word),
            3 => lines[a].truncate(slot + 1),
            4 => lines[a][slot] = lines[b][rng.usize(..lines[b].len())],
            _ => lines[a][slot] = word,
        }
    }
    let ending = ["\n", "\r\n", "\r"][rng.usize(..3)];
    let mut bytes = lines.iter().map(|line| line.join(" ") + ending).collect::<String>().into_bytes();
    let at = rng.usize(..bytes.len());
    match rng.u8(..8) {
        0 => bytes.truncate(at),
        1 => bytes[at] = rng.u8(..),
        _ => {}
    }
    bytes
}

fn pick<T: Choice>(rng: &mut Rng) -> T {
    T::ALL[rng.usize(..T::ALL.len())]
}

/// Returns whether the case got as far as the writers.
fn run(seed: u64, folder: &Path) -> bool {
    let rng = &mut Rng::with_seed(seed);
    let mut text = Vec::new();
    let scheme: Scheme = pick(rng);
    planish_obj::write(&random(seed, scheme, Trouble::Degenerate), &mut text).unwrap();
    let source = if rng.bool() { OBJ } else { str::from_utf8(&text).unwrap() };
    std::fs::write(folder.join("a.mtl"), damaged(rng, MTL)).unwrap();
    let Ok(obj) = planish_obj::parse(&damaged(rng, source), Some(folder)) else { return false };
    Report::new(&obj.mesh).unwrap();
    let cage = if rng.u8(..4) == 0 {
        weld(&obj.mesh, [0.0, 0.3, 1e-30][rng.usize(..3)]).unwrap().mesh
    } else {
        obj.mesh
    };
    let mut rules = cage.rules();
    rules.scheme = scheme;
    rules.uv_linear = pick(rng);
    rules.boundary = pick(rng);
    rules.crease_method = pick(rng);
    let sharpen = Sharpen::default().angle(rng.bool().then_some(60.0)).groups(rng.bool()).normals(rng.bool());
    let cage = sharpen.sharpness(4.0 * rng.f32()).apply(&cage.with_rules(rules)).unwrap().mesh;
    let refine = if rng.bool() { subdivide } else { subdivide_to_limit };
    let Ok(refined) = refine(&cage, rng.u32(..4)) else { return false };
    if rng.u8(..8) == 0 {
        use_surface(&cage, folder);
    }

    let options = Options::default().weight(pick::<Weight>(rng)).shading(pick::<Shading>(rng));
    let options = options.smooth_angle(rng.bool().then_some(30.0)).split_deviation(rng.bool().then_some(0.5));
    let generated = Source::Generate.apply(&refined, &options.smoothing_groups(rng.bool())).unwrap();
    for &normal in generated.normals().unwrap().values() {
        assert!((distance(normal, [0.0; 3]) - 1.0).abs() < 1e-3, "{normal:?}");
    }
    write_each_format(&pick::<Source>(rng).apply(&refined, &options).unwrap(), folder);
    true
}

fn use_surface(cage: &Mesh, folder: &Path) {
    let (Ok(surface), Some([low, high])) = (LimitSurface::new(cage), cage.bounds()) else { return };
    let places = [surface.scatter(20, 1), surface.closest(&cage.positions()[..1]).map(|found| found.places)];
    for normal in places.iter().flatten().flat_map(|places| surface.points(places).unwrap().normals) {
        assert!((distance(normal, [0.0; 3]) - 1.0).abs() < 1e-3, "{normal:?}");
    }
    if let Ok(made) = surface.tessellate(&Target::tolerance(0.01 * distance(low, high)).max_memory(1 << 22)) {
        write_each_format(&made.mesh, folder);
    }
}

fn write_each_format(mesh: &Mesh, folder: &Path) {
    let mut text = Vec::new();
    planish_obj::write(mesh, &mut text).unwrap();
    let read = planish_obj::parse(&text, None).unwrap().mesh;
    assert_eq!(read.positions().len(), mesh.positions().len());
    assert_eq!(read.topology().indices(), mesh.topology().indices());
    planish_obj::write_mtl(mesh.materials(), folder, sink()).unwrap();
    let results = [
        planish_export::write_stl(mesh, sink()),
        planish_export::write_ply(mesh, sink()),
        planish_export::write_glb(
            &mesh.clone().into(),
            planish_export::Packing::Compressed,
            planish_normals::tangents,
            sink(),
        ),
    ];
    assert!(!results.iter().any(|result| matches!(result, Err(planish_export::Error::Io(_)))));
}

/// A reader's panic is caught, and comes back as an error.
fn is_no_fault_of_ours(problem: &Problem) {
    assert_ne!(problem.code, Code::Internal, "{problem}");
}

fn damaged_bytes(rng: &mut Rng, bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..=rng.u8(..3) {
        let [at, other] = [0; 2].map(|_| rng.usize(..bytes.len()));
        match rng.u8(..12) {
            0 => bytes.truncate(at + 1),
            1 => drop(bytes.splice(at..at, bytes[other..bytes.len().min(other + 40)].to_vec())),
            2 => bytes[at..].iter_mut().take(8).for_each(|byte| *byte = 255),
            3..7 => bytes[at] = rng.u8(..),
            7..9 => bytes[at] = bytes[other],
            // The next digit, so that text stays well formed.
            _ => bytes[at..]
                .iter_mut()
                .filter(|byte| byte.is_ascii_digit())
                .take(1)
                .for_each(|byte| *byte = rng.u8(b'0'..=b'9')),
        }
    }
    bytes
}

/// Returns whether the case got as far as the writers.
fn convert(seed: u64, files: &[(&str, Vec<u8>)], folder: &Folder) -> bool {
    let rng = &mut Rng::with_seed(seed);
    let mut reading = Reading::default();
    let (name, bytes) = &files[rng.usize(..files.len())];
    let bytes = match str::from_utf8(bytes) {
        Ok(text) if rng.bool() => damaged(rng, text),
        _ => damaged_bytes(rng, bytes),
    };
    std::fs::write(folder.path(name), bytes).unwrap();
    reading.quads = rng.bool();
    reading.max_memory = Some(1 << 28);
    reading.time = (rng.u8(..4) == 0).then(|| rng.f32());
    let Ok(model) = planish::read(folder.path(name), &reading).inspect_err(is_no_fault_of_ours) else {
        return false;
    };
    Report::of_asset(model.asset()).unwrap();
    let path = folder.path("out").with_extension(pick::<Format>(rng).name());
    let mut options = level(rng.u32(..3));
    options.rules.interpolate = rng.u8(..8) == 0;
    options.writing.compress = path.ends_with("out.glb") && rng.bool();
    if planish::write(&model, &path, &options).inspect_err(is_no_fault_of_ours).is_err() {
        return false;
    }
    if Format::of(&path) != Some(Format::Step) {
        let written = planish::read(&path, &Reading::default()).unwrap();
        let mut caging = planish::Caging::default();
        caging.faces = rng.bool().then_some(10);
        if rng.u8(..8) == 0 {
            let _ = planish::cage(&written, &caging, &|_| ()).inspect_err(is_no_fault_of_ours);
        }
    }
    true
}

#[test]
fn damaged_obj_files_never_panic() {
    let folder = Folder::new();
    image::RgbImage::from_pixel(2, 2, [200, 9, 9].into()).save(folder.path("a.png")).unwrap();
    for_seeds(|seed| run(seed, folder.0.path()));
}

#[test]
fn damaged_files_of_other_formats_never_panic() {
    let folder = Folder::new();
    let mut files = planish_cages::files::all();
    image::RgbImage::from_pixel(2, 2, [200, 9, 9].into()).save(folder.path("a.png")).unwrap();
    std::fs::write(folder.path("a.mtl"), MTL).unwrap();
    let limb = planish_cages::Limb { quads: 20, ..Default::default() }.usda();
    let painted = folder.model("a.obj", OBJ);
    let instanced = folder.model("a.usda", planish_cages::files::usda());
    let rigged = folder.model("b.usda", &limb);
    files.push(("limb.usda", limb.into()));
    let mut compressed = level(0);
    compressed.writing.compress = true;
    for (name, model, options) in [
        ("own.glb", &painted, level(0)),
        ("own.3mf", &painted, level(0)),
        ("own.usda", &painted, level(0)),
        ("own.usdc", &painted, level(0)),
        ("own.usdz", &painted, level(0)),
        ("instances.usdc", &instanced, level(0)),
        ("rigged.glb", &rigged, level(0)),
        ("packed.glb", &rigged, compressed),
    ] {
        planish::write(model, folder.path(name), &options).unwrap();
        files.push((name, std::fs::read(folder.path(name)).unwrap()));
    }
    for_seeds(|seed| convert(seed, &files, &folder));
}

/// Takes each seed as its case starts, and ends the run, naming the seed, if a case hangs. Cases take milliseconds.
fn watch() -> Sender<u64> {
    let (sender, seeds) = channel();
    std::thread::spawn(move || {
        let mut running = 0;
        loop {
            match seeds.recv_timeout(Duration::from_secs(120)) {
                Ok(seed) => running = seed,
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => break,
            }
        }
        // `eprintln!` would be captured, and lost with the process.
        stderr().write_all(format!("seed {running} hangs\n").as_bytes()).unwrap();
        std::process::exit(1);
    });
    sender
}

fn for_seeds(run: impl Fn(u64) -> bool + std::panic::RefUnwindSafe) {
    let number = |name| std::env::var(name).ok().map(|number| number.parse::<u64>().unwrap());
    let start = Instant::now();
    let seconds = number("PLANISH_FUZZ_SECONDS");
    let first =
        number("PLANISH_FUZZ_SEED").unwrap_or_else(|| seconds.map_or(0, |_| fastrand::u64(..1 << 48)));
    let goes_on = |seed: &u64| {
        seconds.map_or(*seed < first + 1500, |seconds| start.elapsed() < Duration::from_secs(seconds))
    };
    let mut cases = 0;
    let mut written = 0;
    let watch = watch();
    for seed in (first..).take_while(goes_on) {
        watch.send(seed).unwrap();
        let result = std::panic::catch_unwind(|| run(seed));
        cases += 1;
        written += usize::from(result.unwrap_or_else(|_| panic!("seed {seed}")));
    }
    println!("{cases} cases from seed {first}, of which {written} reached the writers");
    assert!(written > cases / 10);
}

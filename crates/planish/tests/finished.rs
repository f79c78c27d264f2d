//! Finished models through the front door: what is taken for one, and what becomes of it.

use std::f32::consts::{PI, TAU};
use std::fmt::Write;

use glam::{Vec2, Vec3};
use planish::{Fineness, Model, Options, Reading, TreatAs, Treatment};
use planish_mesh::{Mesh, Report, Scheme};

fn read_with(text: &str, reading: &Reading) -> Model {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.obj"), text).unwrap();
    planish::read(folder.path().join("a.obj"), reading).unwrap()
}

fn read(text: &str) -> Model {
    read_with(text, &Reading::default())
}

/// Each triangle has vertices of its own.
fn loose(triangles: impl IntoIterator<Item = [Vec3; 3]>) -> String {
    let mut text = String::new();
    for triangle in triangles {
        for Vec3 { x, y, z } in triangle {
            writeln!(text, "v {x} {y} {z}").unwrap();
        }
        text += "f -3 -2 -1\n";
    }
    text
}

/// The unit ball, in 224 triangles. Its seam and its poles meet only up to rounding.
fn ball() -> String {
    let at = |step: usize, ring: usize| {
        let Vec2 { x: height, y: radius } = Vec2::from_angle(PI * ring as f32 / 8.0);
        (Vec2::from_angle(TAU * step as f32 / 16.0) * radius).extend(-height)
    };
    let mut triangles = Vec::new();
    for (step, ring) in (0..16).flat_map(|step| (0..8).map(move |ring| (step, ring))) {
        let [a, b, c, d] = [at(step, ring), at(step + 1, ring), at(step + 1, ring + 1), at(step, ring + 1)];
        triangles.extend((ring > 0).then_some([a, b, c]));
        triangles.extend((ring < 7).then_some([a, c, d]));
    }
    loose(triangles)
}

/// Two cubes that are two long, with their equal positions joined as in an STL file.
fn cubes(apart: Vec3) -> Model {
    let cube = planish_cages::cube();
    let point = |corner: u32| {
        Vec3::from(cube.positions()[cube.topology().indices()[corner as usize] as usize]).signum()
    };
    let first = cube.triangles().into_iter().map(|triangle| triangle.map(point));
    let both = first.flat_map(|triangle| [triangle, triangle.map(|point| point + apart)]);
    let mut reading = Reading::default();
    reading.weld = true;
    read_with(&loose(both), &reading)
}

fn smooth(model: &Model, fineness: Fineness, treat_as: Option<TreatAs>) -> Mesh {
    let mut options = Options::from(fineness);
    options.rules.treat_as = treat_as;
    planish::smooth(model, &options).unwrap().mesh().unwrap().clone()
}

/// How far the middles of its faces are from the unit ball, at the most.
fn from_ball(mesh: &Mesh) -> f32 {
    let middle = |face: &[u32]| {
        face.iter().map(|&vertex| Vec3::from(mesh.positions()[vertex as usize])).sum::<Vec3>()
            / face.len() as f32
    };
    mesh.topology().faces().map(|face| (middle(face).length() - 1.0).abs()).fold(0.0, f32::max)
}

#[test]
fn only_plain_triangles_from_a_file_are_taken_for_a_surface() {
    let triangles = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 1\nf 1 2 3\nf 3 2 4\n";
    let treatment = |model: &Model| planish::Rules::default().treatment(&model.asset().prototypes[0]);
    assert_eq!(treatment(&read(triangles)), Treatment::Unfacet);
    for more in ["t scheme 0/0/1 catmull-clark", "t scheme 0/0/1 loop", "t crease 2/1/0 1 2 1", "f 1 2 4 3"] {
        assert_eq!(treatment(&read(&format!("{triangles}{more}\n"))), Treatment::Subdivide, "{more}");
    }
    let mesh = read(triangles).mesh().unwrap().clone();
    assert_eq!(treatment(&Model::new("arrays", mesh.clone(), &Reading::default())), Treatment::Subdivide);

    let mut options = Options::from(Fineness::Level(2));
    options.rules.scheme = Some(Scheme::CatmullClark);
    let smooth = planish::smooth(&read(triangles), &options).unwrap();
    assert_eq!(smooth.mesh().unwrap().positions(), planish_subdiv::subdivide(&mesh, 2).unwrap().positions());
}

#[test]
fn a_ball_of_loose_faces_comes_out_closed_and_round() {
    let ball = read(&ball());
    let before = from_ball(ball.mesh().unwrap());
    for fineness in
        [Fineness::Level(2), Fineness::Triangles(5000), Fineness::Tolerance("0.05%".parse().unwrap())]
    {
        let smooth = smooth(&ball, fineness, None);
        assert!(Report::new(&smooth).unwrap().watertight, "{fineness:?}");
        assert!(from_ball(&smooth) < 0.2 * before, "{fineness:?}: {} from {before}", from_ball(&smooth));
    }
}

/// A model of several meshes, each of which has some of these triangles.
fn in_pieces(triangles: &[[Vec3; 3]], piece_of: impl Fn(&[Vec3; 3]) -> usize) -> Model {
    let count = triangles.iter().map(&piece_of).max().unwrap() + 1;
    let piece = |number: usize| {
        let text = loose(triangles.iter().copied().filter(|triangle| piece_of(triangle) == number));
        planish_mesh::weld(read(&text).mesh().unwrap(), 0.0).unwrap().mesh
    };
    Model::new("pieces", Vec::from_iter((0..count).map(piece)), &Reading::default())
}

fn is_closed_once_joined(mesh: &Mesh) -> bool {
    Report::new(&planish_mesh::weld(mesh, 1e-5).unwrap().mesh).unwrap().watertight
}

#[test]
fn meshes_that_meet_along_open_borders_do_not_part() {
    let ball = planish_subdiv::subdivide_to_limit(&planish_cages::cube(), 3).unwrap();
    let point = |corner: u32| {
        let [x, y, z] = ball.positions()[ball.topology().indices()[corner as usize] as usize];
        Vec3::new(x + 0.3 * y * y, y + 0.2 * z * x, z + 0.4 * x * x * y)
    };
    let potato = Vec::from_iter(ball.triangles().into_iter().map(|triangle| triangle.map(point)));
    let model =
        in_pieces(&potato, |[a, b, c]| usize::from((a + b + c).z > 0.3) + usize::from((a + b + c).x > 0.5));
    let tolerance = Fineness::Tolerance("0.02%".parse().unwrap());
    for (fineness, counts) in
        [(Fineness::Level(2), 9000..13_000), (tolerance, 2000..20_000), (Fineness::Triangles(500), 400..501)]
    {
        let mesh = smooth(&model, fineness, Some(TreatAs::Surface));
        assert!(is_closed_once_joined(&mesh), "{fineness:?}");
        assert!(
            counts.contains(&mesh.topology().face_count()),
            "{fineness:?}: {}",
            mesh.topology().face_count()
        );
    }
}

#[test]
fn a_tube_and_its_lids_become_round_together() {
    let at = |step: usize, z: f32| Vec2::from_angle(TAU * (step % 12) as f32 / 12.0).extend(z);
    let of_step = |step: usize| {
        let [a, b, c, d] = [at(step, 0.0), at(step + 1, 0.0), at(step + 1, 1.0), at(step, 1.0)];
        [[a, b, c], [a, c, d], [b, a, Vec3::ZERO], [d, c, Vec3::Z]]
    };
    let can = Vec::from_iter((0..12).flat_map(of_step));
    let model = in_pieces(&can, |[a, b, c]| if a.z == b.z && b.z == c.z { 1 + a.z as usize } else { 0 });
    for fineness in [Fineness::Level(3), Fineness::Tolerance("0.02%".parse().unwrap())] {
        let mesh = smooth(&model, fineness, Some(TreatAs::Surface));
        // The twelve sides alone hold 3.
        assert!(
            is_closed_once_joined(&mesh) && (Report::new(&mesh).unwrap().volume as f32 - PI).abs() < 0.005
        );
    }
}

#[test]
fn shells_that_only_touch_stay_apart() {
    for apart in [[0.0, 0.0, 2.0], [2.0, 0.0, 2.0], [2.0; 3]] {
        for treat_as in [None, Some(TreatAs::Cage)] {
            let [touching, far] = [apart, [0.0, 0.0, 16.0]].map(|apart| {
                Report::new(&smooth(&cubes(apart.into()), Fineness::Level(2), treat_as)).unwrap()
            });
            assert!(touching.watertight && touching.components == 2, "{apart:?} as {treat_as:?}");
            assert!((touching.area / far.area - 1.0).abs() < 1e-5, "{apart:?} as {treat_as:?}");
        }
    }
}

#[test]
fn as_a_cage_its_triangles_are_joined_into_quads_but_at_level_0() {
    let cubes = cubes(Vec3::splat(9.0));
    let faces = |level| smooth(&cubes, Fineness::Level(level), Some(TreatAs::Cage)).topology().face_count();
    assert_eq!([faces(0), faces(1)], [24, 48]);
}

#[test]
fn any_budget_is_met_and_a_small_one_by_decimating() {
    let ball = read(&ball());
    for most in [40, 100, 223, 224, 225, 300, 1000, 20_000] {
        let mesh = smooth(&ball, Fineness::Triangles(most), None);
        let count = mesh.topology().face_count();
        assert!(count <= most && count as f32 > 0.85 * most as f32, "{count} for {most}");
        assert!(Report::new(&mesh).unwrap().watertight && mesh.normals().is_some(), "{most}");
        assert!(from_ball(&mesh) < 16.0 / most.min(2000) as f32, "{most}: {}", from_ball(&mesh));
    }
    let jug = planish::smooth(&read(planish_assets::JUG), &Fineness::Triangles(200).into()).unwrap();
    assert!((170..=200).contains(&jug.mesh().unwrap().topology().face_count()));
    assert!(jug.journal().notes.iter().any(|note| note.contains("is decimated, and is about")));
}

#[test]
fn quads_are_not_joined_across_an_edge_that_is_then_creased() {
    let mut reading = Reading::default();
    reading.quads = true;
    let hinge = read_with("v 0 0 0\nv 1 0 0\nv .5 1 0\nv .5 0 1\nf 1 2 3\nf 2 1 4\n", &reading);
    let mut options = Options::default();
    options.rules.sharpen_angle = Some(30.0);
    let cage = planish::smooth(&hinge, &options).unwrap();
    let topology = cage.mesh().unwrap().topology();
    assert_eq!((topology.face_count(), topology.creases().len()), (2, 1));
}

#[test]
fn three_mf_keeps_objects_colours_and_size() {
    let folder = tempfile::tempdir().unwrap();
    let [obj, mtl, out] = ["a.obj", "a.mtl", "a.3mf"].map(|name| folder.path().join(name));
    let tetrahedron =
        "v 0 0 0\nv 10 0 0\nv 0 20 0\nv 0 0 30\nf -4 -2 -3\nf -4 -3 -1\nf -4 -1 -2\nf -3 -2 -1\n";
    std::fs::write(
        &obj,
        format!("mtllib a.mtl\no <lid> & \"co\"\nusemtl red\n{tetrahedron}o pot\nusemtl blue\n{tetrahedron}"),
    )
    .unwrap();
    std::fs::write(mtl, "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n").unwrap();
    planish::write(&planish::read(obj, &Reading::default()).unwrap(), &out, &Options::default()).unwrap();

    let back = planish::read(out, &Reading::default()).unwrap();
    let asset = back.asset();
    assert_eq!(asset.names(), ["<lid> & \"co\"", "pot"]);
    assert_eq!((asset.meters_per_unit, asset.sides().to_array()), (Some(0.001), [10.0, 20.0, 30.0]));
    for (prototype, color) in asset.prototypes.iter().zip([[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]) {
        assert_eq!(prototype.mesh.materials()[0].diffuse, Some(color));
        assert!((Report::new(&prototype.mesh).unwrap().volume - 1000.0).abs() < 1e-6);
    }
}

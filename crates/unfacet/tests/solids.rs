//! Facets solids of known shape, takes the facets out, and measures both against the truth.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Vec2, Vec3, Vec3Swizzles};
use planish_cages::{Near, mesh};
use planish_mesh::{Attribute, Mesh, Report, weld};
use planish_unfacet::{Shape, Target};

struct Solid {
    name: &'static str,
    mesh: Mesh,
    /// Signed, and negative inside.
    distance: Box<dyn Fn(Vec3) -> f32>,
}

/// Loose quads and triangles, cut and joined as an STL file's are.
fn joined(faces: Vec<Vec<Vec3>>) -> Mesh {
    let triangles = faces.iter().flat_map(|face| (2..face.len()).map(|k| [face[0], face[k - 1], face[k]]));
    let points: Vec<[f32; 3]> = triangles.flatten().map(Into::into).collect();
    let faces = Vec::from_iter((0..points.len() as u32 / 3).map(|face| [0, 1, 2].map(|k| 3 * face + k)));
    weld(&mesh(points, faces), 1e-5).unwrap().mesh
}

/// A profile of radii and heights, turned round the z axis in so many steps.
fn turned(profile: &[Vec2], steps: usize) -> Mesh {
    let at = |point: Vec2, step: usize| {
        (Vec2::from_angle(TAU * (step % steps) as f32 / steps as f32) * point.x).extend(point.y)
    };
    let quad = |pair: &[Vec2], step| {
        vec![at(pair[0], step), at(pair[0], step + 1), at(pair[1], step + 1), at(pair[1], step)]
    };
    joined(profile.windows(2).flat_map(|pair| (0..steps).map(move |step| quad(pair, step))).collect())
}

fn arc(centre: Vec2, radius: f32, [from, to]: [f32; 2], steps: usize) -> Vec<Vec2> {
    (0..=steps)
        .map(|step| centre + radius * Vec2::from_angle(from + (to - from) * step as f32 / steps as f32))
        .collect()
}

fn profile_of(point: Vec3) -> Vec2 {
    Vec2::new(point.xy().length(), point.z)
}

fn from_box(point: Vec3, half: Vec3) -> f32 {
    let beyond = point.abs() - half;
    beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0)
}

fn from_rectangle(point: Vec2, half: Vec2) -> f32 {
    from_box(point.extend(0.0), half.extend(1e9))
}

/// Two holes in a long plate, each joined to the corners of its half by slivers.
fn plate() -> Mesh {
    const STEPS: usize = 12;
    let mut faces = Vec::new();
    for x in [-10.0, 10.0] {
        let centre = Vec2::new(x, 0.0);
        let rim = arc(centre, 2.0, [0.0, TAU], STEPS);
        let corners = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [1.0, 1.0]]
            .map(|sign| centre + Vec2::from(sign) * Vec2::new(10.0, 8.0));
        let mut top =
            Vec::from_iter((0..STEPS).map(|step| [rim[step + 1], rim[step], corners[4 * step / STEPS]]));
        top.extend((0..4).map(|k| [corners[k], corners[k + 1], rim[(k + 1) * STEPS / 4]]));
        faces.extend(top.iter().map(|face| face.map(|point| point.extend(1.0)).to_vec()));
        faces.extend(top.iter().map(|&[a, b, c]| [c, b, a].map(|point| point.extend(-1.0)).to_vec()));
        let wall = |a: Vec2, b: Vec2| vec![a.extend(-1.0), b.extend(-1.0), b.extend(1.0), a.extend(1.0)];
        faces.extend(rim.windows(2).map(|pair| wall(pair[1], pair[0])));
        faces.extend(
            corners
                .windows(2)
                .filter(|pair| pair[0].x != 0.0 || pair[1].x != 0.0)
                .map(|pair| wall(pair[0], pair[1])),
        );
    }
    joined(faces)
}

/// A ball's eighths, pulled apart to the corners of a box.
fn rounded_box(half: Vec3, steps: usize) -> Mesh {
    let mut rings = Vec::new();
    for (angles, z) in [([-FRAC_PI_2, 0.0], -half.z), ([0.0, FRAC_PI_2], half.z)] {
        for Vec2 { x: radius, y: height } in arc(Vec2::ZERO, 1.0, angles, steps) {
            let corners =
                [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]].into_iter().zip([0.0, 1.0, 2.0, 3.0]);
            let ring = corners.flat_map(|(sign, k)| {
                arc(half.xy() * Vec2::from(sign), radius, [k * FRAC_PI_2, (k + 1.0) * FRAC_PI_2], steps)
            });
            rings.push(Vec::from_iter(ring.map(|point| point.extend(z + height))));
        }
    }
    let count = rings[0].len();
    let quad = |pair: &[Vec<Vec3>], k: usize| {
        vec![pair[0][k], pair[0][(k + 1) % count], pair[1][(k + 1) % count], pair[1][k]]
    };
    let mut faces = Vec::from_iter(rings.windows(2).flat_map(|pair| (0..count).map(move |k| quad(pair, k))));
    faces.push(rings[0].iter().copied().step_by(steps + 1).rev().collect());
    faces.push(rings[rings.len() - 1].iter().copied().step_by(steps + 1).collect());
    joined(faces)
}

fn solids() -> Vec<Solid> {
    let solid = |name, mesh, distance: Box<dyn Fn(Vec3) -> f32>| Solid { name, mesh, distance };
    let tube = [[1.0, -20.0], [2.0, -20.0], [2.0, 20.0], [1.0, 20.0], [1.0, -20.0]].map(Vec2::from);
    let puck = [
        vec![Vec2::new(0.0, -3.0), Vec2::new(6.0, -3.0)],
        arc(Vec2::new(5.0, 2.0), 1.0, [0.0, FRAC_PI_2], 3),
        vec![Vec2::new(0.0, 3.0)],
    ];
    let dome = [vec![Vec2::ZERO], arc(Vec2::ZERO, 1.0, [0.0, FRAC_PI_2], 4)];
    let half = Vec3::new(4.0, 2.0, 1.0);
    vec![
        solid(
            "ball",
            turned(&arc(Vec2::ZERO, 1.0, [-FRAC_PI_2, FRAC_PI_2], 8), 16),
            Box::new(|point| point.length() - 1.0),
        ),
        solid(
            "ring",
            turned(&arc(Vec2::new(3.0, 0.0), 1.0, [-PI, PI], 8), 16),
            Box::new(|point| profile_of(point).distance(Vec2::new(3.0, 0.0)) - 1.0),
        ),
        solid(
            "tube",
            turned(&tube, 12),
            Box::new(|point| from_rectangle(profile_of(point) - Vec2::new(1.5, 0.0), Vec2::new(0.5, 20.0))),
        ),
        solid("dome", turned(&dome.concat(), 16), Box::new(|point| (point.length() - 1.0).max(-point.z))),
        solid(
            "puck with a fillet",
            turned(&puck.concat(), 24),
            Box::new(|point| {
                (from_rectangle(profile_of(point) + Vec2::new(0.0, 7.0), Vec2::new(5.0, 9.0)) - 1.0)
                    .max(-3.0 - point.z)
            }),
        ),
        solid(
            "plate",
            plate(),
            Box::new(|point| {
                from_box(point, Vec3::new(20.0, 8.0, 1.0))
                    .max(2.0 - Vec2::new(point.x.abs() - 10.0, point.y).length())
            }),
        ),
        solid("rounded box", rounded_box(half, 3), Box::new(move |point| from_box(point, half) - 1.0)),
    ]
}

fn triangles(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> {
    mesh.topology().faces().map(|face| [0, 1, 2].map(|k| mesh.positions()[face[k] as usize].into()))
}

/// The root mean square and the greatest distance of a mesh from a solid.
fn errors(mesh: &Mesh, solid: &Solid) -> [f32; 2] {
    const STEPS: usize = 8;
    let mut sum = 0.0;
    let mut weight = 0.0;
    let mut greatest = 0f32;
    for [a, b, c] in triangles(mesh) {
        let area = (b - a).cross(c - a).length();
        for (i, j) in (0..STEPS).flat_map(|i| (0..STEPS - i).map(move |j| (i, j))) {
            let [s, t] = [i, j].map(|k| (k as f32 + 1.0 / 3.0) / STEPS as f32);
            let distance = (solid.distance)(a + (b - a) * s + (c - a) * t);
            sum += area * distance * distance;
            weight += area;
            greatest = greatest.max(distance.abs());
        }
    }
    [(sum / weight).sqrt(), greatest]
}

fn assert_sound(mesh: &Mesh, solid: &Solid) {
    assert!(Report::new(mesh).unwrap().watertight, "{} is open", solid.name);
    for [a, b, c] in triangles(mesh) {
        let middle = (a + b + c) / 3.0;
        let step = 1e-3 * (b - a).cross(c - a).normalize();
        assert!(
            (solid.distance)(middle + step) > (solid.distance)(middle - step),
            "{} folds at {middle}",
            solid.name
        );
    }
}

#[test]
fn a_faceted_solid_comes_three_times_nearer_to_its_truth_and_is_nowhere_worse() {
    for solid in solids() {
        let smooth = Shape::new(&solid.mesh).unwrap().at_level(2).unwrap();
        let [before, after] = [&solid.mesh, &smooth].map(|mesh| errors(mesh, &solid));
        println!(
            "{}: {:.3} of the mean, {:.3} of the greatest",
            solid.name,
            after[0] / before[0],
            after[1] / before[1]
        );
        assert!(
            after[0] <= 0.3 * before[0] && after[1] <= before[1],
            "{}: from {before:?} to {after:?}",
            solid.name
        );
        assert_eq!(smooth.positions()[..solid.mesh.positions().len()], *solid.mesh.positions());
        assert_sound(&smooth, &solid);
    }
}

#[test]
fn a_tolerance_holds_and_is_counted_beforehand() {
    for solid in solids() {
        let shape = Shape::new(&solid.mesh).unwrap();
        let fine = shape.at_level(4).unwrap();
        for share in [1.1, 0.3, 0.05] {
            let tolerance = share * shape.facet_error();
            let target = Target::Within { tolerance, max_edge: None };
            let mesh = shape.mesh(target).unwrap();
            let near = Near::new(&mesh, 2.0 * tolerance);
            let greatest = fine.positions().iter().map(|&point| near.distance(point)).fold(0.0, f32::max);
            assert!(greatest <= tolerance, "{}: {greatest} is over {tolerance}", solid.name);
            assert_eq!(shape.triangle_count(target).unwrap(), mesh.topology().face_count() as u64);
            assert!(share < 1.0 || mesh.topology().face_count() == solid.mesh.topology().face_count());
            assert_sound(&mesh, &solid);
        }
    }
}

#[test]
fn flat_faces_and_straight_edges_gain_no_points() {
    let plate = plate();
    let smooth = Shape::new(&plate).unwrap().at_level(3).unwrap();
    for &point in &smooth.positions()[plate.positions().len()..] {
        let from_axis = Vec2::new(point[0].abs() - 10.0, point[1]).length();
        assert!((from_axis - 2.0).abs() < 1e-3 && point[2].abs() <= 1.0 + 1e-6, "{point:?}");
    }
    let nut = turned(&[[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(Vec2::from), 6);
    assert_eq!(Shape::new(&nut).unwrap().at_level(3).unwrap().positions(), nut.positions());
}

#[test]
fn paint_stays_where_it_was() {
    let plate = plate();
    let uvs =
        Attribute::per_vertex(plate.positions().iter().map(|&[x, y, _]| [x / 40.0, y / 40.0]).collect());
    let smooth = Shape::new(&plate.with_uvs(Some(uvs)).unwrap()).unwrap().at_level(2).unwrap();
    // It moves only as far as the rim of a hole does.
    let sag = 2.0 * (1.0 - (PI / 12.0).cos());
    for (corner, &vertex) in smooth.topology().indices().iter().enumerate() {
        let uv = Vec2::from(smooth.uvs().unwrap().at(smooth.topology(), corner).unwrap());
        assert!((40.0 * uv).distance(Vec3::from(smooth.positions()[vertex as usize]).xy()) < 1.01 * sag);
    }
}

#[test]
fn any_mesh_gives_finite_triangles_and_stays_as_closed_as_it_was() {
    use planish_cages::Trouble;
    for seed in 0..200 {
        let trouble = [Trouble::Sharp, Trouble::Messy, Trouble::Degenerate][seed as usize % 3];
        let model = planish_cages::random(seed, planish_mesh::Scheme::Loop, trouble).without_holes().unwrap();
        let shape = Shape::new(&model).unwrap();
        for target in [Target::Level(2), Target::Within { tolerance: 0.01, max_edge: Some(0.3) }] {
            let smooth = shape.mesh(target).unwrap();
            assert_eq!(smooth.first_non_finite(), None, "seed {seed}");
            assert!(
                Report::new(&smooth).unwrap().watertight || !Report::new(&model).unwrap().watertight,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_long_face_beside_a_small_bevel_does_not_bow() {
    // A bar 200 long, with bevels of a twentieth, and with no face quite flat.
    let profile =
        [[0.0, -100.05], [0.95, -100.05], [1.0, -100.0], [1.0, 100.0], [0.95, 100.05], [0.0, 100.05]];
    let bar = turned(&profile.map(Vec2::from), 12);
    let mut random = fastrand::Rng::with_seed(1);
    let shaken = bar.positions().iter().map(|point| point.map(|x| x + 0.005 * random.f32())).collect();
    let smooth = Shape::new(&bar.with_positions(shaken).unwrap()).unwrap().at_level(3).unwrap();
    let widest = smooth.positions().iter().map(|&point| Vec3::from(point).xy().length()).fold(0.0, f32::max);
    assert!(widest < 1.05, "{widest}");
}

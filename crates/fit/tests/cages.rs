//! A cage is known, and must come back; or a shape is, and must be followed.

use planish_cages::{Trouble, cube, distance, mesh, quantised, random, shuffled};
use planish_fit::{Error, Found, Goal, Origin, fit, likely_cage, unsubdivide};
use planish_mesh::{Attribute, Crease, Mesh, Report, Scheme, Topology};
use planish_subdiv::{subdivide, subdivide_to_limit};
use planish_surface::{LimitSurface, Place};

fn jug() -> Mesh {
    planish_obj::parse(planish_assets::JUG.as_bytes(), None).unwrap().mesh
}

fn diagonal(mesh: &Mesh) -> f32 {
    mesh.bounds().map_or(0.0, |[low, high]| distance(low, high))
}

/// How far the furthest of some points is from all of some others.
fn furthest<const N: usize>(points: &[[f32; N]], others: &[[f32; N]]) -> f32 {
    points
        .iter()
        .map(|&point| others.iter().map(|&other| distance(point, other)).fold(f32::MAX, f32::min))
        .fold(0.0, f32::max)
}

fn only(dense: &Mesh) -> Found {
    let mut found = unsubdivide(dense).unwrap();
    assert_eq!(found.len(), 1);
    found.remove(0)
}

fn sharpnesses(cage: &Mesh) -> Vec<f32> {
    let mut all: Vec<f32> = cage.topology().creases().iter().map(|crease| crease.sharpness).collect();
    all.sort_by(f32::total_cmp);
    all
}

#[test]
fn random_creased_cages_come_back_from_their_shuffled_levels() {
    for seed in 0..24 {
        let cage =
            random(seed, if seed % 3 == 0 { Scheme::Loop } else { Scheme::CatmullClark }, Trouble::Sharp);
        let mut rules = cage.rules();
        rules.crease_method = Default::default();
        rules.triangles = Default::default();
        let cage = cage.with_rules(rules);
        let level = 1 + seed as u32 % 2;
        let dense = subdivide(&cage, level).unwrap();
        let found = only(&shuffled(&dense, seed));
        assert_eq!(
            (found.origin, found.levels, found.cage.rules().scheme),
            (Origin::Exact, level, rules.scheme),
            "seed {seed}"
        );
        assert!(
            furthest(dense.positions(), subdivide(&found.cage, level).unwrap().positions())
                < 1e-5 * diagonal(&dense),
            "seed {seed}"
        );
        assert!(furthest(cage.positions(), found.cage.positions()) < 1e-3, "seed {seed}");
    }
}

#[test]
fn pages_on_one_edge_come_back_as_sheets_that_give_the_same_level() {
    let mut positions = vec![[0.0; 3], [0.0, 0.0, 1.0]];
    let mut faces = Vec::new();
    for (page, [x, y]) in (0..).zip([[1.0, 0.0], [-0.5, 1.0], [-0.5, -1.0]]) {
        positions.extend([[x, y, -0.2], [x + 0.3, y, 1.0]]);
        faces.push([0, 2 + 2 * page, 3 + 2 * page, 1]);
    }
    let cage = Mesh::new(positions, Topology::from_faces(8, faces).unwrap()).unwrap();
    let dense = subdivide(&cage, 2).unwrap();
    let found = unsubdivide(&shuffled(&dense, 1)).unwrap();
    assert_eq!(found.len(), 3);
    for sheet in found {
        assert_eq!((sheet.origin, sheet.levels), (Origin::Exact, 2));
        assert!(furthest(sheet.cage.positions(), cage.positions()) < 1e-4);
        assert!(furthest(subdivide(&sheet.cage, 2).unwrap().positions(), dense.positions()) < 1e-5);
    }
}

#[test]
fn sharpness_that_ends_within_the_levels_comes_back_as_it_was() {
    let cage = subdivide(&cube(), 1).unwrap();
    let cage = cage
        .clone()
        .with_positions(
            cage.positions().iter().map(|[x, y, z]| [x + 0.3 * y * y, y + 0.2 * z * x, *z]).collect(),
        )
        .unwrap();
    let face = cage.topology().face(5);
    let creases = [0.4, 1.0, 1.75, 2.5]
        .into_iter()
        .zip(0..)
        .map(|(sharpness, k)| Crease::new(face[k], face[(k + 1) % 4], sharpness));
    let cage = cage
        .clone()
        .with_topology(Topology::clone(cage.topology()).with_creases(creases.collect()).unwrap())
        .unwrap();
    for refine in [subdivide, subdivide_to_limit] {
        let found = only(&shuffled(&refine(&cage, 3).unwrap(), 1));
        assert_eq!((found.levels, sharpnesses(&found.cage)), (3, vec![0.4, 1.0, 1.75, 2.5]));
    }
}

#[test]
fn the_jug_comes_back_cut_into_triangles_rounded_or_on_the_limit() {
    let level = subdivide(&jug(), 2).unwrap();
    let ways = [
        (level.triangulated().unwrap(), 1e-4, false),
        (quantised(&level), 3e-4, false),
        (subdivide_to_limit(&jug(), 2).unwrap(), 1e-4, true),
    ];
    for (dense, slack, is_on_limit) in ways {
        let found = only(&shuffled(&dense, 2));
        assert_eq!((found.origin, found.levels, found.is_on_limit), (Origin::Exact, 2, is_on_limit));
        assert_eq!(found.cage.topology().face_count(), jug().topology().face_count());
        assert!(furthest(jug().positions(), found.cage.positions()) < slack * diagonal(&dense));
    }
}

/// Blender puts such a vertex on the limit surface, where `subdivide_to_limit` leaves it.
#[test]
fn a_vertex_of_two_quads_may_be_on_the_limit_too() {
    let ball = subdivide(&cube(), 1).unwrap();
    let mut faces: Vec<Vec<u32>> = ball.topology().faces().map(<[u32]>::to_vec).collect();
    let [a, b, c, d] = faces.remove(0)[..] else { panic!() };
    let mut positions = ball.positions().to_vec();
    let fold = positions.len();
    positions.push([0, 1, 2].map(|axis| 0.6 * (positions[a as usize][axis] + positions[c as usize][axis])));
    faces.extend([vec![a, b, c, fold as u32], vec![c, d, a, fold as u32]]);
    let cage = mesh(positions, faces);

    let dense = subdivide_to_limit(&cage, 2).unwrap();
    let mut points = dense.positions().to_vec();
    points[fold] =
        LimitSurface::new(&cage).unwrap().points(&[Place::new(24, 0, [0.0, 1.0])]).unwrap().positions[0];
    assert!(distance(points[fold], dense.positions()[fold]) > 1e-3);
    let found = only(&shuffled(&dense.with_positions(points).unwrap(), 1));
    assert_eq!((found.origin, found.levels, found.is_on_limit), (Origin::Exact, 2, true));
    assert!(furthest(cage.positions(), found.cage.positions()) < 1e-4);
}

#[test]
fn uvs_colours_and_materials_come_back() {
    let colors: Vec<[f32; 3]> =
        jug().positions().iter().map(|point| point.map(|x| (3.0 * x).sin().abs())).collect();
    let cage = jug().with_colors(Some(colors.clone())).unwrap();
    let found = only(&subdivide(&cage, 2).unwrap());
    assert_eq!(found.changed, []);
    assert!(furthest(&colors, found.cage.colors().unwrap()) < 1e-4);
    assert!(furthest(cage.uvs().unwrap().values(), found.cage.uvs().unwrap().values()) < 1e-4);
    assert_eq!(found.cage.parts(), cage.parts());
}

#[test]
fn a_sculpted_level_gets_its_best_cage_and_is_told_how_far_that_is() {
    let level = subdivide(&jug(), 2).unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    let depth = 0.002 * diagonal(&level);
    let rough = level.positions().iter().map(|point| point.map(|x| x + depth * (rng.f32() - 0.5))).collect();
    let rough = level.with_positions(rough).unwrap();
    let found = only(&rough);
    assert_eq!((found.origin, found.levels), (Origin::Sculpted, 2));
    let measured = furthest(rough.positions(), subdivide(&found.cage, 2).unwrap().positions());
    assert!(
        f64::from(measured) <= 1.001 * found.distances.greatest()
            && found.distances.greatest() < f64::from(10.0 * depth)
    );
}

#[test]
fn a_cage_is_no_subdivision_and_points_have_none() {
    assert_eq!(only(&cube()).origin, Origin::Unchanged);
    assert_eq!(likely_cage(&cube()), Ok(None));
    assert_eq!(likely_cage(&subdivide(&cube(), 3).unwrap()), Ok(Some((3, 6))));
    let points = mesh(cube().positions().to_vec(), Vec::<[u32; 3]>::new());
    assert_eq!(unsubdivide(&points).unwrap_err(), Error::NoFaces);
    assert_eq!(fit(&points, Goal::Faces(100), &|_| ()).unwrap_err(), Error::NoFaces);
}

/// The unit ball's upper part, down to a flat floor or else open there. Its UVs are its x and y.
fn dome(has_floor: bool) -> Mesh {
    const AROUND: u32 = 96;
    const RINGS: u32 = 24;
    let point = |number: u32| {
        let turn = std::f32::consts::TAU * (number % AROUND) as f32 / AROUND as f32;
        let (radius, height) =
            (std::f32::consts::FRAC_PI_2 * (number / AROUND + 1) as f32 / RINGS as f32).sin_cos();
        [radius * turn.cos(), radius * turn.sin(), height]
    };
    let positions: Vec<[f32; 3]> =
        (0..AROUND * RINGS).map(point).chain([[0.0, 0.0, 1.0], [0.0; 3]]).collect();
    let next = |number: u32| number - number % AROUND + (number + 1) % AROUND;
    let mut faces: Vec<Vec<u32>> = (0..AROUND).map(|k| vec![AROUND * RINGS, k, next(k)]).collect();
    faces.extend((0..AROUND * (RINGS - 1)).map(|k| vec![k, k + AROUND, next(k) + AROUND, next(k)]));
    faces.extend(
        (AROUND * (RINGS - 1)..AROUND * RINGS)
            .filter(|_| has_floor)
            .map(|k| vec![k, AROUND * RINGS + 1, next(k)]),
    );
    let uvs = Attribute::per_vertex(positions.iter().map(|&[x, y, _]| [x, y]).collect());
    mesh(positions, faces).with_uvs(Some(uvs)).unwrap()
}

#[test]
fn a_fitted_dome_is_round_and_keeps_its_rim_and_its_uvs() {
    for has_floor in [true, false] {
        let found = fit(&dome(has_floor), Goal::Faces(120), &|_| ()).unwrap();
        assert!((100..=120).contains(&found.cage.topology().face_count()));
        assert_eq!(Report::new(&found.cage).unwrap().euler_characteristic, 1 + i64::from(has_floor));
        assert_eq!(found.cage.topology().creases().is_empty(), !has_floor);

        // No polyhedron of 120 faces is within 0.006 of the ball.
        let fine = subdivide_to_limit(&found.cage, 3).unwrap();
        let off_dome = |&[x, y, z]: &[f32; 3]| {
            (distance([x, y, z], [0.0; 3]) - 1.0).abs().min(if has_floor { z.abs() } else { 1.0 }).max(-z)
        };
        let greatest = fine.positions().iter().map(off_dome).fold(0.0, f32::max);
        assert!(greatest < 0.005 && found.distances.greatest() < 0.006, "{greatest}, {:?}", found.distances);
        for (corner, &vertex) in fine.topology().indices().iter().enumerate() {
            let [x, y, _] = fine.positions()[vertex as usize];
            assert!(distance(fine.uvs().unwrap().at(fine.topology(), corner).unwrap(), [x, y]) < 0.03);
        }
    }
}

#[test]
fn a_tolerance_is_kept_and_too_few_faces_are_refused() {
    let dense = subdivide(&jug(), 2).unwrap().with_uvs(None).unwrap();
    let tolerance = 0.01 * diagonal(&dense);
    let found = fit(&dense, Goal::Tolerance(tolerance), &|_| ()).unwrap();
    let distances = LimitSurface::new(&found.cage).unwrap().closest(dense.positions()).unwrap().distances;
    assert!(distances.iter().all(|&distance| distance <= 1.001 * tolerance));
    assert!(found.cage.topology().face_count() < dense.topology().triangle_count() / 8);
    assert_eq!(
        Report::new(&found.cage).unwrap().euler_characteristic,
        Report::new(&dense).unwrap().euler_characteristic
    );
    assert!(matches!(fit(&dense, Goal::Faces(6), &|_| ()), Err(Error::TooFewFaces { .. })));
}

#[test]
fn a_face_of_very_many_sides_comes_back() {
    const SIDES: u32 = 600;
    let point = |number: u32| {
        let (sin, cos) = (std::f32::consts::TAU * (number % SIDES) as f32 / SIDES as f32).sin_cos();
        [cos, sin, (number / SIDES) as f32]
    };
    let side = |from: u32| vec![from, (from + 1) % SIDES, (from + 1) % SIDES + SIDES, from + SIDES];
    let ends = [(0..SIDES).rev().collect(), (SIDES..2 * SIDES).collect()];
    let faces = Topology::from_faces(2 * SIDES as usize, (0..SIDES).map(side).chain(ends)).unwrap();
    let rim = (0..SIDES).map(|from| Crease::new(from, (from + 1) % SIDES, 0.5)).collect();
    let cage = Mesh::new((0..2 * SIDES).map(point).collect(), faces.with_creases(rim).unwrap()).unwrap();
    let found = only(&subdivide(&cage, 1).unwrap());
    assert_eq!((found.origin, found.cage.topology().face_count()), (Origin::Exact, SIDES as usize + 2));
    assert!(furthest(cage.positions(), found.cage.positions()) < 1e-4);
    assert_eq!(sharpnesses(&found.cage), [0.5; SIDES as usize]);
}

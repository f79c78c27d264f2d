//! Results that the textbook rules give by hand, and the errors.

use planish_cages::{assert_near, cube, cylinder, icosahedron, mesh};
use planish_mesh::{Attribute, Boundary, Crease, Labels, Mesh, Part, Rules, Scheme, Topology};
use planish_subdiv::{Error, Plan, Sharpen, Size, subdivide, subdivide_to_limit};

fn ruled(cage: Mesh, change: impl Fn(&mut Rules)) -> Mesh {
    let mut rules = cage.rules();
    change(&mut rules);
    cage.with_rules(rules)
}

fn creased_cube(sharpness: f32) -> Mesh {
    Sharpen::default().angle(Some(45.0)).sharpness(sharpness).apply(&cube()).unwrap().mesh
}

fn square() -> Mesh {
    mesh(vec![[-1., -1., 0.], [1., -1., 0.], [1., 1., 0.], [-1., 1., 0.]], [[0, 1, 2, 3]])
}

#[test]
fn cube_corners_move_to_five_ninths() {
    let refined = subdivide(&cube(), 1).unwrap();
    assert_eq!((refined.positions().len(), refined.topology().face_count()), (26, 24));
    for (vertex, point) in refined.positions().iter().enumerate() {
        let mut sizes = point.map(f32::abs);
        sizes.sort_by(f32::total_cmp);
        let expected = match vertex {
            0..8 => [5.0 / 9.0; 3],
            8..20 => [0.0, 0.75, 0.75],
            _ => [0.0, 0.0, 1.0],
        };
        assert_near(sizes, expected, 1e-6);
    }
}

#[test]
fn cube_corners_have_their_limit_at_one_half_and_face_outward() {
    for level in 1..5 {
        let limit = subdivide_to_limit(&cube(), level).unwrap();
        for (vertex, corner) in cube().positions().iter().enumerate() {
            assert_near(limit.positions()[vertex], corner.map(|x| x / 2.0), 1e-6);
            assert_near(limit.normals().unwrap().values()[vertex], corner.map(|x| x / 3f32.sqrt()), 1e-4);
        }
    }
}

#[test]
fn an_evaluator_finds_the_same_limit_and_refuses_level_zero() {
    let evaluator = |level| Plan::new(cube().topology(), &Rules::default(), level).unwrap().evaluator();
    let mut limits = [[0.0; 3]; 26];
    evaluator(1).evaluate_limit(cube().positions(), &mut limits).unwrap();
    assert_near(limits[7], [0.5; 3], 1e-6);
    // A face's centre is 1 at level 1, between four edge points of 3/4 and four corners of 5/9.
    assert_near(limits[21], [0.0, 0.0, (16.0 + 16.0 * 0.75 + 4.0 * 5.0 / 9.0) / 36.0], 1e-6);
    assert_eq!(
        evaluator(0).evaluate_limit(cube().positions(), &mut limits[..8]),
        Err(Error::LimitAtLevelZero)
    );
}

#[test]
fn a_fractional_crease_blends_the_sharp_and_the_smooth_corner() {
    assert_near(
        subdivide(&creased_cube(0.25), 1).unwrap().positions()[7],
        [0.25 + 0.75 * 5.0 / 9.0; 3],
        1e-6,
    );
}

#[test]
fn sharp_edges_and_the_bilinear_scheme_keep_a_cube() {
    for cage in [creased_cube(10.0), ruled(cube(), |rules| rules.scheme = Scheme::Bilinear)] {
        let limit = subdivide_to_limit(&cage, 3).unwrap();
        for (corner, &vertex) in limit.topology().indices().iter().enumerate() {
            let [point, normal] = [
                limit.positions()[vertex as usize],
                limit.normals().unwrap().at(limit.topology(), corner).unwrap(),
            ];
            // Each side of an edge has its own face's normal, and every point is on that face.
            assert_near([normal.iter().map(|x| x.abs()).sum()], [1.0], 1e-5);
            assert_near([(0..3).map(|axis| point[axis] * normal[axis]).sum()], [1.0], 1e-5);
        }
    }
}

#[test]
fn creases_lose_one_unit_of_sharpness_a_level() {
    let creases = |level| subdivide(&creased_cube(2.5), level).unwrap().topology().creases().to_vec();
    assert_eq!(creases(2).iter().map(|crease| crease.sharpness).collect::<Vec<_>>(), [0.5; 12 * 4]);
    assert_eq!(creases(3), Vec::<Crease>::new());
}

#[test]
fn the_boundary_rules_round_keep_or_drop_a_square() {
    let refined = |boundary| subdivide(&ruled(square(), |rules| rules.boundary = boundary), 1).unwrap();
    assert_eq!(refined(Boundary::EdgeOnly).positions()[2], [0.75, 0.75, 0.0]);
    assert_eq!(refined(Boundary::EdgeAndCorner).positions()[2], [1.0, 1.0, 0.0]);
    assert_eq!(refined(Boundary::None).topology().face_count(), 0);
}

#[test]
fn loop_moves_an_icosahedrons_vertices_by_loops_weight() {
    let cage = ruled(icosahedron(), |rules| rules.scheme = Scheme::Loop);
    let pull = 0.625 - (0.375 + 0.25 * 72f32.to_radians().cos()).powi(2);
    // The mean of a vertex's neighbours is the vertex over the root of five.
    let scale = 1.0 - pull + pull / 5f32.sqrt();
    assert_near(subdivide(&cage, 1).unwrap().positions()[0], cage.positions()[0].map(|x| x * scale), 1e-6);
}

#[test]
fn children_take_their_faces_labels_and_holes_have_none() {
    let mut lid = Labels::default();
    lid.group = Some("lid".into());
    let topology = Topology::clone(cylinder(5).topology()).with_holes(vec![0]).unwrap();
    let parts = vec![Part::new(0..6, Labels::default()), Part::new(6..7, lid.clone())];
    let cage = cylinder(5).with_topology(topology).unwrap().with_parts(parts).unwrap();
    assert_eq!(subdivide(&cage, 2).unwrap().parts()[1], Part::new(4 * 16 + 20..4 * 16 + 40, lid));
    let plan = Plan::new(cage.topology(), &cage.rules(), 2).unwrap();
    assert_eq!(
        [0, 63, 64, 103, 104].map(|face| plan.cage_face(face)),
        [Some(1), Some(4), Some(5), Some(6), None]
    );
}

#[test]
fn sharpening_finds_the_rims_of_a_cylinder() {
    let mut barrel = Labels::default();
    barrel.smoothing_group = 1;
    let normals = Attribute::indexed(vec![[1., 0., 0.], [0., 0., 1.]], [vec![0; 64], vec![1; 32]].concat());
    let parts = vec![Part::new(0..16, barrel), Part::new(16..18, Labels::default())];
    let cage = cylinder(16).with_parts(parts).unwrap().with_normals(normals.ok()).unwrap();
    let none = Sharpen::default();
    for sharpen in [none.angle(Some(30.0)), none.groups(true), none.normals(true)] {
        let sharpened = sharpen.apply(&cage).unwrap();
        assert_eq!((sharpened.chosen, sharpened.candidates), (32, 48));
        let is_level = |crease: &Crease| crease.vertices[0] / 16 == crease.vertices[1] / 16;
        assert!(sharpened.mesh.topology().creases().iter().all(is_level));
    }
}

#[test]
fn impossible_requests_are_errors() {
    let loop_cube = ruled(cube(), |rules| rules.scheme = Scheme::Loop);
    assert_eq!(subdivide(&loop_cube, 1).unwrap_err(), Error::NotTriangles { face: 0, corners: 4 });
    assert_eq!(subdivide(&cube(), 16).unwrap_err(), Error::LevelTooHigh { level: 16 });
    assert_eq!(subdivide(&cube(), 14).unwrap_err(), Error::TooLarge { level: 14, faces: 6 << 28 });
    assert_eq!(subdivide_to_limit(&cube(), 0).unwrap_err(), Error::LimitAtLevelZero);
    let broken = square().with_positions(vec![[0.0; 3], [f32::NAN; 3], [0.0; 3], [0.0; 3]]).unwrap();
    assert_eq!(subdivide(&broken, 1).unwrap_err(), Error::NotFinite { vertex: 1 });
    let mut evaluator = Plan::new(cube().topology(), &Rules::default(), 1).unwrap().evaluator();
    assert!(matches!(evaluator.evaluate(cube().positions(), &mut [[0.0; 3]; 25]), Err(Error::Mesh(_))));
}

#[test]
fn the_size_of_a_level_is_known_without_making_it() {
    let size = Size::of(&cube(), 15).unwrap();
    assert_eq!((size.faces, size.vertices, size.fits_indices()), (6 << 30, (6 << 30) + 2, false));
    assert_eq!(Size::of(&cylinder(5), 3).unwrap().bytes, subdivide(&cylinder(5), 3).unwrap().bytes());
}

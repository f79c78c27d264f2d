//! What holds for every cage, tried on seeded random ones.

use planish_cages::{Trouble, assert_near, cube, distance, random};
use planish_mesh::{CreaseMethod, Mesh, Report, Scheme, Topology};
use planish_subdiv::{Plan, subdivide, subdivide_to_limit};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

/// Tries a property on random cages with up to this much trouble, at levels 1 to 3. A failure is shrunk to the
/// lowest level and the mildest kind of cage that show it.
fn for_cages(cases: u32, most: Trouble, property: impl Fn(u32, Mesh)) {
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    let schemes =
        prop::sample::select(&[Scheme::CatmullClark, Scheme::CatmullClark, Scheme::Loop, Scheme::Bilinear]);
    let troubles = [Trouble::Smooth, Trouble::Sharp, Trouble::Messy, Trouble::Degenerate];
    let troubles = prop::sample::select([&troubles[..=most as usize], &[most; 4]].concat());
    let result = TestRunner::new(config).run(
        &(1..4u32, troubles, schemes, 0..1u64 << 32),
        |(level, trouble, scheme, seed)| {
            property(level, random(seed, scheme, trouble));
            Ok(())
        },
    );
    result.unwrap();
}

#[test]
fn refinement_commutes_with_affine_maps() {
    let map = |points: &[[f32; 3]]| -> Vec<_> {
        points.iter().map(|[x, y, z]| [2.0 * y - z + 1.0, 0.5 * x + z, x - y - 3.0]).collect()
    };
    for_cages(80, Trouble::Degenerate, |level, cage| {
        let mapped = cage.clone().with_positions(map(cage.positions())).unwrap();
        for refine in [subdivide, subdivide_to_limit] {
            let first = refine(&mapped, level).unwrap();
            let second = refine(&cage, level).unwrap();
            first.positions().iter().zip(map(second.positions())).for_each(|(a, b)| assert_near(*a, b, 1e-5));
        }
    });
}

/// An evaluator goes by stencils at the lowest levels, and `subdivide` by the plain rules.
#[test]
fn an_evaluator_gives_the_bits_of_subdivide() {
    for_cages(200, Trouble::Degenerate, |level, cage| {
        let quads = subdivide(&cage, 1).unwrap();
        for cage in [cage, quads] {
            let plan = Plan::new(cage.topology(), &cage.rules(), level).unwrap();
            let mut points = vec![[0.0; 3]; plan.vertex_count()];
            plan.evaluator().evaluate(cage.positions(), &mut points).unwrap();
            let bits =
                |points: &[[f32; 3]]| Vec::from_iter(points.as_flattened().iter().map(|x| x.to_bits()));
            assert_eq!(bits(&points), bits(subdivide(&cage, level).unwrap().positions()));
        }
    });
}

#[test]
fn winding_and_the_euler_characteristic_are_kept() {
    for_cages(80, Trouble::Messy, |level, cage| {
        let mut rules = cage.rules();
        let with_holes = Topology::clone(cage.topology()).with_holes(vec![]).unwrap();
        rules.boundary = Default::default();
        let cage = cage.with_rules(rules).with_topology(with_holes).unwrap();
        let [before, after] =
            [&cage, &subdivide(&cage, level).unwrap()].map(|mesh| Report::new(mesh).unwrap());
        assert_eq!(after.euler_characteristic, before.euler_characteristic);
        assert_eq!(after.flipped_edges, before.flipped_edges << level);
        assert_eq!(after.boundary_edges, before.boundary_edges << level);
    });
    assert!(Report::new(&subdivide(&cube(), 3).unwrap()).unwrap().volume > 0.0);
}

#[test]
fn the_limit_is_the_same_from_every_level() {
    for_cages(80, Trouble::Smooth, |level, cage| {
        let [coarse, fine] = [level, level + 1].map(|level| subdivide_to_limit(&cage, level).unwrap());
        for (vertex, &point) in coarse.positions().iter().enumerate().step_by(7) {
            let is_cage_vertex = vertex < cage.positions().len();
            let twins = if is_cage_vertex { &fine.positions()[vertex..=vertex] } else { fine.positions() };
            assert!(twins.iter().any(|&twin| distance(point, twin) < 2e-6), "vertex {vertex}");
        }
    });
}

#[test]
fn limit_normals_have_unit_length_on_any_cage() {
    let check = |level, cage: Mesh| {
        for &normal in subdivide_to_limit(&cage, level).unwrap().normals().unwrap().values() {
            assert_near([distance(normal, [0.0; 3])], [1.0], 1e-5);
        }
    };
    for_cages(80, Trouble::Degenerate, check);
    check(2, cube().with_positions(vec![[1.0; 3]; 8]).unwrap());
}

#[test]
#[cfg(feature = "rayon")]
fn any_number_of_threads_gives_the_same_bits() {
    let schemes = [Scheme::CatmullClark, Scheme::Loop, Scheme::CatmullClark, Scheme::Bilinear];
    let large =
        schemes.into_iter().zip(0..).map(|(scheme, seed)| (6, random(seed, scheme, Trouble::Degenerate)));
    for (level, cage) in large.chain([(8, cube()), (1, subdivide(&cube(), 6).unwrap())]) {
        let [one, two, seven] = [1, 2, 7].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let mesh = pool.install(|| subdivide_to_limit(&cage, level).unwrap());
            let attributes = (mesh.uvs().cloned(), mesh.normals().cloned());
            (mesh.positions().to_vec(), mesh.topology().indices().to_vec(), attributes)
        });
        assert!(one == two && one == seven);
    }
}

#[test]
fn two_levels_saved_as_obj_and_one_more_are_three() {
    let methods = std::cell::RefCell::new(std::collections::HashSet::new());
    for_cages(30, Trouble::Sharp, |_, cage| {
        let mut text = Vec::new();
        planish_obj::write(&subdivide(&cage, 2).unwrap(), &mut text).unwrap();
        let saved = planish_obj::parse(&text, None).unwrap().mesh;
        let mut rules = saved.rules();
        rules.scheme = cage.rules().scheme;
        let stepwise = subdivide(&saved.with_rules(rules), 1).unwrap();
        let direct = subdivide(&cage, 3).unwrap();
        assert_eq!(stepwise.positions().len(), direct.positions().len());
        let mut sorted = direct.positions().to_vec();
        sorted.sort_by(|a, b| a[0].total_cmp(&b[0]));
        for &point in stepwise.positions() {
            let near = &sorted[sorted.partition_point(|other| other[0] < point[0] - 2e-6)..];
            assert!(near.iter().any(|&other| distance(point, other) < 2e-6), "{rules:?}");
        }
        methods.borrow_mut().insert(rules.crease_method);
    });
    assert_eq!(methods.into_inner(), [CreaseMethod::Uniform, CreaseMethod::Chaikin].into());
}

#[test]
fn wide_values_and_colours_refine_as_positions_do() {
    for_cages(80, Trouble::Messy, |level, cage| {
        let widen = |&[x, y, z]: &[f32; 3]| [x, y, z, 1.0, z, y, x];
        let refined =
            subdivide(&cage.clone().with_colors(Some(cage.positions().to_vec())).unwrap(), level).unwrap();
        assert_eq!(refined.colors(), Some(refined.positions()));
        let plan = Plan::new(cage.topology(), &cage.rules(), level).unwrap();
        let mut evaluator = plan.evaluator();
        let mut out = vec![[0.0; 7]; plan.vertex_count()];
        // The first pose leaves its scratch behind, which must not reach the second.
        evaluator.evaluate(&vec![[f32::NAN; 7]; cage.positions().len()], &mut out).unwrap();
        evaluator.evaluate(&cage.positions().iter().map(widen).collect::<Vec<_>>(), &mut out).unwrap();
        out.iter().zip(refined.positions()).for_each(|(wide, point)| assert_near(*wide, widen(point), 1e-6));
    });
}

#[test]
fn edges_by_formula_are_those_of_the_faces() {
    for_cages(80, Trouble::Messy, |level, cage| {
        let refined = subdivide(&cage, level).unwrap();
        let plain = Topology::from_faces(refined.positions().len(), refined.topology().faces()).unwrap();
        let [found, expected] = [&**refined.topology(), &plain].map(|topology| {
            let ends = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
            let mut edges: Vec<_> =
                topology.edges().map(|edge| (ends(edge.vertices), edge.boundary)).collect();
            edges.sort_unstable();
            edges
        });
        assert_eq!(found, expected);
    });
    assert_eq!(subdivide(&cube(), 3).unwrap().topology().edges().filter(|edge| edge.on_cage).count(), 12 * 8);
}

#[test]
fn an_evaluator_takes_values_of_any_width_to_the_limit() {
    for_cages(40, Trouble::Degenerate, |level, cage| {
        let mut evaluator = Plan::new(cage.topology(), &cage.rules(), level).unwrap().evaluator();
        let expected = subdivide_to_limit(&cage, level).unwrap();
        let widen = |&[x, y, z]: &[f32; 3]| [z, 1.0, x, y, x];
        let mut out = vec![[0.0; 5]; expected.positions().len()];
        evaluator.evaluate_limit(&cage.positions().iter().map(widen).collect::<Vec<_>>(), &mut out).unwrap();
        out.iter().zip(expected.positions()).for_each(|(wide, point)| assert_near(*wide, widen(point), 1e-6));
    });
}

#[test]
#[cfg(not(feature = "rayon"))]
fn without_rayon_nothing_else_turns_it_on() {
    assert_eq!(planish_parallel::thread_count(), 1);
}

#[test]
fn a_plans_matrix_gives_its_values() {
    let compare = |level, cage: Mesh| {
        let plan = Plan::new(cage.topology(), &cage.rules(), level).unwrap();
        let limit = (level > 0).then(|| (plan.limit_matrix(), subdivide_to_limit(&cage, level)));
        for (matrix, mesh) in [(plan.matrix(), subdivide(&cage, level))].into_iter().chain(limit) {
            let matrix = matrix.unwrap();
            let mesh = mesh.unwrap();
            assert_eq!((matrix.rows().len(), matrix.width), (mesh.positions().len(), cage.positions().len()));
            for ((columns, weights), &point) in matrix.rows().zip(mesh.positions()) {
                let terms = columns.iter().zip(weights);
                let sum = |axis: usize| {
                    terms
                        .clone()
                        .map(|(&column, weight)| weight * cage.positions()[column as usize][axis])
                        .sum()
                };
                assert_near([0, 1, 2].map(sum), point, 1e-5);
                assert!(columns.is_sorted_by(|a, b| a < b));
            }
        }
    };
    for_cages(120, Trouble::Degenerate, compare);
    // More colours than one word has bits.
    [0, 2].into_iter().for_each(|level| compare(level, planish_cages::spindle(90)));
}

#[test]
fn an_evaluator_gives_the_uvs_and_normals_of_the_whole_mesh() {
    let compared = std::cell::Cell::new(0);
    for_cages(60, Trouble::Messy, |level, cage| {
        let mut evaluator = Plan::new(cage.topology(), &cage.rules(), level).unwrap().evaluator();
        let plain = subdivide(&cage, level).unwrap();
        let limit = subdivide_to_limit(&cage, level).unwrap();
        assert_eq!(evaluator.limit_normals(cage.positions()).ok().as_ref(), limit.normals());
        assert_eq!(cage.uvs().map(|uvs| evaluator.uvs(uvs).unwrap()).as_ref(), plain.uvs());
        assert_eq!(cage.uvs().map(|uvs| evaluator.limit_uvs(uvs).unwrap()).as_ref(), limit.uvs());
        compared.set(compared.get() + u32::from(cage.uvs().is_some()));
    });
    assert!(compared.get() > 20);
}

#[test]
fn the_largest_numbers_do_not_overflow() {
    let huge = cube()
        .with_positions(cube().positions().iter().map(|point| point.map(|x| 3e38 * x)).collect())
        .unwrap();
    for (mesh, share) in [(subdivide(&huge, 1), 5.0 / 9.0), (subdivide_to_limit(&huge, 2), 0.5)] {
        let mesh = mesh.unwrap();
        assert_near(mesh.positions()[7].map(|x| x / 3e38), [share; 3], 1e-6);
        assert!(mesh.positions().as_flattened().iter().all(|x| x.is_finite()));
        mesh.normals()
            .iter()
            .for_each(|normals| assert_near(normals.values()[7], [3f32.sqrt().recip(); 3], 1e-5));
    }
}

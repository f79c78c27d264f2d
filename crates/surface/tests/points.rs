//! Points of the surface, against formulas and against uniform refinement.

mod cages;

use cages::{cages, places};
use glam::Vec3;
use planish_cages::{Trouble, assert_near, cube, distance, mesh, spindle, with_scheme};
use planish_mesh::{Crease, Mesh, Scheme, SharpVertex, Topology};
use planish_subdiv::{Plan, subdivide, subdivide_to_limit};
use planish_surface::{Error, LimitSurface, Place};

/// Some corners of a level's faces, each with its place.
fn refined_corners(cage: &Mesh, level: u32) -> Vec<(usize, Place)> {
    let plan = Plan::new(cage.topology(), &cage.rules(), level).unwrap();
    let is_loop = cage.rules().scheme == Scheme::Loop;
    let is_opened = !is_loop && cage.topology().faces().any(|face| face.len() != 4);
    let n = 1usize << (level - u32::from(is_opened));
    let mut found = Vec::new();
    let mut turn = 0;
    for first in (0..plan.face_count()).step_by(n * n) {
        let face = plan.cage_face(first).unwrap();
        turn = if first > 0 && plan.cage_face(first - 1) == Some(face) { turn + 1 } else { 0 };
        let steps = [0, 1, 2, 3, n / 2 - 1, n / 2, n - 2, n - 1];
        for (i, j) in
            steps.into_iter().flat_map(|i| steps.map(|j| (i, j))).filter(|(i, j)| !is_loop || i + j < n)
        {
            let corners: &[_] =
                if is_loop { &[[0, 0], [1, 0], [0, 1]] } else { &[[0, 0], [1, 0], [1, 1], [0, 1]] };
            let child = first + if is_loop { j * (2 * n - j) + 2 * i } else { j * n + i };
            for (k, [right, up]) in corners.iter().enumerate() {
                let [u, v] = [i + right, j + up].map(|x| x as f32 / n as f32);
                let quarter =
                    [[u, v], [2.0 - v, u], [2.0 - u, 2.0 - v], [v, 2.0 - u]][turn % 4].map(|x| x / 2.0);
                let (corner, uv) = if is_opened && cage.topology().face(face).len() == 4 {
                    (0, quarter)
                } else {
                    (turn, [u, v])
                };
                found.push((corners.len() * child + k, Place::new(face as u32, corner as u32, uv)));
            }
        }
    }
    found
}

#[test]
fn positions_uvs_and_colours_are_those_of_a_level_taken_to_its_limit() {
    let mut compared = 0;
    let mut normals = 0;
    for (name, cage) in cages(120, Trouble::Degenerate) {
        // No random crease outlasts level 5. The masks are not exact at every pole, so those have their own test.
        let cage = cage
            .clone()
            .with_colors(Some(cage.positions().iter().map(|&[x, y, z]| [z, x, y]).collect()))
            .unwrap();
        let limit = subdivide_to_limit(&cage, 5).unwrap();
        let surface = LimitSurface::new(&cage).unwrap();
        let is_on_vertex =
            |corner: usize| (limit.topology().indices()[corner] as usize) < cage.positions().len();
        let (corners, places): (Vec<_>, Vec<_>) =
            refined_corners(&cage, 5).into_iter().filter(|found| !is_on_vertex(found.0)).unzip();
        let points = surface.points(&places).unwrap();
        let uvs = surface.uvs(&places).unwrap();
        let colors = surface.colors(&places).unwrap().unwrap();
        let derivatives = surface.derivatives(&places).unwrap();
        for (slot, &corner) in corners.iter().enumerate() {
            let vertex = limit.topology().indices()[corner] as usize;
            let context = || format!("{name}: {:?}", places[slot]);
            assert!(distance(points.positions[slot], limit.positions()[vertex]) < 1e-6, "{}", context());
            assert!(distance(colors[slot], limit.colors().unwrap()[vertex]) < 1e-6, "{}", context());
            for (uvs, expected) in uvs.iter().zip(limit.uvs()) {
                assert!(
                    distance(uvs[slot], expected.at(limit.topology(), corner).unwrap()) < 2e-6,
                    "{}",
                    context()
                );
            }
            // A level's normal is only as good as the differences of its points. Bilinear quarters meet at an angle.
            let area = Vec3::from(derivatives.du[slot]).cross(derivatives.dv[slot].into()).length();
            if area > 0.01 && cage.rules().scheme != Scheme::Bilinear {
                let expected = limit.normals().unwrap().at(limit.topology(), corner).unwrap();
                assert!(distance(points.normals[slot], expected) < 2e-3, "{}", context());
                normals += 1;
            }
            compared += 1;
        }
    }
    assert!(compared > 500_000 && normals > compared / 2, "{normals} of {compared}");
}

/// The faces within two rings of a vertex, at the next level but one. The vertex becomes the first.
fn zoomed(cage: &Mesh, vertex: u32) -> Mesh {
    let refined = subdivide(cage, 2).unwrap();
    let mut kept = vec![vertex];
    let topology = refined.topology();
    let mut faces = Vec::new();
    for _ in 0..2 {
        faces = topology.faces().filter(|face| face.iter().any(|vertex| kept.contains(vertex))).collect();
        faces
            .concat()
            .into_iter()
            .for_each(|vertex| kept.extend((!kept.contains(&vertex)).then_some(vertex)));
    }
    let new = |old: u32| kept.iter().position(|&vertex| vertex == old).map(|number| number as u32);
    let creases = topology
        .creases()
        .iter()
        .filter_map(|c| Some(Crease::new(new(c.vertices[0])?, new(c.vertices[1])?, c.sharpness)));
    let sharp = topology
        .sharp_vertices()
        .iter()
        .filter_map(|tag| Some(SharpVertex::new(new(tag.vertex)?, tag.sharpness)));
    let faces = faces.iter().map(|face| face.iter().filter_map(|&vertex| new(vertex)).collect::<Vec<_>>());
    let part = Topology::from_faces(kept.len(), faces).unwrap().with_creases(creases.collect()).unwrap();
    let positions = kept.iter().map(|&vertex| refined.positions()[vertex as usize]).collect();
    Mesh::new(positions, part.with_sharp_vertices(sharp.collect()).unwrap()).unwrap().with_rules(cage.rules())
}

#[test]
fn at_and_beside_poles_it_agrees_with_forty_levels_of_refinement() {
    for (name, cage) in cages(20, Trouble::Sharp) {
        let surface = LimitSurface::new(&cage).unwrap();
        let cage = cage.clone().with_uvs(None).unwrap();
        for face in (0..cage.topology().face_count()).step_by(3) {
            let mut part = cage.clone();
            let mut vertex = cage.topology().face(face)[0];
            for _ in 0..20 {
                part = zoomed(&part, vertex);
                vertex = 0;
            }
            let places = [0.0, 1e-40, 1e-14, 1e-13].map(|way| Place::new(face as u32, 0, [way, 0.3 * way]));
            let points = surface.points(&places).unwrap();
            for (position, normal) in points.positions.into_iter().zip(points.normals) {
                assert!(distance(position, part.positions()[0]) < 2e-6, "{name}, face {face}");
                assert_near([distance(normal, [0.0; 3])], [1.0], 1e-5);
            }
        }
    }
}

#[test]
fn the_normal_at_a_smooth_pole_is_what_those_beside_it_tend_to() {
    let points = LimitSurface::new(&cube())
        .unwrap()
        .points(&[0.0, 1e-9].map(|way| Place::new(1, 0, [way, way])))
        .unwrap();
    for (position, normal) in points.positions.into_iter().zip(points.normals) {
        assert_near(position, [-0.5, -0.5, 0.5], 1e-6);
        assert_near(normal, [-1.0, -1.0, 1.0].map(|x| x / 3f32.sqrt()), 1e-4);
    }
    // Each face of this pole must share its work, or this would take minutes.
    let places = Vec::from_iter((0..20_000).map(|face| Place::new(2 * face, 2, [0.0; 2])));
    let points = LimitSurface::new(&spindle(20_000)).unwrap().points(&places).unwrap();
    points.normals.into_iter().for_each(|normal| assert_near(normal, [0.0, 0.0, 1.0], 1e-4));
}

#[test]
fn a_grid_on_a_quadric_gives_that_quadric_and_its_derivatives() {
    // A B-spline through x² is x² + 1/3, and a box spline's adds the same.
    let points: Vec<_> =
        (0..36).map(|i| [(i % 6) as f32, (i / 6) as f32]).map(|[x, y]| [x, y, x * x + 2.0 * x * y]).collect();
    let quads = (0..25).map(|i| i / 5 * 6 + i % 5).map(|i| [i, i + 1, i + 7, i + 6]);
    let triangles = quads.clone().flat_map(|[a, b, c, d]| [[a, b, d], [c, d, b]]);
    for (cage, face, lift) in [
        (mesh(points.clone(), quads), 12, 1.0 / 3.0),
        (with_scheme(mesh(points, triangles), Scheme::Loop), 24, 0.0),
    ] {
        let surface = LimitSurface::new(&cage).unwrap();
        let place = [Place::new(face, 0, [0.25, 0.5])];
        let [x, y] = [2.25, 2.5];
        // On triangles the term in x y takes a third away again.
        assert_near(surface.points(&place).unwrap().positions[0], [x, y, x * x + 2.0 * x * y + lift], 1e-5);
        let found = surface.derivatives(&place).unwrap();
        assert_near(found.du[0], [1.0, 0.0, 2.0 * x + 2.0 * y], 1e-5);
        assert_near(found.dv[0], [0.0, 1.0, 2.0 * x], 1e-5);
        assert_near([found.duu[0][2], found.duv[0][2], found.dvv[0][2]], [2.0, 2.0, 0.0], 2e-5);
    }
}

#[test]
fn second_derivatives_are_the_slopes_of_the_first() {
    const STEP: f32 = 1.0 / 1024.0;
    for (name, cage) in cages(15, Trouble::Sharp) {
        let surface = LimitSurface::new(&cage).unwrap();
        // Each is inside one patch. Under Loop, the second and third lie in ones that are upside down.
        for [u, v] in [[0.13, 0.66], [0.3, 0.35], [0.17, 0.2]] {
            let at = |uv| {
                Vec::from_iter(places(&cage, 1).iter().map(|place| Place::new(place.face, place.corner, uv)))
            };
            let [here, right, up] =
                [[u, v], [u + STEP, v], [u, v + STEP]].map(|uv| surface.derivatives(&at(uv)).unwrap());
            for (ends, seconds) in [
                ([&here.du, &right.du], [&here.duu, &right.duu]),
                ([&here.dv, &right.dv], [&here.duv, &right.duv]),
                ([&here.dv, &up.dv], [&here.dvv, &up.dvv]),
            ] {
                for slot in 0..here.du.len() {
                    let [from, to, first, last] =
                        [ends[0], ends[1], seconds[0], seconds[1]].map(|values| Vec3::from(values[slot]));
                    assert!(((to - from) / STEP).distance(first.midpoint(last)) < 2e-3, "{name}: {slot}");
                }
            }
        }
    }
}

#[test]
fn weights_give_the_points_and_derivatives_of_another_pose() {
    for (name, cage) in cages(30, Trouble::Degenerate) {
        let pose: Vec<_> = cage.positions().iter().map(|&[x, y, z]| [y * y, (3.0 * z).sin(), x]).collect();
        let surface = LimitSurface::new(&cage).unwrap();
        let posed = surface.with_positions(pose.clone()).unwrap();
        let mut places = places(&cage, 2);
        places.iter_mut().step_by(5).for_each(|place| place.uv = [0.0; 2]);
        let points = posed.points(&places).unwrap();
        let derivatives = posed.derivatives(&places).unwrap();
        assert_eq!(points, LimitSurface::new(posed.cage()).unwrap().points(&places).unwrap());
        for (slot, place) in places.iter().enumerate() {
            let weights = surface.weights(place).unwrap();
            let sum = |weight: fn(&planish_surface::Weight) -> f32| {
                weights.iter().map(|term| Vec3::from(pose[term.vertex as usize]) * weight(term)).sum::<Vec3>()
            };
            assert_near([weights.iter().map(|weight| weight.position).sum()], [1.0], 2e-6);
            assert!(
                distance(sum(|weight| weight.position).into(), points.positions[slot]) < 2e-6,
                "{name}: {place:?}"
            );
            for (sum, expected) in [
                (sum(|weight| weight.du), derivatives.du[slot]),
                (sum(|weight| weight.dv), derivatives.dv[slot]),
            ] {
                assert!(distance(sum.into(), expected) < 1e-3 * (1.0 + sum.length()), "{name}: {place:?}");
            }
        }
    }
}

#[test]
fn normals_have_unit_length_on_any_cage_at_any_scale() {
    let scaled = |scale: f32| {
        (
            "cube".to_owned(),
            cube().with_positions(cube().positions().iter().map(|p| p.map(|x| x * scale)).collect()).unwrap(),
        )
    };
    for (name, cage) in cages(30, Trouble::Degenerate).chain([0.0, 1e-36, 3e38].map(scaled)) {
        let points = LimitSurface::new(&cage).unwrap().points(&places(&cage, 12)).unwrap();
        assert!(points.positions.as_flattened().iter().all(|x| x.is_finite()), "{name}");
        points.normals.into_iter().for_each(|normal| assert_near([distance(normal, [0.0; 3])], [1.0], 1e-5));
    }
}

#[test]
fn a_place_that_is_on_no_face_is_named() {
    let holed =
        cube().with_topology(Topology::clone(cube().topology()).with_holes(vec![2]).unwrap()).unwrap();
    let surface = LimitSurface::new(&holed).unwrap();
    let bad = [
        (6, 0, 0.5, "no face 6"),
        (2, 0, 0.5, "hole"),
        (1, 1, 0.5, "corner"),
        (1, 0, 1.1, "0 to 1"),
        (1, 0, f32::NAN, "0 to 1"),
    ];
    for (face, corner, u, word) in bad {
        let places = [Place::default(), Place::new(face, corner, [u, 0.5]), Place::new(9, 0, [0.0; 2])];
        assert!(
            matches!(surface.points(&places), Err(Error::BadPlace { index: 1, cause }) if cause.contains(word)),
            "{word}"
        );
    }
    assert!(matches!(LimitSurface::new(&with_scheme(cube(), Scheme::Loop)), Err(Error::Subdiv(_))));
}

#[test]
fn the_closest_point_is_no_further_than_any_other_and_is_a_foot() {
    for (name, cage) in cages(30, Trouble::Degenerate) {
        let surface = LimitSurface::new(&cage).unwrap();
        let others = surface.points(&places(&cage, 60)).unwrap();
        // On the surface, just off it on both sides, and far off.
        let offsets = [0.0, 1e-3, -1e-2, 0.1, -0.3, 3.0].into_iter().cycle();
        let chosen = others.positions.iter().zip(&others.normals).step_by(others.positions.len() / 150 + 1);
        let targets: Vec<[f32; 3]> = chosen
            .zip(offsets)
            .map(|((&point, &normal), offset)| (Vec3::from(point) + Vec3::from(normal) * offset).into())
            .collect();
        let closest = surface.closest(&targets).unwrap();
        let feet = surface.points(&closest.places).unwrap().positions;
        for ((&target, foot), found) in targets.iter().zip(feet).zip(closest.distances) {
            let least =
                others.positions.iter().map(|&other| distance(other, target)).fold(f32::MAX, f32::min);
            assert_near([distance(foot, target)], [found], 2e-6);
            assert!(found <= least + 5e-6, "{name}: {target:?} is {least} off, not {found}");
        }
    }
}

#[test]
fn an_answer_has_the_same_bits_whatever_is_asked_with_it_or_before_it() {
    for (name, cage) in cages(10, Trouble::Degenerate) {
        // The one keeps no patches, and so takes each place alone. The other has them all at the second call.
        let plain = LimitSurface::new(&cage).unwrap().keeping_patches(0);
        let surface = LimitSurface::new(&cage).unwrap();
        let places = places(&cage, 10);
        let points = surface.points(&places).unwrap();
        assert_eq!(surface.points(&places).unwrap(), plain.points(&places).unwrap(), "{name}");
        assert_eq!(surface.derivatives(&places).unwrap(), plain.derivatives(&places).unwrap(), "{name}");

        let targets = Vec::from_iter(
            points.positions.iter().step_by(places.len() / 40 + 1).map(|point| point.map(|x| 1.1 * x + 0.01)),
        );
        let together = surface.closest(&targets).unwrap();
        for (slot, &target) in targets.iter().enumerate() {
            let alone = surface.closest(&[target]).unwrap();
            assert_eq!(
                (alone.places[0], alone.distances[0]),
                (together.places[slot], together.distances[slot]),
                "{name}"
            );
        }
    }
}

#[test]
fn scattered_places_fall_in_proportion_to_area() {
    // A flat trapezium of area 2, whose width is 3 - 2y.
    let corners = vec![[0.0, 0.0, 0.0], [3.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
    let surface = LimitSurface::new(&with_scheme(mesh(corners, [[0, 1, 2, 3]]), Scheme::Bilinear)).unwrap();
    let places = surface.scatter(40_000, 1).unwrap();
    let positions = surface.points(&places).unwrap().positions;
    for y in [0.25, 0.5, 0.9] {
        let share = positions.iter().filter(|point| point[1] < y).count() as f32 / 40_000.0;
        assert_near([share], [(3.0 * y - y * y) / 2.0], 0.008);
    }
    assert!(places == surface.scatter(40_000, 1).unwrap() && places != surface.scatter(40_000, 2).unwrap());
}

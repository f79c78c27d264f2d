//! Meshes to a tolerance and to a budget.

mod cages;

use cages::{cages, faces, places};
use glam::Vec3;
use planish_cages::{Near, Trouble, assert_near, cube, cylinder, distance, pillow};
use planish_mesh::{Labels, Mesh, Part, Report, Topology};
use planish_subdiv::{Sharpen, subdivide};
use planish_surface::{Error, LimitSurface, Target};

fn tessellated(cage: &Mesh, target: Target) -> Mesh {
    LimitSurface::new(cage).unwrap().tessellate(&target).unwrap().mesh
}

fn jug() -> Mesh {
    planish_obj::parse(planish_assets::JUG.as_bytes(), None).unwrap().mesh
}

fn creased_cube(sharpness: f32) -> Mesh {
    Sharpen::default().angle(Some(45.0)).sharpness(sharpness).apply(&cube()).unwrap().mesh
}

/// The triangles that have no area, or that face away from the normal at one of their corners.
fn faults(mesh: &Mesh) -> usize {
    let is_faulty = |face: &usize| {
        let [a, b, c] = [0, 1, 2]
            .map(|k| Vec3::from(mesh.positions()[mesh.topology().face(*face)[k] as usize]).as_dvec3());
        let normal =
            |corner| Vec3::from(mesh.normals().unwrap().at(mesh.topology(), corner).unwrap()).as_dvec3();
        mesh.topology().face_corners(*face).any(|corner| (b - a).cross(c - a).dot(normal(corner)) <= 0.0)
    };
    (0..mesh.topology().face_count()).filter(is_faulty).count()
}

#[test]
fn no_point_of_the_surface_is_further_than_the_tolerance() {
    let creased = [1.5, 3.0, 7.5].map(|sharpness| (format!("cube, {sharpness}"), creased_cube(sharpness)));
    let pentagon = (0..5).map(|k| glam::Vec2::from_angle(1.25 * k as f32).extend(0.0).into()).collect();
    let back_to_back =
        ("back to back".to_owned(), planish_cages::mesh(pentagon, [[0, 1, 2, 3, 4], [4, 3, 2, 1, 0]]));
    let cases =
        cages(60, Trouble::Degenerate).chain(creased).zip([3e-2, 2e-3, 7e-3, 5e-4].into_iter().cycle());
    for ((name, cage), tolerance) in cases.chain([(back_to_back, 3e-4)]) {
        let surface = LimitSurface::new(&cage).unwrap();
        let made = surface.tessellate(&Target::tolerance(tolerance)).unwrap();
        let near = Near::new(&made.mesh, 2.0 * tolerance);
        let points = surface.points(&places(&cage, 150)).unwrap().positions;
        let worst = points.into_iter().map(|point| near.distance(point)).fold(0.0, f32::max);
        assert!(
            worst <= made.tolerance && made.tolerance <= tolerance,
            "{name}: {worst}, {}, {tolerance}",
            made.tolerance
        );
    }
}

#[test]
fn a_mesh_has_the_topology_of_a_level() {
    let closed_pillow = planish_cages::mesh(pillow().positions()[..4].to_vec(), [[0, 1, 2, 3], [3, 2, 1, 0]]);
    for (name, cage) in cages(60, Trouble::Messy).chain([("two quads".to_owned(), closed_pillow)]) {
        let level = Report::new(&subdivide(&cage, 2).unwrap()).unwrap();
        for tolerance in [10.0, 0.01] {
            let mesh = Report::new(&tessellated(&cage, Target::tolerance(tolerance))).unwrap();
            let facts = |report: &Report| {
                (
                    report.euler_characteristic,
                    report.watertight,
                    report.components,
                    report.non_manifold_edges > 0,
                    report.flipped_edges > 0,
                )
            };
            assert_eq!(facts(&mesh), facts(&level), "{name}");
        }
    }
}

#[test]
fn no_triangle_is_degenerate_or_turned_over() {
    let star = planish_obj::parse(planish_assets::STAR.as_bytes(), None).unwrap().mesh;
    let rounded = Sharpen::default().angle(Some(45.0)).sharpness(5.0).apply(&cylinder(12)).unwrap().mesh;
    for cage in [jug(), star, cube(), creased_cube(2.5), creased_cube(10.0), rounded, cylinder(64)] {
        for tolerance in [1e-2, 1e-3, 1e-4] {
            assert_eq!(faults(&tessellated(&cage, Target::tolerance(tolerance))), 0);
        }
    }
}

#[test]
fn a_sharp_cube_is_twelve_triangles_with_a_normal_for_each_side() {
    let mesh = tessellated(&creased_cube(10.0), Target::tolerance(1e-5));
    assert_eq!((mesh.positions(), mesh.topology().face_count()), (cube().positions(), 12));
    for (corner, &vertex) in mesh.topology().indices().iter().enumerate() {
        let normal = Vec3::from(mesh.normals().unwrap().at(mesh.topology(), corner).unwrap());
        assert_near(
            [normal.abs().max_element(), normal.dot(mesh.positions()[vertex as usize].into())],
            [1.0; 2],
            1e-6,
        );
    }
}

#[test]
fn each_vertex_has_the_uv_colour_and_normal_of_its_place() {
    for (name, cage) in cages(10, Trouble::Smooth).filter(|(_, cage)| cage.uvs().is_some()) {
        // With UVs that are a cage's x and y but for their seams, each corner's is known from its position.
        let topology = cage.topology();
        let old = cage.uvs().unwrap();
        let mut values = old.values().to_vec();
        old.indices(topology).iter().zip(topology.indices()).for_each(|(&uv, &vertex)| {
            values[uv as usize] = *cage.positions()[vertex as usize].first_chunk().unwrap()
        });
        let uvs = planish_mesh::Attribute::indexed(values, old.indices(topology).to_vec()).ok();
        let cage = cage.clone().with_uvs(uvs).unwrap().with_colors(Some(cage.positions().to_vec())).unwrap();
        let flat = planish_cages::with_scheme(cage.clone(), planish_mesh::Scheme::Bilinear);
        let mesh = tessellated(&flat, Target::tolerance(0.01));
        for (corner, &vertex) in mesh.topology().indices().iter().enumerate() {
            assert_near(
                mesh.uvs().unwrap().at(mesh.topology(), corner).unwrap(),
                *mesh.positions()[vertex as usize].first_chunk().unwrap(),
                1e-6,
            );
        }
        let mesh = tessellated(&cage, Target::tolerance(0.01));
        assert!(
            mesh.colors().unwrap().iter().zip(mesh.positions()).all(|(&a, &b)| distance(a, b) < 1e-6),
            "{name}"
        );
    }
    let surface = LimitSurface::new(&cube()).unwrap();
    let mesh = tessellated(&cube(), Target::tolerance(0.01));
    let closest = surface.closest(mesh.positions()).unwrap();
    assert!(closest.distances.iter().all(|&distance| distance < 1e-6));
    let expected = surface.points(&closest.places).unwrap().normals;
    expected.into_iter().zip(mesh.normals().unwrap().values()).for_each(|(a, &b)| assert_near(a, b, 2e-3));
}

#[test]
fn triangles_take_their_faces_labels_and_holes_have_none() {
    let mut lid = Labels::default();
    lid.group = Some("lid".into());
    let topology = Topology::clone(cube().topology()).with_holes(vec![0]).unwrap();
    let cage = cube()
        .with_topology(topology)
        .unwrap()
        .with_parts(vec![
            Part::new(0..1, Labels::default()),
            Part::new(1..2, lid.clone()),
            Part::new(2..6, Labels::default()),
        ])
        .unwrap();
    let mesh = tessellated(&cage, Target::tolerance(0.01));
    assert_eq!((faces(&cage).len(), mesh.parts().len(), &mesh.parts()[0].labels), (5, 2, &lid));
    let is_on_top = |face: usize| {
        mesh.topology().face(face).iter().all(|&vertex| mesh.positions()[vertex as usize][2] > 0.49)
    };
    assert!(
        (0..mesh.topology().face_count())
            .all(|face| is_on_top(face) == mesh.parts()[0].faces.contains(&face))
    );
}

#[test]
fn a_budget_is_met_within_five_percent_and_says_its_tolerance() {
    for (cage, budget) in [
        (cube(), 300),
        (cube(), 5000),
        (jug(), 3000),
        (jug(), 20_000),
        (creased_cube(2.0), 1000),
        (cylinder(7), 777),
    ] {
        let surface = LimitSurface::new(&cage).unwrap();
        let made = surface.tessellate(&Target::triangles(budget)).unwrap();
        let count = made.mesh.topology().face_count();
        let near = Near::new(&made.mesh, made.tolerance);
        assert!(count <= budget && count >= budget * 95 / 100, "{count} of {budget}");
        assert!(
            surface
                .points(&places(&cage, 40))
                .unwrap()
                .positions
                .iter()
                .all(|&point| near.distance(point).is_finite())
        );
    }
    let surface = LimitSurface::new(&cube()).unwrap();
    assert_eq!(
        surface.tessellate(&Target::triangles(11)).unwrap_err(),
        Error::TooFewTriangles { fewest: 12 }
    );
    assert_eq!(tessellated(&creased_cube(10.0), Target::triangles(1000)).topology().face_count(), 12);
}

#[test]
fn no_edge_is_longer_than_asked() {
    for (name, cage) in cages(10, Trouble::Messy).chain([("sharp".to_owned(), creased_cube(10.0))]) {
        let mesh = tessellated(&cage, Target::tolerance(0.02).max_edge(Some(0.15)));
        let length = |[a, b]: [u32; 2]| distance(mesh.positions()[a as usize], mesh.positions()[b as usize]);
        assert!(mesh.topology().edges().all(|edge| length(edge.vertices) <= 0.15), "{name}");
    }
}

#[test]
fn what_cannot_be_done_is_refused_with_what_can() {
    let surface = LimitSurface::new(&jug()).unwrap();
    let small = |target: Target| surface.tessellate(&target.max_memory(20 << 20));
    let Err(Error::TooManyTriangles { tolerance, .. }) = small(Target::tolerance(5e-6)) else { panic!() };
    assert!(small(Target::tolerance(tolerance)).unwrap().mesh.topology().face_count() > 30_000);
    for impossible in [1e-9, 0.0, -1.0, f32::NAN] {
        let Err(Error::TooFine { finest }) = small(Target::tolerance(impossible)) else { panic!() };
        assert!(small(Target::tolerance(finest)).is_ok());
    }
    let Err(Error::TooManyTriangles { tolerance, max_edge, .. }) =
        small(Target::tolerance(0.01).max_edge(Some(1e-4)))
    else {
        panic!()
    };
    assert!(small(Target::tolerance(tolerance).max_edge(max_edge)).is_ok());
    assert!(matches!(small(Target::triangles(1 << 30)), Err(Error::TooManyTriangles { .. })));
}

#[test]
#[cfg(feature = "rayon")]
fn any_number_of_threads_gives_the_same_bits() {
    for (_, cage) in cages(4, Trouble::Degenerate).skip(6).chain([(String::new(), jug())]) {
        let [one, two, seven] = [1, 2, 7].map(|threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let surface = LimitSurface::new(&cage).unwrap();
                let mesh = surface.tessellate(&Target::triangles(9000)).unwrap().mesh;
                let closest = (surface.closest(cage.positions()).unwrap(), surface.scatter(5000, 3).unwrap());
                (
                    mesh.positions().to_vec(),
                    mesh.topology().indices().to_vec(),
                    mesh.normals().cloned(),
                    mesh.uvs().cloned(),
                    closest,
                )
            })
        });
        assert!(one == two && one == seven);
    }
}

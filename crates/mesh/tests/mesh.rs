//! Construction, edges, triangles, welding and reports.

use planish_cages::{Trouble, cube, cylinder, icosahedron, mesh, random, spindle};
use planish_mesh::{
    Attribute, Crease, Error, Labels, Mesh, Part, Report, Scheme, Topology, VertexBuffer, linear_color, weld,
    weld_positions,
};

/// The signed area of each triangle of a polygon in the plane z = 0.
fn triangle_areas(outline: &[[f32; 2]]) -> Vec<f32> {
    let polygon =
        mesh(outline.iter().map(|&[x, y]| [x, y, 0.0]).collect(), [Vec::from_iter(0..outline.len() as u32)]);
    let area = |corners: [u32; 3]| {
        let [a, b, c] = corners.map(|corner| outline[corner as usize]);
        ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2.0
    };
    polygon.triangles().into_iter().map(area).collect()
}

/// The cube with four vertices of its own for each face.
fn loose_cube() -> Mesh {
    let cube = cube();
    let positions = cube.topology().indices().iter().map(|&vertex| cube.positions()[vertex as usize]);
    mesh(positions.collect(), (0..6).map(|face| [0, 1, 2, 3].map(|corner| 4 * face + corner)))
}

#[test]
fn construction_refuses_what_is_not_a_mesh() {
    assert_eq!(Topology::from_faces(3, [[0, 1]]).unwrap_err(), Error::ShortFace { face: 0, corners: 2 });
    assert!(matches!(Topology::from_faces(3, [[0, 1, 3]]), Err(Error::IndexOutOfRange { index: 3, .. })));
    assert!(matches!(Topology::from_triangles(3, vec![0, 1, 2, 0]), Err(Error::WrongCount { .. })));
    assert!(matches!(cube().with_positions(vec![]), Err(Error::WrongCount { found: 0, expected: 8, .. })));
    assert!(Attribute::indexed(vec![[0.0; 2]], vec![1]).is_err());
    assert!(Topology::clone(cube().topology()).with_creases(vec![Crease::new(0, 8, 1.0)]).is_err());
    assert_eq!(cube().with_parts(vec![Part::new(1..6, Labels::default())]).unwrap_err(), Error::BrokenParts);
}

#[test]
fn concave_polygons_are_covered_once_from_any_first_corner() {
    let dart = vec![[0., 0.], [2., 1.], [0., 2.], [1., 1.]];
    let horseshoe = vec![[0., 0.], [3., 0.], [3., 3.], [2., 3.], [2., 1.], [1., 1.], [1., 3.], [0., 3.]];
    for (mut outline, area) in [(dart, 1.0), (horseshoe, 7.0)] {
        for _ in 0..outline.len() {
            outline.rotate_left(1);
            let areas = triangle_areas(&outline);
            assert_eq!(areas.len(), outline.len() - 2);
            assert!(areas.iter().all(|&area| area >= 0.0), "{outline:?} gave {areas:?}");
            assert_eq!(areas.iter().sum::<f32>(), area);
        }
    }
}

#[test]
fn closed_shapes_obey_eulers_formula() {
    for (shape, edges) in [(cube(), 12), (icosahedron(), 30), (cylinder(7), 21), (spindle(360), 1080)] {
        let report = Report::new(&shape).unwrap();
        assert_eq!((report.edges, report.euler_characteristic, report.components), (edges, 2, 1));
        assert_eq!(shape.topology().edges().filter(|edge| !edge.boundary).count(), edges);
        assert!(report.watertight);
    }
}

#[test]
fn a_cube_has_its_area_volume_and_poles() {
    let report = Report::new(&cube()).unwrap();
    assert_eq!((report.area, report.volume, report.poles), (24.0, 8.0, [(3, 8)].into()));
}

#[test]
fn a_report_counts_a_flipped_face_a_fin_and_a_stray_vertex() {
    let mut faces: Vec<Vec<u32>> = cube().topology().faces().map(<[u32]>::to_vec).collect();
    faces[0].reverse();
    faces.push(vec![4, 5, 8]);
    let report = Report::new(&mesh([cube().positions(), &[[0., -3., 3.], [1.; 3]]].concat(), faces)).unwrap();
    assert_eq!((report.flipped_faces, report.flipped_edges), (1, 4));
    assert_eq!((report.non_manifold_edges, report.boundary_edges), (1, 2));
    assert_eq!((report.unused_vertices, report.duplicate_positions, report.watertight), (1, 1, false));
}

#[test]
fn edges_are_the_distinct_sides_of_the_faces() {
    for seed in 0..100 {
        let cage = random(seed, Scheme::CatmullClark, Trouble::Messy);
        let ordered = |a: u32, b: u32| [a.min(b), a.max(b)];
        let sides = cage
            .topology()
            .faces()
            .flat_map(|face| (0..face.len()).map(move |i| ordered(face[i], face[(i + 1) % face.len()])));
        let expected = Vec::from_iter(std::collections::BTreeSet::from_iter(sides));
        let mut found: Vec<_> =
            cage.topology().edges().map(|e| ordered(e.vertices[0], e.vertices[1])).collect();
        found.sort_unstable();
        assert_eq!(found, expected, "seed {seed}");
    }
}

#[test]
fn edges_are_numbered_by_their_lowest_corners_and_each_side_knows_its_direction() {
    for seed in 0..100 {
        let cage = random(seed, Scheme::CatmullClark, Trouble::Messy);
        let indices = cage.topology().indices();
        let adjacency = cage.topology().adjacency().unwrap();
        assert!(adjacency.edges.is_sorted_by(|a, b| a < b), "seed {seed}");
        let mut spokes = vec![u32::MAX; indices.len()];
        for (edge, &first) in adjacency.edges.iter().enumerate() {
            assert_eq!(adjacency.sides(edge).min(), Some(first as usize), "seed {seed}");
            for side in adjacency.sides(edge) {
                spokes[side] = 2 * edge as u32 + u32::from(indices[side] != indices[first as usize]);
            }
        }
        assert_eq!(adjacency.spokes, spokes, "seed {seed}");
    }
}

#[test]
fn welding_closes_a_loose_cube_and_keeps_its_seams() {
    let uvs = Attribute::per_vertex((0..24).map(|corner| [corner as f32, 0.0]).collect());
    let welded = weld(&loose_cube().with_uvs(Some(uvs)).unwrap(), 0.0).unwrap().mesh;
    assert_eq!(welded.positions().len(), 8);
    assert!(Report::new(&welded).unwrap().watertight);
    assert!((0..24).all(|c| welded.uvs().unwrap().at(welded.topology(), c) == Some([c as f32, 0.0])));
}

#[test]
fn welding_by_distance_does_not_chain() {
    let row = [0.0, 0.6, 1.2, -0.0, f32::NAN, f32::NAN].map(|x| [x, 0.0, 0.0]);
    assert_eq!(weld_positions(&row, 1.0), [0, 0, 1, 0, 2, 3]);
    assert_eq!(weld_positions(&row, 0.0), [0, 1, 2, 0, 3, 4]);
}

#[test]
fn welding_by_distance_finds_what_comparing_all_pairs_does() {
    let mut rng = fastrand::Rng::with_seed(3);
    for distance in [1e-4, 3e-3, 0.02, 0.3] {
        let clusters = Vec::from_iter((0..150).map(|_| [0; 3].map(|_| 2.0 * rng.f32() - 1.0)));
        let points =
            Vec::from_iter((0..900).map(|k| clusters[k % 150].map(|x| x + 1.5 * distance * rng.f32())));
        let mut leaders: Vec<[f32; 3]> = Vec::new();
        let mut expected = Vec::new();
        for &point in &points {
            let square = |leader: &[f32; 3]| {
                (0..3).map(|k| (f64::from(leader[k]) - f64::from(point[k])).powi(2)).sum::<f64>()
            };
            let found = leaders.iter().position(|leader| square(leader).sqrt() <= f64::from(distance));
            expected.push(found.unwrap_or(leaders.len()) as u32);
            leaders.extend(found.is_none().then_some(point));
        }
        assert!(leaders.len() < 600);
        assert_eq!(weld_positions(&points, distance), expected);
    }
}

#[test]
fn a_vertex_buffer_duplicates_only_where_corners_differ() {
    let top_apart = (0..24).map(|corner| u32::from(corner / 4 == 1)).collect();
    let uvs = Attribute::indexed(vec![[0.0; 2], [1.0; 2]], top_apart).unwrap();
    let buffer = VertexBuffer::new(&cube().with_uvs(Some(uvs)).unwrap());
    assert_eq!((buffer.positions.len(), buffer.triangles.len()), (8 + 4, 12));
    assert_eq!(buffer.positions[..8], *cube().positions());
    assert!(buffer.triangles[2..4].as_flattened().iter().all(|&v| buffer.uvs[v as usize] == [1.0; 2]));
}

#[test]
fn middle_grey_is_a_fifth_of_the_light() {
    planish_cages::assert_near(linear_color([0.0, 0.5, 1.0]), [0.0, 0.214_041, 1.0], 1e-6);
}

#[test]
fn a_huge_face_is_covered_once_whatever_its_shape() {
    let mut rng = fastrand::Rng::with_seed(5);
    let mut ring = |count: usize, radius: f32, roughness: f32| {
        let point = |step: usize| {
            let (sin, cos) = (std::f32::consts::TAU * step as f32 / count as f32).sin_cos();
            [cos, sin, 0.0].map(|x| x * radius)
        };
        Vec::from_iter(
            (0..count)
                .map(point)
                .map(|point| (point, 1.0 - roughness * rng.f32()))
                .map(|(point, radius)| point.map(|x| x * radius)),
        )
    };
    let star = ring(20_000, 1.0, 0.8);
    let circle = ring(20_000, 1.0, 0.0);
    let mut hole = ring(500, 0.5, 0.5);
    hole[1..].reverse();
    // A cut leads to the hole and back, and one corner is written twice.
    let washer = [&circle[..], &circle[..1], &hole[..], &hole[..1], &hole[..1]].concat();
    let teeth = (0..4000).flat_map(|tooth| {
        [[0, 1], [0, 9], [1, 9], [1, 1]].map(|[x, y]| [-(2 * tooth + x) as f32, y as f32, 0.0])
    });
    let comb = Vec::from_iter(teeth.chain([[-7999.0, 0.0, 0.0], [0.0; 3]]));
    let turned = comb.iter().map(|&[x, y, z]| [y, -x, z]).collect();
    for points in [star, circle, washer, comb, turned] {
        let twice_area = |corners: &[u32]| -> f64 {
            let point = |slot: usize| points[corners[slot % corners.len()] as usize].map(f64::from);
            (0..corners.len())
                .map(|slot| point(slot)[0] * point(slot + 1)[1] - point(slot)[1] * point(slot + 1)[0])
                .sum()
        };
        let face = Vec::from_iter(0..points.len() as u32);
        let triangles = planish_cages::mesh(points.clone(), [&face]).triangles();
        let covered: f64 = triangles.iter().map(|triangle| twice_area(triangle).abs()).sum();
        assert!((covered / twice_area(&face) - 1.0).abs() < 1e-6, "{covered} for {}", twice_area(&face));
        assert!(
            triangles.len() == points.len() - 2
                && triangles.iter().all(|triangle| twice_area(triangle) > -1e-9)
        );
    }
}

#[test]
fn a_mesh_gives_up_its_arrays_with_no_copy_unless_they_are_shared() {
    let uvs = planish_mesh::Attribute::indexed(vec![[0.5; 2]], vec![0; 24]).unwrap();
    let mesh = cube().with_uvs(Some(uvs)).unwrap();
    let places = (
        mesh.positions().as_ptr(),
        mesh.topology().indices().as_ptr(),
        mesh.uvs().unwrap().values().as_ptr(),
    );
    let copy = mesh.clone().into_arrays();
    let arrays = mesh.into_arrays();
    assert_eq!((arrays.positions.as_ptr(), arrays.indices.as_ptr(), arrays.uvs.as_ptr()), places);
    assert!(
        copy == arrays
            && copy.positions.as_ptr() != places.0
            && arrays.face_sizes == [(4, 6)]
            && arrays.uv_indices.len() == 24
    );
}

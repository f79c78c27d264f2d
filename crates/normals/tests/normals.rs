//! Normals whose values are known, and what holds for all.

use planish_cages::{Trouble, assert_near, cube, cylinder, distance, icosahedron, mesh, random, spindle};
use planish_mesh::{Attribute, Crease, Mesh, Scheme, Topology};
use planish_normals::{
    Options, Shading, Smoother, Source, VertexBuffer, Weight, corner_normals, face_normals, vertex_normals,
};

const WEIGHTS: [Weight; 4] = [Weight::Uniform, Weight::Area, Weight::Angle, Weight::Max];

fn at_corners(mesh: &Mesh, options: Options) -> Vec<[f32; 3]> {
    let normals = corner_normals(mesh, &options).unwrap();
    let topology = mesh.topology();
    (0..topology.indices().len()).map(|corner| normals.at(topology, corner).unwrap()).collect()
}

fn unit(vector: [f32; 3]) -> [f32; 3] {
    vector.map(|x| x / distance(vector, [0.0; 3]))
}

fn every_option() -> impl Iterator<Item = Options> {
    WEIGHTS.into_iter().flat_map(|weight| {
        let smooth = Options::default().weight(weight);
        let split =
            [smooth.split_deviation(Some(0.5)), smooth.smooth_angle(Some(40.0)), smooth.creases(true)];
        split.into_iter().chain([smooth, smooth.shading(Shading::Flat)])
    })
}

#[test]
fn a_cube_and_an_icosahedron_split_just_under_their_deviations() {
    for (shape, [under, over]) in [(cube(), [0.919, 0.920]), (icosahedron(), [0.640, 0.641])] {
        let split = |threshold| at_corners(&shape, Options::default().split_deviation(Some(threshold)));
        assert_eq!(split(under), at_corners(&shape, Options::default().shading(Shading::Flat)));
        for (normal, &vertex) in split(over).into_iter().zip(shape.topology().indices()) {
            assert_near(normal, unit(shape.positions()[vertex as usize]), 1e-5);
        }
    }
}

#[test]
fn a_cylinder_at_thirty_degrees_has_a_smooth_barrel_and_flat_caps() {
    let shape = cylinder(24);
    let options = Options::default().smooth_angle(Some(30.0));
    for (corner, normal) in at_corners(&shape, options).into_iter().enumerate() {
        let [x, y, z] = shape.positions()[shape.topology().indices()[corner] as usize];
        assert_near(normal, if corner < 4 * 24 { [x, y, 0.0] } else { [0.0, 0.0, 2.0 * z - 1.0] }, 1e-5);
    }
    let split = Source::Auto.apply(&shape, &Options::default()).unwrap();
    assert_eq!(VertexBuffer::new(&split).positions.len(), 2 * 48);
}

#[test]
fn each_weight_follows_its_formula() {
    // At the origin, a right angle between sides of 1 and 2 faces +z, and 45° between 2 and 3√2 faces +x.
    let corner = mesh(vec![[0.; 3], [1., 0., 0.], [0., 2., 0.], [0., 3., 3.]], [[0, 1, 2], [0, 2, 3]]);
    for (weight, [x, z]) in WEIGHTS.into_iter().zip([[1.0, 1.0], [3.0, 1.0], [45.0, 90.0], [1.0 / 12.0, 0.5]])
    {
        assert_near(vertex_normals(&corner, weight).unwrap()[0], unit([x, 0.0, z]), 2e-5);
    }
}

#[test]
fn a_bent_quad_has_one_normal_from_any_first_corner() {
    for first in 0..4 {
        let points = vec![[0., 0., 0.], [1., 0., 1.], [1., 1., 0.], [0., 1., 1.]];
        assert_eq!(
            face_normals(&mesh(points, [[0, 1, 2, 3].map(|i| (i + first) % 4)])).unwrap(),
            [[0., 0., 1.]]
        );
    }
}

#[test]
fn creases_split_only_their_own_vertices() {
    let rim = [[4, 5], [5, 7], [7, 6], [6, 4]].map(|[a, b]| Crease::new(a, b, 1.0));
    let creased = cube().with_topology(Topology::clone(cube().topology()).with_creases(rim.into()).unwrap());
    let normals = at_corners(&creased.unwrap(), Options::default().creases(true));
    assert_near(normals[0], unit([-1.0; 3]), 1e-5);
    assert_eq!(normals[4..8], [[0.0, 0.0, 1.0]; 4]);
    assert_near(normals[10], unit([1.0, -1.0, 0.0]), 1e-5);
}

#[test]
fn the_five_sources_keep_reverse_generate_or_drop() {
    let tilted = Attribute::per_vertex(vec![[0.6, 0.0, 0.8]; 3]);
    let triangle =
        mesh(vec![[0.; 3], [1., 0., 0.], [0., 1., 0.]], [[0, 1, 2]]).with_normals(Some(tilted)).unwrap();
    let cases = [
        (Source::None, None),
        (Source::Auto, Some([0.6, 0.0, 0.8])),
        (Source::Original, Some([0.6, 0.0, 0.8])),
        (Source::Reversed, Some([-0.6, 0.0, -0.8])),
        (Source::Generate, Some([0.0, 0.0, 1.0])),
        (Source::GenerateFlipped, Some([0.0, 0.0, -1.0])),
    ];
    for (source, expected) in cases {
        let mesh = source.apply(&triangle, &Options::default()).unwrap();
        assert_eq!(mesh.normals().map(|normals| normals.values()[0]), expected, "{source:?}");
    }
}

#[test]
fn degenerate_meshes_get_unit_normals() {
    let points = vec![[0.; 3], [1., 0., 0.], [0., 1., 0.], [2., 0., 0.], [5.; 3]];
    let cancelling_flat_and_unused = mesh(points, [[0, 1, 2], [2, 1, 0], [0, 1, 3], [3, 3, 3]]);
    let cages = (0..20).map(|seed| random(seed, Scheme::CatmullClark, Trouble::Degenerate));
    for cage in cages.chain([cancelling_flat_and_unused]) {
        let by_corner =
            every_option().flat_map(|options| corner_normals(&cage, &options).unwrap().values().to_vec());
        for normal in by_corner.chain(vertex_normals(&cage, Weight::Angle).unwrap()) {
            assert_near([distance(normal, [0.0; 3])], [1.0], 1e-5);
        }
    }
}

#[test]
fn scale_changes_nothing() {
    for (seed, scale) in (0..20).zip([1e-6, 1e6].into_iter().cycle()) {
        let cage = random(seed, Scheme::CatmullClark, Trouble::Messy);
        let scaled =
            cage.clone().with_positions(cage.positions().iter().map(|p| p.map(|x| x * scale)).collect());
        for options in every_option() {
            let pairs =
                at_corners(scaled.as_ref().unwrap(), options).into_iter().zip(at_corners(&cage, options));
            pairs.for_each(|(found, expected)| assert_near(found, expected, 1e-4));
        }
    }
}

#[test]
#[cfg(feature = "rayon")]
fn any_number_of_threads_gives_the_same_bits() {
    let shape = spindle(20_000);
    let [one, seven] = [1, 7].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| every_option().take(5).map(|options| at_corners(&shape, options)).collect::<Vec<_>>())
    });
    assert!(one == seven);
}

#[test]
fn a_smoother_follows_a_moving_mesh() {
    let shape = spindle(20_000);
    let mut normals = vec![[0.0; 3]; 20_002];
    let mut smoother = Smoother::from_triangles(20_002, shape.topology().indices(), Weight::Area).unwrap();
    smoother.update(shape.positions(), &mut normals).unwrap();
    let turned: Vec<_> = shape.positions().iter().map(|&[x, y, z]| [z, x, y]).collect();
    smoother.update(&turned, &mut normals).unwrap();
    normals.into_iter().zip(turned).for_each(|(normal, point)| assert_near(normal, point, 1e-3));
    assert!(smoother.update(shape.positions(), &mut []).is_err());
}

#[test]
#[cfg(feature = "tangents")]
fn tangents_run_along_u_and_note_mirroring() {
    let square = mesh(vec![[0.; 3], [1., 0., 0.], [1., 1., 0.], [0., 1., 0.]], [[0, 1, 2, 3]]);
    for side in [1.0, -1.0] {
        let uvs = Attribute::per_vertex(square.positions().iter().map(|&[x, y, _]| [side * y, -x]).collect());
        let mesh = Source::Generate.apply(&square, &Options::default()).unwrap().with_uvs(Some(uvs)).unwrap();
        assert_eq!(planish_normals::tangents(&mesh).unwrap().values(), [[0.0, side, 0.0, side]; 4]);
    }
}

//! Creases that go from one version of a cage to another, and distances between versions.

mod folder;

use glam::{DVec3, Vec3A};
use planish::{Creasing, Model, Reference};
use planish_cages::{cube, files, mesh};
use planish_mesh::{Crease, Mesh, SharpVertex, Topology};

use self::folder::{Folder, read};

/// A flat grid with a vertex at each of these x and y.
fn grid(xs: &[f32], ys: &[f32]) -> Mesh {
    let points = ys.iter().flat_map(|&y| xs.iter().map(move |&x| [x, y, 0.0]));
    let width = xs.len() as u32;
    let firsts = (0..width * (ys.len() as u32 - 1)).filter(|first| first % width + 1 < width);
    mesh(points.collect(), firsts.map(|first| [first, first + 1, first + width + 1, first + width]))
}

/// Three by two squares, with the middle row of edges sharp by 1, 2 and 3, and a sharp vertex at (2, 0).
fn creased() -> Mesh {
    let cage = grid(&[0., 1., 2., 3.], &[0., 1., 2.]);
    let topology = Topology::clone(cage.topology())
        .with_creases((0..3).map(|i| Crease::new(4 + i, 5 + i, 1.0 + i as f32)).collect());
    cage.with_topology(topology.unwrap().with_sharp_vertices(vec![SharpVertex::new(2, 7.0)]).unwrap())
        .unwrap()
}

/// Each site that arrives, as the x of its ends and its sharpness, and how many do not.
fn carried(to: Mesh) -> (Vec<[f32; 3]>, usize) {
    let (carried, lost) = Creasing::of(&creased().into()).carried_to(&to.clone().into()).unwrap();
    let x = |vertex: u32| to.positions()[vertex as usize][0];
    (carried.on(0).map(|([a, b], sharpness)| [x(a), x(b), sharpness]).collect(), lost)
}

#[test]
fn the_same_faces_take_creases_by_index_however_far_they_have_moved() {
    let expected = vec![[70., 70., 7.], [50., 60., 1.], [60., 70., 2.], [70., 80., 3.]];
    assert_eq!(carried(grid(&[50., 60., 70., 80.], &[0., 5., 9.])), (expected, 0));
}

#[test]
fn an_edge_that_a_new_loop_cuts_gives_its_crease_to_each_piece() {
    let expected =
        vec![[2.1, 2.1, 7.], [0., 1., 1.], [1., 1.2, 2.], [1.2, 1.5, 2.], [1.5, 2.1, 2.], [2.1, 3., 3.]];
    assert_eq!(carried(grid(&[0., 1., 1.2, 1.5, 2.1, 3.], &[0., 0.9, 1.05, 2.])), (expected, 0));
}

#[test]
fn what_is_gone_is_counted_and_given_to_no_neighbour() {
    assert_eq!(carried(grid(&[0., 1., 3.], &[0., 1., 2.])), (vec![[0., 1., 1.]], 3));
    assert_eq!(carried(grid(&[0., 1., 2., 3.], &[0., 2.])), (vec![[2., 2., 7.]], 3));
}

#[test]
fn a_file_takes_the_creases_of_another_in_place_of_its_own() {
    let folder = Folder::new();
    // As one mesh, the stage's two instances have twice its creases.
    let (merged, _) = folder.save(&folder.model("creased.usda", files::usda()), "creased.obj", 0);
    let other = files::usda().replace("[0, 1, 3]", "[4, 5, 7]").replace("(3, 0, 0)", "(9, 9, 9)");
    let mut reading = planish::Reading::default();
    reading.creases = Some(merged.path().to_owned());
    let model = planish::read(folder.model("other.usda", other).path(), &reading).unwrap();
    let expected = Creasing::of(read(&folder.path("creased.usda")).asset()).sharpness;
    assert_eq!((Creasing::of(model.asset()).sharpness, expected.len()), (expected, 3));
    assert!(model.journal().warnings.is_empty() && model.files().any(|file| file == merged.path()));

    let flat = Model::new("flat", grid(&[50., 51.], &[0., 1.]), &Default::default());
    let warnings = planish::read(folder.save(&flat, "flat.obj", 0).0.path(), &reading)
        .unwrap()
        .journal()
        .warnings
        .clone();
    assert_eq!((warnings[0].code.name(), warnings[0].count), ("creases-lost", 6));
}

#[test]
fn a_cage_is_measured_from_its_limit_and_a_scan_as_it_is() {
    let distance = |other: Mesh, point: [f64; 3]| {
        let other = Model::new("other", other, &Default::default());
        let reference = Reference::new(
            &other,
            &cube().into(),
            Default::default(),
            &Default::default(),
            &mut Default::default(),
        )
        .unwrap();
        reference.distances(&[DVec3::from(point)], &[Vec3A::ONE.normalize()]).unwrap()[0]
    };
    let triangles = cube()
        .triangles()
        .into_iter()
        .map(|corners| corners.map(|corner| cube().topology().indices()[corner as usize]));
    let scan = mesh(cube().positions().to_vec(), triangles);
    // A cube's corner has its limit at half its distance.
    let cases = [
        (cube(), [1.0; 3], 0.75f32.sqrt()),
        (scan.clone(), [2.0; 3], 3f32.sqrt()),
        (scan, [0.2, 0.75, 0.1], -0.25),
    ];
    for (other, point, expected) in cases {
        assert!((distance(other, point) - expected).abs() < 1e-4, "{point:?}");
    }
    let cloud = mesh(cube().positions().to_vec(), [[0; 3]; 0]);
    assert!((distance(cloud, [1.5; 3]) - 0.75f32.sqrt()).abs() < 1e-4);
}

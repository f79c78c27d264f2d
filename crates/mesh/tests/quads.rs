//! Finding quads again in their triangles.

use std::collections::HashSet;

use planish_cages::{cube, mesh};
use planish_mesh::{Attribute, Crease, Labels, Mesh, Part, Topology, join_quads};

/// Quads round a ring, each leaning by `shear` of its height.
fn torus(shear: f32) -> Mesh {
    let around = 40;
    let across = 16;
    let point = |vertex: u32| {
        let u = (vertex / across) as f32;
        let v = (vertex % across) as f32;
        let tube = v / across as f32 * std::f32::consts::TAU;
        let turn = std::f32::consts::TAU / around as f32;
        let angle = (u + shear * 2.5 * tube.sin()) * turn;
        let radius = 2.5 + tube.cos();
        [radius * angle.cos(), radius * angle.sin(), tube.sin()]
    };
    let quad = |face: u32| {
        [(0, 0), (1, 0), (1, 1), (0, 1)]
            .map(|(u, v)| (face / across + u) % around * across + (face + v) % across)
    };
    mesh((0..around * across).map(point).collect(), (0..around * across).map(quad))
}

fn halves(quads: &Mesh, mut is_cut_across: impl FnMut() -> bool) -> Vec<[u32; 3]> {
    let cut = |face: &[u32]| {
        if is_cut_across() { [[1, 2, 3], [1, 3, 0]] } else { [[0, 1, 2], [0, 2, 3]] }
            .map(|half| half.map(|k| face[k]))
    };
    quads.topology().faces().flat_map(cut).collect()
}

fn share_found(quads: &Mesh, triangles: Vec<[u32; 3]>) -> f32 {
    let sorted = |face: &[u32]| std::collections::BTreeSet::from_iter(face.iter().copied());
    let joined = join_quads(&mesh(quads.positions().to_vec(), triangles)).unwrap();
    let found: HashSet<_> = joined.topology().faces().map(sorted).collect();
    quads.topology().faces().filter(|face| found.contains(&sorted(face))).count() as f32
        / quads.topology().face_count() as f32
}

#[test]
fn shuffled_triangles_pair_up_by_their_shape() {
    let quads = torus(0.3);
    let mut rng = fastrand::Rng::with_seed(1);
    let mut triangles = halves(&quads, || rng.bool());
    rng.shuffle(&mut triangles);
    assert!(share_found(&quads, triangles) >= 0.96);
}

#[test]
fn an_exporters_order_tells_what_shape_cannot() {
    let quads = torus(1.5);
    let joined = join_quads(&mesh(quads.positions().to_vec(), halves(&quads, || false))).unwrap();
    assert_eq!(joined.topology().indices(), quads.topology().indices());
    let mut shuffled = halves(&quads, || false);
    fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
    assert!(share_found(&quads, shuffled) < 0.9);
}

#[test]
fn nothing_is_joined_across_a_crease_a_seam_or_a_change_of_labels() {
    let square = mesh(cube().positions()[..4].to_vec(), [[0, 1, 3], [0, 3, 2]]);
    let faces = |mesh: Result<Mesh, _>| join_quads(&mesh.unwrap()).unwrap().topology().face_count();
    let uvs = |indices: [u32; 6]| {
        Attribute::indexed(vec![[0.0; 2], [1.0, 0.0], [1.0; 2], [0.0, 1.0], [0.5; 2]], indices.into()).ok()
    };
    let mut other = Labels::default();
    other.smoothing_group = 1;
    assert_eq!(faces(square.clone().with_uvs(uvs([0, 1, 2, 0, 2, 3]))), 1);
    assert_eq!(faces(square.clone().with_uvs(uvs([0, 1, 2, 4, 2, 3]))), 2);
    assert_eq!(
        faces(square.clone().with_parts(vec![Part::new(0..1, Labels::default()), Part::new(1..2, other)])),
        2
    );
    assert_eq!(
        faces(square.clone().with_topology(
            Topology::clone(square.topology()).with_creases(vec![Crease::new(3, 0, 1.0)]).unwrap()
        )),
        2
    );
}

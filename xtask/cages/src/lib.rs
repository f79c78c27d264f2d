//! Cages for tests: a few whose answers are known, and seeded random ones with every kind of trouble.

mod fan;
pub mod files;
mod near;
mod random;
mod rig;

use std::f32::consts::TAU;

pub use fan::single_fan_is_open;
pub use near::Near;
use planish_mesh::{Mesh, Scheme, Topology};
pub use random::{Trouble, random};
pub use rig::Limb;

/// A mesh from its positions and faces.
pub fn mesh<F: AsRef<[u32]>>(positions: Vec<[f32; 3]>, faces: impl IntoIterator<Item = F>) -> Mesh {
    let topology = Topology::from_faces(positions.len(), faces).unwrap();
    Mesh::new(positions, topology).unwrap()
}

/// Corners at plus and minus one. Vertex `i` has x, y and z in its bits 0, 1 and 2.
pub fn cube() -> Mesh {
    let corners = (0..8).map(|i| [0, 1, 2].map(|bit| (i >> bit & 1) as f32 * 2.0 - 1.0));
    mesh(
        corners.collect(),
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]],
    )
}

/// A regular icosahedron with edges of length two.
pub fn icosahedron() -> Mesh {
    let golden = (1.0 + 5f32.sqrt()) / 2.0;
    let pairs = [[1.0, golden], [-1.0, golden], [1.0, -golden], [-1.0, -golden]];
    let points: Vec<[f32; 3]> =
        pairs.into_iter().flat_map(|[a, b]| [[0.0, a, b], [a, b, 0.0], [b, 0.0, a]]).collect();
    let is_face = |&[a, b, c]: &[u32; 3]| {
        let [p, q, r] = [a, b, c].map(|vertex| points[vertex as usize]);
        let volume: f32 =
            (0..3).map(|i| p[i] * (q[(i + 1) % 3] * r[(i + 2) % 3] - q[(i + 2) % 3] * r[(i + 1) % 3])).sum();
        a < b.min(c)
            && volume > 0.0
            && [distance(p, q), distance(q, r), distance(r, p)].iter().all(|&side| side < 2.1)
    };
    mesh(points.clone(), (0..12 * 12 * 12).map(|i| [i / 144, i / 12 % 12, i % 12]).filter(is_face))
}

/// A unit cylinder along z: the quads of its barrel, then its two caps.
pub fn cylinder(sides: u32) -> Mesh {
    let points = (0..2 * sides).map(|i| (TAU * (i % sides) as f32 / sides as f32, (i / sides) as f32));
    let barrel = (0..sides).map(|i| vec![i, (i + 1) % sides, (i + 1) % sides + sides, i + sides]);
    let caps = [(0..sides).rev().collect(), (sides..2 * sides).collect()];
    mesh(points.map(|(angle, z)| [angle.cos(), angle.sin(), z]).collect(), barrel.chain(caps))
}

/// Two cones base to base, whose tips have this valence.
pub fn spindle(valence: u32) -> Mesh {
    let rim =
        (0..valence).map(|i| TAU * i as f32 / valence as f32).map(|angle| [angle.cos(), angle.sin(), 0.0]);
    let faces =
        (0..valence).flat_map(|i| [[i, (i + 1) % valence, valence], [(i + 1) % valence, i, valence + 1]]);
    mesh(rim.chain([[0.0, 0.0, 1.0], [0.0, 0.0, -1.0]]).collect(), faces)
}

/// Two quads that share two edges, and so a vertex of valence 2.
pub fn pillow() -> Mesh {
    mesh(
        vec![[0., 0., 0.], [1., 0., 0.], [1., 1., 0.], [0., 1., 0.], [0.5, 0.5, 0.5]],
        [[0, 1, 2, 4], [0, 4, 2, 3]],
    )
}

/// A cage under another scheme.
pub fn with_scheme(cage: Mesh, scheme: Scheme) -> Mesh {
    let mut rules = cage.rules();
    rules.scheme = scheme;
    cage.with_rules(rules)
}

/// `each` places in every domain of some faces, as a face, a corner and `[u, v]`. Half are crowded toward the
/// sides and corners, where a surface is hardest, but none is within `margin` of a side.
pub fn places(
    cage: &Mesh,
    faces: impl Iterator<Item = usize>,
    each: usize,
    margin: f32,
) -> Vec<(u32, u32, [f32; 2])> {
    let mut rng = fastrand::Rng::with_seed(7);
    let is_loop = cage.rules().scheme == Scheme::Loop;
    let mut places = Vec::new();
    for face in faces {
        let size = cage.topology().face(face).len();
        for slot in 0..each * if is_loop || size == 4 { 1 } else { size } {
            let mut coordinate = || match (slot % 2, 0.5 * (2.0 * margin).powf(rng.f32()), rng.bool()) {
                (0, ..) => margin + (1.0 - 2.0 * margin) * rng.f32(),
                (_, near, is_far) => {
                    if is_far {
                        1.0 - near
                    } else {
                        near
                    }
                }
            };
            let [u, v] = [coordinate(), coordinate()];
            let folded = if u + v > 1.0 { [1.0 - u, 1.0 - v] } else { [u, v] };
            places.push((
                face as u32,
                (slot / each) as u32,
                if is_loop { folded.map(|x| x * (1.0 - 3.0 * margin) + margin) } else { [u, v] },
            ));
        }
    }
    places
}

/// The distance between two values.
pub fn distance<const N: usize>(a: [f32; N], b: [f32; N]) -> f32 {
    (0..N).map(|i| (a[i] - b[i]).powi(2)).sum::<f32>().sqrt()
}

/// Fails unless two values are within `tolerance`. NaN fails.
#[track_caller]
pub fn assert_near<const N: usize>(found: [f32; N], expected: [f32; N], tolerance: f32) {
    assert!(distance(found, expected) <= tolerance, "{found:?} is not within {tolerance} of {expected:?}");
}

/// Fails unless lists of triangles, edges and isolines are just those of a mesh, in any order.
/// Returns how many quads are cut along their second diagonal.
#[track_caller]
pub fn assert_draws(mesh: &Mesh, [triangles, edges, isolines]: &[Vec<u32>; 3]) -> usize {
    let sorted = |indices: &[u32], width: usize| {
        let turns = |item: &[u32]| (0..width).map(|turn| [&item[turn..], &item[..turn]].concat()).min();
        let mut items: Vec<_> = indices.chunks(width).map(turns).collect();
        items.sort_unstable();
        items
    };
    let topology = mesh.topology();
    let corners = mesh.triangles();
    let expected_corners: Vec<u32> =
        corners.as_flattened().iter().map(|&corner| topology.indices()[corner as usize]).collect();
    assert!(sorted(triangles, 3) == sorted(&expected_corners, 3), "the triangles differ");
    for (list, on_cage) in [(edges, false), (isolines, true)] {
        let expected_isolines: Vec<u32> =
            topology.edges().filter(|edge| edge.on_cage || !on_cage).flat_map(|edge| edge.vertices).collect();
        assert!(sorted(list, 2) == sorted(&expected_isolines, 2), "the edges differ; on the cage: {on_cage}");
    }
    corners.iter().step_by(2).filter(|first| first[0] % 4 == 1).count()
}

/// The same faces and UVs with no tags, with the vertices, the faces and each face's first corner in a random order.
pub fn shuffled(mesh: &Mesh, seed: u64) -> Mesh {
    let mut rng = fastrand::Rng::with_seed(seed);
    let topology = mesh.topology();
    let mut numbers = Vec::from_iter(0..topology.vertex_count() as u32);
    rng.shuffle(&mut numbers);
    let mut positions = vec![[0.0; 3]; numbers.len()];
    for (&number, &position) in numbers.iter().zip(mesh.positions()) {
        positions[number as usize] = position;
    }
    let mut faces: Vec<Vec<usize>> =
        (0..topology.face_count()).map(|face| topology.face_corners(face).collect()).collect();
    rng.shuffle(&mut faces);
    for corners in &mut faces {
        let turn = rng.usize(..corners.len());
        corners.rotate_left(turn);
    }
    let uvs = mesh.uvs().map(|uvs| {
        let indices = faces.iter().flatten().map(|&corner| uvs.indices(topology)[corner]).collect();
        planish_mesh::Attribute::indexed(uvs.values().to_vec(), indices).unwrap()
    });
    let vertices = |corners: &Vec<usize>| {
        Vec::from_iter(corners.iter().map(|&corner| numbers[topology.indices()[corner] as usize]))
    };
    self::mesh(positions, faces.iter().map(vertices)).with_uvs(uvs).unwrap()
}

/// A mesh with each coordinate rounded to 16 bits of its side.
pub fn quantised(mesh: &Mesh) -> Mesh {
    let [low, high] = mesh.bounds().unwrap();
    let rounded = |point: &[f32; 3]| {
        std::array::from_fn(|axis| {
            let step = f64::from(high[axis] - low[axis]).max(1e-30) / 65535.0;
            ((f64::from(point[axis] - low[axis]) / step).round() * step + f64::from(low[axis])) as f32
        })
    };
    mesh.clone().with_positions(mesh.positions().iter().map(rounded).collect()).unwrap()
}

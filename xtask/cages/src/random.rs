use std::f32::consts::TAU;

use fastrand::Rng;
use planish_mesh::{
    Attribute, Boundary, Crease, CreaseMethod, Mesh, Rules, Scheme, SharpVertex, Topology, TriangleRule,
    UvLinear,
};

/// How much is wrong with a random cage. Each kind has what those before it have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trouble {
    /// A closed or open manifold with poles, UV seams, and no sharpness.
    Smooth,
    /// Creases and sharp vertices too.
    Sharp,
    /// Holes, gaps, fins, flipped faces, unused vertices and the boundary rule `none` too.
    Messy,
    /// Faces that repeat a vertex too.
    Degenerate,
}

/// A bumpy torus or sheet about two units wide, with random rules. The seed decides everything.
pub fn random(seed: u64, scheme: Scheme, trouble: Trouble) -> Mesh {
    let rng = &mut Rng::with_seed(seed);
    let (mut positions, mut faces) = surface(rng, scheme == Scheme::Loop);
    if trouble >= Trouble::Messy {
        damage(rng, &mut positions, &mut faces, scheme == Scheme::Loop, trouble);
    }
    let mut topology = Topology::from_faces(positions.len(), &faces).unwrap();
    if trouble >= Trouble::Sharp {
        let share = rng.f32() * 0.3;
        let sides = faces.iter().flat_map(|face| face.windows(2));
        let chosen: Vec<&[u32]> = sides.filter(|side| rng.f32() < share && side[0] != side[1]).collect();
        let creases = chosen.iter().map(|side| Crease::new(side[0], side[1], sharpness(rng)));
        topology = topology.with_creases(creases.collect()).unwrap();
        let sharp =
            (0..rng.u32(..4)).map(|_| SharpVertex::new(rng.u32(..positions.len() as u32), sharpness(rng)));
        topology = topology.with_sharp_vertices(sharp.collect()).unwrap();
    }
    if trouble >= Trouble::Messy {
        topology =
            topology.with_holes((0..rng.u32(..3)).map(|_| rng.u32(..faces.len() as u32)).collect()).unwrap();
    }

    let mut rules = Rules::default();
    rules.scheme = scheme;
    rules.boundary = [Boundary::EdgeOnly, Boundary::EdgeAndCorner, Boundary::None]
        [rng.usize(..if trouble >= Trouble::Messy { 3 } else { 2 })];
    rules.crease_method = [CreaseMethod::Uniform, CreaseMethod::Chaikin][rng.usize(..2)];
    rules.triangles = [TriangleRule::CatmullClark, TriangleRule::Smooth][usize::from(rng.u8(..4) == 0)];
    let modes = [
        UvLinear::None,
        UvLinear::CornersOnly,
        UvLinear::CornersPlus1,
        UvLinear::CornersPlus2,
        UvLinear::Boundaries,
        UvLinear::All,
    ];
    rules.uv_linear = modes[rng.usize(..6)];
    let uvs = seamed_uvs(rng, &topology);
    Mesh::new(positions, topology).unwrap().with_rules(rules).with_uvs(Some(uvs)).unwrap()
}

fn sharpness(rng: &mut Rng) -> f32 {
    // Sixteenths are exact in any precision, so no rule hangs on rounding.
    [10.0, rng.u8(1..4).into(), f32::from(rng.u8(1..64)) / 16.0][rng.usize(..3)]
}

fn surface(rng: &mut Rng, is_triangles: bool) -> (Vec<[f32; 3]>, Vec<Vec<u32>>) {
    let width = rng.u32(4..7);
    let height = rng.u32(4..6);
    let [open_u, open_v] = [0; 2].map(|_| u32::from(rng.bool()));
    let positions = (0..width * height).map(|i| {
        let u = TAU * (i % width) as f32 / width as f32;
        let v = TAU * (i / width) as f32 / height as f32;
        [(0.7 + 0.3 * v.cos()) * u.cos(), (0.7 + 0.3 * v.cos()) * u.sin(), 0.3 * v.sin()]
            .map(|x| x + 0.1 * rng.f32())
    });
    let positions = positions.collect();
    let mut faces = Vec::<Vec<u32>>::new();
    let is_mixed = rng.bool();
    let at = |i: u32, j: u32| j % height * width + i % width;
    for j in 0..height - open_v {
        let mut i = 0;
        while i < width - open_u {
            let mut quad = vec![at(i, j), at(i + 1, j), at(i + 1, j + 1), at(i, j + 1)];
            quad.rotate_left(rng.usize(..4));
            if is_triangles || is_mixed && rng.u8(..5) == 0 {
                faces.extend([quad[..3].to_vec(), vec![quad[0], quad[2], quad[3]]]);
            } else if is_mixed && j % 3 == 1 && j + 1 < height && i + 2 < width && rng.u8(..4) == 0 {
                faces.push(vec![
                    at(i, j),
                    at(i + 1, j),
                    at(i + 2, j),
                    at(i + 2, j + 1),
                    at(i + 1, j + 1),
                    at(i, j + 1),
                ]);
                i += 1;
            } else {
                faces.push(quad);
            }
            i += 1;
        }
    }
    (positions, faces)
}

fn damage(
    rng: &mut Rng,
    positions: &mut Vec<[f32; 3]>,
    faces: &mut Vec<Vec<u32>>,
    is_triangles: bool,
    trouble: Trouble,
) {
    for _ in 0..rng.u8(1..5) {
        let face = rng.usize(..faces.len());
        let new = positions.len() as u32;
        let [a, b] = [faces[face][0], faces[face][1]];
        positions.extend([0; 3].map(|_| [0; 3].map(|_| 2.0 * rng.f32() - 1.0)));
        let size = if is_triangles { 3 } else { 4 };
        match rng.u8(..if trouble == Trouble::Degenerate { 7 } else { 5 }) {
            0 => faces[face].reverse(),
            1 => drop(faces.remove(face)),
            2 => faces.push([a, b, new, new + 1][..size].to_vec()),
            3 => faces.push([a, new, new + 1, new + 2][..size].to_vec()),
            // Fins on two edges in a row make a vertex that slides along their join.
            4 => faces.extend(
                [[b, a, new, new + 1], [faces[face][2], b, new + 1, new + 2]].map(|fin| fin[..size].to_vec()),
            ),
            5 => faces[face][2] = b,
            _ => faces[face][2] = a,
        }
    }
}

/// UVs in a few islands. An island that meets a vertex in two separate fans has an index for each, because
/// OpenSubdiv's result for alternating indices depends on the order of the faces.
fn seamed_uvs(rng: &mut Rng, topology: &Topology) -> Attribute<2> {
    let adjacency = topology.adjacency().unwrap();
    let layout = topology.layout();
    let share = rng.f32() * 0.4;
    let corner_count = topology.indices().len();
    let mut classes: Vec<u32> = (0..corner_count as u32).collect();
    for edge in (0..adjacency.edges.len()).filter(|_| rng.f32() > share) {
        let ends: Vec<usize> =
            adjacency.sides(edge).flat_map(|corner| [corner, layout.next(corner)]).collect();
        for (&a, &b) in ends.iter().flat_map(|a| ends.iter().map(move |b| (a, b))) {
            let old = classes[a];
            let new = classes[b];
            let is_joined = topology.indices()[a] == topology.indices()[b];
            classes.iter_mut().filter(|class| is_joined && **class == old).for_each(|class| *class = new);
        }
    }
    let mut used = classes.clone();
    used.sort_unstable();
    used.dedup();
    let indices = classes.iter().map(|class| used.partition_point(|other| other < class) as u32).collect();
    Attribute::indexed(used.iter().map(|_| [rng.f32(), rng.f32()]).collect(), indices).unwrap()
}

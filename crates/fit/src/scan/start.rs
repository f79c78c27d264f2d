//! The cage that fitting starts from: the mesh decimated, with its pieces, holes, seams and sharp edges.

use glam::Vec3A;
use planish_mesh::{
    Blend, Crease, EdgeKind, INFINITELY_SHARP, Kind, Mesh, Role, Rules, Scheme, Sets, SharpVertex, Topology,
    UvLinear, Values,
};

use crate::{Error, Wedges};

/// An edge that bends by more than 40° is sharp, and a line that turns by more than that has a corner. This is the cosine.
const SHARP: f32 = 0.766;

/// The attribute that tells the two sides of a sharp edge apart, so that decimating keeps that as it does a seam.
fn sides() -> Kind {
    Kind::new("sides of sharp edges", Role::Other, Blend::Inherited)
}

/// The edges of a mesh of triangles that are sharp or open. Sharp ones that join up to less than a length are a scanner's noise.
pub(super) fn hard_edges(mesh: &Mesh, least_length: f32) -> Result<Vec<usize>, Error> {
    let topology = mesh.topology();
    let adjacency = topology.adjacency()?;
    let point = |corner: usize| Vec3A::from(mesh.positions()[topology.indices()[corner] as usize]);
    let normal = |corner: usize| {
        let first = corner - corner % 3;
        (point(first + 1) - point(first)).cross(point(first + 2) - point(first)).try_normalize()
    };
    let bends = |side: usize| {
        normal(side).zip(normal(adjacency.twins[side] as usize)).is_some_and(|(a, b)| a.dot(b) < SHARP)
    };
    let mut hard: Vec<usize> = adjacency
        .edges
        .iter()
        .map(|&side| side as usize)
        .filter(|&side| adjacency.across(side).is_none() || bends(side))
        .collect();

    let mut lines = Sets::new(topology.vertex_count());
    for &side in &hard {
        lines.join(topology.indices()[side], topology.indices()[topology.layout().next(side)]);
    }
    let mut bounds = vec![[Vec3A::MAX, Vec3A::MIN]; topology.vertex_count()];
    for end in hard.iter().flat_map(|&side| [side, topology.layout().next(side)]) {
        let [low, high] = &mut bounds[lines.leader(topology.indices()[end]) as usize];
        *low = low.min(point(end));
        *high = high.max(point(end));
    }
    hard.retain(|&side| {
        let [low, high] = bounds[lines.leader(topology.indices()[side]) as usize];
        adjacency.across(side).is_none() || low.distance(high) >= least_length
    });
    Ok(hard)
}

/// The mesh with a number for each fan of faces between its hard edges, which are given by their sides.
fn with_sides(mesh: &Mesh, hard: &[usize]) -> Result<Mesh, Error> {
    let topology = mesh.topology();
    let adjacency = topology.adjacency()?;
    let mut fans = Sets::new(topology.indices().len());
    for side in
        adjacency.edges.iter().map(|&side| side as usize).filter(|side| hard.binary_search(side).is_err())
    {
        let twin = adjacency.twins[side] as usize;
        fans.join(side as u32, topology.layout().next(twin) as u32);
        fans.join(twin as u32, topology.layout().next(side) as u32);
    }
    let indices: Vec<u32> = (0..topology.indices().len() as u32).map(|corner| fans.leader(corner)).collect();
    // Any bits that are finite will do, as long as they differ.
    let numbers = (0..indices.len() as u32).map(|number| f32::from_bits(1f32.to_bits() + number)).collect();
    Ok(mesh.clone().with_attribute(sides(), Some(Values::new(1, numbers, Some(indices))?))?)
}

/// What decimating must not change of some triangles.
struct Soundness {
    /// For each vertex, whether the faces there are no single fan, or lie back to back.
    is_tangled: Vec<bool>,
    /// For each vertex, one that stands for its piece; and the same for its line of open edges.
    groups: [Vec<Option<u32>>; 2],
    /// Vertices less edges plus faces, which each handle lowers by two. It says nothing where faces are tangled.
    euler: Option<i64>,
}

impl Soundness {
    fn of(vertex_count: usize, vertices: Vec<u32>) -> Result<Self, Error> {
        let topology = Topology::from_triangles(vertex_count, vertices)?;
        let adjacency = topology.adjacency()?;
        let mut is_tangled = vec![false; vertex_count];
        let mut sets = [0; 2].map(|_| (Sets::new(vertex_count), vec![false; vertex_count]));
        let mut open_edges = vec![0; vertex_count];
        for (&side, &kind) in adjacency.edges.iter().zip(&adjacency.kinds) {
            let [from, to] =
                [side as usize, topology.layout().next(side as usize)].map(|end| topology.indices()[end]);
            for (sets, is_in) in &mut sets[..1 + usize::from(kind == EdgeKind::Boundary)] {
                sets.join(from, to);
                is_in[from as usize] = true;
                is_in[to as usize] = true;
            }
            for end in [from as usize, to as usize] {
                open_edges[end] += usize::from(kind == EdgeKind::Boundary);
                is_tangled[end] |= !matches!(kind, EdgeKind::Interior | EdgeKind::Boundary);
            }
        }
        for (vertex, is_tangled) in is_tangled.iter_mut().enumerate() {
            let ring = adjacency.rings.at(vertex);
            let Some(&first) = ring.first().filter(|_| open_edges[vertex] == 0) else {
                *is_tangled |= open_edges[vertex] > 2;
                continue;
            };
            let turn = |&corner: &usize| {
                adjacency.across(topology.layout().previous(corner)).filter(|&next| next != first as usize)
            };
            *is_tangled |= ring.len() < 3
                || std::iter::successors(Some(first as usize), turn).take(ring.len()).count() < ring.len();
        }
        let groups = sets.map(|(mut sets, is_in)| {
            (0..).zip(is_in).map(|(vertex, is_in)| is_in.then(|| sets.leader(vertex))).collect()
        });
        let used = (0..vertex_count).filter(|&vertex| !adjacency.rings.at(vertex).is_empty()).count();
        let euler = (used + topology.face_count()) as i64 - adjacency.edges.len() as i64;
        Ok(Self { euler: (!is_tangled.contains(&true)).then_some(euler), is_tangled, groups })
    }

    /// The vertices at which some fewer triangles have gone wrong: they are tangled there, or a piece or a hole is gone.
    fn faults(&self, fewer: &Self) -> Vec<bool> {
        let mut is_fault: Vec<bool> =
            fewer.is_tangled.iter().zip(&self.is_tangled).map(|(is, was)| *is && !*was).collect();
        for (before, after) in self.groups.iter().zip(&fewer.groups) {
            let mut remains = vec![false; before.len()];
            for (group, _) in before.iter().zip(after).filter_map(|(before, after)| before.zip(*after)) {
                remains[group as usize] = true;
            }
            for (is_fault, group) in is_fault.iter_mut().zip(before) {
                *is_fault |= group.is_some_and(|group| !remains[group as usize]);
            }
        }
        is_fault
    }
}

/// Triangles of a mesh's corners, at most so many, that make the same kind of surface.
///
/// `meshopt` may pinch a thin part. Where it does, it is sent only part of the way, and at last with the vertices there locked.
fn decimated(mesh: &Mesh, most: usize) -> Result<Vec<[u32; 3]>, Error> {
    const MOST_TRIES: usize = 60;
    let wedges = Wedges::new(mesh);
    let vertex_of = |wedge: u32| mesh.topology().indices()[wedges.corners[wedge as usize] as usize] as usize;
    let soundness = |indices: &[u32]| {
        Soundness::of(mesh.positions().len(), indices.iter().map(|&wedge| vertex_of(wedge) as u32).collect())
    };
    let mut current = wedges.indices.clone();
    let mut before = soundness(&current)?;
    let mut is_locked = vec![false; mesh.positions().len()];
    let mut goal = most;
    for _ in 0..MOST_TRIES {
        let count = current.len() / 3;
        if count <= most {
            return Ok(wedges.as_corners(&current));
        }
        let locked: Vec<bool> =
            (0..wedges.corners.len() as u32).map(|wedge| is_locked[vertex_of(wedge)]).collect();
        let fewer = wedges.regular(&current, goal, &locked);
        let after = soundness(&fewer)?;
        let is_fault = before.faults(&after);
        let has_lost_handle = before.euler.zip(after.euler).is_some_and(|(before, after)| before != after);
        if fewer.len() == current.len() {
            break;
        } else if has_lost_handle && !is_fault.contains(&true) {
            // Halfway there, it may still show as a pinch.
            goal = (count + goal).div_ceil(2);
        } else if !is_fault.contains(&true) {
            current = fewer;
            before = after;
            is_locked.fill(false);
            goal = most;
        } else if 2 * count > 3 * goal {
            goal = (count * goal.max(1)).isqrt();
        } else {
            for triangle in current
                .chunks_exact(3)
                .filter(|triangle| triangle.iter().any(|&wedge| is_fault[vertex_of(wedge)]))
            {
                for &wedge in triangle {
                    is_locked[vertex_of(wedge)] = true;
                }
            }
        }
    }
    Err(Error::TooFewFaces { fewest: current.len() / 3 })
}

/// A Loop cage of at most so many faces, whose vertices are some of the mesh's.
pub(super) fn start(mesh: &Mesh, hard: &[usize], most: usize) -> Result<Mesh, Error> {
    let marked = with_sides(mesh, hard)?;
    let cage = marked.with_triangles(decimated(&marked, most)?)?.without_unused_vertices()?;
    let topology = cage.topology();
    let adjacency = topology.adjacency()?;
    let fans = cage
        .attribute(&sides())
        .map(|fans| Vec::from_iter(fans.indices(topology).iter().map(|&index| fans.get(index))))
        .unwrap_or_default();
    let next = |corner: usize| topology.layout().next(corner);

    let mut creases = Vec::new();
    let mut directions = vec![Vec::new(); topology.vertex_count()];
    for side in adjacency.edges.iter().map(|&side| side as usize) {
        let [from, to] = [side, next(side)].map(|end| topology.indices()[end]);
        match adjacency.across(side) {
            Some(twin) if fans[side] == fans[next(twin)] && fans[twin] == fans[next(side)] => continue,
            Some(_) => creases.push(Crease::new(from, to, INFINITELY_SHARP)),
            None => {}
        }
        let direction = (Vec3A::from(cage.positions()[to as usize])
            - Vec3A::from(cage.positions()[from as usize]))
        .normalize_or_zero();
        directions[from as usize].push(direction);
        directions[to as usize].push(-direction);
    }
    // A round line of few edges turns as sharply, so the mesh's own line is asked.
    let turns = sharp_turns(mesh, hard);
    let is_corner = |&vertex: &usize| {
        directions[vertex].len() == 2
            && turns.contains(&cage.positions()[vertex].map(f32::to_bits))
            && -directions[vertex][0].dot(directions[vertex][1]) < SHARP
    };
    let corners = (0..directions.len())
        .filter(is_corner)
        .map(|vertex| SharpVertex::new(vertex as u32, INFINITELY_SHARP))
        .collect();

    let mut rules = Rules::default();
    rules.scheme = Scheme::Loop;
    // Seams then curve as the surface under them does.
    rules.uv_linear = UvLinear::CornersPlus1;
    let tagged = Topology::clone(topology).with_creases(creases)?.with_sharp_vertices(corners)?;
    Ok(cage.with_attribute(sides(), None)?.with_topology(tagged)?.with_rules(rules))
}

/// The bits of the positions at which a line of hard edges turns sharply.
fn sharp_turns(mesh: &Mesh, hard: &[usize]) -> rustc_hash::FxHashSet<[u32; 3]> {
    let topology = mesh.topology();
    let mut first_directions = rustc_hash::FxHashMap::default();
    let mut turns = rustc_hash::FxHashSet::default();
    for &side in hard {
        let [from, to] = [side, topology.layout().next(side)]
            .map(|end| mesh.positions()[topology.indices()[end] as usize]);
        for [here, there] in [[from, to], [to, from]] {
            let direction = (Vec3A::from(there) - Vec3A::from(here)).normalize_or_zero();
            if first_directions
                .insert(here.map(f32::to_bits), direction)
                .is_some_and(|other| -other.dot(direction) < SHARP)
            {
                turns.insert(here.map(f32::to_bits));
            }
        }
    }
    turns
}

//! What a surface will take, from its cage's counts and before any of it is made.

use planish_mesh::{Mesh, Scheme, Topology};

use crate::field::LARGE_VALENCE;

/// What a cage's surface takes beside the patches that it keeps, from its counts.
pub fn surface_bytes(cage: &Mesh) -> u64 {
    const PER_SURFACE: u64 = 2500;
    PER_SURFACE + surface_part_bytes(cage)
}

/// The same for a cage that is only a part of the surface's.
pub fn surface_part_bytes(cage: &Mesh) -> u64 {
    /// Its edges, the slot for its tree, and its area if places are scattered.
    const PER_CORNER: usize = 76;
    /// Its value, its rules, and the slot for its star.
    const PER_VERTEX: usize = 48;
    /// For each face of a large star, at all its levels.
    const PER_RAY: usize = 2400;
    let topology = cage.topology();
    let rays = topology
        .valences()
        .into_iter()
        .map(|valence| valence as usize)
        .chain(topology.faces().map(<[u32]>::len));
    let rays: usize = rays.filter(|&count| count > LARGE_VALENCE).sum();
    (PER_CORNER * topology.indices().len() + PER_VERTEX * topology.vertex_count() + PER_RAY * rays) as u64
}

/// About what the patches of a cage's surface come to in a picture, which is what is worth keeping of them.
pub fn likely_kept_bytes(cage: &Mesh) -> u64 {
    const PER_FACE: u64 = 300;
    const PER_POLE_CORNER: u64 = 7500;
    const PER_CREASE: u64 = 4000;
    const MOST: u64 = 384 << 20;
    let topology = cage.topology();
    let at_poles = PER_POLE_CORNER * pole_sizes(cage).into_iter().map(u64::from).sum::<u64>();
    (PER_FACE * topology.face_count() as u64 + PER_CREASE * topology.creases().len() as u64 + at_poles)
        .min(MOST)
}

/// For each vertex: how many creases it has, and whether two of them differ in sharpness or are sides of one face.
fn creases_at_vertices(topology: &Topology) -> Vec<(u8, bool)> {
    let mut found = vec![(0u8, false); topology.vertex_count()];
    if topology.creases().is_empty() {
        return found;
    }
    // The far end and the sharpness of each vertex's first two.
    let mut firsts = vec![[(u32::MAX, 0.0); 2]; topology.vertex_count()];
    for crease in topology.creases() {
        let [from, to] = crease.vertices;
        for (vertex, far) in [(from as usize, to), (to as usize, from)] {
            let (count, _) = &mut found[vertex];
            firsts[vertex][usize::from(*count).min(1)] = (far, crease.sharpness);
            *count = count.saturating_add(1);
        }
    }
    let layout = topology.layout();
    for (corner, &vertex) in topology.indices().iter().enumerate() {
        let [(a, first), (b, second)] = firsts[vertex as usize];
        let beside = [layout.previous(corner), layout.next(corner)].map(|other| topology.indices()[other]);
        found[vertex as usize].1 |= first != second || beside == [a, b] || beside == [b, a];
    }
    found
}

/// Whether each vertex is on a boundary. Round any other, the corners' next vertices are also their previous ones.
fn are_on_boundary(topology: &Topology) -> Vec<bool> {
    let mut sums = vec![0u32; topology.vertex_count()];
    for face in topology.faces() {
        for (&from, &to) in face.iter().zip(face.iter().cycle().skip(1)) {
            sums[from as usize] = sums[from as usize].wrapping_add(to);
            sums[to as usize] = sums[to as usize].wrapping_sub(from);
        }
    }
    sums.into_iter().map(|sum| sum != 0).collect()
}

/// How many faces meet at each irregular vertex, and at the centre of each irregular face. A boundary or an even crease that
/// runs straight through a vertex leaves it regular.
pub(crate) fn pole_sizes(cage: &Mesh) -> Vec<u32> {
    let topology = cage.topology();
    let (sides, regular) = if cage.rules().scheme == Scheme::Loop { (3, 6) } else { (4, 4) };
    let mut creases = creases_at_vertices(topology);
    for sharp in topology.sharp_vertices() {
        creases[sharp.vertex as usize] = (u8::MAX, true);
    }
    let mut sizes = Vec::new();
    for ((valence, is_on_boundary), (count, turns)) in
        topology.valences().into_iter().zip(are_on_boundary(topology)).zip(creases)
    {
        let has_regular_faces = valence == if is_on_boundary { regular / 2 } else { regular };
        if !has_regular_faces || count > 0 && (count != 2 || turns) {
            sizes.push(valence);
        }
    }
    sizes.extend(topology.faces().map(|face| face.len() as u32).filter(|&size| size != sides));
    sizes
}

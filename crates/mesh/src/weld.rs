//! Joins vertices that lie together.

use std::collections::HashMap;

use glam::{DVec3, Vec3};

use crate::{Attribute, Crease, Element, Error, Mesh, Part, SharpVertex, Topology};

/// The result of [`weld`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Welded {
    /// The mesh with its vertices joined.
    pub mesh: Mesh,
    /// The new number of each old vertex.
    pub remap: Vec<u32>,
}

/// Numbers the distinct positions in order of first appearance, and returns each position's number.
///
/// A position joins the first earlier one within `distance` that has not itself joined another, so nothing
/// moves further than that. With a distance of zero only equal positions join. Those not finite never do.
pub fn weld_positions(positions: &[[f32; 3]], distance: f32) -> Vec<u32> {
    let leaders =
        if distance > 0.0 { near_leaders(positions, distance.into()) } else { equal_leaders(positions) };
    let (mut remap, mut count) = (leaders, 0);
    for vertex in 0..remap.len() {
        let leader = remap[vertex] as usize;
        remap[vertex] = if leader == vertex { count } else { remap[leader] };
        count += u32::from(leader == vertex);
    }
    remap
}

fn equal_leaders(positions: &[[f32; 3]]) -> Vec<u32> {
    let mut leaders: Vec<u32> = (0..positions.len() as u32).collect();
    let finite = positions.iter().zip(0u32..).filter(|(p, _)| Vec3::from(**p).is_finite());
    // Adding zero makes -0 and +0 the same bits.
    let mut sorted: Vec<_> = finite.map(|(p, vertex)| (p.map(|x| (x + 0.0).to_bits()), vertex)).collect();
    sorted.sort_unstable();
    for equal in sorted.chunk_by(|a, b| a.0 == b.0) {
        equal.iter().for_each(|&(_, vertex)| leaders[vertex as usize] = equal[0].1);
    }
    leaders
}

/// Cells are twice the distance wide, so a point's neighbours lie in the eight cells nearest to it.
fn near_leaders(positions: &[[f32; 3]], distance: f64) -> Vec<u32> {
    let point = |vertex: u32| Vec3::from(positions[vertex as usize]).as_dvec3();
    let key = |cell: DVec3| (cell.floor() + 0.0).to_array().map(f64::to_bits);
    let mut cells: HashMap<[u64; 3], Vec<u32>> = HashMap::new();
    let leader = |vertex: u32| {
        let p = point(vertex);
        if !p.is_finite() {
            return vertex;
        }
        let place = p / (2.0 * distance);
        let around =
            (0..8).map(|k| place + DVec3::from([1, 2, 4].map(|bit| if k & bit == 0 { -0.5 } else { 0.5 })));
        let candidates = around.filter_map(|cell| cells.get(&key(cell))).flatten().copied();
        candidates.filter(|&other| point(other).distance(p) <= distance).min().unwrap_or_else(|| {
            cells.entry(key(place)).or_default().push(vertex);
            vertex
        })
    };
    (0..positions.len() as u32).map(leader).collect()
}

/// Joins the vertices that [`weld_positions`] groups. UVs and normals keep their seams.
///
/// A side that shrinks to nothing is dropped, and so is a face left with fewer than three.
pub fn weld(mesh: &Mesh, distance: f32) -> Result<Welded, Error> {
    let remap = weld_positions(mesh.positions(), distance);
    let new = |vertex: u32| remap[vertex as usize];
    let old = mesh.topology();
    let (mut kept, mut sizes, mut faces_before) = (Vec::new(), Vec::new(), vec![0]);
    for face in 0..old.face_count() {
        let start = kept.len();
        kept.extend(old.face_corners(face).filter(|&corner| {
            let (from, to) = (old.indices()[corner], old.indices()[old.layout().next(corner)]);
            from == to || new(from) != new(to)
        }));
        match kept.len() - start {
            0..3 => kept.truncate(start),
            size => sizes.push(size as u32),
        }
        faces_before.push(sizes.len());
    }
    let leaders_of = |values: &[[f32; 3]]| {
        let mut leaders = Vec::new();
        for (&value, &number) in values.iter().zip(&remap) {
            if number as usize == leaders.len() {
                leaders.push(value);
            }
        }
        leaders
    };
    let positions = leaders_of(mesh.positions());
    let creases =
        old.creases().iter().map(|c| Crease::new(new(c.vertices[0]), new(c.vertices[1]), c.sharpness));
    let sharp = old.sharp_vertices().iter().map(|sharp| SharpVertex::new(new(sharp.vertex), sharp.sharpness));
    let holes =
        old.holes().iter().map(|&face| face as usize).filter(|&f| faces_before[f] < faces_before[f + 1]);
    let topology =
        Topology::new(positions.len(), kept.iter().map(|&c| new(old.indices()[c])).collect(), &sizes)?
            .with_creases(creases.collect())?
            .with_sharp_vertices(sharp.collect())?
            .with_holes(holes.map(|face| faces_before[face] as u32).collect())?;
    let part = |p: &Part| Part::new(faces_before[p.faces.start]..faces_before[p.faces.end], p.labels.clone());
    let element =
        |e: &Element| Element::new(e.kind, e.vertices.iter().copied().map(new).collect(), e.labels.clone());
    let welded = Mesh::new(positions, topology)?
        .with_origin(mesh.origin())
        .with_rules(mesh.rules())
        .with_uvs(mesh.uvs().map(|uvs| at_corners(uvs, old, &kept)))?
        .with_normals(mesh.normals().map(|normals| at_corners(normals, old, &kept)))?
        .with_colors(mesh.colors().map(leaders_of))?
        .with_materials(mesh.materials().to_vec())?
        .with_parts(mesh.parts().iter().map(part).collect())?
        .with_elements(mesh.elements().iter().map(element).collect())?;
    Ok(Welded { mesh: welded, remap })
}

/// The attribute at the kept corners. Equal values take one index, or every joined edge would be a seam.
fn at_corners<const N: usize>(attribute: &Attribute<N>, topology: &Topology, kept: &[usize]) -> Attribute<N> {
    let padded: Vec<[f32; 3]> = attribute
        .values()
        .iter()
        .map(|value| std::array::from_fn(|k| *value.get(k).unwrap_or(&0.0)))
        .collect();
    let leaders = equal_leaders(&padded);
    let indices = kept.iter().map(|&corner| attribute.indices(topology)[corner]);
    let shared = indices.map(|index| leaders.get(index as usize).copied().unwrap_or(index));
    Attribute::trusted(attribute.values().to_vec(), shared.collect())
}

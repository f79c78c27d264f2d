//! Lets a sheet that is written twice, back to back, show each side's own look.

use std::collections::{HashMap, HashSet};

use planish_mesh::{Error, Material, Mesh, Part, signed_hash, weld_positions};

/// The mesh with a one-sided copy of their material for the faces that have a twin behind them.
pub fn with_one_sided_twins(mesh: &Mesh) -> Result<Mesh, Error> {
    let topology = mesh.topology();
    let has_detail =
        mesh.colors().is_some() || mesh.materials().iter().any(|material| !material.textures.is_empty());
    let mut used = mesh.parts().iter().map(|part| part.labels.material);
    if !has_detail && used.next().is_none_or(|first| used.all(|other| other == first)) {
        return Ok(mesh.clone());
    }
    // A face's sides add up to a number that its twin's add up to the negative of.
    let places = weld_positions(mesh.positions(), 0.0);
    let side = |from: u32, to: u32| signed_hash(places[from as usize], places[to as usize]);
    let hash = |face: &[u32]| {
        face.windows(2)
            .fold(side(face[face.len() - 1], face[0]), |sum, ends| sum.wrapping_add(side(ends[0], ends[1])))
    };
    let hashes: Vec<u64> = topology.faces().map(hash).collect();
    let all: HashSet<u64, rustc_hash::FxBuildHasher> =
        hashes.iter().copied().filter(|&hash| hash != 0).collect();
    let has_twin: Vec<bool> = hashes.iter().map(|hash| all.contains(&hash.wrapping_neg())).collect();
    if !has_twin.contains(&true) {
        return Ok(mesh.clone());
    }
    let mut materials = mesh.materials().to_vec();
    let mut copies = HashMap::new();
    let mut parts = Vec::new();
    for part in mesh.parts() {
        let mut end = part.faces.start;
        for run in has_twin[part.faces.clone()].chunk_by(bool::eq) {
            let mut labels = part.labels.clone();
            if run[0] {
                labels.material = Some(*copies.entry(labels.material).or_insert_with(|| {
                    let mut copy = labels
                        .material
                        .map_or(Material::new("plain"), |number| materials[number as usize].clone());
                    (copy.two_sided, copy.diffuse) =
                        (Some(false), copy.diffuse.or(mesh.colors().map(|_| [1.0; 3])));
                    materials.push(copy);
                    materials.len() as u32 - 1
                }));
            }
            end += run.len();
            parts.push(Part::new(end - run.len()..end, labels));
        }
    }
    mesh.clone().with_materials(materials)?.with_parts(parts)
}

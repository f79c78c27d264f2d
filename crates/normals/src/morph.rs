//! The normals of morph targets.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Quat, Vec3};
use planish_mesh::{Attribute, Error, Kind, Mesh, Topology};

use crate::{Smoother, Weight};

/// The corners of a vertex that share a normal are a *wedge*. Normals that are generated on wedges split just where the
/// mesh's own do.
struct Wedges {
    topology: Arc<Topology>,
    /// The vertex of each, and its normal.
    all: Vec<(u32, Vec3)>,
}

impl Wedges {
    fn new(mesh: &Mesh, normals: &Attribute<3>) -> Self {
        let topology = mesh.topology();
        if normals.is_per_vertex() {
            let all = (0..).zip(normals.values().iter().copied().map(Vec3::from)).collect();
            return Self { topology: topology.clone(), all };
        }
        let mut all = Vec::new();
        let mut numbers = HashMap::new();
        let mut indices = Vec::with_capacity(topology.indices().len());
        for (corner, &vertex) in topology.indices().iter().enumerate() {
            let normal = normals.at(topology, corner).unwrap_or([0.0, 0.0, 1.0]);
            indices.push(*numbers.entry((vertex, normal.map(f32::to_bits))).or_insert_with(|| {
                all.push((vertex, Vec3::from(normal)));
                all.len() as u32 - 1
            }));
        }
        Self {
            topology: Topology::trusted(all.len(), indices.into(), topology.layout().clone(), None).into(),
            all,
        }
    }
}

/// The mesh with normals for each morph target that has none. A normal turns as the faces round it do, so whatever made
/// the mesh's own, hard edges stay hard and smooth ones smooth.
pub fn with_morph_normals(mesh: &Mesh) -> Result<Mesh, Error> {
    let lacks_normals = |(name, _): &(&str, _)| mesh.attribute(&Kind::morph_normals(name)).is_none();
    let targets: Vec<_> = mesh.morph_targets().filter(lacks_normals).collect();
    let Some(normals) = mesh.normals().filter(|_| !targets.is_empty() && !mesh.is_cloud()) else {
        return Ok(mesh.clone());
    };
    let wedges = Wedges::new(mesh, normals);
    let mut smoother = Smoother::new(&wedges.topology, Weight::Angle);
    let mut generated = |position: &dyn Fn(usize) -> Vec3| {
        let positions: Vec<[f32; 3]> =
            wedges.all.iter().map(|&(vertex, _)| position(vertex as usize).into()).collect();
        let mut normals = vec![[0.0; 3]; positions.len()];
        smoother.update(&positions, &mut normals).map(|()| normals)
    };

    let before = generated(&|vertex| mesh.positions()[vertex].into())?;
    let mut attributes = Vec::new();
    // All targets share one array of indices.
    let zeros = vec![[0.0; 3]; before.len()];
    let layout = if normals.is_per_vertex() {
        Attribute::per_vertex(zeros)
    } else {
        Attribute::trusted(zeros, wedges.topology.indices().to_vec())
    };
    for (name, offsets) in targets {
        let after = generated(&|vertex| Vec3::from(mesh.positions()[vertex]) + Vec3::from(offsets[vertex]))?;
        let mut changes =
            wedges.all.iter().zip(before.iter().zip(after)).map(|(&(_, normal), (&before, after))| {
                if before == after {
                    return [0.0; 3];
                }
                let normal = normal.normalize_or_zero();
                (Quat::from_rotation_arc(before.into(), after.into()) * normal - normal).into()
            });
        attributes
            .push((Kind::morph_normals(name), layout.map(|zero| changes.next().unwrap_or(zero)).into()));
    }
    mesh.clone().with_attributes(attributes)
}

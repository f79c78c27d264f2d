//! Keeps finished models from coming apart where they meet along open borders.
//!
//! Exporters cut one surface into several meshes: by material, by size, or face by face. Each is smoothed alone, and sees
//! only its own side of such a border. Where all sides bend an edge alike, as a tube and its lid do, it is left to them.
//! Any other is held straight.

use glam::{DAffine3, DVec3, Vec3};
use planish_mesh::{Asset, EdgeKind, Mesh, Problem, Prototype, weld_positions};
use rustc_hash::FxHashMap;

use crate::budget::Budget;
use crate::unfacet::{shape_bytes, shape_of};

/// Only so many of a mesh's instances are looked at, so that the work follows the meshes.
const MOST_INSTANCES: usize = 8;
/// Ends meet if they are within this share of the usual length of an open edge. That covers quantised positions.
const NEAR: f64 = 0.01;
/// Curves are alike if they differ by no more than this share of their length.
const ALIKE: f64 = 2e-4;

/// An open side of a mesh, at one of its instances.
#[derive(Clone, Copy)]
pub(crate) struct Side {
    pub prototype: usize,
    instance: usize,
    /// The one that it leaves.
    pub corner: usize,
    /// The numbers of the places where it starts and ends.
    ends: [u32; 2],
}

impl Side {
    /// The same whichever way it runs.
    fn edge(&self) -> [u32; 2] {
        [self.ends[0].min(self.ends[1]), self.ends[0].max(self.ends[1])]
    }

    fn to_world(self, meshes: &Asset) -> DAffine3 {
        let Prototype { mesh, instances, .. } = &meshes.prototypes[self.prototype];
        instances[self.instance].to_world(mesh)
    }
}

fn ends_of(mesh: &Mesh, corner: usize) -> [Vec3; 2] {
    let topology = mesh.topology();
    [corner, topology.layout().next(corner)]
        .map(|end| mesh.positions()[topology.indices()[end] as usize].into())
}

/// The open sides of meshes that are no cages, where they lie on one of another instance. Those of one edge are together.
pub(crate) fn shared_sides(meshes: &Asset, budget: &Budget) -> Result<Vec<Vec<Side>>, Problem> {
    /// Its record, its ends, and their welding.
    const PER_SIDE: u64 = 250;
    let polygonal = || meshes.prototypes.iter().enumerate().filter(|(_, model)| model.is_polygonal);
    if polygonal().map(|(_, model)| model.instances.len()).sum::<usize>() < 2 {
        return Ok(Vec::new());
    }
    let for_edges: u64 = polygonal().map(|(_, model)| model.mesh.topology().adjacency_bytes()).sum();
    let mut open = Vec::new();
    budget.check("its borders", for_edges)?;
    for (number, model) in polygonal() {
        let adjacency = model.mesh.topology().adjacency().map_err(planish_mesh::Error::from)?;
        let edges = adjacency.edges.iter().zip(&adjacency.kinds);
        let corners =
            edges.filter(|(_, kind)| **kind == EdgeKind::Boundary).map(|(&corner, _)| corner as usize);
        open.push((number, model.instances.len().min(MOST_INSTANCES), Vec::from_iter(corners)));
    }
    let count: usize = open.iter().map(|(_, instances, corners)| instances * corners.len()).sum();
    budget.check("its borders", for_edges + PER_SIDE * count as u64)?;

    let mut sides = Vec::with_capacity(count);
    let mut points = Vec::with_capacity(count);
    for (prototype, instances, corners) in open {
        let model = &meshes.prototypes[prototype];
        for instance in 0..instances {
            let matrix = model.instances[instance].to_world(&model.mesh);
            for &corner in &corners {
                sides.push(Side { prototype, instance, corner, ends: [0; 2] });
                points.push(ends_of(&model.mesh, corner).map(|end| matrix.transform_point3(end.as_dvec3())));
            }
        }
    }
    for (side, &ends) in sides.iter_mut().zip(places(&points).as_chunks().0) {
        side.ends = ends;
    }
    sides.retain(|side| side.ends[0] != side.ends[1]);
    sides.sort_by_key(Side::edge);
    let owner = |side: &Side| (side.prototype, side.instance);
    let is_shared = |sides: &&[Side]| sides.iter().any(|side| owner(side) != owner(&sides[0]));
    Ok(sides.chunk_by(|a, b| a.edge() == b.edge()).filter(is_shared).map(<[Side]>::to_vec).collect())
}

/// A number for each end of some edges, which is the same for those that meet.
fn places(edges: &[[DVec3; 2]]) -> Vec<u32> {
    let Some(&[origin, _]) = edges.first() else { return Vec::new() };
    let mut lengths = Vec::from_iter(edges.iter().map(|&[from, to]| from.distance(to)));
    let (_, &mut usual, _) = lengths.select_nth_unstable_by(edges.len() / 2, f64::total_cmp);
    let points = Vec::from_iter(edges.as_flattened().iter().map(|&end| (end - origin).as_vec3().to_array()));
    weld_positions(&points, (NEAR * usual) as f32)
}

/// The offsets of the two inner control points of each open edge of a finished model, by the bits of its ends.
type Curves = FxHashMap<[[u32; 3]; 2], [Vec3; 2]>;

fn key(ends: [Vec3; 2]) -> [[u32; 3]; 2] {
    ends.map(|end| end.to_array().map(f32::to_bits))
}

/// A side's offsets in the world, from the lower of its places on. `None` if its mesh was closed there, or moved.
fn curve_of(side: Side, meshes: &Asset, curves: &FxHashMap<usize, Curves>) -> Option<[DVec3; 2]> {
    let model = &meshes.prototypes[side.prototype];
    if !model.is_finished {
        return Some([DVec3::ZERO; 2]);
    }
    let offsets = curves[&side.prototype].get(&key(ends_of(&model.mesh, side.corner)))?;
    let matrix = side.to_world(meshes);
    let [first, second] = offsets.map(|offset| matrix.transform_vector3(offset.as_dvec3()));
    Some(if side.ends == side.edge() { [first, second] } else { [second, first] })
}

/// Marks the open edges of some prepared meshes that must stay straight, or the meshes would part there.
pub fn hold_borders(meshes: &mut Asset, budget: &Budget) -> Result<(), Problem> {
    if !meshes.prototypes.iter().any(|model| model.is_finished) {
        return Ok(());
    }
    let shared = shared_sides(meshes, budget)?;
    let mut curves = FxHashMap::<usize, Curves>::default();
    for side in shared.iter().flatten() {
        let model = &meshes.prototypes[side.prototype];
        if model.is_finished && !curves.contains_key(&side.prototype) {
            budget.check("its borders", shape_bytes(&model.mesh))?;
            let shape = shape_of(&model.mesh)?;
            let borders = shape.borders().map(|border| (key(border.ends), border.offsets));
            curves.insert(side.prototype, borders.collect());
        }
    }

    let mut held = FxHashMap::<usize, Vec<usize>>::default();
    for sides in &shared {
        let [from, to] = ends_of(&meshes.prototypes[sides[0].prototype].mesh, sides[0].corner);
        let slack = ALIKE * sides[0].to_world(meshes).transform_vector3((to - from).as_dvec3()).length();
        let first = curve_of(sides[0], meshes, &curves);
        let is_alike = |&side: &Side| {
            let both = first.zip(curve_of(side, meshes, &curves));
            both.is_some_and(|(a, b)| a[0].distance(b[0]).max(a[1].distance(b[1])) <= slack)
        };
        if !sides.iter().all(is_alike) {
            for side in sides.iter().filter(|side| meshes.prototypes[side.prototype].is_finished) {
                held.entry(side.prototype).or_default().push(side.corner);
            }
        }
    }
    for (prototype, corners) in held {
        let mesh = &mut meshes.prototypes[prototype].mesh;
        *mesh = planish_unfacet::with_straight_sides(mesh, &corners)?;
    }
    Ok(())
}

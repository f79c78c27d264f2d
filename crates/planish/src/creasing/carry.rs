//! Finds the edges and vertices of one version of a model in another.

use std::collections::{BTreeMap, HashMap, HashSet};

use glam::{DAffine3, DVec3, Vec3, Vec3A};
use planish_mesh::{Asset, Error, Mesh, Prototype, Topology};
use planish_surface::Boxes;

use super::{Creasing, Site, site};

/// How far a vertex may have moved, as a share of its shortest edge. Under a half, it is never taken for a neighbour.
const REACH: f32 = 0.45;
/// How far from an edge the vertices that cut it may lie, as a share of its length.
const BEND: f32 = 0.15;
/// How many vertices at about one place are tried, and into how many pieces an edge may have been cut.
const MOST: [usize; 2] = [8, 256];

fn has_same_faces(a: &Topology, b: &Topology) -> bool {
    a.vertex_count() == b.vertex_count() && a.faces().eq(b.faces())
}

/// A cage's number, its mesh, and for one instance its first vertex among all and its way to the world.
type Placed<'a> = (usize, &'a Mesh, usize, DAffine3);

fn placed(cages: &Asset) -> Vec<Placed<'_>> {
    let mut all = Vec::new();
    let mut end = 0;
    for (cage, Prototype { mesh, instances, .. }) in cages.prototypes.iter().enumerate() {
        for instance in instances {
            all.push((cage, mesh, end, instance.to_world(mesh)));
            end += mesh.positions().len();
        }
    }
    all
}

/// All the instances of a model as one mesh, in which vertices are found by their place.
struct Atlas {
    mesh: Mesh,
    boxes: Boxes,
    edges: HashSet<[u32; 2]>,
}

impl Atlas {
    fn new(mesh: Mesh) -> Result<Self, Error> {
        mesh.topology().adjacency()?;
        let points =
            mesh.positions().iter().zip(0..).map(|(&point, vertex)| ([Vec3A::from(point); 2], vertex));
        let boxes = Boxes::new(points.filter(|point| point.0[0].is_finite()).collect());
        Ok(Self {
            edges: mesh.topology().edges().map(|edge| site(0, edge.vertices).1).collect(),
            boxes,
            mesh,
        })
    }

    fn point(&self, vertex: u32) -> Vec3A {
        self.mesh.positions()[vertex as usize].into()
    }

    /// The nearest vertices within a reach, each with its distance.
    fn near(&self, point: Vec3A, reach: f32) -> Vec<(f32, u32)> {
        let mut found = Vec::<(f32, u32)>::new();
        self.boxes.near(point, reach * reach, &mut Vec::new(), |vertex| {
            let candidate = (self.point(vertex).distance(point), vertex);
            found.insert(found.partition_point(|other| *other < candidate), candidate);
            found.truncate(MOST[0]);
            // Just under the last, so that a heap of equal points is not gone through.
            found.get(MOST[0] - 1).map_or(reach * reach, |last| last.0.powi(2).next_down())
        });
        found
    }

    /// The edge between two vertices, or the pieces that it has been cut into.
    fn way(&self, from: u32, to: u32) -> Option<Vec<[u32; 2]>> {
        let topology = self.mesh.topology();
        let start = self.point(from);
        let along = self.point(to) - self.point(from);
        let share = |vertex: u32| (self.point(vertex) - start).dot(along) / along.length_squared();
        let stray = |vertex: u32| self.point(vertex).distance(start + share(vertex) * along) / along.length();
        let mut reached = from;
        let mut pieces = Vec::new();
        while !self.edges.contains(&site(0, [reached, to]).1) {
            let ring = topology
                .adjacency()
                .ok()?
                .rings
                .at(reached as usize)
                .iter()
                .take(MOST[1])
                .map(|&corner| corner as usize);
            let around =
                ring.flat_map(|corner| [topology.layout().next(corner), topology.layout().previous(corner)]);
            let ahead = around
                .map(|corner| topology.indices()[corner])
                .filter(|&next| share(reached) < share(next) && share(next) < 1.0);
            let next = ahead
                .min_by(|&a, &b| stray(a).total_cmp(&stray(b)))
                .filter(|&next| stray(next) < BEND && pieces.len() < MOST[1])?;
            pieces.push([std::mem::replace(&mut reached, next), next]);
        }
        pieces.push([reached, to]);
        Some(pieces)
    }

    /// What has become of an edge or a vertex, from the vertices near each of its ends.
    fn find(&self, [starts, ends]: &[Vec<(f32, u32)>; 2], is_vertex: bool) -> Option<Vec<[u32; 2]>> {
        if is_vertex {
            return Some(vec![[starts.first()?.1; 2]]);
        }
        let mut pairs =
            Vec::from_iter(starts.iter().flat_map(|a| ends.iter().map(move |b| (a.0 + b.0, a.1, b.1))));
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        pairs.into_iter().filter(|pair| pair.1 != pair.2).find_map(|(_, from, to)| self.way(from, to))
    }
}

fn shortest_edges(mesh: &Mesh) -> Vec<f32> {
    let mut shortest = vec![f32::INFINITY; mesh.positions().len()];
    for ends in mesh.topology().edges().map(|edge| edge.vertices.map(|vertex| vertex as usize)) {
        let length = Vec3::from(mesh.positions()[ends[0]]).distance(mesh.positions()[ends[1]].into());
        ends.into_iter().filter(|_| length > 0.0).for_each(|end| shortest[end] = shortest[end].min(length));
    }
    shortest.into_iter().map(|length| if length.is_finite() { length } else { 0.0 }).collect()
}

impl Creasing {
    /// The same sharpness on other cages, and how many sites could not be found there.
    pub fn carried_to(&self, cages: &Asset) -> Result<(Self, usize), Error> {
        let name = |prototype: &Prototype| prototype.instances.first().map(|instance| instance.path());
        let by_name = HashMap::<_, _>::from_iter(cages.prototypes.iter().map(name).zip(0..));
        let mut sharpness = BTreeMap::new();
        let mut missing = HashSet::<Site>::new();
        for (cage, original) in
            self.cages.prototypes.iter().enumerate().filter(|numbered| self.on(numbered.0).next().is_some())
        {
            let is_twin = |&other: &usize| {
                cages
                    .prototypes
                    .get(other)
                    .is_some_and(|other| has_same_faces(original.mesh.topology(), other.mesh.topology()))
            };
            let in_order = Some(cage).filter(|_| cages.prototypes.len() == self.cages.prototypes.len());
            match by_name.get(&name(original)).copied().into_iter().chain(in_order).find(is_twin) {
                Some(twin) => sharpness.extend(self.on(cage).map(|(ends, value)| ((twin, ends), value))),
                None => missing.extend(self.on(cage).map(|(ends, _)| (cage, ends))),
            }
        }
        if !missing.is_empty() {
            self.carry_as_one(cages, &mut sharpness, &mut missing)?;
        }
        Ok((Self { cages: cages.clone(), sharpness }, missing.len()))
    }

    /// Looks for the `missing` among all the instances, since one version may have as one mesh what the other has as several.
    fn carry_as_one(
        &self,
        cages: &Asset,
        found: &mut BTreeMap<Site, f32>,
        missing: &mut HashSet<Site>,
    ) -> Result<(), Error> {
        let atlas = Atlas::new(cages.merged()?)?;
        let targets = placed(cages);
        let wanted = missing.clone();
        let is_alike = has_same_faces(self.cages.merged()?.topology(), atlas.mesh.topology());
        let origin = DVec3::from(atlas.mesh.origin());
        for (cage, mesh, first, matrix) in placed(&self.cages) {
            let reaches = shortest_edges(mesh);
            let stretch = matrix.matrix3.determinant().abs().cbrt() as f32;
            let near = |vertex: u32| {
                let point = matrix.transform_point3(Vec3::from(mesh.positions()[vertex as usize]).as_dvec3())
                    - origin;
                atlas.near(point.as_vec3a(), REACH * stretch * reaches[vertex as usize])
            };
            for (ends, sharpness) in self.on(cage).filter(|tag| wanted.contains(&(cage, tag.0))) {
                let pieces = if is_alike {
                    Some(vec![ends.map(|end| end + first as u32)])
                } else {
                    atlas.find(&ends.map(near), ends[0] == ends[1])
                };
                for piece in pieces.into_iter().flatten() {
                    let (target, mesh, first, _) =
                        targets[targets.partition_point(|target| target.2 <= piece[0] as usize) - 1];
                    let local_ends = piece.map(|end| end.wrapping_sub(first as u32));
                    if (local_ends[1] as usize) < mesh.positions().len() {
                        found.insert(site(target, local_ends), sharpness);
                        missing.remove(&(cage, ends));
                    }
                }
            }
        }
        Ok(())
    }
}

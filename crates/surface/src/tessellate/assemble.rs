//! Joins the faces' meshes into one. Positions, normals and attributes differ only in which corners and sides share them.

use std::sync::Arc;

use bytemuck::Pod;
use glam::{Vec3A, Vec4};
use planish_mesh::{Attribute, Blend, Faces, INFINITELY_SHARP, Kind, Mesh, NO_INDEX, Part, Topology, Values};
use planish_parallel::{OutOfMemory, for_each, join, zeroed};
use planish_subdiv::Endless;

use super::face::FaceMesh;
use super::stitch::Stitched;
use crate::cell::corner_place;
use crate::field::{Field, LastTree};
use crate::tiling::tile::uv;
use crate::{Error, LimitSurface};

/// How many faces one job takes.
const JOB: usize = 64;

/// Numbers the values at the cage's corners, then a run for each edge, then those inside each face.
struct Numbers<'a> {
    rules: &'a Endless,
    stitched: &'a Stitched,
    corners: &'a [u32],
    /// For each corner, twice the run of its side, plus one if it goes against that.
    spokes: &'a [u32],
    /// Where each run starts, and last where the insides do.
    runs: Vec<usize>,
}

impl<'a> Numbers<'a> {
    /// `sides` has a corner for each run.
    fn new(
        rules: &'a Endless,
        stitched: &'a Stitched,
        count: usize,
        corners: &'a [u32],
        spokes: &'a [u32],
        sides: &[u32],
    ) -> Self {
        let lengths =
            sides.iter().map(|&corner| stitched.marks[rules.net().adjacency.edge_of(corner as usize)].len());
        let mut runs = vec![count];
        lengths.for_each(|length| runs.push(runs[runs.len() - 1] + length));
        Self { rules, stitched, corners, spokes, runs }
    }

    /// The numbers of a face's corners and marks, in its own order.
    fn border(&self, face: usize) -> impl Iterator<Item = usize> {
        self.rules.net().faces.corners(face).flat_map(|corner| {
            let spoke = self.spokes[corner] as usize;
            let start = self.runs[spoke / 2];
            let end = self.runs[spoke / 2 + 1];
            let marks = (start..end)
                .map(move |mark| if spoke.is_multiple_of(2) { mark } else { start + end - 1 - mark });
            [self.corners[corner] as usize].into_iter().chain(marks)
        })
    }

    /// Each job's first face, its faces, and its share of `items`.
    fn jobs<'b, T: Send>(
        &'b self,
        mut items: &'b mut [T],
        size: impl Fn(&FaceMesh) -> usize + Send,
    ) -> impl Iterator<Item = (usize, &'b [FaceMesh], &'b mut [T])> + Send {
        self.stitched.faces.chunks(JOB).enumerate().map(move |(job, faces)| {
            (
                job * JOB,
                faces,
                items.split_off_mut(..faces.iter().map(&size).sum::<usize>()).unwrap_or_default(),
            )
        })
    }

    /// `value` takes a face, one of its points, and what the call before has left for it. Where faces share a number, the
    /// first one's counts.
    fn values<T: Pod + Send, Last: Default>(
        &self,
        unused: impl Fn(usize) -> T,
        value: impl Fn(usize, usize, &mut Last) -> T + Sync,
    ) -> Result<Vec<T>, OutOfMemory> {
        let inside = |mesh: &FaceMesh| mesh.sites.len() - mesh.border;
        let border = self.runs[self.runs.len() - 1];
        let mut values = zeroed(border + self.stitched.faces.iter().map(inside).sum::<usize>())?;
        let (shared, insides) = values.split_at_mut(border);
        for_each(self.jobs(insides, inside), |(first, faces, out)| {
            let points = faces
                .iter()
                .zip(first..)
                .flat_map(|(mesh, face)| (mesh.border..mesh.sites.len()).map(move |point| (face, point)));
            let mut last = Last::default();
            points.zip(out).for_each(|((face, point), out)| *out = value(face, point, &mut last));
        });
        let mut is_set = vec![false; border];
        let mut last = Last::default();
        for face in (0..self.stitched.faces.len()).filter(|&face| !self.rules.is_hole[face]) {
            self.border(face).enumerate().for_each(|(point, number)| {
                if !std::mem::replace(&mut is_set[number], true) {
                    shared[number] = value(face, point, &mut last);
                }
            });
        }
        (0..border).filter(|&number| !is_set[number]).for_each(|number| shared[number] = unused(number));
        Ok(values)
    }

    fn indices(&self, is_bare: impl Fn(usize) -> bool + Sync) -> Result<Vec<u32>, OutOfMemory> {
        let mut triangles = zeroed::<[u32; 3]>(self.stitched.triangle_count())?;
        let mut next = self.runs[self.runs.len() - 1];
        let jobs = self.jobs(&mut triangles, |mesh| mesh.triangles.len()).map(|job| {
            let start = next;
            next += job.1.iter().map(|mesh| mesh.sites.len() - mesh.border).sum::<usize>();
            (start, job)
        });
        for_each(jobs, |(mut next, (first, faces, out))| {
            let mut numbers = Vec::new();
            let mut out = out.iter_mut();
            for (mesh, face) in faces.iter().zip(first..).filter(|(mesh, _)| !mesh.sites.is_empty()) {
                let inside = next..next + mesh.sites.len() - mesh.border;
                next = inside.end;
                numbers.clear();
                self.border(face)
                    .chain(inside)
                    .for_each(|number| numbers.push(if is_bare(face) { NO_INDEX } else { number as u32 }));
                mesh.triangles
                    .iter()
                    .zip(&mut out)
                    .for_each(|(triangle, out)| *out = triangle.map(|point| numbers[point as usize]));
            }
        });
        Ok(triangles.into_flattened())
    }
}

impl Stitched {
    pub(crate) fn assemble(&self, surface: &LimitSurface, has_uvs: bool) -> Result<Mesh, Error> {
        let cage = &surface.cage;
        let rules = surface.rules();
        let net = surface.rules().net();
        let numbers = Numbers::new(
            rules,
            self,
            net.vertex_count(),
            &net.indices,
            &net.adjacency.spokes,
            &net.adjacency.edges,
        );

        let shape = || -> Result<_, Error> {
            let scale = surface.unit.recip();
            let positions = numbers.values(
                |vertex| unused_vertex(surface, vertex),
                |face, point, ()| (self.faces[face].points[point][0] * scale).into(),
            )?;
            let topology = Topology::trusted(
                positions.len(),
                Arc::new(numbers.indices(|_| false)?),
                Faces::Triangles,
                None,
            );
            Ok(Mesh::new(positions, topology)?)
        };
        let (mesh, normals) = join(shape, || self.normals(rules));
        let mut attributes = Vec::new();
        for (number, (kind, values)) in cage.attributes().iter().enumerate() {
            if kind.blend == Blend::AsPositions || kind.blend == Blend::AsUvs && has_uvs {
                attributes.push((kind.clone(), self.carry(kind, values, surface.fields(number)?, rules)?));
            } else if kind.blend == Blend::Inherited {
                let mut starts = vec![0];
                for mesh in &self.faces {
                    starts.push(starts[starts.len() - 1] + 3 * mesh.triangles.len());
                }
                attributes.push((kind.clone(), values.inherited(cage.topology(), |face| starts[face])));
            }
        }

        let mut end = 0;
        let parts = cage.parts().iter().map(|part| {
            let start = end;
            end += self.faces[part.faces.clone()].iter().map(|mesh| mesh.triangles.len()).sum::<usize>();
            Part::new(start..end, part.labels.clone())
        });
        Ok(mesh?
            .with_origin(cage.origin())
            .with_normals(Some(normals?))?
            .with_attributes(attributes)?
            .with_materials(cage.materials().to_vec())?
            .with_parts(parts.collect())?
            .with_elements(cage.elements().to_vec())?)
    }

    /// An attribute's values at the mesh's vertices, or with seams at its corners.
    fn carry(
        &self,
        kind: &Kind,
        cage_values: &Values,
        fields: &[Field],
        rules: &Endless,
    ) -> Result<Values, Error> {
        let has_seams = kind.blend == Blend::AsUvs;
        let net = fields[0].rules.net();
        let numbers = Numbers::new(
            rules,
            self,
            net.vertex_count(),
            &net.indices,
            &net.adjacency.spokes,
            &net.adjacency.edges,
        );
        let width = cage_values.width();
        let mut all = Vec::new();
        for (field, first) in fields.iter().zip((0..width).step_by(4)) {
            // A vertex of no face keeps its value.
            let unused = |vertex: usize| {
                let value = cage_values.get(vertex as u32).filter(|_| !has_seams).unwrap_or_default();
                std::array::from_fn(|lane| value.get(first + lane).copied().unwrap_or(0.0))
            };
            let slice: Vec<[f32; 4]> =
                numbers.values(unused, |face, point, last| self.value(field, face, point, last).into())?;
            if first == 0 {
                all = zeroed(slice.len() * width)?;
            }
            for (value, part) in all.chunks_exact_mut(width).zip(&slice) {
                value[first..].iter_mut().zip(part).for_each(|(out, &number)| *out = number);
            }
        }
        let indices = has_seams.then(|| numbers.indices(|face| fields[0].rules.is_bare[face])).transpose()?;
        Ok(Values::new(width, all, indices)?)
    }

    /// A field's value at one of a face's points.
    fn value<'a>(&self, field: &'a Field, face: usize, point: usize, last: &mut LastTree<'a>) -> Vec4 {
        let (domain, place) = self.faces[face].sites[point];
        let rules = &*field.rules;
        let tree = field.tree_after(face, domain as usize, last);
        match self.level {
            Some(level) => level.point(rules, tree, level.step(rules, face), uv(place)).0,
            None => tree.value(rules, uv(place)),
        }
    }

    /// The first fan of each vertex and the first side of each edge keep its number, and the others follow.
    fn normals(&self, rules: &Endless) -> Result<Attribute<3>, OutOfMemory> {
        let net = rules.net();
        let (fans, count) = net.number_fans(|corner, spoke| rules.parts_normals(corner, spoke), |_, _, _| ());
        let is_parted = |edge: usize| rules.ruled.creases.of(edge) >= INFINITELY_SHARP;
        let (spokes, sides) = net.number_sides(is_parted);
        let numbers = Numbers::new(rules, self, count, &fans, &spokes, &sides);
        let normals = numbers
            .values(|_| Vec3A::Z.into(), |face, point, ()| self.faces[face].points[point][1].into())?;
        Ok(if count == net.vertex_count() && numbers.runs[sides.len()] == numbers.runs[net.edge_count()] {
            Attribute::per_vertex(normals)
        } else {
            Attribute::trusted(normals, numbers.indices(|_| false)?)
        })
    }
}

/// A vertex that only holes have goes to its limit, and one of no face stays where it is.
fn unused_vertex(surface: &LimitSurface, vertex: usize) -> [f32; 3] {
    let rules = surface.rules();
    let net = surface.rules().net();
    let Some(&corner) = net.adjacency.rings.at(vertex).first() else {
        return surface.cage.positions()[vertex];
    };
    let face = net.faces.face_of(corner as usize);
    let k = corner as usize - net.faces.start(face);
    let (domain, k) = if rules.domain_count(face) == 1 { (0, k) } else { (k, 0) };
    let limit = surface.positions.tree(face, domain).value(rules, corner_place(rules.shape, k));
    (limit.truncate() / surface.unit).into()
}

//! Joins the triangles of all patches and flat faces into one mesh.
//!
//! The model's vertices come first, then the points of each edge, and then those inside the patches. Every point of the
//! result is also a *sample*: a face of the model and the weights of its corners, which is all that an attribute needs.

use glam::Vec3;
use planish_mesh::{Attribute, Blend, Error, Kind, Mesh, NO_INDEX, Part, Topology, Values};
use rustc_hash::FxHashMap;

use crate::curves::{Curve, Patch};
use crate::facets::{Facet, Facets};
use crate::flat;
use crate::net::{Net, corners, next};
use crate::split::{Rule, Splitter};

#[derive(Clone, Copy)]
struct Sample {
    face: u32,
    weights: Vec3,
    /// In a batch, one inside a patch has none yet.
    vertex: u32,
}

/// What some faces become.
#[derive(Default)]
struct Batch {
    samples: Vec<Sample>,
    /// Of the samples that have no vertex yet.
    positions: Vec<[f32; 3]>,
    /// Of samples.
    triangles: Vec<[u32; 3]>,
    /// For each face, how many triangles there are up to its end.
    ends: Vec<u32>,
    weights: Vec<Vec3>,
}

pub(crate) struct Assembler<'a> {
    pub net: &'a Net,
    pub facets: &'a Facets,
    pub curves: &'a [Curve],
    /// For each facet, whether it may be cut anew.
    pub is_free: &'a [bool],
    pub rule: Rule,
    /// For each edge.
    pub halvings: Vec<u8>,
}

/// The points of the edges, and the flat faces that have been cut anew between those.
struct Borders {
    positions: Vec<[f32; 3]>,
    /// For each edge, the vertex of its first point.
    starts: Vec<u32>,
    /// By their facets' numbers.
    flats: FxHashMap<usize, Batch>,
}

impl Assembler<'_> {
    /// The vertex so many steps along a side.
    fn vertex_on(&self, starts: &[u32], side: usize, step: u32) -> u32 {
        let edge = self.net.edge(side);
        if step == 0 {
            self.net.vertex(side) as u32
        } else if self.net.is_reversed(side) {
            starts[edge] + (1 << self.halvings[edge]) - 1 - step
        } else {
            starts[edge] + step - 1
        }
    }

    fn borders(&self) -> Result<Borders, Error> {
        let mut positions = self.net.mesh.positions().to_vec();
        let mut starts = Vec::with_capacity(self.halvings.len());
        for (edge, &halvings) in self.halvings.iter().enumerate() {
            starts.push(u32::try_from(positions.len()).map_err(|_| Error::TooLarge { what: "vertices" })?);
            let side = self.net.start_of(edge);
            let ways = (1..1 << halvings).map(|step| step as f32 / (1 << halvings) as f32);
            let point = |way: f32| {
                self.net.point(side)
                    + self.net.side(side) * f64::from(way)
                    + self.curves[edge].offset(way).as_dvec3()
            };
            positions.extend(ways.map(|way| point(way).as_vec3().to_array()));
        }
        let mut borders = Borders { positions, starts, flats: FxHashMap::default() };
        // Only patches know how to keep their edges short.
        let limits_length = matches!(self.rule, Rule::Within { length, .. } if length.is_finite());
        for (number, facet) in
            self.facets.all.iter().enumerate().filter(|&(number, _)| self.is_free[number] && !limits_length)
        {
            let has_moved =
                self.facets.border(self.net, facet).any(|side| self.halvings[self.net.edge(side)] > 0);
            if has_moved && let Some(batch) = self.cut_anew(facet, &borders) {
                borders.flats.insert(number, batch);
            }
        }
        Ok(borders)
    }

    fn cut_anew(&self, facet: &Facet, borders: &Borders) -> Option<Batch> {
        let mut batch = Batch::default();
        let mut numbers = FxHashMap::default();
        let mut pieces = Vec::new();
        for side in self.facets.border(self.net, facet) {
            let count = 1 << self.halvings[self.net.edge(side)];
            let mut number = |step: u32| {
                let vertex = if step == count {
                    self.net.vertex(next(side)) as u32
                } else {
                    self.vertex_on(&borders.starts, side, step)
                };
                *numbers.entry(vertex).or_insert_with(|| {
                    let mut weights = Vec3::ZERO;
                    weights[next(side) % 3] = step as f32 / count as f32;
                    weights[side % 3] = 1.0 - step as f32 / count as f32;
                    batch.samples.push(Sample { face: (side / 3) as u32, weights, vertex });
                    batch.samples.len() as u32 - 1
                })
            };
            pieces.extend((0..count).map(|step| [number(step), number(step + 1)]));
        }
        let points: Vec<Vec3> =
            batch.samples.iter().map(|sample| borders.positions[sample.vertex as usize].into()).collect();
        batch.triangles = flat::cut(facet.normal, &points, &pieces)?;
        Some(batch)
    }

    fn add_patch(&self, face: usize, starts: &[u32], batch: &mut Batch) {
        let patch = Patch::new(self.net, self.curves, face);
        let first_sample = batch.samples.len() as u32;
        let first_triangle = batch.triangles.len();
        batch.weights.clear();
        batch.weights.extend(Vec3::AXES);
        let mut splitter = Splitter {
            patch: &patch,
            rule: self.rule,
            points: &mut batch.weights,
            triangles: &mut batch.triangles,
        };
        let halvings = corners(face).map(|side| u32::from(self.halvings[self.net.edge(side)]));
        let sides = [0, 1, 2].map(|k| splitter.line([k, (k + 1) % 3], halvings[k as usize]));
        splitter.split(sides, 0);

        let at_corners = corners(face).map(|corner| self.net.vertex(corner) as u32);
        let on_sides = corners(face).into_iter().zip(halvings).flat_map(|(side, halvings)| {
            (1..1 << halvings).map(move |step| self.vertex_on(starts, side, step))
        });
        let mut vertices = at_corners.into_iter().chain(on_sides);
        for &weights in &batch.weights {
            let vertex = vertices.next().unwrap_or(NO_INDEX);
            if vertex == NO_INDEX {
                batch.positions.push(patch.point(weights).into());
            }
            batch.samples.push(Sample { face: face as u32, weights, vertex });
        }
        for point in batch.triangles[first_triangle..].as_flattened_mut() {
            *point += first_sample;
        }
    }

    /// A flat face that is cut anew has all its triangles in the place of its first.
    fn add_face(&self, face: usize, borders: &Borders, batch: &mut Batch) {
        let facet = self.facets.number(3 * face);
        match borders.flats.get(&facet) {
            None => self.add_patch(face, &borders.starts, batch),
            Some(flat) if self.facets.faces(&self.facets.all[facet])[0] as usize == face => {
                batch.append(flat)
            }
            Some(_) => {}
        }
        batch.ends.push(batch.triangles.len() as u32);
    }

    /// Hands `take` what the faces become, a batch at a time and in order.
    fn batches(
        &self,
        borders: &Borders,
        take: impl FnMut(&mut Batch) -> Result<(), Error> + Send,
    ) -> Result<(), Error> {
        /// About how many triangles a job makes.
        const JOB: u64 = 1 << 14;
        let job = (JOB * self.net.face_count() as u64 / self.about_triangles().max(1)).max(1) as usize;
        let fill = |first: usize, batch: &mut Batch| {
            batch.samples.clear();
            batch.positions.clear();
            batch.triangles.clear();
            batch.ends.clear();
            for face in first..self.net.face_count().min(first + job) {
                self.add_face(face, borders, batch);
            }
        };
        planish_parallel::pipeline((0..self.net.face_count()).step_by(job), fill, take)
    }

    /// From the halvings of the edges alone. At a level there are no more.
    pub(crate) fn about_triangles(&self) -> u64 {
        let of_face = |face: usize| {
            let mut pieces = corners(face).map(|side| 1u64 << self.halvings[self.net.edge(side)]);
            pieces.sort_unstable();
            let is_free = self.is_free[self.facets.number(3 * face)] && matches!(self.rule, Rule::Level(_));
            if is_free { pieces.iter().sum::<u64>() - 2 } else { pieces[2] * pieces[1] }
        };
        (0..self.net.face_count()).map(of_face).sum()
    }

    /// From what a few of the faces become.
    pub(crate) fn sampled_triangles(&self) -> f64 {
        const STRIDE: usize = 31;
        let starts = vec![0; self.halvings.len()];
        let of_face = |face: usize| {
            if self.is_free[self.facets.number(3 * face)] {
                return corners(face)
                    .map(|side| 1 << self.halvings[self.net.edge(side)])
                    .iter()
                    .sum::<usize>()
                    - 2;
            }
            let mut batch = Batch::default();
            self.add_patch(face, &starts, &mut batch);
            batch.triangles.len()
        };
        let faces = (0..self.net.face_count()).step_by(STRIDE);
        let share = faces.len().max(1) as f64 / self.net.face_count() as f64;
        faces.map(of_face).sum::<usize>() as f64 / share
    }

    pub(crate) fn triangle_count(&self) -> Result<u64, Error> {
        let mut count = 0;
        self.batches(&self.borders()?, |batch| {
            count += batch.triangles.len() as u64;
            Ok(())
        })?;
        Ok(count)
    }

    /// `normals` has those of the model's corners.
    pub(crate) fn mesh(&self, normals: &Values) -> Result<Mesh, Error> {
        let mut borders = self.borders()?;
        let mut positions = std::mem::take(&mut borders.positions);
        let mut all = Batch::default();
        self.batches(&borders, |batch| {
            if all.triangles.len() + batch.triangles.len() >= (u32::MAX / 3) as usize {
                return Err(Error::TooLarge { what: "corners" });
            }
            for (sample, vertex) in batch
                .samples
                .iter_mut()
                .filter(|sample| sample.vertex == NO_INDEX)
                .zip(positions.len() as u32..)
            {
                sample.vertex = vertex;
            }
            positions.extend(&batch.positions);
            all.append(batch);
            Ok(())
        })?;

        let model = &self.net.mesh;
        let indices =
            all.triangles.as_flattened().iter().map(|&sample| all.samples[sample as usize].vertex).collect();
        let topology = Topology::new(positions.len(), indices, &vec![3; all.triangles.len()])?;
        let start = |face: usize| face.checked_sub(1).map_or(0, |before| all.ends[before] as usize);
        let parts = model
            .parts()
            .iter()
            .map(|part| Part::new(start(part.faces.start)..start(part.faces.end), part.labels.clone()));
        let mut attributes = Vec::new();
        for (kind, values) in model.attributes().iter().filter(|(kind, _)| kind.blend != Blend::Never) {
            let carried = if kind.blend == Blend::Inherited {
                values.inherited(model.topology(), |face| 3 * start(face))
            } else {
                all.carry(kind, values, model.topology(), &topology)?
            };
            attributes.push((kind.clone(), carried));
        }
        let normals = all.carry(&Kind::normals(), normals, model.topology(), &topology)?;
        let unit =
            |normals: &Attribute<3>| normals.map(|normal| Vec3::from(normal).normalize_or(Vec3::Z).into());
        Mesh::new(positions, topology)?
            .with_origin(model.origin())
            .with_attributes(attributes)?
            .with_normals(normals.of_width().map(unit))?
            .with_materials(model.materials().to_vec())?
            .with_parts(parts.collect())?
            .with_elements(model.elements().to_vec())
    }
}

impl Batch {
    fn append(&mut self, other: &Self) {
        let first_sample = self.samples.len() as u32;
        let first_triangle = self.triangles.len() as u32;
        self.ends.extend(other.ends.iter().map(|end| first_triangle + end));
        self.triangles
            .extend(other.triangles.iter().map(|triangle| triangle.map(|sample| first_sample + sample)));
        self.samples.extend(&other.samples);
    }

    /// An attribute at the samples. Each vertex has a slot for its first value, and one that differs is added at the end.
    fn carry(&self, kind: &Kind, values: &Values, old: &Topology, new: &Topology) -> Result<Values, Error> {
        let width = values.width();
        let by_vertex = kind.blend == Blend::AsPositions;
        let mut numbers = if by_vertex { values.numbers().to_vec() } else { Vec::new() };
        numbers.resize(new.vertex_count() * width, 0.0);
        let mut is_set = vec![false; new.vertex_count()];
        let mut others = FxHashMap::default();
        let mut value = vec![0.0; width];
        let mut slots = Vec::with_capacity(self.samples.len());
        for &Sample { face, weights, vertex } in &self.samples {
            let [Some(a), Some(b), Some(c)] =
                corners(face as usize).map(|corner| values.get(values.indices(old)[corner]))
            else {
                slots.push(NO_INDEX);
                continue;
            };
            for (lane, number) in value.iter_mut().enumerate() {
                *number = a[lane] * weights.x + b[lane] * weights.y + c[lane] * weights.z + 0.0;
            }
            let first = &mut numbers[vertex as usize * width..][..width];
            if !std::mem::replace(&mut is_set[vertex as usize], true) {
                first.copy_from_slice(&value);
            }
            slots.push(if by_vertex || *first == *value {
                vertex
            } else {
                *others
                    .entry((vertex, Vec::from_iter(value.iter().map(|number| number.to_bits()))))
                    .or_insert_with(|| {
                        numbers.extend(&value);
                        (numbers.len() / width - 1) as u32
                    })
            });
        }
        let indices = self.triangles.as_flattened().iter().map(|&sample| slots[sample as usize]);
        let follows_vertices = by_vertex || others.is_empty() && !slots.contains(&NO_INDEX);
        Values::new(width, numbers, (!follows_vertices).then(|| indices.collect()))
    }
}

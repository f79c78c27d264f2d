use std::borrow::Cow;

use std::ops::Range;

use glam::Vec3;
use planish_parallel::{OutOfMemory, filled, for_each, gathered, stage, zeroed};

use crate::{Attribute, Kind, Mesh, NO_INDEX, Topology, Triangulator, Values};

/// How many corners one job takes.
const JOB: usize = 1 << 16;

/// A mesh as a GPU wants it: triangles, and one index for all of a vertex's attributes.
///
/// The mesh's vertices come first and keep their numbers. One is duplicated only where its corners differ.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct VertexBuffer {
    /// The mesh's vertex that each vertex here came from.
    pub sources: Vec<u32>,
    /// One for each vertex.
    pub positions: Vec<[f32; 3]>,
    /// Of unit length, and +Z where a corner has none. Empty if the mesh has none at all.
    pub normals: Vec<[f32; 3]>,
    /// Zero where a corner has none. Empty if the mesh has none at all.
    pub uvs: Vec<[f32; 2]>,
    /// Empty unless they were given.
    pub tangents: Vec<[f32; 4]>,
    /// The attributes that are not [common](Kind::is_common), with a value for each vertex. Empty unless they were asked for.
    pub others: Vec<(Kind, Values)>,
    /// `n - 2` for each face of `n` corners, in the faces' order.
    pub triangles: Vec<[u32; 3]>,
}

impl VertexBuffer {
    /// Takes the mesh's own normals and UVs.
    pub fn new(mesh: &Mesh) -> Self {
        Self::with_all(&mesh.clone().with_only(Kind::is_common), None)
    }

    /// Takes all its attributes, and any tangents.
    pub fn with_all(mesh: &Mesh, tangents: Option<&Attribute<4>>) -> Self {
        let (vertices, triangles) = Self::apart(mesh, tangents);
        Self { triangles: triangles.all().unwrap_or_else(OutOfMemory::abort), ..vertices }
    }

    /// The same with no triangles yet, and the way to make those some at a time.
    pub fn apart(mesh: &Mesh, tangents: Option<&Attribute<4>>) -> (Self, Triangles) {
        stage(mesh.topology().indices().len(), || Self::on_all_threads(mesh, tangents))
            .unwrap_or_else(OutOfMemory::abort)
    }

    /// What one takes for the vertices that flat shading adds: each corner is then a vertex of its own.
    pub fn split_bytes(mesh: &crate::Counts) -> u64 {
        const PER_VERTEX: u64 = 48;
        if mesh.is_flat { mesh.corners.saturating_mul(PER_VERTEX) } else { 0 }
    }

    /// The triangles alone, of the mesh's own vertices.
    pub fn triangles_of(mesh: &Mesh) -> Result<Vec<[u32; 3]>, crate::Error> {
        Ok(Triangles::of(mesh).all()?)
    }

    fn on_all_threads(
        mesh: &Mesh,
        tangents: Option<&Attribute<4>>,
    ) -> Result<(Self, Triangles), OutOfMemory> {
        let topology = mesh.topology();
        let count = topology.vertex_count();
        let corners = Corners::new(mesh, tangents);
        // Then each vertex has one normal and nothing else, as does one of no face, so its corners do not matter.
        let is_plain =
            corners.indices.is_empty() && topology.is_refined() && mesh.uvs().is_none() && tangents.is_none();
        let firsts = if is_plain { Vec::new() } else { first_corners(topology)? };
        let Copies { sources: copies, moved } = corners.copies(&firsts);

        let corner = |vertex: usize| {
            firsts.get(vertex).map_or_else(|| copies[vertex - count] as usize, |&first| !first as usize)
        };
        let source = |vertex: usize| {
            if vertex < count { vertex as u32 } else { topology.indices()[copies[vertex - count] as usize] }
        };
        let plain = mesh.normals().filter(|_| is_plain).map(Attribute::values);
        let normal =
            |vertex: usize| plain.map_or_else(|| corners.normal(corner(vertex)), |normals| normals[vertex]);
        let length = |is_present: bool| if is_present { count + copies.len() } else { 0 };
        let other = |(kind, values): &(Kind, Values)| {
            let index = |vertex: usize| {
                if values.is_per_vertex() {
                    source(vertex)
                } else {
                    values.indices(topology).get(corner(vertex)).copied().unwrap_or(NO_INDEX)
                }
            };
            (kind.clone(), values.picked(&Vec::from_iter((0..length(true)).map(index)), kind.role.neutral()))
        };
        let vertices = Self {
            sources: filled(length(true), source)?,
            positions: filled(length(true), |vertex| mesh.positions()[source(vertex) as usize])?,
            normals: filled(length(corners.normals.is_some()), |vertex| {
                Vec3::from(normal(vertex)).normalize_or(Vec3::Z).into()
            })?,
            uvs: filled(length(corners.uvs.is_some()), |vertex| corners.uv(corner(vertex)))?,
            tangents: filled(length(tangents.is_some()), |vertex| corners.tangent(corner(vertex)))?,
            others: mesh.attributes().iter().filter(|(kind, _)| !kind.is_common()).map(other).collect(),
            triangles: Vec::new(),
        };
        Ok((vertices, Triangles { mesh: mesh.clone(), moved }))
    }
}

/// What a mesh has at its corners.
struct Corners<'a> {
    topology: &'a Topology,
    normals: Option<&'a Attribute<3>>,
    uvs: Option<&'a Attribute<2>>,
    tangents: Option<&'a Attribute<4>>,
    /// Those that are not common, and have indices.
    others: Vec<&'a Values>,
    /// Of all that have any. Two corners of a vertex that agree in these are alike.
    indices: Vec<&'a [u32]>,
}

/// The vertices that are added where corners differ.
#[derive(Default)]
struct Copies {
    /// The first corner of each.
    sources: Vec<u32>,
    /// Each corner that takes one, in order, with its number.
    moved: Vec<(u32, u32)>,
}

impl<'a> Corners<'a> {
    fn new(mesh: &'a Mesh, tangents: Option<&'a Attribute<4>>) -> Self {
        let topology = mesh.topology();
        let indexed = mesh.attributes().iter().filter(|(_, values)| !values.is_per_vertex());
        let mut indices: Vec<&[u32]> = indexed.clone().map(|(_, values)| values.indices(topology)).collect();
        indices.extend(tangents.filter(|all| !all.is_per_vertex()).map(|all| all.indices(topology)));
        let others = indexed.filter(|(kind, _)| !kind.is_common()).map(|(_, values)| values).collect();
        Self { topology, normals: mesh.normals(), uvs: mesh.uvs(), tangents, others, indices }
    }

    fn normal(&self, corner: usize) -> [f32; 3] {
        self.normals.and_then(|normals| normals.at(self.topology, corner)).unwrap_or_default()
    }

    fn uv(&self, corner: usize) -> [f32; 2] {
        self.uvs.and_then(|uvs| uvs.at(self.topology, corner)).unwrap_or_default()
    }

    fn tangent(&self, corner: usize) -> [f32; 4] {
        self.tangents.and_then(|all| all.at(self.topology, corner)).unwrap_or([1.0, 0.0, 0.0, 1.0])
    }

    /// The bits of all that a corner has.
    #[inline]
    fn key(&self, corner: usize) -> ([u32; 3], [u32; 2], [u32; 4], Vec<u32>) {
        // Adding zero turns -0 into 0.
        let normal = self.normal(corner).map(|x| (x + 0.0).to_bits());
        let others =
            self.others.iter().filter_map(|values| values.get(values.indices(self.topology)[corner]));
        let others =
            if self.others.is_empty() { Vec::new() } else { others.flatten().map(|x| x.to_bits()).collect() };
        (normal, self.uv(corner).map(f32::to_bits), self.tangent(corner).map(f32::to_bits), others)
    }

    /// A corner takes a copy of its vertex if it differs from that vertex's first corner.
    fn copies(&self, firsts: &[u32]) -> Copies {
        if self.indices.is_empty() {
            return Copies::default();
        }
        let vertices = self.topology.indices();
        // Each has its vertex for a number, at first.
        let mut moved = gathered(vertices.chunks(JOB).enumerate(), |(job, vertices), found| {
            for (&vertex, corner) in vertices.iter().zip(job * JOB..) {
                let first = !firsts[vertex as usize] as usize;
                if self.indices.iter().any(|indices| indices[first] != indices[corner])
                    && self.key(first) != self.key(corner)
                {
                    found.push((corner as u32, vertex));
                }
            }
        });
        moved.sort_unstable_by_key(|&(corner, vertex)| (vertex, corner));
        let mut sources = Vec::new();
        let key = |&(corner, _): &(u32, u32)| self.key(corner as usize);
        for at_vertex in moved.chunk_by_mut(|a, b| a.1 == b.1) {
            at_vertex.sort_by_cached_key(key);
            for alike in at_vertex.chunk_by_mut(|a, b| key(a) == key(b)) {
                let number = (self.topology.vertex_count() + sources.len()) as u32;
                sources.push(alike[0].0);
                for (_, taken) in alike {
                    *taken = number;
                }
            }
        }
        moved.sort_unstable();
        Copies { sources, moved }
    }
}

/// The complement of each vertex's first corner. A vertex of no face has zero, which stands for no corner.
fn first_corners(topology: &Topology) -> Result<Vec<u32>, OutOfMemory> {
    let mut firsts = zeroed::<u32>(topology.vertex_count())?;
    // Going backward, the last to write is the first, and nothing need be read.
    for (corner, &vertex) in topology.indices().iter().enumerate().rev() {
        firsts[vertex as usize] = !(corner as u32);
    }
    Ok(firsts)
}

/// A mesh's faces as triangles of its [`VertexBuffer`].
#[derive(Clone, Debug)]
pub struct Triangles {
    mesh: Mesh,
    /// The corners that take another vertex than their own, in order, each with that.
    moved: Vec<(u32, u32)>,
}

impl Triangles {
    /// Those of a mesh's own vertices.
    pub fn of(mesh: &Mesh) -> Self {
        Self { mesh: mesh.clone(), moved: Vec::new() }
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.mesh.topology().triangle_count()
    }

    /// Runs of faces that are each worth one job, with how many triangles they have.
    pub fn bands(&self) -> impl Iterator<Item = (Range<usize>, usize)> + Send {
        let topology = self.mesh.topology();
        let before = |face: usize| topology.layout().start(face) - 2 * face;
        (0..topology.face_count()).step_by(JOB / 8).map(move |first| {
            let end = topology.face_count().min(first + JOB / 8);
            (first..end, before(end) - before(first))
        })
    }

    /// Writes those of one band.
    pub fn fill(&self, faces: Range<usize>, out: &mut [[u32; 3]]) {
        let topology = self.mesh.topology();
        let [first, end] = [faces.start, faces.end].map(|face| topology.layout().start(face));
        let mut vertices = Cow::Borrowed(&topology.indices()[first..end]);
        let later = &self.moved[self.moved.partition_point(|&(corner, _)| (corner as usize) < first)..];
        for &(corner, number) in later.iter().take_while(|&&(corner, _)| (corner as usize) < end) {
            vertices.to_mut()[corner as usize - first] = number;
        }
        let vertices = &vertices[..];
        let mut triangulator = Triangulator::default();
        let mut count = 0;
        for face in faces {
            triangulator.split(topology, self.mesh.positions(), face, |[a, b, c]| {
                out[count] = [vertices[a - first], vertices[b - first], vertices[c - first]];
                count += 1;
            });
        }
    }

    /// All of them, in the faces' order.
    pub fn all(&self) -> Result<Vec<[u32; 3]>, OutOfMemory> {
        let mut triangles = zeroed(self.count())?;
        let mut rest = &mut triangles[..];
        let jobs =
            self.bands().map(|(faces, count)| (faces, rest.split_off_mut(..count).unwrap_or_default()));
        for_each(jobs, |(faces, out)| self.fill(faces, out));
        Ok(triangles)
    }
}

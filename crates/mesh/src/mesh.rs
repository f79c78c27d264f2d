use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::Vec3A;

use crate::error::{Error, check_count, check_indices};
use crate::polygon::Triangulator;
use crate::{Attribute, Blend, Element, Kind, Labels, Material, Part, Role, Rules, Topology, Values};

/// Positions and faces, with whatever else a file says about them.
///
/// A clone shares all of it, and a changed one shares all that is unchanged.
#[derive(Clone, Debug)]
pub struct Mesh(Arc<Contents>);

#[derive(Clone, Debug)]
struct Contents {
    topology: Arc<Topology>,
    positions: Arc<Vec<[f32; 3]>>,
    origin: [f64; 3],
    exact_positions: Option<Arc<Vec<[f64; 3]>>>,
    attributes: Vec<(Kind, Values)>,
    parts: Arc<[Part]>,
    elements: Arc<[Element]>,
    materials: Arc<[Material]>,
    rules: Rules,
}

/// The lowest and highest corner of the box round those of some points that are finite.
pub fn bounds(points: &[[f32; 3]]) -> Option<[[f32; 3]; 2]> {
    const JOB: usize = 1 << 17;
    let nothing = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
    let both = |a: (Vec3A, Vec3A), b: (Vec3A, Vec3A)| (a.0.min(b.0), a.1.max(b.1));
    let of = |points: &[[f32; 3]]| {
        points.iter().map(|&p| Vec3A::from(p)).filter(|p| p.is_finite()).map(|p| (p, p)).fold(nothing, both)
    };
    let (low, high) = if points.len() <= JOB {
        of(points)
    } else {
        planish_parallel::gathered(points.chunks(JOB), |points, found| found.push(of(points)))
            .into_iter()
            .fold(nothing, both)
    };
    low.is_finite().then(|| [low.into(), high.into()])
}

/// What [`Mesh::into_arrays`] gives. An array that the mesh lacks is empty.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Arrays {
    /// Measured from the mesh's origin.
    pub positions: Vec<[f32; 3]>,
    /// The vertex at each corner.
    pub indices: Vec<u32>,
    /// Runs of faces: how many corners each has, and how many there are. A subdivided mesh has one run.
    pub face_sizes: Vec<(u32, u32)>,
    /// One for each vertex, unless there are indices.
    pub uvs: Vec<[f32; 2]>,
    /// For each corner.
    pub uv_indices: Vec<u32>,
    /// One for each vertex, unless there are indices.
    pub normals: Vec<[f32; 3]>,
    /// For each corner.
    pub normal_indices: Vec<u32>,
    /// One for each vertex.
    pub colors: Vec<[f32; 3]>,
}

impl Mesh {
    /// A mesh with one position for each of the topology's vertices.
    pub fn new(positions: Vec<[f32; 3]>, topology: impl Into<Arc<Topology>>) -> Result<Self, Error> {
        let topology = topology.into();
        check_count("positions", positions.len(), topology.vertex_count())?;
        let all_faces = Part::new(0..topology.face_count(), Labels::default());
        Ok(Self(Arc::new(Contents {
            topology,
            positions: Arc::new(positions),
            origin: [0.0; 3],
            exact_positions: None,
            attributes: Vec::new(),
            parts: [all_faces].into_iter().filter(|part| !part.faces.is_empty()).collect(),
            elements: Arc::default(),
            materials: Arc::default(),
            rules: Rules::default(),
        })))
    }

    fn changed(mut self, change: impl FnOnce(&mut Contents)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }

    /// Moves the vertices. The topology is shared, and the normals stay as they are.
    pub fn with_positions(self, positions: Vec<[f32; 3]>) -> Result<Self, Error> {
        check_count("positions", positions.len(), self.0.positions.len())?;
        Ok(self.changed(|mesh| {
            mesh.positions = Arc::new(positions);
            mesh.exact_positions = None;
        }))
    }

    /// Replaces the topology with one of as many vertices, faces and corners: the same with other creases, say.
    pub fn with_topology(self, topology: impl Into<Arc<Topology>>) -> Result<Self, Error> {
        let topology = topology.into();
        check_count("vertices", topology.vertex_count(), self.0.topology.vertex_count())?;
        check_count("faces", topology.face_count(), self.0.topology.face_count())?;
        check_count("corners", topology.indices().len(), self.0.topology.indices().len())?;
        Ok(self.changed(|mesh| mesh.topology = topology))
    }

    /// Sets the point that the positions are measured from.
    pub fn with_origin(self, origin: [f64; 3]) -> Self {
        self.changed(|mesh| {
            mesh.origin = origin;
            mesh.exact_positions = None;
        })
    }

    pub(crate) fn keeping_exact_positions(self, points: Option<Vec<[f64; 3]>>) -> Self {
        self.changed(|mesh| mesh.exact_positions = points.map(Arc::new))
    }

    /// Adds, replaces or removes an attribute of any kind.
    pub fn with_attribute(self, kind: Kind, values: Option<Values>) -> Result<Self, Error> {
        let place = self.0.attributes.iter().position(|(known, _)| *known == kind);
        let Some(values) = values else { return Ok(self.with_only(|known| *known != kind)) };
        kind.check(&values, &self.0.topology)?;
        Ok(self.changed(|mesh| match place {
            Some(place) => mesh.attributes[place] = (kind, values),
            None => mesh.attributes.push((kind, values)),
        }))
    }

    /// Adds or replaces several.
    pub fn with_attributes(
        self,
        attributes: impl IntoIterator<Item = (Kind, Values)>,
    ) -> Result<Self, Error> {
        attributes.into_iter().try_fold(self, |mesh, (kind, values)| mesh.with_attribute(kind, Some(values)))
    }

    /// Removes all attributes but some.
    pub fn with_only(self, is_kept: impl Fn(&Kind) -> bool) -> Self {
        if self.0.attributes.iter().all(|(kind, _)| is_kept(kind)) {
            return self;
        }
        self.changed(|mesh| mesh.attributes.retain(|(kind, _)| is_kept(kind)))
    }

    /// Replaces or removes the main UVs.
    pub fn with_uvs(self, uvs: Option<Attribute<2>>) -> Result<Self, Error> {
        self.with_attribute(Kind::uvs(), uvs.map(Into::into))
    }

    /// Replaces or removes the normals.
    pub fn with_normals(self, normals: Option<Attribute<3>>) -> Result<Self, Error> {
        self.with_attribute(Kind::normals(), normals.map(Into::into))
    }

    /// Replaces or removes the main vertex colours, which are sRGB from 0 to 1.
    pub fn with_colors(self, colors: Option<Vec<[f32; 3]>>) -> Result<Self, Error> {
        self.without_color_seams()
            .with_attribute(Kind::colors(), colors.map(|colors| Attribute::per_vertex(colors).into()))
    }

    /// Replaces the materials. Set them before the parts and elements that use them.
    pub fn with_materials(self, materials: Vec<Material>) -> Result<Self, Error> {
        self.changed(|mesh| mesh.materials = materials.into()).checked_labels()
    }

    /// Replaces the parts, which must cover all faces in order. Empty ones are dropped.
    pub fn with_parts(self, mut parts: Vec<Part>) -> Result<Self, Error> {
        parts.retain(|part| !part.faces.is_empty());
        let end = parts.iter().try_fold(0, |end, part| (part.faces.start == end).then_some(part.faces.end));
        if end != Some(self.0.topology.face_count()) {
            return Err(Error::BrokenParts);
        }
        self.changed(|mesh| mesh.parts = parts.into()).checked_labels()
    }

    /// Replaces the polylines and points.
    pub fn with_elements(self, elements: Vec<Element>) -> Result<Self, Error> {
        let vertices = elements.iter().flat_map(|element| element.vertices.iter().copied());
        check_indices("vertex", vertices, self.0.positions.len())?;
        self.changed(|mesh| mesh.elements = elements.into()).checked_labels()
    }

    /// Sets the rules by which the mesh is subdivided.
    pub fn with_rules(self, rules: Rules) -> Self {
        if rules == self.0.rules { self } else { self.changed(|mesh| mesh.rules = rules) }
    }

    fn checked_labels(self) -> Result<Self, Error> {
        check_indices(
            "material",
            self.labels().filter_map(|labels| labels.material),
            self.0.materials.len(),
        )?;
        Ok(self)
    }

    /// The labels of every part, then of every element.
    pub fn labels(&self) -> impl Iterator<Item = &Labels> {
        self.0
            .parts
            .iter()
            .map(|part| &part.labels)
            .chain(self.0.elements.iter().map(|element| &element.labels))
    }

    /// The faces, creases and holes.
    #[inline]
    pub fn topology(&self) -> &Arc<Topology> {
        &self.0.topology
    }

    /// Each vertex's place, measured from the [`origin`](Self::origin).
    #[inline]
    pub fn positions(&self) -> &[[f32; 3]] {
        &self.0.positions
    }

    /// Zero, except for a model so far off that `f32` would lose its detail.
    pub fn origin(&self) -> [f64; 3] {
        self.0.origin
    }

    /// Each vertex's place in the world, for a mesh that was merged from some too far apart for one origin.
    pub fn exact_positions(&self) -> Option<&[[f64; 3]]> {
        self.0.exact_positions.as_deref().map(Vec::as_slice)
    }

    /// Whether its places in the world take more digits than `f32` has.
    pub fn is_far(&self) -> bool {
        self.0.origin != [0.0; 3] || self.0.exact_positions.is_some()
    }

    /// A vertex's place in the world.
    pub fn world_position(&self, vertex: usize) -> [f64; 3] {
        match &self.0.exact_positions {
            Some(points) => points[vertex],
            None => {
                std::array::from_fn(|axis| self.0.origin[axis] + f64::from(self.0.positions[vertex][axis]))
            }
        }
    }

    /// All its attributes, in the order in which it got them.
    pub fn attributes(&self) -> &[(Kind, Values)] {
        &self.0.attributes
    }

    /// One of them.
    pub fn attribute(&self, kind: &Kind) -> Option<&Values> {
        self.0.attributes.iter().find(|(known, _)| known == kind).map(|(_, values)| values)
    }

    fn main_attribute<const N: usize>(&self, role: Role, blend: Blend) -> Option<&Attribute<N>> {
        let is_it = |kind: &Kind| kind.role == role && kind.blend == blend && kind.name.is_empty();
        self.0.attributes.iter().find(|(kind, _)| is_it(kind))?.1.of_width()
    }

    /// The main UVs, if any corner has one.
    pub fn uvs(&self) -> Option<&Attribute<2>> {
        self.main_attribute(Role::Uv, Blend::AsUvs)
    }

    /// The normals, if any corner has one.
    pub fn normals(&self) -> Option<&Attribute<3>> {
        self.main_attribute(Role::Normal, Blend::Never)
    }

    /// The main colour of each vertex.
    pub fn colors(&self) -> Option<&[[f32; 3]]> {
        self.main_attribute(Role::Color, Blend::AsPositions).map(Attribute::values)
    }

    /// If its colours have seams: those of its corners. [`colors`](Self::colors) then has their means, for whatever takes only one
    /// at a vertex.
    pub fn corner_colors(&self) -> Option<&Attribute<3>> {
        self.main_attribute(Role::Color, Blend::AsUvs)
    }

    /// The colour that a corner shows: its own, or else its vertex's.
    pub fn color_at(&self, corner: usize) -> Option<[f32; 3]> {
        let vertex = *self.0.topology.indices().get(corner)?;
        let of_corner = self.corner_colors().and_then(|colors| colors.at(&self.0.topology, corner));
        of_corner.or(self.colors().map(|colors| colors[vertex as usize]))
    }

    /// The same with one colour at each vertex.
    pub fn without_color_seams(self) -> Self {
        self.with_only(|kind| *kind != Kind::corner_colors())
    }

    /// Runs of faces that together cover the mesh.
    pub fn parts(&self) -> &[Part] {
        &self.0.parts
    }

    /// The polylines and points.
    pub fn elements(&self) -> &[Element] {
        &self.0.elements
    }

    /// The materials that labels point into.
    pub fn materials(&self) -> &[Material] {
        &self.0.materials
    }

    /// The rules by which the mesh is subdivided.
    pub fn rules(&self) -> Rules {
        self.0.rules
    }

    /// The lowest and highest corner of the box round the finite positions, if there are any.
    pub fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        bounds(&self.0.positions)
    }

    /// Whether a face, a line or a point uses each vertex. With none of those, the mesh is a cloud and uses all.
    pub fn used_vertices(&self) -> Vec<bool> {
        const JOB: usize = 1 << 16;
        // Atomics only let the threads share the array.
        let is_cloud = self.is_cloud();
        let used = Vec::from_iter(self.0.positions.iter().map(|_| AtomicBool::new(is_cloud)));
        let elements = self.0.elements.iter().map(|element| &element.vertices[..]);
        let mark = |vertices: &[u32]| {
            let used = &used[..];
            for &vertex in vertices {
                used[vertex as usize].store(true, Relaxed);
            }
        };
        planish_parallel::for_each(self.0.topology.indices().chunks(JOB), mark);
        elements.for_each(mark);
        used.into_iter().map(AtomicBool::into_inner).collect()
    }

    /// Whether it is nothing but vertices.
    pub fn is_cloud(&self) -> bool {
        self.0.topology.face_count() == 0 && self.0.elements.is_empty() && !self.0.topology.is_refined()
    }

    /// The first vertex whose position is NaN or infinite.
    pub fn first_non_finite(&self) -> Option<usize> {
        const BATCH: usize = 256;
        // With no early exit inside it, a batch is checked a whole vector at a time.
        let are_finite = |numbers: &[f32]| numbers.iter().fold(true, |all, x| all & x.is_finite());
        let batch = self.0.positions.chunks(BATCH).position(|points| !are_finite(points.as_flattened()))?;
        (batch * BATCH..).find(|&vertex| !are_finite(&self.0.positions[vertex]))
    }

    /// The faces as triangles of corners, which index [`Topology::indices`] and [`Attribute::indices`].
    ///
    /// A face of `n` corners gives `n - 2` triangles with its winding, whether it is concave or bent.
    pub fn triangles(&self) -> Vec<[u32; 3]> {
        let mut triangles = Vec::with_capacity(self.0.topology.triangle_count());
        let mut triangulator = Triangulator::default();
        for face in 0..self.0.topology.face_count() {
            triangulator.split(&self.0.topology, &self.0.positions, face, |corners| {
                triangles.push(corners.map(|corner| corner as u32))
            });
        }
        triangles
    }

    /// Gives up its arrays, with the main attribute of each role. One is copied only if a clone of the mesh, or of its topology, still has it.
    pub fn into_arrays(self) -> Arrays {
        let face_sizes = self.0.topology.face_sizes();
        let indices = self.0.topology.shared_indices().clone();
        let uvs = self.uvs().cloned();
        let normals = self.normals().cloned();
        let colors = self.main_attribute(Role::Color, Blend::AsPositions).cloned();
        // The mesh lets go first, so that these are the only holders.
        let positions = self.0.positions.clone();
        drop(self);
        let (uvs, uv_indices) = uvs.map(Attribute::into_arrays).unwrap_or_default();
        let (normals, normal_indices) = normals.map(Attribute::into_arrays).unwrap_or_default();
        let (colors, _) = colors.map(Attribute::into_arrays).unwrap_or_default();
        Arrays {
            positions: Arc::unwrap_or_clone(positions),
            indices: Arc::unwrap_or_clone(indices),
            face_sizes,
            uvs,
            uv_indices,
            normals,
            normal_indices,
            colors,
        }
    }

    /// About the memory of all but its arrays: names, materials, lines and tags. A smoothed mesh has its own copy of that.
    pub fn label_bytes(&self) -> u64 {
        const MESH: usize = 900;
        const LABELS: usize = 130;
        const MATERIAL: usize = 500;
        /// The first node of a material's map of textures.
        const TEXTURES: usize = 1500;
        let textured = self.0.materials.iter().filter(|material| !material.textures.is_empty()).count();
        let materials = MATERIAL * self.0.materials.len() + TEXTURES * textured;
        let lines: usize = self.0.elements.iter().map(|element| size_of_val(&element.vertices[..])).sum();
        let tags = size_of_val(self.0.topology.creases()) + size_of_val(self.0.topology.sharp_vertices());
        (MESH + LABELS * self.labels().count() + materials + lines + tags) as u64
    }

    /// The memory that the positions, indices and attributes take.
    pub fn bytes(&self) -> u64 {
        let attributes: usize = self.0.attributes.iter().map(|(_, values)| values.bytes()).sum();
        (size_of_val(self.positions()) + size_of_val(self.0.topology.indices()) + attributes) as u64
    }
}

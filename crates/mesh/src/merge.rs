//! Makes one mesh of all the instances in an asset.

use glam::{DAffine3, DMat3, DVec3, Vec3};

use crate::origin::{ALWAYS_NEAR, far_origin};
use crate::{
    Asset, Blend, Crease, Element, Error, Kind, Labels, Mesh, NO_INDEX, Palette, Part, Prototype, Role,
    SharpVertex, Topology, Values,
};

/// An attribute of all the instances so far.
struct Joined {
    kind: Kind,
    width: usize,
    numbers: Vec<f32>,
    /// Empty for one that is by vertex.
    indices: Vec<u32>,
}

impl Joined {
    /// Makes up for the meshes that had none of it, up to some vertex and corner.
    fn pad(&mut self, vertices: usize, corners: usize) {
        if self.kind.blend == Blend::AsPositions {
            self.numbers.resize(vertices * self.width, self.kind.role.neutral());
        } else {
            self.indices.resize(corners, NO_INDEX);
        }
    }

    /// `corners` are the mesh's own, in the order in which they are merged. `turn` is for normals.
    fn add(&mut self, values: &Values, topology: &Topology, corners: &[usize], turn: DMat3) {
        if self.kind.blend != Blend::AsPositions {
            let first = (self.numbers.len() / self.width) as u32;
            let indices = values.indices(topology);
            self.indices.extend(corners.iter().map(|&corner| indices[corner].saturating_add(first)));
        }
        match values.of_width::<3>().filter(|_| self.kind.role == Role::Normal) {
            Some(normals) => {
                let turned =
                    |&normal| (turn * Vec3::from(normal).as_dvec3()).normalize_or_zero().as_vec3().to_array();
                self.numbers.extend(normals.values().iter().flat_map(turned));
            }
            None => self.numbers.extend_from_slice(values.numbers()),
        }
    }

    fn finish(mut self, topology: &Topology) -> (Kind, Values) {
        self.pad(topology.vertex_count(), topology.indices().len());
        let follows_vertices =
            self.numbers.len() == self.width * topology.vertex_count() && self.indices == topology.indices();
        let is_per_vertex = self.kind.blend == Blend::AsPositions || follows_vertices;
        (self.kind, Values::trusted(self.width, self.numbers, (!is_per_vertex).then_some(self.indices)))
    }
}

/// The arrays of all the instances so far.
#[derive(Default)]
struct Merger {
    origin: DVec3,
    positions: Vec<[f32; 3]>,
    indices: Vec<u32>,
    sizes: Vec<u32>,
    creases: Vec<Crease>,
    sharp: Vec<SharpVertex>,
    holes: Vec<u32>,
    attributes: Vec<Joined>,
    parts: Vec<Part>,
    elements: Vec<Element>,
    palette: Palette,
    /// Those of the latest mesh, in their new order.
    corners: Vec<usize>,
}

impl Merger {
    fn add(&mut self, mesh: &Mesh, matrix: DAffine3, name: &str) {
        let topology = mesh.topology();
        let first_vertex = self.positions.len() as u32;
        let first_face = self.sizes.len();
        let is_mirrored = matrix.matrix3.determinant() < 0.0;
        self.corners.clear();
        for corners in (0..topology.face_count()).map(|face| topology.face_corners(face)) {
            self.sizes.push(corners.len() as u32);
            // The first corner stays first, and so a quad's diagonal stays where it was.
            self.corners.push(corners.start);
            if is_mirrored {
                self.corners.extend(corners.skip(1).rev())
            } else {
                self.corners.extend(corners.skip(1))
            }
        }
        self.add_attributes(mesh, matrix.matrix3.inverse().transpose());
        self.indices.extend(self.corners.iter().map(|&corner| first_vertex + topology.indices()[corner]));
        let moved = |&point| {
            (matrix.transform_point3(Vec3::from(point).as_dvec3()) - self.origin).as_vec3().to_array()
        };
        self.positions.extend(mesh.positions().iter().map(moved));
        for crease in topology.creases() {
            self.creases
                .push(Crease { vertices: crease.vertices.map(|vertex| first_vertex + vertex), ..*crease });
        }
        for sharp in topology.sharp_vertices() {
            self.sharp.push(SharpVertex { vertex: first_vertex + sharp.vertex, ..*sharp });
        }
        self.holes.extend(topology.holes().iter().map(|face| first_face as u32 + face));
        self.add_labels(mesh, name, first_vertex, first_face);
    }

    fn add_attributes(&mut self, mesh: &Mesh, turn: DMat3) {
        for (kind, values) in
            mesh.attributes().iter().filter(|(kind, values)| values.count() > 0 && !kind.role.is_of_rig())
        {
            let width = values.width();
            let known =
                self.attributes.iter().position(|joined| joined.kind == *kind && joined.width == width);
            let place = known.unwrap_or_else(|| {
                self.attributes.push(Joined {
                    kind: kind.clone(),
                    width,
                    numbers: Vec::new(),
                    indices: Vec::new(),
                });
                self.attributes.len() - 1
            });
            self.attributes[place].pad(self.positions.len(), self.indices.len());
            self.attributes[place].add(values, mesh.topology(), &self.corners, turn);
        }
    }

    fn add_labels(&mut self, mesh: &Mesh, name: &str, first_vertex: u32, first_face: usize) {
        let materials: Vec<u32> =
            mesh.materials().iter().map(|material| self.palette.number(material)).collect();
        let object = (!name.is_empty()).then(|| name.into());
        let labels = |old: &Labels| Labels {
            object: object.clone().or(old.object.clone()),
            material: old.material.map(|material| materials[material as usize]),
            ..old.clone()
        };
        for part in mesh.parts() {
            self.parts.push(Part::new(
                first_face + part.faces.start..first_face + part.faces.end,
                labels(&part.labels),
            ));
        }
        for element in mesh.elements() {
            let vertices = element.vertices.iter().map(|vertex| first_vertex + vertex).collect();
            self.elements.push(Element::new(element.kind, vertices, labels(&element.labels)));
        }
    }

    fn finish(self) -> Result<Mesh, Error> {
        let topology = Topology::new(self.positions.len(), self.indices, &self.sizes)?
            .with_creases(self.creases)?
            .with_sharp_vertices(self.sharp)?
            .with_holes(self.holes)?;
        let attributes: Vec<_> = self.attributes.into_iter().map(|joined| joined.finish(&topology)).collect();
        Mesh::new(self.positions, topology)?
            .with_origin(self.origin.into())
            .with_attributes(attributes)?
            .with_materials(self.palette.materials)?
            .with_parts(self.parts)?
            .with_elements(self.elements)
    }
}

impl Asset {
    /// The least that [`merged`](Self::merged) takes.
    pub fn merging_bytes(&self) -> u64 {
        if self.sole_mesh().is_some() { 0 } else { self.total(|mesh| 2 * mesh.bytes()) }
    }

    /// The most that it takes for each instance of a mesh that has arrays of so many bytes, and the labels of a cage.
    /// Merging gives normals their own indices, and its arrays grow as it goes.
    pub fn merged_copy_bytes(array_bytes: u64, cage: &Mesh) -> u64 {
        array_bytes.saturating_mul(4).saturating_add(cage.label_bytes())
    }

    /// Every instance as part of one mesh, in the world's space, with the rules of the first cage and no rig.
    pub fn merged(&self) -> Result<Mesh, Error> {
        if let Some(mesh) = self.sole_mesh() {
            return Ok(mesh.clone());
        }
        if self.prototypes.iter().all(|prototype| prototype.mesh.corner_colors().is_none()) {
            return merged(self);
        }
        // The corners' colours stand for those of all the meshes, so all that have colours must have them.
        let mut all = self.clone();
        for Prototype { mesh, .. } in &mut all.prototypes {
            if let Some(colors) = mesh.attribute(&Kind::colors()).filter(|_| mesh.corner_colors().is_none()) {
                *mesh = mesh.clone().with_attribute(Kind::corner_colors(), Some(colors.clone()))?;
            }
        }
        merged(&all)
    }
}

/// Every vertex's place in the world, if measuring them all from one origin would cost some instance its detail.
fn exact_positions(asset: &Asset, origin: DVec3) -> Option<Vec<[f64; 3]>> {
    /// Rounding moves a mesh that is this many of its sizes away by a ten-thousandth of that size.
    const FAR_IN_SIZES: f64 = 1677.0;
    /// An `f32` has about so many digits.
    const DIGITS: f64 = 7.0;
    let size_of = |prototype: &Prototype| {
        let [low, high] = prototype.mesh.bounds().unwrap_or_default().map(Vec3::from);
        f64::from((high - low).max_element()) * prototype.stretch()
    };
    let loses_detail = |prototype: &Prototype| {
        let mesh = &prototype.mesh;
        let size = size_of(prototype);
        let Some(&first) = mesh.positions().first() else { return false };
        let sizes = if mesh.origin() == [0.0; 3] { FAR_IN_SIZES } else { 2.0 };
        prototype.instances.iter().any(|instance| {
            let point = instance.to_world(mesh).transform_point3(Vec3::from(first).as_dvec3());
            size > 0.0 && (point - origin).abs().max_element() > ALWAYS_NEAR.max(sizes * size)
        })
    };
    if !asset.prototypes.iter().any(loses_detail) {
        return None;
    }
    let mut points = Vec::new();
    for prototype in &asset.prototypes {
        // Digits past those that the mesh has are only the noise of binary fractions.
        let steps = 10f64.powf((DIGITS - size_of(prototype).log10().floor()).clamp(0.0, 22.0));
        for matrix in prototype.instances.iter().map(|instance| instance.to_world(&prototype.mesh)) {
            let placed = prototype.mesh.positions().iter().map(|&point| Vec3::from(point).as_dvec3());
            points.extend(
                placed.map(|point| ((matrix.transform_point3(point) * steps).round() / steps).to_array()),
            );
        }
    }
    Some(points)
}

fn merged(asset: &Asset) -> Result<Mesh, Error> {
    let vertices = asset.vertex_count();
    let corners = asset.total(|mesh| mesh.topology().indices().len() as u64);
    for (what, count) in [("vertices", vertices), ("corners", corners)] {
        if count >= u64::from(u32::MAX) {
            return Err(Error::TooLarge { what });
        }
    }
    let origin = DVec3::from(asset.bounds().and_then(far_origin).unwrap_or_default());
    let mut merger = Merger { origin, ..Merger::default() };
    merger.positions.reserve_exact(vertices as usize);
    merger.indices.reserve_exact(corners as usize);
    for ((mesh, instance), name) in asset.instances().zip(asset.names()) {
        merger.add(mesh, instance.to_world(mesh), &name);
    }
    let first_cage = asset.prototypes.iter().min_by_key(|prototype| prototype.is_polygonal);
    let rules = first_cage.map(|cage| cage.mesh.rules()).unwrap_or_default();
    Ok(merger.finish()?.with_rules(rules).keeping_exact_positions(exact_positions(asset, origin)))
}

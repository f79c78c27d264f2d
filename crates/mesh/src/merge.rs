//! Makes one mesh of all the instances in an assembly.

use std::collections::{HashMap, HashSet};

use glam::{DVec3, Vec3};

use crate::origin::{ALWAYS_NEAR, far_origin};
use crate::{
    Assembly, Attribute, Crease, Element, Error, Labels, Material, Mesh, NO_INDEX, Part, Prototype,
    SharpVertex, Topology,
};

/// The materials of several meshes: equal ones once, and others under names that differ.
#[derive(Default)]
pub struct Palette {
    /// In order of first use.
    pub materials: Vec<Material>,
    by_name: HashMap<String, Vec<(Material, u32)>>,
    taken: HashSet<String>,
}

impl Palette {
    /// A material's number, after adding it if it is new.
    pub fn number(&mut self, material: &Material) -> u32 {
        let namesakes = self.by_name.entry(material.name.clone()).or_default();
        // Looking only at the latest keeps the cost linear, and at worst keeps a material twice.
        if let Some(&(_, number)) = namesakes.iter().rev().take(64).find(|known| known.0 == *material) {
            return number;
        }
        let numbered =
            |count| if count == 1 { material.name.clone() } else { format!("{}_{count}", material.name) };
        let name = (namesakes.len() + 1..).map(numbered).find(|name| self.taken.insert(name.clone()));
        namesakes.push((material.clone(), self.materials.len() as u32));
        self.materials.push(Material { name: name.unwrap_or_default(), ..material.clone() });
        self.materials.len() as u32 - 1
    }
}

/// An attribute of all the instances so far.
#[derive(Default)]
struct Joined<const N: usize> {
    values: Vec<[f32; N]>,
    indices: Vec<u32>,
}

impl<const N: usize> Joined<N> {
    /// Adds a mesh whose `corners` go from `start` on.
    fn add(
        &mut self,
        attribute: Option<&Attribute<N>>,
        mesh: &Mesh,
        start: usize,
        corners: &[usize],
        change: impl Fn([f32; N]) -> [f32; N],
    ) {
        let Some(attribute) = attribute else { return };
        let (first, indices) = (self.values.len() as u32, attribute.indices(mesh.topology()));
        self.indices.resize(start, NO_INDEX);
        self.indices.extend(corners.iter().map(|&corner| indices[corner].saturating_add(first)));
        self.values.extend(attribute.values().iter().copied().map(change));
    }

    fn finish(mut self, topology: &Topology) -> Option<Attribute<N>> {
        self.indices.resize(topology.indices().len(), NO_INDEX);
        if self.values.is_empty() {
            None
        } else if self.values.len() == topology.vertex_count() && self.indices == topology.indices() {
            Some(Attribute::per_vertex(self.values))
        } else {
            Some(Attribute::trusted(self.values, self.indices))
        }
    }
}

impl Assembly {
    /// The least that [`merged`](Self::merged) takes.
    pub fn merging_bytes(&self) -> u64 {
        if self.sole_mesh().is_some() { 0 } else { self.total(|mesh| 2 * mesh.bytes()) }
    }

    /// The most that it takes for each instance of a mesh that has arrays of so many bytes, and the labels of a cage.
    /// Merging gives normals their own indices, and its arrays grow as it goes.
    pub fn merged_copy_bytes(array_bytes: u64, cage: &Mesh) -> u64 {
        array_bytes.saturating_mul(4).saturating_add(cage.label_bytes())
    }

    /// Every instance as part of one mesh, in the world's space, with the rules of the first cage.
    pub fn merged(&self) -> Result<Mesh, Error> {
        self.sole_mesh().map_or_else(|| merged(self), |mesh| Ok(mesh.clone()))
    }
}

/// Every vertex's place in the world, if measuring them all from one origin would cost some instance its detail.
fn exact_positions(assembly: &Assembly, origin: DVec3) -> Option<Vec<[f64; 3]>> {
    /// Rounding moves a mesh that is this many of its sizes away by a ten-thousandth of that size.
    const FAR_IN_SIZES: f64 = 1677.0;
    /// An `f32` has about so many digits.
    const DIGITS: f64 = 7.0;
    let size_of = |prototype: &Prototype| {
        let [low, high] = prototype.mesh.bounds().unwrap_or_default().map(Vec3::from);
        f64::from((high - low).max_element()) * prototype.stretch()
    };
    let loses_detail = |prototype: &Prototype| {
        let (mesh, size) = (&prototype.mesh, size_of(prototype));
        let Some(&first) = mesh.positions().first() else { return false };
        let sizes = if mesh.origin() == [0.0; 3] { FAR_IN_SIZES } else { 2.0 };
        prototype.instances.iter().any(|instance| {
            let point = instance.to_world(mesh).transform_point3(Vec3::from(first).as_dvec3());
            size > 0.0 && (point - origin).abs().max_element() > ALWAYS_NEAR.max(sizes * size)
        })
    };
    if !assembly.prototypes.iter().any(loses_detail) {
        return None;
    }
    let mut points = Vec::new();
    for prototype in &assembly.prototypes {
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

fn merged(assembly: &Assembly) -> Result<Mesh, Error> {
    let counts = [
        ("vertices", assembly.total(|mesh| mesh.positions().len() as u64)),
        ("corners", assembly.total(|mesh| mesh.topology().indices().len() as u64)),
    ];
    if let Some((what, _)) = counts.into_iter().find(|count| count.1 >= u64::from(u32::MAX)) {
        return Err(Error::TooLarge { what });
    }
    let origin = assembly.bounds().and_then(far_origin).unwrap_or_default();
    let (mut positions, mut indices) =
        (Vec::with_capacity(counts[0].1 as usize), Vec::with_capacity(counts[1].1 as usize));
    let (mut sizes, mut colors, mut parts, mut elements) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut creases, mut sharp, mut holes, mut corners) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut uvs, mut normals, mut palette) = (Joined::default(), Joined::default(), Palette::default());
    for ((mesh, instance), name) in assembly.instances().zip(assembly.names()) {
        let (topology, matrix) = (mesh.topology(), instance.to_world(mesh));
        let (first_vertex, first_face, is_mirrored) =
            (positions.len() as u32, sizes.len(), matrix.matrix3.determinant() < 0.0);
        corners.clear();
        for own in (0..topology.face_count()).map(|face| topology.face_corners(face)) {
            sizes.push(own.len() as u32);
            // The first corner stays first, and so a quad's diagonal stays where it was.
            corners.push(own.start);
            if is_mirrored { corners.extend(own.skip(1).rev()) } else { corners.extend(own.skip(1)) }
        }
        let turn = matrix.matrix3.inverse().transpose();
        let turned = |normal| (turn * Vec3::from(normal).as_dvec3()).normalize_or_zero().as_vec3().into();
        uvs.add(mesh.uvs(), mesh, indices.len(), &corners, |uv| uv);
        normals.add(mesh.normals(), mesh, indices.len(), &corners, turned);
        indices.extend(corners.iter().map(|&corner| first_vertex + topology.indices()[corner]));
        if let Some(own) = mesh.colors() {
            colors.resize(positions.len(), [1.0; 3]);
            colors.extend_from_slice(own);
        }
        let moved =
            |&point| (matrix.transform_point3(Vec3::from(point).as_dvec3()) - DVec3::from(origin)).as_vec3();
        positions.extend(mesh.positions().iter().map(|point| moved(point).to_array()));
        creases.extend(
            topology
                .creases()
                .iter()
                .map(|crease| Crease { vertices: crease.vertices.map(|v| first_vertex + v), ..*crease }),
        );
        sharp.extend(
            topology
                .sharp_vertices()
                .iter()
                .map(|own| SharpVertex { vertex: first_vertex + own.vertex, ..*own }),
        );
        holes.extend(topology.holes().iter().map(|face| first_face as u32 + face));

        let materials: Vec<u32> = mesh.materials().iter().map(|material| palette.number(material)).collect();
        let object = (!name.is_empty()).then(|| name.into());
        let labels = |own: &Labels| Labels {
            object: object.clone().or(own.object.clone()),
            material: own.material.map(|material| materials[material as usize]),
            ..own.clone()
        };
        parts.extend(mesh.parts().iter().map(|part| {
            Part::new(first_face + part.faces.start..first_face + part.faces.end, labels(&part.labels))
        }));
        elements.extend(mesh.elements().iter().map(|own| {
            Element::new(
                own.kind,
                own.vertices.iter().map(|v| first_vertex + v).collect(),
                labels(&own.labels),
            )
        }));
    }
    let colors = (!colors.is_empty()).then(|| {
        colors.resize(positions.len(), [1.0; 3]);
        colors
    });
    let topology = Topology::new(positions.len(), indices, &sizes)?
        .with_creases(creases)?
        .with_sharp_vertices(sharp)?
        .with_holes(holes)?;
    let (uvs, normals) = (uvs.finish(&topology), normals.finish(&topology));
    let first = assembly.prototypes.iter().min_by_key(|prototype| prototype.is_polygonal);
    Mesh::new(positions, topology)?
        .with_origin(origin)
        .keeping_exact_positions(exact_positions(assembly, origin.into()))
        .with_rules(first.map(|first| first.mesh.rules()).unwrap_or_default())
        .with_uvs(uvs)?
        .with_normals(normals)?
        .with_colors(colors)?
        .with_materials(palette.materials)?
        .with_parts(parts)?
        .with_elements(elements)
}

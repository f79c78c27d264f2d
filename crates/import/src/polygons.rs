//! Turns the arrays that any format gives into a mesh.

use std::collections::HashMap;

use glam::{DVec3, Vec3};
use planish_mesh::{
    ALWAYS_NEAR, Attribute, Blend, Code, Crease, Element, Kind, Labels, Material, Mesh, NO_INDEX, Part,
    Problem, Role, Rules, SharpVertex, Topology, Values, linear_color,
};

use crate::context::Context;

/// Faces of more colours than this get them on their vertices, and not as materials.
const MOST_FACE_COLORS: usize = 256;

/// Values, and an index into them for each corner.
pub(crate) type Indexed<const N: usize> = (Vec<[f32; N]>, Vec<u32>);

/// An attribute that is none of the three common ones.
pub(crate) struct Other {
    pub kind: Kind,
    pub width: usize,
    pub numbers: Vec<f32>,
    /// For each corner. With none, it has a value for each vertex.
    pub indices: Option<Vec<u32>>,
}

/// How an attribute of a file's own is carried, where the file does not say. One of whole numbers is an id.
pub(crate) fn blend_of(name: &str, is_whole: bool) -> Blend {
    let name = name.to_ascii_lowercase();
    let is_id =
        name.split(['_', ':', '.']).any(|word| ["id", "ids", "batchid", "index", "label"].contains(&word));
    if is_whole || is_id { Blend::Inherited } else { Blend::AsUvs }
}

/// An attribute that turns out to have no seams is smoothed as positions are, and so keeps its place on the surface.
fn with_seamless_by_vertex(mut mesh: Mesh) -> Result<Mesh, planish_mesh::Error> {
    let may_have_seams = |kind: &Kind| kind.blend == Blend::AsUvs && kind.role == Role::Other;
    for (kind, values) in
        Vec::from_iter(mesh.attributes().iter().filter(|(kind, _)| may_have_seams(kind)).cloned())
    {
        if let Some(values) = values.by_vertex(mesh.topology(), kind.role.neutral()) {
            let by_vertex = Kind { blend: Blend::AsPositions, ..kind.clone() };
            mesh = mesh.with_attribute(kind, None)?.with_attribute(by_vertex, Some(values))?;
        }
    }
    Ok(mesh)
}

/// A mesh as a file has it. Nothing is checked yet, but that each array by corner or by face is as long as those.
#[derive(Default)]
pub(crate) struct Polygons {
    pub positions: Vec<[f32; 3]>,
    /// The same in double precision, if any is far from zero.
    pub exact_positions: Vec<[f64; 3]>,
    pub indices: Vec<u32>,
    pub sizes: Vec<u32>,
    pub uvs: Option<Indexed<2>>,
    pub normals: Option<Indexed<3>>,
    /// sRGB.
    pub colors: Option<Indexed<3>>,
    /// Any other attributes.
    pub others: Vec<Other>,
    pub materials: Vec<Material>,
    /// The labels of each face, as an index into `labels`. Faces past the end have none.
    pub face_labels: Vec<u32>,
    pub labels: Vec<Labels>,
    pub elements: Vec<Element>,
    pub creases: Vec<Crease>,
    pub sharp_vertices: Vec<SharpVertex>,
    pub holes: Vec<u32>,
    pub rules: Rules,
    /// Whether vertices at one place are one.
    pub is_split: bool,
}

pub(crate) fn with_material(material: Option<u32>) -> Labels {
    let mut labels = Labels::default();
    labels.material = material;
    labels
}

impl Polygons {
    /// Takes positions in double precision, to keep their detail if they are far off.
    pub(crate) fn set_positions(&mut self, points: impl Iterator<Item = DVec3> + Clone) {
        self.positions = points.clone().map(|point| point.as_vec3().into()).collect();
        let is_far = points.clone().any(|point| point.abs().max_element() > ALWAYS_NEAR);
        self.exact_positions = if is_far { points.map(Into::into).collect() } else { Vec::new() };
    }

    /// Each of its arrays that has an entry for each corner.
    pub(crate) fn arrays_by_corner(&mut self) -> impl Iterator<Item = &mut Vec<u32>> {
        let common = [
            Some(&mut self.indices),
            self.uvs.as_mut().map(|(_, indices)| indices),
            self.normals.as_mut().map(|(_, indices)| indices),
            self.colors.as_mut().map(|(_, indices)| indices),
        ];
        common.into_iter().chain(self.others.iter_mut().map(|other| other.indices.as_mut())).flatten()
    }

    /// The mesh of one object. `name` is for messages.
    pub(crate) fn finish(self, name: &str, context: &mut Context) -> Result<Mesh, Problem> {
        let place = |mesh: Mesh, points: &[[f64; 3]]| Ok(vec![mesh.with_exact_positions(points)?]);
        Ok(self.meshes(name, place, context)?.remove(0))
    }

    /// The mesh of a whole file, or several if its pieces lie too far apart for one origin.
    pub(crate) fn finish_apart(self, name: &str, context: &mut Context) -> Result<Vec<Mesh>, Problem> {
        self.meshes(name, Mesh::split_at_exact_positions, context)
    }

    /// `place` gives a mesh that is far from zero its origin, or its origins.
    fn meshes(
        mut self,
        name: &str,
        place: impl FnOnce(Mesh, &[[f64; 3]]) -> Result<Vec<Mesh>, planish_mesh::Error>,
        context: &mut Context,
    ) -> Result<Vec<Mesh>, Problem> {
        let broken = |error: planish_mesh::Error| {
            let code = if matches!(error, planish_mesh::Error::IndexOutOfRange { .. }) {
                Code::BadIndex
            } else if matches!(error, planish_mesh::Error::TooSpread { .. }) {
                Code::TooSpread
            } else {
                Code::Malformed
            };
            Problem::new(code, format!("in {name}, {error}"))
        };
        context.spend(
            40 * self.positions.len() as u64
                + 60 * self.exact_positions.len() as u64
                + 16 * self.indices.len() as u64,
        )?;
        self.face_labels.resize(self.sizes.len(), NO_INDEX);
        self.drop_bad_tags(name, context);
        if self.sizes.iter().any(|&size| size < 3) {
            context.warn(
                Code::ShortFace,
                format!("{name} has faces of fewer than three corners, which were left out"),
            );
            self.drop_short_faces();
        }
        let topology = Topology::new(self.positions.len(), std::mem::take(&mut self.indices), &self.sizes)
            .map_err(broken)?;
        let uvs = attribute(self.uvs.take(), name, context);
        let normals = attribute(self.normals.take(), name, context);
        let colors = attribute(self.colors.take(), name, context);
        let mut others = Vec::new();
        let colors = colors.and_then(|colors| self.vertex_colors(&colors, &topology, &mut others));
        for Other { kind, width, mut numbers, mut indices } in std::mem::take(&mut self.others) {
            mend(&mut numbers, width, indices.as_deref_mut().unwrap_or_default(), name, context);
            others.push((kind, Values::new(width, numbers, indices).map_err(broken)?));
        }
        let mut end = 0;
        let parts = Vec::from_iter(self.face_labels.chunk_by(u32::eq).map(|run| {
            end += run.len();
            Part::new(end - run.len()..end, self.labels.get(run[0] as usize).cloned().unwrap_or_default())
        }));
        let build = || {
            let topology = topology
                .with_creases(self.creases)?
                .with_sharp_vertices(self.sharp_vertices)?
                .with_holes(self.holes)?;
            let mesh = Mesh::new(self.positions, topology)?
                .with_rules(self.rules)
                .with_uvs(uvs)?
                .with_normals(normals)?
                .with_colors(colors)?
                .with_attributes(others)?
                .with_materials(self.materials)?
                .with_parts(parts)?
                .with_elements(self.elements)?;
            let meshes = if self.exact_positions.is_empty() {
                vec![mesh]
            } else {
                place(mesh, &self.exact_positions)?
            };
            if !self.is_split {
                return Ok(meshes);
            }
            meshes.iter().map(|mesh| with_seamless_by_vertex(planish_mesh::weld(mesh, 0.0)?.mesh)).collect()
        };
        let meshes = build().map_err(broken)?;
        if meshes.iter().any(|mesh| mesh.first_non_finite().is_some()) {
            context.warn(Code::NonFinitePosition, format!("{name} has a position that is not finite"));
        }
        Ok(meshes)
    }

    fn drop_bad_tags(&mut self, name: &str, context: &mut Context) {
        let count =
            |polygons: &Self| polygons.creases.len() + polygons.sharp_vertices.len() + polygons.holes.len();
        let before = count(self);
        let vertices = self.positions.len() as u32;
        let faces = self.sizes.len() as u32;
        self.creases.retain(|crease| crease.vertices.iter().all(|&vertex| vertex < vertices));
        self.sharp_vertices.retain(|sharp| sharp.vertex < vertices);
        self.holes.retain(|&face| face < faces);
        if count(self) < before {
            context.warn(
                Code::BadTag,
                format!("{name} has a crease, corner or hole that is not on it, which was skipped"),
            );
        }
    }

    fn drop_short_faces(&mut self) {
        let sizes = std::mem::take(&mut self.sizes);
        for indices in self.arrays_by_corner() {
            let mut is_kept = sizes.iter().flat_map(|&size| std::iter::repeat_n(size >= 3, size as usize));
            indices.retain(|_| is_kept.next().unwrap_or(true));
        }
        let kept: Vec<usize> = (0..sizes.len()).filter(|&face| sizes[face] >= 3).collect();
        self.holes = self
            .holes
            .iter()
            .filter_map(|&face| Some(kept.binary_search(&(face as usize)).ok()? as u32))
            .collect();
        (self.sizes, self.face_labels) =
            kept.iter().map(|&face| (sizes[face], self.face_labels[face])).unzip();
    }

    /// The mean colour at each vertex. Where the file's differ there, faces that each have one get it as a material, and
    /// otherwise those of the corners are added to `others`.
    fn vertex_colors(
        &mut self,
        colors: &Attribute<3>,
        topology: &Topology,
        others: &mut Vec<(Kind, Values)>,
    ) -> Option<Vec<[f32; 3]>> {
        if topology.face_count() == 0 {
            return Some(colors.values().to_vec()).filter(|colors| colors.len() == self.positions.len());
        }
        let color = |corner| Vec3::from(colors.at(topology, corner).unwrap_or([1.0; 3]));
        let places =
            if self.is_split { planish_mesh::weld_positions(&self.positions, 0.0) } else { Vec::new() };
        let place = |vertex: u32| places.get(vertex as usize).copied().unwrap_or(vertex) as usize;
        let mut means = vec![(Vec3::ONE, 0.0); self.positions.len()];
        let mut is_mixed = false;
        for (corner, &vertex) in topology.indices().iter().enumerate() {
            let (mean, count) = &mut means[place(vertex)];
            is_mixed |= *count > 0.0 && *mean != color(corner);
            *count += 1.0;
            *mean = if *count == 1.0 { color(corner) } else { *mean + (color(corner) - *mean) / *count };
        }
        let face_color = |face: usize| {
            let mut corners = topology.face_corners(face).map(color);
            corners.next().filter(|&first| corners.all(|other| other == first))
        };
        if is_mixed && self.paint_faces((0..topology.face_count()).map(face_color)).is_some() {
            return None;
        } else if is_mixed {
            // The last is for the corners that have none.
            let values = [colors.values(), &[[1.0; 3]]].concat();
            let indices =
                colors.indices(topology).iter().map(|&index| index.min(values.len() as u32 - 1)).collect();
            others.push((Kind::corner_colors(), Attribute::trusted(values, indices).into()));
        }
        Some((0..self.positions.len() as u32).map(|vertex| means[place(vertex)].0.into()).collect())
    }

    fn paint_faces(&mut self, colors: impl Iterator<Item = Option<Vec3>>) -> Option<()> {
        let mut numbers = HashMap::new();
        let mut paints = Vec::new();
        let mut face_labels = Vec::new();
        for (color, &old) in colors.zip(&self.face_labels) {
            let color = color.filter(|_| paints.len() <= MOST_FACE_COLORS)?;
            face_labels.push(*numbers.entry((old, color.to_array().map(f32::to_bits))).or_insert_with(
                || {
                    paints.push((self.labels.get(old as usize).cloned().unwrap_or_default(), color));
                    paints.len() as u32 - 1
                },
            ));
        }
        let old = self.materials.clone();
        // Lines and points may still use the old ones.
        self.materials.retain(|_| !self.elements.is_empty());
        let paint = |(mut labels, color): (Labels, Vec3)| {
            let unpainted = labels.material.and_then(|material| old.get(material as usize));
            let mut material = unpainted.cloned().unwrap_or(Material::new("color"));
            let [red, green, blue] = color.to_array().map(|channel| (255.0 * channel).round() as u8);
            material.name += &format!("_{red:02x}{green:02x}{blue:02x}");
            material.diffuse = Some(
                (Vec3::from(material.diffuse.unwrap_or([1.0; 3])) * Vec3::from(linear_color(color.into())))
                    .into(),
            );
            labels.material = Some(self.materials.len() as u32);
            self.materials.push(material);
            labels
        };
        self.labels = paints.into_iter().map(paint).collect();
        self.face_labels = face_labels;
        Some(())
    }
}

/// Reads numbers that are not finite as zero, and drops indices that are out of range.
fn mend(numbers: &mut [f32], width: usize, indices: &mut [u32], name: &str, context: &mut Context) {
    for number in numbers.iter_mut().filter(|number| !number.is_finite()) {
        *number = 0.0;
        context.warn(
            Code::NonFiniteAttribute,
            format!("{name} has a UV, normal or colour that is not finite, which was read as zero"),
        );
    }
    let count = numbers.len() / width;
    for index in indices.iter_mut().filter(|index| **index != NO_INDEX && **index as usize >= count) {
        *index = NO_INDEX;
        context.warn(
            Code::MissingAttribute,
            format!("{name} has a corner whose UV, normal or colour does not exist"),
        );
    }
}

fn attribute<const N: usize>(
    indexed: Option<Indexed<N>>,
    name: &str,
    context: &mut Context,
) -> Option<Attribute<N>> {
    let (mut values, mut indices) = indexed.filter(|(values, _)| !values.is_empty())?;
    mend(values.as_flattened_mut(), N, &mut indices, name, context);
    // A cloud has no corners, and a value for each point.
    Some(if indices.is_empty() { Attribute::per_vertex(values) } else { Attribute::trusted(values, indices) })
}

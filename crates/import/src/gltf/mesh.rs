//! Joins the primitives of a glTF mesh into one cage.

use std::collections::HashMap;

use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use planish_mesh::{Code, Element, ElementKind, Mesh, NO_INDEX, Problem, srgb_color};

use super::data::Data;
use super::material::Materials;
use super::others::Others;
use super::rig::{Bending, bending_accessors};
use crate::context::{Context, malformed};
use crate::polygons::{Indexed, Polygons, with_material};

/// Where a primitive's own values start among the mesh's, and how many it has.
type Span = Option<[u32; 2]>;

struct Joiner<'a> {
    data: &'a Data<'a>,
    context: &'a mut Context,
    /// Primitives may share their arrays.
    spans: HashMap<(Semantic, usize), [u32; 2]>,
}

impl Joiner<'_> {
    fn add<const N: usize>(
        &mut self,
        all: &mut Vec<[f32; N]>,
        primitive: &Primitive,
        semantic: Semantic,
        convert: impl Fn([f32; N]) -> [f32; N],
    ) -> Result<Span, Problem> {
        let Some(&accessor) = primitive.attributes.get(&Valid(semantic.clone())) else { return Ok(None) };
        let key = (semantic, accessor.value());
        if !self.spans.contains_key(&key) {
            let values = self.data.array(accessor, self.context, |value| convert(value.map(|x| x as f32)))?;
            self.spans.insert(key.clone(), [all.len() as u32, values.len() as u32]);
            all.extend(values);
        }
        Ok(Some(self.spans[&key]))
    }
}

fn triangles(mode: Mode, indices: Vec<u32>) -> Vec<u32> {
    let windows = indices.windows(3).zip(0..);
    match mode {
        Mode::TriangleStrip => windows
            .map(|(w, step)| [w[step % 2], w[1 - step % 2], w[2]])
            .filter(|[a, b, c]| a != b && b != c && c != a)
            .flatten()
            .collect(),
        Mode::TriangleFan => windows.flat_map(|(w, _)| [indices[0], w[1], w[2]]).collect(),
        Mode::Triangles => indices[..indices.len() / 3 * 3].to_vec(),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => Vec::new(),
    }
}

/// `slots` has the number of each joint that its skin lists, and `target_names` is a list of JSON.
pub(super) fn mesh(
    source: &gltf::json::Mesh,
    name: &str,
    slots: &[usize],
    target_names: &serde_json::Value,
    data: &Data,
    materials: &Materials,
    context: &mut Context,
) -> Result<Mesh, Problem> {
    let mut joiner = Joiner { data, context, spans: HashMap::new() };
    let mut polygons = Polygons::default();
    let (mut uvs, mut normals, mut colors): (Indexed<2>, Indexed<3>, Indexed<3>) = Default::default();
    let mut own_materials = HashMap::new();
    let mut others = Others::default();
    let mut bending = Bending::new(source, slots);
    let mut bent_by = Vec::new();
    let is_cloud = source
        .primitives
        .iter()
        .all(|primitive| primitive.mode == Valid(Mode::Points) && primitive.indices.is_none());
    for primitive in &source.primitives {
        if std::mem::replace(&mut bent_by, bending_accessors(primitive)) != bent_by {
            joiner.spans.clear();
        }
        let Some([first, count]) =
            joiner.add(&mut polygons.positions, primitive, Semantic::Positions, |point| point)?
        else {
            continue;
        };
        bending.add(primitive, polygons.positions.len(), data, joiner.context)?;
        let main_uvs = materials.main_uvs(primitive);
        let spans = [
            joiner.add(&mut uvs.0, primitive, Semantic::TexCoords(main_uvs), |[u, v]| [u, 1.0 - v])?,
            joiner.add(&mut normals.0, primitive, Semantic::Normals, |normal| normal)?,
            joiner.add(&mut colors.0, primitive, Semantic::Colors(0), srgb_color)?,
        ];
        let indices = primitive
            .indices
            .map(|indices| data.array(indices, joiner.context, |[index]| index as u32))
            .transpose()?;
        let indices = indices.unwrap_or_else(|| (0..count).collect());
        if spans.iter().flatten().any(|span| span[1] != count) {
            return Err(malformed(format!("the arrays of {name} differ in length")));
        } else if let Some(index) = indices.iter().find(|&&index| index >= count) {
            return Err(Problem::new(
                Code::BadIndex,
                format!("{name} uses vertex {index}, and has only {count}"),
            ));
        }
        let variants = Materials::variants_of(primitive).to_string();
        let key = (primitive.material.map(|index| index.value()), variants);
        if !own_materials.contains_key(&key) {
            let material = materials.of(primitive, name)?;
            own_materials.insert(key.clone(), material.as_ref().map(|_| polygons.materials.len() as u32));
            polygons.materials.extend(material);
        }
        let labels = with_material(own_materials[&key]);
        let Valid(mode) = primitive.mode else {
            return Err(malformed(format!("{name} has a primitive of an unknown kind")));
        };
        let element = |kind, indices: &[u32]| {
            Element::new(kind, indices.iter().map(|index| first + index).collect(), labels.clone())
        };
        match mode {
            Mode::Points => {
                polygons.elements.extend((!is_cloud).then(|| element(ElementKind::Points, &indices)))
            }
            Mode::Lines => {
                polygons.elements.extend(indices.chunks_exact(2).map(|pair| element(ElementKind::Line, pair)))
            }
            Mode::LineStrip => polygons.elements.push(element(ElementKind::Line, &indices)),
            Mode::LineLoop => polygons
                .elements
                .push(element(ElementKind::Line, &[&indices, &indices[..indices.len().min(1)]].concat())),
            Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan => {}
        }
        let corners = triangles(mode, indices);
        joiner.context.spend(16 * corners.len() as u64)?;
        for (all, span) in [&mut uvs.1, &mut normals.1, &mut colors.1].into_iter().zip(spans) {
            all.extend(corners.iter().map(|index| span.map_or(NO_INDEX, |span| span[0] + index)));
        }

        others.add(primitive, main_uvs, polygons.indices.len(), &corners, data, joiner.context)?;
        polygons.indices.extend(corners.iter().map(|index| first + index));
        polygons.face_labels.resize(polygons.indices.len() / 3, polygons.labels.len() as u32);
        polygons.labels.push(labels);
    }
    polygons.sizes = vec![3; polygons.indices.len() / 3];
    polygons.is_split = !polygons.sizes.is_empty();
    let fits = |count: usize| polygons.is_split || count == polygons.positions.len();
    polygons.uvs = fits(uvs.0.len()).then_some(uvs);
    polygons.normals = fits(normals.0.len()).then_some(normals);
    polygons.colors = Some(colors);
    polygons.others = others.finish(polygons.indices.len());
    polygons.others.extend(bending.finish(target_names));
    polygons.finish(name, context)
}

//! Joins the primitives of a glTF mesh into one cage.

use std::collections::HashMap;

use glam::{DAffine3, DVec3, Vec3};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use planish_mesh::{Code, Element, ElementKind, Material, Mesh, NO_INDEX, Problem, srgb_color};

use super::data::{Data, item};
use super::others::Others;
use crate::context::{Context, malformed};
use crate::polygons::{Indexed, Polygons, with_material};
use crate::pose::{blended, size_of_points, snapped, turned};

/// How a mesh's morph targets and joints are set.
pub(super) struct Pose {
    weights: Vec<f32>,
    /// Where a skinned mesh stands as a whole: as its first joint puts it.
    pub base: Option<DAffine3>,
    /// What each joint does beside that.
    joints: Vec<DAffine3>,
}

impl Pose {
    /// Each of the `joints` goes from the mesh as it is stored to the world.
    pub(super) fn new(weights: Vec<f32>, joints: Vec<DAffine3>) -> Self {
        let base =
            joints.first().map(|&first| if first.inverse().is_finite() { first } else { DAffine3::IDENTITY });
        let back = base.unwrap_or_default().inverse();
        Self { weights, base, joints: joints.into_iter().map(|joint| back * joint).collect() }
    }

    fn moves(&self) -> bool {
        !self.joints.is_empty() || self.weights.iter().any(|&weight| weight != 0.0)
    }
}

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

    /// Adds a primitive's morph targets to its positions and normals.
    fn morph(
        &mut self,
        primitive: &Primitive,
        weights: &[f32],
        mut arrays: [&mut [[f32; 3]]; 2],
    ) -> Result<(), Problem> {
        for (target, &weight) in
            primitive.targets.iter().flatten().zip(weights).filter(|(_, weight)| **weight != 0.0)
        {
            for (accessor, values) in [target.positions, target.normals].into_iter().zip(&mut arrays) {
                let Some(accessor) = accessor else { continue };
                let offsets =
                    self.data.array(accessor, self.context, |offset| DVec3::from(offset).as_vec3())?;
                for (value, offset) in values.iter_mut().zip(offsets) {
                    *value = (Vec3::from(*value) + weight * offset).into();
                }
            }
        }
        Ok(())
    }

    /// Moves a primitive's positions and normals with its joints.
    fn skin(
        &mut self,
        primitive: &Primitive,
        joints: &[DAffine3],
        [positions, normals]: [&mut [[f32; 3]]; 2],
    ) -> Result<(), Problem> {
        let size = size_of_points(positions.iter().map(|&point| Vec3::from(point).as_dvec3()));
        let joints: Vec<DAffine3> = joints.iter().map(|&joint| snapped(joint, size)).collect();
        if joints.iter().all(|&joint| joint == DAffine3::IDENTITY) {
            return Ok(());
        }
        let mut sets = Vec::new();
        let accessor = |semantic| primitive.attributes.get(&Valid(semantic)).copied();
        for (numbers, weights) in
            (0..).map_while(|set| accessor(Semantic::Joints(set)).zip(accessor(Semantic::Weights(set))))
        {
            let numbers = self
                .data
                .array(numbers, self.context, |four: [f64; 4]| four.map(|number| number as usize))?;
            let weights = self.data.array(weights, self.context, |four: [f64; 4]| four)?;
            sets.push((numbers, weights));
        }
        for (vertex, position) in positions.iter_mut().enumerate() {
            let mut influences = Vec::new();
            for (numbers, weights) in
                sets.iter().filter_map(|(numbers, weights)| numbers.get(vertex).zip(weights.get(vertex)))
            {
                for (&joint, &weight) in numbers.iter().zip(weights).filter(|(_, weight)| **weight > 0.0) {
                    influences.push((*item("joint", &joints, joint)?, weight));
                }
            }
            let matrix = blended(influences.into_iter());
            *position = matrix.transform_point3(Vec3::from(*position).as_dvec3()).as_vec3().into();
            if let Some(normal) = normals.get_mut(vertex) {
                *normal = turned(*normal, matrix);
            }
        }
        Ok(())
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

pub(super) fn mesh(
    source: &gltf::json::Mesh,
    name: &str,
    pose: &Pose,
    data: &Data,
    materials: &[(Material, u32)],
    context: &mut Context,
) -> Result<Mesh, Problem> {
    let (mut joiner, mut polygons) = (Joiner { data, context, spans: HashMap::new() }, Polygons::default());
    let (mut uvs, mut normals, mut colors): (Indexed<2>, Indexed<3>, Indexed<3>) = Default::default();
    let mut own_materials = HashMap::new();
    let mut others = Others::default();
    let is_cloud = source
        .primitives
        .iter()
        .all(|primitive| primitive.mode == Valid(Mode::Points) && primitive.indices.is_none());
    for primitive in &source.primitives {
        if pose.moves() {
            // Primitives that share an array may move it in different ways.
            joiner.spans.clear();
        }
        let Some([first, count]) =
            joiner.add(&mut polygons.positions, primitive, Semantic::Positions, |point| point)?
        else {
            continue;
        };
        let material = primitive
            .material
            .map(|index| {
                materials.get(index.value()).ok_or_else(|| {
                    Problem::new(Code::BadIndex, format!("{name} uses a material that does not exist"))
                })
            })
            .transpose()?;
        let spans = [
            joiner.add(
                &mut uvs.0,
                primitive,
                Semantic::TexCoords(material.map_or(0, |material| material.1)),
                |[u, v]| [u, 1.0 - v],
            )?,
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
        if pose.moves() {
            let positions = &mut polygons.positions[first as usize..];
            let normals = spans[1].map_or(&mut [][..], |[start, _]| &mut normals.0[start as usize..]);
            joiner.morph(primitive, &pose.weights, [positions, normals])?;
            joiner.skin(primitive, &pose.joints, [positions, normals])?;
        }

        let labels = with_material(primitive.material.zip(material).map(|(index, material)| {
            *own_materials.entry(index.value()).or_insert_with(|| {
                polygons.materials.push(material.0.clone());
                polygons.materials.len() as u32 - 1
            })
        }));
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
        let main_uvs = material.map_or(0, |material| material.1);
        others.add(primitive, main_uvs, polygons.indices.len(), &corners, data, joiner.context)?;
        polygons.indices.extend(corners.iter().map(|index| first + index));
        polygons.face_labels.resize(polygons.indices.len() / 3, polygons.labels.len() as u32);
        polygons.labels.push(labels);
    }
    polygons.sizes = vec![3; polygons.indices.len() / 3];
    polygons.is_split = !polygons.sizes.is_empty();
    let fits = |count: usize| polygons.is_split || count == polygons.positions.len();
    (polygons.uvs, polygons.normals) =
        (fits(uvs.0.len()).then_some(uvs), fits(normals.0.len()).then_some(normals));
    polygons.colors = Some(colors);
    polygons.others = others.finish(polygons.indices.len());
    polygons.finish(name, context)
}

//! A mesh's further sets of UVs and colours, the alpha of its first colours, and the attributes of its file's own.

use std::collections::HashMap;

use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};
use planish_mesh::{Blend, Kind, NO_INDEX, Problem, Role, srgb_color};

use super::data::Data;
use crate::context::Context;
use crate::polygons::{Other, blend_of};

/// glTF asks readers for two sets of UVs and one of colours. Sets past this many of each are skipped.
const MOST_SETS: u32 = 8;

/// Gathers them from one primitive after another. They all go by corner, since glTF splits a vertex wherever one differs.
#[derive(Default)]
pub(super) struct Others {
    attributes: Vec<Other>,
    /// Where an accessor's values lie in an attribute's. Primitives may share them.
    spans: HashMap<(Kind, usize), std::ops::Range<u32>>,
}

/// The name of the attribute that a set of UVs becomes. The main set comes first, and the others keep their order.
pub(super) fn uv_set_name(set: u32, main_uvs: u32) -> String {
    if set == main_uvs { String::new() } else { (u64::from(set) + u64::from(set < main_uvs)).to_string() }
}

/// Which attribute an accessor holds, if it is one of these. `main_uvs` is the set that the primitive's material uses.
fn kind_of(semantic: &Semantic, accessor: Index<Accessor>, main_uvs: u32, data: &Data) -> Option<Kind> {
    match semantic {
        &Semantic::TexCoords(set) if set != main_uvs => {
            Some(Kind::new(&uv_set_name(set, main_uvs), Role::Uv, Blend::AsUvs))
        }
        Semantic::Colors(0) => {
            (data.width(accessor) == 4).then(|| Kind::new("", Role::Opacity, Blend::AsUvs))
        }
        Semantic::Colors(set) => Some(Kind::new(&set.to_string(), Role::Color, Blend::AsUvs)),
        Semantic::Extras(name) => Some(Kind::new(name, Role::Other, blend_of(name, data.is_whole(accessor)))),
        Semantic::TexCoords(_)
        | Semantic::Positions
        | Semantic::Normals
        | Semantic::Tangents
        | Semantic::Joints(_)
        | Semantic::Weights(_) => None,
    }
}

fn numbers(
    role: Role,
    accessor: Index<Accessor>,
    data: &Data,
    context: &mut Context,
) -> Result<Vec<f32>, Problem> {
    Ok(if role == Role::Uv {
        data.array(accessor, context, |[u, v]| [u as f32, 1.0 - v as f32])?.into_flattened()
    } else if role == Role::Color {
        data.array(accessor, context, |color: [f64; 3]| srgb_color(color.map(|x| x as f32)))?.into_flattened()
    } else if role == Role::Opacity {
        data.array(accessor, context, |[_, _, _, alpha]| alpha as f32)?
    } else {
        data.numbers(accessor, context)?
    })
}

impl Others {
    /// Adds a primitive whose triangles have these `corners`, after those of the mesh so far.
    pub(super) fn add(
        &mut self,
        primitive: &Primitive,
        main_uvs: u32,
        corners_before: usize,
        corners: &[u32],
        data: &Data,
        context: &mut Context,
    ) -> Result<(), Problem> {
        for (semantic, &accessor) in primitive.attributes.iter().filter(|_| !corners.is_empty()) {
            let Valid(semantic) = semantic else { continue };
            if let Semantic::TexCoords(MOST_SETS..) | Semantic::Colors(MOST_SETS..) = semantic {
                context.skip("sets of UVs or colours past the eighth", 1);
                continue;
            }
            let Some(kind) = kind_of(semantic, accessor, main_uvs, data) else { continue };
            let width = kind.role.width().unwrap_or(data.width(accessor));
            let place = self.attributes.iter().position(|other| other.kind == kind);
            if !(1..=4).contains(&width) || place.is_some_and(|place| self.attributes[place].width != width) {
                context.skip("attributes that are matrices, or whose width varies,", 1);
                continue;
            }
            let place = place.unwrap_or_else(|| {
                self.attributes.push(Other { kind: kind.clone(), width, numbers: Vec::new(), indices: None });
                self.attributes.len() - 1
            });
            let other = &mut self.attributes[place];
            let key = (kind, accessor.value());
            if !self.spans.contains_key(&key) {
                let start = other.numbers.len() / other.width;
                other.numbers.extend(numbers(other.kind.role, accessor, data, context)?);
                self.spans.insert(key.clone(), start as u32..(other.numbers.len() / other.width) as u32);
            }
            let span = &self.spans[&key];
            context.spend(2 * size_of_val(corners) as u64)?;
            let indices = other.indices.get_or_insert_default();
            indices.resize(corners_before, NO_INDEX);
            indices
                .extend(corners.iter().map(|&vertex| span.clone().nth(vertex as usize).unwrap_or(NO_INDEX)));
        }
        Ok(())
    }

    /// The attributes, for a mesh of so many corners. Opacity that is solid everywhere says nothing, and is left out.
    pub(super) fn finish(mut self, corners: usize) -> Vec<Other> {
        self.attributes.retain(|other| {
            other.kind.role != Role::Opacity || other.numbers.iter().any(|&alpha| alpha < 1.0)
        });
        for other in &mut self.attributes {
            other.indices.get_or_insert_default().resize(corners, NO_INDEX);
        }
        self.attributes.sort_by(|a, b| a.kind.name.cmp(&b.kind.name));
        self.attributes
    }
}

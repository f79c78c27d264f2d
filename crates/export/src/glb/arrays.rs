//! The arrays of a mesh's vertices, under glTF's names for them.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use planish_mesh::{
    Attribute, Blend, Kind, Mesh, NO_INDEX, Role, Triangles, Values, VertexBuffer, linear_color,
};

use super::binary::{Binary, Numbers, Use};
use super::coding::Coding;
use crate::influences::Influences;

/// With compression: the bits that positions keep of a mesh's size, and UVs and other values of their range.
const POSITION_BITS: i32 = 14;
const UV_BITS: i32 = 12;
const OTHER_BITS: i32 = 16;

/// A value for each vertex.
struct Array {
    name: String,
    /// The number of the morph target whose offsets these are.
    target: Option<usize>,
    numbers: Numbers,
}

/// The positions come first.
pub(super) struct Arrays(Vec<Array>);

/// Accessors by their names.
pub(super) type Named = BTreeMap<String, usize>;

/// Whether glTF has a place for an attribute that is not one of the common three.
pub(super) fn holds(kind: &Kind, values: &Values) -> bool {
    kind.role.is_of_rig()
        || values.width() <= 4
            && kind.role != Role::Normal
            && (kind.role != Role::Opacity || kind.name.is_empty())
}

/// The names of a mesh's sets of UVs, in glTF's order.
pub(super) fn uv_sets(mesh: &Mesh) -> Vec<Arc<str>> {
    let further = mesh.attributes().iter().filter(|(kind, _)| kind.role == Role::Uv && !kind.is_common());
    mesh.uvs().map(|_| Arc::default()).into_iter().chain(further.map(|(kind, _)| kind.name.clone())).collect()
}

impl Arrays {
    /// Also gives the mesh's triangles.
    pub(super) fn new(
        mesh: &Mesh,
        tangents: Option<&Attribute<4>>,
        is_compressed: bool,
    ) -> (Self, Triangles) {
        let (vertices, triangles) = VertexBuffer::apart(mesh, tangents);
        let VertexBuffer { sources, positions, mut normals, mut uvs, tangents, mut others, .. } = vertices;
        if mesh.is_cloud() {
            let given =
                mesh.normals().filter(|normals| normals.is_per_vertex()).map_or(&[][..], Attribute::values);
            normals = given.iter().map(|&normal| Vec3::from(normal).normalize_or(Vec3::Z).into()).collect();
            uvs.clear();
        }
        others.retain(|(kind, values)| holds(kind, values));
        let keeping = |bits, numbers: &[f32], width, least| {
            if is_compressed { Coding::keeping(bits, numbers, width, least) } else { Coding::Exact }
        };

        let mut arrays = Self(Vec::new());
        // All primitives of a mesh round alike, or they would part.
        let lengths = keeping(POSITION_BITS, positions.as_flattened(), 3, 0.0);
        arrays.add("POSITION", None, Numbers::new(positions.into_flattened(), 3, lengths));
        arrays.add("NORMAL", None, Numbers::new(normals.into_flattened(), 3, Coding::Directions));
        arrays.add("TANGENT", None, Numbers::new(tangents.into_flattened(), 4, Coding::Directions));
        // glTF's `v` runs down the image. Its normal maps still have green pointing up, so tangents keep their sign.
        let flipped = |mut uvs: Vec<f32>| {
            uvs.iter_mut().skip(1).step_by(2).for_each(|v| *v = 1.0 - *v);
            let coding = if is_compressed { Coding::Stepped(-UV_BITS).holding(&uvs) } else { Coding::Exact };
            Numbers::new(uvs, 2, coding)
        };
        arrays.add_to_set("TEXCOORD", flipped(uvs.into_flattened()));
        arrays.add_first_colors(mesh, &sources, &others);

        let mut targets = 0..;
        for (kind, values) in &others {
            let numbers = values.numbers();
            match kind.role {
                Role::Uv => arrays.add_to_set("TEXCOORD", flipped(numbers.to_vec())),
                Role::Color if *kind == Kind::corner_colors() => {}
                Role::Color => {
                    let colors = numbers.as_chunks().0.iter().copied().flat_map(linear_color).collect();
                    arrays.add_to_set("COLOR", Numbers::new(colors, 3, Coding::Fractions));
                }
                Role::JointWeights => arrays.add_influences(values, is_compressed),
                Role::Morph => {
                    let target = targets.next();
                    arrays.add(
                        "POSITION",
                        target,
                        Numbers::new(numbers.to_vec(), 3, lengths.holding(numbers)),
                    );
                    let of_normals = Kind::morph_normals(&kind.name);
                    if let Some((_, offsets)) =
                        others.iter().find(|(kind, _)| *kind == of_normals && mesh.normals().is_some())
                    {
                        let coding = Coding::Stepped(-7).holding(offsets.numbers());
                        arrays.add("NORMAL", target, Numbers::new(offsets.numbers().to_vec(), 3, coding));
                    }
                }
                Role::Other => {
                    let is_small_id = |number: &f32| f32::from(*number as u16) == *number;
                    let coding = match kind.blend {
                        Blend::Inherited if numbers.iter().all(is_small_id) => Coding::Whole,
                        Blend::Inherited => Coding::Exact,
                        Blend::AsPositions | Blend::AsUvs | Blend::Never => {
                            keeping(OTHER_BITS, numbers, values.width(), 0.0)
                        }
                    };
                    arrays.add(
                        &format!("_{}", kind.name),
                        None,
                        Numbers::new(numbers.to_vec(), values.width(), coding),
                    );
                }
                Role::Normal | Role::Opacity | Role::MorphNormal | Role::Posed | Role::PosedNormal => {}
            }
        }
        (arrays, triangles)
    }

    /// The first set tints the material, so it is there as soon as any is.
    fn add_first_colors(&mut self, mesh: &Mesh, sources: &[u32], others: &[(Kind, Values)]) {
        let of_corners = others.iter().find(|(kind, _)| *kind == Kind::corner_colors());
        let color = |vertex: usize| match (of_corners, mesh.colors()) {
            (Some((_, colors)), _) => linear_color(colors.numbers().as_chunks().0[vertex]),
            (None, Some(colors)) => linear_color(colors[sources[vertex] as usize]),
            (None, None) => [1.0; 3],
        };
        let colors = (0..sources.len()).map(color);
        if let Some((_, alphas)) = others.iter().find(|(kind, _)| kind.role == Role::Opacity) {
            let with_alpha =
                |([red, green, blue], &alpha): ([f32; 3], &f32)| [red, green, blue, alpha.clamp(0.0, 1.0)];
            let colors = colors.zip(alphas.numbers()).flat_map(with_alpha).collect();
            self.add_to_set("COLOR", Numbers::new(colors, 4, Coding::Fractions));
        } else if mesh.colors().is_some() || others.iter().any(|(kind, _)| kind.role == Role::Color) {
            self.add_to_set("COLOR", Numbers::new(colors.flatten().collect(), 3, Coding::Fractions));
        }
    }

    /// glTF has them in sets of four.
    fn add_influences(&mut self, weights: &Values, is_compressed: bool) {
        let mut influences = Influences::new(weights, 4);
        if is_compressed {
            influences.round(u8::MAX.into());
        }
        for first in (0..influences.width).step_by(4) {
            let joints =
                influences.joints.chunks_exact(influences.width).flat_map(|all| &all[first..first + 4]);
            self.add_to_set(
                "JOINTS",
                Numbers::new(joints.map(|&joint| joint as f32).collect(), 4, Coding::Whole),
            );
            let weights =
                influences.weights.chunks_exact(influences.width).flat_map(|all| &all[first..first + 4]);
            self.add_to_set("WEIGHTS", Numbers::new(weights.copied().collect(), 4, Coding::Fractions));
        }
    }

    fn add(&mut self, name: &str, target: Option<usize>, numbers: Numbers) {
        if !numbers.numbers.is_empty() {
            let numbers = Numbers { has_bounds: name == "POSITION", ..numbers };
            self.0.push(Array { name: name.to_owned(), target, numbers });
        }
    }

    /// glTF numbers the sets of one kind from 0, with no gaps.
    fn add_to_set(&mut self, kind: &str, numbers: Numbers) {
        if numbers.numbers.is_empty() {
            return;
        }
        let set = self.0.iter().filter(|array| array.name.starts_with(kind)).count();
        self.add(&format!("{kind}_{set}"), None, numbers);
    }

    pub(super) fn vertex_count(&self) -> usize {
        self.0.first().map_or(0, |positions| positions.numbers.numbers.len() / 3)
    }

    /// The vertices that some indices use, which are then numbered anew. `numbers` is left as it was found.
    pub(super) fn excerpt(&self, indices: &mut [u32], numbers: &mut [u32]) -> Self {
        let mut used = Vec::new();
        for index in indices {
            let number = &mut numbers[*index as usize];
            if *number == NO_INDEX {
                *number = used.len() as u32;
                used.push(*index as usize);
            }
            *index = *number;
        }
        for &vertex in &used {
            numbers[vertex] = NO_INDEX;
        }
        let pick = |Array { name, target, numbers: all }: &Array| {
            let mut picked = Vec::with_capacity(used.len() * all.width);
            for &vertex in &used {
                picked.extend(&all.numbers[vertex * all.width..][..all.width]);
            }
            Array { name: name.clone(), target: *target, numbers: Numbers { numbers: picked, ..*all } }
        };
        Self(self.0.iter().map(pick).collect())
    }

    /// For lines and points among faces, which those would only darken.
    pub(super) fn drop_normals(&mut self) {
        self.0.retain(|array| !matches!(&*array.name, "NORMAL" | "TANGENT"));
    }

    /// Gives the accessors of the attributes, and those of each morph target.
    pub(super) fn store(self, binary: &mut Binary) -> (Named, Vec<Named>) {
        let mut attributes = Named::new();
        let mut targets = Vec::new();
        for Array { name, target, numbers } in self.0 {
            let Some(target) = target else {
                attributes.insert(name, binary.numbers(numbers, Use::Vertices));
                continue;
            };
            targets.resize(target + 1, Named::new());
            targets[target].insert(name, binary.offsets(numbers));
        }
        (attributes, targets)
    }
}

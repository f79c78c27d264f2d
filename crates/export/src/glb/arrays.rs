//! The arrays of a mesh's vertices, under glTF's names for them.

use glam::Vec3;
use planish_mesh::{Attribute, Kind, Mesh, NO_INDEX, Role, Values, VertexBuffer, linear_color};
use serde_json::{Value, json};

use super::binary::Binary;

/// A value for each vertex.
struct Array {
    name: String,
    width: usize,
    numbers: Vec<f32>,
}

/// The positions come first.
pub(super) struct Arrays(Vec<Array>);

/// Whether glTF has a place for an attribute that is not one of the common three.
pub(super) fn holds(kind: &Kind, values: &Values) -> bool {
    values.width() <= 4 && kind.role != Role::Normal && (kind.role != Role::Opacity || kind.name.is_empty())
}

impl Arrays {
    /// Also gives the mesh's triangles.
    pub(super) fn new(mesh: &Mesh, tangents: Option<&Attribute<4>>) -> (Self, Vec<[u32; 3]>) {
        let VertexBuffer {
            sources, positions, mut normals, mut uvs, tangents, mut others, triangles, ..
        } = VertexBuffer::with_all(mesh, tangents);
        if mesh.is_cloud() {
            let given =
                mesh.normals().filter(|normals| normals.is_per_vertex()).map_or(&[][..], Attribute::values);
            normals = given.iter().map(|&normal| Vec3::from(normal).normalize_or(Vec3::Z).into()).collect();
            uvs.clear();
        }
        others.retain(|(kind, values)| holds(kind, values));
        let mut arrays = Self(Vec::new());
        arrays.add("POSITION", 3, positions.into_flattened());
        arrays.add("NORMAL", 3, normals.into_flattened());
        arrays.add("TANGENT", 4, tangents.into_flattened());
        arrays.add_uvs(uvs.into_flattened());

        let color =
            |&vertex: &u32| mesh.colors().map_or([1.0; 3], |colors| linear_color(colors[vertex as usize]));
        if let Some((_, alphas)) = others.iter().find(|(kind, _)| kind.role == Role::Opacity) {
            let with_alpha =
                |([red, green, blue], &alpha): ([f32; 3], &f32)| [red, green, blue, alpha.clamp(0.0, 1.0)];
            arrays.add_to_set(
                "COLOR",
                4,
                sources.iter().map(color).zip(alphas.numbers()).flat_map(with_alpha).collect(),
            );
        } else if mesh.colors().is_some() || others.iter().any(|(kind, _)| kind.role == Role::Color) {
            // The first set tints the material, so a further one must not take its place.
            arrays.add_to_set("COLOR", 3, sources.iter().flat_map(color).collect());
        }
        for (kind, values) in others {
            let numbers = values.numbers();
            if kind.role == Role::Uv {
                arrays.add_uvs(numbers.to_vec());
            } else if kind.role == Role::Color {
                arrays.add_to_set(
                    "COLOR",
                    3,
                    numbers.as_chunks().0.iter().copied().flat_map(linear_color).collect(),
                );
            } else if kind.role == Role::Other {
                arrays.add(&format!("_{}", kind.name), values.width(), numbers.to_vec());
            }
        }
        (arrays, triangles)
    }

    fn add(&mut self, name: &str, width: usize, numbers: Vec<f32>) {
        if !numbers.is_empty() {
            self.0.push(Array { name: name.to_owned(), width, numbers });
        }
    }

    /// glTF numbers the sets of one kind from 0, with no gaps.
    fn add_to_set(&mut self, kind: &str, width: usize, numbers: Vec<f32>) {
        let set = self.0.iter().filter(|array| array.name.starts_with(kind)).count();
        self.add(&format!("{kind}_{set}"), width, numbers);
    }

    /// glTF's `v` runs down the image. Its normal maps still have green pointing up, so tangents keep their sign.
    fn add_uvs(&mut self, mut numbers: Vec<f32>) {
        for [_, v] in numbers.as_chunks_mut().0 {
            *v = 1.0 - *v;
        }
        self.add_to_set("TEXCOORD", 2, numbers);
    }

    pub(super) fn vertex_count(&self) -> usize {
        self.0.first().map_or(0, |positions| positions.numbers.len() / 3)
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
        let pick = |&Array { ref name, width, ref numbers }: &Array| {
            let mut picked = Vec::with_capacity(used.len() * width);
            for &vertex in &used {
                picked.extend(&numbers[vertex * width..][..width]);
            }
            Array { name: name.clone(), width, numbers: picked }
        };
        Self(self.0.iter().map(pick).collect())
    }

    /// For lines and points among faces, which those would only darken.
    pub(super) fn drop_normals(&mut self) {
        self.0.retain(|array| !matches!(&*array.name, "NORMAL" | "TANGENT"));
    }

    pub(super) fn primitive(
        self,
        mode: u32,
        indices: Option<Vec<u32>>,
        material: usize,
        binary: &mut Binary,
    ) -> Value {
        let mut primitive = json!({ "mode": mode, "attributes": {} });
        for Array { name, width, numbers } in self.0 {
            let bounds = if name == "POSITION" { planish_mesh::bounds(numbers.as_chunks().0) } else { None };
            primitive["attributes"][name] = json!(binary.vectors(numbers, width, bounds));
        }
        if let Some(indices) = indices {
            primitive["indices"] = json!(binary.indices(indices));
        }
        primitive["material"] = json!(material);
        primitive
    }
}

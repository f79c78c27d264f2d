//! Sorts a mesh into objects, and those into primitives that each hold only their own vertices.

use std::collections::{BTreeMap, HashMap};

use glam::Vec3;
use planish_mesh::{Attribute, ElementKind, Labels, Mesh, NO_INDEX, VertexBuffer, linear_color};
use serde_json::{Value, json};

use super::binary::Binary;
use super::list::List;

const POINTS: u32 = 0;
const LINES: u32 = 1;
const TRIANGLES: u32 = 4;

#[derive(Default)]
struct Arrays {
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    tangents: Vec<[f32; 4]>,
    uvs: Vec<[f32; 2]>,
    colors: Vec<[f32; 3]>,
}

impl Arrays {
    /// The vertices that some indices use, which are then numbered anew. `numbers` is left as it was found.
    fn excerpt(&self, indices: &mut [u32], numbers: &mut [u32]) -> Self {
        let mut used = Vec::new();
        for index in indices {
            let number = &mut numbers[*index as usize];
            if *number == NO_INDEX {
                *number = used.len() as u32;
                used.push(*index as usize);
            }
            *index = *number;
        }
        used.iter().for_each(|&vertex| numbers[vertex] = NO_INDEX);
        fn pick<T: Copy>(values: &[T], used: &[usize]) -> Vec<T> {
            used.iter().map_while(|&vertex| values.get(vertex).copied()).collect()
        }
        let Self { positions, normals, tangents, uvs, colors } = self;
        Self {
            positions: pick(positions, &used),
            normals: pick(normals, &used),
            tangents: pick(tangents, &used),
            uvs: pick(uvs, &used),
            colors: pick(colors, &used),
        }
    }

    fn primitive(self, mode: u32, indices: Option<Vec<u32>>, material: usize, binary: &mut Binary) -> Value {
        let (bounds, mut primitive) = (planish_mesh::bounds(&self.positions), json!({ "mode": mode }));
        let accessors = [
            ("POSITION", binary.vectors(self.positions, bounds)),
            ("NORMAL", binary.vectors(self.normals, None)),
            ("TANGENT", binary.vectors(self.tangents, None)),
            ("TEXCOORD_0", binary.vectors(self.uvs, None)),
            ("COLOR_0", binary.vectors(self.colors, None)),
        ];
        primitive["attributes"] =
            accessors.into_iter().filter_map(|(name, accessor)| Some((name, accessor?))).collect();
        indices.into_iter().for_each(|indices| primitive["indices"] = json!(binary.indices(indices)));
        primitive["material"] = json!(material);
        primitive
    }
}

/// Adds a mesh's arrays to `binary`, and gives each object's name and primitives. With a `name` it is one object, and otherwise its labels say.
pub(super) fn objects<'a>(
    mesh: &'a Mesh,
    name: Option<&'a str>,
    tangents: Option<&Attribute<4>>,
    materials: &HashMap<Option<u32>, usize>,
    binary: &mut Binary,
) -> Vec<(&'a str, List)> {
    let VertexBuffer { sources, positions, normals, mut uvs, tangents, triangles, .. } =
        VertexBuffer::with_tangents(mesh, tangents);
    // glTF's `v` runs down the image. Its normal maps still have green pointing up, so tangents keep their sign.
    uvs.iter_mut().for_each(|uv| uv[1] = 1.0 - uv[1]);
    let colors = mesh
        .colors()
        .map(|colors| sources.iter().map(|&vertex| linear_color(colors[vertex as usize])).collect());
    let mut arrays = Arrays { positions, normals, tangents, uvs, colors: colors.unwrap_or_default() };
    if mesh.is_cloud() {
        let own = mesh.normals().filter(|normals| normals.is_per_vertex()).map_or(&[][..], Attribute::values);
        (arrays.normals, arrays.uvs) =
            (own.iter().map(|&normal| Vec3::from(normal).normalize_or(Vec3::Z).into()).collect(), Vec::new());
        return Vec::from_iter((!sources.is_empty()).then(|| {
            (
                name.unwrap_or("points"),
                List::from_iter([arrays.primitive(POINTS, None, materials[&None], binary)]),
            )
        }));
    }
    let name_of =
        |labels: &'a Labels| name.or(labels.object.as_deref()).or(labels.group.as_deref()).unwrap_or("mesh");
    let mut kinds = mesh.labels().map(|labels| (name_of(labels), labels.material));
    if let Some((name, material)) =
        kinds.next().filter(|first| mesh.elements().is_empty() && kinds.all(|other| other == *first))
        && !mesh.used_vertices().contains(&false)
    {
        return vec![(
            name,
            List::from_iter([arrays.primitive(
                TRIANGLES,
                Some(triangles.into_flattened()),
                materials[&material],
                binary,
            )]),
        )];
    }

    let (mut objects, mut places) = (Vec::<(&str, BTreeMap<_, Vec<u32>>)>::new(), HashMap::new());
    let mut add = |labels: &'a Labels, mode: u32, indices: &[u32]| {
        let place = *places.entry(name_of(labels)).or_insert_with(|| {
            objects.push((name_of(labels), BTreeMap::new()));
            objects.len() - 1
        });
        objects[place].1.entry((labels.material, mode)).or_default().extend_from_slice(indices);
    };
    let first_triangle = |face: usize| mesh.topology().layout().start(face) - 2 * face;
    for part in mesh.parts() {
        add(
            &part.labels,
            TRIANGLES,
            triangles[first_triangle(part.faces.start)..first_triangle(part.faces.end)].as_flattened(),
        );
    }
    for element in mesh.elements().iter().filter(|element| !element.vertices.is_empty()) {
        match element.kind {
            ElementKind::Line => {
                element.vertices.windows(2).for_each(|segment| add(&element.labels, LINES, segment))
            }
            ElementKind::Points => add(&element.labels, POINTS, &element.vertices),
        }
    }
    let mut numbers = vec![NO_INDEX; sources.len()];
    let mut primitive = |((material, mode), mut indices): (_, Vec<u32>)| {
        let mut own = arrays.excerpt(&mut indices, &mut numbers);
        if mode != TRIANGLES {
            (own.normals, own.tangents) = (Vec::new(), Vec::new());
        }
        own.primitive(mode, Some(indices), materials[&material], binary)
    };
    objects.into_iter().map(|(name, lists)| (name, lists.into_iter().map(&mut primitive).collect())).collect()
}

//! Sorts a mesh into objects, and those into primitives that each hold only their own vertices.

use std::collections::{BTreeMap, HashMap};

use planish_mesh::{Attribute, ElementKind, Labels, Mesh, NO_INDEX};

use super::arrays::Arrays;
use super::binary::Binary;
use super::list::List;

const POINTS: u32 = 0;
const LINES: u32 = 1;
const TRIANGLES: u32 = 4;

/// Adds a mesh's arrays to `binary`, and gives each object's name and primitives. With a `name` it is one object, and otherwise its labels say.
pub(super) fn objects<'a>(
    mesh: &'a Mesh,
    name: Option<&'a str>,
    tangents: Option<&Attribute<4>>,
    materials: &HashMap<Option<u32>, usize>,
    binary: &mut Binary,
) -> Vec<(&'a str, List)> {
    let (arrays, triangles) = Arrays::new(mesh, tangents);
    if arrays.vertex_count() == 0 {
        return Vec::new();
    } else if mesh.is_cloud() {
        let points = arrays.primitive(POINTS, None, materials[&None], binary);
        return vec![(name.unwrap_or("points"), List::from_iter([points]))];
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
    let mut numbers = vec![NO_INDEX; arrays.vertex_count()];
    let mut primitive = |((material, mode), mut indices): (_, Vec<u32>)| {
        let mut own = arrays.excerpt(&mut indices, &mut numbers);
        if mode != TRIANGLES {
            own.drop_normals();
        }
        own.primitive(mode, Some(indices), materials[&material], binary)
    };
    objects.into_iter().map(|(name, lists)| (name, lists.into_iter().map(&mut primitive).collect())).collect()
}

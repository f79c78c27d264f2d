//! Sorts a mesh into objects, and those into primitives that each hold only their own vertices.

use std::collections::{BTreeMap, HashMap};

use planish_mesh::{Attribute, ElementKind, Kind, Labels, Mesh, NO_INDEX, Triangles};
use planish_parallel::OutOfMemory;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::Value;

use super::Packing;
use super::arrays::{Arrays, Named};
use super::binary::{Binary, Use};
use super::list::List;
use super::material::Look;

const POINTS: u32 = 0;
const LINES: u32 = 1;
const TRIANGLES: u32 = 4;

/// Fewer triangles gain nothing by their order, and more would be worth waiting for only with compression.
const WORTH_ORDERING: std::ops::RangeInclusive<usize> = 256..=1 << 17;

#[derive(Serialize)]
struct Primitive<'a> {
    mode: u32,
    attributes: Named,
    #[serde(skip_serializing_if = "Option::is_none")]
    indices: Option<usize>,
    material: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    targets: Vec<Named>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extensions: Option<&'a Value>,
}

fn all(triangles: &Triangles) -> Vec<[u32; 3]> {
    triangles.all().unwrap_or_else(OutOfMemory::abort)
}

/// Makes the primitives of one mesh.
pub(super) struct Primitives<'a> {
    /// By the numbers that the mesh has for its materials.
    pub looks: &'a FxHashMap<Option<u32>, Look>,
    pub packing: Packing,
    pub binary: &'a mut Binary,
}

impl<'a> Primitives<'a> {
    fn primitive(
        &mut self,
        mut arrays: Arrays,
        mode: u32,
        mut indices: Option<Vec<u32>>,
        material: Option<u32>,
    ) -> Primitive<'a> {
        const CACHE_SIZE: u32 = 16;
        let look = &self.looks[&material];
        let vertices = arrays.vertex_count();
        // The order in which see-through faces are drawn shows.
        if let Some(indices) = indices.as_mut().filter(|_| mode == TRIANGLES && !look.is_blended) {
            if self.packing == Packing::Compressed {
                meshopt::optimize_vertex_cache_strip_in_place(indices, vertices);
                arrays = arrays.excerpt(indices, &mut vec![NO_INDEX; vertices]);
            } else if self.packing == Packing::ForCache && WORTH_ORDERING.contains(&(indices.len() / 3)) {
                meshopt::optimize_vertex_cache_fifo_in_place(indices, vertices, CACHE_SIZE);
            }
        }
        let (attributes, targets) = arrays.store(self.binary);
        let purpose = if mode == TRIANGLES { Use::Triangles } else { Use::OtherIndices };
        let indices = indices.map(|indices| self.binary.indices(indices, vertices, purpose));
        Primitive {
            mode,
            attributes,
            indices,
            material: look.number,
            targets,
            extensions: look.variants.as_ref(),
        }
    }

    /// For a mesh that is one primitive as it stands. A large one goes to the file with as few copies as can be.
    fn sole_primitive(
        &mut self,
        mesh: &Mesh,
        tangents: Option<&Attribute<4>>,
        material: Option<u32>,
    ) -> Primitive<'a> {
        let is_compressed = self.binary.is_compressed;
        let is_large = !is_compressed && mesh.topology().triangle_count() > *WORTH_ORDERING.end();
        let is_bare =
            mesh.attributes().iter().all(|(kind, values)| *kind == Kind::normals() && values.is_per_vertex());
        if is_large && is_bare && tangents.is_none() {
            let (positions, normals) = self.binary.vertices(mesh);
            let mut attributes = Named::from([("POSITION".to_owned(), positions)]);
            attributes.extend(normals.map(|normals| ("NORMAL".to_owned(), normals)));
            let look = &self.looks[&material];
            let indices = Some(self.binary.triangles(Triangles::of(mesh)));
            return Primitive {
                mode: TRIANGLES,
                attributes,
                indices,
                material: look.number,
                targets: Vec::new(),
                extensions: look.variants.as_ref(),
            };
        }
        let (arrays, triangles) = Arrays::new(mesh, tangents, is_compressed);
        if is_large {
            let vertices = self.primitive(arrays, TRIANGLES, None, material);
            return Primitive { indices: Some(self.binary.triangles(triangles)), ..vertices };
        }
        self.primitive(arrays, TRIANGLES, Some(all(&triangles).into_flattened()), material)
    }

    /// Gives each object's name and primitives. With a `name` the mesh is one object, and otherwise its labels say.
    pub(super) fn objects<'b>(
        &mut self,
        mesh: &'b Mesh,
        name: Option<&'b str>,
        tangents: Option<&Attribute<4>>,
    ) -> Vec<(&'b str, List)> {
        let name_of = |labels: &'b Labels| {
            name.or(labels.object.as_deref()).or(labels.group.as_deref()).unwrap_or("mesh")
        };
        let mut kinds = mesh.labels().map(|labels| (name_of(labels), labels.material));
        let sole_kind =
            kinds.next().filter(|first| mesh.elements().is_empty() && kinds.all(|other| other == *first));
        if let Some((name, material)) = sole_kind.filter(|_| !mesh.used_vertices().contains(&false)) {
            return vec![(name, List::from_iter([self.sole_primitive(mesh, tangents, material)]))];
        }
        let (arrays, triangles) = Arrays::new(mesh, tangents, self.binary.is_compressed);
        if arrays.vertex_count() == 0 {
            return Vec::new();
        } else if mesh.is_cloud() {
            return vec![(
                name.unwrap_or("points"),
                List::from_iter([self.primitive(arrays, POINTS, None, None)]),
            )];
        }
        let triangles = all(&triangles);

        let mut objects = Vec::<(&str, BTreeMap<_, Vec<u32>>)>::new();
        let mut places = HashMap::new();
        let mut add = |labels: &'b Labels, mode: u32, indices: &[u32]| {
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
            let mut used = arrays.excerpt(&mut indices, &mut numbers);
            if mode != TRIANGLES {
                used.drop_normals();
            }
            self.primitive(used, mode, Some(indices), material)
        };
        objects
            .into_iter()
            .map(|(name, lists)| (name, lists.into_iter().map(&mut primitive).collect()))
            .collect()
    }
}

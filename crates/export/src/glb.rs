//! Binary glTF 2.0: a node for each object, and in it a primitive for each material.

use std::collections::{BTreeMap, HashMap};
use std::io::{BufWriter, Write};

use planish_mesh::{Attribute, ElementKind, Labels, Mesh, VertexBuffer, linear_color};
use serde_json::{Map, Value, json};

use crate::error::{check_finite, check_limit};
use crate::glb_material::Materials;
use crate::{Error, Loss, loss};

/// The largest GLB file: its length is 32 bits.
pub const MAX_GLB_BYTES: u64 = u32::MAX as u64;

const POINTS: u32 = 0;
const LINES: u32 = 1;
const TRIANGLES: u32 = 4;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// Writes GLB with normals, UVs, colours, lines, points, materials and embedded textures.
///
/// `tangents` are written if a material has a normal map. A far-off origin goes in the nodes' translation.
pub fn write_glb(
    mesh: &Mesh,
    tangents: Option<&Attribute<4>>,
    mut out: impl Write,
) -> Result<Vec<Loss>, Error> {
    write(mesh, tangents, &mut out)
}

/// An object's index lists, by their material and mode.
type Primitives<'a> = BTreeMap<(Option<u32>, u32), Vec<&'a [u32]>>;

fn write(mesh: &Mesh, tangents: Option<&Attribute<4>>, out: &mut dyn Write) -> Result<Vec<Loss>, Error> {
    check_finite(mesh)?;
    let least_bytes = 12 * (mesh.positions().len() + mesh.topology().triangle_count()) as u64;
    check_limit("GLB", "bytes", least_bytes, MAX_GLB_BYTES)?;
    let (mut materials, mut material_numbers) = (Materials::default(), HashMap::new());
    for used in mesh.labels().filter_map(|labels| labels.material) {
        material_numbers
            .entry(used)
            .or_insert_with(|| materials.add(&mesh.materials()[used as usize], mesh.uvs().is_some()));
    }
    let mut vertices = VertexBuffer::with_tangents(
        mesh,
        tangents.filter(|_| materials.has_normal_maps && mesh.normals().is_some()),
    );
    // glTF's `v` runs down the image. Its normal maps still have green pointing up, so tangents keep their sign.
    vertices.uvs.iter_mut().for_each(|uv| uv[1] = 1.0 - uv[1]);
    let color =
        |colors: &[[f32; 3]]| vertices.sources.iter().map(|&v| linear_color(colors[v as usize])).collect();
    let colors: Vec<[f32; 3]> = mesh.colors().map(color).unwrap_or_default();
    let objects = objects(mesh, &vertices);
    let Some([low, high]) = mesh.bounds().filter(|_| !objects.is_empty()) else {
        return Err(Error::Empty { format: "GLB", needs: "a face, a line or a point" });
    };

    let (mut binary, mut attributes) = (Binary::default(), Map::new());
    let arrays = [
        ("POSITION", 3, vertices.positions.as_flattened()),
        ("NORMAL", 3, vertices.normals.as_flattened()),
        ("TANGENT", 4, vertices.tangents.as_flattened()),
        ("TEXCOORD_0", 2, vertices.uvs.as_flattened()),
        ("COLOR_0", 3, colors.as_flattened()),
    ];
    for (name, width, values) in arrays.into_iter().filter(|array| !array.2.is_empty()) {
        attributes.insert(name.to_owned(), json!(binary.accessor(&[bytemuck::cast_slice(values)], width)));
    }
    (binary.accessors[0]["min"], binary.accessors[0]["max"]) = (json!(low), json!(high));
    let (mut meshes, mut nodes) = (Vec::new(), Vec::new());
    for (name, primitives) in &objects {
        let primitives = primitives.iter().map(|((material, mode), lists)| {
            let mut primitive =
                json!({ "attributes": attributes, "indices": binary.accessor(lists, 1), "mode": mode });
            material.iter().for_each(|material| primitive["material"] = json!(material_numbers[material]));
            primitive
        });
        nodes.push(json!({ "name": name, "mesh": meshes.len() }));
        meshes.push(json!({ "name": name, "primitives": primitives.collect::<Vec<_>>() }));
    }
    nodes
        .iter_mut()
        .filter(|_| mesh.origin() != [0.0; 3])
        .for_each(|node| node["translation"] = json!(mesh.origin()));
    let images = materials
        .images
        .iter()
        .map(|(file, kind)| json!({ "bufferView": binary.view([&file[..]]), "mimeType": kind }));
    let images: Vec<Value> = images.collect();

    let mut root = json!({
        "asset": { "version": "2.0", "generator": "Planish" },
        "extensionsUsed": materials.has_transforms.then_some("KHR_texture_transform").as_slice(),
        "scene": 0,
        "scenes": [{ "nodes": (0..nodes.len()).collect::<Vec<_>>() }],
        "nodes": nodes,
        "meshes": meshes,
        "materials": materials.materials,
        "textures": materials.textures,
        "samplers": materials.samplers,
        "images": images,
        "accessors": binary.accessors,
        "bufferViews": binary.views,
        "buffers": [{ "byteLength": binary.length }],
    });
    // glTF forbids an empty list.
    root.as_object_mut().into_iter().for_each(|root| root.retain(|_, value| *value != json!([])));
    binary.write(root.to_string(), out)?;
    Ok([loss::of(mesh, &[Loss::Tags]), materials.losses.clone()].concat())
}

fn objects<'a>(mesh: &'a Mesh, vertices: &'a VertexBuffer) -> Vec<(&'a str, Primitives<'a>)> {
    let (mut objects, mut numbers) = (Vec::<(&str, Primitives)>::new(), HashMap::new());
    let mut add = |labels: &'a Labels, mode: u32, indices: &'a [u32]| {
        let name = labels.object.as_deref().or(labels.group.as_deref()).unwrap_or("mesh");
        let number = *numbers.entry(name).or_insert_with(|| {
            objects.push((name, Primitives::new()));
            objects.len() - 1
        });
        objects[number].1.entry((labels.material, mode)).or_default().push(indices);
    };
    let first_triangle = |face: usize| mesh.topology().layout().start(face) - 2 * face;
    for part in mesh.parts() {
        let triangles = &vertices.triangles[first_triangle(part.faces.start)..first_triangle(part.faces.end)];
        add(&part.labels, TRIANGLES, triangles.as_flattened());
    }
    for element in mesh.elements().iter().filter(|element| !element.vertices.is_empty()) {
        match element.kind {
            ElementKind::Line => {
                element.vertices.windows(2).for_each(|segment| add(&element.labels, LINES, segment))
            }
            ElementKind::Points | _ => add(&element.labels, POINTS, &element.vertices),
        }
    }
    objects
}

/// The binary chunk, as the slices that will be written.
#[derive(Default)]
struct Binary<'a> {
    slices: Vec<&'a [u8]>,
    length: usize,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl<'a> Binary<'a> {
    fn view(&mut self, slices: impl IntoIterator<Item = &'a [u8]>) -> usize {
        let start = self.length;
        for slice in slices {
            self.slices.push(slice);
            self.length += slice.len();
        }
        self.views.push(json!({ "buffer": 0, "byteOffset": start, "byteLength": self.length - start }));
        self.slices.push(&[0; 3][..self.length.next_multiple_of(4) - self.length]);
        self.length = self.length.next_multiple_of(4);
        self.views.len() - 1
    }

    /// Indices if `width` is one, and otherwise vectors of floats.
    fn accessor(&mut self, slices: &[&'a [u32]], width: usize) -> usize {
        const { assert!(cfg!(target_endian = "little"), "GLB is written from memory as it lies") };
        let view = self.view(slices.iter().map(|slice| bytemuck::cast_slice(slice)));
        let count = slices.iter().map(|slice| slice.len()).sum::<usize>() / width;
        let (kind, component, target) = match width {
            1 => ("SCALAR".to_owned(), UNSIGNED_INT, ELEMENT_ARRAY_BUFFER),
            _ => (format!("VEC{width}"), FLOAT, ARRAY_BUFFER),
        };
        self.views[view]["target"] = json!(target);
        if width > 1 {
            self.views[view]["byteStride"] = json!(4 * width);
        }
        self.accessors
            .push(json!({ "bufferView": view, "componentType": component, "count": count, "type": kind }));
        self.accessors.len() - 1
    }

    fn write(&self, mut json: String, out: &mut dyn Write) -> Result<(), Error> {
        json.push_str(&"   "[..json.len().next_multiple_of(4) - json.len()]);
        let total = 28 + json.len() + self.length;
        check_limit("GLB", "bytes", total as u64, MAX_GLB_BYTES)?;
        let [version, total, json_length, length] =
            [2, total, json.len(), self.length].map(|n| (n as u32).to_le_bytes());
        let head: [&[u8]; 8] =
            [b"glTF", &version, &total, &json_length, b"JSON", json.as_bytes(), &length, b"BIN\0"];
        let mut out = BufWriter::new(out);
        head.iter().chain(&self.slices).try_for_each(|slice| out.write_all(slice))?;
        Ok(out.flush()?)
    }
}

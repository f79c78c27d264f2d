use std::borrow::Cow;
use std::io::Write;

use glam::Vec3;
use planish_mesh::{Attribute, Mesh};

use crate::blocks::{push_floats, write_blocks};
use crate::error::{check_finite, check_limit};
use crate::{Error, Loss, loss};

/// The most that [`write_ply`] holds at once. It copies the vertices of a mesh that has seams.
pub fn ply_bytes(mesh: &planish_mesh::Counts) -> u64 {
    const PER_CORNER: u64 = 16;
    if mesh.has_seams {
        mesh.corners.saturating_mul(PER_CORNER).saturating_add(planish_mesh::VertexBuffer::split_bytes(mesh))
    } else {
        0
    }
}

/// Writes binary PLY with the mesh's own vertices and polygons, and its normals, UVs and colours.
///
/// UVs go on the vertices as `s` and `t`, which is what both Blender and MeshLab read, so a vertex on a seam gets a
/// copy for each further UV, after all the mesh's own. A far-off model's positions are doubles.
pub fn write_ply(mesh: &Mesh, mut out: impl Write + Send) -> Result<Vec<Loss>, Error> {
    write(mesh, &mut out)
}

fn write(mesh: &Mesh, out: &mut (dyn Write + Send)) -> Result<Vec<Loss>, Error> {
    let topology = mesh.topology();
    if mesh.positions().is_empty() {
        return Err(Error::Empty { format: "PLY", needs: "a vertex" });
    }
    check_finite(mesh)?;
    let mut losses = loss::of(mesh, &[Loss::Attributes, Loss::Materials, Loss::Elements, Loss::Tags]);
    let normals = mesh.normals().map(|normals| {
        by_vertex(mesh, normals, [0.0, 0.0, 1.0]).unwrap_or_else(|| {
            losses.push(Loss::SplitNormals);
            averaged(mesh, normals).into()
        })
    });
    let seamed = mesh.uvs().map(|uvs| Seamed::new(mesh, uvs));
    let vertex_uvs = seamed.as_ref().map(|seams| &seams.uvs);
    let indices = seamed.as_ref().map_or(topology.indices(), |seams| &seams.indices);
    let copies = seamed.as_ref().map_or(&[][..], |seams| &seams.copies);
    let count = mesh.positions().len();
    check_limit("PLY", "vertices", (count + copies.len()) as u64, i32::MAX as u64)?;
    let is_far = mesh.is_far();
    let has_long_lists = topology.faces().any(|face| face.len() > 127);

    let properties = |is_present: bool, kind: &str, names: &[&str]| -> String {
        names.iter().filter(|_| is_present).map(|name| format!("property {kind} {name}\n")).collect()
    };
    let list = if has_long_lists { "list int" } else { "list uchar" };
    let header = [
        format!("ply\nformat binary_little_endian 1.0\nelement vertex {}\n", count + copies.len()),
        properties(true, if is_far { "double" } else { "float" }, &["x", "y", "z"]),
        properties(normals.is_some(), "float", &["nx", "ny", "nz"]),
        properties(vertex_uvs.is_some(), "float", &["s", "t"]),
        properties(mesh.colors().is_some(), "uchar", &["red", "green", "blue"]),
        format!("element face {}\n", topology.face_count()),
        properties(true, list, &["int vertex_indices"]),
        "end_header\n".to_owned(),
    ];
    out.write_all(header.concat().as_bytes())?;

    write_blocks(count + copies.len(), out, |numbers, bytes| {
        for number in numbers {
            let vertex = if number < count { number } else { copies[number - count] as usize };
            let position = mesh.positions()[vertex];
            if is_far {
                bytes.extend(mesh.world_position(vertex).map(f64::to_le_bytes).as_flattened());
            } else {
                push_floats(position, bytes);
            }
            normals.iter().for_each(|normals| push_floats(normals[vertex], bytes));
            vertex_uvs.iter().for_each(|uvs| push_floats(uvs[number], bytes));
            mesh.colors()
                .iter()
                .for_each(|colors| bytes.extend(colors[vertex].map(|c| (c * 255.0).round() as u8)));
        }
    })?;
    let push_length = |length: usize, bytes: &mut Vec<u8>| {
        if has_long_lists { bytes.extend((length as u32).to_le_bytes()) } else { bytes.push(length as u8) }
    };
    write_blocks(topology.face_count(), out, |faces, bytes| {
        for face in faces {
            push_length(topology.face(face).len(), bytes);
            indices[topology.face_corners(face)]
                .iter()
                .for_each(|vertex| bytes.extend_from_slice(&vertex.to_le_bytes()));
        }
    })?;
    out.flush()?;
    Ok(losses)
}

/// A mesh's vertices, with copies where they have several UVs.
struct Seamed {
    /// The vertex that each copy is of.
    copies: Vec<u32>,
    uvs: Vec<[f32; 2]>,
    indices: Vec<u32>,
}

impl Seamed {
    fn new(mesh: &Mesh, uvs: &Attribute<2>) -> Self {
        let topology = mesh.topology();
        let count = mesh.positions().len();
        let values = if uvs.is_per_vertex() { uvs.values().to_vec() } else { vec![[0.0; 2]; count] };
        let mut seamed = Self { copies: Vec::new(), uvs: values, indices: topology.indices().to_vec() };
        let mut is_set = vec![false; count];
        let mut numbers = std::collections::HashMap::new();
        for (corner, vertex) in seamed.indices.iter_mut().enumerate() {
            let uv = uvs.at(topology, corner).unwrap_or_default();
            if !std::mem::replace(&mut is_set[*vertex as usize], true) {
                seamed.uvs[*vertex as usize] = uv;
            } else if seamed.uvs[*vertex as usize] != uv {
                *vertex = *numbers.entry((*vertex, uv.map(f32::to_bits))).or_insert_with(|| {
                    seamed.copies.push(*vertex);
                    seamed.uvs.push(uv);
                    seamed.uvs.len() as u32 - 1
                });
            }
        }
        seamed
    }
}

/// One value for each vertex, unless some vertex's corners disagree.
fn by_vertex<'a, const N: usize>(
    mesh: &Mesh,
    attribute: &'a Attribute<N>,
    default: [f32; N],
) -> Option<Cow<'a, [[f32; N]]>> {
    if attribute.is_per_vertex() {
        return Some(attribute.values().into());
    }
    let mut values = vec![default; mesh.positions().len()];
    let mut is_set = vec![false; mesh.positions().len()];
    for (corner, &vertex) in mesh.topology().indices().iter().enumerate() {
        let value = attribute.at(mesh.topology(), corner).unwrap_or(default);
        let old = std::mem::replace(&mut values[vertex as usize], value);
        if std::mem::replace(&mut is_set[vertex as usize], true) && old != value {
            return None;
        }
    }
    Some(values.into())
}

fn averaged(mesh: &Mesh, normals: &Attribute<3>) -> Vec<[f32; 3]> {
    let mut sums = vec![Vec3::ZERO; mesh.positions().len()];
    for (corner, &vertex) in mesh.topology().indices().iter().enumerate() {
        sums[vertex as usize] += Vec3::from(normals.at(mesh.topology(), corner).unwrap_or_default());
    }
    sums.into_iter().map(|sum| sum.normalize_or(Vec3::Z).into()).collect()
}

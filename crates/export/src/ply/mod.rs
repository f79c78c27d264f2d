//! Binary PLY: a header that names the properties of vertices, faces and edges, and then a record for each of those.

mod looks;
mod properties;

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use glam::Vec3;
use planish_mesh::{Attribute, ElementKind, Mesh, NO_INDEX, Seams, Values};

use self::looks::Looks;
use self::properties::{Properties, byte};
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

/// Writes binary PLY with the mesh's own vertices, polygons and lines, and its attributes.
///
/// UVs go on the vertices as `s` and `t`, which is what both Blender and MeshLab read. So a vertex on a seam of UVs or
/// colours gets a copy for each further one, after all the mesh's own. A far-off model's positions are doubles.
pub fn write_ply(mesh: &Mesh, mut out: impl Write + Send) -> Result<Vec<Loss>, Error> {
    write(mesh, None, &mut out)
}

/// Like [`write_ply`], for a file that will lie in `folder` and name its colour textures from there.
pub fn write_ply_in(mesh: &Mesh, folder: &Path, mut out: impl Write + Send) -> Result<Vec<Loss>, Error> {
    write(mesh, Some(folder), &mut out)
}

fn write(mesh: &Mesh, folder: Option<&Path>, out: &mut (dyn Write + Send)) -> Result<Vec<Loss>, Error> {
    if mesh.positions().is_empty() {
        return Err(Error::Empty { format: "PLY", needs: "a vertex" });
    }
    check_finite(mesh)?;
    let mut losses = Vec::new();
    let file = File::new(mesh, folder, &mut losses);
    check_limit("PLY", "vertices", file.vertex_count() as u64, i32::MAX as u64)?;
    out.write_all(file.header().as_bytes())?;
    file.write_vertices(out)?;
    file.write_faces(out)?;
    for edge in edges(mesh) {
        out.write_all([edge[0].to_le_bytes(), edge[1].to_le_bytes()].as_flattened())?;
    }
    out.flush()?;
    Ok(losses)
}

/// The pieces of a mesh's lines.
fn edges(mesh: &Mesh) -> impl Iterator<Item = &[u32]> {
    let lines = mesh.elements().iter().filter(|element| element.kind == ElementKind::Line);
    lines.flat_map(|line| line.vertices.windows(2))
}

struct File<'a> {
    mesh: &'a Mesh,
    normals: Option<Cow<'a, [[f32; 3]]>>,
    /// If any attribute but the normals has indices of its own.
    seams: Option<Seams>,
    properties: Properties<'a>,
    looks: Looks<'a>,
    /// Whether a face has too many corners for a count of one byte, with two numbers of UVs for each.
    has_long_lists: bool,
}

impl<'a> File<'a> {
    fn new(mesh: &'a Mesh, folder: Option<&Path>, losses: &mut Vec<Loss>) -> Self {
        let topology = mesh.topology();
        let is_indexed = |(kind, values): &(planish_mesh::Kind, Values)| {
            !values.is_per_vertex() && kind.role != planish_mesh::Role::Normal
        };
        let seams = mesh.attributes().iter().any(is_indexed).then(|| {
            let seamed = [mesh.uvs().map(AsRef::as_ref), mesh.corner_colors().map(AsRef::as_ref)];
            Seams::new(topology, &Vec::from_iter(seamed.into_iter().flatten()))
        });
        let properties = Properties::new(mesh, seams.as_ref(), losses);
        let looks = Looks::new(mesh, folder, losses);
        losses.extend(loss::of(mesh, &[Loss::Points, Loss::Tags]));
        let normals = mesh.normals().map(|normals| {
            by_vertex(mesh, normals, [0.0, 0.0, 1.0]).unwrap_or_else(|| {
                losses.push(Loss::SplitNormals);
                averaged(mesh, normals).into()
            })
        });
        let has_long_lists = topology.faces().any(|face| face.len() > 127);
        Self { mesh, normals, seams, properties, looks, has_long_lists }
    }

    fn vertex_count(&self) -> usize {
        self.seams.as_ref().map_or(self.mesh.positions().len(), |seams| seams.corners.len())
    }

    /// An opacity counts only beside colours.
    fn has_colors(&self) -> bool {
        self.mesh.colors().is_some() || self.properties.has_alpha()
    }

    fn header(&self) -> String {
        let mesh = self.mesh;
        let properties = |is_present: bool, kind: &str, names: &[&str]| -> String {
            names.iter().filter(|_| is_present).map(|name| format!("property {kind} {name}\n")).collect()
        };
        let list = if self.has_long_lists { "list int" } else { "list uchar" };
        let edge_count = edges(mesh).count();
        let header = [
            "ply\nformat binary_little_endian 1.0\n".to_owned(),
            self.looks.files.keys().map(|name| format!("comment TextureFile {name}\n")).collect(),
            format!("element vertex {}\n", self.vertex_count()),
            properties(true, if mesh.is_far() { "double" } else { "float" }, &["x", "y", "z"]),
            properties(self.normals.is_some(), "float", &["nx", "ny", "nz"]),
            properties(mesh.uvs().is_some(), "float", &["s", "t"]),
            properties(self.has_colors(), "uchar", &["red", "green", "blue"]),
            self.properties.of_vertices.iter().map(ToString::to_string).collect(),
            format!("element face {}\n", mesh.topology().face_count()),
            properties(true, list, &["int vertex_indices"]),
            properties(self.looks.has_uv_lists, list, &["float texcoord"]),
            properties(self.looks.has_uv_lists, "int", &["texnumber"]),
            properties(self.looks.has_colors, "uchar", &["red", "green", "blue"]),
            self.properties.of_faces.iter().map(ToString::to_string).collect(),
            if edge_count > 0 { format!("element edge {edge_count}\n") } else { String::new() },
            properties(edge_count > 0, "int", &["vertex1", "vertex2"]),
            "end_header\n".to_owned(),
        ];
        header.concat()
    }

    fn write_vertices(&self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        let mesh = self.mesh;
        let topology = mesh.topology();
        let is_far = mesh.is_far();
        let uvs = mesh.uvs();
        let colors = mesh.colors();
        let corner_colors = mesh.corner_colors();
        let has_colors = self.has_colors();
        write_blocks(self.vertex_count(), out, |numbers, bytes| {
            for number in numbers {
                let (vertex, corner) = match &self.seams {
                    Some(seams) => (seams.source(topology, number), seams.corners[number]),
                    None => (number, NO_INDEX),
                };
                let index = |values: &Values| match values.indices(topology).get(corner as usize) {
                    _ if values.is_per_vertex() => vertex,
                    index => index.copied().unwrap_or(NO_INDEX) as usize,
                };
                if is_far {
                    bytes.extend(mesh.world_position(vertex).map(f64::to_le_bytes).as_flattened());
                } else {
                    push_floats(mesh.positions()[vertex], bytes);
                }
                if let Some(normals) = &self.normals {
                    push_floats(normals[vertex], bytes);
                }
                if let Some(uvs) = uvs {
                    push_floats(uvs.values().get(index(uvs.as_ref())).copied().unwrap_or_default(), bytes);
                }
                if has_colors {
                    let of_corner =
                        corner_colors.and_then(|colors| colors.values().get(index(colors.as_ref())));
                    let color = of_corner.or(colors.map(|colors| &colors[vertex]));
                    bytes.extend(color.unwrap_or(&[1.0; 3]).map(byte));
                }
                for property in &self.properties.of_vertices {
                    property.push(index(property.values) as u32, bytes);
                }
            }
        })
    }

    fn push_length(&self, length: usize, bytes: &mut Vec<u8>) {
        if self.has_long_lists {
            bytes.extend((length as u32).to_le_bytes())
        } else {
            bytes.push(length as u8)
        }
    }

    fn write_faces(&self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        let topology = self.mesh.topology();
        let indices = self.seams.as_ref().map_or(topology.indices(), |seams| &seams.indices);
        write_blocks(topology.face_count(), out, |faces, bytes| {
            for face in faces {
                let corners = topology.face_corners(face);
                self.push_length(corners.len(), bytes);
                for vertex in &indices[corners.clone()] {
                    bytes.extend_from_slice(&vertex.to_le_bytes());
                }
                if self.looks.has_uv_lists {
                    self.push_length(2 * corners.len(), bytes);
                    self.looks.push_texture(face, bytes);
                }
                if self.looks.has_colors {
                    self.looks.push_color(face, bytes);
                }
                for property in &self.properties.of_faces {
                    property.push(property.values.indices(topology)[corners.start], bytes);
                }
            }
        })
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

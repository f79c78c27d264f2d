//! Writes OBJ. Blocks of lines are formatted on all threads and written in order.

use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use planish_mesh::{Attribute, ElementKind, Labels, Mesh, NO_INDEX, Topology, encoded, name_from};
use planish_parallel::pipeline;

use crate::print::{FLOAT_BYTES, INDEX_BYTES, Printer, Text};

/// How many lines one job formats.
const BLOCK: usize = 8192;

/// Writes a mesh as OBJ, with its materials by name only. Every number reads back as the same `f32`.
pub fn write(mesh: &Mesh, mut out: impl Write + Send) -> io::Result<()> {
    write_obj(mesh, &[], &mut out)
}

/// Like [`write()`], for a file that will lie in `folder` and find its materials in the MTL files `libraries`.
pub fn write_with_libraries(
    mesh: &Mesh,
    libraries: &[PathBuf],
    folder: &Path,
    mut out: impl Write + Send,
) -> io::Result<()> {
    let names: Vec<String> = libraries.iter().map(|library| name_from(folder, library)).collect();
    write_obj(mesh, &names, &mut out)
}

fn write_obj(mesh: &Mesh, libraries: &[String], out: &mut (dyn Write + Send)) -> io::Result<()> {
    let out = &mut BufWriter::new(out);
    libraries.iter().try_for_each(|name| out.write_all(&statement("mtllib ", name)))?;
    blocks(mesh.positions().len(), out, |vertices, text| push_vertices(mesh, vertices, text))?;
    let uvs = mesh.uvs().map_or(&[][..], Attribute::values);
    let normals = mesh.normals().map_or(&[][..], Attribute::values);
    blocks(uvs.len(), out, |lines, text| push_values(b"vt", &uvs[lines], text))?;
    blocks(normals.len(), out, |lines, text| push_values(b"vn", &normals[lines], text))?;
    blocks(mesh.topology().face_count(), out, |faces, text| push_faces(mesh, faces, text))?;

    let mut labels = mesh.parts().last().map_or(Labels::default(), |part| part.labels.clone());
    for element in mesh.elements() {
        let keyword = if element.kind == ElementKind::Line { "l" } else { "p" };
        out.write_all(&[&label_changes(mesh, &labels, &element.labels), keyword.as_bytes()].concat())?;
        element.vertices.iter().try_for_each(|vertex| write!(out, " {}", vertex + 1))?;
        writeln!(out)?;
        labels = element.labels.clone();
    }
    crate::tag::write(mesh, out)?;
    out.flush()
}

fn blocks(
    lines: usize,
    out: &mut (impl Write + Send),
    format: impl Fn(Range<usize>, &mut Text) + Sync,
) -> io::Result<()> {
    let produce = |first: usize, text: &mut Text| {
        text.clear();
        format(first..lines.min(first + BLOCK), text);
    };
    pipeline((0..lines).step_by(BLOCK), produce, |text| out.write_all(text.as_bytes()))
}

fn push_values<const K: usize, const N: usize>(keyword: &[u8; K], values: &[[f32; N]], text: &mut Text) {
    text.append(values.len() * (K + N * FLOAT_BYTES + 1), |printer| printer.lines(keyword, values));
}

fn push_vertices(mesh: &Mesh, vertices: Range<usize>, text: &mut Text) {
    let first = vertices.start;
    let positions = &mesh.positions()[vertices.clone()];
    let colors = mesh.colors().map(|all| &all[vertices]);
    match colors {
        _ if mesh.is_far() => {
            for (slot, position) in positions.iter().enumerate() {
                let [x, y, z] = match mesh.exact_positions() {
                    Some(points) => points[first + slot].map(|x| x.to_string()),
                    None => [0, 1, 2].map(|axis| far_number(position[axis], mesh.origin()[axis])),
                };
                text.push(format!("v {x} {y} {z}").as_bytes());
                match colors {
                    Some(colors) => push_values(b"", &colors[slot..=slot], text),
                    None => text.push(b"\n"),
                }
            }
        }
        Some(colors) => {
            let both = positions.iter().zip(colors).map(|(&[x, y, z], &[r, g, b])| [x, y, z, r, g, b]);
            push_values(b"v", &both.collect::<Vec<_>>(), text);
        }
        None => push_values(b"v", positions, text),
    }
}

/// Keeps as many decimals as the `f32` has, so that the sum shows no binary noise.
fn far_number(x: f32, origin: f64) -> String {
    let decimals = x.to_string().split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let sum = origin + f64::from(x);
    if origin.fract() == 0.0 { format!("{sum:.decimals$}") } else { sum.to_string() }
}

fn push_faces(mesh: &Mesh, faces: Range<usize>, text: &mut Text) {
    let parts = mesh.parts();
    let none = Labels::default();
    let first = parts.partition_point(|part| part.faces.end <= faces.start);
    for (part, number) in parts[first..].iter().take_while(|part| part.faces.start < faces.end).zip(first..) {
        if part.faces.start >= faces.start {
            let before = parts[..number].last().map_or(&none, |part| &part.labels);
            text.push(&label_changes(mesh, before, &part.labels));
        }
        push_face_lines(mesh, part.faces.start.max(faces.start)..part.faces.end.min(faces.end), text);
    }
}

fn push_face_lines(mesh: &Mesh, faces: Range<usize>, text: &mut Text) {
    let topology = mesh.topology();
    let vertices = mesh.topology().indices();
    if mesh.uvs().is_none() && mesh.normals().is_none() {
        return push_corners(topology, faces, 1, text, |corner, printer| printer.index(vertices[corner]));
    }
    let uvs = mesh.uvs().map_or(&[][..], |uvs| uvs.indices(topology));
    let normals = mesh.normals().map_or(&[][..], |normals| normals.indices(topology));
    push_corners(topology, faces, 3, text, |corner, printer| {
        let at = |indices: &[u32]| indices.get(corner).copied().unwrap_or(NO_INDEX);
        let uv = at(uvs);
        let normal = at(normals);
        printer.index(vertices[corner]);
        if uv != NO_INDEX || normal != NO_INDEX {
            printer.bytes(b"/");
        }
        if uv != NO_INDEX {
            printer.index(uv);
        }
        if normal != NO_INDEX {
            printer.bytes(b"/");
            printer.index(normal);
        }
    });
}

/// `print` writes a corner of up to this many `fields`.
fn push_corners(
    topology: &Topology,
    faces: Range<usize>,
    fields: usize,
    text: &mut Text,
    print: impl Fn(usize, &mut Printer),
) {
    let corner_count = topology.layout().start(faces.end) - topology.layout().start(faces.start);
    text.append(2 * faces.len() + fields * INDEX_BYTES * corner_count, |printer| {
        for face in faces {
            printer.bytes(b"f");
            for corner in topology.face_corners(face) {
                printer.bytes(b" ");
                print(corner, printer);
            }
            printer.bytes(b"\n");
        }
    });
}

/// The statements that turn one set of labels into another.
fn label_changes(mesh: &Mesh, old: &Labels, new: &Labels) -> Vec<u8> {
    let statements = |labels: &Labels| {
        let material = labels.material.map(|material| mesh.materials()[material as usize].name.as_str());
        let smoothing =
            if labels.smoothing_group == 0 { "off".to_owned() } else { labels.smoothing_group.to_string() };
        [
            ("o", labels.object.as_deref()),
            ("g", labels.group.as_deref()),
            ("usemtl", material),
            ("s", Some(&smoothing)),
        ]
        .map(|(keyword, name)| {
            name.map_or(statement(keyword, ""), |name| statement(&format!("{keyword} "), name))
        })
    };
    // Other programs forget the smoothing group at each object.
    let mut before = old.clone();
    if old.object != new.object && new.smoothing_group != 0 {
        before.smoothing_group = 0;
    }
    statements(&before)
        .into_iter()
        .zip(statements(new))
        .filter(|(old, new)| old != new)
        .flat_map(|(_, new)| new)
        .collect()
}

/// A line that ends in a name, with the bytes that the name was read from.
pub(crate) fn statement(start: &str, name: &str) -> Vec<u8> {
    [start.as_bytes(), &encoded(&plain_name(name)), b"\n"].concat()
}

/// A name that cannot end its line, join the next to it, or start a comment.
pub(crate) fn plain_name(name: &str) -> String {
    let name =
        format!(" {} ", name.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), "_"));
    let name = name.replace(" # ", " _ ");
    let name = name.trim_matches(crate::text::is_blank);
    name.strip_suffix('\\').map_or(name.to_owned(), |start| format!("{start}_"))
}

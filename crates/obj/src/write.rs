//! Writes OBJ. Blocks of lines are formatted on all threads and written in order.

use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use planish_mesh::internal::pipeline;
use planish_mesh::{Attribute, ElementKind, Labels, Mesh, NO_INDEX};

use crate::locate::name_from;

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
    libraries.iter().try_for_each(|name| writeln!(out, "mtllib {}", plain_name(name)))?;
    let is_far = mesh.origin() != [0.0; 3];
    blocks(mesh.positions().len(), out, |vertices, text| {
        for vertex in vertices {
            text.push(b'v');
            if is_far {
                push_far_position(mesh.positions()[vertex], mesh.origin(), text);
            } else {
                push_numbers(&mesh.positions()[vertex], text);
            }
            mesh.colors().into_iter().for_each(|colors| push_numbers(&colors[vertex], text));
            text.push(b'\n');
        }
    })?;
    write_values(b"vt", mesh.uvs(), out)?;
    write_values(b"vn", mesh.normals(), out)?;
    blocks(mesh.topology().face_count(), out, |faces, text| push_faces(mesh, faces, text))?;

    let mut labels = mesh.parts().last().map_or(Labels::default(), |part| part.labels.clone());
    for element in mesh.elements() {
        let keyword = if element.kind == ElementKind::Line { "l" } else { "p" };
        write!(out, "{}{keyword}", label_changes(mesh, &labels, &element.labels))?;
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
    format: impl Fn(Range<usize>, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    let produce = |first: usize, text: &mut Vec<u8>| {
        text.clear();
        format(first..lines.min(first + BLOCK), text);
    };
    pipeline((0..lines).step_by(BLOCK), produce, |text| out.write_all(text))
}

fn write_values<const N: usize>(
    keyword: &[u8; 2],
    attribute: Option<&Attribute<N>>,
    out: &mut (impl Write + Send),
) -> io::Result<()> {
    let values = attribute.map_or(&[][..], Attribute::values);
    blocks(values.len(), out, |lines, text| {
        for value in &values[lines] {
            text.extend_from_slice(keyword);
            push_numbers(value, text);
            text.push(b'\n');
        }
    })
}

#[inline]
fn push_numbers(values: &[f32], text: &mut Vec<u8>) {
    let mut buffer = zmij::Buffer::new();
    for &value in values {
        text.push(b' ');
        text.extend_from_slice(buffer.format(value).as_bytes());
    }
}

/// Keeps as many decimals as the `f32` has, so that the sum shows no binary noise.
fn push_far_position(position: [f32; 3], origin: [f64; 3], text: &mut Vec<u8>) {
    for (x, origin) in position.into_iter().zip(origin) {
        let decimals = x.to_string().split_once('.').map_or(0, |(_, decimals)| decimals.len());
        let sum = origin + f64::from(x);
        let number = if origin.fract() == 0.0 { format!(" {sum:.decimals$}") } else { format!(" {sum}") };
        text.extend_from_slice(number.as_bytes());
    }
}

/// Writes an index counted from 1. Up to eight digits are made at once, in the bytes of one integer.
#[inline(always)]
fn push_index(index: u32, text: &mut Vec<u8>) {
    let number = u64::from(index) + 1;
    if number >= 100_000_000 {
        return text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    }
    let fours = (number / 10_000) | (number % 10_000) << 32;
    let hundreds = ((fours * 10_486) >> 20) & 0x7f_0000_007f;
    let pairs = hundreds | (fours - 100 * hundreds) << 16;
    let tens = ((pairs * 103) >> 10) & 0x000f_000f_000f_000f;
    let digits = tens | (pairs - 10 * tens) << 8;
    let zeros = digits.trailing_zeros() / 8;
    text.extend_from_slice(&((digits | 0x3030_3030_3030_3030) >> (8 * zeros)).to_le_bytes());
    text.truncate(text.len() - zeros as usize);
}

fn push_faces(mesh: &Mesh, faces: Range<usize>, text: &mut Vec<u8>) {
    let (topology, parts, none) = (mesh.topology(), mesh.parts(), Labels::default());
    let uvs = mesh.uvs().map_or(&[][..], |uvs| uvs.indices(topology));
    let normals = mesh.normals().map_or(&[][..], |normals| normals.indices(topology));
    let mut next_part = parts.partition_point(|part| part.faces.start < faces.start);
    for face in faces {
        if let Some(part) = parts.get(next_part).filter(|part| part.faces.start == face) {
            let before = parts[..next_part].last().map_or(&none, |part| &part.labels);
            text.extend_from_slice(label_changes(mesh, before, &part.labels).as_bytes());
            next_part += 1;
        }
        text.push(b'f');
        for corner in topology.face_corners(face) {
            let [uv, normal] = [uvs, normals].map(|indices| indices.get(corner).copied().unwrap_or(NO_INDEX));
            text.push(b' ');
            push_index(topology.indices()[corner], text);
            if uv != NO_INDEX || normal != NO_INDEX {
                text.push(b'/');
            }
            if uv != NO_INDEX {
                push_index(uv, text);
            }
            if normal != NO_INDEX {
                text.push(b'/');
                push_index(normal, text);
            }
        }
        text.push(b'\n');
    }
}

/// The statements that turn one set of labels into another.
fn label_changes(mesh: &Mesh, old: &Labels, new: &Labels) -> String {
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
            name.map_or(format!("{keyword}\n"), |name| format!("{keyword} {}\n", plain_name(name)))
        })
    };
    statements(old)
        .into_iter()
        .zip(statements(new))
        .filter(|(old, new)| old != new)
        .map(|(_, new)| new)
        .collect()
}

/// A name that cannot end its line, join the next to it, or start a comment.
pub(crate) fn plain_name(name: &str) -> String {
    let name =
        format!(" {} ", name.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), "_"));
    let name = name.replace(" # ", " _ ");
    let name = name.trim_matches(crate::text::is_blank);
    name.strip_suffix('\\').map_or(name.to_owned(), |start| format!("{start}_"))
}

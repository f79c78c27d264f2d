//! Conversions to and from the `obj-rs` crate's [`RawObj`].
//!
//! Both go through OBJ text, so they follow the same rules as reading and writing a file.

use std::collections::HashMap;
use std::fmt::Write;

use obj::raw::RawObj;
use obj::raw::object::{Group, Line, Polygon};
use planish_mesh::{Code, Labels, Material, Mesh, Problem, Rules, Topology};

use crate::write::plain_name;

/// Takes the positions, UVs, normals, faces, lines, points, groups, material names and smoothing groups.
pub fn from_raw(raw: &RawObj) -> Result<Mesh, Problem> {
    let mut lines: Vec<String> = raw.name.iter().map(|name| format!("o {}", plain_name(name))).collect();
    lines.extend(raw.positions.iter().map(|(x, y, z, _)| format!("v {x} {y} {z}")));
    lines.extend(raw.tex_coords.iter().map(|(u, v, _)| format!("vt {u} {v}")));
    lines.extend(raw.normals.iter().map(|(x, y, z)| format!("vn {x} {y} {z}")));
    let count = raw.polygons.len();
    let labels = [names(&raw.groups, count), names(&raw.meshes, count), names(&raw.smoothing_groups, count)];
    for (face, polygon) in raw.polygons.iter().enumerate() {
        for (keyword, names) in ["g", "usemtl", "s"].into_iter().zip(&labels) {
            if face == 0 || names[face] != names[face - 1] {
                lines.push(format!("{keyword} {}", names[face]));
            }
        }
        let corners: Vec<String> = match polygon {
            Polygon::P(corners) => corners.iter().map(|p| format!("{}", p + 1)).collect(),
            Polygon::PT(corners) => corners.iter().map(|(p, t)| format!("{}/{}", p + 1, t + 1)).collect(),
            Polygon::PN(corners) => corners.iter().map(|(p, n)| format!("{}//{}", p + 1, n + 1)).collect(),
            Polygon::PTN(corners) => {
                corners.iter().map(|(p, t, n)| format!("{}/{}/{}", p + 1, t + 1, n + 1)).collect()
            }
        };
        lines.push(format!("f {}", corners.join(" ")));
    }
    for line in &raw.lines {
        let vertices = match line {
            Line::P(vertices) => vertices.clone(),
            Line::PT(corners) => corners.iter().map(|corner| corner.0).collect(),
        };
        lines.push(vertices.iter().fold("l".to_owned(), |text, vertex| text + &format!(" {}", vertex + 1)));
    }
    lines.extend(raw.points.iter().map(|vertex| format!("p {}", vertex + 1)));
    Ok(crate::parse(lines.join("\n").as_bytes(), None)?.mesh)
}

/// The name that each face has in one of `RawObj`'s tables.
fn names<K: std::fmt::Display>(table: &HashMap<K, Group>, face_count: usize) -> Vec<String> {
    let mut names = vec![String::new(); face_count];
    for (name, group) in table {
        for range in &group.polygons {
            for slot in names.get_mut(range.start..range.end).unwrap_or_default() {
                slot.clear();
                let _ = write!(slot, "{}", plain_name(&name.to_string()));
            }
        }
    }
    names
}

/// Gives what [`from_raw`] takes. Spaces in names become underscores, and colours and tags are left out.
/// Fails if a face has UVs or normals at only some of its corners, which `RawObj` cannot hold.
pub fn to_raw(mesh: &Mesh) -> Result<RawObj, Problem> {
    let convert = || -> Result<RawObj, Box<dyn std::error::Error>> {
        let one_word = |name: &str| name.replace([' ', '#'], "_");
        let relabel = |labels: &mut Labels| {
            labels.group = Some(one_word(labels.group.as_deref().unwrap_or("default")).into())
        };
        let mut parts = mesh.parts().to_vec();
        let mut elements = mesh.elements().to_vec();
        parts
            .iter_mut()
            .map(|part| &mut part.labels)
            .chain(elements.iter_mut().map(|e| &mut e.labels))
            .for_each(relabel);
        let plain = (mesh.clone().with_rules(Rules::default()).with_colors(None)?)
            .with_topology(Topology::from_faces(mesh.positions().len(), mesh.topology().faces())?)?
            .with_materials(
                mesh.materials().iter().map(|material| Material::new(one_word(&material.name))).collect(),
            )?
            .with_parts(parts)?
            .with_elements(elements)?;
        let mut text = Vec::new();
        crate::write(&plain, &mut text)?;
        Ok(obj::raw::parse_obj(&text[..])?)
    };
    convert()
        .map_err(|error| Problem::new(Code::Unsupported, format!("obj-rs cannot hold this mesh: {error}")))
}

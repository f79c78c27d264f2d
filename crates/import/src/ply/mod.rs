//! PLY: faces or points, with normals, UVs, colours and any other properties.

mod others;
mod table;

use glam::DVec3;
use planish_mesh::{Asset, Element, ElementKind, Labels, Material, NO_INDEX, Problem, TextureSlot};

use self::table::{Column, Ply, Scalar, Table};
use crate::context::{Context, malformed};
use crate::polygons::{Polygons, with_material};

const UVS: [[&str; 2]; 4] = [["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]];
const NORMALS: [[&str; 3]; 2] = [["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]];
const COLORS: [[&str; 3]; 3] =
    [["red", "green", "blue"], ["r", "g", "b"], ["diffuse_red", "diffuse_green", "diffuse_blue"]];
const INDICES: [&str; 2] = ["vertex_indices", "vertex_index"];

fn rows<const N: usize>(columns: [&Column; N]) -> Vec<[f32; N]> {
    (0..columns[0].values.len()).map(|row| columns.map(|column| column.values[row] as f32)).collect()
}

fn colors(table: &Table) -> Option<Vec<[f32; 3]>> {
    let columns = table.columns(&COLORS)?;
    let most = columns.iter().flat_map(|column| &column.values).fold(0.0, |most, &x| x.max(most));
    let top = match columns[0].kind {
        Scalar::Float(_) if most <= 2.0 => 1.0,
        Scalar::Unsigned(2) if most > 255.0 => 65535.0,
        Scalar::Float(_) | Scalar::Signed(_) | Scalar::Unsigned(_) => 255.0,
    };
    Some(rows(columns).into_iter().map(|color| color.map(|channel| channel / top)).collect())
}

fn differ_at_one_place(colors: &[[f32; 3]], positions: &[[f32; 3]]) -> bool {
    let mut firsts = Vec::new();
    planish_mesh::weld_positions(positions, 0.0).into_iter().zip(colors).any(|(place, color)| {
        if place as usize == firsts.len() {
            firsts.push(color);
        }
        firsts[place as usize] != color
    })
}

/// A negative index becomes one past any end, and is reported with those.
fn index(value: &f64) -> u32 {
    if *value < 0.0 { NO_INDEX } else { *value as u32 }
}

pub(crate) fn parse(bytes: &[u8], context: &mut Context) -> Result<Asset, Problem> {
    let ply = Ply::parse(bytes, context)?;
    let mut polygons = Polygons::default();
    let vertices = ply.tables.iter().find(|table| table.name == "vertex");
    let (vertices, places) = vertices
        .and_then(|table| Some((table, table.columns(&[["x", "y", "z"]])?)))
        .ok_or_else(|| malformed("this PLY file has no vertices with x, y and z"))?;
    polygons
        .set_positions((0..vertices.rows).map(|row| DVec3::from(places.map(|column| column.values[row]))));
    for table in ply.tables.iter().filter(|table| table.rows > 0 && table.name != "vertex") {
        match (table.name.as_str(), table.list(&INDICES), table.columns(&[["vertex1", "vertex2"]])) {
            ("face", Some(list), _) if polygons.sizes.is_empty() => add_faces(table, list, &mut polygons),
            ("face", None, _) => {
                return Err(malformed("the faces of this PLY file have no list of vertex_indices"));
            }
            ("tristrips", Some(list), _) if polygons.sizes.is_empty() => add_strips(list, &mut polygons),
            ("edge", _, Some([from, to])) => {
                let line = |(from, to)| {
                    Element::new(ElementKind::Line, vec![index(from), index(to)], Labels::default())
                };
                polygons.elements.extend(from.values.iter().zip(&to.values).map(line));
            }
            _ => context.skip("elements other than vertices, faces and edges", 1),
        }
    }
    let indices = || polygons.indices.clone();
    let uvs = vertices.columns(&UVS).map(|columns| (rows(columns), indices()));
    polygons.normals = vertices.columns(&NORMALS).map(|columns| (rows(columns), indices()));
    // With one UV, normal and colour to a vertex, a file has to split its vertices at seams and hard edges.
    let vertex_colors = colors(vertices);
    let has_color_seams =
        || vertex_colors.as_ref().is_some_and(|colors| differ_at_one_place(colors, &polygons.positions));
    polygons.is_split =
        !polygons.sizes.is_empty() && (uvs.is_some() || polygons.normals.is_some() || has_color_seams());
    polygons.colors = vertex_colors.map(|colors| (colors, indices())).or(polygons.colors);
    polygons.uvs = polygons.uvs.or(uvs);
    context.spend((vertices.columns.len() * size_of_val(&polygons.indices[..])) as u64 / 4)?;
    let of_vertices = others::others(vertices, &polygons.indices, polygons.is_split);
    polygons.others.extend(of_vertices);
    for (name, number) in ply.textures.iter().zip(0..) {
        let texture = context.texture(name);
        let mut material = Material::new(texture.path.file_stem().unwrap_or_default().to_string_lossy());
        material.textures.insert(TextureSlot::Diffuse, texture);
        polygons.materials.push(material);
        polygons.labels.push(with_material(Some(number)));
    }
    polygons.face_labels.resize(polygons.sizes.len(), 0);
    Ok(polygons.finish_apart("the mesh", context)?.into())
}

fn add_faces(table: &Table, list: &Column, polygons: &mut Polygons) {
    polygons.indices = list.values.iter().map(index).collect();
    polygons.sizes = list.lengths.clone();
    let faces =
        list.lengths.iter().zip(0..).flat_map(|(&size, face)| std::iter::repeat_n(face, size as usize));
    if table.columns.len() > 1 {
        let faces: Vec<u32> = faces.collect();
        polygons.others = others::others(table, &faces, false);
        polygons.colors = colors(table).map(|colors| (colors, faces));
    }
    polygons
        .face_labels
        .extend(table.columns(&[["texnumber"]]).iter().flat_map(|[column]| &column.values).map(index));
    let Some(uv_list) = table.list(&["texcoord"]) else { return };
    let mut uvs = Vec::new();
    let mut indices = Vec::new();
    let mut rest = &uv_list.values[..];
    for (&size, &length) in list.lengths.iter().zip(&uv_list.lengths) {
        let values = rest.split_off(..length as usize).unwrap_or_default().as_chunks::<2>().0;
        for corner in 0..size as usize {
            indices.push(if corner < values.len() { uvs.len() as u32 } else { NO_INDEX });
            uvs.extend(values.get(corner).map(|uv| uv.map(|x| x as f32)));
        }
    }
    polygons.uvs = Some((uvs, indices));
}

/// A negative index starts another strip.
fn add_strips(list: &Column, polygons: &mut Polygons) {
    let mut rest = &list.values[..];
    let lists = list.lengths.iter().filter_map(|&length| rest.split_off(..length as usize));
    for (corners, step) in
        lists.flat_map(|list| list.split(|&value| value < 0.0)).flat_map(|strip| strip.windows(3).zip(0..))
    {
        let [a, b, c] = [step % 2, 1 - step % 2, 2].map(|corner| index(&corners[corner]));
        if a != b && b != c && c != a {
            polygons.indices.extend([a, b, c]);
            polygons.sizes.push(3);
        }
    }
}

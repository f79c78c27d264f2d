//! A mesh's primvars, however they are laid out.

use anyhow::Result;
use planish_mesh::{Blend, Kind, Role, srgb_color};

use super::values::Timed;
use crate::polygons::{Other, Polygons, blend_of};

/// For each corner, which of a primvar's `count` values it has. `None` if there are too few. `usual` is its
/// interpolation if it names none.
pub(super) fn indices(
    prim: &Timed,
    name: &str,
    usual: &str,
    count: usize,
    polygons: &Polygons,
) -> Result<Option<Vec<u32>>> {
    let Polygons { indices, sizes, positions, .. } = polygons;
    let listed = prim.indices(&format!("{name}:indices"))?;
    let faces = sizes.iter().zip(0..).flat_map(|(&size, face)| std::iter::repeat_n(face, size as usize));
    let (needed, slots): (usize, Vec<u32>) = match prim.interpolation(name)?.as_deref().unwrap_or(usual) {
        "faceVarying" => (indices.len(), (0..indices.len() as u32).collect()),
        "vertex" | "varying" => (positions.len(), indices.clone()),
        "uniform" => (sizes.len(), faces.collect()),
        _ => (1, vec![0; indices.len()]),
    };
    let has_enough = needed <= if listed.is_empty() { count } else { listed.len() };
    Ok(has_enough
        .then(|| slots.into_iter().map(|slot| listed.get(slot as usize).copied().unwrap_or(slot)).collect()))
}

/// The role and the width of a type of numbers, and whether they are whole.
fn meaning(kind: &str) -> Option<(Role, usize, bool)> {
    let kind = kind.trim_end_matches("[]");
    let stem = kind.trim_end_matches(['f', 'd', 'h']).trim_end_matches(|c: char| c.is_ascii_digit());
    let width = kind[stem.len()..].chars().next().and_then(|digit| digit.to_digit(5)).unwrap_or(1) as usize;
    match stem {
        "texCoord" if width == 2 => Some((Role::Uv, 2, false)),
        "color" if width == 3 => Some((Role::Color, 3, false)),
        "int" | "uint" | "bool" if width == 1 => Some((Role::Other, 1, true)),
        "float" | "double" | "hal" | "half" | "color" | "point" | "vector" | "normal" | "texCoord" => {
            Some((Role::Other, width, false))
        }
        _ => None,
    }
}

/// All those of numbers, but for the `taken` ones. Those that materials read as `uvs` are sets of UVs, whatever their type.
pub(super) fn others(
    prim: &Timed,
    taken: &[String],
    uvs: &[&str],
    polygons: &Polygons,
) -> Result<Vec<Other>> {
    let mut others = Vec::new();
    for attribute in prim.names()?.iter().filter(|name| !taken.contains(name) && !name.ends_with(":indices"))
    {
        let Some(name) = attribute.strip_prefix("primvars:").filter(|name| !name.starts_with("skel:")) else {
            continue;
        };
        let kind = prim.type_of(attribute)?;
        let Some((role, width, is_whole)) = kind.and_then(|kind| meaning(kind.as_str())) else { continue };
        let mut numbers: Vec<f32> = prim.numbers(attribute)?.into_iter().map(|x| x as f32).collect();
        if numbers.is_empty() || !numbers.len().is_multiple_of(width) {
            continue;
        }
        let Some(indices) = indices(prim, attribute, "constant", numbers.len() / width, polygons)? else {
            continue;
        };
        let (name, role) = match (name, width) {
            ("displayOpacity", 1) => ("", Role::Opacity),
            (_, 2) if uvs.contains(&name) => (name, Role::Uv),
            _ => (name, role),
        };
        if role == Role::Color {
            numbers.as_chunks_mut().0.iter_mut().for_each(|color| *color = srgb_color(*color));
        }

        let interpolation = prim.interpolation(attribute)?;
        let is_by_vertex = matches!(interpolation.as_deref(), Some("vertex" | "varying"));
        let is_by_face = !is_by_vertex && interpolation.as_deref() != Some("faceVarying");
        let blend = blend_of(name, is_whole || is_by_face);
        if is_by_vertex && blend == Blend::AsUvs && role != Role::Uv {
            let mut by_vertex = vec![0.0; polygons.positions.len() * width];
            for (&vertex, index) in polygons.indices.iter().zip(indices) {
                if let Some((out, value)) = by_vertex
                    .chunks_exact_mut(width)
                    .nth(vertex as usize)
                    .zip(numbers.chunks_exact(width).nth(index as usize))
                {
                    out.copy_from_slice(value);
                }
            }
            others.push(Other {
                kind: Kind::new(name, role, Blend::AsPositions),
                width,
                numbers: by_vertex,
                indices: None,
            });
        } else {
            others.push(Other { kind: Kind::new(name, role, blend), width, numbers, indices: Some(indices) });
        }
    }
    Ok(others)
}

//! `Points` as a cloud, and `BasisCurves` of straight pieces as lines.

use anyhow::Result;
use glam::DVec3;
use planish_mesh::{Element, ElementKind, srgb_color};

use super::material::Shading;
use super::values::Timed;
use crate::context::malformed;
use crate::polygons::{Polygons, with_material};

pub(super) fn has_elements(prim: &Timed, kind: &str) -> Result<bool> {
    Ok(kind == "Points" || kind == "BasisCurves" && prim.word("type")? == "linear")
}

/// A primvar's value at each point, if it has one for each, for each line, or for all.
fn at_points(prim: &Timed, name: &str, lengths: &[u32], count: usize) -> Result<Option<Vec<[f32; 3]>>> {
    let mut values = Vec::from_iter(prim.vectors(name)?.into_iter().map(|value| value.map(|x| x as f32)));
    let listed = prim.indices(&format!("{name}:indices"))?;
    if !listed.is_empty() {
        values = listed.iter().filter_map(|&index| values.get(index as usize).copied()).collect();
    }
    if values.len() == 1 {
        values.resize(count, values[0]);
    } else if values.len() != count && values.len() == lengths.len() {
        let of_line = |(&value, &length): (&[f32; 3], &u32)| std::iter::repeat_n(value, length as usize);
        values = values.iter().zip(lengths).flat_map(of_line).collect();
    }
    Ok((values.len() == count).then_some(values))
}

/// `None` if it has no points.
pub(super) fn read(prim: &Timed, kind: &str, shading: Option<&Shading>) -> Result<Option<Polygons>> {
    let points = prim.vectors("points")?;
    let count = points.len();
    let lengths = if kind == "Points" { Vec::new() } else { prim.indices("curveVertexCounts")? };
    if points.is_empty() {
        return Ok(None);
    } else if kind != "Points" && lengths.iter().map(|&length| u64::from(length)).sum::<u64>() != count as u64
    {
        let path = prim.prim.path();
        return Err(malformed(format!("the curveVertexCounts of {path} do not add up to its points")).into());
    }
    let mut polygons = Polygons::default();
    polygons.set_positions(points.iter().copied().map(DVec3::from));
    polygons.materials.extend(shading.map(|shading| shading.material.clone()));
    let labels = with_material(shading.map(|_| 0));
    let is_closed = prim.word("wrap")? == "periodic";
    let mut start = 0;
    for &length in lengths.iter().filter(|&&length| length > 0) {
        let vertices = (start..start + length).chain(is_closed.then_some(start)).collect();
        polygons.elements.push(Element::new(ElementKind::Line, vertices, labels.clone()));
        start += length;
    }
    if kind == "Points" && shading.is_some() {
        polygons.elements.push(Element::new(ElementKind::Points, (0..count as u32).collect(), labels));
    } else if kind == "Points" {
        polygons.normals = at_points(prim, "normals", &[], count)?.map(|normals| (normals, Vec::new()));
    }
    if shading.is_none_or(|shading| shading.colors.is_some()) {
        let colors = at_points(prim, "primvars:displayColor", &lengths, count)?;
        polygons.colors = colors.map(|colors| (colors.into_iter().map(srgb_color).collect(), Vec::new()));
    }
    Ok(Some(polygons))
}

//! The properties of PLY's vertices and faces that are not positions, normals, UVs or colours.

use planish_mesh::{Blend, Kind, Role};

use super::table::{Column, Scalar, Table};
use super::{COLORS, NORMALS, UVS};
use crate::polygons::{Other, blend_of};

fn is_taken(table: &Table, column: &Column) -> bool {
    let normals_and_colors =
        [table.columns(&NORMALS), table.columns(&COLORS)].into_iter().flatten().flatten();
    let mut taken = normals_and_colors.chain(table.columns(&UVS).into_iter().flatten());
    ["x", "y", "z", "texnumber"].contains(&&*column.name) || taken.any(|taken| taken.name == column.name)
}

/// `rows` has the table's row for each corner. A cloud has no corners.
pub(super) fn others(table: &Table, rows: &[u32], is_split: bool) -> Vec<Other> {
    let is_by_face = table.name == "face";
    let other = |column: &Column| {
        let is_whole = !matches!(column.kind, Scalar::Float(_));
        let is_alpha = column.name == "alpha" && table.columns(&COLORS).is_some();
        let top = if is_alpha && is_whole { 255.0 } else { 1.0 };
        let numbers: Vec<f32> = column.values.iter().map(|&value| (value / top) as f32).collect();
        if is_alpha
            && (numbers.iter().all(|&alpha| alpha >= 1.0) || numbers.iter().all(|&alpha| alpha == 0.0))
        {
            return None;
        }
        let stated = blend_of(&column.name, is_by_face || is_whole && !is_alpha);
        let is_by_vertex = rows.is_empty() || stated == Blend::AsUvs && !is_split;
        let blend = if is_by_vertex { Blend::AsPositions } else { stated };
        let kind = if is_alpha {
            Kind::new("", Role::Opacity, blend)
        } else {
            Kind::new(&column.spelled, Role::Other, blend)
        };
        Some(Other { kind, width: 1, numbers, indices: (blend != Blend::AsPositions).then(|| rows.to_vec()) })
    };
    let plain = table.columns.iter().filter(|column| column.list.is_none());
    plain.filter(|column| !is_taken(table, column)).filter_map(other).collect()
}

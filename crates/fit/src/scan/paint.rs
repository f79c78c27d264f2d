//! Puts a mesh's UVs and colours on a cage that has moved over it.

use glam::{Mat2, Vec2, Vec3A};
use planish_mesh::{Blend, Mesh, NO_INDEX, Role, Values};
use planish_subdiv::subdivide_to_limit;
use planish_surface::Facets;

use crate::Error;

/// How often each value is moved by what its limit still lacks.
const ROUNDS: usize = 6;

/// The shares of a triangle's corners in a point of its plane.
fn shares([a, b, c]: [Vec3A; 3], point: Vec3A) -> [f32; 3] {
    let on_sides = |vector: Vec3A| Vec2::new(vector.dot(b - a), vector.dot(c - a));
    let way = Mat2::from_cols(on_sides(b - a), on_sides(c - a)).inverse() * on_sides(point - a);
    if way.is_finite() { [1.0 - way.x - way.y, way.x, way.y] } else { [1.0, 0.0, 0.0] }
}

/// A cage that has the values that its vertices had in the mesh, with those under each vertex's limit in their place.
///
/// A vertex on a seam keeps its own, as fitting has held it there.
pub(super) fn painted(cage: Mesh, mesh: &Mesh, facets: &Facets) -> Result<Mesh, Error> {
    let is_paint = |kind: &planish_mesh::Kind| {
        matches!(kind.blend, Blend::AsUvs | Blend::AsPositions) && kind.role != Role::JointWeights
    };
    let topology = cage.topology().clone();
    let limit = subdivide_to_limit(&cage.clone().with_only(|_| false), 1)?;
    let feet: Vec<(usize, Vec3A)> = limit.positions()[..topology.vertex_count()]
        .iter()
        .map(|&point| facets.closest(point.into()))
        .collect();
    let is_on_seam = super::on_seams(&cage);

    let mut painted = cage.clone();
    for (kind, first) in cage.attributes().iter().filter(|(kind, _)| is_paint(kind)) {
        let Some(source) = mesh.attribute(kind) else { continue };
        let width = first.width();
        let indices = first.indices(&topology);
        let mut wanted = first.numbers().to_vec();
        for (corner, (&vertex, &index)) in
            topology.indices().iter().zip(indices).enumerate().filter(|(_, (_, index))| **index != NO_INDEX)
        {
            let (triangle, foot) = feet[vertex as usize];
            let values = [0, 1, 2].map(|k| source.get(source.indices(mesh.topology())[3 * triangle + k]));
            let [Some(a), Some(b), Some(c)] = values else { continue };
            let [p, q, r] = shares(facets.triangles()[triangle], foot);
            let under: Vec<f32> = (0..width).map(|lane| p * a[lane] + q * b[lane] + r * c[lane]).collect();
            // The foot may lie across a seam, where values are further off than the next vertex's are.
            let gap = |other: &[f32]| {
                other
                    .iter()
                    .zip(first.get(index).unwrap_or_default())
                    .map(|(a, b)| (a - b).abs())
                    .sum::<f32>()
            };
            let is_near = first
                .get(indices[topology.layout().next(corner)])
                .is_some_and(|next| gap(&under) <= gap(next));
            if kind.blend == Blend::AsPositions || is_near && !is_on_seam[vertex as usize] {
                wanted[index as usize * width..][..width].copy_from_slice(&under);
            }
        }

        let with = |numbers: &[f32]| {
            Values::new(width, numbers.to_vec(), (!first.is_per_vertex()).then(|| indices.to_vec()))
        };
        let mut numbers = wanted.clone();
        // Colours would leave their range, so they are left a little blurred.
        for _ in 0..if matches!(kind.role, Role::Color | Role::Opacity) { 0 } else { ROUNDS } {
            let limit = subdivide_to_limit(
                &cage.clone().with_only(|_| false).with_attribute(kind.clone(), Some(with(&numbers)?))?,
                1,
            )?;
            let Some(made) = limit.attribute(kind) else { break };
            let old = numbers.clone();
            for (corner, &index) in indices.iter().enumerate() {
                // The children of a triangle are those at its first corner, in its middle, at its second and at its third.
                let child = 12 * (corner / 3) + [0, 7, 11][corner % 3];
                for (lane, made) in
                    made.get(made.indices(limit.topology())[child]).unwrap_or_default().iter().enumerate()
                {
                    let slot = index as usize * width + lane;
                    numbers[slot] = old[slot] + wanted[slot] - made;
                }
            }
        }
        painted = painted.with_attribute(kind.clone(), Some(with(&numbers)?))?;
    }
    Ok(painted)
}

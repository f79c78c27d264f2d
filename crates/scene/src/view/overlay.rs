//! The lines and dots that are drawn over a surface. Colours are linear.

use std::collections::{HashMap, HashSet};

use glam::{Vec3, Vec4};
use planish_mesh::internal::EdgeKind;
use planish_mesh::{ElementKind, Error, INFINITELY_SHARP, Mesh};
use planish_render::{Axis, Segment};
use planish_surface::internal::{Course, Line};

const CAGE: [f32; 4] = [0.06, 0.3, 0.95, 0.9];
const BOUNDARY: [f32; 4] = [0.05, 0.75, 0.25, 1.0];
const NON_MANIFOLD: [f32; 4] = [0.9, 0.02, 0.9, 1.0];
const LOW_POLE: [f32; 4] = [0.02, 0.85, 0.8, 1.0];
const HIGH_POLE: [f32; 4] = [0.42, 0.16, 1.0, 1.0];
const NORMAL: [f32; 4] = [0.05, 0.5, 1.0, 1.0];
const ELEMENT: [f32; 4] = [0.9, 0.5, 0.08, 1.0];
const DOT: f32 = 5.0;
/// More normals than this would only be fur.
const MOST_NORMALS: usize = 40_000;

/// Yellow when barely sharp, through orange, to red when infinitely so.
fn sharpness_color(sharpness: f32) -> [f32; 4] {
    Vec4::new(1.0, 0.85, 0.05, 1.0)
        .lerp(Vec4::new(1.0, 0.01, 0.01, 1.0), (sharpness / INFINITELY_SHARP).powf(0.35))
        .into()
}

fn segment(mesh: &Mesh, vertices: [u32; 2], color: [f32; 4], width: f32) -> Segment {
    Segment::new(vertices.map(|vertex| mesh.positions()[vertex as usize]), color, width)
}

pub(crate) fn cage(mesh: &Mesh) -> Result<Vec<Segment>, Error> {
    let (topology, adjacency) = (mesh.topology(), mesh.topology().adjacency()?);
    let tags = topology.crease_edges(adjacency).into_iter().zip(topology.creases());
    let sharpness: HashMap<usize, f32> =
        tags.filter_map(|(edge, crease)| Some((edge?, crease.sharpness))).collect();
    let edges = adjacency.edges.iter().enumerate().map(|(edge, &corner)| {
        let (color, width) = match (adjacency.kinds[edge], sharpness.get(&edge)) {
            (EdgeKind::Interior | EdgeKind::Boundary, Some(&sharpness)) if sharpness > 0.0 => {
                (sharpness_color(sharpness), 2.0)
            }
            (EdgeKind::Interior, _) => (CAGE, 1.0),
            (EdgeKind::Boundary, _) => (BOUNDARY, 1.5),
            (EdgeKind::Flipped | EdgeKind::Branching | EdgeKind::Degenerate, _) => (NON_MANIFOLD, 3.0),
        };
        segment(
            mesh,
            [corner as usize, topology.layout().next(corner as usize)]
                .map(|corner| topology.indices()[corner]),
            color,
            width,
        )
    });
    let poles = topology.poles()?.map(|(vertex, valence)| {
        segment(mesh, [vertex as u32; 2], if valence < 4 { LOW_POLE } else { HIGH_POLE }, DOT)
    });
    let sharp = topology
        .sharp_vertices()
        .iter()
        .map(|sharp| segment(mesh, [sharp.vertex; 2], sharpness_color(sharp.sharpness), DOT));
    Ok(edges.chain(poles).chain(sharp).collect())
}

/// The boundaries, and the creases that are still sharp.
pub(crate) fn features(mesh: &Mesh) -> Vec<Segment> {
    let boundaries = mesh
        .topology()
        .edges()
        .filter(|edge| edge.boundary)
        .map(|edge| segment(mesh, edge.vertices, BOUNDARY, 1.8));
    let creases = mesh.topology().creases().iter().filter(|crease| crease.sharpness > 0.0);
    boundaries
        .chain(creases.map(|crease| segment(mesh, crease.vertices, sharpness_color(crease.sharpness), 1.8)))
        .collect()
}

/// The same, of a sketch.
pub(crate) fn sketched_features(lines: &[Line]) -> Vec<Segment> {
    let color = |line: &Line| match line.course {
        Course::Boundary => Some(BOUNDARY),
        Course::Cage(sharpness) => (sharpness > 0.0).then(|| sharpness_color(sharpness)),
        Course::Inside(_) => None,
    };
    lines.iter().filter_map(|line| Some(Segment::new(line.ends, color(line)?, 1.8))).collect()
}

/// From each face's centre if shading is flat, and otherwise from each vertex.
pub(crate) fn normals(mesh: &Mesh, is_flat: bool) -> Vec<Segment> {
    let (topology, [low, high]) = (mesh.topology(), mesh.bounds().unwrap_or_default().map(Vec3::from));
    let length = planish_gpu::internal::mean_edge_length(mesh)
        .clamp(0.01 * low.distance(high), 0.04 * low.distance(high));
    let (mut segments, mut seen) = (Vec::new(), HashSet::new());
    let Some(normals) = mesh.normals() else { return segments };
    let point = |&vertex: &u32| Vec3::from(mesh.positions()[vertex as usize]);
    for face in (0..topology.face_count()).step_by((topology.face_count() / MOST_NORMALS) | 1) {
        let centre = topology.face(face).iter().map(point).sum::<Vec3>() / topology.face(face).len() as f32;
        for corner in topology.face_corners(face).take(if is_flat { 1 } else { usize::MAX }) {
            let (vertex, normal) =
                (topology.indices()[corner], Vec3::from(normals.at(topology, corner).unwrap_or_default()));
            let start = if is_flat { centre } else { point(&vertex) };
            if seen.insert((vertex, normals.indices(topology)[corner])) {
                segments.push(Segment::new(
                    [start, start + normal.normalize_or_zero() * length].map(Into::into),
                    NORMAL,
                    1.0,
                ));
            }
        }
    }
    segments
}

/// OBJ's lines and points. A file of nothing but vertices shows those.
pub(crate) fn elements(mesh: &Mesh) -> Vec<Segment> {
    let mut segments = Vec::new();
    for element in mesh.elements() {
        let material =
            element.labels.material.and_then(|material| mesh.materials()[material as usize].diffuse);
        let color = material.map_or(ELEMENT, |[red, green, blue]| [red, green, blue, 1.0]);
        match element.kind {
            ElementKind::Line => segments.extend(
                element.vertices.windows(2).map(|pair| segment(mesh, [pair[0], pair[1]], color, 1.5)),
            ),
            ElementKind::Points | _ => {
                segments.extend(element.vertices.iter().map(|&vertex| segment(mesh, [vertex; 2], color, DOT)))
            }
        }
    }
    if mesh.elements().is_empty() && mesh.topology().face_count() == 0 && !mesh.topology().is_refined() {
        let color = |vertex: usize| {
            mesh.colors().map_or(ELEMENT, |colors| {
                Vec3::from(planish_mesh::linear_color(colors[vertex])).extend(1.0).into()
            })
        };
        segments.extend(
            (0..mesh.positions().len()).map(|vertex| segment(mesh, [vertex as u32; 2], color(vertex), 2.5)),
        );
    }
    segments
}

/// Unit squares across the `up` axis that fade out `reach` from the middle. The world's origin is at `origin`.
pub(crate) fn grid(up: Axis, reach: i32, origin: [f32; 3]) -> Vec<Segment> {
    const AXES: [Vec3; 3] =
        [Vec3::new(0.8, 0.08, 0.08), Vec3::new(0.1, 0.6, 0.08), Vec3::new(0.08, 0.25, 0.9)];
    let [right, up, front] = up.basis().map(|axis| glam::DVec3::from(axis).as_vec3());
    let (mut segments, origin) = (Vec::new(), Vec3::from(origin));
    let mut add = |start: Vec3, along: Vec3, is_axis: bool| {
        let fade = (1.0 - ((start + along / 2.0).length() / reach as f32).powi(2)).max(0.0);
        let color = if is_axis {
            AXES[along.abs().max_position()].extend(fade)
        } else {
            Vec3::splat(0.25).extend(0.55 * fade)
        };
        segments.push(Segment::new(
            [start, start + along].map(Into::into),
            color.into(),
            if is_axis { 1.4 } else { 0.8 },
        ));
    };
    for (along, across) in [(right, front), (front, right)] {
        for (line, step) in
            (-reach..=reach).flat_map(|line| (-reach..reach).map(move |step| (line as f32, step as f32)))
        {
            add(across * line + along * step, along, line == origin.dot(across));
        }
    }
    (0..reach).for_each(|step| add(origin - up * origin.dot(up) + up * step as f32, up, true));
    segments
}

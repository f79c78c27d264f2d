//! The lines and dots that are drawn over a surface. Colours are linear.

use std::collections::{HashMap, HashSet};

use glam::{Vec3, Vec4};
use planish_mesh::{Axis, EdgeKind, ElementKind, Error, INFINITELY_SHARP, Mesh};
use planish_render::{Display, Segment, Segments};
use planish_surface::{Course, Line};

use crate::view::contour::Contours;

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

/// What a line stands for. A figure has a group for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Kind {
    Hidden,
    Grid,
    Edge,
    Outline,
    Boundary,
    Crease,
    Mark,
    Cage,
}

/// A line, or with both ends at one point a dot. Its width is a multiple of the display's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stroke {
    pub ends: [[f32; 3]; 2],
    pub color: [f32; 4],
    pub width: f32,
    pub kind: Kind,
}

impl Stroke {
    pub(crate) fn new(ends: [[f32; 3]; 2], color: [f32; 4], width: f32) -> Self {
        Self { ends, color, width, kind: Kind::Mark }
    }

    /// Of a boundary, or of a crease that has this sharpness.
    pub(crate) fn feature(ends: [[f32; 3]; 2], sharpness: Option<f32>) -> Self {
        let (kind, color) =
            sharpness.map_or((Kind::Boundary, BOUNDARY), |tagged| (Kind::Crease, sharpness_color(tagged)));
        Self { ends, color, width: 1.8, kind }
    }
}

/// The strokes on the device, and their bytes.
pub(crate) fn upload(
    gpu: &planish_gpu::Gpu,
    strokes: &[Stroke],
) -> Result<(Segments, u64), planish_gpu::Error> {
    let segments =
        Vec::from_iter(strokes.iter().map(|stroke| Segment::new(stroke.ends, stroke.color, stroke.width)));
    Ok((Segments::new(gpu.device(), &segments)?, size_of_val(&segments[..]) as u64))
}

/// The colour of a line that stands for nothing more than its place.
pub(crate) fn ink(display: &Display) -> [f32; 4] {
    if display.is_light() { [0.02, 0.02, 0.02, 1.0] } else { [0.72, 0.72, 0.7, 1.0] }
}

/// The colour and the width of silhouettes.
pub(crate) fn silhouette_pen(settings: &crate::Settings) -> ([f32; 4], f32) {
    let is_marked = settings.overlays.features && !settings.display.is_light();
    (
        if is_marked { [1.0, 0.78, 0.3, 1.0] } else { ink(&settings.display) },
        if settings.shows_features() { 1.8 } else { 1.4 },
    )
}

/// What the marks on a cage mean: each one's name, its linear colour, and whether it is a dot.
pub fn cage_key() -> [(&'static str, [f32; 4], bool); 8] {
    [
        ("smooth", CAGE, false),
        ("sharpness 0.5", sharpness_color(0.5), false),
        ("sharpness 3", sharpness_color(3.0), false),
        ("infinitely sharp", sharpness_color(INFINITELY_SHARP), false),
        ("boundary", BOUNDARY, false),
        ("non-manifold", NON_MANIFOLD, false),
        ("pole of 3", LOW_POLE, true),
        ("pole of 5 or more", HIGH_POLE, true),
    ]
}

/// A broad line under each selected edge, and a dot under each vertex.
pub(crate) fn selection(
    mesh: &Mesh,
    sites: impl Iterator<Item = [u32; 2]>,
    display: &Display,
) -> Vec<Stroke> {
    let color = if display.is_light() { [0.0, 0.0, 0.0, 1.0] } else { [1.0; 4] };
    sites.map(|ends| segment(mesh, ends, color, if ends[0] == ends[1] { 2.0 * DOT } else { 4.5 })).collect()
}

/// Yellow when barely sharp, through orange, to red when infinitely so.
fn sharpness_color(sharpness: f32) -> [f32; 4] {
    Vec4::new(1.0, 0.85, 0.05, 1.0)
        .lerp(Vec4::new(1.0, 0.01, 0.01, 1.0), (sharpness / INFINITELY_SHARP).powf(0.35))
        .into()
}

fn segment(mesh: &Mesh, vertices: [u32; 2], color: [f32; 4], width: f32) -> Stroke {
    Stroke::new(vertices.map(|vertex| mesh.positions()[vertex as usize]), color, width)
}

pub(crate) fn cage(mesh: &Mesh) -> Result<Vec<Stroke>, Error> {
    let topology = mesh.topology();
    let adjacency = mesh.topology().adjacency()?;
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
        .filter(|sharp| sharp.sharpness > 0.0)
        .map(|sharp| segment(mesh, [sharp.vertex; 2], sharpness_color(sharp.sharpness), DOT));
    Ok(edges.chain(poles).chain(sharp).map(|stroke| Stroke { kind: Kind::Cage, ..stroke }).collect())
}

/// The boundaries, and the creases that are still sharp.
pub(crate) fn features(mesh: &Mesh) -> Vec<Stroke> {
    let ends = |vertices: [u32; 2]| vertices.map(|vertex| mesh.positions()[vertex as usize]);
    let boundaries = mesh
        .topology()
        .edges()
        .filter(|edge| edge.boundary)
        .map(|edge| Stroke::feature(ends(edge.vertices), None));
    let creases = mesh.topology().creases().iter().filter(|crease| crease.sharpness > 0.0);
    boundaries
        .chain(creases.map(|crease| Stroke::feature(ends(crease.vertices), Some(crease.sharpness))))
        .collect()
}

/// The same, of a sketch.
pub(crate) fn sketched_features(lines: &[Line]) -> Vec<Stroke> {
    lines.iter().filter_map(sketched_feature).collect()
}

pub(crate) fn sketched_feature(line: &Line) -> Option<Stroke> {
    match line.course {
        Course::Boundary => Some(Stroke::feature(line.ends, None)),
        Course::Cage(sharpness) => (sharpness > 0.0).then(|| Stroke::feature(line.ends, Some(sharpness))),
        Course::Inside(_) => None,
    }
}

/// What a mesh that is not subdivided has in the place of creases, in an outline.
pub(crate) fn hard_edges(contours: &Contours, display: &Display) -> Vec<Stroke> {
    contours
        .hard_edges()
        .map(|ends| Stroke { color: ink(display), ..Stroke::feature(ends, Some(INFINITELY_SHARP)) })
        .collect()
}

/// From each face's centre if shading is flat, and otherwise from each vertex.
pub(crate) fn normals(mesh: &Mesh, is_flat: bool) -> Vec<Stroke> {
    let topology = mesh.topology();
    let [low, high] = mesh.bounds().unwrap_or_default().map(Vec3::from);
    let length =
        planish_gpu::mean_edge_length(mesh).clamp(0.01 * low.distance(high), 0.04 * low.distance(high));
    let mut segments = Vec::new();
    let mut seen = HashSet::new();
    let Some(normals) = mesh.normals() else { return segments };
    let point = |&vertex: &u32| Vec3::from(mesh.positions()[vertex as usize]);
    for face in (0..topology.face_count()).step_by((topology.face_count() / MOST_NORMALS) | 1) {
        let centre = topology.face(face).iter().map(point).sum::<Vec3>() / topology.face(face).len() as f32;
        for corner in topology.face_corners(face).take(if is_flat { 1 } else { usize::MAX }) {
            let vertex = topology.indices()[corner];
            let normal = Vec3::from(normals.at(topology, corner).unwrap_or_default());
            let start = if is_flat { centre } else { point(&vertex) };
            if seen.insert((vertex, normals.indices(topology)[corner])) {
                segments.push(Stroke::new(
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
pub(crate) fn elements(mesh: &Mesh) -> Vec<Stroke> {
    let mut segments = Vec::new();
    for element in mesh.elements() {
        let material =
            element.labels.material.and_then(|material| mesh.materials()[material as usize].diffuse);
        let color = material.map_or(ELEMENT, |[red, green, blue]| [red, green, blue, 1.0]);
        match element.kind {
            ElementKind::Line => segments.extend(
                element.vertices.windows(2).map(|pair| segment(mesh, [pair[0], pair[1]], color, 1.5)),
            ),
            ElementKind::Points => {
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
pub(crate) fn grid(up: Axis, reach: i32, origin: [f32; 3]) -> Vec<Stroke> {
    const AXES: [Vec3; 3] =
        [Vec3::new(0.8, 0.08, 0.08), Vec3::new(0.1, 0.6, 0.08), Vec3::new(0.08, 0.25, 0.9)];
    let [right, up, front] = up.basis().map(|axis| glam::DVec3::from(axis).as_vec3());
    let mut segments = Vec::new();
    let origin = Vec3::from(origin);
    let mut add = |start: Vec3, along: Vec3, is_axis: bool| {
        let fade = (1.0 - ((start + along / 2.0).length() / reach as f32).powi(2)).max(0.0);
        let color = if is_axis {
            AXES[along.abs().max_position()].extend(fade)
        } else {
            Vec3::splat(0.25).extend(0.55 * fade)
        };
        segments.push(Stroke::new(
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
    segments.into_iter().map(|stroke| Stroke { kind: Kind::Grid, ..stroke }).collect()
}

//! Cuts a flat face into triangles afresh.
//!
//! A hole that becomes round eats into the slivers round it, and would turn them over. Since the face is flat, any other
//! triangles between the points of its border are the same surface.

use glam::{DVec2, DVec3, Vec3};
use planish_mesh::{Blend, Values};
use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, HierarchyHintGenerator, Point2, Triangulation};

use crate::facets::{Facet, Facets};
use crate::net::{Net, corners};

type Plane = ConstrainedDelaunayTriangulation<Point2<f64>, (), (), (), HierarchyHintGenerator<f64>>;

/// Whether other triangles would look the same on a facet: it has one set of labels, and each attribute is linear on it.
pub(crate) fn may_be_cut_anew(net: &Net, facets: &Facets, facet: &Facet) -> bool {
    let parts = net.mesh.parts();
    let labels = |&face: &u32| &parts[parts.partition_point(|part| part.faces.end <= face as usize)].labels;
    let faces = facets.faces(facet);
    let mut carried = net.mesh.attributes().iter().filter(|(kind, _)| kind.blend != Blend::Never);
    faces.iter().all(|face| labels(face) == labels(&faces[0]))
        && carried.all(|(_, values)| is_linear(net, facets, facet, values))
}

fn is_linear(net: &Net, facets: &Facets, facet: &Facet, values: &Values) -> bool {
    /// A tenth of a pixel of a large texture.
    const SLACK: f64 = 1e-4;
    let value = |corner: usize| values.get(values.indices(net.mesh.topology())[corner]);
    let seed = corners(facets.faces(facet)[0] as usize);
    let [Some(a), Some(b), Some(c)] = seed.map(value) else {
        return facets.corners(facet).all(|corner| value(corner).is_none());
    };
    let [p, q, r] = seed.map(|corner| net.point(corner));
    let area = (q - p).cross(r - p).dot(facet.normal);
    facets.corners(facet).all(|corner| {
        let point = net.point(corner) - p;
        let [s, t] = [point.cross(r - p), (q - p).cross(point)].map(|part| part.dot(facet.normal) / area);
        let expected = |lane: usize| {
            f64::from(a[lane]) * (1.0 - s - t) + f64::from(b[lane]) * s + f64::from(c[lane]) * t
        };
        value(corner).is_some_and(|found| {
            (0..found.len()).all(|lane| (f64::from(found[lane]) - expected(lane)).abs() < SLACK)
        })
    })
}

/// The triangles inside some pieces of border, which have the inside on their left. `None` if the pieces cross or touch.
pub(crate) fn cut(normal: DVec3, points: &[Vec3], pieces: &[[u32; 2]]) -> Option<Vec<[u32; 3]>> {
    let (x, y) = normal.any_orthonormal_pair();
    let flat = |&point: &Vec3| {
        let offset = point.as_dvec3() - points[0].as_dvec3();
        let DVec2 { x, y } = DVec2::new(offset.dot(x), offset.dot(y));
        spade::mitigate_underflow(Point2::new(x, y))
    };
    // In a random order a point takes a few flips. Loaded in bulk, many that are nearly in line take time as their square.
    // So they go in random rounds, each twice the last. A round follows the border, which keeps it in the cache (Amenta, Choi
    // and Rote 2003).
    let round = |point: u32| fastrand::Rng::with_seed(point.into()).u64(..).leading_zeros();
    let mut order = Vec::from_iter(0..points.len() as u32);
    order.sort_by_cached_key(|&point| std::cmp::Reverse(round(point)));
    let mut plane = Plane::with_capacity(points.len(), 3 * points.len(), 2 * points.len());
    let mut handles = vec![FixedVertexHandle::from_index(0); points.len()];
    for &point in &order {
        handles[point as usize] = plane.insert(flat(&points[point as usize])).ok()?;
    }
    if plane.num_vertices() != points.len() {
        return None;
    }
    let handle = |point: u32| handles[point as usize];
    let is_added = |&[from, to]: &[u32; 2]| plane.try_add_constraint(handle(from), handle(to)).len() == 1;
    if !pieces.iter().all(is_added) || plane.num_constraints() != pieces.len() {
        return None;
    }
    // It floods the inside from the border, and must never come to a piece from its right.
    let mut waiting = Vec::new();
    let mut is_inward = vec![false; plane.num_directed_edges()];
    for &[from, to] in pieces {
        let side = plane.get_edge_from_neighbors(handle(from), handle(to))?;
        is_inward[side.index()] = true;
        waiting.push(side.face());
    }
    let mut is_taken = vec![false; plane.num_all_faces()];
    let mut triangles = Vec::new();
    while let Some(face) = waiting.pop() {
        let face = face.as_inner()?;
        if std::mem::replace(&mut is_taken[face.index()], true) {
            continue;
        }
        triangles.push(face.vertices().map(|vertex| order[vertex.index()]));
        for side in face.adjacent_edges().into_iter().filter(|side| !is_inward[side.index()]) {
            if side.is_constraint_edge() {
                return None;
            }
            waiting.push(side.rev().face());
        }
    }
    Some(triangles)
}

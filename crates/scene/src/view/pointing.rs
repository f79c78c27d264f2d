//! Finds the edge or the vertex of a cage that is pointed at.

use glam::{DAffine3, DVec2, DVec3, Vec3};
use planish_mesh::{Mesh, Triangulator};

use crate::Handle;
use crate::view::viewpoint::Viewpoint;

/// How near the pointer must be, in points.
const REACH: f64 = 8.0;

/// What lies near a place in the picture. A point has its two pixel coordinates, and a depth that is greater when
/// nearer and runs evenly across the picture.
pub(crate) struct Pointing {
    viewpoint: Viewpoint,
    place: DVec2,
    reach: f64,
    /// Each with how far off it counts as being, and its nearest point.
    candidates: Vec<(f64, Handle, DVec3)>,
    triangles: Vec<[DVec3; 3]>,
}

impl Pointing {
    pub(crate) fn new(viewpoint: Viewpoint, place: [f64; 2], pixels_per_point: f64) -> Self {
        Self {
            viewpoint,
            place: place.into(),
            reach: REACH * pixels_per_point,
            candidates: Vec::new(),
            triangles: Vec::new(),
        }
    }

    /// Looks through the faces of one instance that `is_shown`. `handle` names a pair of its vertices.
    pub(crate) fn add(
        &mut self,
        cage: &Mesh,
        placement: &DAffine3,
        is_shown: impl Fn(&planish_mesh::Labels) -> bool,
        handle: impl Fn([u32; 2]) -> Handle,
    ) {
        let view = self.viewpoint.camera.view() * *placement;
        let topology = cage.topology();
        let seen = Vec::from_iter(
            cage.positions().iter().map(|&point| view.transform_point3(Vec3::from(point).as_dvec3())),
        );
        let projected = Vec::from_iter(seen.iter().map(|&point| self.viewpoint.on_screen(point)));
        let nearest = self.viewpoint.nearest();
        let mut triangulator = Triangulator::default();
        for face in
            cage.parts().iter().filter(|part| is_shown(&part.labels)).flat_map(|part| part.faces.clone())
        {
            let vertices = topology.face(face);
            let points = vertices.iter().map(|&vertex| projected[vertex as usize].truncate());
            let (low, high) =
                points.fold((DVec2::MAX, DVec2::MIN), |(low, high), point| (low.min(point), high.max(point)));
            let is_cut = vertices.iter().any(|&vertex| seen[vertex as usize].z > nearest);
            if !is_cut && self.place.distance(self.place.max(low).min(high)) > self.reach {
                continue;
            }
            triangulator.split(topology, cage.positions(), face, |corners| {
                self.triangles
                    .extend(self.viewpoint.triangles_on_screen(
                        corners.map(|corner| seen[topology.indices()[corner] as usize]),
                    ));
            });
            for (&from, &to) in vertices.iter().zip(vertices.iter().cycle().skip(1)) {
                let Some(shares) = self.viewpoint.in_front([from, to].map(|vertex| seen[vertex as usize]))
                else {
                    continue;
                };
                let [a, b] = shares.map(|share| {
                    self.viewpoint.on_screen(seen[from as usize].lerp(seen[to as usize], share))
                });
                let along = (b - a).truncate();
                let point = a.lerp(
                    b,
                    ((self.place - a.truncate()).dot(along) / along.length_squared().max(1e-12))
                        .clamp(0.0, 1.0),
                );
                // A vertex wins over its own edges, but leaves the middle of a short one to that.
                let is_vertex = shares[0] == 0.0
                    && a.truncate().distance(self.place) < self.reach.min(along.length() / 3.0);
                let corner =
                    is_vertex.then(|| (a.truncate().distance(self.place) - self.reach, handle([from; 2]), a));
                let edge = (point.truncate().distance(self.place), handle([from, to]), point);
                self.candidates
                    .extend(corner.into_iter().chain([edge]).filter(|candidate| candidate.0 <= self.reach));
            }
        }
    }

    /// The nearest that no face of a cage hides.
    pub(crate) fn best(mut self, takes_vertices: bool) -> Option<Handle> {
        let hides = |[a, b, c]: [DVec3; 3], point: DVec3| {
            let areas = [[b, c], [c, a], [a, b]]
                .map(|[from, to]| (to - from).truncate().perp_dot((point - from).truncate()));
            let shares = DVec3::from(areas) / areas.iter().sum::<f64>();
            shares.min_element() > 1e-6 && shares.dot(DVec3::new(a.z, b.z, c.z)) > point.z + 0.5
        };
        self.candidates.retain(|candidate| takes_vertices || !candidate.1.is_vertex());
        // Along an axis, whole rows lie behind one another, and no face comes between them.
        let step = |distance: f64| (64.0 * distance).round() as i64;
        self.candidates.sort_by(|a, b| step(a.0).cmp(&step(b.0)).then(b.2.z.total_cmp(&a.2.z)));
        let is_seen = |candidate: &&(f64, Handle, DVec3)| {
            !self.triangles.iter().any(|&triangle| hides(triangle, candidate.2))
        };
        self.candidates.iter().take(4096).find(is_seen).map(|candidate| candidate.1)
    }
}

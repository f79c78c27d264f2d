//! Silhouettes: the curves along which a surface turns away from the eye.
//!
//! They are where the interpolated normal is at right angles to the line of sight (Hertzmann and Zorin 2000), which
//! gives closed curves where a mesh's own edges would zigzag. Each point is then moved out onto the cubic that the
//! normals imply (Vlachos and others 2001). Where the normal jumps, at a hard edge, they follow that edge.

use glam::{DAffine3, DMat4, DVec4, Vec3A, Vec4};
use planish_mesh::stretch;
use planish_mesh::{EdgeKind, Error, Labels, Mesh};
use planish_normals::{Options, corner_normals};
use planish_parallel::gathered;
use planish_render::Camera;

/// An edge of a level that bends by more than this many degrees is hard.
const HARD_ANGLE: f32 = 40.0;
/// In pixels: how far a straight piece may be from its curve, and how far off the faces a point is taken to be hidden.
const FLATNESS: f32 = 0.03;
const CLEARANCE: f32 = 0.4;

/// A point, and the unit normal there.
type Knot = [Vec3A; 2];

/// A mesh, ready to be asked for its silhouettes from anywhere.
#[derive(Debug)]
pub(crate) struct Contours {
    mesh: Mesh,
    /// As corners.
    triangles: Vec<[u32; 3]>,
    /// The hard edges, each as the corners at its two ends on one side, and then on the other.
    hinges: Vec<[u32; 4]>,
    /// In pixels, how far its faces can be from the surface.
    tolerance: f32,
}

/// A straight piece of a silhouette.
pub(crate) struct Piece {
    pub ends: [Vec3A; 2],
    /// Those, moved clear of the faces that they lie on.
    pub probes: [Vec3A; 2],
}

/// How far the cubic between two knots is from the straight line, a share of the way along.
fn bulge([a, from]: Knot, [b, to]: Knot, share: f32) -> Vec3A {
    share * (1.0 - share) * ((1.0 - share) * (a - b).dot(from) * from + share * (b - a).dot(to) * to)
}

impl Contours {
    /// A sketch keeps its normals, which are exact. So does a level at its limit, and any other gets new ones.
    pub(crate) fn new(mesh: &Mesh, is_sketch: bool) -> Result<Self, Error> {
        let mut mesh = mesh.clone();
        if mesh.normals().is_none() || !is_sketch && !mesh.topology().is_refined() {
            let options =
                Options::default().creases(mesh.topology().is_refined()).smooth_angle(Some(HARD_ANGLE));
            mesh = mesh.clone().with_normals(Some(corner_normals(&mesh, &options)?))?;
        }
        let mut contours = Self {
            triangles: mesh.triangles(),
            mesh,
            hinges: Vec::new(),
            tolerance: if is_sketch { 0.25 } else { f32::MAX },
        };
        let adjacency = contours.mesh.topology().adjacency()?;
        let layout = contours.mesh.topology().layout();
        let inner = adjacency
            .edges
            .iter()
            .zip(&adjacency.kinds)
            .filter(|edge| *edge.1 == EdgeKind::Interior)
            .map(|edge| *edge.0 as usize);
        let sides = inner
            .map(|corner| (corner, adjacency.twins[corner] as usize))
            .map(|(a, b)| [a, layout.next(a), layout.next(b), b].map(|corner| corner as u32));
        let is_split = |[a, b, c, d]: &[u32; 4]| {
            [(a, c), (b, d)].iter().any(|&(&left, &right)| contours.knot(left)[1] != contours.knot(right)[1])
        };
        contours.hinges = sides.filter(is_split).collect();
        Ok(contours)
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.mesh.bytes() + 28 * self.triangles.len() as u64
    }

    #[inline]
    fn knot(&self, corner: u32) -> Knot {
        let topology = self.mesh.topology();
        let corner = corner as usize;
        let normal = self.mesh.normals().and_then(|normals| normals.at(topology, corner));
        [self.mesh.positions()[topology.indices()[corner] as usize].into(), normal.unwrap_or_default().into()]
    }

    /// The edges that bend sharply, and so show as lines on a mesh that has no creases.
    pub(crate) fn hard_edges(&self) -> impl Iterator<Item = [[f32; 3]; 2]> {
        let is_hard = |[a, b, c, d]: &&[u32; 4]| {
            [(a, c), (b, d)].iter().all(|&(&left, &right)| self.knot(left)[1].dot(self.knot(right)[1]) < 0.9)
        };
        self.hinges
            .iter()
            .filter(is_hard)
            .map(|hinge| [hinge[0], hinge[1]].map(|corner| self.knot(corner)[0].into()))
    }

    /// The silhouettes of the parts that are shown, for a camera whose picture is so high.
    pub(crate) fn seen(
        &self,
        camera: &Camera,
        height: u32,
        placement: &DAffine3,
        is_shown: impl Fn(&Labels) -> bool,
    ) -> Vec<Piece> {
        let view: DMat4 = camera.view() * *placement;
        let spread = camera.lens().0;
        let eye = (view.inverse() * if camera.orthographic { DVec4::Z } else { DVec4::W }).as_vec4();
        let depth = if camera.orthographic { Vec4::W } else { -view.row(2).as_vec4() };
        let unit = 2.0 * spread * (camera.distance / stretch(placement)) as f32 / height as f32;
        let pixel = |point: Vec3A| unit * depth.dot(point.extend(1.0)).max(1e-3);
        let facing =
            |[point, normal]: Knot| normal.dot((Vec3A::from_vec4(eye) - eye.w * point).normalize_or_zero());
        let limited = |offset: Vec3A, point: Vec3A| offset.clamp_length_max(self.tolerance * pixel(point));

        // Both triangles at an edge must find just the same point on it. The last number is how far it may be from them.
        let crossing = |mut ends: [(Knot, f32); 2]| {
            ends.sort_by_key(|end| end.1 < 0.0);
            let [(from, above), (to, below)] = ends;
            let share = above / (above - below);
            let point = from[0].lerp(to[0], above / (above - below));
            let stray = limited(bulge(from, to, 0.5), point).length();
            (
                [
                    point + limited(bulge(from, to, share), point),
                    from[1].lerp(to[1], share).normalize_or_zero(),
                ],
                stray,
            )
        };
        let trace = |triangles: &[[u32; 3]], pieces: &mut Vec<Piece>| {
            for corners in triangles {
                let knots = corners.map(|corner| self.knot(corner)).map(|knot| (knot, facing(knot)));
                let Some(odd) = (0..3).find(|&knot| {
                    (1..3).all(|step| (knots[knot].1 < 0.0) != (knots[(knot + step) % 3].1 < 0.0))
                }) else {
                    continue;
                };
                let [(from, first), (to, last)] =
                    [1, 2].map(|step| crossing([knots[odd], knots[(odd + step) % 3]]));
                let size = pixel(from[0]);
                let sag = limited(bulge(from, to, 0.5), from[0]).length();
                let count = (sag / (FLATNESS * size)).sqrt().ceil().clamp(1.0, 16.0);
                let at = |step: f32| {
                    let share = step / count;
                    let stray = first + (last - first) * step / count;
                    let point = if step == count {
                        to[0]
                    } else {
                        from[0].lerp(to[0], share) + limited(bulge(from, to, share), from[0])
                    };
                    [point, point + from[1].lerp(to[1], share) * (CLEARANCE * pixel(point) + stray)]
                };
                pieces.extend(
                    (0..count as u32)
                        .map(|step| [at(step as f32), at(step as f32 + 1.0)])
                        .map(|[a, b]| Piece { ends: [a[0], b[0]], probes: [a[1], b[1]] }),
                );
            }
        };
        let topology = self.mesh.topology();
        let parts = self.mesh.parts();
        let shown = Vec::from_iter(parts.iter().map(|part| is_shown(&part.labels)));
        let first_triangle = |face: usize| topology.layout().start(face) - 2 * face;
        let runs = parts
            .iter()
            .zip(&shown)
            .filter(|part| *part.1)
            .map(|(part, _)| first_triangle(part.faces.start)..first_triangle(part.faces.end));
        let mut pieces = gathered(runs.flat_map(|run| self.triangles[run].chunks(8192)), trace);

        for hinge in &self.hinges {
            let knots = hinge.map(|corner| self.knot(corner));
            let [a, b, c, d] = knots.map(facing);
            let face = topology.layout().face_of(hinge[0] as usize);
            // The edge is a silhouette where just one of its sides faces the eye.
            let mut stops = [0.0, a / (a - b), c / (c - d), 1.0]
                .map(|share| if share > 0.0 { share.min(1.0) } else { 0.0 });
            stops.sort_by(f32::total_cmp);
            for run in stops.windows(2).filter(|run| run[0] < run[1]) {
                let middle = run[0].midpoint(run[1]);
                if (a + (b - a) * middle < 0.0) != (c + (d - c) * middle < 0.0)
                    && shown[parts.partition_point(|part| part.faces.end <= face)]
                {
                    let ends = [run[0], run[1]].map(|share| {
                        if share == 1.0 { knots[1][0] } else { knots[0][0].lerp(knots[1][0], share) }
                    });
                    pieces.push(Piece { ends, probes: ends });
                }
            }
        }
        pieces
    }
}

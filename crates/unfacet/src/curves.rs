//! Bends each edge into a cubic, and each triangle into the cubic patch between its edges.
//!
//! An edge leaves each of its ends in the tangent plane there. A hard edge lies in two such planes, so it leaves along
//! the line where they meet: that is what makes a hole round, and keeps it in its flat face.

use glam::{DVec3, Vec3, Vec3A};
use planish_mesh::EdgeKind;

use crate::edges::{Edges, Kind};
use crate::facets::Facets;
use crate::net::{Net, corners, next, previous};

/// The tangent of the most that an edge may turn from its chord at an end. That of a hexagon's circle is 0.58.
const MOST_TURN: f64 = 0.7;
/// How often the curves of a patch that folds are halved before they are made straight.
const HALVINGS: usize = 3;

/// How far an edge's two inner control points are from the thirds of its chord.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Curve(pub [Vec3; 2]);

impl Curve {
    /// How far it is from its chord's point, some of the way along.
    pub(crate) fn offset(self, way: f32) -> Vec3 {
        self.0[0].lerp(self.0[1], way) * (3.0 * way * (1.0 - way))
    }

    /// No point of it is further from its chord.
    pub(crate) fn sag(self, chord: Vec3) -> f32 {
        let across = self.0.map(|offset| offset.reject_from_normalized(chord.normalize_or_zero()).length());
        0.75 * across[0].max(across[1])
    }

    pub(crate) fn is_straight(self) -> bool {
        self == Self::default()
    }

    /// As a side that leaves `corner` runs along it.
    pub(crate) fn of(curves: &[Self], net: &Net, corner: usize) -> Self {
        let Self([first, second]) = curves[net.edge(corner)];
        Self(if net.is_reversed(corner) { [second, first] } else { [first, second] })
    }
}

/// The offset of the control point that makes an edge leave its end along a line, as an arc of a circle would.
fn handle(chord: DVec3, line: DVec3) -> Vec3 {
    let Some(tangent) = (line * line.dot(chord)).try_normalize() else { return Vec3::ZERO };
    let along = chord.normalize();
    let across = tangent.reject_from_normalized(along) / tangent.dot(along);
    let tangent = (along + across.clamp_length_max(MOST_TURN)).normalize();
    (tangent * chord.length() * 2.0 / (3.0 * (1.0 + tangent.dot(along))) - chord / 3.0).as_vec3()
}

/// The two open sides at a vertex, if it has no others: the one that comes in, and the one that leaves.
fn open_sides(net: &Net, vertex: usize) -> Option<[usize; 2]> {
    let is_open = |&side: &usize| net.is_open(net.edge(side));
    let ring = net.adjacency.rings.at(vertex).iter().map(|&corner| corner as usize);
    let mut leaving = ring.clone().filter(is_open);
    let first = leaving.next()?;
    leaving.next().is_none().then_some([ring.map(previous).find(is_open)?, first])
}

/// The way that an open border runs through a vertex, if it turns gently there between sides of like length.
fn along_border(net: &Net, vertex: usize) -> Option<DVec3> {
    const LEAST_COSINE: f64 = 0.65;
    let [coming, leaving] = open_sides(net, vertex)?.map(|side| net.side(side));
    let is_even = (0.4..2.5).contains(&(coming.length() / leaving.length()));
    let is_gentle = coming.normalize().dot(leaving.normalize()) > LEAST_COSINE;
    // The tangent of the circle through the three vertices.
    (is_even && is_gentle).then(|| coming / coming.length_squared() + leaving / leaving.length_squared())
}

struct Bender<'a> {
    net: &'a Net,
    facets: &'a Facets,
    edges: &'a Edges,
    normals: &'a [Vec3],
    /// For each facet, whether all its normals are its own.
    is_flat: &'a [bool],
    /// For each vertex, what [`along_border`] gives.
    borders: Vec<Option<DVec3>>,
}

impl Bender<'_> {
    /// The line along which a side leaves one of its ends. `here` is its face's corner there, and `there` the other's.
    fn line(&self, side: usize, chord: DVec3, here: usize, there: Option<usize>) -> DVec3 {
        /// Tangent planes that meet at less than this sine give no sure line.
        const LEAST_SINE: f64 = 0.15;
        let normal = self.normals[here].as_dvec3();
        let Some(there) = there else {
            let is_open = self.net.is_open(self.net.edge(side));
            let way = self.borders.get(self.net.vertex(here)).copied().flatten().unwrap_or(chord);
            return if is_open { way.reject_from_normalized(normal) } else { chord };
        };
        if self.edges.kinds[side] != Kind::Hard {
            return chord.reject_from_normalized(normal);
        }
        let other = self.normals[there].as_dvec3();
        let meeting = normal.cross(other);
        if meeting.length() > LEAST_SINE
            && meeting.cross(chord).length() < MOST_TURN * meeting.dot(chord).abs()
        {
            meeting
        } else if self.is_flat[self.facets.number(here)] || self.is_flat[self.facets.number(there)] {
            chord
        } else {
            chord.reject_from_normalized((normal + other).normalize_or_zero())
        }
    }

    /// The most that a handle at a corner may stray from its chord. A long edge that runs into small faces takes its
    /// direction from them, and would swing far out. So it is held to the size of what lies behind its end.
    fn reach(&self, corner: usize, chord: DVec3) -> f32 {
        /// The handles of a hexagon's circle stray by just under this share of how far the side behind reaches back.
        const SHARE: f64 = 0.4;
        /// More edges than this are a fan, which says nothing of size.
        const MOST_EDGES: usize = 32;
        let ring = self.net.adjacency.rings.at(self.net.vertex(corner));
        if ring.len() > MOST_EDGES {
            return f32::INFINITY;
        }
        let edges = ring
            .iter()
            .flat_map(|&corner| [self.net.side(corner as usize), -self.net.side(previous(corner as usize))]);
        let behind = edges.map(|edge| -edge.dot(chord) / chord.length()).fold(0.0, f64::max);
        if behind > self.net.noise { (SHARE * behind) as f32 } else { f32::INFINITY }
    }

    fn curve(&self, side: usize) -> Curve {
        let chord = self.net.side(side);
        let twin = self.net.across(side);
        let start = handle(chord, self.line(side, chord, side, twin.map(next)));
        let end = handle(-chord, self.line(side, chord, next(side), twin));
        let curve = Curve([
            start.clamp_length_max(self.reach(side, chord)),
            end.clamp_length_max(self.reach(next(side), -chord)),
        ]);
        if f64::from(curve.sag(chord.as_vec3())) > self.net.noise { curve } else { Curve::default() }
    }
}

/// The diagonal of a facet that is a quad goes where the four sides take its middle, as in a Coons patch. So it follows
/// them sideways too, which its normals cannot tell it.
pub(crate) fn follow_sides(net: &Net, facets: &Facets, curves: &mut [Curve]) {
    for facet in facets.all.iter().filter(|facet| facets.faces(facet).len() == 2) {
        let Some(diagonal) = facets.corners(facet).find(|&corner| facets.is_inside(net, corner)) else {
            continue;
        };
        let length = net.side(diagonal).length();
        // In a kite or a dart, the diagonal's middle is not the quad's.
        let sum_of_far = net.across(diagonal).map_or(DVec3::NAN, |twin| net.point(previous(twin)))
            + net.point(previous(diagonal));
        if sum_of_far.distance(net.point(diagonal) + net.point(next(diagonal))) < 0.6 * length {
            let middle: Vec3 =
                facets.border(net, facet).map(|side| curves[net.edge(side)].offset(0.5) / 2.0).sum();
            curves[net.edge(diagonal)] = Curve([middle / 0.75; 2]);
        }
    }
}

/// One for each edge, by the normals at its ends.
pub(crate) fn bend(
    net: &Net,
    facets: &Facets,
    edges: &Edges,
    normals: &[Vec3],
    is_flat: &[bool],
) -> Vec<Curve> {
    let has_borders = net.adjacency.kinds.contains(&EdgeKind::Boundary);
    let vertices = 0..if has_borders { net.mesh.positions().len() } else { 0 };
    let bender = Bender {
        net,
        facets,
        edges,
        normals,
        is_flat,
        borders: vertices.map(|vertex| along_border(net, vertex)).collect(),
    };
    let mut curves = vec![Curve::default(); net.edge_count()];
    planish_parallel::fill(&mut curves, |edge| bender.curve(net.start_of(edge)));
    curves
}

/// Straightens the curves of patches that fold until none does, but for the faces that are `spared` and the edges
/// that are `fixed`.
pub(crate) fn unfold(
    net: &Net,
    curves: &mut [Curve],
    is_spared: impl Fn(usize) -> bool + Sync,
    is_fixed: impl Fn(usize) -> bool,
) {
    const JOB: usize = 4096;
    let mut suspects: Vec<usize> = (0..net.face_count()).collect();
    for round in 0.. {
        let known = &*curves;
        let folded = planish_parallel::gathered(suspects.chunks(JOB), |faces, folded| {
            folded.extend(
                faces
                    .iter()
                    .copied()
                    .filter(|&face| !is_spared(face) && Patch::new(net, known, face).folds()),
            );
        });
        let mut changed: Vec<usize> =
            folded.into_iter().flat_map(corners).map(|side| net.edge(side)).collect();
        changed.sort_unstable();
        changed.dedup();
        changed.retain(|&edge| !curves[edge].is_straight() && !is_fixed(edge));
        if changed.is_empty() {
            break;
        }
        for &edge in &changed {
            curves[edge] = if round < HALVINGS {
                Curve(curves[edge].0.map(|offset| offset / 2.0))
            } else {
                Curve::default()
            };
        }
        suspects =
            changed.into_iter().flat_map(|edge| net.adjacency.sides(edge)).map(|side| side / 3).collect();
    }
}

/// A triangle and the curves of its sides.
pub(crate) struct Patch {
    corners: [Vec3A; 3],
    /// Of the two inner control points of each side.
    offsets: [[Vec3A; 2]; 3],
}

impl Patch {
    pub(crate) fn new(net: &Net, curves: &[Curve], face: usize) -> Self {
        Self {
            corners: corners(face).map(|corner| net.mesh.positions()[net.vertex(corner)].into()),
            offsets: corners(face).map(|corner| Curve::of(curves, net, corner).0.map(Vec3A::from)),
        }
    }

    /// How far it is from the triangle's point that has these weights of the three corners.
    pub(crate) fn offset(&self, weights: Vec3) -> Vec3A {
        let mut offset = Vec3A::ZERO;
        for (side, [first, second]) in self.offsets.into_iter().enumerate() {
            let [from, to, far] = [0, 1, 2].map(|k| weights[(side + k) % 3]);
            // The halves of `far` set the middle control point so that a quadratic comes out exactly.
            offset += (first * (from + far / 2.0) + second * (to + far / 2.0)) * (3.0 * from * to);
        }
        offset
    }

    /// From one of the triangle's points to another.
    pub(crate) fn step(&self, from: Vec3, to: Vec3) -> Vec3A {
        let [a, b, c] = self.corners;
        (b - a) * (to.y - from.y) + (c - a) * (to.z - from.z) + self.offset(to) - self.offset(from)
    }

    pub(crate) fn point(&self, weights: Vec3) -> Vec3A {
        self.corners[0] + self.step(Vec3::X, weights)
    }

    /// Whether any of nine triangles on it faces away from its own.
    fn folds(&self) -> bool {
        const LATTICE: [[f32; 2]; 10] = [
            [0., 0.],
            [1., 0.],
            [2., 0.],
            [3., 0.],
            [0., 1.],
            [1., 1.],
            [2., 1.],
            [0., 2.],
            [1., 2.],
            [0., 3.],
        ];
        const TRIANGLES: [[usize; 3]; 9] = [
            [0, 1, 4],
            [1, 2, 5],
            [2, 3, 6],
            [1, 5, 4],
            [2, 6, 5],
            [4, 5, 7],
            [5, 6, 8],
            [5, 8, 7],
            [7, 8, 9],
        ];
        if self.offsets == [[Vec3A::ZERO; 2]; 3] {
            return false;
        }
        let points = LATTICE.map(|[y, z]| self.step(Vec3::X, Vec3::new(3.0 - y - z, y, z) / 3.0));
        let size = points[3].length().max(points[9].length());
        let area =
            |[a, b, c]: [usize; 3]| ((points[b] - points[a]) / size).cross((points[c] - points[a]) / size);
        let uncurved = area([0, 3, 9]);
        // Each should have a ninth of the area. One with less than a tenth of that is all but folded.
        TRIANGLES.into_iter().any(|triangle| area(triangle).dot(uncurved) <= uncurved.length_squared() / 90.0)
    }
}

//! Decides which edges are hard.
//!
//! If the file has smooth normals, they say. Otherwise it goes by how the surface bends on either side:
//!
//! ```text
//!   ______            ______            ______
//!         \                 '-.               '--.
//!          |                   \                  \
//!          |                    |                  |
//!   a chamfer: hard     a fillet: its first   a plain curve: each
//!                       bend is half a step   bend is like the next
//! ```
//!
//! That reasoning suits a *machined* model, of flat faces and swept curves. An organic one bends irregularly
//! everywhere, so only its sharpest bends count, and only where they link up.

use glam::Vec3;
use planish_mesh::EdgeKind;

use crate::facets::Facets;
use crate::net::{Net, corners, next};

const DEGREE: f64 = std::f64::consts::PI / 180.0;
/// No machined curve is faceted more coarsely than this. So a nut keeps its six sides, and an octagon becomes round.
const MOST_STEP: f64 = 55.0 * DEGREE;
/// The same for an organic model.
const MOST_ORGANIC_STEP: f64 = 100.0 * DEGREE;
/// A bend under this is hard only between two flat faces.
const LEAST_HARD: f64 = 12.0 * DEGREE;
/// Normals that differ by more than this in the file are split.
const SPLIT: f64 = 5.0 * DEGREE;
/// A facet of more triangles than this is a flat face, and no step of a curve.
const MOST_IN_STEP: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[default]
    Smooth,
    /// It is smooth, and on this side the surface runs straight on, as a flat face does from its fillet.
    Straight,
    /// Also an edge that has not just two faces.
    Hard,
}

#[derive(Debug)]
pub(crate) struct Edges {
    /// For each side.
    pub kinds: Vec<Kind>,
    /// Whether the file's normals are those of a smooth surface.
    pub has_smooth_normals: bool,
}

struct Judge<'a> {
    net: &'a Net,
    facets: &'a Facets,
    /// For each edge, the angle between its faces. It is negative in a valley.
    bends: Vec<f32>,
}

impl Judge<'_> {
    fn bend(&self, corner: usize) -> f64 {
        self.bends[self.net.edge(corner)].into()
    }

    /// About how far a side's facet reaches away from it.
    fn width(&self, corner: usize) -> f64 {
        self.facets.at(corner).area / self.net.side(corner).length()
    }

    fn is_flat_face(&self, corner: usize) -> bool {
        self.facets.faces(self.facets.at(corner)).len() > MOST_IN_STEP
    }

    /// How a curve that crosses a side goes on beyond that side's facet: the greatest step there, in the same sense.
    fn next_step(&self, corner: usize) -> f64 {
        if self.is_flat_face(corner) {
            return 0.0;
        }
        let direction = self.net.side(corner).normalize_or_zero();
        let sense = self.bend(corner).signum();
        // The far sides of a facet run the other way round it.
        let step =
            |far: usize| self.bend(far) * sense * -self.net.side(far).normalize_or_zero().dot(direction);
        let border = self.facets.border(self.net, self.facets.at(corner));
        let far =
            border.filter(|&far| self.bend(far).abs() < MOST_STEP && self.net.side(far).dot(direction) < 0.0);
        far.map(step).fold(0.0, f64::max)
    }

    /// Whether the facet of a side is too wide, for its bend, to be a step of the curve across that side.
    fn runs_straight(&self, corner: usize, twin: usize) -> bool {
        let ratio = self.width(corner) / self.width(twin);
        let bend_of_circle = self.next_step(twin) * (1.0 + ratio) / 2.0;
        self.is_flat_face(corner)
            || ratio >= 3.0
            || ratio >= 1.3 && self.bend(corner).abs() < 0.45 * bend_of_circle
    }

    /// The kinds of an edge's two sides, in a machined model. It is not hard if the file says that it `is_smooth`.
    fn machined(&self, corner: usize, twin: usize, is_smooth: bool) -> [Kind; 2] {
        let bend = self.bend(corner).abs();
        let is_straight = [self.runs_straight(corner, twin), self.runs_straight(twin, corner)];
        let is_sudden = match is_straight {
            [true, true] => true,
            [true, false] => bend > LEAST_HARD && self.next_step(twin) < 1.4 * bend,
            [false, true] => bend > LEAST_HARD && self.next_step(corner) < 1.4 * bend,
            [false, false] => {
                bend > LEAST_HARD && self.next_step(corner).max(self.next_step(twin)) < 0.3 * bend
            }
        };
        if bend >= MOST_STEP || is_sudden && !is_smooth {
            return [Kind::Hard; 2];
        }
        is_straight.map(|is_straight| if is_straight { Kind::Straight } else { Kind::Smooth })
    }
}

fn bend(net: &Net, facets: &Facets, corner: usize) -> f32 {
    let Some(twin) = net.across(corner) else { return std::f32::consts::PI };
    let [here, there] = [corner, twin].map(|corner| facets.at(corner).normal);
    let sine = here.cross(there).dot(net.side(corner).normalize_or_zero());
    sine.atan2(here.dot(there)) as f32
}

fn file_normal(net: &Net, corner: usize) -> Option<Vec3> {
    Some(Vec3::from(net.mesh.normals()?.at(net.mesh.topology(), corner)?).normalize_or_zero())
}

/// Whether the file's normals differ within a face. In a flat-shaded model none do, even where its quads are bent.
fn is_shaded_smooth(net: &Net, face: usize) -> bool {
    let [Some(a), Some(b), Some(c)] = corners(face).map(|corner| file_normal(net, corner)) else {
        return false;
    };
    f64::from(a.distance(b).max(a.distance(c))) > DEGREE
}

/// Whether the file's normals differ across a side.
fn is_split(net: &Net, corner: usize, twin: usize) -> bool {
    let normal = |corner| file_normal(net, corner);
    let differ = |a, b| normal(a).zip(normal(b)).is_some_and(|(a, b)| f64::from(a.dot(b)) < SPLIT.cos());
    differ(corner, next(twin)) || differ(twin, next(corner))
}

/// Whether each vertex is on a facet of several triangles, in a model that has much of its area in such facets.
fn machined_vertices(net: &Net, facets: &Facets) -> Vec<bool> {
    const LEAST_SHARE: f64 = 0.4;
    let polygons = facets.all.iter().filter(|facet| facets.faces(facet).len() > 1);
    let area: f64 = facets.all.iter().map(|facet| facet.area).sum();
    let mut is_machined = vec![false; net.mesh.positions().len()];
    if polygons.clone().map(|facet| facet.area).sum::<f64>() > LEAST_SHARE * area {
        for corner in polygons.flat_map(|facet| facets.corners(facet)) {
            is_machined[net.vertex(corner)] = true;
        }
    }
    is_machined
}

impl Edges {
    pub(crate) fn new(net: &Net, facets: &Facets) -> Self {
        let bends = (0..net.edge_count()).map(|edge| bend(net, facets, net.start_of(edge))).collect();
        let judge = Judge { net, facets, bends };
        let pairs = (0..net.edge_count())
            .map(|edge| net.start_of(edge))
            .filter_map(|corner| Some((corner, net.across(corner)?)));
        let has_smooth_normals = (0..net.face_count()).any(|face| is_shaded_smooth(net, face));
        let machined = machined_vertices(net, facets);

        let mut edges = Self { kinds: vec![Kind::Hard; 3 * net.face_count()], has_smooth_normals };
        let mut doubtful = Vec::new();
        for (corner, twin) in pairs {
            let bend = judge.bend(corner).abs();
            let is_machined = machined[net.vertex(corner)] || machined[net.vertex(twin)];
            let kinds = if facets.number(corner) == facets.number(twin) {
                [Kind::Smooth; 2]
            } else if has_smooth_normals && is_split(net, corner, twin) {
                [Kind::Hard; 2]
            } else {
                let kinds = if is_machined {
                    judge.machined(corner, twin, has_smooth_normals)
                } else if bend > MOST_ORGANIC_STEP && !has_smooth_normals {
                    [Kind::Hard; 2]
                } else {
                    [Kind::Smooth; 2]
                };
                let is_sure = judge.is_flat_face(corner)
                    || judge.is_flat_face(twin)
                    || is_machined && bend > 80.0 * DEGREE;
                if kinds[0] == Kind::Hard && !is_sure {
                    doubtful.push(corner);
                }
                kinds
            };
            [edges.kinds[corner], edges.kinds[twin]] = kinds;
        }
        edges.harden_creases(net);
        edges.soften_loose_ends(net, &doubtful);
        edges.harden_creases(net);
        edges
    }

    /// Tags have the last word.
    fn harden_creases(&mut self, net: &Net) {
        let topology = net.mesh.topology();
        for (crease, edge) in topology.creases().iter().zip(topology.crease_edges(&net.adjacency)) {
            for corner in
                edge.filter(|_| crease.sharpness > 0.0).into_iter().flat_map(|edge| net.adjacency.sides(edge))
            {
                self.kinds[corner] = Kind::Hard;
            }
        }
    }

    /// A true hard edge runs on until it meets another. So doubtful ones that end alone are taken back, one by one.
    fn soften_loose_ends(&mut self, net: &Net, doubtful: &[usize]) {
        let mut counts = vec![0u32; net.mesh.positions().len()];
        for corner in (0..net.edge_count())
            .map(|edge| net.start_of(edge))
            .filter(|&corner| self.kinds[corner] == Kind::Hard)
        {
            counts[net.vertex(corner)] += 1;
            counts[net.vertex(next(corner))] += 1;
        }
        let mut is_doubtful = vec![false; net.edge_count()];
        for &corner in doubtful {
            is_doubtful[net.edge(corner)] = net.adjacency.kinds[net.edge(corner)] == EdgeKind::Interior;
        }
        let mut ends: Vec<usize> = (0..counts.len()).filter(|&vertex| counts[vertex] == 1).collect();
        while let Some(vertex) = ends.pop() {
            let mut sides = net.adjacency.rings.at(vertex).iter().map(|&corner| corner as usize);
            let Some(corner) = sides.find(|&corner| is_doubtful[net.edge(corner)]) else { continue };
            is_doubtful[net.edge(corner)] = false;
            for side in net.adjacency.sides(net.edge(corner)) {
                self.kinds[side] = Kind::Smooth;
            }
            let far = net.vertex(next(corner));
            counts[far] -= 1;
            if counts[far] == 1 {
                ends.push(far);
            }
        }
    }
}

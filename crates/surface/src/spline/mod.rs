//! The surface as CAD programs have one: B-spline faces that share their edges and vertices.
//!
//! `layout` packs the cage's quads into rectangles, `cap` closes the poles, `face` gives each rectangle one sheet, and
//! `shells` joins those.

mod basis;
mod cap;
mod face;
mod layout;
mod precise;
mod shells;

use std::collections::BTreeMap;

use glam::DVec3;

use planish_mesh::{Mesh, Scheme};
use planish_parallel::gathered;
use rustc_hash::FxHashMap;

pub use self::basis::{Curve, Knots, Sheet};
use self::precise::PreciseCage;
use crate::cell::hub::Hub;
use crate::surface::in_pool;
use crate::{Error, LimitSurface};

/// The share of a tolerance that a cap may take where it is measured, so that it keeps to the whole in between.
const MARGIN: f64 = 0.7;
/// How many poles or faces one job takes.
const JOB: usize = 8;

/// The result of [`LimitSurface::splines`]. Points are measured from the cage's origin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Splines {
    /// The pieces, which share nothing.
    pub shells: Vec<Shell>,
    /// How far they may be from the surface. They are on it but for a small cell at each pole.
    pub tolerance: f64,
}

/// Faces that are joined, with their fronts on one side.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shell {
    /// The corners of its faces.
    pub vertices: Vec<DVec3>,
    /// Each has one face, or one on each side.
    pub edges: Vec<Edge>,
    /// No face touches itself.
    pub faces: Vec<Face>,
    /// Whether every edge has two faces.
    pub is_closed: bool,
}

/// A curve between two of a shell's vertices.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edge {
    /// It lies on the sheets of both its faces.
    pub curve: Curve,
    /// Where that starts and ends.
    pub ends: [usize; 2],
}

/// The whole of a sheet.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Face {
    /// Its shape.
    pub sheet: Sheet,
    /// Its edges, counter-clockwise, each with whether it runs that way.
    pub outline: Vec<(usize, bool)>,
    /// One of the cage's faces that it covers. They all have the same labels.
    pub cage_face: usize,
}

/// About the most that a cage's [`Splines`] take, and making them.
pub fn spline_bytes(cage: &Mesh) -> u64 {
    const PER_FACE: u64 = 600;
    /// For its knots, which run on through the faces beside it.
    const PER_CREASE: u64 = 2400;
    // The more edges a pole has, the more slowly the surface closes in on it, and the more knots its faces have.
    let per_corner = |size: u32| match size {
        0..=3 => 5000,
        4..=16 => 15_000,
        _ => 125_000,
    };
    let at_poles: u64 =
        crate::needs::pole_sizes(cage).into_iter().map(|size| u64::from(size) * per_corner(size)).sum();
    let topology = cage.topology();
    crate::surface_bytes(cage)
        + PER_FACE * topology.face_count() as u64
        + PER_CREASE * topology.creases().len() as u64
        + at_poles
}

/// For each face, a number that it shares with those that have the same labels.
fn label_numbers(cage: &Mesh) -> Vec<usize> {
    let mut numbers = FxHashMap::default();
    let mut of_faces = Vec::new();
    for part in cage.parts() {
        let count = numbers.len();
        let number = *numbers.entry((&part.labels.object, part.labels.material)).or_insert(count);
        of_faces.resize(part.faces.end, number);
    }
    of_faces
}

impl LimitSurface {
    /// The surface as bicubic B-splines, which meet with one tangent plane wherever it is smooth.
    ///
    /// Regular quads are packed into large faces. Sheets that meet at a non-manifold edge become shells of their own.
    pub fn splines(&self, tolerance: f64) -> Result<Splines, Error> {
        let rules = self.rules();
        let net = rules.net();
        if self.cage.rules().scheme == Scheme::Loop {
            return Err(Error::NotBicubic);
        } else if !rules.is_hole.contains(&false) {
            return Err(Error::NoSurface);
        }
        let shell_numbers = shells::shell_numbers(rules);
        let tangled = shells::tangled_edges(rules, &shell_numbers);
        if let Some(&first) = tangled.first() {
            let ends = net.ends(first).map(|vertex| self.cage.world_position(vertex).map(|x| x as f32));
            return Err(Error::Tangled { count: tangled.len(), ends });
        }

        let is_pole: Vec<bool> =
            (0..net.vertex_count()).map(|vertex| cap::is_pole(rules, Hub::Vertex(vertex))).collect();
        let vertices = (0..is_pole.len()).filter(|&vertex| is_pole[vertex]).map(Hub::Vertex);
        let centres = (0..net.face_count())
            .filter(|&face| rules.domain_count(face) > 1 && !rules.is_linear)
            .map(Hub::Centre);
        let is_visible =
            |hub: &Hub| hub.corners(rules).any(|corner| !rules.is_hole[net.faces.face_of(corner)]);
        let poles: Vec<Hub> = vertices.chain(centres).filter(is_visible).collect();
        let rectangles = layout::rectangles(rules, &is_pole, &label_numbers(&self.cage));

        let cage = PreciseCage::new(rules, self.cage.positions());
        let (sheets, error) = in_pool(|| {
            let closed = gathered(poles.chunks(JOB), |poles, closed| {
                closed.extend(poles.iter().map(|&pole| cap::caps(&cage, pole, MARGIN * tolerance)));
            });
            let error = closed.iter().map(|(_, error)| error / MARGIN).fold(0.0, f64::max);
            let caps = closed.into_iter().flat_map(|(caps, _)| caps).collect();
            let sheets = gathered(rectangles.chunks(JOB), |rectangles, sheets| {
                sheets.extend(rectangles.iter().map(|rectangle| face::sheet(&cage, rectangle, &caps)));
            });
            (sheets, error)
        });
        if error > tolerance {
            return Err(Error::TooFine { finest: (1.5 * error) as f32 });
        }

        let mut pieces = BTreeMap::<u32, Vec<_>>::new();
        for (rectangle, sheet) in rectangles.iter().zip(sheets) {
            let shell = shell_numbers[net.faces.face_of(rectangle.views[0].domain)];
            pieces.entry(shell).or_default().push((rectangle, sheet));
        }
        Ok(Splines {
            shells: pieces.into_values().map(|pieces| shells::shell(rules, pieces)).collect(),
            tolerance: error,
        })
    }
}

//! Keeps the detail of a model that lies far from zero.
//!
//! Positions are 32-bit floats, which at 5,400,000 are half a unit apart. So a mesh has a 64-bit origin, and its
//! positions are measured from that. Where the pieces of one file lie so far apart that no origin is near them all,
//! each run of pieces becomes a mesh of its own. A single piece that no origin can hold is refused.

use std::collections::HashMap;

use glam::{DVec3, Vec3};

use crate::excerpt::Excerpts;
use crate::sets::Sets;
use crate::{Element, Error, Mesh, Part};

/// Models within this distance of zero are never far.
pub const ALWAYS_NEAR: f64 = 100.0;
/// A box is far from a point only if it is this many of its own sizes away.
const FAR_IN_SIZES: f64 = 16.0;
/// The most that rounding to `f32` moves a number, as a share of it.
const ROUNDING: f64 = f32::EPSILON as f64 / 2.0;
/// Moving a vertex by this share of its face shows.
const VISIBLE_SHARE: f64 = 1e-3;
/// So does moving it by this much, in a file whose numbers are finer.
const VISIBLE_DISTANCE: f64 = 0.01;
/// The share of a cloud's points, at each end of each axis, that may be strays.
const STRAYS: f64 = 0.02;

/// A round point near a box that is so far off for its size that `f32` would visibly lose detail.
pub fn far_origin(bounds: [[f64; 3]; 2]) -> Option<[f64; 3]> {
    let [low, high] = bounds.map(DVec3::from);
    let distance = low.midpoint(high).abs().max_element();
    let extent = (high - low).max_element();
    let is_far = distance > ALWAYS_NEAR.max(FAR_IN_SIZES * extent) && distance > 1e4 * extent.min(1.0);
    is_far.then(|| low.midpoint(high).round().into())
}

/// The box round some finite points. With none, its size is negative.
#[derive(Clone, Copy)]
struct Bounds {
    low: DVec3,
    high: DVec3,
}

impl Bounds {
    fn of(points: impl Iterator<Item = DVec3>) -> Self {
        let mut bounds = Self { low: DVec3::MAX, high: DVec3::MIN };
        for point in points.filter(|point| point.is_finite()) {
            bounds.low = bounds.low.min(point);
            bounds.high = bounds.high.max(point);
        }
        bounds
    }

    fn size(self) -> f64 {
        (self.high - self.low).max_element()
    }

    fn centre(self) -> DVec3 {
        self.low.midpoint(self.high)
    }

    fn origin(self) -> DVec3 {
        far_origin([self.low.into(), self.high.into()]).unwrap_or_default().into()
    }
}

/// The vertices of each face, line and set of points.
fn figures(mesh: &Mesh) -> impl Iterator<Item = &[u32]> {
    mesh.topology().faces().chain(mesh.elements().iter().map(|element| &element.vertices[..]))
}

fn size_of_figure(vertices: &[u32], points: &[DVec3]) -> f64 {
    Bounds::of(vertices.iter().map(|&vertex| points[vertex as usize])).size().max(0.0)
}

/// How far a point moves when it is rounded to `f32`, measured from an origin.
fn rounding_error(point: DVec3, origin: DVec3) -> f64 {
    let offset = point - origin;
    (offset.as_vec3().as_dvec3() - offset).abs().max_element()
}

/// The origin that suits what a mesh uses. Unused vertices have no say, and nor have a cloud's strays.
fn common_origin(mesh: &Mesh, points: &[DVec3]) -> DVec3 {
    let used = points.iter().zip(mesh.used_vertices()).filter(|(_, is_used)| *is_used);
    let origin = Bounds::of(used.map(|(&point, _)| point)).origin();
    if origin != DVec3::ZERO || !mesh.is_cloud() || points.is_empty() {
        return origin;
    }
    // Scanners write a point that they missed as zero, so even one of a few may be a stray.
    let strays = ((STRAYS * points.len() as f64).ceil() as usize).min((points.len() - 1) / 2);
    let ranked = |rank: usize| {
        DVec3::from_array(std::array::from_fn(|axis| {
            let mut values: Vec<f64> = points.iter().map(|point| point[axis]).collect();
            *values.select_nth_unstable_by(rank, f64::total_cmp).1
        }))
    };
    Bounds::of([ranked(strays), ranked(points.len() - 1 - strays)].into_iter()).origin()
}

/// Faces and lines that hang together.
struct Piece {
    vertices: Vec<u32>,
    bounds: Bounds,
    /// The mean size of its faces.
    detail: f64,
}

impl Piece {
    /// Whether an origin of its own would mend a visible error. `error` is that of a vertex, measured from `origin`.
    fn needs_own_origin(&self, origin: DVec3, error: impl Fn(usize) -> f64) -> bool {
        let distance = (self.bounds.centre() - origin).abs().max_element();
        let visible = VISIBLE_DISTANCE.min(VISIBLE_SHARE * self.detail);
        distance > ALWAYS_NEAR.max(FAR_IN_SIZES * self.bounds.size())
            && self.detail > 0.0
            && self.vertices.iter().any(|&vertex| error(vertex as usize) > visible)
    }
}

/// The pieces of a mesh, in the order of their first faces. `sets` has the vertices that are joined in any case.
fn pieces(mesh: &Mesh, points: &[DVec3], mut sets: Sets) -> Vec<Piece> {
    for figure in figures(mesh) {
        for pair in figure.windows(2) {
            sets.join(pair[0], pair[1]);
        }
    }
    let mut numbers = vec![None; points.len()];
    let mut sizes: Vec<(f64, f64)> = Vec::new();
    for figure in figures(mesh).filter(|figure| !figure.is_empty()) {
        let number = *numbers[sets.leader(figure[0]) as usize].get_or_insert(sizes.len());
        sizes.resize(sizes.len().max(number + 1), (0.0, 0.0));
        let (sum, count) = &mut sizes[number];
        *sum += size_of_figure(figure, points);
        *count += 1.0;
    }
    let mut members = vec![Vec::new(); sizes.len()];
    for vertex in 0..points.len() as u32 {
        if let Some(number) = numbers[sets.leader(vertex) as usize] {
            members[number].push(vertex);
        }
    }
    let piece = |(vertices, (sum, count)): (Vec<u32>, (f64, f64))| Piece {
        bounds: Bounds::of(vertices.iter().map(|&vertex| points[vertex as usize])),
        vertices,
        detail: sum / count,
    };
    members.into_iter().zip(sizes).map(piece).collect()
}

/// Whether rounding may have cost a mesh some detail, so that a reader should go back for its exact positions.
pub fn may_have_lost_detail(mesh: &Mesh) -> bool {
    let [low, high] = mesh.bounds().unwrap_or_default().map(Vec3::from);
    let reach = f64::from(low.abs().max(high.abs()).max_element());
    if reach <= ALWAYS_NEAR {
        return false;
    }
    let points: Vec<DVec3> = mesh.positions().iter().map(|&point| Vec3::from(point).as_dvec3()).collect();
    if ROUNDING * reach > VISIBLE_DISTANCE || common_origin(mesh, &points) != DVec3::ZERO {
        return true;
    }
    let is_small = |figure| VISIBLE_SHARE * size_of_figure(figure, &points) < ROUNDING * reach;
    let worst = |vertex: usize| ROUNDING * points[vertex].abs().max_element();
    figures(mesh).any(is_small)
        && pieces(mesh, &points, Sets::new(points.len()))
            .iter()
            .any(|piece| piece.needs_own_origin(DVec3::ZERO, worst))
}

/// Fails if measuring a mesh's exact `points` from an origin bends one of its faces out of shape.
fn check_held(mesh: &Mesh, points: &[DVec3], origin: DVec3) -> Result<(), Error> {
    // A number that was written from an `f32` had no more digits to lose.
    let was_rounded = |x: f64| (x as f32).to_string().parse() == Ok(x);
    let damage = |figure: &[u32]| {
        let outline = figure.iter().map(|&vertex| points[vertex as usize]);
        let (point, error) =
            outline.map(|point| (point, rounding_error(point, origin))).max_by(|a, b| a.1.total_cmp(&b.1))?;
        let is_damaged = error.is_finite()
            && error > VISIBLE_DISTANCE
            && error > VISIBLE_SHARE * size_of_figure(figure, points)
            && !point.to_array().into_iter().all(was_rounded);
        is_damaged.then(|| Error::TooSpread { near: format!("{:?}", point.to_array()) })
    };
    let found = if mesh.is_cloud() {
        // A cloud's detail is the step from one point to the next.
        let mut damaged = (1..points.len() as u32).filter_map(|vertex| damage(&[vertex - 1, vertex]));
        damaged.nth(points.len() / 4)
    } else {
        figures(mesh).find_map(damage)
    };
    found.map_or(Ok(()), Err)
}

fn measured_from(mesh: Mesh, points: &[DVec3], origin: DVec3) -> Result<Mesh, Error> {
    let mut positions: Vec<[f32; 3]> = points.iter().map(|point| (point - origin).as_vec3().into()).collect();
    // A decimal that was rounded straight to `f32` is better than one that came by way of `f64`.
    let exact = bytemuck::cast_slice::<_, f64>(points);
    for ((new, &old), &x) in
        positions.as_flattened_mut().iter_mut().zip(mesh.positions().as_flattened()).zip(exact)
    {
        if origin == DVec3::ZERO && (f64::from(old) - x).abs() <= (f64::from(*new) - x).abs() {
            *new = old;
        }
    }
    let mesh = mesh.with_positions(positions)?.with_origin(origin.into());
    check_held(&mesh, points, origin)?;
    Ok(mesh)
}

impl Mesh {
    /// Moves the vertices to places in double precision, and chooses the origin that keeps their detail.
    /// It fails if they lie too far apart for any.
    pub fn with_exact_positions(self, points: &[[f64; 3]]) -> Result<Self, Error> {
        let points: &[DVec3] = bytemuck::cast_slice(points);
        let origin = common_origin(&self, points);
        measured_from(self, points, origin)
    }

    /// Like [`with_exact_positions`](Self::with_exact_positions), but pieces that lie too far apart for one origin
    /// become several meshes. Faces and vertices keep their order where each piece's come together.
    pub fn split_at_exact_positions(self, points: &[[f64; 3]]) -> Result<Vec<Self>, Error> {
        let points: &[DVec3] = bytemuck::cast_slice(points);
        let common = common_origin(&self, points);
        let needs_own = |piece: &Piece, origin: DVec3| {
            piece.needs_own_origin(origin, |vertex| rounding_error(points[vertex], origin))
        };
        let loose = pieces(&self, points, Sets::new(points.len()));
        if !loose.iter().any(|piece| needs_own(piece, common)) {
            return Ok(vec![measured_from(self, points, common)?]);
        }

        let mut origins: Vec<DVec3> = Vec::new();
        let mut owners = vec![None; points.len()];
        for piece in pieces(&self, points, at_equal_places(points)) {
            if origins.last().is_none_or(|&origin| needs_own(&piece, origin)) {
                let is_far = needs_own(&piece, DVec3::ZERO);
                origins.push(if is_far { piece.bounds.centre().round() } else { piece.bounds.origin() });
            }
            for &vertex in &piece.vertices {
                owners[vertex as usize] = Some(origins.len() - 1);
            }
        }
        let excerpts = Excerpts::new(&self);
        let shares = Share::all(&self, &owners, origins.len());
        let mesh_of = |(share, origin): (Share, DVec3)| {
            let parts: Vec<&Part> = share.parts.iter().collect();
            let mesh = excerpts.with_vertices(&share.vertices, &parts, &share.elements)?;
            let of_share: Vec<DVec3> = share.vertices.iter().map(|&vertex| points[vertex as usize]).collect();
            measured_from(mesh, &of_share, origin)
        };
        shares.into_iter().zip(origins).map(mesh_of).collect()
    }

    /// Fails if its [`positions`](Self::positions) alone lack detail that its
    /// [`exact_positions`](Self::exact_positions) have.
    pub fn check_positions_hold_detail(&self) -> Result<(), Error> {
        let Some(points) = self.exact_positions() else { return Ok(()) };
        check_held(self, bytemuck::cast_slice(points), self.origin().into())
    }
}

/// Joins the vertices that lie on each other, as those of STL's loose triangles do.
fn at_equal_places(points: &[DVec3]) -> Sets {
    let mut sets = Sets::new(points.len());
    let mut firsts = HashMap::new();
    for (point, vertex) in points.iter().zip(0..) {
        let first = *firsts.entry((point + 0.0).to_array().map(f64::to_bits)).or_insert(vertex);
        sets.join(first, vertex);
    }
    sets
}

/// What one origin has of a mesh.
#[derive(Clone, Default)]
struct Share<'a> {
    vertices: Vec<u32>,
    parts: Vec<Part>,
    elements: Vec<&'a Element>,
}

impl<'a> Share<'a> {
    /// An unused vertex has no owner, and goes with the one before it.
    fn all(mesh: &'a Mesh, owners: &[Option<usize>], count: usize) -> Vec<Self> {
        let mut shares = vec![Self::default(); count];
        let mut latest = 0;
        for (owner, vertex) in owners.iter().zip(0..) {
            latest = owner.unwrap_or(latest);
            shares[latest].vertices.push(vertex);
        }
        let owner_of =
            |vertices: &[u32]| vertices.first().and_then(|&first| owners[first as usize]).unwrap_or(0);
        for part in mesh.parts() {
            for face in part.faces.clone() {
                let parts = &mut shares[owner_of(mesh.topology().face(face))].parts;
                match parts.last_mut().filter(|last| last.faces.end == face && face > part.faces.start) {
                    Some(last) => last.faces.end += 1,
                    None => parts.push(Part::new(face..face + 1, part.labels.clone())),
                }
            }
        }
        for element in mesh.elements() {
            shares[owner_of(&element.vertices)].elements.push(element);
        }
        shares
    }
}

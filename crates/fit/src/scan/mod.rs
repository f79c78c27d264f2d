//! Fits a Loop cage to any mesh.
//!
//! The mesh is decimated, and the vertices of that are moved until its limit surface lies on the mesh (Hoppe and others 1994). Each
//! round finds closest points both ways, and solves for the vertices that bring those nearest. Distances count mostly along the
//! normal, so that the surface may slide (Marinov and Kobbelt 2005). Where it folds, it is made stiffer.

mod equations;
mod paint;
mod samples;
mod start;

use glam::{DMat3, Vec3A};
use planish_mesh::{Blend, Mesh, NO_INDEX, Topology};
use planish_parallel::{filled, stage};
use planish_subdiv::subdivide_to_limit;
use planish_surface::{Facets, LimitSurface, Place};

use self::equations::{Equations, mostly_along};
use crate::{Distances, Error, Found, Origin};

const ROUNDS: usize = 10;
/// More are made if it still has folds.
const MOST_ROUNDS: usize = 24;
/// The points of the mesh that are fitted to, for each face of the cage.
const SAMPLES_PER_FACE: usize = 16;
/// How much a point's sliding counts, beside its distance.
const SLIDE: f32 = 0.002;
/// How much it counts that a vertex lies amid its neighbours, where nothing has folded.
const FAIRING: f32 = 0.001;

/// How large a fitted cage is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// At most so many triangles.
    Faces(usize),
    /// As few as are found whose surface is nowhere further than this from the mesh.
    Tolerance(f32),
}

/// The most that [`fit`] holds at once, for a cage of at most so many faces.
pub fn fitting_bytes(mesh: &Mesh, faces: usize) -> u64 {
    /// The mesh's edges, its wedges and its boxes.
    const PER_TRIANGLE: u64 = 500;
    /// A face's patches, its samples and their weights, and its share of the factorisation.
    const PER_FACE: u64 = 60_000;
    let triangles = mesh.topology().triangle_count();
    3 * mesh.bytes() + PER_TRIANGLE * triangles as u64 + PER_FACE * faces.min(triangles) as u64
}

/// For each vertex, whether its corners differ in their UVs or their labels.
fn on_seams(cage: &Mesh) -> Vec<bool> {
    let topology = cage.topology();
    let mut is_on_seam = vec![false; topology.vertex_count()];
    let mut mark = |kinds: &[u32]| {
        let mut firsts = vec![NO_INDEX; topology.vertex_count()];
        for (&vertex, &kind) in topology.indices().iter().zip(kinds) {
            let first = std::mem::replace(&mut firsts[vertex as usize], kind);
            is_on_seam[vertex as usize] |= first != NO_INDEX && first != kind;
        }
    };
    for (_, values) in cage.attributes().iter().filter(|(kind, _)| kind.blend != Blend::AsPositions) {
        mark(values.indices(topology));
    }
    let materials = cage.parts().iter().flat_map(|part| {
        std::iter::repeat_n(part.labels.material.map_or(0, |number| number + 1), 3 * part.faces.len())
    });
    mark(&Vec::from_iter(materials));
    is_on_seam
}

/// The faces of a cage in which its surface turns back on itself.
fn folds(cage: &Mesh) -> Result<Vec<usize>, Error> {
    /// The cosine of 100°.
    const FOLDED: f32 = -0.17;
    let fine = subdivide_to_limit(cage, 2)?;
    let topology = fine.topology();
    let adjacency = topology.adjacency()?;
    let mut is_creased = vec![false; adjacency.edges.len()];
    for edge in topology.crease_edges(adjacency).into_iter().flatten() {
        is_creased[edge] = true;
    }
    let normal = |corner: usize| {
        planish_mesh::vector_area(fine.positions(), topology.face(corner / 3)).normalize_or_zero().as_vec3a()
    };
    let sides = adjacency
        .edges
        .iter()
        .zip(is_creased)
        .filter(|(_, is_creased)| !is_creased)
        .map(|(&side, _)| side as usize);
    let folded = sides
        .filter(|&side| adjacency.across(side).is_some_and(|twin| normal(side).dot(normal(twin)) < FOLDED));
    Ok(folded.map(|side| side / (3 * 16)).collect())
}

/// A mesh that is being fitted to, measured from its middle with its diagonal for the unit.
struct Target {
    mesh: Mesh,
    facets: Facets,
    area: f32,
}

impl Target {
    /// Points of the surface, each with the nearest of the mesh.
    fn feet(
        &self,
        surface: &LimitSurface,
        places: &[Place],
    ) -> Result<(planish_surface::Points, Vec<Vec3A>), Error> {
        let points = surface.points(places)?;
        let feet = filled(places.len(), |number| self.facets.closest(points.positions[number].into()).1)?;
        Ok((points, feet))
    }

    /// Both ways. The mean is by area, and the greatest also over each of the mesh's vertices and a fine lattice of the surface.
    fn distances(&self, cage: &Mesh) -> Result<Distances, Error> {
        let surface = LimitSurface::new(cage)?;
        let count = (SAMPLES_PER_FACE * cage.topology().face_count()).max(20_000);
        let from_mesh = |points: &[[f32; 3]]| {
            Ok::<Distances, Error>(surface.closest(points)?.distances.into_iter().collect())
        };
        let from_surface = |places: &[Place]| {
            let (points, feet) = self.feet(&surface, places)?;
            Ok::<Distances, Error>(
                points.positions.iter().zip(feet).map(|(&point, foot)| foot.distance(point.into())).collect(),
            )
        };
        // One more than was fitted to, so that these are other points.
        let even = from_mesh(&samples::by_area(&self.facets, count + 1))?
            .and(from_surface(&surface.scatter(count, 1)?)?);
        Ok(even
            .at_least(from_mesh(self.mesh.positions())?.greatest())
            .at_least(from_surface(&samples::lattice(cage, 8))?.greatest()))
    }

    /// A cage of at most so many faces, with only its shape fitted.
    fn fitted(&self, most: usize, progress: &dyn Fn(f32)) -> Result<Mesh, Error> {
        let spacing = (2.0 * self.area / most.max(1) as f32).sqrt();
        let hard = start::hard_edges(&self.mesh, 2.0 * spacing)?;
        let first = start::start(&self.mesh, &hard, most)?;
        let mut cage = first.clone().with_only(|_| false);
        let topology = first.topology();
        let mut fitting = Fitting {
            target: self,
            samples: samples::by_area(&self.facets, (SAMPLES_PER_FACE * topology.face_count()).max(4000)),
            on_lines: samples::along_sides(&self.mesh, &hard, spacing / 4.0),
            places: samples::lattice(&cage, 2),
            place_weights: Default::default(),
            anchors: first
                .positions()
                .iter()
                .zip(on_seams(&first))
                .map(|(&point, is_held)| is_held.then_some(point.into()))
                .collect(),
            stiffness: vec![FAIRING; topology.vertex_count()],
            umbrellas: umbrellas(topology)?,
        };
        [fitting.place_weights, _, _] = LimitSurface::new(&cage)?.matrices(&fitting.places)?;

        let mut best = (usize::MAX, cage.clone());
        for round in 0..MOST_ROUNDS {
            let Some(steps) = fitting.equations(&cage)?.solve() else { break };
            let moved = cage
                .positions()
                .iter()
                .zip(steps)
                .map(|(&point, step)| (Vec3A::from(point) + step).into())
                .collect();
            cage = cage.with_positions(moved)?;
            let folds = folds(&cage)?;
            let mut folded: Vec<u32> = folds.iter().flat_map(|&face| topology.face(face)).copied().collect();
            folded.sort_unstable();
            folded.dedup();
            for vertex in folded {
                fitting.stiffness[vertex as usize] *= 4.0;
            }
            if folds.len() <= best.0 || round < ROUNDS {
                best = (folds.len(), cage.clone());
            }
            progress((round + 1).min(ROUNDS) as f32 / ROUNDS as f32);
            if round + 1 >= ROUNDS && folds.is_empty() {
                break;
            }
        }
        Ok(first.with_positions(best.1.positions().to_vec())?)
    }

    /// The smallest cage that is found within a tolerance. Distance falls about in proportion to the number of faces.
    fn within(&self, tolerance: f64, progress: &dyn Fn(f32)) -> Result<(Mesh, Distances), Error> {
        const MOST_TRIES: usize = 9;
        let all = self.mesh.topology().face_count();
        let mut too_few = 0;
        let mut best: Option<(Mesh, Distances)> = None;
        let mut least = f64::INFINITY;
        let mut faces = all.min(300);
        for done in 0..MOST_TRIES {
            let tried = self.fitted(faces, &|share| progress((done as f32 + share) / MOST_TRIES as f32));
            let excess = match tried {
                Err(Error::TooFewFaces { fewest }) => 1.1 * fewest as f64 / faces as f64,
                tried => {
                    let cage = tried?;
                    let distances = self.distances(&cage)?;
                    least = least.min(distances.greatest());
                    if distances.greatest() <= tolerance {
                        best = Some((cage, distances));
                    }
                    distances.greatest() / tolerance
                }
            };
            too_few = if excess > 1.0 { faces } else { too_few };
            let enough = best.as_ref().map(|(cage, _)| cage.topology().face_count());
            if too_few >= all.min(MOST_FACES) || enough.is_some_and(|enough| 8 * enough <= 9 * too_few.max(4))
            {
                break;
            }
            faces = match enough {
                Some(enough) if too_few > 0 => (too_few * enough).isqrt(),
                Some(enough) => (enough as f64 * excess.clamp(0.1, 0.7)) as usize,
                None => ((faces as f64 * (1.2 * excess).clamp(1.5, 6.0)) as usize).min(all).min(MOST_FACES),
            }
            .max(1);
        }
        best.ok_or(Error::TooFine { least: least as f32 })
    }
}

/// No tolerance is pursued past a cage of so many faces.
pub const MOST_FACES: usize = 20_000;

/// Some vertices in order, and their weights.
type Umbrella = (Vec<u32>, Vec<f32>);

/// For each vertex, itself and those that it should lie amid, in order, with the weights of its offset from their mean. One on a
/// crease or a boundary has only its neighbours along that, and a corner has none.
fn umbrellas(topology: &Topology) -> Result<Vec<Umbrella>, Error> {
    let adjacency = topology.adjacency()?;
    let mut is_hard: Vec<bool> =
        adjacency.edges.iter().map(|&side| adjacency.across(side as usize).is_none()).collect();
    for edge in topology.crease_edges(adjacency).into_iter().flatten() {
        is_hard[edge] = true;
    }
    let mut neighbors = vec![[Vec::new(), Vec::new()]; topology.vertex_count()];
    for (&side, is_hard) in adjacency.edges.iter().zip(is_hard) {
        let [from, to] =
            [side as usize, topology.layout().next(side as usize)].map(|end| topology.indices()[end]);
        neighbors[from as usize][usize::from(is_hard)].push(to);
        neighbors[to as usize][usize::from(is_hard)].push(from);
    }
    for corner in topology.sharp_vertices() {
        neighbors[corner.vertex as usize] = Default::default();
    }
    let umbrella = |([smooth, hard], vertex): ([Vec<u32>; 2], u32)| {
        let mut around = match hard.len() {
            0 | 1 => [smooth, hard].concat(),
            2 => hard,
            _ => Vec::new(),
        };
        let share = 1.0 / around.len() as f32;
        around.extend((!around.is_empty()).then_some(vertex));
        around.sort_unstable();
        let weights = around.iter().map(|&other| if other == vertex { 1.0 } else { -share }).collect();
        (around, weights)
    };
    Ok(neighbors.into_iter().zip(0..).map(umbrella).collect())
}

/// What stays from one round to the next.
struct Fitting<'a> {
    target: &'a Target,
    /// Points from all over the mesh, and along its hard edges.
    samples: Vec<[f32; 3]>,
    on_lines: Vec<[f32; 3]>,
    /// The corners and the middles of the sides of each face, and the vertices' weights there.
    places: Vec<Place>,
    place_weights: planish_surface::SparseMatrix,
    /// Where each vertex that is on a seam was in the mesh.
    anchors: Vec<Option<Vec3A>>,
    stiffness: Vec<f32>,
    umbrellas: Vec<Umbrella>,
}

impl Fitting<'_> {
    fn equations(&self, cage: &Mesh) -> Result<Equations, Error> {
        /// How much a point of the surface counts, beside one of the mesh. Several faces have each.
        const BACKWARD: f64 = 0.15;
        const HOLD: f64 = 0.1;
        let surface = LimitSurface::new(cage)?;
        let mut equations = Equations::new(cage.positions().len());
        // Beyond a boundary or a crease, what counts is the direction to the nearest point, and not the normal there.
        let metric = |gap: Vec3A, normal: [f32; 3]| {
            let is_beside = gap.dot(normal.into()).abs() < 0.9 * gap.length() && gap.length() > 1e-6;
            mostly_along(if is_beside { gap.normalize() } else { normal.into() }, SLIDE)
        };
        for samples in [&self.samples, &self.on_lines] {
            let places = surface.closest(samples)?.places;
            let feet = surface.points(&places)?;
            let [weights, ..] = surface.matrices(&places)?;
            for (number, (vertices, weights)) in weights.rows().enumerate() {
                let gap = Vec3A::from(samples[number]) - Vec3A::from(feet.positions[number]);
                equations.add(vertices, weights, gap, metric(gap, feet.normals[number]));
            }
        }
        let (points, feet) = self.target.feet(&surface, &self.places)?;
        for (number, (vertices, weights)) in self.place_weights.rows().enumerate() {
            let point = Vec3A::from(points.positions[number]);
            let gap = feet[number] - point;
            equations.add(vertices, weights, gap, metric(gap, points.normals[number]) * BACKWARD);
            let Place { face, uv, .. } = self.places[number];
            let corner = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].iter().position(|&corner| corner == uv);
            if let Some(anchor) =
                corner.and_then(|corner| self.anchors[cage.topology().face(face as usize)[corner] as usize])
            {
                equations.add(vertices, weights, anchor - point, DMat3::IDENTITY * HOLD);
            }
        }
        for (vertex, (vertices, weights)) in self.umbrellas.iter().enumerate() {
            let offset: Vec3A = vertices
                .iter()
                .zip(weights)
                .map(|(&vertex, &weight)| Vec3A::from(cage.positions()[vertex as usize]) * weight)
                .sum();
            equations.add(vertices, weights, -offset, DMat3::IDENTITY * f64::from(self.stiffness[vertex]));
            equations.add(&[vertex as u32], &[1.0], Vec3A::ZERO, DMat3::IDENTITY * f64::from(SLIDE));
        }
        Ok(equations)
    }
}

/// A Loop cage whose surface follows a mesh, with its boundaries, its sharp edges as creases, and its seams.
///
/// `progress` is told what share of the work is done.
pub fn fit(mesh: &Mesh, goal: Goal, progress: &(dyn Fn(f32) + Sync)) -> Result<Found, Error> {
    if mesh.topology().face_count() == 0 {
        return Err(Error::NoFaces);
    }
    stage(usize::MAX, || {
        let mesh = crate::undo::joined(&mesh.clone().without_color_seams())?.triangulated()?;
        let [low, high] = mesh.bounds().unwrap_or_default().map(Vec3A::from);
        let middle = low.midpoint(high);
        let size = low.as_dvec3().distance(high.as_dvec3()) as f32;
        let positions =
            mesh.positions().iter().map(|&point| ((Vec3A::from(point) - middle) / size).into()).collect();
        let untagged =
            Topology::clone(mesh.topology()).with_creases(Vec::new())?.with_sharp_vertices(Vec::new())?;
        let mesh = mesh.with_topology(untagged)?.with_positions(positions)?;
        let facets = Facets::of(&mesh);
        let area: f64 = facets.triangles().iter().map(|&triangle| f64::from(samples::area(triangle))).sum();
        if !(area as f32).is_normal() {
            return Err(Error::NoFaces);
        }

        let target = Target { mesh, facets, area: area as f32 };
        let (cage, distances) = match goal {
            Goal::Faces(most) => {
                target.fitted(most, progress).and_then(|cage| Ok((cage.clone(), target.distances(&cage)?)))?
            }
            Goal::Tolerance(tolerance) => match target.within(f64::from(tolerance / size), progress) {
                Err(Error::TooFine { least }) => return Err(Error::TooFine { least: least * size }),
                found => found?,
            },
        };
        let cage = paint::painted(cage, &target.mesh, &target.facets)?;
        let positions =
            cage.positions().iter().map(|&point| (Vec3A::from(point) * size + middle).into()).collect();
        Ok(Found {
            cage: cage.with_positions(positions)?,
            origin: Origin::Fitted,
            levels: 0,
            is_on_limit: true,
            distances: distances.times(size.into()),
            changed: Vec::new(),
        })
    })
}

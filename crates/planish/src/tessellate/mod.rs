//! Meshes to a tolerance or a budget, both in the output's own unit.
//!
//! Three units meet here. A cage's surface knows only the cage's own. Its instances stretch that into the *world's*,
//! in which all cages share one tolerance. The output's scale then gives the unit that the user has in mind.

mod in_budget;

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use planish_mesh::{Asset, Code, Mesh, Problem, Prototype};
use planish_surface::{BYTES_PER_TRIANGLE, Error, LimitSurface, Target, surface_bytes};
use planish_unfacet::Shape;

use crate::budget::Budget;
use crate::journal::{Journal, Stage, grouped, rounded_up};
use crate::model::Model;
use crate::options::{Fineness, Options, Rules, Tolerance, Treatment};
use crate::output::{Output, Scale};
use crate::prepare::preparing_bytes;
use crate::unfacet::{further_bytes, shape_bytes, shape_of};

/// The tolerance of the first try at a fit or a budget, as a share of the cage's diagonal.
const TRIAL: f64 = 2e-3;
/// The most that surfaces take while they wait for another try.
const MOST_KEPT: u64 = 256 << 20;

/// Meshes, and the tolerance that they keep in the world's unit.
struct Meshes {
    asset: Asset,
    tolerance: f64,
    /// Then the tolerance has been measured only at the vertices that were there before.
    is_decimated: bool,
}

/// How fine each mesh is made.
#[derive(Clone, Copy)]
enum Goal {
    Tolerance(f64),
    /// Only a cage that stands alone has this.
    Triangles(usize),
}

/// The surfaces of a model's cages. Lengths are in the world's unit.
struct Surfaces<'a> {
    cages: &'a Asset,
    /// Those that are kept from one try to the next, by their cages' numbers.
    kept: HashMap<usize, LimitSurface>,
    /// The same for finished models, all of which are kept.
    shapes: HashMap<usize, Shape>,
    /// How much more the cages' may take.
    room_to_keep: u64,
    budget: Budget,
    /// The share of that which is for the meshes.
    memory: u64,
    /// Whether every instance will take memory of its own.
    is_merged: bool,
    max_edge: Option<f64>,
    /// What the lengths in a refusal are multiplied by.
    scale: f64,
}

fn is_smoothed(cage: &Prototype) -> bool {
    cage.is_finished || !cage.is_polygonal
}

impl Surfaces<'_> {
    fn take(&mut self, number: usize) -> Result<LimitSurface, Problem> {
        let Some(surface) = self.kept.remove(&number) else {
            return Ok(LimitSurface::new(&self.cages.prototypes[number].mesh)?);
        };
        self.room_to_keep += surface.kept_bytes() + surface_bytes(surface.cage());
        Ok(surface)
    }

    fn keep_if_room(&mut self, number: usize, surface: LimitSurface) {
        if let Some(room) =
            self.room_to_keep.checked_sub(surface.kept_bytes() + surface_bytes(surface.cage()))
        {
            self.room_to_keep = room;
            self.kept.insert(number, surface);
        }
    }

    /// A cage's mesh in `room` bytes, and the tolerance that it keeps in its own unit.
    fn of_cage(&mut self, number: usize, goal: Goal, room: u64) -> Result<(Mesh, f32), Problem> {
        let stretch = self.cages.prototypes[number].stretch();
        let target = match goal {
            Goal::Tolerance(tolerance) => Target::tolerance((tolerance / stretch) as f32),
            Goal::Triangles(most) => Target::triangles(most),
        };
        let max_edge = self.max_edge.map(|length| (length / stretch) as f32);
        let surface = self.take(number)?;
        let tessellation = surface
            .tessellate(&target.max_edge(max_edge).max_memory(room))
            .map_err(|error| self.refusal(error, stretch, room))?;
        self.keep_if_room(number, surface);
        Ok((tessellation.mesh, tessellation.tolerance))
    }

    /// The same for a finished model.
    fn of_finished(&mut self, number: usize, tolerance: f64, room: u64) -> Result<(Mesh, f32), Problem> {
        /// As a share of the largest coordinate, the finest tolerance that 32-bit positions hold.
        const FINEST: f32 = 1e-6;
        let model = &self.cages.prototypes[number];
        let stretch = model.stretch();
        if let Entry::Vacant(entry) = self.shapes.entry(number) {
            entry.insert(shape_of(&model.mesh)?);
        }
        let shape = &self.shapes[&number];
        let tolerance = (tolerance / stretch) as f32;
        let finest = FINEST
            * model
                .mesh
                .bounds()
                .unwrap_or_default()
                .as_flattened()
                .iter()
                .fold(0.0, |most, x| x.abs().max(most));
        if tolerance < finest.min(shape.facet_error()) {
            return Err(self.refusal(Error::TooFine { finest }, stretch, room));
        }
        let max_edge = self.max_edge.map(|length| (length / stretch) as f32);
        let coarser = |factor: f32| planish_unfacet::Target::Within {
            tolerance: tolerance * factor * factor,
            max_edge: max_edge.map(|length| length * factor),
        };
        let fits = |&factor: &f32| {
            shape.about_triangles(coarser(factor)) <= room / planish_unfacet::BYTES_PER_TRIANGLE
        };
        if !fits(&1.0) {
            let factor = (1..32).map(|doublings| 2f32.powi(doublings)).find(fits).unwrap_or(f32::INFINITY);
            let triangles = shape.about_triangles(coarser(1.0));
            let error = Error::TooManyTriangles {
                triangles,
                tolerance: tolerance * factor * factor,
                max_edge: max_edge.map(|length| length * factor),
            };
            return Err(self.refusal(error, stretch, room));
        }
        Ok((shape.mesh(coarser(1.0))?, tolerance.min(shape.facet_error())))
    }

    fn tessellate(&mut self, goal: Goal) -> Result<Meshes, Problem> {
        let mut made = Meshes { asset: self.cages.clone(), tolerance: 0.0, is_decimated: false };
        let mut left = self.memory;
        for (number, cage) in
            made.asset.prototypes.iter_mut().enumerate().filter(|(_, cage)| is_smoothed(cage))
        {
            let copies = if self.is_merged { 1 + cage.instances.len() as u64 } else { 1 };
            let room = left / copies / (1 + further_bytes(&cage.mesh) / BYTES_PER_TRIANGLE);
            let (mesh, tolerance) = match goal {
                Goal::Tolerance(tolerance) if cage.is_finished => {
                    self.of_finished(number, tolerance, room)?
                }
                Goal::Tolerance(_) | Goal::Triangles(_) => self.of_cage(number, goal, room)?,
            };
            left = left.saturating_sub(copies * mesh.bytes());
            made.tolerance = made.tolerance.max(f64::from(tolerance) * cage.stretch());
            cage.mesh = mesh;
            cage.is_polygonal = true;
        }
        Ok(made)
    }

    fn within(&mut self, tolerance: f64) -> Result<Meshes, Problem> {
        self.tessellate(Goal::Tolerance(tolerance))
    }

    /// Says what would do instead, in the output's unit. The mesh that was refused had `room` bytes.
    #[allow(clippy::wildcard_enum_match_arm, reason = "the others need no more said")]
    fn refusal(&self, error: Error, stretch: f64, room: u64) -> Problem {
        // The hundredth covers a fit, whose scale is known only roughly.
        let length = |length: f32| rounded_up(f64::from(length) * stretch * self.scale * 1.01);
        match error {
            Error::TooFine { finest } => Problem::new(
                Code::TooFine,
                format!(
                    "that tolerance is finer than 32-bit positions can hold; --tolerance {} would do",
                    length(finest)
                ),
            ),
            Error::TooFewTriangles { fewest } => Problem::new(
                Code::TooFew,
                format!(
                    "the coarsest mesh has {} triangles; --triangles {fewest} would do",
                    grouped(fewest as u64)
                ),
            ),
            Error::TooManyTriangles { triangles, tolerance, max_edge } => {
                let count = if triangles == u64::MAX {
                    "too many".to_owned()
                } else {
                    format!("about {}", grouped(triangles))
                };
                let edge =
                    max_edge.map(|edge| format!(" with --max-edge {}", length(edge))).unwrap_or_default();
                let advice = if tolerance.is_finite() {
                    format!("--tolerance {}{edge} would do, or ", length(tolerance))
                } else {
                    String::new()
                };
                let budget_over_room = (self.budget.bytes.max(1) as f64 / room.max(1) as f64).min(1e6);
                // The count is a forecast, and the surface keeps up to a quarter for itself.
                let needed = 2.0 * budget_over_room * triangles as f64 * BYTES_PER_TRIANGLE as f64;
                self.budget.refusal(&format!("a mesh of {count} triangles"), needed as u64, &advice)
            }
            _ => error.into(),
        }
    }
}

/// What a budget has left once the cages are prepared and their surfaces made, one at a time.
pub(crate) fn beside_surfaces(cages: &Asset, rules: &Rules, budget: Budget) -> Result<Budget, Problem> {
    /// A refusal's figure is enough for a mesh of this many triangles for each corner too.
    const LEAST_TRIANGLES: u64 = 4;
    let (finished, others): (Vec<&Prototype>, Vec<_>) =
        cages.prototypes.iter().partition(|cage| rules.treatment(cage) == Treatment::Unfacet);
    let shapes: u64 = finished.iter().map(|model| shape_bytes(&model.mesh)).sum();
    let largest = others.iter().map(|cage| surface_bytes(&cage.mesh)).max().unwrap_or(0);
    let bytes = shapes + largest + cages.each_once(|cage| cage.bytes() + preparing_bytes(cage, rules, true));
    let corners = cages.each_once(|cage: &Mesh| cage.topology().indices().len() as u64);
    budget.check("its limit surface", bytes + LEAST_TRIANGLES * BYTES_PER_TRIANGLE * corners)?;
    Ok(budget.taking(bytes))
}

/// A model's prepared cages as meshes of the fineness that the options give, which is not a level.
pub(crate) fn tessellated(
    model: &Model,
    cages: &Asset,
    output: Option<&Output>,
    options: &Options,
    budget: Budget,
    journal: &mut Journal,
) -> Result<Asset, Problem> {
    if cages.face_count() == 0 {
        let only_a_rig = crate::advice::only_a_rig(cages).map(|cause| Problem::new(Code::Empty, cause));
        return Err(only_a_rig.unwrap_or(Error::NoSurface.into()));
    }
    let size = model.asset.sides().length();
    let scale = output.map_or(Scale::By(1.0), |output| output.scale(cages));
    let keeps_instances = output.is_some_and(|output| output.format.has_instances());
    // A file that is put together in memory takes about as much again as making the mesh did.
    let memory = if keeps_instances {
        (budget.bytes / 2).min(4 * planish_export::MAX_GLB_BYTES)
    } else {
        budget.bytes
    };
    let is_tried_again =
        matches!(scale, Scale::ToFit(_)) || matches!(options.fineness, Fineness::Triangles(_));
    let room_to_keep = if is_tried_again { MOST_KEPT.min(memory / 8) } else { 0 };
    let mut surfaces = Surfaces {
        cages,
        kept: HashMap::new(),
        shapes: HashMap::new(),
        room_to_keep,
        budget,
        memory: memory - room_to_keep,
        is_merged: !keeps_instances && cages.sole_mesh().is_none(),
        max_edge: None,
        scale: 1.0,
    };
    let made = journal.time(Stage::Subdivide, || tessellate(&mut surfaces, options, scale, size))?;
    if made.tolerance > 0.0 {
        let factor = scale.factor(|| Ok(made.asset.sides().max_element()))?;
        let distance = rounded_up(made.tolerance * factor);
        let percent = rounded_up(100.0 * made.tolerance / size.max(f64::MIN_POSITIVE));
        let note = if made.is_decimated {
            format!(
                "the mesh is decimated, and is about {distance} from the surface at its worst, which is {percent}% of the diagonal"
            )
        } else if cages.prototypes.iter().any(|cage| cage.is_finished) {
            format!(
                "the mesh is within {distance} of the smooth surface, which is {percent}% of the diagonal"
            )
        } else {
            format!(
                "the mesh is within {distance} of the limit surface, which is {percent}% of the cage's diagonal"
            )
        };
        journal.note(&model.path, note);
    }
    Ok(made.asset)
}

/// `size` is the diagonal of the cages' bounds.
fn tessellate(
    surfaces: &mut Surfaces,
    options: &Options,
    scale: Scale,
    size: f64,
) -> Result<Meshes, Problem> {
    let factor = scale.factor(|| Ok(surfaces.within(TRIAL * size)?.asset.sides().max_element()))?;
    // A fit scales the finished mesh, which may be shorter than the trial by some `slack` at each end.
    let in_world = |length: f64, slack: f64| match scale {
        Scale::By(_) => length / factor,
        Scale::ToFit(fit) => length / factor * fit / (fit + 2.0 * slack.min(length)),
    };
    let max_edge = |slack: f64| options.max_edge.map(|length| in_world(length, slack));
    surfaces.scale = factor;
    match options.fineness {
        Fineness::Tolerance(Tolerance::Distance(distance)) => {
            surfaces.max_edge = max_edge(distance);
            surfaces.within(in_world(distance, distance))
        }
        Fineness::Tolerance(Tolerance::Share(share)) => {
            surfaces.max_edge = max_edge(share * size * factor);
            surfaces.within(share * size)
        }
        Fineness::Triangles(most) => {
            surfaces.max_edge = max_edge(options.max_edge.unwrap_or(0.0) / 2.0);
            surfaces.in_budget(most, size)
        }
        Fineness::Budgets(_) => {
            Err(crate::options::values::misuse("several budgets make several files; give one for one mesh"))
        }
        Fineness::Level(_) => Err(Problem::new(Code::Internal, "a level is not tessellated")),
    }
}

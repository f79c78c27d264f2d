//! A mesh to a tolerance or a budget, both in the output's own unit.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use planish_mesh::{Assembly, Mesh};
use planish_surface::internal::{BYTES_PER_TRIANGLE, surface_bytes};
use planish_surface::{Error, LimitSurface, Target};

use crate::budget::Budget;
use crate::output::sides;
use crate::{Accuracy, Journal, Model, Output, Problem, Stage, Subdivision, cost, grouped};

/// The tolerance of the mesh that `--fit` is first measured on, as a share of the cage's diagonal.
const TRIAL: f64 = 2e-3;

/// The most that surfaces take while they wait for another try.
const MOST_KEPT: u64 = 256 << 20;

/// A number to three digits, rounded up.
pub(crate) fn rounded_up(x: f64) -> String {
    let step = 10f64.powf(x.log10().floor() - 2.0);
    let rounded: f64 = format!("{:.2e}", (x / step - 1e-6).ceil() * step).parse().unwrap_or(x);
    match rounded {
        _ if !rounded.is_finite() => x.to_string(),
        1e-5..1e9 => rounded.to_string(),
        _ => format!("{rounded:e}"),
    }
}

/// An error of the surface's that needs no more said.
pub fn plain_problem(error: Error) -> Problem {
    match error {
        Error::Subdiv(error) => error.into(),
        Error::NoSurface | Error::NoArea => Problem::new("empty", error),
        Error::BadPlace { .. } | Error::BadPoint { .. } => Problem::new("bad-row", error),
        Error::TooFine { .. } | Error::TooManyTriangles { .. } | Error::TooFewTriangles { .. } | _ => {
            Problem::new("too-large", error)
        }
    }
}

/// The surfaces of a model's cages. Lengths are in the world's unit.
struct Surfaces<'a> {
    cages: &'a Assembly,
    /// Those that are kept from one try to the next, by their cages' numbers.
    kept: RefCell<HashMap<usize, LimitSurface>>,
    /// How much more they may take.
    room_to_keep: Cell<u64>,
    budget: Budget,
    /// The share of that which is for the meshes.
    memory: u64,
    /// Whether every instance will take memory of its own.
    is_merged: bool,
}

fn triangles(assembly: &Assembly) -> u64 {
    assembly.total(|mesh| mesh.topology().triangle_count() as u64)
}

impl Surfaces<'_> {
    /// The meshes, and the tolerance that they keep. `scale` is for messages.
    fn tessellate(
        &self,
        target: impl Fn(f64) -> Target,
        max_edge: Option<f64>,
        scale: f64,
    ) -> Result<(Assembly, f64), Problem> {
        let (mut made, mut tolerance, mut left) = (self.cages.clone(), 0.0, self.memory);
        for (number, own) in made.prototypes.iter_mut().enumerate().filter(|(_, cage)| !cage.is_polygonal) {
            let surface = match self.kept.borrow_mut().remove(&number) {
                Some(surface) => {
                    self.room_to_keep.update(|room| room + surface.kept_bytes() + surface_bytes(&own.mesh));
                    surface
                }
                None => LimitSurface::new(&own.mesh).map_err(plain_problem)?,
            };
            let (stretch, copies) =
                (own.stretch(), if self.is_merged { 1 + own.instances.len() as u64 } else { 1 });
            let target = target(stretch)
                .max_edge(max_edge.map(|length| (length / stretch) as f32))
                .max_memory(left / copies);
            let tessellation = surface.tessellate(&target).map_err(|error| {
                refusal(
                    error,
                    scale * stretch,
                    &self.budget,
                    self.budget.bytes.max(1) as f64 / (left / copies).max(1) as f64,
                )
            })?;
            tolerance = (f64::from(tessellation.tolerance) * stretch).max(tolerance);
            left = left.saturating_sub(copies * tessellation.mesh.bytes());
            if let Some(room) =
                self.room_to_keep.get().checked_sub(surface.kept_bytes() + surface_bytes(&own.mesh))
            {
                self.room_to_keep.set(room);
                self.kept.borrow_mut().insert(number, surface);
            }
            (own.mesh, own.is_polygonal) = (tessellation.mesh, true);
        }
        Ok((made, tolerance))
    }

    fn within(&self, tolerance: f64, max_edge: Option<f64>, scale: f64) -> Result<(Assembly, f64), Problem> {
        self.tessellate(|stretch| Target::tolerance((tolerance / stretch) as f32), max_edge, scale)
    }

    /// Several cages share one tolerance, which is searched for. Triangles are about in inverse proportion to it.
    fn in_budget(
        &self,
        most: usize,
        size: f64,
        max_edge: Option<f64>,
        scale: f64,
    ) -> Result<(Assembly, f64), Problem> {
        if self.cages.instances().count() == 1 && !self.cages.prototypes[0].is_polygonal {
            return self.tessellate(|_| Target::triangles(most), max_edge, scale);
        }
        let mut best = self.within(size, max_edge, scale)?;
        let (fewest, most) = (triangles(&best.0), most as u64);
        if fewest > most {
            return Err(refusal(
                Error::TooFewTriangles { fewest: fewest as usize },
                scale,
                &self.budget,
                1.0,
            ));
        }
        let (mut tolerance, mut too_fine, mut enough) = (TRIAL * size, 0.0, size);
        for _ in 0..if self.cages.prototypes.iter().any(|cage| !cage.is_polygonal) { 16 } else { 0 } {
            let made = self.within(tolerance, max_edge, scale)?;
            let count = triangles(&made.0);
            if count > most {
                too_fine = tolerance;
            } else {
                (best, enough) = (made, tolerance);
            }
            if (0.96 * most as f64..=most as f64).contains(&(count as f64)) {
                break;
            }
            let guess = tolerance
                * ((count.saturating_sub(fewest) + 1) as f64 / (0.99 * (most - fewest + 1) as f64)).max(0.05);
            tolerance = if too_fine < guess && guess < enough {
                guess
            } else {
                (too_fine.max(0.01 * enough) * enough).sqrt()
            };
        }
        Ok(best)
    }
}

impl Model {
    /// What the cages' limit surfaces take: each once, or one of all their instances.
    pub(crate) fn surfaces_bytes(&self, subdivision: &Subdivision, are_merged: bool) -> u64 {
        let of = |cage: &Mesh| cage.bytes() + cost::preparing(cage, subdivision, true) + surface_bytes(cage);
        if are_merged {
            self.assembly.total(of)
        } else {
            // They are made one at a time.
            let cages = self.assembly.prototypes.iter().map(|own| &own.mesh);
            let largest = cages.clone().map(surface_bytes).max().unwrap_or(0);
            largest + cages.map(|cage| of(cage) - surface_bytes(cage)).sum::<u64>()
        }
    }

    /// What a budget has left once they have been made.
    #[doc(hidden)]
    pub fn beside_surfaces(
        &self,
        budget: Budget,
        subdivision: &Subdivision,
        are_merged: bool,
    ) -> Result<Budget, Problem> {
        let bytes = self.surfaces_bytes(subdivision, are_merged);
        // So that the figure of a refusal is enough for some mesh too.
        let least = if are_merged {
            0
        } else {
            4 * BYTES_PER_TRIANGLE * self.assembly.total(|cage| cage.topology().indices().len() as u64)
        };
        budget.check("its limit surface", bytes.saturating_add(least)).map(|()| budget.taking(bytes))
    }

    pub(crate) fn tessellated(
        &self,
        cages: &Assembly,
        accuracy: Accuracy,
        output: &Output,
        budget: Budget,
        journal: &mut Journal,
    ) -> Result<Assembly, Problem> {
        let size = sides(&self.assembly).length();
        if cages.total(|mesh| mesh.topology().face_count() as u64) == 0 {
            return Err(plain_problem(Error::NoSurface));
        }
        let (made, tolerance, scale) = journal.time(Stage::Subdivide, || -> Result<_, Problem> {
            let is_whole = output.format.has_instances();
            // A file that is put together in memory takes about as much again as making the mesh did.
            let memory = if is_whole {
                (budget.bytes / 2).min(4 * planish_export::MAX_GLB_BYTES)
            } else {
                budget.bytes
            };
            let is_tried_again = output.fit.is_some() || matches!(accuracy, Accuracy::Triangles(_));
            let room_to_keep = if is_tried_again { MOST_KEPT.min(memory / 8) } else { 0 };
            let surfaces = Surfaces {
                cages,
                kept: RefCell::default(),
                room_to_keep: room_to_keep.into(),
                budget,
                memory: memory - room_to_keep,
                is_merged: !is_whole && cages.sole_mesh().is_none(),
            };
            let scale = output
                .scale_for(cages, || Ok(sides(&surfaces.within(TRIAL * size, None, 1.0)?.0).max_element()))?;
            // Fitting scales the finished mesh, which may be shorter than the trial by its tolerance at each end.
            let shrunk = |slack: f64| output.fit.map_or(scale, |fit| scale * (fit + 2.0 * slack) / fit);
            let max_edge = |slack: f64| output.max_edge.map(|length| length / shrunk(slack.min(length)));
            let (made, tolerance) = match accuracy {
                Accuracy::Tolerance(distance) => {
                    surfaces.within(distance / shrunk(distance), max_edge(distance), 1.01 * scale)
                }
                Accuracy::Share(share) => {
                    surfaces.within(share * size, max_edge(share * size * scale), 1.01 * scale)
                }
                Accuracy::Triangles(most) => surfaces.in_budget(
                    most,
                    size,
                    max_edge(output.max_edge.unwrap_or(0.0) / 2.0),
                    1.01 * scale,
                ),
            }?;
            let scale = output.scale_for(cages, || Ok(sides(&made).max_element()))?;
            Ok((made, tolerance, scale))
        })?;
        self.advise(cages, journal);
        journal.notes.extend((tolerance > 0.0).then(|| {
            format!(
                "{}: the mesh is within {} of the limit surface, which is {}% of the cage's diagonal",
                self.path.display(),
                rounded_up(tolerance * scale),
                rounded_up(100.0 * tolerance / size.max(f64::MIN_POSITIVE))
            )
        }));
        Ok(made)
    }
}

/// Says what would do instead, in the output's unit. The whole budget is `times` what this mesh was given of it.
fn refusal(error: Error, scale: f64, budget: &Budget, times: f64) -> Problem {
    let length = |length: f32| rounded_up(f64::from(length) * scale);
    if let Error::TooFine { finest } = error {
        let message = format!(
            "that tolerance is finer than 32-bit positions can hold; --tolerance {} would do",
            length(finest)
        );
        Problem::new("too-fine", message)
    } else if let Error::TooManyTriangles { triangles, tolerance, max_edge } = error {
        let count = if triangles == u64::MAX {
            "too many".to_owned()
        } else {
            format!("about {}", grouped(triangles))
        };
        let edge = max_edge.map(|edge| format!(" with --max-edge {}", length(edge))).unwrap_or_default();
        let advice = match tolerance.is_finite() {
            true => format!("--tolerance {}{edge} would do, or ", length(tolerance)),
            false => "no tolerance fits, so ".to_owned(),
        };
        // The count is a forecast, and the surface keeps up to a quarter for itself.
        let needed = 2.0 * times.min(1e6) * triangles as f64 * BYTES_PER_TRIANGLE as f64;
        budget.refusal(&format!("a mesh of {count} triangles"), needed as u64, &advice)
    } else if let Error::TooFewTriangles { fewest } = error {
        Problem::new(
            "too-few",
            format!(
                "the coarsest mesh has {} triangles; --triangles {fewest} would do",
                grouped(fewest as u64)
            ),
        )
    } else {
        plain_problem(error)
    }
}

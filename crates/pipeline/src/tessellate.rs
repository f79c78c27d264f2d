//! A mesh to a tolerance or a budget, both in the output's own unit.

use glam::Vec3;
use planish_mesh::Mesh;
use planish_surface::{Error, LimitSurface, Target};

use crate::budget::{Budget, size_text};
use crate::output::longest_side;
use crate::{Accuracy, Format, Journal, Model, Output, Problem, Stage, Subdivision, grouped};

/// The tolerance of the mesh that `--fit` is first measured on, as a share of the cage's diagonal.
const TRIAL: f64 = 2e-3;
/// About what the surface's own tables take for each corner of the cage.
const BYTES_PER_CORNER: u64 = 120;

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

impl Model {
    /// The limit surface of the prepared cage, and the memory that is left beside it.
    pub(crate) fn surface(
        &self,
        subdivision: &Subdivision,
        stage: Stage,
        journal: &mut Journal,
    ) -> Result<(LimitSurface, Budget), Problem> {
        let (cage, mut budget) = (self.prepared(subdivision, journal)?, Budget::new(self.reading.max_memory));
        let bytes = cage.bytes() + BYTES_PER_CORNER * cage.topology().indices().len() as u64;
        budget.check("its limit surface", bytes)?;
        budget.bytes -= bytes;
        let surface = journal.time(stage, || LimitSurface::new(&cage)).map_err(plain_problem)?;
        journal.warnings.extend(self.split_vertices());
        Ok((surface, budget))
    }

    pub(crate) fn tessellated(
        &self,
        accuracy: Accuracy,
        output: &Output,
        subdivision: &Subdivision,
        journal: &mut Journal,
    ) -> Result<Mesh, Problem> {
        let (surface, budget) = self.surface(subdivision, Stage::Subdivide, journal)?;
        let [low, high] = self.mesh.bounds().unwrap_or_default().map(|corner| Vec3::from(corner).as_dvec3());
        // GLB is put together in memory, which takes about as much again as making the mesh did.
        let memory = if output.format == Format::Glb {
            (budget.bytes / 2).min(4 * planish_export::MAX_GLB_BYTES)
        } else {
            budget.bytes
        };
        let tessellate = |target: Target, scale: f64| {
            surface.tessellate(&target.max_memory(memory)).map_err(|error| refusal(error, scale, memory))
        };
        let (tessellation, scale) = journal.time(Stage::Subdivide, || -> Result<_, Problem> {
            let trial = || {
                Ok(longest_side(
                    &tessellate(Target::tolerance((TRIAL * low.distance(high)) as f32), 1.0)?.mesh,
                ))
            };
            let scale = output.scale_for(trial)?;
            // Fitting scales the finished mesh, which may be shorter than the trial by its tolerance at each end.
            let shrunk = |slack: f64| output.fit.map_or(scale, |fit| scale * (fit + 2.0 * slack) / fit);
            let (target, slack) = match accuracy {
                Accuracy::Tolerance(distance) => {
                    (Target::tolerance((distance / shrunk(distance)) as f32), distance)
                }
                Accuracy::Share(share) => (
                    Target::tolerance((share * low.distance(high)) as f32),
                    share * low.distance(high) * scale,
                ),
                Accuracy::Triangles(most) => (Target::triangles(most), output.max_edge.unwrap_or(0.0) / 2.0),
            };
            let target =
                target.max_edge(output.max_edge.map(|length| (length / shrunk(slack.min(length))) as f32));
            let tessellation = tessellate(target, scale * 1.01)?;
            let scale = output.scale_for(|| Ok(longest_side(&tessellation.mesh)))?;
            Ok((tessellation, scale))
        })?;
        let tolerance = f64::from(tessellation.tolerance);
        journal.notes.push(format!(
            "{}: the mesh is within {} of the limit surface, which is {}% of the cage's diagonal",
            self.path.display(),
            rounded_up(tolerance * scale),
            rounded_up(100.0 * tolerance / low.distance(high).max(f64::MIN_POSITIVE))
        ));
        Ok(tessellation.mesh)
    }
}

/// Says what would do instead, in the output's unit.
fn refusal(error: Error, scale: f64, memory: u64) -> Problem {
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
        let remedy = match tolerance.is_finite() {
            true => format!("--tolerance {}{edge} would do, or allow more memory", length(tolerance)),
            false => "no tolerance fits, so allow more memory".to_owned(),
        };
        Problem::new(
            "too-large",
            format!("that takes {count} triangles, which do not fit in {}; {remedy}", size_text(memory)),
        )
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

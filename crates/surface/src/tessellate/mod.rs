//! Meshes that keep to a tolerance or to a budget of triangles.

mod assemble;
mod budget;
mod ears;
pub(crate) mod face;
mod forecast;
pub(crate) mod level;
mod pinch;
pub(crate) mod sight;
pub(crate) mod stitch;

use planish_mesh::Mesh;
use planish_parallel::join;

use self::budget::within;
use self::forecast::{Forecast, least};
use self::pinch::Pinches;
use self::stitch::{Demand, MENDINGS, Stitched};
use crate::surface::in_pool;
use crate::tessellate::level::Level;
use crate::tessellate::sight::Sight;
use crate::{Error, LimitSurface};

/// How far rounding to `f32` may move a point, as a share of the largest coordinate.
const ROUNDING: f32 = 3e-7;
/// The finest tolerance, likewise.
const FINEST: f32 = 1e-6;
/// The tolerance that forecasts are made at, as a share of the cage's diagonal.
const COARSE: f32 = 2e-3;
/// About how many domains a forecast tiles. The dearer ones are made only while it is in doubt whether a mesh fits.
const GLANCE: usize = 64;
const LOOK: usize = 1000;
const SURVEY: usize = 20_000;
/// The peak memory for each triangle: its tile, its points, and the finished mesh with normals and UVs.
pub const BYTES_PER_TRIANGLE: u64 = 130;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Aim {
    Tolerance(f32),
    Triangles(usize),
}

/// What a mesh must keep to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    aim: Aim,
    max_edge: Option<f32>,
    max_memory: u64,
}

impl Target {
    /// No point of the surface is further than this from the mesh.
    pub fn tolerance(distance: f32) -> Self {
        Self { aim: Aim::Tolerance(distance), max_edge: None, max_memory: u64::MAX }
    }

    /// The least tolerance that takes at most this many triangles.
    pub fn triangles(most: usize) -> Self {
        Self { aim: Aim::Triangles(most), ..Self::tolerance(0.0) }
    }

    /// No edge is longer than this either.
    pub fn max_edge(self, length: Option<f32>) -> Self {
        Self { max_edge: length, ..self }
    }

    /// Refuses a mesh that would take more bytes than this to make.
    pub fn max_memory(self, bytes: u64) -> Self {
        Self { max_memory: bytes, ..self }
    }
}

/// The result of [`LimitSurface::tessellate`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tessellation {
    /// Triangles whose vertices lie on the surface, with its normals, UVs, colours and labels. The cage's
    /// vertices come first, and keep their numbers.
    pub mesh: Mesh,
    /// The tolerance that it keeps to, which is never more than one that was asked for.
    pub tolerance: f32,
}

impl LimitSurface {
    /// Triangles that are small where the surface bends and large where it is flat, with no cracks.
    pub fn tessellate(&self, target: &Target) -> Result<Tessellation, Error> {
        in_pool(|| {
            let stitched = self.stitched(target)?;
            let rounding = ROUNDING * self.reach;
            let tolerance = stitched.error() / self.unit + rounding;
            Ok(Tessellation { mesh: stitched.assemble(self, true)?, tolerance })
        })
    }

    /// For a picture of a level. The sight takes the surface's own units.
    pub(crate) fn stitched_for(
        &self,
        level: Level,
        sight: &Sight,
        max_memory: u64,
    ) -> Result<Stitched, Error> {
        let room = (max_memory / BYTES_PER_TRIANGLE).min(u64::from(u32::MAX / 4));
        let demand = Demand {
            tolerance: FINEST * self.reach * self.unit,
            max_edge: f32::INFINITY,
            spread: 0.0,
            mendings: 1,
            keeps_patches: true,
            most_tiles: room as usize / 2,
            picture: Some((level, sight)),
        };
        let too_many = Error::TooManyTriangles { triangles: room, tolerance: f32::INFINITY, max_edge: None };
        Stitched::new(&self.positions, &Pinches::of(self.rules()), &demand).ok_or(too_many)
    }

    fn stitched(&self, target: &Target) -> Result<Stitched, Error> {
        let field = &self.positions;
        let reach = self.reach * self.unit;
        let finest = (FINEST * reach).max(f32::MIN_POSITIVE);
        let rounding = ROUNDING * reach;
        let max_edge = target.max_edge.map_or(f32::INFINITY, |length| length * self.unit);
        let tolerance =
            if let Aim::Tolerance(distance) = target.aim { distance * self.unit } else { f32::INFINITY };
        if !self.rules().is_hole.contains(&false) {
            return Err(Error::NoSurface);
        }
        field.ledger.set_limit(field.ledger.limit().min(target.max_memory / 4));
        let room = (target.max_memory - field.ledger.limit()) / BYTES_PER_TRIANGLE;
        let room = room.min(u64::from(u32::MAX / 4)) as f64;
        let coarse = (COARSE * self.size()).max(finest);
        let refusal = |triangles: Option<f64>| {
            let forecast = Forecast::new(field, coarse, SURVEY);
            // What is offered must do, so it leaves room for the forecast to be wrong.
            let edge =
                least(max_edge.max(finest), |edge| forecast.triangles(f32::INFINITY, edge) < 0.4 * room);
            let offer = least(tolerance.max(finest).min(coarse), |tolerance| {
                forecast.triangles(tolerance, edge) < 0.6 * room
            });
            let offer = offer / self.unit;
            let triangles = triangles.unwrap_or(forecast.triangles(tolerance, max_edge));
            if tolerance >= finest && max_edge >= finest {
                Error::TooManyTriangles {
                    triangles: triangles.max(room) as u64,
                    tolerance: offer,
                    max_edge: target.max_edge.map(|_| edge / self.unit),
                }
            } else if tolerance >= finest {
                Error::TooManyTriangles {
                    triangles: u64::MAX,
                    tolerance: offer,
                    max_edge: Some(edge / self.unit),
                }
            } else {
                Error::TooFine { finest: offer }
            }
        };
        if !(tolerance >= finest && max_edge >= finest) {
            return Err(refusal(None));
        }
        let (pinches, forecast) = join(|| Pinches::of(self.rules()), || Forecast::new(field, coarse, GLANCE));
        let triangles_by = |domains| Forecast::new(field, coarse, domains).triangles(tolerance, max_edge);
        if forecast.triangles(tolerance, max_edge) > room / 8.0
            && triangles_by(LOOK) > 0.8 * room
            && triangles_by(SURVEY) > room
        {
            return Err(refusal(None));
        }
        let demand = Demand {
            tolerance: tolerance - rounding,
            max_edge: max_edge - 2.0 * rounding,
            spread: 0.0,
            mendings: MENDINGS,
            keeps_patches: matches!(target.aim, Aim::Triangles(_)),
            most_tiles: (room / 2.0) as usize,
            picture: None,
        };
        let Aim::Triangles(budget) = target.aim else {
            return Stitched::new(field, &pinches, &demand).ok_or_else(|| refusal(None));
        };
        if budget as f64 > room && Forecast::new(field, coarse, SURVEY).triangles(finest, max_edge) > room {
            return Err(refusal(Some(budget as f64)));
        }
        let guess = least(finest, |tolerance| forecast.triangles(tolerance, max_edge) <= budget as f64);
        let attempt = |tolerance: f32, mendings: usize| {
            Stitched::new(field, &pinches, &Demand { tolerance, spread: 0.03, mendings, ..demand })
        };
        // With very few triangles some must lie badly, and mending those would pass the budget.
        let search = |mendings| {
            within(budget, finest - rounding, guess.min(coarse), |tolerance| attempt(tolerance, mendings))
        };
        search(MENDINGS).or_else(|_| search(0)).map_err(|fewest| {
            fewest.map_or_else(|| refusal(None), |fewest| Error::TooFewTriangles { fewest })
        })
    }
}

//! A model as one cage, for the jobs that go by its own faces and vertices.

use planish_mesh::{Mesh, Problem};
use planish_subdiv::{MAX_LEVEL, Plan};

use crate::journal::Journal;
use crate::model::Model;
use crate::one_cage::one_cage;
use crate::options::values::misuse;
use crate::options::{Rules, TreatAs};
use crate::prepare::{advise, prepare};

/// All of a model's instances as one cage with some rules. It is never taken for a finished model.
pub fn own_cage(model: &Model, rules: &Rules, journal: &mut Journal) -> Result<Mesh, Problem> {
    rules.check()?;
    if rules.treat_as == Some(TreatAs::Surface) {
        return Err(misuse("this goes by a cage's own faces; subdivide takes the facets out of a surface"));
    }
    let model = &model.by_own_faces();
    let cages = prepare(model, rules, journal)?;
    advise(model, &cages, rules, journal);
    one_cage(model, &cages)
}

/// The way from that cage to a level, for any values at its vertices. `limit` says whether those will go on to the limit.
pub fn plan(
    model: &Model,
    level: i64,
    limit: bool,
    rules: &Rules,
    journal: &mut Journal,
) -> Result<Plan, Problem> {
    let lowest = u32::from(limit);
    let Some(level) = u32::try_from(level).ok().filter(|level| (lowest..=MAX_LEVEL).contains(level)) else {
        return Err(misuse(format!("the level must be from {lowest} to {MAX_LEVEL}")));
    };
    if rules.interpolate {
        return Err(misuse("a plan has no vertices to move; interpolate with subdivide or LimitSurface"));
    }
    let cage = own_cage(model, rules, journal)?;
    Ok(Plan::new(cage.topology(), &cage.rules(), level)?)
}

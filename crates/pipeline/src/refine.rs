//! From a model's cage to a refined mesh with normals.

use planish_mesh::{Assembly, Boundary, Mesh};
use planish_normals::Source;
use planish_subdiv::{subdivide, subdivide_to_limit};

use crate::{Journal, Model, Normals, Problem, Stage, Subdivision, advice};

/// Takes a prepared cage to a level above 0. A caller with a GPU may have its own.
pub type Refine<'a> = &'a dyn Fn(&Mesh, &Subdivision) -> Result<Mesh, Problem>;

/// The usual way to refine.
pub fn on_cpu(cage: &Mesh, &Subdivision { level, limit, .. }: &Subdivision) -> Result<Mesh, Problem> {
    Ok(if limit { subdivide_to_limit(cage, level) } else { subdivide(cage, level) }?)
}

impl Model {
    /// The prepared cages at their level. Nothing is left to do to those that are then marked as polygonal.
    pub(crate) fn refined(
        &self,
        cages: &Assembly,
        subdivision: &Subdivision,
        refine: Refine,
        journal: &mut Journal,
    ) -> Result<Assembly, Problem> {
        let mut refined = cages.clone();
        if subdivision.level == 0 {
            return Ok(refined);
        }
        for own in refined.prototypes.iter_mut().filter(|cage| !cage.is_polygonal) {
            // Where holes have been cut, going on would round off their new borders.
            own.is_polygonal = subdivision.limit
                || !own.mesh.topology().holes().is_empty()
                || own.mesh.rules().boundary == Boundary::None;
            own.mesh = journal.time(Stage::Subdivide, || refine(&own.mesh, subdivision))?;
        }
        self.advise(cages, journal);
        journal.warnings.extend(
            advice::folds(cages, &refined, subdivision.level, self.reading.quads)
                .map(|problem| problem.in_file(&self.path)),
        );
        Ok(refined)
    }

    #[doc(hidden)]
    pub fn with_normals(
        &self,
        mesh: &Mesh,
        normals: &Normals,
        journal: &mut Journal,
    ) -> Result<Mesh, Problem> {
        if normals.source == Source::None {
            return Ok(mesh.clone().with_normals(None)?);
        }
        if normals.source.falls_back(mesh) {
            let cause = if mesh.topology().is_refined() {
                "its normals do not fit a subdivided mesh"
            } else {
                "it has no normals"
            };
            journal.warn(
                Problem::new("normals-generated", format!("{cause}, so they were generated"))
                    .in_file(&self.path),
            );
        }
        Ok(journal.time(Stage::Normals, || normals.source.apply(mesh, &normals.options()))?)
    }
}

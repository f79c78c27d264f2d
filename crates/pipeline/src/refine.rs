//! From a model's cage to a refined mesh with normals.

use planish_mesh::Mesh;
use planish_normals::Source;
use planish_subdiv::{subdivide, subdivide_to_limit};

use crate::{Journal, Model, Normals, Problem, Stage, Subdivision, grouped};

/// Takes a prepared cage to a level above 0. A caller with a GPU may have its own.
pub type Refine<'a> = &'a dyn Fn(&Mesh, &Subdivision) -> Result<Mesh, Problem>;

/// The usual way to refine.
pub fn on_cpu(cage: &Mesh, &Subdivision { level, limit, .. }: &Subdivision) -> Result<Mesh, Problem> {
    Ok(if limit { subdivide_to_limit(cage, level) } else { subdivide(cage, level) }?)
}

impl Model {
    /// The cage with the chosen rules and creases.
    #[doc(hidden)]
    pub fn prepared(&self, subdivision: &Subdivision, journal: &mut Journal) -> Result<Mesh, Problem> {
        let cage = self.mesh.clone().with_rules(subdivision.rules(self.mesh.rules()));
        if !subdivision.sharpen.is_active() {
            return Ok(cage);
        }
        let sharpened = journal.time(Stage::Subdivide, || subdivision.sharpen.apply(&cage))?;
        let [chosen, candidates] =
            [sharpened.chosen, sharpened.candidates].map(|count| grouped(count as u64));
        let said = format!("creased {chosen} of {candidates} edges");
        let doubt = match sharpened.chosen {
            0 => Some(("sharpened-none", "the surface is as it would be without sharpening")),
            all if all == sharpened.candidates => Some(("sharpened-all", "no edge is left smooth")),
            _ => None,
        };
        match doubt {
            Some((code, result)) => {
                journal.warnings.push(Problem::new(code, format!("{said}, so {result}")).in_file(&self.path))
            }
            None => journal.notes.push(format!("{}: {said}", self.path.display())),
        }
        Ok(sharpened.mesh)
    }

    /// The prepared cage at its level.
    #[doc(hidden)]
    pub fn refined(
        &self,
        subdivision: &Subdivision,
        refine: Refine,
        journal: &mut Journal,
    ) -> Result<Mesh, Problem> {
        let cage = self.prepared(subdivision, journal)?;
        if subdivision.level == 0 {
            return Ok(cage);
        }
        let mesh = journal.time(Stage::Subdivide, || refine(&cage, subdivision))?;
        journal.warnings.extend(self.split_vertices());
        Ok(mesh)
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
            journal.warnings.push(
                Problem::new("normals-generated", format!("{cause}, so they were generated"))
                    .in_file(&self.path),
            );
        }
        Ok(journal.time(Stage::Normals, || normals.source.apply(mesh, &normals.options()))?)
    }
}

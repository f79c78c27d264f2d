//! Makes the mesh that is to be saved, after refusing whatever can be known to fail.

use planish_export::MAX_GLB_BYTES;
use planish_mesh::{Mesh, Report};
use planish_normals::{Shading, Source};
use planish_subdiv::Size;
use planish_subdiv::internal::check_finite;

use crate::budget::{Budget, Purpose, size_text};
use crate::refine::{Refine, on_cpu};
use crate::unfinished::refuse_inputs;
use crate::{Format, Journal, Model, Normals, Output, Problem, Stage, Subdivision};

impl Model {
    /// Subdivides the cage, gives it normals, and scales and turns it, ready for [`save`](Self::save).
    /// Whatever can be known to fail is refused before the work. It runs on the CPU, whatever the backend.
    pub fn mesh_for(
        &self,
        output: &Output,
        subdivision: &Subdivision,
        normals: &Normals,
        journal: &mut Journal,
    ) -> Result<Mesh, Problem> {
        self.mesh_by(&on_cpu, output, subdivision, normals, journal)
    }

    /// Like [`mesh_for`](Self::mesh_for), with another way to refine.
    #[doc(hidden)]
    pub fn mesh_by(
        &self,
        refine: Refine,
        output: &Output,
        subdivision: &Subdivision,
        normals: &Normals,
        journal: &mut Journal,
    ) -> Result<Mesh, Problem> {
        if !output.force {
            refuse_inputs(&output.path, self.files())?;
        }
        self.make(refine, output, subdivision, normals, journal)
            .map_err(|problem| problem.in_file(&self.path))
    }

    fn make(
        &self,
        refine: Refine,
        output: &Output,
        subdivision: &Subdivision,
        normals: &Normals,
        journal: &mut Journal,
    ) -> Result<Mesh, Problem> {
        check_finite(&self.mesh)?;
        let is_plain_auto =
            normals.source == Source::Auto && normals.shading == Shading::Smooth && !normals.splits();
        let is_copied =
            is_plain_auto && subdivision.level == 0 && matches!(output.format, Format::Obj | Format::Ply);
        let has_exact_normals = is_plain_auto && output.accuracy.is_some();
        let normals = Normals {
            source: if output.format == Format::Stl { Source::None } else { normals.source },
            ..*normals
        };
        let mut mesh = match output.accuracy {
            Some(accuracy) => self.tessellated(accuracy, output, subdivision, journal)?,
            None => self.at_level(refine, output.format, subdivision, &normals, journal)?,
        };
        if mesh.topology().face_count() == 0 && mesh.elements().is_empty() {
            if mesh.positions().is_empty() || self.mesh.topology().face_count() > 0 || subdivision.level > 0 {
                let cause = if self.mesh.topology().face_count() > 0 {
                    "every face is a hole"
                } else {
                    "it has no faces"
                };
                return Err(Problem::new("empty", format!("there is nothing to write: {cause}")));
            }
        } else if !is_copied && !has_exact_normals {
            mesh = self.with_normals(&mesh, &normals, journal)?;
        }
        let mesh = output.transformed(mesh)?;
        if output.format == Format::Stl {
            self.check_for_printing(&mesh, output, journal)?;
        }
        Ok(mesh)
    }

    fn at_level(
        &self,
        refine: Refine,
        format: Format,
        subdivision: &Subdivision,
        normals: &Normals,
        journal: &mut Journal,
    ) -> Result<Mesh, Problem> {
        let purpose = if format == Format::Glb { Purpose::Glb } else { Purpose::Streaming };
        let budget = Budget::new(self.reading.max_memory);
        // This builds the cage's adjacency, which is part of subdividing.
        journal.time(Stage::Subdivide, || {
            self.check_format(format, subdivision, normals)?;
            budget.check_level(&[(&self.mesh, *normals)], subdivision, purpose)
        })?;
        self.refined(subdivision, refine, journal)
    }

    fn check_format(
        &self,
        format: Format,
        subdivision: &Subdivision,
        normals: &Normals,
    ) -> Result<(), Problem> {
        let cage = self.mesh.clone().with_rules(subdivision.rules(self.mesh.rules()));
        let floats = 3 + 3 * u64::from(normals.source != Source::None) + 2 * u64::from(cage.uvs().is_some());
        let bytes = |level| {
            let size = Size::of(&cage, level).ok()?;
            Some(size.vertices.saturating_mul(4 * floats).saturating_add(size.triangles().saturating_mul(12)))
        };
        let Some(needed) =
            bytes(subdivision.level).filter(|&bytes| format == Format::Glb && bytes > MAX_GLB_BYTES)
        else {
            return Ok(());
        };
        let best =
            (0..subdivision.level).rev().find(|&level| bytes(level) <= Some(MAX_GLB_BYTES)).unwrap_or(0);
        let message = format!(
            "level {} is {} as GLB, which holds at most 4 GiB; level {best} fits, or write PLY",
            subdivision.level,
            size_text(needed)
        );
        Err(Problem::new("too-large", message))
    }

    /// Says how large an STL is, and warns if it is open. Subdivision neither opens nor closes a surface, but at holes.
    fn check_for_printing(&self, mesh: &Mesh, output: &Output, journal: &mut Journal) -> Result<(), Problem> {
        let [low, high] = mesh.bounds().unwrap_or_default();
        let [x, y, z] =
            [0, 1, 2].map(|axis| format!("{:.3e}", high[axis] - low[axis]).parse().unwrap_or(f32::NAN));
        journal.notes.push(format!(
            "{}: the size is {x} x {y} x {z}, which slicers read as millimetres",
            output.path.display()
        ));
        let is_refined = mesh.topology().is_refined() || output.accuracy.is_some();
        // STL has no indices, so faces that only touch are joined in it.
        let is_closed = Report::new(&self.mesh)?.watertight
            || !is_refined && Report::new(&planish_mesh::weld(mesh, 0.0)?.mesh)?.watertight;
        if !is_closed || is_refined && !self.mesh.topology().holes().is_empty() {
            let message = "it is not watertight, so it may not print; `planish info` on the cage shows why";
            journal.warnings.push(Problem::new("not-watertight", message).in_file(&output.path));
        }
        Ok(())
    }
}

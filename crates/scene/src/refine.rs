//! From a model's cage to a refined mesh with normals, on either backend.

use planish_gpu::Gpu;
use planish_mesh::Mesh;
use planish_normals::Source;
use planish_subdiv::{subdivide, subdivide_to_limit};
use planish_subdiv_gpu::{GpuEvaluator, Options};

use crate::{Journal, Model, Normals, Problem, Stage, Subdivision, grouped};

impl Model {
    /// The cage with the chosen rules and creases.
    pub(crate) fn prepared(&self, subdivision: &Subdivision, journal: &mut Journal) -> Result<Mesh, Problem> {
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

    /// Subdivides on the CPU. With a `gpu`, the positions and limit normals are then that device's.
    pub(crate) fn refined(
        &self,
        subdivision: &Subdivision,
        gpu: Option<&Gpu>,
        journal: &mut Journal,
    ) -> Result<Mesh, Problem> {
        let (cage, Subdivision { level, limit, .. }) = (self.prepared(subdivision, journal)?, *subdivision);
        if level == 0 {
            return Ok(cage);
        }
        let mesh = journal.time(Stage::Subdivide, || -> Result<Mesh, Problem> {
            let evaluator =
                gpu.map(|gpu| evaluate(gpu, &cage, level, &Options::default().limit(limit))).transpose()?;
            let mesh = if limit { subdivide_to_limit(&cage, level) } else { subdivide(&cage, level) }?;
            match gpu.zip(evaluator) {
                Some((gpu, evaluator)) => Ok(evaluator.read_back(gpu.device(), gpu.queue(), mesh)?),
                None => Ok(mesh),
            }
        })?;
        journal.warnings.extend(self.split_vertices());
        Ok(mesh)
    }

    pub(crate) fn with_normals(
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

/// Subdivides a cage on the GPU, and waits for the result.
pub(crate) fn evaluate(
    gpu: &Gpu,
    cage: &Mesh,
    level: u32,
    options: &Options,
) -> Result<GpuEvaluator, planish_subdiv_gpu::Error> {
    let evaluator = GpuEvaluator::new(gpu.device(), gpu.queue(), cage, level, options)?;
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    evaluator.record(&mut encoder, None);
    planish_gpu::internal::checked(gpu.device(), || gpu.queue().submit([encoder.finish()]))?;
    planish_gpu::internal::wait(gpu.device())?;
    Ok(evaluator)
}

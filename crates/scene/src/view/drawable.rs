//! One object's surface in the GPU's memory, from either backend.

use planish::{Journal, Stage, Subdivision};
use planish_gpu::{Edges, Gpu, GpuMesh};
use planish_mesh::{Labels, Mesh, Problem};
use planish_normals::{Shading, Source, Weight};

use crate::runtime::on_gpu::{self, evaluate};
use crate::view::detail::Sketched;
use crate::view::wanted::Wanted;

#[derive(Debug)]
pub(crate) struct Drawable {
    pub mesh: GpuMesh,
    /// Of each of its parts.
    pub labels: Vec<Labels>,
    pub vertices: u64,
    pub faces: u64,
    pub is_from_gpu: bool,
    pub sketched: Option<Sketched>,
    /// If it has only the faces that show from one place: how that sees it.
    pub thinned: Option<planish_surface::Sight>,
}

impl Drawable {
    /// A mesh of `level` that was refined on the CPU.
    pub(crate) fn uploaded(
        gpu: &Gpu,
        wanted: &Wanted,
        refined: &Mesh,
        level: u32,
        edges: Edges,
        journal: &mut Journal,
    ) -> Result<Self, Problem> {
        let mesh = planish::with_normals(refined, &wanted.normals, wanted.model.path(), journal)?;
        let mut on_gpu = journal.time(Stage::Upload, || GpuMesh::upload(gpu.device(), &mesh, edges))?;
        if mesh.topology().is_refined() {
            // As the GPU backend has it, so that dense lines fade alike on both.
            on_gpu.spacing = planish_gpu::refined_spacing(wanted.cage(), level);
        }
        Ok(Self::new(on_gpu, &mesh))
    }

    /// Of a mesh that has been uploaded.
    pub(crate) fn new(on_gpu: GpuMesh, mesh: &Mesh) -> Self {
        Self {
            mesh: on_gpu,
            labels: mesh.parts().iter().map(|part| part.labels.clone()).collect(),
            vertices: mesh.positions().len() as u64,
            faces: mesh.topology().face_count() as u64,
            is_from_gpu: false,
            sketched: None,
            thinned: None,
        }
    }

    /// The surface made on the GPU and left there, if that is wanted and the GPU can make these normals.
    /// `colored` is the level with colours that are to take the place of the cage's.
    pub(crate) fn made_on_gpu(
        gpu: &Gpu,
        kernels: &planish_subdiv_gpu::Kernels,
        Wanted { model, normals, .. }: &Wanted,
        cage: &Mesh,
        colored: Option<&Mesh>,
        subdivision: &Subdivision,
        journal: &mut Journal,
    ) -> Result<Option<Self>, Problem> {
        let is_flat = normals.shading == Shading::Flat;
        let is_usual = normals.source == Source::Auto
            && (is_flat || normals.weight.unwrap_or_default() == Weight::Angle && !normals.splits());
        if subdivision.level == 0 || !subdivision.is_on_gpu() {
            return Ok(None);
        } else if !is_usual && normals.source != Source::None {
            log::info!("{}: these normals are made on the CPU", model.name());
            return Ok(None);
        }
        let mut of_gpu = Journal::default();
        let options = planish_subdiv_gpu::Options::default().limit(subdivision.refining.limit).flat(is_flat);
        let mut evaluator =
            of_gpu.time(Stage::Subdivide, || evaluate(gpu, kernels, cage, subdivision.level, &options))?;
        if let Some(colored) = colored {
            evaluator.set_attributes(gpu.device(), colored)?;
        } else if cage.uvs().is_some() || cage.colors().is_some() {
            let refined =
                of_gpu.time(Stage::Subdivide, || on_gpu::refined(gpu, kernels, cage, subdivision))?;
            evaluator.set_attributes(gpu.device(), &refined)?;
        }
        journal.merge(&of_gpu);
        Ok(Some(Self {
            mesh: evaluator.mesh().clone(),
            labels: cage.parts().iter().map(|part| part.labels.clone()).collect(),
            vertices: evaluator.plan().vertex_count() as u64,
            faces: evaluator.plan().face_count() as u64,
            is_from_gpu: true,
            sketched: None,
            thinned: None,
        }))
    }
}

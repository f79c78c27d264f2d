//! One object's surface in the GPU's memory, from either backend.

use std::sync::Arc;

use planish_gpu::{Edges, Gpu, GpuMesh};
use planish_mesh::{Labels, Mesh, Prototype};
use planish_normals::{Shading, Source, Weight};
use planish_render::{Placement, curvature_color};

use crate::runtime::on_gpu::{self, evaluate};
use crate::view::curvature::mean_curvature;
use crate::view::detail::Sketched;
use crate::{Backend, Journal, Model, Normals, ObjectId, Problem, Settings, Stage, Subdivision};

/// One cage to build, for all its instances.
#[derive(Clone, Debug)]
pub(crate) struct Wanted {
    pub id: ObjectId,
    pub model: Arc<Model>,
    /// Which of the model's prototypes.
    pub number: usize,
    pub normals: Normals,
    pub curvature: Option<f32>,
    pub placements: Arc<[Placement]>,
    /// Of all the instances of all the model's cages.
    pub all_corners: u64,
}

impl Wanted {
    pub(crate) fn prototype(&self) -> &Prototype {
        &self.model.assembly().prototypes[self.number]
    }

    /// As the file has it.
    pub(crate) fn cage(&self) -> &Mesh {
        &self.prototype().mesh
    }

    /// The settings as they hold for it.
    pub(crate) fn settings(&self, all: &Settings) -> Settings {
        let mut own = all.clone();
        if all.subdivision.leaves(self.prototype()) {
            (own.subdivision.level, own.subdivision.limit) = (0, false);
        }
        own
    }
}

#[derive(Debug)]
pub(crate) struct Drawable {
    pub mesh: GpuMesh,
    /// Of each of its parts.
    pub labels: Vec<Labels>,
    pub vertices: u64,
    pub faces: u64,
    pub is_from_gpu: bool,
    pub sketched: Option<Sketched>,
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
        let mesh =
            colored(wanted.model.source.with_normals(refined, &wanted.normals, journal)?, wanted.curvature)?;
        let mut on_gpu = journal.time(Stage::Upload, || GpuMesh::upload(gpu.device(), &mesh, edges))?;
        if mesh.topology().is_refined() {
            // As the GPU backend has it, so that dense lines fade alike on both.
            on_gpu.spacing = planish_gpu::internal::refined_spacing(wanted.cage(), level);
        }
        Ok(Self {
            mesh: on_gpu,
            labels: mesh.parts().iter().map(|part| part.labels.clone()).collect(),
            vertices: mesh.positions().len() as u64,
            faces: mesh.topology().face_count() as u64,
            is_from_gpu: false,
            sketched: None,
        })
    }

    /// The surface made on the GPU and left there, if that is wanted and the GPU can make these normals.
    pub(crate) fn made_on_gpu(
        gpu: &Gpu,
        kernels: &planish_subdiv_gpu::Kernels,
        Wanted { model, normals, curvature, .. }: &Wanted,
        cage: &Mesh,
        subdivision: &Subdivision,
        journal: &mut Journal,
    ) -> Result<Option<Self>, Problem> {
        let is_flat = normals.shading == Shading::Flat;
        let is_usual = normals.source == Source::Auto
            && (is_flat || normals.weight == Weight::Angle && !normals.splits());
        if subdivision.level == 0 || subdivision.backend != Some(Backend::Gpu) {
            return Ok(None);
        } else if !is_usual && normals.source != Source::None {
            log::info!("{}: these normals are made on the CPU", model.name());
            return Ok(None);
        }
        let (mut own, options) = (
            Journal::default(),
            planish_subdiv_gpu::Options::default().limit(subdivision.limit).flat(is_flat),
        );
        let mut evaluator =
            own.time(Stage::Subdivide, || evaluate(gpu, kernels, cage, subdivision.level, &options))?;
        if cage.uvs().is_some() || cage.colors().is_some() || curvature.is_some() {
            let refined = own.time(Stage::Subdivide, || on_gpu::refined(gpu, kernels, cage, subdivision))?;
            evaluator.set_attributes(gpu.device(), &colored(refined, *curvature)?)?;
        }
        journal.merge(&own);
        Ok(Some(Self {
            mesh: evaluator.mesh().clone(),
            labels: cage.parts().iter().map(|part| part.labels.clone()).collect(),
            vertices: evaluator.plan().vertex_count() as u64,
            faces: evaluator.plan().face_count() as u64,
            is_from_gpu: true,
            sketched: None,
        }))
    }
}

/// Colours a mesh by its curvature, if there is a value for the top of the scale.
fn colored(mesh: Mesh, top: Option<f32>) -> Result<Mesh, planish_mesh::Error> {
    let Some(top) = top else { return Ok(mesh) };
    let colors =
        mean_curvature(&mesh)?.into_iter().map(|curvature| curvature_color(curvature / top)).collect();
    mesh.with_colors(Some(colors))
}

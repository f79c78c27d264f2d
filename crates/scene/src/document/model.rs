use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use planish_gpu::Gpu;
use planish_mesh::{Assembly, Material, Mesh, Part};
use planish_pipeline::internal::on_cpu;

use crate::runtime::on_gpu;
use crate::{Backend, Journal, Normals, Output, Problem, Reading, Saved, Subdivision};

/// A file that has been read: a [`planish_pipeline::Model`] that can be refined on the GPU too.
#[derive(Debug)]
pub struct Model {
    pub(crate) source: planish_pipeline::Model,
    /// No two models have the same.
    pub(crate) serial: u64,
    pub(crate) is_built_in: bool,
    /// Of each instance of each of its cages.
    pub(crate) names: Vec<Vec<Arc<str>>>,
}

impl Model {
    /// Reads a file, or standard input if the path is `-`.
    pub fn read(path: &Path, reading: &Reading) -> Result<Self, Problem> {
        Self::read_objects(path, reading, &[])
    }

    /// See [`planish_pipeline::Model::read_objects`].
    pub fn read_objects(path: &Path, reading: &Reading, patterns: &[String]) -> Result<Self, Problem> {
        Ok(Self::new(planish_pipeline::Model::read_objects(path, reading, patterns)?, false))
    }

    fn new(source: planish_pipeline::Model, is_built_in: bool) -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let mut all = source.assembly().names().into_iter().map(Arc::from);
        let names = source
            .assembly()
            .prototypes
            .iter()
            .map(|own| all.by_ref().take(own.instances.len()).collect())
            .collect();
        Self { source, serial: SERIAL.fetch_add(1, Relaxed), is_built_in, names }
    }

    /// The three objects of the built-in scene.
    pub(crate) fn built_in(reading: &Reading) -> Result<Vec<Self>, Problem> {
        let objects = [
            ("jug", planish_assets::JUG, [0.74, 0.70, 0.62]),
            ("cube", planish_assets::CUBE, [0.10, 0.34, 0.58]),
            ("star", planish_assets::STAR, [0.85, 0.36, 0.07]),
        ];
        let model = |(name, text, color): (&str, &str, [f32; 3])| {
            let (mesh, mut material) = (planish_obj::parse(text.as_bytes(), None)?.mesh, Material::new(name));
            (material.diffuse, material.roughness) = (Some(color), Some(0.38));
            let mut parts: Vec<Part> = mesh.parts().to_vec();
            parts.iter_mut().for_each(|part| part.labels.material = Some(0));
            let mesh = mesh.with_materials(vec![material])?.with_parts(parts)?;
            Ok(Self::new(planish_pipeline::Model::new(Path::new(name), mesh, reading), true))
        };
        objects.into_iter().map(model).collect()
    }

    /// Where it came from.
    pub fn path(&self) -> &Path {
        self.source.path()
    }

    /// The last part of its path, safe to print.
    pub fn name(&self) -> String {
        self.source.name()
    }

    /// Its cages, each with its places.
    pub fn assembly(&self) -> &Assembly {
        self.source.assembly()
    }

    /// All its cages as one.
    pub fn mesh(&self) -> &Mesh {
        self.source.mesh()
    }

    /// What reading it had to tell.
    pub fn journal(&self) -> &Journal {
        self.source.journal()
    }

    /// Its own file, and those of its materials and textures.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.source.files()
    }

    /// See [`planish_pipeline::Model::split_vertices`].
    pub fn split_vertices(&self) -> Option<Problem> {
        self.source.split_vertices()
    }

    /// Like [`planish_pipeline::Model::mesh_for`], on the backend that `subdivision` names.
    pub fn mesh_for(
        &self,
        output: &Output,
        subdivision: &Subdivision,
        normals: &Normals,
        journal: &mut Journal,
    ) -> Result<Mesh, Problem> {
        self.source.merged(&self.assembly_for(output, subdivision, normals, journal)?)
    }

    /// Like [`planish_pipeline::Model::assembly_for`], on the backend that `subdivision` names.
    pub fn assembly_for(
        &self,
        output: &Output,
        subdivision: &Subdivision,
        normals: &Normals,
        journal: &mut Journal,
    ) -> Result<Assembly, Problem> {
        let device = std::cell::OnceCell::new();
        let refine = |cage: &Mesh, subdivision: &Subdivision| match subdivision.backend == Some(Backend::Gpu)
        {
            true => {
                let open = || Gpu::open().map(|gpu| (planish_subdiv_gpu::Kernels::new(gpu.device()), gpu));
                let (kernels, gpu) = device.get_or_init(open).as_ref().map_err(Clone::clone)?;
                on_gpu::refined(gpu, kernels, cage, subdivision)
            }
            false => on_cpu(cage, subdivision),
        };
        self.source.assembly_by(&refine, output, subdivision, normals, journal)
    }

    /// See [`planish_pipeline::Model::save_assembly`].
    pub fn save_assembly(
        &self,
        assembly: &Assembly,
        output: &Output,
        journal: &mut Journal,
        progress: impl Fn(u64) + Sync,
    ) -> Result<Saved, Problem> {
        self.source.save_assembly(assembly, output, journal, progress)
    }

    /// See [`planish_pipeline::Model::save`].
    pub fn save(
        &self,
        mesh: &Mesh,
        output: &Output,
        journal: &mut Journal,
        progress: impl Fn(u64) + Sync,
    ) -> Result<Saved, Problem> {
        self.source.save(mesh, output, journal, progress)
    }
}

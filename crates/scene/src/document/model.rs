use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use planish_mesh::{Assembly, Material, Mesh, Part};
use planish_pipeline::internal::Creasing;

use crate::runtime::on_gpu;
use crate::{Flaws, Journal, Normals, Output, Problem, Reading, Saved, Settings, Subdivision};

/// A file that has been read: a [`planish_pipeline::Model`] that can be refined on the GPU too.
#[derive(Debug)]
pub struct Model {
    pub(crate) source: planish_pipeline::Model,
    /// No two readings of a file have the same.
    pub(crate) serial: u64,
    /// For each cage, what tells its edits from any others. It is 0 for none.
    pub(crate) revisions: Vec<u64>,
    flaws: Box<OnceLock<Vec<Flaws>>>,
    pub(crate) is_built_in: bool,
    /// Of each instance of each of its cages.
    pub(crate) names: Vec<Vec<Arc<str>>>,
}

impl From<planish_pipeline::Model> for Model {
    fn from(source: planish_pipeline::Model) -> Self {
        Self::new(source, false)
    }
}

impl Model {
    /// Reads a file, or standard input if the path is `-`.
    pub fn read(path: &Path, reading: &Reading) -> Result<Self, Problem> {
        Ok(planish_pipeline::Model::read(path, reading)?.into())
    }

    /// Reads files that are to be drawn, or with no paths makes the built-in scene.
    pub(crate) fn read_all(paths: &[std::path::PathBuf], settings: &Settings) -> Result<Vec<Self>, Problem> {
        let read = |path: &std::path::PathBuf| {
            let model = planish_pipeline::Model::read_objects(path, &settings.reading, &settings.objects)?
                .allowing(&settings.allowed)?;
            if model.assembly().total(|mesh| mesh.positions().len() as u64) == 0 {
                return Err(Problem::new("empty", "there is nothing to draw: it has no vertices")
                    .in_file(model.path()));
            }
            Ok(settings.creases.iter().try_fold(model, |model, other| model.with_creases_of(other))?.into())
        };
        if paths.is_empty() { Self::built_in(&settings.reading) } else { paths.iter().map(read).collect() }
    }

    /// With some sharpness over its own.
    pub(crate) fn edited(&self, creasing: &Creasing) -> Result<Self, Problem> {
        let revision = |cage: usize| {
            let mut hasher = DefaultHasher::new();
            creasing.on(cage).for_each(|(ends, sharpness)| (ends, sharpness.to_bits()).hash(&mut hasher));
            creasing.on(cage).next().map_or(0, |_| hasher.finish())
        };
        let (source, revisions) = (
            self.source.with_assembly(creasing.applied(true)?),
            (0..self.revisions.len()).map(revision).collect(),
        );
        Ok(Self { source, revisions, names: self.names.clone(), flaws: Box::default(), ..*self })
    }

    /// Of all its cages together.
    pub(crate) fn revision(&self) -> u64 {
        self.revisions.iter().fold(0, |all, own| all.rotate_left(1).wrapping_add(*own))
    }

    pub(crate) fn flaws(&self) -> &[Flaws] {
        self.flaws.get().unwrap_or_else(|| {
            let flaws = super::flaws::flaws(self.assembly()).unwrap_or_default();
            self.flaws.get_or_init(|| flaws)
        })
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
        let revisions = vec![0; source.assembly().prototypes.len()];
        Self {
            source,
            serial: SERIAL.fetch_add(1, Relaxed),
            revisions,
            flaws: Box::default(),
            is_built_in,
            names,
        }
    }

    /// The three objects of the built-in scene.
    fn built_in(reading: &Reading) -> Result<Vec<Self>, Problem> {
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
        self.source.assembly_by(&on_gpu::on_backend(), output, subdivision, normals, journal)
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

//! Makes what is drawn of each object, layer by layer, through the cache.

use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;

use planish_gpu::{Edges, Gpu, GpuMesh};
use planish_mesh::{Labels, Mesh};
use planish_normals::{Shading, Source, Weight};
use planish_render::{Segment, Segments, Style, curvature_color};

use crate::appearance::Appearance;
use crate::budget::{Budget, Purpose};
use crate::cache::Cache;
use crate::curvature::mean_curvature;
use crate::refine::evaluate;
use crate::{Backend, Journal, Model, Normals, Problem, Settings, Stage, Subdivision, overlay};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Layer {
    Textures(Option<PathBuf>),
    Cage(Subdivision),
    Refined(Subdivision),
    Elements(Subdivision),
    Features(Subdivision),
    NormalLines(Subdivision, Normals),
    /// With the curvature that is wholly red, if that is shown.
    Surface(Subdivision, Normals, Edges, Option<f32>),
}

/// A model's serial number, and a layer of it.
pub(crate) type Key = (u64, Layer);

/// Something, and what making it had to tell.
pub(crate) type Made<T> = Arc<(T, Journal)>;

#[derive(Debug)]
pub(crate) struct Surface {
    pub mesh: GpuMesh,
    /// Of each of its parts.
    pub labels: Vec<Labels>,
    pub vertices: usize,
    pub faces: usize,
    pub is_from_gpu: bool,
}

/// One object to build.
#[derive(Clone, Debug)]
pub(crate) struct Wanted {
    pub model: Arc<Model>,
    pub normals: Normals,
    pub curvature: Option<f32>,
}

/// One object, ready to draw.
#[derive(Clone, Debug)]
pub(crate) struct Built {
    pub wanted: Wanted,
    pub appearance: Made<Appearance>,
    pub surface: Made<Surface>,
    pub overlays: Vec<Made<Segments>>,
}

pub(crate) enum Stop {
    /// Something is not in the cache, and this is no time to make it.
    NotNow,
    Failed(Problem),
}

impl<E: Into<Problem>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

pub(crate) struct Builder<'a> {
    pub gpu: &'a Gpu,
    pub cache: &'a Cache<Key>,
    pub settings: &'a Settings,
    /// Asked before each piece of work.
    pub may_work: &'a dyn Fn() -> bool,
}

impl Builder<'_> {
    /// Checks that the objects fit in memory, with the cache emptied if need be.
    pub(crate) fn make_room(&self, objects: &[Wanted]) -> Result<(), Problem> {
        let cages: Vec<_> = objects.iter().map(|object| (&object.model.mesh, object.normals)).collect();
        let check = || {
            Budget::new(self.settings.reading.max_memory).check_level(
                &cages,
                &self.settings.subdivision,
                Purpose::Drawing,
            )
        };
        let mut without_cache = Budget::new(None);
        without_cache.bytes = without_cache
            .bytes
            .saturating_add(self.cache.bytes())
            .min(self.settings.reading.max_memory.unwrap_or(u64::MAX));
        if check().is_err()
            && without_cache.check_level(&cages, &self.settings.subdivision, Purpose::Drawing).is_ok()
        {
            self.cache.retain(|_| false);
        }
        let blamed = |object: &&Wanted| {
            objects.len() == 1 || {
                let cage = &object.model.mesh;
                planish_subdiv::Size::of(
                    &cage.clone().with_rules(self.settings.subdivision.rules(cage.rules())),
                    self.settings.subdivision.level,
                )
                .is_err()
            }
        };
        check().map_err(|problem| {
            objects.iter().find(blamed).map_or(problem.clone(), |object| problem.in_file(&object.model.path))
        })
    }

    pub(crate) fn build(&self, objects: &[Wanted]) -> Result<Vec<Built>, Stop> {
        let named = |wanted: &Wanted| {
            self.object(wanted).map_err(|stop| match stop {
                Stop::Failed(problem) => problem.in_file(&wanted.model.path).into(),
                Stop::NotNow => stop,
            })
        };
        objects.iter().map(named).collect()
    }

    fn layer<T: Any + Send + Sync>(
        &self,
        model: &Model,
        layer: Layer,
        make: impl FnOnce(&mut Journal) -> Result<(T, u64), Stop>,
    ) -> Result<Made<T>, Stop> {
        let key = (model.serial, layer);
        if let Some(made) = self.cache.get(&key) {
            return Ok(made);
        } else if !(self.may_work)() {
            return Err(Stop::NotNow);
        }
        let mut journal = Journal::default();
        let (value, bytes) = make(&mut journal)?;
        let made = Arc::new((value, journal));
        self.cache.insert(key, made.clone(), bytes);
        Ok(made)
    }

    fn object(&self, wanted: &Wanted) -> Result<Built, Stop> {
        let (model, Settings { subdivision, overlays: shown, display, texture, interactive, .. }) =
            (&*wanted.model, self.settings);
        let appearance = self.layer(model, Layer::Textures(texture.clone()), |journal| {
            let appearance = Appearance::load(self.gpu, model, texture.as_deref(), journal)?;
            let bytes = appearance.bytes;
            Ok((appearance, bytes))
        })?;
        let edges = if *interactive || display.shows_edges() { Edges::With } else { Edges::Without };
        let surface = self.layer(
            model,
            Layer::Surface(*subdivision, wanted.normals, edges, wanted.curvature),
            |journal| {
                let surface = self
                    .on_gpu(wanted, journal)?
                    .map_or_else(|| self.uploaded(wanted, edges, journal), Ok)?;
                let bytes = surface.mesh.bytes();
                Ok((surface, bytes))
            },
        )?;

        let mut overlays = Vec::new();
        let mut add = |is_shown: bool,
                       layer: Layer,
                       make: &dyn Fn() -> Result<Vec<Segment>, Stop>|
         -> Result<(), Stop> {
            let upload = |segments: Vec<Segment>| {
                Ok((Segments::new(self.gpu.device(), &segments)?, size_of_val(&segments[..]) as u64))
            };
            overlays.extend(is_shown.then(|| self.layer(model, layer, |_| upload(make()?))).transpose()?);
            Ok(())
        };
        let has_faces = model.mesh.topology().face_count() > 0;
        add(!has_faces || !model.mesh.elements().is_empty(), Layer::Elements(*subdivision), &|| {
            Ok(if has_faces {
                overlay::elements(&self.refined(model)?.0)
            } else {
                overlay::elements(&model.mesh)
            })
        })?;
        add(shown.features, Layer::Features(*subdivision), &|| {
            Ok(overlay::features(&self.refined(model)?.0))
        })?;
        add(shown.normals, Layer::NormalLines(*subdivision, wanted.normals), &|| {
            let mesh =
                model.with_normals(&self.refined(model)?.0, &wanted.normals, &mut Journal::default())?;
            Ok(overlay::normals(&mesh, wanted.normals.shading == Shading::Flat))
        })?;
        add(shown.cage, Layer::Cage(Subdivision { level: 0, limit: false, ..*subdivision }), &|| {
            Ok(overlay::cage(&model.prepared(subdivision, &mut Journal::default())?)?)
        })?;
        Ok(Built { wanted: wanted.clone(), appearance, surface, overlays })
    }

    /// The refined mesh in the CPU's memory.
    fn refined(&self, model: &Model) -> Result<Made<Mesh>, Stop> {
        let subdivision = &self.settings.subdivision;
        self.layer(model, Layer::Refined(*subdivision), |journal| {
            let mesh = model.refined(
                subdivision,
                Some(self.gpu).filter(|_| subdivision.backend == Some(Backend::Gpu)),
                journal,
            )?;
            let bytes = mesh.bytes();
            Ok((mesh, bytes))
        })
    }

    fn uploaded(&self, wanted: &Wanted, edges: Edges, journal: &mut Journal) -> Result<Surface, Stop> {
        let refined = self.refined(&wanted.model)?;
        journal.merge(&refined.1);
        let mesh =
            colored(wanted.model.with_normals(&refined.0, &wanted.normals, journal)?, wanted.curvature)?;
        if !(self.may_work)() {
            return Err(Stop::NotNow);
        }
        let mut on_gpu = journal.time(Stage::Upload, || GpuMesh::upload(self.gpu.device(), &mesh, edges))?;
        if mesh.topology().is_refined() {
            // As the GPU backend has it, so that dense lines fade alike on both.
            on_gpu.spacing =
                planish_gpu::internal::refined_spacing(&wanted.model.mesh, self.settings.subdivision.level);
        }
        Ok(Surface {
            mesh: on_gpu,
            labels: mesh.parts().iter().map(|part| part.labels.clone()).collect(),
            vertices: mesh.positions().len(),
            faces: mesh.topology().face_count(),
            is_from_gpu: false,
        })
    }

    /// The surface made on the GPU and left there, if that is wanted and the GPU can make these normals.
    fn on_gpu(
        &self,
        Wanted { model, normals, curvature }: &Wanted,
        journal: &mut Journal,
    ) -> Result<Option<Surface>, Stop> {
        let subdivision = &self.settings.subdivision;
        let is_flat = normals.shading == Shading::Flat;
        let is_usual = normals.source == Source::Auto
            && (is_flat || normals.weight == Weight::Angle && !normals.splits());
        if subdivision.level == 0
            || !subdivision.backend.map_or(self.gpu.is_hardware(), |backend| backend == Backend::Gpu)
        {
            return Ok(None);
        } else if !is_usual && normals.source != Source::None {
            log::info!("{}: these normals are made on the CPU", model.name());
            return Ok(None);
        }
        let (mut own, options) = (
            Journal::default(),
            planish_subdiv_gpu::Options::default().limit(subdivision.limit).flat(is_flat),
        );
        let cage = model.prepared(subdivision, &mut own)?;
        let mut evaluator =
            match own.time(Stage::Subdivide, || evaluate(self.gpu, &cage, subdivision.level, &options)) {
                Err(error) if subdivision.backend.is_none() => {
                    log::info!("{}: subdividing on the CPU: {error}", model.name());
                    return Ok(None);
                }
                result => result?,
            };
        if cage.uvs().is_some() || cage.colors().is_some() || curvature.is_some() {
            let refined = model.refined(subdivision, None, &mut own)?;
            evaluator.set_attributes(self.gpu.device(), &colored(refined, *curvature)?)?;
        }
        own.warnings.extend(model.split_vertices());
        journal.merge(&own);
        Ok(Some(Surface {
            mesh: evaluator.mesh().clone(),
            labels: cage.parts().iter().map(|part| part.labels.clone()).collect(),
            vertices: evaluator.plan().vertex_count(),
            faces: evaluator.plan().face_count(),
            is_from_gpu: true,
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

pub(crate) fn shows_curvature(settings: &Settings) -> bool {
    settings.display.style == Style::Curvature && settings.display.mode == planish_render::Mode::Solid
}

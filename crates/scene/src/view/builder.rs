//! Makes what is drawn of each object, layer by layer, through the cache.

use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;

use planish_gpu::{Edges, Gpu};
use planish_mesh::Mesh;
use planish_normals::Shading;
use planish_pipeline::internal::on_cpu;
use planish_render::{Segment, Segments};

use crate::runtime::cache::Cache;
use crate::runtime::on_gpu;
use crate::view::appearance::Appearance;
use crate::view::drawable::{Drawable, Wanted};
use crate::view::overlay;
use crate::{Backend, Journal, Model, Normals, Problem, Settings, Subdivision};

#[derive(Debug)]
#[allow(dead_code, reason = "a layer is known by its debug text")]
enum Layer {
    Textures(Option<PathBuf>),
    Cage(Subdivision),
    Refined(Subdivision),
    Elements(Subdivision),
    Features(Subdivision),
    NormalLines(Subdivision, Normals),
    /// With the curvature that is wholly red, if that is shown.
    Drawable(Subdivision, Normals, Edges, Option<f32>),
}

/// A model's serial number, and a layer of it as text, since settings have floats and so no hash.
pub(crate) type Key = (u64, String);

/// Something, and what making it had to tell.
pub(crate) type Made<T> = Arc<(T, Journal)>;

/// One object, ready to draw.
#[derive(Clone, Debug)]
pub(crate) struct Built {
    pub wanted: Wanted,
    pub appearance: Made<Appearance>,
    pub surface: Made<Drawable>,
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
    pub(crate) fn build(&self, objects: &[Wanted]) -> Result<Vec<Built>, Stop> {
        let named = |wanted: &Wanted| {
            self.object(wanted).map_err(|stop| match stop {
                Stop::Failed(problem) => problem.in_file(wanted.model.path()).into(),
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
        let key = (model.serial, format!("{layer:?}"));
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
            Layer::Drawable(*subdivision, wanted.normals, edges, wanted.curvature),
            |journal| {
                let surface = self.drawable(wanted, edges, journal)?;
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
        let has_faces = model.mesh().topology().face_count() > 0;
        add(!has_faces || !model.mesh().elements().is_empty(), Layer::Elements(*subdivision), &|| {
            Ok(if has_faces {
                overlay::elements(&self.refined(model)?.0)
            } else {
                overlay::elements(model.mesh())
            })
        })?;
        add(shown.features, Layer::Features(*subdivision), &|| {
            Ok(overlay::features(&self.refined(model)?.0))
        })?;
        add(shown.normals, Layer::NormalLines(*subdivision, wanted.normals), &|| {
            let mesh = model.source.with_normals(
                &self.refined(model)?.0,
                &wanted.normals,
                &mut Journal::default(),
            )?;
            Ok(overlay::normals(&mesh, wanted.normals.shading == Shading::Flat))
        })?;
        let mut at_any_level = *subdivision;
        (at_any_level.level, at_any_level.limit) = (0, false);
        add(shown.cage, Layer::Cage(at_any_level), &|| {
            Ok(overlay::cage(&model.source.prepared(subdivision, &mut Journal::default())?)?)
        })?;
        Ok(Built { wanted: wanted.clone(), appearance, surface, overlays })
    }

    fn drawable(&self, wanted: &Wanted, edges: Edges, journal: &mut Journal) -> Result<Drawable, Stop> {
        let subdivision = &self.settings.subdivision;
        if let Some(drawable) = Drawable::made_on_gpu(self.gpu, wanted, subdivision, journal)? {
            return Ok(drawable);
        }
        let refined = self.refined(&wanted.model)?;
        journal.merge(&refined.1);
        if !(self.may_work)() {
            return Err(Stop::NotNow);
        }
        Ok(Drawable::uploaded(self.gpu, wanted, &refined.0, subdivision.level, edges, journal)?)
    }

    /// The refined mesh in the CPU's memory.
    fn refined(&self, model: &Model) -> Result<Made<Mesh>, Stop> {
        let subdivision = &self.settings.subdivision;
        self.layer(model, Layer::Refined(*subdivision), |journal| {
            let refine =
                |cage: &Mesh, subdivision: &Subdivision| match subdivision.backend == Some(Backend::Gpu) {
                    true => on_gpu::refined(self.gpu, cage, subdivision),
                    false => on_cpu(cage, subdivision),
                };
            let mesh = model.source.refined(subdivision, &refine, journal)?;
            let bytes = mesh.bytes();
            Ok((mesh, bytes))
        })
    }
}

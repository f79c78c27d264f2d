//! Makes what is drawn of each object, layer by layer, through the cache.

use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;

use planish_gpu::{Edges, Gpu};
use planish_mesh::{Assembly, INFINITELY_SHARP, Mesh};
use planish_normals::Shading;
use planish_pipeline::internal::{on_cpu, plain_problem, with_one_sided_twins};
use planish_render::{Segment, Segments};
use planish_subdiv_gpu::Kernels;
use planish_surface::LimitSurface;
use planish_surface::internal::Needs;

use crate::runtime::cache::Cache;
use crate::runtime::on_gpu;
use crate::view::appearance::Appearance;
use crate::view::detail::{Sketched, Viewpoint, level};
use crate::view::drawable::{Drawable, Wanted};
use crate::view::overlay;
use crate::{Backend, Journal, Normals, Problem, Settings, Stage, Subdivision};

/// About what the patches of a face of the cage come to.
const PATCH_BYTES: u64 = 2000;

#[derive(Debug)]
#[allow(dead_code, reason = "a layer is known by its debug text")]
enum Layer {
    Textures(Option<PathBuf>),
    /// All of a model's cages, at any level.
    Prepared(Subdivision),
    /// What is to be said of those at a level above 0.
    Advice(Subdivision),
    Cage(Subdivision),
    Refined(Subdivision),
    Surface(Subdivision),
    /// Only the latest is kept, whatever it was seen from.
    Sketch(Subdivision, Normals, Needs),
    Elements(Subdivision),
    Features(Subdivision),
    NormalLines(Subdivision, Normals),
    /// With the curvature that is wholly red, if that is shown.
    Drawable(Subdivision, Normals, Edges, Option<f32>),
}

/// A model's serial number, the number of a cage, and a layer of that as text, since settings have floats and so no hash.
pub(crate) type Key = (u64, usize, String);

/// Something, and what making it had to tell.
pub(crate) type Made<T> = Arc<(T, Journal)>;

/// One cage, ready to draw.
#[derive(Clone, Debug)]
pub(crate) struct Built {
    pub wanted: Wanted,
    /// These three are the whole model's.
    pub appearance: Made<Appearance>,
    pub cages: Made<Assembly>,
    pub advice: Made<()>,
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

#[derive(Clone, Copy)]
pub(crate) struct Builder<'a> {
    pub gpu: &'a Gpu,
    pub kernels: &'a Kernels,
    pub cache: &'a Cache<Key>,
    pub settings: &'a Settings,
    pub viewpoint: Viewpoint,
    /// Whether a sketch must be made for just this viewpoint, so that a picture does not depend on those before.
    pub is_exact: bool,
    /// Asked before each piece of work.
    pub may_work: &'a dyn Fn() -> bool,
}

impl Builder<'_> {
    pub(crate) fn build(&self, objects: &[Wanted]) -> Result<Vec<Built>, Stop> {
        let mut all = Vec::new();
        for cages in objects.chunk_by(|a, b| a.id == b.id) {
            self.model(cages, &mut all).map_err(|stop| match stop {
                Stop::Failed(problem) => problem.in_file(cages[0].model.path()).into(),
                Stop::NotNow => stop,
            })?;
        }
        Ok(all)
    }

    /// Builds some cages of one model.
    fn model(&self, wanted: &[Wanted], all: &mut Vec<Built>) -> Result<(), Stop> {
        let (model, Settings { subdivision, texture, .. }) = (&*wanted[0].model, self.settings);
        let (whole, mut at_any_level) = (Wanted { number: 0, ..wanted[0].clone() }, *subdivision);
        (at_any_level.level, at_any_level.limit) = (0, false);
        let appearance = self.layer(&whole, Layer::Textures(texture.clone()), |journal| {
            let appearance = Appearance::load(self.gpu, model, texture.as_deref(), journal)?;
            let bytes = appearance.bytes;
            Ok((appearance, bytes))
        })?;
        let cages = self.layer(&whole, Layer::Prepared(at_any_level), |journal| {
            let mut cages = model.source.prepared(subdivision, journal)?;
            cages
                .prototypes
                .iter_mut()
                .try_for_each(|cage| with_one_sided_twins(&cage.mesh).map(|mesh| cage.mesh = mesh))?;
            // Most arrays are shared with the model.
            let bytes = cages.prototypes.iter().map(|cage| cage.mesh.bytes() / 4).sum();
            Ok((cages, bytes))
        })?;
        let advise = |journal: &mut Journal| {
            model.source.advise(&cages.0, journal);
            Ok(((), 0))
        };
        let advice = if subdivision.level == 0 {
            Made::default()
        } else {
            self.layer(&whole, Layer::Advice(at_any_level), advise)?
        };
        for wanted in wanted {
            let (settings, cage) = (&wanted.settings(self.settings), &cages.0.prototypes[wanted.number].mesh);
            let builder = Builder { settings, ..*self };
            let (surface, overlays) = (
                builder.surface(wanted, cage, appearance.0.has_textures())?,
                builder.overlays(wanted, cage)?,
            );
            all.push(Built {
                wanted: wanted.clone(),
                appearance: appearance.clone(),
                cages: cages.clone(),
                advice: advice.clone(),
                surface,
                overlays,
            });
        }
        Ok(())
    }

    fn layer<T: Any + Send + Sync>(
        &self,
        wanted: &Wanted,
        layer: Layer,
        make: impl FnOnce(&mut Journal) -> Result<(T, u64), Stop>,
    ) -> Result<Made<T>, Stop> {
        self.layer_if(wanted, layer, |_| true, make)
    }

    /// Makes a layer again unless the one that is kept `will_do`.
    fn layer_if<T: Any + Send + Sync>(
        &self,
        wanted: &Wanted,
        layer: Layer,
        will_do: impl FnOnce(&T) -> bool,
        make: impl FnOnce(&mut Journal) -> Result<(T, u64), Stop>,
    ) -> Result<Made<T>, Stop> {
        let key = (wanted.model.serial, wanted.number, format!("{layer:?}"));
        if let Some(made) = self.cache.get::<(T, Journal)>(&key).filter(|made| will_do(&made.0)) {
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

    fn surface(&self, wanted: &Wanted, cage: &Mesh, is_textured: bool) -> Result<Made<Drawable>, Stop> {
        let Settings { subdivision, display, interactive, .. } = self.settings;
        if wanted.is_sketched(self.settings) {
            return self.sketch(wanted, cage, is_textured);
        }
        let edges = if *interactive || display.shows_edges() { Edges::With } else { Edges::Without };
        self.layer(
            wanted,
            Layer::Drawable(*subdivision, wanted.normals, edges, wanted.curvature),
            |journal| {
                let surface = self.drawable(wanted, cage, edges, journal)?;
                let bytes = surface.mesh.bytes();
                Ok((surface, bytes))
            },
        )
    }

    fn overlays(&self, wanted: &Wanted, cage: &Mesh) -> Result<Vec<Made<Segments>>, Stop> {
        let (Settings { subdivision, overlays: shown, .. }, is_sketched) =
            (self.settings, wanted.is_sketched(self.settings));
        let subdivision = &if is_sketched { wanted.stand_in(subdivision) } else { *subdivision };
        let refined = || self.refined(wanted, cage, subdivision);
        let mut overlays = Vec::new();
        let mut add = |is_shown: bool,
                       layer: Layer,
                       make: &dyn Fn() -> Result<Vec<Segment>, Stop>|
         -> Result<(), Stop> {
            let upload = |segments: Vec<Segment>| {
                Ok((Segments::new(self.gpu.device(), &segments)?, size_of_val(&segments[..]) as u64))
            };
            overlays.extend(is_shown.then(|| self.layer(wanted, layer, |_| upload(make()?))).transpose()?);
            Ok(())
        };
        add(cage.is_cloud() || !cage.elements().is_empty(), Layer::Elements(*subdivision), &|| {
            Ok(overlay::elements(&refined()?.0))
        })?;
        add(shown.features && !is_sketched, Layer::Features(*subdivision), &|| {
            Ok(overlay::features(&refined()?.0))
        })?;
        add(shown.normals, Layer::NormalLines(*subdivision, wanted.normals), &|| {
            let mesh =
                wanted.model.source.with_normals(&refined()?.0, &wanted.normals, &mut Journal::default())?;
            Ok(overlay::normals(&mesh, wanted.normals.shading == Shading::Flat))
        })?;
        let mut at_any_level = *subdivision;
        (at_any_level.level, at_any_level.limit) = (0, false);
        add(shown.cage, Layer::Cage(at_any_level), &|| Ok(overlay::cage(cage)?))?;
        Ok(overlays)
    }

    /// Whether an object's sketch, if it is one, will do from the viewpoint.
    pub(crate) fn is_suited(&self, wanted: &Wanted, drawable: &Drawable, is_textured: bool) -> bool {
        drawable.sketched.as_ref().is_none_or(|Sketched { scope, .. }| {
            let sight = self.viewpoint.sight(wanted, self.settings, is_textured);
            scope.sight == sight || !self.is_exact && scope.suits(&sight)
        })
    }

    fn sketch(&self, wanted: &Wanted, cage: &Mesh, is_textured: bool) -> Result<Made<Drawable>, Stop> {
        let subdivision = self.settings.subdivision;
        let sight = self.viewpoint.sight(wanted, self.settings, is_textured);
        let make = |journal: &mut Journal| {
            // No sharpness that can decay outlasts level 10.
            let mut shared = subdivision;
            (shared.level, shared.limit) = (subdivision.level.min(INFINITELY_SHARP as u32), false);
            let surface = self.layer(wanted, Layer::Surface(shared), |journal| {
                let cage = level(&subdivision).cage(cage)?;
                let surface =
                    journal.time(Stage::Subdivide, || LimitSurface::new(&cage)).map_err(plain_problem)?;
                Ok((surface, PATCH_BYTES * cage.topology().face_count() as u64))
            })?;
            journal.merge(&surface.1);
            let drawable = Drawable::sketched(self.gpu, wanted, &surface.0, self.settings, &sight, journal)?;
            let bytes = drawable.mesh.bytes();
            Ok((drawable, bytes))
        };
        let will_do = |kept: &Drawable| self.is_suited(wanted, kept, is_textured);
        self.layer_if(wanted, Layer::Sketch(subdivision, wanted.normals, sight.needs), will_do, make)
    }

    fn drawable(
        &self,
        wanted: &Wanted,
        cage: &Mesh,
        edges: Edges,
        journal: &mut Journal,
    ) -> Result<Drawable, Stop> {
        let subdivision = &self.settings.subdivision;
        if let Some(drawable) =
            Drawable::made_on_gpu(self.gpu, self.kernels, wanted, cage, subdivision, journal)?
        {
            return Ok(drawable);
        }
        let refined = self.refined(wanted, cage, subdivision)?;
        journal.merge(&refined.1);
        if !(self.may_work)() {
            return Err(Stop::NotNow);
        }
        Ok(Drawable::uploaded(self.gpu, wanted, &refined.0, subdivision.level, edges, journal)?)
    }

    /// The refined mesh in the CPU's memory.
    fn refined(&self, wanted: &Wanted, cage: &Mesh, subdivision: &Subdivision) -> Result<Made<Mesh>, Stop> {
        self.layer(wanted, Layer::Refined(*subdivision), |journal| {
            if subdivision.level == 0 {
                return Ok((cage.clone(), 0));
            }
            let mesh =
                journal.time(Stage::Subdivide, || match subdivision.backend == Some(Backend::Gpu) {
                    true => on_gpu::refined(self.gpu, self.kernels, cage, subdivision),
                    false => on_cpu(cage, subdivision),
                })?;
            let bytes = mesh.bytes();
            Ok((mesh, bytes))
        })
    }
}

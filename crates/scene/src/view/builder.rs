//! Makes what is drawn of each object, layer by layer, through the cache.

use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;

use planish_gpu::{Edges, Gpu, GpuMesh};
use planish_mesh::{Assembly, Mesh};
use planish_pipeline::internal::{Budget, on_cpu, with_one_sided_twins};
use planish_render::Segments;
use planish_subdiv_gpu::Kernels;
use planish_surface::internal::Needs;

use crate::document::settings::Quantity;
use crate::runtime::cache::Cache;
use crate::runtime::on_gpu;
use crate::view::appearance::Appearance;
use crate::view::coarse::Gaps;
use crate::view::contour::Contours;
use crate::view::drawable::Drawable;
use crate::view::viewpoint::Viewpoint;
use crate::view::wanted::Wanted;
use crate::{Backend, Journal, Normals, Problem, Settings, Stage, Subdivision};

/// Which measure, of which instance, and from what.
pub(super) type Gauge = (Quantity, usize, Option<PathBuf>);

#[derive(Debug)]
#[allow(dead_code, reason = "a layer is known by its debug text")]
pub(super) enum Layer {
    Textures(Option<PathBuf>),
    /// All of a model's cages, at any level.
    Prepared(Subdivision),
    /// What is to be said of those at a level above 0.
    Advice(Subdivision),
    Reference(Subdivision, PathBuf),
    Cage(Subdivision),
    Body(Subdivision),
    Gaps(Subdivision),
    Refined(Subdivision),
    Surface(Subdivision),
    /// Only the latest is kept, whatever it was seen from. The flag is whether it has silhouettes.
    Sketch(Subdivision, Normals, Needs, bool),
    /// A lower level in the place of this one.
    Coarse(Subdivision, u32),
    Contours(Subdivision),
    Values(Subdivision, Gauge),
    Elements(Subdivision),
    Features(Subdivision),
    /// On a light background, or a dark one.
    HardEdges(Subdivision, bool),
    NormalLines(Subdivision, Normals),
    /// With the value that is wholly red, if a measure is shown.
    Drawable(Subdivision, Normals, Edges, Option<(Gauge, f32)>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    /// The model's.
    pub serial: u64,
    /// Of the edits that the layer depends on.
    pub revision: u64,
    cage: usize,
    /// As text, since settings have floats and so no hash.
    layer: String,
}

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
    /// If a lower level may do: what decides that, and which is drawn.
    pub coarse: Option<(Gaps, Option<u32>)>,
    /// The value at the top of the legend.
    pub top: Option<f32>,
    pub lines: Lines,
}

/// What is drawn over a cage's surface.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lines {
    pub marks: Vec<Made<Segments>>,
    /// A sketch has its own features and contours.
    pub features: Vec<Made<Segments>>,
    pub contours: Option<Made<Contours>>,
    pub cage: Option<(Made<Segments>, Made<GpuMesh>)>,
}

impl Built {
    /// As it is subdivided.
    pub(crate) fn cage(&self) -> &Mesh {
        &self.cages.0.prototypes[self.wanted.number].mesh
    }
}

/// The settings for what is the same at every level.
pub(super) fn at_any_level(mut subdivision: Subdivision) -> Subdivision {
    (subdivision.level, subdivision.limit) = (0, false);
    subdivision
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
    /// What is left once the meshes have their room, and how many files share that.
    pub spare: Option<(Budget, u64)>,
    /// Asked before each piece of work.
    pub may_work: &'a dyn Fn() -> bool,
}

impl Builder<'_> {
    pub(crate) fn build(&self, objects: &[Wanted]) -> Result<Vec<Built>, Stop> {
        let (mut all, top) = (Vec::new(), self.top(objects)?);
        for cages in objects.chunk_by(|a, b| a.id == b.id) {
            self.model(cages, top, &mut all).map_err(|stop| match stop {
                Stop::Failed(problem) => problem.in_file(cages[0].model.path()).into(),
                Stop::NotNow => stop,
            })?;
        }
        Ok(all)
    }

    pub(super) fn prepared(&self, wanted: &Wanted) -> Result<Made<Assembly>, Stop> {
        let subdivision = at_any_level(self.settings.subdivision);
        self.layer(wanted, Layer::Prepared(subdivision), |journal| {
            let mut cages = wanted.model.source.prepared(&subdivision, journal)?;
            for cage in &mut cages.prototypes {
                if cage.is_polygonal {
                    cage.mesh = cage.mesh.without_holes()?;
                }
                cage.mesh = with_one_sided_twins(&cage.mesh)?;
            }
            // Most arrays are shared with the model.
            let bytes = cages.prototypes.iter().map(|cage| cage.mesh.bytes() / 4).sum();
            Ok((cages, bytes))
        })
    }

    /// Builds some cages of one model.
    fn model(&self, wanted: &[Wanted], top: Option<f32>, all: &mut Vec<Built>) -> Result<(), Stop> {
        let (model, Settings { subdivision, texture, .. }) = (&*wanted[0].model, self.settings);
        let appearance = self.layer(&wanted[0], Layer::Textures(texture.clone()), |journal| {
            let appearance =
                Appearance::load(self.gpu, model, texture.as_deref(), self.texture_budget(model), journal)?;
            let bytes = appearance.bytes;
            Ok((appearance, bytes))
        })?;
        let cages = self.prepared(&wanted[0])?;
        let advise = |journal: &mut Journal| {
            model.source.advise(&cages.0, journal);
            Ok(((), 0))
        };
        let advice = if subdivision.level == 0 {
            Made::default()
        } else {
            self.layer(&wanted[0], Layer::Advice(at_any_level(*subdivision)), advise)?
        };
        for wanted in wanted {
            let (settings, cage) = (&wanted.settings(self.settings), &cages.0.prototypes[wanted.number].mesh);
            let builder = Builder { settings, ..*self };
            let coarse = builder.coarseness(wanted, cage)?;
            let surface = match coarse.and_then(|coarse| coarse.1) {
                Some(level) => builder.coarse(wanted, cage, level),
                None if wanted.is_sketched(settings) => {
                    builder.sketch(wanted, cage, appearance.0.has_textures())
                }
                None => builder.whole(wanted, cage, top),
            }?;
            let (appearance, cages, advice) = (appearance.clone(), cages.clone(), advice.clone());
            let lines = builder.lines(wanted, &cages.0.prototypes[wanted.number].mesh)?;
            all.push(Built {
                wanted: wanted.clone(),
                appearance,
                cages,
                advice,
                surface,
                coarse,
                top,
                lines,
            });
        }
        Ok(())
    }

    pub(super) fn layer<T: Any + Send + Sync>(
        &self,
        wanted: &Wanted,
        layer: Layer,
        make: impl FnOnce(&mut Journal) -> Result<(T, u64), Stop>,
    ) -> Result<Made<T>, Stop> {
        self.layer_if(wanted, layer, |_| true, make)
    }

    /// Makes a layer again unless the one that is kept `will_do`.
    pub(super) fn layer_if<T: Any + Send + Sync>(
        &self,
        wanted: &Wanted,
        layer: Layer,
        will_do: impl FnOnce(&T) -> bool,
        make: impl FnOnce(&mut Journal) -> Result<(T, u64), Stop>,
    ) -> Result<Made<T>, Stop> {
        let (cage, revision) =
            if matches!(layer, Layer::Textures(_) | Layer::Advice(_) | Layer::Reference(..)) {
                (0, 0)
            } else if matches!(layer, Layer::Prepared(_)) {
                (0, wanted.model.revision())
            } else {
                (wanted.number, wanted.model.revisions[wanted.number])
            };
        let key = Key { serial: wanted.model.serial, revision, cage, layer: format!("{layer:?}") };
        if let Some(made) = self.cache.get::<(T, Journal)>(&key).filter(|made| will_do(&made.0)) {
            return Ok(made);
        } else if !(self.may_work)() {
            return Err(Stop::NotNow);
        }
        let mut journal = Journal::default();
        let (value, bytes) = make(&mut journal)?;
        let made = Arc::new((value, journal));
        (if matches!(layer, Layer::Textures(_)) { Cache::pin } else { Cache::insert })(
            self.cache,
            key,
            made.clone(),
            bytes,
        );
        Ok(made)
    }

    /// The refined mesh in the CPU's memory.
    pub(super) fn refined(
        &self,
        wanted: &Wanted,
        cage: &Mesh,
        subdivision: &Subdivision,
    ) -> Result<Made<Mesh>, Stop> {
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

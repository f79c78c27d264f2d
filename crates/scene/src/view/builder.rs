//! Makes what is drawn of each object, layer by layer, through the cache.
//!
//! A *layer* is one step on the way from a model to a picture: its prepared cages, a refined mesh, the buffers of that.
//! Each is kept under a key of just the settings that it depends on. So when a setting changes, everything is simply
//! asked for again, and only the layers that depend on that setting are made anew. The window first asks with no
//! leave to work, which succeeds at once if all is in the cache, and otherwise hands the same request to the worker.

use std::any::Any;
use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;

use planish::{Budget, Journal, Normals, Stage, Subdivision, on_cpu, with_one_sided_twins};
use planish_gpu::{Edges, Gpu, GpuMesh};
use planish_mesh::{Asset, Mesh, Problem};
use planish_render::Segments;
use planish_subdiv_gpu::Kernels;
use planish_surface::Needs;

use crate::Settings;
use crate::document::settings::Quantity;
use crate::runtime::cache::Cache;
use crate::runtime::on_gpu;
use crate::view::appearance::Appearance;
use crate::view::coarse::Gaps;
use crate::view::contour::Contours;
use crate::view::drawable::Drawable;
use crate::view::moving::Moving;
use crate::view::viewpoint::Viewpoint;
use crate::view::wanted::Wanted;

/// Which measure, of which instance, and from what.
pub(super) type Gauge = (Quantity, usize, Option<PathBuf>);

/// A layer, with the settings that it depends on.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Layer {
    Textures(Option<PathBuf>),
    /// All of a model's cages, at any level.
    Prepared(Subdivision),
    /// The same at rest and with their rigs, to be posed.
    Rigged(Subdivision),
    /// What a level has in every pose.
    Moving(Subdivision),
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
    /// The cage with the normals that it is drawn with.
    Lit(Subdivision, Normals),
    /// Those of its faces that show. Only the latest is kept, as of a sketch.
    Thinned(Subdivision, Normals),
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

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Key {
    /// The model's.
    pub serial: u64,
    /// Of the edits that the layer depends on.
    pub revision: u64,
    cage: usize,
    layer: Layer,
}

/// No setting is ever NaN.
impl Eq for Key {}

/// Floats have no hash, so keys that differ only in their settings share one. A cage has few of those.
impl Hash for Key {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.serial, self.revision, self.cage, std::mem::discriminant(&self.layer)).hash(hasher);
    }
}

impl Key {
    #[allow(clippy::wildcard_enum_match_arm, reason = "all the others are of one cage")]
    fn new(wanted: &Wanted, layer: Layer) -> Self {
        let of_model = Self { serial: wanted.model.serial, revision: 0, cage: 0, layer };
        match of_model.layer {
            Layer::Textures(_) | Layer::Advice(_) | Layer::Reference(..) => of_model,
            Layer::Prepared(_) | Layer::Rigged(_) => Self { revision: wanted.model.revision(), ..of_model },
            _ => Self { revision: wanted.model.revisions[wanted.number], cage: wanted.number, ..of_model },
        }
    }
}

/// Something, and what making it had to tell.
pub(crate) type Made<T> = Arc<(T, Journal)>;

/// One cage, ready to draw.
#[derive(Clone, Debug)]
pub(crate) struct Built {
    pub wanted: Wanted,
    /// These three are the whole model's.
    pub appearance: Made<Appearance>,
    pub cages: Made<Asset>,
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
    subdivision.level = 0;
    subdivision.refining.limit = false;
    subdivision
}

/// Most arrays of prepared cages are shared with the model.
fn unshared_bytes(cages: &Asset) -> u64 {
    cages.each_once(|cage| cage.bytes() / 4)
}

/// A model's cages as they are drawn, and what they take.
fn for_drawing(
    model: &planish::Model,
    subdivision: &Subdivision,
    journal: &mut Journal,
) -> Result<(Asset, u64), Stop> {
    let mut cages = planish::prepare(model, &subdivision.rules, journal)?;
    for cage in &mut cages.prototypes {
        if cage.is_polygonal {
            cage.mesh = cage.mesh.without_holes()?;
        }
        cage.mesh = with_one_sided_twins(&cage.mesh)?;
    }
    if subdivision.level > 0 {
        planish::hold_borders(&mut cages, &model.budget())?;
    }
    let bytes = unshared_bytes(&cages);
    Ok((cages, bytes))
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
        let top = self.top(objects)?;
        let mut all = Vec::new();
        for cages in objects.chunk_by(|a, b| a.id == b.id) {
            self.model(cages, top, &mut all).map_err(|stop| match stop {
                Stop::Failed(problem) => problem.in_file(cages[0].model.path()).into(),
                Stop::NotNow => stop,
            })?;
        }
        Ok(all)
    }

    pub(super) fn prepared(&self, wanted: &Wanted) -> Result<Made<Asset>, Stop> {
        let mut subdivision = at_any_level(self.settings.subdivision);
        // Borders need holding only above level 0.
        if wanted.model.asset().instances().nth(1).is_some() {
            subdivision.level = self.settings.subdivision.level.min(1);
        }
        self.layer(wanted, Layer::Prepared(subdivision), |journal| {
            // Interpolating goes by the pose, and all else that prepares a cage does not.
            let mut cages = match wanted.at_rest().filter(|_| !subdivision.rules.interpolate) {
                Some((rest, pose)) => {
                    let rigged = self.layer(&rest, Layer::Rigged(subdivision), |journal| {
                        for_drawing(&rest.model, &subdivision, journal)
                    })?;
                    journal.merge(&rigged.1);
                    planish::posed(&rigged.0, pose)?
                }
                None if wanted.model.asset().has_rig() => {
                    for_drawing(
                        &wanted.model.with_asset(wanted.model.asset().frozen()),
                        &subdivision,
                        journal,
                    )?
                    .0
                }
                None => for_drawing(&wanted.model, &subdivision, journal)?.0,
            };
            let drawn = [planish_mesh::Kind::corner_colors(), planish::straight_sides()];
            for cage in &mut cages.prototypes {
                cage.mesh = cage.mesh.clone().with_only(|kind| kind.is_common() || drawn.contains(kind));
            }
            let bytes = unshared_bytes(&cages);
            Ok((cages, bytes))
        })
    }

    /// Builds some cages of one model.
    fn model(&self, wanted: &[Wanted], top: Option<f32>, all: &mut Vec<Built>) -> Result<(), Stop> {
        let model = &*wanted[0].model;
        let Settings { subdivision, texture, .. } = self.settings;
        let appearance = self.layer(&wanted[0], Layer::Textures(texture.clone()), |journal| {
            let appearance =
                Appearance::load(self.gpu, model, texture.as_deref(), self.texture_budget(model), journal)?;
            let bytes = appearance.bytes;
            Ok((appearance, bytes))
        })?;
        let cages = self.prepared(&wanted[0])?;
        let advise = |journal: &mut Journal| {
            planish::advise(model, &cages.0, &subdivision.rules, journal);
            Ok(((), 0))
        };
        let advice = if subdivision.level == 0 {
            Made::default()
        } else {
            self.layer(&wanted[0], Layer::Advice(at_any_level(*subdivision)), advise)?
        };
        for wanted in wanted {
            let settings = &wanted.settings(self.settings);
            let cage = &cages.0.prototypes[wanted.number].mesh;
            let builder = Builder { settings, ..*self };
            let coarse = builder.coarseness(wanted, cage)?;
            let surface = match coarse.and_then(|coarse| coarse.1) {
                Some(level) => builder.coarse(wanted, cage, level),
                None if wanted.is_sketched(settings) => {
                    builder.sketch(wanted, cage, appearance.0.has_textures())
                }
                None if builder.may_thin(wanted, cage) => builder.thinned(wanted, cage),
                None => builder.whole(wanted, cage, top),
            }?;
            let lines = builder.lines(wanted, cage)?;
            all.push(Built {
                wanted: wanted.clone(),
                appearance: appearance.clone(),
                cages: cages.clone(),
                advice: advice.clone(),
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
        let key = Key::new(wanted, layer);
        if let Some(made) = self.cache.get::<(T, Journal)>(&key).filter(|made| will_do(&made.0)) {
            return Ok(made);
        } else if !(self.may_work)() {
            return Err(Stop::NotNow);
        }
        let mut journal = Journal::default();
        let (value, bytes) = make(&mut journal)?;
        let made = Arc::new((value, journal));
        if matches!(key.layer, Layer::Textures(_)) {
            self.cache.pin(key, made.clone(), bytes);
        } else {
            self.cache.insert(key, made.clone(), bytes);
        }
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
            let is_plain = !subdivision.is_on_gpu()
                && !subdivision.refining.limit
                && subdivision.rules.treat_as != Some(planish::TreatAs::Surface);
            let plan = |(rest, _): (Wanted, _)| {
                self.layer(&rest, Layer::Moving(*subdivision), |_| {
                    let moving = Moving::new(cage, subdivision.level)?;
                    let bytes = moving.bytes();
                    Ok((moving, bytes))
                })
            };
            let moving =
                wanted.at_rest().filter(|_| is_plain && wanted.is_bending()).map(plan).transpose()?;
            let mesh = journal.time(Stage::Subdivide, || {
                if let Some(moving) = moving {
                    moving.0.refined(cage)
                } else if subdivision.is_on_gpu() {
                    on_gpu::refined(self.gpu, self.kernels, cage, subdivision)
                } else {
                    on_cpu(cage, subdivision)
                }
            })?;
            let bytes = mesh.bytes();
            Ok((mesh, bytes))
        })
    }
}

//! The layers of a cage's surface: all of a level, a sketch of it, or a lower one.

use planish::{Journal, Reference, Stage};
use planish_gpu::{Edges, GpuMesh};
use planish_mesh::{INFINITELY_SHARP, Mesh};
use planish_normals::{Options, corner_normals};
use planish_render::{Mode, curvature_color};
use planish_surface::{LimitSurface, Sight};

use crate::document::settings::Quantity;
use crate::view::builder::{Builder, Built, Gauge, Layer, Made, Stop, at_any_level};
use crate::view::coarse::Gaps;
use crate::view::detail::{Sketched, level, sketch_of};
use crate::view::drawable::Drawable;
use crate::view::measure::Measured;
use crate::{Detail, Settings};

use crate::view::thinning::{FEWEST_THINNED, Sieve};
use crate::view::wanted::Wanted;

fn with_bytes(drawable: Drawable) -> Result<(Drawable, u64), Stop> {
    let bytes = drawable.mesh.bytes();
    Ok((drawable, bytes))
}

impl Builder<'_> {
    /// Whether what has been built will do from the viewpoint.
    pub(crate) fn is_suited(&self, Built { wanted, surface, coarse, appearance, .. }: &Built) -> bool {
        coarse.is_none_or(|(gaps, level)| self.lower_level(wanted, &gaps) == level)
            && self.suits(wanted, &surface.0, appearance.0.has_textures())
    }

    fn suits(&self, wanted: &Wanted, drawable: &Drawable, is_textured: bool) -> bool {
        if let Some(sight) = drawable.thinned {
            return sight == self.thinning_sight(wanted);
        }
        drawable.sketched.as_ref().is_none_or(|Sketched { scope, .. }| {
            let sight = self.viewpoint.sight(wanted, self.settings, is_textured);
            scope.sight == sight || !self.is_exact && scope.suits(&sight)
        })
    }

    pub(super) fn sketch(
        &self,
        wanted: &Wanted,
        cage: &Mesh,
        is_textured: bool,
    ) -> Result<Made<Drawable>, Stop> {
        let subdivision = self.settings.subdivision;
        let sight = self.viewpoint.sight(wanted, self.settings, is_textured);
        let make = |journal: &mut Journal| {
            // No sharpness that can decay outlasts level 10.
            let mut shared = subdivision;
            shared.level = subdivision.level.min(INFINITELY_SHARP as u32);
            shared.refining.limit = false;
            let surface = self.layer(wanted, Layer::Surface(shared), |journal| {
                let cage = level(&subdivision).cage(cage)?;
                let surface = journal.time(Stage::Subdivide, || LimitSurface::new(&cage))?;
                let kept = planish_surface::likely_kept_bytes(&cage);
                Ok((surface.keeping_patches(kept), planish_surface::surface_bytes(&cage) + kept))
            })?;
            journal.merge(&surface.1);
            let sketch = sketch_of(
                &surface.0,
                self.settings,
                &sight,
                wanted.model.budget().beside(self.cache.pinned_bytes()),
                journal,
            )?;
            with_bytes(Drawable::sketched(self.gpu, wanted, sketch, self.settings, journal)?)
        };
        let layer =
            Layer::Sketch(subdivision, wanted.normals, sight.needs, self.settings.shows_silhouettes());
        self.layer_if(wanted, layer, |kept| self.suits(wanted, kept, is_textured), make)
    }

    /// Whether a cage is drawn as it is, just once, and shows only at the centres of pixels.
    pub(super) fn may_thin(&self, wanted: &Wanted, cage: &Mesh) -> bool {
        let Settings { subdivision, display, detail, interactive, .. } = self.settings;
        let is_for_one_picture =
            !interactive && self.viewpoint.least_depth.is_none() && wanted.placements.len() == 1;
        let is_plain = display.mode == Mode::Solid
            && !display.shows_edges()
            && !display.ambient_occlusion
            && !display.shadow
            && self.settings.quantity().is_none();

        *detail == Detail::Auto
            && subdivision.level == 0
            && !self.gpu.is_hardware()
            && cage.topology().triangle_count() >= FEWEST_THINNED
            && is_for_one_picture
            && is_plain
            && !wanted.is_among_clear
    }

    /// Thinning takes as long for a small picture as for a large one. So until one is asked for it is for no pixels, and keeps no faces.
    fn thinning_sight(&self, wanted: &Wanted) -> Sight {
        let sight = self.viewpoint.sight(wanted, self.settings, false);
        if self.viewpoint.is_provisional { Sight { height: 0.0, ..sight } } else { sight }
    }

    pub(super) fn thinned(&self, wanted: &Wanted, cage: &Mesh) -> Result<Made<Drawable>, Stop> {
        let subdivision = self.settings.subdivision;
        let sight = self.thinning_sight(wanted);
        let make = |journal: &mut Journal| {
            let lit = self.layer(wanted, Layer::Lit(subdivision, wanted.normals), |for_cache| {
                let lit = planish::with_normals(cage, &wanted.normals, wanted.model.path(), for_cache)?;
                // The time counts only toward the picture that had to wait for it.
                journal.timings = std::mem::take(&mut for_cache.timings);
                let bytes = lit.bytes().saturating_sub(cage.bytes());
                Ok((lit, bytes))
            })?;
            journal.merge(&lit.1);
            let sieve =
                (sight.height > 0.0).then(|| Sieve::new(&lit.0, sight, wanted.ball(), self.viewpoint.size));
            let shows = |face| sieve.as_ref().is_some_and(|sieve| sieve.keeps(face));
            let upload = || GpuMesh::upload_some(self.gpu.device(), &lit.0, &shows);
            let on_gpu = journal.time(Stage::Upload, upload)?;
            with_bytes(Drawable { thinned: Some(sight), ..Drawable::new(on_gpu, &lit.0) })
        };
        self.layer_if(
            wanted,
            Layer::Thinned(subdivision, wanted.normals),
            |kept| self.suits(wanted, kept, false),
            make,
        )
    }

    fn lower_level(&self, wanted: &Wanted, gaps: &Gaps) -> Option<u32> {
        let sight = self.viewpoint.sight(wanted, self.settings, false);
        let ball = wanted.ball();
        gaps.level_for(sight.pixel(ball).0, self.settings.subdivision.level)
    }

    pub(super) fn coarseness(
        &self,
        wanted: &Wanted,
        cage: &Mesh,
    ) -> Result<Option<(Gaps, Option<u32>)>, Stop> {
        if !wanted.may_be_coarse(self.settings) {
            return Ok(None);
        }
        let subdivision = at_any_level(self.settings.subdivision);
        let gaps =
            self.layer(wanted, Layer::Gaps(subdivision), |_| Ok((Gaps::of(cage, &subdivision)?, 0)))?.0;
        Ok(Some((gaps, self.lower_level(wanted, &gaps))))
    }

    /// A lower level, with the counts of the one that was asked for.
    pub(super) fn coarse(&self, wanted: &Wanted, cage: &Mesh, level: u32) -> Result<Made<Drawable>, Stop> {
        let subdivision = self.settings.subdivision;
        let mut lower = at_any_level(self.settings.subdivision);
        lower.level = level;
        self.layer(wanted, Layer::Coarse(subdivision, level), |journal| {
            let mesh = self.refined(wanted, cage, &lower)?.0.clone();
            let normals =
                journal.time(Stage::Normals, || corner_normals(&mesh, &Options::default().creases(true)))?;
            let mut drawable = Drawable::uploaded(
                self.gpu,
                wanted,
                &mesh.with_normals(Some(normals))?,
                level,
                Edges::Without,
                journal,
            )?;
            let size = wanted.size(&subdivision, subdivision.level);
            (drawable.vertices, drawable.faces) = size.map_or((0, 0), |size| (size.vertices, size.faces));
            with_bytes(drawable)
        })
    }

    pub(super) fn whole(
        &self,
        wanted: &Wanted,
        cage: &Mesh,
        top: Option<f32>,
    ) -> Result<Made<Drawable>, Stop> {
        let Settings { subdivision, display, interactive, .. } = self.settings;
        let edges = if *interactive || display.shows_edges() { Edges::With } else { Edges::Without };
        let scale = self.gauge(wanted).zip(top);
        self.layer(wanted, Layer::Drawable(*subdivision, wanted.normals, edges, scale.clone()), |journal| {
            let mut colored = None;
            if let Some((gauge, top)) = scale {
                let values = self.values(wanted, cage, gauge)?;
                journal.merge(&values.1);
                let colors = values.0.iter().map(|value| curvature_color(value / top)).collect();
                colored = Some(self.refined(wanted, cage, subdivision)?.0.clone().with_colors(Some(colors))?);
            }
            if let Some(drawable) = Drawable::made_on_gpu(
                self.gpu,
                self.kernels,
                wanted,
                cage,
                colored.as_ref(),
                subdivision,
                journal,
            )? {
                return with_bytes(drawable);
            }
            let refined = self.refined(wanted, cage, subdivision)?;
            journal.merge(&refined.1);
            if !(self.may_work)() {
                return Err(Stop::NotNow);
            }
            with_bytes(Drawable::uploaded(
                self.gpu,
                wanted,
                colored.as_ref().unwrap_or(&refined.0),
                subdivision.level,
                edges,
                journal,
            )?)
        })
    }

    fn gauge(&self, wanted: &Wanted) -> Option<Gauge> {
        let quantity = self.settings.quantity()?;
        Some((
            quantity,
            wanted.first,
            self.settings.reference.clone().filter(|_| quantity == Quantity::Distance),
        ))
    }

    /// The measure at each vertex of the level.
    fn values(&self, wanted: &Wanted, cage: &Mesh, gauge: Gauge) -> Result<Made<Vec<f32>>, Stop> {
        let Settings { subdivision, reading, .. } = self.settings;
        self.layer(wanted, Layer::Values(*subdivision, gauge.clone()), |journal| {
            let refined = self.refined(wanted, cage, subdivision)?;
            // Only a level of a cage has places on a limit surface.
            let level = if refined.0.topology().is_refined() { subdivision.level } else { 0 };
            let measured = Measured { cage, refined: &refined.0, level, placement: wanted.in_file() };
            let Some(path) = gauge.2 else {
                return Ok((
                    measured.curvature(gauge.0 == Quantity::Gaussian)?,
                    4 * refined.0.positions().len() as u64,
                ));
            };
            let rules = at_any_level(*subdivision);
            let reference = self.layer(wanted, Layer::Reference(rules, path.clone()), |journal| {
                let other = planish::read(&path, &reading.for_other_file())?;
                journal.merge(other.journal());
                let reference =
                    Reference::new(&other, wanted.model.asset(), wanted.space, &rules.rules, journal)
                        .map_err(|problem| problem.in_file(&path))?;
                Ok((reference, 4 * other.asset().total(Mesh::bytes)))
            })?;
            journal.merge(&reference.1);
            Ok((measured.distances(&reference.0)?, 4 * refined.0.positions().len() as u64))
        })
    }

    /// The value at the top of the legend, if there is one.
    pub(super) fn top(&self, objects: &[Wanted]) -> Result<Option<f32>, Stop> {
        let Some((quantity, first)) = self.settings.quantity().zip(objects.first()) else { return Ok(None) };
        let range = self.settings.range.filter(|&range| range > 0.0);
        let mut all = Vec::new();
        for wanted in objects.iter().filter(|_| quantity == Quantity::Distance && range.is_none()) {
            let settings = &wanted.settings(self.settings);
            let cages = self.prepared(wanted)?;
            let values = |gauge| {
                Builder { settings, ..*self }.values(wanted, &cages.0.prototypes[wanted.number].mesh, gauge)
            };
            all.extend(self.gauge(wanted).map(values).transpose()?);
        }
        Ok(range.or_else(|| {
            Some(quantity.top(first.scene_size, all.iter().flat_map(|made| made.0.iter().copied())))
        }))
    }
}

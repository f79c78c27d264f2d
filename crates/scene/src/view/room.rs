//! Makes sure that what is to be drawn fits in memory. What is on the device counts too.

use planish_mesh::{Material, TextureSlot};
use planish_pipeline::internal::{Budget, Load, Purpose};
use planish_surface::internal::{likely_kept_bytes, surface_bytes};

use crate::view::appearance::Appearance;
use crate::view::builder::Builder;
use crate::view::wanted::Wanted;
use crate::{Model, Problem};

/// What a frame takes for each part of each instance, and what a cage's buffers and layers take however small they are.
const PER_DRAW: u64 = 3200;
const PER_CAGE: u64 = 16_000;
/// For each corner of a cage, the least that a sketch has of it.
const PER_SKETCHED_CORNER: u64 = 400;
/// For each point of a cloud or a line.
const PER_DOT: u64 = 220;
/// For each pixel, the images in which see-through layers are put in order.
const PER_CLEAR_PIXEL: u64 = 76;
/// What the driver takes to compile the shaders for those layers and for textures.
const CLEAR_SHADERS: u64 = 22_000_000;
/// A software driver keeps about this much for each triangle or line of a submission until it has drawn them all.
const PER_SUBMITTED: u64 = 500;
const SMALL_SUBMISSION: u64 = 1 << 17;

/// How many points of a mesh are drawn as such, or as the ends of lines.
pub(crate) fn dots(mesh: &planish_mesh::Mesh) -> u64 {
    let listed = mesh.elements().iter().map(|element| element.vertices.len()).sum();
    (if mesh.is_cloud() { mesh.positions().len() } else { listed }) as u64
}

/// How much may be submitted at once, if memory is what limits that.
pub(crate) fn most_per_submission(gpu: &planish_gpu::Gpu, max_memory: Option<u64>) -> Option<u64> {
    (!gpu.is_hardware() && Budget::new(max_memory).bytes < 4 << 30).then_some(SMALL_SUBMISSION)
}

impl Builder<'_> {
    /// Checks that the objects fit in memory, with the cache emptied if need be.
    pub(crate) fn make_room(&mut self, objects: &[Wanted], [width, height]: [u32; 2]) -> Result<(), Problem> {
        let (settings, subdivision) = (self.settings, &self.settings.subdivision);
        let (cages, models) = (
            || objects.iter().filter(|object| object.first == 0),
            Vec::from_iter(objects.chunk_by(|a, b| a.id == b.id).map(|cages| &*cages[0].model)),
        );
        let loads = Vec::from_iter(cages().map(|object| {
            let highest = match object.is_sketched(settings) {
                _ if subdivision.leaves(object.prototype()) => 0,
                true => object.may_be_coarse(settings).into(),
                false => u32::MAX,
            };
            Load { cage: object.cage(), normals: object.normals, copies: 0, highest }
        }));
        let draws = |object: &Wanted| {
            PER_CAGE + PER_DRAW * (object.placements.len() * object.cage().parts().len().max(1)) as u64
        };
        let own = |object: &Wanted| {
            let (cage, corners) = (object.cage(), object.cage().topology().indices().len() as u64);
            PER_DOT * dots(cage)
                + if object.is_sketched(settings) {
                    surface_bytes(cage) + likely_kept_bytes(cage) + PER_SKETCHED_CORNER * corners
                } else {
                    0
                }
        };
        let drawn = |object: &Wanted| {
            let corners = (object.cage().topology().indices().len() as u64)
                .saturating_mul(1 << (2 * subdivision.level.min(15)));
            corners
                .saturating_add(dots(object.cage()))
                .saturating_mul(object.placements.len() as u64)
                .min(SMALL_SUBMISSION)
        };
        let submitted =
            objects.iter().filter(|_| !self.gpu.is_hardware()).map(drawn).sum::<u64>().min(SMALL_SUBMISSION);
        let may_be_clear = |own: &Material| {
            own.opacity.is_some_and(|opacity| opacity < 1.0)
                || [TextureSlot::Diffuse, TextureSlot::Opacity]
                    .iter()
                    .any(|slot| own.textures.contains_key(slot))
        };
        let has_layers = settings.texture.is_some()
            || cages().flat_map(|object| object.cage().materials()).any(may_be_clear);
        let layers = (u64::from(width) * u64::from(height)).saturating_mul(PER_CLEAR_PIXEL).min(u64::MAX / 4);
        let others = if has_layers { layers + CLEAR_SHADERS } else { 0 }
            + objects.iter().map(draws).chain(cages().map(own)).sum::<u64>()
            + PER_SUBMITTED * submitted;
        let held = models.iter().map(|model| model.source.bytes()).sum::<u64>() + self.cache.pinned_bytes();
        let spare = |cached: u64, images: u64| {
            let budget =
                Budget::new(settings.reading.max_memory).beside(held + cached).taking(others + images);
            budget.check_level(&loads, subdivision, Purpose::Drawing).map(|bytes| budget.taking(bytes))
        };
        let without_cache = |_| {
            // A level that cannot be had in any case is no reason to forget the others.
            spare(0, 0).inspect(|_| self.cache.clear())
        };
        // The refusal's figure is for the textures too, unless those are loaded already.
        let with_images = |problem| {
            let least = models
                .iter()
                .filter(|_| self.cache.pinned_bytes() == 0)
                .map(|model| Appearance::least_bytes(model, settings.texture.as_deref()));
            spare(0, least.sum()).err().unwrap_or(problem)
        };
        let blamed = |object: &&Wanted| {
            let cage = object.cage().clone().with_rules(subdivision.rules(object.cage().rules()));
            models.len() == 1 || planish_subdiv::Size::at_most(&cage, subdivision.level).is_err()
        };
        let named = |problem: Problem| {
            cages().find(blamed).map_or(problem.clone(), |object| problem.in_file(object.model.path()))
        };
        let budget =
            spare(self.cache.bytes(), 0).or_else(without_cache).map_err(with_images).map_err(named)?;
        self.spare = Some((budget, models.len() as u64));
        Ok(())
    }

    /// The budget for a model's textures, and the share of that which they should keep to.
    pub(super) fn texture_budget(&self, model: &Model) -> (Budget, u64) {
        let (budget, files) = self.spare.unwrap_or_else(|| (model.source.budget(), 1));
        // The window must have room for the levels that will be asked for next.
        (budget, budget.bytes / files / if self.settings.interactive { 2 } else { 1 })
    }
}

//! Makes sure that what is to be drawn fits in memory. What is on the device counts too.

use planish_pipeline::internal::{Budget, Load, PATCHES, Purpose};

use crate::view::appearance::Appearance;
use crate::view::builder::Builder;
use crate::view::wanted::Wanted;
use crate::{Model, Problem};

/// What a frame takes for each part of each instance, and what a cage's buffers and layers take however small they are.
const PER_DRAW: u64 = 2500;
const PER_CAGE: u64 = 16_000;
/// For each face of a cage, the tables of its surface and the least that a sketch has of it.
const PER_SKETCHED_FACE: u64 = PATCHES + 1500;

impl Builder<'_> {
    /// Checks that the objects fit in memory, with the cache emptied if need be.
    pub(crate) fn make_room(&mut self, objects: &[Wanted]) -> Result<(), Problem> {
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
        let sketched = cages()
            .filter(|object| object.is_sketched(settings))
            .map(|object| object.cage().topology().indices().len() as u64 / 4);
        let others = objects.iter().map(draws).sum::<u64>() + PER_SKETCHED_FACE * sketched.sum::<u64>();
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

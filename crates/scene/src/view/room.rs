//! Makes sure that what is to be drawn fits in memory.

use planish_pipeline::internal::{Budget, Load, Purpose};

use crate::Problem;
use crate::view::builder::Builder;
use crate::view::wanted::Wanted;

impl Builder<'_> {
    /// Checks that the objects fit in memory, with the cache emptied if need be.
    pub(crate) fn make_room(&self, objects: &[Wanted]) -> Result<(), Problem> {
        let refined = || {
            objects.iter().filter(|object| {
                object.first == 0
                    && !self.settings.subdivision.leaves(object.prototype())
                    && !object.is_sketched(self.settings)
            })
        };
        let cages = Vec::from_iter(refined().map(|object| Load {
            cage: object.cage(),
            normals: object.normals,
            copies: 0,
        }));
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
            objects.iter().all(|other| other.id == object.id) || {
                let cage = object.cage();
                planish_subdiv::Size::of(
                    &cage.clone().with_rules(self.settings.subdivision.rules(cage.rules())),
                    self.settings.subdivision.level,
                )
                .is_err()
            }
        };
        check().map_err(|problem| {
            refined().find(blamed).map_or(problem.clone(), |object| problem.in_file(object.model.path()))
        })
    }
}

//! Makes sure that what is to be drawn fits in memory. What is on the device counts too.

use planish::{Budget, Load, check_level};
use planish_gpu::GpuMesh;
use planish_mesh::{Material, Problem, TextureSlot};
use planish_surface::{likely_kept_bytes, surface_bytes};

use crate::view::appearance::Appearance;
use crate::view::builder::Builder;
use crate::view::wanted::Wanted;
use crate::{Model, Settings};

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

/// One of the objects for each cage. Its instances may be spread over several.
fn cages(objects: &[Wanted]) -> impl Iterator<Item = &Wanted> {
    objects.iter().filter(|object| object.first == 0)
}

fn corners(object: &Wanted) -> u64 {
    object.cage().topology().indices().len() as u64
}

/// What is refined of a cage. One that is sketched needs at most its first level.
fn load<'a>(object: &'a Wanted, settings: &Settings) -> Load<'a> {
    let highest = if object.is_sketched(settings) {
        object.may_be_coarse(settings).into()
    } else {
        object.highest_level(settings)
    };
    Load { cage: object.cage(), normals: object.normals, keeps_normals: false, copies: 0, highest }
}

/// What a cage's points, lines and sketch take.
fn cage_bytes(object: &Wanted, settings: &Settings) -> u64 {
    let cage = object.cage();
    let sketch = || surface_bytes(cage) + likely_kept_bytes(cage) + PER_SKETCHED_CORNER * corners(object);
    let surface = if object.treatment(settings) == planish::Treatment::Unfacet {
        planish::unfaceting_bytes(cage, object.settings(settings).subdivision.level).min(1 << 50)
    } else if object.is_sketched(settings) {
        sketch()
    } else {
        0
    };
    PER_DOT * dots(cage) + surface
}

fn draw_bytes(object: &Wanted) -> u64 {
    PER_CAGE + PER_DRAW * (object.placements.len() * object.cage().parts().len().max(1)) as u64
}

/// What a software driver holds of one submission.
fn submission_bytes(objects: &[Wanted], level: u32) -> u64 {
    let drawn = |object: &Wanted| {
        let each =
            corners(object).saturating_mul(4u64.saturating_pow(level)).saturating_add(dots(object.cage()));
        each.saturating_mul(object.placements.len() as u64)
    };
    PER_SUBMITTED * objects.iter().map(drawn).fold(0, u64::saturating_add).min(SMALL_SUBMISSION)
}

pub(super) fn may_be_clear(material: &Material) -> bool {
    let has_alpha =
        [TextureSlot::Diffuse, TextureSlot::Opacity].iter().any(|slot| material.textures.contains_key(slot));
    has_alpha || material.opacity.is_some_and(|opacity| opacity < 1.0)
}

impl Builder<'_> {
    /// What a picture takes beside its refined meshes and its textures.
    fn frame_bytes(&self, objects: &[Wanted], [width, height]: [u32; 2]) -> u64 {
        let mut bytes: u64 = objects.iter().map(draw_bytes).sum();
        bytes += cages(objects).map(|object| cage_bytes(object, self.settings)).sum::<u64>();
        if !self.gpu.is_hardware() {
            bytes += submission_bytes(objects, self.settings.subdivision.level);
        }
        if self.settings.texture.is_some()
            || cages(objects).flat_map(|object| object.cage().materials()).any(may_be_clear)
        {
            let layers = (u64::from(width) * u64::from(height)).saturating_mul(PER_CLEAR_PIXEL);
            bytes = layers.saturating_add(bytes + CLEAR_SHADERS);
        }
        bytes
    }

    /// Checks that the objects fit in memory, with the cache emptied if need be.
    pub(crate) fn make_room(&mut self, objects: &[Wanted], size: [u32; 2]) -> Result<(), Problem> {
        let settings = self.settings;
        let models: Vec<&Model> =
            objects.chunk_by(|a, b| a.id == b.id).map(|cages| &*cages[0].model).collect();
        let loads: Vec<Load> = cages(objects).map(|object| load(object, settings)).collect();
        let held = models.iter().map(|model| model.bytes()).sum::<u64>() + self.cache.pinned_bytes();
        let budget =
            Budget::new(settings.reading.max_memory).beside(held).taking(self.frame_bytes(objects, size));
        let left_by_meshes = |budget: Budget| {
            check_level(&budget, &loads, &settings.subdivision, &GpuMesh::peak_bytes)
                .map(|bytes| budget.taking(bytes))
        };

        // A level that cannot be had in any case is no reason to forget the others.
        let spare = left_by_meshes(budget.beside(self.cache.bytes()))
            .or_else(|_| left_by_meshes(budget).inspect(|_| self.cache.clear()));
        let mut refusal = match spare {
            Ok(spare) => {
                self.spare = Some((spare, models.len() as u64));
                return Ok(());
            }
            Err(refusal) => refusal,
        };
        // Its figure is for the textures too, unless those are loaded already.
        if self.cache.pinned_bytes() == 0 {
            let textures =
                models.iter().map(|model| Appearance::least_bytes(model, settings.texture.as_deref()));
            refusal = left_by_meshes(budget.taking(textures.sum())).err().unwrap_or(refusal);
        }
        let is_to_blame = |object: &&Wanted| {
            let cage =
                object.cage().clone().with_rules(settings.subdivision.rules.over(object.cage().rules()));
            models.len() == 1 || planish_subdiv::Size::at_most(&cage, settings.subdivision.level).is_err()
        };
        Err(match cages(objects).find(is_to_blame) {
            Some(object) => refusal.in_file(object.model.path()),
            None => refusal,
        })
    }

    /// The budget for a model's textures, and the share of that which they should keep to.
    pub(super) fn texture_budget(&self, model: &Model) -> (Budget, u64) {
        let (budget, files) = self.spare.unwrap_or_else(|| (model.budget(), 1));
        // The window must have room for the levels that will be asked for next.
        (budget, budget.bytes / files / if self.settings.interactive { 2 } else { 1 })
    }
}

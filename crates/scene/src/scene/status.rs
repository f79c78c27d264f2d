//! What a scene has to say about what is on screen.

use std::path::PathBuf;

use planish::{Journal, grouped};

use crate::view::drawable::Drawable;
use crate::{ObjectId, Scene};

/// The size of what is on screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// The level.
    pub level: u32,
    /// Of all objects.
    pub vertices: u64,
    /// Of all objects.
    pub faces: u64,
    /// The GPU memory of their meshes.
    pub bytes: u64,
    /// The memory of everything that is kept to come back to.
    pub cached_bytes: u64,
    /// Whether they were subdivided on the GPU and left there.
    pub is_from_gpu: bool,
    /// Whether some edges are too close to tell apart, and have given way to a coarser level's.
    pub hides_edges: bool,
}

impl Scene {
    /// The size of what is on screen, if anything is.
    pub fn statistics(&self) -> Option<Statistics> {
        let surfaces = || self.shown.objects.iter().map(|built| &built.surface.0);
        let total = |count: fn(&Drawable) -> u64| {
            let counts =
                self.shown.objects.iter().map(|built| {
                    count(&built.surface.0).saturating_mul(built.wanted.placements.len() as u64)
                });
            counts.fold(0, u64::saturating_add)
        };
        surfaces().next().map(|first| Statistics {
            level: self.shown.settings.subdivision.level,
            vertices: total(|surface| surface.vertices),
            faces: total(|surface| surface.faces),
            bytes: surfaces().map(|surface| surface.mesh.bytes()).sum(),
            cached_bytes: self.shared.cache.bytes(),
            is_from_gpu: first.is_from_gpu,
            hides_edges: surfaces()
                .flat_map(|surface| &surface.sketched)
                .any(|sketched| sketched.scope.hides_edges),
        })
    }

    /// What making the objects on screen had to tell.
    pub fn journal(&self) -> Journal {
        let mut all = Journal::default();
        for cages in self.shown.objects.chunk_by(|a, b| a.wanted.id == b.wanted.id) {
            let of_model = [
                cages[0].wanted.model.journal(),
                &cages[0].appearance.1,
                &cages[0].cages.1,
                &cages[0].advice.1,
            ];
            of_model
                .into_iter()
                .chain(cages.iter().map(|built| &built.surface.1))
                .for_each(|journal| all.merge(journal));
        }
        all
    }

    /// What exports and pictures have had to tell since the last call.
    pub fn take_news(&mut self) -> Journal {
        std::mem::take(&mut self.journal)
    }

    /// The window's title, for the level on screen.
    pub fn title(&self) -> String {
        let Some(Statistics { level, faces, .. }) = self.statistics() else { return "planish".to_owned() };
        let first = &self.shown.objects[0].wanted.model;
        let others = self.shown.ids().count() - 1;
        let name = match others {
            _ if first.is_built_in => "built-in scene".to_owned(),
            0 => first.name(),
            _ => format!("{} and {others} more", first.name()),
        };
        format!("{name} - level {level} - {} faces - planish", grouped(faces))
    }

    /// The linear colour of each file, for a key to them.
    pub fn colors(&self) -> Vec<(ObjectId, [f32; 3])> {
        let tints = crate::view::tints::tints(&self.document);
        let color = |built: &crate::view::builder::Built| {
            let material = built.surface.0.labels.first().and_then(|labels| labels.material);
            tints
                .get(&built.wanted.id)
                .copied()
                .unwrap_or(built.appearance.0.look(built.cage(), material).color)
        };
        self.shown
            .objects
            .chunk_by(|a, b| a.wanted.id == b.wanted.id)
            .map(|cages| (cages[0].wanted.id, color(&cages[0])))
            .collect()
    }

    /// The name of each morph target of the open files, with its weight in the pose.
    pub fn target_weights(&self) -> Vec<(&str, f32)> {
        let mut seen = std::collections::HashSet::new();
        let mut all = Vec::new();
        for cage in self.document.posed_models().flat_map(|model| &model.asset().prototypes) {
            let names = cage.mesh.morph_targets().map(|(name, _)| name);
            all.extend(
                names
                    .zip(cage.target_weights(&self.document.settings.pose.weights))
                    .filter(|&(name, _)| seen.insert(name)),
            );
        }
        all
    }

    /// The value at the top of the legend, if there is one.
    pub fn range(&self) -> Option<f32> {
        self.shown.objects.first()?.top
    }

    /// A name to save an object's cage under: `NAME-creased.obj`, or `.usda` if it has a unit, which OBJ would lose.
    pub fn cage_name(&self, id: ObjectId) -> Option<PathBuf> {
        let model = &self.document.objects.get(id)?.model;
        let stem = model.path().file_stem()?.to_string_lossy();
        let ending = if model.asset().meters_per_unit.is_some() { "usda" } else { "obj" };
        Some(format!("{}-creased.{ending}", stem.strip_suffix("-creased").unwrap_or(&stem)).into())
    }

    /// A name to export an object under, beside its file: `NAME-level3.obj`, or `.glb` if it has a unit.
    pub fn export_name(&self, id: ObjectId) -> Option<PathBuf> {
        let model = &self.document.objects.get(id)?.model;
        let stem = model.path().file_stem()?.to_string_lossy();
        let ending = if model.asset().meters_per_unit.is_some() { "glb" } else { "obj" };
        Some(
            model
                .path()
                .with_file_name(format!("{stem}-level{}.{ending}", self.shown.settings.subdivision.level)),
        )
    }
}

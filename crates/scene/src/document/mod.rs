//! What is open, and what has been chosen.

pub(crate) mod command;
pub(crate) mod model;
pub(crate) mod object;
pub(crate) mod settings;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use planish_pipeline::internal::{Stamp, stamp};
use slotmap::SlotMap;

use self::model::Model;
use self::object::{Object, ObjectId, group_name};
use self::settings::Settings;
use crate::Problem;

/// The open files, and the settings last asked for.
#[derive(Default)]
pub(crate) struct Document {
    pub settings: Settings,
    pub objects: SlotMap<ObjectId, Object>,
    /// The objects, in the order that their files were given.
    pub order: Vec<ObjectId>,
    /// Empty for the built-in scene.
    pub paths: Vec<PathBuf>,
}

impl Document {
    pub(crate) fn objects(&self) -> impl ExactSizeIterator<Item = (ObjectId, &Object)> {
        self.order.iter().map(|&id| (id, &self.objects[id]))
    }

    pub(crate) fn models(&self) -> impl Iterator<Item = &Model> {
        self.objects().map(|(_, object)| &*object.model)
    }

    /// Every file that the picture depends on, as it was when it was read.
    pub(crate) fn stamps(&self) -> Vec<(PathBuf, Stamp)> {
        let of_model = |model: &Model| {
            let files = model.files().chain(self.settings.texture.as_deref());
            Vec::from_iter(files.map(|path| {
                (path.to_owned(), if path == model.path() { model.source.stamp() } else { stamp(path) })
            }))
        };
        self.models().flat_map(of_model).collect()
    }

    /// Opens new files, or takes new versions of the open ones. Returns false for a reload of files that are gone.
    pub(crate) fn replace_models(&mut self, models: Vec<Model>, is_reload: bool) -> Result<bool, Problem> {
        let files = models.iter().filter(|model| !model.is_built_in);
        let paths: Vec<PathBuf> = files.map(|model| model.path().to_owned()).collect();
        // A save that was cut off before its faces reads without an error.
        let has_faces =
            |model: &Model| model.assembly().total(|mesh| mesh.topology().face_count() as u64) > 0;
        if !is_reload {
            self.objects.clear();
            self.order.clear();
        } else if paths != self.paths {
            return Ok(false);
        } else if let Some((new, _)) =
            models.iter().zip(self.models()).find(|(new, old)| has_faces(old) && !has_faces(new))
        {
            return Err(
                Problem::new("empty", "this save has no faces, so the last one is kept").in_file(new.path())
            );
        }
        for (slot, model) in models.into_iter().enumerate() {
            let instances = model.assembly().instances().zip(model.names.iter().flatten());
            let groups = instances
                .flat_map(|((mesh, _), name)| mesh.parts().iter().map(|part| group_name(name, &part.labels)))
                .collect();
            let model = Arc::new(model);
            match self.order.get(slot) {
                Some(&id) => (self.objects[id].model, self.objects[id].groups) = (model, groups),
                None => self.order.push(self.objects.insert(Object {
                    model,
                    groups,
                    normals: None,
                    hidden: HashSet::new(),
                })),
            }
        }
        self.paths = paths;
        Ok(true)
    }
}

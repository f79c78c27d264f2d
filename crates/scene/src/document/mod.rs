//! What is open, and what has been chosen.

pub(crate) mod command;
pub(crate) mod edits;
pub(crate) mod flaws;
pub(crate) mod handle;
pub(crate) mod model;
pub(crate) mod object;
pub(crate) mod settings;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use planish::{Journal, Stamp, refuse_inputs, stamp};
use planish_mesh::{Code, Problem};
use slotmap::SlotMap;

use self::edits::History;
use self::handle::Handle;
use self::model::Model;
use self::object::{Object, ObjectId};
use self::settings::Settings;

/// The open files, and the settings last asked for.
#[derive(Default)]
pub(crate) struct Document {
    pub settings: Settings,
    pub objects: SlotMap<ObjectId, Object>,
    /// The objects, in the order that their files were given.
    pub order: Vec<ObjectId>,
    /// Empty for the built-in scene.
    pub paths: Vec<PathBuf>,
    pub selection: BTreeSet<Handle>,
    pub history: History,
}

impl Document {
    pub(crate) fn objects(&self) -> impl ExactSizeIterator<Item = (ObjectId, &Object)> {
        self.order.iter().map(|&id| (id, &self.objects[id]))
    }

    pub(crate) fn models(&self) -> impl Iterator<Item = &Model> {
        self.objects().map(|(_, object)| &*object.model)
    }

    /// Those as they are drawn.
    pub(crate) fn posed_models(&self) -> impl Iterator<Item = &Model> {
        self.objects().map(|(_, object)| &**object.posed())
    }

    /// Brings all to the pose of the settings.
    pub(crate) fn pose(&mut self) -> Result<(), Problem> {
        self.objects.values_mut().try_for_each(|object| object.set_pose(&self.settings.pose))
    }

    /// Goes to the time and the clip that the files were opened with.
    pub(crate) fn take_first_pose(&mut self) -> Result<(), Problem> {
        let reading = &self.settings.reading;
        let playable =
            self.models().min_by_key(|model| model.asset().clips.is_empty()).filter(|_| self.settings.plays);
        let named = |model: &Model| {
            planish::pose_named(model.asset(), reading.clip.as_deref(), reading.time)
                .map_err(|problem| problem.in_file(model.path()))
        };
        self.settings.pose = playable.map(named).transpose()?.unwrap_or_default();
        Ok(())
    }

    /// Every file that the picture depends on, as it was when it was read.
    pub(crate) fn stamps(&self) -> Vec<(PathBuf, Stamp)> {
        let of_model = |model: &Model| {
            let files = model.files().chain(self.settings.files());
            Vec::from_iter(files.map(|path| {
                (path.to_owned(), if path == model.path() { model.stamp() } else { stamp(path) })
            }))
        };
        self.models().flat_map(of_model).collect()
    }

    /// Fails if a path is one of the open files, or of the files that those refer to.
    pub(crate) fn refuse_inputs(&self, path: &std::path::Path) -> Result<(), Problem> {
        refuse_inputs(path, self.models().flat_map(|model| model.files()).chain(self.settings.files()))
    }

    /// Takes the files' own level if the settings say so. Returns what the first says is up, if the settings ask for that.
    pub(crate) fn take_from_files(&mut self) -> Option<Option<planish_mesh::Axis>> {
        let level = self.models().filter(|model| !model.is_built_in).map(|model| model.level()).max();
        if let Some(level) = level.filter(|&level| self.settings.takes_level && level > 0) {
            self.settings.subdivision.level = level;
        }
        self.models().next().map(|model| model.asset().up).filter(|_| self.settings.takes_up)
    }

    /// Shows the next file alone, or the first if several are shown.
    pub(crate) fn show_next_alone(&mut self) {
        let shown = Vec::from_iter(
            (0..self.order.len()).filter(|&slot| self.objects[self.order[slot]].is_visible(None)),
        );
        let next = if let [only] = shown[..] { (only + 1) % self.order.len() } else { 0 };
        for (slot, &id) in self.order.iter().enumerate() {
            self.objects[id].set_visible(None, slot == next);
        }
    }

    /// Opens new files, or takes new versions of the open ones. Returns false for a reload of files that are gone.
    pub(crate) fn replace_models(
        &mut self,
        models: Vec<Model>,
        is_reload: bool,
        journal: &mut Journal,
    ) -> Result<bool, Problem> {
        let files = models.iter().filter(|model| !model.is_built_in);
        let paths: Vec<PathBuf> = files.map(|model| model.path().to_owned()).collect();
        // A save that was cut off before its faces reads without an error.
        let has_faces = |model: &Model| model.asset().total(|mesh| mesh.topology().face_count() as u64) > 0;
        if !is_reload {
            self.objects.clear();
            (self.order, self.selection, self.history) = Default::default();
        } else if paths != self.paths {
            return Ok(false);
        } else if let Some((new, _)) =
            models.iter().zip(self.models()).find(|(new, old)| has_faces(old) && !has_faces(new))
        {
            return Err(Problem::new(Code::Empty, "this save has no faces, so the last one is kept")
                .in_file(new.path()));
        }
        for (slot, model) in models.into_iter().enumerate() {
            let model = Arc::new(model);
            let Some(&id) = self.order.get(slot) else {
                self.order.push(self.objects.insert(Object::new(model)));
                continue;
            };
            let old = self.objects[id].read.clone();
            self.objects[id].take(model, journal)?;
            self.carry_selection(id, old.asset())?;
        }
        self.paths = paths;
        Ok(true)
    }
}

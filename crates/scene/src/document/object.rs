use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use planish::{Creasing, Journal, Normals};
use planish_mesh::{Labels, Problem};

use super::edits::Edits;
use crate::{Flaws, Model};

slotmap::new_key_type! {
    /// Names an object for as long as its file is open.
    pub struct ObjectId;
}

/// An open file.
#[derive(Debug)]
pub struct Object {
    /// As its file has it, and with the edits.
    pub(crate) read: Arc<Model>,
    pub(crate) model: Arc<Model>,
    /// That in the pose of the settings, unless it is at rest.
    posed: Option<Arc<Model>>,
    pub(crate) edits: Edits,
    /// The version of the edits that was last saved.
    pub(crate) saved: u64,
    pub(crate) normals: Option<Normals>,
    pub(crate) groups: BTreeSet<String>,
    /// `None` stands for the whole object.
    pub(crate) hidden: HashSet<Option<String>>,
}

/// Of some faces of an instance. That has no name in a file whose faces name their objects.
pub(crate) fn group_name(instance: &str, labels: &Labels) -> String {
    let object = Some(instance).filter(|name| !name.is_empty()).or(labels.object.as_deref());
    let names: Vec<&str> = object.into_iter().chain(labels.group.as_deref()).collect();
    if names.is_empty() { "(no group)".to_owned() } else { planish_mesh::printable(&names.join(" / ")) }
}

fn groups(model: &Model) -> BTreeSet<String> {
    let instances = model.asset().instances().zip(model.names.iter().flatten());
    instances
        .flat_map(|((mesh, _), name)| mesh.parts().iter().map(|part| group_name(name, &part.labels)))
        .collect()
}

impl Object {
    pub(crate) fn new(model: Arc<Model>) -> Self {
        let creasing = Creasing { cages: model.asset().clone(), ..Creasing::default() };
        let edits = Edits { creasing: Arc::new(creasing), version: 0 };
        Self {
            groups: groups(&model),
            read: model.clone(),
            model,
            posed: None,
            edits,
            saved: 0,
            normals: None,
            hidden: HashSet::new(),
        }
    }

    /// Takes a new save of its file, and carries the edits over to that.
    pub(crate) fn take(&mut self, model: Arc<Model>, journal: &mut Journal) -> Result<(), Problem> {
        self.groups = groups(&model);
        self.read = model;
        let old = self.edits.clone();
        let lost = self.set_edits(&old)?;
        match old.creasing.account(lost, self.read.path()) {
            _ if old.creasing.sharpness.is_empty() => {
                journal.notes.push(format!("{}: read again", self.read.path().display()))
            }
            Ok(note) => journal.notes.push(note),
            Err(warning) => journal.warnings.push(warning),
        }
        Ok(())
    }

    /// The edits may be of an earlier save of its file. Returns how many of them were lost.
    pub(crate) fn set_edits(&mut self, edits: &Edits) -> Result<usize, Problem> {
        let (creasing, lost) = edits.creasing.carried_to(self.read.asset())?;
        self.model = if creasing.sharpness.is_empty() {
            self.read.clone()
        } else {
            Arc::new(self.read.edited(&creasing)?)
        };
        self.edits = Edits { creasing: Arc::new(creasing), version: edits.version };
        Ok(lost)
    }

    pub(crate) fn set_pose(&mut self, pose: &planish::Pose) -> Result<(), Problem> {
        let is_current =
            |(rest, old): &(Arc<Model>, planish::Pose)| Arc::ptr_eq(rest, &self.model) && old == pose;
        if !self.posed().posed_from.as_ref().is_some_and(is_current) {
            self.posed = None;
            if *pose != planish::Pose::default() && self.model.asset().has_rig() {
                self.posed = Some(self.model.posed(pose)?.into());
            }
        }
        Ok(())
    }

    /// As it is drawn.
    pub(crate) fn posed(&self) -> &Arc<Model> {
        self.posed.as_ref().unwrap_or(&self.model)
    }

    pub(crate) fn set_visible(&mut self, group: Option<String>, is_visible: bool) {
        let _ = if is_visible { self.hidden.remove(&group) } else { self.hidden.insert(group) };
    }

    /// Whether it has sharpness that was set by hand, and is in no file.
    pub fn has_unsaved_creases(&self) -> bool {
        ![0, self.saved].contains(&self.edits.version)
    }

    /// What in its cages may subdivide badly, the worst first.
    pub fn flaws(&self) -> &[Flaws] {
        self.read.flaws()
    }

    /// The file as it was last read whole, with any sharpness that has been set since.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Its own choice of normals, if it has one.
    pub fn normals(&self) -> Option<Normals> {
        self.normals
    }

    /// The names of the file's objects and groups, as `object / group`.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = &str> {
        self.groups.iter().map(String::as_str)
    }

    /// Whether a group is switched on, or with `None` the whole object.
    pub fn is_visible(&self, group: Option<&str>) -> bool {
        !self.hidden.contains(&group.map(str::to_owned))
    }

    pub(crate) fn shows(&self, instance: &str, labels: &Labels) -> bool {
        self.hidden.is_empty() || self.is_visible(Some(&group_name(instance, labels)))
    }
}

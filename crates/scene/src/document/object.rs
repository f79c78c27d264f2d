use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use planish_mesh::Labels;

use crate::{Model, Normals};

slotmap::new_key_type! {
    /// Names an object for as long as its file is open.
    pub struct ObjectId;
}

/// An open file.
#[derive(Debug)]
pub struct Object {
    pub(crate) model: Arc<Model>,
    pub(crate) normals: Option<Normals>,
    pub(crate) groups: BTreeSet<String>,
    /// `None` stands for the whole object.
    pub(crate) hidden: HashSet<Option<String>>,
}

/// Of some faces of an instance. That has no name in a file whose faces name their objects.
pub(crate) fn group_name(instance: &str, labels: &Labels) -> String {
    let object = Some(instance).filter(|name| !name.is_empty()).or(labels.object.as_deref());
    let names: Vec<&str> = object.into_iter().chain(labels.group.as_deref()).collect();
    if names.is_empty() { "(no group)".to_owned() } else { planish_obj::printable(&names.join(" / ")) }
}

impl Object {
    /// The file as it was last read whole.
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

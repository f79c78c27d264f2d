//! An asset's tree as glTF's nodes.

use glam::{DAffine3, DQuat, DVec3};
use planish_mesh::{Asset, Mesh, Node, NodeId, Parts, Property, Track, Visibility};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde_json::{Value, json};

use super::details::{self, LIGHTS};
use super::list::Distinct;
use crate::Error;

/// A transform in the parts that glTF takes. Those that do nothing are left out.
#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Transform {
    #[serde(skip_serializing_if = "Option::is_none")]
    translation: Option<[f64; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rotation: Option<[f64; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scale: Option<[f64; 3]>,
}

impl Transform {
    /// `None` if the matrix shears, which glTF forbids.
    pub(super) fn of(matrix: DAffine3) -> Result<Option<Self>, Error> {
        let parts = Parts::of(matrix);
        if !(parts.scale.as_vec3().is_finite() && parts.translation.as_vec3().is_finite()) {
            return Err(Error::Transform);
        }
        let is_whole =
            parts.matrix().matrix3.abs_diff_eq(matrix.matrix3, 1e-5 * parts.scale.abs().max_element());
        Ok(is_whole.then(|| parts.into()))
    }
}

impl From<Parts> for Transform {
    fn from(Parts { translation, rotation, scale }: Parts) -> Self {
        Self {
            translation: (translation != DVec3::ZERO).then(|| translation.into()),
            rotation: (!rotation.abs_diff_eq(DQuat::IDENTITY, 1e-9)).then(|| rotation.into()),
            scale: (!scale.abs_diff_eq(DVec3::ONE, 1e-9)).then(|| scale.into()),
        }
    }
}

#[derive(Default, Serialize)]
pub(super) struct Entry {
    name: String,
    #[serde(flatten)]
    transform: Transform,
    #[serde(skip_serializing_if = "Option::is_none")]
    mesh: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skin: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    camera: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extensions: Option<Box<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extras: Option<Box<Value>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<usize>,
}

/// Where a mesh is to stand.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// At an entry that is there already.
    At(usize),
    /// At a new one, under this if any.
    Under(Option<usize>, Transform),
}

#[derive(Default)]
pub(super) struct Tree {
    pub entries: Vec<Entry>,
    pub roots: Vec<usize>,
    pub cameras: Distinct,
    pub lights: Distinct,
    /// Each with the number of the entry that it moves.
    pub tracks: Vec<(usize, Track)>,
    pub has_lost_motion: bool,
    /// The nodes that have children.
    parents: FxHashSet<NodeId>,
    /// The entry of each of those, once it is needed, unless glTF cannot hold its place.
    numbers: FxHashMap<NodeId, Option<usize>>,
}

impl Tree {
    pub(super) fn new(asset: &Asset) -> Self {
        let parents = asset.nodes().into_iter().filter_map(Node::parent).map(Node::id).collect();
        Self { parents, ..Self::default() }
    }

    fn push(&mut self, parent: Option<usize>, name: &str, transform: Transform) -> usize {
        let number = self.entries.len();
        self.entries.push(Entry { name: name.to_owned(), transform, ..Entry::default() });
        match parent {
            Some(parent) => self.entries[parent].children.push(number),
            None => self.roots.push(number),
        }
        number
    }

    /// Where a node goes, with a further move inside it: under its parent if glTF can hold that, or else at the top.
    fn position(
        &mut self,
        node: &Node,
        inside: DAffine3,
    ) -> Result<Option<(Option<usize>, Transform)>, Error> {
        if let Some(parent) = node.parent()
            && let Ok(Some(transform)) = Transform::of(node.local() * inside)
            && let Some(parent) = self.entry_of(parent)
        {
            return Ok(Some((Some(parent), transform)));
        }
        self.has_lost_motion |= node.parent().is_some() && node.lineage().any(Node::is_moved_by_tracks);
        Ok(Transform::of(node.world() * inside)?.map(|transform| (None, transform)))
    }

    /// That of a node itself, unless glTF cannot hold its place.
    pub(super) fn entry_of(&mut self, node: &Node) -> Option<usize> {
        if let Some(&known) = self.numbers.get(&node.id()) {
            return known;
        }
        let position = self.position(node, DAffine3::IDENTITY).ok().flatten();
        let number = position.map(|(parent, transform)| {
            let entry = self.push(parent, node.name(), transform);
            self.add_details(entry, node, parent.is_some() == node.parent().is_some());
            entry
        });
        self.numbers.insert(node.id(), number);
        number
    }

    /// Its tracks fit only if it has kept its parent.
    fn add_details(&mut self, entry: usize, node: &Node, has_its_parent: bool) {
        let details = node.details();
        self.entries[entry].extras = details::extras(details.extras.as_deref()).map(Box::new);
        if has_its_parent && node.is_moved_by_tracks() {
            self.entries[entry].transform = node.parts().into();
            let moving = details.tracks.iter().filter(|track| track.property() != Property::Weights);
            self.tracks.extend(moving.map(|track| (entry, track.clone())));
        }
        if details.camera.is_none() && details.light.is_none() || node.visibility() != Visibility::Shown {
            return;
        }
        let mut holder = entry;
        if !details.aim.abs_diff_eq(DQuat::IDENTITY, 1e-9) {
            let aim = Transform { rotation: Some(details.aim.normalize().into()), ..Transform::default() };
            holder = self.push(Some(entry), &format!("{}_aim", node.name()), aim);
        }
        self.entries[holder].camera =
            details.camera.as_ref().map(|camera| self.cameras.number(details::camera(camera)));
        if let Some(light) = &details.light {
            self.entries[holder].extensions =
                Some(json!({ LIGHTS: { "light": self.lights.number(details::light(light)) } }).into());
        }
    }

    /// Puts all entries under one, as glTF asks of the joints of a skin.
    pub(super) fn join_roots(&mut self) {
        let children = std::mem::take(&mut self.roots);
        let root = self.push(None, "root", Transform::default());
        self.entries[root].children = children;
    }

    /// The place of a mesh at a node, unless that shears it.
    pub(super) fn place(&mut self, node: &Node, mesh: &Mesh) -> Result<Option<Place>, Error> {
        let origin = DAffine3::from_translation(mesh.origin().into());
        // The mesh's origin must not move the node's children.
        if (self.parents.contains(&node.id()) || node.has_details())
            && let Some(entry) = self.entry_of(node)
        {
            let is_there = origin == DAffine3::IDENTITY;
            return Ok(Transform::of(origin)?
                .map(|moved| if is_there { Place::At(entry) } else { Place::Under(Some(entry), moved) }));
        }
        Ok(self.position(node, origin)?.map(|(parent, transform)| Place::Under(parent, transform)))
    }

    /// Stands one of the file's meshes, and perhaps one of its skins, at the place of a node.
    pub(super) fn add(&mut self, place: Place, node: &Node, name: &str, mesh: usize, skin: Option<usize>) {
        let entry = match place {
            Place::At(entry) if self.entries[entry].mesh.is_none() => entry,
            Place::At(entry) => self.push(Some(entry), name, Transform::default()),
            Place::Under(parent, transform) => self.push(parent, name, transform),
        };
        self.entries[entry].mesh = Some(mesh);
        self.entries[entry].skin = skin;
        let morphing = node.details().tracks.iter().filter(|track| track.property() == Property::Weights);
        self.tracks.extend(morphing.map(|track| (entry, track.clone())));
    }
}

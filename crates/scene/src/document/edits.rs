//! What is selected, the sharpness that has been given to it, and the way back.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use planish::Creasing;
use planish_mesh::{Asset, INFINITELY_SHARP, Mesh, Problem};

use super::Document;
use super::handle::{edge_loop, neighbours};
use crate::{Handle, ObjectId};

/// How many steps can be undone.
const MOST_STEPS: usize = 200;

/// The sharpness that has been set by hand in one file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Edits {
    pub creasing: Arc<Creasing>,
    /// Which step made them, or 0 if there are none. Carrying them to a new save of the file keeps it.
    pub version: u64,
}

/// The edits that some files had on the other side of a step.
type Step = Vec<(ObjectId, Edits)>;

#[derive(Default)]
pub(crate) struct History {
    before: Vec<Step>,
    after: Vec<Step>,
    versions: u64,
    /// Whether the next change belongs to the last step, as while a slider is held.
    pub is_open: bool,
}

impl History {
    /// How many steps can be undone, and how many redone.
    pub(crate) fn steps(&self) -> [usize; 2] {
        [self.before.len(), self.after.len()]
    }
}

impl Document {
    pub(crate) fn cage(&self, handle: &Handle) -> Option<&Mesh> {
        let mesh = &self.objects.get(handle.object)?.model.asset().prototypes.get(handle.cage)?.mesh;
        handle.vertices.iter().all(|&vertex| (vertex as usize) < mesh.positions().len()).then_some(mesh)
    }

    /// Adds an edge or a vertex to the selection, with its loop or without. What is not on a cage is passed over.
    pub(crate) fn select(&mut self, handle: Handle, has_loop: bool) {
        let [a, b] = handle.vertices;
        let Some(cage) =
            self.cage(&handle).filter(|cage| a == b || neighbours(cage.topology(), a).contains(&b))
        else {
            return;
        };
        let all = if has_loop { edge_loop(cage, [a, b]) } else { [[a, b]].into() };
        self.selection.extend(all.into_iter().map(|ends| Handle::new(handle.object, handle.cage, ends)));
    }

    /// The edges of all the files that are shown.
    pub(crate) fn all_edges(&self) -> BTreeSet<Handle> {
        let mut all = BTreeSet::new();
        for (id, object) in self.objects().filter(|open| open.1.is_visible(None)) {
            for (cage, prototype) in object.model.asset().prototypes.iter().enumerate() {
                all.extend(
                    prototype
                        .mesh
                        .topology()
                        .edges()
                        .map(|edge| Handle::new(id, cage, edge.vertices))
                        .filter(|handle| !handle.is_vertex()),
                );
            }
        }
        all
    }

    /// The sharpness of each. `sharpened` gives a file's cages with the creases that the settings add.
    pub(crate) fn sharpness<'a>(
        &'a self,
        handles: &[Handle],
        sharpened: impl Fn(ObjectId) -> Option<&'a Asset>,
    ) -> Vec<f32> {
        let mut tags = HashMap::new();
        let of = |handle: &Handle| {
            let object = self.objects.get(handle.object)?;
            let site = handle.site();
            let cages =
                sharpened(handle.object).filter(|_| self.settings.subdivision.rules.sharpen().is_active());
            let tags = tags
                .entry(handle.object)
                .or_insert_with(|| Creasing::of(cages.unwrap_or(object.read.asset())).sharpness);
            object.edits.creasing.sharpness.get(&site).or(tags.get(&site)).copied()
        };
        handles.iter().map(of).map(Option::unwrap_or_default).collect()
    }

    /// Gives each of the selection its sharpness, as one step.
    pub(crate) fn sharpen(&mut self, values: impl Iterator<Item = f32>) -> Result<(), Problem> {
        let changes = Vec::from_iter(self.selection.iter().copied().zip(values));
        let mut step = Step::new();
        for of_object in changes.chunk_by(|a, b| a.0.object == b.0.object) {
            let object = &mut self.objects[of_object[0].0.object];
            let mut creasing = Creasing::clone(&object.edits.creasing);
            creasing.sharpness.extend(
                of_object
                    .iter()
                    .map(|(handle, value)| (handle.site(), value.max(0.0).clamp(0.0, INFINITELY_SHARP))),
            );
            if creasing.sharpness != object.edits.creasing.sharpness {
                self.history.versions += 1;
                step.push((of_object[0].0.object, object.edits.clone()));
                object.set_edits(&Edits { creasing: Arc::new(creasing), version: self.history.versions })?;
            }
        }
        let History { before, after, is_open, .. } = &mut self.history;
        if !step.is_empty() && !std::mem::replace(is_open, true) {
            after.clear();
            before.push(step);
            before.drain(..before.len().saturating_sub(MOST_STEPS));
        }
        Ok(())
    }

    /// Undoes a step, or redoes one.
    pub(crate) fn travel(&mut self, is_back: bool) -> Result<(), Problem> {
        let History { before, after, .. } = &mut self.history;
        let (from, to) = if is_back { (before, after) } else { (after, before) };
        let Some(mut step) = from.pop() else { return Ok(()) };
        for (id, edits) in &mut step {
            let other = std::mem::replace(edits, self.objects[*id].edits.clone());
            self.objects[*id].set_edits(&other)?;
        }
        to.push(step);
        Ok(())
    }

    /// Moves a file's part of the selection from the cages that it had to those that it has.
    pub(crate) fn carry_selection(&mut self, id: ObjectId, old: &Asset) -> Result<(), Problem> {
        let sharpness = self
            .selection
            .extract_if(.., |handle| handle.object == id)
            .map(|handle| (handle.site(), 0.0))
            .collect();
        let (carried, _) =
            Creasing { cages: old.clone(), sharpness }.carried_to(self.objects[id].read.asset())?;
        self.selection.extend(carried.sharpness.into_keys().map(|(cage, ends)| Handle::new(id, cage, ends)));
        Ok(())
    }
}

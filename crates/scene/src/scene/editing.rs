//! Selects edges and vertices, and sets their sharpness.

use std::collections::BTreeSet;

use planish_mesh::Problem;

use crate::document::Document;
use crate::document::handle::neighbours;
use crate::view::pointing::Pointing;
use crate::view::viewpoint::Viewpoint;
use crate::{Command, Handle, Scene};

impl Scene {
    /// The edge or the vertex of a cage at a place in a picture of this size, in pixels from its top left corner.
    pub fn handle_at(&self, place: [f64; 2], size: [u32; 2]) -> Option<Handle> {
        self.pointing(place, size).best(true)
    }

    /// The same, of the edges alone.
    pub fn edge_at(&self, place: [f64; 2], size: [u32; 2]) -> Option<Handle> {
        self.pointing(place, size).best(false)
    }

    fn pointing(&self, place: [f64; 2], size: [u32; 2]) -> Pointing {
        let mut pointing =
            Pointing::new(Viewpoint::new(self.camera, size), place, self.pixels_per_point.into());
        for (built, placement, shows) in self.shown.instances(&self.document) {
            pointing.add(built.cage(), placement, shows, |ends| {
                Handle::new(built.wanted.id, built.wanted.number, ends)
            });
        }
        pointing
    }

    /// What is selected.
    pub fn selection(&self) -> &BTreeSet<Handle> {
        &self.document.selection
    }

    /// The sharpness of some edges and vertices: from the file, the settings or an edit.
    pub fn sharpness(&self, handles: &[Handle]) -> Vec<f32> {
        self.document.sharpness(handles, |id| {
            Some(&self.shown.objects.iter().find(|built| built.wanted.id == id)?.cages.0)
        })
    }

    /// How many edges meet at each of its ends.
    pub fn valence(&self, handle: Handle) -> Option<[usize; 2]> {
        self.document
            .cage(&handle)
            .map(|cage| handle.vertices.map(|vertex| neighbours(cage.topology(), vertex).len()))
    }

    /// How many steps can be undone, and how many redone.
    pub fn steps(&self) -> [usize; 2] {
        self.document.history.steps()
    }

    /// A selection is of no use unseen, so this shows the cages too.
    pub(super) fn select(&mut self, command: Command) {
        let document = &mut self.document;
        if let Command::Select(handles) = command {
            document.selection.clear();
            handles.into_iter().for_each(|handle| document.select(handle, false));
        } else if let Command::ToggleSelected(handle) = command {
            if !document.selection.remove(&handle) {
                document.select(handle, false);
            }
        } else if let Command::SelectLoop(handle) = command {
            document.select(handle, true);
        } else {
            document.selection = document.all_edges();
        }
        if !document.selection.is_empty() && !document.settings.overlays.cage {
            self.apply(Command::ToggleCage);
        }
        self.shown.mark_selection(&self.shared.gpu, &self.document);
    }

    /// `value` gives each one's sharpness from its own and from the least of them all.
    pub(super) fn sharpen(&mut self, value: impl Fn(f32, f32) -> f32, goes_on: bool) {
        let old = self.sharpness(&Vec::from_iter(self.document.selection.iter().copied()));
        let least = old.iter().copied().fold(f32::MAX, f32::min);
        self.edit(|document| {
            let result = document.sharpen(old.iter().map(|&sharpness| value(sharpness, least)));
            document.history.is_open &= goes_on;
            result
        });
    }

    /// Work that is under way is let finish, or a slider that never rests would never be followed.
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Document) -> Result<(), Problem>) {
        self.error = change(&mut self.document).err();
        self.forget_old_versions();
        self.is_stale = true;
        if !self.is_busy() {
            self.request();
        }
    }
}

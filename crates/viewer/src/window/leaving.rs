//! Asks before creases that are in no file are thrown away.

use std::path::PathBuf;

use egui::{Key, Modifiers};
use planish_scene::{ObjectId, Scene};

/// What would throw them away.
#[derive(Clone, Debug, PartialEq)]
pub enum Departure {
    Quit,
    Open(Vec<PathBuf>),
}

#[derive(Clone, Copy)]
pub enum Verdict {
    Save(ObjectId),
    Discard,
    Cancel,
}

pub fn unsaved(scene: &Scene) -> Option<(ObjectId, String)> {
    scene.objects().find(|open| open.1.has_unsaved_creases()).map(|(id, object)| (id, object.model().name()))
}

/// `None` until there is an answer. With nothing unsaved there is no question.
pub fn ask(context: &egui::Context, scene: &Scene, departure: &Departure) -> Option<Verdict> {
    let Some((id, name)) = unsaved(scene) else { return Some(Verdict::Discard) };
    let modal = egui::Modal::new(egui::Id::unique("leaving")).show(context, |ui| {
        ui.heading("Unsaved creases");
        ui.label(format!(
            "Save the creases of {name} before {}?",
            if *departure == Departure::Quit { "quitting" } else { "opening another file" }
        ));
        ui.add_space(6.0);
        let buttons = [
            ("Save…", Key::Enter, Verdict::Save(id)),
            ("Discard", Key::D, Verdict::Discard),
            ("Cancel", Key::Escape, Verdict::Cancel),
        ];
        let is_chosen = |ui: &mut egui::Ui, (label, key, _): &(&str, Key, Verdict)| {
            ui.add(egui::Button::new(*label).shortcut_text(key.name())).clicked()
                | ui.input_mut(|input| input.consume_key(Modifiers::NONE, *key))
        };
        ui.horizontal(|ui| {
            buttons.iter().filter(|button| is_chosen(ui, button)).fold(None, |_, button| Some(button.2))
        })
        .inner
    });
    modal.inner.or(modal.backdrop_response.clicked().then_some(Verdict::Cancel))
}

//! The panel's lists of what is open, and of what is wrong with it.

use egui::{CollapsingHeader, Ui};
use planish::grouped;
use planish_scene::{Command, Handle, Scene, Settings};

use super::controls::rows;
use crate::window::hud;
use crate::window::keys::Action;

pub fn objects(ui: &mut Ui, settings: &mut Settings, scene: &Scene, actions: &mut Vec<Action>) {
    let colors = scene.colors();
    for (id, object) in scene.objects() {
        let mut switch = |ui: &mut Ui, group: Option<&str>| {
            let mut is_visible = object.is_visible(group);
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
            if ui.checkbox(&mut is_visible, group.map_or(object.model().name(), str::to_owned)).changed() {
                actions.push(Action::Scene(Command::SetVisible(id, group.map(str::to_owned), is_visible)));
            }
        };
        ui.horizontal(|ui| {
            colors
                .iter()
                .filter(|tint| tint.0 == id && colors.len() > 1)
                .for_each(|tint| hud::swatch(ui, tint.1, [12.0; 2]));
            switch(ui, None);
        });
        if object.groups().len() > 1 {
            CollapsingHeader::new(format!("{} groups", object.groups().len())).id_salt(id).show(ui, |ui| {
                rows(ui, object.groups().len(), |ui, range| {
                    object
                        .groups()
                        .take(range.end)
                        .skip(range.start)
                        .for_each(|group| switch(ui, Some(group)))
                });
            });
        }
    }
    ui.horizontal(|ui| {
        let mut is_welded = settings.reading.welding().is_some();
        ui.spacing_mut().item_spacing.x = 5.0;
        ui.checkbox(&mut settings.watch, "Watch").on_hover_text("Read a file again when it is saved");
        if ui.checkbox(&mut is_welded, "Weld").on_hover_text("Join equal positions").changed() {
            settings.reading.weld = is_welded;
            settings.reading.weld_distance = None;
        }
        ui.checkbox(&mut settings.reading.quads, "Quads").on_hover_text("Join pairs of triangles");
        ui.checkbox(&mut settings.arrange, "Arrange").on_hover_text("Put the files in a row at one size");
    });
}

/// A click on a kind goes to the next place of that kind, and its list has each one.
pub fn flaws(ui: &mut Ui, scene: &Scene, actions: &mut Vec<Action>) {
    if scene.objects().all(|open| open.1.flaws().is_empty()) {
        ui.label("No poles, n-gons or odd edges");
    }
    for (id, object) in scene.objects().filter(|open| open.1.is_visible(None) && !open.1.flaws().is_empty()) {
        if scene.objects().len() > 1 {
            ui.add(egui::Label::new(object.model().name()).truncate());
        }
        for flaws in object.flaws() {
            let handle = |number: usize| Handle::new(id, flaws.places[number].0, flaws.places[number].1);
            let salt = ui.make_persistent_id((id, &flaws.kind));
            let count = flaws.places.len();
            let header = egui::collapsing_header::CollapsingState::load_with_default_open(ui, salt, false)
                .show_header(ui, |ui| {
                    if ui
                        .button(format!("{}: {}", flaws.kind, grouped(count as u64)))
                        .on_hover_text("Go to the next")
                        .clicked()
                    {
                        let present =
                            (0..count).find(|&number| scene.selection().first() == Some(&handle(number)));
                        actions.push(Action::FlyTo(handle(present.map_or(0, |number| (number + 1) % count))));
                    }
                });
            header.body(|ui| {
                rows(ui, count, |ui, range| {
                    let is_clicked = |&handle: &Handle| {
                        ui.add(
                            egui::Button::new(hud::name(handle))
                                .selected(scene.selection().contains(&handle)),
                        )
                        .clicked()
                    };
                    actions.extend(range.map(handle).filter(is_clicked).map(Action::FlyTo));
                });
            });
        }
    }
}

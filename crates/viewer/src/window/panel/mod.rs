//! The side panel. It only reads the scene, and answers with actions.

mod cage;
mod controls;
mod files;
mod looks;
mod motion;

use std::time::Duration;

use bytesize::ByteSize;
use egui::Ui;
use planish::Journal;
use planish_scene::{Command, ObjectId, Scene};

use self::controls::section;
use super::keys::Action;

#[derive(Default)]
pub struct Panel {
    /// The object whose normals are being set, or `None` for all.
    selected: Option<ObjectId>,
    pub player: motion::Player,
}

impl Panel {
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, frame_time: Duration, actions: &mut Vec<Action>) {
        let width = ui.available_width();
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            let buttons = [
                ("Open", Action::Open),
                ("Export", Action::Export),
                ("Screenshot", Action::SizedScreenshot),
                ("Keys", Action::Help),
            ];
            actions.extend(
                buttons.into_iter().filter(|button| ui.button(button.0).clicked()).map(|button| button.1),
            );
        });
        ui.separator();
        let mut settings = scene.settings().clone();
        let journal = scene.journal();
        cage::level(ui, &mut settings, scene);
        ui.separator();
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            if motion::has_rig(scene) {
                section(ui, "Motion", true, |ui| self.player.show(ui, scene, actions));
            }
            section(ui, "Objects", true, |ui| files::objects(ui, &mut settings, scene, actions));
            if !journal.warnings.is_empty() {
                section(ui, &format!("Warnings ({})", journal.warnings.len()), true, |ui| {
                    journal.warnings.iter().for_each(|warning| {
                        drop(ui.colored_label(ui.visuals().warn_fg_color, warning.to_string()))
                    });
                });
            }
            section(ui, "Creases", true, |ui| cage::creases(ui, &mut settings, scene, actions));
            section(ui, "Problems", true, |ui| files::flaws(ui, scene, actions));
            section(ui, "Display", true, |ui| looks::display(ui, &mut settings, scene, actions));
            section(ui, "Rules", false, |ui| cage::rules(ui, &mut settings, scene));
            section(ui, "Normals", false, |ui| {
                looks::normals(ui, &mut self.selected, &mut settings, scene, actions)
            });
            section(ui, "Figures", false, |ui| figures(ui, scene, &journal, frame_time));
        });
        // A row that is too wide pushes all the others under the viewport.
        debug_assert!(ui.min_rect().width() <= width + 0.5, "the panel overflows");
        actions
            .extend((settings != *scene.settings()).then(|| Action::Scene(Command::Set(Box::new(settings)))));
    }
}

fn figures(ui: &mut Ui, scene: &Scene, journal: &Journal, frame_time: Duration) {
    let Some(statistics) = scene.statistics() else { return };
    let size = |bytes| ByteSize(bytes).display().si();
    let milliseconds = |time: &Duration| format!("{:.1} ms", time.as_secs_f64() * 1e3);
    let times: Vec<String> = journal
        .timings
        .iter()
        .map(|(stage, time)| format!("{}\u{a0}{}", stage.name(), milliseconds(time).replace(' ', "\u{a0}")))
        .collect();
    ui.label(format!("{} drawn, {} cached", size(statistics.bytes), size(statistics.cached_bytes)));
    ui.label(format!(
        "frame {}, {:.0} fps",
        milliseconds(&frame_time),
        1.0 / frame_time.as_secs_f64().max(1e-5)
    ));
    ui.weak(times.join(", "));
    ui.weak(format!(
        "{}; subdivided on the {}",
        scene.gpu().name(),
        if statistics.is_from_gpu { "GPU" } else { "CPU" }
    ));
}

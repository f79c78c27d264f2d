//! The panel's controls for how a cage is smoothed.

use egui::{Button, CollapsingHeader, Slider, Ui};
use planish::grouped;
use planish_mesh::{Choice, INFINITELY_SHARP, Rules};
use planish_scene::{Command, Scene, Settings};
use planish_subdiv::MAX_LEVEL;

use super::controls::{choose_or, optional_slider, slider, table};
use crate::window::hud;
use crate::window::keys::Action;

pub fn level(ui: &mut Ui, settings: &mut Settings, scene: &Scene) {
    let subdivision = &mut settings.subdivision;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.label("Level");
        for level in 0..=6 {
            if ui
                .add(
                    Button::new(level.to_string())
                        .selected(subdivision.level == level)
                        .min_size([22.0, 0.0].into()),
                )
                .clicked()
            {
                subdivision.level = level;
            }
        }
        ui.add(egui::DragValue::new(&mut subdivision.level).range(0..=MAX_LEVEL).speed(0.03));
    });
    ui.horizontal(|ui| {
        ui.checkbox(&mut subdivision.refining.limit, "Limit surface")
            .on_hover_text("Move the level onto the exact surface");
        ui.checkbox(&mut subdivision.rules.interpolate, "Interpolate")
            .on_hover_text("Pass through the cage's vertices, and so keep its size");
    });
    if let Some(statistics) = scene.statistics() {
        ui.label(format!("{} vertices, {} faces", grouped(statistics.vertices), grouped(statistics.faces)));
    }
}

pub fn creases(ui: &mut Ui, settings: &mut Settings, scene: &Scene, actions: &mut Vec<Action>) {
    let selection = scene.selection();
    ui.horizontal(|ui| {
        ui.checkbox(&mut settings.overlays.cage, "Cage");
        ui.label(match selection.first() {
            None if settings.overlays.cage => "Click an edge; Alt for its loop".to_owned(),
            None => "Show it to select edges".to_owned(),
            Some(&only) if selection.len() == 1 => format!("Selected: {}", hud::name(only)),
            Some(_) => format!("{} selected", grouped(selection.len() as u64)),
        });
    });
    ui.add_enabled_ui(!selection.is_empty(), |ui| {
        ui.horizontal(|ui| {
            let mut value = selection.first().map_or(0.0, |&first| scene.sharpness(&[first])[0]);
            ui.label("Sharpness");
            ui.spacing_mut().slider_width = 135.0;
            let control = ui.add(
                Slider::new(&mut value, 0.0..=INFINITELY_SHARP)
                    .max_decimals(2)
                    .clamping(egui::SliderClamping::Edits),
            );
            let is_held = control.dragged() || control.is_pointer_button_down_on();
            if control.changed() || control.drag_stopped() || control.clicked() {
                actions.push(Action::Scene(if is_held {
                    Command::DragSharpness(value)
                } else {
                    Command::SetSharpness(value)
                }));
            }
        });
    });
    ui.horizontal(|ui| {
        let [back, forward] = scene.steps();
        let buttons = [
            ("Undo", back > 0, Action::Scene(Command::Undo)),
            ("Redo", forward > 0, Action::Scene(Command::Redo)),
            ("Save the cage…", true, Action::SaveCage),
        ];
        actions.extend(
            buttons
                .into_iter()
                .filter(|button| ui.add_enabled(button.1, Button::new(button.0)).clicked())
                .map(|button| button.2),
        );
    });
    CollapsingHeader::new("Crease by rule")
        .default_open(settings.subdivision.rules.sharpen().is_active())
        .show_unindented(ui, |ui| {
            let rules = &mut settings.subdivision.rules;
            let mut sharpness = rules.sharpness.unwrap_or(INFINITELY_SHARP);
            table(ui, "sharpen", |ui| {
                optional_slider(ui, "Bend over", &mut rules.sharpen_angle, [40.0, 180.0]);
                slider(ui, "Sharpness", &mut sharpness, 0.0..=INFINITELY_SHARP);
            });
            ui.checkbox(&mut rules.sharpen_groups, "Between smoothing groups");
            ui.checkbox(&mut rules.sharpen_normals, "Where the file's normals split");
            if sharpness != rules.sharpness.unwrap_or(INFINITELY_SHARP) {
                rules.sharpness = Some(sharpness);
            }
        });
}

pub fn rules(ui: &mut Ui, settings: &mut Settings, scene: &Scene) {
    let of_files = |name: fn(Rules) -> &'static str| {
        let mut names = scene
            .objects()
            .flat_map(|open| &open.1.model().asset().prototypes)
            .map(|prototype| name(prototype.mesh.rules()));
        let first = names.next().unwrap_or(name(Rules::default()));
        if names.all(|other| other == first) {
            format!("{first} (file)")
        } else {
            "each mesh's own".to_owned()
        }
    };
    let subdivision = &mut settings.subdivision;
    table(ui, "rules", |ui| {
        choose_or(ui, "Take it as", &mut subdivision.rules.treat_as, "auto (default)");
        choose_or(ui, "Scheme", &mut subdivision.rules.scheme, &of_files(|rules| rules.scheme.name()));
        choose_or(ui, "Boundary", &mut subdivision.rules.boundary, &of_files(|rules| rules.boundary.name()));
        choose_or(
            ui,
            "Creases",
            &mut subdivision.rules.crease_method,
            &of_files(|rules| rules.crease_method.name()),
        );
        choose_or(
            ui,
            "Linear UVs",
            &mut subdivision.rules.uv_linear,
            &of_files(|rules| rules.uv_linear.name()),
        );
        choose_or(ui, "Backend", &mut subdivision.refining.backend, "cpu (default)");
    });
}

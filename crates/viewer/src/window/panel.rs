//! The side panel. It only reads the scene, and answers with actions.

use std::time::Duration;

use bytesize::ByteSize;
use egui::{CollapsingHeader, ComboBox, Grid, Slider, Ui};
use planish_scene::{Choice, Command, Normals, ObjectId, Scene, Settings, grouped};
use planish_subdiv::MAX_LEVEL;

use super::keys::Action;

#[derive(Default)]
pub struct Panel {
    /// The object whose normals are being set, or `None` for all.
    selected: Option<ObjectId>,
}

fn choose<T: Choice>(ui: &mut Ui, label: &str, value: &mut T) {
    ui.label(label);
    ComboBox::from_id_salt(label).selected_text(value.name()).width(150.0).show_ui(ui, |ui| {
        T::ALL.iter().for_each(|&(choice, names)| drop(ui.selectable_value(value, choice, names[0])));
    });
    ui.end_row();
}

fn choose_or<T: Choice>(ui: &mut Ui, label: &str, value: &mut Option<T>, otherwise: &'static str) {
    ui.label(label);
    ComboBox::from_id_salt(label).selected_text(value.map_or(otherwise, T::name)).width(150.0).show_ui(
        ui,
        |ui| {
            ui.selectable_value(value, None, otherwise);
            T::ALL
                .iter()
                .for_each(|&(choice, names)| drop(ui.selectable_value(value, Some(choice), names[0])));
        },
    );
    ui.end_row();
}

/// A slider with a box that turns it on. Moving it turns it on too.
fn optional_slider(ui: &mut Ui, label: &str, value: &mut Option<f32>, [usual, most]: [f32; 2]) {
    let (mut is_on, mut number) = (value.is_some(), value.unwrap_or(usual));
    ui.checkbox(&mut is_on, label);
    is_on |= ui.add(Slider::new(&mut number, 0.0..=most).clamping(egui::SliderClamping::Edits)).changed();
    ui.end_row();
    *value = is_on.then_some(number);
}

fn section(ui: &mut Ui, title: &str, is_open: bool, contents: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(egui::RichText::new(title).strong())
        .default_open(is_open)
        .show_unindented(ui, contents);
    ui.separator();
}

fn table(ui: &mut Ui, id: &str, rows: impl FnOnce(&mut Ui)) {
    Grid::new(id).num_columns(2).min_col_width(84.0).show(ui, rows);
}

impl Panel {
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, frame_time: Duration, actions: &mut Vec<Action>) {
        let width = ui.available_width();
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            let buttons = [
                ("Open", Action::Open),
                ("Export", Action::Export),
                ("Screenshot", Action::Screenshot),
                ("Keys", Action::Help),
            ];
            actions.extend(
                buttons.into_iter().filter(|button| ui.button(button.0).clicked()).map(|button| button.1),
            );
        });
        ui.separator();
        let (mut settings, journal) = (scene.settings().clone(), scene.journal());
        let mut commands = Vec::new();
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            section(ui, "Subdivision", true, |ui| subdivision(ui, &mut settings));
            if !journal.warnings.is_empty() {
                section(ui, "Warnings", true, |ui| {
                    journal.warnings.iter().for_each(|warning| {
                        drop(ui.colored_label(ui.visuals().warn_fg_color, warning.to_string()))
                    });
                });
            }
            section(ui, "Display", true, |ui| display(ui, &mut settings, scene, &mut commands));
            section(ui, "Normals", true, |ui| self.normals(ui, &mut settings, scene, &mut commands));
            section(ui, "Objects", true, |ui| objects(ui, &mut settings, scene, &mut commands));
            section(ui, "Figures", true, |ui| figures(ui, scene, &journal, frame_time));
        });
        // A row that is too wide pushes all the others under the viewport.
        debug_assert!(ui.min_rect().width() <= width + 0.5, "the panel overflows");
        commands.extend((settings != *scene.settings()).then(|| Command::Set(Box::new(settings))));
        actions.extend(commands.into_iter().map(Action::Scene));
    }

    fn normals(&mut self, ui: &mut Ui, settings: &mut Settings, scene: &Scene, commands: &mut Vec<Command>) {
        let selected = scene.objects().find(|object| Some(object.0) == self.selected);
        let before: Normals = selected.and_then(|(_, object)| object.normals()).unwrap_or(settings.normals);
        let mut normals = before;
        table(ui, "normals", |ui| {
            if scene.objects().len() > 1 {
                ui.label("For");
                let name = selected.map_or("all objects".to_owned(), |(_, object)| object.model().name());
                ComboBox::from_id_salt("for").selected_text(name).width(150.0).truncate().show_ui(ui, |ui| {
                    ui.selectable_value(&mut self.selected, None, "all objects");
                    scene.objects().for_each(|(id, object)| {
                        drop(ui.selectable_value(&mut self.selected, Some(id), object.model().name()))
                    });
                });
                ui.end_row();
            }
            choose(ui, "Source", &mut normals.source);
            choose(ui, "Shading", &mut normals.shading);
            choose(ui, "Weight", &mut normals.weight);
            optional_slider(ui, "Deviation", &mut normals.split_deviation, [0.5, 1.0]);
            optional_slider(ui, "Angle", &mut normals.smooth_angle, [30.0, 180.0]);
        });
        ui.checkbox(&mut normals.smoothing_groups, "Split between smoothing groups");
        match selected {
            _ if normals == before => {}
            Some((id, _)) => commands.push(Command::SetNormals(id, Some(normals))),
            None => {
                settings.normals = normals;
                commands.extend(
                    scene
                        .objects()
                        .filter(|object| object.1.normals().is_some())
                        .map(|(id, _)| Command::SetNormals(id, None)),
                );
            }
        }
    }
}

fn subdivision(ui: &mut Ui, settings: &mut Settings) {
    let subdivision = &mut settings.subdivision;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.label("Level");
        (0..=6).for_each(|level| drop(ui.selectable_value(&mut subdivision.level, level, level.to_string())));
        ui.add(egui::DragValue::new(&mut subdivision.level).range(0..=MAX_LEVEL).speed(0.03));
    });
    ui.checkbox(&mut subdivision.limit, "Limit surface");
    CollapsingHeader::new("Scheme and rules").show_unindented(ui, |ui| {
        table(ui, "rules", |ui| {
            choose_or(ui, "Scheme", &mut subdivision.scheme, "the usual");
            choose_or(ui, "Boundary", &mut subdivision.boundary, "as the file says");
            choose_or(ui, "Creases", &mut subdivision.crease_method, "as the file says");
            choose_or(ui, "Linear UVs", &mut subdivision.uv_linear, "as the file says");
            choose_or(ui, "Backend", &mut subdivision.backend, "automatic");
        });
    });
}

fn display(ui: &mut Ui, settings: &mut Settings, scene: &Scene, commands: &mut Vec<Command>) {
    let Settings { display, overlays, detail, .. } = settings;
    let mut up = scene.camera.up;
    table(ui, "display", |ui| {
        choose(ui, "Mode", &mut display.mode);
        choose(ui, "Style", &mut display.style);
        choose(ui, "Lighting", &mut display.lighting);
        choose(ui, "Detail", detail);
        choose(ui, "Up axis", &mut up);
        ui.label("Line width");
        ui.add(Slider::new(&mut display.line_width, 0.5..=5.0).clamping(egui::SliderClamping::Edits));
        ui.end_row();
    });
    commands.extend((up != scene.camera.up).then_some(Command::SetUp(up)));
    let mut is_orthographic = scene.camera.orthographic;
    let boxes = [
        ("Edges", &mut display.edges),
        ("Isolines", &mut display.isolines),
        ("Cage", &mut overlays.cage),
        ("Features", &mut overlays.features),
        ("Normals", &mut overlays.normals),
        ("Grid", &mut overlays.grid),
        ("Ortho", &mut is_orthographic),
    ];
    Grid::new("overlays").min_col_width(80.0).show(ui, |ui| {
        for ((label, value), column) in boxes.into_iter().zip((0..3).cycle()) {
            ui.checkbox(value, label);
            if column == 2 {
                ui.end_row();
            }
        }
        let mut color = [0, 1, 2].map(|channel| (display.background[channel] * 255.0).round() as u8);
        if ui.color_edit_button_srgb(&mut color).on_hover_text("Background").changed() {
            display.background[..3].copy_from_slice(&color.map(|channel| f32::from(channel) / 255.0));
        }
    });
    commands.extend((is_orthographic != scene.camera.orthographic).then_some(Command::ToggleOrthographic));
}

fn objects(ui: &mut Ui, settings: &mut Settings, scene: &Scene, commands: &mut Vec<Command>) {
    for (id, object) in scene.objects() {
        let mut switch = |ui: &mut Ui, group: Option<&str>| {
            let mut is_visible = object.is_visible(group);
            if ui.checkbox(&mut is_visible, group.map_or(object.model().name(), str::to_owned)).changed() {
                commands.push(Command::SetVisible(id, group.map(str::to_owned), is_visible));
            }
        };
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        switch(ui, None);
        if object.groups().len() > 1 {
            CollapsingHeader::new(format!("{} groups", object.groups().len())).id_salt(id).show(ui, |ui| {
                egui::ScrollArea::vertical().max_height(200.0).show_rows(
                    ui,
                    ui.spacing().interact_size.y,
                    object.groups().len(),
                    |ui, rows| {
                        object
                            .groups()
                            .take(rows.end)
                            .skip(rows.start)
                            .for_each(|group| switch(ui, Some(group)));
                    },
                );
            });
        }
    }
    ui.horizontal(|ui| {
        let mut is_welded = settings.reading.weld.is_some();
        if ui.toggle_value(&mut is_welded, "Weld").on_hover_text("Join equal positions").changed() {
            settings.reading.weld = is_welded.then_some(0.0);
        }
        ui.toggle_value(&mut settings.watch, "Watch").on_hover_text("Reload when a file is saved");
        ui.toggle_value(&mut settings.arrange, "Arrange").on_hover_text("Put the files in a row at one size");
    });
}

fn figures(ui: &mut Ui, scene: &Scene, journal: &planish_scene::Journal, frame_time: Duration) {
    let Some(statistics) = scene.statistics() else { return };
    let (size, milliseconds) = (
        |bytes| ByteSize(bytes).display().si(),
        |time: &Duration| format!("{:.1} ms", time.as_secs_f64() * 1e3),
    );
    let times: Vec<String> = journal
        .timings
        .iter()
        .map(|(stage, time)| format!("{}\u{a0}{}", stage.name(), milliseconds(time).replace(' ', "\u{a0}")))
        .collect();
    ui.label(format!("{} vertices, {} faces", grouped(statistics.vertices), grouped(statistics.faces)));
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

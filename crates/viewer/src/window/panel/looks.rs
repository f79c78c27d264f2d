//! The panel's controls for how the picture looks.

use egui::{ComboBox, Grid, Ui};
use planish::Normals;
use planish_render::{Hidden, Style};
use planish_scene::{Command, ObjectId, Scene, Settings};

use super::controls::{choose, choose_or, color_button, optional_color, optional_slider, slider, table};
use crate::window::keys::Action;

/// The style, and the rows that only it has.
fn style(
    ui: &mut Ui,
    Settings { display, range, reference, .. }: &mut Settings,
    scene: &Scene,
    actions: &mut Vec<Action>,
) {
    let before = display.style;
    choose(ui, "Style", &mut display.style);
    *range = range.filter(|_| display.style == before);
    if display.style == Style::Zebra {
        slider(ui, "Stripes", &mut display.stripes, 2.0..=60.0);
        slider(ui, "Direction", &mut display.stripe_angle, 0.0..=180.0);
    } else if display.style == Style::Distance {
        ui.label("From");
        let name = reference
            .as_ref()
            .and_then(|path| path.file_name())
            .map(|name| planish_mesh::printable(&name.to_string_lossy()));
        let is_clicked =
            ui.add(egui::Button::new(name.unwrap_or("Choose a file…".to_owned())).truncate()).clicked();
        actions.extend(
            (is_clicked || before != display.style && reference.is_none()).then_some(Action::ChooseReference),
        );
        ui.end_row();
    }
    if let Some(shown) = scene.range().filter(|_| display.style == before) {
        let mut is_set = range.is_some();
        let mut top = range.unwrap_or(shown);
        ui.checkbox(&mut is_set, "Range").on_hover_text("The value at the top of the legend");
        let speed = 0.02 * top;
        is_set |=
            ui.add(egui::DragValue::new(&mut top).speed(speed).range(f32::MIN_POSITIVE..=f32::MAX)).changed();
        ui.end_row();
        *range = is_set.then_some(top);
    }
}

pub fn display(ui: &mut Ui, settings: &mut Settings, scene: &Scene, actions: &mut Vec<Action>) {
    let mut up = scene.camera.up;
    let mut is_orthographic = scene.camera.orthographic;
    let mut is_dashed = settings.display.hidden == Hidden::Dashed;
    table(ui, "display", |ui| {
        choose(ui, "Mode", &mut settings.display.mode);
        style(ui, settings, scene, actions);
    });
    let Settings { display, overlays, detail, color, .. } = settings;
    let boxes = [
        ("Edges", &mut display.edges),
        ("Isolines", &mut display.isolines),
        ("Features", &mut overlays.features),
        ("Normals", &mut overlays.normals),
        ("Grid", &mut overlays.grid),
        ("Ortho", &mut is_orthographic),
        ("Occlusion", &mut display.ambient_occlusion),
        ("Shadow", &mut display.shadow),
        ("Dashes", &mut is_dashed),
    ];
    Grid::new("overlays").min_col_width(76.0).show(ui, |ui| {
        for ((label, value), column) in boxes.into_iter().zip((0..3).cycle()) {
            ui.checkbox(value, label);
            if column == 2 {
                ui.end_row();
            }
        }
    });
    display.hidden = if is_dashed { Hidden::Dashed } else { Hidden::None };
    table(ui, "finish", |ui| {
        ui.label("Background");
        color_button(ui, &mut display.background);
        optional_color(ui, "Surface", color, [0.87, 0.85, 0.82]);
        optional_color(ui, "Lines", &mut display.line_color, [0.0; 3]);
        slider(ui, "Line width", &mut display.line_width, 0.5..=5.0);
        choose(ui, "Lighting", &mut display.lighting);
        choose(ui, "Detail", detail);
        choose(ui, "Up axis", &mut up);
    });
    actions.extend((up != scene.camera.up).then_some(Action::Scene(Command::SetUp(up))));
    actions.extend(
        (is_orthographic != scene.camera.orthographic).then_some(Action::Scene(Command::ToggleOrthographic)),
    );
}

pub fn normals(
    ui: &mut Ui,
    chosen: &mut Option<ObjectId>,
    settings: &mut Settings,
    scene: &Scene,
    actions: &mut Vec<Action>,
) {
    let selected = scene.objects().find(|object| Some(object.0) == *chosen);
    let before: Normals = selected.and_then(|(_, object)| object.normals()).unwrap_or(settings.normals);
    let mut normals = before;
    table(ui, "normals", |ui| {
        if scene.objects().len() > 1 {
            ui.label("For");
            let name = selected.map_or("all objects".to_owned(), |(_, object)| object.model().name());
            ComboBox::from_id_salt("for").selected_text(name).width(150.0).truncate().show_ui(ui, |ui| {
                ui.selectable_value(chosen, None, "all objects");
                scene.objects().for_each(|(id, object)| {
                    drop(ui.selectable_value(chosen, Some(id), object.model().name()))
                });
            });
            ui.end_row();
        }
        choose(ui, "Source", &mut normals.source);
        choose(ui, "Shading", &mut normals.shading);
        choose_or(ui, "Weight", &mut normals.weight, "angle (default)");
        optional_slider(ui, "Deviation", &mut normals.split_deviation, [0.5, 1.0]);
        optional_slider(ui, "Angle", &mut normals.smooth_angle, [30.0, 180.0]);
    });
    ui.checkbox(&mut normals.smoothing_groups, "Split between smoothing groups");
    match selected {
        _ if normals == before => {}
        Some((id, _)) => actions.push(Action::Scene(Command::SetNormals(id, Some(normals)))),
        None => {
            settings.normals = normals;
            actions.extend(
                scene
                    .objects()
                    .filter(|object| object.1.normals().is_some())
                    .map(|(id, _)| Action::Scene(Command::SetNormals(id, None))),
            );
        }
    }
}

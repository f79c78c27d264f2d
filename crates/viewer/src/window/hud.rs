//! What is written over the picture, so that it is there with the panel hidden too.

use egui::{Align2, Color32, Rect, RichText, Sense, Ui, vec2};
use planish::grouped;
use planish_scene::{Handle, Scene, cage_key};

/// With more files than this, only those that are shown are named, and only so many.
const MOST_FILES: usize = 8;

/// A sample of a linear colour, in this size.
pub fn swatch(ui: &mut Ui, [red, green, blue]: [f32; 3], size: [f32; 2]) {
    let (place, _) = ui.allocate_exact_size(vec2(14.0, 14.0), Sense::hover());
    ui.painter().rect_filled(
        Rect::from_center_size(place.center(), size.into()),
        3.0,
        egui::Rgba::from_rgb(red, green, blue),
    );
}

pub fn sharpness_text(sharpness: f32) -> String {
    match sharpness {
        0.0 => "smooth".to_owned(),
        planish_mesh::INFINITELY_SHARP.. => "infinitely sharp".to_owned(),
        _ => format!("sharpness {}", (100.0 * sharpness).round() / 100.0),
    }
}

/// Vertices are counted from 0, as in crease tags and in modelling programs.
pub fn name(Handle { vertices: [a, b], .. }: Handle) -> String {
    if a == b { format!("vertex {a}") } else { format!("edge {a}–{b}") }
}

pub fn description(scene: &Scene, handle: Handle) -> String {
    let [from, to] = scene.valence(handle).unwrap_or_default();
    let valence =
        if handle.is_vertex() { format!("valence {from}") } else { format!("valences {from} and {to}") };
    format!("{}: {}, {valence}", name(handle), sharpness_text(scene.sharpness(&[handle])[0]))
}

/// A box of text that the mouse passes through.
pub fn card(
    ui: &Ui,
    id: &'static str,
    pivot: Align2,
    place: egui::Pos2,
    width: f32,
    contents: impl FnOnce(&mut Ui),
) {
    let area = egui::Area::new(egui::Id::unique(id)).order(egui::Order::Background).interactable(false);
    area.pivot(pivot).fixed_pos(place).show(ui, |ui| {
        egui::Frame::new().fill(Color32::from_black_alpha(200)).corner_radius(4).inner_margin(6).show(
            ui,
            |ui| {
                ui.set_max_width(width.max(100.0));
                ui.spacing_mut().item_spacing.y = 1.0;
                ui.spacing_mut().interact_size.y = 14.0;
                contents(ui);
            },
        )
    });
}

/// The files, the level, and the key to the cage's colours.
pub fn show(ui: &Ui, viewport: Rect, scene: &Scene) {
    let Some(statistics) = scene.statistics() else { return };
    card(ui, "hud", Align2::LEFT_TOP, viewport.min + vec2(8.0, 8.0), viewport.width() - 130.0, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        let colors = scene.colors();
        let count = scene.objects().len();
        for (id, object) in
            scene.objects().filter(|open| count <= MOST_FILES || open.1.is_visible(None)).take(MOST_FILES)
        {
            ui.horizontal(|ui| {
                colors
                    .iter()
                    .filter(|tint| tint.0 == id && count > 1)
                    .for_each(|tint| swatch(ui, tint.1, [12.0; 2]));
                let name = RichText::new(object.model().name());
                ui.label(if object.is_visible(None) { name.strong() } else { name.weak().strikethrough() });
                if object.has_unsaved_creases() {
                    ui.colored_label(ui.visuals().warn_fg_color, "unsaved creases");
                }
            });
        }
        let limit = if scene.settings().subdivision.refining.limit { " at its limit" } else { "" };
        ui.label(format!("level {}{limit}, {} faces", statistics.level, grouped(statistics.faces)));
        if scene.settings().overlays.cage && scene.settings().display.line_color.is_none() {
            ui.add_space(4.0);
            for (name, [color @ .., _], is_dot) in cage_key() {
                ui.horizontal(|ui| {
                    swatch(ui, color, if is_dot { [6.0; 2] } else { [14.0, 3.0] });
                    ui.label(RichText::new(name).size(11.0));
                });
            }
        }
    });
}

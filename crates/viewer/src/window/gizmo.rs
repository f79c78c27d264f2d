//! The axes in a corner of the viewport, which show the view and set it.

use egui::{Align2, Color32, FontId, Rect, Sense, Stroke, Ui, vec2};
use planish_render::Camera;

const RADIUS: f32 = 30.0;
const KNOB: f32 = 9.0;
const AXES: [(&str, Color32); 3] = [
    ("X", Color32::from_rgb(240, 95, 95)),
    ("Y", Color32::from_rgb(120, 205, 90)),
    ("Z", Color32::from_rgb(100, 155, 250)),
];

/// Draws it in the top right of `viewport`. A click on an axis gives the camera that looks from there, or from the
/// opposite side if it already does.
pub fn show(ui: &mut Ui, viewport: Rect, camera: &Camera) -> Option<Camera> {
    let centre = viewport.right_top() + vec2(-1.0, 1.0) * (RADIUS + KNOB + 10.0);
    let view = camera.view();
    let mut knobs = Vec::from_iter((0..6).map(|number| {
        let way = glam::DVec3::AXES[number % 3] * if number < 3 { 1.0 } else { -1.0 };
        (number, way, view.transform_vector3(way).normalize_or_zero().as_vec3())
    }));
    knobs.sort_by(|a, b| a.2.z.total_cmp(&b.2.z));
    let mut chosen = None;
    for (number, way, seen) in knobs {
        let place = centre + RADIUS * vec2(seen.x, -seen.y);
        let (name, color) = AXES[number % 3];
        let knob = ui.interact(
            Rect::from_center_size(place, vec2(2.0, 2.0) * KNOB),
            egui::Id::unique("gizmo").with(number),
            Sense::click(),
        );
        let rim = Stroke::new(1.5, if knob.hovered() { Color32::WHITE } else { color });
        if number < 3 {
            ui.painter().line_segment([centre, place], Stroke::new(2.0, color));
            ui.painter().circle(place, KNOB, color, rim);
            ui.painter().text(place, Align2::CENTER_CENTER, name, FontId::proportional(12.0), Color32::BLACK);
        } else {
            ui.painter().circle(place, KNOB - 2.0, color.gamma_multiply(0.3), rim);
        }
        if knob.on_hover_text(format!("Look from {}{name}", if number < 3 { "+" } else { "-" })).clicked() {
            chosen = Some(camera.looking_along(if seen.z > 0.9999 { -way } else { way }.into()));
        }
    }
    chosen
}
